// `in_closure` of levels.rs and of structured.rs, on the device.
using namespace teamblas;

template <int ROWS, int COLS, class V>
__device__ auto corner(const V& x) { return View<typename V::Value, ROWS, COLS>{x.data, {x.strides[0], x.strides[1]}, false}; }

__device__ void solvers(auto team, auto a, auto b, auto results, auto failed, auto work, auto pivots, auto values) {
  using T = typename decltype(results)::Value;
  constexpr int N = a.rows, COLS = b.cols;
  const T one{1};
  const auto check = [&](Status status) { team.parallel_for(1, [&](int) { failed() |= status.code; }); };
  const auto keep_values = [&](int count, auto target) { team.parallel_for(count, [&](int i) { target(i, 0) = from_real<T>(values(i)); }); };
  const auto f = work[0], other = work[1];
  const auto x = corner<N, COLS>(other);
  const auto thin = [&](int result) { return corner<N, COLS>(results[result]); };
  const auto number = [&](int result) { return corner<1, 1>(results[result]); };

  team.copy(a, f), team.copy(b, thin(0));
  check(team.lu(f, pivots));
  check(team.lu_solve(Transpose::yes, f, pivots, thin(0)));
  team.copy(a, f), team.copy(thin(0), thin(1));
  check(team.lu_no_pivoting(f));
  check(team.lu_solve_no_pivoting(Transpose::conjugate, f, thin(1)));
  team.copy(a, f);
  check(team.solve(f, pivots, thin(1)));
  team.copy(a, results[2]);
  check(team.invert_with_determinant(results[2], number(3)));
  team.copy(results[2], f);
  check(team.invert(f));
  check(team.determinant(f, number(4)));
  team.copy(a, f), team.copy(b, thin(5));
  check(team.cholesky(Triangle::upper, f));
  check(team.cholesky_solve(Triangle::upper, f, thin(5)));
  team.copy(thin(5), thin(6));
  check(team.trsm(Side::left, Triangle::lower, Diagonal::stored, one, a, thin(6)));
  team.trmm(Side::right, Triangle::upper, Diagonal::unit, one, a, thin(6).t());
  team.copy(a, results[7]), team.copy(b, x);
  check(team.qr(x, corner<COLS, 1>(f)));
  team.apply_q(Side::right, Transpose::no, x, corner<COLS, 1>(f), results[7]);
  team.copy(a, f), team.copy(b, x);
  check(team.least_squares(x, f));
  team.copy(corner<COLS, N>(f), corner<COLS, N>(results[8]));

  team.copy(a, f);
  check(team.eigh(Triangle::upper, f, values, other));
  keep_values(N, f);
  team.integrate(one, corner<COLS, N>(other), corner<N, 1>(f), other.conj(), T{}, corner<COLS, N>(results[9]));
  team.copy(a, f);
  check(team.eigenvalues(Triangle::lower, f, values));
  keep_values(N, results[10]);
  check(team.svd(b, x, corner<COLS, 1>(values), corner<COLS, COLS>(f)));
  team.gemm(one, x, corner<COLS, COLS>(f).t().conj(), T{}, thin(11));
  team.copy(b, x);
  check(team.singular_values(x.t(), corner<COLS, 1>(values)));
  keep_values(COLS, results[12]);
  const T norm{team.norm(b)}, dot = team.dot(b, b);
  team.parallel_for(1, [&](int) { results(13, 0, 0) = norm, results(14, 0, 0) = dot; });
  team.copy(a, results[15]);
  team.rank_one_update(one, b.t()[0], b.t()[1], results[15]);
}

template <int ROWS, int COLS, class V>
__device__ auto from_row(int row, const V& x) { return View<typename V::Value, ROWS, COLS>{x.data + row * x.strides[0], {x.strides[0], x.strides[1]}, false}; }

