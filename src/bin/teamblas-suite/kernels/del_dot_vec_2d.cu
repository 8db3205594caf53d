// Twice a field's slope along each axis of a zone, and four times its mean.
struct Slopes {
  f64 first, second, sum;
  __device__ f64 wedge(Slopes other) const { return first * other.second - second * other.first; }
};

__device__ void divergence(auto& team, i64 side, auto xs, auto ys, auto us, auto vs, auto out) {
  const u32 n = side, m = n + 4, index = team.index, zone = 2 + index % n + m * (2 + index / n);
  const auto slopes = [&](auto field) {
    const f64 *low = &field[zone], *high = &field[zone + m], a = low[0], b = low[1], c = high[0], d = high[1];
    return Slopes{(d - a) + (b - c), (d - a) - (b - c), (a + d) + (b + c)};
  };
  const Slopes x = slopes(xs), y = slopes(ys), u = slopes(us), v = slopes(vs);
  out[zone] = (u.wedge(y) + x.wedge(v)) / (x.wedge(y) + 4e-20) + v.sum / y.sum;
}
