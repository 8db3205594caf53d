// What the kernel of a chain is made of. A block is one team, and takes a group of items between their ports and its
// buffers.
#pragma once
#include "bulk.cuh"
#include "ports.cuh"
#include "units.cuh"

namespace teamblas::chain {

template <class Port, class Items> constexpr bool IS_ONE_RUN = false;
template <class R, int LEN> constexpr bool IS_ONE_RUN<Packed<R, LEN>, Consecutive> = true;

// Where a group's items of LEN entries lie in a buffer: STEP apart, with gaps after each row and each plane.
template <int LEN, int STEP, int ROW, int ROW_GAP, int PLANE, int PLANE_GAP>
struct Spacing {
  static constexpr unsigned len = LEN;
  static constexpr bool is_packed = STEP == LEN;
  __device__ static unsigned place(unsigned e) {
    const unsigned own = e % LEN;
    return is_packed ? e : e / LEN * STEP + own + own / ROW * ROW_GAP + own / PLANE * PLANE_GAP;
  }
};

// Calls visit(e, target) for each of this thread's entries of a group. It finds several targets at a time, so that their
// loads are under way together.
template <unsigned LEN, unsigned GROUP, class Team>
__device__ __forceinline__ void each_target(const Team& team, const auto& port, auto items, i64 first, int count, auto visit) {
  constexpr unsigned TURNS = div_ceil(GROUP * LEN, unsigned(Team::size)), BATCH = div_ceil(TURNS, div_ceil(TURNS, 8u));
  const unsigned len = count * LEN;
#pragma unroll 1
  for (unsigned start = team.rank; start < len; start += BATCH * Team::size) {
    decltype(find(port, Item{}, 0)) targets[BATCH];
    // The last entry stands for those past it, so that no load waits for a branch.
#pragma unroll
    for (unsigned k = 0; k < BATCH; k++) {
      const unsigned e = min(start + k * Team::size, len - 1);
      targets[k] = find(port, items[first + e / LEN], e % LEN);
    }
#pragma unroll
    for (unsigned k = 0; k < BATCH; k++)
      if (const unsigned e = start + k * Team::size; e < len) visit(e, targets[k]);
    if constexpr (BATCH == TURNS) break;
  }
}

// Starts to copy `count` items, from rank `first` on. The buffer is in shared memory if IS_SHARED. One read of a kernel
// may be IN_BULK, and then goes to the copy engine if its items are one aligned run.
template <class Spacing, unsigned GROUP, bool IS_SHARED, bool IN_BULK, class Team, class R, class Port, class Items>
__device__ __forceinline__ void start_read(const Team& team, R* buffer, const Port& port, Items items, i64 first, int count) {
  constexpr unsigned WIDTH = sizeof(Chunk) / sizeof(R), LEN = Spacing::len;
  unsigned len = count * LEN, in_chunks = 0;
  if constexpr (IN_BULK)
    if (team.rank == 0) bulk::prepare_loads();
  if constexpr (IS_SHARED && IS_ONE_RUN<Port, Items> && Spacing::is_packed) {
    const R* run = &port.at(items[first], 0);
    in_chunks = u64(run) % sizeof(Chunk) == 0 ? len / WIDTH * WIDTH : 0;
    if constexpr (IN_BULK) {
      if (team.rank == 0 && in_chunks > 0) bulk::load(buffer, run, in_chunks);
    } else {
#pragma unroll 4
      for (unsigned e = team.rank * WIDTH; e < in_chunks; e += Team::size * WIDTH) start_copy((Chunk*)(buffer + e), (const Chunk*)(run + e));
    }
  }
  if constexpr (IS_SHARED && requires { requires !Port::is_signed; }) {
    each_target<LEN, GROUP>(team, port, items, first, count, [&](unsigned e, auto target) {
      if (target.index == SKIP) buffer[Spacing::place(e)] = 0;
      else start_copy(buffer + Spacing::place(e), port.address(target));
    });
  } else {
#pragma unroll 4
    for (unsigned e = in_chunks + team.rank; e < len; e += Team::size) {
      if constexpr (IS_SHARED && IS_ONE_RUN<Port, Items>) start_copy(buffer + Spacing::place(e), &port.at(items[first], e));
      else if constexpr (IS_SHARED && requires { port.at(Item{}, e); }) start_copy(buffer + Spacing::place(e), &port.at(items[first + e / LEN], e % LEN));
      else buffer[Spacing::place(e)] = get(port, items[first + e / LEN], e % LEN);
    }
  }
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

// Waits until this thread has no more than LATER reads under way. A barrier must follow.
template <int LATER>
__device__ __forceinline__ void finish_reads() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_group %0;" ::"n"(LATER) : "memory");
#endif
}

template <class Spacing, unsigned GROUP, class Team, class R, class Port, class Items>
__device__ __forceinline__ void write(const Team& team, const R* buffer, const Port& port, Items items, i64 first, int count) {
  if constexpr (IS_ONE_RUN<Port, Items>) {
#pragma unroll 4
    for (unsigned e = team.rank; e < count * Spacing::len; e += Team::size) port.at(items[first], e) = buffer[Spacing::place(e)];
  } else {
    each_target<Spacing::len, GROUP>(team, port, items, first, count, [&](unsigned e, auto target) { put(port, target, buffer[Spacing::place(e)]); });
  }
}

// Divides `rest` by `len` and gives the remainder. `inverse` is 2^64 / len, rounded up.
__device__ inline u32 split_off(u32& rest, u32 len, u64 inverse) {
  const u32 whole = rest;
  rest = __umul64hi(whole, inverse);
  return whole - rest * len;
}

}  // namespace teamblas::chain
