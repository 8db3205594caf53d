// Sums by key. A block takes one stretch of the values. A thread adds up its own for as long as their key stays the same, and
// then adds that atomically to one of the block's copies of the sums. With no copies it adds straight to the sums.
//
// Constants: SCALAR, THREADS, the values that a thread has IN_FLIGHT, the type KEY, whether the keys and the values ARE_PACKED,
// and the code of a key that is OUT_OF_RANGE.
#include "teamblas.cuh"
using namespace teamblas;
using T = SCALAR;

extern "C" __global__ void __launch_bounds__(THREADS) keyed(i64 blocks_before, const KEY* keys, i64 len, i64 key_stride, const T* values, i64 value_stride,
                                                            T* sums, i64 count, i64 sum_stride, i64 stretch, i64 copies, u32* codes, u64 run) {
  T* const shared = shared_memory<T>();
  const int room = copies * count;
  for (int i = threadIdx.x; i < room; i += THREADS) shared[i] = -T(0);
  __syncthreads();
  wait_for_earlier_kernels();
  T* const own = shared + (copies > 0 ? threadIdx.x % u32(copies) * u32(count) : 0);

  // A sum of -0 changes nothing.
  const auto is_nothing = [](T sum) { return sum == 0 && signbit(sum); };
  u64 key = 0;
  T sum = -T(0);
  const auto flush = [&] {
    if (is_nothing(sum)) return;
    if (copies > 0) atomicAdd(own + key, sum);
    else atomicAdd(sums + i64(key) * sum_stride, sum);
  };
  const auto take = [&](i64 i, KEY next, T term) {
    if (u64(next) != key || count == 0) {
      if (u64(next) >= u64(count)) return detail::report(codes, run, i, Status{OUT_OF_RANGE});
      flush();
      key = next, sum = -T(0);
    }
    sum += term;
  };
  const Span<const KEY> all_keys{keys, len, ARE_PACKED[0] ? 1 : key_stride};
  const Span<const T> all_values{values, len, ARE_PACKED[1] ? 1 : value_stride};
  i64 begin = (blocks_before + blockIdx.x) * stretch;
  const i64 end = min(len, begin + stretch);
  for (; begin + IN_FLIGHT * THREADS <= end; begin += IN_FLIGHT * THREADS) {
    const i64 first = begin + threadIdx.x;
    KEY next[IN_FLIGHT];
    T terms[IN_FLIGHT];
#pragma unroll
    for (int k = 0; k < IN_FLIGHT; k++) next[k] = all_keys[first + k * THREADS], terms[k] = all_values[first + k * THREADS];
#pragma unroll
    for (int k = 0; k < IN_FLIGHT; k++) take(first + k * THREADS, next[k], terms[k]);
  }
#pragma unroll 1
  for (i64 i = begin + threadIdx.x; i < end; i += THREADS) take(i, all_keys[i], all_values[i]);
  flush();

  __syncthreads();
  for (int at = threadIdx.x; copies > 0 && at < count; at += THREADS) {
    T total = -T(0);
    for (int i = at; i < room; i += count) total += shared[i];
    if (!is_nothing(total)) atomicAdd(sums + at * sum_stride, total);
  }
}
