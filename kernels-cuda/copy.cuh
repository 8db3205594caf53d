// Copies from global to shared memory that bypass the registers, where the card can (sm_80).
#pragma once

namespace teamblas {

// Sixteen bytes, moved by one instruction.
struct alignas(16) Chunk {
  unsigned long long low, high;
};

// Starts a copy of 4, 8 or 16 bytes.
template <class T>
__device__ __forceinline__ void start_copy(T* shared, const T* global) {
#if __CUDA_ARCH__ >= 800
  unsigned target = __cvta_generic_to_shared(shared);
  if constexpr (sizeof(T) == 16)
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(target), "l"(global) : "memory");
  else
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(target), "l"(global), "n"(sizeof(T)) : "memory");
#else
  *shared = *global;
#endif
}

// Asks for the whole chunks among `len` elements to be brought into the L2, where the card can (sm_90).
template <class T>
__device__ __forceinline__ void prefetch(const T* global, unsigned len) {
#if __CUDA_ARCH__ >= 900
  const auto start = ((unsigned long long)global + sizeof(Chunk) - 1) / sizeof(Chunk) * sizeof(Chunk);
  const auto end = (unsigned long long)(global + len) / sizeof(Chunk) * sizeof(Chunk);
  if (start < end) asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(start), "r"(unsigned(end - start)));
#endif
}

// Waits for the copies that any thread of the block has started. All its threads must call this.
__device__ __forceinline__ void finish_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
  __syncthreads();
}

// The block's dynamic shared memory.
template <class T>
__device__ T* shared_memory() {
  extern __shared__ __align__(128) Chunk dynamic_shared_memory[];
  return reinterpret_cast<T*>(dynamic_shared_memory);
}

}  // namespace teamblas
