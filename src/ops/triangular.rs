//! Cholesky, and solves and products with triangular matrices.

use super::call::{Given, run};
use super::lowering;
use crate::{
    Diagonal, Executor, MatrixRank, Result, Scalar, Side, Status, Triangle, View, ViewMut,
};

/// Factorises each symmetric or Hermitian positive definite item in place, as `L Lᴴ` from its lower
/// triangle or `Uᴴ U` from its upper one.
///
/// ```
/// # use teamblas::*;
/// let (cpu, mut a, mut b) = (Cpu::new(), [4.0, f64::NAN, 2.0, 2.0], [8.0, 6.0]);
/// let mut a = ViewMut::new(&mut a, [2, 2])?;
/// cholesky(&cpu, Triangle::Lower, a.view_mut())?.check()?;
/// cholesky_solve(&cpu, Triangle::Lower, a.view(), ViewMut::new(&mut b, [2])?)?.check()?;
/// assert_eq!(b, [1.0, 2.0]);
/// # Ok::<(), Error>(())
/// ```
pub fn cholesky<T: Scalar, E: Executor>(
    exec: &E,
    triangle: Triangle,
    a: ViewMut<'_, T, impl MatrixRank, E::Memory>,
) -> Result<Status> {
    let given = [Given::update("A", &a)];
    run::<T, E, _>(exec, "cholesky", given, |name, slots| lowering::cholesky(name, triangle, slots))
}

/// Replaces B by the solution of `A X = B`, given what [`cholesky`] made of A.
pub fn cholesky_solve<T: Scalar, E: Executor>(
    exec: &E,
    triangle: Triangle,
    factor: View<'_, T, impl MatrixRank, E::Memory>,
    b: ViewMut<'_, T, impl MatrixRank, E::Memory>,
) -> Result<Status> {
    let given = [Given::read("factor", &factor), Given::update("B", &b)];
    run::<T, E, _>(exec, "cholesky_solve", given, |name, slots| {
        lowering::cholesky_solve(name, triangle, slots)
    })
}

/// Replaces B by the solution of `A X = alpha B`, or on the right of `X A = alpha B`, for a triangular A.
///
/// Transpose or conjugate A through its view. `triangle` is that of the view as it is passed, so the
/// transpose of a lower triangle is `Upper`. With `alpha = 0`, B becomes zero whatever it and A held.
///
/// ```
/// # use teamblas::*;
/// let (lower, mut b) = (View::new(&[2.0, 0.0, 1.0, 4.0], [2, 2])?, [4.0, 8.0]);
/// let x = ViewMut::new(&mut b, [2])?;
/// trsm(&Cpu::new(), Side::Left, Triangle::Upper, Diagonal::Stored, 1.0, lower.t(), x)?.check()?;
/// assert_eq!(b, [1.0, 2.0]);
/// # Ok::<(), Error>(())
/// ```
pub fn trsm<T: Scalar, E: Executor>(
    exec: &E,
    side: Side,
    triangle: Triangle,
    diagonal: Diagonal,
    alpha: T,
    a: View<'_, T, impl MatrixRank, E::Memory>,
    b: ViewMut<'_, T, impl MatrixRank, E::Memory>,
) -> Result<Status> {
    let given = [Given::read("A", &a), Given::update("B", &b), Given::factor::<T>("alpha", &alpha)];
    run::<T, E, _>(exec, "trsm", given, |name, slots| {
        lowering::triangular(name, true, (side, triangle, diagonal), slots)
    })
}

/// `B = alpha A B`, or on the right `B = alpha B A`, for a triangular A that is given as for [`trsm`].
pub fn trmm<T: Scalar, E: Executor>(
    exec: &E,
    side: Side,
    triangle: Triangle,
    diagonal: Diagonal,
    alpha: T,
    a: View<'_, T, impl MatrixRank, E::Memory>,
    b: ViewMut<'_, T, impl MatrixRank, E::Memory>,
) -> Result<()> {
    let given = [Given::read("A", &a), Given::update("B", &b), Given::factor::<T>("alpha", &alpha)];
    run::<T, E, _>(exec, "trmm", given, |name, slots| {
        lowering::triangular(name, false, (side, triangle, diagonal), slots)
    })
    .map(drop)
}
