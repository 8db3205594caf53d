//! The executors, and what an operation asks of them.

mod cpu;
#[cfg(feature = "cuda")]
mod cuda;
mod entry_loops;
mod packer;
mod reference;
mod status;
mod totals;
mod whole;

use std::fmt::{Debug, Display};

pub use cpu::{Cpu, Isa, Schedule};
pub(crate) use cpu::{Repeated, Strand, entrywise, indexing, plain};
#[cfg(feature = "cuda")]
pub use cuda::{Cuda, CudaOptions, CudaUsage, Device, Graph};
#[cfg(feature = "cuda")]
pub(crate) use cuda::{InContext, PASS_ENTRIES, PASSES, Relay, TeamLaunch};
pub(crate) use packer::{Lists, Packer, Pass};
pub use reference::Reference;
use status::FailureLog;
pub use status::{Failure, Status};
pub(crate) use whole::{Interval, Site};

use crate::argument::{AnyView, Argument};
use crate::descriptor::{Bound, Gemm, GemmCall, Job, Mix};
use crate::error::Result;
use crate::ir::ChainGraph;
use crate::scalar::Element;
use crate::sealed::Sealed;
use crate::view::Memory;

/// An `Executor` says where operations run: on [`Cpu`], `Cuda` or [`Reference`]. Other crates cannot implement it.
///
/// Executors are cheap to clone and can be shared between threads. They print as the backend and
/// its hardware. Write a function once over `impl Executor`, and pick the executor at run time:
///
/// ```
/// use teamblas::{Array, Cpu, Executor, Result, gemv};
///
/// fn row_sums(exec: &impl Executor, matrices: &[f64]) -> Result<Vec<f64>> {
///     let a = Array::from_slice(exec, matrices, (2, [2, 2]))?;
///     let ones = Array::from_slice(exec, &[1.0, 1.0], [2])?;
///     let mut sums = Array::zeros(exec, (2, [2]))?;
///     gemv(exec, 1.0, a.view(), ones.view(), 0.0, sums.view_mut())?;
///     sums.to_vec()
/// }
///
/// # #[cfg(feature = "cuda")] {
/// let matrices = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0];
/// let sums = match teamblas::Cuda::new(0) {
///     Ok(gpu) => row_sums(&gpu, &matrices)?,
///     Err(_) => row_sums(&Cpu::new(), &matrices)?,
/// };
/// assert_eq!(sums, [3.0, 7.0, 11.0, 15.0]);
/// # }
/// # Ok::<(), teamblas::Error>(())
/// ```
pub trait Executor: Sealed + Clone + Debug + Display + Send + Sync + 'static {
    /// This is the memory that this executor's operands live in.
    type Memory: Memory;

    /// Waits until all operations given to this executor have finished. Only CUDA has any that
    /// outlast their call, and copying results to the host waits by itself.
    ///
    /// It fails with [`Cuda`](crate::ErrorKind::Cuda) if the GPU reports a failure of that work.
    fn synchronize(&self) -> Result<()> {
        Ok(())
    }

    /// The kernel chosen for one problem. It prints as the kernel's description.
    #[doc(hidden)]
    type GemmKernel: Display + Send + Sync;

    /// A chain as this executor runs it. It prints as that.
    #[doc(hidden)]
    type ChainKernel: Display + Send + Sync;

    /// A mixed batch as this executor keeps it.
    #[doc(hidden)]
    type Mixed: Send + Sync;

    /// # Safety
    /// `job` must have items, and `bound` come from live views that passed `check_owner` and have
    /// its layout.
    #[doc(hidden)]
    unsafe fn run_job(&self, job: &Job, bound: &Bound<Self::Memory>) -> Result<Status>;

    #[doc(hidden)]
    fn plan_mixed(&self, mix: Mix) -> Result<Self::Mixed>;

    /// # Safety
    /// As for `run_job`, where `mixed` gives the items and the layout of the first three operands.
    #[doc(hidden)]
    unsafe fn run_mixed(
        &self,
        mixed: &Self::Mixed,
        job: &Job,
        bound: &Bound<Self::Memory>,
    ) -> Result<Status>;

    /// Live executors of one type that have the same number can run each other's chains.
    #[doc(hidden)]
    fn chain_compiler(&self) -> usize;

    #[doc(hidden)]
    fn compile_chain(&self, graph: &ChainGraph) -> Result<Self::ChainKernel>;

    /// # Safety
    /// `kernel` must be what this executor's [compiler](Self::chain_compiler) made of `graph`. The arguments must have
    /// been checked against its parameters for a batch of `count` items, of which some are taken unless it has a
    /// reduction. A list of the items may follow them. Nothing else may be using those that are writable.
    #[doc(hidden)]
    unsafe fn run_chain(
        &self,
        graph: &ChainGraph,
        kernel: &Self::ChainKernel,
        count: usize,
        arguments: &[Argument<Self::Memory>],
    ) -> Result<Status>;

    #[doc(hidden)]
    fn zeros<T: Element>(&self, len: usize) -> Result<<Self::Memory as Memory>::Buffer<T>>;

    /// A buffer with a copy of these values.
    #[doc(hidden)]
    fn copy_of<T: Element>(&self, values: &[T]) -> Result<<Self::Memory as Memory>::Buffer<T>> {
        let mut buffer = self.zeros(values.len())?;
        // SAFETY: the lengths agree.
        unsafe { Self::Memory::upload(&mut buffer, values) }.map(|()| buffer)
    }

    /// A buffer with these values, which takes their memory where it can.
    #[doc(hidden)]
    fn adopt<T: Element>(&self, values: Vec<T>) -> Result<<Self::Memory as Memory>::Buffer<T>> {
        self.copy_of(&values)
    }

    /// The threads that can reach this executor's memory, if it is the host's.
    #[doc(hidden)]
    fn host(&self) -> Option<Cpu>;

    /// The owner of all memory that this crate did not allocate.
    #[doc(hidden)]
    fn foreign_owner(&self) -> &<Self::Memory as Memory>::Owner;

    #[doc(hidden)]
    #[allow(private_interfaces)]
    fn site<'a, const N: usize>(&'a self, views: [AnyView<'a, Self::Memory>; N]) -> Site<'a, N>;

    /// Its buffers are in this executor's memory, unless they are to be `on_host`.
    #[doc(hidden)]
    fn packer<T: Element>(
        &self,
        lists: Lists,
        on_host: bool,
    ) -> Result<Box<dyn Packer<T, Self::Memory>>>;

    /// Refuses an operand that this executor cannot reach.
    #[doc(hidden)]
    #[inline]
    fn check_owner(
        &self,
        _operation: &str,
        _operand: &str,
        _owner: &<Self::Memory as Memory>::Owner,
    ) -> Result<()> {
        Ok(())
    }

    /// The output of `problem` is not empty. With a depth of 0 the kernel only scales it.
    #[doc(hidden)]
    fn plan_gemm(&self, problem: &Gemm) -> Result<Self::GemmKernel>;

    /// # Safety
    /// `kernel` must come from this executor, and `call` from live views that passed `check_owner`
    /// and have the layout that was planned for.
    #[doc(hidden)]
    unsafe fn run_gemm(
        &self,
        kernel: &Self::GemmKernel,
        call: &GemmCall<Self::Memory>,
    ) -> Result<()>;

    /// Runs a problem that is too small to repay planning, or else returns false. The bits are those
    /// that a plan would give. The CPU also runs every listed problem here, since it plans only one item of that.
    ///
    /// # Safety
    /// As for `run_gemm`, for a `problem` of which no extent is 0.
    #[doc(hidden)]
    #[inline]
    unsafe fn try_gemm_unplanned(&self, _problem: &Gemm, _call: &GemmCall<Self::Memory>) -> bool {
        false
    }
}
