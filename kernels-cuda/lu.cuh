// LU, and solves from its factors.
#pragma once
#include "pivot.cuh"
#include "triangular.cuh"

namespace teamblas::detail {

// Beyond this many columns, code for each step would outgrow the instruction cache. `solvers --backend cuda`.
constexpr int UNROLLED_COLS = 32;

// The three forms of `eliminate` give the same bits. on_pivot(k, row) gives the reciprocal of pivot k.
template <class Team, class T, int M, int N, class A, class OnPivot>
__device__ __forceinline__ void eliminate_unrolled(const Team& team, bool pivoting, const A& a, Rows<Team, T, M, N>& own, const OnPivot& on_pivot) {
#pragma unroll
  for (int k = 0; k < (M < N ? M : N); k++) {
    if (k >= min(a.rows, a.cols)) break;
    const int chosen = pivoting ? own.choose(team, k, k) : k;
    own.promote(team, k, chosen, a, [&](int j) { return j >= k; });
    const auto inverse = on_pivot(k, chosen);
    // A row that has been a pivot has no more use for these columns, so it needs no exception.
#pragma unroll
    for (auto& row : own.entries) row[k] = row[k] * inverse;
#pragma unroll
    for (int j = k + 1; j < N; j++) {
      const auto top = a.at(k, j);
#pragma unroll
      for (auto& row : own.entries) row[j] = mul_add(-row[k], top, row[j]);
    }
  }
#pragma unroll
  for (int r = 0; r < own.COUNT; r++)
#pragma unroll
    for (int j = 0; j < N; j++)
      if (j < own.positions[r]) a.at(own.positions[r], j) = own.entries[r][j];
  team.barrier();
}

// The steps from START on. The registers hold the columns from `first`, and shift as it moves, so that one
// copy of the code serves a whole stage. L goes straight to memory.
template <int START, class Team, class T, int M, int N, class A, class OnPivot>
__device__ __forceinline__ void eliminate_in_stages(const Team& team, bool pivoting, const A& a, Rows<Team, T, M, N>& own, const OnPivot& on_pivot) {
  // Shifting by 16 bytes keeps the rows aligned for wide loads.
  constexpr int STAGE = 8, SHIFT = 16 / sizeof(T), WIDTH = N - START;
  const int steps = min(a.rows, a.cols);
#pragma unroll 1
  for (int first = START; first < min(START + STAGE, steps); first += SHIFT) {
    const A rest = a.from(0, first);
    // Only the last few columns need a test at run time.
    const auto exists = [&](int j) { return j < WIDTH && (j + STAGE - SHIFT < WIDTH || first + j < N); };
#pragma unroll
    for (int column = 0; column < (SHIFT < WIDTH ? SHIFT : WIDTH); column++) {
      const int k = first + column;
      if (k >= steps) break;
      // Within a warp, choosing does not wait for the last step's L.
      if (Team::size <= 32) team.barrier();
      const int chosen = pivoting ? own.choose(team, k, column) : k;
#pragma unroll 1
      for (int j = team.rank; pivoting && j < k; j += Team::size) exchange(a.at(k, j), a.at(chosen, j));
      own.promote(team, k, chosen, rest, [&](int j) { return j >= column && exists(j); });
      const T inverse = on_pivot(k, chosen);
#pragma unroll
      for (int r = 0; r < own.COUNT; r++) {
        own.entries[r][column] = own.entries[r][column] * inverse;
        if (own.positions[r] > k) a.at(own.positions[r], k) = own.entries[r][column];
      }
#pragma unroll
      for (int j = column + 1; j < WIDTH; j++) {
        const T top = exists(j) ? rest.at(k, j) : T{};
#pragma unroll
        for (auto& row : own.entries) row[j] = mul_add(-row[column], top, row[j]);
      }
    }
#pragma unroll
    for (auto& row : own.entries)
#pragma unroll
      for (int j = SHIFT; j < WIDTH; j++) row[j - SHIFT] = row[j];
  }
  if constexpr (START + STAGE < M && STAGE < WIDTH) eliminate_in_stages<START + STAGE>(team, pivoting, a, own, on_pivot);
  else team.barrier();
}

template <class Team, class A, class OnPivot>
__device__ __forceinline__ void eliminate_in_memory(const Team& team, bool pivoting, const A& a, const OnPivot& on_pivot) {
  for (int k = 0; k < min(a.rows, a.cols); k++) {
    const auto inverse = on_pivot(k, pivoting ? promote(team, k, a) : k);
    const A below = a.from(k + 1, k).column(0), rest = a.from(k + 1, k + 1);
    fill(team, below, [&](int i, int) { return below.at(i, 0) * inverse; });
    fill(team, rest, [&](int i, int j) { return mul_add(-below.at(i, 0), a.at(k, k + 1 + j), rest.at(i, j)); });
  }
}

// For a matrix of at most M x N with room for N columns. Every member calls on_pivot(k, row, pivot).
template <int M, int N, class Team, class A, class OnPivot>
__device__ __forceinline__ Status eliminate(const Team& team, bool pivoting, const A& a, const OnPivot& on_pivot) {
  const int steps = min(a.rows, a.cols);
  Status status;
  const auto inverse_of = [&](int k, int chosen) {
    const auto pivot = a.at(k, k);
    on_pivot(k, chosen, pivot);
    return accept(pivot, k, status);
  };
  if constexpr (FITS_REGISTERS<Team, typename A::Value, M, N>) {
    Rows<Team, typename A::Value, M, N> own(team, a);
    if constexpr (N > UNROLLED_COLS) eliminate_in_stages<0>(team, pivoting, a, own, inverse_of);
    else eliminate_unrolled(team, pivoting, a, own, inverse_of);
  } else {
    eliminate_in_memory(team, pivoting, a, inverse_of);
  }
  // An entry that is not finite spreads down and to the right, so it reaches a pivot or this edge.
  if (steps > 0 && a.rows != a.cols && !check_finite(team, a.from(steps - 1, steps - 1)).ok()) status.code = u32(Cause::non_finite);
  return status;
}

// Without pivoting, `pivots` has no rows.
template <int M, int N, class Team, class A, class Pivots>
__device__ __forceinline__ Status lu(const Team& team, bool pivoting, const A& a, const Pivots& pivots) {
  const Status status = eliminate<M, N>(team, pivoting, a, [&](int k, int row, auto) {
    if (pivoting && team.rank == 0) pivots.at(k, 0) = row;
  });
  team.barrier();
  return status;
}

template <class Team, class A, class Pivots, class B>
__device__ __forceinline__ Status lu_solve(const Team& team, bool transposed, const A& factors, const Pivots& pivots, const B& b) {
  using Pivot = typename Pivots::Value;
  const auto is_row = [&](Pivot pivot) { return pivot < Pivot(b.rows) && Pivot(u32(pivot)) == pivot; };
  const auto permute = [&] {
    for (int j = team.rank; j < b.cols; j += Team::size)
      for (int step = 0; step < pivots.rows; step++) {
        const int k = transposed ? pivots.rows - 1 - step : step;
        if (is_row(pivots.at(k, 0))) exchange(b.at(k, j), b.at(int(pivots.at(k, 0)), j));
      }
    team.barrier();
  };
  Status status = first_failure(team, pivots.rows, [&](int k, Status& own) { own.note(!is_row(pivots.at(k, 0)), Cause::bad_pivot); });
  status.note(check_diagonal(team, factors));
  if (!transposed) permute();
  substitute(team, false, !transposed, factors.t(transposed), b);
  substitute(team, true, transposed, factors.t(transposed), b);
  if (transposed) permute();
  status.note(check_finite(team, b));
  return status;
}

template <int N, class Team, class A, class Pivots, class B>
__device__ __forceinline__ Status solve(const Team& team, const A& a, const Pivots& pivots, const B& b) {
  Status status = lu<N, N>(team, true, a, pivots);
  status.note(lu_solve(team, false, a, pivots, b));
  return status;
}

}  // namespace teamblas::detail
