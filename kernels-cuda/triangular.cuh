// Triangular solves and products, and Cholesky.
#pragma once
#include "block.cuh"

namespace teamblas::detail {

// Reversing both axes makes an upper triangle a lower one.
template <class A>
__device__ __forceinline__ A upside_down(const A& a, bool yes) {
  return yes ? A{&a.at(max(a.rows - 1, 0), 0), a.rows, a.cols, -a.row_stride, a.col_stride, a.conjugated} : a;
}

template <class A>
__device__ __forceinline__ A as_lower(const A& a, bool upper) { return upside_down(upside_down(a, upper).t(), upper).t(); }

// b = a \ b, with no checks. Members take whole columns if there are enough, and otherwise share each step.
template <class Team, class A, class B>
__device__ __forceinline__ void substitute(const Team& team, bool upper, bool unit, A a, B b) {
  using T = typename B::Value;
  a = as_lower(a, upper), b = upside_down(b, upper);
  const auto divided = [&](T x, int k) { return unit ? x : Divisor<T>(a.get(k, k)).divide(x); };
  if (2 * b.cols > Team::size) {
    for (int j = team.rank; j < b.cols; j += Team::size)
      for (int i = 0; i < b.rows; i++) {
        T x = b.at(i, j);
        for (int k = 0; k < i; k++) x = mul_add(-a.get(i, k), b.at(k, j), x);
        b.at(i, j) = divided(x, i);
      }
    return team.barrier();
  }
  for (int k = 0; k + 1 < b.rows; k++) {
    const Divisor<T> diagonal(unit ? from_real<T>(1) : a.get(k, k));
    each_entry(team, b.rows - k - 1, b.cols, [&](int i, int j) {
      b.at(k + 1 + i, j) = mul_add(-a.get(k + 1 + i, k), unit ? b.at(k, j) : diagonal.divide(b.at(k, j)), b.at(k + 1 + i, j));
    });
    team.barrier();
  }
  if (!unit) fill(team, b, [&](int i, int j) { return divided(b.at(i, j), i); });
}

template <class Team, class A>
__device__ __forceinline__ Status check_diagonal(const Team& team, const A& a) {
  return first_failure(team, a.rows, [&](int k, Status& status) {
    status.note(is_zero(a.at(k, k)), Cause::singular);
    status.note(!is_finite(a.at(k, k)), Cause::non_finite);
  });
}

// b = alpha * b. Returns false if alpha is 0, and b now too.
template <class Team, class T, class B>
__device__ __forceinline__ bool scale(const Team& team, T alpha, const B& b) {
  if (!(alpha == from_real<T>(1))) fill(team, b, [&](int i, int j) { return is_zero(alpha) ? T{} : alpha * b.at(i, j); });
  return !is_zero(alpha);
}

template <class Team, class T, class A, class B>
__device__ __forceinline__ Status trsm(const Team& team, bool upper, bool unit, T alpha, const A& a, const B& b) {
  if (!scale(team, alpha, b)) return {};
  Status status = unit ? Status{} : check_diagonal(team, a);
  substitute(team, upper, unit, a, b);
  status.note(check_finite(team, b));
  return status;
}

// From the last entry to the first, since each needs only those above it.
template <class Team, class T, class A, class B>
__device__ __forceinline__ void trmm(const Team& team, bool upper, bool unit, T alpha, A a, B b) {
  if (!scale(team, alpha, b)) return;
  a = as_lower(a, upper), b = upside_down(b, upper);
  for (int end = b.rows * b.cols; end > 0; end -= Team::size) {
    const int e = end - 1 - team.rank, i = e / b.cols, j = e % b.cols;
    T sum{};
    if (e >= 0) {
      sum = unit ? b.at(i, j) : a.get(i, i) * b.at(i, j);
      for (int k = 0; k < i; k++) sum = mul_add(a.get(i, k), b.at(k, j), sum);
    }
    team.barrier();
    if (e >= 0) b.at(i, j) = sum;
  }
  team.barrier();
}

// On the lower triangle, a few columns at a time. Each entry has its terms taken off in order.
template <class Team, class A>
__device__ __forceinline__ Status cholesky(const Team& team, const A& a) {
  using T = typename A::Value;
  using R = Real<T>;
  // The sums of one row that are under way together. `solvers --backend cuda`.
  constexpr int WIDTH = 4;
  const int n = a.rows;
  const auto each_column = [](int count, const auto& body) {
#pragma unroll
    for (int c = 0; c < WIDTH; c++)
      if (c < count) body(c);
  };
  Status status;
  for (int k = 0; k < n; k += WIDTH) {
    for (int i = k + team.rank; i < n && k > 0; i += Team::size) {
      T x[WIDTH] = {};
      each_column(i + 1 - k, [&](int c) { x[c] = a.at(i, k + c); });
#pragma unroll 4
      for (int j = 0; j < k; j++) each_column(WIDTH, [&](int c) { x[c] = mul_add(-a.at(i, j), conj(a.at(min(k + c, n - 1), j)), x[c]); });
      each_column(i + 1 - k, [&](int c) { a.at(i, k + c) = x[c]; });
    }
    team.barrier();
    // Every member factorises the corner for itself, which takes less time than passing it round.
    T corner[WIDTH][WIDTH] = {};
    R roots[WIDTH] = {}, inverses[WIDTH] = {};
    const auto solve = [&](int i, int count, T* x) {
      each_column(count, [&](int c) {
        x[c] = a.at(i, k + c);
        each_column(c, [&](int j) { x[c] = mul_add(-x[j], conj(corner[c][j]), x[c]); });
        if (k + c < i) x[c] = times(x[c], inverses[c]);
      });
    };
    each_column(n - k, [&](int c) {
      solve(k + c, c + 1, corner[c]);
      const R pivot = re(corner[c][c]);
      status.note(!is_finite(pivot), Cause::non_finite);
      status.note(!(pivot > 0), Cause::indefinite, k + c);
      roots[c] = sqrt(pivot), inverses[c] = ordinary_reciprocal(roots[c]);
    });
    team.barrier();
    for (int i = k + team.rank; i < n; i += Team::size) {
      T x[WIDTH];
      solve(i, i + 1 - k, x);
      each_column(i + 1 - k, [&](int c) { a.at(i, k + c) = i == k + c ? from_real<T>(roots[c]) : x[c]; });
    }
    team.barrier();
  }
  return status;
}

template <class Team, class A, class B>
__device__ __forceinline__ Status cholesky_solve(const Team& team, const A& lower, const B& b) {
  Status status = check_diagonal(team, lower);
  substitute(team, false, false, lower, b);
  substitute(team, true, false, lower.t().conj(), b);
  status.note(check_finite(team, b));
  return status;
}

}  // namespace teamblas::detail
