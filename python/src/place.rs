//! Where calls run.

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use teamblas::{Cpu, Cuda, Executor, bindings};

use crate::errors::{OrRaise, refusal};

/// An executor: the CPU with some threads, or one stream of a GPU.
#[pyclass(frozen, weakref, module = "teamblas._native")]
#[derive(Clone)]
pub struct Place(pub Exec);

#[derive(Clone)]
pub enum Exec {
    Cpu(Cpu),
    Cuda(Cuda),
}

/// Evaluates `$body` with `$exec` as the executor of a place.
macro_rules! on_place {
    ($place:expr, $exec:ident => $body:expr) => {
        match &$place.0 {
            $crate::place::Exec::Cpu($exec) => $body,
            $crate::place::Exec::Cuda($exec) => $body,
        }
    };
}
pub(crate) use on_place;

impl Place {
    /// The number of its GPU, if it has one.
    pub fn device(&self) -> Option<usize> {
        match &self.0 {
            Exec::Cpu(_) => None,
            Exec::Cuda(gpu) => Some(gpu.stream().context().ordinal()),
        }
    }
}

#[pymethods]
impl Place {
    #[staticmethod]
    fn cpu(threads: Option<usize>) -> PyResult<Self> {
        let Some(threads) = threads else { return Ok(Self(Exec::Cpu(Cpu::new()))) };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        let pool = pool
            .map_err(|why| PyRuntimeError::new_err(format!("cannot start the threads: {why}")))?;
        Ok(Self(Exec::Cpu(Cpu::new().with_pool(pool))))
    }

    #[staticmethod]
    fn cuda(py: Python<'_>, device: usize) -> PyResult<Self> {
        py.detach(|| Cuda::new(device)).map(|gpu| Self(Exec::Cuda(gpu))).or_raise()
    }

    fn on_stream(&self, stream: usize) -> PyResult<Self> {
        let Exec::Cuda(gpu) = &self.0 else { return Err(refusal("the CPU has no streams")) };
        // SAFETY: `_places.py` passes streams of the primary context, and keeps each alive for good.
        unsafe { bindings::on_raw_stream(gpu, stream) }.map(|gpu| Self(Exec::Cuda(gpu))).or_raise()
    }

    fn synchronize(&self, py: Python<'_>) -> PyResult<()> {
        py.detach(|| on_place!(self, exec => exec.synchronize())).or_raise()
    }

    #[getter]
    fn is_gpu(&self) -> bool {
        self.device().is_some()
    }

    #[getter]
    fn threads(&self) -> usize {
        if let Exec::Cpu(cpu) = &self.0 { bindings::threads(cpu) } else { 1 }
    }
}
