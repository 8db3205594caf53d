//! LDLᵀ and the symmetric rank-k update, by their residuals.

use teamblas::{C64, Cause, Diagonal, Executor, Result, Symmetry, Transpose, Triangle};

use super::case::{Case, Kind};
use super::elimination::assert_solves;
use super::lapack;
use super::matrix::Mat;
use crate::number::Number;

const SYMMETRIES: [Symmetry; 2] = [Symmetry::Symmetric, Symmetry::Hermitian];

fn mirror(symmetry: Symmetry, a: &Mat) -> Mat {
    a.form(if symmetry == Symmetry::Hermitian { Transpose::Conjugate } else { Transpose::Yes })
}

/// `L D Lᵀ - P A Pᵀ` for factors in a lower triangle, and the size of the product's terms.
fn residual(symmetry: Symmetry, a: &Mat, factors: &Mat, pivots: &[usize]) -> (Mat, f64) {
    let (n, mut order) = (a.rows, Vec::from_iter(0..a.rows));
    (0..n).for_each(|k| order.swap(k, pivots[k] % n));
    let is_in_pair = |i: usize, j: usize| i == j + 1 && pivots[j] >= n;
    let lower = factors
        .triangle(Triangle::Lower, Diagonal::Unit, 0.0)
        .map(|i, j, x| x * f64::from(!is_in_pair(i, j)));
    let mirrored = mirror(symmetry, factors);
    let blocks = factors.map(|i, j, x| match i == j || is_in_pair(i, j) {
        true => x,
        false if is_in_pair(j, i) => mirrored[(i, j)],
        false => C64::ZERO,
    });
    let [l, d] = [&lower, &blocks].map(|factor| factor.map(|_, _, x| x.norm()));
    let product = &(&lower * &blocks) * &mirror(symmetry, &lower);
    (product - &a.map(|i, j, _| a[(order[i], order[j])]), (&(&l * &d) * &l.t()).norm())
}

pub fn ldl<T: Number>(case: &Case<T, impl Executor>) -> Result<()> {
    let (n, symmetry, (_, triangle, ..)) = (case.n, case.choice(&SYMMETRIES), case.options());
    let halves = case.matrices([n, n]);
    let a = case.each(|item| {
        let mirrored = mirror(symmetry, &halves[item]);
        halves[item].map(|i, j, x| match case.kind(item) {
            Kind::Singular if i == n / 2 || j == n / 2 => C64::ZERO,
            // A saddle point.
            Kind::NearlySingular if i.max(j) < n / 2 => C64::ZERO,
            _ => x + mirrored[(i, j)],
        })
    });
    let stored = case.each(|item| {
        let hidden = if symmetry == Symmetry::Hermitian { f64::NAN } else { 0.0 };
        let own = a[item].triangle(triangle, Diagonal::Stored, f64::NAN);
        own.map(|i, j, x| if i == j { C64::new(x.re, x.im + hidden) } else { x })
    });
    let b = case.each(|_| case.random(n, case.cols.max(1)));
    let (mut factors, mut pivots, mut x) =
        (case.batch::<T>(&stored), case.output::<u32>(n, 1), case.batch::<T>(&b));
    let status =
        teamblas::ldl(case.exec, symmetry, triangle, factors.view_mut(), pivots.view_mut())?;
    let solved = teamblas::ldl_solve(
        case.exec,
        symmetry,
        triangle,
        factors.view(),
        pivots.view(),
        x.view_mut(),
    )?;
    let (factors, x) = (factors.items(), x.items());
    let pivots = Vec::from_iter(pivots.items().iter().map(Mat::indices));
    let expected = |item: usize| {
        let zero = (0..n).fold(n / 2, |at, k| match pivots[item][k] % n {
            row if at == k => row,
            row if at == row => k,
            _ => at,
        });
        let is_singular = case.kind(item) == Kind::Singular && n > 0;
        case.non_finite(item, [n, n]).or(is_singular.then_some((Cause::Singular, Some(zero))))
    };
    let good = case.survivors(status, expected)?;
    assert_eq!(solved.failures()?.len() + good.len(), a.len(), "{case}");
    good.iter().for_each(|&item| assert_solves(case, item, &a[item], &x[item], &b[item]));
    for item in case.items().filter(|&item| case.kind(item) != Kind::NonFinite) {
        let [a, factors] = [&a[item], &factors[item]]
            .map(|x| if triangle == Triangle::Upper { x.t() } else { x.clone() });
        assert!((0..n).all(|j| (0..j).all(|i| factors[(i, j)].is_nan())), "{case}");
        let (difference, terms) = residual(symmetry, &a, &factors, &pivots[item]);
        case.assert_small(item, difference, terms);
        // Single precision may see two pivots in the other order.
        if let (Ok(lapack), true) = (lapack::load(), T::EPSILON < 1e-10) {
            assert_eq!(pivots[item], lapack.ldl(symmetry, &a), "item {item} of {case}");
        }
    }
    Ok(())
}

pub fn syrk<T: Number>(case: &Case<T, impl Executor>) -> Result<()> {
    let ([n, k], symmetry, (_, triangle, ..)) =
        (case.sides, case.choice(&SYMMETRIES), case.options());
    let is_hermitian = symmetry == Symmetry::Hermitian;
    let other = T::of(C64::new(-0.75, if is_hermitian { 0.0 } else { 0.5 })).to_c64();
    let [alpha, beta] =
        [[C64::ONE, other, other, C64::ZERO], [C64::ZERO, C64::ZERO, C64::ONE, other]]
            .map(|own| case.choice(&own));
    let (a, c) = (case.each(|_| case.random(n, k)), case.each(|_| case.random(n, n)));
    let hidden = |items: &[Mat], factor: C64| {
        case.each(|item| items[item].times(if factor == C64::ZERO { f64::NAN } else { 1.0 }))
    };
    let (stored, before) = (case.batch::<T>(&hidden(&a, alpha)), hidden(&c, beta));
    let mut sums =
        case.batch::<T>(&case.each(|item| before[item].triangle(triangle, Diagonal::Stored, 5.0)));
    teamblas::syrk(
        case.exec,
        symmetry,
        triangle,
        T::of(alpha),
        stored.view(),
        T::of(beta),
        sums.view_mut(),
    )?;
    for (item, found) in sums.items().into_iter().enumerate() {
        let product = &a[item] * &mirror(symmetry, &a[item]);
        let expected = c[item].map(|i, j, x| {
            let sum = alpha * product[(i, j)] + beta * x;
            if is_hermitian && i == j { sum.re.into() } else { sum }
        });
        assert!(!is_hermitian || (0..n).all(|i| found[(i, i)].im == 0.0), "{case}");
        case.assert_small(
            item,
            found - &expected.triangle(triangle, Diagonal::Stored, 5.0),
            1.0 + k as f64,
        );
    }
    Ok(())
}
