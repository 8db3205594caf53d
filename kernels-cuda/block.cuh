// What the solvers share: their matrices, and a team's loops over them.
//
// Each solver is a function of a team. It expects its operands to be visible to the whole team, and ends
// with a barrier. Teams that run in step may share a warp, so no solver skips a barrier or an exchange on
// account of its data, unless `any_in_step` decides that for all of them.
#pragma once
#include "range.cuh"
#include "reduce.cuh"
#include "status.cuh"
#include "tile.cuh"

namespace teamblas {

namespace detail {

// A matrix in any memory. What is constant where it is made folds into the code that uses it.
template <class T, class Stride>
struct Block {
  using Value = T;
  T* data;
  int rows, cols;
  Stride row_stride, col_stride;
  bool conjugated;

  __device__ T& at(int i, int j) const { return data[i * row_stride + j * col_stride]; }
  __device__ T get(int i, int j) const { return conjugated ? teamblas::conj(at(i, j)) : at(i, j); }
  __device__ Block part(int i, int j, int m, int n) const { return {&at(i, j), m, n, row_stride, col_stride, conjugated}; }
  __device__ Block from(int i, int j) const { return part(i, j, rows - i, cols - j); }
  __device__ Block column(int j) const { return part(0, j, rows, 1); }
  __device__ Block t(bool yes = true) const { return yes ? Block{data, cols, rows, col_stride, row_stride, conjugated} : *this; }
  __device__ Block conj(bool yes = true) const { return {data, rows, cols, row_stride, col_stride, conjugated != yes}; }
};

// An operand that is not wanted. It has no rows.
template <class T>
__device__ Block<T, int> absent() { return {}; }

// One thread as a team.
struct Alone {
  static constexpr int size = 1, rank = 0;
  __device__ void barrier() const {}
  __device__ bool any(bool own) const { return own; }
  __device__ bool any_in_step(bool own) const { return own; }
  __device__ u32 largest(u32 own) const { return own; }
  template <class V> __device__ V broadcast(int, V value) const { return value; }
};

// N values, each in the private memory of one member.
template <class V, int N, class Team>
struct Spread {
  V own[N / Team::size + 1] = {};
  // For the member that has it.
  __device__ V& at(int index) { return own[index / Team::size]; }
  __device__ void set(const Team& team, int index, V value) {
    if (index % Team::size == team.rank) own[index / Team::size] = value;
  }
  __device__ V get(const Team& team, int index) const { return team.broadcast(index % Team::size, own[index / Team::size]); }
};

// Calls body(i, j) for this member's share of the entries. It is no barrier.
template <class Team, class Body>
__device__ __forceinline__ void each_entry(const Team& team, int rows, int cols, const Body& body) {
  if constexpr (Team::size == 1) {
    for (int i = 0; i < rows; i++)
      for (int j = 0; j < cols; j++) body(i, j);
  } else {
    for (unsigned e = team.rank; e < unsigned(rows * cols); e += Team::size) body(int(e / cols), int(e % cols));
  }
}

// One thread calls put(k, get(k)) for each k below `len`, in order. No `get` may need an earlier `put`. The compiler
// cannot know that, and would make each load wait for the store before it.
template <class Get, class Put>
__device__ __forceinline__ void load_ahead(int len, const Get& get, const Put& put) {
  using Loaded = decltype(get(0));
  constexpr int AHEAD = sizeof(Loaded) > 24 ? 2 : 4;
  int k = 0;
  for (; k + AHEAD <= len; k += AHEAD) {
    Loaded own[AHEAD];
#pragma unroll
    for (int e = 0; e < AHEAD; e++) own[e] = get(k + e);
#pragma unroll
    for (int e = 0; e < AHEAD; e++) put(k + e, own[e]);
  }
#pragma unroll
  for (int e = 0; e < AHEAD - 1; e++)
    if (k + e < len) put(k + e, get(k + e));
}

template <class Team, class A, class Entry>
__device__ __forceinline__ void fill(const Team& team, const A& a, const Entry& entry) {
  each_entry(team, a.rows, a.cols, [&](int i, int j) { a.at(i, j) = entry(i, j); });
  team.barrier();
}

template <class Team, class A, class B>
__device__ __forceinline__ void copy(const Team& team, const A& source, const B& target) {
  fill(team, target, [&](int i, int j) { return source.get(i, j); });
}

template <class Team, class A>
__device__ __forceinline__ void set_identity(const Team& team, const A& a) {
  fill(team, a, [](int i, int j) { return from_real<typename A::Value>(i == j); });
}

template <class Team, class A>
__device__ __forceinline__ Status check_finite(const Team& team, const A& a) {
  bool finite = true;
  each_entry(team, a.rows, a.cols, [&](int i, int j) { finite &= is_finite(a.at(i, j)); });
  Status status;
  status.note(team.any(!finite), Cause::non_finite);
  team.barrier();
  return status;
}

// The failure of least index, where test(index, status) notes any.
template <class Team, class Test>
__device__ __forceinline__ Status first_failure(const Team& team, int count, const Test& test) {
  u32 key = 0;
  for (int k = team.rank; k < count; k += Team::size) {
    Status status;
    test(k, status);
    if (!status.ok()) key = max(key, ~(status.code & 7 | k << 3));
  }
  key = team.largest(key);
  return {key == 0 ? 0 : ~key};
}

// Combines entry(i, j) over a matrix.
template <class Team, class A, class Reducer, class Entry>
__device__ __forceinline__ auto reduce_entries(const Team& team, const A& a, const Reducer& reducer, const Entry& entry) {
  const int cols = max(a.cols, 1);
  return team.parallel_reduce(a.rows * a.cols, reducer, [&](int e) { return entry(e / cols, e % cols); });
}

// The largest magnitude of any part of any entry.
template <class Team, class A>
__device__ __forceinline__ auto largest(const Team& team, const A& a) {
  using R = Real<typename A::Value>;
  return max(reduce_entries(team, a, Max{}, [&](int i, int j) { return larger_part(a.at(i, j)); }), R(0));
}

// The `scale_of` that, which takes only the exponents to find.
template <class Team, class A>
__device__ __forceinline__ auto leading_scale(const Team& team, const A& a) {
  u32 bits = 0;
  each_entry(team, a.rows, a.cols, [&](int i, int j) { bits = max(bits, leading_bits(larger_part(a.at(i, j)))); });
  return scale_of(from_leading_bits<Real<typename A::Value>>(team.largest(bits)));
}

template <class Team, class A, class R>
__device__ __forceinline__ void rescale(const Team& team, const A& a, R factor) {
  fill(team, a, [&](int i, int j) { return times(a.at(i, j), factor); });
}

// Scales a matrix that is near either end of the range away from it, and returns the factor.
template <class Team, class X>
__device__ __forceinline__ auto bring_into_range(const Team& team, const X& x) {
  using R = Real<typename X::Value>;
  const R scale = leading_scale(team, x), target = fmin(fmax(scale, POWER<R, -64, -512>), POWER<R, 103, 970>);
  if (!team.any_in_step(target != scale)) return R(1);
  const R factor = is_finite(scale) ? target / scale : 1;
  rescale(team, x, factor);
  return factor;
}

template <class Team, class X, class Y>
__device__ __forceinline__ auto dot(const Team& team, const X& x, const Y& y) {
  return reduce_entries(team, x, Sum{}, [&](int i, int j) { return x.get(i, j) * y.get(i, j); });
}

// The Frobenius norm, with no overflow or underflow on the way.
template <class Team, class X>
__device__ __forceinline__ auto norm(const Team& team, const X& x) {
  using R = Real<typename X::Value>;
  const auto squares = [&](R down) { return reduce_entries(team, x, Sum{}, [&](int i, int j) { return abs2(times(x.at(i, j), down)); }); };
  const R plain = squares(1);
  const bool is_in_range = plain > 1 / (SAFE<R> * SAFE<R>) && is_finite(plain);
  if (!team.any_in_step(!is_in_range)) return sqrt(plain);
  const R scale = leading_scale(team, x), scaled = squares(1 / scale);
  return is_in_range || !is_finite(scale) ? sqrt(plain) : scale * sqrt(scaled);
}

// Whether neighbouring members had better take the entries of a column than those of a row.
template <class X>
__device__ __forceinline__ bool is_by_columns(const X& x) { return x.rows > 1 && x.cols > 1 && x.row_stride == 1; }

// `dot` and `norm` of whole items, which they read along their memory.
template <class Team, class X, class Y>
__device__ __forceinline__ auto dot_of_items(const Team& team, const X& x, const Y& y) { return is_by_columns(x) ? dot(team, x.t(), y.t()) : dot(team, x, y); }
template <class Team, class X>
__device__ __forceinline__ auto norm_of_item(const Team& team, const X& x) { return is_by_columns(x) ? norm(team, x.t()) : norm(team, x); }

// Where a matrix that is the item's own copy holds its conjugate, makes it hold itself.
template <class Team, class A>
__device__ __forceinline__ A resolved(const Team& team, const A& a) {
  if (IS_COMPLEX<typename A::Value> && a.conjugated) copy(team, a, a);
  return a.conj(a.conjugated);
}

template <class Team, class Output, class V>
__device__ __forceinline__ void give(const Team& team, const Output& output, V value) {
  fill(team, output, [&](int, int) { return value; });
}

template <class T>
__device__ void exchange(T& x, T& y) {
  const T kept = x;
  x = y, y = kept;
}

// It is no barrier.
template <class Team, class A>
__device__ __forceinline__ void exchange_columns(const Team& team, const A& a, int p, int q) {
  for (int i = team.rank; i < a.rows; i += Team::size) exchange(a.at(i, p), a.at(i, q));
}

// Makes `full` the Hermitian matrix that has this lower triangle, which may be its own.
template <class Team, class A, class B>
__device__ __forceinline__ void mirror(const Team& team, const A& lower, const B& full) {
  each_entry(team, full.rows, full.cols, [&](int i, int j) {
    if (i == j) full.at(i, i) = from_real<typename B::Value>(re(lower.at(i, i)));
    else if (i > j) full.at(i, j) = lower.get(i, j), full.at(j, i) = conj(full.at(i, j));
  });
  team.barrier();
}

}  // namespace detail
}  // namespace teamblas
