//! The batched matrix-matrix product.

use std::fmt;
use std::marker::PhantomData;

use super::operation::Operation;
use super::product::{Product, ProductPlan};
use crate::{Coefficient, Executor, MatrixRank, Number, Result, Scalar, View, ViewMut};

pub(crate) const GEMM: Operation = Operation {
    name: "gemm",
    operands: ["A", "B", "C"],
    vectors: false,
    size_rules: ["a row for each column of A", "the rows of A by the columns of B"],
};

/// Computes the matrix product `C = alpha * A * B + beta * C` for every item, where A is m x k, B is k x n and C is m x n.
///
/// Transpose or conjugate an input through its view. An input has the batch axes of C, or none, in
/// which case all items share it. An item of rank 1 is a column, and one of rank 0 is 1 x 1.
/// Alpha is a number, or [one for each item](Coefficient). On the CPU, `T` may be [a type of your own](Number).
///
/// With `beta = 0`, C is not read. With `alpha = 0` or `k = 0`, A and B are not read and C is
/// scaled. An empty C is left alone. On CUDA the call returns once the work is queued.
///
/// # Errors
/// It fails with [`Shape`](crate::ErrorKind::Shape) if the sizes do not agree, with
/// [`BatchCount`](crate::ErrorKind::BatchCount) if the batch axes do not, and by the other [rules of all batch
/// calls](crate#how-a-call-fails). C is then untouched.
///
/// # Example
/// ```
/// use teamblas::{Cpu, View, ViewMut, gemm};
///
/// let a = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0];
/// let a = View::new(&a, (2, [2, 2]))?; // two matrices
/// let b = View::new(&[0.0, 1.0, 2.0, 0.0], [2, 2])?; // one, shared by both
/// let mut c = [0.0; 8];
/// gemm(&Cpu::new(), 1.0, a, b.t(), 0.0, ViewMut::new(&mut c, (2, [2, 2]))?)?;
/// assert_eq!(c, [2.0, 2.0, 4.0, 6.0, 6.0, 10.0, 8.0, 14.0]);
/// # Ok::<(), teamblas::Error>(())
/// ```
#[inline]
pub fn gemm<T: Number, E: Executor>(
    exec: &E,
    alpha: impl Coefficient<T, E::Memory>,
    a: View<'_, T, impl MatrixRank, E::Memory>,
    b: View<'_, T, impl MatrixRank, E::Memory>,
    beta: T,
    c: ViewMut<'_, T, impl MatrixRank, E::Memory>,
) -> Result<()> {
    GEMM.run(exec, &alpha, &a, &b, beta, &c)
}

/// A `GemmPlan` is a [`gemm`] that has been checked and given its kernel, to be run many times.
///
/// It borrows nothing. Each run takes any data, alpha and beta, on views of the extents, strides
/// and conjugation that it was made for.
///
/// ```
/// use teamblas::{Array, Cpu, GemmPlan};
///
/// let cpu = Cpu::new();
/// let a = Array::from_vec(vec![1.0; 900], (100, [3, 3]))?;
/// let mut c = Array::zeros(&cpu, (100, [3, 3]))?;
/// let plan = GemmPlan::new(&cpu, a.view(), a.view().t(), c.view_mut())?;
/// println!("kernel: {}", plan.kernel());
/// for _ in 0..10 {
///     plan.run(1.0, a.view(), a.view().t(), 1.0, c.view_mut())?;
/// }
/// assert_eq!(c.as_slice(), [30.0; 900]);
/// # Ok::<(), teamblas::Error>(())
/// ```
pub struct GemmPlan<T: Scalar, E: Executor>(ProductPlan<E>, PhantomData<T>);

impl<T: Scalar, E: Executor> GemmPlan<T, E> {
    /// Checks the operands and picks the kernel, compiling it on CUDA. It fails as [`gemm`] does, and reads and writes no
    /// entry.
    pub fn new(
        exec: &E,
        a: View<'_, T, impl MatrixRank, E::Memory>,
        b: View<'_, T, impl MatrixRank, E::Memory>,
        c: ViewMut<'_, T, impl MatrixRank, E::Memory>,
    ) -> Result<Self> {
        let product = Product::new(&GEMM, T::ONE, &a, &b, T::ZERO, &c)?;
        Ok(Self(ProductPlan::new(exec, &product)?, PhantomData))
    }

    /// Computes `C = alpha * A * B + beta * C` for every item. It fails with
    /// [`PlanMismatch`](crate::ErrorKind::PlanMismatch) if an operand is laid out differently from the one given to
    /// [`new`](Self::new).
    #[inline]
    pub fn run(
        &self,
        alpha: T,
        a: View<'_, T, impl MatrixRank, E::Memory>,
        b: View<'_, T, impl MatrixRank, E::Memory>,
        beta: T,
        c: ViewMut<'_, T, impl MatrixRank, E::Memory>,
    ) -> Result<()> {
        self.0.run(&Product::new(&GEMM, alpha, &a, &b, beta, &c)?)
    }

    /// Describes the kernel that was chosen, for people to read. Its wording may change between releases.
    pub fn kernel(&self) -> &str {
        &self.0.description
    }
}

impl<T: Scalar, E: Executor> fmt::Debug for GemmPlan<T, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("GemmPlan").field(&self.kernel()).finish()
    }
}
