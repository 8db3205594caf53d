//! Capturing calls in a CUDA graph.
//!
//! The launches of a capturing thread go to a private stream. The executor's own stream is never in
//! capture, so it still allocates and frees, and other threads can go on using it.

use std::any::Any;
use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use cudarc::driver::sys::{CUgraphInstantiate_flags, CUstreamCaptureMode};
use cudarc::driver::{CudaGraph, CudaStream, result};

use super::Cuda;
use super::driver::Doing;
use super::memory::{self, Allocation, Origin};
use crate::error::{Error, Result, ensure, error};

/// Calls that [`Cuda::capture`] recorded, to be queued again at the cost of one launch.
///
/// It keeps alive the arrays that they use, and works on whatever those hold when it is launched.
pub struct Graph {
    stream: Arc<CudaStream>,
    graph: Mutex<CudaGraph>,
    used: Used,
}

// SAFETY: a graph may be used from any thread, and the mutex lets one use it at a time.
unsafe impl Send for Graph {}
// SAFETY: as for `Send`.
unsafe impl Sync for Graph {}

#[derive(Default)]
struct Used {
    /// By their identity, and whether each is written.
    buffers: BTreeMap<usize, (Allocation, bool)>,
    /// Kernels, and cuBLAS's handle.
    code: Vec<Arc<dyn Any + Send + Sync>>,
}

struct Recording {
    real: Arc<CudaStream>,
    private: Arc<CudaStream>,
    used: Used,
}

thread_local! {
    static RECORDING: RefCell<Option<Recording>> = const { RefCell::new(None) };
}

type Deferred = Box<dyn FnOnce() + Send>;

/// The captures under way on all threads, and what waits for them to end.
fn captures() -> MutexGuard<'static, (usize, Vec<Deferred>)> {
    static CAPTURES: Mutex<(usize, Vec<Deferred>)> = Mutex::new((0, Vec::new()));
    CAPTURES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs clean-up that waits for the whole device, which would spoil any capture under way.
pub(super) fn after_captures(clean_up: impl FnOnce() + Send + 'static) {
    match &mut *captures() {
        (0, _) => clean_up(),
        (_, waiting) => waiting.push(Box::new(clean_up)),
    }
}

pub(super) fn is_capturing() -> bool {
    RECORDING.try_with(|recording| recording.borrow().is_some()).unwrap_or(false)
}

pub(super) fn refuse_in_capture(action: &str) -> Result<()> {
    ensure!(!is_capturing(), Capture, "CUDA: cannot {action} while a graph is being captured");
    Ok(())
}

/// Calls `edit` if this thread is capturing `stream`.
fn with_recording<R>(
    stream: &Arc<CudaStream>,
    edit: impl FnOnce(&mut Recording) -> R,
) -> Option<R> {
    let own = |recording: &RefCell<Option<Recording>>| {
        recording
            .borrow_mut()
            .as_mut()
            .filter(|recording| Arc::ptr_eq(&recording.real, stream))
            .map(edit)
    };
    RECORDING.try_with(own).ok().flatten()
}

/// Where to launch `code` that is meant for `stream`.
pub(super) fn stream_for<'a>(
    stream: &'a Arc<CudaStream>,
    code: &Arc<impl Any + Send + Sync>,
) -> Cow<'a, Arc<CudaStream>> {
    let private = with_recording(stream, |recording| {
        recording.used.code.push(code.clone());
        recording.private.clone()
    });
    private.map_or(Cow::Borrowed(stream), Cow::Owned)
}

/// Notes the buffers of a launch on `stream`, and returns whether it goes into a graph.
pub(super) fn record_buffers(
    stream: &Arc<CudaStream>,
    reads: &[&Allocation],
    writes: &[&Allocation],
) -> Result<bool> {
    let recorded = with_recording(stream, |recording| {
        for (&buffer, is_written) in
            reads.iter().map(|x| (x, false)).chain(writes.iter().map(|x| (x, true)))
        {
            ensure!(
                !matches!(buffer.origin(), Origin::Lent),
                Capture,
                "CUDA: a graph could outlive a borrowed buffer; vouch for it with `View::from_raw` instead"
            );
            recording.used.buffers.entry(buffer.identity()).or_insert((buffer.clone(), false)).1 |=
                is_written;
        }
        Ok(true)
    });
    recorded.unwrap_or_else(|| refuse_in_capture("use another stream").map(|()| false))
}

