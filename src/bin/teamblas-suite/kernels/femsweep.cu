// One wavefront. A thread solves for one angle, group and element in its registers, and the groups of an
// element share their loads.
constexpr int ANGLES = 72, GROUPS = 16;

// Corner k of the face at one end of an axis.
__device__ constexpr int corner(int axis, int end, int k) { return k % (1 << axis) | end << axis | k >> axis << (axis + 1); }

// Every run of doubles here starts on 16 bytes.
template <int N>
__device__ void load(f64 (&target)[N], const f64* source) {
#pragma unroll
  for (int i = 0; i < N; i += 2) {
    const double2 pair = *reinterpret_cast<const double2*>(source + i);
    target[i] = pair.x, target[i + 1] = pair.y;
  }
}

__device__ void solve(auto& team, i64 start, f64 coupling, auto orders, auto faces, auto sources, auto matrices, auto blocks, auto shifts, auto masses, auto x) {
  const u32 index = team.index, group = index % GROUPS, angle = index / GROUPS % ANGLES;
  const int octant = (angle % 12 >= 3 && angle % 12 < 9) | (angle % 12 >= 6) << 1 | (angle < 36) << 2;
  const i64 elements = orders.size / 8, element = orders[octant * elements + start + index / (GROUPS * ANGLES)];
  f64* const solutions = &x[(angle * GROUPS + group) * elements * 8];

  f64 a[64], b[8];
  load(b, &sources[(angle * elements + element) * 8]);
#pragma unroll
  for (int axis = 0; axis < 3; axis++) {
    const bool end = octant >> axis & 1;
    const i32* face = &faces[12 * element + 4 * axis + 2 * end];
    if (face[0] < 0) continue;
    f64 block[16], upwind[8];
    load(block, &blocks[blocks.size / ANGLES * angle + 16ll * face[1]]);
    load(upwind, solutions + 8ll * face[0]);
#pragma unroll
    for (int i = 0; i < 4; i++) {
      f64 inflow = 0;
#pragma unroll
      for (int j = 0; j < 4; j++) inflow += block[4 * i + j] * (end ? upwind[corner(axis, 0, j)] : upwind[corner(axis, 1, j)]);
      b[corner(axis, 0, i)] -= end ? 0 : coupling * inflow;
      b[corner(axis, 1, i)] -= end ? coupling * inflow : 0;
    }
  }

  f64 mass[64];
  load(a, &matrices[(angle * elements + element) * 64]);
  load(mass, &masses[element * 64]);
  const f64 shift = shifts[group * elements + element];
#pragma unroll
  for (int i = 0; i < 64; i++) a[i] += shift * mass[i];
  // A failure leaves numbers that are not finite, which fail the checksum.
  const View<f64, 8, 8> factors{a, {8, 1}, false};
  (void)team.lu_no_pivoting(factors);
  (void)team.lu_solve_no_pivoting(Transpose::no, factors, View<f64, 8>{b, {1, 0}, false});
#pragma unroll
  for (int i = 0; i < 8; i += 2) *reinterpret_cast<double2*>(solutions + 8 * element + i) = {b[i], b[i + 1]};
}
