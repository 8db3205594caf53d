//! Householder QR in LAPACK's form, products with Q, and norms.

use super::matrix::{Failures, Matrix};
use crate::ir::builder::Real;
use crate::ir::number::Number;

pub(super) fn sum_of_squares<'b>(
    numbers: impl Iterator<Item = Number<'b>>,
    zero: Real<'b>,
) -> Real<'b> {
    numbers.flat_map(Number::parts).fold(zero, |sum, part| sum.plus(part, part))
}

/// Applies reflector `k` to the columns of `c` from `first` on.
fn reflect<'b>(
    reflectors: &Matrix<'b>,
    k: usize,
    tau: Number<'b>,
    c: &mut Matrix<'b>,
    first: usize,
) {
    for j in first..c.cols {
        let along = (k + 1..c.rows)
            .fold(c[(k, j)], |sum, i| sum.plus(reflectors[(i, k)].conj(), c[(i, j)]));
        let weight = tau * along;
        c[(k, j)] = c[(k, j)] - weight;
        (k + 1..c.rows).for_each(|i| c[(i, j)] = c[(i, j)].minus(reflectors[(i, k)], weight));
    }
}

pub(super) fn factor<'b>(a: &mut Matrix<'b>, taus: &mut Matrix<'b>, failures: &mut Failures<'b>) {
    let (zero, one) = (a[(0, 0)].of(0.0), a[(0, 0)].of(1.0));
    for k in 0..taus.rows {
        // In units of the column's size, since the remains of a dependent column can be subnormal.
        let tail_size =
            (k + 1..a.rows).fold(zero.re, |size, i| size.at_least(a[(i, k)].larger_part()));
        let unit = tail_size.at_least(a[(k, k)].larger_part()).unit();
        let column = Vec::from_iter((k..a.rows).map(|i| a[(i, k)].times(one.re / unit)));
        let alpha = column[0];
        let beta = -sum_of_squares(column.iter().copied(), zero.re).sqrt().times_sign_of(alpha.re);
        let is_done = alpha.im.map_or(tail_size.is_zero(), |im| tail_size.is_zero() & im.is_zero());
        let inverse = zero.when(is_done, one / (alpha - beta.into()));
        (k + 1..a.rows).for_each(|i| a[(i, k)] = column[i - k] * inverse);
        a[(k, k)] = a[(k, k)].when(is_done, (beta * unit).into());
        taus[(k, 0)] = zero.when(is_done, (Number::from(beta) - alpha).map(|part| part / beta));
        reflect(&a.clone(), k, taus[(k, 0)].conj(), a, k + 1);
    }
    failures.require_finite(&a.entries);
}

/// `c = Q c`, or `Q' c`.
pub(super) fn apply<'b>(
    adjoint: bool,
    reflectors: &Matrix<'b>,
    taus: &Matrix<'b>,
    c: &mut Matrix<'b>,
) {
    for step in 0..taus.rows {
        let k = if adjoint { step } else { taus.rows - 1 - step };
        reflect(reflectors, k, if adjoint { taus[(k, 0)].conj() } else { taus[(k, 0)] }, c, 0);
    }
}

/// Where the squares overflow or underflow, it sums them again with the entries scaled.
pub(super) fn norm<'b>(x: &[Number<'b>]) -> Real<'b> {
    let (builder, zero) = (x[0].re.builder, x[0].re.of(0.0));
    let plain = sum_of_squares(x.iter().copied(), zero);
    let is_small = plain.less(builder.power(-100, -900));
    let is_hard = is_small | !plain.is_finite();
    let careful = builder.only_where(is_hard, || {
        let factor = is_small.select(builder.power(100, 600), builder.power(-70, -540));
        sum_of_squares(x.iter().map(|entry| entry.times(factor)), zero).sqrt() / factor
    });
    is_hard.select(careful, plain.sqrt())
}
