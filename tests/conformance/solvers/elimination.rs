//! LU, inverses, Cholesky and triangular matrices, by their residuals.

use teamblas::{C64, Cause, Diagonal, Executor, Result, Side, Transpose, Triangle};

use super::case::{Case, Kind};
use super::lapack;
use super::matrix::Mat;
use crate::number::Number;

type Expected = Option<(Cause, Option<usize>)>;

pub fn singular<T: Number>(
    case: &Case<T, impl Executor>,
    item: usize,
    [rows, cols]: [usize; 2],
) -> Expected {
    let is_singular = case.kind(item) == Kind::Singular && cols / 2 < rows.min(cols);
    case.non_finite(item, [rows, cols]).or(is_singular.then_some((Cause::Singular, Some(cols / 2))))
}

/// `L U - P A`.
pub fn lu_residual(a: &Mat, factors: &Mat, pivots: &[usize]) -> Mat {
    let (k, mut order) = (a.rows.min(a.cols), Vec::from_iter(0..a.rows));
    pivots.iter().enumerate().for_each(|(k, &row)| order.swap(k, row));
    let lower = factors.corner(a.rows, k).triangle(Triangle::Lower, Diagonal::Unit, 0.0);
    &lower * &factors.corner(k, a.cols).triangle(Triangle::Upper, Diagonal::Stored, 0.0)
        - &a.map(|i, j, _| a[(order[i], j)])
}

#[track_caller]
pub fn assert_solves<T: Number>(
    case: &Case<T, impl Executor>,
    item: usize,
    a: &Mat,
    x: &Mat,
    b: &Mat,
) {
    case.assert_small(item, a * x - b, a.norm() * x.norm());
}

pub fn lu<T: Number>(case: &Case<T, impl Executor>) -> Result<()> {
    let (a, [m, n]) = (case.matrices(case.sides), case.sides);
    let (mut factors, mut pivots) = (case.batch::<T>(&a), case.output::<u32>(m.min(n), 1));
    case.survivors(teamblas::lu(case.exec, factors.view_mut(), pivots.view_mut())?, |item| {
        singular(case, item, case.sides)
    })?;
    let (factors, pivots) = (factors.items(), pivots.items());
    for item in case.items().filter(|&item| case.kind(item) != Kind::NonFinite) {
        let rows = pivots[item].indices();
        case.assert_small(item, lu_residual(&a[item], &factors[item], &rows), a[item].norm());
        assert!(
            factors[item]
                .triangle(Triangle::Lower, Diagonal::Unit, 0.0)
                .data
                .iter()
                .all(|x| x.norm() < 1.42),
            "{case}"
        );
        // Single precision may see two pivots in the other order.
        if let Some(lapack) = lapack::load()
            .ok()
            .filter(|_| T::EPSILON < 1e-10 && case.kind(item) != Kind::NearlySingular)
        {
            assert_eq!(
                (rows, singular(case, item, case.sides).and_then(|(_, at)| at)),
                lapack.lu(&a[item]),
                "{case}"
            );
        }
    }
    Ok(())
}

pub fn solve<T: Number>(case: &Case<T, impl Executor>) -> Result<()> {
    let (n, (.., transpose)) = (case.n, case.options());
    let (a, b) = (case.matrices([n, n]), case.each(|_| case.random(n, case.cols.max(1))));
    let (mut factors, mut pivots, mut x) =
        (case.batch::<T>(&a), case.output::<u32>(n, 1), case.batch::<T>(&b));
    let status = teamblas::solve(case.exec, factors.view_mut(), pivots.view_mut(), x.view_mut())?;
    let (good, x) = (case.survivors(status, |item| singular(case, item, [n, n]))?, x.items());
    good.iter().for_each(|&item| assert_solves(case, item, &a[item], &x[item], &b[item]));

    let mut x = case.batch::<T>(&b);
    let status =
        teamblas::lu_solve(case.exec, transpose, factors.view(), pivots.view(), x.view_mut())?;
    let (failures, x) = (status.failures()?, x.items());
    assert!(
        failures
            .iter()
            .map(|failure| failure.item())
            .eq(case.items().filter(|item| !good.contains(item))),
        "{case}"
    );
    good.iter()
        .for_each(|&item| assert_solves(case, item, &a[item].form(transpose), &x[item], &b[item]));

    let Some(&one) = good.first() else { return Ok(()) };
    let (factors, pivots, mut x) = (
        case.shared::<T>(&factors.items()[one]),
        case.shared::<u32>(&pivots.items()[one]),
        case.batch::<T>(&b),
    );
    teamblas::lu_solve(case.exec, Transpose::No, factors.view(), pivots.view(), x.view_mut())?
        .check()?;
    x.items().iter().zip(&b).for_each(|(x, b)| assert_solves(case, one, &a[one], x, b));
    Ok(())
}

