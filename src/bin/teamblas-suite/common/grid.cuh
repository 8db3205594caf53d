// `Grid` of grid.rs. Every index fits an int.

struct Grid {
  int n, m;

  __device__ explicit Grid(i64 zones) : n(zones), m(zones + 4) {}
  __device__ int corner(int c) const { return c % 2 + m * (c / 2 % 2 + m * (c / 4)); }
  __device__ int real_zone(u32 index) const { return 2 * corner(7) + index % n + m * (index / n % n + m * (index / n / n)); }
};
