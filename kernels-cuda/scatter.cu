// The passes before and after a chain's scatter. If it CLEARS, it sets a whole vector to zero. Otherwise it adds to
// each target the values that have waited for it, and clears the targets that no entry names.
//
// Constants: SCALAR, THREADS, the COMPONENTS of a target, CLEARS, and the ENTRIES that a thread then takes.
#include "indices.cuh"
#include "launch.cuh"
#include "reduce.cuh"
using namespace teamblas;
using T = SCALAR;

// `ScatterArguments` in src/backend/cuda/chain/scatter.rs mirrors it.
struct Arguments {
  T* vector;
  i64 strides[2];
  const T* waiting;
  const u32 *targets, *starts, *slots;
  // Values wait for the first of the targets that it takes.
  u64 awaited, count, overwrites, blocks_before;
};

// The slots whose values a thread loads together.
constexpr u32 BATCH = 4;

__device__ __noinline__ T sum_of_hub(const T* waiting, const u32* slots, u32 len) {
  return tree(len, Sum{}, [&](int k) { return waiting[i64(slots[k]) * COMPONENTS]; });
}

extern "C" __global__ void __launch_bounds__(THREADS) scatter(const Arguments a) {
  const u64 block = a.blocks_before + blockIdx.x;
  const auto entry = [&](i64 target, i64 component) -> T& { return a.vector[target * a.strides[0] + component * a.strides[1]]; };
  if constexpr (CLEARS) {
    wait_for_earlier_kernels();
#pragma unroll
    for (int turn = 0; turn < ENTRIES; turn++)
      if (const u64 e = (block * ENTRIES + turn) * THREADS + threadIdx.x; e < a.count * COMPONENTS) entry(e / COMPONENTS, e % COMPONENTS) = T{};
  } else {
    // It starts from the end, where the chain's kernel has left its values in the L2. The tables can be read while that
    // kernel still runs.
    const i64 e = a.count * COMPONENTS - 1 - (block * THREADS + threadIdx.x);
    const u32 listed = u64(e) / COMPONENTS, component = u64(e) % COMPONENTS;
    const bool is_awaited = e >= 0 && listed < a.awaited;
    const u32 target = e >= 0 ? __ldg(a.targets + listed) : 0, start = is_awaited ? __ldg(a.starts + listed) : 0;
    const u32 len = is_awaited ? __ldg(a.starts + listed + 1) - start : 0;
    u32 slots[BATCH];
    const auto read_slots = [&](u32 first) {
#pragma unroll
      for (u32 k = 0; k < BATCH; k++) slots[k] = first + k < len ? __ldg(a.slots + start + first + k) : 0;
    };
    read_slots(0);
    wait_for_earlier_kernels();
    if (e < 0) return;

    T sum = a.overwrites && (len == 0 || len > HUB) ? T{} : entry(target, component);
    if (len > HUB) sum = sum + sum_of_hub(a.waiting + component, a.slots + start, len);
    else
      for (u32 first = 0; first < len; first += BATCH) {
        T values[BATCH];
#pragma unroll
        for (u32 k = 0; k < BATCH; k++) values[k] = first + k < len ? a.waiting[i64(slots[k]) * COMPONENTS + component] : T{};
        read_slots(first + BATCH);
#pragma unroll
        for (u32 k = 0; k < BATCH; k++) sum = first + k < len ? sum + values[k] : sum;
      }
    entry(target, component) = sum;
  }
}
