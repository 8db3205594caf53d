//! Sums, updates, the element integral, and factors for each item.

use teamblas::{Array, C64, Executor, Result};

use super::case::{Case, Kind};
use super::matrix::Mat;
use crate::number::Number;

pub fn sums<T: Number>(case: &Case<T, impl Executor>) -> Result<()>
where
    T::Real: Number,
{
    let ([m, n], x) = (case.sides, case.matrices(case.sides));
    let y = case.each(|_| case.random(m, n));
    let (given, other, mut dots, mut norms) = (
        case.batch::<T>(&x),
        case.batch::<T>(&y),
        case.output::<T>(1, 1),
        case.output::<T::Real>(1, 1),
    );
    teamblas::dot(case.exec, given.view().conj(), other.view(), dots.view_mut())?;
    teamblas::norm(case.exec, given.view(), norms.view_mut())?;
    for ((item, dot), norm) in dots.items().into_iter().enumerate().zip(norms.items()) {
        if case.kind(item) == Kind::NonFinite && m * n > 0 {
            assert!(!dot.data[0].is_finite() && !norm.data[0].is_finite(), "{case}");
            continue;
        }
        let size = x[item].data.iter().fold(0.0, |size: f64, x| size.hypot(x.norm()));
        case.assert_small(item, norm - &Mat::of_rows(&[[size]]), size);
        let expected: C64 = x[item].data.iter().zip(&y[item].data).map(|(x, y)| x.conj() * y).sum();
        case.assert_small(item, dot.map(|_, _, dot| dot - expected), size);
    }
    Ok(())
}

/// Contiguous vectors that end in every part of the kernels' loops, on two batch axes that do not merge.
pub fn dots_are_exact<T: Number>(exec: &impl Executor) -> Result<()> {
    let mut rng = fastrand::Rng::with_seed(0);
    for (turn, len) in [1, 2, 3, 5, 8, 9, 17, 31, 47, 1024, 1025, 2500].into_iter().enumerate() {
        let mut whole = |_| T::of(C64::new(rng.i8(-8..8).into(), rng.i8(-8..8).into()));
        let (x, y) = (
            Vec::from_iter((0..18 * len).map(&mut whole)),
            Vec::from_iter((0..15 * len).map(whole)),
        );
        let arrays = [
            Array::from_slice(exec, &x, (3, 6, [len]))?,
            Array::from_slice(exec, &y, (3, 5, [len]))?,
        ];
        let views = [arrays[0].view().slice(1, ..5)?, arrays[1].view()];
        let conjugated = [turn & 1 != 0, turn & 2 != 0];
        let [a, b] = [0, 1].map(|i| if conjugated[i] { views[i].conj() } else { views[i] });
        let mut dots = Array::zeros(exec, (3, 5, []))?;
        teamblas::dot(exec, a, b, dots.view_mut())?;
        let read = |i: usize, x: &T| if conjugated[i] { x.to_c64().conj() } else { x.to_c64() };
        for (item, dot) in dots.to_vec()?.into_iter().enumerate() {
            let pairs = x[(item + item / 5) * len..].iter().zip(&y[item * len..][..len]);
            let expected: C64 = pairs.map(|(x, y)| read(0, x) * read(1, y)).sum();
            assert_eq!(dot.to_c64(), expected, "item {item} of length {len}");
        }
    }
    Ok(())
}

/// A factor for each item. It is zero for those of the kind `NonFinite`, which must then do no harm.
fn factors<T: Number>(case: &Case<T, impl Executor>) -> Vec<Mat> {
    case.each(|item| case.random(1, 1).times(f64::from(case.kind(item) != Kind::NonFinite)))
}

fn scaled(a: &Mat, factor: &Mat) -> Mat {
    a.map(|_, _, x| if factor.data[0] == C64::ZERO { C64::ZERO } else { x * factor.data[0] })
}

