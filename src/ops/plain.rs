//! GEMM and GEMV on a type of the user's own, as plain loops.

use std::any::type_name;

use super::call::Factor;
use super::operand::{Operand, Role};
use super::product::Operation;
use crate::error::{Result, ensure, error};
use crate::view::{Axis, Layout, Rank};
use crate::{Executor, Number, View, ViewMut};

/// The entries of a row of C whose sums are kept together, so that each entry of A is loaded once for them.
const WIDTH: usize = 4;

/// An operand, and where it starts.
struct Located<T>(*mut T, Operand);

// SAFETY: the inputs are only read, and each row of the output is written by one thread.
unsafe impl<T: Number> Sync for Located<T> {}

impl<T> Located<T> {
    #[inline(always)]
    fn at(&self, [outer, inner]: [usize; 2], i: usize, j: usize) -> *mut T {
        let Operand { rows, cols, batch, .. } = self.1;
        let step = |axis: Axis, index: usize| axis.stride * index as isize;
        self.0.wrapping_offset(
            step(batch[0], outer) + step(batch[1], inner) + step(rows, i) + step(cols, j),
        )
    }
}

#[inline(always)]
#[allow(clippy::eq_op)]
fn scaled<T: Number>(factor: T, value: T) -> T {
    let product = factor * value;
    if factor.is_zero() && product != product { T::zero() } else { product }
}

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
            Operand::new(self.role(0), &a.layout, false)?,
            Operand::new(self.role(1), &b.layout, false)?,
            Operand::new(self.role(2), &c.layout, false)?,
        ];
        let ([m, n, k], output) = (self.check(&operands)?, operands[2]);
        let role = Role { operation: name, operand: "alpha" };
        let (first, layout) = match alpha {
            Factor::Number(number) => (std::ptr::from_ref(number), Layout::packed(&[][..])?),
            Factor::PerItem(view) => (view.first, view.layout),
        };
        let alpha = Located(first.cast_mut(), Operand::new(role, &layout, false)?);
        alpha.1.check_size(role, 1, 1, "one number for each item")?;
        alpha.1.check_batch(role, &output)?;
        if c.is_empty() {
            return Ok(());
        }

        let (a, b) =
            (Located(a.first.cast_mut(), operands[0]), Located(b.first.cast_mut(), operands[1]));
        let (c, [outer, inner]) = (Located(c.first, output), output.batch.map(|axis| axis.len));
        let cycles = n.saturating_mul(k.max(1)).saturating_mul(size_of::<T>().div_ceil(8).max(1));
        cpu.share_out(outer * inner * m, cycles, |rows| {
            for (item, i) in rows.map(|row| ([row / m / inner, row / m % inner], row % m)) {
                for start in (0..n).step_by(WIDTH) {
                    let (mut sums, width) = ([T::zero(); WIDTH], WIDTH.min(n - start));
                    // SAFETY: the operands are in host memory and have been checked, so every index is within
                    // its extent. This row of C is this thread's alone.
                    unsafe {
                        for l in 0..k {
                            let x = *a.at(item, i, l);
                            for (j, sum) in sums[..width].iter_mut().enumerate() {
                                *sum = *sum + x * *b.at(item, l, start + j);
                            }
                        }
                        for (j, &sum) in sums[..width].iter().enumerate() {
                            let entry = c.at(item, i, start + j);
                            let added =
                                if k == 0 { sum } else { scaled(*alpha.at(item, 0, 0), sum) };
                            *entry = added + scaled(beta, *entry);
                        }
                    }
                }
            }
        });
        Ok(())
    }
}
