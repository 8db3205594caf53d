//! The CUDA backend: kernels from `kernels-cuda/`, specialised through NVRTC and cached.

mod chain;
mod compiler;
mod context;
mod cublas;
mod disk_cache;
mod driver;
mod gemm;
#[cfg(test)]
mod generated_tests;
mod graph;
mod kernel;
mod launch;
mod library;
mod mailbox;
mod memory;
mod nvrtc;
mod packer;
mod pinned;
mod retired;
mod routines;
mod signature;
mod source;
mod stream;
mod team;
mod whole;

use std::fmt;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

pub use chain::CudaUsage;
pub(crate) use context::InContext;
use cudarc::driver::{CudaContext, CudaStream};
pub use graph::Graph;
pub use memory::Device;
pub(crate) use pinned::Relay;
pub(super) use routines::Codes;
pub(crate) use team::{PASS_ENTRIES, PASSES, TeamLaunch};

use self::compiler::Compiler;
use self::context::Entered;
use self::driver::{Card, Doing, Driver};
use self::kernel::{Cache, Kernels};
use self::memory::{Allocation, Origin};
use self::stream::Stream;
use super::{Executor, Lists, Packer, Site, Status};
use crate::argument::{AnyView, Argument};
use crate::descriptor::{Bound, Gemm, GemmCall, Job, Mix};
use crate::error::{Result, ensure, error};
use crate::ir::ChainGraph;
use crate::scalar::{Element, with_scalar};
use crate::sealed::Sealed;

/// `Cuda` is the executor for one *stream* of one NVIDIA GPU, which is a queue of work that runs in order.
///
/// Operations are queued on the stream and return at once; their data stays on the device. The
/// first use of a shape compiles its kernel. Clones share the stream. Calls work from any thread, and leave
/// the thread's current CUDA context as they found it, except that opening device 0 gives a thread that has none
/// that device's.
///
/// ```no_run
/// use teamblas::{Array, Cuda, gemm};
///
/// let gpu = Cuda::new(0)?;
/// let a = Array::from_slice(&gpu, &[1.0; 900], (100, [3, 3]))?; // upload
/// let mut c = Array::zeros(&gpu, (100, [3, 3]))?;
/// gemm(&gpu, 1.0, a.view(), a.view(), 0.0, c.view_mut())?; // queued
/// assert_eq!(c.to_vec()?, [3.0; 900]); // waits, and downloads
/// # Ok::<(), teamblas::Error>(())
/// ```
#[derive(Clone)]
pub struct Cuda(Arc<Queue>);

/// What belongs to one stream.
struct Queue {
    gpu: Arc<Gpu>,
    stream: Arc<Stream>,
    cublas: Arc<Cublas>,
    spare_codes: routines::Spare,
    spare_flags: whole::Spare,
    /// The owner of all views of raw addresses.
    raw: Allocation,
}

/// A handle that is made when it is first wanted, or `None` if cuBLAS does not load.
type Cublas = OnceLock<Option<Arc<cublas::Handle>>>;

impl Drop for Queue {
    fn drop(&mut self) {
        retired::collect();
    }
}

/// What the streams of one [`Cuda::new`] share.
struct Gpu {
    name: String,
    card: Card,
    may_use_cublas: bool,
    /// The private stream that they all have aside.
    aside: Arc<Stream>,
    kernels: Kernels,
    gemm_plans: Cache<Gemm, gemm::CudaGemmPlan>,
    job_plans: Cache<routines::Shape, routines::RoutinePlan>,
    team_kernels: Cache<team::Wrapper, Arc<launch::Kernel>>,
}

impl Gpu {
    fn new(context: &Arc<CudaContext>, options: CudaOptions) -> Result<Arc<Self>> {
        let driver = Driver::get()?;
        let card = Card::of(context)?;
        let compiler = Compiler::for_driver(card.architecture, driver.version)?;
        let (card, aside) = (card.compiled_for(compiler.architecture()), Stream::private(context)?);
        Ok(Arc::new(Self {
            name: context.name().doing("reading the device's name")?,
            card,
            may_use_cublas: options.cublas,
            kernels: Kernels::new(aside.clone(), card, compiler, options.cache_dir),
            aside,
            gemm_plans: Cache::new(),
            job_plans: Cache::new(),
            team_kernels: Cache::new(),
        }))
    }
}

