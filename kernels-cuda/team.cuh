// The threads that work on one item: one thread, part or all of a warp, or a block.
//
// Every member must make the same calls with the same arguments. Each call ends with a barrier, so
// its result is visible to the whole team when it returns.
#pragma once
#include "copy.cuh"
#include "solvers.cuh"

namespace teamblas {

// A block holds PER_BLOCK teams of SIZE threads. If that is several, SIZE must divide 32.
// IN_STEP promises that all teams of a warp make the same calls, which lets them exchange values at once.
template <int SIZE, int PER_BLOCK = 1, bool IN_STEP = false>
struct Team : Solvers<Team<SIZE, PER_BLOCK, IN_STEP>> {
  static constexpr int size = SIZE;
  // One warp of a team of whole warps.
  using Warp = Team<32, SIZE * PER_BLOCK / 32>;
  // This team's place in the league, and this thread's in the team.
  i64 index;
  int rank;

  __device__ explicit Team(i64 blocks_before)
      : index((blocks_before + blockIdx.x) * PER_BLOCK + (PER_BLOCK > 1 ? threadIdx.x / SIZE : 0)),
        rank(PER_BLOCK > 1 ? threadIdx.x % SIZE : threadIdx.x) {}

  __device__ void barrier() const {
    if constexpr (SIZE > 32) __syncthreads();
    else if constexpr (SIZE > 1) __syncwarp(lanes());
  }

  // The value that member `source` passes.
  template <class V>
  __device__ V broadcast(int source, V value) const {
    if constexpr (SIZE > 32) {
      __shared__ Chunk storage[div_ceil(sizeof(V), sizeof(Chunk))];
      if (rank == source) *reinterpret_cast<V*>(storage) = value;
      __syncthreads();
      value = *reinterpret_cast<V*>(storage);
      __syncthreads();
    } else if constexpr (SIZE > 1) {
      value = value_of(source, value);
    }
    return value;
  }

  // Whether any member passes true.
  __device__ bool any(bool own) const {
    if constexpr (SIZE > 32) return __syncthreads_or(own);
    else return SIZE == 1 ? own : __ballot_sync(lanes(), own) & own_lanes();
  }

  // The same among all teams that run in step with this one.
  __device__ bool any_in_step(bool own) const { return SIZE > 1 && SIZE <= 32 ? __any_sync(lanes(), own) : any(own); }

  // The largest that any member passes.
  __device__ u32 largest(u32 own) const {
    if constexpr (SIZE % 32 == 0) {
      own = largest_of<32>(own);
      if constexpr (SIZE > 32) {
        __shared__ u32 of_warps[SIZE / 32];
        if (rank % 32 == 0) of_warps[rank / 32] = own;
        __syncthreads();
        for (u32 other : of_warps) own = max(own, other);
        __syncthreads();
      }
      return own;
    } else if constexpr (32 % SIZE == 0) {
      return largest_of<SIZE>(own);
    } else {
      return combine(own, Max{}).total;
    }
  }

  // Calls body(i) for each i below `count`, on some member.
  template <class Body>
  __device__ __forceinline__ void parallel_for(int count, const Body& body) const {
    for (int i = rank; i < count; i += SIZE) body(i);
    barrier();
  }

  // Combines value(i) for each i below `count`, by a fixed tree. Every member gets the result.
  template <class Reducer, class Value>
  __device__ __forceinline__ auto parallel_reduce(int count, const Reducer& reducer, const Value& value) const {
    int own = count > rank ? (count - rank - 1) / SIZE + 1 : 0;
    return combine(tree(own, reducer, [&](int i) { return value(rank + i * SIZE); }), reducer).total;
  }

  // Calls store(i, the values up to i, combined) for each i below `count`, and returns the total.
  template <class Reducer, class Value, class Store>
  __device__ __forceinline__ auto parallel_scan(int count, const Reducer& reducer, Scan kind, const Value& value, const Store& store) const {
    using V = decltype(small_tree<1>(0, 0, reducer, value));
    V carry = reducer.identity(V{});
    for (i64 start = 0; start < count; start += SIZE) {
      const bool has_one = start + rank < count;
      const V own = has_one ? value(int(start + rank)) : reducer.identity(V{});
      const auto all = combine(own, reducer);
      const V before = reducer.combine(carry, all.before);
      if (has_one) store(int(start + rank), kind == Scan::inclusive ? reducer.combine(before, own) : before);
      carry = reducer.combine(carry, all.total);
    }
    barrier();
    return carry;
  }

  // c = alpha * a * b + beta * c. With beta = 0, c is not read; with alpha = 0, nor are a and b.
  template <class A, class B, class C>
  __device__ __forceinline__ void gemm(typename C::Value alpha, const A& a, const B& b, typename C::Value beta, const C& c) const {
    static_assert(A::rank <= 2 && B::rank <= 2 && C::rank <= 2, "gemm: expected items of rank 0, 1 or 2");
    static_assert(B::rows == A::cols, "gemm: expected B to have a row for each column of A");
    static_assert(C::rows == A::rows && C::cols == B::cols, "gemm: expected C to be the rows of A by the columns of B");
    detail::multiply<C::rows, C::cols, A::cols>(*this, alpha, a, b, beta, c);
  }

