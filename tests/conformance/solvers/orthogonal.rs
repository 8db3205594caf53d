//! QR, least squares, eigenvectors and the SVD, by their residuals and against LAPACK.

use teamblas::{C64, Cause, Diagonal, Executor, Result, Side, Transpose, Triangle};

use super::case::{Case, Kind};
use super::lapack;
use super::matrix::Mat;
use crate::number::Number;

#[track_caller]
pub fn assert_orthonormal<T: Number>(case: &Case<T, impl Executor>, item: usize, q: &Mat) {
    case.assert_small(
        item,
        &q.adjoint() * q - &Mat::identity(q.cols, q.cols),
        (q.rows as f64 / case.n.max(q.cols).max(1) as f64).max(1.0),
    );
}

/// The largest singular value over the least, if there is a LAPACK to find them.
fn condition(a: &Mat) -> Option<f64> {
    let values = lapack::load().ok()?.singular_values(a).data;
    Some(values.first()?.re / values.last()?.re)
}

pub fn qr<T: Number>(case: &Case<T, impl Executor>) -> Result<()> {
    let ([m, n], a, (side, .., transpose)) =
        (case.sides, case.matrices(case.sides), case.options());
    let c = case.each(|_| {
        if side == Side::Left { case.random(m, case.cols) } else { case.random(case.cols, m) }
    });
    let (mut factors, mut tau, mut product) =
        (case.batch::<T>(&a), case.output::<T>(m.min(n), 1), case.batch::<T>(&c));
    let mut q = case.batch::<T>(&case.each(|_| Mat::identity(m, m)));
    let good = case
        .survivors(teamblas::qr(case.exec, factors.view_mut(), tau.view_mut())?, |item| {
            case.non_finite(item, [m, n])
        })?;
    teamblas::apply_q(
        case.exec,
        Side::Left,
        Transpose::No,
        factors.view(),
        tau.view(),
        q.view_mut(),
    )?;
    teamblas::apply_q(case.exec, side, transpose, factors.view(), tau.view(), product.view_mut())?;
    let [factors, tau, q, product] = [factors, tau, q, product].map(|batch| batch.items());
    for item in good {
        assert_orthonormal(case, item, &q[item]);
        case.assert_small(
            item,
            &q[item] * &factors[item].triangle(Triangle::Upper, Diagonal::Stored, 0.0) - &a[item],
            a[item].norm(),
        );
        case.assert_small(
            item,
            q[item].form(transpose).acting_on(side, &c[item]) - &product[item],
            c[item].norm(),
        );
        if let (Kind::Random, Ok(lapack), Some(condition)) =
            (case.kind(item), lapack::load(), condition(&a[item].corner(m, m.min(n))))
        {
            let [their_factors, their_tau] = lapack.qr(&a[item]);
            case.assert_small(
                item,
                their_factors - &factors[item],
                condition * factors[item].norm(),
            );
            case.assert_small(item, their_tau - &tau[item], condition * m as f64);
        }
    }
    Ok(())
}

pub fn least_squares<T: Number>(case: &Case<T, impl Executor>) -> Result<()> {
    let ([m, n], cols) = (case.sides, case.cols.max(1));
    // A wide matrix is the transpose of a tall one, so that it has a zero row where that has a zero column.
    let tall = case.matrices([m.max(n), m.min(n)]);
    let a = case.each(|item| match case.kind(item) {
        Kind::NearlySingular => case.random(m, n),
        _ if m < n => tall[item].t(),
        _ => tall[item].clone(),
    });
    let b = case.each(|_| {
        case.random(m.max(n), cols).map(|i, _, x| if i < m { x } else { f64::NAN.into() })
    });
    let (mut factors, mut x) = (case.batch::<T>(&a), case.batch::<T>(&b));
    let (status, x) =
        (teamblas::least_squares(case.exec, factors.view_mut(), x.view_mut())?, x.items());
    let deficient = |item| {
        (case.kind(item) == Kind::Singular && m * n > 0)
            .then_some((Cause::RankDeficient, Some(m.min(n) / 2)))
    };
    for item in case.survivors(status, |item| case.non_finite(item, [m, n]).or(deficient(item)))? {
        let (a, solution, given) = (&a[item], x[item].corner(n, cols), b[item].corner(m, cols));
        let (residual, size) = (a * &solution - &given, a.norm() * solution.norm() + given.norm());
        case.assert_small(item, &a.times(1.0 / a.norm()).adjoint() * &residual, size);
        if let (Kind::Random, Ok(lapack), Some(condition)) =
            (case.kind(item), lapack::load(), condition(a))
        {
            case.assert_small(
                item,
                lapack.least_squares(a, &b[item].map(|i, _, x| if i < m { x } else { C64::ZERO }))
                    - &solution,
                condition.powi(2) * size / a.norm(),
            );
        }
    }
    Ok(())
}

