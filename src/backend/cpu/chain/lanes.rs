//! Reducing the lanes of a block with whole vectors, to the bits that [`tree`](crate::reducer::tree) gives.

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::{__m256, __m256d, __m512d};
use std::mem::MaybeUninit;

use super::ahead::Ahead;
use crate::backend::cpu::simd::{Arithmetic, Lanes, MOST_ITEMS};
use crate::backend::cpu::{Isa, limits};
use crate::ir::Float;

/// A search looks at so many values at a time.
const SEARCHED: usize = 16;

/// What one pass over the values has found. Anything else is left to the tree.
#[derive(Clone, Copy)]
pub(super) struct Summary<R> {
    pub(super) sum: Option<R>,
    pub(super) least: Option<R>,
    pub(super) greatest: Option<R>,
}

impl<R: Float> Summary<R> {
    /// It needs a power of two of values. It has their least and greatest if it `wants_extremes`, and no NaN may be among them.
    pub(super) fn of(isa: Isa, values: &[R], wants_extremes: bool, ahead: Ahead) -> Self {
        if !values.len().is_power_of_two() || values.len() > limits::LIGHT_LANES {
            return Self { sum: None, least: None, greatest: None };
        }
        let pass = match (isa, size_of::<R>()) {
            #[cfg(target_arch = "x86_64")]
            (Isa::Avx512 | Isa::Avx2, 4) => pass::<R, __m256>,
            #[cfg(target_arch = "x86_64")]
            (Isa::Avx512, _) => pass::<R, __m512d>,
            #[cfg(target_arch = "x86_64")]
            (Isa::Avx2, _) => pass::<R, __m256d>,
            (_, 4) => pass::<R, Lanes<f32, 4, false>>,
            _ => pass::<R, Lanes<f64, 4, false>>,
        };
        // SAFETY: a `Cpu` only has an instruction set that is supported, the lanes are of `R`, and the count has been checked.
        let [sum, least, greatest] = unsafe { pass(values, wants_extremes, ahead) };
        // Any NaN shows in the sum. The order then counts only for the sign of a zero, which is that of the first.
        let extreme = |best: R| match (wants_extremes && !sum.is_nan(), best.is_zero()) {
            (true, true) => Some(values[first_of(isa, values, best)?]),
            (is_known, _) => is_known.then_some(best),
        };
        Self { sum: Some(sum), least: extreme(least), greatest: extreme(greatest) }
    }
}

/// The pairwise sum, and if it `wants_extremes` the least and the greatest. It prefetches as it goes.
///
/// # Safety
/// The processor must have `V`, whose lanes must be of `R`. The values must be a power of two, and at most `LIGHT_LANES`.
unsafe fn pass<R: Float, V: Arithmetic>(
    values: &[R],
    wants_extremes: bool,
    ahead: Ahead,
) -> [R; 3] {
    // SAFETY: each level reads only the `len` numbers of the one before, and leaves a quarter as many or fewer in the room.
    unsafe {
        V::compiled(
            #[inline(always)]
            move || {
                let mut room = [MaybeUninit::<R>::uninit(); limits::LIGHT_LANES / 4];
                let (sums, chunk) = (room.as_mut_ptr().cast::<R>(), 4 * V::LANES);
                let (mut from, mut len) = (values.as_ptr(), values.len());
                let mut extremes = [[values[0]; MOST_ITEMS]; 2];
                let mut candidates = [values; 2];
                if len >= chunk {
                    let (first, mut ahead) = (V::load(from.cast()), ahead.in_turns(len / chunk));
                    let (mut least, mut greatest) = (first, first);
                    for k in 0..len / chunk {
                        ahead.turn();
                        let [a, b, c, d] = add_lanes::<R, V>(from.add(k * chunk), sums.add(4 * k));
                        if wants_extremes {
                            least = least.min(a.min(b).min(c.min(d)));
                            greatest = greatest.max(a.max(b).max(c.max(d)));
                        }
                    }
                    least.store(extremes[0].as_mut_ptr().cast());
                    greatest.store(extremes[1].as_mut_ptr().cast());
                    candidates = [&extremes[0][..V::LANES], &extremes[1][..V::LANES]];
                    (from, len) = (sums, len / V::LANES);
                }
                while len >= chunk {
                    for k in 0..len / chunk {
                        add_lanes::<R, V>(from.add(k * chunk), sums.add(4 * k));
                    }
                    len /= V::LANES;
                }
                while len > 1 {
                    len /= 2;
                    for k in 0..len {
                        *sums.add(k) = *from.add(2 * k) + *from.add(2 * k + 1);
                    }
                    from = sums;
                }
                let [lesser, greater] =
                    candidates.map(|own| if wants_extremes { own } else { &[] });
                [
                    *from,
                    lesser.iter().fold(values[0], |best, &x| if x < best { x } else { best }),
                    greater.iter().fold(values[0], |best, &x| if x > best { x } else { best }),
                ]
            },
        )
    }
}

