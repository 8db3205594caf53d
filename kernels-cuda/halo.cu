// Packs or unpacks every message of a halo exchange. A thread moves one value.
// The host defines ELEMENT and FIELDS.
#include "launch.cuh"
#include "scalar.cuh"
using namespace teamblas;

// It mirrors `GAP` in src/backend/packer.rs.
constexpr u32 GAP = ~0u;

extern "C" __global__ void halo(i64 blocks_before, i64 values, const u32* list, ELEMENT* fields, i64 step, i64 stride, ELEMENT* buffer, i64 packs) {
  wait_for_earlier_kernels();
  const i64 at = (blocks_before + blockIdx.x) * blockDim.x + threadIdx.x;
  if (at >= values || list[at / FIELDS] == GAP) return;
  ELEMENT& own = fields[list[at / FIELDS] * stride + at % FIELDS * step];
  if (packs) buffer[at] = own;
  else own = buffer[at];
}
