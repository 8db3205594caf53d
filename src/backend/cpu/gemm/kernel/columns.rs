//! GEMV on a long run of real matrices whose columns are contiguous, with a prefetch for every load.
//!
//! The bits are those of [`Tile`](super::tile::Tile).

use std::marker::PhantomData;

use super::parts::{Factor, zeros};
use super::{Body, Geometry, Sweep, advance};
use crate::backend::cpu::limits::GEMV_PREFETCH_BYTES;
use crate::backend::cpu::simd::{Vector, prefetch, unrolled};
use crate::descriptor::{A, B, C};

/// A "tile" is a whole item of one column, whose rows take `MV` vectors. The last may be partial.
/// The columns of A and C must be contiguous.
pub(super) struct Columns<V, const MV: usize>(PhantomData<V>);

impl<V: Vector, const MV: usize> Body for Columns<V, MV> {
    #[inline(always)]
    unsafe fn run(geometry: &Geometry, sweep: &mut Sweep) {
        // Even from the L2, loads that straddle two cache lines come at half the rate unless those were asked for.
        let addresses = sweep.first[A].addr() | (geometry.depth_steps[A] | sweep.steps[A]) as usize;
        // SAFETY: passed on from the caller.
        unsafe {
            match geometry.prefetching || !addresses.is_multiple_of(size_of::<V>()) {
                true => Self::sweep::<true>(geometry, sweep),
                false => Self::sweep::<false>(geometry, sweep),
            }
        }
    }
}

impl<V: Vector, const MV: usize> Columns<V, MV> {
    /// # Safety
    /// As for [`Body::run`].
    #[inline(always)]
    unsafe fn sweep<const PREFETCH: bool>(geometry: &Geometry, sweep: &Sweep) {
        let Sweep { mut first, steps, count, rows, alpha, beta, .. } = *sweep;
        let Geometry { depth, depth_steps: [a_step, x_step, _], .. } = *geometry;
        let rest = rows - (MV - 1) * V::LANES;
        // SAFETY: the caller vouches for the instruction set, the columns of A, and x and y.
        unsafe {
            let (alpha, beta) = (Factor::<V, false>::new(alpha), Factor::<V, false>::new(beta));
            for _ in 0..count {
                let (mut a, mut x, y) = (first[A], first[B], first[C].cast::<V::Real>());
                let [mut sums] = zeros::<V, MV, 1>();
                for _ in 0..depth {
                    let entry = V::splat(*x.cast());
                    unrolled!([0 1 2 3 4 5 6 7] i < MV => {
                        if PREFETCH {
                            prefetch(a.wrapping_add(GEMV_PREFETCH_BYTES + i * size_of::<V>()));
                        }
                        sums[i] = Self::load(a.cast(), i, rest).mul_add(entry, sums[i]);
                    });
                    (a, x) = (a.wrapping_offset(a_step), x.wrapping_offset(x_step));
                }
                if !alpha.is_one() {
                    unrolled!([0 1 2 3 4 5 6 7] i < MV => sums[i] = alpha.times(sums[i]));
                }
                if !beta.is_zero() {
                    unrolled!([0 1 2 3 4 5 6 7] i < MV => {
                        sums[i] = beta.times_plus(Self::load(y, i, rest), sums[i]);
                    });
                }
                unrolled!([0 1 2 3 4 5 6 7] i < MV - 1 => sums[i].store(y.add(i * V::LANES)));
                sums[MV - 1].store_first(y.add((MV - 1) * V::LANES), rest);
                first = advance(first, steps);
            }
        }
    }

    /// Vector `i` of a column, whose last vector has `rest` lanes.
    ///
    /// # Safety
    /// As for [`Body::run`]; `column` must be one of A, or y.
    #[inline(always)]
    unsafe fn load(column: *const V::Real, i: usize, rest: usize) -> V {
        // SAFETY: the lanes that are read lie within the column.
        unsafe {
            let source = column.add(i * V::LANES);
            if i + 1 < MV { V::load(source) } else { V::load_first(source, rest) }
        }
    }
}
