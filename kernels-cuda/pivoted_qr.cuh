// QR with column pivoting, and the least-squares solution of least norm.
#pragma once
#include "pivot.cuh"
#include "qr.cuh"

namespace teamblas::detail {

// Every member gets the rank. The columns are measured afresh at each step, since lengths that are only updated lose their digits.
template <class Team, class A, class Taus, class Permutation, class R>
__device__ __forceinline__ Status find_rank(const Team& team, const A& a, const Taus& taus, const Permutation& permutation, R tolerance, int& rank) {
  const R relative = tolerance > 0 ? tolerance : 4 * R(max(a.rows, a.cols)) * EPSILON<R>;
  fill(team, permutation, [](int j, int) { return j; });
  rank = 0;
  for (int k = 0; k < min(a.rows, a.cols); k++) {
    const R down = 1 / leading_scale(team, a.from(k, k));
    const int best = place_of_largest(team, k, a.cols, [&](int j) {
      R squares = 0;
      for (int i = k; i < a.rows; i++) squares += abs2(times(a.at(i, j), down));
      return squares;
    });
    team.barrier();
    exchange_columns(team, a, k, best), exchange_columns(team, permutation.t(), k, best);
    team.barrier();
    const auto tau = reduce_column(team, a, k);
    if (team.rank == 0) taus.at(k, 0) = tau;
    rank += rank == k && relative * abs1(a.at(0, 0)) < abs1(a.at(k, k));
  }
  Status status = check_finite(team, a);
  status.note(!is_finite(tolerance), Cause::non_finite);
  return status;
}

template <class Team, class A, class Taus, class Permutation, class Rank, class R>
__device__ __forceinline__ Status pivoted_qr(const Team& team, const A& a, const Taus& taus, const Permutation& permutation, const Rank& output, R tolerance) {
  int rank;
  const Status status = find_rank(team, a, taus, permutation, tolerance, rank);
  give(team, output, rank);
  return status;
}

// Reflects `head` and `rest`, a column, by the vector that is 1 and then `tail`. One thread does it.
template <class V, class T, class Rest>
__device__ __forceinline__ void reflect_apart(const V& tail, T tau, T& head, const Rest& rest) {
  T weight = head;
  for (int i = 0; i < tail.rows; i++) weight = mul_add(conj(tail.get(i, 0)), rest.at(i, 0), weight);
  weight = -tau * weight, head = head + weight;
  for (int i = 0; i < tail.rows; i++) rest.at(i, 0) = mul_add(tail.get(i, 0), weight, rest.at(i, 0));
}

// `work` has two columns, and like `permutation` a row for each column of `a`.
template <class Team, class A, class B, class Rank, class R, class Work, class Permutation>
__device__ __forceinline__ Status least_norm(const Team& team, const A& a, const B& b, const Rank& output, R tolerance, const Work& work, const Permutation& permutation) {
  using T = typename A::Value;
  const int n = a.cols, steps = min(a.rows, n);
  const B given = b.part(0, 0, a.rows, b.cols), x = b.part(0, 0, n, b.cols);
  const Work taus = work.part(0, 0, steps, 1), spare = work.column(1);
  const R a_factor = bring_into_range(team, a), b_factor = bring_into_range(team, given);
  int rank;
  Status status = find_rank(team, a, taus, permutation, tolerance, rank);
  status.note(check_finite(team, given));
  apply_q(team, true, a, taus, given);
  fill(team, x.from(rank, 0), [](int, int) { return T{}; });

  // Reflections from the right clear the columns of R beyond the rank, from its last row up.
  const auto tail_of_row = [&](int i) { return a.part(i, rank, 1, i < rank ? n - rank : 0).t(); };
  for (int i = team.any_in_step(rank < n) ? steps - 1 : -1; i >= 0; i--) {
    const A tail = tail_of_row(i);
    const Reflector<T> found = reflector(team, a.at(i, i), tail);
    if (team.rank == 0) a.at(i, i) = i < rank ? found.head : from_real<T>(1), taus.at(i, 0) = found.tau;
    for (int row = team.rank; row < i && tail.rows > 0; row += Team::size) reflect_apart(tail, conj(found.tau), a.at(row, i), a.from(row, rank).t());
    team.barrier();
  }
  substitute(team, true, false, a.part(0, 0, steps, steps), x.part(0, 0, steps, x.cols));
  for (int j = team.rank; j < x.cols && rank < n; j += Team::size)
    for (int i = 0; i < rank; i++) reflect_apart(tail_of_row(i).conj(), conj(taus.at(i, 0)), x.at(i, j), x.from(rank, j));
  team.barrier();

  for (int j = 0; j < x.cols; j++) {
    each_entry(team, n, 1, [&](int i, int) { spare.at(int(permutation.at(i, 0)), 0) = x.at(i, j); });
    team.barrier();
    fill(team, x.column(j), [&](int i, int) { return times(spare.at(i, 0), a_factor / b_factor); });
  }
  give(team, output, rank);
  status.note(check_finite(team, x));
  return status;
}

}  // namespace teamblas::detail
