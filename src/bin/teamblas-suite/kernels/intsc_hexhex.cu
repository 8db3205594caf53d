// The last six triangles also list the sides of the ring.
__device__ constexpr u8 TRIANGLES[12][3] = {{0, 3, 1}, {0, 2, 3}, {0, 6, 2}, {0, 4, 6}, {0, 5, 4}, {0, 1, 5},
                                            {7, 1, 3}, {7, 3, 2}, {7, 2, 6}, {7, 6, 4}, {7, 4, 5}, {7, 5, 1}};

__device__ void intersect(auto& team, auto donors, auto targets, auto out) {
  const auto corner = [&](auto all, int c) { return Point{all[24 * team.index + c], all[24 * team.index + 8 + c], all[24 * team.index + 16 + c]}; };
  const Point origin = corner(targets, 0), c = corner(targets, 7) - origin;
  Moments sum{0, {0, 0, 0}};
#pragma unroll 1
  for (int side = 6; side < 12; side++) {
    const Point a = corner(targets, TRIANGLES[side][1]) - origin, b = corner(targets, TRIANGLES[side][2]) - origin;
    const f64 determinant = a.dot(b.cross(c)), scale = safe_reciprocal(determinant);
    const Point inverse[] = {b.cross(c) * scale, c.cross(a) * scale, a.cross(b) * scale};
    Point points[8];
#pragma unroll
    for (int i = 0; i < 8; i++) {
      const Point p = corner(donors, i) - origin;
      points[i] = {inverse[0].dot(p), inverse[1].dot(p), inverse[2].dot(p)};
    }
    const auto [volume, first] = Cell<false>::moments(points, TRIANGLES);
    sum = {sum.volume + determinant * volume, sum.first + (origin * volume + a * first.x + b * first.y + c * first.z) * determinant};
  }
  store(out, team.index, sum);
}
