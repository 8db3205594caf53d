// Compaction, in two launches. The first makes a bit for each value and counts those of each block, and the second lists them.
// A block takes one stretch of tiles, and in a tile each thread keeps one word of flags.
//
// Constants: THREADS, the MOST_BLOCKS, the types VALUE and PLACE, whether this launch LISTS, whether its vector IS_PACKED, and whether each
// end of the range IS_CLOSED.
#include "teamblas.cuh"
using namespace teamblas;

// A warp reads 32 words' worth of values, of which the one at `first` is this thread's first. It returns the thread's own word.
template <bool IS_WHOLE>
__device__ __forceinline__ u32 flags_of(Span<const VALUE> values, i64 first, VALUE low, VALUE high) {
  constexpr int IN_FLIGHT = IS_WHOLE ? 16 : 1;
  u32 own = 0;
#pragma unroll 1
  for (int start = 0; start < 32; start += IN_FLIGHT, first += 32 * IN_FLIGHT) {
    const bool is_there = IS_WHOLE || first < values.size;
    VALUE x[IN_FLIGHT];
#pragma unroll
    for (int k = 0; k < IN_FLIGHT; k++) x[k] = is_there ? values[first + 32 * k] : low;
    // It keeps the loads ahead of the votes.
    __syncwarp();
#pragma unroll
    for (int k = 0; k < IN_FLIGHT; k++) {
      const u32 flags = __ballot_sync(~0u, is_there & (IS_CLOSED[0] ? x[k] >= low : x[k] > low) & (IS_CLOSED[1] ? x[k] <= high : x[k] < high));
      if (k == threadIdx.x % 32 - start) own = flags;
    }
  }
  return own;
}

// `counts` has one for each block, and then the count of all.
__device__ __forceinline__ void flag(const Team<THREADS>& team, Span<const VALUE> values, VALUE low, VALUE high, i64 begin, i64 end, u32* words, u64* counts) {
  u64 count = 0;
  for (i64 tile = begin; tile < end; tile += THREADS) {
    const i64 first = (tile + team.rank / 32 * 32) * 32 + team.rank % 32;
    const u32 own = (tile + THREADS) * 32 <= values.size ? flags_of<true>(values, first, low, high) : flags_of<false>(values, first, low, high);
    words[tile + team.rank] = own;
    count += __popc(own);
  }
  count = team.parallel_reduce(THREADS, Sum{}, [&](int) { return count; });
  if (team.rank == 0) counts[team.index] = count;
}

// It writes no place unless all have room.
__device__ __forceinline__ void list(const Team<THREADS>& team, Span<PLACE> places, i64 begin, i64 end, const u32* words, u64* counts) {
  const int lane = team.rank % 32;
  u64 before = 0, all = 0;
#pragma unroll
  for (int k = 0; k < MOST_BLOCKS / THREADS; k++) {
    const unsigned block = k * THREADS + team.rank;
    const u64 count = block < gridDim.x ? counts[block] : 0;
    all += count, before += block < blockIdx.x ? count : 0;
  }
  before = team.parallel_reduce(THREADS, Sum{}, [&](int) { return before; });
  all = team.parallel_reduce(THREADS, Sum{}, [&](int) { return all; });
  if (team.index == 0 && team.rank == 0) counts[gridDim.x] = all;
  if (all > places.size) return;
  for (i64 tile = begin; tile < end; tile += THREADS) {
    const u32 own = words[tile + team.rank];
    const Span<PLACE> next{&places[before], 0, places.stride};
    const PLACE first = (tile + team.rank - lane) * 32 + lane;
    u32 start;
    const u32 count = team.parallel_scan(THREADS, Sum{}, Scan::exclusive, [&](int) { return u32(__popc(own)); }, [&](int, u32 result) { start = result; });
    // The warp takes its words in turn, so that neighbours write together.
#pragma unroll 8
    for (int k = 0; k < 32; k++) {
      const u32 flags = __shfl_sync(~0u, own, k), at = __shfl_sync(~0u, start, k) + __popc(flags & ~(~0u << lane));
      if (flags >> lane & 1) next[at] = first + 32 * k;
    }
    before += count;
  }
}

// The words are a whole number of tiles, and a block's `stretch` of them too.
extern "C" __global__ void __launch_bounds__(THREADS) find(i64 blocks_before, const VALUE* values, i64 len, i64 stride, PLACE* places, i64 room,
                                                           i64 step, u64 low, u64 high, u32* words, i64 all_words, i64 stretch, u64* counts) {
  wait_for_earlier_kernels();
  const Team<THREADS> team(blocks_before);
  const i64 begin = team.index * stretch, end = min(begin + stretch, all_words);
  if constexpr (LISTS) list(team, {places, room, IS_PACKED ? 1 : step}, begin, end, words, counts);
  else flag(team, {values, len, IS_PACKED ? 1 : stride}, from_words<VALUE>(low, 0), from_words<VALUE>(high, 0), begin, end, words, counts);
}
