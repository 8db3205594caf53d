//! Making a CUDA context current for as long as the driver is being called, and no longer.

use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::ptr;
use std::sync::Arc;

use cudarc::driver::sys::{self, CUcontext, CUstreamCaptureMode};
use cudarc::driver::{CudaContext, DriverError, result};

use super::driver::{self, Doing, Driver};
use crate::error::{Result, ensure};

/// Opens the primary context of a device.
pub(super) fn open(ordinal: usize) -> Result<Arc<CudaContext>> {
    let count = driver::device_count()?;
    Driver::get()?;
    ensure!(
        ordinal < count,
        NoDevice,
        "CUDA: there is no device {ordinal}; the driver found {count}"
    );
    let mut caller = Entered::as_it_is().doing("opening the device")?;
    // The CUDA runtime takes a thread with no context to be on device 0. So leaving that one current changes
    // nothing for its users, and it lets a program go on to call the driver.
    caller.is_switched = ordinal > 0 || !caller.context.is_null();
    let context = CudaContext::new(ordinal).doing("opening the device")?;
    // SAFETY: `memory::in_order` orders every use of an allocation, at less cost per launch.
    unsafe { context.disable_event_tracking() };
    Ok(context)
}

/// While it lives, the thread may call the driver. Dropping it gives the thread back the context that it had.
///
/// It also puts the thread in the relaxed mode of capture. In the usual mode, allocating, loading a kernel or
/// waiting for any stream would spoil a capture that the application has under way, even on another thread.
pub(crate) struct Entered {
    /// The caller's context and mode.
    context: CUcontext,
    mode: CUstreamCaptureMode,
    is_switched: bool,
}

impl Entered {
    pub(super) fn new(context: &CudaContext) -> Result<Self, DriverError> {
        let mut entered = Self::as_it_is()?;
        if entered.context != context.cu_ctx() {
            // SAFETY: the context is live.
            unsafe { result::ctx::set_current(context.cu_ctx()) }?;
            entered.is_switched = true;
        }
        Ok(entered)
    }

    fn as_it_is() -> Result<Self, DriverError> {
        let context = result::ctx::get_current()?.unwrap_or(ptr::null_mut());
        let mut mode = CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED;
        // SAFETY: it swaps one value with the thread's.
        unsafe { sys::cuThreadExchangeStreamCaptureMode(&mut mode) }.result()?;
        Ok(Self { context, mode, is_switched: false })
    }
}

impl Drop for Entered {
    fn drop(&mut self) {
        // SAFETY: both are what the thread had. These can only fail once the driver has shut down.
        unsafe {
            let _ = sys::cuThreadExchangeStreamCaptureMode(&mut self.mode);
            if self.is_switched {
                let _ = result::ctx::set_current(self.context);
            }
        }
    }
}

/// A value that calls the driver when it is dropped, as cudarc's do. It is dropped with its context [`Entered`].
#[derive(Debug)]
pub(crate) struct InContext<T>(ManuallyDrop<(T, Arc<CudaContext>)>);

impl<T> InContext<T> {
    pub(crate) fn new(context: &Arc<CudaContext>, value: T) -> Self {
        Self(ManuallyDrop::new((value, context.clone())))
    }

    pub(super) fn context(&self) -> &Arc<CudaContext> {
        &self.0.1
    }
}

impl<T> Deref for InContext<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0.0
    }
}

impl<T> Drop for InContext<T> {
    fn drop(&mut self) {
        let _entered = Entered::new(self.context());
        // SAFETY: it is not used again.
        unsafe { ManuallyDrop::drop(&mut self.0) }
    }
}
