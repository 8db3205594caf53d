//! The few vector operations that the kernels are written in, for each instruction set.
//!
//! Everything here is always inlined, so that it takes the target features of the entry point that
//! uses it. Closures do not, which is why the kernels have none.

mod arithmetic;
#[cfg(target_arch = "aarch64")]
mod neon;
mod portable;
#[cfg(target_arch = "x86_64")]
mod x86;

pub(super) use arithmetic::{Arithmetic, MOST_ITEMS};
pub(super) use portable::Lanes;
#[cfg(target_arch = "x86_64")]
pub(super) use x86::F32x2;

use crate::scalar::Scalar;

/// `f32` or `f64`.
pub(super) trait Real: Scalar + PartialOrd {
    fn to_word(self) -> u64;
    fn from_word(word: u64) -> Self;
    fn from_f64(value: f64) -> Self;
    fn fused_mul_add(self, factor: Self, addend: Self) -> Self;
}

macro_rules! reals {
    ($($real:ty),+) => {$(
        impl Real for $real {
            #[inline(always)]
            fn to_word(self) -> u64 {
                self.to_bits() as _
            }
            #[inline(always)]
            fn from_word(word: u64) -> Self {
                Self::from_bits(word as _)
            }
            #[inline(always)]
            fn from_f64(value: f64) -> Self {
                value as $real
            }
            #[inline(always)]
            fn fused_mul_add(self, factor: Self, addend: Self) -> Self {
                self.mul_add(factor, addend)
            }
        }
    )+};
}
reals!(f32, f64);

/// The widest vector: sixteen `f32`.
const MAX_LANES: usize = 16;

/// A vector of real numbers. A complex number takes a pair of lanes, the real part first.
///
/// # Safety
/// Every method needs the processor to have the vector's instruction set. Pointers must be valid
/// for the lanes that are read or written, and need no more than the alignment of one lane.
pub(super) trait Vector: Copy {
    type Real: Real;
    const LANES: usize;

    unsafe fn splat(value: Self::Real) -> Self;
    unsafe fn load(source: *const Self::Real) -> Self;
    unsafe fn store(self, target: *mut Self::Real);
    unsafe fn mul(self, factor: Self) -> Self;
    /// `self * factor + addend`.
    unsafe fn mul_add(self, factor: Self, addend: Self) -> Self;
    /// Exchanges the lanes of each pair.
    unsafe fn swap_pairs(self) -> Self;
    /// Copies the first lane of each pair to both.
    unsafe fn real_parts(self) -> Self;
    /// Copies the second lane of each pair to both.
    unsafe fn imaginary_parts(self) -> Self;

    /// `self += x * y`, where possible in a form that the optimiser cannot reorder or move to another
    /// register. A tile that fills the registers would otherwise spill.
    #[inline(always)]
    unsafe fn add_product(&mut self, x: Self, y: Self) {
        // SAFETY: it only computes in registers, and the processor has this vector's instruction set.
        *self = unsafe { x.mul_add(y, *self) };
    }

    /// `first` and `second` in every pair.
    #[inline(always)]
    unsafe fn pairs(first: Self::Real, second: Self::Real) -> Self {
        let lanes = [[first, second]; MAX_LANES / 2];
        // SAFETY: the array is as long as any vector.
        unsafe { Self::load(lanes.as_ptr().cast()) }
    }

    /// Reads only the first `count` lanes. The others are zero.
    #[inline(always)]
    unsafe fn load_first(source: *const Self::Real, count: usize) -> Self {
        let mut lanes = [Self::Real::ZERO; MAX_LANES];
        // SAFETY: `source` is valid for `count` lanes, and the array is as long as any vector.
        unsafe {
            for (i, lane) in lanes[..Self::LANES].iter_mut().enumerate() {
                *lane = if i < count { *source.add(i) } else { Self::Real::ZERO };
            }
            Self::load(lanes.as_ptr())
        }
    }

    /// Writes only the first `count` lanes.
    #[inline(always)]
    unsafe fn store_first(self, target: *mut Self::Real, count: usize) {
        let mut lanes = [Self::Real::ZERO; MAX_LANES];
        // SAFETY: the array is as long as any vector, and `target` is valid for `count` lanes.
        unsafe {
            self.store(lanes.as_mut_ptr());
            target.copy_from_nonoverlapping(lanes.as_ptr(), count);
        }
    }

