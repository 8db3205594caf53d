//! What the tile kernels have in common.

use super::super::simd::{Real, Vector, opaque, prefetch};
use super::Steps;
use crate::backend::cpu::limits::PREFETCH_BYTES;
use crate::scalar::C64;

/// Runs the body for each turn of the k loop, and prefetches after each burst of turns. The block after
/// `by_fours` does four turns, and is used where it can be if its condition holds.
macro_rules! each_turn {
    ($geometry:ident, $cursors:ident, $body:block $(, by_fours if $may:expr => $four:block)?) => {
        let (mut turns, mut left) = ($geometry.burst, $geometry.depth - $geometry.burst);
        loop {
            $(if $may {
                while turns >= 4 {
                    $four
                    turns -= 4;
                }
            })?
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
pub(super) use each_turn;

/// The same cursors, which the optimiser must now leave in memory. It would otherwise move them about for
/// every tile, even of a batch that is not prefetched.
#[inline(always)]
pub(super) fn in_memory(cursors: &mut [*mut u8; 3]) -> &mut [*mut u8; 3] {
    // SAFETY: it is the same pointer.
    unsafe { &mut *opaque(cursors) }
}

/// One row of a tile of B, of up to 10 columns.
pub(super) struct RowOfB {
    /// Columns 0 and 5. From each, x86 can address five columns with two more registers.
    fives: [*mut u8; 2],
    col_step: isize,
}

impl RowOfB {
    #[inline(always)]
    pub(super) fn new(first: *mut u8, col_step: isize) -> Self {
        Self { fives: [first, first.wrapping_offset(5 * col_step)], col_step }
    }

    #[inline(always)]
    pub(super) fn entry<R>(&self, column: usize) -> *const R {
        self.fives[column / 5].wrapping_offset((column % 5) as isize * self.col_step).cast()
    }

    /// The row that lies a constant distance on.
    #[inline(always)]
    pub(super) fn later(&self, bytes: isize) -> Self {
        let [low, high] = self.fives;
        Self { fives: [low.wrapping_offset(bytes), high.wrapping_offset(bytes)], ..*self }
    }

    /// Moves to the next row. If the optimiser could follow this, it would find the columns by a
    /// chain of additions, which then limits the k loop.
    #[inline(always)]
    pub(super) fn step(&mut self, bytes: isize) {
        let [low, high] = self.fives;
        self.fives = [opaque(low.wrapping_offset(bytes)), opaque(high.wrapping_offset(bytes))];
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

/// Alpha or beta, ready to multiply vectors. Its methods have the safety rules of [`Vector`].
pub(super) struct Factor<V, const COMPLEX: bool> {
    real: V,
    /// `(-im, im)` in every pair.
    imaginary: V,
    is_zero: bool,
    is_one: bool,
}

impl<V: Vector, const COMPLEX: bool> Factor<V, COMPLEX> {
    #[inline(always)]
    pub(super) unsafe fn new(value: C64) -> Self {
        let (re, im) = (V::Real::from_f64(value.re), V::Real::from_f64(value.im));
        let is_real = !COMPLEX || value.im == 0.0;
        // SAFETY: the caller vouches for the instruction set.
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

    #[inline(always)]
    pub(super) unsafe fn times(&self, x: V) -> V {
        // SAFETY: the caller vouches for the instruction set.
        unsafe { self.plus_imaginary_times(x, x.mul(self.real)) }
    }

    #[inline(always)]
    pub(super) unsafe fn times_plus(&self, x: V, addend: V) -> V {
        // SAFETY: the caller vouches for the instruction set.
        unsafe { self.plus_imaginary_times(x, x.mul_add(self.real, addend)) }
    }

    #[inline(always)]
    unsafe fn plus_imaginary_times(&self, x: V, addend: V) -> V {
        // SAFETY: the caller vouches for the instruction set.
        if COMPLEX { unsafe { x.swap_pairs().mul_add(self.imaginary, addend) } } else { addend }
    }
}
