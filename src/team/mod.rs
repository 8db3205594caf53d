//! Ranges and teams: the user's own code, run for every index or item.

#[cfg(feature = "cuda")]
mod cuda;
#[cfg(feature = "cuda")]
mod device_wide;
mod elementwise;
mod items;
mod league;
mod member;
mod products;
mod range;

#[cfg(feature = "cuda")]
pub use cuda::TeamKernel;
#[cfg(feature = "cuda")]
pub use device_wide::{DeviceReducer, VectorReducer};
pub use items::Items;
pub use league::{TeamPolicy, for_each_team};
pub use member::Team;
pub use range::{RangePolicy, parallel_for, parallel_reduce, parallel_scan};
