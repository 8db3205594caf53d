//! Banded and tridiagonal matrices.

use std::ops::Range;

use super::Context;
use super::exchange::exchange_columns;
use super::matrix::Matrix;
use super::number::{Mask, Num, Re, compiled};
use super::range::Divisor;
use crate::backend::cpu::simd::Arithmetic;
use crate::descriptor::Cause;

/// A square matrix whose diagonals are the rows of another, as LAPACK stores it.
#[derive(Clone, Copy)]
struct Band<'a, V, const P: usize> {
    stored: Matrix<'a, V, P>,
    /// The diagonals on each side of the main one, once it is transposed if it is.
    below: usize,
    above: usize,
    transposed: bool,
}

impl<'a, V: Arithmetic, const P: usize> Band<'a, V, P> {
    #[inline(always)]
    fn new(stored: Matrix<'a, V, P>, below: usize) -> Self {
        Self { stored, below, above: stored.rows() - 1 - below, transposed: false }
    }

    /// The lower triangle, or the transpose of the upper one.
    #[inline(always)]
    fn triangle(stored: Matrix<'a, V, P>, upper: bool) -> Self {
        if upper { Self::new(stored, 0).t() } else { Self::new(stored, stored.rows() - 1) }
    }

    #[inline(always)]
    fn t(self) -> Self {
        Self { below: self.above, above: self.below, transposed: !self.transposed, ..self }
    }

    #[inline(always)]
    fn order(self) -> usize {
        self.stored.cols()
    }

    #[inline(always)]
    fn place(self, i: usize, j: usize) -> (usize, usize) {
        if self.transposed { (self.below + j - i, i) } else { (self.above + i - j, j) }
    }

    #[inline(always)]
    fn get(self, i: usize, j: usize) -> Num<V, P> {
        self.stored.get(self.place(i, j).0, self.place(i, j).1)
    }

    #[inline(always)]
    fn set(self, i: usize, j: usize, value: Num<V, P>) {
        self.stored.set(self.place(i, j).0, self.place(i, j).1, value)
    }

    /// The rows of the entries below the diagonal in column `k`.
    #[inline(always)]
    fn under(self, k: usize) -> Range<usize> {
        k + 1..self.order().min(k + 1 + self.below)
    }

    /// The columns of those to its right in row `k`.
    #[inline(always)]
    fn after(self, k: usize) -> Range<usize> {
        self.t().under(k)
    }

    /// The divisor for row `k` of a triangle. It reports one that is zero or not finite.
    #[inline(always)]
    fn pivot(self, cx: &Context, k: usize) -> Divisor<V, P> {
        checked_divisor(cx, self.get(k, k), k)
    }

    /// `b = U \ b`, for the upper triangle U.
    #[inline(always)]
    fn substitute_up(self, b: Matrix<V, P>) {
        for k in (0..self.order()).rev() {
            let pivot = Divisor::new(self.get(k, k));
            for j in 0..b.cols() {
                let mut x = b.get(k, j);
                for i in self.after(k).rev() {
                    x = x.minus(self.get(k, i), b.get(i, j));
                }
                b.set(k, j, pivot.divide(x));
            }
        }
    }

    /// Takes row `k` of `b`, times column `k`, from the rows below it.
    #[inline(always)]
    fn eliminate(self, k: usize, b: Matrix<V, P>) {
        for j in 0..b.cols() {
            let x = b.get(k, j);
            for i in self.under(k) {
                b.set(i, j, b.get(i, j).minus(self.get(i, k), x));
            }
        }
    }

    /// `b = L \ b`, for the lower triangle L, whose diagonal it checks.
    #[inline(always)]
    fn substitute_down(self, cx: &Context, b: Matrix<V, P>) {
        for k in 0..self.order() {
            let pivot = self.pivot(cx, k);
            for j in 0..b.cols() {
                b.set(k, j, pivot.divide(b.get(k, j)));
            }
            self.eliminate(k, b);
        }
    }
}

