// Several reductions at once, in two passes and a fixed order. `Reduction` in device.rs launches them.
//
// A kernel defines a `Reducer` with a type `Value` that is `Values<N>`, and a function
// `first_pass(team, partials, inputs...)` that calls `reduce_share`.

constexpr int PER_THREAD = 32;

template <int N>
struct Values {
  static constexpr int size = N;
  f64 at[N];
};

// Calls add(value, index) for this team's share of `count` indices.
template <class Reducer>
__device__ void reduce_share(auto& team, auto partials, i64 count, const auto& add) {
  auto own = Reducer{}.identity({});
  const i64 first = team.index * team.size * PER_THREAD + team.rank;
  if (first + (PER_THREAD - 1) * team.size < count) {
#pragma unroll 8
    for (int k = 0; k < PER_THREAD; k++) add(own, first + k * team.size);
  } else {
    for (i64 i = first; i < count; i += team.size) add(own, i);
  }
  const auto all = team.reduce(team.size, Reducer{}, [&](int) { return own; });
  if (team.rank == 0)
    for (int k = 0; k < all.size; k++) partials[team.index * all.size + k] = all.at[k];
}

template <class Reducer>
__device__ void second_pass(auto& team, auto partials, auto results) {
  using Value = typename Reducer::Value;
  const auto all = team.reduce(partials.size / Value::size, Reducer{}, [&](int i) { return reinterpret_cast<const Value*>(partials.data)[i]; });
  if (team.rank == 0)
    for (int k = 0; k < all.size; k++) results[k] = all.at[k];
}
