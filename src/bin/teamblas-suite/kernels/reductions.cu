// Integers and places are exact as f64. The host defines REDUCER as one of these.

struct SumLeastMost {
  using Value = Values<3>;
  __device__ static Value of(f64 x, i64) { return {{x, x, x}}; }
  __device__ Value identity(Value) const { return {{0, greatest<f64>(), -greatest<f64>()}}; }
  __device__ Value combine(Value x, Value y) const { return {{x.at[0] + y.at[0], min(x.at[1], y.at[1]), max(x.at[2], y.at[2])}}; }
};

struct PlaceOfLeast {
  using Value = Values<2>;
  __device__ static Value of(f64 x, i64 place) { return {{x, f64(int(place))}}; }
  __device__ Value identity(Value) const { return {{greatest<f64>(), greatest<f64>()}}; }
  __device__ Value combine(Value x, Value y) const { return (x.at[0] == y.at[0] ? y.at[1] < x.at[1] : y.at[0] < x.at[0]) ? y : x; }
};

using Reducer = REDUCER;

__device__ void first_pass(auto& team, auto partials, auto x) {
  reduce_share<Reducer>(team, partials, x.size, [&](auto& all, i64 i) { all = Reducer{}.combine(all, Reducer::of(x[i], i)); });
}
