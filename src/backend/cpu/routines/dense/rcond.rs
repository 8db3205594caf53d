//! The reciprocal condition number in the 1-norm, from the factors of LU or Cholesky.
//!
//! No exchange of rows changes the norm of a matrix or that of its inverse, so the pivots are not needed. Both norms are
//! those of the product of the factors, once each is scaled to entries of about 1.

use super::Context;
use super::matrix::{Matrix, each_entry};
use super::number::{Mask, Num, Re, compiled};
use super::range::rescale;
use super::triangular::{multiply_and_negate, substitute};
use crate::backend::cpu::simd::Arithmetic;
use crate::descriptor::Cause;

/// The columns of the matrix that are made at a time, to find its norm.
pub(super) const PANEL: usize = 4;

/// The most columns of the inverse that Hager's method looks at, as in LAPACK.
const TRIES: usize = 4;

#[derive(Clone, Copy)]
struct Factors<'a, V, const P: usize> {
    lower: Matrix<'a, V, P>,
    upper: Matrix<'a, V, P>,
    /// Whether L has ones on its diagonal, and so needs no scaling.
    unit: bool,
    /// A power of two near the largest entry of U.
    scale: Re<V>,
}

impl<V: Arithmetic, const P: usize> Factors<'_, V, P> {
    #[inline(always)]
    fn norm(self, cx: &Context, work: Matrix<V, P>) -> Re<V> {
        let (n, down, mut norm) = (work.rows(), self.scale.reciprocal(), Re::of(0.0));
        let again = if self.unit { Re::of(1.0) } else { down };
        for start in (0..n).step_by(PANEL) {
            let end = n.min(start + PANEL);
            let panel = work.part(0, 0, n, end - start);
            each_entry!(panel, |i, j| {
                let entry =
                    if i <= start + j { self.upper.get(i, start + j) } else { Num::of(0.0) };
                panel.set(i, j, entry.times(down).times(again))
            });
            let ([top, bottom], [corner, below]) =
                (panel.split(end), self.lower.part(0, 0, n, end).split(end));
            bottom.subtract_product(cx.kernels, below, top);
            multiply_and_negate(cx, false, self.unit, corner, top);
            for j in 0..panel.cols() {
                norm = norm.max(sum_of_sizes(panel.column(j)));
            }
        }
        norm
    }

    /// Multiplies `x` by the inverse or by its adjoint.
    fn divide(self, cx: &Context, adjoint: bool, x: Matrix<V, P>) {
        compiled!(V, {
            // With half of the scale before a substitution and half after it, nothing leaves the range in between.
            let half = self.scale.sqrt().scale();
            let [first, second] = if adjoint {
                [self.upper.t().conj(), self.lower.t().conj()]
            } else {
                [self.lower, self.upper]
            };
            for (upper, triangle) in [(false, first), (true, second)] {
                if self.unit && upper == adjoint {
                    substitute(cx, upper, true, triangle, x);
                } else {
                    rescale(x, half);
                    substitute(cx, upper, false, triangle, x);
                    rescale(x, self.scale / half);
                }
            }
        })
    }

    /// Hager's estimate with Higham's last test. It is not finite for an item that is singular to within the range.
    #[inline(always)]
    fn norm_of_inverse(self, cx: &Context, x: Matrix<V, P>) -> Re<V> {
        let n = x.rows();
        each_entry!(x, |i, j| x.set(i, j, Num::of(1.0 / n as f64)));
        self.divide(cx, false, x);
        let (mut estimate, mut are_open, mut column) =
            (sum_of_sizes(x), Mask::of(n > 1), Re::of(-1.0));
        for _ in 0..TRIES {
            if !are_open.any() {
                break;
            }
            each_entry!(x, |i, j| x.set(i, j, x.get(i, j).phase()));
            self.divide(cx, true, x);
            let (last, mut largest) = (column, Re::of(-1.0));
            for i in 0..n {
                let size = x.get(i, 0).modulus();
                (column, largest) =
                    (largest.less(size).select(Re::index(i), column), largest.max(size));
            }
            are_open = are_open & !column.equal(last);
            if !are_open.any() {
                break;
            }
            each_entry!(x, |i, j| x.set(
                i,
                j,
                column.equal(Re::index(i)).select(Num::of(1.0), Num::of(0.0))
            ));
            self.divide(cx, false, x);
            let found = sum_of_sizes(x);
            are_open = are_open & estimate.less(found);
            estimate = are_open.select(found, estimate);
        }
        each_entry!(x, |i, j| x.set(
            i,
            j,
            Num::of([1.0, -1.0][i % 2] * (1.0 + i as f64 / (n - 1).max(1) as f64))
        ));
        self.divide(cx, false, x);
        estimate.max(sum_of_sizes(x) * Re::of(2.0 / (3 * n) as f64))
    }
}

/// The 1-norm of a column, which is infinite if any entry is not finite.
#[inline(always)]
fn sum_of_sizes<V: Arithmetic, const P: usize>(x: Matrix<V, P>) -> Re<V> {
    let mut sum = Re::of(0.0);
    each_entry!(x, |i, j| sum = sum + x.get(i, j).modulus());
    sum.is_finite().select(sum, Re::of(f64::INFINITY))
}

/// `x` is workspace of one column, and `panel` of [`PANEL`].
pub(super) fn estimate<V: Arithmetic, const P: usize>(
    cx: &Context,
    cholesky: bool,
    [a, x, panel]: [Matrix<V, P>; 3],
) -> Re<V> {
    compiled!(V, {
        if a.rows() == 0 {
            return Re::of(1.0);
        }
        let (upper, mut largest, mut are_finite) =
            (if cholesky { a.t().conj() } else { a }, Re::of(0.0), Mask::of(true));
        for j in 0..a.cols() {
            for i in 0..=j {
                largest = largest.max(upper.get(i, j).larger_part());
                are_finite = are_finite & upper.get(i, j).is_finite() & a.get(j, i).is_finite();
            }
        }
        cx.fail(!are_finite, Cause::NonFinite, 0);
        let factors = Factors { lower: a, upper, unit: !cholesky, scale: largest.scale() };
        let condition = factors.norm(cx, panel) * factors.norm_of_inverse(cx, x);
        condition.is_finite().select(condition.reciprocal(), Re::of(0.0))
    })
}
