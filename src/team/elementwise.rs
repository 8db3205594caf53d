//! A team's operations that pair the entries of equal shapes.

use super::Team;
use crate::backend::entrywise::{BLOCK, Entries, Walk, times};
use crate::error::{Result, ensure};
use crate::ops::{MatrixOperand, Role};
use crate::reducer::{Sum, tree};
use crate::view::{Layout, Rank};
use crate::{MatrixRank, Scalar, View, ViewMut};

/// These methods work entry by entry on single vectors or matrices. Each fails with
/// [`BatchCount`](crate::ErrorKind::BatchCount) if an operand has a batch axis, with [`Rank`](crate::ErrorKind::Rank) if it
/// has more than two axes, and with [`Shape`](crate::ErrorKind::Shape) if the operands differ in size.
impl Team {
    /// Returns the sum of the products of corresponding entries of two items of one size. Pass `x.conj()` for a Hermitian
    /// product. [`Team::serial`] has an example.
    pub fn dot<T: Scalar>(
        &self,
        x: View<'_, T, impl MatrixRank>,
        y: View<'_, T, impl MatrixRank>,
    ) -> Result<T> {
        let walk = walk("dot", [Given::read("x", &x), Given::read("y", &y)])?;
        let isa = self.cpu.isa();
        // SAFETY: the views are borrowed.
        let block = |block| unsafe { walk.dot_of_block(isa, block) };
        Ok(match self.cpu.threads_for(walk.blocks(), BLOCK) {
            1 => tree(0..walk.blocks(), &Sum, &mut &block),
            _ => self.parallel_reduce(0..walk.blocks(), Sum, block),
        })
    }

    /// Computes `y = alpha * x + y` for two items of one size. With `alpha = 0`, x is not read.
    ///
    /// ```
    /// # use teamblas::*;
    /// let mut y = [0.0; 4];
    /// let items = (View::new(&[1.0, 2.0, 3.0, 4.0], (2, [2]))?, ViewMut::new(&mut y, (2, [2]))?);
    /// for_each_team(&Cpu::new(), 2, items, |team, (x, mut y)| {
    ///     team.copy(x, y.view_mut())?;
    ///     team.scale(3.0, y.view_mut())?;
    ///     team.axpy(2.0, x, y.view_mut())?;
    ///     team.hadamard(1.0, x, x, -1.0, y) // x² - 5 x
    /// })?;
    /// assert_eq!(y, [-4.0, -6.0, -6.0, -4.0]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn axpy<T: Scalar>(
        &self,
        alpha: T,
        x: View<'_, T, impl MatrixRank>,
        y: ViewMut<'_, T, impl MatrixRank>,
    ) -> Result<()> {
        let walk = walk("axpy", [Given::write("y", &y), Given::read("x", &x)])?;
        if alpha != T::ZERO {
            // SAFETY: the views are borrowed, and the first is writable.
            unsafe { walk.update(&self.cpu, move |[y, x]| alpha * x + y) };
        }
        Ok(())
    }

    /// Computes `x = alpha * x` for one item. With `alpha = 0`, x becomes zero whatever it held. [`axpy`](Self::axpy) has an
    /// example.
    pub fn scale<T: Scalar>(&self, alpha: T, x: ViewMut<'_, T, impl MatrixRank>) -> Result<()> {
        let walk = walk("scale", [Given::write("x", &x)])?;
        // SAFETY: the views are borrowed, and the first is writable.
        unsafe { walk.update(&self.cpu, move |[x]| times(alpha, x)) };
        Ok(())
    }

    /// Copies the item x to y, which has the same size. Transpose or conjugate through the view. [`axpy`](Self::axpy) has an
    /// example.
    pub fn copy<T: Scalar>(
        &self,
        x: View<'_, T, impl MatrixRank>,
        y: ViewMut<'_, T, impl MatrixRank>,
    ) -> Result<()> {
        let walk = walk("copy", [Given::write("y", &y), Given::read("x", &x)])?;
        // SAFETY: the views are borrowed, and the first is writable.
        unsafe { walk.update(&self.cpu, |[_, x]| x) };
        Ok(())
    }

    /// Computes `c = alpha * a * b + beta * c` entry by entry, for three items of one size. A term whose factor is 0 is left
    /// out, whatever its entries hold. [`axpy`](Self::axpy) has an example.
    pub fn hadamard<T: Scalar>(
        &self,
        alpha: T,
        a: View<'_, T, impl MatrixRank>,
        b: View<'_, T, impl MatrixRank>,
        beta: T,
        c: ViewMut<'_, T, impl MatrixRank>,
    ) -> Result<()> {
        let walk =
            walk("hadamard", [Given::write("C", &c), Given::read("A", &a), Given::read("B", &b)])?;
        // SAFETY: the views are borrowed, and the first is writable.
        unsafe { walk.update(&self.cpu, move |[c, a, b]| times(alpha, a * b) + times(beta, c)) };
        Ok(())
    }
}

/// One operand, not yet checked.
struct Given<T>(&'static str, *mut T, Result<MatrixOperand>);

impl<T: Scalar> Given<T> {
    #[inline(always)]
    fn new(
        name: &'static str,
        first: *mut T,
        layout: &Layout<impl Rank>,
        conjugated: bool,
    ) -> Self {
        Self(
            name,
            first,
            MatrixOperand::new(Role { operation: "team", operand: name }, layout, conjugated),
        )
    }

    #[inline(always)]
    fn read(name: &'static str, view: &View<T, impl Rank>) -> Self {
        Self::new(name, view.first.cast_mut(), &view.layout, view.conjugated)
    }

    #[inline(always)]
    fn write(name: &'static str, view: &ViewMut<T, impl Rank>) -> Self {
        Self::new(name, view.first, &view.layout, false)
    }
}

/// Checks that the operands are single items of one size.
#[inline(always)]
fn walk<T: Scalar, const N: usize>(
    operation: &'static str,
    given: [Given<T>; N],
) -> Result<Walk<T, N>> {
    let model = given[0].2.clone()?;
    let mut all =
        [Entries { first: given[0].1.cast(), axes: [model.rows, model.cols], conjugated: false };
            N];
    for (entries, Given(operand, first, found)) in all.iter_mut().zip(given) {
        let (role, found) = (Role { operation, operand }, found?);
        ensure!(found.batch_rank == 0, BatchCount, "{role}: expected one item, found {found}");
        found.check_size(role, model.rows.len, model.cols.len, "that of the others")?;
        *entries = Entries {
            first: first.cast(),
            axes: [found.rows, found.cols],
            conjugated: found.conjugated,
        };
    }
    Ok(Walk::new(all))
}
