//! The chain compiler, as far as it is the same for every backend.
//!
//! A [`Recorder`] makes a [`ChainGraph`] of a chain and of its derivatives. The [`passes`] rewrite that into a graph of real arithmetic, and in doing so make
//! every choice that affects rounding. A backend then picks a [`Policy`](loops::Policy), by which the graph becomes
//! [`Loops`](loops::Loops), and prints or assembles those. Debug builds verify each form after each pass, and
//! so does every build for a chain that was loaded from a file.

mod access;
mod builder;
mod call;
mod entrywise;
mod fold;
mod graph;
mod iterate;
pub(crate) mod loops;
mod maths;
mod number;
mod op;
pub(crate) mod passes;
mod print;
mod record;
#[cfg(feature = "serde")]
pub(crate) mod saved;
#[cfg(test)]
mod tests;
mod verify;

pub(crate) use call::{Call, Origin};
pub(crate) use entrywise::Entrywise;
pub(crate) use fold::{ConstantMatrix, Fold};
pub(crate) use graph::{Access, Action, ChainGraph, Kind, Literal, Parameter, Port, Reduction};
pub(crate) use graph::{MAX_ENTRIES, MAX_RANK, row_major};
pub(crate) use iterate::MAX_ROUNDS;
pub(crate) use maths::Function;
pub(crate) use op::{Float, Op};
pub(crate) use record::{Pick, Recorder, Scope, Variable};
