// Copies a few words to pinned host memory, and then raises the flag that the host watches. A thread takes one word.
//
// Constants: THREADS.
#include "launch.cuh"
#include "scalar.cuh"
using namespace teamblas;

extern "C" __global__ void __launch_bounds__(THREADS) post(i64, const volatile u32* from, i64 words, volatile u32* to, volatile u32* flag) {
  wait_for_earlier_kernels();
  if (threadIdx.x < words) to[threadIdx.x] = from[threadIdx.x];
  __threadfence_system();
  __syncthreads();
  if (threadIdx.x == 0) *flag = 1;
}
