//! Working with what an application already has: its arrays, its GPU buffers, its language and its ranks.

#[cfg(feature = "bindings")]
pub mod bindings;
#[cfg(feature = "cuda")]
mod borrowed;
#[cfg(feature = "capi")]
mod capi;
#[cfg(feature = "cuda")]
mod chunks;
#[cfg(feature = "faer")]
mod faer;
mod fixed;
mod halo;
#[cfg(feature = "mpi")]
mod mpi;
#[cfg(feature = "nalgebra")]
mod nalgebra;
#[cfg(feature = "ndarray")]
mod ndarray;
mod raw;
#[cfg(feature = "serde")]
mod saved;
#[cfg(feature = "cuda")]
mod streamed;

#[cfg(feature = "cuda")]
pub use self::borrowed::Borrowed;
pub use self::fixed::FixedItem;
pub use self::halo::{HaloBuffers, HaloPacker, HaloPattern};
#[cfg(feature = "mpi")]
pub use self::mpi::{HaloExchange, Transport};
#[cfg(feature = "cuda")]
pub use self::streamed::{Overwrite, Streamed};
