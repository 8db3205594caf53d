//! The native part of the Python package. `teamblas/_native.pyi` describes it for its only user, the package itself.
//!
//! Python decides what a call does once for each set of shapes and types, and keeps that as a [`call::Call`]. All that is
//! left for each call is here: reading the arrays' strides, merging their batch axes, and running the work.

mod array;
mod batch;
mod buffer;
mod call;
mod dlpack;
mod errors;
mod maps;
mod place;
mod program;
mod recipe;
mod recorder;
mod report;
mod steps;

/// Evaluates `$body` with `$T` standing for the type that a `ScalarKind` names.
macro_rules! with_scalar {
    ($kind:expr, $T:ident => $body:expr) => {
        $crate::with_scalar!($kind, $T => $body; F32 f32, F64 f64, C32 teamblas::C32, C64 teamblas::C64)
    };
    ($kind:expr, $T:ident => $body:expr; $($Variant:ident $Type:ty),+) => {
        match $kind {
            $(teamblas::bindings::ScalarKind::$Variant => {
                type $T = $Type;
                $body
            })+
        }
    };
}
use with_scalar;

#[pyo3::pymodule(gil_used = true)]
mod _native {
    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_export]
    use crate::{
        call::{Awkward, Call},
        maps::{Map, Pattern},
        place::Place,
        program::{Compiled, Program},
        recipe::{Recipe, Routine},
        recorder::Recorder,
        report::Report,
    };
}
