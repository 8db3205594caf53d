//! The solvers. Each is [declared](declare) once, and its checks, its batch function, its team method and its step of
//! a chain follow from that.

mod banded;
mod declare;
mod elimination;
mod indefinite;
mod mixed;
mod orthogonal;
mod spectral;
mod triangular;

pub use {
    banded::*, elimination::*, indefinite::*, mixed::*, orthogonal::*, spectral::*, triangular::*,
};
