//! The x86-64 vectors. Those of 512 bits need AVX-512; the others need AVX2 and FMA.

use std::arch::x86_64::*;

use super::{Halves, Square, Vector, intrinsics};

/// Defines [`Vector::add_product`] as one instruction.
macro_rules! pinned_product {
    ($feature:literal, $instruction:literal, $class:ident) => {
        #[inline]
        #[target_feature(enable = $feature)]
        unsafe fn add_product(&mut self, x: Self, y: Self) {
            // SAFETY: the trait's contract gives the instruction set, and only registers are touched.
            unsafe {
                std::arch::asm!(concat!($instruction, " {}, {}, {}"), inout($class) *self, in($class) x, in($class) y, options(nomem, nostack, preserves_flags));
            }
        }
    };
}

impl Vector for __m512d {
    type Real = f64;
    const LANES: usize = 8;
    pinned_product!("avx512f", "vfmadd231pd", zmm_reg);
    intrinsics! {
        fn splat(value: f64) -> Self = _mm512_set1_pd(value);
        fn load(source: *const f64) -> Self = _mm512_loadu_pd(source);
        fn store(self, target: *mut f64) = _mm512_storeu_pd(target, self);
        fn mul(self, factor: Self) -> Self = _mm512_mul_pd(self, factor);
        fn mul_add(self, factor: Self, addend: Self) -> Self = _mm512_fmadd_pd(self, factor, addend);
        fn swap_pairs(self) -> Self = _mm512_permute_pd::<0x55>(self);
        fn real_parts(self) -> Self = _mm512_movedup_pd(self);
        fn imaginary_parts(self) -> Self = _mm512_permute_pd::<0xff>(self);
        fn load_first(source: *const f64, count: usize) -> Self =
            _mm512_maskz_loadu_pd(first_bits(count) as u8, source);
        fn store_first(self, target: *mut f64, count: usize) =
            _mm512_mask_storeu_pd(target, first_bits(count) as u8, self);
        fn sums([a, b, c, d]: [Self; 4]) -> [f64; 4] = {
            let ab = _mm512_add_pd(_mm512_unpacklo_pd(a, b), _mm512_unpackhi_pd(a, b));
            let cd = _mm512_add_pd(_mm512_unpacklo_pd(c, d), _mm512_unpackhi_pd(c, d));
            let even = _mm512_permutex2var_pd(ab, _mm512_setr_epi64(0, 1, 8, 9, 4, 5, 12, 13), cd);
            let odd = _mm512_permutex2var_pd(ab, _mm512_setr_epi64(2, 3, 10, 11, 6, 7, 14, 15), cd);
            let halves = _mm512_add_pd(even, odd);
            let sums = _mm256_add_pd(_mm512_castpd512_pd256(halves), _mm512_extractf64x4_pd::<1>(halves));
            std::mem::transmute::<__m256d, [f64; 4]>(sums)
        };
    }
}

impl Halves for __m512d {
    intrinsics! {
        fn load_twice(source: *const f64) -> Self = _mm512_broadcast_f64x4(_mm256_loadu_pd(source));
        fn blend(self, other: Self, upper: u16) -> Self = _mm512_mask_blend_pd(upper as u8, self, other);
        fn store_half(self, high: bool, target: *mut f64) = _mm256_storeu_pd(
            target,
            if high { _mm512_extractf64x4_pd::<1>(self) } else { _mm512_castpd512_pd256(self) },
        );
        fn spread(self, low: usize, high: usize) -> Self = {
            let (low, high) = (low as i64, high as i64);
            _mm512_permutexvar_pd(_mm512_setr_epi64(low, low, low, low, high, high, high, high), self)
        };
    }
}

impl Square<8> for __m512d {
    intrinsics! {
        fn transpose(rows: [Self; 8]) -> [Self; 8] = {
            // Each round takes the even and the odd pairs of lanes of two vectors, at first lanes.
            let (mut from, mut to) = (rows, rows);
            for i in 0..4 {
                to[i] = _mm512_unpacklo_pd(from[2 * i], from[2 * i + 1]);
                to[i + 4] = _mm512_unpackhi_pd(from[2 * i], from[2 * i + 1]);
            }
            for _ in 0..2 {
                from = to;
                for i in 0..4 {
                    to[i] = _mm512_shuffle_f64x2::<0x88>(from[2 * i], from[2 * i + 1]);
                    to[i + 4] = _mm512_shuffle_f64x2::<0xdd>(from[2 * i], from[2 * i + 1]);
                }
            }
            to
        };
    }
}

