// A tile of a product, held in registers: by one thread, or by a warp on the f64 tensor cores.
//
// Both kinds have the same interface. A tile is made from its index among the `count(m, n)` that
// cover m x n, adds any number of products to itself, and is then stored. Past the edges of A and B
// it rereads the last row or column, and it drops those results.
#pragma once
#include "matrix.cuh"

namespace teamblas {

__device__ constexpr int div_ceil(int x, int y) { return (x + y - 1) / y; }

// Calls body(sum, entry) for each of a tile's sums that has an entry in `c`.
template <class Tile, class C, class Body>
__device__ __forceinline__ void each_sum(Tile& tile, const C& c, const Body& body) {
#pragma unroll
  for (int j = 0; j < sizeof(tile.sums[0]) / sizeof(tile.sums[0][0]); j++)
#pragma unroll
    for (int i = 0; i < sizeof(tile.sums) / sizeof(tile.sums[0]); i++)
      if (tile.row(i) < c.rows && tile.col(j) < c.cols) body(tile.sums[i][j], c.at(tile.row(i), tile.col(j)));
}

// c = alpha * sums + beta * c, where sums[i][j] belongs at (tile.row(i), tile.col(j)).
// All loads come before any store, so that they are in flight together.
template <class Tile, class T, int ROWS, int COLS, class C>
__device__ __forceinline__ void update(const Tile& tile, T (&sums)[ROWS][COLS], T alpha, T beta, const C& c) {
#pragma unroll
  for (int j = 0; j < COLS; j++)
#pragma unroll
    for (int i = 0; i < ROWS; i++) sums[i][j] = alpha * sums[i][j];
  if (!is_zero(beta)) {
#pragma unroll
    for (int j = 0; j < COLS; j++)
#pragma unroll
      for (int i = 0; i < ROWS; i++) {
        // With the sum under the test too, it would be a branch that waits for the load.
        T old = from_real<T>(0);
        if (tile.row(i) < c.rows && tile.col(j) < c.cols) old = c.at(tile.row(i), tile.col(j));
        sums[i][j] = mul_add(beta, old, sums[i][j]);
      }
  }
#pragma unroll
  for (int j = 0; j < COLS; j++)
#pragma unroll
    for (int i = 0; i < ROWS; i++)
      if (tile.row(i) < c.rows && tile.col(j) < c.cols) c.at(tile.row(i), tile.col(j)) = sums[i][j];
}

// ROWS x COLS entries for one thread. Tiles interleave, so neighbouring threads hold neighbouring
// rows.
template <class T, int ROWS, int COLS>
struct ThreadTile {
  static constexpr int THREADS = 1;
  int down, across, first_row, first_col;
  T sums[ROWS][COLS] = {};

  __device__ static int count(int m, int n) { return div_ceil(m, ROWS) * div_ceil(n, COLS); }

  __device__ ThreadTile(unsigned index, int m, int n)
      : down(div_ceil(m, ROWS)), across(div_ceil(n, COLS)), first_row(index % down), first_col(index / down % across) {}

  __device__ int row(int i) const { return first_row + i * down; }
  __device__ int col(int j) const { return first_col + j * across; }

  template <int UNROLL = (ROWS * COLS * sizeof(T) > 128 ? 2 : 8), class A, class B>
  __device__ __forceinline__ void add_product(const A& a, const B& b) {
#pragma unroll UNROLL
    for (int l = 0; l < a.cols; l++) {
      T column[ROWS];
#pragma unroll
      for (int i = 0; i < ROWS; i++) column[i] = a.get(min(row(i), a.rows - 1), l);
#pragma unroll
      for (int j = 0; j < COLS; j++) {
        T factor = b.get(l, min(col(j), b.cols - 1));
#pragma unroll
        for (int i = 0; i < ROWS; i++) sums[i][j] = mul_add(column[i], factor, sums[i][j]);
      }
    }
  }

  template <class C>
  __device__ __forceinline__ void store(T alpha, T beta, const C& c) { update(*this, sums, alpha, beta, c); }
};

// ROWS x COLS blocks of 8 x 8 for one whole warp. Needs sm_80. The sums are in double precision for every T:
// these units are as fast as the f32 ones, and read far less of shared memory.
//
// In each block, lane 4 g + t holds the sums at row g and columns 2 t and 2 t + 1. For each four
// steps of k it supplies A(g, t) and B(t, g). Those four lie SPREAD apart. If that times the distance
// between lines is 4 more than a multiple of 8, the lanes read different banks with no padding.
template <class T, int ROWS, int COLS, int SPREAD>
struct WarpTile {
  static constexpr bool IS_COMPLEX = requires(T z) { z.im; };
  using Sum = decltype(widen(T{}));
  static constexpr int THREADS = 32;
  int top, left, g, t;
  Sum sums[ROWS][2 * COLS] = {};

  __device__ static int count(int m, int n) { return div_ceil(m, 8 * ROWS) * div_ceil(n, 8 * COLS); }

  __device__ WarpTile(unsigned index, int m, int n)
      : top(index % div_ceil(m, 8 * ROWS) * 8 * ROWS),
        left(index / div_ceil(m, 8 * ROWS) % div_ceil(n, 8 * COLS) * 8 * COLS),
        g(threadIdx.x % 32 / 4),
        t(threadIdx.x % 4) {}

  __device__ int row(int i) const { return top + 8 * i + g; }
  __device__ int col(int j) const { return left + 8 * (j / 2) + 2 * t + j % 2; }

