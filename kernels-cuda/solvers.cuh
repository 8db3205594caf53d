// The solvers as methods of a team, on views whose shapes are checked at compile time.
#pragma once
#include "banded.cuh"
#include "composite.cuh"
#include "inverse.cuh"
#include "ldl.cuh"
#include "pivoted_qr.cuh"
#include "rcond.cuh"
#include "view.cuh"

namespace teamblas {

// Each choice is a type of its own, so that shapes can depend on it.
struct Side {
  template <bool RIGHT> struct Is {};
  static constexpr Is<false> left{};
  static constexpr Is<true> right{};
};
struct Triangle {
  template <bool UPPER> struct Is {};
  static constexpr Is<false> lower{};
  static constexpr Is<true> upper{};
};
struct Diagonal {
  template <bool UNIT> struct Is {};
  static constexpr Is<false> stored{};
  static constexpr Is<true> unit{};
};
// The diagonals of a band on each side of the main one.
template <int BELOW, int ABOVE> struct Widths {};
enum class Transpose { no, yes, conjugate };
enum class Symmetry { symmetric, hermitian };

template <class Team>
struct Solvers {
  template <class A, class Pivots>
  __device__ __forceinline__ Status lu(const A& a, const Pivots& pivots) const {
    return detail::lu<A::rows, A::cols>(team(), true, output(a), output<shorter<A>, 1>(pivots));
  }

  template <class A>
  __device__ __forceinline__ Status lu_no_pivoting(const A& a) const {
    return detail::lu<A::rows, A::cols>(team(), false, output(a), detail::absent<u32>());
  }

  template <class A, class Pivots, class B>
  __device__ __forceinline__ Status lu_solve(Transpose transpose, const A& factors, const Pivots& pivots, const B& b) const {
    const auto given = input<B::rows, B::rows>(factors).conj(transpose == Transpose::conjugate);
    return detail::lu_solve(team(), transpose != Transpose::no, given, input<B::rows, 1>(pivots), output(b));
  }

  template <class A, class B>
  __device__ __forceinline__ Status lu_solve_no_pivoting(Transpose transpose, const A& factors, const B& b) const {
    const auto given = input<B::rows, B::rows>(factors).conj(transpose == Transpose::conjugate);
    return detail::lu_solve(team(), transpose != Transpose::no, given, detail::absent<u32>(), output(b));
  }

  template <class A, class Pivots, class B>
  __device__ __forceinline__ Status solve(const A& a, const Pivots& pivots, const B& b) const {
    return detail::solve<B::rows>(team(), output<B::rows, B::rows>(a), output<B::rows, 1>(pivots), output(b));
  }

  template <class A>
  __device__ __forceinline__ Status invert(const A& a) const {
    return detail::invert<A::rows, true>(team(), output<A::rows, A::rows>(a), detail::absent<typename A::Value>());
  }

  template <class A, class D>
  __device__ __forceinline__ Status invert_with_determinant(const A& a, const D& determinant) const {
    return detail::invert<A::rows, true>(team(), output<A::rows, A::rows>(a), output<1, 1>(determinant));
  }

  // Overwrites a.
  template <class A, class D>
  __device__ __forceinline__ Status determinant(const A& a, const D& determinant) const {
    return detail::invert<A::rows, false>(team(), output<A::rows, A::rows>(a), output<1, 1>(determinant));
  }

  // Overwrites a.
  template <class A, class Sign, class Logarithm>
  __device__ __forceinline__ Status log_determinant(const A& a, const Sign& sign, const Logarithm& logarithm) const {
    return detail::log_determinant<A::rows>(team(), output<A::rows, A::rows>(a), output<1, 1>(sign), output<1, 1>(logarithm));
  }

  template <class A, class Rcond, class Work>
  __device__ __forceinline__ Status lu_rcond(const A& factors, const Rcond& rcond, const Work& work) const {
    return detail::rcond(team(), false, input<A::rows, A::rows>(factors), output<1, 1>(rcond), output<A::rows, 1>(work));
  }

  template <bool UPPER, class A, class Rcond, class Work>
  __device__ __forceinline__ Status cholesky_rcond(Triangle::Is<UPPER>, const A& factor, const Rcond& rcond, const Work& work) const {
    return detail::rcond(team(), true, input<A::rows, A::rows>(factor).t(UPPER).conj(UPPER), output<1, 1>(rcond), output<A::rows, 1>(work));
  }

  template <bool UPPER, class A>
  __device__ __forceinline__ Status cholesky(Triangle::Is<UPPER>, const A& a) const {
    return detail::cholesky(team(), output<A::rows, A::rows>(a).t(UPPER));
  }

