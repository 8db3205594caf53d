//! Page-locked host memory, which a stream can use while the host goes on.

use std::sync::Arc;

use cudarc::driver::{result, sys};

use super::driver::Doing;
use super::memory::{self, Allocation};
use super::stream::Stream;
use super::{Cuda, retired};
use crate::error::{ErrorKind, Result};

/// Bytes that start as zeros, and have the same address on the device. They are made and dropped with their context current,
/// and the device must have finished with them by then.
pub(super) struct Pages(*mut u8);

// SAFETY: it owns its bytes, which any thread may use and free.
unsafe impl Send for Pages {}

impl Pages {
    pub(super) fn zeros(bytes: usize) -> Result<Self> {
        let what = format_args!("pinning {bytes} bytes of the host");
        // SAFETY: it is filled at once, and freed when it is dropped.
        unsafe {
            let start = result::malloc_host(bytes.max(1), sys::CU_MEMHOSTALLOC_DEVICEMAP)
                .doing(what)?
                .cast::<u8>();
            start.write_bytes(0, bytes);
            Ok(Self(start))
        }
    }

    pub(super) fn start(&self) -> *mut u8 {
        self.0
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        // SAFETY: its owner has waited for the device, and it is not used again.
        let _ = unsafe { result::free_host(self.0.cast()) };
    }
}

/// [`Pages`] that only one stream uses, and that are freed once it has finished.
pub(super) struct Pinned {
    /// They are taken as it is dropped.
    pages: Option<Pages>,
    stream: Arc<Stream>,
}

impl Pinned {
    pub(super) fn zeros(stream: &Arc<Stream>, bytes: usize) -> Result<Self> {
        let _entered = stream.enter()?;
        Ok(Self { pages: Some(Pages::zeros(bytes)?), stream: stream.clone() })
    }

    pub(super) fn start(&self) -> *mut u8 {
        self.pages.as_ref().expect("it has not been dropped").start()
    }
}

impl Drop for Pinned {
    fn drop(&mut self) {
        let (_entered, pages) = (self.stream.enter(), self.pages.take());
        match self.stream.synchronize().map_err(|why| why.kind()) {
            Ok(()) => drop(pages),
            Err(ErrorKind::Capture) => {
                retired::add(Box::new(Self { pages, stream: self.stream.clone() }));
            }
            // The context is lost, and its memory with it.
            Err(_) => std::mem::forget(pages),
        }
    }
}

/// A buffer on the device and its twin on the host, with copies between them that do not wait.
pub(crate) struct Relay {
    pinned: Pinned,
    pub(crate) device: Allocation,
}

impl Relay {
    /// Its copies are on the stream of `lane`.
    pub(crate) fn new(lane: &Cuda, bytes: usize) -> Result<Self> {
        let device = Allocation::zeros(&lane.0.stream, bytes)?;
        Ok(Self { pinned: Pinned::zeros(&lane.0.stream, bytes)?, device })
    }

    /// The host may use the twin once the lane has been synchronised.
    pub(crate) fn host(&self) -> *mut u8 {
        self.pinned.start()
    }

    /// Queues a copy to the device or from it, after all work on the device's buffer so far. Later copies
    /// do not wait for other streams' later work, as long as that leaves this buffer alone.
    ///
    /// # Safety
    /// The buffers must have that many bytes.
    pub(crate) unsafe fn copy(&self, bytes: usize, to_device: bool) -> Result<()> {
        let (stream, host, device) =
            (&self.pinned.stream, self.pinned.start().cast(), self.device.address());
        memory::in_order(stream, &[], &[&self.device], || {
            // SAFETY: both buffers have that many bytes, and neither is freed before the stream is done.
            let outcome = unsafe {
                match to_device {
                    true => sys::cuMemcpyHtoDAsync_v2(device, host, bytes, stream.raw()),
                    false => sys::cuMemcpyDtoHAsync_v2(host, device, bytes, stream.raw()),
                }
            };
            outcome.result().doing("streaming")
        })
    }
}