/// Reports a pivot that is zero or not finite. Zero divides as 1 does.
#[inline(always)]
fn checked_divisor<V: Arithmetic, const P: usize>(
    cx: &Context,
    pivot: Num<V, P>,
    k: usize,
) -> Divisor<V, P> {
    if pivot.is_ordinary().all() {
        return Divisor::ordinary(pivot);
    }
    cx.fail(pivot.is_zero(), Cause::Singular, k);
    cx.fail_as_non_finite(!pivot.is_finite());
    Divisor::new(pivot.is_zero().select(Num::of(1.0), pivot))
}

/// Evaluates the body with `$stored` cut to a constant height if it has the `$rows` of a tridiagonal matrix, and with
/// `$below` then 1. That unrolls its loops.
macro_rules! with_tridiagonal_apart {
    ($stored:ident, $rows:literal $(, $below:ident)?, $body:block) => {
        if $stored.rows() == $rows $(&& $below == 1)? {
            let $stored = $stored.part(0, 0, $rows, $stored.cols());
            $(let $below = 1;)?
            $body
        } else $body
    };
}

pub(super) fn lu<V: Arithmetic, const P: usize>(
    cx: &Context,
    below: usize,
    stored: Matrix<V, P>,
    pivots: Matrix<V, 1>,
) {
    compiled!(V, {
        with_tridiagonal_apart!(stored, 4, below, {
            let (a, mut are_finite) = (Band::new(stored, below), Mask::of(true));
            for i in 0..below {
                for j in (a.above - i).min(a.order())..a.order() {
                    stored.set(i, j, Num::of(0.0));
                }
            }
            for k in 0..a.order() {
                let (mut row, mut largest) = (Re::index(k), a.get(k, k).abs1());
                for i in a.under(k) {
                    let size = a.get(i, k).abs1();
                    (row, largest) =
                        (largest.less(size).select(Re::index(i), row), largest.max(size));
                }
                pivots.set(k, 0, row);
                for i in a.under(k) {
                    let items = row.equal(Re::index(i));
                    if below == 1 || items.any() {
                        for j in k..a.after(k).end {
                            let [x, y] = items.exchange(a.get(k, j), a.get(i, j));
                            a.set(k, j, x);
                            a.set(i, j, y);
                        }
                    }
                }
                let pivot = a.pivot(cx, k);
                for i in a.under(k) {
                    a.set(i, k, pivot.divide(a.get(i, k)));
                    are_finite = are_finite & a.get(i, k).is_finite();
                }
                for j in a.after(k) {
                    let top = a.get(k, j);
                    are_finite = are_finite & top.is_finite();
                    for i in a.under(k) {
                        a.set(i, j, a.get(i, j).minus(a.get(i, k), top));
                    }
                }
            }
            cx.fail_as_non_finite(!are_finite)
        })
    })
}

pub(super) fn lu_solve<V: Arithmetic, const P: usize>(
    cx: &Context,
    (below, transposed): (usize, bool),
    stored: Matrix<V, P>,
    pivots: Matrix<V, 1>,
    b: Matrix<V, P>,
) {
    compiled!(V, {
        with_tridiagonal_apart!(stored, 4, below, {
            let a = Band::new(stored, below);
            for k in 0..a.order() {
                cx.fail(!pivots.get(k, 0).is_among(k..a.under(k).end), Cause::BadPivot, k);
            }
            if transposed {
                a.t().substitute_down(cx, b);
                for k in (0..a.order()).rev() {
                    for j in 0..b.cols() {
                        for i in a.under(k) {
                            b.set(k, j, b.get(k, j).minus(a.get(i, k), b.get(i, j)));
                        }
                    }
                    exchange_rows(a, pivots, k, b);
                }
            } else {
                for k in 0..a.order() {
                    a.pivot(cx, k);
                    exchange_rows(a, pivots, k, b);
                    a.eliminate(k, b);
                }
                a.substitute_up(b);
            }
        });
        cx.check_finite(b);
    })
}