  template <bool UPPER, class A, class B>
  __device__ __forceinline__ Status cholesky_solve(Triangle::Is<UPPER>, const A& factor, const B& b) const {
    return detail::cholesky_solve(team(), input<B::rows, B::rows>(factor).t(UPPER).conj(UPPER), output(b));
  }

  template <bool RIGHT, bool UPPER, bool UNIT, class A, class B>
  __device__ __forceinline__ Status trsm(Side::Is<RIGHT>, Triangle::Is<UPPER>, Diagonal::Is<UNIT>, typename B::Value alpha, const A& a, const B& b) const {
    constexpr int N = RIGHT ? B::cols : B::rows;
    return detail::trsm(team(), UPPER != RIGHT, UNIT, alpha, input<N, N>(a).t(RIGHT), output(b).t(RIGHT));
  }

  template <bool RIGHT, bool UPPER, bool UNIT, class A, class B>
  __device__ __forceinline__ void trmm(Side::Is<RIGHT>, Triangle::Is<UPPER>, Diagonal::Is<UNIT>, typename B::Value alpha, const A& a, const B& b) const {
    constexpr int N = RIGHT ? B::cols : B::rows;
    detail::trmm(team(), UPPER != RIGHT, UNIT, alpha, input<N, N>(a).t(RIGHT), output(b).t(RIGHT));
  }

  template <bool UPPER, class A, class C>
  __device__ __forceinline__ void syrk(Symmetry symmetry, Triangle::Is<UPPER>, typename C::Value alpha, const A& a, typename C::Value beta, const C& c) const {
    const bool hermitian = symmetry == Symmetry::hermitian;
    detail::syrk(team(), hermitian, alpha, input<C::rows, A::cols>(a).conj(hermitian && UPPER), beta, output<C::rows, C::rows>(c).t(UPPER));
  }

  template <bool UPPER, class A, class Pivots>
  __device__ __forceinline__ Status ldl(Symmetry symmetry, Triangle::Is<UPPER>, const A& a, const Pivots& pivots) const {
    return detail::ldl(team(), symmetry == Symmetry::hermitian, output<A::rows, A::rows>(a).t(UPPER), output<A::rows, 1>(pivots));
  }

  template <bool UPPER, class A, class Pivots, class B>
  __device__ __forceinline__ Status ldl_solve(Symmetry symmetry, Triangle::Is<UPPER>, const A& factors, const Pivots& pivots, const B& b) const {
    const bool hermitian = symmetry == Symmetry::hermitian;
    return detail::ldl_solve(team(), hermitian, input<B::rows, B::rows>(factors).t(UPPER).conj(hermitian && UPPER), input<B::rows, 1>(pivots), output(b));
  }

  template <int BELOW, int ABOVE, class A, class Pivots>
  __device__ __forceinline__ Status band_lu(Widths<BELOW, ABOVE>, const A& band, const Pivots& pivots) const {
    return detail::band_lu(team(), BELOW, output<2 * BELOW + ABOVE + 1, A::cols>(band), output<A::cols, 1>(pivots));
  }

  template <int BELOW, int ABOVE, class A, class Pivots, class B>
  __device__ __forceinline__ Status band_lu_solve(Transpose transpose, Widths<BELOW, ABOVE>, const A& factors, const Pivots& pivots, const B& b) const {
    const auto given = input<2 * BELOW + ABOVE + 1, B::rows>(factors).conj(transpose == Transpose::conjugate);
    return detail::band_lu_solve(team(), BELOW, transpose != Transpose::no, given, input<B::rows, 1>(pivots), output(b));
  }

  template <bool UPPER, class A>
  __device__ __forceinline__ Status band_cholesky(Triangle::Is<UPPER>, const A& band) const {
    static_assert(A::rows > 0, "expected a row for the main diagonal");
    return detail::band_cholesky(team(), UPPER, output(band));
  }

  template <bool UPPER, class A, class B>
  __device__ __forceinline__ Status band_cholesky_solve(Triangle::Is<UPPER>, const A& factor, const B& b) const {
    static_assert(A::rows > 0, "expected a row for the main diagonal");
    return detail::band_cholesky_solve(team(), UPPER, input<A::rows, B::rows>(factor).conj(UPPER), output(b));
  }

  template <class Lower, class D, class Upper, class B, class Work>
  __device__ __forceinline__ Status tridiagonal_solve(const Lower& lower, const D& diagonal, const Upper& upper, const B& b, const Work& work) const {
    return detail::tridiagonal_solve(team(), input<B::rows, 1>(diagonal), input<beside<D>, 1>(lower), input<beside<D>, 1>(upper), output(b), output<B::rows, 3>(work));
  }

