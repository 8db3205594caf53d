//! The AArch64 vectors.

use std::arch::aarch64::*;

use super::{Square, Vector, intrinsics};

impl Vector for float64x2_t {
    type Real = f64;
    const LANES: usize = 2;
    intrinsics! {
        fn splat(value: f64) -> Self = vdupq_n_f64(value);
        fn load(source: *const f64) -> Self = vld1q_f64(source);
        fn store(self, target: *mut f64) = vst1q_f64(target, self);
        fn mul(self, factor: Self) -> Self = vmulq_f64(self, factor);
        fn mul_add(self, factor: Self, addend: Self) -> Self = vfmaq_f64(addend, self, factor);
        fn swap_pairs(self) -> Self = vextq_f64::<1>(self, self);
        fn real_parts(self) -> Self = vtrn1q_f64(self, self);
        fn imaginary_parts(self) -> Self = vtrn2q_f64(self, self);
    }
}

impl Square<2> for float64x2_t {
    intrinsics! {
        fn transpose([a, b]: [Self; 2]) -> [Self; 2] = [vtrn1q_f64(a, b), vtrn2q_f64(a, b)];
    }
}

impl Vector for float32x4_t {
    type Real = f32;
    const LANES: usize = 4;
    intrinsics! {
        fn splat(value: f32) -> Self = vdupq_n_f32(value);
        fn load(source: *const f32) -> Self = vld1q_f32(source);
        fn store(self, target: *mut f32) = vst1q_f32(target, self);
        fn mul(self, factor: Self) -> Self = vmulq_f32(self, factor);
        fn mul_add(self, factor: Self, addend: Self) -> Self = vfmaq_f32(addend, self, factor);
        fn swap_pairs(self) -> Self = vrev64q_f32(self);
        fn real_parts(self) -> Self = vtrn1q_f32(self, self);
        fn imaginary_parts(self) -> Self = vtrn2q_f32(self, self);
    }
}

impl Square<4> for float32x4_t {
    intrinsics! {
        fn transpose([a, b, c, d]: [Self; 4]) -> [Self; 4] = {
            let ac = [vzip1q_f32(a, c), vzip2q_f32(a, c)];
            let bd = [vzip1q_f32(b, d), vzip2q_f32(b, d)];
            [
                vzip1q_f32(ac[0], bd[0]),
                vzip2q_f32(ac[0], bd[0]),
                vzip1q_f32(ac[1], bd[1]),
                vzip2q_f32(ac[1], bd[1]),
            ]
        };
    }
}

impl Vector for float32x2_t {
    type Real = f32;
    const LANES: usize = 2;
    intrinsics! {
        fn splat(value: f32) -> Self = vdup_n_f32(value);
        fn load(source: *const f32) -> Self = vld1_f32(source);
        fn store(self, target: *mut f32) = vst1_f32(target, self);
        fn mul(self, factor: Self) -> Self = vmul_f32(self, factor);
        fn mul_add(self, factor: Self, addend: Self) -> Self = vfma_f32(addend, self, factor);
        fn swap_pairs(self) -> Self = vrev64_f32(self);
        fn real_parts(self) -> Self = vtrn1_f32(self, self);
        fn imaginary_parts(self) -> Self = vtrn2_f32(self, self);
    }
}
