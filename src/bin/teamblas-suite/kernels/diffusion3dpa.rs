//! Adds the action of each element's stiffness matrix, with a symmetric coefficient at each point.

use crate::common::prelude::*;
use crate::common::tensor::{self, along_x, along_y, along_z, cubes, flat, fused};

pub const ENTRIES: &[Entry] =
    &[Entry::new("Apps_DIFFUSION3DPA", 421_875, 50, |size| Box::new(Diffusion(items(size, 27))))];

const P: usize = 3;
const Q: usize = 4;
/// Where each entry of the coefficient lies among its six.
const SYMMETRIC: [[usize; 3]; 3] = [[0, 1, 2], [1, 3, 4], [2, 4, 5]];

/// So many elements.
struct Diffusion(usize);

impl Diffusion {
    fn portable<E: Executor>(
        &self,
        exec: &E,
        data: &mut Data<E::Memory>,
        clock: &mut Clock,
    ) -> Result<()> {
        let ([b, g, w, x, y], chain) = (arrays(&mut data.reals), Chain::new());
        let (b, g) = (fused::table(&chain, b, [Q, P])?, fused::table(&chain, g, [Q, P])?);
        let coefficient = chain.input("w", [6, Q, Q, Q]);
        let [dx, dy, dz] = fused::gradient(b, g, chain.input("x", [P; 3]));
        let flux = SYMMETRIC.map(|row| {
            let [wx, wy, wz] = row.map(|entry| coefficient.index(0, entry));
            wx * dx + wy * dy + wz * dz
        });
        let [fx, fy, fz] = [(0, b, b), (1, b, g), (2, g, b)]
            .map(|(r, z, y)| flux[r].contract(0, z.t()).contract(1, y.t()));
        chain.add_to("y", fx.contract(2, g.t()) + (fy + fz).contract(2, b.t()));
        fused::repeat(exec, clock, &chain, [w, x, y], (self.0, [6, Q, Q, Q]), (self.0, [P; 3]))
    }
}

impl Kernel for Diffusion {
    fn counts(&self) -> Counts {
        let e = self.0;
        Counts {
            size: 27 * e,
            flops: 5199 * e,
            bytes_moved: 3720 * e + 192,
            bytes_allocated: 3504 * e + 192,
        }
    }

    fn data(&self) -> Result<Data> {
        tensor::data(&[P * Q; 2], self.0 * 6 * Q.pow(3), self.0 * P.pow(3))
    }

    fn plain(&self, data: &mut Data) {
        let [b, g, w, x, y] = slices(&mut data.reals);
        let ((b, bt), (g, gt)) = (tensor::tables::<Q, P>(b), tensor::tables::<Q, P>(g));
        for ((w, x), y) in
            w.as_chunks::<{ Q.pow(3) }>().0.as_chunks::<6>().0.iter().zip(cubes(x)).zip(cubes(y))
        {
            let mut flux = tensor::gradient(&b, &g, x);
            let [dx, dy, dz] = flux.each_mut().map(flat);
            for q in 0..Q.pow(3) {
                [dx[q], dy[q], dz[q]] =
                    SYMMETRIC.map(|[r, s, t]| w[r][q] * dx[q] + w[s][q] * dy[q] + w[t][q] * dz[q]);
            }
            tensor::add(y, along_x(&gt, &along_y(&bt, &along_z(&bt, &flux[0]))));
            tensor::add(y, along_x(&bt, &along_y(&gt, &along_z(&bt, &flux[1]))));
            tensor::add(y, along_x(&bt, &along_y(&bt, &along_z(&gt, &flux[2]))));
        }
    }

    portable!();

    fn checksum(&self, data: &Data) -> Checksum {
        Checksum::of(data.reals[4].as_slice())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::common::tensor::dense::{add_action, derivative};
    use crate::kernel::Variant;
    use crate::testing::*;

    fn is_the_dense_matrix(variant: &Variant) -> Result<()> {
        let [[b, g, w, x, mut y], [.., found]] = run_on_random(variant, &Diffusion(21))?;
        for ((w, x), y) in w.chunks(384).zip(x.chunks(27)).zip(y.chunks_mut(27)) {
            for (w, (r, s)) in w.chunks(64).zip([(0, 0), (0, 1), (0, 2), (1, 1), (1, 2), (2, 2)]) {
                for &(r, s) in &[(r, s), (s, r)][usize::from(r == s)..] {
                    add_action([P, Q], derivative(&b, &g, r), w, derivative(&b, &g, s), x, y);
                }
            }
        }
        assert_close(&found, &y);
        Ok(())
    }
    on_every_variant!(is_the_dense_matrix);
}
