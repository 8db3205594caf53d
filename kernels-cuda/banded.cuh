// Banded, tridiagonal and block-tridiagonal matrices.
#pragma once
#include "lu.cuh"
#include "product.cuh"

namespace teamblas::detail {

// A square matrix whose diagonals are the rows of another, as LAPACK stores it. Only its band may be touched.
template <class A>
struct Band : A {
  int below, above;

  __device__ __forceinline__ static Band of(const A& stored, int below) {
    const int above = stored.rows - 1 - below;
    return {{&stored.at(above, 0), stored.cols, stored.cols, stored.row_stride, stored.col_stride - stored.row_stride, stored.conjugated}, below, above};
  }
  // The lower triangle, or the transpose of the upper one.
  __device__ __forceinline__ static Band triangle(const A& stored, bool upper) { return upper ? of(stored, 0).t() : of(stored, stored.rows - 1); }
  __device__ __forceinline__ Band t() const { return {A::t(), above, below}; }

  // The entries below the diagonal in column k, and those to its right in row k.
  __device__ __forceinline__ A under(int k) const { return this->part(k + 1, k, min(below, this->rows - 1 - k), 1); }
  __device__ __forceinline__ A after(int k) const { return t().under(k).t(); }
  // The entries above the diagonal in column k.
  __device__ __forceinline__ A over(int k) const { return this->part(k - min(above, k), k, min(above, k), 1); }
};

// Takes a row of `b`, times a column, from as many rows as that has, from `first` on.
template <class Team, class Column, class B>
__device__ __forceinline__ void take_multiples(const Team& team, const Column& column, const B& b, int row, int first) {
  fill(team, b.part(first, 0, column.rows, b.cols), [&](int i, int j) { return mul_add(-column.get(i, 0), b.at(row, j), b.at(first + i, j)); });
}

// b = a \ b, for one triangle of the band.
template <class Team, class A, class B>
__device__ __forceinline__ void substitute_in_band(const Team& team, bool upper, const Band<A>& a, const B& b) {
  for (int step = 0; step < a.rows; step++) {
    const int k = upper ? a.rows - 1 - step : step;
    const Divisor<typename B::Value> pivot(a.get(k, k));
    fill(team, b.part(k, 0, 1, b.cols), [&](int, int j) { return pivot.divide(b.at(k, j)); });
    take_multiples(team, upper ? a.over(k) : a.under(k), b, k, upper ? k - a.over(k).rows : k + 1);
  }
}

template <class Team, class A, class Pivots>
__device__ __forceinline__ Status band_lu(const Team& team, int below, const A& stored, const Pivots& pivots) {
  using T = typename A::Value;
  const Band<A> a = Band<A>::of(stored, below);
  each_entry(team, below, a.cols, [&](int i, int j) {
    if (i + j >= a.above) stored.at(i, j) = T{};
  });
  team.barrier();
  Status status;
  bool is_sound = true;
  for (int k = 0; k < a.rows; k++) {
    const A under = a.under(k), after = a.after(k);
    const int row = place_of_largest(Alone{}, k, k + 1 + under.rows, [&](int i) { return a.at(i, k); });
    const T pivot = a.at(row, k);
    team.barrier();
    if (team.rank == 0) pivots.at(k, 0) = row;
    exchange_columns(team, a.part(0, k, a.rows, 1 + after.cols).t(), k, row);
    team.barrier();
    status.note(is_zero(pivot), Cause::singular, k);
    is_sound &= is_finite(pivot);
    const Divisor<T> divisor(nonzero(pivot));
    fill(team, under, [&](int i, int) { return divisor.divide(under.at(i, 0)); });
    each_entry(team, under.rows, 1, [&](int i, int) { is_sound &= is_finite(under.at(i, 0)); });
    each_entry(team, 1, after.cols, [&](int, int j) { is_sound &= is_finite(after.at(0, j)); });
    take_multiples(team, under, a.part(0, k + 1, a.rows, after.cols), k, k + 1);
  }
  return team.any(!is_sound) ? Status{u32(Cause::non_finite)} : status;
}

template <class Team, class A, class Pivots, class B>
__device__ __forceinline__ Status band_lu_solve(const Team& team, int below, bool transposed, const A& stored, const Pivots& pivots, const B& b) {
  const Band<A> a = Band<A>::of(stored, below);
  const auto is_row = [&](int k) { return is_among(pivots.at(k, 0), k, k + 1 + a.under(k).rows); };
  const auto exchange_rows = [&](int k) {
    if (is_row(k)) exchange_columns(team, b.t(), k, int(pivots.at(k, 0)));
    team.barrier();
  };
  Status status = first_failure(team, a.rows, [&](int k, Status& own) { own.note(!is_row(k), Cause::bad_pivot); });
  status.note(check_diagonal(team, a));
  if (transposed) {
    substitute_in_band(team, false, a.t(), b);
    for (int k = a.rows - 1; k >= 0; k--) {
      for (int j = team.rank; j < b.cols; j += Team::size)
        for (int i = 0; i < a.under(k).rows; i++) b.at(k, j) = mul_add(-a.get(k + 1 + i, k), b.at(k + 1 + i, j), b.at(k, j));
      exchange_rows(k);
    }
  } else {
    for (int k = 0; k < a.rows; k++) exchange_rows(k), take_multiples(team, a.under(k), b, k, k + 1);
    substitute_in_band(team, true, a, b);
  }
  status.note(check_finite(team, b));
  return status;
}

template <class Team, class A>
__device__ __forceinline__ Status band_cholesky(const Team& team, bool upper, const A& stored) {
  const Band<A> a = Band<A>::triangle(stored, upper);
  Status status;
  for (int k = 0; k < a.rows; k++) {
    const A under = a.under(k);
    const auto pivot = re(a.at(k, k)), root = sqrt(pivot), inverse = 1 / root;
    status.note(!is_finite(pivot), Cause::non_finite);
    status.note(!(pivot > 0), Cause::indefinite, k);
    rescale(team, under, inverse);
    if (team.rank == 0) a.at(k, k) = from_real<typename A::Value>(root);
    for (int i = team.rank; i < under.rows; i += Team::size)
      for (int j = 0; j <= i; j++) a.at(k + 1 + i, k + 1 + j) = mul_add(-under.at(i, 0), conj(under.at(j, 0)), a.at(k + 1 + i, k + 1 + j));
    team.barrier();
  }
  return status;
}

template <class Team, class A, class B>
__device__ __forceinline__ Status band_cholesky_solve(const Team& team, bool upper, const A& stored, const B& b) {
  Status status = check_diagonal(team, Band<A>::triangle(stored, upper));
  substitute_in_band(team, false, Band<A>::triangle(stored, upper), b);
  substitute_in_band(team, true, Band<A>::triangle(stored.conj(), upper).t(), b);
  status.note(check_finite(team, b));
  return status;
}

// A member takes a column of `b`, and eliminates for itself. The first leaves the three diagonals of U in `u`.
template <class Team, class Diagonal, class Lower, class Upper, class B, class U>
__device__ __forceinline__ Status tridiagonal_solve(const Team& team, const Diagonal& diagonal, const Lower& lower, const Upper& upper, const B& b, const U& u) {
  using T = typename B::Value;
  const int n = diagonal.rows;
  Status status;
  for (int j = team.rank; j < b.cols && n > 0; j += Team::size) {
    T pivot = diagonal.get(0, 0), second = n > 1 ? upper.get(0, 0) : T{}, x = b.at(0, j);
    for (int k = 0; k < n; k++) {
      const bool is_last = k + 1 == n;
      T third{}, under = is_last ? T{} : lower.get(k, 0), next = is_last ? T{} : diagonal.get(k + 1, 0);
      T last = k + 2 < n ? upper.get(k + 1, 0) : T{}, rest = is_last ? T{} : b.at(k + 1, j);
      if (abs1(pivot) < abs1(under)) exchange(pivot, under), exchange(second, next), exchange(third, last), exchange(x, rest);
      status.note(is_zero(pivot), Cause::singular, k);
      if (!is_finite(pivot)) status = {u32(Cause::non_finite)};
      if (j == 0) u.at(k, 0) = nonzero(pivot), u.at(k, 1) = second, u.at(k, 2) = third;
      b.at(k, j) = x;
      const T factor = Divisor<T>(nonzero(pivot)).divide(under);
      pivot = mul_add(-factor, second, next), second = mul_add(-factor, third, last), x = mul_add(-factor, x, rest);
    }
  }
  status.code = team.broadcast(0, status.code);
  team.barrier();
  for (int j = team.rank; j < b.cols; j += Team::size) {
    T next{}, last{};
    for (int k = n - 1; k >= 0; k--) {
      const T x = Divisor<T>(u.at(k, 0)).divide(mul_add(-u.at(k, 1), next, mul_add(-u.at(k, 2), last, b.at(k, j))));
      last = next, next = b.at(k, j) = x;
    }
  }
  team.barrier();
  status.note(check_finite(team, b));
  return status;
}

// The rows of block k, where a block has M of them.
template <int M, class A>
__device__ __forceinline__ A block_of(const A& a, int k) { return a.part(k * M, 0, M, a.cols); }

// The failure of a block that starts at this row of its item.
__device__ inline Status counted_from(int row, Status status) { return {status.ok() ? 0 : status.code + (row << 3)}; }

// src/backend/cpu/routines/dense/blocks.rs describes the factors.
template <int M, class Team, class Diagonal, class Lower, class Upper, class Pivots>
__device__ __forceinline__ Status block_lu(const Team& team, const Diagonal& diagonal, const Lower& lower, const Upper& upper, const Pivots& pivots) {
  const auto one = from_real<typename Diagonal::Value>(1);
  Status status;
#pragma unroll 1
  for (int k = 0; k * M < diagonal.rows; k++) {
    const Diagonal own = block_of<M>(diagonal, k);
    if (k > 0) multiply<M, M, M>(team, -one, block_of<M>(lower, k - 1), block_of<M>(upper, k - 1), one, own);
    status.note(counted_from(k * M, lu<M, M>(team, true, own, block_of<M>(pivots, k))));
    if (k * M < upper.rows) status.note(lu_solve(team, false, own, block_of<M>(pivots, k), block_of<M>(upper, k)));
  }
  return status;
}

// `b` has at most N columns.
template <int M, int N, class Team, class Diagonal, class Lower, class Upper, class Pivots, class B>
__device__ __forceinline__ Status block_lu_solve(const Team& team, bool transposed, const Diagonal& diagonal, const Lower& lower, const Upper& upper, const Pivots& pivots, const B& b) {
  const auto one = from_real<typename B::Value>(1);
  const int count = diagonal.rows / max(M, 1);
  Status status;
  const auto divide = [&](int k) {
    status.note(counted_from(k * M, lu_solve(team, transposed, block_of<M>(diagonal, k), block_of<M>(pivots, k), block_of<M>(b, k))));
  };
  const auto subtract = [&](const auto& blocks, int target, int source) {
    multiply<M, N, M>(team, -one, block_of<M>(blocks, min(target, source)).t(transposed), block_of<M>(b, source), one, block_of<M>(b, target));
  };
#pragma unroll 1
  for (int k = 0; k < count; k++) {
    if (k > 0) transposed ? subtract(upper, k, k - 1) : subtract(lower, k, k - 1);
    if (!transposed) divide(k);
  }
#pragma unroll 1
  for (int k = count - 1; k >= 0; k--) {
    if (k + 1 < count) transposed ? subtract(lower, k, k + 1) : subtract(upper, k, k + 1);
    if (transposed) divide(k);
  }
  status.note(check_finite(team, b));
  return status;
}

}  // namespace teamblas::detail
