//! The solvers. Each is [declared](declare) once, and its checks, its batch function, its team method and its step of
//! a chain follow from that.

#[cfg(feature = "bindings")]
pub(crate) mod at_run_time;
mod banded;
#[cfg(feature = "serde")]
mod by_name;
mod declare;
mod elimination;
mod indefinite;
mod mixed;
mod orthogonal;
mod spectral;
mod triangular;

#[cfg(feature = "serde")]
pub(crate) use by_name::lay_out_step;
pub use {
    banded::*, elimination::*, indefinite::*, mixed::*, orthogonal::*, spectral::*, triangular::*,
};
