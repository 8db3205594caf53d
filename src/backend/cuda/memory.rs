//! Device memory, and the order in which streams use it.

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use cudarc::driver::{CudaSlice, CudaStream, DevicePtr, DriverError, result};

use super::driver::Doing;
use super::graph;
use crate::argument::{AnyView, Argument, Data};
use crate::error::Result;
use crate::scalar::Element;
use crate::sealed::Sealed;
use crate::view::{Layout, Memory};

/// The memory of a GPU, for [`Cuda`](crate::Cuda).
#[derive(Clone, Copy, Debug)]
pub enum Device {}

/// One buffer on a device. Its array holds it, and so does each graph that uses it.
#[derive(Clone)]
pub struct Allocation {
    pub(super) ordinal: usize,
    buffer: Arc<Buffer>,
}

struct Buffer {
    address: u64,
    /// The stream that allocated or borrowed it.
    home: Arc<CudaStream>,
    users: Mutex<Users>,
    origin: Origin,
}

pub(super) enum Origin {
    /// Frees the buffer, on its home stream.
    Own(#[allow(dead_code)] CudaSlice<u8>),
    /// It stands for any memory that a caller vouches for. Only the home stream may use it.
    Raw,
    /// The same, for a loan that a graph could outlive.
    Lent,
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
    pub(super) fn new(stream: &Arc<CudaStream>, origin: Origin) -> Self {
        let address =
            if let Origin::Own(storage) = &origin { storage.device_ptr(stream).0 } else { 0 };
        let users = Mutex::new(Users { writer: stream.clone(), readers: Vec::new() });
        let buffer = Arc::new(Buffer { address, home: stream.clone(), users, origin });
        Self { ordinal: stream.context().ordinal(), buffer }
    }

    /// A graph that is being captured clears it again at each launch.
    pub(super) fn zeros(stream: &Arc<CudaStream>, bytes: usize) -> Result<Self> {
        let storage =
            stream.alloc_zeros(bytes.max(1)).doing(format_args!("allocating {bytes} bytes"))?;
        let allocation = Self::new(stream, Origin::Own(storage));
        graph::record_clearing(stream, &allocation, bytes).map(|()| allocation)
    }

    pub(super) fn copy_of<T: Element>(stream: &Arc<CudaStream>, values: &[T]) -> Result<Self> {
        let bytes = size_of_val(values);
        // SAFETY: every byte that can be viewed is written before it is returned.
        let storage = unsafe { stream.alloc(bytes.max(1)) }
            .doing(format_args!("allocating {bytes} bytes"))?;
        let allocation = Self::new(stream, Origin::Own(storage));
        // SAFETY: it has just that length.
        unsafe { allocation.upload(values) }.map(|()| allocation)
    }

    pub(super) fn address(&self) -> u64 {
        self.buffer.address
    }

    pub(super) fn home(&self) -> &Arc<CudaStream> {
        &self.buffer.home
    }

    pub(super) fn origin(&self) -> &Origin {
        &self.buffer.origin
    }

    /// Tells buffers apart, and orders their locks.
    pub(super) fn identity(&self) -> usize {
        Arc::as_ptr(&self.buffer).addr()
    }

    /// Part of it, as a team kernel's argument.
    pub(super) fn span<T: Element>(
        &self,
        start: usize,
        len: usize,
        writable: bool,
    ) -> Result<Argument<'_, Device>> {
        let first = Device::parts::<T>(self).0.wrapping_add(start).cast_mut().cast();
        let view = AnyView {
            first,
            layout: Layout::packed(&[len][..])?,
            owner: self,
            conjugated: false,
            writable,
        };
        Ok(Argument { element: T::ELEMENT, data: Data::Span(view) })
    }

    fn users(&self) -> MutexGuard<'_, Users> {
        self.buffer.users.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// # Safety
    /// `source` must be no longer than the buffer.
    unsafe fn upload<T: Element>(&self, source: &[T]) -> Result<()> {
        // SAFETY: passed on from the caller, and the copy is waited for while `source` is still borrowed.
        let copy = |stream: &CudaStream| unsafe {
            result::memcpy_htod_async(self.address(), source, stream.cu_stream())
        };
        self.transfer(true, copy).doing("uploading")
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

impl Drop for Buffer {
    fn drop(&mut self) {
        // This can only fail if the context is lost, and then nothing is running.
        let _ =
            self.users.get_mut().unwrap_or_else(PoisonError::into_inner).admit(&self.home, true);
    }
}

impl fmt::Debug for Allocation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "memory at {:#x} on device {}", self.address(), self.ordinal)
    }
}

/// Calls `enqueue`, which queues work on `stream`, once the stream has been made to wait for all
/// conflicting work on these buffers. A graph that is being captured does that when it is launched.
pub(super) fn in_order(
    stream: &Arc<CudaStream>,
    reads: &[&Allocation],
    writes: &[&Allocation],
    enqueue: impl FnOnce() -> Result<()>,
) -> Result<()> {
    if graph::record_buffers(stream, reads, writes)? {
        return enqueue();
    }
    // The locks are held until the work is queued, since another thread may have another part of
    // the same buffer. Taking them in order of address rules out deadlock.
    let mut buffers: Vec<_> = reads.iter().chain(writes).collect();
    buffers.sort_unstable_by_key(|buffer| buffer.identity());
    buffers.dedup_by_key(|buffer| buffer.identity());
    let mut locks = Vec::with_capacity(buffers.len());
    for buffer in buffers {
        let mut users = buffer.users();
        let is_written = writes.iter().any(|written| written.identity() == buffer.identity());
        users.admit(stream, is_written).doing("waiting for another stream")?;
        locks.push(users);
    }
    enqueue()
}

impl Sealed for Device {}
impl Memory for Device {
    type Buffer<T: Element> = Allocation;
    type Owner = Allocation;

    /// Kernels move a complex number with one instruction.
    fn alignment<T: Element>() -> usize {
        size_of::<T>()
    }

    fn parts<T: Element>(buffer: &Allocation) -> (*const T, &Allocation) {
        (std::ptr::without_provenance(buffer.address() as usize), buffer)
    }

    fn parts_mut<T: Element>(buffer: &mut Allocation) -> (*mut T, &Allocation) {
        (std::ptr::without_provenance_mut(buffer.address() as usize), buffer)
    }

    unsafe fn download<T: Element>(buffer: &Allocation, target: &mut [T]) -> Result<()> {
        graph::refuse_in_capture("download a result")?;
        // SAFETY: the lengths agree, and the copy is waited for while `target` is still borrowed.
        let copy = |stream: &CudaStream| unsafe {
            result::memcpy_dtoh_async(target, buffer.address(), stream.cu_stream())
        };
        buffer.transfer(false, copy).doing("downloading")
    }

    unsafe fn upload<T: Element>(buffer: &mut Allocation, source: &[T]) -> Result<()> {
        graph::refuse_in_capture("upload to an array")?;
        // SAFETY: passed on from the caller.
        unsafe { buffer.upload(source) }
    }
}
