//! The action of each element's mass matrix on the three components of a field.

use crate::common::prelude::*;
use crate::common::tensor::{self, cubes, fused};

pub const ENTRIES: &[Entry] =
    &[Entry::new("Apps_MASSVEC3DPA", 421_848, 50, |size| Box::new(VectorMass(items(size, 192))))];

const P: usize = 3;
const Q: usize = 4;

/// So many elements.
struct VectorMass(usize);

impl VectorMass {
    fn portable<E: Executor>(
        &self,
        exec: &E,
        data: &mut Data<E::Memory>,
        clock: &mut Clock,
    ) -> Result<()> {
        let ([b, w, x, y], chain, field) = (arrays(&mut data.reals), Chain::new(), [3, P, P, P]);
        let b = fused::table(&chain, b, [Q, P])?;
        chain.output("y", fused::mass(b, chain.input("w", [Q; 3]), chain.input("x", field)));
        fused::repeat(exec, clock, &chain, [w, x, y], (self.0, [Q; 3]), (self.0, field))
    }
}

impl Kernel for VectorMass {
    fn counts(&self) -> Counts {
        let bytes = 1808 * self.0 + 96;
        Counts {
            size: 192 * self.0,
            flops: 5520 * self.0,
            bytes_moved: bytes,
            bytes_allocated: bytes,
        }
    }

    fn data(&self) -> Result<Data> {
        tensor::data(&[P * Q], self.0 * Q.pow(3), self.0 * 3 * P.pow(3))
    }

    fn plain(&self, data: &mut Data) {
        let [b, w, x, y] = slices(&mut data.reals);
        let b = tensor::tables::<Q, P>(b);
        for (i, (x, y)) in cubes(x).iter().zip(cubes(y)).enumerate() {
            *y = tensor::mass(&b, &w[i / 3 * Q.pow(3)..][..Q.pow(3)], x);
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

    fn is_the_dense_matrix_on_each_component(variant: &Variant) -> Result<()> {
        let [[b, w, x, _], [.., found]] = run_on_random(variant, &VectorMass(29))?;
        let mut expected = vec![0.0; x.len()];
        for (i, (x, y)) in x.chunks(27).zip(expected.chunks_mut(27)).enumerate() {
            tensor::dense::add_action([P, Q], [&b; 3], &w[i / 3 * 64..], [&b; 3], x, y);
        }
        assert_close(&found, &expected);
        Ok(())
    }
    on_every_variant!(is_the_dense_matrix_on_each_component);
}
