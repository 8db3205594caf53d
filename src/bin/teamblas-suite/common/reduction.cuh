// Several reductions at once, in two passes and a fixed order. `Reduction` in device.rs launches them.
//
// A kernel defines a `Reducer` with a type `Value` that is `Values<N>`, and a function
// `first_pass(team, partials, inputs...)` that calls `reduce_share`.

template <int N>
struct Values {
  static constexpr int size = N;
  f64 at[N];
};

template <int N>
struct Sums {
  using Value = Values<N>;

  __device__ Value identity(Value) const { return {}; }
  __device__ Value combine(Value all, Value other) const {
#pragma unroll
    for (int k = 0; k < N; k++) all.at[k] += other.at[k];
    return all;
  }
};

// Calls add(value, index) for this team's share of `count` indices.
template <class Reducer, class Team>
__device__ void reduce_share(Team& team, auto partials, i64 count, const auto& add) {
  auto own = Reducer{}.identity({});
  // The teams take runs in turn, and a thread's loads from one run are in flight together.
  constexpr int PER_THREAD = 4, RUN = PER_THREAD * Team::size;
  i64 first = team.index * RUN + team.rank;
  for (; first + RUN - team.size < count; first += partials.size / own.size * RUN)
#pragma unroll
    for (int k = 0; k < PER_THREAD; k++) add(own, first + k * team.size);
  for (; first < count; first += team.size) add(own, first);
  const auto all = team.parallel_reduce(team.size, Reducer{}, [&](int) { return own; });
  if (team.rank == 0)
    for (int k = 0; k < all.size; k++) partials[team.index * all.size + k] = all.at[k];
}

template <class Reducer>
__device__ void second_pass(auto& team, auto partials, auto results) {
  using Value = typename Reducer::Value;
  const auto all = team.parallel_reduce(partials.size / Value::size, Reducer{}, [&](int i) { return reinterpret_cast<const Value*>(partials.data)[i]; });
  if (team.rank == 0)
    for (int k = 0; k < all.size; k++) results[k] = all.at[k];
}
