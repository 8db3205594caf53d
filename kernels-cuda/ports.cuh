// The ways in and out of a chain's kernel. `R` is the chain's real type, and entry `e` of an item counts real numbers
// in row-major order: two for each complex number.
//
// A port that lies in memory has `at`. One that is computed has `get`, or else `find` and `put`: the first loads all
// that a store needs, so that a thread can have several under way.
#pragma once
#include "indices.cuh"
#include "rounded.cuh"
#include "teamblas.cuh"

namespace teamblas::chain {

// The real or the imaginary part of a number.
template <class R> __device__ R& part(R& x, int) { return x; }
template <class R> __device__ R& part(Complex<R>& x, int which) { return which == 0 ? x.re : x.im; }

// An item's number in the batch, and its place among those that the run takes.
struct Item {
  i64 number, rank;
};

// The items of a run.
struct Consecutive {
  i64 first;
  __device__ Item operator[](i64 rank) const { return {first + rank, rank}; }
};

struct Listed {
  const u32* numbers;
  __device__ Item operator[](i64 rank) const { return {__ldg(numbers + rank), rank}; }
};

template <class R, int LEN>
struct Packed {
  R* data;
  __device__ R& at(Item item, unsigned e) const { return data[item.number * LEN + e]; }
};

// Its strides count numbers of PARTS reals.
template <class R, int PARTS, int... EXTENTS>
struct Strided {
  R* data;
  i64 inner_len, outer_step, inner_step, strides[sizeof...(EXTENTS) + 1];

  __device__ R& at(Item item, unsigned e) const {
    const i64 n = item.number;
    i64 offset = inner_len == 1 ? n * outer_step : n / inner_len * outer_step + n % inner_len * inner_step;
    constexpr unsigned extents[] = {EXTENTS..., 1};
    unsigned rest = e / PARTS;
#pragma unroll
    for (int axis = int(sizeof...(EXTENTS)) - 1; axis >= 0; axis--) {
      offset += rest % extents[axis] * strides[axis];
      rest /= extents[axis];
    }
    return data[offset * PARTS + e % PARTS];
  }
};

// A vector behind an index map, to which `put` adds atomically. An item has INDICES indices, each for so many COMPONENTS.
template <class R, int PARTS, int INDICES, int COMPONENTS, bool IS_STRIDED, bool IS_SIGNED>
struct Indexed {
  using Real = R;
  static constexpr unsigned indices_per_item = INDICES, width = PARTS * COMPONENTS;
  static constexpr bool is_signed = IS_SIGNED;
  R* data;
  i64 strides[2];
  const u32 *indices, *negated;

  struct Target {
    u32 index, real;
    bool is_negated;
    __device__ R with_sign(R value) const { return is_negated ? -value : value; }
  };

  __device__ Target find(Item item, unsigned e) const {
    const i64 position = item.number * INDICES + e / width;
    return {__ldg(indices + position), e % width, IS_SIGNED && bit_at(negated, position)};
  }

  __device__ R* address(Target target) const {
    if constexpr (IS_STRIDED) return data + (target.index * strides[0] + target.real / PARTS * strides[1]) * PARTS + target.real % PARTS;
    else return data + (i64(target.index) * width + target.real);
  }

  __device__ R get(Item item, unsigned e) const {
    const Target target = find(item, e);
    return target.with_sign(target.index == SKIP ? 0 : *address(target));
  }

  __device__ void put(Target target, R value) const {
    if (target.index != SKIP) atomicAdd(address(target), target.with_sign(value));
  }

  // Asks the L2 for the tables of so many consecutive items.
  __device__ void prefetch(Item first, int count) const { teamblas::prefetch(indices + first.number * INDICES, count * INDICES); }
};

// A scatter in order. The first entry of each target goes there, and the others wait for kernels-cuda/scatter.cu.
template <class Map>
struct InOrder {
  using R = typename Map::Real;
  Map map;
  const u32* marks;
  R* waiting;
  i64 overwrites;

  struct Target {
    typename Map::Target own;
    u32 slot;
  };

  __device__ Target find(Item item, unsigned e) const {
    return {map.find(item, e), slot_of(marks, u32(item.rank) * Map::indices_per_item + e / Map::width)};
  }

  __device__ void put(Target target, R value) const {
    const bool waits = target.slot != SKIP;
    R* const address = waits ? waiting + (i64(target.slot) * Map::width + target.own.real) : map.address(target.own);
    // A cleared vector would turn -0 into 0.
    value = add(target.own.with_sign(value), overwrites ? R(0) : -R(0));
    if (target.own.index == SKIP) return;
    if (waits || overwrites) *address = value;
    // No other thread has this target. The atomic only spares the wait for a load, and in f32 would flush subnormals.
    else if constexpr (sizeof(R) == 8) atomicAdd(address, value);
    else *address = add(*address, value);
  }

  __device__ void prefetch(Item first, int count) const {
    map.prefetch(first, count);
    // A chunk has the marks of 64 positions, and goes to the group that it ends in.
    const i64 start = first.rank * Map::indices_per_item / 64 * 4;
    teamblas::prefetch(marks + start, (first.rank + count) * Map::indices_per_item / 64 * 4 - start);
  }
};

template <class T>
struct Number {
  T value;
  __device__ auto get(Item, unsigned e) const {
    T own = value;
    return part(own, e);
  }
};

template <class R>
struct Position {
  __device__ R get(Item item, unsigned) const { return R(f64(item.number)); }
};

struct Failures {
  u32* codes;
  u64 run;
  __device__ i64 find(Item item, unsigned) const { return item.number; }
  __device__ void put(i64 item, auto code) const { detail::report(codes, run, item, Status{u32(code)}); }
};

__device__ __forceinline__ auto get(const auto& port, Item item, unsigned e) {
  if constexpr (requires { port.get(item, e); }) return port.get(item, e);
  else return port.at(item, e);
}

__device__ __forceinline__ auto find(const auto& port, Item item, unsigned e) {
  if constexpr (requires { port.find(item, e); }) return port.find(item, e);
  else return &port.at(item, e);
}

__device__ __forceinline__ void put(const auto& port, auto target, auto value) {
  if constexpr (requires { port.put(target, value); }) port.put(target, value);
  else *target = value;
}

// A port whose memory holds another type. A number is read by way of f64, as on the host.
template <class R, class Port>
struct Converted {
  Port port;
  __device__ R get(Item item, unsigned e) const { return R(f64(port.at(item, e))); }
  __device__ auto find(Item item, unsigned e) const { return &port.at(item, e); }
  __device__ void put(auto target, R value) const { *target = value; }
};

// A reduction across items. Each UNIT of them, from rank `begin` on, leaves a row of partial results.
template <class R, class Reducer, int UNIT>
struct Reduced {
  Located<R>* rows;
  i64 begin;
};

template <class Port>
struct Conjugated {
  Port port;
  __device__ auto get(Item item, unsigned e) const { return e % 2 == 0 ? chain::get(port, item, e) : -chain::get(port, item, e); }
};

}  // namespace teamblas::chain
