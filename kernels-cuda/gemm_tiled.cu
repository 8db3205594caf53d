// GEMM on items of any size and strides. A block owns one block of one item of C, and walks along k
// through two sets of panels in shared memory, filling one while it multiplies the other.
//
// The host defines:
//   BLOCK_ROWS, BLOCK_COLS, BLOCK_DEPTH   the sizes of the panels
//   PADDING                               the elements added to each line of a panel
//   COL_MAJOR[2], CONJUGATED[2]           for A and B
//   THREADS, TENSOR, TILE_ROWS, TILE_COLS the threads, which have at most one register tile each
#include "copy.cuh"
#include "gemm_args.cuh"
#include "tile.cuh"

namespace teamblas {

using Tile = ChooseTile<TENSOR, T, TILE_ROWS, TILE_COLS>::Type;

template <int X, int ROWS, int COLS>
struct Panel {
  static constexpr bool BY_COLUMN = COL_MAJOR[X], IS_CONJUGATED = CONJUGATED[X];
  static constexpr int LEN = BY_COLUMN ? ROWS : COLS, LINE = LEN + PADDING, SIZE = ROWS * COLS / LEN * LINE;
  Matrix<T, int, IS_CONJUGATED> matrix;

  __device__ Panel(T* data) : matrix{data, ROWS, COLS, BY_COLUMN ? 1 : LINE, BY_COLUMN ? LINE : 1} {}

  // Starts to copy from `corner`, which has `rows` and `cols` left. Beyond them the panel is zero.
  __device__ void fill(const Args& args, T* corner, i64 rows, i64 cols) const {
    auto source = args.matrix<X>(corner, min(rows, i64(ROWS)), min(cols, i64(COLS)));
#pragma unroll
    for (unsigned e = threadIdx.x; e < ROWS * COLS; e += THREADS) {
      int i = BY_COLUMN ? e % LEN : e / LEN, j = BY_COLUMN ? e / LEN : e % LEN;
      if (i < source.rows && j < source.cols) start_copy(&matrix.at(i, j), &source.at(i, j));
      else matrix.at(i, j) = T{};
    }
  }
};

using PanelA = Panel<A, BLOCK_ROWS, BLOCK_DEPTH>;
using PanelB = Panel<B, BLOCK_DEPTH, BLOCK_COLS>;

extern "C" __global__ void __launch_bounds__(THREADS) gemm_tiled(const Args args) {
  wait_for_earlier_kernels();
  const i64 down = (args.rows.len + BLOCK_ROWS - 1) / BLOCK_ROWS, across = (args.cols.len + BLOCK_COLS - 1) / BLOCK_COLS;
  const i64 item = args.block() / (down * across), position = args.block() % (down * across);
  const i64 top = position % down * BLOCK_ROWS, left = position / down * BLOCK_COLS;
  const i64 rows = args.rows.len - top, cols = args.cols.len - left, depth = args.depth.len;
  T* a = args.item<A, true>(item) + top * args.rows.steps[A];
  T* b = args.item<B, true>(item) + left * args.cols.steps[B];
  T* c = args.item<C, true>(item) + top * args.rows.steps[C] + left * args.cols.steps[C];

  auto panels_for = [](i64 l) { return shared_memory<T>() + int(l / BLOCK_DEPTH % 2) * (PanelA::SIZE + PanelB::SIZE); };
  auto fill = [&](i64 l) {
    PanelA(panels_for(l)).fill(args, a + l * args.depth.steps[A], rows, depth - l);
    PanelB(panels_for(l) + PanelA::SIZE).fill(args, b + l * args.depth.steps[B], depth - l, cols);
  };

  const unsigned index = threadIdx.x / Tile::THREADS;
  const bool has_tile = index < Tile::count(BLOCK_ROWS, BLOCK_COLS);
  Tile tile(index, BLOCK_ROWS, BLOCK_COLS);
  fill(0);
  for (i64 l = 0; l < depth; l += BLOCK_DEPTH) {
    // This also tells that every thread is done with the panels that are filled next.
    finish_copies();
    if (l + BLOCK_DEPTH < depth) fill(l + BLOCK_DEPTH);
    if (has_tile) tile.add_product(PanelA(panels_for(l)).matrix, PanelB(panels_for(l) + PanelA::SIZE).matrix);
  }
  auto target = args.matrix<C>(c, min(rows, i64(BLOCK_ROWS)), min(cols, i64(BLOCK_COLS)));
  if (has_tile) tile.store(narrow<T>(args.alpha), narrow<T>(args.beta), target);
}

}  // namespace teamblas
