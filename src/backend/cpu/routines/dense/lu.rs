//! LU, and solves from its factors. Without pivoting, `pivots` has no rows.

use super::exchange::exchange_columns;
use super::matrix::Matrix;
use super::number::{Mask, Num, Re, compiled};
use super::range::rescale;
use super::triangular::{by_side, check_diagonal, substitute};
use super::{BASE, Context, is_finite, middle};
use crate::backend::cpu::limits;
use crate::backend::cpu::simd::Arithmetic;
use crate::descriptor::Cause;

pub(super) fn factor<V: Arithmetic, const P: usize>(
    cx: &Context,
    a: Matrix<V, P>,
    pivots: Matrix<V, 1>,
) {
    compiled!(V, {
        let steps = a.rows().min(a.cols());
        factor_columns(cx, a, pivots, 0, steps);
        if steps > 0 && a.rows() != a.cols() {
            substitute(
                cx,
                false,
                true,
                a.part(0, 0, steps, steps),
                a.part(0, steps, steps, a.cols() - steps),
            );
            // An entry that is not finite spreads down and to the right, so it reaches a pivot or this edge.
            cx.fail_as_non_finite(!is_finite(a.from(steps - 1, steps - 1)));
        }
    })
}

/// Factorises `width` columns from `start`. Rows are exchanged across the whole matrix.
#[inline(never)]
fn factor_columns<V: Arithmetic, const P: usize>(
    cx: &Context,
    a: Matrix<V, P>,
    pivots: Matrix<V, 1>,
    start: usize,
    width: usize,
) {
    compiled!(V, {
        if width <= BASE {
            return by_side!(width, factor_panel(cx, a, pivots, start));
        }
        let (cut, panel) = (middle(width), a.part(start, start, a.rows() - start, width));
        let ([corner, below], [right, rest]) =
            (panel.part(0, 0, panel.rows(), cut).split(cut), panel.from(0, cut).split(cut));
        factor_columns(cx, a, pivots, start, cut);
        substitute(cx, false, true, corner, right);
        rest.subtract_product(cx.kernels, below, right);
        factor_columns(cx, a, pivots, start + cut, width - cut);
    })
}

#[inline(always)]
#[allow(clippy::needless_range_loop)] // Index loops over constants are what unrolls reliably.
fn factor_panel<V: Arithmetic, const P: usize, const N: usize>(
    cx: &Context,
    a: Matrix<V, P>,
    pivots: Matrix<V, 1>,
    start: usize,
) {
    let panel = a.part(start, start, a.rows() - start, N);
    for k in 0..N {
        let mut pivot = panel.get(k, k);
        if pivots.rows() > 0 {
            let mut row = Re::of((start + k) as f64);
            let (mut best, mut largest) = (row, pivot.abs1());
            for i in k + 1..panel.rows() {
                let (entry, is_larger) = (panel.get(i, k), largest.less(panel.get(i, k).abs1()));
                row = row + Re::of(1.0);
                (best, largest, pivot) = (
                    is_larger.select(row, best),
                    largest.max(entry.abs1()),
                    is_larger.select(entry, pivot),
                );
            }
            pivots.set(start + k, 0, best);
            exchange_rows(a, start + k, best, start + k + 1);
        }
        if !pivot.is_ordinary().all() {
            pivot = make_ordinary(cx, pivot, panel.from(k + 1, k).column(0), start + k);
        }
        let mut top = [pivot.reciprocal(); N];
        for j in k + 1..N {
            top[j] = panel.get(k, j);
        }
        for i in k + 1..panel.rows() {
            let factor = panel.get(i, k) * top[k];
            panel.set(i, k, factor);
            for j in k + 1..N {
                panel.set(i, j, panel.get(i, j).minus(factor, top[j]));
            }
        }
    }
}

/// Reports pivot `k` where it is zero or not finite. Where it has no usable reciprocal, this scales it and
/// the column `below` it alike.
#[inline(always)]
fn make_ordinary<V: Arithmetic, const P: usize>(
    cx: &Context,
    pivot: Num<V, P>,
    below: Matrix<V, P>,
    k: usize,
) -> Num<V, P> {
    cx.fail(pivot.is_zero(), Cause::Singular, k);
    cx.fail_as_non_finite(!pivot.is_finite());
    let pivot = pivot.is_zero().select(Num::of(1.0), pivot);
    rescale(below, pivot.shift());
    pivot.times(pivot.shift())
}

/// Exchanges row `k` with each item's own of `rows`, which is `k` or not before `least`.
#[inline(always)]
fn exchange_rows<V: Arithmetic, const P: usize>(
    a: Matrix<V, P>,
    k: usize,
    rows: Re<V>,
    least: usize,
) {
    if V::LANES == 1 || a.rows() - least > limits::BLENDED_ROWS {
        return a.exchange_rows(k, rows);
    }
    for i in least..a.rows() {
        exchange_columns(rows.equal(Re::index(i)), a.t(), k, i);
    }
}

pub(super) fn solve<V: Arithmetic, const P: usize>(
    cx: &Context,
    transposed: bool,
    factors: Matrix<V, P>,
    pivots: Matrix<V, 1>,
    b: Matrix<V, P>,
) {
    compiled!(V, {
        let factors = if transposed { factors.t() } else { factors };
        let mut are_ascending = Mask::of(true);
        for k in 0..pivots.rows() {
            cx.fail(!pivots.get(k, 0).is_among(0..b.rows()), Cause::BadPivot, k);
            are_ascending = are_ascending & !pivots.get(k, 0).less(Re::index(k));
        }
        check_diagonal(cx, factors);
        if !transposed {
            permute(b, pivots, are_ascending.all(), false);
        }
        substitute(cx, false, !transposed, factors, b);
        substitute(cx, true, transposed, factors, b);
        if transposed {
            permute(b, pivots, are_ascending.all(), true);
        }
        cx.check_finite(b);
    })
}

/// Applies the exchanges, or undoes them. One that names no row is left out.
#[inline(always)]
fn permute<V: Arithmetic, const P: usize>(
    b: Matrix<V, P>,
    pivots: Matrix<V, 1>,
    are_ascending: bool,
    backwards: bool,
) {
    for step in 0..pivots.rows() {
        let k = if backwards { pivots.rows() - 1 - step } else { step };
        let rows = pivots.get(k, 0).is_among(0..b.rows()).select(pivots.get(k, 0), Re::index(k));
        exchange_rows(b, k, rows, if are_ascending { k + 1 } else { 0 });
    }
}