impl Vector for __m512 {
    type Real = f32;
    const LANES: usize = 16;
    pinned_product!("avx512f", "vfmadd231ps", zmm_reg);
    intrinsics! {
        fn splat(value: f32) -> Self = _mm512_set1_ps(value);
        fn load(source: *const f32) -> Self = _mm512_loadu_ps(source);
        fn store(self, target: *mut f32) = _mm512_storeu_ps(target, self);
        fn mul(self, factor: Self) -> Self = _mm512_mul_ps(self, factor);
        fn mul_add(self, factor: Self, addend: Self) -> Self = _mm512_fmadd_ps(self, factor, addend);
        fn swap_pairs(self) -> Self = _mm512_permute_ps::<0xb1>(self);
        fn real_parts(self) -> Self = _mm512_moveldup_ps(self);
        fn imaginary_parts(self) -> Self = _mm512_movehdup_ps(self);
        fn load_first(source: *const f32, count: usize) -> Self =
            _mm512_maskz_loadu_ps(first_bits(count) as u16, source);
        fn store_first(self, target: *mut f32, count: usize) =
            _mm512_mask_storeu_ps(target, first_bits(count) as u16, self);
    }
}

impl Vector for __m256d {
    type Real = f64;
    const LANES: usize = 4;
    pinned_product!("fma", "vfmadd231pd", ymm_reg);
    intrinsics! {
        fn splat(value: f64) -> Self = _mm256_set1_pd(value);
        fn load(source: *const f64) -> Self = _mm256_loadu_pd(source);
        fn store(self, target: *mut f64) = _mm256_storeu_pd(target, self);
        fn mul(self, factor: Self) -> Self = _mm256_mul_pd(self, factor);
        fn mul_add(self, factor: Self, addend: Self) -> Self = _mm256_fmadd_pd(self, factor, addend);
        fn swap_pairs(self) -> Self = _mm256_permute_pd::<0x5>(self);
        fn real_parts(self) -> Self = _mm256_movedup_pd(self);
        fn imaginary_parts(self) -> Self = _mm256_permute_pd::<0xf>(self);
        fn load_first(source: *const f64, count: usize) -> Self =
            _mm256_maskload_pd(source, first_words(2 * count));
        fn store_first(self, target: *mut f64, count: usize) =
            _mm256_maskstore_pd(target, first_words(2 * count), self);
        fn sums([a, b, c, d]: [Self; 4]) -> [f64; 4] = {
            let (ab, cd) = (_mm256_hadd_pd(a, b), _mm256_hadd_pd(c, d));
            let crossed = _mm256_permute2f128_pd::<0x21>(ab, cd);
            let sums = _mm256_add_pd(_mm256_blend_pd::<0xc>(ab, cd), crossed);
            std::mem::transmute::<Self, [f64; 4]>(sums)
        };
    }
}

impl Square<4> for __m256d {
    intrinsics! {
        fn transpose([a, b, c, d]: [Self; 4]) -> [Self; 4] = {
            let ac = [_mm256_permute2f128_pd::<0x20>(a, c), _mm256_permute2f128_pd::<0x31>(a, c)];
            let bd = [_mm256_permute2f128_pd::<0x20>(b, d), _mm256_permute2f128_pd::<0x31>(b, d)];
            [
                _mm256_unpacklo_pd(ac[0], bd[0]),
                _mm256_unpackhi_pd(ac[0], bd[0]),
                _mm256_unpacklo_pd(ac[1], bd[1]),
                _mm256_unpackhi_pd(ac[1], bd[1]),
            ]
        };
    }
}

impl Vector for __m256 {
    type Real = f32;
    const LANES: usize = 8;
    pinned_product!("fma", "vfmadd231ps", ymm_reg);
    intrinsics! {
        fn splat(value: f32) -> Self = _mm256_set1_ps(value);
        fn load(source: *const f32) -> Self = _mm256_loadu_ps(source);
        fn store(self, target: *mut f32) = _mm256_storeu_ps(target, self);
        fn mul(self, factor: Self) -> Self = _mm256_mul_ps(self, factor);
        fn mul_add(self, factor: Self, addend: Self) -> Self = _mm256_fmadd_ps(self, factor, addend);
        fn swap_pairs(self) -> Self = _mm256_permute_ps::<0xb1>(self);
        fn real_parts(self) -> Self = _mm256_moveldup_ps(self);
        fn imaginary_parts(self) -> Self = _mm256_movehdup_ps(self);
        fn load_first(source: *const f32, count: usize) -> Self =
            _mm256_maskload_ps(source, first_words(count));
        fn store_first(self, target: *mut f32, count: usize) =
            _mm256_maskstore_ps(target, first_words(count), self);
        fn sums([a, b, c, d]: [Self; 4]) -> [f32; 4] = {
            let halves = _mm256_hadd_ps(_mm256_hadd_ps(a, b), _mm256_hadd_ps(c, d));
            let sums = _mm_add_ps(_mm256_castps256_ps128(halves), _mm256_extractf128_ps::<1>(halves));
            std::mem::transmute::<__m128, [f32; 4]>(sums)
        };
    }
}

