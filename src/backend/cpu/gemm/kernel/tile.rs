//! The one GEMM microkernel: a tile of C, held in registers for the whole k loop.
//!
//! Each entry of C is one chain of multiply-adds in order of k, so its bits do not depend on the
//! size of the tile, the width of the vectors or where in a tile it falls.

#![allow(clippy::needless_range_loop)] // Index loops over constants are what unrolls reliably.

use std::marker::PhantomData;

use super::parts::{
    Factor, RowOfB, columns_from, each_column, each_turn, in_memory, prefetch_ahead, zeros,
};
use super::{Body, Geometry, Sweep, advance};
use crate::backend::cpu::simd::{Vector, prefetch};
use crate::descriptor::{A, B, C};
use crate::scalar::{C64, Scalar};

/// Vectors run down the columns of A and C, which must be contiguous. The rows must fill one
/// vector. The last vector is moved back to end on the last row, and overlaps the one before.
pub(super) const WHOLE: u8 = 0;
/// As [`WHOLE`], for rows that fill only part of a single vector.
pub(super) const MASKED: u8 = 1;
/// Vectors run across items, which must be adjacent in A, B and C. The strides within an item are
/// free, so a vector of one element serves any layout.
pub(super) const ACROSS: u8 = 2;

/// How far ahead of its loads a kernel prefetches when its vectors run across items, in bytes.
const LOOK_AHEAD_ACROSS: isize = 256;

/// A tile of `MV` vectors by `NR` columns.
///
/// If `K` is not 0 it is the depth, and B must be column-major with no gaps. All of B is then at
/// constant offsets, which is what tiny items need.
pub(super) struct Tile<
    V,
    const COMPLEX: bool,
    const MODE: u8,
    const MV: usize,
    const NR: usize,
    const K: usize,
>(PhantomData<V>);

impl<
    V: Vector,
    const COMPLEX: bool,
    const MODE: u8,
    const MV: usize,
    const NR: usize,
    const K: usize,
> Body for Tile<V, COMPLEX, MODE, MV, NR, K>
{
    #[inline(always)]
    unsafe fn run(geometry: &Geometry, sweep: &mut Sweep) {
        // SAFETY: both loops need only what `Body::run` does: the instruction set, and a sweep that is valid for the geometry.
        unsafe {
            // On a tiny item even the tests of alpha and beta show, so the usual case has its own loop.
            if const { K > 0 } && sweep.alpha == C64::ONE && sweep.beta == C64::ZERO {
                Self::sweep(geometry, sweep, C64::ONE, C64::ZERO);
            } else {
                Self::sweep(geometry, sweep, sweep.alpha, sweep.beta);
            }
        }
    }
}

impl<
    V: Vector,
    const COMPLEX: bool,
    const MODE: u8,
    const MV: usize,
    const NR: usize,
    const K: usize,
