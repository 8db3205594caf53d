//! Adds velocity · gradient, tested against each element's basis.

use crate::common::prelude::*;
use crate::common::tensor::{self, cubes, flat, fused};

pub const ENTRIES: &[Entry] =
    &[Entry::new("Apps_CONVECTION3DPA", 421_875, 50, |size| Box::new(Convection(items(size, 27))))];

const P: usize = 3;
const Q: usize = 4;

/// So many elements.
struct Convection(usize);

impl Convection {
    fn portable<E: Executor>(
        &self,
        exec: &E,
        data: &mut Data<E::Memory>,
        clock: &mut Clock,
    ) -> Result<()> {
        let ([b, t, g, w, x, y], chain) = (arrays(&mut data.reals), Chain::new());
        let (b, g) = (fused::table(&chain, b, [Q, P])?, fused::table(&chain, g, [Q, P])?);
        let velocity = chain.input("w", [3, Q, Q, Q]);
        let [dx, dy, dz] = fused::gradient(b, g, chain.input("x", [P; 3]));
        let at_points =
            velocity.index(0, 0) * dx + velocity.index(0, 1) * dy + velocity.index(0, 2) * dz;
        chain.add_to("y", fused::along_all(fused::table(&chain, t, [P, Q])?, at_points));
        fused::repeat(exec, clock, &chain, [w, x, y], (self.0, [3, Q, Q, Q]), (self.0, [P; 3]))
    }
}

impl Kernel for Convection {
    fn counts(&self) -> Counts {
        let e = self.0;
        Counts {
            size: 27 * e,
            flops: 3683 * e,
            bytes_moved: 2184 * e + 288,
            bytes_allocated: 1968 * e + 288,
        }
    }

    fn data(&self) -> Result<Data> {
        tensor::data(&[P * Q; 3], self.0 * 3 * Q.pow(3), self.0 * P.pow(3))
    }

    fn plain(&self, data: &mut Data) {
        let [b, t, g, w, x, y] = slices(&mut data.reals);
        let (b, g, t) =
            (tensor::tables::<Q, P>(b).0, tensor::tables(g).0, tensor::tables::<P, Q>(t).0);
        for (([u, v, w], x), y) in
            w.as_chunks::<{ Q.pow(3) }>().0.as_chunks().0.iter().zip(cubes(x)).zip(cubes(y))
        {
            let mut gradient = tensor::gradient(&b, &g, x);
            let [dx, dy, dz] = gradient.each_mut().map(flat);
            for q in 0..Q.pow(3) {
                dx[q] = u[q] * dx[q] + v[q] * dy[q] + w[q] * dz[q];
            }
            tensor::add(y, tensor::along_all(&t, &gradient[0]));
        }
    }

    portable!();

    fn checksum(&self, data: &Data) -> Checksum {
        Checksum::of(data.reals[5].as_slice())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::common::tensor::dense::{add_action, derivative};
    use crate::kernel::Variant;
    use crate::testing::*;

    fn is_the_dense_matrix(variant: &Variant) -> Result<()> {
        let [[b, t, g, w, x, mut y], [.., found]] = run_on_random(variant, &Convection(37))?;
        let test: [_; P * Q] = std::array::from_fn(|i| t[i % Q * P + i / Q]);
        for ((w, x), y) in w.chunks(192).zip(x.chunks(27)).zip(y.chunks_mut(27)) {
            (0..3).for_each(|s| {
                add_action([P, Q], [&test; 3], &w[64 * s..], derivative(&b, &g, s), x, y)
            });
        }
        assert_close(&found, &y);
        Ok(())
    }
    on_every_variant!(is_the_dense_matrix);
}
