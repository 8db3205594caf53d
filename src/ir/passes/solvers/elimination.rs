//! LU, and the solves, inverses and determinants that come of it. Up to 3 x 3 the last two try cofactors first.

use super::matrix::{Failures, Matrix};
use super::triangular::{check_diagonal, substitute};
use crate::descriptor::Cause;
use crate::ir::builder::{Mask, Real};
use crate::ir::maths::Function;
use crate::ir::number::Number;

/// The items in which two rows change places, and those rows.
type Exchange<'b> = (Mask<'b>, usize, usize);

/// Leaves the factors in `a`. Returns the exchanges of rows in order; an item makes at most one for each pivot.
fn eliminate<'b>(
    a: &mut Matrix<'b>,
    has_pivots: bool,
    failures: &mut Failures<'b>,
) -> Vec<Exchange<'b>> {
    let (steps, mut exchanges) = (a.rows.min(a.cols), Vec::new());
    for k in 0..steps {
        if has_pivots {
            let (mut largest, mut best) = (a[(k, k)].abs1(), a[(k, k)].re.of(k as f64));
            for i in k + 1..a.rows {
                let size = a[(i, k)].abs1();
                (best, largest) =
                    (largest.less(size).select(best.of(i as f64), best), largest.at_least(size));
            }
            for i in k + 1..a.rows {
                let is_chosen = best.equal(best.of(i as f64));
                a.exchange_rows(is_chosen, k, i);
                exchanges.push((is_chosen, k, i));
            }
        }
        let pivot = a[(k, k)].of(1.0).when(a[(k, k)].is_zero(), a[(k, k)]);
        for i in k + 1..a.rows {
            a[(i, k)] = a[(i, k)] / pivot;
            (k + 1..a.cols).for_each(|j| a[(i, j)] = a[(i, j)].minus(a[(i, k)], a[(k, j)]));
        }
    }
    // An entry that is not finite spreads down and to the right, so it reaches a pivot or the last corner.
    let is_watched = |&(i, j): &(usize, usize)| i == j || i.min(j) + 1 >= steps;
    failures.require_finite(&Vec::from_iter(a.indices().filter(is_watched).map(|at| a[at])));
    (0..steps).for_each(|k| failures.fail_if(a[(k, k)].is_zero(), Cause::Singular, k));
    exchanges
}

fn solve_with<'b>(
    transposed: bool,
    factors: &Matrix<'b>,
    exchanges: &[Exchange<'b>],
    b: &mut Matrix<'b>,
) {
    if transposed {
        substitute(false, false, &factors.t(), b);
        substitute(true, true, &factors.t(), b);
        exchanges.iter().rev().for_each(|&(mask, k, i)| b.exchange_rows(mask, k, i));
    } else {
        exchanges.iter().for_each(|&(mask, k, i)| b.exchange_rows(mask, k, i));
        substitute(false, true, factors, b);
        substitute(true, false, factors, b);
    }
}

pub(super) fn factor<'b>(a: &mut Matrix<'b>, pivots: &mut Matrix<'b>, failures: &mut Failures<'b>) {
    let exchanges = eliminate(a, pivots.rows > 0, failures);
    (0..pivots.rows).for_each(|k| pivots[(k, 0)] = a[(0, 0)].of(k as f64));
    for (mask, k, i) in exchanges {
        pivots[(k, 0)].re = mask.select(a[(0, 0)].re.of(i as f64), pivots[(k, 0)].re);
    }
}

pub(super) fn solve_from_factors<'b>(
    transposed: bool,
    factors: &Matrix<'b>,
    pivots: &Matrix<'b>,
    b: &mut Matrix<'b>,
    failures: &mut Failures<'b>,
) {
    let mut exchanges = Vec::new();
    for (k, pivot) in pivots.entries.iter().enumerate() {
        let names = |i: usize| pivot.re.equal(pivot.re.of(i as f64));
        failures.require((1..b.rows).fold(names(0), |any, i| any | names(i)), Cause::BadPivot, k);
        exchanges.extend((0..b.rows).filter(|&i| i != k).map(|i| (names(i), k, i)));
    }
    check_diagonal(factors, failures);
    solve_with(transposed, factors, &exchanges, b);
    failures.require_finite(&b.entries);
}

pub(super) fn solve<'b>(a: &mut Matrix<'b>, b: &mut Matrix<'b>, failures: &mut Failures<'b>) {
    let exchanges = eliminate(a, true, failures);
    solve_with(false, a, &exchanges, b);
    failures.require_finite(&b.entries);
}

/// The inverse and the determinant.
fn by_elimination<'b>(a: &Matrix<'b>, failures: &mut Failures<'b>) -> (Matrix<'b>, Number<'b>) {
    let (mut factors, any) = (a.clone(), a[(0, 0)]);
    let exchanges = eliminate(&mut factors, true, failures);
    // Solving with the transpose makes the same residual small as LAPACK does: that on the left.
    let mut inverse = Matrix::from_fn(a.rows, a.cols, |i, j| any.of(f64::from(i == j)));
    solve_with(true, &factors, &exchanges, &mut inverse);
    failures.require_finite(&inverse.entries);

    let (product, exponent) = product_of_pivots(&factors);
    let most = any.re.builder.by_precision(250.0, 2040.0);
    let exponent = exponent.at_least(exponent.of(-most)).at_most(exponent.of(most));
    (inverse.t(), signed(product, &exchanges).map(|part| part.scaled(exponent)))
}

