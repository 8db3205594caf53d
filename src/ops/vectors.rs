//! Dot products, norms and updates.

use super::call::{Given, run};
use super::lowering;
use crate::descriptor::{Content, Routine};
use crate::{Coefficient, Executor, MatrixRank, Result, Scalar, View, ViewMut};

/// Computes the dot product of each item of x with that of y, which is the sum of the products of corresponding entries.
/// Pass `x.conj()` for a Hermitian product.
///
/// It fails with [`Shape`](crate::ErrorKind::Shape) unless x and y have one size and `result` has one number for each item,
/// and by the other [rules of all batch calls](crate#how-a-call-fails).
///
/// ```
/// # use teamblas::*;
/// let (cpu, x, mut results) = (Cpu::new(), View::new(&[3.0, 4.0, 0.0, 2.0], (2, [2]))?, [0.0; 2]);
/// dot(&cpu, x, x, ViewMut::new(&mut results, (2, []))?)?;
/// assert_eq!(results, [25.0, 4.0]);
/// norm(&cpu, x, ViewMut::new(&mut results, (2, []))?)?;
/// assert_eq!(results, [5.0, 2.0]);
/// # Ok::<(), Error>(())
/// ```
pub fn dot<T: Scalar, E: Executor>(
    exec: &E,
    x: View<'_, T, impl MatrixRank, E::Memory>,
    y: View<'_, T, impl MatrixRank, E::Memory>,
    result: ViewMut<'_, T, impl MatrixRank, E::Memory>,
) -> Result<()> {
    let given = [Given::read("x", &x), Given::read("y", &y), Given::write("result", &result)];
    run::<T, E, _>(exec, "dot", given, |name, slots| lowering::pair(name, Routine::Dot, slots))
        .map(drop)
}

/// Computes the Euclidean norm of each vector, or the Frobenius norm of each matrix, with no overflow or underflow on the
/// way. [`dot`] has an example.
///
/// It fails with [`Shape`](crate::ErrorKind::Shape) unless `result` has one real number for each item, and by the other
/// [rules of all batch calls](crate#how-a-call-fails).
pub fn norm<T: Scalar, E: Executor>(
    exec: &E,
    x: View<'_, T, impl MatrixRank, E::Memory>,
    result: ViewMut<'_, T::Real, impl MatrixRank, E::Memory>,
) -> Result<()> {
    let given = [Given::read("x", &x), Given::write("result", &result).holding(Content::Reals)];
    run::<T, E, _>(exec, "norm", given, |name, slots| lowering::single(name, Routine::Norm, slots))
        .map(drop)
}

/// Computes `y = alpha * x + y` for each item. Where alpha is 0, y is kept whatever x holds.
///
/// It fails with [`Shape`](crate::ErrorKind::Shape) unless x and y have one size, and by the other [rules of all batch
/// calls](crate#how-a-call-fails).
///
/// ```
/// # use teamblas::*;
/// let (x, steps, mut y) = (View::new(&[1.0, 2.0], [2])?, View::new(&[1.0, 10.0], (2, []))?, [0.5; 4]);
/// axpy(&Cpu::new(), steps, x, ViewMut::new(&mut y, (2, [2]))?)?;
/// assert_eq!(y, [1.5, 2.5, 10.5, 20.5]);
/// # Ok::<(), Error>(())
/// ```
pub fn axpy<T: Scalar, E: Executor>(
    exec: &E,
    alpha: impl Coefficient<T, E::Memory>,
    x: View<'_, T, impl MatrixRank, E::Memory>,
    y: ViewMut<'_, T, impl MatrixRank, E::Memory>,
) -> Result<()> {
    let given = [Given::read("x", &x), Given::update("y", &y), Given::factor::<T>("alpha", &alpha)];
    run::<T, E, _>(exec, "axpy", given, |name, slots| lowering::pair(name, Routine::Axpy, slots))
        .map(drop)
}

/// Computes `x = alpha * x` for each vector or matrix. Where alpha is 0, x becomes zero whatever it held.
///
/// It fails only by the [rules of all batch calls](crate#how-a-call-fails). [`Coefficient`] has an example.
pub fn scale<T: Scalar, E: Executor>(
    exec: &E,
    alpha: impl Coefficient<T, E::Memory>,
    x: ViewMut<'_, T, impl MatrixRank, E::Memory>,
) -> Result<()> {
    let given = [Given::update("x", &x), Given::factor::<T>("alpha", &alpha)];
    run::<T, E, _>(exec, "scale", given, |name, slots| {
        lowering::single(name, Routine::Scale, slots)
    })
    .map(drop)
}

