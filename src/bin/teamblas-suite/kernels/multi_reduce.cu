constexpr int BINS = 10;
using Reducer = Sums<BINS>;

// A thread offers each value to every bin, which keeps its sums in registers. 
__device__ void first_pass(auto& team, auto partials, auto keys, auto values) {
  reduce_share<Reducer>(team, partials, keys.size, [&](auto& sums, i64 i) {
    const f64 value = values[i];
    const i64 key = keys[i];
#pragma unroll
    for (int bin = 0; bin < BINS; bin++) sums.at[bin] += key == bin ? value : 0;
  });
}

struct Ones {
  __device__ f64 operator[](i64) const { return 1; }
};

// With no values it counts the keys.
__device__ void first_pass(auto& team, auto partials, auto keys) { first_pass(team, partials, keys, Ones{}); }
