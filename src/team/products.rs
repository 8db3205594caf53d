//! A team's GEMM and GEMV: the batch level's, with the plans of recent shapes kept.

use super::Team;
use crate::backend::Repeated;
use crate::ops::{Factor, GEMM, GEMV, Key, Operation, Product};
use crate::scalar::kind_of;
use crate::{Host, MatrixRank, Number, Result, Scalar, View, ViewMut};

/// A closure with more distinct products than this runs the others unplanned.
const CAPACITY: usize = 16;

/// The plans of a team's products on single items, in the order in which they were first called.
#[derive(Default)]
pub(super) struct Recent {
    plans: Vec<(Key, Repeated)>,
    /// The one that is likely to be called next.
    next: usize,
}

impl Team {
    /// Computes `C = alpha * A * B + beta * C` on this team's threads, with the shapes and the errors of
    /// [`gemm`](crate::gemm()). [`for_each_team`](crate::for_each_team()) has an example.
    #[inline(always)]
    pub fn gemm<T: Number>(
        &self,
        alpha: T,
        a: View<'_, T, impl MatrixRank>,
        b: View<'_, T, impl MatrixRank>,
        beta: T,
        c: ViewMut<'_, T, impl MatrixRank>,
    ) -> Result<()> {
        self.multiply(&GEMM, alpha, a, b, beta, c)
    }

    /// Computes `y = alpha * A * x + beta * y` on this team's threads, with the shapes and the errors of
    /// [`gemv`](crate::gemv()).
    ///
    /// ```
    /// # use teamblas::*;
    /// let (a, mut y) = (View::new(&[1.0, 2.0], [1, 2])?, [0.0; 2]);
    /// let items = (View::new(&[3.0, 4.0, 1.0, 1.0], (2, [2]))?, ViewMut::new(&mut y, (2, [1]))?);
    /// for_each_team(&Cpu::new(), 2, items, |team, (x, y)| team.gemv(1.0, a, x, 0.0, y))?;
    /// assert_eq!(y, [11.0, 3.0]);
    /// # Ok::<(), Error>(())
    /// ```
    #[inline(always)]
    pub fn gemv<T: Number>(
        &self,
        alpha: T,
        a: View<'_, T, impl MatrixRank>,
        x: View<'_, T, impl MatrixRank>,
        beta: T,
        y: ViewMut<'_, T, impl MatrixRank>,
    ) -> Result<()> {
        self.multiply(&GEMV, alpha, a, x, beta, y)
    }

    #[inline(always)]
    fn multiply<T: Number>(
        &self,
        operation: &'static Operation,
        alpha: T,
        a: View<'_, T, impl MatrixRank>,
        b: View<'_, T, impl MatrixRank>,
        beta: T,
        c: ViewMut<'_, T, impl MatrixRank>,
    ) -> Result<()> {
        if kind_of::<T>().is_none() {
            return operation.run_plainly(&self.cpu, Factor::Number(&alpha), &a, &b, beta, &c);
        }
        let product = Product::new(operation, alpha, &a, &b, beta, &c)?;
        let Recent { plans, next } = &mut *self.recent.borrow_mut();
        let count = plans.len();
        match plans.get_mut(*next) {
            Some((key, plan)) if product.has_key(key) => {
                *next = if *next + 1 == count { 0 } else { *next + 1 };
                // SAFETY: the operands have the scalar type and layout that were planned for.
                unsafe { plan.run(&self.cpu, &product.call) };
                Ok(())
            }

            _ => self.find_or_plan(plans, next, &product.spilled()),
        }
    }

    #[inline(never)]
    fn find_or_plan(
        &self,
        plans: &mut Vec<(Key, Repeated)>,
        next: &mut usize,
        product: &Product<Host>,
    ) -> Result<()> {
        let position = match plans.iter().position(|(key, _)| product.has_key(key)) {
            Some(position) => position,
            None => {
                let Some((key, problem)) = product.keyed()?.filter(|_| plans.len() < CAPACITY)
                else {
                    return product.run(&self.cpu);
                };
                plans.push((key, Repeated::new(&self.cpu, &problem)));
                plans.len() - 1
            }
        };
        *next = (position + 1) % plans.len();
        // SAFETY: the operands have the scalar type and layout that were planned for.
        unsafe { plans[position].1.run(&self.cpu, &product.call) };
        Ok(())
    }
}

impl Team {
    /// Returns the Euclidean norm of one vector, or the Frobenius norm of one matrix, with no overflow or underflow on the
    /// way. It fails with [`BatchCount`](crate::ErrorKind::BatchCount) if `x` has a batch axis.
    ///
    /// ```
    /// # use teamblas::*;
    /// let mut lengths = [0.0; 2];
    /// let items = (View::new(&[3.0, 4.0, 0.0, -1e200], (2, [2]))?, &mut lengths[..]);
    /// for_each_team(&Cpu::new(), 2, items, |team, (x, length)| team.norm::<f64>(x).map(|norm| *length = norm))?;
    /// assert_eq!(lengths, [5.0, 1e200]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn norm<T: Scalar>(&self, x: View<'_, T, impl MatrixRank>) -> Result<T::Real> {
        let mut result = [T::Real::ZERO];
        crate::norm(&self.cpu, x, ViewMut::new(&mut result, [])?)?;
        Ok(result[0])
    }

    /// Computes `A = alpha * x * yᵀ + A` on this team's threads, with the shapes and the errors of
    /// [`rank_one_update`](crate::rank_one_update()). [`integrate`](Self::integrate) has an example.
    #[inline]
    pub fn rank_one_update<T: Scalar>(
        &self,
        alpha: T,
        x: View<T, impl MatrixRank>,
        y: View<T, impl MatrixRank>,
        a: ViewMut<T, impl MatrixRank>,
    ) -> Result<()> {
        crate::rank_one_update(&self.cpu, alpha, x, y, a)
    }

    /// Computes `C = alpha * A * diag(weights) * Bᵀ + beta * C` on this team's threads, with the shapes and the errors of
    /// [`integrate`](crate::integrate()).
    ///
    /// ```
    /// # use teamblas::*;
    /// // The mass matrices of two linear elements by the midpoint rule, with a point mass at the first node.
    /// let (basis, first, mut masses) = (View::new(&[0.5, 0.5], [2, 1])?, View::new(&[1.0, 0.0], [2])?, [0.0; 8]);
    /// let items = (View::new(&[4.0, 8.0], (2, [1]))?, ViewMut::new(&mut masses, (2, [2, 2]))?);
    /// for_each_team(&Cpu::new(), 2, items, |team, (length, mut mass)| {
    ///     team.integrate(1.0, basis, length, basis, 0.0, mass.view_mut())?;
    ///     team.rank_one_update(10.0, first, first, mass)
    /// })?;
    /// assert_eq!(masses, [11.0, 1.0, 1.0, 1.0, 12.0, 2.0, 2.0, 2.0]);
    /// # Ok::<(), Error>(())
    /// ```
    #[inline]
    pub fn integrate<T: Scalar>(
        &self,
        alpha: T,
        a: View<T, impl crate::Rank>,
        weights: View<T, impl MatrixRank>,
        b: View<T, impl crate::Rank>,
        beta: T,
        c: ViewMut<T, impl MatrixRank>,
    ) -> Result<()> {
        crate::integrate(&self.cpu, alpha, a, weights, b, beta, c)
    }
}
