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
    /// `C = alpha * A * B + beta * C`, by the rules of the batch level's [`gemm`](crate::gemm).
    /// [`for_each_team`](crate::for_each_team) has an example.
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

    /// `y = alpha * A * x + beta * y`, by the rules of the batch level's [`gemv`](crate::gemv).
    ///
    /// ```
    /// # use teamblas::{Cpu, Team, View, ViewMut};
    /// let (a, x, mut y) = (View::new(&[1.0, 2.0], [1, 2])?, View::new(&[3.0, 4.0], [2])?, [0.0]);
    /// Team::serial(&Cpu::new()).gemv(1.0, a, x, 0.0, ViewMut::new(&mut y, [1])?)?;
    /// assert_eq!(y, [11.0]);
    /// # Ok::<(), teamblas::Error>(())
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
    /// The Euclidean or Frobenius norm of one item, with no overflow or underflow on the way.
    ///
    /// ```
    /// # use teamblas::{Cpu, Team, View};
    /// assert_eq!(Team::serial(&Cpu::new()).norm(View::new(&[0.0, -1e200_f64], [2])?)?, 1e200);
    /// # Ok::<(), teamblas::Error>(())
    /// ```
    pub fn norm<T: Scalar>(&self, x: View<'_, T, impl MatrixRank>) -> Result<T::Real> {
        let mut result = [T::Real::ZERO];
        crate::norm(&self.cpu, x, ViewMut::new(&mut result, [])?)?;
        Ok(result[0])
    }

    /// [`rank_one_update`](crate::rank_one_update) on this team.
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

    /// [`integrate`](crate::integrate) on this team.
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
