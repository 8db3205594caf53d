//! What the tile kernels have in common.

use super::Steps;
use crate::backend::cpu::limits::PREFETCH_BYTES;
use crate::backend::cpu::simd::{Real, Vector, opaque, prefetch, unrolled};
use crate::scalar::C64;

/// Runs the body for each turn of the k loop, and prefetches after each burst of turns.
macro_rules! each_turn {
    ($geometry:ident, $cursors:ident, $body:block) => {
        let (mut turns, mut left) = ($geometry.burst, $geometry.depth - $geometry.burst);
        loop {
            while turns > 0 {
                $body
                turns -= 1;
            }
            if !$geometry.prefetching {
                break;
            }
            $geometry.prefetch($cursors);
            if left == 0 {
                break;
            }
            turns = left.min($geometry.burst);
            left -= turns;
        }
    };
}

/// Runs the body for each column of a tile. The optimiser would not unroll a loop over the widest.
macro_rules! each_column {
    ($($rest:tt)+) => {
        $crate::backend::cpu::simd::unrolled!([0 1 2 3 4 5 6 7] $($rest)+)
    };
}
pub(super) use {each_column, each_turn};

/// The same cursors, which the optimiser must now leave in memory. It would otherwise move them about for
/// every tile, even of a batch that is not prefetched.
#[inline(always)]
pub(super) fn in_memory(cursors: &mut [*mut u8; 3]) -> &mut [*mut u8; 3] {
    // SAFETY: it is the same pointer.
    unsafe { &mut *opaque(cursors) }
}

/// A tile of zeros. `[zero; N]` would be a loop, after which the optimiser can keep a second copy of
/// every sum in the k loop.
#[inline(always)]
pub(super) fn zeros<V: Vector, const MV: usize, const NR: usize>() -> [[V; MV]; NR] {
    // SAFETY: a vector holds only floats, and their zero has no bit set.
    unsafe { std::mem::zeroed() }
}

/// Where each column of a tile starts.
#[inline(always)]
pub(super) fn columns_from<R, const NR: usize>(first: *mut u8, step: isize) -> [*mut R; NR] {
    let mut columns = [std::ptr::null_mut::<R>(); NR];
    each_column!(j < NR => columns[j] = match j {
        0 => first.cast(),
        _ => columns[j - 1].wrapping_byte_offset(step),
    });
    columns
}

/// One row of a tile of B, of up to 8 columns.
pub(super) struct RowOfB {
    /// Every fifth column. From each, x86 can address five columns with two more registers.
    fives: [*mut u8; 2],
    col_step: isize,
}

impl RowOfB {
    #[inline(always)]
    pub(super) fn new(first: *mut u8, col_step: isize) -> Self {
        let mut fives = [first, first];
        unrolled!([0 1] i < 2 => fives[i] = first.wrapping_offset(5 * i as isize * col_step));
        Self { fives, col_step }
    }

    #[inline(always)]
    pub(super) fn entry<R>(&self, column: usize) -> *const R {
        self.fives[column / 5].wrapping_offset((column % 5) as isize * self.col_step).cast()
    }

    /// Moves to the next row. If the optimiser could follow this, it would find the columns by a
    /// chain of additions, which then limits the k loop.
    #[inline(always)]
    pub(super) fn step(&mut self, bytes: isize) {
        unrolled!([0 1] i < 2 => self.fives[i] = opaque(self.fives[i].wrapping_offset(bytes)));
    }
}

/// Prefetches so many bytes of each operand, some way past these addresses.
#[inline(always)]
pub(super) fn prefetch_ahead(first: [*mut u8; 3], bytes: Steps) {
    for (start, bytes) in first.into_iter().zip(bytes) {
        for line in 0..(bytes as usize).div_ceil(64) {
            prefetch(start.wrapping_add(PREFETCH_BYTES + 64 * line));
        }
    }
}

/// Alpha or beta, ready to multiply vectors.
pub(super) struct Factor<V, const COMPLEX: bool> {
    real: V,
    /// `(-im, im)` in every pair.
    imaginary: V,
    is_zero: bool,
    is_one: bool,
}

impl<V: Vector, const COMPLEX: bool> Factor<V, COMPLEX> {
    /// # Safety
    /// The processor must have the instruction set of `V`.
    #[inline(always)]
    pub(super) unsafe fn new(value: C64) -> Self {
        let (re, im) = (V::Real::from_f64(value.re), V::Real::from_f64(value.im));
        let is_real = !COMPLEX || value.im == 0.0;
        // SAFETY: it only computes in registers, and the processor has the instruction set of `V`.
        let (real, imaginary) = unsafe { (V::splat(re), V::pairs(-im, im)) };
        Self {
            real,
            imaginary,
            is_zero: is_real && value.re == 0.0,
            is_one: is_real && value.re == 1.0,
        }
    }

    #[inline(always)]
    pub(super) fn is_zero(&self) -> bool {
        self.is_zero
    }

    #[inline(always)]
    pub(super) fn is_one(&self) -> bool {
        self.is_one
    }

    /// # Safety
    /// The processor must have the instruction set of `V`.
    #[inline(always)]
    pub(super) unsafe fn times(&self, x: V) -> V {
        // SAFETY: it only computes in registers, and the processor has the instruction set of `V`.
        unsafe { self.plus_imaginary_times(x, x.mul(self.real)) }
    }

    /// # Safety
    /// The processor must have the instruction set of `V`.
    #[inline(always)]
    pub(super) unsafe fn times_plus(&self, x: V, addend: V) -> V {
        // SAFETY: it only computes in registers, and the processor has the instruction set of `V`.
        unsafe { self.plus_imaginary_times(x, x.mul_add(self.real, addend)) }
    }

    /// # Safety
    /// The processor must have the instruction set of `V`.
    #[inline(always)]
    unsafe fn plus_imaginary_times(&self, x: V, addend: V) -> V {
        // SAFETY: it only computes in registers, and the processor has the instruction set of `V`.
        if COMPLEX { unsafe { x.swap_pairs().mul_add(self.imaginary, addend) } } else { addend }
    }
}
