//! A chain that Python records, with items that it names by their numbers.

use parking_lot::ReentrantMutex;
use pyo3::buffer::PyBuffer;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use teamblas::bindings::{self, Recording};
use teamblas::{C64, Item};

use crate::errors::{OrRaise, scalar_named};
use crate::program::Program;
use crate::steps::{Request, Step, Steps};
use crate::with_scalar;

/// The number and the shape of an item.
pub type Named = (usize, Vec<usize>);

pub fn name_all<T: Steps>(recording: &Recording<T>, items: &[Item<'_, T>]) -> Vec<Named> {
    items.iter().map(|&item| (recording.keep(item), item.shape())).collect()
}

/// A recording, whatever its scalar type.
trait Records: Send {
    fn record(&self, place: String, request: &Request<'_>) -> PyResult<Vec<Named>>;
    fn constant(&self, place: String, values: &[C64], shape: &[usize]) -> PyResult<Named>;
    fn finish(&self) -> teamblas::Result<bindings::Program>;
    fn save(&self) -> teamblas::Result<String>;
    fn check_cuda(&self, gpu: &str) -> teamblas::Result<teamblas::CudaUsage>;
}

impl<T: Steps> Records for Recording<T> {
    fn record(&self, place: String, request: &Request<'_>) -> PyResult<Vec<Named>> {
        let (items, fault) = self.at(place, || Step::record(self, request));
        // An exception of a closure comes before the fault that it leaves behind.
        let items = items?;
        fault.map(|()| name_all(self, &items)).or_raise()
    }

    fn constant(&self, place: String, values: &[C64], shape: &[usize]) -> PyResult<Named> {
        let values = Vec::from_iter(values.iter().map(|&value| T::narrow(value)));
        let (item, fault) = self.at(place, || self.chain().constant(&values, shape));
        fault.map(|()| (self.keep(item), item.shape())).or_raise()
    }

    fn finish(&self) -> teamblas::Result<bindings::Program> {
        bindings::Program::of(self.chain())
    }

    fn save(&self) -> teamblas::Result<String> {
        self.chain().save()
    }

    fn check_cuda(&self, gpu: &str) -> teamblas::Result<teamblas::CudaUsage> {
        self.chain().check_cuda(gpu)
    }
}

/// The lock is taken again by the steps of a closure.
#[pyclass(frozen, module = "teamblas._native")]
pub struct Recorder(ReentrantMutex<Box<dyn Records>>);

impl Recorder {
    fn with<R>(&self, work: impl FnOnce(&dyn Records) -> PyResult<R>) -> PyResult<R> {
        let busy = || PyRuntimeError::new_err("another thread is recording a step of this chain");
        work(&**self.0.try_lock().ok_or_else(busy)?)
    }
}

#[pymethods]
impl Recorder {
    #[new]
    fn new(scalar: &str) -> PyResult<Self> {
        Ok(Self(ReentrantMutex::new(
            with_scalar!(scalar_named(scalar)?, T => Box::new(Recording::<T>::default())),
        )))
    }

    fn record(
        &self,
        place: String,
        name: &str,
        items: Vec<usize>,
        integers: Vec<isize>,
        texts: Vec<String>,
        closures: Vec<Bound<'_, PyAny>>,
    ) -> PyResult<Vec<Named>> {
        self.with(|chain| chain.record(place, &Request { name, items, integers, texts, closures }))
    }

    /// `parts` holds the real and the imaginary part of each entry.
    fn constant(
        &self,
        py: Python<'_>,
        place: String,
        parts: PyBuffer<f64>,
        shape: Vec<usize>,
    ) -> PyResult<Named> {
        let values =
            Vec::from_iter(parts.to_vec(py)?.chunks_exact(2).map(|own| C64::new(own[0], own[1])));
        self.with(|chain| chain.constant(place, &values, &shape))
    }

    fn finish(&self) -> PyResult<Program> {
        self.with(|chain| chain.finish().map(Program).or_raise())
    }

    fn save(&self) -> PyResult<String> {
        self.with(|chain| chain.save().or_raise())
    }

    fn check_cuda(&self, gpu: &str) -> PyResult<[usize; 5]> {
        let usage = self.with(|chain| chain.check_cuda(gpu).or_raise())?;
        Ok([
            usage.threads,
            usage.registers,
            usage.spilled_bytes,
            usage.shared_bytes,
            usage.workspace_bytes,
        ])
    }
}
