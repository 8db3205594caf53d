// Four for each face, whose mean is point 8 + face.
__device__ constexpr u8 TRIANGLES[24][3] = {
    {0, 4, 8},  {4, 6, 8},  {6, 2, 8},  {2, 0, 8},  {1, 3, 9},  {3, 7, 9},  {7, 5, 9},  {5, 1, 9},
    {0, 1, 10}, {1, 5, 10}, {5, 4, 10}, {4, 0, 10}, {2, 6, 11}, {6, 7, 11}, {7, 3, 11}, {3, 2, 11},
    {0, 2, 12}, {2, 3, 12}, {3, 1, 12}, {1, 0, 12}, {4, 5, 13}, {5, 7, 13}, {7, 6, 13}, {6, 4, 13}};

__device__ Point stretched(Point p, Point factors) { return {p.x * factors.x, p.y * factors.y, p.z * factors.z}; }

__device__ void intersect(auto& team, auto x, auto y, auto z, auto planes, auto nodes, auto zones, auto cells, auto out) {
  // A warp takes every eighth record of the team's. Those of neighbouring zones tend to be clipped alike.
  const i64 record = team.index * team.size + team.rank % 32 * 8 + team.rank / 32;
  if (record >= cells.size) return;
  const u32 cell = cells[record], side = planes.size / 3 - 1;
  const auto end = [&](int k) { return Point{planes[cell % side + k], planes[side + 1 + cell / side % side + k], planes[2 * side + 2 + cell / side / side + k]}; };
  const Point low = end(0), sides = end(1) - low, scales{safe_reciprocal(sides.x), safe_reciprocal(sides.y), safe_reciprocal(sides.z)};
  Point points[14];
#pragma unroll
  for (int c = 0; c < 8; c++) {
    const int node = nodes[8ll * zones[record] + c];
    points[c] = stretched(Point{x[node], y[node], z[node]} - low, scales);
  }
#pragma unroll
  for (int face = 0; face < 6; face++) {
    const auto corner = [&](int k) { return points[TRIANGLES[4 * face + k][0]]; };
    points[8 + face] = ((corner(0) + corner(1)) + (corner(2) + corner(3))) * 0.25;
  }
  const auto [share, first] = Cell<true>::moments(points, TRIANGLES);
  const f64 volume = sides.x * sides.y * sides.z;
  store(out, record, {volume * share, (low * share + stretched(first, sides)) * volume});
}
