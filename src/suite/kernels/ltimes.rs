//! Adds the moments of an angular flux: one GEMM with a shared operand.

use teamblas::gemm;

use crate::common::prelude::*;

pub const ENTRY: Entry =
    Entry::new("Apps_LTIMES", 999_936, 50, |size| Box::new(Moments(items(size, 192))));

const DIRECTIONS: usize = 6;
const GROUPS: usize = 32;
const MOMENTS: usize = 25;

/// So many zones.
struct Moments(usize);

impl Moments {
    fn portable<E: Executor>(
        &self,
        exec: &E,
        data: &mut Data<E::Memory>,
        clock: &mut Clock,
    ) -> Result<()> {
        let [phi, l, psi] = arrays(&mut data.reals);
        let (l, psi) = (
            l.view().reshape([MOMENTS, DIRECTIONS])?,
            psi.view().reshape((self.0, [GROUPS, DIRECTIONS]))?,
        );
        clock.repeat(exec, || {
            gemm(exec, 1.0, psi, l.t(), 1.0, phi.view_mut().reshape((self.0, [GROUPS, MOMENTS]))?)
        })
    }
}

impl Kernel for Moments {
    fn counts(&self) -> Counts {
        let z = self.0;
        Counts {
            size: 192 * z,
            flops: 9600 * z,
            bytes_moved: 14336 * z + 1200,
            bytes_allocated: 7936 * z + 1200,
        }
    }

    fn data(&self) -> Result<Data> {
        let rows = self.0 * GROUPS;
        Data::new([
            fill::constant(rows * MOMENTS, 0.0),
            fill::ramp(MOMENTS * DIRECTIONS, 0.1),
            fill::ramp(rows * DIRECTIONS, 0.2),
        ])
    }

    fn plain(&self, data: &mut Data) {
        let [phi, l, psi] = slices(&mut data.reals);
        for (phi, psi) in phi.chunks_exact_mut(MOMENTS).zip(psi.chunks_exact(DIRECTIONS)) {
            for (phi, l) in phi.iter_mut().zip(l.chunks_exact(DIRECTIONS)) {
                *phi = l.iter().zip(psi).fold(*phi, |sum, (l, psi)| sum + l * psi);
            }
        }
    }

    portable!();

    fn checksum(&self, data: &Data) -> Checksum {
        Checksum::of(data.reals[0].as_slice())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::Variant;
    use crate::testing::*;

    fn is_the_triple_sum(variant: &Variant) -> Result<()> {
        let [[mut phi, l, psi], [found, ..]] = run_on_random(variant, &Moments(11))?;
        for (i, phi) in phi.iter_mut().enumerate() {
            *phi += (0..6).map(|d| l[i % 25 * 6 + d] * psi[i / 25 * 6 + d]).sum::<f64>();
        }
        assert_close(&found, &phi);
        Ok(())
    }
    on_every_variant!(is_the_triple_sum);
}
