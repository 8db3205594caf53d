//! Fused chains: steps on one item, recorded once and compiled for each backend.

mod arithmetic;
mod bound;
mod chain;
mod check;
mod index_map;
mod item;
mod kernel;
mod solvers;
mod sparsity;

pub use arithmetic::Term;
pub use bound::BoundCall;
pub use chain::Chain;
pub use index_map::{IndexMap, MapIndex};
pub use item::Item;
pub use kernel::FusedKernel;
pub use sparsity::SparsityPattern;
