// A thread takes one zone in each of ROWS rows, so it loads their common corners once.
constexpr int ROWS = 4;

__device__ void volumes(auto& team, i64 n, auto x, auto y, auto z, auto out) {
  const Grid grid(n);
  const u32 index = team.index;
  const int first = grid.corner(7) + index % grid.m + index / grid.m * ROWS * grid.m, last = (grid.n + 2) * grid.corner(7);
  // Rows past the end are computed from the last nodes, and not stored.
  Point nodes[ROWS + 1][4];
#pragma unroll
  for (int row = 0; row <= ROWS; row++)
#pragma unroll
    for (int c = 0; c < 4; c++) {
      const int node = min(first + row * grid.m, last + grid.m) + grid.corner(c % 2 + c / 2 * 4);
      nodes[row][c] = {x[node], y[node], z[node]};
    }
#pragma unroll
  for (int row = 0; row < ROWS; row++) {
    const auto p = [&](int c) { return nodes[row + c / 2 % 2][c % 2 + c / 4 * 2]; };
    const Point a = p(7) - p(1), b = p(7) - p(2), c = p(7) - p(4), d = p(6) - p(0), e = p(5) - p(0), f = p(3) - p(0);
    const f64 volume = ((a + d).dot(b.cross(f)) + (b + e).dot(c.cross(d)) + (c + f).dot(a.cross(e))) * (1.0 / 12);
    if (first + row * grid.m <= last) out[first + row * grid.m] = volume;
  }
}
