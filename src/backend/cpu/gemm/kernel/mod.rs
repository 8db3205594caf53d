//! The SIMD microkernels: generic bodies, and for each instruction set a table of their instances.

mod dots;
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

pub(in crate::backend::cpu) use table::{Family, Kernels};

use crate::backend::cpu::limits::{PACE_BYTES, PREFETCH_BYTES};
use crate::backend::cpu::{Isa, simd};
use crate::descriptor::{Gemm, GemmCall};
use crate::scalar::{C64, ScalarKind};
use crate::view::Host;

/// With AVX2 or AVX-512, dot products of up to this many terms have the bits of a tile.
pub(super) const SHORT_DEPTH: usize = 4;

/// The steps of A, B and C along one loop, in bytes.
pub(in crate::backend::cpu) type Steps = [isize; 3];

/// What all the tiles of one product have in common.
#[derive(Clone, Copy, Debug)]
pub(in crate::backend::cpu) struct Geometry {
    /// k.
    pub(in crate::backend::cpu) depth: usize,
    pub(in crate::backend::cpu) row_steps: Steps,
    pub(in crate::backend::cpu) col_steps: Steps,
    pub(in crate::backend::cpu) depth_steps: Steps,
    /// The turns of the k loop between prefetches: at most k, and k if there are none.
    pub(in crate::backend::cpu) burst: usize,
    /// How far the cursors move after each burst.
    pub(in crate::backend::cpu) pace: Steps,
    /// Off for a batch that fits in the cache, where it only takes the place of loads.
    pub(in crate::backend::cpu) prefetching: bool,
    pub(in crate::backend::cpu) conjugated: [bool; 2],
}

impl Geometry {
    pub(in crate::backend::cpu) const EMPTY: Self = Self {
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
    pub(in crate::backend::cpu) fn of(problem: &Gemm) -> Self {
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
    pub(in crate::backend::cpu) fn prefetched(self, burst: NonZeroUsize, pace: Steps) -> Self {
        Self { prefetching: true, burst: burst.get().min(self.depth), pace, ..self }
    }

    /// One burst's prefetching.
    #[inline(always)]
    fn prefetch(&self, cursors: &mut [*mut u8; 3]) {
        for cursor in *cursors {
            simd::prefetch(cursor);
        }
        // A GEMV crosses several lines of A in one turn, and the processor would not fetch those between.
        let mut line = PACE_BYTES as isize;
        while line < self.pace[0].min(PREFETCH_BYTES as isize) {
            simd::prefetch(simd::opaque(cursors[0].wrapping_offset(line)));
            line += PACE_BYTES as isize;
        }
        *cursors = advance(*cursors, self.pace);
    }
}

/// The data of one run.
#[derive(Clone, Copy)]
pub(in crate::backend::cpu) struct Operands {
    pub(in crate::backend::cpu) first: [*mut u8; 3],
    pub(in crate::backend::cpu) alpha: C64,
    pub(in crate::backend::cpu) beta: C64,
}

// SAFETY: threads that share these only read A and B, and each writes its own part of C.
unsafe impl Sync for Operands {}

impl Operands {
    #[inline(always)]
    pub(in crate::backend::cpu) fn of(call: &GemmCall<Host>) -> Self {
        Self { first: call.first, alpha: call.alpha, beta: call.beta }
    }

    #[inline]
    pub(in crate::backend::cpu) fn moved(&self, bytes: Steps) -> Self {
        Self { first: advance(self.first, bytes), ..*self }
    }
}

/// One call of a kernel: `count` tiles of one size, evenly spaced.
pub(in crate::backend::cpu) struct Sweep {
    /// A, B and C at the corner of the first tile.
    pub(in crate::backend::cpu) first: [*mut u8; 3],
    pub(in crate::backend::cpu) steps: Steps,
    pub(in crate::backend::cpu) count: usize,
    /// Tile kernels do all that this many times, this far apart. For others it must be 1.
    pub(in crate::backend::cpu) repeats: usize,
    pub(in crate::backend::cpu) repeat_steps: Steps,
    /// The rows of a tile, which may be fewer than its vectors hold.
    pub(in crate::backend::cpu) rows: usize,
    /// Addresses to prefetch, which need not be valid. The kernel moves them on.
    pub(in crate::backend::cpu) cursors: [*mut u8; 3],
    pub(in crate::backend::cpu) alpha: C64,
    pub(in crate::backend::cpu) beta: C64,
}

impl Sweep {
    /// One tile.
    #[inline(always)]
    pub(in crate::backend::cpu) fn new(
        Operands { first, alpha, beta }: Operands,
        rows: usize,
    ) -> Self {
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
pub(in crate::backend::cpu) type Kernel = unsafe fn(&Geometry, &mut Sweep);

/// A kernel that is still generic over the instruction set.
trait Body {
    /// # Safety
    /// As for [`Kernel`].
    unsafe fn run(geometry: &Geometry, sweep: &mut Sweep);
}

/// Moves each of three pointers by its own number of bytes.
#[inline(always)]
pub(in crate::backend::cpu) fn advance(
    [a, b, c]: [*mut u8; 3],
    [da, db, dc]: Steps,
) -> [*mut u8; 3] {
    [a.wrapping_offset(da), b.wrapping_offset(db), c.wrapping_offset(dc)]
}

/// `count` turns of a loop.
#[inline(always)]
pub(in crate::backend::cpu) fn times([a, b, c]: Steps, count: usize) -> Steps {
    let count = count as isize;
    [a.wrapping_mul(count), b.wrapping_mul(count), c.wrapping_mul(count)]
}

#[inline]
pub(in crate::backend::cpu) fn kernels(isa: Isa, scalar: ScalarKind) -> &'static Kernels {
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

/// Splits `total` into the fewest parts of at most `most`, as sizes and how many there are of each.
/// The first count is not zero.
#[inline]
pub(super) fn split_evenly(total: usize, most: usize) -> [(usize, usize); 2] {
    if total <= most {
        return [(total, 1), (total, 0)];
    }
    let parts = total.div_ceil(most);
    match (total / parts, total % parts) {
        (size, 0) => [(size, parts), (size, 0)],
        (size, larger) => [(size + 1, larger), (size, parts - larger)],
    }
}