/// As a number and an exponent of two, which are kept apart so that neither can leave the range.
fn product_of_pivots<'b>(factors: &Matrix<'b>) -> (Number<'b>, Real<'b>) {
    let (mut product, mut exponent) = (factors[(0, 0)].of(1.0), factors[(0, 0)].re.of(0.0));
    for pivot in (0..factors.rows).map(|k| factors[(k, k)]) {
        let [_, own] = pivot.larger_part().split();
        (product, exponent) = (product * pivot.map(|part| part.scaled(-own)), exponent + own);
    }
    (product, exponent)
}

fn signed<'b>(product: Number<'b>, exchanges: &[Exchange<'b>]) -> Number<'b> {
    exchanges.iter().fold(product, |product, &(mask, ..)| (-product).when(mask, product))
}

/// The same for an order of 2 or 3, and the items for which they are accurate: those in which the terms of the
/// determinant do not cancel, and no product can leave the range.
fn by_cofactors<'b>(a: &Matrix<'b>) -> (Matrix<'b>, Number<'b>, Mask<'b>) {
    let (n, any) = (a.rows, a[(0, 0)]);
    // Each cofactor is the difference of two terms.
    let terms = |i: usize, j: usize| match n {
        2 if i == j => [a[(1 - i, 1 - j)], any.of(0.0)],
        2 => [any.of(0.0), a[(1 - i, 1 - j)]],
        _ => [[1, 2], [2, 1]]
            .map(|[x, y]| a[((i + 1) % 3, (j + x) % 3)] * a[((i + 2) % 3, (j + y) % 3)]),
    };
    let cofactors = Matrix::from_fn(n, n, |i, j| terms(i, j)[0] - terms(i, j)[1]);
    let safe = any.re.builder.by_precision(1e9_f64, 1.8e75);
    let (mut determinant, mut bound) =
        (a[(0, 0)] * cofactors[(0, 0)], any.re.of(1.0 / (safe * safe)));
    (1..n).for_each(|j| determinant = determinant.plus(a[(0, j)], cofactors[(0, j)]));
    (0..n).for_each(|j| {
        bound = bound.plus(a[(0, j)].abs1(), terms(0, j)[0].abs1() + terms(0, j)[1].abs1())
    });
    let size = a.entries[1..].iter().fold(any.abs1(), |size, entry| size + entry.abs1());
    let are_accurate = size.less(size.of(safe)) & bound.less(determinant.abs1() * 32.0);
    let reciprocal = any.of(1.0) / determinant;
    (cofactors.t().map(|cofactor| cofactor * reciprocal), determinant, are_accurate)
}

fn inverse_and_determinant<'b>(
    a: &Matrix<'b>,
    failures: &mut Failures<'b>,
) -> (Matrix<'b>, Number<'b>) {
    if !(2..=3).contains(&a.rows) {
        return by_elimination(a, failures);
    }
    let (builder, (inverse, determinant, are_accurate)) = (a[(0, 0)].re.builder, by_cofactors(a));
    let (is_hard, mut own) = (!are_accurate, Failures::new(builder));
    let (careful, code) = builder.only_where(is_hard, || (by_elimination(a, &mut own), own.code()));
    failures.follow_branch(is_hard, code);
    (careful.0.when(is_hard, &inverse), careful.1.when(is_hard, determinant))
}

pub(super) fn invert<'b>(a: &mut Matrix<'b>, result: &mut Matrix<'b>, failures: &mut Failures<'b>) {
    let (inverse, determinant) = inverse_and_determinant(a, failures);
    *a = inverse;
    result.entries.fill(determinant);
    failures.require_finite(&result.entries);
}

pub(super) fn determinant<'b>(
    a: &Matrix<'b>,
    result: &mut Matrix<'b>,
    failures: &mut Failures<'b>,
) {
    // A singular item is no failure here.
    result[(0, 0)] = inverse_and_determinant(a, &mut Failures::new(a[(0, 0)].re.builder)).1;
    failures.require_finite(&result.entries);
}

pub(super) fn log_determinant<'b>(
    a: &Matrix<'b>,
    [sign, logarithm]: [&mut Matrix<'b>; 2],
    failures: &mut Failures<'b>,
) {
    let (builder, mut factors) = (a[(0, 0)].re.builder, a.clone());
    // A singular item is no failure here.
    let exchanges = eliminate(&mut factors, true, &mut Failures::new(builder));
    let (product, exponent) = product_of_pivots(&factors);
    let (size, ln_2) = (product.modulus(), builder.constant(std::f64::consts::LN_2));
    sign[(0, 0)] = product
        .of(0.0)
        .when(product.is_zero(), signed(product, &exchanges).map(|part| part / size));
    logarithm[(0, 0)] = Function::Ln.formula(size).plus(exponent, ln_2).into();
    failures.require_finite(&sign.entries);
}
