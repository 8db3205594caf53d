// How the kernel of a batch routine finds its items, and moves them through shared memory.
#pragma once
#include "teamblas.cuh"

namespace teamblas::detail {

// An operand of the items of one block, in global memory.
template <class T>
struct Operand {
  // That of the block's first item in a batch with one axis, and otherwise that of the operand.
  T* data;
  int rows, cols, dimensions;
  i64 strides[3];
  bool conjugated;
  i64 step;
  // With two batch axes: the block's first item, the items of the inner axis, and the step of the outer.
  i64 first, inner_len, outer_step;
  // In a mixed batch: the offsets of the block's items, four words apart.
  bool is_mixed;
  const i64* offsets;
  // For a listed operand: the addresses of the block's items.
  bool is_listed;
  T* const* table;

  __device__ __forceinline__ T* item(int index) const {
    if (is_listed) {
      T* const own = table[index];
      __builtin_assume(__isGlobal(own));
      return own;
    }
    if (is_mixed) return data + __ldg(offsets + 4 * index);
    if (inner_len == 0) return data + index * step;
    return data + (first + index) / inner_len * outer_step + (first + index) % inner_len * step;
  }

  __device__ Block<T, i64> block(int index) const { return {item(index), rows, cols, strides[0], strides[1], conjugated}; }
  __device__ Sampled<T> sampled(int index) const {
    return {item(index), rows, cols * dimensions, max(dimensions, 1), {strides[0], strides[1], strides[2]}, conjugated};
  }
};

// The items of one block of a mixed batch, which have one shape. src/backend/cuda/routines/mixed.rs writes it.
struct Group {
  i64 first_member, count;
  struct { i64 rows, cols, row_stride, col_stride; } shapes[3];  // Of the first slots.
};

// `Arguments` in src/backend/cuda/routines/mod.rs mirrors it.
struct Arguments {
  struct Slot { i64 address, strides[3], step, outer_step; } slots[6];
  i64 blocks_before, blocks, total, inner_len;
  u32* codes;
  u64 run;
  void* workspace;
  const Group* groups;
  // Four words for each item: its index, and then its three offsets.
  const i64* members;
};

// A slot that holds one scalar for all items.
template <class T>
struct Number {
  const Arguments::Slot& slot;
  __device__ T get(int, int) const { return from_words<T>(slot.address, slot.strides[0]); }
};

// The items of one block: at most MOST.
template <int MOST, bool MIXED>
struct Items {
  const Arguments& arguments;
  i64 block, first;
  int count;

  __device__ Items(const Arguments& arguments, i64 block)
      : arguments(arguments),
        block(block),
        first(MIXED ? arguments.groups[block].first_member : block * MOST),
        count(MIXED ? arguments.groups[block].count : min(arguments.total - first, i64(MOST))) {}

  // In the whole batch.
  __device__ i64 index(int own) const { return MIXED ? arguments.members[4 * (first + own)] : first + own; }

  template <class T, bool TWO_AXES>
  __device__ Operand<T> of_batch(int number, int rows, int cols, int dimensions, bool conjugated) const {
    const auto& slot = arguments.slots[number];
    T* const data = reinterpret_cast<T*>(slot.address) + (TWO_AXES ? 0 : first * slot.step);
    __builtin_assume(__isGlobal(data));
    return {data, rows, cols, dimensions, {slot.strides[0], slot.strides[1], slot.strides[2]}, conjugated,
            slot.step, first, TWO_AXES ? arguments.inner_len : 0, slot.outer_step, false};
  }

  template <class T>
  __device__ Operand<T> of_list(int number, int rows, int cols, bool conjugated) const {
    const auto& slot = arguments.slots[number];
    T* const* const table = reinterpret_cast<T* const*>(slot.address) + first;
    __builtin_assume(__isGlobal(table));
    return {nullptr, rows, cols, 1, {slot.strides[0], slot.strides[1], 0}, conjugated, 0, 0, 0, 0, false, nullptr, true, table};
  }

