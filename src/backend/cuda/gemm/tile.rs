//! Choosing the register tile of `kernels-cuda/tile.cuh`.

use std::fmt;

use super::limits;
use crate::backend::cuda::driver::Card;
use crate::backend::cuda::source::Source;
use crate::scalar::ScalarKind;

pub(super) const WARP: usize = 32;

#[derive(Clone, Copy, Debug)]
pub(super) struct Tile {
    /// Whether a warp holds it, in blocks of 8 x 8, or one thread, in single entries.
    pub(super) tensor: bool,
    pub(super) rows: usize,
    pub(super) cols: usize,
}

impl Tile {
    /// Whether an m x n x k product should use the tensor cores.
    pub(super) fn suits_tensor_cores(card: Card, [m, n, k]: [usize; 3]) -> bool {
        card.has_f64_tensor_cores() && m.min(n) >= limits::TENSOR_SIDE && k >= limits::TENSOR_DEPTH
    }

    /// The tile with which `threads` threads cover m x n soonest.
    pub(super) fn best(
        tensor: bool,
        scalar: ScalarKind,
        m: usize,
        n: usize,
        threads: usize,
    ) -> Self {
        Self::all(tensor, scalar)
            .min_by_key(|tile| {
                // For each step of k, a tile loads its rows and columns and multiplies them out.
                let rounds = tile.threads_for(m, n).div_ceil(threads);
                rounds * (2 * (tile.rows + tile.cols) + tile.rows * tile.cols)
            })
            .expect("a tile of 1 x 1 always fits")
    }

    /// The warp's tile that covers m x n with the least work, however many warps that takes.
    pub(super) fn leanest(scalar: ScalarKind, m: usize, n: usize) -> Self {
        let parts = if scalar.is_complex() { 2 } else { 1 };
        Self::all(true, scalar)
            .min_by_key(|tile| {
                // One instruction multiplies two blocks of a column.
                let products = tile.rows.div_ceil(2) * tile.cols * parts;
                // A multiprocessor has four schedulers, which an odd number of warps loads unevenly.
                let warps = tile.threads_for(m, n) / WARP;
                let turns = if warps == 1 { 1 } else { warps.next_multiple_of(2) };
                (
                    turns * (tile.rows + tile.cols + products),
                    warps.abs_diff(4),
                    tile.rows * tile.cols,
                )
            })
            .expect("a tile of 1 x 1 always fits")
    }

    fn all(tensor: bool, scalar: ScalarKind) -> impl Iterator<Item = Self> {
        let side = if tensor { limits::WARP_TILE_SIDE } else { limits::THREAD_TILE_SIDE };
        (1..=side)
            .flat_map(move |rows| (1..=side).map(move |cols| Self { tensor, rows, cols }))
            .filter(move |tile| tile.thread_bytes(scalar) <= limits::THREAD_TILE_BYTES)
    }

    /// The bytes of sums that each thread holds.
    fn thread_bytes(&self, scalar: ScalarKind) -> usize {
        let wide = if scalar.is_complex() { ScalarKind::C64 } else { ScalarKind::F64 };
        self.rows * self.cols * if self.tensor { 2 * wide.bytes() } else { scalar.bytes() }
    }

    /// How many blocks of this many threads the compiler must fit in a multiprocessor's registers, or 0
    /// to leave it free. On the tensor cores it would take more registers than it needs.
    pub(super) fn resident_blocks(&self, scalar: ScalarKind, threads: usize) -> usize {
        /// Each of four schedulers has this many registers for a lane of its warps.
        const REGISTERS: usize = 512;
        let others = limits::SPARE_REGISTERS[usize::from(scalar.is_complex())];
        let warps = 4 * (REGISTERS / (self.thread_bytes(scalar) / 4 + others));
        if self.tensor { warps * WARP / threads } else { 0 }
    }

    /// The threads that cover m x n in one round.
    pub(super) fn threads_for(&self, m: usize, n: usize) -> usize {
        let (unit, threads) = if self.tensor { (8, WARP) } else { (1, 1) };
        m.div_ceil(self.rows * unit) * n.div_ceil(self.cols * unit) * threads
    }

    pub(super) fn define(&self, source: Source) -> Source {
        source.with("TENSOR", self.tensor).with("TILE_ROWS", self.rows).with("TILE_COLS", self.cols)
    }
}

impl fmt::Display for Tile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.tensor {
            true => write!(f, "{}x{} per warp on tensor cores", 8 * self.rows, 8 * self.cols),
            false => write!(f, "{}x{} per thread", self.rows, self.cols),
        }
    }
}
