// How a chain's block reduces each unit of its items to a row of partial results, with the bits of the pairwise order.
#pragma once
#include "ports.cuh"

namespace teamblas::chain {

// What one thread finds among its EACH values of a unit that has `count`. The optimiser drops what no reduction wants.
template <class R, int EACH>
struct Share {
  R sum, least = neutral<Min, R>().value, most = neutral<Max, R>().value;
  bool has_nan = false;
  unsigned lane, count;

  // A thread takes consecutive values, and begins at another than its neighbours, so that they use different banks. That only
  // exchanges the two sides of some additions.
  __device__ __forceinline__ Share(unsigned lane, unsigned count, const auto& value) : lane(lane), count(count) {
    const unsigned start = lane * EACH + lane % EACH;
    sum = small_tree<EACH>(0, EACH, Sum{}, [&](int k) {
      if ((start ^ k) >= count) return -R(0);
      const R own = value(start ^ k, 0);
      has_nan |= own != own, least = own < least ? own : least, most = own > most ? own : most;
      return own;
    });
  }
};

// The sum of the shares of LANES threads, for the first of them.
template <int LANES, class R, int EACH>
__device__ __forceinline__ Located<R> of_unit(Sum, const Share<R, EACH>& share, const auto&) {
  return across_lanes<Sum, LANES>(Located<R>{share.sum, 0});
}

// The same for the least or the greatest, whose place counts from the start of the unit. They are found in any order. A second
// look finds the first item that has the result, if its place or the sign of a zero is wanted.
template <int LANES, class Reducer, class R, int EACH>
__device__ __forceinline__ Located<R> of_unit(Reducer, const Share<R, EACH>& share, const auto& value) requires(!__is_base_of(Sum, Reducer)) {
  constexpr bool IS_LEAST = __is_base_of(Min, Reducer) || __is_base_of(MinLoc, Reducer);
  R best = share.has_nan ? greatest<R>() - greatest<R>() : IS_LEAST ? share.least : share.most;
#pragma unroll
  for (int distance = 1; distance < LANES; distance *= 2) {
    const R other = __shfl_xor_sync(~0u, best, distance);
    best = IS_LEAST ? Min{}.combine(best, other) : Max{}.combine(best, other);
  }
  if (!HAS_PLACES<Reducer> && !__any_sync(~0u, best == 0)) return {best, 0};

  unsigned first = ~0u;
#pragma unroll 4
  for (int k = EACH - 1; k >= 0; k--) {
    const unsigned item = k * LANES + share.lane;
    if (item >= share.count) continue;
    const R own = value(item, 0);
    if ((own == best || own != own) && (!HAS_PLACES<Reducer> || value(item, 1) != 0)) first = item;
  }
#pragma unroll
  for (int distance = 1; distance < LANES; distance *= 2) first = min(first, __shfl_xor_sync(~0u, first, distance));
  return first == ~0u ? Located<R>{best, greatest<i64>()} : Located<R>{value(first, 0), first};
}

// Up to 32 neighbouring threads reduce one entry of UNIT items, for all these reductions of one buffer. Either each of them has
// places or none has. A group has whole units. Calls that take few warps take different ones, by their TURN.
template <class Spacing, unsigned GROUP, int TURN, class Team, class R, class Items, int UNIT, class... Reducers>
__device__ __forceinline__ void reduce(const Team& team, const R* buffer, Items items, i64 first, int count, const Reduced<R, Reducers, UNIT>&... ports) {
  constexpr bool LOCATES = (HAS_PLACES<Reducers> || ...);
  constexpr unsigned STORED = LOCATES ? 2 : 1, LEN = Spacing::len / STORED;
  constexpr unsigned LANES = UNIT < 32 ? UNIT : 32, EACH = UNIT / LANES, UNITS = GROUP / UNIT;
  const unsigned rank = (team.rank + TURN * div_ceil(UNITS * LANES * LEN, 32) * 32) % Team::size, lane = rank % LANES;
#pragma unroll 1
  for (unsigned e = rank; e - rank % 32 < UNITS * LANES * LEN; e += Team::size) {
    const unsigned entry = e / LANES / UNITS, start = e / LANES % UNITS * UNIT;
    const unsigned own = entry < LEN && start < count ? count - start : 0;
    const auto value = [&](unsigned item, unsigned part) { return buffer[Spacing::place((start + item) * Spacing::len + entry * STORED + part)]; };
    const auto leave = [&](const auto& port, Located<R> all) {
      if (lane > 0 || own == 0) return;
      if (LOCATES && all.location < UNIT) all.location = items[first + start + all.location].number;
      port.rows[(first - port.begin + start) / UNIT * LEN + entry] = all;
    };
    const auto leave_all = [&](const Share<R, EACH>& share) { (leave(ports, of_unit<LANES>(Reducers{}, share, value)), ...); };
    // A whole unit needs no look at the count.
    if (EACH > 1 && own >= UNIT) leave_all({lane, ~0u, value});
    else leave_all({lane, own, value});
  }
}

}  // namespace teamblas::chain
