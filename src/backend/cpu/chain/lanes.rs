//! Reducing the lanes of a block with whole vectors. Each function gives the bits that [`tree`](crate::reducer::tree) does, or
//! else `None`. They prefetch as they go, and hide their arrays from the optimiser where it would split vectors unevenly.

use std::hint::black_box;

use super::ahead::Ahead;
use crate::backend::cpu::{Isa, limits};
use crate::ir::Float;

/// The running results of a minimum or a maximum, which fill a few vectors.
const RUNNING: usize = 16;

#[inline(always)]
fn halved<R: Float, const N: usize, const HALF: usize>(from: &[R; N]) -> [R; HALF] {
    let mut sums = [R::zero(); HALF];
    for k in 0..HALF {
        sums[k] = from[2 * k] + from[2 * k + 1];
    }
    sums
}

/// It adds neighbours level by level, and so needs a power of two.
pub(super) fn sum<R: Float>(isa: Isa, values: &[R], ahead: Ahead) -> Option<R> {
    if !(values.len().is_power_of_two() && (RUNNING..=limits::LIGHT_LANES).contains(&values.len()))
    {
        return None;
    }
    Some(isa.vectorise(
        #[inline(always)]
        || {
            let (mut level, (chunks, few)) =
                ([[R::zero(); 8]; limits::LIGHT_LANES / 64], values.as_chunks::<64>());
            let (mut len, mut ahead) = (chunks.len() + few.len() / 8, ahead.in_turns(chunks.len()));
            level.as_flattened_mut()[..few.len()].copy_from_slice(few);
            for (sums, chunk) in level.iter_mut().zip(chunks) {
                ahead.turn();
                let quarters: [R; 16] = halved(black_box(&halved::<R, 64, 32>(chunk)));
                *sums = halved(black_box(&quarters));
            }
            while len > 1 {
                len /= 2;
                for k in 0..len {
                    level[k] = halved(&level.as_flattened().as_chunks::<16>().0[k]);
                }
            }
            let [a, b, c, d, e, f, g, h] = black_box(&level)[0];
            ((a + b) + (c + d)) + ((e + f) + (g + h))
        },
    ))
}

pub(super) fn least<R: Float>(isa: Isa, values: &[R], ahead: Ahead) -> Option<R> {
    extreme(isa, values, ahead, |x, best| x < best)
}

pub(super) fn greatest<R: Float>(isa: Isa, values: &[R], ahead: Ahead) -> Option<R> {
    extreme(isa, values, ahead, |x, best| x > best)
}

/// The first lane that has this value. There must be whole vectors of them.
pub(super) fn first_of<R: Float>(isa: Isa, values: &[R], wanted: R) -> Option<usize> {
    let vectors = isa.vectorise(
        #[inline(always)]
        || {
            let mut passed = 0;
            for vector in values.as_chunks::<RUNNING>().0 {
                if vector.iter().fold(false, |any, &x| any | (x == wanted)) {
                    break;
                }
                passed += 1;
            }
            passed
        },
    );
    Some(vectors * RUNNING + values[vectors * RUNNING..].iter().position(|&x| x == wanted)?)
}

/// The order counts only for the sign of a zero, which is that of the first. It leaves a NaN to the tree.
#[inline(always)]
fn extreme<R: Float>(
    isa: Isa,
    values: &[R],
    ahead: Ahead,
    is_better: impl Fn(R, R) -> bool,
) -> Option<R> {
    let (vectors @ [first, ..], []) = values.as_chunks::<RUNNING>() else { return None };
    let pick = |best: R, x: R| if is_better(x, best) { x } else { best };
    let best = isa.vectorise(
        #[inline(always)]
        || {
            let (mut running, mut nans) = (*first, [R::zero(); RUNNING / 2]);
            let mut ahead = ahead.in_turns(vectors.len());
            for vector in vectors {
                ahead.turn();
                for k in 0..RUNNING {
                    running[k] = pick(running[k], vector[k]);
                }
                for k in 0..RUNNING / 2 {
                    let is_nan = vector[k].partial_cmp(&vector[k + RUNNING / 2]).is_none();
                    nans[k] = R::of_bits(nans[k].bits() | if is_nan { !0 } else { 0 });
                }
            }
            let (running, nans) = black_box((&running, &nans));
            let quarter = |k: usize| {
                pick(pick(running[k], running[k + 4]), pick(running[k + 8], running[k + 12]))
            };
            let is_ordered = nans.iter().fold(true, |all, own| all & !own.is_nan());
            is_ordered.then_some(pick(pick(quarter(0), quarter(1)), pick(quarter(2), quarter(3))))
        },
    )?;
    Some(if best.is_zero() { values[first_of(isa, values, best)?] } else { best })
}

#[test]
fn they_have_the_bits_of_the_tree() {
    use crate::reducer::{Max, Min, Sum, tree};
    let (mut rng, isa, mut answered) = (fastrand::Rng::with_seed(1), crate::Cpu::new().isa(), 0);
    for _ in 0..3000 {
        let (len, special) = (
            [1, 16, 32, 48, 64, 127, 128, 1024][rng.usize(..8)],
            [0.0, -0.0, f64::NAN, f64::INFINITY],
        );
        let (kinds, shift) = (rng.usize(1..=4), f64::from(rng.i8(-1..=1)));
        let number = |_| {
            if rng.usize(..len) < 2 { special[rng.usize(..kinds)] } else { rng.f64() - 0.5 + shift }
        };
        let values = Vec::from_iter((0..len).map(number));
        let at = &mut |lane: usize| values[lane];
        let expected = [tree(0..len, &Sum, at), tree(0..len, &Min, at), tree(0..len, &Max, at)];
        for (found, expected) in [sum, least, greatest]
            .map(|own| own(isa, &values, Ahead::NOTHING))
            .into_iter()
            .zip(expected)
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
