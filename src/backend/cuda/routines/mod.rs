//! Runs a [`Job`] on CUDA. A team takes each item, in shared memory if it fits.

mod arrange;
pub(super) mod call;
mod codes;
pub(super) mod generate;
mod long_dot;
mod mixed;
mod scaling;
mod shape;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use cudarc::driver::DeviceRepr;

use self::arrange::Arrangement;
pub(super) use self::arrange::team_size;
pub(in crate::backend) use self::codes::Codes;
use self::codes::MAX_POSITIONS;
pub(super) use self::codes::Spare;
pub use self::mixed::Mixed;
pub(super) use self::shape::Shape;
use super::launch::Kernel;
use super::memory::{self, Allocation};
use super::{Cuda, Device};
use crate::backend::Status;
use crate::descriptor::{Bound, Job, Routine, SLOTS, Slot, Usage};
use crate::error::{Result, ensure};

/// An item's entries are counted in an `int`, with room for a block's threads on top.
const MAX_ENTRIES: usize = 1 << 30;

/// The blocks of a kernel that needs workspace in global memory. Each takes many items in turn.
const WORKING_BLOCKS: usize = 256;

/// The kernel for one [`Shape`].
#[derive(Clone)]
pub(super) struct RoutinePlan {
    kernel: Arc<Kernel>,
    /// The items of a block.
    items: usize,
    is_staged: bool,
    workspace_bytes: usize,
}

/// `Arguments` in `kernels-cuda/staging.cuh` mirrors it.
#[derive(Clone, Copy, Default)]
#[repr(C)]
struct Arguments {
    /// The address, three strides, the step along the inner batch axis and that along the outer. A
    /// number is in the first two words.
    slots: [[u64; 6]; SLOTS],
    blocks_before: u64,
    blocks: u64,
    total: u64,
    inner_len: u64,
    codes: [u64; 2],
    workspace: u64,
    groups: u64,
    members: u64,
}

// SAFETY: it is plain words in C's layout.
unsafe impl DeviceRepr for Arguments {}

impl Arguments {
    fn after(self, blocks: usize) -> Self {
        Self { blocks_before: blocks as u64, ..self }
    }
}

impl RoutinePlan {
    fn of(cuda: &Cuda, shape: &Shape) -> Result<Self> {
        let gpu = &cuda.0.gpu;
        gpu.job_plans.get_or_make(shape, || {
            let arrangement = Arrangement::new(shape, gpu.card);
            Ok(Self {
                kernel: gpu.kernels.get(&generate::source(shape, &arrangement))?,
                items: arrangement.items,
                is_staged: arrangement.is_staged(),
                workspace_bytes: arrangement.workspace * shape.scalar.bytes(),
            })
        })
    }

    /// # Safety
    /// The arguments must be those of live operands of this plan's shape.
    unsafe fn launch(&self, cuda: &Cuda, mut arguments: Arguments) -> Result<()> {
        let most = match (self.is_staged, self.workspace_bytes) {
            (true, _) => usize::MAX,
            (false, 0) => i32::MAX as usize,
            (false, _) => WORKING_BLOCKS,
        };
        let blocks = most.min(arguments.blocks as usize);
        // It is freed in stream order, and so after the kernel.
        let workspace = (self.workspace_bytes > 0)
            .then(|| Allocation::zeros(&cuda.0.stream, blocks * self.workspace_bytes))
            .transpose()?;
        arguments.workspace = workspace.as_ref().map_or(0, Allocation::address);
        // SAFETY: the arguments are of live operands of the kernel's shape, and each block has its workspace.
        unsafe { self.kernel.launch(&cuda.0.stream, blocks, |before| arguments.after(before)) }
    }
}

fn check_size(job: &Job) -> Result<()> {
    check_order(job.routine, &job.slots[0])?;
    job.slots.iter().try_for_each(|slot| {
        let (name, len) =
            (slot.name, slot.axes.iter().map(|axis| axis.len.max(1)).product::<usize>());
        ensure!(
            len <= MAX_ENTRIES,
            Shape,
            "CUDA: operand {name}: expected items of at most {MAX_ENTRIES} entries, found {len}"
        );
        Ok(())
    })
}

