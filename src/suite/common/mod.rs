//! What several kernels share.

mod checksum;
pub mod column;
mod data;
pub mod device;
pub mod fill;
pub mod grid;
pub mod lanes;
mod pointwise;
pub mod sweep_mesh;
pub mod tensor;

pub use checksum::Checksum;
pub use data::{Data, Vector, arrays, slices};

/// What every kernel's file needs.
pub mod prelude {
    pub use teamblas::{Chain, Cpu, Cuda, Device, Executor, Result};

    pub use super::pointwise::chain_on_each;
    pub use super::{Checksum, Data, arrays, fill, items, slices};
    pub(crate) use crate::kernel::portable;
    pub use crate::kernel::{Clock, Counts, Entry, Kernel};
}

/// The whole number of items, each of size `each`, that is nearest to `size`.
pub fn items(size: usize, each: usize) -> usize {
    ((size + each / 2) / each).max(1)
}

/// The side of upstream's cube for a size.
pub fn side(size: f64) -> usize {
    (size.cbrt() + 3_f64.cbrt() - 1.0) as usize
}

/// The side of the largest cube within a size, or 1.
pub fn cube_root(size: usize) -> usize {
    ((size as f64 + 0.5).cbrt() as usize).max(1)
}
