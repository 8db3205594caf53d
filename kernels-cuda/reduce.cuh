// Reducers, and the order in which one thread combines values.
//
// A reducer of values of type V has `V identity(V)`, whose argument only gives the type, and
// `V combine(V, V)`, which must be associative and commutative.
#pragma once
#include "matrix.cuh"

namespace teamblas {

enum class Scan { inclusive, exclusive };

template <class V>
__device__ V greatest() {
  if constexpr (V(0.5) != V(0)) return V(__longlong_as_double(0x7ff0000000000000));
  else return V(~0ull >> (64 - 8 * sizeof(V) + (V(-1) < V(1) ? 1 : 0)));
}

struct Sum {
  template <class V> __device__ V identity(V) const { return V{}; }
  template <class V> __device__ V combine(V x, V y) const { return x + y; }
};

// Any NaN makes the result NaN.
struct Min {
  template <class V> __device__ V identity(V) const { return greatest<V>(); }
  template <class V> __device__ V combine(V x, V y) const { return y < x || y != y ? y : x; }
};

struct Max {
  template <class V> __device__ V identity(V) const { return V(-1) < V(1) ? V(-greatest<V>() - 1) : V(0); }
  template <class V> __device__ V combine(V x, V y) const { return y > x || y != y ? y : x; }
};

template <class V>
struct Located {
  V value;
  i64 location;
};

template <class V>
__device__ Located<V> located(V value, i64 location) { return {value, location}; }

// The value that Best picks, or the first NaN. A tie goes to the lower location.
template <class Best>
struct Locating {
  template <class V> __device__ Located<V> identity(Located<V>) const { return {Best{}.identity(V{}), greatest<i64>()}; }
  template <class V>
  __device__ Located<V> combine(Located<V> x, Located<V> y) const {
    bool x_is_nan = x.value != x.value, y_is_nan = y.value != y.value;
    if (x_is_nan != y_is_nan) return x_is_nan ? x : y;
    return (x_is_nan || x.value == y.value ? y.location < x.location : Best{}.combine(x.value, y.value) == y.value) ? y : x;
  }
};

struct MinLoc : Locating<Min> {};
struct MaxLoc : Locating<Max> {};

template <class Reducer> constexpr bool HAS_PLACES = __is_base_of(Locating<Min>, Reducer) || __is_base_of(Locating<Max>, Reducer);

// Any of these reducers, on values that have locations whether it heeds them or not.
template <class Reducer>
struct OfLocated {
  template <class V>
  __device__ Located<V> identity(Located<V> x) const {
    if constexpr (HAS_PLACES<Reducer>) return Reducer{}.identity(x);
    else return {Reducer{}.identity(x.value), 0};
  }
  template <class V>
  __device__ Located<V> combine(Located<V> x, Located<V> y) const {
    if constexpr (HAS_PLACES<Reducer>) return Reducer{}.combine(x, y);
    else return {Reducer{}.combine(x.value, y.value), 0};
  }
};

// What changes no bit of a value that it is combined with. For a sum that is -0.
template <class Reducer, class V>
__device__ Located<V> neutral() {
  if constexpr (__is_base_of(Sum, Reducer)) return {-V(0), 0};
  else return OfLocated<Reducer>{}.identity(Located<V>{});
}

// Combines pairwise the values of each LANES neighbouring threads of a warp. The first of them gets the result.
template <class Reducer, int LANES, class V>
__device__ __forceinline__ Located<V> across_lanes(Located<V> own) {
#pragma unroll
  for (int distance = 1; distance < LANES; distance *= 2) {
    const i64 location = HAS_PLACES<Reducer> ? __shfl_down_sync(~0u, own.location, distance) : 0;
    own = OfLocated<Reducer>{}.combine(own, Located<V>{__shfl_down_sync(~0u, own.value, distance), location});
  }
  return own;
}

// Combines value(start) to value(start + N - 1) pairwise, as far as they are below `end`.
template <int N, class Reducer, class Value>
__device__ __forceinline__ auto small_tree(int start, int end, const Reducer& reducer, const Value& value) {
  if constexpr (N == 1) return value(start);
  else {
    auto left = small_tree<N / 2>(start, end, reducer, value);
    return start + N / 2 < end ? reducer.combine(left, small_tree<N / 2>(start + N / 2, end, reducer, value)) : left;
  }
}

// Combines value(0) to value(count - 1) pairwise, on one thread.
template <class Reducer, class Value>
__device__ __forceinline__ auto tree(int count, const Reducer& reducer, const Value& value) {
  using V = decltype(small_tree<1>(0, 0, reducer, value));
  constexpr int LEAF = 8;
  if (count <= 0) return reducer.identity(V{});
  if (count <= LEAF) return small_tree<LEAF>(0, count, reducer, value);
  // One finished subtree for each set bit of the number of leaves so far.
  V pending[29];
  int depth = 0;
  for (int leaf = 0; leaf <= (count - 1) / LEAF; leaf++) {
    V result = small_tree<LEAF>(leaf * LEAF, count, reducer, value);
    for (int carry = leaf; carry & 1; carry >>= 1) result = reducer.combine(pending[--depth], result);
    pending[depth++] = result;
  }
  V result = pending[--depth];
  while (depth > 0) result = reducer.combine(pending[--depth], result);
  return result;
}

}  // namespace teamblas
