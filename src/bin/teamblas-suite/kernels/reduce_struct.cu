// The sum, least and most of x, and then of y.
struct Reducer {
  using Value = Values<6>;

  __device__ Value identity(Value) const {
    const f64 far = greatest<f64>();
    return {{0, far, -far, 0, far, -far}};
  }

  __device__ Value combine(Value all, Value other) const {
#pragma unroll
    for (int k = 0; k < 6; k += 3) {
      all.at[k] += other.at[k];
      all.at[k + 1] = other.at[k + 1] < all.at[k + 1] ? other.at[k + 1] : all.at[k + 1];
      all.at[k + 2] = other.at[k + 2] > all.at[k + 2] ? other.at[k + 2] : all.at[k + 2];
    }
    return all;
  }
};

__device__ void first_pass(auto& team, auto partials, auto x, auto y) {
  reduce_share<Reducer>(team, partials, x.size, [&](auto& all, i64 i) { all = Reducer{}.combine(all, {{x[i], x[i], x[i], y[i], y[i], y[i]}}); });
}
