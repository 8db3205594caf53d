// What the kernel of a chain is made of. A block is one team, and takes a group of items between their ports and its
// buffers.
#pragma once
#include "bulk.cuh"
#include "ports.cuh"

namespace teamblas::chain {

template <class Port, class Items> constexpr bool IS_ONE_RUN = false;
template <class R, int LEN> constexpr bool IS_ONE_RUN<Packed<R, LEN>, Consecutive> = true;

// Where a group's items of LEN entries lie in a buffer: STEP apart, with gaps after each row and each plane.
template <int LEN, int STEP, int ROW, int ROW_GAP, int PLANE, int PLANE_GAP>
struct Spacing {
  static constexpr unsigned len = LEN;
  static constexpr bool is_packed = STEP == LEN;
  __device__ static unsigned place(unsigned e) {
    const unsigned own = e % LEN;
    return is_packed ? e : e / LEN * STEP + own + own / ROW * ROW_GAP + own / PLANE * PLANE_GAP;
  }
};

// Calls visit(e, target) for each of this thread's entries of a group. It finds several targets at a time, so that their
// loads are under way together.
template <unsigned LEN, unsigned GROUP, class Team>
__device__ __forceinline__ void each_target(const Team& team, const auto& port, auto items, i64 first, int count, auto visit) {
  constexpr unsigned TURNS = div_ceil(GROUP * LEN, unsigned(Team::size)), BATCH = div_ceil(TURNS, div_ceil(TURNS, 8u));
  const unsigned len = count * LEN;
#pragma unroll 1
  for (unsigned start = team.rank; start < len; start += BATCH * Team::size) {
    decltype(find(port, Item{}, 0)) targets[BATCH];
    // The last entry stands for those past it, so that no load waits for a branch.
#pragma unroll
    for (unsigned k = 0; k < BATCH; k++) {
      const unsigned e = min(start + k * Team::size, len - 1);
      targets[k] = find(port, items[first + e / LEN], e % LEN);
    }
#pragma unroll
    for (unsigned k = 0; k < BATCH; k++)
      if (const unsigned e = start + k * Team::size; e < len) visit(e, targets[k]);
    if constexpr (BATCH == TURNS) break;
  }
}

// Starts to copy `count` items, from rank `first` on. The buffer is in shared memory if IS_SHARED. One read of a kernel
// may be IN_BULK, and then goes to the copy engine if its items are one aligned run.
template <class Spacing, unsigned GROUP, bool IS_SHARED, bool IN_BULK, class Team, class R, class Port, class Items>
__device__ __forceinline__ void start_read(const Team& team, R* buffer, const Port& port, Items items, i64 first, int count) {
  constexpr unsigned WIDTH = sizeof(Chunk) / sizeof(R), LEN = Spacing::len;
  unsigned len = count * LEN, in_chunks = 0;
  if constexpr (IN_BULK)
    if (team.rank == 0) bulk::prepare_loads();
  if constexpr (IS_SHARED && IS_ONE_RUN<Port, Items> && Spacing::is_packed) {
    const R* run = &port.at(items[first], 0);
    in_chunks = u64(run) % sizeof(Chunk) == 0 ? len / WIDTH * WIDTH : 0;
    if constexpr (IN_BULK) {
      if (team.rank == 0 && in_chunks > 0) bulk::load(buffer, run, in_chunks);
    } else {
#pragma unroll 4
      for (unsigned e = team.rank * WIDTH; e < in_chunks; e += Team::size * WIDTH) start_copy((Chunk*)(buffer + e), (const Chunk*)(run + e));
    }
  }
  if constexpr (IS_SHARED && requires { requires !Port::is_signed; }) {
    each_target<LEN, GROUP>(team, port, items, first, count, [&](unsigned e, auto target) {
      if (target.index == SKIP) buffer[Spacing::place(e)] = 0;
      else start_copy(buffer + Spacing::place(e), port.address(target));
    });
  } else {
#pragma unroll 4
    for (unsigned e = in_chunks + team.rank; e < len; e += Team::size) {
      if constexpr (IS_SHARED && IS_ONE_RUN<Port, Items>) start_copy(buffer + Spacing::place(e), &port.at(items[first], e));
      else if constexpr (IS_SHARED && requires { port.at(Item{}, e); }) start_copy(buffer + Spacing::place(e), &port.at(items[first + e / LEN], e % LEN));
      else buffer[Spacing::place(e)] = get(port, items[first + e / LEN], e % LEN);
    }
  }
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

// Waits until this thread has no more than LATER reads under way. A barrier must follow.
template <int LATER>
__device__ __forceinline__ void finish_reads() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_group %0;" ::"n"(LATER) : "memory");
#endif
}

template <class Spacing, unsigned GROUP, class Team, class R, class Port, class Items>
__device__ __forceinline__ void write(const Team& team, const R* buffer, const Port& port, Items items, i64 first, int count) {
  if constexpr (IS_ONE_RUN<Port, Items>) {
#pragma unroll 4
    for (unsigned e = team.rank; e < count * Spacing::len; e += Team::size) port.at(items[first], e) = buffer[Spacing::place(e)];
  } else {
    each_target<Spacing::len, GROUP>(team, port, items, first, count, [&](unsigned e, auto target) { put(port, target, buffer[Spacing::place(e)]); });
  }
}

// The sum of a unit of EACH * LANES values, for the first of LANES threads. A thread takes consecutive values, and begins at
// another one than its neighbours, so that they use different banks. That only exchanges the two sides of some additions.
template <int EACH, int LANES, class R>
__device__ __forceinline__ Located<R> sum_of_unit(unsigned lane, unsigned count, const auto& value) {
  const unsigned start = lane * EACH + lane % EACH;
  const R own = small_tree<EACH>(0, EACH, Sum{}, [&](int k) { return (start ^ k) < count ? value(start ^ k, 0) : -R(0); });
  return across_lanes<Sum, LANES>(Located<R>{own, 0});
}

// The same for the least or the greatest, whose place counts from the start of the unit. They are found in any order. A second
// look finds the first item that has the result, if its place or the sign of a zero is wanted.
template <int EACH, int LANES, class R, class Reducer>
__device__ __forceinline__ Located<R> extreme_of_unit(unsigned lane, unsigned count, const auto& value) {
  constexpr bool IS_LEAST = __is_base_of(Min, Reducer) || __is_base_of(MinLoc, Reducer);
  const R none = neutral<Reducer, R>().value;
  const auto own = [&](int k) { return k * LANES + lane < count ? value(k * LANES + lane, 0) : none; };
  R best = none;
  bool has_nan = false;
#pragma unroll
  for (int k = 0; k < EACH; k++) has_nan |= own(k) != own(k), best = (IS_LEAST ? own(k) < best : own(k) > best) ? own(k) : best;
  if (has_nan) best = none - none;
#pragma unroll
  for (int distance = 1; distance < LANES; distance *= 2) {
    const R other = __shfl_xor_sync(~0u, best, distance);
    best = IS_LEAST ? Min{}.combine(best, other) : Max{}.combine(best, other);
  }
  if (!HAS_PLACES<Reducer> && !__any_sync(~0u, best == 0)) return {best, 0};

  unsigned first = ~0u;
#pragma unroll
  for (int k = EACH - 1; k >= 0; k--) {
    const unsigned item = k * LANES + lane;
    if (item < count && (own(k) == best || own(k) != own(k)) && (!HAS_PLACES<Reducer> || value(item, 1) != 0)) first = item;
  }
#pragma unroll
  for (int distance = 1; distance < LANES; distance *= 2) first = min(first, __shfl_xor_sync(~0u, first, distance));
  return first == ~0u ? Located<R>{best, greatest<i64>()} : Located<R>{value(first, 0), first};
}

// Up to 32 neighbouring threads reduce one entry of UNIT items, with the bits of the pairwise order. A group has whole units.
template <class Spacing, unsigned GROUP, class Team, class R, class Reducer, int UNIT, int NUMBER, class Items>
__device__ __forceinline__ void write(const Team& team, const R* buffer, const Reduced<R, Reducer, UNIT, NUMBER>& port, Items items, i64 first, int count) {
  constexpr unsigned STORED = HAS_PLACES<Reducer> ? 2 : 1, LEN = Spacing::len / STORED;
  constexpr unsigned LANES = UNIT < 32 ? UNIT : 32, EACH = UNIT / LANES, UNITS = GROUP / UNIT;
  // Reductions that take few warps take different ones.
  const unsigned rank = (team.rank + NUMBER * div_ceil(UNITS * LANES * LEN, 32) * 32) % Team::size, lane = rank % LANES;
#pragma unroll 1
  for (unsigned e = rank; e - rank % 32 < UNITS * LANES * LEN; e += Team::size) {
    const unsigned entry = e / LANES / UNITS, start = e / LANES % UNITS * UNIT;
    const auto value = [&](unsigned item, unsigned part) { return buffer[Spacing::place((start + item) * Spacing::len + entry * STORED + part)]; };
    const auto reduced = [&](unsigned count) {
      if constexpr (__is_base_of(Sum, Reducer)) return sum_of_unit<EACH, LANES, R>(lane, count, value);
      else return extreme_of_unit<EACH, LANES, R, Reducer>(lane, count, value);
    };
    const unsigned own = entry < LEN && start < count ? count - start : 0;
    // A whole unit needs no look at the count.
    Located<R> all = EACH > 1 && own >= UNIT ? reduced(~0u) : reduced(own);
    if (lane > 0 || own == 0) continue;
    if (HAS_PLACES<Reducer> && all.location < UNIT) all.location = items[first + start + all.location].number;
    port.rows[(first - port.begin + start) / UNIT * LEN + entry] = all;
  }
}

// Divides `rest` by `len` and gives the remainder. `inverse` is 2^64 / len, rounded up.
__device__ inline u32 split_off(u32& rest, u32 len, u64 inverse) {
  const u32 whole = rest;
  rest = __umul64hi(whole, inverse);
  return whole - rest * len;
}

}  // namespace teamblas::chain