    /// The sum of the lanes of each vector, which adds neighbours first.
    #[inline(always)]
    unsafe fn sums(vectors: [Self; 4]) -> [Self::Real; 4] {
        let mut sums = [Self::Real::ZERO; 4];
        for (sum, vector) in sums.iter_mut().zip(vectors) {
            let mut lanes = [Self::Real::ZERO; MAX_LANES];
            // SAFETY: the array is as long as any vector.
            unsafe { vector.store(lanes.as_mut_ptr()) };
            let mut width = Self::LANES;
            while width > 1 {
                width /= 2;
                for i in 0..width {
                    lanes[i] = lanes[2 * i] + lanes[2 * i + 1];
                }
            }
            *sum = lanes[0];
        }
        sums
    }
}

/// A vector of `N` lanes, `N` of which can be transposed in registers.
///
/// # Safety
/// Every method has the rules of [`Vector`].
pub(super) trait Square<const N: usize>: Vector {
    unsafe fn transpose(rows: [Self; N]) -> [Self; N];
}

/// A vector that can be filled from two places.
///
/// # Safety
/// Every method has the rules of [`Vector`].
#[cfg(target_arch = "x86_64")]
pub(super) trait Halves: Vector {
    /// Reads half a vector into both halves.
    unsafe fn load_twice(source: *const Self::Real) -> Self;
    /// The mask for `blend`, to be made outside any loop. The optimiser would turn a blend by a known
    /// mask into a shuffle, for which there are fewer units.
    #[inline(always)]
    fn upper_lanes() -> u16 {
        let bits = (1 << Self::LANES) - (1 << (Self::LANES / 2));
        opaque(std::ptr::without_provenance_mut::<u8>(bits)).addr() as u16
    }
    /// The low half of `self` and the high half of `other`.
    unsafe fn blend(self, other: Self, upper_lanes: u16) -> Self;
    unsafe fn store_half(self, high: bool, target: *mut Self::Real);
    /// Lane `low` in all of the low half, and lane `high` in all of the high half.
    unsafe fn spread(self, low: usize, high: usize) -> Self;
}

/// Asks for the cache line at `address`, which need not be valid.
#[inline(always)]
pub(super) fn prefetch(address: *const u8) {
    // SAFETY: a prefetch reads nothing that the program can see and cannot fault, and every
    // processor of these two architectures has it.
    #[allow(unused_unsafe)]
    unsafe {
        #[cfg(target_arch = "x86_64")]
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
        #[cfg(target_arch = "aarch64")]
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
        let _ = address;
    }
}

/// The same, but only as far as the second cache.
#[inline(always)]
pub(super) fn prefetch_far(address: *const u8) {
    // SAFETY: a prefetch reads nothing that the program can see, and cannot fault.
    #[allow(unused_unsafe)]
    unsafe {
        #[cfg(target_arch = "x86_64")]
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(address.cast());
        #[cfg(target_arch = "aarch64")]
        std::arch::asm!("prfm pldl2keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
        let _ = address;
    }
}

/// Returns `value`, of which the optimiser then knows nothing.
#[inline(always)]
pub(super) fn opaque<T>(mut value: *mut T) -> *mut T {
    // SAFETY: the template is empty.
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    #[allow(clippy::pointers_in_nomem_asm_block)]
    unsafe {
        std::arch::asm!("/* {0} */", inout(reg) value, options(pure, nomem, nostack, preserves_flags));
    }
    value
}

/// Runs the body for each `$i` below a constant `$count`, with no loop. The list is of all that it can be.
///
/// Thousands of tiny loops take the optimiser far longer than their bodies would, and under some build
/// settings it gives up on unrolling a long one.
macro_rules! unrolled {
    ([$($index:literal)+] $i:ident < $count:expr => $body:expr) => {{
        const { assert!($count <= [$($index),+].len()) };
        $(if const { $index < $count } {
            // Not a constant to the compiler's lints, which do not see the test above.
            let $i: usize = std::convert::identity($index);
            $body;
        })+
    }};
}
pub(super) use unrolled;

/// Defines methods of [`Vector`] or [`Square`], each as one expression of intrinsics.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
macro_rules! intrinsics {
    ($(fn $name:ident($($parameters:tt)*) $(-> $output:ty)? = $body:expr;)+) => {$(
        #[cfg_attr(not(unoptimised), inline(always))]
        unsafe fn $name($($parameters)*) $(-> $output)? {
            // SAFETY: the trait's contract gives the instruction set and the valid pointers.
            unsafe { $body }
        }
    )+};
}
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
pub(super) use intrinsics;
