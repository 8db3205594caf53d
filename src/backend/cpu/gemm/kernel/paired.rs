//! A tile of constant depth whose rows fill exactly half a vector, so that each vector holds two
//! columns. For real numbers. The bits are those of [`Tile`](super::tile::Tile).

#![allow(clippy::needless_range_loop)] // Index loops over constants are what unrolls reliably.

use std::marker::PhantomData;

use super::parts::{Factor, prefetch_ahead};
use super::{Body, Geometry, Sweep, advance};
use crate::backend::cpu::simd::Halves;
use crate::descriptor::{A, B, C};
use crate::scalar::Scalar;

/// `PAIRS` pairs of columns. The columns of A and C must be contiguous, and B column-major with no
/// gaps. `K` may not exceed half a vector.
pub(super) struct Paired<V, const PAIRS: usize, const K: usize>(PhantomData<V>);

impl<V: Halves, const PAIRS: usize, const K: usize> Body for Paired<V, PAIRS, K> {
    #[inline(always)]
    unsafe fn run(geometry: &Geometry, sweep: &mut Sweep) {
        let Geometry { col_steps: [.., col_step], depth_steps: [a_step, ..], prefetching, .. } =
            *geometry;
        let Sweep { first: mut start, steps, count, repeats, repeat_steps, alpha, beta, .. } =
            *sweep;
        let (vector, upper) = (size_of::<V>() as isize, V::upper_lanes());
        // SAFETY: the processor has the instruction set, and every entry of the sweep's tiles is valid.
        unsafe {
            let (alpha, beta) = (Factor::<V, false>::new(alpha), Factor::<V, false>::new(beta));
            let is_plain = alpha.is_one() && beta.is_zero() && 2 * col_step == vector;
            for _ in 0..repeats {
                let mut first = start;
                for _ in 0..count {
                    if prefetching {
                        prefetch_ahead(
                            first,
                            [
                                K as isize * vector / 2,
                                PAIRS as isize * vector,
                                PAIRS as isize * vector,
                            ],
                        );
                    }
                    let mut sums = [V::splat(V::Real::ZERO); PAIRS];
                    for l in 0..K {
                        let column = V::load_twice(first[A].offset(l as isize * a_step).cast());
                        for pair in 0..PAIRS {
                            let entries =
                                V::load_first(first[B].cast::<V::Real>().add(2 * K * pair), 2 * K);
                            sums[pair] = column.mul_add(entries.spread(l, K + l), sums[pair]);
                        }
                    }
                    if is_plain {
                        for pair in 0..PAIRS {
                            sums[pair].store(first[C].offset(pair as isize * vector).cast());
                        }
                    } else {
                        for pair in 0..PAIRS {
                            let low =
                                first[C].offset(2 * pair as isize * col_step).cast::<V::Real>();
                            let (high, mut result) =
                                (low.byte_offset(col_step), alpha.times(sums[pair]));
                            if !beta.is_zero() {
                                result = beta.times_plus(
                                    V::load_twice(low).blend(V::load_twice(high), upper),
                                    result,
                                );
                            }
                            result.store_half(false, low);
                            result.store_half(true, high);
                        }
                    }
                    first = advance(first, steps);
                }
                start = advance(start, repeat_steps);
            }
        }
    }
}
