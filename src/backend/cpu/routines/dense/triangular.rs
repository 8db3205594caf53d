//! Triangular solves and products, Cholesky, and the symmetric rank-k update.

#![allow(clippy::needless_range_loop)] // Index loops over constants are what unrolls reliably.

use super::matrix::{Matrix, each_entry};
use super::number::{Mask, Num, Re, compiled};
use super::range::Divisor;
use super::{BASE, Context, middle};
use crate::backend::cpu::simd::Arithmetic;
use crate::descriptor::Cause;

/// Calls `$function::<V, P, N>` for a side N of 1 to [`BASE`], and does nothing for 0.
macro_rules! by_side {
    ($side:expr, $function:ident $arguments:tt) => {
        match $side {
            0 => {}
            1 => $function::<V, P, 1> $arguments,
            2 => $function::<V, P, 2> $arguments,
            3 => $function::<V, P, 3> $arguments,
            _ => $function::<V, P, BASE> $arguments,
        }
    };
}
pub(super) use by_side;

/// A triangle's two diagonal blocks and the block between them, in the order of a forward
/// substitution, and the two parts of `b` that they act on.
#[inline(always)]
fn halves<'a, V: Arithmetic, const P: usize>(
    upper: bool,
    a: Matrix<'a, V, P>,
    b: Matrix<'a, V, P>,
) -> [Matrix<'a, V, P>; 5] {
    let (cut, rest) = (middle(a.rows()), a.rows() - middle(a.rows()));
    let (first, last, [top, bottom]) = (a.part(0, 0, cut, cut), a.from(cut, cut), b.split(cut));
    match upper {
        false => [first, a.part(cut, 0, rest, cut), last, top, bottom],
        true => [last, a.part(0, cut, cut, rest), first, bottom, top],
    }
}

/// Reversing both axes makes an upper triangle a lower one.
#[inline(always)]
fn as_lower<'a, V: Arithmetic, const P: usize>(
    upper: bool,
    a: Matrix<'a, V, P>,
    b: Matrix<'a, V, P>,
) -> [Matrix<'a, V, P>; 2] {
    if upper { [a.upside_down().t().upside_down().t(), b.upside_down()] } else { [a, b] }
}

/// `b = a \ b`, with no checks.
#[inline(never)]
pub(super) fn substitute<V: Arithmetic, const P: usize>(
    cx: &Context,
    upper: bool,
    unit: bool,
    a: Matrix<V, P>,
    b: Matrix<V, P>,
) {
    compiled!(V, {
        if a.rows() <= BASE {
            let [a, b] = as_lower(upper, a, b);
            return by_side!(a.rows(), substitute_block(unit, a, b));
        }
        if cx.substitutes_in_turn {
            let [a, b] = as_lower(upper, a, b);
            return substitute_in_turn(unit, a, b);
        }
        let [first, between, last, solved, rest] = halves(upper, a, b);
        substitute(cx, upper, unit, first, solved);
        rest.subtract_product(cx.kernels, between, solved);
        substitute(cx, upper, unit, last, rest);
    })
}

#[inline(always)]
fn substitute_block<V: Arithmetic, const P: usize, const N: usize>(
    unit: bool,
    a: Matrix<V, P>,
    b: Matrix<V, P>,
) {
    let (a, b) = (a.part(0, 0, N, N), b.part(0, 0, N, b.cols()));
    let (mut lower, mut are_ordinary) = ([[Num::of(1.0); N]; N], Mask::<V>::of(true));
    for i in 0..N {
        for k in 0..i {
            lower[i][k] = a.get(i, k);
        }
        if !unit {
            lower[i][i] = a.get(i, i).reciprocal();
            are_ordinary = are_ordinary & a.get(i, i).is_ordinary();
        }
    }
    if !are_ordinary.all() {
        return substitute_in_turn(unit, a, b);
    }
    for j in 0..b.cols() {
        let mut x = lower[0];
        for i in 0..N {
            x[i] = b.get(i, j);
            for k in 0..i {
                x[i] = x[i].minus(lower[i][k], x[k]);
            }
            x[i] = x[i] * lower[i][i];
            b.set(i, j, x[i]);
        }
    }
}

