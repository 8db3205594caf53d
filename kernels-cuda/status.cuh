// What became of an item, and how a kernel reports it to the host.
#pragma once
#include "scalar.cuh"

namespace teamblas {

enum class Cause { singular = 1, indefinite, rank_deficient, non_finite, unconverged, bad_pivot };

// The first failure of an item, the same on every member. `Cause::code` in src/backend/status.rs mirrors it.
struct [[nodiscard]] Status {
  u32 code = 0;

  __device__ bool ok() const { return code == 0; }
  __device__ Cause cause() const { return Cause(code & 7); }
  __device__ int position() const { return code >> 3; }

  __device__ void note(bool failed, Cause cause, int position = 0) {
    if (failed && ok()) code = u32(cause) | position << 3;
  }
  __device__ void note(Status later) {
    if (ok()) code = later.code;
  }
};

namespace detail {

// The low bits of an entry, which hold a status. `CODE_BITS` in src/backend/cuda/routines/codes.rs mirrors it.
constexpr int CODE_BITS = 19;

// An entry belongs to the run whose number is in its high bits, so none has to be cleared.
__device__ inline bool is_of_run(u32 entry, u64 run) { return entry >> CODE_BITS == u32(run); }

// The first entry says whether any item failed, and each item has one after that. An item keeps its first failure.
__device__ inline void report(u32* codes, u64 run, i64 item, Status status) {
  const u32 mark = u32(run) << CODE_BITS;
  if (!status.ok() && !is_of_run(codes[1 + item], run)) codes[0] = mark, codes[1 + item] = mark | status.code;
}

}  // namespace detail
}  // namespace teamblas
