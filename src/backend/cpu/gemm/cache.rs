//! Whether a batch of products is taken to come from the cache or from memory.

use crate::backend::cpu::{isa, limits};
use crate::descriptor::Gemm;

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
