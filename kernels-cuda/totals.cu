// One pass over the rows of partial results that a chain's reduction has left. A thread reduces one entry of FAN rows.
//
// Constants: SCALAR, THREADS, FAN, the most AXES of a result, and the REDUCER.
#include "launch.cuh"
#include "range.cuh"
#include "reduce.cuh"
using namespace teamblas;
using R = detail::Real<SCALAR>;
constexpr int PARTS = sizeof(SCALAR) / sizeof(R);

// `Arguments` in src/backend/cuda/chain/totals.rs mirrors it. Without `to`, the pass writes the values and the places.
struct Arguments {
  const Located<R>* from;
  Located<R>* to;
  u64 rows, len;
  R* values;
  u64* places;
  u64 extents[AXES];
  i64 strides[2][AXES];
  u64 blocks_before;
};

extern "C" __global__ void __launch_bounds__(THREADS) totals(const Arguments a) {
  wait_for_earlier_kernels();
  const u64 e = (a.blocks_before + blockIdx.x) * THREADS + threadIdx.x, entry = e % a.len, first = e / a.len * FAN;
  if (first >= a.rows && first > 0) return;
  const OfLocated<REDUCER> reducer;
  const auto row = [&](int k) { return a.from[(first + k) * a.len + entry]; };
  const int count = a.rows - first < FAN ? a.rows - first : FAN;
  const Located<R> result = tree(count, reducer, row);
  if (a.to) {
    a.to[e] = result;
    return;
  }
  i64 offsets[2] = {};
  u64 rest = entry / PARTS;
#pragma unroll
  for (int axis = AXES - 1; axis >= 0; axis--) {
    for (int view = 0; view < 2; view++) offsets[view] += i64(rest % a.extents[axis]) * a.strides[view][axis];
    rest /= a.extents[axis];
  }
  a.values[offsets[0] * PARTS + i64(entry % PARTS)] = result.value;
  if constexpr (HAS_PLACES<REDUCER>) a.places[offsets[1]] = result.location == greatest<i64>() ? ~0ull : result.location;
}
