//! Page-locked host memory, which a stream can use while the host goes on.

use std::sync::Arc;

use cudarc::driver::{CudaStream, result, sys};

use super::driver::Doing;
use super::memory::{self, Allocation};
use super::{Cuda, graph};
use crate::error::Result;

/// Bytes that start as zeros, and have the same address on the device. Only one stream uses them.
pub(super) struct Pinned {
    pub(super) start: *mut u8,
    stream: Arc<CudaStream>,
}

impl Pinned {
    pub(super) fn zeros(stream: &Arc<CudaStream>, bytes: usize) -> Result<Self> {
        let what = format_args!("pinning {bytes} bytes of the host");
        stream.context().bind_to_thread().doing(what)?;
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
        let (start, stream) = (self.start.expose_provenance(), self.stream.clone());
        graph::after_captures(move || {
            // SAFETY: the one stream that used it has finished.
            let free =
                |()| unsafe { result::free_host(std::ptr::with_exposed_provenance_mut(start)) };
            let _ = stream.synchronize().and_then(free);
        });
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
        graph::refuse_in_capture("stream a batch")?;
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
            stream.context().bind_to_thread().doing("streaming")?;
            // SAFETY: passed on from the caller, and neither buffer is freed before the stream is done.
            let outcome = unsafe {
                match to_device {
                    true => sys::cuMemcpyHtoDAsync_v2(device, host, bytes, stream.cu_stream()),
                    false => sys::cuMemcpyDtoHAsync_v2(host, device, bytes, stream.cu_stream()),
                }
            };
            outcome.result().doing("streaming")
        })
    }
}