/// Has any graph that is being captured clear a new buffer of `bytes`.
pub(super) fn record_clearing(
    stream: &Arc<CudaStream>,
    buffer: &Allocation,
    bytes: usize,
) -> Result<()> {
    let Some(private) =
        with_recording(stream, |recording| recording.private.clone()).filter(|_| bytes > 0)
    else {
        return Ok(());
    };
    record_buffers(stream, &[], &[buffer])?;
    // SAFETY: the buffer has that many bytes, and the graph keeps it.
    unsafe { result::memset_d8_async(buffer.address(), 0, bytes, private.cu_stream()) }
        .doing("capturing a graph")
}

/// A capture that ends when it is dropped, be that by an error or a panic.
struct Capture;

impl Capture {
    fn begin(real: &Arc<CudaStream>) -> Result<Self> {
        refuse_in_capture("begin another capture")?;
        let private = real.context().new_stream().doing("creating a stream")?;
        captures().0 += 1;
        let capture = Self;
        // The relaxed mode lets this thread compile and allocate on the way.
        private
            .begin_capture(CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED)
            .doing("capturing a graph")?;
        RECORDING.set(Some(Recording { real: real.clone(), private, used: Used::default() }));
        Ok(capture)
    }

    fn end(&self) -> Result<Graph> {
        let nothing = || error!(Capture, "CUDA: the capture gave no graph");
        let Recording { real, private, used } = RECORDING.take().ok_or_else(nothing)?;
        let graph = private.end_capture(CUgraphInstantiate_flags(0)).doing("capturing a graph")?;
        Ok(Graph { stream: real, graph: Mutex::new(graph.ok_or_else(nothing)?), used })
    }
}

impl Drop for Capture {
    fn drop(&mut self) {
        drop(self.end());
        let (under_way, waiting) = &mut *captures();
        *under_way -= 1;
        if *under_way == 0 {
            waiting.drain(..).for_each(|clean_up| clean_up());
        }
    }
}

impl Cuda {
    /// Records the operations that `calls` gives to this executor from this thread, and runs none of them.
    ///
    /// Their numbers, such as alpha, are fixed in the graph. An array that `calls` makes with `zeros` is
    /// cleared at each launch, and a [`Status`](crate::Status) that it keeps tells of the latest launch.
    ///
    /// # Errors
    /// The error of `calls`. Within it, these fail with [`Capture`](crate::ErrorKind::Capture): reading a
    /// result or a status, uploading to an existing array, using another stream or a
    /// [`Borrowed`](crate::Borrowed) buffer, and capturing or launching a graph.
    ///
    /// # Example
    /// ```no_run
    /// use teamblas::{Array, Cuda, gemv, scale};
    ///
    /// let gpu = Cuda::new(0)?;
    /// let a = Array::from_slice(&gpu, &[1.0; 400], (100, [2, 2]))?;
    /// let (mut x, mut y) = (Array::zeros(&gpu, (100, [2]))?, Array::zeros(&gpu, (100, [2]))?);
    /// let step = gpu.capture(|| {
    ///     gemv(&gpu, 1.0, a.view(), x.view(), 1.0, y.view_mut())?;
    ///     scale(&gpu, 0.5, y.view_mut())
    /// })?;
    /// x.copy_from_slice(&[1.0; 200])?;
    /// step.launch()?;
    /// step.launch()?;
    /// assert_eq!(y.to_vec()?, [1.5; 200]);
    /// # Ok::<(), teamblas::Error>(())
    /// ```
    pub fn capture<E: From<Error>>(
        &self,
        calls: impl FnOnce() -> Result<(), E>,
    ) -> Result<Graph, E> {
        let capture = Capture::begin(&self.0.stream)?;
        calls()?;
        Ok(capture.end()?)
    }
}

impl Graph {
    /// Queues the recorded calls on the stream that captured them.
    pub fn launch(&self) -> Result<()> {
        refuse_in_capture("launch a graph")?;
        let those = |written: bool| {
            Vec::from_iter(
                self.used
                    .buffers
                    .values()
                    .filter(|(_, own)| *own == written)
                    .map(|(buffer, _)| buffer),
            )
        };
        let graph = self.graph.lock().unwrap_or_else(PoisonError::into_inner);
        memory::in_order(&self.stream, &those(false), &those(true), || {
            self.stream.context().bind_to_thread().doing("launching a graph")?;
            // SAFETY: the graph is locked, and it keeps its buffers and its code.
            unsafe { result::graph::launch(graph.cu_graph_exec(), self.stream.cu_stream()) }
                .doing("launching a graph")
        })
    }
}

impl fmt::Debug for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Graph({} calls on {} buffers)", self.used.code.len(), self.used.buffers.len())
    }
}
