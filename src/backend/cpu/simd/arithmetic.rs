//! The further vector operations that the solvers and the reductions need, with one item in each lane.

use super::{Lanes, Real, Square, Vector, unrolled};

/// The most lanes of an [`Arithmetic`] vector.
pub(in crate::backend::cpu) const MOST_ITEMS: usize = 8;

/// A vector with the further arithmetic of the solvers. A comparison with a NaN is false.
///
/// # Safety
/// Every method has the rules of [`Vector`].
pub(in crate::backend::cpu) trait Arithmetic: Vector + 'static {
    /// A truth value for each lane.
    type Mask: Copy;
    const REGISTERS: usize = 16;
    /// Whether a multiply-add rounds only once.
    const IS_FUSED: bool = true;

    /// Calls `work`, compiled for this vector as far as it is inlined.
    unsafe fn compiled<R>(work: impl FnOnce() -> R) -> R;

    unsafe fn add(self, other: Self) -> Self;
    unsafe fn sub(self, other: Self) -> Self;
    unsafe fn div(self, other: Self) -> Self;
    unsafe fn sqrt(self) -> Self;
    /// `minuend - self * factor`.
    unsafe fn neg_mul_add(self, factor: Self, minuend: Self) -> Self;
    unsafe fn and(self, other: Self) -> Self;
    unsafe fn xor(self, other: Self) -> Self;
    /// Where either is NaN, these two give either.
    unsafe fn min(self, other: Self) -> Self;
    unsafe fn max(self, other: Self) -> Self;
    unsafe fn less(self, other: Self) -> Self::Mask;
    unsafe fn equal(self, other: Self) -> Self::Mask;
    unsafe fn select(mask: Self::Mask, then: Self, otherwise: Self) -> Self;
    unsafe fn both(one: Self::Mask, other: Self::Mask) -> Self::Mask;
    unsafe fn invert(mask: Self::Mask) -> Self::Mask;
    /// A bit for each lane.
    unsafe fn bits(mask: Self::Mask) -> u32;
    /// Transposes the first `LANES` vectors.
    unsafe fn transpose_items(rows: [Self; MOST_ITEMS]) -> [Self; MOST_ITEMS];
}

macro_rules! lanewise {
    ($(fn $name:ident($($parameter:ident: $type:ty),*) -> $output:ty = |$i:ident| $lane:expr, $blank:expr, $wrap:expr;)+) => {$(
        #[cfg_attr(not(unoptimised), inline(always))]
        unsafe fn $name($($parameter: $type),*) -> $output {
            let mut lanes = [$blank; N];
            unrolled!([0 1 2 3] $i < N => lanes[$i] = $lane);
            $wrap(lanes)
        }
    )+};
}

impl<R: Real, const N: usize, const FUSED: bool> Arithmetic for Lanes<R, N, FUSED> {
    const IS_FUSED: bool = FUSED;
    type Mask = [bool; N];

    #[inline(always)]
    unsafe fn compiled<T>(work: impl FnOnce() -> T) -> T {
        #[inline(never)]
        fn plain<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        #[cfg(target_arch = "x86_64")]
        if const { FUSED } {
            // SAFETY: on x86-64, fused lanes are only used with AVX2 and FMA.
            return unsafe { <std::arch::x86_64::__m256d as Arithmetic>::compiled(work) };
        }
        plain(work)
    }

    lanewise! {
        fn add(self: Self, other: Self) -> Self = |i| self.0[i] + other.0[i], R::ZERO, Self;
        fn sub(self: Self, other: Self) -> Self = |i| self.0[i] - other.0[i], R::ZERO, Self;
        fn div(self: Self, other: Self) -> Self = |i| self.0[i] / other.0[i], R::ZERO, Self;
        fn sqrt(self: Self) -> Self = |i| R::from_f64(self.0[i].widen().re.sqrt()), R::ZERO, Self;
        fn and(self: Self, other: Self) -> Self = |i| R::from_word(self.0[i].to_word() & other.0[i].to_word()), R::ZERO, Self;
        fn xor(self: Self, other: Self) -> Self = |i| R::from_word(self.0[i].to_word() ^ other.0[i].to_word()), R::ZERO, Self;
        fn min(self: Self, other: Self) -> Self = |i| if self.0[i] < other.0[i] { self.0[i] } else { other.0[i] }, R::ZERO, Self;
        fn max(self: Self, other: Self) -> Self = |i| if self.0[i] > other.0[i] { self.0[i] } else { other.0[i] }, R::ZERO, Self;
        fn less(self: Self, other: Self) -> [bool; N] = |i| self.0[i] < other.0[i], false, std::convert::identity;
        fn equal(self: Self, other: Self) -> [bool; N] = |i| self.0[i] == other.0[i], false, std::convert::identity;
        fn select(mask: [bool; N], then: Self, otherwise: Self) -> Self = |i| if mask[i] { then.0[i] } else { otherwise.0[i] }, R::ZERO, Self;
        fn both(one: [bool; N], other: [bool; N]) -> [bool; N] = |i| one[i] & other[i], false, std::convert::identity;
        fn invert(mask: [bool; N]) -> [bool; N] = |i| !mask[i], false, std::convert::identity;
    }

    #[inline(always)]
    unsafe fn neg_mul_add(self, factor: Self, minuend: Self) -> Self {
        // SAFETY: plain arrays need no instruction set.
        unsafe { self.negated().mul_add(factor, minuend) }
    }

    #[inline(always)]
    unsafe fn bits(mask: [bool; N]) -> u32 {
        let mut bits = 0;
        unrolled!([0 1 2 3] i < N => bits |= u32::from(mask[i]) << i);
        bits
    }

