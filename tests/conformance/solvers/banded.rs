//! Banded, tridiagonal and block-tridiagonal matrices, by their residuals.

use teamblas::{C64, Cause, Executor, Result, Triangle};

use super::case::{Case, Kind};
use super::elimination::{assert_solves, singular};
use super::lapack;
use super::matrix::Mat;
use crate::number::Number;

/// A matrix of each item's kind within these diagonals. A random band is singular to within the range at a modest
/// order, so its entries near the diagonal are made heavier, which still leaves rows to exchange.
fn bands<T: Number>(case: &Case<T, impl Executor>, [below, above]: [usize; 2]) -> Vec<Mat> {
    let dense = case.matrices([case.n; 2]);
    case.each(|item| {
        let is_paired = |i: usize| below.min(above) > 0 && i | 1 < case.n;
        dense[item].within_band([below, above]).map(|i, j, x| {
            let is_heavy = j == if is_paired(i) { i ^ 1 } else { i };
            if is_heavy && x.norm() > 0.0 && x.is_finite() { x * 4.0 } else { x }
        })
    })
}

pub fn lu<T: Number>(case: &Case<T, impl Executor>) -> Result<()> {
    let (n, (.., transpose)) = (case.n, case.options());
    let widths @ [below, above] =
        case.choice(&[[1, 1], [1, 1], [2, 1], [1, 3], [5, 4], [12, 12], [case.n + 1, 2]]);
    let (a, b) = (bands(case, widths), case.each(|_| case.random(n, case.cols.max(1))));
    let mut factors = case.batch::<T>(&case.each(|item| a[item].as_band(below, widths)));
    let (mut pivots, mut x) = (case.output::<u32>(n, 1), case.batch::<T>(&b));
    let status = teamblas::band_lu(case.exec, below, above, factors.view_mut(), pivots.view_mut())?;
    let good = case.survivors(status, |item| singular(case, item, [n, n]))?;
    let status = teamblas::band_lu_solve(
        case.exec,
        transpose,
        below,
        above,
        factors.view(),
        pivots.view(),
        x.view_mut(),
    )?;
    assert_eq!(status.failures()?.len() + good.len(), a.len(), "{widths:?} {case}");
    let (pivots, x) = (pivots.items(), x.items());
    for item in good {
        assert_solves(case, item, &a[item].form(transpose), &x[item], &b[item]);
        if let (Ok(lapack), true) =
            (lapack::load(), T::EPSILON < 1e-10 && case.kind(item) == Kind::Random)
        {
            assert_eq!(pivots[item].indices(), lapack.lu(&a[item]).0, "{widths:?} {case}");
        }
    }
    Ok(())
}

/// With no diagonals on one side, it is a triangle.
pub fn one_sided<T: Number>(case: &Case<T, impl Executor>) -> Result<()> {
    let (n, widths @ [below, above]) = (case.n, case.choice(&[[0, 0], [0, 2], [3, 0]]));
    let a = case
        .each(|_| case.random(n, n).within_band(widths).map(|i, j, x| x + 2.0 * f64::from(i == j)));
    let b = case.each(|_| case.random(n, case.cols));
    let mut factors = case.batch::<T>(&case.each(|item| a[item].as_band(below, widths)));
    let (mut pivots, mut x, (.., transpose)) =
        (case.output::<u32>(n, 1), case.batch::<T>(&b), case.options());
    teamblas::band_lu(case.exec, below, above, factors.view_mut(), pivots.view_mut())?.check()?;
    teamblas::band_lu_solve(
        case.exec,
        transpose,
        below,
        above,
        factors.view(),
        pivots.view(),
        x.view_mut(),
    )?
    .check()?;
    x.items()
        .iter()
        .enumerate()
        .for_each(|(item, x)| assert_solves(case, item, &a[item].form(transpose), x, &b[item]));
    Ok(())
}

