// Copies between global and shared memory that one thread starts and the copy engine makes. They need sm_90.
// Both ends must be aligned to 16 bytes, and the length must be a multiple of that.
#pragma once
#include "copy.cuh"

namespace teamblas::bulk {

// Copies are fastest if both ends lie equally far into a line of this many bytes.
constexpr unsigned LINE = 128;

// The block's barrier, which counts the bytes that have still to arrive.
__device__ __forceinline__ unsigned arrivals() {
  __shared__ unsigned long long barrier;
  return __cvta_generic_to_shared(&barrier);
}

// One thread calls this, then `load` any number of times, and then `finish_loads`. A block can do that once.
__device__ __forceinline__ void prepare_loads() {
  asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;\n fence.proxy.async.shared::cta;" ::"r"(arrivals()) : "memory");
}

template <class T>
__device__ __forceinline__ void load(T* shared, const T* global, unsigned len) {
  const unsigned target = __cvta_generic_to_shared(shared), bytes = len * sizeof(T);
  // From sm_120 a copy to `shared::cluster` is a system call. Only NVRTC 12.8 and later take `shared::cta` here,
  // which is true of all that know sm_100.
  asm volatile(
      "mbarrier.expect_tx.relaxed.cta.shared::cta.b64 [%3], %2;\n"
#if __CUDA_ARCH__ >= 1000
      "cp.async.bulk.shared::cta.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
#else
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
#endif
      ::"r"(target), "l"(global), "r"(bytes), "r"(arrivals()) : "memory");
}

// Other threads see the data after the block's next barrier.
__device__ __forceinline__ void finish_loads() {
  asm volatile(
      "{ .reg .pred done;\n"
      "mbarrier.arrive.shared::cta.b64 _, [%0];\n"
      "again: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], 0;\n"
      "@!done bra again; }" ::"r"(arrivals()) : "memory");
}

// Each thread that wrote what will be stored calls this, before a barrier of the block.
__device__ __forceinline__ void prepare_stores() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }

// It returns once the shared memory has been read.
template <class T>
__device__ __forceinline__ void store(T* global, const T* shared, unsigned len) {
  const unsigned source = __cvta_generic_to_shared(shared), bytes = len * sizeof(T);
  asm volatile(
      "cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;\n"
      "cp.async.bulk.commit_group;\n"
      "cp.async.bulk.wait_group.read 0;" ::"l"(global), "r"(source), "r"(bytes) : "memory");
}

}  // namespace teamblas::bulk
