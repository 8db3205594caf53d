// One level of the tree of a dot product that is too long for one block. A block sums PIECE terms of one item.
// With PRODUCTS the terms are x * y, and otherwise x, which holds the sums of the level before.
#include "passes.cuh"
using namespace teamblas;
using T = SCALAR;

// `LongVector` in src/backend/cuda/routines/long_dot.rs mirrors it.
struct LongVector {
  T* data;
  i64 outer_step, inner_step, stride;
};

struct Arguments {
  LongVector x, y, sums;
  i64 len, inner_len, blocks_before;
};

extern "C" __global__ void __launch_bounds__(THREADS) long_dot(const Arguments args) {
  wait_for_earlier_kernels();
  const Team<THREADS> team(args.blocks_before);
  const i64 pieces = (args.len + PIECE - 1) / PIECE, item = team.index / pieces, piece = team.index % pieces;
  const i64 outer = item / args.inner_len, inner = item % args.inner_len;
  const auto at = [&](const LongVector& v, i64 i) { return v.data + outer * v.outer_step + inner * v.inner_step + i * v.stride; };
  const T *x = at(args.x, piece * PIECE), *y = at(args.y, piece * PIECE);
  const auto term = [&](int i) {
    const T left = x[i * args.x.stride];
    if constexpr (!PRODUCTS) return left;
    else return (CONJUGATED[0] ? conj(left) : left) * (CONJUGATED[1] ? conj(y[i * args.y.stride]) : y[i * args.y.stride]);
  };
  const T sum = reduce_piece<PIECE>(team, min(args.len - piece * PIECE, i64(PIECE)), Sum{}, term);
  if (team.rank == 0) *at(args.sums, piece) = sum;
}
