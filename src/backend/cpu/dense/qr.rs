//! Householder QR in LAPACK's form, products with Q, and least squares.

use super::super::simd::Arithmetic;
use super::Context;
use super::matrix::{Matrix, each_entry};
use super::number::{Num, Re, compiled};
use super::sums::{dot, norm, scale_of};
use super::triangular::substitute;
use crate::backend::Cause;

/// The columns that are reflected at a time.
const PANEL: usize = 16;

/// `c = (I - tau v v') c`, where v is 1 and then `tail`.
fn reflect<V: Arithmetic, const P: usize>(
    cx: &Context,
    tail: Matrix<V, P>,
    tau: Num<V, P>,
    c: Matrix<V, P>,
) {
    compiled!(V, {
        for start in (0..c.cols()).step_by(PANEL) {
            let (width, mut space) = (PANEL.min(c.cols() - start), [Num::of(0.0); PANEL]);
            let (weights, [top, rest]) =
                (Matrix::row_of(&mut space[..width]), c.part(0, start, c.rows(), width).split(1));
            weights.subtract_product(cx.cpu, tail.t().conj(), rest);
            for j in 0..width {
                weights.set(0, j, tau * (top.get(0, j) - weights.get(0, j)));
                top.set(0, j, top.get(0, j) - weights.get(0, j));
            }
            rest.subtract_product(cx.cpu, tail, weights);
        }
    })
}

pub(super) fn factor<V: Arithmetic, const P: usize>(
    cx: &Context,
    a: Matrix<V, P>,
    taus: Matrix<V, P>,
) {
    compiled!(V, {
        for k in 0..taus.rows() {
            // In units of the column's size, since the remains of a dependent column can be subnormal.
            let (tail, scale) = (a.from(k + 1, k).column(0), scale_of(a.from(k, k).column(0)));
            let down = scale.reciprocal();
            each_entry!(tail, |i, j| tail.set(i, j, tail.get(i, j).times(down)));
            let (alpha, rest) = (a.get(k, k).times(down), dot(cx, tail.conj(), tail).re());
            let beta = -(alpha.abs2() + rest).sqrt().times_sign_of(alpha.re());
            let is_done = rest.is_zero() & alpha.im().is_zero();
            let tau =
                is_done.select(Num::of(0.0), (Num::real(beta) - alpha).times(beta.reciprocal()));
            let inverse = is_done.select(Num::of(0.0), (alpha - Num::real(beta)).reciprocal());
            each_entry!(tail, |i, j| tail.set(i, j, tail.get(i, j) * inverse));
            a.set(k, k, is_done.select(a.get(k, k), Num::real(beta * scale)));
            taus.set(k, 0, tau);
            reflect(cx, tail, tau.conj(), a.from(k, k + 1));
        }
        cx.check_finite(a);
    })
}

/// `c = Q c`, or `Q' c`.
pub(super) fn apply<V: Arithmetic, const P: usize>(
    cx: &Context,
    adjoint: bool,
    reflectors: Matrix<V, P>,
    taus: Matrix<V, P>,
    c: Matrix<V, P>,
) {
    compiled!(V, {
        for step in 0..taus.rows() {
            let (k, taus) =
                if adjoint { (step, taus.conj()) } else { (taus.rows() - 1 - step, taus) };
            reflect(cx, reflectors.from(k + 1, k).column(0), taus.get(k, 0), c.from(k, 0));
        }
    })
}

/// A wide A is factorised as its transpose, and gives the solution of least norm.
pub(super) fn least_squares<V: Arithmetic, const P: usize>(
    cx: &Context,
    a: Matrix<V, P>,
    b: Matrix<V, P>,
    taus: Matrix<V, P>,
) {
    compiled!(V, {
        let is_wide = a.rows() < a.cols();
        let tall = if is_wide { a.t() } else { a };
        let ([r, _], [top, bottom]) = (tall.split(tall.cols()), b.split(tall.cols()));
        factor(cx, tall, taus);
        let tolerance = Re::of(4.0 * Re::<V>::EPSILON * tall.rows() as f64);
        for k in 0..r.rows() {
            let is_independent =
                (tolerance * norm(cx, r.part(0, k, k + 1, 1))).less(r.get(k, k).abs1());
            cx.fail(!is_independent, Cause::RankDeficient, k);
        }
        if is_wide {
            each_entry!(bottom, |i, j| bottom.set(i, j, Num::of(0.0)));
            substitute(cx, false, false, r.t(), top);
            apply(cx, false, tall.conj(), taus.conj(), b);
        } else {
            apply(cx, true, tall, taus, b);
            substitute(cx, true, false, r, top);
        }
        cx.check_finite(b);
    })
}
