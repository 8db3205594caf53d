// Jacobi rotations, and the order in which a team applies them to disjoint pairs of columns.
#pragma once
#include "block.cuh"

namespace teamblas::detail {

// Convergence is quadratic, and takes about ten. `MAX_SWEEPS` in src/descriptor/routine.rs mirrors it.
constexpr int MAX_SWEEPS = 60;

// A matrix is graded if one row or column is this many times another. `GRADING` in the same file mirrors it.
constexpr int GRADING = 32;

// The rotation that makes [alpha, gamma; gamma', beta] diagonal, by moving `shift` from alpha to beta.
template <class T>
struct Rotation {
  using R = Real<T>;
  R shift = 0;
  // The tangent of half the angle stands in for the cosine, which for a small angle would round to 1.
  T sine{}, half_tangent{};

  Rotation() = default;
  __device__ __forceinline__ Rotation(R alpha, R beta, T gamma) {
    const R down = ordinary_reciprocal(fabs(beta - alpha) / 2 + abs1(gamma)), half = (beta - alpha) / 2 * down;
    const T side = times(gamma, down);
    const R ratio = ordinary_reciprocal(half + copysign(sqrt(half * half + abs2(side)), half));
    const R secant = sqrt(1 + ratio * ratio * abs2(side)), common = ratio * ordinary_reciprocal(fma(secant, secant, secant));
    sine = times(side, fma(common, secant, common)), half_tangent = times(side, common * secant), shift = ratio * re(conj(side) * gamma);
  }

  // To columns p and q, or with the conjugate sine to the transpose of rows p and q. The sine is multiplied by
  // `part`, even if that product would underflow.
  template <class A>
  __device__ __forceinline__ void apply(const A& a, int p, int q, bool conjugated = false, R part = 1) const {
    const T s = conjugated ? conj(sine) : sine, h = conjugated ? conj(half_tangent) : half_tangent;
    struct Pair { T x, y; };
    load_ahead(a.rows, [&](int i) { return Pair{a.at(i, p), a.at(i, q)}; }, [&](int i, Pair own) {
      const auto [x, y] = own;
      a.at(i, p) = mul_add(-conj(s), times(mul_add(h, x, y), part), x);
      a.at(i, q) = mul_add(s, times(mul_add(-conj(h), y, x), part), y);
    });
  }

  // The same to a matrix with graded rows, where an entry that cancels to its own rounding error becomes 0. Left in a
  // heavy row, that error would outweigh the light rows and steer the next rotations.
  template <class A>
  __device__ __forceinline__ void apply_to_graded(const A& a, int p, int q, R part) const {
    for (int i = 0; i < a.rows; i++) {
      const R x = abs1(a.at(i, p)), y = abs1(a.at(i, q));
      apply(a.part(i, 0, 1, a.cols), p, q, false, part);
      if (abs1(a.at(i, p)) < 4 * EPSILON<R> * x) a.at(i, p) = T{};
      if (abs1(a.at(i, q)) < 4 * EPSILON<R> * y) a.at(i, q) = T{};
    }
  }
};

// The largest part of column j, by one thread.
template <class A>
__device__ __forceinline__ auto largest_in_column(const A& a, int j) {
  Real<typename A::Value> size = 0;
  for (int i = 0; i < a.rows; i++) size = fmax(size, larger_part(a.at(i, j)));
  return size;
}

template <class Team, class A>
__device__ __forceinline__ bool has_graded_columns(const Team& team, const A& a) {
  using R = Real<typename A::Value>;
  u32 most = 0, least = ~0u;
  for (int j = team.rank; j < a.cols; j += Team::size) {
    const u32 bits = leading_bits(largest_in_column(a, j));
    most = max(most, bits), least = min(least, bits);
  }
  most = team.largest(most), least = ~team.largest(~least);
  return from_leading_bits<R>(least) * GRADING < from_leading_bits<R>(most);
}

// Puts the values in order. Every member calls follow(p, q) for each exchange.
template <class Team, class Values, class Follow>
__device__ __forceinline__ void sort(const Team& team, bool descending, const Values& values, const Follow& follow) {
  for (int p = 0; p + 1 < values.rows; p++) {
    int best = p;
    auto record = values.at(p, 0);
    for (int q = p + 1; q < values.rows; q++)
      if (const auto own = values.at(q, 0); descending ? own > record : own < record) best = q, record = own;
    team.barrier();
    if (team.rank == 0) exchange(values.at(p, 0), values.at(best, 0));
    follow(p, best);
    team.barrier();
  }
}

// Sweeps over all pairs of the columns of `a` until none is rotated. Every member calls rotate(has_pair, p, q),
// and the pairs of one such call are disjoint. `sizes` is workspace, and `follow` exchanges two columns. A matrix that is
// not graded is left alone if it `is_done`.
template <class Team, class A, class Sizes, class Follow, class Rotate>
__device__ __forceinline__ Status sweep(const Team& team, const A& a, bool is_graded, bool is_done, const Sizes& sizes, const Follow& follow, const Rotate& rotate) {
  const int n = a.cols, pairs = (n + 1) / 2, rounds = 2 * pairs - 1;
  // A round-robin tournament takes the fewest rounds.
  bool rotated = n > 1 && !is_graded && !is_done;
  for (int sweeps = 0; sweeps < MAX_SWEEPS && team.any_in_step(rotated); sweeps++) {
    rotated = false;
    for (int round = 0; round < rounds; round++)
      for (int start = 0; start < pairs; start += Team::size) {
        const int pair = start + team.rank, p = (round + pair) % rounds, q = pair == 0 ? rounds : (round + rounds - pair) % rounds;
        rotated |= rotate(!is_graded && pair < pairs && q < n, p, q);
        team.barrier();
      }
  }
  // It would mix a graded matrix's large entries into its small ones. There the largest column goes first, and
  // each meets the others in order. Pairs with the same sum can do that at once.
  bool is_open = n > 1 && is_graded;
#pragma unroll 1
  for (int sweeps = 0; sweeps < MAX_SWEEPS && team.any_in_step(is_open); sweeps++) {
    is_open = false;
    fill(team, sizes, [&](int j, int) { return is_graded ? largest_in_column(a, j) : 0; });
    sort(team, true, sizes, follow);
#pragma unroll 1
    for (int sum = 1; sum <= 2 * n - 3; sum++)
#pragma unroll 1
      for (int start = max(0, sum + 1 - n); 2 * start < sum; start += Team::size) {
        const int p = start + team.rank;
        is_open |= rotate(is_graded && 2 * p < sum, p, sum - p);
        team.barrier();
      }
  }
  Status status;
  status.note(team.any(rotated || is_open), Cause::unconverged);
  return status;
}

}  // namespace teamblas::detail