  template <class Lower, class D, class Upper, class Pivots>
  __device__ __forceinline__ Status block_tridiagonal_lu(const Lower& lower, const D& diagonal, const Upper& upper, const Pivots& pivots) const {
    static_assert(D::cols > 0 && D::rows % D::cols == 0, "expected square blocks, one above the other");
    return detail::block_lu<D::cols>(team(), output(diagonal), input<beside<D>, D::cols>(lower), output<beside<D>, D::cols>(upper), output<D::rows, 1>(pivots));
  }

  template <class Lower, class D, class Upper, class Pivots, class B>
  __device__ __forceinline__ Status block_tridiagonal_lu_solve(Transpose transpose, const Lower& lower, const D& diagonal, const Upper& upper, const Pivots& pivots, const B& b) const {
    static_assert(D::cols > 0 && D::rows % D::cols == 0, "expected square blocks, one above the other");
    const bool conjugated = transpose == Transpose::conjugate;
    const auto own = input<B::rows, D::cols>(diagonal).conj(conjugated);
    const auto below = input<beside<D>, D::cols>(lower).conj(conjugated), above = input<beside<D>, D::cols>(upper).conj(conjugated);
    return detail::block_lu_solve<D::cols, B::cols>(team(), transpose != Transpose::no, own, below, above, input<B::rows, 1>(pivots), output(b));
  }

  template <class A, class Tau, class Permutation, class Rank>
  __device__ __forceinline__ Status pivoted_qr(detail::Real<typename A::Value> tolerance, const A& a, const Tau& tau, const Permutation& permutation, const Rank& rank) const {
    return detail::pivoted_qr(team(), output(a), output<shorter<A>, 1>(tau), output<A::cols, 1>(permutation), output<1, 1>(rank), tolerance);
  }

  template <class A, class B, class Rank, class Work, class Permutation>
  __device__ __forceinline__ Status least_norm(detail::Real<typename A::Value> tolerance, const A& a, const B& b, const Rank& rank, const Work& work, const Permutation& permutation) const {
    const auto both = output<A::rows + A::cols - shorter<A>, B::cols>(b);
    return detail::least_norm(team(), output(a), both, output<1, 1>(rank), tolerance, output<A::cols, 2>(work), output<A::cols, 1>(permutation));
  }

  template <class A, class Tau>
  __device__ __forceinline__ Status qr(const A& a, const Tau& tau) const {
    return detail::qr(team(), output(a), output<shorter<A>, 1>(tau));
  }

  template <bool RIGHT, class A, class Tau, class C>
  __device__ __forceinline__ void apply_q(Side::Is<RIGHT>, Transpose transpose, const A& reflectors, const Tau& tau, const C& c) const {
    const bool adjoint = (transpose != Transpose::no) != RIGHT, conjugated = adjoint != (transpose == Transpose::conjugate);
    const auto given = input<RIGHT ? C::cols : C::rows, A::cols>(reflectors).conj(conjugated);
    detail::apply_q(team(), adjoint, given, input<shorter<A>, 1>(tau).conj(conjugated), output(c).t(RIGHT));
  }

  template <class A, class B>
  __device__ __forceinline__ Status least_squares(const A& a, const B& b) const {
    return detail::least_squares<A::rows, A::cols>(team(), output(a), output<A::rows + A::cols - shorter<A>, B::cols>(b));
  }

  // Overwrites all of a.
  template <bool UPPER, class A, class Values, class Vectors>
  __device__ __forceinline__ Status eigh(Triangle::Is<UPPER>, const A& a, const Values& values, const Vectors& vectors) const {
    return detail::eigh(team(), UPPER, output<A::rows, A::rows>(a), output<A::rows, 1>(values), output<A::rows, A::rows>(vectors));
  }

  // Overwrites all of a.
  template <bool UPPER, class A, class Values>
  __device__ __forceinline__ Status eigenvalues(Triangle::Is<UPPER>, const A& a, const Values& values) const {
    return detail::eigh(team(), UPPER, output<A::rows, A::rows>(a), output<A::rows, 1>(values), detail::absent<typename A::Value>());
  }

  template <class A, class U, class Values, class V>
  __device__ __forceinline__ Status svd(const A& a, const U& u, const Values& values, const V& v) const {
    constexpr bool WIDE = A::rows < A::cols;
    const auto left = output<A::rows, shorter<A>>(u), right = output<A::cols, shorter<A>>(v);
    detail::copy(team(), input<A::rows, A::cols>(a).t(WIDE).conj(WIDE), WIDE ? right : left);
    return detail::svd(team(), WIDE ? right : left, output<shorter<A>, 1>(values), WIDE ? left : right);
  }

