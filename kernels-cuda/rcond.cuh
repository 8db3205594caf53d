// The reciprocal condition number in the 1-norm, from the factors of LU or Cholesky.
// src/backend/cpu/routines/dense/rcond.rs explains the method, and follows the same one on the host.
#pragma once
#include "pivot.cuh"
#include "triangular.cuh"

namespace teamblas::detail {

// Hager's estimate of the norm of a matrix, where apply(adjoint) multiplies the column `x` by it or by its adjoint.
template <class Team, class X, class Apply>
__device__ __forceinline__ auto estimate_norm(const Team& team, const X& x, const Apply& apply) {
  using T = typename X::Value;
  using R = Real<T>;
  // The most columns that it looks at, as in LAPACK.
  constexpr int TRIES = 4;
  const int n = x.rows;
  const auto norm_after = [&](const auto& entry) {
    fill(team, x, [&](int i, int) { return from_real<T>(entry(i)); });
    apply(false);
    const R sum = reduce_entries(team, x, Sum{}, [&](int i, int) { return modulus(x.at(i, 0)); });
    return is_finite(sum) ? sum : greatest<R>();
  };
  R estimate = norm_after([&](int) { return 1 / R(n); });
  bool is_open = n > 1;
#pragma unroll 1
  for (int tries = 0, column = -1; tries < TRIES && team.any_in_step(is_open); tries++) {
    fill(team, x, [&](int i, int) { return phase(x.at(i, 0)); });
    apply(true);
    const int last = column;
    column = place_of_largest(team, 0, n, [&](int i) { return modulus(x.at(i, 0)); });
    is_open &= column != last;
    team.barrier();
    if (!team.any_in_step(is_open)) break;
    const R found = norm_after([&](int i) { return R(i == column); });
    is_open &= estimate < found;
    if (is_open) estimate = found;
  }
  return fmax(estimate, norm_after([&](int i) { return (i % 2 ? -1 : 1) * (1 + R(i) / R(max(n - 1, 1))); }) * (2 / R(3 * n)));
}

// `x` is workspace of one column.
template <class Team, class A, class Output, class X>
__device__ __forceinline__ Status rcond(const Team& team, bool cholesky, const A& lower, const Output& output, const X& x) {
  using T = typename A::Value;
  using R = Real<T>;
  const int n = lower.rows;
  if (n == 0) return give(team, output, R(1)), Status{};
  const A upper = cholesky ? lower.t().conj() : lower;
  u32 bits = 0;
  bool is_sound = true;
  for (int j = team.rank; j < n; j += Team::size)
    for (int i = 0; i <= j; i++) bits = max(bits, leading_bits(larger_part(upper.at(i, j)))), is_sound &= is_finite(upper.at(i, j)) && is_finite(lower.at(j, i));
  const R scale = scale_of(from_leading_bits<R>(team.largest(bits))), half = scale_of(sqrt(scale)), down = 1 / scale;

  const R norm = team.parallel_reduce(n, Max{}, [&](int j) {
    const auto scaled = [&](int k) { return cholesky ? times(times(upper.get(k, j), down), down) : times(upper.get(k, j), down); };
    R sum = 0;
    for (int i = 0; i < n; i++) {
      T entry = !cholesky && i <= j ? scaled(i) : T{};
      for (int k = 0; k < min(i + cholesky, j + 1); k++) entry = mul_add(lower.get(i, k), scaled(k), entry);
      sum += modulus(entry);
    }
    return sum;
  });
  const R condition = norm * estimate_norm(team, x, [&](bool adjoint) {
    for (int is_upper = 0; is_upper < 2; is_upper++) {
      const bool unit = !cholesky && is_upper == adjoint;
      // With half of the scale before a substitution and half after it, nothing leaves the range in between.
      if (!unit) rescale(team, x, half);
      substitute(team, is_upper, unit, (is_upper != adjoint ? upper : lower).t(adjoint).conj(adjoint), x);
      if (!unit) rescale(team, x, scale / half);
    }
  });
  give(team, output, is_finite(condition) ? 1 / condition : 0);
  return {team.any(!is_sound) ? u32(Cause::non_finite) : 0};
}

}  // namespace teamblas::detail
