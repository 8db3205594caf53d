//! The entrywise routines, by `kernels-cuda/scaling.cu`.

use cudarc::driver::DeviceRepr;

use crate::backend::cuda::Cuda;
use crate::backend::cuda::source::Source;
use crate::descriptor::{Job, Loop, Routine, SLOTS, Usage};
use crate::error::Result;

const THREADS: usize = 256;
/// The entries of one thread.
const ENTRIES: usize = 4;

#[derive(Clone, Copy)]
#[repr(C)]
struct Arguments {
    first: [u64; 3],
    loops: [Loop; 4],
    count: usize,
    blocks_before: usize,
    alpha: [u64; 2],
}

// SAFETY: it is plain words in C's layout.
unsafe impl DeviceRepr for Arguments {}

pub(super) fn source(job: &Job) -> Source {
    let (slots, loops) = job.as_one_array();
    let slots = slots.map(|slot| &job.slots[slot]);
    Source::new("scaling", job.scalar, THREADS, 0)
        .with("ENTRIES", ENTRIES)
        .with("AXES", loops.iter().filter(|turn| turn.len > 1).count())
        .with("ADDS", job.routine == Routine::Axpy)
        .with("COPIES", job.routine == Routine::Copy)
        .with("FILLS", job.routine == Routine::Fill)
        .with("MULTIPLIES", job.routine == Routine::Times)
        .with("CONJUGATED", slots.map(|slot| slot.conjugated))
        .with("PER_ITEM", slots[2].usage != Usage::Number)
}

/// # Safety
/// `words` must be those of the job's live operands.
pub(super) unsafe fn launch(cuda: &Cuda, job: &Job, words: &[[u64; 6]; SLOTS]) -> Result<()> {
    let (slots, loops) = job.as_one_array();
    let (count, [low, high, ..]) =
        (loops.iter().map(|turn| turn.len).product::<usize>(), words[slots[2]]);
    let arguments = |blocks_before| Arguments {
        first: slots.map(|slot| words[slot][0]),
        loops,
        count,
        blocks_before,
        alpha: [low, high],
    };
    // SAFETY: the kernel is made for this job and takes `Arguments`, whose loops stay within the live operands.
    unsafe {
        cuda.0.gpu.kernels.get(&source(job))?.launch(
            &cuda.0.stream,
            count.div_ceil(THREADS * ENTRIES),
            arguments,
        )
    }
}
