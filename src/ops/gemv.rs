//! The batched matrix-vector product.

use std::fmt;
use std::marker::PhantomData;

use super::operation::Operation;
use super::product::{Product, ProductPlan};
use crate::{Coefficient, Executor, MatrixRank, Number, Result, Scalar, View, ViewMut};

pub(crate) const GEMV: Operation = Operation {
    name: "gemv",
    operands: ["A", "x", "y"],
    vectors: true,
    size_rules: ["an entry for each column of A", "an entry for each row of A"],
};

/// Computes the matrix-vector product `y = alpha * A * x + beta * y` for every item, where A is m x k, x has length k and y
/// has length m.
///
/// This is [`gemm`](crate::gemm) with x and y held to one column, and follows its rules. Unlike
/// Netlib's GEMV, which returns early, it scales y when `k = 0`.
///
/// # Errors
/// It fails with [`Shape`](crate::ErrorKind::Shape) if x or y has another length, and by the other [rules of all batch
/// calls](crate#how-a-call-fails). y is then untouched.
///
/// # Example
/// ```
/// use teamblas::{Cpu, View, ViewMut, gemv};
///
/// let a = View::new(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0], [2, 3])?; // shared
/// let x = View::new(&[1.0, 0.0, -1.0, 1.0, 1.0, 1.0], (2, [3]))?;
/// let mut y = [0.0; 4];
/// gemv(&Cpu::new(), 1.0, a, x, 0.0, ViewMut::new(&mut y, (2, [2]))?)?;
/// assert_eq!(y, [-2.0, -2.0, 6.0, 15.0]);
/// # Ok::<(), teamblas::Error>(())
/// ```
#[inline]
pub fn gemv<T: Number, E: Executor>(
    exec: &E,
    alpha: impl Coefficient<T, E::Memory>,
    a: View<'_, T, impl MatrixRank, E::Memory>,
    x: View<'_, T, impl MatrixRank, E::Memory>,
    beta: T,
    y: ViewMut<'_, T, impl MatrixRank, E::Memory>,
) -> Result<()> {
    GEMV.run(exec, &alpha, &a, &x, beta, &y)
}

/// A `GemvPlan` is a [`gemv`] that has been checked and given its kernel, to be run many times as a
/// [`GemmPlan`](crate::GemmPlan) is.
///
/// ```
/// use teamblas::{Array, Cpu, GemvPlan};
///
/// let cpu = Cpu::new();
/// let a = Array::from_vec(vec![2.0; 160], (10, [4, 4]))?;
/// let x = Array::from_vec(vec![1.0; 40], (10, [4]))?;
/// let mut y = Array::zeros(&cpu, (10, [4]))?;
/// let plan = GemvPlan::new(&cpu, a.view(), x.view(), y.view_mut())?;
/// plan.run(0.5, a.view(), x.view(), 0.0, y.view_mut())?;
/// assert_eq!(y.as_slice(), [4.0; 40]);
/// # Ok::<(), teamblas::Error>(())
/// ```
pub struct GemvPlan<T: Scalar, E: Executor>(ProductPlan<E>, PhantomData<T>);

impl<T: Scalar, E: Executor> GemvPlan<T, E> {
    /// Checks the operands and picks the kernel, compiling it on CUDA. It fails as [`gemv`] does, and reads and writes no
    /// entry.
    pub fn new(
        exec: &E,
        a: View<'_, T, impl MatrixRank, E::Memory>,
        x: View<'_, T, impl MatrixRank, E::Memory>,
        y: ViewMut<'_, T, impl MatrixRank, E::Memory>,
    ) -> Result<Self> {
        let product = Product::new(&GEMV, T::ONE, &a, &x, T::ZERO, &y)?;
        Ok(Self(ProductPlan::new(exec, &product)?, PhantomData))
    }

    /// Computes `y = alpha * A * x + beta * y` for every item. It fails with
    /// [`PlanMismatch`](crate::ErrorKind::PlanMismatch) if an operand is laid out differently from the one given to
    /// [`new`](Self::new).
    #[inline]
    pub fn run(
        &self,
        alpha: T,
        a: View<'_, T, impl MatrixRank, E::Memory>,
        x: View<'_, T, impl MatrixRank, E::Memory>,
        beta: T,
        y: ViewMut<'_, T, impl MatrixRank, E::Memory>,
    ) -> Result<()> {
        self.0.run(&Product::new(&GEMV, alpha, &a, &x, beta, &y)?)
    }

    /// Describes the kernel that was chosen, for people to read. Its wording may change between releases.
    pub fn kernel(&self) -> &str {
        &self.0.description
    }
}

impl<T: Scalar, E: Executor> fmt::Debug for GemvPlan<T, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("GemvPlan").field(&self.kernel()).finish()
    }
}
