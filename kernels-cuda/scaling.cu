// The entrywise routines, for which a batch is one array of four axes.
//
// Constants: SCALAR, THREADS, ENTRIES for each thread, AXES in use, ADDS for axpy, COPIES for copy, FILLS for fill,
// MULTIPLIES for the product of x and alpha, CONJUGATED for x and alpha, and PER_ITEM if alpha is an array.
#include "launch.cuh"
#include "scalar.cuh"
using namespace teamblas;
using T = SCALAR;

// `Arguments` in src/backend/cuda/routines/scaling.rs mirrors it. The operands are y, x and alpha.
struct Arguments {
  T* first[3];
  struct { u64 len; i64 steps[3]; } loops[4];
  u64 count, blocks_before, alpha[2];
};

extern "C" __global__ void __launch_bounds__(THREADS) scaling(const Arguments arguments) {
  wait_for_earlier_kernels();
  T* targets[ENTRIES] = {};
  T values[ENTRIES];
#pragma unroll
  for (int turn = 0; turn < ENTRIES; turn++) {
    u64 rest = ((arguments.blocks_before + blockIdx.x) * ENTRIES + turn) * THREADS + threadIdx.x;
    if (rest >= arguments.count) break;
    T* at[] = {arguments.first[0], arguments.first[1], arguments.first[2]};
#pragma unroll
    for (int axis = 0; axis < AXES; axis++) {
      const auto& loop = arguments.loops[axis];
      const i64 index = axis + 1 == AXES ? rest : rest % loop.len;
      rest /= loop.len;
      for (int operand = 0; operand < 3; operand++) at[operand] += index * loop.steps[operand];
    }
    const auto read = [&](int operand) { return CONJUGATED[operand] ? conj(*at[operand]) : *at[operand]; };
    const T alpha = PER_ITEM ? read(2) : from_words<T>(arguments.alpha[0], arguments.alpha[1]), y = read(0), x = read(1);
    targets[turn] = at[0];
    values[turn] = COPIES ? x : FILLS ? alpha : MULTIPLIES ? x * alpha : is_zero(alpha) ? (ADDS ? y : T{}) : ADDS ? mul_add(alpha, x, y) : alpha * y;
  }
#pragma unroll
  for (int turn = 0; turn < ENTRIES; turn++)
    if (targets[turn]) *targets[turn] = values[turn];
}
