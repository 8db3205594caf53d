constexpr int BINS = 10;

struct Reducer {
  using Value = Values<BINS>;

  __device__ Value identity(Value) const { return {}; }
  __device__ Value combine(Value all, Value other) const {
#pragma unroll
    for (int bin = 0; bin < BINS; bin++) all.at[bin] += other.at[bin];
    return all;
  }
};

// A thread offers each value to every bin, which keeps its sums in registers.
__device__ void first_pass(auto& team, auto partials, auto values, auto keys) {
  reduce_share<Reducer>(team, partials, values.size, [&](auto& sums, i64 i) {
    const f64 value = values[i];
    const i64 key = keys[i];
#pragma unroll
    for (int bin = 0; bin < BINS; bin++) sums.at[bin] += key == bin ? value : 0;
  });
}