/// Its diagonal outweighs the rest of each row and column.
fn dominant<T: Number>(case: &Case<T, impl Executor>) -> Mat {
    case.random(case.n, case.n)
        .map(|i, j, x| if i == j { x + 2.0 * case.n as f64 + 1.0 } else { x })
}

pub fn no_pivoting<T: Number>(case: &Case<T, impl Executor>) -> Result<()> {
    let (a, b, (.., transpose)) = (
        case.each(|_| dominant(case)),
        case.each(|_| case.random(case.n, case.cols)),
        case.options(),
    );
    let (mut factors, mut x) = (case.batch::<T>(&a), case.batch::<T>(&b));
    teamblas::lu_no_pivoting(case.exec, factors.view_mut())?.check()?;
    teamblas::lu_solve_no_pivoting(case.exec, transpose, factors.view(), x.view_mut())?.check()?;
    for ((item, factors), x) in factors.items().iter().enumerate().zip(x.items()) {
        case.assert_small(item, lu_residual(&a[item], factors, &[]), a[item].norm());
        assert_solves(case, item, &a[item].form(transpose), &x, &b[item]);
    }
    Ok(())
}

pub fn invert<T: Number>(case: &Case<T, impl Executor>) -> Result<()> {
    let (n, a) = (case.n, case.matrices([case.n; 2]));
    let mut inverses = case.batch::<T>(&a);
    let (status, x) = (teamblas::invert(case.exec, inverses.view_mut())?, inverses.items());
    for item in case.survivors(status, |item| singular(case, item, [n, n]))? {
        case.assert_small(
            item,
            &x[item] * &a[item] - &Mat::identity(n, n),
            a[item].norm() * x[item].norm(),
        );
    }
    Ok(())
}

/// The determinant of `P L U` is known from its factors.
pub fn determinant<T: Number>(case: &Case<T, impl Executor>) -> Result<()> {
    let n = case.n;
    let triangle = |which, diagonal| {
        dominant(case).times(1.0 / (2 * n + 1) as f64).triangle(which, diagonal, 0.0)
    };
    let upper = case.each(|_| triangle(Triangle::Upper, Diagonal::Stored));
    let a = case.each(|item| {
        let product = &triangle(Triangle::Lower, Diagonal::Unit) * &upper[item];
        product.map(|i, j, _| product[((i + 1) % n, j)])
    });
    let (mut given, mut alone, mut with_inverse) =
        (case.batch::<T>(&a), case.output::<T>(1, 1), case.output::<T>(1, 1));
    teamblas::determinant(case.exec, given.view().conj(), alone.view_mut())?.check()?;
    assert_eq!(given.items(), a);
    teamblas::invert_with_determinant(case.exec, given.view_mut(), with_inverse.view_mut())?
        .check()?;
    for ((item, alone), with_inverse) in
        alone.items().into_iter().enumerate().zip(with_inverse.items())
    {
        let sign = if n > 0 && n.is_multiple_of(2) { -1.0 } else { 1.0 };
        let expected =
            Mat::from_fn(1, 1, |_, _| (0..n).map(|k| upper[item][(k, k)]).product::<C64>() * sign);
        case.assert_small(item, alone.adjoint() - &expected, expected.norm());
        case.assert_small(item, with_inverse - &expected, expected.norm());
    }
    Ok(())
}

