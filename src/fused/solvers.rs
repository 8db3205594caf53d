//! The solvers as steps of a chain.

use super::recording::packed;
use super::solver_call::{Part, call};
use super::{Bundle, Item, solver_rules as rules};
use crate::descriptor::Routine;
use crate::error::{Result, ensure};
use crate::ops::lowering;
use crate::{Diagonal, Scalar, Side, Transpose, Triangle};

/// Each is the batch function of its name, and gives its results as new items. Pivots, norms and other
/// real results are numbers of the chain's type. [`FusedKernel::run`](crate::FusedKernel::run) reports
/// items that fail.
///
/// On a stack of matrices, pivots and tau have one axis of their own. If several matrices of an item fail, one of them
/// is reported.
///
/// ```
/// use teamblas::{Chain, Cpu, View, ViewMut};
///
/// let chain = Chain::<f64>::new();
/// let (inverse, volume) = chain.input("jacobian", [2, 2]).invert_with_determinant();
/// chain.output("metric", inverse.matmul(inverse.t()) * volume);
///
/// let (jacobians, mut metrics) = ([2.0, 0.0, 0.0, 4.0], [0.0; 4]);
/// let (from, to) = (View::new(&jacobians, (1, [2, 2]))?, ViewMut::new(&mut metrics, (1, [2, 2]))?);
/// chain.compile(&Cpu::new())?.run([from.into(), to.into()])?;
/// assert_eq!(metrics, [2.0, 0.0, 0.0, 0.5]);
/// # Ok::<(), teamblas::Error>(())
/// ```
impl<'c, T: Scalar> Item<'c, T> {
    /// The factors and the pivots.
    #[track_caller]
    pub fn lu(self) -> (Self, Self) {
        Self::solver("lu", [self], [2], |[a]| {
            let [factors, pivots] =
                call([Part::update("A", a), a.one_for_each_pivot().real()], lowering::lu)?;
            Ok([rules::lu(a, factors, Some(pivots))?, pivots.like(|| Ok(pivots.frozen()))?])
        })
        .into()
    }

    /// The factors.
    #[track_caller]
    pub fn lu_no_pivoting(self) -> Self {
        Self::solver("lu_no_pivoting", [self], [2], |[a]| {
            rules::lu(a, call([Part::update("A", a), Part::absent()], lowering::lu)?[0], None)
        })
    }

    /// The solution, where this item is the factors.
    #[track_caller]
    pub fn lu_solve(self, transpose: Transpose, pivots: Self, b: Self) -> Self {
        Self::solver("lu_solve", [self, pivots, b], [2, 1, 2], |[a, pivots, b]| {
            let parts = [
                Part::read("factors", a),
                Part::read("pivots", pivots).real(),
                Part::update("B", b),
            ];
            let [.., x] = call(parts, |name, slots| lowering::lu_solve(name, transpose, slots))?;
            x.solving(
                || pivots.permutation(a.sides()[0]).t().matmul(a.lu_product()).turned(transpose),
                b,
            )
        })
    }

    /// The solution, where this item is the factors.
    #[track_caller]
    pub fn lu_solve_no_pivoting(self, transpose: Transpose, b: Self) -> Self {
        Self::solver("lu_solve_no_pivoting", [self, b], [2, 2], |[a, b]| {
            let parts = [Part::read("factors", a), Part::absent(), Part::update("B", b)];
            let [.., x] = call(parts, |name, slots| lowering::lu_solve(name, transpose, slots))?;
            x.solving(|| a.lu_product().turned(transpose), b)
        })
    }

    /// The solution of `self * X = b`.
    #[track_caller]
    pub fn solve(self, b: Self) -> Self {
        Self::solver("solve", [self, b], [2, 2], |[a, b]| {
            let parts = [Part::update("A", a), a.one_for_each_pivot().real(), Part::update("B", b)];
            call(parts, lowering::solve)?[2].solving(|| a.matrix(), b)
        })
    }

    /// The inverse.
    #[track_caller]
    pub fn invert(self) -> Self {
        Self::solver("invert", [self], [2], |[a]| {
            let parts = [Part::update("A", a), Part::absent()];
            rules::inverse(
                a,
                call(parts, |name, slots| {
                    lowering::with_determinant(name, Routine::Invert, slots)
                })?[0],
            )
        })
    }

    /// The inverse, and the determinant of this item.
    #[track_caller]
    pub fn invert_with_determinant(self) -> (Self, Self) {
        Self::solver("invert_with_determinant", [self], [2], |[a]| {
            let parts = [Part::update("A", a), Part::write(&[])];
            let [inverse, determinant] = call(parts, |name, slots| {
                lowering::with_determinant(name, Routine::Invert, slots)
            })?;
            Ok([rules::inverse(a, inverse)?, rules::determinant(a, determinant)?])
        })
        .into()
    }

