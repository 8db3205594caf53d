//! A solver's step on one block of items.

use super::super::{Cpu, jobs};
use super::Slots;
use super::transfer::Block;
use crate::backend::Failure;
use crate::backend::program::{Access, Embedded, Program};
use crate::error::Result;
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

/// # Safety
/// `value` must be the step's, in this thread's scratch.
pub(super) unsafe fn run<T: Scalar>(
    cpu: &Cpu,
    embedded: &Embedded,
    value: *mut T,
    block: Block,
    failures: &mut Vec<Failure>,
) -> Result<()> {
    let (job, starts) = embedded.job(T::KIND, value.cast(), block.lanes, block.count);
    // SAFETY: the job lies within the value.
    let own = unsafe { jobs::run(cpu, &job, starts) }?.failures()?;
    failures.extend(
        own.into_iter().map(|failure| Failure { item: block.first + failure.item, ..failure }),
    );
    Ok(())
}