  // The slot of this number has the offsets of that operand.
  template <class T>
  __device__ Operand<T> of_group(int number, int operand, bool conjugated) const {
    const auto& shape = arguments.groups[block].shapes[number];
    T* const data = reinterpret_cast<T*>(arguments.slots[number].address);
    __builtin_assume(__isGlobal(data));
    return {data, int(shape.rows), int(shape.cols), 1, {shape.row_stride, shape.col_stride, 0}, conjugated,
            0, 0, 0, 0, true, arguments.members + 4 * first + 1 + operand};
  }
};

// The axis along which neighbouring threads read: the one with the least stride.
enum class Fastest { Rows, Cols, Items };

// Room in shared memory for ITEMS items of at most ROWS x (COLS x DIMENSIONS), with the given strides. If PACKED,
// their entries follow each other in global memory, or for a listed operand those of each item.
template <class T, int ROWS, int COLS, int DIMENSIONS, int DOWN, int ACROSS, int STEP, int ITEMS, Fastest FASTEST, bool PACKED>
struct Tile {
  T* data;
  Operand<T> operand;

  __device__ Block<T, int> block(int index) const {
    return {data + (ITEMS > 1 ? index * STEP : 0), operand.rows, operand.cols * DIMENSIONS, DOWN, ACROSS, operand.conjugated};
  }

  // `finish_copies` waits for it.
  template <int THREADS>
  __device__ __forceinline__ void start_load(int count) const {
    each<THREADS>(count, [](T& shared, T& global) { start_copy(&shared, &global); });
  }

  template <int THREADS>
  __device__ __forceinline__ void store(int count) const {
    each<THREADS>(count, [](T& shared, T& global) { global = shared; });
  }

 private:
  template <int THREADS, class Move>
  __device__ __forceinline__ void each(int count, const Move& move) const {
    constexpr unsigned WIDTH = COLS * DIMENSIONS, SIZE = ROWS * WIDTH;
    // Whether entries have the same offsets here as in global memory.
    constexpr bool IS_ALIKE = PACKED && (STEP == SIZE || ITEMS == 1) &&
                              (FASTEST == Fastest::Rows ? DOWN == 1 && ACROSS == ROWS : FASTEST == Fastest::Cols && ACROSS == 1 && DOWN == WIDTH);
    if constexpr (SIZE > 0) {
#pragma unroll 8
      for (unsigned start = 0; start < ITEMS * SIZE; start += THREADS) {
        const unsigned e = start + threadIdx.x;
        const unsigned index = FASTEST == Fastest::Items ? e % ITEMS : e / SIZE, entry = FASTEST == Fastest::Items ? e / ITEMS : e % SIZE;
        const unsigned i = FASTEST == Fastest::Rows ? entry % ROWS : entry / WIDTH, k = FASTEST == Fastest::Rows ? entry / ROWS : entry % WIDTH;
        const unsigned j = k / DIMENSIONS, d = k % DIMENSIONS;
        if (e < ITEMS * SIZE && index < count && i < operand.rows && j < operand.cols)
          move(data[IS_ALIKE ? e : index * STEP + i * DOWN + k * ACROSS],
               PACKED ? (operand.is_listed ? operand.item(index)[entry] : operand.data[e])
                      : operand.item(index)[i * operand.strides[0] + j * operand.strides[1] + d * operand.strides[2]]);
      }
    }
  }
};

// Room for a matrix in `space`.
template <class T>
__device__ __forceinline__ Block<T, i64> room(void* space, int rows, int cols) { return {static_cast<T*>(space), rows, cols, cols, 1, false}; }

// A copy of a matrix in `space`.
template <class Team, class T>
__device__ __forceinline__ Block<T, i64> copied(const Team& team, const Block<T, i64>& a, T* space) {
  const Block<T, i64> own = room<T>(space, a.rows, a.cols);
  return copy(team, a, own), own;
}

}  // namespace teamblas::detail
