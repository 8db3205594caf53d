//! Fused chains: steps on one item, recorded once and compiled for each backend.

mod arithmetic;
mod chain;
mod index_map;
mod item;
mod kernel;
mod solvers;

pub use arithmetic::Term;
pub use chain::Chain;
pub use index_map::IndexMap;
pub use item::Item;
pub use kernel::FusedKernel;
