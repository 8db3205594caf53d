//! The SIMD microkernels: generic bodies, and for each instruction set a table of their instances.

#[cfg(target_arch = "x86_64")]
mod columns;
mod dots;
#[cfg(target_arch = "x86_64")]
mod halved;
mod inner;
#[cfg(target_arch = "aarch64")]
mod neon;
#[cfg(target_arch = "x86_64")]
mod paired;
mod parts;
mod portable;
mod table;
mod tile;
mod transpose;
#[cfg(target_arch = "x86_64")]
mod x86;

use std::num::NonZeroUsize;

pub(super) use table::{Family, Kernels};

use super::Isa;
use super::limits::{PACE_BYTES, PREFETCH_BYTES};
use super::plan::Operands;
use crate::backend::Gemm;
use crate::scalar::{C64, ScalarKind};

/// The steps of A, B and C along one loop, in bytes.
pub(super) type Steps = [isize; 3];

/// What all the tiles of one product have in common.
#[derive(Clone, Copy, Debug)]
pub(super) struct Geometry {
    /// k.
    pub(super) depth: usize,
    pub(super) row_steps: Steps,
    pub(super) col_steps: Steps,
    pub(super) depth_steps: Steps,
    /// The turns of the k loop between prefetches: at most k, and k if there are none.
    pub(super) burst: usize,
    /// How far the cursors move after each burst.
    pub(super) pace: Steps,
    /// Off for a batch that fits in the cache, where it only takes the place of loads.
    pub(super) prefetching: bool,
    pub(super) conjugated: [bool; 2],
}

impl Geometry {
    pub(super) const EMPTY: Self = Self {
        depth: 0,
        row_steps: [0; 3],
        col_steps: [0; 3],
        depth_steps: [0; 3],
        burst: 0,
        pace: [0; 3],
        prefetching: false,
        conjugated: [false; 2],
    };

    /// With no prefetching.
    #[inline(always)]
    pub(super) fn of(problem: &Gemm) -> Self {
        let element = problem.scalar.bytes();
        Self {
            depth: problem.depth.len,
            burst: problem.depth.len,
            row_steps: times(problem.rows.steps, element),
            col_steps: times(problem.cols.steps, element),
            depth_steps: times(problem.depth.steps, element),
            conjugated: problem.conjugated,
            ..Self::EMPTY
        }
    }

    /// Prefetches after every `burst` turns of the k loop, and after the last.
    #[inline(always)]
    pub(super) fn prefetched(self, burst: NonZeroUsize, pace: Steps) -> Self {
        Self { prefetching: true, burst: burst.get().min(self.depth), pace, ..self }
    }

    /// One burst's prefetching.
    #[inline(always)]
    fn prefetch(&self, cursors: &mut [*mut u8; 3]) {
        for cursor in *cursors {
            super::simd::prefetch(cursor);
        }
        // A GEMV crosses several lines of A in one turn, and the processor would not fetch those between.
        let mut line = PACE_BYTES as isize;
        while line < self.pace[0].min(PREFETCH_BYTES as isize) {
            super::simd::prefetch(super::simd::opaque(cursors[0].wrapping_offset(line)));
            line += PACE_BYTES as isize;
        }
        *cursors = advance(*cursors, self.pace);
    }
}

/// One call of a kernel: `count` tiles of one size, evenly spaced.
pub(super) struct Sweep {
    /// A, B and C at the corner of the first tile.
    pub(super) first: [*mut u8; 3],
    pub(super) steps: Steps,
    pub(super) count: usize,
    /// Tile kernels do all that this many times, this far apart. For others it must be 1.
    pub(super) repeats: usize,
    pub(super) repeat_steps: Steps,
    /// The rows of a tile, which may be fewer than its vectors hold.
    pub(super) rows: usize,
    /// Addresses to prefetch, which need not be valid. The kernel moves them on.
    pub(super) cursors: [*mut u8; 3],
    pub(super) alpha: C64,
    pub(super) beta: C64,
}

impl Sweep {
    /// One tile.
    #[inline(always)]
    pub(super) fn new(Operands { first, alpha, beta }: Operands, rows: usize) -> Self {
        Self {
            first,
            steps: [0; 3],
            count: 1,
            repeats: 1,
            repeat_steps: [0; 3],
            rows,
            cursors: first,
            alpha,
            beta,
        }
    }
}

/// A kernel body compiled for one instruction set.
///
/// # Safety
/// The processor must have that instruction set. Every element of every tile, and the rows of A and
/// columns of B that they need, must be valid, and the body's own rules on strides must hold.
pub(super) type Kernel = unsafe fn(&Geometry, &mut Sweep);

/// A kernel that is still generic over the instruction set.
trait Body {
    /// # Safety
    /// As for [`Kernel`].
    unsafe fn run(geometry: &Geometry, sweep: &mut Sweep);
}

/// Moves each of three pointers by its own number of bytes.
#[inline(always)]
pub(super) fn advance([a, b, c]: [*mut u8; 3], [da, db, dc]: Steps) -> [*mut u8; 3] {
    [a.wrapping_offset(da), b.wrapping_offset(db), c.wrapping_offset(dc)]
}

/// `count` turns of a loop.
#[inline(always)]
pub(super) fn times([a, b, c]: Steps, count: usize) -> Steps {
    let count = count as isize;
    [a.wrapping_mul(count), b.wrapping_mul(count), c.wrapping_mul(count)]
}

#[inline]
pub(super) fn kernels(isa: Isa, scalar: ScalarKind) -> &'static Kernels {
    let by_scalar = match isa {
        #[cfg(target_arch = "x86_64")]
        Isa::Avx512 => &x86::avx512::KERNELS,
        #[cfg(target_arch = "x86_64")]
        Isa::Avx2 => &x86::avx2::KERNELS,
        #[cfg(target_arch = "aarch64")]
        Isa::Neon => &neon::KERNELS,
        _ => &portable::KERNELS,
    };
    &by_scalar[scalar as usize]
}
