//! QR with column pivoting and the solutions of least norm, on matrices of every rank.

use teamblas::{C64, Cause, Diagonal, Executor, Result, Side, Transpose, Triangle};

use super::case::{Case, Kind};
use super::matrix::Mat;
use super::orthogonal::assert_orthonormal;
use crate::number::Number;

/// Orthonormal columns of a product of three reflections.
fn orthonormal<T: Number>(case: &Case<T, impl Executor>, rows: usize, cols: usize) -> Mat {
    (0..3).fold(Mat::identity(rows, cols), |q, _| {
        let v = case.random(rows, 1);
        let squares: f64 = v.data.iter().map(|x| x.norm_sqr()).sum();
        q.clone() - &(&v.times(2.0 / squares) * &(&v.adjoint() * &q))
    })
}

/// A matrix that is made from its singular value decomposition, whose values lie within a factor of 2.
struct Known {
    a: Mat,
    rank: usize,
    pseudo_inverse: Mat,
}

/// Neighbours have different ranks.
fn known<T: Number>(case: &Case<T, impl Executor>) -> Vec<Known> {
    let ([m, n], most) = (case.sides, case.sides[0].min(case.sides[1]));
    let one = |item| {
        let (rank, scale) = match case.kind(item) {
            Kind::Random | Kind::NonFinite => (most, 1.0),
            Kind::Graded => (0, 1.0),
            Kind::NearlySingular => (most.saturating_sub(1), 1.0),
            Kind::Singular => (most.min(1), 1.0),
            Kind::Huge => (most / 2, case.huge()),
            Kind::Tiny => (most - most / 3, 1.0 / case.huge()),
        };
        let values = Mat::from_fn(rank, 1, |k, _| scale * (1.0 + k as f64 / rank as f64));
        let (u, v) = (orthonormal(case, m, rank), orthonormal(case, n, rank));
        let flaw =
            |i, j| if case.kind(item) == Kind::NonFinite && i + j == 0 { f64::NAN } else { 1.0 };
        Known {
            a: (&u.columns_times(&values) * &v.adjoint())
                .map(|i, j, x| x * flaw(i, j))
                .rounded::<T>(),
            rank,
            pseudo_inverse: &v.columns_times(&values.map(|_, _, x| 1.0 / x.re)) * &u.adjoint(),
        }
    };
    case.items().map(one).collect()
}

fn tolerance<T: Number<Real: Number>>(case: &Case<T, impl Executor>) -> T::Real {
    T::Real::of(case.choice(&[0.0, -1.0, 1e-3]).into())
}

pub fn qr<T: Number<Real: Number>>(case: &Case<T, impl Executor>) -> Result<()> {
    let ([m, n], known) = (case.sides, known(case));
    let (mut factors, mut tau) =
        (case.batch::<T>(&case.each(|item| known[item].a.clone())), case.output::<T>(m.min(n), 1));
    let (mut permutation, mut rank) = (case.output::<u32>(n, 1), case.output::<u32>(1, 1));
    let status = teamblas::pivoted_qr(
        case.exec,
        tolerance(case),
        factors.view_mut(),
        tau.view_mut(),
        permutation.view_mut(),
        rank.view_mut(),
    )?;
    let mut q = case.batch::<T>(&case.each(|_| Mat::identity(m, m)));
    teamblas::apply_q(
        case.exec,
        Side::Left,
        Transpose::No,
        factors.view(),
        tau.view(),
        q.view_mut(),
    )?;
    let (factors, q, permutation, rank) =
        (factors.items(), q.items(), permutation.items(), rank.items());
    for item in case.survivors(status, |item| case.non_finite(item, [m, n]))? {
        let (a, mut order) = (&known[item].a, permutation[item].indices());
        let r = factors[item].triangle(Triangle::Upper, Diagonal::Stored, 0.0);
        assert_orthonormal(case, item, &q[item]);
        case.assert_small(item, &q[item] * &r - &a.map(|i, j, _| a[(i, order[j])]), a.norm());
        assert_eq!(rank[item].indices(), [known[item].rank], "item {item} of {case}");
        let slack = 1.0 + 8.0 * m as f64 * T::EPSILON;
        assert!(
            (0..known[item].rank)
                .all(|k| (k..n)
                    .all(|j| (k..m).all(|i| r[(i, j)].norm() <= slack * r[(k, k)].norm()))),
            "{case}"
        );
        order.sort_unstable();
        assert!(order.into_iter().eq(0..n), "{case}");
    }
    Ok(())
}

pub fn least_norm<T: Number<Real: Number>>(case: &Case<T, impl Executor>) -> Result<()> {
    let ([m, n], known) = (case.sides, known(case));
    let b = case.each(|_| {
        case.random(m.max(n), case.cols).map(|i, _, x| if i < m { x } else { C64::from(f64::NAN) })
    });
    let mut a = case.batch::<T>(&case.each(|item| known[item].a.clone()));
    let (mut x, mut rank) = (case.batch::<T>(&b), case.output::<u32>(1, 1));
    let status = teamblas::least_norm(
        case.exec,
        tolerance(case),
        a.view_mut(),
        x.view_mut(),
        rank.view_mut(),
    )?;
    let (x, rank) = (x.items(), rank.items());
    for item in case.survivors(status, |item| case.non_finite(item, [m, n]))? {
        let (Known { pseudo_inverse, .. }, given) = (&known[item], b[item].corner(m, case.cols));
        assert_eq!(rank[item].indices(), [known[item].rank], "item {item} of {case}");
        case.assert_small(
            item,
            pseudo_inverse * &given - &x[item].corner(n, case.cols),
            pseudo_inverse.norm() * given.norm(),
        );
    }

    let not_a_number = T::Real::nan();
    let failures = teamblas::least_norm(
        case.exec,
        not_a_number,
        a.view_mut(),
        case.batch::<T>(&b).view_mut(),
        case.output::<u32>(1, 1).view_mut(),
    )?
    .failures()?;
    assert!(
        failures.iter().map(|failure| failure.cause()).eq(case.items().map(|_| Cause::NonFinite)),
        "{case}"
    );
    Ok(())
}
