//! GEMM and GEMV on a type of the user's own.

use std::ops::{Add, Mul};

use num_traits::Zero;
use teamblas::{
    Cpu, ErrorKind, Reference, Result, Scratch, TeamPolicy, View, ViewMut, for_each_team, gemm,
    gemv,
};

/// A value and its derivative. As in some libraries, only the value decides whether it is zero.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Dual(f64, f64);

impl Add for Dual {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1)
    }
}

impl Mul for Dual {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        Self(self.0 * other.0, self.0 * other.1 + self.1 * other.0)
    }
}

impl Zero for Dual {
    fn zero() -> Self {
        ZERO
    }
    fn is_zero(&self) -> bool {
        self.0 == 0.0
    }
}

const ZERO: Dual = Dual(0.0, 0.0);
const ONE: Dual = Dual(1.0, 0.0);
const NAN: Dual = Dual(f64::NAN, f64::NAN);

fn random(seed: u64, len: usize) -> Vec<Dual> {
    let mut rng = fastrand::Rng::with_seed(seed);
    (0..len).map(|_| Dual(rng.i32(-4..5).into(), rng.i32(-4..5).into())).collect()
}

#[test]
fn the_derivative_follows_the_product_rule_in_any_layout() -> Result<()> {
    for (cells, m, n, k) in
        [(2, 3, 9, 4), (900, 5, 6, 7), (3, 1, 1, 1), (3, 2, 2, 0), (3, 0, 2, 2), (0, 2, 2, 2)]
    {
        let (a, b, alphas) = (random(1, cells * 2 * k * m), random(2, k * n), random(3, cells * 2));
        let (mut c, beta) = (random(4, cells * 2 * m * n), Dual(0.0, 2.0));
        let a = View::new(&a, (cells, 2, [k, m]))?.t().step_by(0, -1)?;
        let (b, alphas) = (View::new(&b, [k, n])?, View::new(&alphas, (cells, 2, []))?);
        let mut expected = c.clone();
        for (at, entry) in expected.iter_mut().enumerate() {
            let (cell, point, i, j) = (at / (2 * m * n), at / (m * n) % 2, at / n % m, at % n);
            let sum = (0..k).try_fold(ZERO, |sum, l| {
                Result::Ok(sum + a.get([cell, point, i, l])? * b.get([l, j])?)
            })?;
            *entry = alphas.get([cell, point])? * sum + beta * *entry;
        }
        gemm(&Cpu::new(), alphas, a, b, beta, ViewMut::new(&mut c, (cells, 2, [m, n]))?)?;
        assert_eq!(c, expected);
    }
    Ok(())
}

#[test]
fn a_zero_factor_removes_a_nan() -> Result<()> {
    let (x, nan, mut y) = (View::new(&[Dual(3.0, 1.0)], [1])?, View::new(&[NAN], [1])?, [NAN]);
    gemv(&Reference::new(), ONE, x, x, ZERO, ViewMut::new(&mut y, [1])?)?;
    assert_eq!(y, [Dual(9.0, 6.0)]);
    gemv(&Cpu::new(), ZERO, nan, nan, ONE, ViewMut::new(&mut y, [1])?)?;
    assert_eq!(y, [Dual(9.0, 6.0)]);
    Ok(())
}

#[test]
fn a_team_differentiates_a_cube() -> Result<()> {
    // A(t) = [t 1; 0 t], so the last column of its cube is (3 t^2, t^3).
    let a =
        Vec::from_iter((0..50).flat_map(|t| [Dual(t.into(), 1.0), ONE, ZERO, Dual(t.into(), 1.0)]));
    let mut y = [NAN; 100];
    let items =
        (View::new(&a, (50, [2, 2]))?, ViewMut::new(&mut y, (50, [2]))?, Scratch::new([2, 2])?);
    for_each_team(
        &Cpu::new(),
        TeamPolicy::new(50).team_size(2),
        items,
        |team, (a, y, mut square)| {
            team.gemm(ONE, a, a, ZERO, square.view_mut())?;
            team.gemv(ONE, square.view(), a.slice(1, 1..)?, ZERO, y)
        },
    )?;
    let expected = (0..50)
        .map(f64::from)
        .flat_map(|t| [Dual(3.0 * t * t, 6.0 * t), Dual(t * t * t, 3.0 * t * t)]);
    assert_eq!(y[..], Vec::from_iter(expected));
    Ok(())
}

#[test]
fn bad_operands_are_refused_with_nothing_written() -> Result<()> {
    let (a, mut c) = (View::new(&[ONE; 8], (2, [2, 2]))?, [ONE; 8]);
    let mut refusal = |a, alpha: View<Dual>| {
        gemm(&Cpu::new(), alpha, a, a, ZERO, ViewMut::new(&mut c, (2, [2, 2])).unwrap())
            .unwrap_err()
            .kind()
    };
    let one = View::new(&[ONE], [])?.into_dynamic();
    assert_eq!(refusal(a.slice(1, ..1)?, one), ErrorKind::Shape);
    assert_eq!(refusal(a.slice(0, ..1)?, one), ErrorKind::BatchCount);
    assert_eq!(refusal(a.adjoint(), one), ErrorKind::Argument);
    assert_eq!(refusal(a, a.into_dynamic()), ErrorKind::Shape);
    assert_eq!(refusal(a, View::new(&[ONE; 3], (3, []))?.into_dynamic()), ErrorKind::BatchCount);
    assert_eq!(c, [ONE; 8]);
    Ok(())
}
