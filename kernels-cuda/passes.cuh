// The library's own team kernels. A team takes PER_TEAM consecutive entries of a vector.
#pragma once
#include "teamblas.cuh"

namespace teamblas {

// It mirrors `PASS_ENTRIES` in src/backend/cuda/team.rs.
constexpr int PER_TEAM = 2048;

__device__ int share_of(auto& team, i64 len) { return min(len - team.index * PER_TEAM, i64(PER_TEAM)); }

// `team.reduce` of at most MOST values. When there are that many, a thread's loads are all in flight together.
template <int MOST, class Team>
__device__ __forceinline__ auto reduce_piece(const Team& team, int count, const auto& reducer, const auto& value) {
  constexpr int EACH = MOST / Team::size;
  if (count < MOST) return team.parallel_reduce(count, reducer, value);
  const auto own = small_tree<EACH>(0, EACH, reducer, [&](int i) { return value(team.rank + i * Team::size); });
  return team.parallel_reduce(Team::size, reducer, [&](int) { return own; });
}

template <class Reducer>
__device__ void reduce_pass(auto& team, auto input, auto totals) {
  const i64 start = team.index * PER_TEAM;
  auto total = reduce_piece<PER_TEAM>(team, share_of(team, input.size), Reducer{}, [&](int i) { return input[start + i]; });
  if (team.rank == 0) totals[team.index] = total;
}

// The `places` of the input are its indices, unless they are given.
template <class Reducer>
__device__ void locate_pass(auto& team, auto input, auto totals, auto total_places, auto... places) {
  const i64 start = team.index * PER_TEAM;
  const auto total = reduce_piece<PER_TEAM>(team, share_of(team, input.size), Reducer{}, [&](int i) {
    const auto value = input[start + i];
    i64 place = start + i;
    ((place = places[start + i]), ...);
    return located(value, place);
  });
  if (team.rank == 0) totals[team.index] = total.value, total_places[team.index] = total.location;
}

// Each team but the first begins from its entry of `before`.
template <class Reducer, Scan KIND>
__device__ void scan_pass(auto& team, auto input, auto before, auto output) {
  const i64 start = team.index * PER_TEAM;
  const Reducer reducer;
  team.parallel_scan(share_of(team, input.size), reducer, KIND, [&](int i) { return input[start + i]; }, [&](int i, auto result) {
    output[start + i] = team.index == 0 ? result : reducer.combine(before[team.index], result);
  });
}

}  // namespace teamblas
