// C = beta * C, which is all that is left of GEMM when alpha or k is zero. A thread per element.
//
// The host defines THREADS.
#include "gemm_args.cuh"

namespace teamblas {

extern "C" __global__ void __launch_bounds__(THREADS) gemm_scale(const Args args) {
  wait_for_earlier_kernels();
  const i64 e = args.block() * THREADS + threadIdx.x, m = args.rows.len, size = m * args.cols.len;
  if (e >= size * args.count()) return;
  T& entry = args.item<C, true>(e / size)[e % m * args.rows.steps[C] + e % size / m * args.cols.steps[C]];
  const T beta = narrow<T>(args.beta);
  entry = is_zero(beta) ? T{} : beta * entry;
}

}  // namespace teamblas
