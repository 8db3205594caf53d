//! One item that one kernel call covers. It is inlined into the caller, and no plan is made.

use super::kernel::{Geometry, Kernel, Kernels, Operands, Sweep, kernels};
use crate::backend::cpu::{Isa, limits};
use crate::descriptor::{A, B, Gemm};

/// Returns false, having done nothing, if the problem needs a plan.
///
/// # Safety
/// The processor must have `isa`, the operands must be valid for `problem`, and no extent may be 0.
#[inline(always)]
pub(in crate::backend::cpu) unsafe fn try_run(
    isa: Isa,
    problem: &Gemm,
    mut operands: Operands,
) -> bool {
    if problem.count() > 1 || problem.depth.len > limits::SMALL_DEPTH {
        return false;
    }
    let mut problem = *problem;
    if problem.is_by_rows() {
        problem = problem.transposed();
        operands.first.swap(A, B);
    }
    let Some(kernel) = whole_item(kernels(isa, problem.scalar), &problem) else { return false };
    let mut sweep = Sweep::new(operands, problem.rows.len);
    // SAFETY: the kernel's tile is the whole item, whose strides suit it.
    unsafe { kernel(&Geometry::of(&problem), &mut sweep) };
    true
}

#[inline(always)]
fn whole_item(kernels: &Kernels, problem: &Gemm) -> Option<Kernel> {
    let [m, n, _] = problem.sizes();
    if let Some(dots) = kernels.dots_for(problem) {
        return (m <= limits::SMALL_SIDE).then_some(dots);
    }
    let family = kernels.down_for(problem).filter(|_| problem.rows.steps[A] == 1)?;
    family
        .fixed_for(problem, n)
        .or_else(|| family.tiles.get((m - 1) >> family.lanes.trailing_zeros())?.get(n - 1).copied())
}