/// `CudaOptions` holds the settings for [`Cuda::with_options`] and [`Cuda::on_stream`].
///
/// ```no_run
/// # use teamblas::*;
/// let gpu = Cuda::with_options(0, CudaOptions::default().cache_dir(None).cublas(false))?;
/// assert_eq!(Array::<f64, _, _>::zeros(&gpu, (2, [3]))?.to_vec()?, [0.0; 6]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct CudaOptions {
    cache_dir: Option<PathBuf>,
    cublas: bool,
}

impl Default for CudaOptions {
    fn default() -> Self {
        let chosen = std::env::var_os("TEAMBLAS_CACHE_DIR").map(PathBuf::from);
        let cache_dir = chosen.or_else(|| Some(dirs::cache_dir()?.join("teamblas")));
        Self { cache_dir: cache_dir.filter(|dir| !dir.as_os_str().is_empty()), cublas: true }
    }
}

impl CudaOptions {
    /// Sets the folder that keeps compiled kernels between runs. With `None`, none are kept.
    ///
    /// The default is `$TEAMBLAS_CACHE_DIR` (none if that is empty), or else `teamblas` in the
    /// user's cache folder. Its files are run on the GPU, so only trusted users may write to it.
    pub fn cache_dir(self, cache_dir: Option<PathBuf>) -> Self {
        Self { cache_dir, ..self }
    }

    /// Sets whether items too large for shared memory may go to cuBLAS where it loads, as they do by default. Otherwise they
    /// take this crate's tiled kernel.
    pub fn cublas(self, cublas: bool) -> Self {
        Self { cublas, ..self }
    }
}

impl Cuda {
    /// Opens a new stream on device number `ordinal`, counted from 0.
    ///
    /// # Errors
    /// It fails with [`NoDriver`](crate::ErrorKind::NoDriver), [`NoDevice`](crate::ErrorKind::NoDevice) or
    /// [`NoNvrtc`](crate::ErrorKind::NoNvrtc) if the driver, the device or CUDA's run-time compiler NVRTC is missing, or if
    /// the versions of the driver and NVRTC do not suit. The message gives the cure. Nothing falls back to the CPU.
    ///
    /// NVRTC is taken from `$TEAMBLAS_NVRTC` if that is set, and otherwise from the loader's path. The variable
    /// names the library, its folder, or an environment of Python or conda that it is installed in.
    pub fn new(ordinal: usize) -> Result<Self> {
        Self::with_options(ordinal, CudaOptions::default())
    }

    /// Returns the number of devices that this process can see. It fails with [`NoDriver`](crate::ErrorKind::NoDriver) if
    /// there is no CUDA driver.
    pub fn device_count() -> Result<usize> {
        driver::device_count()
    }

    /// Opens a new stream with other settings than the default, and fails as [`new`](Self::new) does. [`CudaOptions`] has an
    /// example.
    pub fn with_options(ordinal: usize, options: CudaOptions) -> Result<Self> {
        let context = context::open(ordinal)?;
        // If this fails it closes the context, which cudarc does by making it current.
        let context = InContext::new(&context.clone(), context);
        Self::on_new_stream(Gpu::new(&context, options)?)
    }

    /// Makes an executor that queues on a stream of the application's own, in its context, so that the work of both is in
    /// order. [`borrow`](Self::borrow) has an example.
    ///
    /// # Errors
    /// It fails as [`new`](Self::new) does, and with [`Argument`](crate::ErrorKind::Argument) for the per-thread default
    /// stream, which is not one stream.
    pub fn on_stream(stream: &Arc<CudaStream>, options: CudaOptions) -> Result<Self> {
        let gpu = Gpu::new(stream.context(), options)?;
        Self::from_parts(Stream::shared(stream.clone(), &gpu.aside), gpu, Arc::default())
    }

    /// Returns the stream that this executor queues on, for the application's own kernels and events. If [`new`](Self::new)
    /// made it, cudarc's event tracking is off in its context, so keep that context's buffers to one stream.
    pub fn stream(&self) -> &Arc<CudaStream> {
        self.0.stream.as_cudarc()
    }

