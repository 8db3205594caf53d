//! What GEMM and GEMV share: lowering their operands, and keeping a plan.

use super::call::{self, Given};
use super::coefficient::{Coefficient, Factor};
use super::lowering;
use super::multiply::{needs_kernel, run_lowered, scale_output};
use super::operand::MatrixOperand;
use super::operation::Operation;
use crate::backend::Executor;
use crate::descriptor::{Gemm, GemmCall, Loop};
use crate::error::{Result, ensure};
use crate::scalar::{C64, Number, ScalarKind, kind_of, widened};
use crate::view::{Memory, Rank, View, ViewMut};

impl Operation {
    #[inline(always)]
    pub(super) fn run<T: Number, E: Executor>(
        &'static self,
        exec: &E,
        alpha: &impl Coefficient<T, E::Memory>,
        a: &View<T, impl Rank, E::Memory>,
        b: &View<T, impl Rank, E::Memory>,
        beta: T,
        c: &ViewMut<T, impl Rank, E::Memory>,
    ) -> Result<()> {
        let Some(scalar) = kind_of::<T>() else {
            return self.run_plainly(exec, alpha.factor(), a, b, beta, c);
        };
        if let Factor::Number(&alpha) = alpha.factor() {
            return Product::new(self, alpha, a, b, beta, c)?.run(exec);
        }
        let names = self.operands;
        let given = [
            Given::read(names[0], a),
            Given::read(names[1], b),
            Given::update(names[2], c),
            Given::factor("alpha", alpha),
            Given::factor::<T>("beta", &beta),
        ];
        let lower = |name, slots| lowering::gemm(name, self, slots);
        let (job, bound) = call::prepare(exec, scalar, self.name, given, lower)?;
        // SAFETY: the job was checked against the views, which are borrowed.
        unsafe { call::run_checked(exec, &job, &bound) }.map(drop)
    }
}

/// The operands of one call, with their ranks and scalar type erased. It borrows the views, so its
/// pointers are valid for its layouts.
pub(crate) struct Product<'a, M: Memory> {
    operation: &'static Operation,
    scalar: ScalarKind,
    operands: [MatrixOperand; 3],
    pub(crate) call: GemmCall<'a, M>,
}

/// All that decides the checks and the kernel of a product of single items.
#[derive(Clone, Copy)]
pub(crate) struct Key {
    /// The scalar type, and a bit for each of GEMV and the conjugations.
    flags: usize,
    /// The extents and strides of each operand.
    axes: [[usize; 4]; 3],
}

impl<'a, M: Memory> Product<'a, M> {
    /// `T` must be a scalar.
    #[inline(always)]
    pub(crate) fn new<T: Number>(
        operation: &'static Operation,
        alpha: T,
        a: &View<'a, T, impl Rank, M>,
        b: &View<'a, T, impl Rank, M>,
        beta: T,
        c: &ViewMut<'a, T, impl Rank, M>,
    ) -> Result<Self> {
        let (Some(scalar), Some(alpha), Some(beta)) =
            (kind_of::<T>(), widened(alpha), widened(beta))
        else {
            unreachable!("other numbers take plain loops")
        };
        let complex = scalar.is_complex();
        Ok(Self {
            operation,
            scalar,
            operands: [
                MatrixOperand::new(operation.role(0), &a.layout, complex && a.conjugated)?,
                MatrixOperand::new(operation.role(1), &b.layout, complex && b.conjugated)?,
                MatrixOperand::new(operation.role(2), &c.layout, false)?,
            ],
            call: GemmCall {
                first: [a.first.cast_mut().cast(), b.first.cast_mut().cast(), c.first.cast()],
                owners: [a.owner, b.owner, c.owner],
                alpha,
                beta,
            },
        })
    }

    /// Checks the operands against each other, and describes the loops.
    #[inline(always)]
    pub(crate) fn lower(&self) -> Result<Gemm> {
        let ([m, n, k], [a, b, c]) = (self.operation.check(&self.operands)?, &self.operands);

        let batch = |axis: usize| Loop {
            len: c.batch[axis].len,
            steps: [a.batch[axis].stride, b.batch[axis].stride, c.batch[axis].stride],
        };
        let (outer, items) = Gemm::order_batch(batch(0), batch(1));
        let is_shared = |input: &MatrixOperand| match outer.len * items.len {
            1 => input.batch_rank < c.batch_rank,
            _ => input.batch.iter().all(|axis| axis.stride == 0),
        };
        Ok(Gemm {
            scalar: self.scalar,
            rows: Loop { len: m, steps: [a.rows.stride, 0, c.rows.stride] },
            cols: Loop { len: n, steps: [0, b.cols.stride, c.cols.stride] },
            depth: Loop { len: k, steps: [a.cols.stride, b.rows.stride, 0] },
            items,
            outer,
            conjugated: [a.conjugated, b.conjugated],
            shared: [is_shared(a), is_shared(b)],
            is_listed: false,
        })
    }

