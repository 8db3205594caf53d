// LU, and solves from its factors.
#pragma once
#include "eliminate.cuh"
#include "triangular.cuh"

namespace teamblas::detail {

// The first pivot that is 0, unless any entry is not finite.
template <class Team, class A>
__device__ __forceinline__ Status check_factors(const Team& team, const A& a) {
  const int steps = min(a.rows, a.cols);
  constexpr u32 NON_FINITE = ~0u;
  u32 worst = 0;
  for (int k = team.rank; k < steps; k += Team::size) worst = max(worst, !is_finite(a.at(k, k)) ? NON_FINITE : is_zero(a.at(k, k)) ? steps - k : 0);
  // An entry that is not finite spreads down and to the right, so it reaches a pivot or this edge.
  if (steps > 0 && a.rows != a.cols && !check_finite(team, a.from(steps - 1, steps - 1)).ok()) worst = NON_FINITE;
  worst = team.largest(worst);
  Status status;
  status.note(worst == NON_FINITE, Cause::non_finite);
  status.note(worst > 0, Cause::singular, steps - worst);
  return status;
}

// Without pivoting, `pivots` has no rows.
template <int M, int N, class Team, class A, class Pivots>
__device__ __forceinline__ Status lu(const Team& team, bool pivoting, const A& a, const Pivots& pivots) {
  eliminate<M, N>(team, pivoting, a, [&](int k, int row) {
    if (pivoting && team.rank == 0) pivots.at(k, 0) = row;
  });
  const Status status = check_factors(team, a);
  team.barrier();
  return status;
}

template <class Team, class A, class Pivots, class B>
__device__ __forceinline__ Status lu_solve(const Team& team, bool transposed, const A& factors, const Pivots& pivots, const B& b) {
  const auto permute = [&] {
    for (int j = team.rank; j < b.cols; j += Team::size)
      for (int step = 0; step < pivots.rows; step++) {
        const int k = transposed ? pivots.rows - 1 - step : step;
        if (is_among(pivots.at(k, 0), 0, b.rows)) exchange(b.at(k, j), b.at(int(pivots.at(k, 0)), j));
      }
    team.barrier();
  };
  Status status = first_failure(team, pivots.rows, [&](int k, Status& own) { own.note(!is_among(pivots.at(k, 0), 0, b.rows), Cause::bad_pivot); });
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
