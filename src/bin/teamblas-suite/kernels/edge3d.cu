// `Basis` of edge3d.rs. Every loop is unrolled, so its tables are constants.

__device__ constexpr int across(int r, int which) { return which == 0 ? r == 0 : 2 - r / 2; }
// The face functions of the curl of function i, and their signs.
__device__ constexpr int face_of(int i, int which) { return 2 * across(i / 4, which) + (i >> which & 1); }
__device__ constexpr f64 sign_of(int i, int which) { return ((i >> (1 - which) & 1) + which + i / 4) % 2 == 1 ? 1 : -1; }

__device__ constexpr f64 face_at(int face, int q) { return (q >> face / 2 & 1) == face % 2 ? 0.7886751345948129 : 0.2113248654051871; }
__device__ constexpr f64 value_at(int i, int q) { return face_at(face_of(i, 0), q) * face_at(face_of(i, 1), q); }

// Calls take(i, k, entry) for the upper triangle.
__device__ __forceinline__ void entries(const Point* p, const auto& take) {
  f64 mass[3][3][8], faces[6][6] = {};
#pragma unroll
  for (int q = 0; q < 8; q++) {
    Point j[3];
#pragma unroll
    for (int i = 0; i < 12; i++) {
      const int start = i % 2 << across(i / 4, 0) | i / 2 % 2 << across(i / 4, 1);
      const Point term = (p[start + (1 << i / 4)] - p[start]) * value_at(i, q);
      j[i / 4] = i % 4 == 0 ? term : j[i / 4] + term;
    }
    const Point normals[] = {j[1].cross(j[2]), j[2].cross(j[0]), j[0].cross(j[1])};
    const f64 weight = 0.125 / (fabs(j[0].dot(normals[0])) + 1e-50);
#pragma unroll
    for (int e = 0; e < 36; e++) {
      const int f = e / 6, g = e % 6;
      if (f > g) continue;
      mass[f / 2][g / 2][q] = normals[f / 2].dot(normals[g / 2]) * weight;
      faces[g][f] = faces[f][g] += j[f / 2].dot(j[g / 2]) * weight * (face_at(f, q) * face_at(g, q));
    }
  }
#pragma unroll
  for (int e = 0; e < 144; e++) {
    const int i = e / 12, k = e % 12;
    if (i > k) continue;
    f64 entry = 0;
#pragma unroll
    for (int t = 0; t < 4; t++) entry += faces[face_of(i, t / 2)][face_of(k, t % 2)] * (sign_of(i, t / 2) * sign_of(k, t % 2));
#pragma unroll
    for (int q = 0; q < 8; q++) entry += mass[i / 4][k / 4][q] * (value_at(i, q) * value_at(k, q));
    take(i, k, entry);
  }
}

__device__ void sum_entries(auto& team, i64 n, auto x, auto y, auto z, auto out) {
  const Grid grid(n);
  const int zone = grid.corner(7) + team.index;
  Point twisted[8];
#pragma unroll
  for (int c = 0; c < 8; c++) {
    const int node = zone + grid.corner(c ^ c / 2 % 2);
    twisted[c] = {x[node], y[node], z[node]};
  }
  f64 sum = 0;
  entries(twisted, [&](int i, int k, f64 entry) { sum += entry * (i == k ? 1 : 2); });
  out[zone] = sum;
}