> Tile<V, COMPLEX, MODE, MV, NR, K>
{
    const PARTS: usize = if COMPLEX { 2 } else { 1 };
    const REAL: isize = size_of::<V::Real>() as isize;
    const ELEMENT: isize = Self::REAL * Self::PARTS as isize;
    const VECTOR: isize = Self::REAL * V::LANES as isize;

    /// # Safety
    /// As for [`Body::run`].
    #[inline(always)]
    unsafe fn sweep(geometry: &Geometry, sweep: &mut Sweep, alpha: C64, beta: C64) {
        let geometry = *geometry;
        let Sweep { first: mut start, steps, count, rows, .. } = *sweep;
        // The tiles of a chain go across items, and prefetch on every turn.
        let cursors =
            if MODE == ACROSS { &mut sweep.cursors } else { in_memory(&mut sweep.cursors) };
        let reals = rows * Self::PARTS;
        // SAFETY: the processor has the instruction set, and every entry of the sweep's tiles is valid.
        unsafe {
            let (alpha, beta) = (Factor::<V, COMPLEX>::new(alpha), Factor::<V, COMPLEX>::new(beta));
            for _ in 0..sweep.repeats {
                let mut first = start;
                for _ in 0..count {
                    let sums = Self::multiply(&geometry, first, reals, cursors);
                    Self::update(&geometry, first[C], reals, sums, &alpha, &beta);
                    first = advance(first, steps);
                }
                start = advance(start, sweep.repeat_steps);
            }
        }
    }

    /// The start and the end of a contiguous column of A or C.
    #[inline(always)]
    fn ends(column: *mut u8, reals: usize) -> [*mut u8; 2] {
        [column, column.wrapping_offset(reals as isize * Self::REAL)]
    }

    /// Where vector `i` of a column lies.
    #[inline(always)]
    fn vector_at([start, end]: [*mut u8; 2], row_step: isize, i: usize) -> *mut V::Real {
        match MODE {
            ACROSS => start.wrapping_offset(i as isize * row_step),
            _ if i > 0 && i == MV - 1 => end.wrapping_offset(-Self::VECTOR),
            _ => start.wrapping_offset(i as isize * Self::VECTOR),
        }
        .cast()
    }

    /// # Safety
    /// As for [`Body::run`]; `source` comes from `vector_at`.
    #[inline(always)]
    unsafe fn load(source: *const V::Real, reals: usize) -> V {
        if MODE == ACROSS {
            prefetch(source.cast::<u8>().wrapping_offset(LOOK_AHEAD_ACROSS));
        }
        // SAFETY: a whole vector is valid there, or in masked mode the first `reals` lanes.
        unsafe { if MODE == MASKED { V::load_first(source, reals) } else { V::load(source) } }
    }

    /// Where a load serves only one product, it should be free to join that instruction.
    ///
    /// # Safety
    /// As for [`Body::run`].
    #[inline(always)]
    unsafe fn add_product(sum: &mut V, x: V, y: V) {
        // SAFETY: these only compute in registers, and the processor has the instruction set of `V`.
        unsafe {
            if const { MV > 1 && NR > 1 } {
                sum.add_product(x, y)
            } else {
                *sum = x.mul_add(y, *sum)
            }
        }
    }

    /// Adds the product of one column of A and one row of B.
    ///
    /// # Safety
    /// As for [`Body::run`].
    #[inline(always)]
    unsafe fn turn(
        geometry: &Geometry,
        a: [*mut u8; 2],
        row: &RowOfB,
        reals: usize,
        [by_real, by_imaginary]: &mut [[[V; MV]; NR]; 2],
    ) {
        // SAFETY: the processor has `V`, and the loads stay within the tile's column of A and its row of B.
        unsafe {
            // It holds whichever of the column and the row takes fewer registers.
            if const { MODE == WHOLE && !COMPLEX && MV > NR && NR > 1 } {
                let [mut entries] = zeros::<V, NR, 1>();
                for j in 0..NR {
                    entries[j] = V::splat(*row.entry(j));
                }
                for i in 0..MV {
                    let vector = V::load(Self::vector_at(a, 0, i));
                    for j in 0..NR {
                        by_real[j][i].add_product(vector, entries[j]);
                    }
                }
                return;
            }
            let [mut column] = zeros::<V, MV, 1>();
            for i in 0..MV {
                column[i] = Self::load(Self::vector_at(a, geometry.row_steps[A], i), reals);
            }
            each_column!(j < NR => {
                let entry = row.entry::<V::Real>(j);
                let (real, imaginary) = match (MODE, COMPLEX) {
                    (ACROSS, true) => {
                        let entries = Self::load(entry, reals);
                        (entries.real_parts(), entries.imaginary_parts())
                    }
                    (ACROSS, false) => (Self::load(entry, reals), column[0]),
                    (_, true) => (V::splat(*entry), V::splat(*entry.add(1))),
                    (_, false) => (V::splat(*entry), column[0]),
                };
                for i in 0..MV {
                    Self::add_product(&mut by_real[j][i], column[i], real);
                    if COMPLEX {
                        Self::add_product(&mut by_imaginary[j][i], column[i], imaginary);
                    }
                }
            });
        }
    }

    /// The tile of `A * B`.
    ///
    /// # Safety
    /// As for [`Body::run`].
    #[inline(always)]
    unsafe fn multiply(
        geometry: &Geometry,
        [mut a, b, c]: [*mut u8; 3],
        reals: usize,
        cursors: &mut [*mut u8; 3],
    ) -> [[V; MV]; NR] {
        if K > 0 && geometry.prefetching {
            let (k, n) = (K as isize, NR as isize);
            prefetch_ahead([a, b, c], [k * Self::VECTOR, k * n * Self::ELEMENT, n * Self::VECTOR]);
        }
        // SAFETY: the loads stay within the tile's rows of A and columns of B.
        unsafe {
            // Complex numbers keep A times the real parts of B apart from A times the imaginary.
            let mut sums = [zeros::<V, MV, NR>(), zeros()];
            if const { K > 0 } {
                for l in 0..K as isize {
                    let row = RowOfB::new(
                        b.wrapping_offset(l * Self::ELEMENT),
                        K as isize * Self::ELEMENT,
                    );
                    Self::turn(geometry, Self::ends(a, reals), &row, reals, &mut sums);
                    a = a.wrapping_offset(geometry.depth_steps[A]);
                }
            } else {
                let mut row = RowOfB::new(b, geometry.col_steps[B]);
                let [a_step, b_step, _] = geometry.depth_steps;
                each_turn!(geometry, cursors, {
                    Self::turn(geometry, Self::ends(a, reals), &row, reals, &mut sums);
                    a = a.wrapping_offset(a_step);
                    row.step(b_step);
                });
            }
            let [mut by_real, by_imaginary] = sums;
            if COMPLEX {
                // With signs s and t for conjugation, (x + i s y)(u + i t v) is
                // (xu - s t yv) + i (s yu + t xv).
                let one = V::Real::ONE;
                let s = if geometry.conjugated[A] { -one } else { one };
                let t = if geometry.conjugated[B] { -one } else { one };
                let (straight, crossed) = (V::pairs(one, s), V::pairs(-s * t, t));
                for j in 0..NR {
                    for i in 0..MV {
                        let cross_terms = by_imaginary[j][i].swap_pairs().mul(crossed);
                        by_real[j][i] = by_real[j][i].mul_add(straight, cross_terms);
                    }
                }
            }
            by_real
        }
    }

    /// `C = alpha * tile + beta * C`. All of C is read before any is written, since vectors overlap.
    ///
    /// # Safety
    /// As for [`Body::run`].
    #[inline(always)]
    unsafe fn update(
        geometry: &Geometry,
        c: *mut u8,
        reals: usize,
        mut tile: [[V; MV]; NR],
        alpha: &Factor<V, COMPLEX>,
        beta: &Factor<V, COMPLEX>,
    ) {
        let (row_step, col_step) = (geometry.row_steps[C], geometry.col_steps[C]);
        // SAFETY: the loads and stores stay within the tile of C.
        unsafe {
            if !alpha.is_one() {
                for j in 0..NR {
                    for i in 0..MV {
                        tile[j][i] = alpha.times(tile[j][i]);
                    }
                }
            }
            let columns = columns_from::<u8, NR>(c, col_step);
            if !beta.is_zero() {
                for j in 0..NR {
                    for i in 0..MV {
                        let old = Self::load(
                            Self::vector_at(Self::ends(columns[j], reals), row_step, i),
                            reals,
                        );
                        tile[j][i] = beta.times_plus(old, tile[j][i]);
                    }
                }
            }
            for j in 0..NR {
                for i in 0..MV {
                    let target = Self::vector_at(Self::ends(columns[j], reals), row_step, i);
                    if MODE == MASKED {
                        tile[j][i].store_first(target, reals);
                    } else {
                        tile[j][i].store(target);
                    }
                }
            }
        }
    }
}
