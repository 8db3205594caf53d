//! Dot products, norms and updates.

use super::call::{Given, run};
use super::lowering;
use crate::descriptor::{Content, Routine};
use crate::{Coefficient, Executor, MatrixRank, Result, Scalar, View, ViewMut};

/// For each item, the sum of the products of corresponding entries. Pass `x.conj()` for a Hermitian
/// product.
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

/// The Euclidean or Frobenius norm of each item, with no overflow or underflow on the way.
pub fn norm<T: Scalar, E: Executor>(
    exec: &E,
    x: View<'_, T, impl MatrixRank, E::Memory>,
    result: ViewMut<'_, T::Real, impl MatrixRank, E::Memory>,
) -> Result<()> {
    let given = [Given::read("x", &x), Given::write("result", &result).holding(Content::Reals)];
    run::<T, E, _>(exec, "norm", given, |name, slots| lowering::single(name, Routine::Norm, slots))
        .map(drop)
}

/// `y = alpha * x + y` for each item. Where alpha is 0, y is kept whatever x holds.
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

/// `x = alpha * x` for each item. Where alpha is 0, x becomes zero whatever it held.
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

/// `y = x` for each item. The views may differ in layout, so this also transposes, conjugates and broadcasts.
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

/// Sets every entry of each item to `value`.
///
/// ```
/// # use teamblas::*;
/// let (cpu, mut x, mut z) = (Cpu::new(), [0.0; 3], [0.0; 3]);
/// fill(&cpu, 2.0, ViewMut::new(&mut x, [3])?)?;
/// entrywise_product(&cpu, View::new(&x, [3])?, View::new(&[1.0, 2.0, 3.0], [3])?, ViewMut::new(&mut z, [3])?)?;
/// assert_eq!(z, [2.0, 4.0, 6.0]);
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

/// Sets each entry of z to the product of those of x and y, as a diagonal preconditioner does. [`fill`] has an example.
pub fn entrywise_product<T: Scalar, E: Executor>(
    exec: &E,
    x: View<'_, T, impl MatrixRank, E::Memory>,
    y: View<'_, T, impl MatrixRank, E::Memory>,
    z: ViewMut<'_, T, impl MatrixRank, E::Memory>,
) -> Result<()> {
    let given = [Given::read("x", &x), Given::read("y", &y), Given::write("z", &z)];
    run::<T, E, _>(exec, "entrywise_product", given, lowering::times).map(drop)
}

/// `A = alpha * x * yᵀ + A` for each item. Pass `y.conj()` for `x * yᴴ`.
///
/// ```
/// # use teamblas::*;
/// let (x, mut a) = (View::new(&[1.0, 2.0], [2])?, [1.0; 4]);
/// rank_one_update(&Cpu::new(), 2.0, x, x, ViewMut::new(&mut a, [2, 2])?)?;
/// assert_eq!(a, [3.0, 5.0, 5.0, 9.0]);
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