  // Overwrites a.
  template <class A, class Values>
  __device__ __forceinline__ Status singular_values(const A& a, const Values& values) const {
    return detail::svd(team(), output(a).t(A::rows < A::cols), output<shorter<A>, 1>(values), detail::absent<typename A::Value>());
  }

  // Overwrites all of a and b.
  template <bool UPPER, class A, class B, class Values, class Vectors>
  __device__ __forceinline__ Status generalised_eigh(Triangle::Is<UPPER>, const A& a, const B& b, const Values& values, const Vectors& vectors) const {
    constexpr int N = A::rows;
    const auto reduced = output<N, N>(a).t(UPPER), factor = output<N, N>(b).t(UPPER);
    return detail::generalised_eigh(team(), reduced.conj(UPPER), factor.conj(UPPER), output<N, 1>(values), output<N, N>(vectors), factor, reduced);
  }

  // The last three receive the singular value decomposition.
  template <class A, class Q, class H, class U, class Values, class V>
  __device__ __forceinline__ Status polar(const A& a, const Q& q, const H& h, const U& u, const Values& values, const V& v) const {
    constexpr int M = A::rows, N = A::cols, K = shorter<A>;
    if constexpr (M < N) return detail::polar_of_wide(team(), input<M, N>(a), output<M, N>(q), output<N, N>(h), output<M, K>(u), output<K, 1>(values), output<N, K>(v));
    else return detail::polar_of_tall(team(), input<M, N>(a), output<M, N>(q), output<N, N>(h), output<M, K>(u), output<K, 1>(values), output<N, K>(v));
  }

  template <class X>
  __device__ __forceinline__ auto norm(const X& x) const { return detail::norm(team(), input<X::rows, X::cols>(x)); }

  // a = alpha * x * y' + a
  template <class X, class Y, class A>
  __device__ __forceinline__ void rank_one_update(typename A::Value alpha, const X& x, const Y& y, const A& a) const {
    detail::multiply<A::rows, A::cols, 1>(team(), alpha, input<A::rows, 1>(x), input<A::cols, 1>(y).t(), from_real<typename A::Value>(1), output(a));
  }

  // c = alpha * a * diag(weights) * b' + beta * c, where a and b are (function, point[, dimension]).
  template <class A, class Weights, class B, class C>
  __device__ __forceinline__ void integrate(typename C::Value alpha, const A& a, const Weights& weights, const B& b, typename C::Value beta, const C& c) const {
    static_assert(A::rank <= 3 && B::rank <= 3, "integrate: expected items of rank 3 or less");
    constexpr int DIMENSIONS = A::rank == 3 ? A::extent(A::rank - 1) : 1;
    static_assert(A::cols == B::cols && A::size * B::rows == B::size * A::rows, "integrate: expected A and B to have the same points and dimensions");
    const auto sampled = [](const auto& x) {
      const i64 last = x.rank == 3 ? x.strides[x.rank - 1 + (x.rank == 0)] : 0;
      return detail::Sampled<typename C::Value>{x.data, x.rows, x.cols * DIMENSIONS, max(DIMENSIONS, 1), {x.strides[0], x.strides[1], last}, x.conjugated};
    };
    detail::integrate<A::rows, B::rows, A::cols * DIMENSIONS>(team(), alpha, sampled(a), input<A::cols, 1>(weights), DIMENSIONS, sampled(b), beta, output<A::rows, B::rows>(c));
  }

 private:
  template <class A> static constexpr int shorter = A::rows < A::cols ? A::rows : A::cols;
  // The rows of the blocks, or the entries, on one side of those of a diagonal.
  template <class D> static constexpr int beside = D::rows < D::cols ? 0 : D::rows - D::cols;

  __device__ const Team& team() const { return static_cast<const Team&>(*this); }

  template <int ROWS, int COLS, class X>
  __device__ static auto input(const X& x) {
    static_assert(X::rank <= 2, "expected items of rank 0, 1 or 2");
    static_assert(X::rows == ROWS && X::cols == COLS, "expected an item of ROWS x COLS");
    return detail::Block<typename X::Value, i64>{const_cast<typename X::Value*>(x.data), ROWS, COLS, x.strides[0], x.strides[1], x.conjugated};
  }

  template <int ROWS, int COLS, class X>
  __device__ static auto output(const X& x) {
    static_assert(requires { *x.data = *x.data; }, "expected a writable view");
    return input<ROWS, COLS>(x);
  }

  template <class X>
  __device__ static auto output(const X& x) { return output<X::rows, X::cols>(x); }
};

}  // namespace teamblas