pub fn cholesky<T: Number>(case: &Case<T, impl Executor>) -> Result<()> {
    let (n, width, (_, triangle, ..)) =
        (case.n, case.choice(&[0, 1, 1, 2, 9, case.n + 1]), case.options());
    let a = case.each(|item| {
        let root = case.random(n, n).within_band([width, 0]);
        (&root * &root.adjoint()).map(|i, j, x| match case.kind(item) {
            Kind::Singular if (i, j) == (n / 2, n / 2) => -C64::ONE,
            Kind::NonFinite if i + j + 2 == 2 * n => f64::NAN.into(),
            kind => {
                let scale = [(Kind::Huge, case.huge()), (Kind::Tiny, 1.0 / case.huge())]
                    .into_iter()
                    .find(|own| own.0 == kind);
                (if i == j { (x.re + 0.125).into() } else { x }) * scale.map_or(1.0, |own| own.1)
            }
        })
    });
    let widths = if triangle == Triangle::Lower { [width, 0] } else { [0, width] };
    let b = case.each(|_| case.random(n, case.cols));
    let (mut factor, mut x) =
        (case.batch::<T>(&case.each(|item| a[item].as_band(0, widths))), case.batch::<T>(&b));
    let good =
        case.survivors(teamblas::band_cholesky(case.exec, triangle, factor.view_mut())?, |item| {
            let is_indefinite = case.kind(item) == Kind::Singular && n > 0;
            case.non_finite(item, [n, n])
                .or(is_indefinite.then_some((Cause::Indefinite, Some(n / 2))))
        })?;
    let failures = teamblas::band_cholesky_solve(case.exec, triangle, factor.view(), x.view_mut())?
        .failures()?;
    assert!(failures.iter().all(|failure| !good.contains(&failure.item())), "{case}");
    let (factors, x) = (factor.items(), x.items());
    for item in good {
        let own = a[item].map(|i, j, _| match (widths[1] + i).checked_sub(j) {
            Some(row) if row <= width => factors[item][(row, j)],
            _ => C64::ZERO,
        });
        let lower = if triangle == Triangle::Lower { own } else { own.adjoint() };
        case.assert_small(item, &lower * &lower.adjoint() - &a[item], a[item].norm());
        assert_solves(case, item, &a[item], &x[item], &b[item]);
    }
    Ok(())
}

pub fn tridiagonal<T: Number>(case: &Case<T, impl Executor>) -> Result<()> {
    let (n, a) = (case.n, bands(case, [1, 1]));
    let b = case.each(|_| case.random(n, case.cols.max(1)));
    let [lower, diagonal, upper] =
        [0, 1, 2].map(|k| case.batch::<T>(&case.each(|item| a[item].blocks(1)[k].clone())));
    let mut x = case.batch::<T>(&b);
    let status = teamblas::tridiagonal_solve(
        case.exec,
        lower.view(),
        diagonal.view(),
        upper.view(),
        x.view_mut(),
    )?;
    let (good, x) = (case.survivors(status, |item| singular(case, item, [n, n]))?, x.items());
    good.iter().for_each(|&item| assert_solves(case, item, &a[item], &x[item], &b[item]));
    Ok(())
}

pub fn blocks<T: Number>(case: &Case<T, impl Executor>) -> Result<()> {
    let (m, (.., transpose)) = (case.choice(&[1, 2, 3, 5, 9, case.n.clamp(1, 40)]), case.options());
    let n = case.n.next_multiple_of(m);
    // The diagonal blocks dominate, but by entries that rows must be exchanged to reach.
    let a = case.each(|item| {
        case.random(n, n).map(|i, j, x| match case.kind(item) {
            _ if (i / m).abs_diff(j / m) > 1 => C64::ZERO,
            Kind::Singular if j == n / 2 => C64::ZERO,
            Kind::NonFinite if i + j + 2 == 2 * n => f64::INFINITY.into(),
            _ => x + f64::from(i / m == j / m && (i + 1) % m == j % m) * (4 * m + 1) as f64,
        })
    });
    let b = case.each(|_| case.random(n, case.cols.max(1)));
    let [lower, mut diagonal, mut upper] =
        [0, 1, 2].map(|k| case.batch::<T>(&case.each(|item| a[item].blocks(m)[k].clone())));
    let (mut pivots, mut x) = (case.output::<u32>(n, 1), case.batch::<T>(&b));
    let status = teamblas::block_tridiagonal_lu(
        case.exec,
        lower.view(),
        diagonal.view_mut(),
        upper.view_mut(),
        pivots.view_mut(),
    )?;
    let good = case.survivors(status, |item| singular(case, item, [n, n]))?;
    let status = teamblas::block_tridiagonal_lu_solve(
        case.exec,
        transpose,
        lower.view(),
        diagonal.view(),
        upper.view(),
        pivots.view(),
        x.view_mut(),
    )?;
    assert_eq!(status.failures()?.len() + good.len(), a.len(), "{case}");
    let x = x.items();
    good.iter()
        .for_each(|&item| assert_solves(case, item, &a[item].form(transpose), &x[item], &b[item]));
    Ok(())
}