pub fn eigh<T: Number>(case: &Case<T, impl Executor>) -> Result<()>
where
    T::Real: Number,
{
    let (n, (_, triangle, ..), halves) = (case.n, case.options(), case.matrices([case.n; 2]));
    let a = case.each(|item| match case.kind(item) {
        // Of rank 1, so that all other values coincide.
        Kind::Singular => {
            &halves[item].corner(n, n.min(1)) * &halves[item].corner(n, n.min(1)).adjoint()
        }
        _ => halves[item].map(|i, j, x| x + halves[item][(j, i)].conj()),
    });
    let stored =
        case.batch::<T>(&case.each(|item| a[item].triangle(triangle, Diagonal::Stored, f64::NAN)));
    let (mut values, mut alone, mut vectors) =
        (case.output::<T::Real>(n, 1), case.output::<T::Real>(n, 1), case.output::<T>(n, n));
    case.survivors(
        teamblas::eigenvalues(case.exec, triangle, stored.view(), alone.view_mut())?,
        |item| case.non_finite(item, [n, n]),
    )?;
    let status =
        teamblas::eigh(case.exec, triangle, stored.view(), values.view_mut(), vectors.view_mut())?;
    let (values, alone, vectors) = (values.items(), alone.items(), vectors.items());
    for item in case.survivors(status, |item| case.non_finite(item, [n, n]))? {
        assert!(values[item].data.is_sorted_by_key(|x| x.re), "{case}");
        assert_orthonormal(case, item, &vectors[item]);
        case.assert_small(
            item,
            &vectors[item].columns_times(&values[item]) * &vectors[item].adjoint() - &a[item],
            a[item].norm(),
        );
        let expected =
            lapack::load().map_or(values[item].clone(), |lapack| lapack.eigenvalues(&a[item]));
        case.assert_small(item, (expected - &alone[item]).t(), a[item].norm());
    }
    Ok(())
}

pub fn svd<T: Number>(case: &Case<T, impl Executor>) -> Result<()>
where
    T::Real: Number,
{
    let ([m, n], a) = (case.sides, case.matrices(case.sides));
    let (k, stored) = (m.min(n), case.batch::<T>(&a));
    let ([mut u, mut v], [mut values, mut alone]) = (
        [m, n].map(|rows| case.output::<T>(rows, k)),
        [k; 2].map(|k| case.output::<T::Real>(k, 1)),
    );
    case.survivors(
        teamblas::singular_values(case.exec, stored.view(), alone.view_mut())?,
        |item| case.non_finite(item, [m, n]),
    )?;
    let status =
        teamblas::svd(case.exec, stored.view(), u.view_mut(), values.view_mut(), v.view_mut())?;
    let (u, v, values, alone) = (u.items(), v.items(), values.items(), alone.items());
    for item in case.survivors(status, |item| case.non_finite(item, [m, n]))? {
        assert!(values[item].data.is_sorted_by_key(|x| -x.re), "{case}");
        assert_orthonormal(case, item, &u[item]);
        assert_orthonormal(case, item, &v[item]);
        case.assert_small(
            item,
            &u[item].columns_times(&values[item]) * &v[item].adjoint() - &a[item],
            a[item].norm(),
        );
        let expected =
            lapack::load().map_or(values[item].clone(), |lapack| lapack.singular_values(&a[item]));
        case.assert_small(item, (expected - &alone[item]).t(), a[item].norm());
    }
    Ok(())
}