    /// An executor that takes this one's place, with its kernels and its cuBLAS handle, on a caller's stream.
    ///
    /// # Safety
    /// `stream` must be of this executor's context, and live during each operation. It may be gone by the time that
    /// the executor is dropped, so no array or status may outlast the operation that it was made for.
    #[cfg(feature = "bindings")]
    pub(crate) unsafe fn moved_to(&self, stream: cudarc::driver::sys::CUstream) -> Result<Self> {
        let Queue { gpu, stream: now, cublas, .. } = &*self.0;
        if now.is_lent() && now.raw() == stream {
            return Ok(self.clone());
        }
        // SAFETY: the stream is of this context, and is live during each operation of the new executor.
        Self::from_parts(unsafe { Stream::lent(stream, &gpu.aside) }, gpu.clone(), cublas.clone())
    }

    /// It is the same for executors that share their kernels, for as long as any of them lives.
    #[cfg(feature = "capi")]
    pub(crate) fn kernels_id(&self) -> usize {
        Arc::as_ptr(&self.0.gpu).addr()
    }

    /// Zeros that may be freed when the stream is gone.
    #[cfg(feature = "capi")]
    pub(crate) fn lasting_zeros<T: Element>(&self, len: usize) -> Result<Allocation> {
        self.refuse_in_any_capture("allocate memory")?;
        let zeros = self.zeros::<T>(len)?;
        zeros.outlive_the_call()?;
        // The caller may use them on any stream.
        self.synchronize().map(|()| zeros)
    }

    /// Copies between any two memories after the work so far, and waits.
    ///
    /// # Safety
    /// Each address must have so many bytes, on the host or on this device.
    #[cfg(feature = "capi")]
    pub(crate) unsafe fn copy_bytes(&self, to: usize, from: usize, bytes: usize) -> Result<()> {
        let _entered = self.0.stream.enter_to("copy memory")?;
        // SAFETY: both addresses have so many bytes, and the copy is waited for before either can go.
        let outcome = unsafe {
            cudarc::driver::sys::cuMemcpyAsync(to as u64, from as u64, bytes, self.0.stream.raw())
        };
        outcome.result().doing(format_args!("copying {bytes} bytes"))?;
        self.synchronize()
    }

    /// Makes its context current until the result is dropped, for calls to cudarc.
    pub(crate) fn enter(&self) -> Result<Entered> {
        self.0.stream.enter()
    }

    /// Fails within [`capture`](Self::capture), and while the application is capturing the stream.
    pub(crate) fn refuse_in_any_capture(&self, action: &str) -> Result<()> {
        graph::refuse_in_capture(action)?;
        self.0.stream.enter_to(action).map(drop)
    }

    /// The owner for views of a buffer that the application has lent.
    pub(crate) fn loan(&self) -> Allocation {
        Allocation::foreign(&self.0.stream, Origin::Lent)
    }

