//! Capturing calls in a CUDA graph.
//!
//! The launches of a capturing thread go to a private stream. The executor's own stream is never in
//! capture, so it still allocates and frees, and other threads can go on using it.
//!
//! The application may also capture the executor's stream itself. The functions that a launch calls here see to
//! both kinds of graph.

use std::any::Any;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use cudarc::driver::result;
use cudarc::driver::sys::{CUgraphExec, CUgraphInstantiate_flags, CUstream, CUstreamCaptureMode};

use super::Cuda;
use super::context::Entered;
use super::driver::Doing;
use super::memory::{self, Allocation, Origin};
use super::stream::Stream;
use crate::error::{Error, Result, ensure, error};

/// A `Graph` holds the calls that [`Cuda::capture`] recorded, so that they can be queued again at the cost of one launch.
/// That method has an example.
///
/// It keeps alive the arrays that they use, and works on whatever those hold when it is launched.
pub struct Graph {
    stream: Arc<Stream>,
    graph: Mutex<CUgraphExec>,
    used: Used,
}

// SAFETY: a graph may be used from any thread, and the mutex lets one use it at a time.
unsafe impl Send for Graph {}
// SAFETY: the mutex lets one thread at a time use the graph.
unsafe impl Sync for Graph {}

#[derive(Default)]
struct Used {
    /// By their identity, and whether each is written.
    buffers: BTreeMap<usize, (Allocation, bool)>,
    /// Kernels, and cuBLAS's handle.
    code: Vec<Arc<dyn Any + Send + Sync>>,
}

struct Recording {
    real: Arc<Stream>,
    private: Arc<Stream>,
    used: Used,
}

thread_local! {
    static RECORDING: RefCell<Option<Recording>> = const { RefCell::new(None) };
}

fn is_recording() -> bool {
    RECORDING.try_with(|recording| recording.borrow().is_some()).unwrap_or(false)
}

/// Whether work for `stream` now goes into a graph, be that ours or the application's.
pub(super) fn is_capturing(stream: &Stream) -> Result<bool> {
    Ok(is_recording() || stream.is_captured(&stream.enter()?))
}

/// Fails within [`Cuda::capture`].
pub(super) fn refuse_in_capture(action: &str) -> Result<()> {
    ensure!(!is_recording(), Capture, "CUDA: cannot {action} while a graph is being captured");
    Ok(())
}

/// Calls `edit` if this thread is capturing `stream`.
fn with_recording<R>(stream: &Arc<Stream>, edit: impl FnOnce(&mut Recording) -> R) -> Option<R> {
    let own = |recording: &RefCell<Option<Recording>>| {
        recording.borrow_mut().as_mut().filter(|recording| recording.real.is(stream)).map(edit)
    };
    RECORDING.try_with(own).ok().flatten()
}

/// Where to launch `code` that is meant for `stream`. Any graph that the launch goes into keeps the code.
pub(super) fn stream_for(
    stream: &Arc<Stream>,
    code: &Arc<impl Any + Send + Sync>,
    entered: &Entered,
) -> Result<CUstream> {
    let private = with_recording(stream, |recording| {
        recording.used.code.push(code.clone());
        recording.private.raw()
    });
    if private.is_none()
        && let Some(graph) = stream.graph(entered)?
    {
        graph.keep(code.clone())?;
    }
    Ok(private.unwrap_or(stream.raw()))
}

/// Notes the buffers of a launch on `stream`, and returns whether it goes into a graph of ours.
pub(super) fn record_buffers(
    stream: &Arc<Stream>,
    reads: &[&Allocation],
    writes: &[&Allocation],
) -> Result<bool> {
    let recorded = with_recording(stream, |recording| {
        for (&buffer, is_written) in
            reads.iter().map(|x| (x, false)).chain(writes.iter().map(|x| (x, true)))
        {
            ensure!(
                buffer.origin() != Origin::Lent,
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

/// Has any graph that is being captured keep a new buffer of `bytes`, and clear it at each launch.
pub(super) fn record_clearing(
    stream: &Arc<Stream>,
    buffer: &Allocation,
    bytes: usize,
) -> Result<()> {
    let private = with_recording(stream, |recording| recording.private.raw());
    if bytes == 0 || private.is_none() && !stream.is_captured(&stream.enter()?) {
        return Ok(());
    }
    memory::in_order(stream, &[], &[buffer], || {
        // SAFETY: the buffer has that many bytes, and the graph keeps it.
        unsafe {
            result::memset_d8_async(buffer.address(), 0, bytes, private.unwrap_or(stream.raw()))
        }
        .doing("capturing a graph")
    })
}

/// A capture that ends when it is dropped, be that by an error or a panic.
struct Capture;

impl Capture {
    fn begin(real: &Arc<Stream>) -> Result<Self> {
        refuse_in_capture("begin another capture")?;
        let (private, _entered) = (Stream::private(real.context())?, real.enter()?);
        // The relaxed mode lets the caller's closure allocate on the way.
        let mode = CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED;
        // SAFETY: the stream is live, and its context is current.
        unsafe { result::stream::begin_capture(private.raw(), mode) }.doing("capturing a graph")?;
        RECORDING.set(Some(Recording { real: real.clone(), private, used: Used::default() }));
        Ok(Self)
    }

    fn end(&self) -> Result<Graph> {
        let nothing = || error!(Capture, "CUDA: the capture gave no graph");
        let Recording { real, private, used } = RECORDING.take().ok_or_else(nothing)?;
        let _entered = private.enter()?;
        // SAFETY: the stream is being captured, and an instance does not need the graph that it was made from.
        let instance = unsafe {
            result::stream::end_capture(private.raw()).and_then(|graph| {
                let instance = result::graph::instantiate(graph, CUgraphInstantiate_flags(0));
                let _ = result::graph::destroy(graph);
                instance
            })
        };
        Ok(Graph { stream: real, graph: Mutex::new(instance.doing("capturing a graph")?), used })
    }
}

impl Drop for Capture {
    fn drop(&mut self) {
        drop(self.end());
    }
}

impl Cuda {
    /// Records the operations that `calls` gives to this executor from this thread, and runs none of them.
    ///
    /// Their numbers, such as alpha, are fixed in the graph. An array that `calls` makes with `zeros` is
    /// cleared at each launch, and a [`Status`](crate::Status) that it keeps tells of the latest launch.
    ///
    /// # Errors
    /// It returns any error of `calls`. Within that closure, these fail with [`Capture`](crate::ErrorKind::Capture): reading
    /// a result or a status, uploading to an existing array, using another stream or a [`Borrowed`](crate::Borrowed) buffer,
    /// and capturing or launching a graph.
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
    /// Queues the recorded calls on the stream that captured them. It fails with [`Capture`](crate::ErrorKind::Capture)
    /// while a graph is being captured, and with [`Cuda`](crate::ErrorKind::Cuda) if the driver refuses the launch.
    pub fn launch(&self) -> Result<()> {
        refuse_in_capture("launch a graph")?;
        let _entered = self.stream.enter_to("launch a graph")?;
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
            // SAFETY: the graph is locked, and it keeps its buffers and its code.
            unsafe { result::graph::launch(*graph, self.stream.raw()) }.doing("launching a graph")
        })
    }
}

impl Drop for Graph {
    fn drop(&mut self) {
        let _entered = self.stream.enter();
        let graph = *self.graph.get_mut().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: it is not used again, and the driver lets queued launches finish.
        let _ = unsafe { result::graph::exec_destroy(graph) };
    }
}

impl fmt::Debug for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Graph({} calls on {} buffers)", self.used.code.len(), self.used.buffers.len())
    }
}
