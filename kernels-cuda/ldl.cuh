// Bunch and Kaufman's factorisation of a symmetric or Hermitian matrix, on its lower triangle.
//
// Teams in step take one column at a time, so one that has just taken a block of order 2 sits the next step out.
#pragma once
#include "pivot.cuh"

namespace teamblas::detail {

// The inverse of the block [first, above; below, last], whose largest entries are those beside the diagonal.
template <class T>
struct Pair {
  Divisor<T> above, below;
  // The diagonal, over those.
  T first, last, factor;

  __device__ __forceinline__ Pair(T first, T last, T above, T below)
      : above(above), below(below), first(this->above.divide(first)), last(this->below.divide(last)),
        factor(reciprocal(mul_add(this->first, this->last, from_real<T>(-1)))) {}

  __device__ __forceinline__ void solve(T& x, T& y) const {
    const T top = above.divide(x), bottom = below.divide(y);
    x = factor * mul_add(last, top, -bottom), y = factor * mul_add(first, bottom, -top);
  }
};

template <class A>
__device__ __forceinline__ auto diagonal_entry(bool hermitian, const A& a, int k) {
  return hermitian ? from_real<typename A::Value>(re(a.at(k, k))) : a.get(k, k);
}

// Exchanges row and column p with the later number r. It is no barrier.
template <class Team, class A>
__device__ __forceinline__ void exchange_symmetrically(const Team& team, bool hermitian, const A& a, int p, int r) {
  const auto mirror = [&](auto x) { return hermitian ? conj(x) : x; };
  for (int t = team.rank; t < a.rows; t += Team::size) {
    auto &one = t < p ? a.at(p, t) : a.at(t, p), &other = t == p ? a.at(r, r) : t < r ? a.at(r, t) : t == r ? one : a.at(t, r);
    const auto x = one, y = other;
    const bool crosses = p < t && t <= r;
    one = crosses ? mirror(y) : y, other = crosses ? mirror(x) : x;
  }
}

template <class Team, class A, class Pivots>
__device__ __forceinline__ Status ldl(const Team& team, bool hermitian, const A& a, const Pivots& pivots) {
  using T = typename A::Value;
  using R = Real<T>;
  // (1 + √17) / 8, which gives the least bound on the growth of the entries.
  constexpr R ALPHA = R(0.6403882032022076);
  const int n = a.rows;
  const A mirror = a.conj(hermitian);
  Status status;
  bool is_pair = false;
  for (int k = 0; k < n; k++) {
    const bool is_idle = is_pair;
    const int row = k + 1 == n ? k : place_of_largest(team, k + 1, n, [&](int i) { return a.at(i, k); });
    const R own = abs1(diagonal_entry(hermitian, a, k)), in_column = row > k ? abs1(a.at(row, k)) : 0;
    bool moves = !is_idle && own < ALPHA * in_column;
    is_pair = false;
    if (team.any_in_step(moves)) {
      const auto across = [&](int t) { return t < row ? a.at(row, t) : t > row ? a.at(t, row) : T{}; };
      const R in_row = abs1(across(place_of_largest(team, k, n, across)));
      moves = moves && own <= ALPHA * in_column * (in_column / in_row);
      is_pair = moves && abs1(diagonal_entry(hermitian, a, row)) < ALPHA * in_row;
      team.barrier();
      if (moves && k + is_pair < row) exchange_symmetrically(team, hermitian, a, k + is_pair, row);
      team.barrier();
    }
    if (team.rank == 0 && !is_idle) pivots.at(k, 0) = is_pair ? n + k : moves ? row : k;
    if (team.rank == 0 && is_pair) pivots.at(k + 1, 0) = row;

    const T pivot = diagonal_entry(hermitian, a, k);
    status.note(!is_idle && !is_pair && is_zero(pivot), Cause::singular, k);
    // Calls body(i, x, y) with the entries of L in each of this member's rows. The columns they come from stay as they are.
    const auto each_row = [&](const auto& body) {
      if (is_pair) {
        const Pair<T> block(pivot, diagonal_entry(hermitian, a, k + 1), a.at(k + 1, k), mirror.get(k + 1, k));
        for (int i = k + 2 + team.rank; i < n; i += Team::size) {
          T x = a.at(i, k), y = a.at(i, k + 1);
          block.solve(x, y), body(i, x, y);
        }
      } else if (!is_idle) {
        const Divisor<T> single(nonzero(pivot));
        for (int i = k + 1 + team.rank; i < n; i += Team::size) body(i, single.divide(a.at(i, k)), T{});
      }
    };
    each_row([&](int i, T x, T y) {
      for (int j = k + 1 + is_pair; j <= i; j++) {
        const T entry = mul_add(-x, mirror.get(j, k), a.at(i, j));
        a.at(i, j) = is_pair ? mul_add(-y, mirror.get(j, k + 1), entry) : entry;
      }
    });
    team.barrier();
    each_row([&](int i, T x, T y) {
      a.at(i, k) = x;
      if (is_pair) a.at(i, k + 1) = y;
    });
    team.barrier();
  }
  bool is_sound = true;
  for (int i = team.rank; i < n; i += Team::size) {
    a.at(i, i) = diagonal_entry(hermitian, a, i);
    for (int j = 0; j <= i; j++) is_sound &= is_finite(a.at(i, j));
  }
  if (team.any(!is_sound)) status = {u32(Cause::non_finite)};
  team.barrier();
  return status;
}

template <class Team, class A, class Pivots, class B>
__device__ __forceinline__ Status ldl_solve(const Team& team, bool hermitian, const A& factors, const Pivots& pivots, const B& b) {
  using T = typename B::Value;
  const int n = factors.rows;
  const A mirror = factors.conj(hermitian);
  const auto is_marked = [&](int k) { return is_among(pivots.at(k, 0), n, 2 * n); };
  // Whatever the pivots hold, no two such blocks overlap.
  const auto starts_pair = [&](int k) { return k >= 0 && k + 1 < n && is_marked(k) && !is_marked(k + 1); };
  const auto permute = [&](bool backwards) {
    for (int j = team.rank; j < b.cols; j += Team::size)
      for (int step = 0; step < n; step++)
        if (const int k = backwards ? n - 1 - step : step; is_among(pivots.at(k, 0), 0, 2 * n))
          exchange(b.at(k, j), b.at(int(pivots.at(k, 0)) - n * is_marked(k), j));
    team.barrier();
  };
  Status status = first_failure(team, n, [&](int k, Status& own) {
    own.note(!is_among(pivots.at(k, 0), 0, 2 * n) || (is_marked(k) && !starts_pair(k)), Cause::bad_pivot);
  });
  status.note(first_failure(team, n, [&](int k, Status& own) {
    const T pivot = diagonal_entry(hermitian, factors, k);
    own.note(is_zero(pivot) && !starts_pair(k) && !starts_pair(k - 1), Cause::singular);
    own.note(!is_finite(pivot) || (starts_pair(k) && !is_finite(factors.at(k + 1, k))), Cause::non_finite);
  }));
  permute(false);
  for (int k = 0; k + 1 < n; k++) {
    const int first = k + 1 + starts_pair(k);
    fill(team, b.from(first, 0), [&](int i, int j) { return mul_add(-factors.get(first + i, k), b.at(k, j), b.at(first + i, j)); });
  }
  each_entry(team, n, b.cols, [&](int k, int j) {
    const T pivot = diagonal_entry(hermitian, factors, k);
    if (starts_pair(k))
      Pair<T>(pivot, diagonal_entry(hermitian, factors, k + 1), mirror.get(k + 1, k), factors.get(k + 1, k)).solve(b.at(k, j), b.at(k + 1, j));
    else if (!starts_pair(k - 1)) b.at(k, j) = Divisor<T>(pivot).divide(b.at(k, j));
  });
  team.barrier();
  for (int k = n - 1; k > 0; k--)
    fill(team, b.part(0, 0, k - starts_pair(k - 1), b.cols), [&](int i, int j) { return mul_add(-mirror.get(k, i), b.at(k, j), b.at(i, j)); });
  permute(true);
  status.note(check_finite(team, b));
  return status;
}

}  // namespace teamblas::detail
