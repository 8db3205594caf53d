// What the solvers that pivot share: the choice of a pivot, rows held in registers, and the determinant.
#pragma once
#include "block.cuh"

namespace teamblas::detail {

// The best pivot that one member has seen. As in LAPACK, the first of equals is best. A NaN beats all.
struct Candidate {
  static constexpr int NONE = 0x7fffffff;
  u64 size = 0;
  int row = NONE;

  // Bits that are ordered as the entries' sizes are.
  template <class T>
  __device__ __forceinline__ static u64 size_of(T entry) {
    const auto size = IS_COMPLEX<T> ? abs1(entry) : re(entry);
    if constexpr (sizeof(size) == 8) return __double_as_longlong(size) & ~0ull >> 1;
    else return u64(__float_as_uint(size) & ~0u >> 1) << 32;
  }

  template <class T>
  __device__ __forceinline__ void offer(T entry, int index) {
    const u64 bits = size_of(entry);
    if (bits > size || (bits == size && index < row)) size = bits, row = index;
  }

  // The row of the team's best.
  template <class Team>
  __device__ __forceinline__ int choice(const Team& team) const {
    if constexpr (Team::size == 1) return row;
    const u32 high = team.largest(size >> 32), low = team.largest(size >> 32 == high ? u32(size) : 0);
    return NONE - team.largest(size == (u64(high) << 32 | low) ? NONE - row : 0);
  }
};

// The index from `first` to below `end` at which entry(index) is best as a pivot. There must be one. It is no barrier.
template <class Team, class Entry>
__device__ __forceinline__ int place_of_largest(const Team& team, int first, int end, const Entry& entry) {
  Candidate best;
  for (int index = first + team.rank; index < end; index += Team::size) best.offer(entry(index), index);
  return best.choice(team);
}

// Whether a pivot that was passed in, which in a chain is a real number, is one of these indices.
template <class Pivot>
__device__ __forceinline__ bool is_among(Pivot pivot, int first, int end) { return pivot >= Pivot(first) && pivot < Pivot(end) && Pivot(u32(pivot)) == pivot; }

// A position fits in a byte.
constexpr int MOST_ROWS = 255;
// The most that a thread holds.
constexpr int REGISTER_BYTES = 512;

// Whether a team can hold M x N entries in its registers. 0 stands for any size.
template <class Team, class T, int M, int N>
constexpr bool FITS_REGISTERS = M > 0 && N > 0 && M <= 128 && Team::size <= 128 && (M + Team::size - 1) / Team::size * N * sizeof(T) <= REGISTER_BYTES;

// A member's rows of a matrix. Rows never move between members: each keeps track of its position instead.
template <class Team, class T, int M, int N>
struct Rows {
  static constexpr int COUNT = (M + Team::size - 1) / Team::size;
  T entries[COUNT][N];
  // -1 past the end of the matrix.
  int positions[COUNT];
  // `a` must have room for this many columns, and no others are touched.
  int cols;

  template <class A>
  __device__ __forceinline__ Rows(const Team& team, const A& a, int cols = N) : cols(cols) {
#pragma unroll
    for (int r = 0; r < COUNT; r++) {
      const int i = team.rank + r * Team::size;
      positions[r] = i < a.rows ? i : -1;
#pragma unroll
      for (int j = 0; j < N; j++) entries[r][j] = i < a.rows && j < cols ? a.at(i, j) : T{};
    }
    team.barrier();
  }

  // The position of the row that is best as pivot `k`, by `column`.
  __device__ __forceinline__ int choose(const Team& team, int k, int column) const {
    if constexpr (Team::size > 1) {
      // The leading bits nearly always decide, and they fit one word with the position.
      u32 keys[COUNT], own = 0;
#pragma unroll
      for (int r = 0; r < COUNT; r++) {
        keys[r] = positions[r] >= k ? (u32(Candidate::size_of(entries[r][column]) >> 32) | 255) - positions[r] : 0;
        own = max(own, keys[r]);
      }
      const u32 best = team.largest(own);
      bool is_close = false;
      for (u32 key : keys) is_close |= (key ^ best) - 1 < 255;
      if (!team.any_in_step(is_close)) return ~best % 256;
    }
    Candidate best;
#pragma unroll
    for (int r = 0; r < COUNT; r++)
      if (positions[r] >= k) best.offer(entries[r][column], positions[r]);
    return best.choice(team);
  }

  // Moves the chosen row to position k. Its entries from `first` on are written to row k of `a`, for all
  // members to read.
  template <class A>
  __device__ __forceinline__ void promote(const Team& team, int k, int chosen, const A& a, int first) {
#pragma unroll
    for (int r = 0; r < COUNT; r++) {
      if (positions[r] == chosen) {
#pragma unroll
        for (int j = 0; j < N; j++)
          if (j >= first && j < cols) a.at(k, j) = entries[r][j];
      }
      positions[r] = positions[r] == chosen ? k : positions[r] == k ? chosen : positions[r];
    }
    team.barrier();
  }
};

// Chooses pivot `k` of a matrix in memory, and exchanges its row with row k.
template <class Team, class A>
__device__ __forceinline__ int promote(const Team& team, int k, const A& a) {
  Candidate best;
  for (int i = k + team.rank; i < a.rows; i += Team::size) best.offer(a.at(i, k), i);
  const int chosen = best.choice(team);
  team.barrier();
  for (int j = team.rank; j < a.cols; j += Team::size) exchange(a.at(k, j), a.at(chosen, j));
  team.barrier();
  return chosen;
}

// A pivot of zero has only zeros below it, which are left as they are.
template <class T>
__device__ __forceinline__ T nonzero(T pivot) { return is_zero(pivot) ? from_real<T>(1) : pivot; }

// Notes what is wrong with pivot `k`, and gives its reciprocal.
template <class T>
__device__ __forceinline__ T accept(T pivot, int k, Status& status) {
  status.note(is_zero(pivot), Cause::singular, k);
  if (!is_finite(pivot)) status.code = u32(Cause::non_finite);
  return reciprocal(nonzero(pivot));
}

// A product of pivots whose exponent is kept apart, so that only the result can overflow.
template <class T>
struct Determinant {
  T fraction = from_real<T>(1);
  i64 exponent = 0;

  __device__ void multiply(T pivot, bool was_exchanged) { fraction = split(fraction * split(was_exchanged ? -pivot : pivot)); }
  __device__ T value() const { return shifted(fraction, int(max(min(exponent, 4096ll), -4096ll))); }

 private:
  __device__ static T shifted(T x, int by) {
    if constexpr (IS_COMPLEX<T>) return {ldexp(x.re, by), ldexp(x.im, by)};
    else return ldexp(x, by);
  }
  __device__ T split(T x) {
    int own;
    frexp(larger_part(x), &own);
    exponent += own;
    return shifted(x, -own);
  }
};

}  // namespace teamblas::detail
