//! A solver's step on one block of items.

use super::Slots;
use super::transfer::Block;
use crate::backend::FailureLog;
use crate::backend::cpu::Cpu;
use crate::backend::cpu::routines::Batch;
use crate::ir::{Access, Action, Embedded, Program};
use crate::scalar::Scalar;

/// Copies the operands of step `number` into its value.
///
/// # Safety
/// `scratch` must be as long as the slots need, and this thread's own.
pub(super) unsafe fn gather<T: Scalar>(
    program: &Program,
    slots: &Slots,
    number: usize,
    embedded: &Embedded,
    scratch: *mut T,
) {
    let mut target = scratch.wrapping_add(slots.offsets[number]);
    embedded.sources().for_each(|[operand, i, j]| {
        let Access { step, offset, strides } = &program.steps[number].operands[operand];
        let (value, entry) =
            (scratch.wrapping_add(slots.offsets[*step]), offset + i * strides[0] + j * strides[1]);
        // SAFETY: the entry is within its value, which lies apart from this step's.
        unsafe {
            match program.is_shared(*step) {
                true => std::slice::from_raw_parts_mut(target, slots.lanes).fill(*value.add(entry)),
                false => {
                    target.copy_from_nonoverlapping(value.add(entry * slots.lanes), slots.lanes)
                }
            }
        }
        target = target.wrapping_add(slots.lanes);
    });
}

/// The workspace for any of a chain's solvers on a block of `lanes` items.
pub(super) fn workspace_bytes(program: &Program, lanes: usize) -> usize {
    let of_step = |action: &Action| {
        let Action::Routine(embedded) = action else { return 0 };
        let (job, starts) = embedded.job(program.scalar, std::ptr::null_mut(), lanes, lanes);
        Batch::uniform(&job, starts, 0).workspace_bytes()
    };
    program.steps.iter().map(|step| of_step(&step.action)).max().unwrap_or(0)
}

/// # Safety
/// `value` must be the step's, in this thread's scratch. `space` must begin on a cache line.
pub(super) unsafe fn run<T: Scalar>(
    cpu: &Cpu,
    embedded: &Embedded,
    value: *mut T,
    block: Block,
    space: &mut [u8],
    log: &FailureLog,
) {
    let (job, starts) = embedded.job(T::KIND, value.cast(), block.lanes, block.count);
    // SAFETY: the job lies within the value.
    unsafe { Batch::uniform(&job, starts, block.first).run(cpu, 0..block.count, space, log) }
}
