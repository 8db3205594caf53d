//! Adds the moments of an angular flux: one GEMM with a shared operand.

use crate::common::prelude::*;

// These two differ only in how upstream indexes its arrays.
pub const ENTRIES: &[Entry] = &[
    Entry::new("Apps_LTIMES", 999_936, 50, moments),
    Entry::new("Apps_LTIMES_NOVIEW", 999_936, 50, moments),
];

const DIRECTIONS: usize = 6;
const GROUPS: usize = 32;
const MOMENTS: usize = 25;

fn moments(size: usize) -> Box<dyn Kernel> {
    let zones = items(size, GROUPS * DIRECTIONS);
    let mut k = Recipe::new(192 * zones, 9600 * zones, 14336 * zones + 1200);
    let ([phi], l, psi) = (
        k.zeros([zones * GROUPS, MOMENTS]),
        k.ramp([MOMENTS, DIRECTIONS]),
        k.ramp([zones * GROUPS, DIRECTIONS]),
    );
    k.multiply(1.0, psi.in_blocks(zones), l.t(), 1.0, phi.in_blocks(zones));
    k.check([phi]);
    k.plain(|[phi, l, psi], []| {
        for (phi, psi) in phi.chunks_exact_mut(MOMENTS).zip(psi.chunks_exact(DIRECTIONS)) {
            for (phi, l) in phi.iter_mut().zip(l.chunks_exact(DIRECTIONS)) {
                *phi = l.iter().zip(psi).fold(*phi, |sum, (l, psi)| sum + l * psi);
            }
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::Variant;
    use crate::testing::*;

    fn is_the_triple_sum(variant: &Variant) -> Result<()> {
        let [[mut phi, l, psi], [found, ..]] = run_on_random(variant, &*moments(11 * 192))?;
        for (i, phi) in phi.iter_mut().enumerate() {
            *phi += (0..6).map(|d| l[i % 25 * 6 + d] * psi[i / 25 * 6 + d]).sum::<f64>();
        }
        assert_close(&found, &phi);
        Ok(())
    }
    on_every_variant!(is_the_triple_sum);
}

#[cfg(test)]
crate::testing::variants_agree!();