pub fn cholesky<T: Number>(case: &Case<T, impl Executor>) -> Result<()> {
    let (n, (_, triangle, ..), roots) = (case.n, case.options(), case.matrices([case.n; 2]));
    let a =
        case.each(|item| {
            let root = roots[item].times(match case.kind(item) {
                Kind::Huge => case.huge().powf(-0.5),
                Kind::Tiny => case.huge().sqrt(),
                _ => 1.0,
            });
            let gram = &root.adjoint() * &root;
            gram.map(|i, j, x| {
                if i == j { C64::from(x.re * (1.0 + 100.0 * n as f64 * T::EPSILON)) } else { x }
            })
        });
    let expected = |item| {
        singular(case, item, [n, n])
            .map(|(cause, at)| (if at.is_some() { Cause::Indefinite } else { cause }, at))
    };
    let b = case.each(|_| case.random(n, case.cols));
    let (mut factors, mut x) = (
        case.batch::<T>(&case.each(|item| a[item].triangle(triangle, Diagonal::Stored, f64::NAN))),
        case.batch::<T>(&b),
    );
    let good =
        case.survivors(teamblas::cholesky(case.exec, triangle, factors.view_mut())?, expected)?;
    let failures =
        teamblas::cholesky_solve(case.exec, triangle, factors.view(), x.view_mut())?.failures()?;
    assert!(failures.iter().all(|failure| !good.contains(&failure.item())), "{case}");
    let (factors, x) = (factors.items(), x.items());
    for item in good {
        assert_eq!(
            factors[item].data.iter().filter(|x| x.is_nan()).count(),
            n * n.saturating_sub(1) / 2,
            "{case}"
        );
        let factor = factors[item].triangle(triangle, Diagonal::Stored, 0.0);
        let lower = if triangle == Triangle::Lower { factor } else { factor.adjoint() };
        case.assert_small(item, &lower * &lower.adjoint() - &a[item], a[item].norm());
        assert_solves(case, item, &a[item], &x[item], &b[item]);
    }
    for (item, lapack) in case
        .items()
        .filter(|&item| case.kind(item) != Kind::NonFinite)
        .filter_map(|item| Some((item, lapack::load().ok()?)))
    {
        assert_eq!(expected(item).and_then(|(_, at)| at), lapack.cholesky(&a[item]));
    }
    Ok(())
}

pub fn triangular<T: Number>(case: &Case<T, impl Executor>) -> Result<()> {
    let (n, (side, triangle, diagonal, transpose)) = (case.n, case.options());
    let alpha = T::of(case.choice(&[C64::ONE, C64::new(-0.5, 2.0)]));
    let a = case.each(|_| dominant(case).times(0.25 / n.max(1) as f64));
    let b = case.each(|_| {
        if side == Side::Left { case.random(n, case.cols) } else { case.random(case.cols, n) }
    });
    let stored = case.batch::<T>(
        &case.each(|item| a[item].triangle(triangle, Diagonal::Stored, f64::NAN).form(transpose)),
    );
    let view = match transpose {
        Transpose::No => stored.view(),
        Transpose::Yes => stored.view().t(),
        Transpose::Conjugate => stored.view().adjoint(),
    };
    let (mut x, mut product) = (case.batch::<T>(&b), case.batch::<T>(&b));
    teamblas::trsm(case.exec, side, triangle, diagonal, alpha, view, x.view_mut())?.check()?;
    teamblas::trmm(case.exec, side, triangle, diagonal, alpha, view, product.view_mut())?;
    for ((item, x), product) in x.items().iter().enumerate().zip(product.items()) {
        let (a, b) = (a[item].triangle(triangle, diagonal, 0.0), b[item].times(alpha.to_c64()));
        case.assert_small(item, a.acting_on(side, x) - &b, a.norm() * x.norm());
        case.assert_small(item, a.acting_on(side, &b) - &product, a.norm() * b.norm());
    }
    Ok(())
}
