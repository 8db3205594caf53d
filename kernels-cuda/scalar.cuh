// The four scalar types and the arithmetic that generic code needs on them.
#pragma once

namespace teamblas {

// Laid out like Rust's `Complex<Real>`, and aligned so that one instruction moves it.
template <class Real>
struct alignas(2 * sizeof(Real)) Complex {
  Real re, im;
};

using i32 = int;
using i64 = long long;
using u8 = unsigned char;
using u32 = unsigned;
using u64 = unsigned long long;
using f32 = float;
using f64 = double;
using c32 = Complex<float>;
using c64 = Complex<double>;

// A real number as any scalar type. NVRTC 13.0 leaves the imaginary part of `T{x}` undefined in an arm of `?:`.
template <class T, class R>
__device__ T from_real(R x) {
  if constexpr (requires(T z) { z.im; }) return {decltype(T::re)(x), 0};
  else return T(x);
}

template <class R> __device__ R conj(R x) { return x; }
template <class R> __device__ Complex<R> conj(Complex<R> x) { return {x.re, -x.im}; }

template <class R> __device__ bool is_zero(R x) { return x == 0; }
template <class R> __device__ bool is_zero(Complex<R> x) { return x.re == 0 && x.im == 0; }

template <class R> __device__ bool operator==(Complex<R> x, Complex<R> y) { return x.re == y.re && x.im == y.im; }
template <class R> __device__ Complex<R> operator-(Complex<R> x) { return {-x.re, -x.im}; }
template <class R> __device__ Complex<R> operator+(Complex<R> x, Complex<R> y) { return {x.re + y.re, x.im + y.im}; }
template <class R> __device__ Complex<R> operator-(Complex<R> x, Complex<R> y) { return {x.re - y.re, x.im - y.im}; }

// x * y, which the compiler may not fuse with a sum that follows.
__device__ inline f32 rounded_product(f32 x, f32 y) { return __fmul_rn(x, y); }
__device__ inline f64 rounded_product(f64 x, f64 y) { return __dmul_rn(x, y); }
template <class R>
__device__ Complex<R> rounded_product(Complex<R> x, Complex<R> y) {
  return {rounded_product(x.re, y.re) - rounded_product(x.im, y.im), rounded_product(x.re, y.im) + rounded_product(x.im, y.re)};
}

namespace detail {
// A normal power of two near `x`, by which it can be divided exactly.
__device__ inline f64 scale_of(f64 x) { return __hiloint2double(max(__double2hiint(x) & 0x7ff00000, 0x100000), 0); }
__device__ inline f32 scale_of(f32 x) { return __int_as_float(max(__float_as_int(x) & 0x7f800000, 0x800000)); }
}  // namespace detail

// The usual formula, on numbers scaled by powers of two. `quotient` in src/scalar.rs mirrors it.
template <class R>
__device__ Complex<R> operator/(Complex<R> x, Complex<R> y) {
  constexpr bool IS_DOUBLE = sizeof(R) == 8;
  constexpr R HUGE_SIZE = R(IS_DOUBLE ? 0x1p1021 : 0x1p125), TINY_SIZE = R(IS_DOUBLE ? 0x1p-918 : 0x1p-80), ROOM = R(IS_DOUBLE ? 0x1p-104 : 0x1p-46);
  const auto scaled = [](Complex<R> z, R factor) { return Complex<R>{rounded_product(z.re, factor), rounded_product(z.im, factor)}; };
  const R size = fmax(fabs(x.re), fabs(x.im)), down = 1 / detail::scale_of(fmax(fabs(y.re), fabs(y.im)));
  const R shift = size >= HUGE_SIZE ? R(0.125) : size < TINY_SIZE ? 1 / ROOM : 1, back = size >= HUGE_SIZE ? 8 : size < TINY_SIZE ? ROOM : 1;
  y = scaled(y, down);
  const Complex<R> product = rounded_product(scaled(x, shift), conj(y));
  const R norm = rounded_product(y, conj(y)).re;
  return scaled(scaled({product.re / norm, product.im / norm}, down), back);
}

template <class R>
__device__ Complex<R> operator*(Complex<R> x, Complex<R> y) {
  return {x.re * y.re - x.im * y.im, x.re * y.im + x.im * y.re};
}

// x * y + z
template <class R> __device__ R mul_add(R x, R y, R z) { return fma(x, y, z); }
template <class R>
__device__ Complex<R> mul_add(Complex<R> x, Complex<R> y, Complex<R> z) {
  return {fma(-x.im, y.im, fma(x.re, y.re, z.re)), fma(x.im, y.re, fma(x.re, y.im, z.im))};
}

// A number of any type, from the bytes that the host passed.
template <class T>
__device__ T from_words(u64 low, u64 high) {
  const u64 words[] = {low, high};
  T x;
  memcpy(&x, words, sizeof(T));
  return x;
}

// To and from double precision. The host passes alpha and beta as c64, which holds each of the four exactly.
template <class R> __device__ f64 widen(R x) { return x; }
template <class R> __device__ c64 widen(Complex<R> x) { return {x.re, x.im}; }
template <class R> __device__ void narrow(f64 wide, R& x) { x = R(wide); }
template <class R> __device__ void narrow(c64 wide, R& x) { x = R(wide.re); }
template <class R> __device__ void narrow(c64 wide, Complex<R>& x) { x = {R(wide.re), R(wide.im)}; }

template <class T, class Wide>
__device__ T narrow(Wide wide) {
  T x;
  narrow(wide, x);
  return x;
}

}  // namespace teamblas
