//! The element integral.

use super::call::{Given, run};
use super::lowering;
use crate::{Coefficient, Executor, MatrixRank, Rank, Result, Scalar, View, ViewMut};

/// Computes `C = alpha * A * diag(weights) * Bᵀ + beta * C` for each item, which is an element matrix by quadrature.
///
/// A and B have the axes (function, point) or (function, point, dimension), and there is a weight for each point: entry (i,
/// j) sums `A[i, p, d] * weights[p] * B[j, p, d]`. So C has a row for each function of A, and a column for each of B. No
/// weighted copy of the batch is made. Zeros of alpha and beta follow the rules of [`gemm`](crate::gemm()).
///
/// # Errors
/// It fails with [`Shape`](crate::ErrorKind::Shape) if the operands differ in their points, dimensions or functions, and by
/// the other [rules of all batch calls](crate#how-a-call-fails).
///
/// # Example
/// ```
/// # use teamblas::*;
/// // The stiffness of two linear elements of lengths 2 and 1, from two points in one dimension.
/// let gradients = View::new(&[-0.5, -0.5, 0.5, 0.5, -1.0, -1.0, 1.0, 1.0], (2, [2, 2, 1]))?;
/// let (weights, mut k) = (View::new(&[1.0, 1.0, 0.5, 0.5], (2, [2]))?, [0.0; 8]);
/// integrate(&Cpu::new(), 1.0, gradients, weights, gradients, 0.0, ViewMut::new(&mut k, (2, [2, 2]))?)?;
/// assert_eq!(k, [0.5, -0.5, -0.5, 0.5, 1.0, -1.0, -1.0, 1.0]);
/// # Ok::<(), Error>(())
/// ```
pub fn integrate<T: Scalar, E: Executor>(
    exec: &E,
    alpha: impl Coefficient<T, E::Memory>,
    a: View<'_, T, impl Rank, E::Memory>,
    weights: View<'_, T, impl MatrixRank, E::Memory>,
    b: View<'_, T, impl Rank, E::Memory>,
    beta: T,
    c: ViewMut<'_, T, impl MatrixRank, E::Memory>,
) -> Result<()> {
    let given = [
        Given::read("A", &a).with_dimensions(),
        Given::read("B", &b).with_dimensions(),
        Given::update("C", &c),
        Given::factor::<T>("alpha", &alpha),
        Given::factor::<T>("beta", &beta),
        Given::read("weights", &weights),
    ];
    run::<T, E, _>(exec, "integrate", given, lowering::product).map(drop)
}
