// The arithmetic of chains.
#pragma once
#include "scalar.cuh"

namespace teamblas::chain {

// Arithmetic that rounds once for each call. The compiler never fuses these, whatever its options.
__device__ inline f32 add(f32 a, f32 b) { return __fadd_rn(a, b); }
__device__ inline f64 add(f64 a, f64 b) { return __dadd_rn(a, b); }
__device__ inline f32 subtract(f32 a, f32 b) { return __fsub_rn(a, b); }
__device__ inline f64 subtract(f64 a, f64 b) { return __dsub_rn(a, b); }
__device__ inline f32 multiply(f32 a, f32 b) { return __fmul_rn(a, b); }
__device__ inline f64 multiply(f64 a, f64 b) { return __dmul_rn(a, b); }
__device__ inline f32 divide(f32 a, f32 b) { return __fdiv_rn(a, b); }
__device__ inline f64 divide(f64 a, f64 b) { return __ddiv_rn(a, b); }
__device__ inline f32 root(f32 a) { return __fsqrt_rn(a); }
__device__ inline f64 root(f64 a) { return __dsqrt_rn(a); }
__device__ inline f32 fused(f32 a, f32 b, f32 c) { return __fmaf_rn(a, b, c); }
__device__ inline f64 fused(f64 a, f64 b, f64 c) { return __fma_rn(a, b, c); }

__device__ inline u32 bits(f32 a) { return __float_as_uint(a); }
__device__ inline u64 bits(f64 a) { return __double_as_longlong(a); }
__device__ inline f32 of_bits(u32 a) { return __uint_as_float(a); }
__device__ inline f64 of_bits(u64 a) { return __longlong_as_double(a); }

}  // namespace teamblas::chain
