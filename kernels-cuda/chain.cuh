// What the kernel of a chain is made of. A block is one team, and takes a group of items. `R` is the chain's real
// type, and entry `e` of an item counts real numbers in row-major order: two for each complex number.
#pragma once
#include "teamblas.cuh"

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

// The real or the imaginary part of a number.
template <class R> __device__ R& part(R& x, int) { return x; }
template <class R> __device__ R& part(Complex<R>& x, int which) { return which == 0 ? x.re : x.im; }

// The ports that lie in memory. Their strides count numbers of PARTS reals.
template <class R, int LEN>
struct Packed {
  R* data;
  __device__ R& at(i64 item, unsigned e) const { return data[item * LEN + e]; }
};

template <class R, int PARTS, int... EXTENTS>
struct Strided {
  R* data;
  i64 inner_len, outer_step, inner_step, strides[sizeof...(EXTENTS) + 1];

  __device__ R& at(i64 item, unsigned e) const {
    i64 offset = inner_len == 1 ? item * outer_step : item / inner_len * outer_step + item % inner_len * inner_step;
    constexpr unsigned extents[] = {EXTENTS..., 1};
    unsigned rest = e / PARTS;
#pragma unroll
    for (int axis = int(sizeof...(EXTENTS)) - 1; axis >= 0; axis--) {
      offset += rest % extents[axis] * strides[axis];
      rest /= extents[axis];
    }
    return data[offset * PARTS + e % PARTS];
  }
};

template <class R, int PARTS, int ENTRIES>
struct Indexed {
  R* data;
  i64 stride;
  const u32* indices;
  __device__ R& at(i64 item, unsigned e) const { return data[__ldg(indices + item * ENTRIES + e / PARTS) * stride * PARTS + e % PARTS]; }
  __device__ void put(i64 item, unsigned e, R value) const { atomicAdd(&at(item, e), value); }
};

// The ports that are computed.
template <class Port>
struct Conjugated {
  Port port;
  __device__ auto get(i64 item, unsigned e) const { return e % 2 == 0 ? port.at(item, e) : -port.at(item, e); }
};

template <class T>
struct Number {
  T value;
  __device__ auto get(i64, unsigned e) const {
    T own = value;
    return part(own, e);
  }
};

template <class R>
struct Position {
  __device__ R get(i64 item, unsigned) const { return R(f64(item)); }
};

struct Failures {
  u32* codes;
  u64 run;
  __device__ void put(i64 item, unsigned, auto code) const { detail::report(codes, run, item, Status{u32(code)}); }
};

__device__ __forceinline__ auto get(const auto& port, i64 item, unsigned e) {
  if constexpr (requires { port.get(item, e); }) return port.get(item, e);
  else return port.at(item, e);
}

__device__ __forceinline__ void put(const auto& port, i64 item, unsigned e, auto value) {
  if constexpr (requires { port.put(item, e, value); }) port.put(item, e, value);
  else port.at(item, e) = value;
}

template <class Port> constexpr bool IS_PACKED = false;
template <class R, int LEN> constexpr bool IS_PACKED<Packed<R, LEN>> = true;

// Where a group's items of LEN entries lie in a buffer: STEP apart, with gaps after each row and each plane.
template <int LEN, int STEP, int ROW, int ROW_GAP, int PLANE, int PLANE_GAP>
struct Spacing {
  static constexpr unsigned len = LEN;
  static constexpr bool is_packed = STEP == LEN;
  __device__ static unsigned place(unsigned e) {
    const unsigned own = e % LEN;
    return is_packed ? e : e / LEN * STEP + own + own / ROW * ROW_GAP + own / PLANE * PLANE_GAP;
  }
};

// Starts to copy `count` items, from item `first` on. The buffer is in shared memory if IS_SHARED.
template <class Spacing, bool IS_SHARED, class Team, class R, class Port>
__device__ __forceinline__ void start_read(const Team& team, R* buffer, const Port& port, i64 first, int count) {
  constexpr unsigned WIDTH = sizeof(Chunk) / sizeof(R), LEN = Spacing::len;
  unsigned len = count * LEN, in_chunks = 0;
  if constexpr (IS_SHARED && IS_PACKED<Port> && Spacing::is_packed) {
    const R* run = &port.at(first, 0);
    in_chunks = u64(run) % sizeof(Chunk) == 0 ? len / WIDTH * WIDTH : 0;
#pragma unroll 4
    for (unsigned e = team.rank * WIDTH; e < in_chunks; e += Team::size * WIDTH) start_copy((Chunk*)(buffer + e), (const Chunk*)(run + e));
  }
#pragma unroll 4
  for (unsigned e = in_chunks + team.rank; e < len; e += Team::size) {
    if constexpr (IS_SHARED && IS_PACKED<Port>) start_copy(buffer + Spacing::place(e), &port.at(first, e));
    else if constexpr (IS_SHARED && requires { port.at(first, e); }) start_copy(buffer + Spacing::place(e), &port.at(first + e / LEN, e % LEN));
    else buffer[Spacing::place(e)] = get(port, first + e / LEN, e % LEN);
  }
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

// Waits until this thread has no more than LATER reads under way. A barrier must follow.
template <int LATER>
__device__ __forceinline__ void finish_reads() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_group %0;" ::"n"(LATER) : "memory");
#endif
}

template <class Spacing, class Team, class R, class Port>
__device__ __forceinline__ void write(const Team& team, const R* buffer, const Port& port, i64 first, int count) {
#pragma unroll 4
  for (unsigned e = team.rank; e < count * Spacing::len; e += Team::size) {
    if constexpr (IS_PACKED<Port>) port.at(first, e) = buffer[Spacing::place(e)];
    else put(port, first + e / Spacing::len, e % Spacing::len, buffer[Spacing::place(e)]);
  }
}

// Divides `rest` by `len` and gives the remainder. `inverse` is 2^64 / len, rounded up.
__device__ inline u32 split_off(u32& rest, u32 len, u64 inverse) {
  const u32 whole = rest;
  rest = __umul64hi(whole, inverse);
  return whole - rest * len;
}

}  // namespace teamblas::chain
