//! Reading the description of a host array by Python's buffer protocol.
//!
//! PyO3's own buffer refuses an array of no axes, and has NumPy spell out a format that is not needed here.

use pyo3::ffi;
use pyo3::prelude::*;

use crate::array::{Axis, Memory};

/// While it is held, its array can be neither freed nor resized. It is boxed because a buffer may point into itself.
pub struct Held<'py>(Box<ffi::Py_buffer>, std::marker::PhantomData<Python<'py>>);

impl<'py> Held<'py> {
    pub fn new(array: &Bound<'py, PyAny>, is_written: bool) -> PyResult<Self> {
        let (mut buffer, flags) = (
            Box::new(ffi::Py_buffer::new()),
            if is_written { ffi::PyBUF_STRIDED } else { ffi::PyBUF_STRIDED_RO },
        );
        // SAFETY: the object is live, and this thread holds the GIL.
        match unsafe { ffi::PyObject_GetBuffer(array.as_ptr(), &mut *buffer, flags) } {
            0 => Ok(Self(buffer, std::marker::PhantomData)),
            _ => Err(PyErr::fetch(array.py())),
        }
    }

    pub fn memory(&self) -> Memory {
        let buffer = &self.0;
        // SAFETY: a strided buffer has an extent and a stride for each axis.
        let axis = |axis| unsafe {
            Axis { len: *buffer.shape.add(axis) as usize, stride: *buffer.strides.add(axis) }
        };
        let axes = (0..buffer.ndim as usize).map(axis).collect();
        Memory { first: buffer.buf.expose_provenance(), bytes: buffer.itemsize as usize, axes }
    }
}

impl Drop for Held<'_> {
    fn drop(&mut self) {
        // SAFETY: it was filled, is released once, and the GIL is held for its lifetime.
        unsafe { ffi::PyBuffer_Release(&mut *self.0) }
    }
}
