//! Copying A into column-major scratch, for layouts whose columns are not contiguous.
//!
//! A "tile" is a whole item of A, and it is copied to where the sweep has C. The copy's rows and
//! columns must have room up to the next multiple of the block, which is at most 8.

#![allow(clippy::needless_range_loop)] // Index loops over constants are what unrolls reliably.

use std::marker::PhantomData;

use super::{Body, Geometry, Sweep, advance};
use crate::backend::cpu::simd::{Square, opaque};
use crate::descriptor::{A, C};
use crate::scalar::Scalar;

/// For contiguous rows of elements as wide as a lane of `V`, in blocks of `N` by `N`.
pub(super) struct Transpose<V, const N: usize>(PhantomData<V>);

impl<V: Square<N>, const N: usize> Body for Transpose<V, N> {
    #[inline(always)]
    unsafe fn run(geometry: &Geometry, sweep: &mut Sweep) {
        let Sweep { first, steps, count, rows, .. } = *sweep;
        let (row_step, copy_step) = (geometry.row_steps[A], geometry.depth_steps[C]);
        let (blocks, rest) = (geometry.depth / N, geometry.depth % N);
        for row in (0..rows).step_by(N) {
            let mut offsets = [0; N];
            for i in 0..N {
                // Past the last row, that row is copied again, into the padding.
                offsets[i] = (row + i).min(rows - 1) as isize * row_step;
            }
            let mut item = first;
            for _ in 0..count {
                let (mut source, mut target) =
                    (item[A].cast::<V::Real>(), item[C].cast::<V::Real>().wrapping_add(row));
                // SAFETY: the loads stay within rows of A, and the stores within the padded copy.
                unsafe {
                    let mut block = [V::splat(V::Real::ZERO); N];
                    for _ in 0..blocks {
                        for i in 0..N {
                            block[i] = V::load(source.byte_offset(offsets[i]));
                        }
                        store_transposed(block, &mut target, copy_step);
                        source = opaque(source.wrapping_add(N));
                    }
                    if rest > 0 {
                        for i in 0..N {
                            block[i] = V::load_first(source.byte_offset(offsets[i]), rest);
                        }
                        store_transposed(block, &mut target, copy_step);
                    }
                }
                item = advance(item, steps);
            }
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
    // SAFETY: the processor has `V`, and the transpose has just the `N` vectors that `target` is valid for.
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
