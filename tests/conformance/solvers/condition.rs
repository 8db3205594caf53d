//! Condition numbers and logarithms of determinants, against LAPACK's.

use teamblas::{C64, Diagonal, Executor, Result, Triangle};

use super::case::{Case, Kind};
use super::lapack;
use super::matrix::Mat;
use crate::number::Number;

/// Netlib estimates by the same method from the same factors, so only a tie or the loss of all digits can part the two.
#[track_caller]
fn assert_near<T: Number>(case: &Case<T, impl Executor>, item: usize, found: &Mat, expected: f64) {
    let (found, slack) = (found.data[0].re, if expected > 1e3 * T::EPSILON { 1.01 } else { 10.0 });
    assert!(
        found <= expected * slack && expected <= found * slack,
        "{found} for {expected} on item {item} of {case}"
    );
}

pub fn lu<T: Number<Real: Number>>(case: &Case<T, impl Executor>) -> Result<()> {
    let (n, a) = (case.n, case.matrices([case.n; 2]));
    let (mut factors, mut rcond) = (case.batch::<T>(&a), case.output::<T::Real>(1, 1));
    teamblas::lu(case.exec, factors.view_mut(), case.output::<u32>(n, 1).view_mut())?.failures()?;
    let status = teamblas::lu_rcond(case.exec, factors.view(), rcond.view_mut())?;
    let (factors, rcond) = (factors.items(), rcond.items());
    for item in case.survivors(status, |item| case.non_finite(item, [n, n]))? {
        match (case.kind(item), lapack::load()) {
            (Kind::Singular, _) => {
                assert_eq!(rcond[item].data, [f64::from(n == 0).into()], "{case}")
            }
            (_, Ok(lapack)) => assert_near(
                case,
                item,
                &rcond[item],
                lapack.rcond(false, &factors[item], a[item].norm()),
            ),
            (_, Err(_)) => assert!(rcond[item].data[0].re > 0.0, "{case}"),
        }
    }
    Ok(())
}

pub fn cholesky<T: Number<Real: Number>>(case: &Case<T, impl Executor>) -> Result<()> {
    let (n, (_, triangle, ..), entries) = (case.n, case.options(), case.matrices([case.n; 2]));
    let lower = case.each(|item| {
        let own = entries[item].triangle(Triangle::Lower, Diagonal::Stored, 0.0);
        own.map(|i, j, x| {
            if i == j {
                (x.norm() + entries[item].data[0].norm() * (n as f64).sqrt()).into()
            } else {
                x
            }
        })
    });
    let stored = case.each(|item| {
        let own =
            if triangle == Triangle::Lower { lower[item].clone() } else { lower[item].adjoint() };
        own.triangle(triangle, Diagonal::Stored, f64::NAN)
    });
    let mut rcond = case.output::<T::Real>(1, 1);
    let status = teamblas::cholesky_rcond(
        case.exec,
        triangle,
        case.batch::<T>(&stored).view(),
        rcond.view_mut(),
    )?;
    let rcond = rcond.items();
    for item in case.survivors(status, |item| case.non_finite(item, [n, n]))? {
        let scaled = lower[item].times(1.0 / lower[item].norm().max(f64::MIN_POSITIVE));
        match lapack::load() {
            Ok(lapack) => assert_near(
                case,
                item,
                &rcond[item],
                lapack.rcond(true, &scaled, (&scaled * &scaled.adjoint()).norm()),
            ),
            Err(_) => assert!((0.0..=1.001).contains(&rcond[item].data[0].re), "{case}"),
        }
    }
    Ok(())
}

/// The determinant of a triangle with its rows reversed is known, however far out of range.
pub fn log_determinant<T: Number<Real: Number>>(case: &Case<T, impl Executor>) -> Result<()> {
    let (n, entries) = (case.n, case.matrices([case.n; 2]));
    let upper = case.each(|item| entries[item].triangle(Triangle::Upper, Diagonal::Stored, 0.0));
    let a =
        case.batch::<T>(&case.each(|item| upper[item].map(|i, j, _| upper[item][(n - 1 - i, j)])));
    let (mut sign, mut logarithm) = (case.output::<T>(1, 1), case.output::<T::Real>(1, 1));
    let status =
        teamblas::log_determinant(case.exec, a.view(), sign.view_mut(), logarithm.view_mut())?;
    let (sign, logarithm) = (sign.items(), logarithm.items());
    for item in case.survivors(status, |item| case.non_finite(item, [n, n]))? {
        if case.kind(item) == Kind::Singular && n > 0 {
            assert_eq!(
                [sign[item].data[0], logarithm[item].data[0]],
                [C64::ZERO, f64::NEG_INFINITY.into()],
                "{case}"
            );
            continue;
        }
        let diagonal = || (0..n).map(|k| upper[item][(k, k)]);
        let direction = diagonal().map(|x| x / x.norm()).product::<C64>() * [1.0, -1.0][n / 2 % 2];
        let size: f64 = diagonal().map(|x| x.norm().ln()).sum();
        case.assert_small(item, sign[item].map(|_, _, x| x - direction), 1.0);
        case.assert_small(item, logarithm[item].map(|_, _, x| x - size), 1.0 + size.abs());
    }
    Ok(())
}
