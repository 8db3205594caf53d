//! Whether a batch of products is taken to come from the cache or from memory, and what is then prefetched.

use super::kernel::{Geometry, Steps};
use crate::backend::cpu::{Isa, isa, limits};
use crate::descriptor::{A, Gemm};

/// Whether the batch spans more memory than a core's cache is sure to hold.
#[inline]
pub(super) fn outgrows_cache(problem: &Gemm) -> bool {
    let step: usize = problem.items.steps.iter().map(|step| step.unsigned_abs()).sum();
    step.saturating_mul(problem.count()) > limits::CACHED_BYTES / problem.scalar.bytes()
}

/// Whether items that are read where they lie would come too late unasked.
#[inline]
pub(super) fn wants_prefetching(problem: &Gemm) -> bool {
    let most = limits::ZEN4_STREAMED_BYTES / problem.scalar.bytes();
    let are_small = problem.items.steps.iter().all(|step| step.unsigned_abs() <= most);
    outgrows_cache(problem) && !(are_small && problem.cols.len > 1 && isa::zen() == Some(4))
}

/// Whether the processor follows one stream of matrices best with no help. `compare gemv`, from memory.
pub(super) fn follows_streams() -> bool {
    isa::zen() == Some(3)
}

/// The steps of the operands that generated code prefetches though the batch is in the L2. With AVX-512, loads that
/// lie across two cache lines come at half the rate unless those were asked for. `compare every`.
pub(super) fn fetched_from_l2(
    isa: Isa,
    geometry: &Geometry,
    cols: usize,
    [a, b, _]: Steps,
) -> Steps {
    let line = geometry.depth_steps[A].abs().max(geometry.row_steps[A].abs());
    match cols {
        _ if isa != Isa::Avx512 => [0; 3],
        1 if (line | a) % 64 != 0 => [a, 0, 0],
        2.. if a.unsigned_abs().max(b.unsigned_abs()) <= limits::FETCHED_ITEM_BYTES => [a, b, 0],
        _ => [0; 3],
    }
}