pub fn updates<T: Number>(case: &Case<T, impl Executor>) -> Result<()> {
    let ([m, n], x, alphas) = (case.sides, case.matrices(case.sides), factors(case));
    let [y, u, v] =
        [[m, n], [m, 1], [n, 1]].map(|[rows, cols]| case.each(|_| case.random(rows, cols)));
    let [mut shrunk, mut sum, mut twice, mut updated, left, right, alpha] =
        [&x, &y, &y, &y, &u, &v, &alphas].map(|items| case.batch::<T>(items));
    teamblas::axpy(case.exec, alpha.view(), shrunk.view().conj(), sum.view_mut())?;
    teamblas::scale(case.exec, alpha.view(), shrunk.view_mut())?;
    teamblas::axpy(case.exec, T::ONE + T::ONE, updated.view(), twice.view_mut())?;
    teamblas::scale(case.exec, -T::ONE, twice.view_mut())?;
    teamblas::rank_one_update(
        case.exec,
        -T::ONE,
        left.view(),
        right.view().conj(),
        updated.view_mut(),
    )?;
    let mut adjoint = case.output::<T>(n, m);
    teamblas::copy(case.exec, sum.view().adjoint(), adjoint.view_mut())?;
    let [shrunk, sum, twice, updated, adjoint] =
        [shrunk, sum, twice, updated, adjoint].map(|batch| batch.items());
    for item in case.items() {
        assert_eq!(adjoint[item].data, sum[item].adjoint().data, "{case}");
        let (term, y) = (scaled(&x[item], &alphas[item]), &y[item]);
        case.assert_small(item, term.clone() - &shrunk[item], term.norm());
        case.assert_small(
            item,
            sum[item].clone() - y - &scaled(&x[item].t().adjoint(), &alphas[item]),
            term.norm() + y.norm(),
        );
        case.assert_small(item, y.times(-3.0) - &twice[item], y.norm());
        case.assert_small(
            item,
            y.clone() - &(&u[item] * &v[item].adjoint()) - &updated[item],
            y.norm() + 1.0,
        );
    }
    Ok(())
}

pub fn integrate<T: Number>(case: &Case<T, impl Executor>) -> Result<()> {
    let ([m, n], points, dimensions, alphas) =
        (case.sides, case.cols + case.choice(&[0, 6]), case.choice(&[1, 3]), factors(case));
    let (depth, beta) =
        (points * dimensions, T::of(case.choice(&[C64::ZERO, C64::new(0.5, -1.0)])));
    let [b, w, c] = [[n, depth], [points, 1], [m, n]]
        .map(|[rows, cols]| case.each(|_| case.random(rows, cols)));
    let a = case.matrices([m, depth]);
    // B lies with its dimensions outermost, so that its last two axes are not one run.
    let apart =
        case.each(|item| b[item].map(|j, k, _| b[item][(j, k % points * dimensions + k / points)]));
    let before = case.each(|item| c[item].times(if beta == T::ZERO { f64::NAN } else { 1.0 }));
    let [left, right, weights, alpha, mut integrals, mut products] =
        [&a, &apart, &w, &alphas, &before, &before].map(|items| case.batch::<T>(items));
    let (outer, inner) = (left.view().extent(0).unwrap(), left.view().extent(1).unwrap());
    let by_points =
        right.view().reshape((outer, inner, [n, dimensions, points]))?.permute([0, 1, 2, 4, 3])?;
    let functions = left.view().reshape((outer, inner, [m, points, dimensions]))?;
    teamblas::integrate(
        case.exec,
        alpha.view(),
        functions,
        weights.view(),
        by_points.conj(),
        beta,
        integrals.view_mut(),
    )?;
    teamblas::gemm(
        case.exec,
        alpha.view(),
        left.view(),
        right.view().t(),
        beta,
        products.view_mut(),
    )?;
    for ((item, integral), product) in
        integrals.items().into_iter().enumerate().zip(products.items())
    {
        let (a, kept) = (scaled(&a[item], &alphas[item]), c[item].times(beta.to_c64()));
        let size = a.norm() * b[item].t().norm() + kept.norm();
        case.assert_small(
            item,
            integral
                - &(&a.map(|_, k, x| x * w[item].data[k / dimensions]) * &b[item].adjoint())
                - &kept,
            size,
        );
        case.assert_small(item, product - &(&a * &apart[item].t()) - &kept, size);
    }
    Ok(())
}
