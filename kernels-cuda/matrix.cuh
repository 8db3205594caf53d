// Views of one matrix, in global or shared memory.
#pragma once
#include "scalar.cuh"

namespace teamblas {

// Sizes and strides that are constants where the view is made fold into the code that uses it.
// `Stride` is `int` in shared memory and `i64` in global memory.
template <class T, class Stride, bool CONJUGATED = false>
struct Matrix {
  T* data;
  int rows, cols;
  Stride row_stride, col_stride;

  __device__ T& at(int i, int j) const { return data[i * row_stride + j * col_stride]; }
  __device__ auto get(int i, int j) const { return CONJUGATED ? conj(at(i, j)) : at(i, j); }
};

// Several matrices of one size, as one wide matrix. It turns products that share A into one.
template <class Item>
struct SideBySide {
  Item first;
  int item_stride, rows, cols;

  __device__ SideBySide(Item first, int item_stride, int count)
      : first(first), item_stride(item_stride), rows(first.rows), cols(first.cols * count) {}

  __device__ Item item_of(int j) const {
    Item item = first;
    item.data += j / first.cols * item_stride;
    return item;
  }
  __device__ auto& at(int i, int j) const { return item_of(j).at(i, j % first.cols); }
  __device__ auto get(int i, int j) const { return item_of(j).get(i, j % first.cols); }
};

}  // namespace teamblas