    /// The determinant.
    #[track_caller]
    pub fn determinant(self) -> Self {
        Self::solver("determinant", [self], [2], |[a]| {
            let parts = [Part::read("A", a), Part::write(&[])];
            rules::determinant(
                a,
                call(parts, |name, slots| {
                    lowering::with_determinant(name, Routine::Determinant, slots)
                })?[1],
            )
        })
    }

    /// This item with the factor in place of that triangle.
    #[track_caller]
    pub fn cholesky(self, triangle: Triangle) -> Self {
        Self::solver("cholesky", [self], [2], |[a]| {
            let [factor] = call([Part::update("A", a)], |name, slots| {
                lowering::cholesky(name, triangle, slots)
            })?;
            rules::cholesky(a, triangle, factor)
        })
    }

    /// The solution, where this item is the factor.
    #[track_caller]
    pub fn cholesky_solve(self, triangle: Triangle, b: Self) -> Self {
        Self::solver("cholesky_solve", [self, b], [2, 2], |[a, b]| {
            let parts = [Part::read("factor", a), Part::update("B", b)];
            let [_, x] =
                call(parts, |name, slots| lowering::cholesky_solve(name, triangle, slots))?;
            x.solving(|| a.cholesky_product(triangle), b)
        })
    }

    /// The solution, where this item is triangular.
    #[track_caller]
    pub fn trsm(self, side: Side, triangle: Triangle, diagonal: Diagonal, b: Self) -> Self {
        Self::solver("trsm", [self, b], [2, 2], |[a, b]| {
            let [_, x, _] = call(a.acting_on(b), |name, slots| {
                lowering::triangular(name, true, (side, triangle, diagonal), slots)
            })?;
            let matrix = || a.triangle(a.sides(), triangle, diagonal);
            match side {
                Side::Left => x.solving(matrix, b),
                Side::Right => {
                    x.like(|| Ok(x.matrix().t().solving(|| matrix().t(), b.matrix().t())?.t()))
                }
            }
        })
    }

    /// The product, where this item is triangular.
    #[track_caller]
    pub fn trmm(self, side: Side, triangle: Triangle, diagonal: Diagonal, b: Self) -> Self {
        Self::solver("trmm", [self, b], [2, 2], |[a, b]| {
            let [_, product, _] = call(a.acting_on(b), |name, slots| {
                lowering::triangular(name, false, (side, triangle, diagonal), slots)
            })?;
            product.like(|| Ok(rules::on_side(side, a.triangle(a.sides(), triangle, diagonal), b)))
        })
    }

    /// R with the reflectors below it, and tau.
    #[track_caller]
    pub fn qr(self) -> (Self, Self) {
        Self::solver("qr", [self], [2], |[a]| {
            rules::qr(a, call([Part::update("A", a), a.one_for_each_pivot()], lowering::qr)?)
        })
        .into()
    }

    /// The product, where this item is the reflectors.
    #[track_caller]
    pub fn apply_q(self, side: Side, transpose: Transpose, tau: Self, c: Self) -> Self {
        Self::solver("apply_q", [self, tau, c], [2, 1, 2], |[a, tau, c]| {
            let parts = [Part::read("reflectors", a), Part::read("tau", tau), Part::update("C", c)];
            let [.., product] =
                call(parts, |name, slots| lowering::apply_q(name, side, transpose, slots))?;
            product.like(|| Ok(rules::on_side(side, a.reflections(tau).turned(transpose), c)))
        })
    }

    /// The solution alone, for a `b` with the rows of this item.
    #[track_caller]
    pub fn least_squares(self, b: Self) -> Self {
        Self::solver("least_squares", [self, b], [2, 2], |[a, b]| {
            let ([m, n], [rows, cols], mut longer) = (a.sides(), b.sides(), Part::update("B", b));
            ensure!(
                rows == m,
                Shape,
                "operand B: expected {m} rows, as A has, found {rows} x {cols}"
            );
            longer.shape = [[m.max(n)].as_slice(), b.shape().get(1..).unwrap_or_default()].concat();
            let [_, x] = call([Part::update("A", a), longer], lowering::least_squares)?;
            rules::least_squares([a, b], x.slice(0, ..n))
        })
    }

