// A thread solves one line, whose points are `step` apart. Its part of p and q is a column, so that neighbours
// use them together.
__device__ void solve(auto& team, i64 n, i64 across, i64 step, f64 implicit, f64 crosswise, auto from, auto to, auto p, auto q) {
  const i64 i = 1 + team.index * team.size + team.rank;
  if (i >= n - 1) return;
  f64 ratio = 0, value = 1;
#pragma unroll 8
  for (i64 j = 1; j < n - 1; j++) {
    const f64* own = &from[i * across + j * step];
    const f64 right = -crosswise * __ldg(own - across) + (1 + 2 * crosswise) * __ldg(own) - crosswise * __ldg(own + across);
    const f64 pivot = implicit * ratio + (1 - 2 * implicit);
    p[j * n + i] = ratio = -implicit / pivot;
    q[j * n + i] = value = (right - implicit * value) / pivot;
  }
  to[i * across] = to[i * across + (n - 1) * step] = value = 1;
  for (i64 j = n - 2; j > 0; j--) to[i * across + j * step] = value = p[j * n + i] * value + q[j * n + i];
}
