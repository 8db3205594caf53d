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

// An entry belongs to the run whose number is in its high half, so none has to be cleared. The first
// says whether there are any. An item keeps its first failure.
__device__ inline void report(u64* codes, u64 run, i64 item, Status status) {
  if (!status.ok() && codes[1 + item] >> 32 != run) codes[0] = run << 32, codes[1 + item] = run << 32 | status.code;
}

}  // namespace detail
}  // namespace teamblas
