//! Device memory, and the order in which streams use it.

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use cudarc::driver::{CudaEvent, result};

use super::context::InContext;
use super::driver::Doing;
use super::stream::Stream;
use super::{graph, retired};
use crate::argument::{AnyView, Argument, Data};
use crate::error::{ErrorKind, Result};
use crate::scalar::Element;
use crate::sealed::Sealed;
use crate::view::{Layout, Memory};

/// `Device` stands for the memory of a GPU, on which [`Cuda`](crate::Cuda) works. The arrays in that type's example lie in
/// it.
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
    home: Arc<Stream>,
    users: Mutex<Users>,
    origin: Origin,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Origin {
    /// It is freed when it is dropped, on its home stream.
    Own,
    /// It stands for any memory that a caller vouches for. Only the home stream may use it.
    Raw,
    /// The same, for a loan that a graph could outlive.
    Lent,
}

/// The streams that may still be using a buffer. While one stream does all the work, nothing waits.
struct Users {
    writer: Arc<Stream>,
    /// Other streams that have read it since. They have all waited for the writer.
    readers: Vec<Arc<Stream>>,
    /// Follows all use of it, if that was on a stream that may be gone by now.
    done: Option<InContext<CudaEvent>>,
}

/// A stream that finds this many readers waits for them, which keeps the list short.
const MAX_READERS: usize = 16;

impl Users {
    fn only(stream: &Arc<Stream>) -> Self {
        Self { writer: stream.clone(), readers: Vec::new(), done: None }
    }

    /// Makes `stream` wait for the work that must come before its own.
    fn admit(&mut self, stream: &Arc<Stream>, writes: bool) -> Result<()> {
        let is_this = |other: &Arc<Stream>| other.is(stream);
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
    /// The owner of memory that is not ours.
    pub(super) fn foreign(stream: &Arc<Stream>, origin: Origin) -> Self {
        Self::new(0, stream, origin)
    }

    fn new(address: u64, stream: &Arc<Stream>, origin: Origin) -> Self {
        let users = Mutex::new(Users::only(stream));
        let buffer = Arc::new(Buffer { address, home: stream.clone(), users, origin });
        Self { ordinal: stream.context().ordinal(), buffer }
    }

    /// A graph that is being captured clears it again at each launch.
    pub(super) fn zeros(stream: &Arc<Stream>, bytes: usize) -> Result<Self> {
        let allocation = Self::filled(stream, bytes, |new| {
            // SAFETY: it has that many bytes, and its context is current.
            unsafe { result::memset_d8_async(new.address(), 0, bytes, new.home().raw()) }
                .doing(format_args!("clearing {bytes} bytes"))
        })?;
        graph::record_clearing(stream, &allocation, bytes).map(|()| allocation)
    }

    pub(super) fn copy_of<T: Element>(stream: &Arc<Stream>, values: &[T]) -> Result<Self> {
        // SAFETY: it has just that length.
        Self::filled(stream, size_of_val(values), |new| unsafe { new.upload(values) })
    }

    /// A buffer for `stream`, all of which `fill` writes on its home stream.
    ///
    /// If the application is capturing `stream`, an allocation there would only exist while its graph runs. So
    /// the buffer is then made aside, at once.
    fn filled(
        stream: &Arc<Stream>,
        bytes: usize,
        fill: impl FnOnce(&Self) -> Result<()>,
    ) -> Result<Self> {
        retired::collect();
        let entered = stream.enter()?;
        let is_captured = stream.is_captured(&entered);
        let home = if is_captured { stream.aside() } else { stream };
        // SAFETY: the stream is live and its context current, and `fill` writes the memory before it can be read.
        let address = unsafe {
            match home.context().has_async_alloc() {
                true => result::malloc_async(home.raw(), bytes.max(1)),
                false => result::malloc_sync(bytes.max(1)),
            }
        };
        let address = address.doing(format_args!("allocating {bytes} bytes"))?;
        let allocation = Self::new(address, home, Origin::Own);
        fill(&allocation)?;
        if is_captured {
            home.synchronize()?;
            *allocation.users() = Users::only(stream);
            // Only the graph uses a buffer that a call from C makes, and it keeps that until it has finished.
            if stream.is_lent() {
                allocation.users().done = Some(home.mark()?);
            }
        }
        Ok(allocation)
    }

    /// Lets a buffer that only its home stream uses be dropped after the current call, when a stream that was
    /// lent may be gone.
    pub(super) fn outlive_the_call(&self) -> Result<()> {
        if self.home().is_lent() {
            self.users().done = Some(self.home().mark()?);
        }
        Ok(())
    }

    pub(super) fn address(&self) -> u64 {
        self.buffer.address
    }

    pub(super) fn home(&self) -> &Arc<Stream> {
        &self.buffer.home
    }

    pub(super) fn origin(&self) -> Origin {
        self.buffer.origin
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
        self.on_writer(true, |stream| {
            // SAFETY: `source` is no longer than the buffer, and the copy is waited for while it is still borrowed.
            unsafe { result::memcpy_htod_async(self.address(), source, stream.raw()) }
                .doing("uploading")?;
            stream.synchronize()
        })
    }

    /// Copies out the elements from number `start`, once they have been written.
    ///
    /// # Safety
    /// The buffer must hold that many of type `T`.
    pub(super) unsafe fn download<T: Element>(&self, start: usize, target: &mut [T]) -> Result<()> {
        graph::refuse_in_capture("download a result")?;
        let address = self.address() + (start * size_of::<T>()) as u64;
        let (aside, bytes) = (self.home().aside(), size_of_val(target));
        let _entered = aside.enter()?;
        let (mailbox, target) = (aside.mailbox.open(aside.context(), bytes), target.as_mut_ptr());
        // SAFETY: the buffer has the range, the target has room for it, and the copy is waited for while both are held.
        self.on_writer(false, |stream| unsafe {
            match mailbox {
                Some(mailbox) => mailbox.download(stream, address, target.cast()),
                None => stream.download(address, target.cast(), bytes),
            }
        })
    }

    /// Runs `copy` on the stream that last wrote the buffer, with that stream's context current.
    fn on_writer(
        &self,
        uploads: bool,
        copy: impl FnOnce(&Arc<Stream>) -> Result<()>,
    ) -> Result<()> {
        let stream = self.users().writer.clone();
        let _entered =
            stream.enter_to(if uploads { "upload to an array" } else { "download a result" })?;
        self.users().admit(&stream, uploads)?;
        copy(&stream)
    }
}

impl Buffer {
    /// Frees it after all the work that uses it. An error of kind `Capture` means that it is to be tried later.
    fn free(&mut self) -> Result<()> {
        let users = self.users.get_mut().unwrap_or_else(PoisonError::into_inner);
        let stream = if users.done.is_some() { self.home.aside() } else { &self.home };
        let _entered = stream.enter_to("free memory")?;
        match &users.done {
            Some(done) => stream.as_cudarc().wait(done).doing("freeing memory")?,
            None => users.admit(stream, true)?,
        }
        if stream.context().has_async_alloc() {
            // SAFETY: the stream has waited for all users, and the address is not used again.
            return unsafe { result::free_async(self.address, stream.raw()) }
                .doing("freeing memory");
        }
        stream.synchronize()?;
        // SAFETY: all users have finished, and the address is not used again.
        unsafe { result::free_sync(self.address) }.doing("freeing memory")
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        // Any other failure means that the context is lost, and its memory with it.
        if self.origin == Origin::Own
            && self.free().is_err_and(|why| why.kind() == ErrorKind::Capture)
        {
            let users = std::mem::replace(&mut self.users, Mutex::new(Users::only(&self.home)));
            retired::add(Box::new(Self { home: self.home.clone(), users, ..*self }));
        }
    }
}

impl fmt::Debug for Allocation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "memory at {:#x} on device {}", self.address(), self.ordinal)
    }
}