    #[inline(always)]
    unsafe fn transpose_items(rows: [Self; MOST_ITEMS]) -> [Self; MOST_ITEMS] {
        // SAFETY: plain arrays need no instruction set.
        unsafe { transpose_first::<Self, N>(rows) }
    }
}

/// # Safety
/// As for [`Vector`].
#[inline(always)]
unsafe fn transpose_first<V: Square<N>, const N: usize>(
    mut rows: [V; MOST_ITEMS],
) -> [V; MOST_ITEMS] {
    let square = rows.first_chunk_mut().expect("no vector has more lanes");
    // SAFETY: it only moves lanes, and the processor has the instruction set of `V`.
    *square = unsafe { V::transpose(*square) };
    rows
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use super::super::intrinsics;
    use super::{Arithmetic, MOST_ITEMS, transpose_first};

    /// What every vector has one intrinsic for.
    macro_rules! common {
        ($features:literal, $add:ident $sub:ident $div:ident $sqrt:ident $fnmadd:ident $and:ident $xor:ident $min:ident $max:ident $compare:ident) => {
            #[inline]
            #[target_feature(enable = $features)]
            unsafe fn compiled<R>(work: impl FnOnce() -> R) -> R {
                work()
            }
            intrinsics! {
                fn add(self, other: Self) -> Self = $add(self, other);
                fn sub(self, other: Self) -> Self = $sub(self, other);
                fn div(self, other: Self) -> Self = $div(self, other);
                fn sqrt(self) -> Self = $sqrt(self);
                fn neg_mul_add(self, factor: Self, minuend: Self) -> Self = $fnmadd(self, factor, minuend);
                fn and(self, other: Self) -> Self = $and(self, other);
                fn xor(self, other: Self) -> Self = $xor(self, other);
                fn min(self, other: Self) -> Self = $min(self, other);
                fn max(self, other: Self) -> Self = $max(self, other);
                fn less(self, other: Self) -> Self::Mask = $compare::<_CMP_LT_OQ>(self, other);
                fn equal(self, other: Self) -> Self::Mask = $compare::<_CMP_EQ_OQ>(self, other);
            }
        };
    }

    impl Arithmetic for __m512d {
        type Mask = __mmask8;
        const REGISTERS: usize = 32;
        common!("avx512f,avx512vl,avx512dq,avx2,fma", _mm512_add_pd _mm512_sub_pd _mm512_div_pd _mm512_sqrt_pd
            _mm512_fnmadd_pd _mm512_and_pd _mm512_xor_pd _mm512_min_pd _mm512_max_pd _mm512_cmp_pd_mask);
        intrinsics! {
            fn select(mask: u8, then: Self, otherwise: Self) -> Self = _mm512_mask_blend_pd(mask, otherwise, then);
            fn both(one: u8, other: u8) -> u8 = _kand_mask8(one, other);
            fn invert(mask: u8) -> u8 = _knot_mask8(mask);
            fn bits(mask: u8) -> u32 = _cvtmask8_u32(mask);
            fn transpose_items(rows: [Self; MOST_ITEMS]) -> [Self; MOST_ITEMS] = transpose_first::<Self, 8>(rows);
        }
    }

    impl Arithmetic for __m256d {
        type Mask = Self;
        common!("avx2,fma", _mm256_add_pd _mm256_sub_pd _mm256_div_pd _mm256_sqrt_pd
            _mm256_fnmadd_pd _mm256_and_pd _mm256_xor_pd _mm256_min_pd _mm256_max_pd _mm256_cmp_pd);
        intrinsics! {
            fn select(mask: Self, then: Self, otherwise: Self) -> Self = _mm256_blendv_pd(otherwise, then, mask);
            fn both(one: Self, other: Self) -> Self = one.and(other);
            fn invert(mask: Self) -> Self = mask.xor(_mm256_castsi256_pd(_mm256_set1_epi32(-1)));
            fn bits(mask: Self) -> u32 = _mm256_movemask_pd(mask) as u32;
            fn transpose_items(rows: [Self; MOST_ITEMS]) -> [Self; MOST_ITEMS] = transpose_first::<Self, 4>(rows);
        }
    }

    impl Arithmetic for __m256 {
        type Mask = Self;
        common!("avx2,fma", _mm256_add_ps _mm256_sub_ps _mm256_div_ps _mm256_sqrt_ps
            _mm256_fnmadd_ps _mm256_and_ps _mm256_xor_ps _mm256_min_ps _mm256_max_ps _mm256_cmp_ps);
        intrinsics! {
            fn select(mask: Self, then: Self, otherwise: Self) -> Self = _mm256_blendv_ps(otherwise, then, mask);
            fn both(one: Self, other: Self) -> Self = one.and(other);
            fn invert(mask: Self) -> Self = mask.xor(_mm256_castsi256_ps(_mm256_set1_epi32(-1)));
            fn bits(mask: Self) -> u32 = _mm256_movemask_ps(mask) as u32;
            fn transpose_items(rows: [Self; MOST_ITEMS]) -> [Self; MOST_ITEMS] = {
                // Two rounds part the even and odd lanes within each half, and a third the halves.
                let (mut from, mut to) = (rows, rows);
                for _ in 0..2 {
                    for i in 0..4 {
                        to[i] = _mm256_shuffle_ps::<0x88>(from[2 * i], from[2 * i + 1]);
                        to[i + 4] = _mm256_shuffle_ps::<0xdd>(from[2 * i], from[2 * i + 1]);
                    }
                    from = to;
                }
                for i in 0..4 {
                    to[i] = _mm256_permute2f128_ps::<0x20>(from[2 * i], from[2 * i + 1]);
                    to[i + 4] = _mm256_permute2f128_ps::<0x31>(from[2 * i], from[2 * i + 1]);
                }
                to
            };
        }
    }
}
