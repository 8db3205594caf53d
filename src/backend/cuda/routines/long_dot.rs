//! Dot products that are too long for one block each, by `kernels-cuda/long_dot.cu`.

use cudarc::driver::DeviceRepr;

use crate::backend::cuda::Cuda;
use crate::backend::cuda::memory::Allocation;
use crate::backend::cuda::source::Source;
use crate::descriptor::{Job, Part, Routine, SLOTS};
use crate::error::Result;

const THREADS: usize = 256;
/// The terms that a block sums.
const PIECE: usize = 4096;
/// Shorter items take one team each. The count of items has no say, so that it changes no bits.
const LEAST: usize = 4 * PIECE;

/// An address, the steps along the two batch axes, and the stride.
type LongVector = [u64; 4];

#[derive(Clone, Copy)]
#[repr(C)]
struct Arguments([LongVector; 3], [usize; 3]);

// SAFETY: it is plain words in C's layout.
unsafe impl DeviceRepr for Arguments {}

/// The strides of x and y, if it is a long dot product whose entries lie along one line in both.
pub(super) fn strides(job: &Job) -> Option<[isize; 2]> {
    let line = |[fast, slow]: [usize; 2]| {
        let stride = |part| Some(job[part].axes[slow].merge(job[part].axes[fast])?.stride);
        Some([stride(Part::A)?, stride(Part::B)?])
    };
    let is_long = job.routine == Routine::Dot && job[Part::A].len() >= LEAST;
    [[0, 1], [1, 0]].into_iter().filter(|_| is_long).find_map(line)
}

pub(super) fn source(job: &Job, is_first: bool) -> Source {
    Source::new("long_dot", job.scalar, THREADS, 0)
        .with("PIECE", PIECE)
        .with("PRODUCTS", is_first)
        .with("CONJUGATED", [Part::A, Part::B].map(|part| is_first && job[part].conjugated))
}

/// # Safety
/// `words` must be those of the job's live operands, and `strides` the job's.
pub(super) unsafe fn launch(
    cuda: &Cuda,
    job: &Job,
    words: &[[u64; 6]; SLOTS],
    strides: [isize; 2],
) -> Result<()> {
    let operand = |slot: usize, stride: isize| {
        let [outer, inner] = job.slots[slot].steps;
        [words[slot][0], outer as u64, inner as u64, stride as u64]
    };
    let (mut x, y, mut len) = (operand(0, strides[0]), operand(1, strides[1]), job[Part::A].len());
    let levels = std::iter::successors(Some(len.div_ceil(PIECE)), |len| Some(len.div_ceil(PIECE)));
    let bytes_of = |pieces: usize| job.count() * pieces * job.scalar.bytes();
    // It is freed in stream order, and so after the kernels.
    let workspace = Allocation::zeros(
        &cuda.0.stream,
        levels.take_while(|&pieces| pieces > 1).map(bytes_of).sum(),
    )?;
    cuda.expect_small_downloads()?;
    let kernels =
        [cuda.0.gpu.kernels.get(&source(job, true))?, cuda.0.gpu.kernels.get(&source(job, false))?];
    let (mut kernel, mut free) = (&kernels[0], workspace.address());
    while len > 1 {
        let pieces = len.div_ceil(PIECE);
        let sums = if pieces == 1 {
            operand(2, 0)
        } else {
            [free, (job.counts[1] * pieces) as u64, pieces as u64, 1]
        };
        // SAFETY: the first level reads the job's live operands, and the workspace has room for every level but the last.
        unsafe {
            kernel.launch(&cuda.0.stream, job.count() * pieces, |before| {
                Arguments([x, y, sums], [len, job.counts[1], before])
            })?
        };
        (kernel, x, len, free) = (&kernels[1], sums, pieces, free + bytes_of(pieces) as u64);
    }
    Ok(())
}
