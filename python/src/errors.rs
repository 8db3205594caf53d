//! The library's errors, and its names for types, in Python's terms.

use pyo3::exceptions::{PyIndexError, PyMemoryError, PyRuntimeError, PyValueError};
use pyo3::{PyErr, PyResult};
use teamblas::ErrorKind::*;
use teamblas::bindings::ScalarKind;

pub trait OrRaise<T> {
    /// Turns an error into the exception that NumPy's users expect for it.
    fn or_raise(self) -> PyResult<T>;
}

impl<T> OrRaise<T> for teamblas::Result<T> {
    fn or_raise(self) -> PyResult<T> {
        self.map_err(|error| match (error.kind(), error.to_string()) {
            (OutOfBounds, message) => PyIndexError::new_err(message),
            (OutOfMemory, message) => PyMemoryError::new_err(message),
            (NoDriver | NoDevice | NoNvrtc | Compile | Cuda | Capture, message) => {
                PyRuntimeError::new_err(message)
            }
            (_, message) => PyValueError::new_err(message),
        })
    }
}

/// Refuses a call unless the condition holds, with a `ValueError`.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err($crate::errors::refusal(format!($($message)+)));
        }
    };
}
pub(crate) use require;

pub fn refusal(message: impl Into<String>) -> PyErr {
    PyValueError::new_err(message.into())
}

pub const SCALARS: [(&str, ScalarKind); 4] = [
    ("f32", ScalarKind::F32),
    ("f64", ScalarKind::F64),
    ("c32", ScalarKind::C32),
    ("c64", ScalarKind::C64),
];

pub fn scalar_named(name: &str) -> PyResult<ScalarKind> {
    let found = SCALARS.iter().find(|(own, _)| *own == name);
    found.map(|&(_, kind)| kind).ok_or_else(|| refusal(format!("{name} is no scalar type")))
}

/// Evaluates `$body` with `$S` standing for the type of element that has this name.
macro_rules! with_element {
    ($name:expr, $S:ident => $body:expr) => {
        $crate::errors::with_element!($name, $S => $body; f32 f32, f64 f64, c32 teamblas::C32, c64 teamblas::C64,
            i32 i32, i64 i64, u8 u8, u32 u32, u64 u64)
    };
    ($name:expr, $S:ident => $body:expr; $($own:ident $Type:ty),+) => {
        match $name {
            $(stringify!($own) => {
                type $S = $Type;
                Ok($body)
            })+
            other => Err($crate::errors::refusal(format!("{other} is no type of element here"))),
        }
    };
}
pub(crate) use with_element;