impl Vector for __m128d {
    type Real = f64;
    const LANES: usize = 2;
    intrinsics! {
        fn splat(value: f64) -> Self = _mm_set1_pd(value);
        fn load(source: *const f64) -> Self = _mm_loadu_pd(source);
        fn store(self, target: *mut f64) = _mm_storeu_pd(target, self);
        fn mul(self, factor: Self) -> Self = _mm_mul_pd(self, factor);
        fn mul_add(self, factor: Self, addend: Self) -> Self = _mm_fmadd_pd(self, factor, addend);
        fn swap_pairs(self) -> Self = _mm_permute_pd::<0x1>(self);
        fn real_parts(self) -> Self = _mm_movedup_pd(self);
        fn imaginary_parts(self) -> Self = _mm_permute_pd::<0x3>(self);
    }
}

impl Vector for __m128 {
    type Real = f32;
    const LANES: usize = 4;
    intrinsics! {
        fn splat(value: f32) -> Self = _mm_set1_ps(value);
        fn load(source: *const f32) -> Self = _mm_loadu_ps(source);
        fn store(self, target: *mut f32) = _mm_storeu_ps(target, self);
        fn mul(self, factor: Self) -> Self = _mm_mul_ps(self, factor);
        fn mul_add(self, factor: Self, addend: Self) -> Self = _mm_fmadd_ps(self, factor, addend);
        fn swap_pairs(self) -> Self = _mm_permute_ps::<0xb1>(self);
        fn real_parts(self) -> Self = _mm_moveldup_ps(self);
        fn imaginary_parts(self) -> Self = _mm_movehdup_ps(self);
        fn load_first(source: *const f32, count: usize) -> Self =
            _mm_maskload_ps(source, _mm256_castsi256_si128(first_words(count)));
        fn sums([a, b, c, d]: [Self; 4]) -> [f32; 4] =
            std::mem::transmute::<Self, [f32; 4]>(_mm_hadd_ps(_mm_hadd_ps(a, b), _mm_hadd_ps(c, d)));
    }
}

impl Square<4> for __m128 {
    intrinsics! {
        fn transpose([mut a, mut b, mut c, mut d]: [Self; 4]) -> [Self; 4] = {
            _MM_TRANSPOSE4_PS(&mut a, &mut b, &mut c, &mut d);
            [a, b, c, d]
        };
    }
}

/// Two `f32` in the low half of a register.
#[derive(Clone, Copy)]
pub(in crate::backend::cpu) struct F32x2(__m128);

impl Vector for F32x2 {
    type Real = f32;
    const LANES: usize = 2;
    intrinsics! {
        fn splat(value: f32) -> Self = Self(_mm_set1_ps(value));
        fn load(source: *const f32) -> Self = Self(_mm_castsi128_ps(_mm_loadu_si64(source.cast())));
        fn store(self, target: *mut f32) = _mm_storeu_si64(target.cast(), _mm_castps_si128(self.0));
        fn mul(self, factor: Self) -> Self = Self(self.0.mul(factor.0));
        fn mul_add(self, factor: Self, addend: Self) -> Self = Self(self.0.mul_add(factor.0, addend.0));
        fn swap_pairs(self) -> Self = Self(self.0.swap_pairs());
        fn real_parts(self) -> Self = Self(self.0.real_parts());
        fn imaginary_parts(self) -> Self = Self(self.0.imaginary_parts());
    }
}

/// An AVX-512 mask of the first `count` lanes.
#[inline(always)]
fn first_bits(count: usize) -> u32 {
    (1 << count) - 1
}

/// An AVX mask of the first `count` 32-bit words.
///
/// # Safety
/// The processor must have AVX2.
#[inline(always)]
unsafe fn first_words(count: usize) -> __m256i {
    // SAFETY: these only compute in registers, and the processor has AVX2.
    unsafe {
        _mm256_cmpgt_epi32(
            _mm256_set1_epi32(count as i32),
            _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7),
        )
    }
}