    /// Makes an executor for another stream of the same device, with the same settings and kernels.
    ///
    /// Work on different streams may overlap. An array can be used on any of them: a stream waits for whatever others must
    /// first do to it. It fails with [`Cuda`](crate::ErrorKind::Cuda) if the driver cannot make a stream.
    ///
    /// ```no_run
    /// # use teamblas::*;
    /// let first = Cuda::new(0)?;
    /// let (second, mut x) = (first.new_stream()?, Array::from_slice(&first, &[1.0, 2.0], (2, []))?);
    /// scale(&first, 2.0, x.view_mut())?;
    /// scale(&second, 3.0, x.view_mut())?; // This waits for the first stream's work on x.
    /// assert_eq!(x.to_vec()?, [6.0, 12.0]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn new_stream(&self) -> Result<Self> {
        let context = self.0.stream.context();
        if context.is_event_tracking() && !context.is_in_multi_stream_mode() {
            // cudarc records no events until there is a second stream, so the work so far must end first.
            self.0.stream.synchronize()?;
            Stream::shared(context.default_stream(), &self.0.gpu.aside).synchronize()?;
        }
        Self::on_new_stream(self.0.gpu.clone())
    }

    /// Returns the bytes of the device's memory that no process is using. It fails with [`Cuda`](crate::ErrorKind::Cuda) if
    /// the driver does.
    pub fn free_memory(&self) -> Result<usize> {
        retired::collect();
        let _entered = self.enter()?;
        let (free, _) =
            self.0.stream.context().mem_get_info().doing("asking for the free memory")?;
        Ok(free)
    }

    fn on_new_stream(gpu: Arc<Gpu>) -> Result<Self> {
        let _entered = gpu.aside.enter()?;
        // cudarc's `new_stream` may wait for the whole context, which would spoil any capture in it.
        let stream = gpu.aside.as_cudarc().fork().doing("creating a stream")?;
        Self::from_parts(Stream::shared(stream, &gpu.aside), gpu, Arc::default())
    }

    fn from_parts(stream: Arc<Stream>, gpu: Arc<Gpu>, cublas: Arc<Cublas>) -> Result<Self> {
        ensure!(
            stream.raw() != stream.context().per_thread_stream().cu_stream(),
            Argument,
            "CUDA: expected one stream, found the per-thread default stream"
        );
        Ok(Self(Arc::new(Queue {
            raw: Allocation::foreign(&stream, Origin::Raw),
            gpu,
            stream,
            cublas,
            spare_codes: routines::Spare::default(),
            spare_flags: whole::Spare::default(),
        })))
    }

    /// Queues a generated kernel, after the work that must come before it on these arguments.
    ///
    /// # Safety
    /// `words` must be the kernel's, which must stay within the arguments.
    unsafe fn launch_words<'a>(
        &self,
        kernel: &Arc<launch::Kernel>,
        blocks: usize,
        mut words: Vec<u64>,
        arguments: impl Iterator<Item = &'a Argument<'a, Device>>,
    ) -> Result<()> {
        let (mut reads, mut writes) = (Vec::new(), Vec::new());
        arguments.flat_map(Argument::owners).for_each(|(owner, written)| {
            if written { writes.push(owner) } else { reads.push(owner) }
        });
        // SAFETY: the words are the kernel's own, and it stays within the arguments, whose buffers `in_order` orders it on.
        let launch = || unsafe { kernel.launch_words(&self.0.stream, blocks, &mut words) };
        memory::in_order(&self.0.stream, &reads, &writes, launch)
    }

    fn ordinal(&self) -> usize {
        self.0.stream.context().ordinal()
    }

    fn cublas(&self) -> Option<&Arc<cublas::Handle>> {
        let Queue { gpu, stream, cublas, .. } = &*self.0;
        cublas.get_or_init(|| gpu.may_use_cublas.then(|| cublas::Handle::new(stream))?).as_ref()
    }
}

impl fmt::Display for Cuda {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "cuda (device {}, {})", self.ordinal(), self.0.gpu.name)
    }
}

impl fmt::Debug for Cuda {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Sealed for Cuda {}
impl Executor for Cuda {
    type Memory = Device;
    type GemmKernel = gemm::CudaGemmPlan;
    type ChainKernel = chain::CudaChain;
    type Mixed = routines::Mixed;

    unsafe fn run_job(&self, job: &Job, bound: &Bound<Device>) -> Result<Status> {
        // SAFETY: the job has items, and `bound` comes from live views of this device that have its layout.
        unsafe { routines::run(self, job, bound) }
    }

    fn plan_mixed(&self, mix: Mix) -> Result<routines::Mixed> {
        routines::Mixed::new(self, mix)
    }

    unsafe fn run_mixed(
        &self,
        mixed: &routines::Mixed,
        job: &Job,
        bound: &Bound<Device>,
    ) -> Result<Status> {
        // SAFETY: `bound` comes from live views of this device that hold the layouts of `mixed`.
        unsafe { mixed.run(self, job, bound) }
    }

