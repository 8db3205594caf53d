using Reducer = Sums<1>;

__device__ void first_pass(auto& team, auto partials, i64 count, f64 start, f64 step, f64 x, f64 height) {
  reduce_share<Reducer>(team, partials, count, [&](auto& sum, i64 i) {
    const f64 along = start + int(i) * step - x, square = along * along + height * height;
    sum.at[0] += IS_PI ? 1 / square : rsqrt(square);
  });
}