/// Loads and returns four vectors, and stores the sum of the lanes of each.
///
/// # Safety
/// The processor must have `V`, whose lanes must be of `R`, and the pointers must be valid for that much.
#[inline(always)]
unsafe fn add_lanes<R, V: Arithmetic>(from: *const R, sums: *mut R) -> [V; 4] {
    let at = |k: usize| from.wrapping_add(k * V::LANES).cast();
    // SAFETY: `from` has four vectors, and `sums` four numbers.
    unsafe {
        let vectors = [V::load(at(0)), V::load(at(1)), V::load(at(2)), V::load(at(3))];
        sums.cast::<[V::Real; 4]>().write(V::sums(vectors));
        vectors
    }
}

/// The first lane that has this value.
pub(super) fn first_of<R: Float>(isa: Isa, values: &[R], wanted: R) -> Option<usize> {
    let vectors = isa.vectorise(
        #[inline(always)]
        || {
            let mut passed = 0;
            for vector in values.as_chunks::<SEARCHED>().0 {
                if vector.iter().fold(false, |any, &x| any | (x == wanted)) {
                    break;
                }
                passed += 1;
            }
            passed
        },
    );
    Some(vectors * SEARCHED + values[vectors * SEARCHED..].iter().position(|&x| x == wanted)?)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::reducer::{Max, Min, Sum, tree};

    fn has_the_bits_of_the_tree<R: Float>(isa: Isa) {
        let (mut rng, mut answered) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..1000 {
            let len =
                if rng.usize(..8) == 0 { 48 } else { 1 << rng.u32(..=limits::LIGHT_LANES.ilog2()) };
            let special = [0.0, -0.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
            let (kinds, shift) = (rng.usize(1..=5), f64::from(rng.i8(-1..=1)));
            let number = |_| {
                if rng.usize(..len) < 2 {
                    special[rng.usize(..kinds)]
                } else {
                    rng.f64() - 0.5 + shift
                }
            };
            let values = Vec::from_iter((0..len).map(number).map(R::of));
            let at = &mut |lane: usize| values[lane];
            let expected = [tree(0..len, &Sum, at), tree(0..len, &Min, at), tree(0..len, &Max, at)];
            let Summary { sum, least, greatest } =
                Summary::of(isa, &values, rng.bool(), Ahead::NOTHING);
            for (found, expected) in [sum, least, greatest].into_iter().zip(expected) {
                let Some(found) = found else { continue };
                assert!(
                    found.bits() == expected.bits() || found.is_nan() && expected.is_nan(),
                    "{isa}, on {len} values"
                );
                answered += 1;
            }
        }
        assert!(answered > 1400);
    }

    #[test]
    fn a_summary_has_the_bits_of_the_tree() {
        for isa in [Isa::Avx512, Isa::Avx2, Isa::Neon, Isa::Portable]
            .into_iter()
            .filter(|isa| isa.is_supported())
        {
            has_the_bits_of_the_tree::<f32>(isa);
            has_the_bits_of_the_tree::<f64>(isa);
        }
    }
}
