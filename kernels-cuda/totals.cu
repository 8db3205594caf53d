// One pass over the rows of partial results that a chain's reductions have left. A warp reduces one entry of 32 * EACH rows.
//
// Constants: SCALAR, THREADS, EACH, the most TOTALS of a launch, and the most AXES of a result.
#include "launch.cuh"
#include "range.cuh"
#include "reduce.cuh"
using namespace teamblas;
using R = detail::Real<SCALAR>;
constexpr int PARTS = sizeof(SCALAR) / sizeof(R), FAN = 32 * EACH;

// `Reduction` in src/ir/graph.rs mirrors it.
enum class Reduction : u64 { sum, min, max, min_loc, max_loc };

// src/backend/cuda/chain/totals.rs mirrors these. Without `to`, the pass writes the values and the places.
struct Total {
  Reduction reduction;
  const Located<R>* from;
  Located<R>* to;
  u64 len;
  R* values;
  u64* places;
  u64 extents[AXES];
  i64 strides[2][AXES];
};

struct Arguments {
  Total totals[TOTALS];
  u64 rows, blocks_before;
};

// A rehearsal touches no memory.
template <class Reducer>
__device__ __forceinline__ void reduce(const Total& total, u64 rows, u64 e, bool is_rehearsal) {
  const u64 entry = e % total.len, first = e / total.len * FAN + threadIdx.x % 32 * EACH;
  const auto row = [&](int k) { return first + k < rows && !is_rehearsal ? total.from[(first + k) * total.len + entry] : neutral<Reducer, R>(); };
  Located<R> result = across_lanes<Reducer, 32>(small_tree<EACH>(0, EACH, OfLocated<Reducer>{}, row));
  const bool writes = threadIdx.x % 32 == 0 && !is_rehearsal;
  if (total.to) {
    if (writes) total.to[e] = result;
    return;
  }
  i64 offsets[2] = {};
  u32 rest = entry / PARTS;
#pragma unroll
  for (int axis = AXES - 1; axis >= 0; axis--) {
    for (int view = 0; view < 2; view++) offsets[view] += rest % u32(total.extents[axis]) * total.strides[view][axis];
    rest /= u32(total.extents[axis]);
  }
  R* value = total.values + offsets[0] * PARTS + i64(entry % PARTS);
  // This keeps the optimiser from leaving the offsets out of a rehearsal.
  asm volatile("" : "+l"(value));
  if (!writes) return;
  *value = rows > 0 ? result.value : OfLocated<Reducer>{}.identity(result).value;
  if constexpr (HAS_PLACES<Reducer>) total.places[offsets[1]] = result.location == greatest<i64>() ? ~0ull : result.location;
}

extern "C" __global__ void __launch_bounds__(THREADS) totals(const Arguments a) {
  admit_next_kernel();
  const u64 results = max((a.rows + FAN - 1) / FAN, 1ull);
  u64 e = ((a.blocks_before + blockIdx.x) * THREADS + threadIdx.x) / 32;
  int number = 0;
  while (e >= results * a.totals[number].len) {
    e -= results * a.totals[number].len;
    if (++number == TOTALS) return;
  }
  const Total& total = a.totals[number];
  // A long chain has pushed this code out of every cache, so it is rehearsed while that ends.
#pragma unroll 1
  for (int round = 0; round < 2; round++) {
    if (round == 1) wait_for_earlier_kernels();
    switch (total.reduction) {
      case Reduction::sum: reduce<Sum>(total, a.rows, e, round == 0); break;
      case Reduction::min: reduce<Min>(total, a.rows, e, round == 0); break;
      case Reduction::max: reduce<Max>(total, a.rows, e, round == 0); break;
      case Reduction::min_loc: reduce<MinLoc>(total, a.rows, e, round == 0); break;
      case Reduction::max_loc: reduce<MaxLoc>(total, a.rows, e, round == 0); break;
    }
  }
}
