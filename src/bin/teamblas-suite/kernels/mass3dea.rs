//! Forms each element's mass matrix. Upstream sums over all points for every entry; we factorise the sum.

use crate::common::prelude::*;
use crate::common::tensor;

pub const ENTRIES: &[Entry] =
    &[Entry::new("Apps_MASS3DEA", 512_000, 1, |size| Box::new(Assembly(items(size, 4096))))];

const P: usize = 4;
const Q: usize = 5;

/// So many elements.
struct Assembly(usize);

impl Assembly {
    fn portable<E: Executor>(&self, Run { exec, data, clock }: Run<E>) -> Result<()> {
        // Each contraction turns an axis of points into one of pairs (j, i) of functions.
        let (chain, matrix) = (Chain::<f64>::new(), [P, P * P, P, P * P]);
        let [b, w, m] = arrays(&mut data.reals);
        let b = b.to_vec()?;
        let pairs =
            (0..P * P * Q).map(|at| b[at / Q / P * Q + at % Q] * b[at / Q % P * Q + at % Q]);
        let pairs = chain.constant(&Vec::from_iter(pairs), [P * P, Q]);
        let planes = chain.input("w", [Q; 3]).contract(2, pairs).contract(1, pairs);
        let planes = planes.reshape([Q, P, P, P, P]).permute([0, 1, 3, 2, 4]);
        chain.output(
            "m",
            planes.contract(0, pairs).reshape([P, P, P * P, P * P]).permute([0, 2, 1, 3]),
        );

        let (kernel, w) = (chain.compile(exec)?, w.view().reshape((self.0, [Q; 3]))?);
        clock
            .repeat(exec, || kernel.run([w.into(), m.view_mut().reshape((self.0, matrix))?.into()]))
    }
}

impl Kernel for Assembly {
    fn counts(&self) -> Counts {
        let bytes = 33768 * self.0 + 160;
        Counts {
            size: 4096 * self.0,
            flops: 28672 * self.0,
            bytes_moved: bytes,
            bytes_allocated: bytes,
        }
    }

    fn data(&self) -> Result<Data> {
        let mut data = tensor::data(&[P * Q], self.0 * Q.pow(3), 0)?;
        data.reals.splice(2.., [fill::constant(self.0 * P.pow(6), 0.0)?]);
        Ok(data)
    }

    fn plain(&self, data: &mut Data) {
        let [b, w, m] = slices(&mut data.reals);
        let b = tensor::tables::<Q, P>(b).1;
        for (w, m) in tensor::cubes::<Q>(w).iter().zip(m.chunks_mut(P.pow(6))) {
            for (at, entry) in m.iter_mut().enumerate() {
                let [ix, iy, iz, jx, jy, jz] =
                    [0, 1, 2, 3, 4, 5].map(|axis| b[at / P.pow(axis) % P]);
                *entry = 0.0;
                for z in 0..Q {
                    for y in 0..Q {
                        for x in 0..Q {
                            *entry += iz[z] * jz[z] * iy[y] * jy[y] * (ix[x] * jx[x]) * w[z][y][x];
                        }
                    }
                }
            }
        }
    }

    portable!();

    fn checksum(&self, data: &Data) -> Checksum {
        Checksum::of(data.reals[2].as_slice())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::Variant;
    use crate::testing::*;

    fn has_the_columns_of_the_action(variant: &Variant) -> Result<()> {
        let [[b, w, _], [.., found]] = run_on_random(variant, &Assembly(3))?;
        let mut expected = vec![0.0; found.len()];
        for (j, column) in expected.chunks_mut(64).enumerate() {
            let unit: [_; 64] = std::array::from_fn(|i| f64::from(i == j % 64));
            tensor::dense::add_action([P, Q], [&b; 3], &w[j / 64 * 125..], [&b; 3], &unit, column);
        }
        assert_close(&found, &expected);
        Ok(())
    }
    on_every_variant!(has_the_columns_of_the_action);
}
