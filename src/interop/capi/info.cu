// LAPACK's conventions on the device, as info.rs has them on the host. A team takes one item.

// `codes` and `run` are those of `detail::report`.
__device__ void report_info(auto& team, auto codes, u64 run, auto diagonal, int is_cholesky, auto pivots, auto info) {
  for (int k = team.rank; k < pivots.size; k += team.size) pivots(k) += 1;
  if (team.rank > 0) return;
  int fault = 0;
  if (codes.size > 0 && detail::is_of_run(codes[0], run) && detail::is_of_run(codes[1 + team.index], run))
    for (int k = diagonal.size; k > 0; k--)
      if (is_cholesky ? !(detail::re(diagonal(k - 1)) > 0) : is_zero(diagonal(k - 1))) fault = k;
  info(0) = fault;
}

__device__ void count_from_zero(auto& team, auto ipiv, auto pivots, auto info) {
  const int bad = team.parallel_reduce(ipiv.size, Sum{}, [&](int k) {
    const u32 pivot = u32(ipiv(k)) - 1;
    pivots(k) = pivot;
    return int(pivot >= u32(ipiv.size));
  });
  if (team.rank == 0) info(0) = bad > 0 ? -6 : 0;
}
