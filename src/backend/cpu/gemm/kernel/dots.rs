//! GEMV on real matrices whose rows are contiguous: dot products, four rows at a time.

#![allow(clippy::needless_range_loop)] // Index loops over constants are what unrolls reliably.

use std::marker::PhantomData;

use super::{Body, Geometry, Sweep, advance};
use crate::backend::cpu::limits::GEMV_PREFETCH_BYTES;
use crate::backend::cpu::simd::{Real, Vector, prefetch};
use crate::descriptor::{A, B, C};
use crate::scalar::Scalar;

/// A "tile" is a whole item of one column. A and B must be contiguous along k.
///
/// If `VECTORS` is not 0, k must take exactly that many vectors, of which the last may be partial.
pub(super) struct Dots<V, const VECTORS: usize>(PhantomData<V>);

impl<V: Vector, const VECTORS: usize> Body for Dots<V, VECTORS> {
    #[inline(always)]
    unsafe fn run(geometry: &Geometry, sweep: &mut Sweep) {
        // SAFETY: both forms need only what `Body::run` does: the instruction set, and a sweep that is valid for the geometry.
        unsafe {
            match geometry.prefetching {
                true => Self::sweep::<true>(geometry, sweep),
                false => Self::sweep::<false>(geometry, sweep),
            }
        }
    }
}

impl<V: Vector, const VECTORS: usize> Dots<V, VECTORS> {
    /// # Safety
    /// As for [`Body::run`].
    #[inline(always)]
    unsafe fn sweep<const PREFETCH: bool>(geometry: &Geometry, sweep: &Sweep) {
        let Sweep { mut first, steps, count, rows, .. } = *sweep;
        let factors = [V::Real::from_f64(sweep.alpha.re), V::Real::from_f64(sweep.beta.re)];
        let Geometry { depth, row_steps: [a_step, _, y_step], .. } = *geometry;
        let all_four = [0, a_step, 2 * a_step, 3 * a_step];
        // Past the last row, the first of the group is summed again and the result dropped.
        let left_over = [0, 1, 2, 3].map(|i| if i < rows % 4 { all_four[i] } else { 0 });
        let pace = if PREFETCH { a_step / depth.div_ceil(V::LANES).max(1) as isize } else { 0 };
        for _ in 0..count {
            let (mut a, x, mut y) = (first[A], first[B].cast(), first[C]);
            // SAFETY: the processor has the instruction set, and the rows of A, x and y are valid for the sweep.
            unsafe {
                for _ in 0..rows / 4 {
                    let sums = Self::four_dots::<PREFETCH>(a, all_four, x, depth, pace);
                    if y_step == size_of::<V::Real>() as isize {
                        update(y, size_of::<V::Real>() as isize, sums, 4, factors);
                    } else {
                        update(y, y_step, sums, 4, factors);
                    }
                    (a, y) = (a.wrapping_offset(4 * a_step), y.wrapping_offset(4 * y_step));
                }
                if rows % 4 > 0 {
                    let sums = Self::four_dots::<PREFETCH>(a, left_over, x, depth, pace);
                    update(y, y_step, sums, rows % 4, factors);
                }
            }
            first = advance(first, steps);
        }
    }

