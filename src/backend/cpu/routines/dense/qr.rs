//! Householder QR in LAPACK's form, products with Q, and least squares.

use super::matrix::{Matrix, each_entry};
use super::number::{Num, Re, compiled};
use super::range::{bring_into_range, largest, rescale};
use super::sums::dot;
use super::triangular::substitute;
use super::{Context, rank};
use crate::backend::cpu::simd::Arithmetic;

/// The columns that are reflected at a time.
const PANEL: usize = 16;

/// The most rows of one running sum. Longer columns are summed pairwise, so that the error of a reflection
/// does not grow with their length. `LEAF_ROWS` in `kernels-cuda/rank.cuh` mirrors it.
pub(super) const LEAF_ROWS: usize = 64;

/// `sums -= row * a`, where `sums` starts as zeros.
fn subtract_pairwise<V: Arithmetic, const P: usize>(
    cx: &Context,
    sums: Matrix<V, P>,
    row: Matrix<V, P>,
    a: Matrix<V, P>,
) {
    if a.rows() <= LEAF_ROWS {
        return sums.subtract_product(cx.kernels, row, a);
    }
    compiled!(V, {
        let (cut, mut space) = ((a.rows() / 2).next_multiple_of(LEAF_ROWS), [Num::of(0.0); PANEL]);
        let ([left, right], [top, bottom]) = (row.t().split(cut), a.split(cut));
        let others = Matrix::row_of(&mut space[..sums.cols()]);
        subtract_pairwise(cx, sums, left.t(), top);
        subtract_pairwise(cx, others, right.t(), bottom);
        each_entry!(sums, |i, j| sums.set(i, j, sums.get(i, j) + others.get(i, j)));
    })
}

/// `c = (I - tau v v') c`, where v is 1 and then `tail`.
pub(super) fn reflect<V: Arithmetic, const P: usize>(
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
            subtract_pairwise(cx, weights, tail.t().conj(), rest);
            for j in 0..width {
                weights.set(0, j, tau * (top.get(0, j) - weights.get(0, j)));
                top.set(0, j, top.get(0, j) - weights.get(0, j));
            }
            rest.subtract_product(cx.kernels, tail, weights);
        }
    })
}

/// Makes `tail` that of the reflector which clears it below `head`. Returns what `head` then becomes, and tau.
#[inline(always)]
pub(super) fn reflector<V: Arithmetic, const P: usize>(
    head: Num<V, P>,
    tail: Matrix<V, P>,
) -> (Num<V, P>, Num<V, P>) {
    // In units of the column's size, since the remains of a dependent column can be subnormal.
    let tail_size = largest(tail);
    let scale = tail_size.max(head.larger_part()).scale();
    let down = scale.reciprocal();
    rescale(tail, down);
    let (alpha, rest) = (head.times(down), dot(None, tail.conj(), tail).re());
    let beta = -(alpha.abs2() + rest).sqrt().times_sign_of(alpha.re());
    // A tail whose squares underflow still counts, since its rows may be that small throughout.
    let is_done = tail_size.is_zero() & alpha.im().is_zero();
    let tau = is_done.select(Num::of(0.0), (Num::real(beta) - alpha).times(beta.reciprocal()));
    let inverse = is_done.select(Num::of(0.0), (alpha - Num::real(beta)).reciprocal());
    each_entry!(tail, |i, j| tail.set(i, j, tail.get(i, j) * inverse));
    (is_done.select(head, Num::real(beta * scale)), tau)
}

/// Takes step `k` of a factorisation, and returns its tau.
#[inline(always)]
pub(super) fn reduce_column<V: Arithmetic, const P: usize>(
    cx: &Context,
    a: Matrix<V, P>,
    k: usize,
) -> Num<V, P> {
    let tail = a.from(k + 1, k).column(0);
    let (head, tau) = reflector(a.get(k, k), tail);
    a.set(k, k, head);
    reflect(cx, tail, tau.conj(), a.from(k, k + 1));
    tau
}

pub(super) fn factor<V: Arithmetic, const P: usize>(
    cx: &Context,
    a: Matrix<V, P>,
    taus: Matrix<V, P>,
) {
    compiled!(V, {
        for k in 0..taus.rows() {
            taus.set(k, 0, reduce_column(cx, a, k));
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

/// A wide A is factorised as its transpose, and gives the solution of least norm. `taus` and `reals` are workspace.
pub(super) fn least_squares<V: Arithmetic, const P: usize>(
    cx: &Context,
    a: Matrix<V, P>,
    b: Matrix<V, P>,
    taus: Matrix<V, P>,
    reals: Matrix<V, 1>,
) {
    compiled!(V, {
        let is_wide = a.rows() < a.cols();
        let tall = if is_wide { a.t() } else { a };
        let ([r, _], [top, bottom]) = (tall.split(tall.cols()), b.split(tall.cols()));
        let (a_factor, b_factor) = (bring_into_range(a), bring_into_range(b.split(a.rows())[0]));
        factor(cx, tall, taus);
        if is_wide {
            each_entry!(bottom, |i, j| bottom.set(i, j, Num::of(0.0)));
            substitute(cx, false, false, r.t(), top);
            apply(cx, false, tall.conj(), taus.conj(), b);
        } else {
            apply(cx, true, tall, taus, b);
            substitute(cx, true, false, r, top);
        }
        if !(a_factor.equal(Re::of(1.0)) & b_factor.equal(Re::of(1.0))).all() {
            let [solution, residual] = b.split(a.cols());
            rescale(solution, a_factor / b_factor);
            rescale(residual, b_factor.reciprocal());
        }
        rank::check(cx, tall, taus, reals);
        cx.check_finite(b);
    })
}
