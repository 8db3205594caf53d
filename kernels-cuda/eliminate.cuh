// Gaussian elimination, in three forms: in registers, by panels, and in memory. Each entry sees the same
// operations in the same order in all, so equal rows stay equal.
//
// In each, every member calls on_pivot(k, row) once pivot k, which was in that row, is at (k, k).
#pragma once
#include "pivot.cuh"

namespace teamblas::detail {

// Beyond this many columns, code for each step would outgrow the instruction cache. `solvers --backend cuda`.
constexpr int UNROLLED_COLS = 32;

// Panels are faster where a row takes more bytes than this. `PANEL_ROW_BYTES` in src/backend/cuda/routines/arrange.rs mirrors it.
constexpr int PANEL_ROW_BYTES = 144;
// The columns of a panel.
constexpr int PANEL = 8;

template <class Team, class T, int M, int N, class A, class OnPivot>
__device__ __forceinline__ void eliminate_in_registers(const Team& team, bool pivoting, const A& a, Rows<Team, T, M, N> own, const OnPivot& on_pivot) {
#pragma unroll
  for (int k = 0; k < (M < N ? M : N); k++) {
    if (k >= min(a.rows, a.cols)) break;
    const int chosen = pivoting ? own.choose(team, k, k) : k;
    own.promote(team, k, chosen, a, k);
    const Divisor<T> pivot(nonzero(a.at(k, k)));
    on_pivot(k, chosen);
    // A row that has been a pivot has no more use for these columns, so it needs no exception.
#pragma unroll
    for (auto& row : own.entries) row[k] = pivot.divide(row[k]);
#pragma unroll
    for (int j = k + 1; j < N; j++) {
      const T top = j < own.cols ? a.at(k, j) : T{};
#pragma unroll
      for (auto& row : own.entries) row[j] = mul_add(-row[k], top, row[j]);
    }
  }
#pragma unroll
  for (int r = 0; r < own.COUNT; r++)
#pragma unroll
    for (int j = 0; j < N; j++)
      if (j < own.positions[r] && j < own.cols) a.at(own.positions[r], j) = own.entries[r][j];
  team.barrier();
}

template <class A>
struct Negated {
  A a;
  int rows = a.rows, cols = a.cols;
  __device__ auto get(int i, int j) const { return -a.at(i, j); }
};

// c -= a * b, a step of k at a time.
template <class Team, class A>
__device__ __forceinline__ void subtract_product(const Team& team, const A& a, const A& b, const A& c) {
  using T = typename A::Value;
  using Tile = typename ChooseTile<ON_TENSOR_CORES<T, Team>, T, 2, 2>::Type;
#pragma unroll 1
  for (int index = team.rank / Tile::THREADS; index < Tile::count(c.rows, c.cols); index += Team::size / Tile::THREADS) {
    Tile tile(index, c.rows, c.cols);
    each_sum(tile, c, [](T& sum, T& entry) { sum = entry; });
    tile.add_product(Negated<A>{a}, b.conj(b.conjugated));
    each_sum(tile, c, [](T& sum, T& entry) { entry = sum; });
  }
  team.barrier();
}

// Takes `width` steps from `first`, where at most M rows are left. One warp factors their columns in its registers.
template <int M, class Team, class A, class OnPivot>
__device__ __forceinline__ void eliminate_panel(const Team& team, bool pivoting, const A& a, int first, int width, const OnPivot& on_pivot) {
  using T = typename A::Value;
  const A panel = a.part(first, first, a.rows - first, width);
  __builtin_assume(panel.rows >= width);
  struct { u32 words[PANEL / 4]; } choices{};
  if (Team::size == 32 || team.rank < 32) {
    const typename Team::Warp warp(0);
    const Rows<typename Team::Warp, T, M, PANEL> own(warp, panel, width);
    eliminate_in_registers(warp, pivoting, panel, own, [&](int k, int row) { choices.words[k / 4] += row << k % 4 * 8; });
  }
  if constexpr (Team::size > 32) choices = team.broadcast(0, choices);
  const auto chosen = [&](int k) { return first + int(choices.words[k / 4] >> k % 4 * 8 & 255); };
  const auto each_step = [&](const auto& body) {
#pragma unroll
    for (int k = 0; k < PANEL; k++)
      if (k < width) body(k);
  };
  each_step([&](int k) { on_pivot(first + k, chosen(k)); });

  // A member exchanges the rows in one of the other columns, and to the right it also solves for U.
#pragma unroll 1
  for (int other = team.rank; other < a.cols - width; other += Team::size) {
    const int j = other < first ? other : other + width;
    T top[PANEL] = {};
    each_step([&](int k) { top[k] = a.at(chosen(k), j), a.at(chosen(k), j) = a.at(first + k, j); });
    if (other >= first)
      each_step([&](int i) { each_step([&](int k) { if (k < i) top[i] = mul_add(-panel.at(i, k), top[k], top[i]); }); });
    each_step([&](int k) { a.at(first + k, j) = top[k]; });
  }
  team.barrier();
  // After a narrower panel no rows or no columns are left.
  const A rest = a.from(first + PANEL, first + PANEL);
  if (width == PANEL) subtract_product(team, panel.from(PANEL, 0), a.part(first, first + PANEL, PANEL, rest.cols), rest);
}

// The panels from `first` to `end`. Each time that half the rows are done, they get shorter code.
template <int M, class Team, class A, class OnPivot>
__device__ __forceinline__ void eliminate_panels(const Team& team, bool pivoting, const A& a, int first, int end, const OnPivot& on_pivot) {
  constexpr int LATER = div_ceil(M, 32) / 2 * 32;
#pragma unroll 1
  for (; first < end && a.rows - first > LATER; first += PANEL) eliminate_panel<M>(team, pivoting, a, first, PANEL, on_pivot);
  if constexpr (LATER > 0) eliminate_panels<LATER>(team, pivoting, a, first, end, on_pivot);
}

template <class Team, class A, class OnPivot>
__device__ __forceinline__ void eliminate_in_memory(const Team& team, bool pivoting, const A& a, const OnPivot& on_pivot) {
  for (int k = 0; k < min(a.rows, a.cols); k++) {
    on_pivot(k, pivoting ? promote(team, k, a) : k);
    const Divisor<typename A::Value> pivot(nonzero(a.at(k, k)));
    const A below = a.from(k + 1, k).column(0), rest = a.from(k + 1, k + 1);
    fill(team, below, [&](int i, int) { return pivot.divide(below.at(i, 0)); });
    fill(team, rest, [&](int i, int j) { return mul_add(-below.at(i, 0), a.at(k, k + 1 + j), rest.at(i, j)); });
  }
}

// For a matrix of at most M x N with room for N columns. 0 stands for any size.
template <int M, int N, class Team, class A, class OnPivot>
__device__ __forceinline__ void eliminate(const Team& team, bool pivoting, const A& a, const OnPivot& on_pivot) {
  using T = typename A::Value;
  constexpr bool FITS = N <= UNROLLED_COLS && FITS_REGISTERS<Team, T, M, N>;
  constexpr bool PANELS_FIT = Team::size % 32 == 0 && N > 0 && M > 0 && M <= MOST_ROWS && div_ceil(M, 32) * PANEL * sizeof(T) <= REGISTER_BYTES;
  if constexpr (PANELS_FIT && (!FITS || N * sizeof(T) > PANEL_ROW_BYTES)) {
    const int steps = min(a.rows, a.cols), whole = steps / PANEL * PANEL;
    eliminate_panels<M>(team, pivoting, a, 0, whole, on_pivot);
    if (whole < steps) eliminate_panel<M>(team, pivoting, a, whole, steps - whole, on_pivot);
  } else if constexpr (FITS) {
    eliminate_in_registers(team, pivoting, a, Rows<Team, T, M, N>(team, a), on_pivot);
  } else {
    eliminate_in_memory(team, pivoting, a, on_pivot);
  }
}

}  // namespace teamblas::detail
