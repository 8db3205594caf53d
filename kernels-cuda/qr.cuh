// Householder QR in LAPACK's form, products with Q, and least squares.
#pragma once
#include "rank.cuh"
#include "triangular.cuh"

namespace teamblas::detail {

// c = (I - tau v v') c, where v is 1 and then `tail`. Members take whole columns unless those are few and long.
// It ends with a barrier even if there are no columns, which orders the caller's own writes too.
template <class Team, class V, class T, class C>
__device__ __forceinline__ void reflect(const Team& team, const V& tail, T tau, const C& c) {
  if (Team::size > 1 && c.cols > 0 && tail.rows > 16 * (c.cols + 1)) {
    for (int j = 0; j < c.cols; j++) {
      const T top = c.at(0, j), weight = -tau * (top + dot(team, tail.conj(), c.from(1, j).column(0)));
      fill(team, c.column(j), [&](int i, int) { return i == 0 ? top + weight : mul_add(tail.get(i - 1, 0), weight, c.at(i, j)); });
    }
    return;
  }
  for (int j = team.rank; j < c.cols; j += Team::size) {
    const auto leaf = [&](int start, T sum) {
      for (int i = start; i < min(start + LEAF_ROWS, tail.rows); i++) sum = mul_add(conj(tail.get(i, 0)), c.at(i + 1, j), sum);
      return sum;
    };
    // Further leaves are added by Kahan's method, so that the error does not grow with the rows.
    T weight = leaf(0, c.at(0, j)), lost{};
#pragma unroll 1
    for (int start = LEAF_ROWS; start < tail.rows; start += LEAF_ROWS) {
      const T part = leaf(start, T{}) + lost, sum = weight + part;
      lost = part - (sum - weight), weight = sum;
    }
    weight = -tau * weight;
    c.at(0, j) = c.at(0, j) + weight;
    load_ahead(tail.rows, [&](int i) { return mul_add(tail.get(i, 0), weight, c.at(i + 1, j)); }, [&](int i, T x) { c.at(i + 1, j) = x; });
  }
  team.barrier();
}

template <class T>
struct Reflector {
  // What the entry above the tail becomes.
  T head, tau;
};

// Makes `tail` that of the reflector which clears it below `head`.
template <class Team, class T, class Tail>
__device__ __forceinline__ Reflector<T> reflector(const Team& team, T head, const Tail& tail) {
  // In units of the column's size, since the remains of a dependent column can be subnormal.
  const auto tail_size = largest(team, tail);
  const auto scale = scale_of(fmax(tail_size, larger_part(head))), down = 1 / scale;
  const T alpha = times(head, down);
  const auto rest = reduce_entries(team, tail, Sum{}, [&](int i, int) { return abs2(times(tail.at(i, 0), down)); });
  const auto beta = -copysign(sqrt(abs2(alpha) + rest), re(alpha));
  // A tail whose squares underflow still counts, since its rows may be that small throughout.
  const bool is_done = tail_size == 0 && im(alpha) == 0;
  const T tau = is_done ? T{} : times(from_real<T>(beta) - alpha, 1 / beta), inverse = is_done ? T{} : reciprocal(alpha - from_real<T>(beta));
  fill(team, tail, [&](int i, int) { return times(tail.at(i, 0), down) * inverse; });
  return {is_done ? head : from_real<T>(beta * scale), tau};
}

// Takes step k of a factorisation, and gives every member its tau.
template <class Team, class A>
__device__ __forceinline__ auto reduce_column(const Team& team, const A& a, int k) {
  const A tail = a.from(k + 1, k).column(0);
  const auto found = reflector(team, a.at(k, k), tail);
  if (team.rank == 0) a.at(k, k) = found.head;
  reflect(team, tail, conj(found.tau), a.from(k, k + 1));
  return found.tau;
}

// Every member calls on_tau(k, tau).
template <class Team, class A, class OnTau>
__device__ __forceinline__ Status triangulate(const Team& team, const A& a, const OnTau& on_tau) {
  for (int k = 0; k < min(a.rows, a.cols); k++) on_tau(k, reduce_column(team, a, k));
  return check_finite(team, a);
}

template <class Team, class A, class Taus>
__device__ __forceinline__ Status qr(const Team& team, const A& a, const Taus& taus) {
  return triangulate(team, a, [&](int k, auto tau) {
    if (team.rank == 0) taus.at(k, 0) = tau;
  });
}

// c = Q c, or Q' c, where every member calls tau_of(k).
template <class Team, class A, class TauOf, class C>
__device__ __forceinline__ void reflect_all(const Team& team, bool adjoint, const A& reflectors, const TauOf& tau_of, const C& c) {
  const int steps = min(reflectors.rows, reflectors.cols);
  for (int step = 0; step < steps; step++) {
    const int k = adjoint ? step : steps - 1 - step;
    const auto tau = tau_of(k);
    reflect(team, reflectors.from(k + 1, k).column(0), adjoint ? conj(tau) : tau, c.from(k, 0));
  }
}

template <class Team, class A, class Taus, class C>
__device__ __forceinline__ void apply_q(const Team& team, bool adjoint, const A& reflectors, const Taus& taus, const C& c) {
  reflect_all(team, adjoint, reflectors, [&](int k) { return taus.get(k, 0); }, c);
}

// A wide A is factorised as its transpose, and gives the solution of least norm.
template <int M, int N, class Team, class A, class B>
__device__ __forceinline__ Status least_squares(const Team& team, const A& a, const B& b) {
  using T = typename A::Value;
  constexpr int RANK = M < N ? M : N;
  const A tall = a.t(M < N), r = tall.part(0, 0, RANK, RANK);
  const B top = b.part(0, 0, RANK, b.cols);
  const auto a_factor = bring_into_range(team, a), b_factor = bring_into_range(team, b.part(0, 0, M, b.cols));
  Spread<T, RANK, Team> taus;
  Status status = triangulate(team, tall, [&](int k, T tau) { taus.set(team, k, tau); });
  status.note(check_rank<RANK>(team, tall));
  if constexpr (M < N) {
    fill(team, b.from(RANK, 0), [](int, int) { return T{}; });
    substitute(team, false, false, r.t(), top);
    reflect_all(team, false, tall.conj(), [&](int k) { return conj(taus.get(team, k)); }, b);
  } else {
    reflect_all(team, true, tall, [&](int k) { return taus.get(team, k); }, b);
    substitute(team, true, false, r, top);
  }
  if (team.any_in_step(a_factor != 1 || b_factor != 1)) {
    rescale(team, b.part(0, 0, N, b.cols), a_factor / b_factor);
    rescale(team, b.from(N, 0), 1 / b_factor);
  }
  status.note(check_finite(team, b));
  return status;
}

}  // namespace teamblas::detail
