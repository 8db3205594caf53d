// Packs or unpacks every message of a halo. A block takes one piece of a message, and a thread one entry of up to GROUP fields.
//
// Constants: THREADS, GROUP, the type ELEMENT, and whether it PACKS.
#include "launch.cuh"
#include "scalar.cuh"
using namespace teamblas;

// `Piece` in src/backend/packer.rs mirrors it.
struct Piece {
  i64 first, len, start, step;
};

extern "C" __global__ void __launch_bounds__(THREADS) halo(i64 blocks_before, const Piece* pieces, const u32* indices, ELEMENT* buffer, ELEMENT* vectors,
                                                           i64 fields, i64 field_step, i64 stride) {
  wait_for_earlier_kernels();
  const u64 task = blocks_before + blockIdx.x, groups = (fields + GROUP - 1) / GROUP;
  const Piece piece = pieces[task / groups];
  if (threadIdx.x >= piece.len) return;
  const i64 field = task % groups * GROUP;
  ELEMENT* const own = vectors + indices[piece.first + threadIdx.x] * stride + field * field_step;
  ELEMENT* const sent = buffer + piece.start + field * piece.step + threadIdx.x;
  ELEMENT values[GROUP];
#pragma unroll
  for (int k = 0; k < GROUP; k++)
    if (field + k < fields) values[k] = PACKS ? own[k * field_step] : sent[k * piece.step];
#pragma unroll
  for (int k = 0; k < GROUP; k++)
    if (field + k < fields) (PACKS ? sent[k * piece.step] : own[k * field_step]) = values[k];
}
