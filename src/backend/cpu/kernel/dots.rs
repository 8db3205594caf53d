//! GEMV on real matrices whose rows are contiguous: dot products, four rows at a time.

#![allow(clippy::needless_range_loop)] // Index loops over constants are what unrolls reliably.

use std::marker::PhantomData;

use super::super::simd::{Real, Vector, prefetch};
use super::{Body, Geometry, Sweep, advance};
use crate::backend::problem::{A, B, C};
use crate::scalar::Scalar;

const LOOK_AHEAD: isize = 2048;

/// A "tile" is a whole item of one column. A and B must be contiguous along k.
pub(super) struct Dots<V>(PhantomData<V>);

impl<V: Vector> Body for Dots<V> {
    #[inline(always)]
    unsafe fn run(geometry: &Geometry, sweep: &mut Sweep) {
        let Sweep { mut first, steps, count, rows, .. } = *sweep;
        let (alpha, beta) = (V::Real::from_f64(sweep.alpha.re), V::Real::from_f64(sweep.beta.re));
        let Geometry { depth, row_steps, .. } = *geometry;
        for _ in 0..count {
            let mut y = first[C];
            for row in (0..rows).step_by(4) {
                let mut starts = [std::ptr::null(); 4];
                for i in 0..4 {
                    // Past the last row, that row is summed again and the result dropped.
                    let row = (row + i).min(rows - 1) as isize;
                    starts[i] = first[A].wrapping_offset(row * row_steps[A]).cast_const().cast();
                }
                // SAFETY: the caller vouches for the instruction set, the rows of A, and x and y.
                unsafe {
                    let sums = four_dots::<V>(starts, first[B].cast(), depth);
                    for i in 0..4 {
                        if row + i < rows {
                            let entry = y.cast::<V::Real>();
                            let product = alpha * sums[i];
                            *entry = if beta == V::Real::ZERO {
                                product
                            } else {
                                product + beta * *entry
                            };
                            y = y.wrapping_offset(row_steps[C]);
                        }
                    }
                }
            }
            first = advance(first, steps);
        }
    }
}

/// # Safety
/// The processor must have the instruction set of `V`, and each pointer be valid for `len` reads.
#[inline(always)]
unsafe fn four_dots<V: Vector>(
    rows: [*const V::Real; 4],
    x: *const V::Real,
    len: usize,
) -> [V::Real; 4] {
    let (whole, rest) = (len - len % V::LANES, len % V::LANES);
    // SAFETY: whole vectors end at `whole`, and the partial one at `len`.
    unsafe {
        let mut sums = [V::splat(V::Real::ZERO); 4];
        for at in (0..whole).step_by(V::LANES) {
            let factor = V::load(x.add(at));
            for i in 0..4 {
                prefetch(rows[i].add(at).cast::<u8>().wrapping_offset(LOOK_AHEAD));
                sums[i] = V::load(rows[i].add(at)).mul_add(factor, sums[i]);
            }
        }
        if rest > 0 {
            let factor = V::load_first(x.add(whole), rest);
            for i in 0..4 {
                sums[i] = V::load_first(rows[i].add(whole), rest).mul_add(factor, sums[i]);
            }
        }
        V::sums(sums)
    }
}
