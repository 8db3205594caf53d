//! Finding the driver and a device, and turning the driver's failures into errors.

use std::fmt::Display;
use std::sync::Arc;

use cudarc::driver::sys::{CUdevice_attribute, CUresult};
use cudarc::driver::{CudaContext, DriverError};

use crate::error::{Result, ensure, error};

/// Whether the library behind a `sys` module of cudarc loads. cudarc panics on any use of one that
/// does not.
///
/// An application may have cudarc link the libraries instead, and cudarc then has no probe. The glob
/// import shadows the stand-in only where there is one.
macro_rules! library_loads {
    ($($module:ident)::+) => {{
        #[allow(dead_code)]
        unsafe fn is_culib_present() -> bool {
            true
        }
        static LOADS: std::sync::LazyLock<bool> = std::sync::LazyLock::new(|| {
            #[allow(unused_imports)]
            use $($module)::+::*;
            // SAFETY: it only opens NVIDIA's library, whose initialisers are sound to run.
            unsafe { is_culib_present() }
        });
        *LOADS
    }};
}
pub(super) use library_loads;

pub(super) fn device_count() -> Result<usize> {
    ensure!(
        library_loads!(cudarc::driver::sys),
        NoDriver,
        "CUDA: the NVIDIA driver library (libcuda) was not found"
    );
    match CudaContext::device_count() {
        Ok(count) => Ok(count as usize),
        Err(DriverError(CUresult::CUDA_ERROR_NO_DEVICE)) => Ok(0),
        Err(DriverError(code)) => Err(error!(NoDriver, "CUDA: the driver did not start: {code:?}")),
    }
}

pub(super) fn open(ordinal: usize) -> Result<Arc<CudaContext>> {
    let count = device_count()?;
    ensure!(
        ordinal < count,
        NoDevice,
        "CUDA: there is no device {ordinal}; the driver found {count}"
    );
    let context = CudaContext::new(ordinal).doing("opening the device")?;
    // SAFETY: `memory::in_order` orders every use of an allocation, at less cost per launch.
    unsafe { context.disable_event_tracking() };
    Ok(context)
}

/// What the choice of a kernel needs to know about a device.
#[derive(Clone, Copy, Debug)]
pub(super) struct Card {
    /// The compute capability, such as 90.
    pub(super) architecture: u32,
    /// The most shared memory that a block can ask for, in bytes.
    pub(super) shared_memory: usize,
}

impl Card {
    pub(super) fn of(context: &CudaContext) -> Result<Self> {
        let what = "reading the device's properties";
        let (major, minor) = context.compute_capability().doing(what)?;
        let limit = CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN;
        let shared_memory = context.attribute(limit).doing(what)? as usize;
        Ok(Self { architecture: (10 * major + minor) as u32, shared_memory })
    }

    /// Whether it has the copy engine of `kernels-cuda/bulk.cuh`.
    pub(super) fn has_bulk_copies(self) -> bool {
        self.architecture >= 90
    }

    /// Whether a kernel can be launched while the one before it runs.
    pub(super) fn launches_early(self) -> bool {
        self.architecture >= 90
    }

    /// Only data-centre cards have f64 tensor cores that beat their ordinary units.
    pub(super) fn has_f64_tensor_cores(self) -> bool {
        matches!(self.architecture, 80 | 90 | 100)
    }
}

/// Adds what was being done to a failure of the driver.
pub(super) trait Doing<T> {
    fn doing(self, what: impl Display) -> Result<T>;
}

impl<T> Doing<T> for Result<T, DriverError> {
    fn doing(self, what: impl Display) -> Result<T> {
        self.map_err(|DriverError(code)| match code {
            CUresult::CUDA_ERROR_OUT_OF_MEMORY => error!(OutOfMemory, "CUDA: out of memory {what}"),
            _ => error!(Cuda, "CUDA: {code:?} {what}"),
        })
    }
}
