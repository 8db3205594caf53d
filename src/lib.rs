//! Batched dense linear algebra for many small matrices, on CPU and CUDA.
//!
//! Describe your data with a [`View`] or own it in an [`Array`], pick an [`Executor`], and call an
//! operation such as [`gemm`] or [`gemv`] once for the whole batch.
//!
//! ```
#![doc = include_str!("../examples/quickstart.rs")]
//! ```
//!
//! Everything is checked before anything is written, in release builds too. Results repeat bit for
//! bit from run to run and for every thread count, on one backend and instruction set.

mod array;
mod backend;
mod error;
mod ops;
mod scalar;
mod view;

#[cfg(doctest)]
mod compile_fail;

pub use array::Array;
pub use backend::{Cpu, Executor, Isa, Reference};
#[cfg(feature = "cuda")]
pub use backend::{Cuda, CudaOptions, Device};
pub use error::{Error, ErrorKind, Result};
pub use ops::{GemmPlan, GemvPlan, gemm, gemv};
pub use scalar::{C32, C64, Scalar};
pub use view::{
    Dynamic, Host, MatrixRank, Memory, PositiveRank, Rank, Shape, Static, View, ViewMut,
};

mod sealed {
    /// Keeps other crates from implementing a trait, so that it can grow.
    pub trait Sealed {}
}
