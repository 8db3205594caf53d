//! Triangular solves and products, and Cholesky.

use super::matrix::{Failures, Matrix};
use crate::descriptor::Cause;
use crate::ir::number::Number;

/// The columns of row `i` that lie strictly within a triangle of order `n`.
fn beside_diagonal(upper: bool, i: usize, n: usize) -> std::ops::Range<usize> {
    if upper { i + 1..n } else { 0..i }
}

/// `b = a \ b`, with no checks.
pub(super) fn substitute<'b>(upper: bool, unit: bool, a: &Matrix<'b>, b: &mut Matrix<'b>) {
    for j in 0..b.cols {
        for i in (0..a.rows).map(|step| if upper { a.rows - 1 - step } else { step }) {
            let rest = beside_diagonal(upper, i, a.rows)
                .fold(b[(i, j)], |rest, k| rest.minus(a[(i, k)], b[(k, j)]));
            b[(i, j)] = if unit { rest } else { rest / a[(i, i)] };
        }
    }
}

pub(super) fn check_diagonal<'b>(a: &Matrix<'b>, failures: &mut Failures<'b>) {
    for k in 0..a.rows {
        failures.fail_if(a[(k, k)].is_zero(), Cause::Singular, k);
        failures.require(a[(k, k)].is_finite(), Cause::NonFinite, 0);
    }
}

pub(super) fn solve<'b>(
    upper: bool,
    unit: bool,
    a: &Matrix<'b>,
    b: &mut Matrix<'b>,
    failures: &mut Failures<'b>,
) {
    if !unit {
        check_diagonal(a, failures);
    }
    substitute(upper, unit, a, b);
    failures.require_finite(&b.entries);
}

pub(super) fn multiply<'b>(upper: bool, unit: bool, a: &Matrix<'b>, b: &mut Matrix<'b>) {
    *b = Matrix::from_fn(b.rows, b.cols, |i, j| {
        let own = if unit { b[(i, j)] } else { a[(i, i)] * b[(i, j)] };
        beside_diagonal(upper, i, a.rows).fold(own, |sum, k| sum.plus(a[(i, k)], b[(k, j)]))
    });
}

pub(super) fn cholesky<'b>(a: &mut Matrix<'b>, failures: &mut Failures<'b>) {
    for k in 0..a.rows {
        let pivot = a[(k, k)].re;
        failures.require(pivot.is_finite(), Cause::NonFinite, 0);
        failures.require(pivot.of(0.0).less(pivot), Cause::Indefinite, k);
        a[(k, k)] = pivot.sqrt().into();
        for i in k + 1..a.rows {
            a[(i, k)] = a[(i, k)].map(|part| part / pivot.sqrt());
            (k + 1..=i).for_each(|j| a[(i, j)] = a[(i, j)].minus(a[(i, k)], a[(j, k)].conj()));
        }
    }
}

pub(super) fn cholesky_solve<'b>(
    lower: &Matrix<'b>,
    b: &mut Matrix<'b>,
    failures: &mut Failures<'b>,
) {
    check_diagonal(lower, failures);
    substitute(false, false, lower, b);
    substitute(true, false, &lower.t().map(Number::conj), b);
    failures.require_finite(&b.entries);
}

/// Adds `A Aᵀ` or `A Aᴴ` to the lower triangle of `c`.
pub(super) fn add_gram<'b>(hermitian: bool, a: &Matrix<'b>, c: &mut Matrix<'b>) {
    let gram = a.times(&if hermitian { a.t().map(Number::conj) } else { a.t() });
    for (i, j) in c.indices().filter(|(i, j)| i >= j) {
        let sum = c[(i, j)] + gram[(i, j)];
        c[(i, j)] = if hermitian && i == j { sum.re.into() } else { sum };
    }
}
