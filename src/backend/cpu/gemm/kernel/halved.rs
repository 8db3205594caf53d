//! A tile whose last vector of rows would be at most half full. That vector holds those rows of two
//! columns instead, which saves up to a quarter of the multiply-adds. For real numbers.
//!
//! The bits are those of [`Tile`](super::tile::Tile).

#![allow(clippy::needless_range_loop)] // Index loops over constants are what unrolls reliably.

use std::marker::PhantomData;

use super::parts::{Factor, RowOfB, columns_from, each_column, each_turn, in_memory, zeros};
use super::{Body, Geometry, Sweep, advance};
use crate::backend::cpu::simd::Halves;
use crate::descriptor::{A, B, C};

/// `MV` whole vectors and a half, by `NR` columns. The columns of A and C must be contiguous. The
/// half is moved back to end on the last row.
pub(super) struct Halved<V, const MV: usize, const NR: usize>(PhantomData<V>);

impl<V: Halves, const MV: usize, const NR: usize> Body for Halved<V, MV, NR> {
    #[inline(always)]
    unsafe fn run(geometry: &Geometry, sweep: &mut Sweep) {
        let geometry = *geometry;
        let Sweep { first: mut start, steps, count, rows, alpha, beta, .. } = *sweep;
        let cursors = in_memory(&mut sweep.cursors);
        let half = (rows - V::LANES / 2, V::upper_lanes());
        // SAFETY: the caller vouches for the instruction set and for all `count` tiles.
        unsafe {
            let (alpha, beta) = (Factor::<V, false>::new(alpha), Factor::<V, false>::new(beta));
            for _ in 0..sweep.repeats {
                let mut first = start;
                start = advance(start, sweep.repeat_steps);
                for _ in 0..count {
                    let sums = Self::multiply(&geometry, first, half, cursors);
                    Self::update(&geometry, first[C], half, sums, &alpha, &beta);
                    first = advance(first, steps);
                }
            }
        }
    }
}

/// The whole vectors of each column, and the halves, of which the even entries are used.
type Sums<V, const MV: usize, const NR: usize> = ([[V; MV]; NR], [V; NR]);

impl<V: Halves, const MV: usize, const NR: usize> Halved<V, MV, NR> {
    /// The tile of `A * B`. The half starts at row `half`, and an odd last column is its own partner.
    ///
    /// # Safety
    /// As for [`Body::run`].
    #[inline(always)]
    unsafe fn multiply(
        geometry: &Geometry,
        first: [*mut u8; 3],
        (half, upper_lanes): (usize, u16),
        cursors: &mut [*mut u8; 3],
    ) -> Sums<V, MV, NR> {
        // SAFETY: the loads stay within the tile's rows of A and columns of B.
        unsafe {
            let (mut wholes, [mut halves]) = (zeros::<V, MV, NR>(), zeros::<V, NR, 1>());
            let (mut a, mut b) = (first[A], RowOfB::new(first[B], geometry.col_steps[B]));
            each_turn!(geometry, cursors, {
                let [mut column] = zeros::<V, MV, 1>();
                for i in 0..MV {
                    column[i] = V::load(a.cast::<V::Real>().add(i * V::LANES));
                }
                let last_rows = V::load_twice(a.cast::<V::Real>().add(half));
                let mut entries = [last_rows, last_rows];
                each_column!(j < NR => {
                    let entry = V::splat(*b.entry(j));
                    entries[j % 2] = entry;
                    for i in 0..MV {
                        wholes[j][i].add_product(column[i], entry);
                    }
                    if j % 2 == 1 {
                        halves[j / 2 * 2].add_product(last_rows, entries[0].blend(entries[1], upper_lanes));
                    } else if j == NR - 1 {
                        halves[j].add_product(last_rows, entry);
                    }
                });
                a = a.wrapping_offset(geometry.depth_steps[A]);
                b.step(geometry.depth_steps[B]);
            });
            (wholes, halves)
        }
    }

    /// `C = alpha * sums + beta * C`. All of C is read before any is written, since the half overlaps.
    ///
    /// # Safety
    /// As for [`Body::run`].
    #[inline(always)]
    unsafe fn update(
        geometry: &Geometry,
        c: *mut u8,
        (half, upper_lanes): (usize, u16),
        (mut wholes, mut halves): Sums<V, MV, NR>,
        alpha: &Factor<V, false>,
        beta: &Factor<V, false>,
    ) {
        // SAFETY: the loads and stores stay within the tile of C.
        unsafe {
            let columns = columns_from::<V::Real, NR>(c, geometry.col_steps[C]);
            if !alpha.is_one() {
                for j in 0..NR {
                    for i in 0..MV {
                        wholes[j][i] = alpha.times(wholes[j][i]);
                    }
                    halves[j] = alpha.times(halves[j]);
                }
            }
            if !beta.is_zero() {
                for j in 0..NR {
                    for i in 0..MV {
                        wholes[j][i] =
                            beta.times_plus(V::load(columns[j].add(i * V::LANES)), wholes[j][i]);
                    }
                    let high = V::load_twice(columns[(j + 1).min(NR - 1)].add(half));
                    halves[j] = beta.times_plus(
                        V::load_twice(columns[j].add(half)).blend(high, upper_lanes),
                        halves[j],
                    );
                }
            }
            for j in 0..NR {
                for i in 0..MV {
                    wholes[j][i].store(columns[j].add(i * V::LANES));
                }
                halves[j - j % 2].store_half(j % 2 == 1, columns[j].add(half));
            }
        }
    }
}
