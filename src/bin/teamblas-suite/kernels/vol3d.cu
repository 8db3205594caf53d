// A thread takes one zone in each of PLANES planes, so it loads their common corners once.
constexpr int PLANES = 2;

__device__ void volumes(auto& team, i64 n, auto x, auto y, auto z, auto out) {
  const Grid grid(n);
  const u32 index = team.index * team.size + team.rank, step = grid.corner(4);
  const u32 first = grid.corner(7) + index % step + index / step * PLANES * step, last = (grid.n + 2) * grid.corner(7);
  // Zones past the end are computed from the last nodes, and not stored.
  Point nodes[PLANES + 1][4];
#pragma unroll
  for (int plane = 0; plane <= PLANES; plane++)
#pragma unroll
    for (int c = 0; c < 4; c++) {
      const i64 node = i64(min(first + plane * step, last + step) + c / 2 * grid.m) + c % 2;
      nodes[plane][c] = {x[node], y[node], z[node]};
    }
#pragma unroll
  for (int plane = 0; plane < PLANES; plane++) {
    const auto p = [&](int c) { return nodes[plane + c / 4][c % 4]; };
    const Point a = p(7) - p(1), b = p(7) - p(2), c = p(7) - p(4), d = p(6) - p(0), e = p(5) - p(0), f = p(3) - p(0);
    const f64 volume = ((a + d).dot(b.cross(f)) + (b + e).dot(c.cross(d)) + (c + f).dot(a.cross(e))) * (1.0 / 12);
    if (first + plane * step <= last) out[first + plane * step] = volume;
  }
}
