//! Least squares by QR, with the test of rank that `backend/cpu/routines/dense/rank.rs` explains.

use super::matrix::{Failures, Matrix};
use super::orthogonal::{apply, factor, sum_of_squares};
use super::triangular::substitute;
use crate::descriptor::Cause;
use crate::ir::builder::{Mask, Real};
use crate::ir::number::Number;

/// The factor that takes numbers near either end of the range away from it.
fn into_range<'b>(numbers: &[Number<'b>]) -> Real<'b> {
    let unit = Number::largest(numbers).unit();
    let moderate =
        unit.at_least(unit.builder.power(-64, -512)).at_most(unit.builder.power(103, 970));
    unit.is_finite().select(moderate / unit, unit.of(1.0))
}

/// A wide A is factorised as its transpose, and gives the solution of least norm. Only the solution's rows of B are kept.
pub(super) fn solve<'b>(a: &Matrix<'b>, b: &mut Matrix<'b>, failures: &mut Failures<'b>) {
    let (is_wide, n) = (a.rows < a.cols, a.rows.min(a.cols));
    let (a_factor, b_factor) = (into_range(&a.entries), into_range(&b.entries[..a.rows * b.cols]));
    let mut tall = if is_wide { a.t() } else { a.clone() }.map(|entry| entry.times(a_factor));
    let mut taus = Matrix::from_fn(n, 1, |_, _| a[(0, 0)]);
    factor(&mut tall, &mut taus, failures);
    check_rank(&tall, failures);

    let r = Matrix::from_fn(n, n, |i, j| tall[(i, j)]);
    *b = b.map(|entry| entry.times(b_factor));
    if is_wide {
        substitute(false, false, &r.t(), b);
        apply(false, &tall.map(Number::conj), &taus.map(Number::conj), b);
    } else {
        apply(true, &tall, &taus, b);
        substitute(true, false, &r, b);
    }
    *b = b.map(|entry| entry.times(a_factor / b_factor));
    failures.require_finite(&b.entries[..a.cols * b.cols]);
}

fn check_rank<'b>(factors: &Matrix<'b>, failures: &mut Failures<'b>) {
    let builder = factors[(0, 0)].re.builder;
    let tolerance =
        builder.epsilon() * (4.0 + (factors.cols as f64).sqrt() + factors.rows as f64 / 4.0);
    // Nearly always, a bound on the terms that ignores their signs is enough.
    let mut growths = Vec::<Real>::new();
    for k in 0..factors.cols {
        let above = growths.iter().enumerate().fold(builder.constant(0.0), |sum, (j, &growth)| {
            sum.plus(growth, factors[(j, k)].abs1())
        });
        growths.push(above / factors[(k, k)].abs1() + 2.0);
    }
    let is_clear = growths
        .iter()
        .map(|growth| growth.less(growth.of(0.5 / tolerance)))
        .reduce(|all, own| all & own);
    let (is_unclear, mut own) = (!is_clear.expect("there is a column"), Failures::new(builder));
    let code = builder.only_where(is_unclear, || {
        (0..factors.cols).for_each(|k| {
            own.fail_if(is_dependent(factors, k, tolerance), Cause::RankDeficient, k)
        });
        own.code()
    });
    failures.follow_branch(is_unclear, code);
}

/// Whether what is left of column `k` is within the rounding error of its combination of those before it.
fn is_dependent<'b>(factors: &Matrix<'b>, k: usize, tolerance: f64) -> Mask<'b> {
    let zero = factors[(0, 0)].of(0.0);
    // The entries of R, with each column scaled to length 1.
    let r = |i: usize, j: usize| {
        let column = &factors.column(j)[..=j];
        let down = zero.re.of(1.0) / Number::largest(column).unit();
        let length = sum_of_squares(column.iter().map(|entry| entry.times(down)), zero.re).sqrt();
        factors[(i, j)].map(|part| part * down / length)
    };
    let (mut terms, mut sizes, mut squares, mut below) =
        (vec![zero; k + 1], vec![zero.re; k + 1], zero.re, zero.re);
    for j in (0..=k).rev() {
        let term = if j == k { zero.of(1.0) } else { terms[j].map(|part| part / r(j, j).re) };
        for (i, part) in (0..j).map(|i| (i, r(i, j) * term)) {
            (terms[i], sizes[i]) = (terms[i] - part, sizes[i] + part.abs1());
        }
        (squares, below) =
            (squares + term.abs2(), (below + sizes[j]).plus(r(j, j).re.abs(), term.abs1()));
        sizes[j] = below;
    }
    // This bounds what the reflections carried from each row to the last.
    for step in 0..=k {
        let mut reach = zero.re;
        for i in (step + 1..factors.rows).rev() {
            reach = (reach + factors[(i, step)].abs1()).at_most(reach.of(1.0));
            if i <= k {
                sizes[i] = sizes[i].at_least(reach * sizes[step]);
            }
        }
    }
    let left = r(k, k).abs1();
    !((squares.sqrt() * tolerance).less(left) | (sizes[k] * (4.0 * tolerance)).less(left))
}
