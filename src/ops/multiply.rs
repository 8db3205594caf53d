//! Running a product that has been checked, with the rules of BLAS for zeros and empty operands.

use crate::backend::Executor;
use crate::descriptor::{Gemm, GemmCall};
use crate::error::Result;
use crate::scalar::C64;

/// # Safety
/// `problem` and `call` must come from the same checked views.
#[inline(always)]
pub(super) unsafe fn run_lowered<E: Executor>(
    exec: &E,
    problem: &Gemm,
    call: &GemmCall<E::Memory>,
) -> Result<()> {
    let multiplies = needs_kernel(problem) && call.alpha != C64::ZERO;
    // SAFETY: `problem` and `call` come from the same checked views, and no extent is 0.
    if multiplies && unsafe { exec.try_gemm_unplanned(problem, call) } {
        return Ok(());
    }
    // Copies, so that the path above can keep the originals in registers.
    let (problem, call) = (Gemm { ..*problem }, GemmCall { ..*call });
    // SAFETY: the operands come from checked views, and `multiplies` holds only if no extent is 0.
    unsafe {
        if multiplies {
            multiply(exec, &problem, &call)
        } else {
            scale_output(exec, &problem, &call)
        }
    }
}

/// # Safety
/// `problem` and `call` must come from the same checked views, and no extent may be 0.
#[inline(never)]
unsafe fn multiply<E: Executor>(
    exec: &E,
    problem: &Gemm,
    call: &GemmCall<E::Memory>,
) -> Result<()> {
    // By reference, since a kernel is too large to move cheaply.
    match &exec.plan_gemm(problem) {
        // SAFETY: the kernel was planned for these operands.
        Ok(kernel) => unsafe { exec.run_gemm(kernel, call) },
        Err(error) => Err(error.clone()),
    }
}

/// `C = beta * C`, reading neither input.
///
/// # Safety
/// `problem` and `call` must come from the same checked views.
#[cold]
pub(super) unsafe fn scale_output<E: Executor>(
    exec: &E,
    problem: &Gemm,
    call: &GemmCall<E::Memory>,
) -> Result<()> {
    if is_empty(problem) || call.beta == C64::ONE {
        return Ok(());
    }
    let kernel = exec.plan_gemm(&problem.without_product())?;
    // An infinite alpha must not meet the empty sum.
    let call = GemmCall { alpha: C64::ONE, ..*call };
    // SAFETY: C has the layout that was planned for, and with no depth the inputs are not read.
    unsafe { exec.run_gemm(&kernel, &call) }
}

#[inline]
fn is_empty(problem: &Gemm) -> bool {
    problem.rows.len == 0 || problem.cols.len == 0 || problem.count() == 0
}

#[inline]
pub(super) fn needs_kernel(problem: &Gemm) -> bool {
    !is_empty(problem) && problem.depth.len > 0
}
