//! Batched dense linear algebra for many small matrices, on CPU and CUDA.
//!
//! A finite-element code does the same few operations on millions of tiny matrices. Each such matrix is an *item*, and all of
//! them are a *batch*. This page is a tour of the crate. The repository's `docs/tutorial.md` goes more slowly, and
//! `docs/terms.md` defines the terms.
//!
//! # One call for a batch
//!
//! Describe your own data with a [`View`], or let an [`Array`] own it. An [`Executor`] says where the work runs: [`Cpu`], or `Cuda`
//! for a GPU. An operand with no batch axis is shared by all items.
//!
//! ```
#![doc = include_str!("../examples/quickstart.rs")]
//! ```
//!
//! | To | Call |
//! | --- | --- |
//! | Multiply | [`gemm`], [`gemv`], [`integrate`], [`trmm`], [`syrk`] |
//! | Solve square systems | [`lu`], [`cholesky`] or [`ldl`], and then [`lu_solve`] or its like; [`trsm`], [`invert`] |
//! | Solve banded ones | [`tridiagonal_solve`], [`band_lu`], [`band_cholesky`], [`block_tridiagonal_lu`] |
//! | Fit | [`qr`], [`least_squares`] |
//! | Find spectra | [`eigh`], [`svd`], [`polar`] |
//! | Work on vectors | [`dot`], [`norm`], [`axpy`], [`fill`], [`scan`], [`find_in_range`], [`add_by_key`] |
//! | Take items of different sizes | [`MixedGemm`], [`MixedSolver`], [`MixedQr`] |
//!
//! # How a call fails
//!
//! Everything is checked before anything is written, in release builds too, so an [`Error`] means that nothing has changed.
//! The batch calls share these rules, and the [`ErrorKind`] says which one was broken.
//!
//! | Rule | Kind |
//! | --- | --- |
//! | Each item has the size that the call describes. A vector counts as one column, and a single number as 1 x 1. | `Shape` |
//! | An item has at most two axes, unless the call says otherwise. | `Rank` |
//! | All outputs have the same batch axes. An input has those too, or none if all items share it. | `BatchCount` |
//! | On a GPU, every operand is in memory that the executor can reach. | `WrongDevice` |
//!
//! A call can also run out of memory, and on a GPU it passes on the errors of the compiler and the driver.
//!
//! A solver can also fail on one item, such as a singular one. It then finishes the others, and names that item and the
//! [`Cause`] in its [`Status`]. Besides the causes that a solver lists, an infinity or a NaN in the input, or an overflow, can
//! fail an item with [`Cause::NonFinite`]. A call usually ends in `?.check()?`, which makes an error of both kinds of failure.
//!
//! # Several steps in one pass
//!
//! Each batch call reads and writes memory, which takes longer than its arithmetic. A [`Chain`] records all the steps on one
//! item, as operations on [`Item`]s, and compiles them to a [`FusedKernel`] that keeps the values in between out of memory. It can take
//! derivatives with [`gradient`], [`tangent`] and [`jacobian`], and reach the vectors of a mesh through an [`IndexMap`].
//!
//! ```
//! use teamblas::{Array, Chain, Cpu, IndexMap, gradient};
//!
//! // The forces of a line of springs, from the energy of one.
//! let (cpu, chain) = (Cpu::new(), Chain::<f64>::new());
//! let ends = chain.gather("u", [2]);
//! chain.scatter_add("forces", gradient(|u| (u.index(0, 1) - u.index(0, 0)).powi(4) / 4.0, ends));
//!
//! let springs = IndexMap::new(&cpu, &[0, 1, 1, 2], (2, [2]), 3)?;
//! let u = Array::from_slice(&cpu, &[0.0, 1.0, 3.0], [3])?;
//! let mut forces = Array::<f64, _, _>::zeros(&cpu, [3])?;
//! chain.compile(&cpu)?.run([springs.gather(u.view()), springs.scatter(forces.view_mut())])?;
//! assert_eq!(forces.to_vec()?, [-1.0, -7.0, 8.0]);
//! # Ok::<(), teamblas::Error>(())
//! ```
//!
//! A [`SparsityPattern`] lets a chain assemble a sparse matrix instead.
//!
//! # Code of your own
//!
//! Where the work has long branches that depend on the data, write a closure for [`for_each_team`]. It gets one item at a time, and a
//! [`Team`] whose methods are the batch calls for that item. On a GPU, `TeamKernel` does the same for CUDA C++. [`parallel_for`],
//! [`parallel_reduce`] and [`parallel_scan`] are plain parallel loops on the CPU.
//!
//! # Which results repeat
//!
//! On one backend and instruction set, results repeat bit for bit from run to run and for any number of threads. A chain has the same bits on all
//! of them. The few calls that make an exception, such as those that add atomically, say so.
//!
//! # Features
//!
//! | Feature | Adds |
//! | --- | --- |
//! | `cuda`, on by default | The executor `Cuda`. It needs nothing at build time. |
//! | `mpi` | `HaloExchange`, which keeps the ghost entries of vectors up to date across ranks. [`HaloPacker`] needs no feature. |
//! | `serde` | Saving a chain, for a program in any language to load |
//! | `ndarray`, `nalgebra`, `faer` | Views from and to the types of those crates |
//! | `capi` | The C and Fortran interface |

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
#[cfg(any(test, doctest))]
mod manual;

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