#[inline(always)]
fn exchange_rows<V: Arithmetic, const P: usize>(
    a: Band<V, P>,
    pivots: Matrix<V, 1>,
    k: usize,
    b: Matrix<V, P>,
) {
    for i in a.under(k) {
        exchange_columns(pivots.get(k, 0).equal(Re::index(i)), b.t(), k, i);
    }
}

pub(super) fn cholesky<V: Arithmetic, const P: usize>(
    cx: &Context,
    upper: bool,
    stored: Matrix<V, P>,
) {
    compiled!(V, {
        with_tridiagonal_apart!(stored, 2, {
            let a = Band::triangle(stored, upper);
            for k in 0..a.order() {
                let pivot = a.get(k, k).re();
                if !(Re::of(0.0).less(pivot) & pivot.is_finite()).all() {
                    cx.fail(!pivot.is_finite(), Cause::NonFinite, 0);
                    cx.fail(!Re::of(0.0).less(pivot), Cause::Indefinite, k);
                }
                let root = pivot.sqrt();
                a.set(k, k, Num::real(root));
                let inverse = root.reciprocal();
                for i in a.under(k) {
                    a.set(i, k, a.get(i, k).times(inverse));
                }
                for j in a.under(k) {
                    let mirror = a.get(j, k).conj();
                    for i in j..a.under(k).end {
                        a.set(i, j, a.get(i, j).minus(a.get(i, k), mirror));
                    }
                }
            }
        })
    })
}

pub(super) fn cholesky_solve<V: Arithmetic, const P: usize>(
    cx: &Context,
    upper: bool,
    stored: Matrix<V, P>,
    b: Matrix<V, P>,
) {
    compiled!(V, {
        with_tridiagonal_apart!(stored, 2, {
            Band::triangle(stored, upper).substitute_down(cx, b);
            Band::triangle(stored.conj(), upper).t().substitute_up(b);
        });
        cx.check_finite(b);
    })
}

/// `u` is workspace for the three diagonals of U. The row that is not yet a pivot's is held in registers.
pub(super) fn tridiagonal_solve<V: Arithmetic, const P: usize>(
    cx: &Context,
    [diagonal, lower, upper, b, u]: [Matrix<V, P>; 5],
) {
    compiled!(V, {
        let (n, zero) = (diagonal.rows(), Num::of(0.0));
        for j in 0..b.cols() {
            let mut own =
                [diagonal.get(0, 0), if n > 1 { upper.get(0, 0) } else { zero }, b.get(0, j)];
            for k in 0..n - 1 {
                let moves = own[0].abs1().less(lower.get(k, 0).abs1());
                let [pivot, under] = moves.exchange(own[0], lower.get(k, 0));
                let [second, next] = moves.exchange(own[1], diagonal.get(k + 1, 0));
                let [third, last] =
                    moves.exchange(zero, if k + 2 < n { upper.get(k + 1, 0) } else { zero });
                let [x, rest] = moves.exchange(own[2], b.get(k + 1, j));
                let factor = checked_divisor(cx, pivot, k).divide(under);
                own =
                    [next.minus(factor, second), last.minus(factor, third), rest.minus(factor, x)];
                u.set(k, 0, pivot);
                u.set(k, 1, second);
                u.set(k, 2, third);
                b.set(k, j, x);
            }
            let mut later = [checked_divisor(cx, own[0], n - 1).divide(own[2]), zero];
            b.set(n - 1, j, later[0]);
            for k in (0..n - 1).rev() {
                let x = b.get(k, j).minus(u.get(k, 2), later[1]).minus(u.get(k, 1), later[0]);
                later = [checked_divisor(cx, u.get(k, 0), k).divide(x), later[0]];
                b.set(k, j, later[0]);
            }
        }
        cx.check_finite(b);
    })
}
