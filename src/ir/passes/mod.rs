//! The passes from a recorded graph to one of real arithmetic. They fix the bits of every result.
//!
//! Each takes time in proportion to the graph, and none drops a NaN. Only where the user has marked a matrix as
//! mirror-symmetric does one change the order of operations that the user wrote.

mod branches;
mod complex;
mod factors;
mod functions;
mod order;
mod prune;
mod solvers;
mod sums;

pub(crate) use factors::with_contiguous_factors;
#[cfg(feature = "cuda")]
pub(crate) use order::with_first_axes_last;
pub(crate) use prune::prune;

use super::graph::ChainGraph;
use crate::error::Result;

/// The most steps that a chain may record.
pub(crate) const MAX_STEPS: usize = 1 << 17;

/// The most steps that its small solvers and its longer functions may become.
pub(super) const MAX_EXPANDED: usize = 1 << 19;

/// `recorded` must have been [pruned](prune).
pub(crate) fn run(recorded: &ChainGraph) -> Result<ChainGraph> {
    run_within(recorded, &mut { MAX_EXPANDED })
}

/// The same for a whole chain or for the body of a loop, when so many steps are `left` for expansions.
fn run_within(recorded: &ChainGraph, left: &mut usize) -> Result<ChainGraph> {
    let graph = sums::split_long(&order::sort_folded_runs(recorded)).verified();
    let graph = functions::expand(&graph, left)?.verified();
    let graph = complex::split(graph).verified();
    Ok(branches::guard(prune(&solvers::expand(&graph, left)?.verified())))
}
