//! Views: a pointer, extents and signed strides, checked once when they are made.
//!
//! Every view upholds one invariant, on which all the `unsafe` code in the backends rests: each
//! index within its extents addresses an element of the data it borrows, and for a [`ViewMut`] no
//! two indices address the same element. `validate` establishes it and `layout` preserves it.

mod axes;
mod layout;
mod memory;
mod methods;
mod mixed;
mod rank;
mod read;
mod shape;
mod validate;
mod write;

pub(crate) use axes::Axis;
pub(crate) use layout::Layout;
pub use memory::{Host, Memory};
pub(crate) use memory::{HostBuffer, host_vec, host_zeros};
pub use mixed::MixedLayout;
pub(crate) use mixed::Placed;
pub use rank::{Dynamic, MatrixRank, PositiveRank, Rank, Static};
pub use read::View;
pub use shape::Shape;
pub use write::ViewMut;
