// The tables of index maps and sparsity patterns. src/indices.rs defines the terms, and mirrors the constants.
#pragma once
#include "scalar.cuh"

namespace teamblas {

constexpr u32 SKIP = ~0u, HUB = 256, HEAD = 1u << 31, END = HEAD - 1;

// No kernel writes a table, so these loads may go ahead of any store.
__device__ __forceinline__ bool bit_at(const u32* bits, u32 position) { return __ldg(bits + position / 32) >> position % 32 & 1; }

// The slot in which the value of a position waits, or SKIP if it does not.
__device__ __forceinline__ u32 slot_of(const u32* marks, u32 position) {
  const uint2 mark = __ldg(reinterpret_cast<const uint2*>(marks) + position / 32);
  const u32 own = 1u << position % 32;
  return mark.x & own ? mark.y + __popc(mark.x & (own - 1)) : SKIP;
}

}  // namespace teamblas
