// What LU and the inverse share: the choice of a pivot, rows held in registers, and the determinant.
#pragma once
#include "block.cuh"

namespace teamblas::detail {

// The best pivot that one member has seen. As in LAPACK, the first of equals is best. A NaN beats all.
struct Candidate {
  static constexpr int NONE = 0x7fffffff;
  u64 size = 0;
  int row = NONE;

  template <class T>
  __device__ __forceinline__ void offer(T entry, int index) {
    u64 bits;
    if constexpr (sizeof(Real<T>) == 8) bits = __double_as_longlong(abs1(entry));
    else bits = u64(__float_as_uint(abs1(entry))) << 32;
    bits &= ~0ull >> 1;
    if (bits > size || (bits == size && index < row)) size = bits, row = index;
  }

  // The row of the team's best.
  template <class Team>
  __device__ __forceinline__ int exact_choice(const Team& team) const {
    if constexpr (Team::size == 1) return row;
    const u32 high = team.largest(size >> 32), low = team.largest(size >> 32 == high ? u32(size) : 0);
    return NONE - team.largest(size == (u64(high) << 32 | low) ? NONE - row : 0);
  }

  // The same for at most 128 rows. The leading bits nearly always decide, and they fit one word with the row.
  template <class Team>
  __device__ __forceinline__ int choice(const Team& team) const {
    if constexpr (Team::size == 1) return row;
    const u32 own = row == NONE ? 0 : u32(size >> 32) & ~255 | 255 - row, best = team.largest(own);
    return team.any_in_step(own != 0 && own != best && (own ^ best) < 256) ? exact_choice(team) : 255 - best % 256;
  }
};

// Whether a team can hold M x N entries in its registers. 0 stands for any size.
template <class Team, class T, int M, int N>
constexpr bool FITS_REGISTERS = M > 0 && N > 0 && M <= 128 && Team::size <= 128 && (M + Team::size - 1) / Team::size * N * sizeof(T) <= 512;

// A member's rows of a matrix. Rows never move between members: each keeps track of its position instead.
template <class Team, class T, int M, int N>
struct Rows {
  static constexpr int COUNT = (M + Team::size - 1) / Team::size;
  T entries[COUNT][N];
  // -1 past the end of the matrix.
  int positions[COUNT];

  // `a` must have room for N columns.
  template <class A>
  __device__ __forceinline__ Rows(const Team& team, const A& a) {
#pragma unroll
    for (int r = 0; r < COUNT; r++) {
      const int i = team.rank + r * Team::size;
      positions[r] = i < a.rows ? i : -1;
#pragma unroll
      for (int j = 0; j < N; j++) entries[r][j] = i < a.rows ? a.at(i, j) : T{};
    }
    team.barrier();
  }

  // The position of the row that is best as pivot `k`, by `column`.
  __device__ __forceinline__ int choose(const Team& team, int k, int column) const {
    Candidate best;
#pragma unroll
    for (int r = 0; r < COUNT; r++)
      if (positions[r] >= k) best.offer(entries[r][column], positions[r]);
    return best.choice(team);
  }

  // Moves the chosen row to position k. Each entry j that `is_wanted` is written to row k of `a`, for all
  // members to read.
  template <class A, class IsWanted>
  __device__ __forceinline__ void promote(const Team& team, int k, int chosen, const A& a, const IsWanted& is_wanted) {
#pragma unroll
    for (int r = 0; r < COUNT; r++) {
      if (positions[r] == chosen) {
#pragma unroll
        for (int j = 0; j < N; j++)
          if (is_wanted(j)) a.at(k, j) = entries[r][j];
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
  const int chosen = best.exact_choice(team);
  team.barrier();
  for (int j = team.rank; j < a.cols; j += Team::size) exchange(a.at(k, j), a.at(chosen, j));
  team.barrier();
  return chosen;
}

// Notes what is wrong with pivot `k`, and returns its reciprocal, or 1 if it has none.
template <class T>
__device__ __forceinline__ T accept(T pivot, int k, Status& status) {
  status.note(is_zero(pivot), Cause::singular, k);
  if (!is_finite(pivot)) status.code = u32(Cause::non_finite);
  return reciprocal(is_zero(pivot) ? from_real<T>(1) : pivot);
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