/// Copies each item of x to that of y. The views may differ in layout, so this also transposes, conjugates and broadcasts.
///
/// It fails with [`Shape`](crate::ErrorKind::Shape) unless x and y have one size, and by the other [rules of all batch
/// calls](crate#how-a-call-fails).
///
/// ```
/// # use teamblas::*;
/// let (x, mut y) = (View::new(&[1.0, 2.0, 3.0, 4.0], [2, 2])?, [0.0; 8]);
/// copy(&Cpu::new(), x.t(), ViewMut::new(&mut y, (2, [2, 2]))?)?;
/// assert_eq!(y, [1.0, 3.0, 2.0, 4.0, 1.0, 3.0, 2.0, 4.0]);
/// # Ok::<(), Error>(())
/// ```
pub fn copy<T: Scalar, E: Executor>(
    exec: &E,
    x: View<'_, T, impl MatrixRank, E::Memory>,
    y: ViewMut<'_, T, impl MatrixRank, E::Memory>,
) -> Result<()> {
    let given = [Given::read("x", &x), Given::write("y", &y)];
    run::<T, E, _>(exec, "copy", given, lowering::copy).map(drop)
}

/// Sets every entry of each vector or matrix to `value`, which may [differ from item to item](Coefficient). It fails only by
/// the [rules of all batch calls](crate#how-a-call-fails).
///
/// ```
/// # use teamblas::*;
/// let mut x = [0.0; 4];
/// fill(&Cpu::new(), View::new(&[2.0, 3.0], (2, []))?, ViewMut::new(&mut x, (2, [2]))?)?;
/// assert_eq!(x, [2.0, 2.0, 3.0, 3.0]);
/// # Ok::<(), Error>(())
/// ```
pub fn fill<T: Scalar, E: Executor>(
    exec: &E,
    value: impl Coefficient<T, E::Memory>,
    x: ViewMut<'_, T, impl MatrixRank, E::Memory>,
) -> Result<()> {
    let given = [Given::write("x", &x), Given::factor::<T>("value", &value)];
    run::<T, E, _>(exec, "fill", given, |name, slots| lowering::single(name, Routine::Fill, slots))
        .map(drop)
}

/// Sets each entry of z to the product of those of x and y, as a diagonal preconditioner does. Within a team,
/// [`Team::hadamard`](crate::Team::hadamard) does the same with factors alpha and beta.
///
/// It fails with [`Shape`](crate::ErrorKind::Shape) unless all three have one size, and by the other [rules of all batch
/// calls](crate#how-a-call-fails).
///
/// ```
/// # use teamblas::*;
/// let (x, y, mut z) = (View::new(&[1.0, 2.0, 3.0, 4.0], (2, [2]))?, View::new(&[1.0, 10.0], [2])?, [0.0; 4]);
/// entrywise_product(&Cpu::new(), x, y, ViewMut::new(&mut z, (2, [2]))?)?;
/// assert_eq!(z, [1.0, 20.0, 3.0, 40.0]);
/// # Ok::<(), Error>(())
/// ```
pub fn entrywise_product<T: Scalar, E: Executor>(
    exec: &E,
    x: View<'_, T, impl MatrixRank, E::Memory>,
    y: View<'_, T, impl MatrixRank, E::Memory>,
    z: ViewMut<'_, T, impl MatrixRank, E::Memory>,
) -> Result<()> {
    let given = [Given::read("x", &x), Given::read("y", &y), Given::write("z", &z)];
    run::<T, E, _>(exec, "entrywise_product", given, lowering::times).map(drop)
}

/// Computes `A = alpha * x * yᵀ + A` for each item. Pass `y.conj()` for `x * yᴴ`.
///
/// It fails with [`Shape`](crate::ErrorKind::Shape) unless x and y are vectors of lengths m and n and A is m x n, and by the
/// other [rules of all batch calls](crate#how-a-call-fails).
///
/// ```
/// # use teamblas::*;
/// let (x, mut a) = (View::new(&[1.0, 2.0, 0.0, 1.0], (2, [2]))?, [1.0; 8]);
/// rank_one_update(&Cpu::new(), 2.0, x, x, ViewMut::new(&mut a, (2, [2, 2]))?)?;
/// assert_eq!(a, [3.0, 5.0, 5.0, 9.0, 1.0, 1.0, 1.0, 3.0]);
/// # Ok::<(), Error>(())
/// ```
pub fn rank_one_update<T: Scalar, E: Executor>(
    exec: &E,
    alpha: impl Coefficient<T, E::Memory>,
    x: View<'_, T, impl MatrixRank, E::Memory>,
    y: View<'_, T, impl MatrixRank, E::Memory>,
    a: ViewMut<'_, T, impl MatrixRank, E::Memory>,
) -> Result<()> {
    let beta = T::ONE;
    let given = [
        Given::read("x", &x),
        Given::read("y", &y),
        Given::update("A", &a),
        Given::factor::<T>("alpha", &alpha),
        Given::factor::<T>("beta", &beta),
        Given::absent(),
    ];
    run::<T, E, _>(exec, "rank_one_update", given, lowering::rank_one_update).map(drop)
}
