// Finding the first column of a QR factorisation that depends on those before it to within rounding.
// src/backend/cpu/routines/dense/rank.rs explains the test, and makes the same one on the host.
#pragma once
#include "block.cuh"

namespace teamblas::detail {

// The most rows of one running sum in a reflection. `LEAF_ROWS` in src/backend/cpu/routines/dense/qr.rs mirrors it.
constexpr int LEAF_ROWS = 64;

// Given the size of a combination's terms from each row down to row k, bounds what the reflections carried to row k.
template <class Team, class A, class Sizes>
__device__ __forceinline__ auto size_in_last_rows(const Team& team, const A& factors, int k, Sizes& sizes) {
  using R = Real<typename A::Value>;
#pragma unroll 1
  for (int step = 0; step < k; step++) {
    const R size = sizes.get(team, step);
    R own = 0;
    for (int i = k + 1 + team.rank; i < factors.rows; i += Team::size) own += abs1(factors.at(i, step));
    R reach = team.parallel_reduce(Team::size, Sum{}, [&](int) { return own; });
    for (int i = k; i > step; i--) {
      reach = fmin(reach + abs1(factors.at(i, step)), R(1));
      if (i % Team::size == team.rank) sizes.at(i) = fmax(sizes.at(i), reach * size);
    }
  }
  return sizes.get(team, k);
}

template <int N, class Team, class A, class R>
__device__ __noinline__ Status check_each_column(const Team team, const A factors, R tolerance) {
  using T = typename A::Value;
  Spread<R, N, Team> lengths;
  Status status;
#pragma unroll 1
  for (int k = 0; k < N && team.any_in_step(status.ok()); k++) {
    const R own_length = norm(team, factors.part(0, k, k + 1, 1));
    lengths.set(team, k, own_length);
    // Back substitution, with each column of R scaled to length 1, finds the nearest combination.
    Spread<T, N, Team> terms;
    Spread<R, N, Team> sizes;
    R squares = 0, below = 0;
#pragma unroll 1
    for (int j = k; j >= 0; j--) {
      const Divisor<R> length(lengths.get(team, j));
      const R diagonal = length.divide(re(factors.at(j, j)));
      const T term = j == k ? from_real<T>(1) : Divisor<R>(diagonal).divide(terms.get(team, j));
      for (int i = team.rank; i < j; i += Team::size) {
        const T part = length.divide(factors.at(i, j)) * term;
        terms.at(i) = terms.at(i) - part, sizes.at(i) += abs1(part);
      }
      squares += abs2(term), below += sizes.get(team, j) + fabs(diagonal) * abs1(term);
      sizes.set(team, j, below);
    }
    const R left = Divisor<R>(own_length).divide(abs1(factors.at(k, k)));
    const bool is_suspect = status.ok() && !(tolerance * sqrt(squares) < left);
    if (!team.any_in_step(is_suspect)) continue;
    const R size = size_in_last_rows(team, factors, k, sizes);
    status.note(is_suspect && !(4 * tolerance * size < left), Cause::rank_deficient, k);
  }
  return status;
}

// `factors` has N columns, and is not wide.
template <int N, class Team, class A>
__device__ __forceinline__ Status check_rank(const Team& team, const A& factors) {
  using R = Real<typename A::Value>;
  const R tolerance = EPSILON<R> * (4 + sqrt(R(N)) + R(min(factors.rows, LEAF_ROWS)) / 4);
  // Nearly always, a bound on the terms that ignores their signs is enough.
  Spread<R, N, Team> above;
  bool is_clear = true;
  for (int j = 0; j < N; j++) {
    const R growth = 2 + Divisor<R>(abs1(factors.at(j, j))).divide(above.get(team, j));
    is_clear &= growth * tolerance < R(0.5);
#pragma unroll
    for (int turn = 0; turn < div_ceil(N, Team::size); turn++)
      if (const int k = team.rank + turn * Team::size; j < k && k < N) above.own[turn] += growth * abs1(factors.at(j, k));
  }
  return team.any_in_step(!is_clear) ? check_each_column<N>(team, factors, tolerance) : Status{};
}

}  // namespace teamblas::detail