    fn chain_compiler(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    fn compile_chain(&self, graph: &ChainGraph) -> Result<Self::ChainKernel> {
        chain::CudaChain::new(self, graph)
    }

    unsafe fn run_chain(
        &self,
        graph: &ChainGraph,
        kernel: &Self::ChainKernel,
        count: usize,
        arguments: &[Argument<Device>],
    ) -> Result<Status> {
        // SAFETY: the kernel was compiled of this graph, the arguments were checked for `count` items, and `T` is the
        // graph's scalar type.
        with_scalar!(graph.scalar, T => unsafe { kernel.run::<T>(self, graph, count, arguments) })
    }

    fn synchronize(&self) -> Result<()> {
        retired::collect();
        self.0.stream.synchronize()
    }

    fn zeros<T: Element>(&self, len: usize) -> Result<Allocation> {
        let size = size_of::<T>();
        let bytes = len.checked_mul(size).filter(|&bytes| isize::try_from(bytes).is_ok());
        let too_many = || error!(OutOfMemory, "cannot allocate {len} elements of {size} bytes");
        Allocation::zeros(&self.0.stream, bytes.ok_or_else(too_many)?)
    }

    fn check_owner(&self, operation: &str, operand: &str, owner: &Allocation) -> Result<()> {
        let (expected, found) = (self.ordinal(), owner.ordinal);
        ensure!(
            expected == found,
            WrongDevice,
            "{operation}: operand {operand}: expected memory of device {expected}, found device {found}"
        );
        let (stream, home) = (&self.0.stream, owner.home());
        if !stream.is(home) {
            let role = format_args!("{operation}: operand {operand}");
            ensure!(
                stream.context() == home.context(),
                WrongDevice,
                "{role}: found memory of another CUDA context"
            );
            ensure!(
                owner.origin() == Origin::Own,
                WrongDevice,
                "{role}: found memory that another stream has borrowed"
            );
        }
        Ok(())
    }

    fn copy_of<T: Element>(&self, values: &[T]) -> Result<Allocation> {
        Allocation::copy_of(&self.0.stream, values)
    }

    fn host(&self) -> Option<super::Cpu> {
        None
    }

    fn foreign_owner(&self) -> &Allocation {
        &self.0.raw
    }

    #[allow(private_interfaces)]
    fn site<'a, const N: usize>(&'a self, views: [AnyView<'a, Device>; N]) -> Site<'a, N> {
        Site::Device(self, views)
    }

    fn packer<T: Element>(
        &self,
        lists: Lists,
        on_host: bool,
    ) -> Result<Box<dyn Packer<T, Device>>> {
        Ok(Box::new(packer::DevicePacker::new(self, lists, on_host)?))
    }

    fn plan_gemm(&self, problem: &Gemm) -> Result<gemm::CudaGemmPlan> {
        self.0.gpu.gemm_plans.get_or_make(problem, || gemm::CudaGemmPlan::new(self, problem))
    }

    unsafe fn run_gemm(&self, plan: &gemm::CudaGemmPlan, call: &GemmCall<Device>) -> Result<()> {
        let [a, b, c] = call.owners;
        // SAFETY: the operands are live with the planned layout, and `in_order` has the stream wait for their other users.
        memory::in_order(&self.0.stream, &[a, b], &[c], || unsafe { plan.run(self, call) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::view::{Layout, View};
    use crate::{Array, ErrorKind, gemm};

    /// A machine with one GPU has no memory of another, so this relabels some.
    #[test]
    #[ignore = "needs a GPU"]
    fn gpu_memory_of_another_device_is_refused() -> Result<()> {
        let gpu = Cuda::new(0)?;
        let mut elsewhere = gpu.zeros::<f64>(1)?;
        elsewhere.ordinal = 1;
        let (first, owner) = <Device as crate::Memory>::parts::<f64>(&elsewhere);
        // SAFETY: the allocation holds one element.
        let foreign =
            unsafe { View::<_, _, Device>::from_parts(first, Layout::packed([])?, owner) };
        let two = Array::from_slice(&gpu, &[2.0], [])?;
        let mut c = Array::from_slice(&gpu, &[7.0], [])?;

        let error = gemm(&gpu, 1.0, two.view(), foreign, 0.0, c.view_mut()).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::WrongDevice);
        assert_eq!(
            error.to_string(),
            "gemm: operand B: expected memory of device 0, found device 1"
        );
        assert_eq!(c.to_vec()?, [7.0]);
        gemm(&gpu, 1.0, two.view(), two.view(), 0.0, c.view_mut())?;
        assert_eq!(c.to_vec()?, [4.0]);
        Ok(())
    }
}
