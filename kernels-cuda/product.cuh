// A team's product of two matrices, with weights between them or without, and that of one with its own transpose.
#pragma once
#include "block.cuh"

namespace teamblas::detail {

// A matrix whose columns run over points, and within each point over dimensions.
template <class T>
struct Sampled {
  const T* data;
  int rows, cols, dimensions;
  i64 strides[3];
  bool conjugated;

  __device__ T get(int i, int k) const {
    const T x = data[i * strides[0] + k / dimensions * strides[1] + k % dimensions * strides[2]];
    return conjugated ? conj(x) : x;
  }
};

// diag(weights) * b', where `weights` has no rows if they are all 1.
template <class B, class Weights>
struct WeightedTranspose {
  B b;
  Weights weights;
  int dimensions, rows = b.cols, cols = b.rows;

  __device__ auto get(int k, int j) const { return weights.rows > 0 ? weights.get(k / dimensions, 0) * b.get(j, k) : b.get(j, k); }
};

// c = alpha * a * b + beta * c, in tiles that suit M x N x K. With beta = 0, c is not read; with
// alpha = 0, nor are a and b. SPREAD is that of a `WarpTile`.
template <int M, int N, int K, int SPREAD = 1, class Team, class T, class A, class B, class C>
__device__ __forceinline__ void multiply(const Team& team, T alpha, const A& a, const B& b, T beta, const C& c) {
  constexpr bool TENSOR = ON_TENSOR_CORES<T, Team> && M > 12 && N > 12 && K >= 8;
  constexpr int SHARE = div_ceil(M * N, Team::size), SIDE = TENSOR ? 2 : SHARE >= 16 && sizeof(T) <= 8 ? 4 : SHARE >= 4 ? 2 : 1;
  // A warp with enough to do takes tiles twice as tall. `solvers integrate --backend cuda`.
  constexpr int TALL = TENSOR && SHARE >= 16 && M > 24 ? 2 * SIDE : SIDE;
  if (a.cols == 0 || is_zero(alpha)) {
    each_entry(team, c.rows, c.cols, [&](int i, int j) { c.at(i, j) = is_zero(beta) ? beta : beta * c.at(i, j); });
  } else if constexpr (M * N > 0) {
    gemm_share<typename ChooseTile<TENSOR, T, (M < TALL ? M : TALL), (N < SIDE ? N : SIDE), SPREAD>::Type>(team.rank, Team::size, alpha, a, b, beta, c);
  }
  team.barrier();
}

// c = alpha * a * diag(weights) * b' + beta * c
template <int M, int N, int K, class Team, class T, class A, class Weights, class B, class C>
__device__ __forceinline__ void integrate(const Team& team, T alpha, const A& a, const Weights& weights, int dimensions, const B& b, T beta, const C& c) {
  // This spread suits the odd pitches of a batch in shared memory.
  multiply<M, N, K, 4>(team, alpha, a, WeightedTranspose<B, Weights>{b, weights, max(dimensions, 1)}, beta, c);
}

// c = alpha * a * aᵀ + beta * c on the lower triangle, or the same with the adjoint, by the rules of `multiply`.
template <class Team, class T, class A, class C>
__device__ __forceinline__ void syrk(const Team& team, bool hermitian, T alpha, const A& a, T beta, const C& c) {
  const A mirror = a.conj(hermitian);
  const int n = c.rows, tiles = (n + 1) / 2;
  const auto put = [&](int i, int j, T sum) {
    const auto entry = [&](T x) { return hermitian && i == j ? from_real<T>(re(x)) : x; };
    if (j <= i && i < n) c.at(i, j) = entry(mul_add(alpha, sum, is_zero(beta) ? T{} : beta * entry(c.at(i, j))));
  };
  if constexpr (ON_TENSOR_CORES<T, Team>) {
    using Tile = WarpTile<T, 2, 2, 4>;
    for (int index = team.rank / 32; index < Tile::count(n, n); index += Team::size / 32) {
      Tile tile(index, n, n);
      if (tile.left > tile.top) continue;
      if (!is_zero(alpha)) tile.add_product(a, mirror.t());
#pragma unroll
      for (int e = 0; e < 8; e++) put(tile.row(e % 2), tile.col(e / 2), tile.sums[e % 2][e / 2]);
    }
  } else {
    // Each row of 2 x 2 tiles shares a line of a rectangle with the row that is as far from the other end.
    each_entry(team, (tiles + 1) / 2, tiles + 1, [&](int line, int place) {
      const bool is_own = place <= line;
      if (!is_own && 2 * line + 1 == tiles) return;
      const int top = 2 * (is_own ? line : tiles - 1 - line), left = 2 * (is_own ? place : place - line - 1);
      T sums[4] = {};
      for (int k = 0; k < (is_zero(alpha) ? 0 : a.cols); k++)
#pragma unroll
        for (int e = 0; e < 4; e++) sums[e] = mul_add(a.get(min(top + e / 2, n - 1), k), mirror.get(min(left + e % 2, n - 1), k), sums[e]);
#pragma unroll
      for (int e = 0; e < 4; e++) put(top + e / 2, left + e % 2, sums[e]);
    });
  }
  team.barrier();
}

}  // namespace teamblas::detail
