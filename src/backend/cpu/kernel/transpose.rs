//! Copying A into column-major scratch, for layouts whose columns are not contiguous.
//!
//! A "tile" is a whole item of A, and it is copied to where the sweep has C. The copy's rows and
//! columns must have room up to the next multiple of 4.

#![allow(clippy::needless_range_loop)] // Index loops over constants are what unrolls reliably.

use std::marker::PhantomData;

use super::super::simd::Square;
use super::{Body, Geometry, Sweep, advance};
use crate::backend::problem::{A, C};
use crate::scalar::Scalar;

/// For contiguous rows of elements as wide as a lane of `V`, in blocks of `N` by `N`.
pub(super) struct Transpose<V, const N: usize>(PhantomData<V>);

impl<V: Square<N>, const N: usize> Body for Transpose<V, N> {
    #[inline(always)]
    unsafe fn run(geometry: &Geometry, sweep: &mut Sweep) {
        let Sweep { mut first, steps, count, rows, .. } = *sweep;
        let (row_step, copy_step) = (geometry.row_steps[A], geometry.depth_steps[C]);
        let (whole, rest) = (geometry.depth - geometry.depth % N, geometry.depth % N);
        for _ in 0..count {
            for row in (0..rows).step_by(N) {
                let mut sources = [std::ptr::null::<V::Real>(); N];
                for i in 0..N {
                    // Past the last row, that row is copied again, into the padding.
                    let row = (row + i).min(rows - 1) as isize;
                    sources[i] = first[A].wrapping_offset(row * row_step).cast_const().cast();
                }
                let mut target = first[C].cast::<V::Real>().wrapping_add(row);
                // SAFETY: the loads stay within rows of A, and the stores within the padded copy.
                unsafe {
                    let mut block = [V::splat(V::Real::ZERO); N];
                    for at in (0..whole).step_by(N) {
                        for i in 0..N {
                            block[i] = V::load(sources[i].add(at));
                        }
                        store_transposed(block, &mut target, copy_step);
                    }
                    if rest > 0 {
                        for i in 0..N {
                            block[i] = V::load_first(sources[i].add(whole), rest);
                        }
                        store_transposed(block, &mut target, copy_step);
                    }
                }
            }
            first = advance(first, steps);
        }
    }
}

/// # Safety
/// As for [`Body::run`]; `target` must be valid for `N` vectors, `step` bytes apart.
#[inline(always)]
unsafe fn store_transposed<V: Square<N>, const N: usize>(
    block: [V; N],
    target: &mut *mut V::Real,
    step: isize,
) {
    // SAFETY: passed on from the caller.
    unsafe {
        for column in V::transpose(block) {
            column.store(*target);
            *target = target.wrapping_byte_offset(step);
        }
    }
}

/// For any strides, an element of type `T` at a time.
pub(super) struct Gather<T>(PhantomData<T>);

impl<T: Scalar> Body for Gather<T> {
    #[inline(always)]
    unsafe fn run(geometry: &Geometry, sweep: &mut Sweep) {
        let Sweep { mut first, steps, count, rows, .. } = *sweep;
        let Geometry { depth, row_steps, depth_steps, .. } = *geometry;
        for _ in 0..count {
            let mut column = first;
            for _ in 0..depth {
                for row in 0..rows {
                    let source = column[A].wrapping_offset(row as isize * row_steps[A]);
                    // SAFETY: the source is an element of A, and the target one of the copy.
                    unsafe { *column[C].cast::<T>().add(row) = *source.cast::<T>() };
                }
                column = advance(column, depth_steps);
            }
            first = advance(first, steps);
        }
    }
}
