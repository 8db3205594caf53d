//! Norms, dot products and integrals as steps of a chain.

use super::recording::packed;
use super::solver_call::{Part, plan_norm};
use super::{Item, solver_rules as rules};
use crate::Scalar;
use crate::error::ensure;
use crate::ops::Size;

impl<T: Scalar> Item<'_, T> {
    /// Computes the Euclidean norm of a vector, or the Frobenius norm of a matrix. A [stack of
    /// matrices](Item#stacks-of-matrices) gives one for each.
    ///
    /// ```
    /// # use teamblas::*;
    /// let (chain, mut x) = (Chain::<f64>::new(), [3.0, 4.0, 0.0, 2.0]);
    /// chain.update("x", [2], |x| x * x.norm() + x.dot(x));
    /// chain.compile(&Cpu::new())?.run([ViewMut::new(&mut x, (2, [2]))?.into()])?;
    /// assert_eq!(x, [40.0, 45.0, 4.0, 8.0]);
    /// # Ok::<(), Error>(())
    /// ```
    #[track_caller]
    pub fn norm(self) -> Self {
        Self::solver("norm", [self], [2], |[a]| {
            let [_, norm] = plan_norm(T::KIND, a.shape())?.record(&[a])?;
            rules::norm(a, norm)
        })
    }

    /// Sums the products of corresponding entries of two vectors or matrices. `compile` fails with
    /// [`Shape`](crate::ErrorKind::Shape) unless they have one size. [`norm`](Self::norm) has an example.
    #[track_caller]
    pub fn dot(self, other: Self) -> Self {
        Self::solver("dot", [self, other], [2, 2], |[a, other]| {
            let y = Size::matrix(a.sides(), "the size of x")
                .fit("solver", Part::read("y", (0, other.shape())).slot(T::KIND, 0))?;
            let len = y.len();
            Ok(a.reshape([1, len]).matmul(other.reshape([len])).reshape([]))
        })
    }

    /// Computes the element matrix `self * diag(weights) * bᵀ`, as [`integrate`](crate::integrate()) does.
    ///
    /// This item, the weights and `b` have the shapes `[m, p]`, `[p]` and `[n, p]` for p points, or `[m, p, d]`, `[p]` and
    /// `[n, p, d]` in d dimensions. The result is m x n. For any other shapes, `compile` fails with
    /// [`Shape`](crate::ErrorKind::Shape).
    ///
    /// ```
    /// # use teamblas::*;
    /// // The mass matrices of two linear elements, by the midpoint rule.
    /// let (chain, mut masses) = (Chain::<f64>::new(), [0.0; 8]);
    /// let basis = chain.constant(&[0.5, 0.5], [2, 1]);
    /// chain.output("mass", basis.integrate(chain.input("length", [1]), basis));
    /// let lengths = View::new(&[4.0, 8.0], (2, [1]))?;
    /// chain.compile(&Cpu::new())?.run([lengths.into(), ViewMut::new(&mut masses, (2, [2, 2]))?.into()])?;
    /// assert_eq!(masses, [1.0, 1.0, 1.0, 1.0, 2.0, 2.0, 2.0, 2.0]);
    /// # Ok::<(), Error>(())
    /// ```
    #[track_caller]
    pub fn integrate(self, weights: Self, b: Self) -> Self {
        self.chain.attempt("integrate", || {
            let [own, points, other] = [self, weights, b].map(|item| item.shape());
            let agree = (2..=3).contains(&own.len()) && other.get(1..) == own.get(1..) && points == own[1..2];
            ensure!(agree, Shape, "expected shapes [m, p], [p] and [n, p], or [m, p, d], [p] and [n, p, d], found {own:?}, {points:?} and {other:?}");
            packed(&[own[0], other[0]])?;
            let depth = own[1..].iter().product();
            let weighted = self * weights.reshape(&[own[1], 1][..own.len() - 1]);
            Ok(weighted.reshape([own[0], depth]).matmul(b.reshape([other[0], depth]).t()))
        })
    }
}
