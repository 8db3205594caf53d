// A team is a warp. It takes 32 words of flags, and each member keeps one.

__device__ void flag(auto& team, auto x, auto words, auto counts) {
  u32 own = 0;
#pragma unroll
  for (int start = 0; start < 32; start += 16) {
    f64 values[16];
#pragma unroll
    for (int k = 0; k < 16; k++) {
      const i64 i = (team.index * 32 + start + k) * 32 + team.rank;
      values[k] = i < x.size ? x[i] : 0;
    }
#pragma unroll
    for (int k = 0; k < 16; k++) {
      const u32 word = __ballot_sync(~0u, values[k] < 0);
      if (start + k == team.rank) own = word;
    }
  }
  words[team.index * 32 + team.rank] = own;
  const u32 count = team.parallel_reduce(32, Sum{}, [&](int) { return __popc(own); });
  if (team.rank == 0) counts[team.index] = count;
}

__device__ void write(auto& team, auto words, auto ends, auto list, auto length) {
  const u32 own = words[team.index * 32 + team.rank];
  u32 next = team.index == 0 ? 0 : ends[team.index - 1];
#pragma unroll 8
  for (int k = 0; k < 32; k++) {
    const u32 word = team.broadcast(k, own);
    if (word >> team.rank & 1) list[next + __popc(word & ~(~0u << team.rank))] = (team.index * 32 + k) * 32 + team.rank;
    next += __popc(word);
  }
  if (team.index == ends.size - 1 && team.rank == 0) length[0] = next;
}
