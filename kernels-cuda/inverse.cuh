// Inverses and determinants: by cofactors up to 3 x 3, and by elimination wherever those would be inaccurate.
#pragma once
#include "lu.cuh"

namespace teamblas::detail {

template <class T, int N>
struct Cofactors {
  T entries[3][3], determinant{};
  // False if the terms of the determinant cancel, or any product could leave the range.
  bool are_accurate;

  template <class A>
  __device__ __forceinline__ explicit Cofactors(const A& a) {
    using R = Real<T>;
    // A smaller matrix is the corner of an identity.
    const auto at = [&](int i, int j) { return i % 3 < N && j % 3 < N ? a.at(i % 3, j % 3) : from_real<T>(i % 3 == j % 3); };
    R size = 0, terms = 1 / (SAFE<R> * SAFE<R>);
#pragma unroll
    for (int e = 0; e < 9; e++) {
      const int i = e / 3, j = e % 3;
      const T plus = at(i + 1, j + 1) * at(i + 2, j + 2), minus = at(i + 1, j + 2) * at(i + 2, j + 1);
      entries[i][j] = plus - minus;
      size += abs1(at(i, j));
      if (i == 0) determinant = mul_add(at(0, j), entries[0][j], determinant), terms += abs1(at(0, j)) * (abs1(plus) + abs1(minus));
    }
    are_accurate = size < SAFE<R> && terms < 32 * abs1(determinant);
  }
};

// A whole number plus 1 / EPSILON has that number in its low bits.
__device__ inline u32 from_low_byte(f64 x) { return __double2loint(x) & 255; }
__device__ inline u32 from_low_byte(f32 x) { return __float_as_int(x) & 255; }

// Gauss-Jordan elimination. Each step shifts the registers by a column, so one copy of its code serves
// all steps. A pivot's row is divided by it only at the end, by its entry of `scales`.
template <int N, class Team, class A, class T>
__device__ __forceinline__ Status invert_in_registers(const Team& team, const A& a, Determinant<T>& determinant) {
  using R = Real<T>;
  Rows<Team, T, N, N> own(team, a);
  T scales[own.COUNT] = {};
  Status status;
#pragma unroll(N <= 4 ? N : 1)
  for (int k = 0; k < N; k++) {
    const int chosen = own.choose(team, k, 0);
    own.promote(team, k, chosen, a, 0);
    const T pivot = a.at(k, 0), inverse = accept(pivot, k, status);
    determinant.multiply(pivot, chosen != k);
#pragma unroll
    for (int r = 0; r < own.COUNT; r++)
      if (own.positions[r] == k) scales[r] = inverse;
    // With pivots so far from 1, rows that are yet to be divided could overflow. Those are scaled down now.
    R one = 1;
    if (abs1(pivot) > POWER<R, 24, 128> || abs1(pivot) < POWER<R, -24, -128>) [[unlikely]] {
#pragma unroll
      for (int r = 0; r < own.COUNT; r++) {
        const R down = own.positions[r] <= k ? fmin(scale_of(larger_part(scales[r])), R(1)) : 1;
#pragma unroll
        for (T& entry : own.entries[r]) entry = times(entry, down);
        scales[r] = times(scales[r], 1 / down);
        if (own.positions[r] == k) one = down;
      }
    }
    T factors[own.COUNT];
#pragma unroll
    for (int r = 0; r < own.COUNT; r++) factors[r] = own.positions[r] == k ? T{} : -own.entries[r][0] * inverse;
#pragma unroll
    for (int j = 1; j < N; j++) {
      const T top = a.at(k, j);
#pragma unroll
      for (int r = 0; r < own.COUNT; r++) own.entries[r][j - 1] = mul_add(factors[r], top, own.entries[r][j]);
    }
#pragma unroll
    for (int r = 0; r < own.COUNT; r++) own.entries[r][N - 1] = own.positions[r] == k ? from_real<T>(one) : factors[r];
  }

  // Column j belongs where the row of pivot j came from. Those origins are passed through the first row.
  team.barrier();
#pragma unroll
  for (int r = 0; r < own.COUNT; r++)
    if (own.positions[r] >= 0) a.at(0, own.positions[r]) = from_real<T>(R(team.rank + r * Team::size) + 1 / EPSILON<R>);
  team.barrier();
  u32 origins[div_ceil(N, 4)] = {};
#pragma unroll
  for (int j = 0; j < N; j++) origins[j / 4] |= from_low_byte(re(a.at(0, j))) << j % 4 * 8;
  team.barrier();
#pragma unroll
  for (int r = 0; r < own.COUNT; r++)
#pragma unroll
    for (int j = 0; j < N; j++)
      if (own.positions[r] >= 0) a.at(own.positions[r], origins[j / 4] >> j % 4 * 8 & 255) = own.entries[r][j] * scales[r];
  team.barrier();
  return status;
}

template <int N, class Team, class A, class T>
__device__ __forceinline__ Status invert_in_memory(const Team& team, const A& a, Determinant<T>& determinant) {
  Spread<int, N, Team> pivots;
  Status status;
  for (int k = 0; k < N; k++) {
    const int chosen = promote(team, k, a);
    const T pivot = a.at(k, k), inverse = accept(pivot, k, status);
    pivots.set(team, k, chosen);
    determinant.multiply(pivot, chosen != k);
    team.barrier();
    // The column is divided first, as in LU. Its entries below the pivot are no larger than that; the row's may be.
    fill(team, a.column(k), [&](int i, int) { return i == k ? inverse : -a.at(i, k) * inverse; });
    each_entry(team, N, N, [&](int i, int j) {
      if (i != k && j != k) a.at(i, j) = mul_add(a.at(i, k), a.at(k, j), a.at(i, j));
    });
    team.barrier();
    fill(team, a.part(k, 0, 1, N), [&](int, int j) { return j == k ? inverse : a.at(k, j) * inverse; });
  }
  for (int k = N - 1; k >= 0; k--) {
    const int chosen = pivots.get(team, k);
    for (int i = team.rank; i < N; i += Team::size) exchange(a.at(i, k), a.at(i, chosen));
  }
  team.barrier();
  return status;
}

// The inverse in place if INVERTS, and otherwise `a` is only overwritten. `output` takes the determinant,
// unless it has no rows.
template <int N, bool INVERTS, class Team, class A, class Output>
__device__ __forceinline__ Status invert(const Team& team, const A& a, const Output& output) {
  using T = typename A::Value;
  Status status;
  const auto give = [&](T determinant) {
    if (output.rows == 0) return;
    if (team.rank == 0) output.at(0, 0) = determinant;
    status.note(!is_finite(determinant), Cause::non_finite);
  };
  if constexpr (N <= 3 && Team::size > 1) {
    if (team.rank == 0) status = invert<N, INVERTS>(Alone{}, a, output);
    status.code = team.broadcast(0, status.code);
  } else {
    if constexpr (N <= 3) {
      if (const Cofactors<T, N> cofactors(a); cofactors.are_accurate) {
        const T inverse = reciprocal(cofactors.determinant);
#pragma unroll
        for (int e = 0; e < (INVERTS ? N * N : 0); e++) a.at(e / max(N, 1), e % max(N, 1)) = cofactors.entries[e % max(N, 1)][e / max(N, 1)] * inverse;
        return give(cofactors.determinant), status;
      }
    }
    Determinant<T> determinant;
    if constexpr (!INVERTS) {
      eliminate<N, N>(team, true, a, [&](int k, int row) { determinant.multiply(a.at(k, k), row != k); });
    } else {
      if constexpr (FITS_REGISTERS<Team, T, N, N>) status = invert_in_registers<N>(team, a, determinant);
      else status = invert_in_memory<N>(team, a, determinant);
      status.note(check_finite(team, a));
    }
    give(determinant.value());
  }
  team.barrier();
  return status;
}

// Overwrites `a`.
template <int N, class Team, class A, class Sign, class Logarithm>
__device__ __forceinline__ Status log_determinant(const Team& team, const A& a, const Sign& sign, const Logarithm& logarithm) {
  using T = typename A::Value;
  const auto factor = bring_into_range(team, a);
  Determinant<T> determinant;
  eliminate<N, N>(team, true, a, [&](int k, int row) { determinant.multiply(a.at(k, k), row != k); });
  const T fraction = determinant.fraction;
  give(team, sign, is_zero(fraction) ? T{} : phase(fraction));
  // Twice the fraction is at least 1, so a determinant of 1 gives exactly 0.
  const f64 exponent = f64(determinant.exponent - (N > 0) - i64(N) * ilogb(factor));
  give(team, logarithm, Real<T>(fma(exponent, 0.6931471805599453, log(f64(modulus(fraction)) * (N > 0 ? 2 : 1)))));
  return {is_finite(fraction) ? 0 : u32(Cause::non_finite)};
}

}  // namespace teamblas::detail
