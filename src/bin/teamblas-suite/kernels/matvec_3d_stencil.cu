__device__ void row(auto& team, i64 n, auto x, auto diagonals, auto b) {
  const Grid grid(n);
  const u32 index = team.index * team.size + team.rank;
  if (index >= n * n * n) return;
  const int zone = grid.real_zone(index);
  f64 sum = diagonals[13 * x.size + zone] * x[zone];
#pragma unroll
  for (int t = 0; t < 13; t++) {
    const int distance = grid.corner(7) - (t % 3 + grid.m * (t / 3 % 3 + grid.m * (t / 9)));
    const f64* diagonal = &diagonals[t * x.size + zone];
    sum += diagonal[0] * x[zone - distance] + diagonal[distance] * x[zone + distance];
  }
  b[zone] = sum;
}
