// GEMM on items that fit in shared memory. A block copies a group of whole items in, multiplies
// them there and copies the results out, so global memory is read in long runs whatever the shape.
//
// The host defines:
//   M, N, K, CONJUGATED[2]       the product
//   NESTED                       whether there are two batch loops
//   THREADS, GROUP               threads and items per block
//   RESIDENT_BLOCKS              how many blocks must fit a multiprocessor's registers, or 0
//   SIDE_BY_SIDE                 whether all THREADS multiply a shared A by the group's B as one matrix
//   TEAM                         otherwise, the threads per item
//   TENSOR, TILE_ROWS, TILE_COLS, SPREAD   the register tile
//   SKEWED                       whether each thread starts its sums at a different k
//   STAGE_C                      whether C goes through shared memory too
// and for each of A, B and C:
//   SHARED[3]                    one item serves the whole batch
//   PACKED[3]                    the items are one run of global memory with no gaps
//   BULK[3]                      nor are there gaps in shared memory, and the copy engine moves the run
//   SHIFTED[3]                   such a run starts as far into a line of shared memory as of global
//   ITEMS_FIRST[3]               the batch axis is the fast one
//   COL_MAJOR[3]                 a line is a column, in global and in shared memory
//   LINE_STRIDE[3], ITEM_STRIDE[3], START[3]   the layout in shared memory, in elements
#include "bulk.cuh"
#include "gemm_args.cuh"
#include "tile.cuh"

namespace teamblas {

using Tile = ChooseTile<TENSOR, T, TILE_ROWS, TILE_COLS, SPREAD>::Type;

// The block's items of operand X in shared memory.
template <int X>
struct Stage {
  static constexpr int ROWS = X == B ? K : M, COLS = X == A ? K : N, SIZE = ROWS * COLS;
  static constexpr bool IS_SHARED = SHARED[X], IS_PACKED = PACKED[X], BY_ITEM = ITEMS_FIRST[X], BY_COLUMN = COL_MAJOR[X];
  static constexpr bool IS_CONJUGATED = X != C && CONJUGATED[X % 2];
  static constexpr int LEN = BY_COLUMN ? ROWS : COLS, LINES = SIZE / LEN;
  static constexpr int LINE = LINE_STRIDE[X], ITEM = ITEM_STRIDE[X], OFFSET = START[X];
  static constexpr bool IS_BULK = BULK[X], IS_SHIFTED = SHIFTED[X];
  static constexpr unsigned WIDTH = sizeof(Chunk) / sizeof(T);

  unsigned shift;

  __device__ Stage(const Args& args, i64 first) : shift(IS_SHIFTED ? into(bulk::LINE, args.first[X] + first * SIZE) : 0) {}

  // How many elements past a multiple of `bytes` it lies.
  __device__ static unsigned into(unsigned bytes, const T* global) { return u64(global) % bytes / sizeof(T); }

  __device__ Matrix<T, int, IS_CONJUGATED> matrix(int item) const {
    T* data = shared_memory<T>() + OFFSET + shift + (IS_SHARED ? 0 : item * ITEM);
    return {data, ROWS, COLS, BY_COLUMN ? 1 : LINE, BY_COLUMN ? LINE : 1};
  }

  // Where the group's element number `e` lies. Padding never splits a chunk.
  __device__ T* slot(unsigned e) const {
    return shared_memory<T>() + OFFSET + shift + e + e / LEN * (LINE - LEN) + e / SIZE * (ITEM - LINES * LINE);
  }

  template <bool IN, class Unit>
  __device__ static void move(T* shared, T* global) {
    if (IN) start_copy((Unit*)shared, (Unit*)global);
    else *(Unit*)global = *(Unit*)shared;
  }

  // Copies `count` items, from item `first` on, in or out.
  template <bool IN>
  __device__ void copy(const Args& args, i64 first, unsigned count) const {
    if (IS_SHARED) first = 0, count = 1;
    if constexpr (IS_PACKED) copy_run<IN>(args.first[X] + first * SIZE, count * SIZE);
    else copy_strided<IN>(args, first, count);
  }

  template <bool IN>
  __device__ void copy_run(T* global, unsigned len) const {
    // The elements from `head` to `tail` are whole chunks at both ends of the copy.
    const unsigned head = IS_SHIFTED ? min((WIDTH - shift) % WIDTH, len) : 0;
    const unsigned tail = IS_SHIFTED || into(sizeof(Chunk), global) == 0 ? head + (len - head) / WIDTH * WIDTH : 0;
    if constexpr (!IS_BULK) {
#pragma unroll 4
      for (unsigned e = threadIdx.x * WIDTH; e < tail; e += THREADS * WIDTH) move<IN, Chunk>(slot(e), global + e);
    } else if (threadIdx.x == 0 && head < tail) {
      if (IN) bulk::load(slot(head), global + head, tail - head);
      else bulk::store(global + head, slot(head), tail - head);
    }
    if (threadIdx.x < head) move<IN, T>(slot(threadIdx.x), global + threadIdx.x);
#pragma unroll 2
    for (unsigned e = tail + threadIdx.x; e < len; e += THREADS) move<IN, T>(slot(e), global + e);
  }

