// A thread takes one node in each of ROWS rows, so it loads their common zones once.
constexpr int ROWS = 4;

__device__ void gather(auto& team, i64 side, auto values, auto x) {
  const Grid grid(side);
  const u32 n = side, index = team.index, bands = n / ROWS + 1;
  // These count from the first real zone.
  const u32 i = index % (n + 1), j = index / (n + 1) % bands * ROWS, k = index / (n + 1) / bands;
  const int first = 2 * grid.corner(7) + i + grid.m * (j + grid.m * k);
  f64 sums[ROWS + 1] = {}, old[ROWS];
#pragma unroll
  for (int row = 0; row <= ROWS; row++) {
    if (row < ROWS) old[row] = j + row <= n ? x[first + row * grid.m] : 0;
#pragma unroll
    for (int c = 0; c < 4; c++) {
      const bool is_real = i - c % 2 < n && j + row - 1 < n && k - c / 2 < n;
      sums[row] += is_real ? values[first + (row - 1) * grid.m - grid.corner(c % 2 + c / 2 * 4)] : 0;
    }
  }
#pragma unroll
  for (int row = 0; row < ROWS; row++)
    if (j + row <= n) x[first + row * grid.m] = old[row] + 0.125 * (sums[row] + sums[row + 1]);
}
