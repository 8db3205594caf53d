// Adds the element matrices of one wave of items to the values of a sparse matrix. The team at the head of a row's list
// takes the whole list in order, and its threads share out the columns.
//
// Constants: SCALAR, THREADS, the HEIGHT and the WIDTH of an element matrix, and the threads of a TEAM, which divide 32.
#include "indices.cuh"
#include "launch.cuh"
using namespace teamblas;
using T = SCALAR;

struct Table {
  const u32 *indices, *negated;
  __device__ bool is_negated(u32 position) const { return negated && bit_at(negated, position); }
};

// `AssemblyArguments` in src/backend/cuda/chain/scatter.rs mirrors it.
struct Arguments {
  T* values;
  i64 stride;
  const T* matrices;
  Table rows, columns;
  const u32 *links, *row_starts, *sorted_columns;
  // The wave's positions in `rows`.
  u64 start, end, blocks_before;
};

extern "C" __global__ void __launch_bounds__(THREADS) assemble(const Arguments a) {
  wait_for_earlier_kernels();
  const u64 head = a.start + ((a.blocks_before + blockIdx.x) * THREADS + threadIdx.x) / TEAM;
  if (head >= a.end || !(a.links[head] & HEAD)) return;
  const u32 row = a.rows.indices[head], first = a.row_starts[row], len = a.row_starts[row + 1] - first;
  const u32 team = ~0u >> (32 - TEAM) << threadIdx.x % 32 / TEAM * TEAM;
  for (u32 i = head; i < a.end; i = a.links[i] & END) {
    for (u32 j = threadIdx.x % TEAM; j < WIDTH; j += TEAM) {
      const u32 position = i / HEIGHT * WIDTH + j, column = a.columns.indices[position];
      if (column == SKIP) continue;
      const T entry = a.matrices[(i - a.start) * WIDTH + j];
      u32 at = first;
      for (u32 left = len; left > 1; left -= left / 2) at += a.sorted_columns[at + left / 2] <= column ? left / 2 : 0;
      T& value = a.values[at * a.stride];
      value = value + (a.rows.is_negated(i) != a.columns.is_negated(position) ? -entry : entry);
    }
    // Another thread may have one of these columns in the next item.
    __syncwarp(team);
  }
}
