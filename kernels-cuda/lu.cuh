// LU, and solves from its factors.
#pragma once
#include "pivot.cuh"
#include "triangular.cuh"

namespace teamblas::detail {

// For a matrix of at most M x N with room for N columns. Every member calls on_pivot(k, row, pivot).
template <int M, int N, class Team, class A, class OnPivot>
__device__ __forceinline__ Status eliminate(const Team& team, bool pivoting, const A& a, const OnPivot& on_pivot) {
  using T = typename A::Value;
  const int steps = min(a.rows, a.cols);
  Status status;
  if constexpr (FITS_REGISTERS<Team, T, M, N>) {
    Rows<Team, T, M, N> own(team, a);
#pragma unroll
    for (int k = 0; k < (M < N ? M : N); k++) {
      if (k >= steps) break;
      const int chosen = own.promote(team, pivoting, k, k, a);
      const T pivot = a.at(k, k), inverse = accept(pivot, k, status);
      on_pivot(k, chosen, pivot);
      // A row that has been a pivot has no more use for these columns, so it needs no exception.
#pragma unroll
      for (auto& row : own.entries) row[k] = row[k] * inverse;
#pragma unroll
      for (int j = k + 1; j < N; j++) {
        const T top = a.at(k, j);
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
  } else {
    for (int k = 0; k < steps; k++) {
      const int chosen = pivoting ? promote(team, k, a) : k;
      const T pivot = a.at(k, k), inverse = accept(pivot, k, status);
      on_pivot(k, chosen, pivot);
      const A below = a.from(k + 1, k).column(0), rest = a.from(k + 1, k + 1);
      fill(team, below, [&](int i, int) { return below.at(i, 0) * inverse; });
      fill(team, rest, [&](int i, int j) { return mul_add(-below.at(i, 0), a.at(k, k + 1 + j), rest.at(i, j)); });
    }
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