  template <bool IN>
  __device__ void copy_strided(const Args& args, i64 first, unsigned count) const {
    T* start = args.item<X, NESTED>(first);
    i64 along = BY_COLUMN ? args.row_stride<X>() : args.col_stride<X>();
    i64 between = BY_COLUMN ? args.col_stride<X>() : args.row_stride<X>();
    // With two batch loops, the inner one starts again `until_wrap` items into the group, and then
    // every `period`. Both are capped, so that 32 bits hold them.
    unsigned until_wrap = NESTED ? min(args.items.len - first % args.items.len, i64(GROUP)) : 0;
    unsigned period = min(args.items.len, i64(GROUP));
    i64 wrap_step = args.outer.steps[X] - args.items.len * args.items.steps[X];
    // Listed items move in chunks, wherever their lines turn out to be contiguous and aligned. For padded items, that is slower.
    constexpr unsigned UNIT = LISTED && !BY_ITEM && LEN % WIDTH == 0 && LINE % WIDTH == 0 && ITEM % WIDTH == 0 ? WIDTH : 1;
#pragma unroll (LISTED ? 4 : 2)
    for (unsigned i = threadIdx.x * UNIT; i < (BY_ITEM ? GROUP : count) * SIZE; i += THREADS * UNIT) {
      unsigned item = BY_ITEM ? i % GROUP : i / SIZE, within = BY_ITEM ? i / GROUP : i % SIZE;
      if (BY_ITEM && item >= count) continue;
      T* global = (LISTED ? args.item<X, false>(first + item) : start + item * args.items.steps[X]) + within / LEN * between + within % LEN * along;
      if (NESTED && item >= until_wrap) global += (1 + (item - until_wrap) / period) * wrap_step;
      T* const shared = slot(item * SIZE + within);
      if (UNIT > 1 && along == 1 && into(sizeof(Chunk), global) == 0) {
        move<IN, Chunk>(shared, global);
      } else {
#pragma unroll
        for (unsigned e = 0; e < UNIT; e++) move<IN, T>(shared + e, global + e * along);
      }
    }
  }
};

// An item of A or B, in which k starts at `skew` and wraps round.
template <int X>
struct Skewed {
  Matrix<T, int, Stage<X>::IS_CONJUGATED> item;
  unsigned skew;
  static constexpr int rows = Stage<X>::ROWS, cols = Stage<X>::COLS;

  __device__ int turned(unsigned l) const { return SKEWED ? min(l + skew, l + skew - K) : l; }
  __device__ T get(int i, int j) const { return X == A ? item.get(i, turned(j)) : item.get(turned(i), j); }
};

extern "C" __global__ void __launch_bounds__(THREADS, RESIDENT_BLOCKS) gemm_staged(const Args args) {
  const T alpha = narrow<T>(args.alpha), beta = narrow<T>(args.beta);
  const i64 first = args.block() * GROUP;
  const unsigned count = min(args.count() - first, i64(GROUP));
  const Stage<A> a(args, first);
  const Stage<B> b(args, first);
  const Stage<C> c(args, first);

  constexpr bool ANY_BULK = BULK[A] || BULK[B] || BULK[C];
  if constexpr (ANY_BULK)
    if (threadIdx.x == 0) bulk::prepare_loads();
  wait_for_earlier_kernels();
  a.copy<true>(args, first, count);
  b.copy<true>(args, first, count);
  if (!is_zero(beta)) {
    if constexpr (STAGE_C) c.copy<true>(args, first, count);
    else if (Stage<C>::IS_PACKED && threadIdx.x == 0) prefetch(args.first[C] + first * (M * N), count * (M * N));
  }
  if constexpr (ANY_BULK)
    if (threadIdx.x == 0) bulk::finish_loads();
  finish_copies();

  if constexpr (SIDE_BY_SIDE) {
    // In the last block the columns past `count` are junk, and are never copied out.
    SideBySide wide_b(b.matrix(0), b.ITEM, GROUP);
    SideBySide wide_c(c.matrix(0), c.ITEM, GROUP);
    gemm_share<Tile>(threadIdx.x, THREADS, alpha, a.matrix(0), wide_b, beta, wide_c);
  } else if (unsigned item = threadIdx.x / TEAM, rank = threadIdx.x % TEAM; item < count) {
    const unsigned skew = SKEWED ? rank % K : 0;
    const Skewed<A> left{a.matrix(item), skew};
    const Skewed<B> right{b.matrix(item), skew};
    if constexpr (STAGE_C) gemm_share<Tile>(rank, TEAM, alpha, left, right, beta, c.matrix(item));
    else gemm_share<Tile>(rank, TEAM, alpha, left, right, beta, args.matrix<C>(args.item<C, NESTED>(first + item), M, N));
  }

  if constexpr (STAGE_C) {
    if constexpr (Stage<C>::IS_BULK) bulk::prepare_stores();
    __syncthreads();
    c.copy<false>(args, first, count);
  }
}

}  // namespace teamblas
