// The argument of every GEMM kernel. It mirrors `Args` in src/backend/cuda/gemm/mod.rs.
//
// Before this file is read, the host has defined SCALAR as f32, f64, c32 or c64, and LISTED: whether each operand
// starts as a table of its items' addresses.
#pragma once
#include "launch.cuh"
#include "matrix.cuh"

namespace teamblas {

using T = SCALAR;

// Positions in the arrays that hold something for each operand.
constexpr int A = 0, B = 1, C = 2;

// One loop of the product: its length, and how many elements A, B and C each move per turn.
struct Loop {
  i64 len, steps[3];
};

struct Args {
  c64 alpha, beta;
  T* first[3];
  Loop rows, cols, depth, items, outer;
  // The blocks of earlier launches, when one grid cannot hold them all.
  i64 blocks_before;

  __device__ i64 block() const { return blocks_before + blockIdx.x; }
  __device__ i64 count() const { return items.len * outer.len; }

  template <int X> __device__ i64 row_stride() const { return X == B ? depth.steps[X] : rows.steps[X]; }
  template <int X> __device__ i64 col_stride() const { return X == A ? depth.steps[X] : cols.steps[X]; }

  // The first element of an item of operand X. Unless NESTED, there must be one batch loop.
  template <int X, bool NESTED>
  __device__ T* item(i64 index) const {
    if constexpr (LISTED) {
      T* const own = reinterpret_cast<T* const*>(first[X])[index];
      __builtin_assume(__isGlobal(own));
      return own;
    }
    if (!NESTED) return first[X] + index * items.steps[X];
    return first[X] + index / items.len * outer.steps[X] + index % items.len * items.steps[X];
  }

  template <int X, bool CONJUGATED = false>
  __device__ Matrix<T, i64, CONJUGATED> matrix(T* data, int rows, int cols) const {
    return {data, rows, cols, row_stride<X>(), col_stride<X>()};
  }
};

}  // namespace teamblas
