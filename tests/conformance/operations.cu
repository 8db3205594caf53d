// Every team operation once. `operations` in teams.rs does the same on the CPU.
template <class T>
__device__ void operations(auto& team, T alpha, auto a, auto scratch, auto c) {
  team.copy(a.t(), scratch);
  team.gemm(alpha, scratch, a, T{}, c);
  team.hadamard(alpha, a, scratch, alpha, c);
  team.gemv(alpha, c, a[0], alpha, scratch[1]);
  team.scale(team.dot(a.conj(), scratch), c);
  team.axpy(alpha, scratch, c);
}

// Row 0 of `out` gets the inclusive sums of x, row 1 the exclusive maxima, and row 2 four results.
__device__ void collectives(auto& team, auto x, auto out) {
  using T = typename decltype(out)::Value;
  auto value = [&](int i) { return x(i); };
  T total = team.parallel_scan(x.size, Sum{}, Scan::inclusive, value, [&](int i, T sum) { out(0, i) = sum; });
  team.parallel_scan(x.size, Max{}, Scan::exclusive, value, [&](int i, T most) { out(1, i) = most; });
  auto least = team.parallel_reduce(x.size, MinLoc{}, [&](int i) { return Located<T>{x(i), i}; });
  // These read what other members wrote.
  T sum_of_sums = team.parallel_reduce(x.size, Sum{}, [&](int i) { return out(0, x.size - 1 - i); });
  if (team.rank == team.size - 1) {
    out(2, 0) = total, out(2, 1) = least.value, out(2, 2) = least.location, out(2, 3) = sum_of_sums;
  }
}

__device__ void square_of_product(auto& team, auto a, auto b, auto t, auto d) {
  team.parallel_for(t.size, [&](int e) { t(e / t.cols, e % t.cols) = sqrt(-1.0); });
  team.gemm(1, a, b, 0, t);
  team.gemm(1, t, t, 0, d);
}
