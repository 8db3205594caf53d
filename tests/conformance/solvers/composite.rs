//! Generalised eigenproblems and the polar decomposition, by their residuals.

use teamblas::{Cause, Diagonal, Executor, Result};

use super::case::{Case, Kind};
use super::lapack;
use super::matrix::Mat;
use super::orthogonal::assert_orthonormal;
use crate::number::Number;

pub fn generalised_eigh<T: Number<Real: Number>>(case: &Case<T, impl Executor>) -> Result<()> {
    let (n, (_, triangle, ..), halves) = (case.n, case.options(), case.matrices([case.n; 2]));
    let a = case.each(|item| halves[item].map(|i, j, x| x + halves[item][(j, i)].conj()));
    let b = case.each(|item| {
        let (root, is_indefinite) = (case.random(n, n), case.kind(item) == Kind::Singular);
        (&root * &root.adjoint()).map(|i, j, x| match i == j {
            true if is_indefinite && i == n / 2 => (-1.0).into(),
            true => (x.re / n as f64 + 1.0).into(),
            false => x / n as f64,
        })
    });
    let [left, right] = [&a, &b].map(|all| {
        case.batch::<T>(&case.each(|item| all[item].triangle(triangle, Diagonal::Stored, f64::NAN)))
    });
    let (mut values, mut vectors) = (case.output::<T::Real>(n, 1), case.output::<T>(n, n));
    let status = teamblas::generalised_eigh(
        case.exec,
        triangle,
        left.view(),
        right.view(),
        values.view_mut(),
        vectors.view_mut(),
    )?;
    let (values, vectors) = (values.items(), vectors.items());
    let expected = |item| {
        let is_indefinite = case.kind(item) == Kind::Singular && n > 0;
        case.non_finite(item, [n, n]).or(is_indefinite.then_some((Cause::Indefinite, Some(n / 2))))
    };
    for item in case.survivors(status, expected)? {
        let (v, weighted) = (&vectors[item], &b[item] * &vectors[item]);
        assert!(values[item].data.is_sorted_by_key(|x| x.re), "{case}");
        case.assert_small(item, &v.adjoint() * &weighted - &Mat::identity(n, n), 1.0);
        case.assert_small(
            item,
            &a[item] * v - &weighted.columns_times(&values[item]),
            a[item].norm() * v.norm(),
        );
    }
    Ok(())
}

pub fn polar<T: Number>(case: &Case<T, impl Executor>) -> Result<()> {
    let ([m, n], a) = (case.sides, case.matrices(case.sides));
    let (mut q, mut h) = (case.output::<T>(m, n), case.output::<T>(n, n));
    let status =
        teamblas::polar(case.exec, case.batch::<T>(&a).view(), q.view_mut(), h.view_mut())?;
    let (q, h) = (q.items(), h.items());
    for item in case.survivors(status, |item| case.non_finite(item, [m, n]))? {
        let (a, q, h) = (&a[item], &q[item], &h[item]);
        assert_orthonormal(case, item, &if m < n { q.adjoint() } else { q.clone() });
        assert_eq!(h, &h.adjoint(), "{case}");
        case.assert_small(item, q * h - a, a.norm().max(a.t().norm()));
        if let (Ok(lapack), true) = (lapack::load(), n > 0) {
            let least = lapack.eigenvalues(h).data[0].re;
            case.assert_small(
                item,
                Mat::from_fn(n, 1, |i, _| if i == 0 { least.min(0.0) } else { 0.0 }),
                h.norm(),
            );
        }
    }
    Ok(())
}
