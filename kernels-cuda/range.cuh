// The sizes of numbers, and division that stays in range. src/backend/cpu/routines/dense/range.rs does the same on the host.
#pragma once
#include "scalar.cuh"

namespace teamblas::detail {

template <class T> struct RealOf { using Type = T; };
template <class R> struct RealOf<Complex<R>> { using Type = R; };
template <class T> using Real = typename RealOf<T>::Type;
template <class T> constexpr bool IS_COMPLEX = sizeof(T) != sizeof(Real<T>);
template <class R> constexpr R EPSILON = sizeof(R) == 8 ? R(0x1p-52) : R(0x1p-23);
// A product of four numbers between this and its reciprocal is in range.
template <class R> constexpr R SAFE = R(sizeof(R) == 8 ? 1.8e75 : 1e9);

template <class R> __device__ R re(R x) { return x; }
template <class R> __device__ R re(Complex<R> x) { return x.re; }
template <class R> __device__ R im(R) { return 0; }
template <class R> __device__ R im(Complex<R> x) { return x.im; }
template <class R> __device__ R times(R x, R factor) { return x * factor; }
template <class R> __device__ Complex<R> times(Complex<R> x, R factor) { return {x.re * factor, x.im * factor}; }
// LAPACK's measure of a pivot.
template <class T> __device__ auto abs1(T x) { return IS_COMPLEX<T> ? fabs(re(x)) + fabs(im(x)) : fabs(re(x)); }
template <class T> __device__ auto abs2(T x) { return re(conj(x) * x); }
template <class T> __device__ auto larger_part(T x) { return fmax(fabs(re(x)), fabs(im(x))); }
template <class T> __device__ bool is_finite(T x) { return isfinite(re(x)) && isfinite(im(x)); }

template <class T>
__device__ auto modulus(T x) {
  const auto unit = scale_of(larger_part(x));
  return IS_COMPLEX<T> ? sqrt(abs2(times(x, 1 / unit))) * unit : abs1(x);
}

// The number of modulus 1 that points the same way, or 1 for 0.
template <class T>
__device__ T phase(T x) {
  if constexpr (!IS_COMPLEX<T>) return x < 0 ? -1 : 1;
  const T scaled = times(x, 1 / scale_of(larger_part(x)));
  return is_zero(x) ? from_real<T>(1) : times(scaled, 1 / sqrt(abs2(scaled)));
}

template <class R> __device__ R reciprocal(R x) { return 1 / x; }
template <class R>
__device__ Complex<R> reciprocal(Complex<R> x) {
  const R down = 1 / scale_of(larger_part(x));
  x = times(x, down);
  return times(times(conj(x), 1 / abs2(x)), down);
}

// Two to the power of the exponent for this precision.
template <class R, int SINGLE, int DOUBLE>
constexpr R POWER = R(__builtin_bit_cast(f64, u64((sizeof(R) == 8 ? DOUBLE : SINGLE) + 1023) << 52));
template <class R> constexpr R LEAST_NORMAL = POWER<R, -126, -1022>;

// The exponent and first digits of a magnitude, as a word that is ordered as the magnitudes are, and back.
__device__ inline u32 leading_bits(f64 x) { return __double2hiint(x); }
__device__ inline u32 leading_bits(f32 x) { return __float_as_uint(x); }
template <class R>
__device__ R from_leading_bits(u32 bits) { return sizeof(R) == 8 ? R(__hiloint2double(bits, 0)) : R(__uint_as_float(bits)); }

// The reciprocal of a number that is well within range, without the tests that `1 / x` makes for others.
__device__ __forceinline__ f32 ordinary_reciprocal(f32 x) {
  f32 guess;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(guess) : "f"(x));
  return fma(guess, fma(-x, guess, 1.0f), guess);
}
__device__ __forceinline__ f64 ordinary_reciprocal(f64 x) {
  f64 guess;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(x));
  const f64 error = fma(-x, guess, 1.0);
  guess = fma(guess, fma(error, error, error), guess);
  return fma(guess, fma(-x, guess, 1.0), guess);
}
template <class R> __device__ Complex<R> ordinary_reciprocal(Complex<R> x) { return reciprocal(x); }

// The same for 1 / sqrt(x).
__device__ __forceinline__ f32 ordinary_reciprocal_root(f32 x) {
  f32 guess;
  asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(guess) : "f"(x));
  return fma(guess / 2, fma(-x * guess, guess, 1.0f), guess);
}
__device__ __forceinline__ f64 ordinary_reciprocal_root(f64 x) { return rsqrt(x); }

// A number of any size, ready to divide others. A quotient overflows only if its true value does.
template <class T>
struct Divisor {
  using R = Real<T>;
  // The power of two that gives it a normal reciprocal.
  R shift;
  T inverse;

  __device__ __forceinline__ explicit Divisor(T x)
      : shift(abs1(x) < POWER<R, -120, -1000> ? POWER<R, 32, 64> : abs1(x) < POWER<R, 120, 1000> ? 1 : POWER<R, -32, -64>),
        inverse(ordinary_reciprocal(times(x, shift))) {}

  template <class X>
  __device__ __forceinline__ X divide(X x) const {
    if constexpr (IS_COMPLEX<T>) return times(x, shift) * inverse;
    else return times(times(x, shift), inverse);
  }
};

}  // namespace teamblas::detail
