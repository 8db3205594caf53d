// The Hermitian eigendecomposition and the SVD, by Jacobi rotations of disjoint pairs of columns at a time.
#pragma once
#include "block.cuh"

namespace teamblas::detail {

// Convergence is quadratic, and takes about ten. `MAX_SWEEPS` in src/backend/cpu/dense/jacobi.rs mirrors it.
constexpr int MAX_SWEEPS = 60;

// The rotation that makes [alpha, gamma; gamma', beta] diagonal, by moving `shift` from alpha to beta.
template <class T>
struct Rotation {
  using R = Real<T>;
  R cosine = 1, shift = 0;
  T sine{};

  Rotation() = default;
  __device__ __forceinline__ Rotation(R alpha, R beta, T gamma) {
    const R size = fabs(beta - alpha) / 2 + abs1(gamma), down = 1 / size, half = (beta - alpha) / 2 * down;
    gamma = times(gamma, down);
    const R ratio = 1 / (half + copysign(sqrt(half * half + abs2(gamma)), half));
    cosine = 1 / sqrt(1 + ratio * ratio * abs2(gamma));
    sine = times(gamma, cosine * ratio), shift = ratio * abs2(gamma) * size;
  }

  // To columns p and q, or with the conjugate sine to the transpose of rows p and q.
  template <class A>
  __device__ __forceinline__ void apply(const A& a, int p, int q, bool conjugated = false) const {
    const T s = conjugated ? conj(sine) : sine;
    for (int i = 0; i < a.rows; i++) {
      const T x = a.at(i, p), y = a.at(i, q);
      a.at(i, p) = mul_add(-conj(s), y, times(x, cosine));
      a.at(i, q) = mul_add(s, x, times(y, cosine));
    }
  }
};

// Sweeps over all pairs of n columns as in a round-robin tournament, until none is rotated. Every member
// calls rotate(has_pair, p, q), and the pairs of one such call are disjoint.
template <class Team, class Rotate>
__device__ __forceinline__ Status sweep(const Team& team, int n, const Rotate& rotate) {
  const int pairs = (n + 1) / 2, rounds = 2 * pairs - 1;
  bool rotated = n > 1;
  for (int sweeps = 0; sweeps < MAX_SWEEPS && team.any_in_step(rotated); sweeps++) {
    rotated = false;
    for (int round = 0; round < rounds; round++)
      for (int start = 0; start < pairs; start += Team::size) {
        const int pair = start + team.rank, p = (round + pair) % rounds, q = pair == 0 ? rounds : (round + rounds - pair) % rounds;
        rotated |= rotate(pair < pairs && q < n, p, q);
        team.barrier();
      }
  }
  Status status;
  status.note(team.any(rotated), Cause::unconverged);
  return status;
}

// Divides `a` by a power of two so that no part reaches 2, and returns that power.
template <class Team, class A>
__device__ __forceinline__ auto normalise(const Team& team, const A& a, Status& status) {
  status = check_finite(team, a);
  const auto scale = scale_of(team, a), down = 1 / scale;
  fill(team, a, [&](int i, int j) { return status.ok() ? times(a.at(i, j), down) : typename A::Value{}; });
  return scale;
}

// Puts the values in order, and the columns of both matrices with them.
template <class Team, class Values, class U, class V>
__device__ __forceinline__ void sort(const Team& team, bool descending, const Values& values, const U& u, const V& v) {
  for (int p = 0; p + 1 < values.rows; p++) {
    int best = p;
    for (int q = p + 1; q < values.rows; q++)
      if (descending ? values.at(q, 0) > values.at(best, 0) : values.at(q, 0) < values.at(best, 0)) best = q;
    team.barrier();
    if (team.rank == 0) exchange(values.at(p, 0), values.at(best, 0));
    for (int i = team.rank; i < u.rows; i += Team::size) exchange(u.at(i, p), u.at(i, best));
    for (int i = team.rank; i < v.rows; i += Team::size) exchange(v.at(i, p), v.at(i, best));
    team.barrier();
  }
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
  const R scale = normalise(team, a, status);
  set_identity(team, vectors);
  status.note(sweep(team, a.rows, [&](bool has_pair, int p, int q) {
    const R alpha = has_pair ? re(a.at(p, p)) : 0, beta = has_pair ? re(a.at(q, q)) : 0;
    const T gamma = has_pair ? a.at(p, q) : T{};
    const bool rotates = EPSILON<R> * fmax(sqrt(fabs(alpha * beta)), EPSILON<R>) < abs1(gamma);
    const auto rotation = rotates ? Rotation<T>(alpha, beta, gamma) : Rotation<T>();
    if (rotates) rotation.apply(a, p, q), rotation.apply(vectors, p, q);
    team.barrier();
    if (rotates) {
      rotation.apply(a.t(), p, q, true);
      a.at(p, p) = from_real<T>(alpha - rotation.shift), a.at(q, q) = from_real<T>(beta + rotation.shift), a.at(p, q) = a.at(q, p) = T{};
    }
    return rotates;
  }));
  fill(team, values, [&](int k, int) { return re(a.at(k, k)) * scale; });
  sort(team, false, values, absent<T>(), vectors);
  status.note(check_finite(team, values));
  return status;
}

// The Hermitian product of columns p and q, by one thread.
template <class A>
__device__ __forceinline__ auto overlap(const A& a, int p, int q) {
  return tree(a.rows, Sum{}, [&](int i) { return conj(a.at(i, p)) * a.at(i, q); });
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
  // A shorter column is rounding error, and has no direction.
  const R negligible = EPSILON<R> * EPSILON<R>, tolerance = EPSILON<R> * (1 + sqrt(R(u.rows)));
  Status status;
  const R scale = normalise(team, u, status);
  set_identity(team, v);
  status.note(sweep(team, u.cols, [&](bool has_pair, int p, int q) {
    if (!has_pair) return false;
    const R alpha = re(overlap(u, p, p)), beta = re(overlap(u, q, q));
    const T gamma = overlap(u, p, q);
    if (!(negligible < sqrt(fmin(alpha, beta)) && tolerance * sqrt(alpha) * sqrt(beta) < abs1(gamma))) return false;
    const Rotation<T> rotation(alpha, beta, gamma);
    rotation.apply(u, p, q), rotation.apply(v, p, q);
    return true;
  }));
  fill(team, values, [&](int k, int) { return sqrt(re(overlap(u, k, k))); });
  sort(team, true, values, u, v);
  for (int k = 0; k < v.rows; k++) {
    if (team.rank == 0 && values.at(k, 0) < 2 * negligible) complete(u, k);
    team.barrier();
    const R down = 1 / norm(team, u.column(k));
    fill(team, u.column(k), [&](int i, int) { return times(u.at(i, k), down); });
  }
  fill(team, values, [&](int k, int) { return values.at(k, 0) * scale; });
  status.note(check_finite(team, values));
  return status;
}

}  // namespace teamblas::detail
