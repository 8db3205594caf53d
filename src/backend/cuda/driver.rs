//! Finding the driver and a device, and turning the driver's failures into errors.

use std::ffi::{c_uint, c_void};
use std::fmt::Display;
use std::ptr;
use std::sync::LazyLock;

use cudarc::driver::sys::{
    self, CUcontext, CUdevice_attribute, CUfunction, CUgraph, CUresult, CUstream,
    CUstreamCaptureStatus,
};
use cudarc::driver::{CudaContext, DriverError};
use libloading::Library;

use super::library::{self, Version, functions};
use super::nvrtc;
use crate::error::{Error, Result, error};

/// The functions that counting the devices takes.
const TO_START: [&str; 3] = ["cuInit", "cuDeviceGetCount", "cuDriverGetVersion"];

/// All others that this backend reaches through cudarc, which would panic on one that is missing.
#[rustfmt::skip]
const THROUGH_CUDARC: &[&str] = &[
    "cuCtxGetCurrent", "cuCtxPopCurrent_v2", "cuCtxPushCurrent_v2", "cuCtxSetCurrent",
    "cuDeviceGet", "cuDeviceGetAttribute", "cuDeviceGetName",
    "cuDevicePrimaryCtxRelease_v2", "cuDevicePrimaryCtxRetain", "cuEventCreate", "cuEventDestroy_v2", "cuEventRecord",
    "cuEventSynchronize", "cuFuncSetAttribute", "cuGraphDestroy", "cuGraphExecDestroy", "cuGraphInstantiateWithFlags",
    "cuGraphLaunch", "cuGraphRetainUserObject", "cuMemAllocAsync", "cuMemAlloc_v2", "cuMemFreeAsync", "cuMemFreeHost",
    "cuMemFree_v2", "cuMemGetInfo_v2", "cuMemHostAlloc", "cuMemcpyDtoHAsync_v2", "cuMemcpyHtoDAsync_v2",
    "cuMemsetD8Async", "cuModuleGetFunction", "cuModuleLoadData", "cuModuleUnload", "cuPointerGetAttributes",
    "cuStreamBeginCapture_v2", "cuStreamCreate", "cuStreamDestroy_v2", "cuStreamEndCapture", "cuStreamIsCapturing", "cuStreamSynchronize",
    "cuStreamWaitEvent", "cuThreadExchangeStreamCaptureMode", "cuUserObjectCreate", "cuUserObjectRelease",
];

// cudarc declares each of these for some toolkits only.
functions!(Functions -> CUresult {
    fn cuCtxGetId(context: CUcontext, id: *mut u64);
    fn cuLaunchKernelEx(
        config: *const LaunchConfig, function: CUfunction, parameters: *mut *mut c_void, extra: *mut *mut c_void,
    );
    fn cuStreamGetCaptureInfo_v2(
        stream: CUstream, status: *mut CUstreamCaptureStatus, id: *mut u64, graph: *mut CUgraph,
        last_nodes: *mut c_void, count: *mut usize,
    );
});

/// `CUlaunchConfig` of `cuda.h`.
#[repr(C)]
pub(super) struct LaunchConfig {
    pub(super) grid: [c_uint; 3],
    pub(super) block: [c_uint; 3],
    pub(super) shared_bytes: c_uint,
    pub(super) stream: CUstream,
    pub(super) attributes: *mut LaunchAttribute,
    pub(super) attribute_count: c_uint,
}

/// `CUlaunchAttribute` of `cuda.h`.
#[repr(C, align(8))]
pub(super) struct LaunchAttribute {
    id: c_uint,
    padding: c_uint,
    value: [c_uint; 16],
}

impl LaunchAttribute {
    /// `CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION`, set to 1.
    pub(super) const EARLY: Self =
        Self { id: 6, padding: 0, value: [1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0] };
}

/// A driver that has every function that this backend calls.
#[derive(Debug)]
pub(super) struct Driver {
    pub(super) version: Version,
    functions: Functions,
}

