// Compaction, in two launches. The first makes a bit for each value and counts those of each block, and the second lists them.
// A block takes one stretch of tiles, and in a tile each thread keeps one word of flags.
//
// Constants: THREADS, the types VALUE and PLACE, whether this launch LISTS, and whether its vector IS_PACKED.
#include "teamblas.cuh"
using namespace teamblas;

// `Interval` in src/backend/whole.rs mirrors it.
struct Interval {
  VALUE low, high;
  bool has_low, has_high;
  __device__ bool contains(VALUE x) const { return (x > low || (has_low && x == low)) && (x < high || (has_high && x == high)); }
};

// `counts` has one for each block, and then the count of all.
__device__ __forceinline__ void flag(const Team<THREADS>& team, Span<const VALUE> values, Interval interval, i64 begin, i64 end, u32* words, u64* counts) {
  constexpr int IN_FLIGHT = 16;
  const int lane = team.rank % 32;
  u64 count = 0;
  for (i64 word = begin + team.rank; word - lane < end; word += THREADS) {
    const i64 first = (word - lane) * 32 + lane;
    u32 own = 0;
#pragma unroll
    for (int start = 0; start < 32; start += IN_FLIGHT) {
      VALUE found[IN_FLIGHT];
#pragma unroll
      for (int k = 0; k < IN_FLIGHT; k++) found[k] = values[min(first + (start + k) * 32, values.size - 1)];
#pragma unroll
      for (int k = 0; k < IN_FLIGHT; k++) {
        const u32 flags = __ballot_sync(~0u, first + (start + k) * 32 < values.size && interval.contains(found[k]));
        if (start + k == lane) own = flags;
      }
    }
    words[word] = own;
    count += __popc(own);
  }
  count = team.parallel_reduce(THREADS, Sum{}, [&](int) { return count; });
  if (team.rank == 0) counts[team.index] = count;
}

// It writes no place unless all have room.
__device__ __forceinline__ void list(const Team<THREADS>& team, Span<PLACE> places, i64 begin, i64 end, const u32* words, u64* counts) {
  const int lane = team.rank % 32;
  u64 before = 0, all = 0;
#pragma unroll 8
  for (int block = team.rank; block < gridDim.x; block += THREADS) all += counts[block], before += block < team.index ? counts[block] : 0;
  before = team.parallel_reduce(THREADS, Sum{}, [&](int) { return before; });
  all = team.parallel_reduce(THREADS, Sum{}, [&](int) { return all; });
  if (team.index == 0 && team.rank == 0) counts[gridDim.x] = all;
  if (all > places.size) return;
  for (i64 word = begin + team.rank; word < end; word += THREADS) {
    const u32 own = words[word];
    u32 start;
    const u32 count = team.parallel_scan(THREADS, Sum{}, Scan::exclusive, [&](int) { return u32(__popc(own)); }, [&](int, u32 result) { start = result; });
    // The warp takes its words in turn, so that neighbours write together.
#pragma unroll 8
    for (int k = 0; k < 32; k++) {
      const u32 flags = __shfl_sync(~0u, own, k), at = __shfl_sync(~0u, start, k) + __popc(flags & ~(~0u << lane));
      if (flags >> lane & 1) places[before + at] = (word - lane + k) * 32 + lane;
    }
    before += count;
  }
}

// The words are a whole number of tiles, and a block's `stretch` of them too.
extern "C" __global__ void __launch_bounds__(THREADS) find(i64 blocks_before, const VALUE* values, i64 len, i64 stride, PLACE* places, i64 room,
                                                           i64 step, u64 low, u64 high, u64 closed, u32* words, i64 all_words, i64 stretch, u64* counts) {
  wait_for_earlier_kernels();
  const Team<THREADS> team(blocks_before);
  const i64 begin = team.index * stretch, end = min(begin + stretch, all_words);
  const Interval interval{from_words<VALUE>(low, 0), from_words<VALUE>(high, 0), (closed & 1) != 0, (closed & 2) != 0};
  if constexpr (LISTS) list(team, {places, room, IS_PACKED ? 1 : step}, begin, end, words, counts);
  else flag(team, {values, len, IS_PACKED ? 1 : stride}, interval, begin, end, words, counts);
}
