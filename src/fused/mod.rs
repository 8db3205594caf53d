//! Fused chains: steps on one item, recorded once and compiled for each backend.

mod arithmetic;
mod bound;
mod building;
mod chain;
mod check;
mod closures;
mod control;
#[cfg(feature = "cuda")]
mod cuda_usage;
mod derivatives;
#[cfg(feature = "bindings")]
pub(crate) mod foreign;
mod index_map;
mod item;
mod item_list;
mod kernel;
mod moves;
mod recording;
mod reductions;
pub(crate) mod solver_call;
pub(crate) mod solver_rules;
mod sparsity;
mod spectral;
mod sums;

pub use arithmetic::Term;
pub use bound::BoundCall;
pub use chain::Chain;
pub use closures::Bundle;
pub use derivatives::{gradient, jacobian, root, tangent};
pub use index_map::{IndexMap, MapIndex};
pub use item::Item;
pub use item_list::ItemList;
pub use kernel::FusedKernel;
pub use moves::{gather, scatter_add};
pub use reductions::ChainReducer;
pub use sparsity::SparsityPattern;
