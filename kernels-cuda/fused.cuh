// What the kernel of a fused chain is made of. A block is one team, and takes a group of items.
#pragma once
#include "teamblas.cuh"

namespace teamblas {

// Three ways to find entry `e`, in row-major order, of an item of an argument.
template <class T, int SIZE>
struct Packed {
  T* data;
  __device__ T& at(i64 item, unsigned e) const { return data[item * SIZE + e]; }
};

template <class T, int... EXTENTS>
struct Strided {
  T* data;
  i64 inner_len, outer_step, inner_step, strides[sizeof...(EXTENTS) + 1];

  __device__ T& at(i64 item, unsigned e) const {
    i64 offset = inner_len == 1 ? item * outer_step : item / inner_len * outer_step + item % inner_len * inner_step;
    constexpr unsigned extents[] = {EXTENTS..., 1};
#pragma unroll
    for (int axis = int(sizeof...(EXTENTS)) - 1; axis >= 0; axis--) {
      offset += e % extents[axis] * strides[axis];
      e /= extents[axis];
    }
    return data[offset];
  }
};

template <class T, int SIZE>
struct Indexed {
  T* data;
  i64 stride;
  const u32* indices;
  __device__ T& at(i64 item, unsigned e) const { return data[__ldg(indices + item * SIZE + e) * stride]; }
};

// Starts to copy `count` items of SIZE entries, from item `first` on. `finish_copies` waits for them.
template <int SIZE, bool CONJUGATED, class Team, class T, class Source>
__device__ __forceinline__ void start_load(const Team& team, T* target, const Source& source, i64 first, int count) {
  constexpr unsigned WIDTH = sizeof(Chunk) / sizeof(T);
  unsigned len = count * SIZE, in_chunks = 0;
  if constexpr (!CONJUGATED && sizeof(Source) == sizeof(Packed<T, SIZE>)) {
    const T* run = &source.at(first, 0);
    in_chunks = u64(run) % sizeof(Chunk) == 0 ? len / WIDTH * WIDTH : 0;
#pragma unroll 4
    for (unsigned e = team.rank * WIDTH; e < in_chunks; e += Team::size * WIDTH) start_copy((Chunk*)(target + e), (const Chunk*)(run + e));
  }
#pragma unroll 4
  for (unsigned e = in_chunks + team.rank; e < len; e += Team::size) {
    const T& entry = source.at(first + e / SIZE, e % SIZE);
    if constexpr (CONJUGATED) target[e] = conj(entry);
    else start_copy(target + e, &entry);
  }
}

// One line of a contraction, in registers: K entries `line_step` apart, times a K x J matrix.
template <int J, int K, class T>
__device__ __forceinline__ ThreadTile<T, 1, J> multiply_line(const T* line, int line_step, const T* matrix, int row_step, int col_step) {
  ThreadTile<T, 1, J> tile(0, 1, J);
  // Once it is unrolled, each entry of a constant matrix is an operand of its multiply-add.
  tile.template add_product<(J * K <= 256 ? K : 4)>(Matrix<const T, int>{line, 1, K, 0, line_step},
                                                    Matrix<const T, int>{matrix, K, J, row_step, col_step});
  return tile;
}

// Divides `rest` by `len` and gives the remainder. `inverse` is 2^64 / len, rounded up.
__device__ inline u32 split_off(u32& rest, u32 len, u64 inverse) {
  const u32 whole = rest;
  rest = __umul64hi(whole, inverse);
  return whole - rest * len;
}

template <class R> __device__ void add_atomically(R& target, R value) { atomicAdd(&target, value); }
template <class R>
__device__ void add_atomically(Complex<R>& target, Complex<R> value) {
  atomicAdd(&target.re, value.re);
  atomicAdd(&target.im, value.im);
}

}  // namespace teamblas
