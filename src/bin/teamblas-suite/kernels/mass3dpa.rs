//! Adds the action of each element's mass matrix, without forming it.

use crate::common::prelude::*;
use crate::common::tensor::{self, cubes, fused};

pub const ENTRIES: &[Entry] =
    &[Entry::new("Apps_MASS3DPA", 512_000, 50, |size| Box::new(Mass(items(size, 64))))];

const P: usize = 4;
const Q: usize = 5;

/// So many elements.
struct Mass(usize);

impl Mass {
    fn portable<E: Executor>(
        &self,
        exec: &E,
        data: &mut Data<E::Memory>,
        clock: &mut Clock,
    ) -> Result<()> {
        let ([b, w, x, y], chain) = (arrays(&mut data.reals), Chain::new());
        let b = fused::table(&chain, b, [Q, P])?;
        chain.add_to("y", fused::mass(b, chain.input("w", [Q; 3]), chain.input("x", [P; 3])));
        fused::repeat(exec, clock, &chain, [w, x, y], (self.0, [Q; 3]), (self.0, [P; 3]))
    }
}

impl Kernel for Mass {
    fn counts(&self) -> Counts {
        let e = self.0;
        Counts {
            size: 64 * e,
            flops: 5069 * e,
            bytes_moved: 2536 * e + 320,
            bytes_allocated: 2024 * e + 320,
        }
    }

    fn data(&self) -> Result<Data> {
        tensor::data(&[P * Q], self.0 * Q.pow(3), self.0 * P.pow(3))
    }

    fn plain(&self, data: &mut Data) {
        let [b, w, x, y] = slices(&mut data.reals);
        let b = tensor::tables::<Q, P>(b);
        for ((w, x), y) in w.chunks(Q.pow(3)).zip(cubes(x)).zip(cubes(y)) {
            tensor::add(y, tensor::mass(&b, w, x));
        }
    }

    portable!();

    fn checksum(&self, data: &Data) -> Checksum {
        Checksum::of(data.reals[3].as_slice())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::Variant;
    use crate::testing::*;

    fn is_the_dense_matrix(variant: &Variant) -> Result<()> {
        let [[b, w, x, mut y], [.., found]] = run_on_random(variant, &Mass(19))?;
        for ((w, x), y) in w.chunks(125).zip(x.chunks(64)).zip(y.chunks_mut(64)) {
            tensor::dense::add_action([P, Q], [&b; 3], w, [&b; 3], x, y);
        }
        assert_close(&found, &y);
        Ok(())
    }
    on_every_variant!(is_the_dense_matrix);
}