    /// # Safety
    /// As for [`Body::run`]; `x` and the rows at these offsets from `a` must hold `len` elements.
    #[inline(always)]
    unsafe fn four_dots<const PREFETCH: bool>(
        a: *const u8,
        offsets: [isize; 4],
        x: *const V::Real,
        len: usize,
        pace: isize,
    ) -> [V::Real; 4] {
        let whole = if VECTORS > 0 { VECTORS - 1 } else { (len - 1) / V::LANES };
        let rest = len - whole * V::LANES;
        let mut cursor = a.wrapping_add(GEMV_PREFETCH_BYTES);
        // SAFETY: the whole vectors and the `rest` lanes after them make up `len` elements.
        unsafe {
            let mut sums = [V::splat(V::Real::ZERO); 4];
            let row = |i: usize| a.wrapping_offset(offsets[i]).cast::<V::Real>();
            let (end, last_of_x) = (whole * V::LANES, V::load_first(x.add(whole * V::LANES), rest));
            if PREFETCH {
                // Row by row, or the processor's own prefetcher would lose its way. The bits are the same.
                for i in 0..4 {
                    for vector in 0..whole {
                        let at = vector * V::LANES;
                        prefetch(cursor);
                        cursor = cursor.wrapping_offset(pace);
                        sums[i] = V::load(row(i).add(at)).mul_add(V::load(x.add(at)), sums[i]);
                    }
                    prefetch(cursor);
                    cursor = cursor.wrapping_offset(pace);
                    sums[i] = V::load_first(row(i).add(end), rest).mul_add(last_of_x, sums[i]);
                }
            } else {
                for vector in 0..whole {
                    let (at, factor) = (vector * V::LANES, V::load(x.add(vector * V::LANES)));
                    for i in 0..4 {
                        sums[i] = V::load(row(i).add(at)).mul_add(factor, sums[i]);
                    }
                }
                for i in 0..4 {
                    sums[i] = V::load_first(row(i).add(end), rest).mul_add(last_of_x, sums[i]);
                }
            }
            V::sums(sums)
        }
    }
}

/// The same for rows of at most four entries, with the bits of a [`Tile`](super::tile::Tile). Long batches of
/// such items are permuted instead, which has those bits too.
#[cfg(target_arch = "x86_64")]
pub(super) struct ShortDots<R>(PhantomData<R>);

#[cfg(target_arch = "x86_64")]
impl<R: Real> Body for ShortDots<R> {
    #[inline(always)]
    unsafe fn run(geometry: &Geometry, sweep: &mut Sweep) {
        // SAFETY: the sweep's items are valid, and each arm has their depth.
        unsafe {
            match geometry.depth {
                2 => Self::sweep::<2>(geometry, sweep),
                3 => Self::sweep::<3>(geometry, sweep),
                4 => Self::sweep::<4>(geometry, sweep),
                _ => unreachable!("a row of one entry has no step of 1"),
            }
        }
    }
}

#[cfg(target_arch = "x86_64")]
impl<R: Real> ShortDots<R> {
    /// # Safety
    /// As for [`Body::run`], with a depth of `K`.
    #[inline(always)]
    unsafe fn sweep<const K: usize>(geometry: &Geometry, sweep: &Sweep) {
        let Sweep { mut first, steps, count, rows, .. } = *sweep;
        let [alpha, beta] = [sweep.alpha.re, sweep.beta.re].map(R::from_f64);
        for _ in 0..count {
            // SAFETY: x and each row of A hold `K` contiguous entries, and y has one for each row.
            unsafe {
                let (x, mut row) = (*first[B].cast::<[R; K]>(), first);
                for _ in 0..rows {
                    let (a, y) = (*row[A].cast::<[R; K]>(), row[C].cast::<R>());
                    let mut sum = R::ZERO;
                    for l in 0..K {
                        sum = a[l].fused_mul_add(x[l], sum);
                    }
                    *y = if beta == R::ZERO {
                        alpha * sum
                    } else {
                        beta.fused_mul_add(*y, alpha * sum)
                    };
                    row = advance(row, geometry.row_steps);
                }
            }
            first = advance(first, steps);
        }
    }
}

/// `y = alpha * sums + beta * y`.
///
/// # Safety
/// `y` must be valid for `count` elements, `step` bytes apart.
#[inline(always)]
unsafe fn update<R: Real>(
    y: *mut u8,
    step: isize,
    sums: [R; 4],
    count: usize,
    [alpha, beta]: [R; 2],
) {
    // SAFETY: only the first `count` elements are touched, and `y` is valid for those.
    unsafe {
        if beta == R::ZERO {
            for i in 0..4 {
                if i < count {
                    *y.offset(i as isize * step).cast::<R>() = alpha * sums[i];
                }
            }
        } else {
            for i in 0..4 {
                if i < count {
                    let entry = y.offset(i as isize * step).cast::<R>();
                    *entry = alpha * sums[i] + beta * *entry;
                }
            }
        }
    }
}