/// `b = a \ b` for a lower triangle with a diagonal of any size, one unknown after another.
///
/// It sums in the order of `routines::substitution`, which reads a contiguous row in vectors of four as far as
/// its block of the diagonal. Within one such block, that is the order of [`substitute_block`] too.
#[inline(never)]
fn substitute_in_turn<V: Arithmetic, const P: usize>(unit: bool, a: Matrix<V, P>, b: Matrix<V, P>) {
    compiled!(V, {
        for j in 0..b.cols() {
            let x = b.column(j);
            for i in 0..a.rows() {
                let mut found = x.get(i, 0);
                if a.is_by_rows() {
                    let mut sums = [Num::of(0.0); 4];
                    for start in (0..i / 4).map(|vector| 4 * vector) {
                        for k in 0..4 {
                            sums[k] = sums[k].plus(a.get(i, start + k), x.get(start + k, 0));
                        }
                    }
                    found = found - ((sums[0] + sums[1]) + (sums[2] + sums[3]));
                    for k in i / 4 * 4..i {
                        found = found.minus(a.get(i, k), x.get(k, 0));
                    }
                }
                if !unit {
                    found = Divisor::new(a.get(i, i)).divide(found);
                }
                x.set(i, 0, found);
                if !a.is_by_rows() {
                    for k in i + 1..a.rows() {
                        x.set(k, 0, x.get(k, 0).minus(a.get(k, i), found));
                    }
                }
            }
        }
    })
}

#[inline(always)]
pub(super) fn check_diagonal<V: Arithmetic, const P: usize>(cx: &Context, a: Matrix<V, P>) {
    for k in 0..a.rows() {
        if !a.get(k, k).is_ordinary().all() {
            cx.fail(a.get(k, k).is_zero(), Cause::Singular, k);
            cx.fail(!a.get(k, k).is_finite(), Cause::NonFinite, 0);
        }
    }
}

/// `b = alpha * b`, where all items have one alpha. Returns false if that is 0, and `b` now too.
#[inline(always)]
fn scale<V: Arithmetic, const P: usize>(alpha: Num<V, P>, b: Matrix<V, P>) -> bool {
    let is_zero = alpha.is_zero();
    if !(alpha - Num::of(1.0)).is_zero().all() {
        each_entry!(b, |i, j| b.set(i, j, is_zero.select(Num::of(0.0), alpha * b.get(i, j))));
    }
    !is_zero.any()
}

pub(super) fn solve<V: Arithmetic, const P: usize>(
    cx: &Context,
    upper: bool,
    unit: bool,
    a: Matrix<V, P>,
    b: Matrix<V, P>,
    alpha: Matrix<V, P>,
) {
    compiled!(V, {
        if scale(alpha.number_or(1.0), b) {
            if !unit {
                check_diagonal(cx, a);
            }
            substitute(cx, upper, unit, a, b);
            cx.check_finite(b);
        }
    })
}

pub(super) fn multiply<V: Arithmetic, const P: usize>(
    cx: &Context,
    upper: bool,
    unit: bool,
    a: Matrix<V, P>,
    b: Matrix<V, P>,
    alpha: Matrix<V, P>,
) {
    compiled!(V, {
        if scale(-alpha.number_or(1.0), b) {
            multiply_and_negate(cx, upper, unit, a, b);
        }
    })
}

/// `b = -a * b`, which is the form that can be made of subtractions.
pub(super) fn multiply_and_negate<V: Arithmetic, const P: usize>(
    cx: &Context,
    upper: bool,
    unit: bool,
    a: Matrix<V, P>,
    b: Matrix<V, P>,
) {
    compiled!(V, {
        if a.rows() > BASE {
            let [first, between, last, source, rest] = halves(upper, a, b);
            multiply_and_negate(cx, upper, unit, last, rest);
            rest.subtract_product(cx.kernels, between, source);
            return multiply_and_negate(cx, upper, unit, first, source);
        }
        let [a, b] = as_lower(upper, a, b);
        for j in 0..b.cols() {
            for i in (0..b.rows()).rev() {
                let mut sum = if unit { -b.get(i, j) } else { -a.get(i, i) * b.get(i, j) };
                for k in 0..i {
                    sum = sum.minus(a.get(i, k), b.get(k, j));
                }
                b.set(i, j, sum);
            }
        }
    })
}

/// On the lower triangle. `before` counts the pivots that came before this block's.
pub(super) fn cholesky<V: Arithmetic, const P: usize>(
    cx: &Context,
    a: Matrix<V, P>,
    before: usize,
) {
    compiled!(V, {
        if a.rows() <= BASE {
            return by_side!(a.rows(), cholesky_block(cx, a, before));
        }
        let [first, between, last, ..] = halves(false, a, a);
        cholesky(cx, first, before);
        substitute(cx, false, false, first.conj(), between.t());
        subtract_gram(cx, true, last, between);
        cholesky(cx, last, before + first.rows());
    })
}

