// Views of one item, whose extents are in the type so that a wrong shape does not compile.
#pragma once
#include "matrix.cuh"

namespace teamblas {

template <class T> struct WithoutConst { using Type = T; };
template <class T> struct WithoutConst<const T> { using Type = T; };

// `T` is const for an input. Strides are in elements.
template <class T, int... EXTENTS>
struct View {
  using Value = typename WithoutConst<T>::Type;
  static constexpr int rank = sizeof...(EXTENTS), size = (EXTENTS * ... * 1);

  __host__ __device__ static constexpr int extent(int axis) {
    constexpr int all[] = {EXTENTS..., 1, 1};
    return all[axis];
  }

  // As a matrix, rank 0 is 1 x 1 and rank 1 is a column.
  static constexpr int rows = extent(0), cols = extent(1);

  T* data;
  i64 strides[rank + 2];
  bool conjugated;

  // The entry at an index on every axis: a reference if the view is writable, and otherwise a value.
  template <class... Index>
  __device__ decltype(auto) operator()(Index... index) const {
    static_assert(sizeof...(Index) == rank, "expected an index on every axis");
    int axis = 0;
    i64 offset = 0;
    ((offset += index * strides[axis++]), ...);
    if constexpr (requires { *data = *data; }) return (data[offset]);
    else return conjugated ? teamblas::conj(data[offset]) : Value(data[offset]);
  }

  __device__ auto t() const {
    static_assert(rank <= 2, "expected an item of rank 0, 1 or 2");
    if constexpr (rank == 0) return *this;
    else return View<T, cols, rows>{data, {strides[1], strides[0]}, conjugated};
  }

  __device__ View<const Value, EXTENTS...> conj() const {
    View<const Value, EXTENTS...> view{data, {}, !conjugated};
    for (int axis = 0; axis < rank; axis++) view.strides[axis] = strides[axis];
    return view;
  }

  // Entry `index` of the first axis, as a view of the other axes.
  __device__ auto operator[](int index) const { return rest<EXTENTS...>(index); }

  // What the register tiles need.
  __device__ T& at(int i, int j) const { return data[i * strides[0] + j * strides[1]]; }
  __device__ Value get(int i, int j) const { return conjugated ? teamblas::conj(at(i, j)) : Value(at(i, j)); }

 private:
  template <int, int... OTHERS>
  __device__ View<T, OTHERS...> rest(int index) const {
    View<T, OTHERS...> view{data + index * strides[0], {}, conjugated};
    for (int axis = 1; axis < rank; axis++) view.strides[axis - 1] = strides[axis];
    return view;
  }
};

// A whole vector, whose length is known only at run time.
template <class T>
struct Span {
  using Value = typename WithoutConst<T>::Type;
  T* data;
  i64 size, stride;

  __device__ T& operator[](i64 index) const { return data[index * stride]; }
};

}  // namespace teamblas