__device__ void structured(auto team, auto a, auto b, auto results, auto failed, auto work, auto pivots, auto values) {
  using T = typename decltype(results)::Value;
  constexpr int N = a.rows, COLS = b.cols;
  const T one = from_real<T>(1);
  const auto check = [&](Status status) { team.parallel_for(1, [&](int) { failed() |= status.code; }); };
  const auto keep_values = [&](int count, auto target) { team.parallel_for(count, [&](int i) { target(i, 0) = from_real<T>(values(i)); }); };
  const auto f = work[0], other = work[1], third = work[2];
  const auto thin = [&](int result) { return corner<N, COLS>(results[result]); };
  const auto band = corner<4, N>(other);
  const auto blocks = corner<N, COLS>(third);
  const View<const T, N - COLS, COLS> lower{b.data, {b.strides[0], b.strides[1]}, false};
  const auto upper = corner<N - COLS, COLS>(f);
  const auto real = corner<1, 1>(values);
  team.parallel_for(4 * N, [&](int e) { band(e / N, e % N) = a(e / N, e % N) + from_real<T>(e / N == 2 ? 8 : 0); });
  team.parallel_for(N * COLS, [&](int e) { blocks(e / COLS, e % COLS) = b(e / COLS, e % COLS) + from_real<T>(e / COLS % 2 != e % COLS ? 8 : 0); });
  for (int result = 0; result < 5; result++) team.copy(b, thin(result));

  team.copy(a, f);
  check(team.ldl(Symmetry::hermitian, Triangle::upper, f, pivots));
  check(team.ldl_solve(Symmetry::hermitian, Triangle::upper, f, pivots, thin(0)));
  team.copy(band, corner<4, N>(f));
  check(team.band_lu(Widths<1, 1>{}, corner<4, N>(f), pivots));
  check(team.band_lu_solve(Transpose::conjugate, Widths<1, 1>{}, corner<4, N>(f), pivots, thin(1)));
  team.copy(band, corner<4, N>(f));
  check(team.band_cholesky(Triangle::upper, corner<3, N>(f)));
  check(team.band_cholesky_solve(Triangle::upper, corner<3, N>(f), thin(2)));
  check(team.tridiagonal_solve(from_row<1, N - 1>(3, band).t(), band[2], from_row<1, N - 1>(1, band).t(), thin(3), corner<N, 3>(f)));
  team.parallel_for(upper.size, [&](int e) { upper(e / COLS, e % COLS) = b(COLS + e / COLS, e % COLS); });
  check(team.block_tridiagonal_lu(lower, blocks, upper, pivots));
  check(team.block_tridiagonal_lu_solve(Transpose::yes, lower, blocks, upper, pivots, thin(4)));

  team.copy(a, results[5]);
  check(team.pivoted_qr(0, results[5], f[0], pivots, real));
  team.copy(a, f), team.copy(b, thin(6));
  check(team.least_norm(0, corner<3, N>(f), thin(6), real, corner<N, 2>(other), pivots));
  team.copy(a, results[7]);
  team.syrk(Symmetry::symmetric, Triangle::upper, one, b, one, results[7]);
  team.copy(results[7], f);
  check(team.log_determinant(f, corner<1, 1>(results[8]), real));
  check(team.lu_rcond(a, real, f[0]));
  keep_values(1, results[9]);
  check(team.cholesky_rcond(Triangle::upper, a, real, f[0]));
  keep_values(1, results[10]);

  team.copy(results[7], f), team.copy(a, other);
  check(team.generalised_eigh(Triangle::lower, f, other, values, third));
  keep_values(N, results[11]);
  check(team.polar(b.t(), corner<COLS, N>(results[12]), results[13], corner<COLS, COLS>(f), corner<COLS, 1>(values), corner<N, COLS>(other)));
}

__device__ void triangulate(auto team, auto a, auto tau) {
  if (!team.qr(a, tau).ok()) team.scale(0.0, a);
}
