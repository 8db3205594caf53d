//! The checks of GEMM and GEMV on a type of the user's own.

use std::any::type_name;

use super::coefficient::Factor;
use super::operand::{MatrixOperand, Role};
use super::operation::Operation;
use crate::backend::plain::{self, Located};
use crate::error::{Result, ensure, error};
use crate::view::{Layout, Rank};
use crate::{Executor, Number, View, ViewMut};

impl Operation {
    pub(crate) fn run_plainly<T: Number, E: Executor>(
        &self,
        exec: &E,
        alpha: Factor<T, E::Memory>,
        a: &View<T, impl Rank, E::Memory>,
        b: &View<T, impl Rank, E::Memory>,
        beta: T,
        c: &ViewMut<T, impl Rank, E::Memory>,
    ) -> Result<()> {
        let (name, found) = (self.name, type_name::<T>());
        let cpu = exec.host().ok_or_else(|| {
            error!(Argument, "{name}: expected real or complex numbers on CUDA, found {found}")
        })?;
        ensure!(
            !a.conjugated && !b.conjugated,
            Argument,
            "{name}: cannot conjugate numbers of type {found}"
        );
        let operands = [
            MatrixOperand::new(self.role(0), &a.layout, false)?,
            MatrixOperand::new(self.role(1), &b.layout, false)?,
            MatrixOperand::new(self.role(2), &c.layout, false)?,
        ];
        self.check(&operands)?;
        let output = operands[2];
        let role = Role { operation: name, operand: "alpha" };
        let (first, layout) = match alpha {
            Factor::Number(number) => (std::ptr::from_ref(number), Layout::packed(&[][..])?),
            Factor::PerItem(view) => (view.first, view.layout),
        };
        let factors = MatrixOperand::new(role, &layout, false)?;
        factors.check_size(role, 1, 1, "one number for each item")?;
        factors.check_batch(role, &output)?;
        if c.is_empty() {
            return Ok(());
        }

        let locate = |first: *const T, MatrixOperand { batch: [outer, inner], rows, cols, .. }| {
            Located { first: first.cast_mut(), axes: [outer, inner, rows, cols] }
        };
        let [a, b, c] =
            [locate(a.first, operands[0]), locate(b.first, operands[1]), locate(c.first, output)];
        // SAFETY: the views are borrowed and in host memory, and their sizes and batches have been checked.
        unsafe { plain::multiply(&cpu, locate(first, factors), a, b, beta, c) };
        Ok(())
    }
}
