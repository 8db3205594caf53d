// Eigenvalues and eigenvectors through a tridiagonal matrix: Householder's reduction, and then the QL iteration.
//
// It takes about a tenth of the arithmetic of Jacobi's method, but its errors are relative to the largest value.
#pragma once
#include "qr.cuh"

namespace teamblas::detail {

// `JACOBI_ORDER` in src/descriptor/routine.rs mirrors it.
constexpr int JACOBI_ORDER = 8;

// Leaves the tridiagonal matrix and the reflectors in the lower triangle as LAPACK does, and their factors above the
// diagonal. A team that `is_idle` only keeps in step.
template <class Team, class A>
__device__ __forceinline__ void tridiagonalise(const Team& team, bool is_idle, const A& a) {
  using T = typename A::Value;
#pragma unroll 1
  for (int k = 1; k < a.rows; k++) {
    const int len = is_idle ? 0 : a.rows - k;
    const A rest = a.part(k, k, len, len), v = a.part(k, k - 1, len, 1), w = a.part(k - 1, k, 1, len).t();
    const Reflector<T> found = reflector(team, a.at(k, k - 1), a.part(k + 1, k - 1, max(len - 1, 0), 1));
    give(team, v.part(0, 0, min(len, 1), 1), from_real<T>(1));
    Real<T> own = 0;
    for (int i = team.rank; i < len; i += Team::size) {
      T sum{};
#pragma unroll 4
      for (int j = 0; j < len; j++) sum = mul_add(rest.at(i, j), v.at(j, 0), sum);
      w.at(i, 0) = found.tau * sum, own += re(conj(v.at(i, 0)) * sum);
    }
    const auto along = -abs2(found.tau) / 2 * team.parallel_reduce(Team::size, Sum{}, [&](int) { return own; });
    fill(team, w, [&](int i, int) { return w.at(i, 0) + times(v.at(i, 0), along); });
    for (int i = team.rank; i < len; i += Team::size) {
      const T x = -v.at(i, 0), y = -w.at(i, 0);
      const auto updated = [&](int j) { return mul_add(y, conj(v.at(j, 0)), mul_add(x, conj(w.at(j, 0)), rest.at(i, j))); };
      load_ahead(len, updated, [&](int j, T entry) { rest.at(i, j) = entry; });
    }
    team.barrier();
    if (team.rank == 0 && !is_idle) v.at(0, 0) = found.head, w.at(0, 0) = found.tau;
    team.barrier();
  }
}

// One thread's sweep over the rows from `first` to `last` of the tridiagonal matrix, which no negligible entry parts.
// It leaves the sine of each rotation above the diagonal.
template <class A, class Cosines>
__device__ __forceinline__ void sweep_up(const A& a, int first, int last, const Cosines& cosines) {
  using T = typename A::Value;
  using R = Real<T>;
  const R corner = re(a.at(first, first)), beside = re(a.at(first + 1, first)), half = (re(a.at(first + 1, first + 1)) - corner) / 2;
  const R shift = corner - beside * (beside * ordinary_reciprocal(half + copysign(sqrt(half * half + beside * beside), half)));
  R cosine = 1, sine = 0, pivot = re(a.at(last, last)) - shift;
  struct Column { R entry, own; };
  const auto column = [&](int k) { return Column{re(a.at(k + 1, k)), re(a.at(k, k)) - shift}; };
  load_ahead(last - first, [&](int step) { return column(last - 1 - step); }, [&](int step, Column loaded) {
    const int k = last - 1 - step;
    const auto [entry, own] = loaded;
    const R across = cosine * entry, along = cosine * pivot;
    const R squares = fma(pivot, pivot, entry * entry), inverse = ordinary_reciprocal_root(squares);
    if (k + 2 < a.rows) a.at(k + 2, k + 1) = from_real<T>(sine * (squares * inverse));
    cosine = pivot * inverse, sine = entry * inverse, pivot = fma(-sine, across, cosine * own);
    a.at(k + 1, k + 1) = from_real<T>(shift + fma(sine, fma(sine, own, cosine * across), along));
    cosines.at(k, 0) = cosine, a.at(k, k + 1) = from_real<T>(sine);
  });
  a.at(first + 1, first) = from_real<T>(sine * pivot), a.at(first, first) = from_real<T>(fma(cosine, pivot, shift));
}

// Leaves the values on the diagonal of `a`, in no order. It is finite and has both its triangles, and `vectors` is an
// identity or has no rows. `cosines` is workspace of one real column. A team that `is_idle` changes nothing else.
template <class Team, class A, class Vectors, class Cosines>
__device__ __forceinline__ Status diagonalise(const Team& team, bool is_idle, const A& a, const Vectors& vectors, const Cosines& cosines) {
  using T = typename A::Value;
  using R = Real<T>;
  // The most sweeps for each value, as in LAPACK. It takes about two.
  constexpr int SWEEPS = 30;
  const int n = a.rows;
  const R found = leading_scale(team, a), scale = is_idle ? 1 : found;
  rescale(team, a, 1 / scale);
  tridiagonalise(team, is_idle, a);
#pragma unroll 1
  for (int k = vectors.rows - 1; k > 0; k--) reflect(team, a.from(k + 1, k - 1).column(0), is_idle ? T{} : a.at(k - 1, k), vectors.from(k, k));

  const auto beside = [&](int k) { return k + 1 < n ? fabs(re(a.at(k + 1, k))) : R(0); };
  const R negligible = EPSILON<R> * team.parallel_reduce(n, Max{}, [&](int k) { return fabs(re(a.at(k, k))) + beside(k); });
  int first = is_idle ? n : 0;
#pragma unroll 1
  for (int sweeps = 0; sweeps < SWEEPS * n; sweeps++) {
    while (first < n && !(beside(first) > negligible)) first++;
    if (!team.any_in_step(first < n)) break;
    u32 from_end = 0;
    for (int k = first + team.rank; k < n; k += Team::size) from_end = max(from_end, beside(k) > negligible ? 0 : n - k);
    const int last = n - team.largest(from_end);
    team.barrier();
    if (team.rank == 0 && first < n) sweep_up(a, first, last, cosines);
    team.barrier();
    for (int i = team.rank; i < vectors.rows && first < n; i += Team::size) {
      T later = vectors.at(i, last);
      struct Turn { R cosine, sine; T own; };
      const auto turn = [&](int k) { return Turn{cosines.at(k, 0), re(a.at(k, k + 1)), vectors.at(i, k)}; };
      load_ahead(last - first, [&](int step) { return turn(last - 1 - step); }, [&](int step, Turn loaded) {
        const auto [cosine, sine, own] = loaded;
        vectors.at(i, last - step) = times(later, cosine) + times(own, sine), later = times(own, cosine) - times(later, sine);
      });
      vectors.at(i, first) = later;
    }
  }
  team.barrier();
  each_entry(team, n, 1, [&](int k, int) { a.at(k, k) = times(a.at(k, k), scale); });
  team.barrier();
  return {first < n ? u32(Cause::unconverged) : 0};
}

}  // namespace teamblas::detail
