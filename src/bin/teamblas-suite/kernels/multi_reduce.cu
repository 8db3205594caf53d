// Each team takes one stretch of the values. A thread adds up its own for as long as their key stays the same, and then adds
// that atomically to one of the team's copies of the bins. If the bins do not fit there, it adds straight to the sums.
__device__ void add_by_key(auto& team, auto copies, auto sums, auto keys, auto values, i64 stretch) {
  constexpr int IN_FLIGHT = 8;
  const int bins = sums.size, room = copies.rows, count = room / bins;
  team.parallel_for(room, [&](int i) { copies(i) = 0; });
  team.barrier();
  f64* const own = count > 0 ? &copies(team.rank % count * bins) : sums.data;

  const i64 end = min(keys.size, (team.index + 1) * stretch);
  i64 key = 0;
  f64 sum = 0;
  for (i64 first = team.index * stretch + team.rank; first < end; first += IN_FLIGHT * team.size) {
    i64 next[IN_FLIGHT];
    f64 terms[IN_FLIGHT];
#pragma unroll
    for (int k = 0; k < IN_FLIGHT; k++) {
      const i64 i = first + k * team.size;
      next[k] = keys[min(i, end - 1)];
      terms[k] = i < end ? values[i] : 0;
    }
#pragma unroll
    for (int k = 0; k < IN_FLIGHT; k++) {
      if (next[k] != key) {
        if (sum != 0) atomicAdd(own + key, sum);
        key = next[k], sum = 0;
      }
      sum += terms[k];
    }
  }
  if (sum != 0) atomicAdd(own + key, sum);

  team.barrier();
  for (int bin = team.rank; count > 0 && bin < bins; bin += team.size) {
    f64 total = 0;
    for (int copy = 0; copy < count; copy++) total += copies(copy * bins + bin);
    if (total != 0) atomicAdd(&sums[bin], total);
  }
}

struct Ones {
  __device__ f64 operator[](i64) const { return 1; }
};

// With no values it counts the keys.
__device__ void add_by_key(auto& team, auto copies, auto sums, auto keys, i64 stretch) {
  add_by_key(team, copies, sums, keys, Ones{}, stretch);
}
