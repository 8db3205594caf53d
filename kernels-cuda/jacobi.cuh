// The Hermitian eigendecomposition and the SVD, by Jacobi rotations.
//
// Every test of smallness is relative to the entries concerned, and never to the whole matrix. That is what gives
// the small values of a graded matrix their digits. src/backend/cpu/routines/dense/jacobi.rs makes the same tests.
// A larger Hermitian matrix that is not graded goes through a tridiagonal one instead.
#pragma once
#include "sweep.cuh"
#include "tridiagonal.cuh"

namespace teamblas::detail {

// Scales `a`, whose largest part is near `scale`, by a power of two so that it is near `target`, and returns that factor.
template <class Team, class A, class R>
__device__ __forceinline__ R normalise(const Team& team, const A& a, R scale, R target, Status& status) {
  status = check_finite(team, a);
  const R factor = fmin(target / scale, 1 / LEAST_NORMAL<R>);
  fill(team, a, [&](int i, int j) { return status.ok() ? times(a.at(i, j), factor) : typename A::Value{}; });
  return factor;
}

// Reads one triangle of `a`, and overwrites all of it. `vectors` has no rows if they are not wanted.
template <class Team, class A, class Values, class Vectors>
__device__ __forceinline__ Status eigh(const Team& team, bool upper, const A& a, const Values& values, const Vectors& vectors) {
  using T = typename A::Value;
  using R = Real<T>;
  each_entry(team, a.rows, a.cols, [&](int i, int j) {
    if (i == j) a.at(i, i) = from_real<T>(re(a.at(i, i)));
    else if (i < j != upper) a.at(i, j) = conj(a.at(j, i));
  });
  team.barrier();
  Status status;
  const R factor = normalise(team, a, leading_scale(team, a), POWER<R, 96, 960>, status);
  set_identity(team, vectors);
  const auto exchange_both = [&](int p, int q) {
    exchange_columns(team, a, p, q), exchange_columns(team, vectors, p, q);
    team.barrier();
    exchange_columns(team, a.t(), p, q);
  };
  const bool is_graded = has_graded_columns(team, a), is_large = a.rows > JACOBI_ORDER;
  if (is_large && team.any_in_step(!is_graded)) status.note(diagonalise(team, is_graded, a, vectors, values));
  status.note(sweep(team, a, is_graded, is_large, values, exchange_both, [&](bool has_pair, int p, int q) {
    const R alpha = has_pair ? re(a.at(p, p)) : 0, beta = has_pair ? re(a.at(q, q)) : 0;
    const T gamma = has_pair ? a.at(p, q) : T{};
    // Whether gamma² > epsilon² |alpha beta|, with no product that could leave the range.
    const R lesser = fmin(fabs(alpha), fabs(beta)), greater = fmax(fmax(fabs(alpha), fabs(beta)), abs1(gamma));
    const bool rotates = fmax(EPSILON<R> * EPSILON<R> * lesser, LEAST_NORMAL<R>) < abs1(gamma) * ordinary_reciprocal(greater) * abs1(gamma);
    const auto rotation = rotates ? Rotation<T>(alpha, beta, gamma) : Rotation<T>();
    if (rotates) rotation.apply(a, p, q), rotation.apply(vectors, p, q);
    team.barrier();
    if (rotates) {
      rotation.apply(a.t(), p, q, true);
      a.at(p, p) = from_real<T>(alpha - rotation.shift), a.at(q, q) = from_real<T>(beta + rotation.shift), a.at(p, q) = a.at(q, p) = T{};
    }
    return rotates;
  }));
  fill(team, values, [&](int k, int) { return re(a.at(k, k)) / factor; });
  sort(team, false, values, [&](int p, int q) { exchange_columns(team, vectors, p, q); });
  status.note(check_finite(team, values));
  return status;
}

// The Hermitian product of columns p and q, each times its factor, by one thread.
template <class A, class R = Real<typename A::Value>>
__device__ __forceinline__ auto overlap(const A& a, int p, int q, R p_factor = 1, R q_factor = 1) {
  return tree(a.rows, Sum{}, [&](int i) { return conj(times(a.at(i, p), p_factor)) * times(a.at(i, q), q_factor); });
}

// The squares of a column that is shorter than this may underflow.
template <class R> constexpr R TINY_LENGTH = POWER<R, -50, -450>;

// The length of such a column.
template <class U>
__device__ __noinline__ auto tiny_length(const U u, int k) {
  const auto unit = scale_of(largest_in_column(u, k));
  return unit * sqrt(re(overlap(u, k, k, 1 / unit, 1 / unit)));
}

// Rotates columns p and q of `u` to right angles, if they need it, where one of them is such a column.
template <class U, class V, class R>
__device__ __noinline__ bool orthogonalise_tiny(const U u, const V v, int p, int q, R tolerance, R negligible) {
  const R p_unit = scale_of(largest_in_column(u, p)), q_unit = scale_of(largest_in_column(u, q));
  const R p_length = tiny_length(u, p), q_length = tiny_length(u, q), x = p_length / p_unit, y = q_length / q_unit;
  const auto gamma = overlap(u, p, q, 1 / p_unit, 1 / q_unit);
  if (!(negligible < fmin(p_length, q_length) && tolerance * x * y < abs1(gamma))) return false;
  // A tiny sine is proportional to the ratio of the units, so that can be capped and made up for.
  const R cap = fmin(p_unit, q_unit) * POWER<R, 40, 500>, ratio = fmin(p_unit, cap) / fmin(q_unit, cap);
  const R part = fmin(cap / fmax(p_unit, q_unit), R(1));
  const Rotation<typename U::Value> rotation(x * x * ratio, y * y / ratio, gamma);
  rotation.apply_to_graded(u, p, q, part), rotation.apply(v, p, q, false, part);
  return true;
}

// The length below which a column of `a` is rounding error, and has no direction. It is far below any term of a
// determinant over the other singular values, none of which can much exceed `scale`.
template <class Team, class A, class R>
__device__ __forceinline__ R negligible_length(const Team& team, const A& a, R scale) {
  constexpr int EXPONENT_SHIFT = sizeof(R) == 8 ? 20 : 23;
  int own = 0;
  for (int j = team.rank; j < a.cols; j += Team::size) {
    R smallest = scale;
    for (int i = 0; i < a.rows; i++) smallest = is_zero(a.at(i, j)) ? smallest : fmin(smallest, larger_part(a.at(i, j)));
    own += 1 + (leading_bits(scale) >> EXPONENT_SHIFT) - (leading_bits(smallest) >> EXPONENT_SHIFT);
  }
  const int orders = team.parallel_reduce(Team::size, Sum{}, [&](int) { return own; });
  return fmax(ldexp(scale * EPSILON<R> * EPSILON<R>, -orders), 16 * LEAST_NORMAL<R>);
}

// Replaces column k by one at right angles to those before it, by one thread.
template <class U>
__device__ __forceinline__ void complete(const U& u, int k) {
  using T = typename U::Value;
  int emptiest = 0;
  const auto length = [&](int i) { return re(overlap(u.part(0, 0, u.rows, k).t(), i, i)); };
  for (int i = 1; i < u.rows; i++) emptiest = length(i) < length(emptiest) ? i : emptiest;
  for (int i = 0; i < u.rows; i++) u.at(i, k) = from_real<T>(i == emptiest);
  for (int step = 0; step < 2 * k; step++) {
    const T along = overlap(u, step % k, k);
    for (int i = 0; i < u.rows; i++) u.at(i, k) = mul_add(-along, u.at(i, step % k), u.at(i, k));
  }
}

// `u` holds an A that is not wide. `v` has no rows if the vectors are not wanted.
template <class Team, class U, class Values, class V>
__device__ __forceinline__ Status svd(const Team& team, const U& u, const Values& values, const V& v) {
  using T = typename U::Value;
  using R = Real<T>;
  const R tolerance = EPSILON<R> * (1 + sqrt(R(u.rows))), scale = leading_scale(team, u);
  Status status;
  const R factor = normalise(team, u, scale, POWER<R, 44, 488>, status), negligible = negligible_length(team, u, scale * factor);
  set_identity(team, v);
  const auto exchange_both = [&](int p, int q) { exchange_columns(team, u, p, q), exchange_columns(team, v, p, q); };
  const bool has_graded_rows = has_graded_columns(team, u.t());
  status.note(sweep(team, u, has_graded_columns(team, u) | has_graded_rows, false, values, exchange_both, [&](bool has_pair, int p, int q) {
    if (!has_pair) return false;
    const R alpha = re(overlap(u, p, p)), beta = re(overlap(u, q, q));
    const T gamma = overlap(u, p, q);
    const R shorter = sqrt(fmin(alpha, beta)), longer = sqrt(fmax(alpha, beta));
    if (shorter <= fmax(negligible, TINY_LENGTH<R>)) return negligible < TINY_LENGTH<R> && orthogonalise_tiny(u, v, p, q, tolerance, negligible);
    if (!(tolerance * shorter * longer < abs1(gamma))) return false;
    const Rotation<T> rotation(alpha, beta, gamma);
    if (has_graded_rows) rotation.apply_to_graded(u, p, q, 1);
    else rotation.apply(u, p, q);
    rotation.apply(v, p, q);
    return true;
  }));
  fill(team, values, [&](int k, int) {
    const R length = sqrt(re(overlap(u, k, k)));
    return length < TINY_LENGTH<R> ? tiny_length(u, k) : length;
  });
  sort(team, true, values, exchange_both);
  for (int k = 0; k < v.rows; k++) {
    if (team.rank == 0 && values.at(k, 0) < 2 * negligible) complete(u, k);
    team.barrier();
    const Divisor<R> length(norm(team, u.column(k)));
    fill(team, u.column(k), [&](int i, int) { return length.divide(u.at(i, k)); });
  }
  rescale(team, values, 1 / factor);
  status.note(check_finite(team, values));
  return status;
}

}  // namespace teamblas::detail
