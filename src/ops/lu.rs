//! LU and what is made from it: solves, inverses and determinants.

use super::call::{Given, run};
use super::lowering;
use crate::descriptor::{Content, Routine};
use crate::{Executor, MatrixRank, Result, Scalar, Status, Transpose, View, ViewMut};

/// Factorises each m x n item in place as `P A = L U`, with partial pivoting.
///
/// As in LAPACK, L is below the diagonal and its ones are not stored, and step k exchanged row k with
/// row `pivots[k]`. There are min(m, n) pivots, **counted from 0**. A singular item is reported, and its
/// factors are still complete.
///
/// ```
/// # use teamblas::*;
/// let (cpu, mut a, mut pivots, mut b) = (Cpu::new(), [0.0, 2.0, -4.0, 0.0], [0; 2], [1.0, -8.0]);
/// let (mut a, mut pivots) = (ViewMut::new(&mut a, [2, 2])?, ViewMut::new(&mut pivots, [2])?);
/// lu(&cpu, a.view_mut(), pivots.view_mut())?.check()?;
/// lu_solve(&cpu, Transpose::No, a.view(), pivots.view(), ViewMut::new(&mut b, [2])?)?.check()?;
/// assert_eq!(b, [2.0, 0.5]);
/// # Ok::<(), Error>(())
/// ```
pub fn lu<T: Scalar, E: Executor>(
    exec: &E,
    a: ViewMut<'_, T, impl MatrixRank, E::Memory>,
    pivots: ViewMut<'_, u32, impl MatrixRank, E::Memory>,
) -> Result<Status> {
    let given = [Given::update("A", &a), Given::write("pivots", &pivots).holding(Content::Pivots)];
    run::<T, E, _>(exec, "lu", given, lowering::lu)
}

/// As [`lu`], but no rows are exchanged. That is only accurate for matrices that need none, such as
/// diagonally dominant ones. A zero pivot is reported as [`Singular`](crate::Cause::Singular).
pub fn lu_no_pivoting<T: Scalar, E: Executor>(
    exec: &E,
    a: ViewMut<'_, T, impl MatrixRank, E::Memory>,
) -> Result<Status> {
    let given = [Given::update("A", &a), Given::absent()];
    run::<T, E, _>(exec, "lu_no_pivoting", given, lowering::lu)
}

/// Replaces the vector or matrix B by the solution of `A X = B`, given what [`lu`] made of a square A.
///
/// Factors and pivots with no batch axes serve every item. Pivots are checked.
pub fn lu_solve<T: Scalar, E: Executor>(
    exec: &E,
    transpose: Transpose,
    factors: View<'_, T, impl MatrixRank, E::Memory>,
    pivots: View<'_, u32, impl MatrixRank, E::Memory>,
    b: ViewMut<'_, T, impl MatrixRank, E::Memory>,
) -> Result<Status> {
    let given = [
        Given::read("factors", &factors),
        Given::read("pivots", &pivots).holding(Content::Pivots),
        Given::update("B", &b),
    ];
    run::<T, E, _>(exec, "lu_solve", given, |name, slots| {
        lowering::lu_solve(name, transpose, slots)
    })
}

/// As [`lu_solve`], for the factors of [`lu_no_pivoting`].
pub fn lu_solve_no_pivoting<T: Scalar, E: Executor>(
    exec: &E,
    transpose: Transpose,
    factors: View<'_, T, impl MatrixRank, E::Memory>,
    b: ViewMut<'_, T, impl MatrixRank, E::Memory>,
) -> Result<Status> {
    let given = [Given::read("factors", &factors), Given::absent(), Given::update("B", &b)];
    run::<T, E, _>(exec, "lu_solve_no_pivoting", given, |name, slots| {
        lowering::lu_solve(name, transpose, slots)
    })
}

/// [`lu`] and [`lu_solve`] in one pass: A becomes its factors, and B the solution of `A X = B`.
///
/// ```
/// # use teamblas::*;
/// let (mut a, mut pivots, mut b) = ([2.0, 0.0, 0.0, 4.0], [0; 2], [2.0, 2.0]);
/// let (a, pivots) = (ViewMut::new(&mut a, [2, 2])?, ViewMut::new(&mut pivots, [2])?);
/// solve(&Cpu::new(), a, pivots, ViewMut::new(&mut b, [2])?)?.check()?;
/// assert_eq!(b, [1.0, 0.5]);
/// # Ok::<(), Error>(())
/// ```
pub fn solve<T: Scalar, E: Executor>(
    exec: &E,
    a: ViewMut<'_, T, impl MatrixRank, E::Memory>,
    pivots: ViewMut<'_, u32, impl MatrixRank, E::Memory>,
    b: ViewMut<'_, T, impl MatrixRank, E::Memory>,
) -> Result<Status> {
    let given = [
        Given::update("A", &a),
        Given::write("pivots", &pivots).holding(Content::Pivots),
        Given::update("B", &b),
    ];
    run::<T, E, _>(exec, "solve", given, lowering::solve)
}

/// Replaces each item by its inverse. [`Status`] has an example.
///
/// Up to 3 x 3 it uses cofactors, except on an item where those would cancel or leave the range. All
/// else is eliminated with partial pivoting.
pub fn invert<T: Scalar, E: Executor>(
    exec: &E,
    a: ViewMut<'_, T, impl MatrixRank, E::Memory>,
) -> Result<Status> {
    let given = [Given::update("A", &a), Given::absent()];
    run::<T, E, _>(exec, "invert", given, |name, slots| {
        lowering::with_determinant(name, Routine::Invert, slots)
    })
}

/// As [`invert`], and also gives the determinant that each item had.
///
/// ```
/// # use teamblas::*;
/// let (mut jacobians, mut volumes) = ([2.0, 0.0, 0.0, 4.0].repeat(3), [0.0; 3]);
/// let (a, det) = (ViewMut::new(&mut jacobians, (3, [2, 2]))?, ViewMut::new(&mut volumes, (3, []))?);
/// invert_with_determinant(&Cpu::new(), a, det)?.check()?;
/// assert_eq!((jacobians[0], volumes), (0.5, [8.0; 3]));
/// # Ok::<(), Error>(())
/// ```
pub fn invert_with_determinant<T: Scalar, E: Executor>(
    exec: &E,
    a: ViewMut<'_, T, impl MatrixRank, E::Memory>,
    determinant: ViewMut<'_, T, impl MatrixRank, E::Memory>,
) -> Result<Status> {
    let given = [Given::update("A", &a), Given::write("determinant", &determinant)];
    run::<T, E, _>(exec, "invert_with_determinant", given, |name, slots| {
        lowering::with_determinant(name, Routine::Invert, slots)
    })
}

/// The determinant of each item, by the methods of [`invert`]. A singular item is no failure here, but a
/// determinant that is not finite is.
pub fn determinant<T: Scalar, E: Executor>(
    exec: &E,
    a: View<'_, T, impl MatrixRank, E::Memory>,
    determinant: ViewMut<'_, T, impl MatrixRank, E::Memory>,
) -> Result<Status> {
    let given = [Given::read("A", &a), Given::write("determinant", &determinant)];
    run::<T, E, _>(exec, "determinant", given, |name, slots| {
        lowering::with_determinant(name, Routine::Determinant, slots)
    })
}
