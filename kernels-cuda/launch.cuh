// From sm_90 a kernel is launched while the one before it still runs. src/backend/cuda/launch.rs asks for that.
#pragma once

namespace teamblas {

// Every thread of every kernel must call this before it touches global memory that a kernel may write. It also
// lets the next kernel be launched.
__device__ __forceinline__ void wait_for_earlier_kernels() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;\n griddepcontrol.launch_dependents;" ::: "memory");
#endif
}

// Lets the next kernel be launched sooner than that does. Some thread of this one must still wait.
__device__ __forceinline__ void admit_next_kernel() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

}  // namespace teamblas