  template <class A, class B>
  __device__ __forceinline__ void add_product(const A& a, const B& b) {
    const int whole = a.cols / (4 * SPREAD) * (4 * SPREAD);
#pragma unroll (SPREAD < 4 ? 4 / SPREAD : 1)
    for (int l = 0; l < whole; l += 4 * SPREAD) steps<SPREAD>(a, b, l);
    finish<SPREAD / 2>(a, b, whole);
  }

  template <class C>
  __device__ __forceinline__ void store(T alpha, T beta, const C& c) {
    T rounded[ROWS][2 * COLS];
#pragma unroll
    for (int i = 0; i < ROWS; i++)
#pragma unroll
      for (int j = 0; j < 2 * COLS; j++) rounded[i][j] = narrow<T>(sums[i][j]);
    update(*this, rounded, alpha, beta, c);
  }

 private:
  static constexpr int RE = 0, IM = 1;

  template <int PART>
  __device__ static f64& part(Sum& x) {
    if constexpr (!IS_COMPLEX) return x;
    else if constexpr (PART == RE) return x.re;
    else return x.im;
  }

  // Takes k from `l` to `l + 4 * COUNT`. Each lane supplies COUNT neighbouring values of it.
  template <int COUNT, class A, class B>
  __device__ __forceinline__ void steps(const A& a, const B& b, int l) {
#pragma unroll
    for (int turn = 0; turn < COUNT; turn++) step(a, b, l + COUNT * t + turn, true);
  }

  // Takes k from `l` on, where less than `8 * COUNT` of it is left, or less than 4.
  template <int COUNT, class A, class B>
  __device__ __forceinline__ void finish(const A& a, const B& b, int l) {
    if constexpr (COUNT > 0) {
      if (l + 4 * COUNT <= a.cols) steps<COUNT>(a, b, l), l += 4 * COUNT;
      finish<COUNT / 2>(a, b, l);
    } else if (l < a.cols) {
      step(a, b, l + t, l + t < a.cols);
    }
  }

  template <class A, class B>
  __device__ __forceinline__ void step(const A& a, const B& b, int l, bool within_k) {
    Sum column[ROWS];
#pragma unroll
    for (int i = 0; i < ROWS; i++) column[i] = widen(within_k ? a.get(min(row(i), a.rows - 1), l) : T{});
#pragma unroll
    for (int j = 0; j < COLS; j++) {
      Sum factor = widen(within_k ? b.get(l, min(left + 8 * j + g, b.cols - 1)) : T{});
      add<RE, RE>(j, column, part<RE>(factor));
      if constexpr (IS_COMPLEX) {
        add<IM, RE>(j, column, factor.im);
        add<RE, IM>(j, column, -factor.im);
        add<IM, IM>(j, column, factor.re);
      }
    }
  }

  // To part TO of the blocks of column j, adds part FROM of `column` times `factor`.
  template <int TO, int FROM>
  __device__ __forceinline__ void add(int j, Sum (&column)[ROWS], f64 factor) {
    // From sm_90, two blocks at once run twice as fast.
    constexpr int PAIRED = __CUDA_ARCH__ >= 900 ? ROWS / 2 * 2 : 0;
#if __CUDA_ARCH__ >= 900
#pragma unroll
    for (int i = 0; i < PAIRED; i += 2)
      asm volatile("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
          : "+d"(part<TO>(sums[i][2 * j])), "+d"(part<TO>(sums[i][2 * j + 1])),
            "+d"(part<TO>(sums[i + 1][2 * j])), "+d"(part<TO>(sums[i + 1][2 * j + 1]))
          : "d"(part<FROM>(column[i])), "d"(part<FROM>(column[i + 1])), "d"(factor));
#endif
#pragma unroll
    for (int i = PAIRED; i < ROWS; i++)
      asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
          : "+d"(part<TO>(sums[i][2 * j])), "+d"(part<TO>(sums[i][2 * j + 1]))
          : "d"(part<FROM>(column[i])), "d"(factor));
  }
};

// `Card::has_f64_tensor_cores` in src/backend/cuda/driver.rs mirrors it.
constexpr bool HAS_TENSOR_CORES = __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000;

// Whether a team's solvers multiply on them. In f64 alone they round as a thread does.
template <class T, class Team>
constexpr bool ON_TENSOR_CORES = HAS_TENSOR_CORES && sizeof(T) == 8 && !WarpTile<T, 1, 1, 1>::IS_COMPLEX && Team::size % 32 == 0;

// WarpTile if TENSOR, else ThreadTile.
template <bool TENSOR, class T, int ROWS, int COLS, int SPREAD = 1> struct ChooseTile { using Type = ThreadTile<T, ROWS, COLS>; };
template <class T, int ROWS, int COLS, int SPREAD> struct ChooseTile<true, T, ROWS, COLS, SPREAD> { using Type = WarpTile<T, ROWS, COLS, SPREAD>; };

// Member `rank` of `size` threads does its share of c = alpha * a * b + beta * c. It does not wait
// for the others. With warp tiles, the threads must be whole warps.
template <class Tile, class T, class A, class B, class C>
__device__ __forceinline__ void gemm_share(unsigned rank, unsigned size, T alpha, const A& a, const B& b, T beta, const C& c) {
#pragma unroll 1
  for (unsigned index = rank / Tile::THREADS; index < Tile::count(c.rows, c.cols); index += size / Tile::THREADS) {
    Tile tile(index, c.rows, c.cols);
    tile.add_product(a, b);
    tile.store(alpha, beta, c);
  }
}

}  // namespace teamblas
