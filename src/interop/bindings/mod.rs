//! What the Python package needs beyond the public interface, since it learns types, shapes and names at run time.
//!
//! That package is built from the same commit as this crate, so nothing here is promised to any other program.

mod program;
mod routine;

use std::ops::Range;

pub use self::program::{Parameter, Program, Role};
pub use self::routine::{Operand, Routine};
use crate::Cpu;
pub use crate::fused::foreign::{Recording, Several};
pub use crate::scalar::ScalarKind;
pub use crate::solvers::at_run_time::record_solver;

/// The ranges of tasks that one thread takes.
pub type Share<'a> = &'a mut dyn Iterator<Item = Range<usize>>;

/// Shares `count` tasks of about `cycles` each between threads. Each thread calls `work` once, with the executor for its
/// tasks, which has the other threads only if there is just one task.
pub fn share_tasks(cpu: &Cpu, count: usize, cycles: usize, work: &(dyn Fn(&Cpu, Share) + Sync)) {
    let own = if count == 1 { cpu.clone() } else { cpu.for_team(1) };
    cpu.in_ranges(count, cycles.max(1), &|share| work(&own, share));
}

/// The threads that one call may use.
pub fn threads(cpu: &Cpu) -> usize {
    cpu.threads()
}

/// An executor with the kernels of `gpu`, on a stream that cudarc does not know.
///
/// # Safety
/// `stream` must be of the device's primary context, and outlive the executor and all that has been used with it.
#[cfg(feature = "cuda")]
pub unsafe fn on_raw_stream(gpu: &crate::Cuda, stream: usize) -> crate::Result<crate::Cuda> {
    // SAFETY: the stream is of the executor's context, and outlives the new executor and all that is used with it.
    unsafe { gpu.moved_to(std::ptr::without_provenance_mut(stream)) }
}
