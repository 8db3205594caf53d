//! Adds the action of the mass matrix on a field whose nodes are shared between elements.

use teamblas::IndexMap;

use crate::common::cube_root;
use crate::common::prelude::*;
use crate::common::tensor::{self, flat, fused};

pub const ENTRIES: &[Entry] = &[Entry::new("Apps_MASS3DPA_ATOMIC", MILLION, 50, |size| {
    Box::new(SharedMass(cube_root(size / 8)))
})];

const P: usize = 3;
const Q: usize = 4;

/// So many elements along each axis.
struct SharedMass(usize);

impl SharedMass {
    fn elements(&self) -> usize {
        self.0.pow(3)
    }

    fn nodes(&self) -> usize {
        (2 * self.0 + 1).pow(3)
    }

    /// Entry `i` of the map from the elements' nodes to the mesh's.
    fn node(&self, i: usize) -> usize {
        let (n, element, own) = (self.0, i / 27, i % 27);
        let along = |axis: u32| 2 * (element / n.pow(axis) % n) + own / P.pow(axis) % P;
        (0..3).map(|axis| along(axis) * (2 * n + 1).pow(axis)).sum()
    }

    /// A GPU adds atomically, as upstream does. The CPU's threads are faster in a fixed order.
    fn run<E: Executor>(&self, Run { exec, data, clock }: Run<E>, is_atomic: bool) -> Result<()> {
        let ([b, w, x, y], chain) = (arrays(&mut data.reals), Chain::new());
        let action = fused::mass(
            fused::table(&chain, b, [Q, P])?,
            chain.input("w", [Q; 3]),
            chain.gather("x", [P; 3]),
        );
        if is_atomic {
            chain.scatter_add_atomic("y", action)
        } else {
            chain.scatter_add("y", action)
        }
        // The library keeps the map in its own form, so the copy for the plain loops can go.
        let nodes = data.ints.remove(0).to_vec()?;
        let map = IndexMap::from_indices(exec, &nodes, (self.elements(), [P; 3]), self.nodes())?;
        drop(nodes);
        let (kernel, w) = (chain.compile(exec)?, w.view().reshape((self.elements(), [Q; 3]))?);
        clock.repeat(exec, || {
            kernel.run([w.into(), map.gather(x.view()), map.scatter(y.view_mut())])
        })
    }
}

impl Kernel for SharedMass {
    fn counts(&self) -> Counts {
        let (size, bytes) = (self.nodes(), 728 * self.elements() + 96);
        Counts {
            size,
            flops: 1867 * self.elements(),
            bytes_moved: bytes + 24 * size,
            bytes_allocated: bytes + 16 * size,
        }
    }

    fn data(&self) -> Result<Data> {
        let reals = tensor::data(&[P * Q], self.elements() * Q.pow(3), self.nodes())?;
        let ints = vec![fill::from_fn(27 * self.elements(), |i| self.node(i) as i32)?];
        Ok(Data { ints, ..reals })
    }

    fn plain(&self, data: &mut Data) {
        let ([b, w, x, y], [map]) = (slices(&mut data.reals), slices(&mut data.ints));
        let (b, mut own) = (tensor::tables::<Q, P>(b), [[[0.0; P]; P]; P]);
        for (w, nodes) in w.chunks(Q.pow(3)).zip(map.chunks(27)) {
            flat(&mut own).iter_mut().zip(nodes).for_each(|(own, &node)| *own = x[node as usize]);
            own = tensor::mass(&b, w, &own);
            flat(&mut own).iter().zip(nodes).for_each(|(own, &node)| y[node as usize] += own);
        }
    }

    fn rayon(&self, cpu: &Cpu, data: &mut Data, clock: &mut Clock) -> Result<()> {
        self.run(Run { exec: cpu, data, clock }, false)
    }

    fn cuda(&self, gpu: &Cuda, data: &mut Data<Device>, clock: &mut Clock) -> Result<()> {
        self.run(Run { exec: gpu, data, clock }, true)
    }

    fn checksum(&self, data: &Data) -> Checksum {
        Checksum::of(data.reals[3].as_slice())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::Variant;
    use crate::testing::*;

    fn is_the_assembled_matrix(variant: &Variant) -> Result<()> {
        let [[b, w, x, mut y], [.., found]] = run_on_random(variant, &SharedMass(3))?;
        for (e, w) in w.chunks(64).enumerate() {
            let first = 2 * (e % 3) + 14 * (e / 3 % 3) + 98 * (e / 9);
            let nodes: [_; 27] =
                std::array::from_fn(|d| first + d % 3 + 7 * (d / 3 % 3) + 49 * (d / 9));
            let mut own = [0.0; 27];
            tensor::dense::add_action(
                [P, Q],
                [&b; 3],
                w,
                [&b; 3],
                &nodes.map(|node| x[node]),
                &mut own,
            );
            nodes.into_iter().zip(own).for_each(|(node, term)| y[node] += term);
        }
        assert_close(&found, &y);
        Ok(())
    }
    on_every_variant!(is_the_assembled_matrix);
}
