//! Device memory, and the order in which streams use it.

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use cudarc::driver::{CudaSlice, CudaStream, DevicePtr, DriverError, result};

use super::driver::Doing;
use crate::error::Result;
use crate::scalar::Element;
use crate::sealed::Sealed;
use crate::view::Memory;

/// The memory of a GPU, for [`Cuda`](crate::Cuda).
#[derive(Clone, Copy, Debug)]
pub enum Device {}

/// One buffer on a device.
pub struct Allocation {
    address: u64,
    pub(super) ordinal: usize,
    users: Mutex<Users>,
    /// Frees the buffer, on the stream that allocated it.
    storage: CudaSlice<u8>,
}

/// The streams that may still be using a buffer. While one stream does all the work, nothing waits.
struct Users {
    writer: Arc<CudaStream>,
    /// Other streams that have read it since. They have all waited for the writer.
    readers: Vec<Arc<CudaStream>>,
}

/// A stream that finds this many readers waits for them, which keeps the list short.
const MAX_READERS: usize = 16;

impl Users {
    /// Makes `stream` wait for the work that must come before its own.
    fn admit(&mut self, stream: &Arc<CudaStream>, writes: bool) -> Result<(), DriverError> {
        let is_this = |other: &Arc<CudaStream>| Arc::ptr_eq(other, stream);
        if !is_this(&self.writer) && !self.readers.iter().any(is_this) {
            stream.join(&self.writer)?;
            self.readers.push(stream.clone());
        }
        if !self.readers.is_empty() && (writes || self.readers.len() > MAX_READERS) {
            for other in self.readers.iter().chain([&self.writer]).filter(|other| !is_this(other)) {
                stream.join(other)?;
            }
            self.readers.clear();
            self.writer = stream.clone();
        }
        Ok(())
    }
}

impl Allocation {
    pub(super) fn zeros(stream: &Arc<CudaStream>, bytes: usize) -> Result<Self> {
        let storage =
            stream.alloc_zeros(bytes.max(1)).doing(format_args!("allocating {bytes} bytes"))?;
        let address = storage.device_ptr(stream).0;
        let users = Mutex::new(Users { writer: stream.clone(), readers: Vec::new() });
        Ok(Self { address, ordinal: stream.context().ordinal(), users, storage })
    }

    pub(super) fn address(&self) -> u64 {
        self.address
    }

    fn users(&self) -> MutexGuard<'_, Users> {
        self.users.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs `copy` on the stream that last wrote the buffer, and waits for it.
    fn transfer(
        &self,
        writes: bool,
        copy: impl FnOnce(&CudaStream) -> Result<(), DriverError>,
    ) -> Result<(), DriverError> {
        let stream = self.users().writer.clone();
        self.users().admit(&stream, writes)?;
        stream.context().bind_to_thread()?;
        copy(&stream)?;
        stream.synchronize()
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        // This can only fail if the context is lost, and then nothing is running.
        let _ = self.users().admit(self.storage.stream(), true);
    }
}

impl fmt::Debug for Allocation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} bytes on device {}", self.storage.len(), self.ordinal)
    }
}

/// Calls `enqueue`, which queues work on `stream`, once the stream has been made to wait for all
/// conflicting work on these buffers.
pub(super) fn in_order(
    stream: &Arc<CudaStream>,
    reads: &[&Allocation],
    writes: &[&Allocation],
    enqueue: impl FnOnce() -> Result<()>,
) -> Result<()> {
    // The locks are held until the work is queued, since another thread may have another part of
    // the same buffer. Taking them in order of address rules out deadlock.
    let mut buffers: Vec<_> = reads.iter().chain(writes).collect();
    buffers.sort_unstable_by_key(|buffer| buffer.address);
    buffers.dedup_by_key(|buffer| buffer.address);
    let mut locks = Vec::with_capacity(buffers.len());
    for buffer in buffers {
        let mut users = buffer.users();
        let is_written = writes.iter().any(|written| written.address == buffer.address);
        users.admit(stream, is_written).doing("waiting for another stream")?;
        locks.push(users);
    }
    enqueue()
}

impl Sealed for Device {}
impl Memory for Device {
    type Buffer<T: Element> = Allocation;
    type Owner = Allocation;

    fn parts<T: Element>(buffer: &Allocation) -> (*const T, &Allocation) {
        (std::ptr::without_provenance(buffer.address as usize), buffer)
    }

    fn parts_mut<T: Element>(buffer: &mut Allocation) -> (*mut T, &Allocation) {
        (std::ptr::without_provenance_mut(buffer.address as usize), buffer)
    }

    unsafe fn download<T: Element>(buffer: &Allocation, target: &mut [T]) -> Result<()> {
        // SAFETY: the lengths agree, and the copy is waited for while `target` is still borrowed.
        let copy = |stream: &CudaStream| unsafe {
            result::memcpy_dtoh_async(target, buffer.address, stream.cu_stream())
        };
        buffer.transfer(false, copy).doing("downloading")
    }

    unsafe fn upload<T: Element>(buffer: &mut Allocation, source: &[T]) -> Result<()> {
        // SAFETY: the lengths agree, and the copy is waited for while `source` is still borrowed.
        let copy = |stream: &CudaStream| unsafe {
            result::memcpy_htod_async(buffer.address, source, stream.cu_stream())
        };
        buffer.transfer(true, copy).doing("uploading")
    }
}
