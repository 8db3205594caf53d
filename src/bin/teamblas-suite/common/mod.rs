//! What several kernels share.

mod checksum;
pub mod clipping;
pub mod column;
mod data;
pub mod device;
pub mod fill;
pub mod grid;
pub mod point;
mod recipe;
pub mod sweep_mesh;
pub mod tensor;

pub use checksum::Checksum;
pub use data::{Data, Vector, arrays, slices};

/// What every kernel's file needs.
pub mod prelude {
    pub use teamblas::{Chain, Cpu, Cuda, Device, Executor, Result};

    pub use super::recipe::{Domain, Field, Place, Recipe};
    pub use super::{Checksum, Data, arrays, fill, items, slices};
    pub(crate) use crate::kernel::portable;
    pub use crate::kernel::{Clock, Counts, Entry, Kernel, MILLION, Run, Settings};

    pub type Value<'c> = teamblas::Item<'c, f64>;
}

/// The whole number of items, each of size `each`, that is nearest to `size`.
pub fn items(size: usize, each: usize) -> usize {
    ((size + each / 2) / each).max(1)
}

/// The side of upstream's cube for a size.
pub fn side(size: f64) -> usize {
    (size.cbrt() + 3_f64.cbrt() - 1.0) as usize
}

/// The side of upstream's square for a size.
pub fn square_side(size: usize) -> usize {
    ((size as f64).sqrt() + 2_f64.sqrt() - 1.0) as usize
}

/// The side of the largest cube within a size, or 1.
pub fn cube_root(size: usize) -> usize {
    ((size as f64 + 0.5).cbrt() as usize).max(1)
}
