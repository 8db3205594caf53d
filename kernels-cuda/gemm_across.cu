// GEMM on batches whose fast axis is the batch axis. The lanes of a warp take neighbouring items,
// so they read global memory directly; the warps of a block share out the tiles of those items.
//
// The host defines M, N, K, CONJUGATED[2], NESTED, GROUP (items per block), TEAM (threads per item),
// TILE_ROWS and TILE_COLS.
#include "gemm_args.cuh"
#include "tile.cuh"

namespace teamblas {

constexpr bool CONJUGATE_A = CONJUGATED[A], CONJUGATE_B = CONJUGATED[B];

extern "C" __global__ void __launch_bounds__(GROUP * TEAM) gemm_across(const Args args) {
  wait_for_earlier_kernels();
  const i64 item = args.block() * GROUP + threadIdx.x % GROUP;
  if (item >= args.count()) return;
  auto a = args.matrix<A, CONJUGATE_A>(args.item<A, NESTED>(item), M, K);
  auto b = args.matrix<B, CONJUGATE_B>(args.item<B, NESTED>(item), K, N);
  auto c = args.matrix<C>(args.item<C, NESTED>(item), M, N);
  using Tile = ThreadTile<T, TILE_ROWS, TILE_COLS>;
  gemm_share<Tile>(threadIdx.x / GROUP, TEAM, narrow<T>(args.alpha), a, b, narrow<T>(args.beta), c);
}

}  // namespace teamblas
