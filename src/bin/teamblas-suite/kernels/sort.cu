// Merges each pair of sorted runs of `width`. A thread finds the place of one entry by searching the other run.

// An integer with the order of Rust's `total_cmp`.
__device__ i64 order_of(f64 x) {
  const i64 bits = __double_as_longlong(x);
  return bits ^ i64(u64(bits >> 63) >> 1);
}

__device__ i64 place_of(i64 i, i64 width, auto keys) {
  const bool is_right = i & width;
  const i64 own = order_of(keys[i]), pair = i & -(2 * width), other = min(is_right ? pair : pair + width, keys.size);
  i64 low = other, high = min(other + width, keys.size);
  while (low < high) {
    const i64 middle = (low + high) / 2, found = order_of(keys[middle]);
    if (found < own || (is_right && found == own)) low = middle + 1;
    else high = middle;
  }
  return pair + (i & (width - 1)) + low - other;
}

__device__ void merge(auto& team, i64 width, auto keys, auto merged) { merged[place_of(team.index, width, keys)] = keys[team.index]; }

__device__ void merge(auto& team, i64 width, auto keys, auto merged, auto values, auto moved) {
  const i64 place = place_of(team.index, width, keys);
  merged[place] = keys[team.index];
  moved[place] = values[team.index];
}