    #[inline]
    fn check_owners(&self, exec: &impl Executor<Memory = M>) -> Result<()> {
        let Operation { name, operands, .. } = self.operation;
        (0..3).try_for_each(|i| exec.check_owner(name, operands[i], self.call.owners[i]))
    }

    #[inline(always)]
    fn key(&self) -> Key {
        let [a, b, _] = &self.operands;
        let bits = usize::from(self.operation.vectors) << 2
            | usize::from(a.conjugated) << 3
            | usize::from(b.conjugated) << 4;
        let axes = |x: &MatrixOperand| {
            [x.rows.len, x.rows.stride as usize, x.cols.len, x.cols.stride as usize]
        };
        Key {
            flags: self.scalar as usize | bits,
            axes: [axes(a), axes(b), axes(&self.operands[2])],
        }
    }

    /// Whether it is on single items and has a product to compute.
    #[inline(always)]
    fn can_have_key(&self) -> bool {
        let [a, b, c] = &self.operands;
        a.batch_rank | b.batch_rank | c.batch_rank == 0 && self.call.alpha != C64::ZERO
    }

    #[inline(always)]
    pub(crate) fn has_key(&self, key: &Key) -> bool {
        let own = self.key();
        let pairs = own.axes.as_flattened().iter().zip(key.axes.as_flattened());
        pairs.fold(own.flags ^ key.flags, |differences, (x, y)| differences | x ^ y) == 0
            && self.can_have_key()
    }

    /// Checks the operands, and gives their key and problem if a plan can be kept for them.
    pub(crate) fn keyed(&self) -> Result<Option<(Key, Gemm)>> {
        let problem = self.lower()?;
        Ok((self.can_have_key() && needs_kernel(&problem)).then(|| (self.key(), problem)))
    }

    /// A copy to pass by reference, so that the original can stay in registers.
    #[inline(always)]
    pub(crate) fn spilled(&self) -> Self {
        Self { call: GemmCall { ..self.call }, ..*self }
    }

    /// Checks, plans and runs.
    #[inline(always)]
    pub(crate) fn run(&self, exec: &impl Executor<Memory = M>) -> Result<()> {
        let problem = self.lower()?;
        self.check_owners(exec)?;
        // SAFETY: the operands have been checked.
        unsafe { run_lowered(exec, &problem, &self.call) }
    }
}

/// A product that has been checked and given a kernel. Its users fix the scalar type.
pub(super) struct ProductPlan<E: Executor> {
    exec: E,
    operands: [MatrixOperand; 3],
    problem: Gemm,
    kernel: Option<E::GemmKernel>,
    pub(super) description: String,
}

impl<E: Executor> ProductPlan<E> {
    pub(super) fn new(exec: &E, product: &Product<E::Memory>) -> Result<Self> {
        let problem = product.lower()?;
        product.check_owners(exec)?;
        let kernel = needs_kernel(&problem).then(|| exec.plan_gemm(&problem)).transpose()?;
        let description = match &kernel {
            Some(kernel) => kernel.to_string(),
            None => "none (an extent is 0)".into(),
        };
        Ok(Self { exec: exec.clone(), operands: product.operands, problem, kernel, description })
    }

    #[inline]
    pub(super) fn run(&self, product: &Product<E::Memory>) -> Result<()> {
        debug_assert_eq!(product.scalar, self.problem.scalar);
        for (i, (planned, found)) in self.operands.iter().zip(&product.operands).enumerate() {
            let role = product.operation.role(i);
            ensure!(planned == found, PlanMismatch, "{role}: planned for {planned}; found {found}");
        }
        product.check_owners(&self.exec)?;
        match &self.kernel {
            // SAFETY: the operands have the scalar type and layout that were planned for.
            Some(kernel) if product.call.alpha != C64::ZERO => unsafe {
                self.exec.run_gemm(kernel, &product.call)
            },
            // SAFETY: the output has the scalar type and layout that were planned for.
            _ => unsafe { scale_output(&self.exec, &self.problem, &product.call) },
        }
    }
}
