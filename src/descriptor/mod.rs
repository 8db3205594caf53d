//! What an operation asks of a backend. A descriptor has been checked, and has no ranks or scalar types in its own type.

mod cause;
mod composite;
mod job;
mod mix;
mod product;
mod routine;

pub use cause::Cause;
pub(crate) use composite::Operand;
pub(crate) use job::{Bound, Content, Job, Slot, Starts, Usage};
pub(crate) use mix::{Member, Mix};
pub(crate) use product::{A, B, C, Gemm, GemmCall, Loop};
pub(crate) use routine::{GRADING, JACOBI_ORDER, MAX_SWEEPS, Part, Routine, SLOTS};