/// Calls `enqueue`, which queues work on `stream`, once the stream has been made to wait for all
/// conflicting work on these buffers. A graph that is being captured does that when it is launched.
/// One that the application is capturing keeps the buffers.
pub(super) fn in_order(
    stream: &Arc<Stream>,
    reads: &[&Allocation],
    writes: &[&Allocation],
    enqueue: impl FnOnce() -> Result<()>,
) -> Result<()> {
    let entered = stream.enter()?;
    if graph::record_buffers(stream, reads, writes)? {
        return enqueue();
    }
    // The locks are held until the work is queued, since another thread may have another part of
    // the same buffer. Taking them in order of address rules out deadlock.
    let mut buffers: Vec<_> = reads.iter().chain(writes).collect();
    buffers.sort_unstable_by_key(|buffer| buffer.identity());
    buffers.dedup_by_key(|buffer| buffer.identity());
    if let Some(graph) = stream.graph(&entered)? {
        let mut ours = buffers.iter().filter(|buffer| buffer.origin() == Origin::Own);
        ours.try_for_each(|&&buffer| graph.keep(buffer.clone()))?;
    }
    let mut locks = Vec::with_capacity(buffers.len());
    for buffer in buffers {
        let mut users = buffer.users();
        let is_written = writes.iter().any(|written| written.identity() == buffer.identity());
        users.admit(stream, is_written)?;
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
        // SAFETY: the slice is as long as the buffer, as the trait requires.
        unsafe { buffer.download(0, target) }
    }

    unsafe fn upload<T: Element>(buffer: &mut Allocation, source: &[T]) -> Result<()> {
        graph::refuse_in_capture("upload to an array")?;
        // SAFETY: `Memory::upload` is only given a source that is as long as the buffer.
        unsafe { buffer.upload(source) }
    }
}
