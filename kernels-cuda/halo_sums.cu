// Adds the values that ghosts have sent back to the entries that they stand for. The thread of an entry's first term takes all
// its terms in order, for one field.
//
// Constants: THREADS, and the type ELEMENT.
#include "launch.cuh"
#include "scalar.cuh"
using namespace teamblas;

// `Term` in src/backend/packer.rs mirrors it.
struct Term {
  i64 index, start, step;
};

extern "C" __global__ void __launch_bounds__(THREADS) halo_sums(i64 blocks_before, const Term* terms, i64 len, const ELEMENT* buffer, ELEMENT* vectors,
                                                                i64 fields, i64 field_step, i64 stride) {
  wait_for_earlier_kernels();
  const i64 task = (blocks_before + blockIdx.x) * THREADS + threadIdx.x, field = task / len, first = task % len, index = terms[first].index;
  if (field >= fields || (first > 0 && terms[first - 1].index == index)) return;
  ELEMENT& own = vectors[index * stride + field * field_step];
  ELEMENT sum = own;
  for (i64 k = first; k < len && terms[k].index == index; k++) sum = sum + buffer[terms[k].start + field * terms[k].step];
  own = sum;
}
