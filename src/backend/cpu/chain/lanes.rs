//! Reducing the lanes of a block with whole vectors. Each function gives the bits that [`tree`](crate::reducer::tree) does, or
//! else `None`.

use crate::backend::cpu::{Isa, limits};
use crate::ir::Float;

/// The running results of a minimum or a maximum, which fill a few vectors.
const RUNNING: usize = 16;

/// It adds neighbours level by level, and so needs a power of two.
pub(super) fn sum<R: Float>(isa: Isa, values: &[R]) -> Option<R> {
    #[inline(always)]
    fn halve<R: Float>(from: &[R], to: &mut [R]) {
        to.iter_mut().zip(from.as_chunks().0).for_each(|(sum, &[left, right])| *sum = left + right);
    }
    let len = values.len();
    (len.is_power_of_two() && (RUNNING..=limits::BLOCK_LANES).contains(&len)).then(|| {
        isa.vectorise(
            #[inline(always)]
            || {
                let mut levels = [R::zero(); limits::BLOCK_LANES];
                let (mut level, mut rest) = (values, &mut levels[..]);
                while level.len() > 8 {
                    let next;
                    (next, rest) = rest.split_at_mut(level.len() / 2);
                    halve(level, next);
                    level = next;
                }
                let half = |k: usize| (level[k] + level[k + 1]) + (level[k + 2] + level[k + 3]);
                half(0) + half(4)
            },
        )
    })
}

pub(super) fn least<R: Float>(isa: Isa, values: &[R]) -> Option<R> {
    extreme(isa, values, |x, best| x < best)
}

pub(super) fn greatest<R: Float>(isa: Isa, values: &[R]) -> Option<R> {
    extreme(isa, values, |x, best| x > best)
}

/// The order counts only for the sign of a zero, which is that of the first. It leaves a NaN to the tree.
#[inline(always)]
fn extreme<R: Float>(isa: Isa, values: &[R], is_better: impl Fn(R, R) -> bool) -> Option<R> {
    let (vectors @ [first, ..], []) = values.as_chunks::<RUNNING>() else { return None };
    let pick = |best: R, x: R| if is_better(x, best) { x } else { best };
    let best = isa.vectorise(
        #[inline(always)]
        || {
            let mut running = *first;
            for vector in vectors {
                running.iter_mut().zip(vector).for_each(|(best, &x)| *best = pick(*best, x));
            }
            // Seeing the rest, the optimiser would split the loop's vectors unevenly.
            let running = std::hint::black_box(&running);
            let quarter: [R; 4] = std::array::from_fn(|k| {
                pick(pick(running[k], running[k + 4]), pick(running[k + 8], running[k + 12]))
            });
            let (low, high) = values.split_at(values.len() / 2);
            let is_ordered =
                low.iter().zip(high).fold(true, |all, (x, y)| all & x.partial_cmp(y).is_some());
            is_ordered.then(|| pick(pick(quarter[0], quarter[1]), pick(quarter[2], quarter[3])))
        },
    )?;
    if best.is_zero() { values.iter().copied().find(|x| x.is_zero()) } else { Some(best) }
}

#[test]
fn they_have_the_bits_of_the_tree() {
    use crate::reducer::{Max, Min, Sum, tree};
    let (mut rng, isa, mut answered) = (fastrand::Rng::with_seed(1), crate::Cpu::new().isa(), 0);
    for _ in 0..3000 {
        let (len, special) =
            ([1, 16, 32, 48, 127, 128][rng.usize(..6)], [0.0, -0.0, f64::NAN, f64::INFINITY]);
        let (kinds, shift) = (rng.usize(1..=4), f64::from(rng.i8(-1..=1)));
        let number = |_| {
            if rng.usize(..len) < 2 { special[rng.usize(..kinds)] } else { rng.f64() - 0.5 + shift }
        };
        let values = Vec::from_iter((0..len).map(number));
        let at = &mut |lane: usize| values[lane];
        let expected = [tree(0..len, &Sum, at), tree(0..len, &Min, at), tree(0..len, &Max, at)];
        for (found, expected) in
            [sum, least, greatest].map(|own| own(isa, &values)).into_iter().zip(expected)
        {
            let Some(found) = found else { continue };
            assert!(
                found.to_bits() == expected.to_bits() || found.is_nan() && expected.is_nan(),
                "{values:?}"
            );
            answered += 1;
        }
    }
    assert!(answered > 3000);
}