impl Driver {
    pub(super) fn get() -> Result<&'static Self> {
        static DRIVER: LazyLock<Result<Driver>> = LazyLock::new(Driver::load);
        DRIVER.as_ref().map_err(Error::clone)
    }

    fn load() -> Result<Self> {
        let (library, mut number) = (library()?, 0);
        // SAFETY: the library has this function, which writes one integer.
        unsafe { sys::cuDriverGetVersion(&mut number) }.result().map_err(did_not_start)?;
        let version = Version(number / 1000, number % 1000 / 10);
        if version < Version::OLDEST {
            let nvrtc = nvrtc::installed().flatten().next().map(|found| found.version);
            return Err(error!(
                NoDriver,
                "CUDA: the driver is for CUDA {version}, which is too old, and NVRTC is {}; \
                 update the NVIDIA driver to one for {}",
                nvrtc.map_or("not installed".into(), |nvrtc| nvrtc.to_string()),
                nvrtc.unwrap_or(version).max(Version::OLDEST).drivers()
            ));
        }
        let functions =
            library::first_missing(library, THROUGH_CUDARC).map_or(Functions::load(library), Err);
        Ok(Self { version, functions: functions.map_err(lacks)? })
    }

    /// A number that no other context of this process has had or will have.
    pub(super) fn id_of(&self, context: &CudaContext) -> Result<u64, DriverError> {
        let mut id = 0;
        // SAFETY: the context is live, and this writes one integer.
        unsafe { (self.functions.cuCtxGetId)(context.cu_ctx(), &mut id) }.result().map(|()| id)
    }

    /// # Safety
    /// The function and the stream must be live and of the current context, and the parameters the function's.
    pub(super) unsafe fn launch(
        &self,
        config: &LaunchConfig,
        function: CUfunction,
        parameters: &mut [*mut c_void],
    ) -> Result<(), DriverError> {
        let (launch, none) = (self.functions.cuLaunchKernelEx, ptr::null_mut());
        // SAFETY: the handles are live, and the parameters are valid for all that the kernel will touch.
        unsafe { launch(config, function, parameters.as_mut_ptr(), none) }.result()
    }

    /// The graph that a stream is being captured into, if any.
    ///
    /// # Safety
    /// The stream must be live and of the current context.
    pub(super) unsafe fn graph_of(&self, stream: CUstream) -> Result<Option<CUgraph>, DriverError> {
        use CUstreamCaptureStatus::*;
        let (mut status, mut graph) = (CU_STREAM_CAPTURE_STATUS_NONE, ptr::null_mut());
        let (ask, mut id) = (self.functions.cuStreamGetCaptureInfo_v2, 0);
        // SAFETY: the stream is live, and the last two outputs are optional.
        unsafe { ask(stream, &mut status, &mut id, &mut graph, ptr::null_mut(), ptr::null_mut()) }
            .result()?;
        match status {
            CU_STREAM_CAPTURE_STATUS_NONE => Ok(None),
            CU_STREAM_CAPTURE_STATUS_ACTIVE => Ok(Some(graph)),
            _ => Err(DriverError(CUresult::CUDA_ERROR_STREAM_CAPTURE_INVALIDATED)),
        }
    }
}

/// The same library as cudarc uses.
fn library() -> Result<&'static Library> {
    static LIBRARY: LazyLock<Option<&Library>> = LazyLock::new(|| {
        let names = ["libcuda.so", "libcuda.so.1", "nvcuda.dll"];
        names[library::are_linked().into()..].iter().find_map(|name| library::open(name).ok())
    });
    let missing = || error!(NoDriver, "CUDA: the NVIDIA driver library (libcuda) was not found");
    let library = LIBRARY.ok_or_else(missing)?;
    library::first_missing(library, &TO_START).map_or(Ok(library), |name| Err(lacks(name)))
}

fn lacks(function: &str) -> Error {
    error!(NoDriver, "CUDA: the driver library lacks {function}; install the NVIDIA driver again")
}

fn did_not_start(DriverError(code): DriverError) -> Error {
    error!(NoDriver, "CUDA: the driver did not start: {code:?}")
}

pub(super) fn device_count() -> Result<usize> {
    library()?;
    match CudaContext::device_count() {
        Err(DriverError(CUresult::CUDA_ERROR_NO_DEVICE)) => Ok(0),
        count => count.map(|count| count as usize).map_err(did_not_start),
    }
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

    /// The card as kernels that are compiled for `target` should treat it. The bulk copy of sm_90's PTX is a slow
    /// system call from sm_120, so such a card then counts as the last one that has no such copies.
    pub(super) fn compiled_for(self, target: u32) -> Self {
        if self.architecture >= 120 && target < 100 {
            Self { architecture: 89, ..self }
        } else {
            self
        }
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