/// The elimination divides by the pivots, so that it need not wait for their square roots.
#[inline(always)]
fn cholesky_block<V: Arithmetic, const P: usize, const N: usize>(
    cx: &Context,
    a: Matrix<V, P>,
    before: usize,
) {
    let (a, mut lower) = (a.part(0, 0, N, N), [[Num::of(0.0); N]; N]);
    for i in 0..N {
        for j in 0..i + 1 {
            lower[i][j] = a.get(i, j);
        }
    }
    for k in 0..N {
        let mut pivot = lower[k][k].re();
        let mut root = pivot.sqrt();
        a.set(k, k, Num::real(root));
        if !(Re::of(0.0).less(pivot) & pivot.is_ordinary()).all() {
            cx.fail(!pivot.is_finite(), Cause::NonFinite, 0);
            cx.fail(!Re::of(0.0).less(pivot), Cause::Indefinite, before + k);
            // Scaling the pivot's row and column changes nothing that is computed from them.
            let shift = pivot.shift();
            (pivot, root) = (pivot * shift * shift, root * shift);
            for i in k + 1..N {
                lower[i][k] = lower[i][k].times(shift);
            }
        }
        let inverse = pivot.reciprocal();
        for i in k + 1..N {
            a.set(i, k, lower[i][k].times(root * inverse));
            for j in k + 1..i + 1 {
                lower[i][j] = lower[i][j].minus(lower[i][k].times(inverse), lower[j][k].conj());
            }
        }
    }
}

/// `c -= l * lᵀ` on the lower triangle, or the same with the adjoint.
pub(super) fn subtract_gram<V: Arithmetic, const P: usize>(
    cx: &Context,
    hermitian: bool,
    c: Matrix<V, P>,
    l: Matrix<V, P>,
) {
    compiled!(V, {
        if c.rows() <= BASE {
            return by_side!(c.rows(), subtract_gram_block(hermitian, c, l));
        }
        let [first, between, last, top, bottom] = halves(false, c, l);
        subtract_gram(cx, hermitian, first, top);
        between.subtract_product(cx.kernels, bottom, top.t().conj_if(hermitian));
        subtract_gram(cx, hermitian, last, bottom);
    })
}

#[inline(always)]
fn subtract_gram_block<V: Arithmetic, const P: usize, const N: usize>(
    hermitian: bool,
    c: Matrix<V, P>,
    l: Matrix<V, P>,
) {
    let (c, l, mut sums) = (c.part(0, 0, N, N), l.part(0, 0, N, l.cols()), [[Num::of(0.0); N]; N]);
    for k in 0..l.cols() {
        for i in 0..N {
            for j in 0..i + 1 {
                sums[i][j] = sums[i][j].plus(l.get(i, k), l.get(j, k).conj_if(hermitian));
            }
        }
    }
    for i in 0..N {
        for j in 0..i + 1 {
            c.set(i, j, c.get(i, j) - sums[i][j]);
        }
    }
}

pub(super) fn cholesky_solve<V: Arithmetic, const P: usize>(
    cx: &Context,
    lower: Matrix<V, P>,
    b: Matrix<V, P>,
) {
    compiled!(V, {
        check_diagonal(cx, lower);
        substitute(cx, false, false, lower, b);
        substitute(cx, true, false, lower.t().conj(), b);
        cx.check_finite(b);
    })
}

/// `c = alpha * a * aᵀ + beta * c` on the lower triangle, or the same with the adjoint. `gram` is workspace like `c`.
pub(super) fn syrk<V: Arithmetic, const P: usize>(
    cx: &Context,
    hermitian: bool,
    [a, c, alpha, beta, gram]: [Matrix<V, P>; 5],
) {
    compiled!(V, {
        let (alpha, beta, zero) = (alpha.number_or(1.0), beta.number_or(1.0), Num::of(0.0));
        each_entry!(gram, |i, j| gram.set(i, j, zero));
        if !alpha.is_zero().all() {
            subtract_gram(cx, hermitian, gram, a);
        }
        for j in 0..c.cols() {
            if hermitian {
                c.set(j, j, Num::real(c.get(j, j).re()));
            }
            for i in j..c.rows() {
                let sum =
                    beta.is_zero().select(zero, beta * c.get(i, j)).minus(alpha, gram.get(i, j));
                c.set(i, j, if hermitian && i == j { Num::real(sum.re()) } else { sum });
            }
        }
    })
}