/// A status has only so many bits for the position of a failure, which only a band can be too long for.
pub(super) fn check_order(routine: Routine, a: &Slot) -> Result<()> {
    let (name, order) = (a.name, a.rows().max(a.cols()));
    ensure!(
        !routine.is_banded() || order <= MAX_POSITIONS,
        Shape,
        "CUDA: operand {name}: expected an order of at most {MAX_POSITIONS}, found {order}"
    );
    Ok(())
}

/// # Safety
/// The slot must be a number of the job.
unsafe fn number(job: &Job, slot: &Slot, bound: &Bound<Device>) -> [u64; 2] {
    let mut words = [0_u64; 2];
    // SAFETY: a number is one scalar in host memory, and none is larger than two words.
    unsafe {
        bound
            .starts
            .of(slot)
            .copy_to_nonoverlapping(words.as_mut_ptr().cast(), slot.bytes(job.scalar))
    };
    words
}

/// Has `enqueue` queue its kernels in order with other streams, and gives it a place for failures.
///
/// # Safety
/// `bound` must be the job's.
unsafe fn in_order(
    cuda: &Cuda,
    job: &Job,
    count: usize,
    bound: &Bound<Device>,
    tables: &[&Allocation],
    enqueue: impl FnOnce(Arguments) -> Result<()>,
) -> Result<Status> {
    let codes = job.routine.can_fail().then(|| Codes::new(cuda, count)).transpose()?;
    let mut arguments = Arguments {
        total: count as u64,
        inner_len: job.counts[1] as u64,
        codes: codes.as_ref().map_or([0; 2], Codes::words),
        ..Arguments::default()
    };
    let (mut reads, mut writes) =
        (tables.to_vec(), Vec::from_iter(codes.as_ref().map(Codes::buffer)));
    for (slot, words) in
        job.slots.iter().zip(&mut arguments.slots).filter(|(slot, _)| !slot.is_absent())
    {
        let ([rows, cols, third], [outer, inner]) = (slot.axes, slot.steps);
        let step = if job.counts[1] == 1 { outer } else { inner };
        *words = [
            bound.starts.of(slot).addr() as isize,
            rows.stride,
            cols.stride,
            third.stride,
            step,
            outer,
        ]
        .map(|word| word as u64);
        if slot.usage == Usage::Number {
            // SAFETY: `bound` is the job's, and this slot is a number, so it points to one on the host.
            words[..2].copy_from_slice(&unsafe { number(job, slot, bound) });
        }
        if slot.is_written() { &mut writes } else { &mut reads }.extend(bound.owners[slot.operand]);
    }
    memory::in_order(&cuda.0.stream, &reads, &writes, || enqueue(arguments))?;
    Ok(Status::on_device(codes))
}

/// # Safety
/// As for `Executor::run_job`.
pub(super) unsafe fn run(cuda: &Cuda, job: &Job, bound: &Bound<Device>) -> Result<Status> {
    // SAFETY: `bound` has the job's live operands, and each kernel is made for this job.
    unsafe {
        if job.is_one_array() {
            return in_order(cuda, job, 0, bound, &[], |arguments| {
                scaling::launch(cuda, job, &arguments.slots)
            });
        }
        if let Some(strides) = long_dot::strides(job) {
            return in_order(cuda, job, 0, bound, &[], |arguments| {
                long_dot::launch(cuda, job, &arguments.slots, strides)
            });
        }
        check_size(job)?;
        let plan = RoutinePlan::of(cuda, &Shape::uniform(job))?;
        let blocks = job.count().div_ceil(plan.items) as u64;
        in_order(cuda, job, job.count(), bound, &[], |arguments| {
            plan.launch(cuda, Arguments { blocks, ..arguments })
        })
    }
}
