// `in_closure` of levels.rs, on the device.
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

__device__ void triangulate(auto team, auto a, auto tau) {
  if (!team.qr(a, tau).ok()) team.scale(0.0, a);
}