  template <class A, class X, class Y>
  __device__ __forceinline__ void gemv(typename Y::Value alpha, const A& a, const X& x, typename Y::Value beta, const Y& y) const {
    static_assert(X::cols == 1 && Y::cols == 1, "gemv: expected x and y to be columns");
    gemm(alpha, a, x, beta, y);
  }

  // The sum of the products of corresponding entries.
  template <class X, class Y>
  __device__ __forceinline__ auto dot(const X& x, const Y& y) const {
    check_shapes<X, Y>();
    constexpr int COLS = X::cols > 0 ? X::cols : 1;
    return parallel_reduce(X::size, Sum{}, [&](int e) { return x.get(e / COLS, e % COLS) * y.get(e / COLS, e % COLS); });
  }

  // y = alpha * x + y
  template <class X, class Y>
  __device__ __forceinline__ void axpy(typename Y::Value alpha, const X& x, const Y& y) const {
    if (!is_zero(alpha)) update<X>(y, [&](int i, int j) { return mul_add(alpha, x.get(i, j), y.get(i, j)); });
  }

  // x = alpha * x. With alpha = 0, x is not read.
  template <class X>
  __device__ __forceinline__ void scale(typename X::Value alpha, const X& x) const {
    update<X>(x, [&](int i, int j) { return is_zero(alpha) ? alpha : alpha * x.get(i, j); });
  }

  // y = x
  template <class X, class Y>
  __device__ __forceinline__ void copy(const X& x, const Y& y) const {
    update<X>(y, [&](int i, int j) { return x.get(i, j); });
  }

  // c = alpha * a * b + beta * c, entry by entry, with the rules of gemm for zeros.
  template <class A, class B, class C>
  __device__ __forceinline__ void hadamard(typename C::Value alpha, const A& a, const B& b, typename C::Value beta, const C& c) const {
    check_shapes<A, B>();
    update<A>(c, [&](int i, int j) {
      auto kept = is_zero(beta) ? beta : beta * c.get(i, j);
      return is_zero(alpha) ? kept : mul_add(alpha, a.get(i, j) * b.get(i, j), kept);
    });
  }

 private:
  template <class X, class Y>
  __device__ static void check_shapes() {
    static_assert(X::rank <= 2 && Y::rank <= 2, "expected items of rank 0, 1 or 2");
    static_assert(X::rows == Y::rows && X::cols == Y::cols, "expected items of one shape");
  }

  template <class X, class Y, class Entry>
  __device__ __forceinline__ void update(const Y& y, const Entry& entry) const {
    check_shapes<X, Y>();
    constexpr int COLS = Y::cols > 0 ? Y::cols : 1;
    parallel_for(Y::size, [&](int e) { y.at(e / COLS, e % COLS) = entry(e / COLS, e % COLS); });
  }

  // The members in this thread's warp: how many, and as a mask.
  __device__ int in_warp() const { return min(32, SIZE - rank / 32 * 32); }
  __device__ unsigned own_lanes() const { return ~0u >> (32 - in_warp()) << (threadIdx.x % 32 - rank % 32); }
  __device__ unsigned lanes() const { return IN_STEP || SIZE % 32 == 0 ? ~0u : own_lanes(); }

  template <int WIDTH>
  __device__ u32 largest_of(u32 own) const {
#if __CUDA_ARCH__ >= 800
    if constexpr (WIDTH == 32) return __reduce_max_sync(~0u, own);
#endif
#pragma unroll
    for (int distance = 1; distance < WIDTH; distance *= 2) own = max(own, __shfl_xor_sync(lanes(), own, distance));
    return own;
  }

  // The value of the member that is number `source` in this thread's warp.
  template <class V>
  __device__ V value_of(int source, V value) const {
    int words[div_ceil(sizeof(V), 4)] = {};
    memcpy(words, &value, sizeof(V));
    for (int& word : words) word = __shfl_sync(lanes(), word, threadIdx.x % 32 - rank % 32 + source);
    memcpy(&value, words, sizeof(V));
    return value;
  }

  template <class V>
  struct Combined {
    V before, total;
  };

  // From one value of each member: those of lower rank combined, and all combined. It is a barrier.
  template <class V, class Reducer>
  __device__ __forceinline__ Combined<V> combine(V value, const Reducer& reducer) const {
    const V none = reducer.identity(V{});
    if constexpr (SIZE == 1) return {none, value};
    const int lane = rank % 32;
#pragma unroll
    for (int distance = 1; distance < min(SIZE, 32); distance *= 2) {
      V earlier = value_of(max(lane - distance, 0), value);
      if (lane >= distance) value = reducer.combine(earlier, value);
    }
    V before = value_of(max(lane - 1, 0), value), total = value_of(in_warp() - 1, value);
    if (lane == 0) before = none;
    if constexpr (SIZE > 32) {
      constexpr int WARPS = div_ceil(SIZE, 32);
      __shared__ Chunk storage[div_ceil(WARPS * sizeof(V), sizeof(Chunk))];
      V* totals = reinterpret_cast<V*>(storage);
      if (lane == 0) totals[rank / 32] = total;
      __syncthreads();
      auto of_warp = [&](int warp) { return totals[warp]; };
      if (rank >= 32) before = reducer.combine(small_tree<32>(0, min(rank / 32, WARPS), reducer, of_warp), before);
      total = small_tree<32>(0, WARPS, reducer, of_warp);
    }
    barrier();
    return {before, total};
  }
};

}  // namespace teamblas
