//! Page-locked host memory, which a stream can use while the host goes on.

use std::sync::Arc;

use cudarc::driver::{result, sys};

use super::driver::Doing;
use super::memory::{self, Allocation};
use super::stream::Stream;
use super::{Cuda, retired};
use crate::error::{ErrorKind, Result};

/// Bytes that start as zeros, and have the same address on the device. Only one stream uses them.
pub(super) struct Pinned {
    pub(super) start: *mut u8,
    stream: Arc<Stream>,
}

// SAFETY: it owns its bytes, which any thread may free.
unsafe impl Send for Pinned {}

impl Pinned {
    pub(super) fn zeros(stream: &Arc<Stream>, bytes: usize) -> Result<Self> {
        let what = format_args!("pinning {bytes} bytes of the host");
        let _entered = stream.enter()?;
        // SAFETY: it is filled at once, and freed when it is dropped.
        let start = unsafe {
            let start = result::malloc_host(bytes.max(1), sys::CU_MEMHOSTALLOC_DEVICEMAP)
                .doing(what)?
                .cast::<u8>();
            start.write_bytes(0, bytes);
            start
        };
        Ok(Self { start, stream: stream.clone() })
    }
}

impl Drop for Pinned {
    fn drop(&mut self) {
        let _entered = self.stream.enter();
        match self.stream.synchronize().map_err(|why| why.kind()) {
            Ok(()) => {
                // SAFETY: the one stream that used it has finished.
                let _ = unsafe { result::free_host(self.start.cast()) };
            }
            Err(ErrorKind::Capture) => {
                retired::add(Box::new(Self { start: self.start, stream: self.stream.clone() }));
            }
            // The context is lost, and its memory with it.
            Err(_) => {}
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
        self.pinned.start
    }

    /// Queues a copy to the device or from it, after all work on the device's buffer so far. Later copies
    /// do not wait for other streams' later work, as long as that leaves this buffer alone.
    ///
    /// # Safety
    /// The buffers must have that many bytes.
    pub(crate) unsafe fn copy(&self, bytes: usize, to_device: bool) -> Result<()> {
        let (stream, host, device) =
            (&self.pinned.stream, self.pinned.start.cast(), self.device.address());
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
