//! Products on the CPU. `plan.rs` rearranges the loops of a batch until a kernel fits, `tiling/` covers an item
//! with the tiles of `kernel/`, `generated/` writes code for the shape of a long run, and `large.rs` hands large items
//! to faer.

mod cache;
#[cfg_attr(not(target_arch = "x86_64"), allow(dead_code))]
mod generated;
pub(super) mod kernel;
mod large;
pub(super) mod listed;
#[cfg(target_arch = "x86_64")]
mod permuted;
pub(crate) mod plain;
pub(super) mod plan;
pub(super) mod repeated;
mod set_once;
pub(super) mod single;
mod tiling;
