//! A stream, which the application may be capturing into a graph of its own at any time.

use std::any::Any;
use std::sync::Arc;

use cudarc::driver::result::stream::{self as raw, StreamKind};
use cudarc::driver::sys::{self, CUgraph, CUresult, CUstream, CUstreamCaptureStatus};
use cudarc::driver::{CudaContext, CudaEvent, CudaStream, DriverError};

use super::context::{Entered, InContext};
use super::driver::{Doing, Driver};
use super::mailbox::Mailbox;
use super::retired;
use crate::error::{Result, ensure};

pub(super) struct Stream {
    shared: InContext<Arc<CudaStream>>,
    owner: Owner,
    /// Only that of a private stream is used, by all that have it aside.
    pub(super) mailbox: Mailbox,
}

/// Who ends a stream.
enum Owner {
    /// cudarc, once nothing refers to it. It has a private stream [`aside`](Stream::aside).
    Cudarc(Arc<Stream>),
    /// A caller from another language, at any time after the call that used it.
    #[cfg(feature = "bindings")]
    Caller(Arc<Stream>),
    /// This value. The application never sees it.
    Private,
}

impl Stream {
    pub(super) fn shared(stream: Arc<CudaStream>, aside: &Arc<Self>) -> Arc<Self> {
        Self::new(stream, Owner::Cudarc(aside.clone()))
    }

    /// # Safety
    /// `stream` must be of the context of `aside`, and live during each call that is given it.
    #[cfg(feature = "bindings")]
    pub(super) unsafe fn lent(stream: CUstream, aside: &Arc<Self>) -> Arc<Self> {
        // SAFETY: cudarc does not touch a borrowed stream when it is dropped, and the caller vouches for the rest.
        let stream = unsafe { aside.context().wrap_borrowed_stream(stream) };
        Self::new(stream, Owner::Caller(aside.clone()))
    }

    /// A new stream that cudarc does not count, so that its tracking of the application's buffers is unchanged.
    pub(super) fn private(context: &Arc<CudaContext>) -> Result<Arc<Self>> {
        let _entered = Entered::new(context).doing("creating a stream")?;
        let stream = raw::create(StreamKind::NonBlocking).doing("creating a stream")?;
        // SAFETY: the stream is of this context, and lives until this value is dropped.
        Ok(Self::new(unsafe { context.wrap_borrowed_stream(stream) }, Owner::Private))
    }

    fn new(stream: Arc<CudaStream>, owner: Owner) -> Arc<Self> {
        Arc::new(Self {
            shared: InContext::new(&stream.context().clone(), stream),
            owner,
            mailbox: Mailbox::default(),
        })
    }

    pub(super) fn as_cudarc(&self) -> &Arc<CudaStream> {
        &self.shared
    }

    pub(super) fn raw(&self) -> CUstream {
        self.shared.cu_stream()
    }

    pub(super) fn context(&self) -> &Arc<CudaContext> {
        self.shared.context()
    }

    /// Whether both stand for one stream of cudarc's.
    pub(super) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.shared, &other.shared)
    }

    /// Whether it may be gone once the current call has returned.
    pub(super) fn is_lent(&self) -> bool {
        !matches!(self.owner, Owner::Cudarc(_) | Owner::Private)
    }

    /// A stream of the same context that is never captured, for the work that must not go into a graph.
    pub(super) fn aside(self: &Arc<Self>) -> &Arc<Self> {
        match &self.owner {
            Owner::Cudarc(aside) => aside,
            #[cfg(feature = "bindings")]
            Owner::Caller(aside) => aside,
            Owner::Private => self,
        }
    }

    pub(super) fn enter(&self) -> Result<Entered> {
        Entered::new(self.context()).doing("making the context current")
    }

    /// Whether a capture of the application's keeps work from running on it now. That is also so of the legacy
    /// default stream while any blocking stream is being captured.
    pub(super) fn is_captured(&self, _: &Entered) -> bool {
        // SAFETY: the stream is live, and its context is current.
        match unsafe { raw::is_capturing(self.raw()) } {
            Ok(status) => status != CUstreamCaptureStatus::CU_STREAM_CAPTURE_STATUS_NONE,
            Err(DriverError(code)) => code == CUresult::CUDA_ERROR_STREAM_CAPTURE_IMPLICIT,
        }
    }

    /// Enters its context, unless a capture rules out `action`. Trying that would spoil the capture.
    pub(super) fn enter_to(&self, action: &str) -> Result<Entered> {
        let entered = self.enter()?;
        ensure!(
            !self.is_captured(&entered),
            Capture,
            "CUDA: cannot {action} while the application is capturing the stream"
        );
        Ok(entered)
    }

    /// The graph that the application is capturing it into.
    pub(super) fn graph(&self, entered: &Entered) -> Result<Option<ForeignGraph>> {
        if !self.is_captured(entered) {
            return Ok(None);
        }
        // SAFETY: the stream is live, and its context is current.
        let graph = unsafe { Driver::get()?.graph_of(self.raw()) };
        Ok(graph.doing("joining the application's capture")?.map(ForeignGraph))
    }

    pub(super) fn synchronize(&self) -> Result<()> {
        let _entered = self.enter_to("wait for a stream's work")?;
        // SAFETY: the stream is live, and its context is current.
        unsafe { raw::synchronize(self.raw()) }.doing("waiting for the stream")
    }

    /// Copies bytes from the device to the host after its work so far, and waits for that.
    ///
    /// # Safety
    /// Both places must have the bytes, and its context must be current.
    pub(super) unsafe fn download(&self, from: u64, target: *mut u8, bytes: usize) -> Result<()> {
        // SAFETY: both places have the bytes, and the copy ends before this returns.
        let copy = unsafe { sys::cuMemcpyDtoHAsync_v2(target.cast(), from, bytes, self.raw()) };
        copy.result().doing("downloading")?;
        self.synchronize()
    }

    /// Makes its later work wait for the work that `other` has been given.
    pub(super) fn join(&self, other: &Self) -> Result<()> {
        let entered = self.enter()?;
        let is_one_graph = || matches!([self, other].map(|stream| stream.graph(&entered)), [Ok(a), Ok(b)] if a == b);
        if (self.is_captured(&entered) || other.is_captured(&entered)) && !is_one_graph() {
            // No event can cross the edge of a capture, so the host waits, or else this is refused.
            return other.synchronize();
        }
        self.shared.join(&other.shared).doing("waiting for another stream")
    }

    /// An event that follows the work that it has been given.
    pub(super) fn mark(&self) -> Result<InContext<CudaEvent>> {
        let _entered = self.enter()?;
        let event = self.shared.record_event(None).doing("recording an event")?;
        Ok(InContext::new(self.context(), event))
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        if let Owner::Private = self.owner {
            let _entered = self.enter();
            // SAFETY: it is not used again, and the driver lets its work finish.
            let _ = unsafe { raw::destroy(self.raw()) };
        }
    }
}

/// A graph of the application's that is still being captured.
#[derive(PartialEq)]
pub(super) struct ForeignGraph(CUgraph);

impl ForeignGraph {
    /// Keeps `value` until the graph and all its copies and instances have been destroyed, and have finished.
    pub(super) fn keep(&self, value: impl Any + Send) -> Result<()> {
        // SAFETY: a graph lives until its capture has ended.
        unsafe { retired::after_graph(self.0, Box::new(value)) }
            .doing("joining the application's capture")
    }
}
