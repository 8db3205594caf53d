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
    // cudarc makes the new context current in place of the thread's, so that gets a copy to take its place. The CUDA
    // runtime takes a thread with no context to be on device 0. So leaving that one current changes nothing for its
    // users, and it lets a program go on to call the driver.
    let mut caller = Entered::as_it_is().doing("opening the device")?;
    let current = result::ctx::get_current().doing("opening the device")?;
    let is_kept = current.is_some_and(|current| caller.push(current).is_ok());
    let context = CudaContext::new(ordinal).doing("opening the device")?;
    caller.pushed = (is_kept || ordinal > 0).then_some(context.cu_ctx());
    // SAFETY: `memory::in_order` orders every use of an allocation, at less cost per launch.
    unsafe { context.disable_event_tracking() };
    Ok(context)
}

/// While it lives, the thread may call the driver. Dropping it gives the thread back the context that it had.
///
/// It also puts the thread in the relaxed mode of capture. In the usual mode, allocating, loading a kernel or
/// waiting for any stream would spoil a capture that the application has under way, even on another thread.
pub(crate) struct Entered {
    /// The caller's mode.
    mode: CUstreamCaptureMode,
    /// What lies above the caller's context on the thread's stack. That one stays on the stack, since another thread
    /// may destroy it meanwhile, and its handle could then not be made current again.
    pushed: Option<CUcontext>,
}

impl Entered {
    pub(super) fn new(context: &CudaContext) -> Result<Self, DriverError> {
        let mut entered = Self::as_it_is()?;
        if result::ctx::get_current()? != Some(context.cu_ctx()) {
            entered.push(context.cu_ctx())?;
        }
        Ok(entered)
    }

    fn as_it_is() -> Result<Self, DriverError> {
        let mut mode = CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED;
        // SAFETY: it swaps one value with the thread's.
        unsafe { sys::cuThreadExchangeStreamCaptureMode(&mut mode) }.result()?;
        Ok(Self { mode, pushed: None })
    }

    fn push(&mut self, context: CUcontext) -> Result<(), DriverError> {
        // SAFETY: the context is live, or else current, which keeps its handle valid.
        unsafe { sys::cuCtxPushCurrent_v2(context) }.result().map(|()| self.pushed = Some(context))
    }
}

impl Drop for Entered {
    fn drop(&mut self) {
        // SAFETY: these write one value each, and can only fail once the driver has shut down.
        unsafe {
            let _ = sys::cuThreadExchangeStreamCaptureMode(&mut self.mode);
            // Destroying a context takes it off the stack.
            if self.pushed.is_some() && result::ctx::get_current() == Ok(self.pushed) {
                let _ = sys::cuCtxPopCurrent_v2(&mut ptr::null_mut());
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