    /// The values and the vectors. A derivative that needs those of the vectors fails an item in which two values agree
    /// to half their digits; [`map_eigenvalues`](Self::map_eigenvalues) has no such limit.
    #[track_caller]
    pub fn eigh(self, triangle: Triangle) -> (Self, Self) {
        Self::solver("eigh", [self], [2], |[a]| {
            let parts = [
                Part::read("A", a),
                a.one_for_each_pivot().real(),
                Part::write(&[a.shorter_side(); 2]),
            ];
            let [_, values, vectors] =
                call(parts, |name, slots| lowering::eigh(name, triangle, slots))?;
            rules::eigh(a, triangle, [values, vectors])
        })
        .into()
    }

    /// The values.
    #[track_caller]
    pub fn eigenvalues(self, triangle: Triangle) -> Self {
        Self::solver("eigenvalues", [self], [2], |[a]| {
            let parts = [Part::read("A", a), a.one_for_each_pivot().real(), Part::absent()];
            call(parts, |name, slots| lowering::eigh(name, triangle, slots))?[1]
                .like(|| Ok(a.eigh(triangle).0))
        })
    }

    /// U, the values and V. Their derivatives are limited as those of [`eigh`](Self::eigh) are.
    #[track_caller]
    pub fn svd(self) -> (Self, Self, Self) {
        Self::solver("svd", [self], [2], |[a]| {
            let [u, v] = a.sides().map(|rows| Part::write(&[rows, a.shorter_side()]));
            let [_, u, values, v] =
                call([Part::read("A", a), u, a.one_for_each_pivot().real(), v], lowering::svd)?;
            rules::svd(a, [u, values, v])
        })
        .into()
    }

    /// The values.
    #[track_caller]
    pub fn singular_values(self) -> Self {
        Self::solver("singular_values", [self], [2], |[a]| {
            let parts =
                [Part::read("A", a), Part::absent(), a.one_for_each_pivot().real(), Part::absent()];
            call(parts, lowering::svd)?[2].like(|| Ok(a.svd().1))
        })
    }

    /// The Euclidean or Frobenius norm.
    #[track_caller]
    pub fn norm(self) -> Self {
        Self::solver("norm", [self], [2], |[a]| {
            let parts = [Part::read("x", a), Part::write(&[]).real()];
            rules::norm(
                a,
                call(parts, |name, slots| lowering::single(name, Routine::Norm, slots))?[1],
            )
        })
    }

    /// The sum of the products of corresponding entries.
    #[track_caller]
    pub fn dot(self, other: Self) -> Self {
        Self::solver("dot", [self, other], [2, 2], |[a, other]| {
            let parts = [Part::read("x", a), Part::read("y", other), Part::write(&[])];
            let len = lowering::pair(
                "solver",
                Routine::Dot,
                [0, 1, 2].map(|operand| parts[operand].slot(operand)),
            )?
            .1[0]
                .len();
            Ok(a.reshape([1, len]).matmul(other.reshape([len])).reshape([]))
        })
    }

    /// `self * diag(weights) * bᵀ`, where both have the axes (function, point) or (function, point, dimension).
    #[track_caller]
    pub fn integrate(self, weights: Self, b: Self) -> Self {
        self.chain.attempt("integrate", || {
            let [own, points, other] = [self, weights, b].map(|item| item.shape());
            let agree = (2..=3).contains(&own.len()) && other.get(1..) == own.get(1..) && points == own[1..2];
            ensure!(agree, Shape, "expected shapes [m, p], [p] and [n, p], or [m, p, d], [p] and [n, p, d], found {own:?}, {points:?} and {other:?}");
            packed(&[own[0], other[0]])?;
            let depth = own[1..].iter().product();
            let weighted = self * weights.reshape(&[own[1], 1][..own.len() - 1]);
            Ok(weighted.reshape([own[0], depth]).matmul(b.reshape([other[0], depth]).t()))
        })
    }

    fn shorter_side(self) -> usize {
        self.sides()[0].min(self.sides()[1])
    }

    fn one_for_each_pivot(self) -> Part<'c, T> {
        Part::write(&[self.shorter_side()])
    }

    fn acting_on(self, b: Self) -> [Part<'c, T>; 3] {
        [Part::read("A", self), Part::update("B", b), Part::read("alpha", self.chain.number(1.0))]
    }

    /// A real matrix or its transpose.
    fn turned(self, transpose: Transpose) -> Self {
        if transpose == Transpose::No { self } else { self.t() }
    }

    /// Records `one` for [each matrix](Self::on_matrices) of the operands.
    #[track_caller]
    fn solver<const N: usize, B: Bundle<'c, T>>(
        name: &'static str,
        operands: [Self; N],
        axes: [usize; N],
        one: impl FnOnce([Self; N]) -> Result<B>,
    ) -> B {
        operands[0].chain.attempt_all(name, || Self::on_matrices(operands, axes, one))
    }
}
