// One wavefront of each angle. A thread solves for one angle, group and element in its registers, and the groups of an
// element share their loads. common/sweep_mesh.rs describes the tables.
constexpr int ANGLES = 72, GROUPS = 16;

// Every run of numbers here starts on 16 bytes.
template <class T, int N>
__device__ void load(T (&target)[N], const T* source) {
#pragma unroll
  for (int i = 0; i < N; i += 16 / sizeof(T)) {
    const int4 piece = *reinterpret_cast<const int4*>(source + i);
    memcpy(target + i, &piece, 16);
  }
}

__device__ void solve(auto& team, i64 wave, f64 coupling, auto faces, auto unknowns, auto inflows, auto orders, auto waves, auto sources, auto matrices,
                      auto blocks, auto shifts, auto masses, auto x) {
  const u32 index = team.index, group = index % GROUPS, angle = index / GROUPS % ANGLES;
  const i32* const own = &waves[waves.size / ANGLES * angle + wave];
  const i64 elements = faces.size / 6, place = own[0] + index / (GROUPS * ANGLES);
  if (place >= own[1]) return;
  const i64 element = orders[angle * elements + place], item = angle * elements + element;
  f64* const solutions = &x[(angle * GROUPS + group) * elements * 8];
  // The matrices come while the faces are taken.
  asm volatile("prefetch.global.L1 [%0];" ::"l"(&matrices[item * 64 + group * 4]));
  asm volatile("prefetch.global.L1 [%0];" ::"l"(&masses[element * 64 + group * 4]));
  const f64 shift = shifts[group * elements + element];

  f64 a[64], b[8], mass[64];
  load(b, &sources[item * 8]);
  i32 sides[6];
#pragma unroll
  for (int face = 0; face < 6; face++) sides[face] = faces[6 * element + face] | -(inflows[6 * item + face] == 0);
  // The loads of up to TOGETHER faces are under way at once.
  constexpr int TOGETHER = 3;
  for (bool has_more = true; has_more;) {
    i32 taken[TOGETHER], to[TOGETHER][4], from[TOGETHER][4];
    f64 block[TOGETHER][16], upwind[TOGETHER][4];
#pragma unroll
    for (int f = 0; f < TOGETHER; f++) {
      taken[f] = max(max(max(sides[0], sides[1]), max(sides[2], sides[3])), max(sides[4], sides[5]));
      for (i32& side : sides) side = side == taken[f] ? -1 : side;
      if (taken[f] < 0) continue;
      load(to[f], &unknowns[4ll * taken[f]]), load(from[f], &unknowns[4ll * (taken[f] ^ 1)]);
      load(block[f], &blocks[blocks.size / ANGLES * angle + 16ll * (taken[f] ^ 1)]);
    }
#pragma unroll
    for (int k = 0; k < 4 * TOGETHER; k++)
      if (taken[k / 4] >= 0) upwind[k / 4][k % 4] = solutions[from[k / 4][k % 4]];
#pragma unroll
    for (int k = 0; k < 4 * TOGETHER; k++) {
      const int f = k / 4, i = k % 4;
      if (taken[f] < 0) continue;
      f64 inflow = 0;
#pragma unroll
      for (int j = 0; j < 4; j++) inflow += block[f][4 * i + j] * upwind[f][j];
      // An index into b would move that out of the registers.
#pragma unroll
      for (int corner = 0; corner < 8; corner++) b[corner] -= ((to[f][i] & 7) == corner ? 1.0 : 0.0) * (coupling * inflow);
    }
    has_more = (sides[0] & sides[1] & sides[2] & sides[3] & sides[4] & sides[5]) >= 0;
  }

  load(a, &matrices[item * 64]);
  load(mass, &masses[element * 64]);
#pragma unroll
  for (int i = 0; i < 64; i++) a[i] += shift * mass[i];
  // A failure leaves numbers that are not finite, which fail the checksum.
  const View<f64, 8, 8> factors{a, {8, 1}, false};
  (void)team.lu_no_pivoting(factors);
  (void)team.lu_solve_no_pivoting(Transpose::no, factors, View<f64, 8>{b, {1, 0}, false});
#pragma unroll
  for (int i = 0; i < 8; i += 2) *reinterpret_cast<double2*>(solutions + 8 * element + i) = {b[i], b[i + 1]};
}
