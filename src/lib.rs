//! Batched dense linear algebra for many small matrices, on CPU and CUDA.
//!
//! Describe your data with a [`View`] or own it in an [`Array`], pick an [`Executor`], and call an
//! operation such as [`gemm`], [`lu`] or [`invert`] once for the whole batch.
//!
//! ```
#![doc = include_str!("../examples/quickstart.rs")]
//! ```
//!
//! To do several things to each item in one pass, record a [`Chain`], or write a closure for
//! [`for_each_team`].
//!
//! Everything is checked before anything is written, in release builds too. Results repeat bit for
//! bit from run to run and for every thread count, on one backend and instruction set.

mod argument;
mod array;
mod backend;
mod descriptor;
mod error;
mod fused;
mod indices;
mod interop;
mod ir;
mod ops;
mod recent;
mod reducer;
mod scalar;
mod solvers;
mod team;
mod view;
mod whole;

#[cfg(doctest)]
mod compile_fail;

pub use argument::{Argument, Scratch};
pub use array::Array;
pub use backend::{Cpu, Executor, Failure, Isa, Reference, Schedule, Status};
#[cfg(feature = "cuda")]
pub use backend::{Cuda, CudaOptions, CudaUsage, Device, Graph};
pub use descriptor::Cause;
pub use error::{Error, ErrorKind, Result};
pub use fused::{
    BoundCall, Bundle, Chain, ChainReducer, FusedKernel, IndexMap, Item, ItemList, MapIndex,
    SparsityPattern, Term, gather, gradient, jacobian, root, scatter_add, tangent,
};
#[cfg(feature = "bindings")]
#[doc(hidden)]
pub use interop::bindings;
#[cfg(feature = "cuda")]
pub use interop::{Borrowed, Overwrite, Streamed};
pub use interop::{FixedItem, HaloBuffers, HaloPacker, HaloPattern};
#[cfg(feature = "mpi")]
pub use interop::{HaloExchange, Transport};
pub use ops::*;
pub use reducer::{Max, MaxLoc, Min, MinLoc, Ordered, Reducer, Scan, Sum};
pub use scalar::{C32, C64, Element, Number, Scalar};
pub use solvers::*;
#[cfg(feature = "cuda")]
pub use team::{DeviceReducer, TeamKernel, VectorReducer};
pub use team::{
    Items, RangePolicy, Team, TeamPolicy, for_each_team, parallel_for, parallel_reduce,
    parallel_scan,
};
pub use view::{
    Dynamic, Host, MatrixRank, Memory, MixedLayout, PositiveRank, Rank, Shape, Static, View,
    ViewMut,
};
pub use whole::{ScanReducer, add_by_key, find_in_range, scan};

mod sealed {
    /// Keeps other crates from implementing a trait, so that it can grow.
    pub trait Sealed {}
}
