//! The CPU backend: our SIMD kernels for small items, faer for large ones, Rayon over the batch.

mod chain;
pub(crate) mod entrywise;
mod executable;
mod gemm;
pub(crate) mod indexing;
mod isa;
mod limits;
mod packer;
mod pool;
mod routines;
mod simd;
mod threads;
mod whole;
mod workspace;

use std::fmt;
use std::sync::Arc;

use self::gemm::{kernel::Operands, listed, plan::CpuGemmPlan, single};
pub(crate) use gemm::{plain, repeated::Repeated};
pub use isa::Isa;
use rayon::ThreadPool;
pub use threads::Schedule;
pub(crate) use whole::Strand;

pub(super) use self::routines::Mixed;
use super::{Executor, Lists, Packer, Site, Status};
use crate::argument::{AnyView, Argument};
use crate::descriptor::{Bound, Gemm, GemmCall, Job, Mix};
use crate::error::{Result, ensure};
use crate::ir::ChainGraph;
use crate::scalar::Element;
use crate::sealed::Sealed;
use crate::view::{Host, HostBuffer};

/// `Cpu` is the executor for host memory. It uses SIMD vectors within a core, and Rayon's threads across cores.
///
/// A batch with too little work to repay waking other threads runs on the calling thread.
///
/// ```
/// use teamblas::{Cpu, Isa};
///
/// let everything = Cpu::new();
/// let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build()?;
/// let modest = Cpu::new().with_pool(pool).with_isa(Isa::Portable)?;
/// assert_eq!(modest.to_string(), "cpu (portable, 2 threads)");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Cpu {
    /// Always one that the processor supports.
    isa: Isa,
    pool: Option<pool::GivenPool>,
    /// The most threads to use, if this stands for one team.
    team_size: Option<usize>,
}

impl Cpu {
    /// Makes an executor that uses the best instruction set of this processor, and the Rayon pool that each call is made in.
    /// Outside any pool, that is the global one.
    ///
    /// If that pool cannot start its threads, calls run on the calling thread. In the child of a `fork`,
    /// where the parent's threads do not exist, they run in a new pool.
    pub fn new() -> Self {
        pool::watch_forks();
        Self { isa: Isa::best(), pool: None, team_size: None }
    }

    /// Makes this executor run on the threads of `pool`, wherever it is called from. [`Cpu`] has an example.
    pub fn with_pool(self, pool: impl Into<Arc<ThreadPool>>) -> Self {
        Self { pool: Some(pool::GivenPool::new(pool.into())), ..self }
    }

    /// Makes this executor use the instruction set `isa`. It fails with [`UnsupportedIsa`](crate::ErrorKind::UnsupportedIsa)
    /// if this processor lacks it. Large items go to the crate faer, which still makes its own choice.
    pub fn with_isa(self, isa: Isa) -> Result<Self> {
        ensure!(isa.is_supported(), UnsupportedIsa, "this processor does not support {isa}");
        Ok(Self { isa, ..self })
    }

    /// Portable code on the calling thread.
    pub(super) fn plain() -> Self {
        Self { isa: Isa::Portable, pool: None, team_size: Some(1) }
    }

    /// Returns the instruction set that this executor uses.
    pub fn isa(&self) -> Isa {
        self.isa
    }

    /// Calls `work`, compiled for this executor's instruction set as far as it is inlined. Loops of your
    /// own then get wide vectors with no `target-cpu` flag, and their results keep the same bits.
    ///
    /// ```
    /// let (cpu, mut x) = (teamblas::Cpu::new(), [9.0_f64; 100]);
    /// cpu.vectorise(#[inline(always)] || x.iter_mut().for_each(|x| *x = x.sqrt()));
    /// assert_eq!(x, [3.0; 100]);
    /// ```
    #[inline(always)]
    pub fn vectorise<R>(&self, work: impl FnOnce() -> R) -> R {
        self.isa.vectorise(work)
    }
}

impl Default for Cpu {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Display for Cpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let threads = self.threads();
        write!(f, "cpu ({}, {threads} thread{})", self.isa, if threads == 1 { "" } else { "s" })
    }
}

impl Sealed for Cpu {}
impl Executor for Cpu {
    type Memory = Host;
    type GemmKernel = CpuGemmPlan;
    type ChainKernel = chain::CpuChain;
    type Mixed = Mixed;

    unsafe fn run_job(&self, job: &Job, bound: &Bound<Host>) -> Result<Status> {
        // SAFETY: `bound` comes from live views with the job's layout, of which the outputs are borrowed exclusively.
        unsafe { routines::run(self, job, bound.starts) }
    }

    fn plan_mixed(&self, mix: Mix) -> Result<Mixed> {
        Ok(Mixed::new(mix))
    }

    unsafe fn run_mixed(&self, mixed: &Mixed, job: &Job, bound: &Bound<Host>) -> Result<Status> {
        // SAFETY: `bound` comes from live views that hold the layouts of `mixed`, and the outputs are borrowed exclusively.
        unsafe { mixed.run(self, job, bound.starts) }
    }

    fn chain_compiler(&self) -> usize {
        self.isa as usize
    }

    fn compile_chain(&self, graph: &ChainGraph) -> Result<Self::ChainKernel> {
        chain::CpuChain::new(self.isa, graph)
    }

    unsafe fn run_chain(
        &self,
        graph: &ChainGraph,
        kernel: &Self::ChainKernel,
        count: usize,
        arguments: &[Argument<Host>],
    ) -> Result<Status> {
        // SAFETY: this executor compiled the kernel of this graph, and the arguments were checked against that for `count` items.
        unsafe { kernel.run(self, graph, count, arguments) }
    }

    fn adopt<T: Element>(&self, values: Vec<T>) -> Result<HostBuffer<T>> {
        Ok(HostBuffer::from_vec(values))
    }

    fn host(&self) -> Option<Cpu> {
        Some(self.clone())
    }

    fn foreign_owner(&self) -> &() {
        &()
    }

    #[allow(private_interfaces)]
    fn site<'a, const N: usize>(&'a self, views: [AnyView<'a, Host>; N]) -> Site<'a, N> {
        Site::Host(self.clone(), views)
    }

    fn packer<T: Element>(&self, lists: Lists, _: bool) -> Result<Box<dyn Packer<T, Host>>> {
        Ok(Box::new(packer::HostPacker::new(self, lists)?))
    }

    fn zeros<T: Element>(&self, len: usize) -> Result<HostBuffer<T>> {
        HostBuffer::zeros(len)
    }

    #[inline]
    fn plan_gemm(&self, problem: &Gemm) -> Result<CpuGemmPlan> {
        Ok(CpuGemmPlan::new(self.isa, problem))
    }

    #[inline]
    unsafe fn run_gemm(&self, kernel: &CpuGemmPlan, call: &GemmCall<Host>) -> Result<()> {
        // SAFETY: this executor planned the kernel, and `call` comes from live views with the layout that it planned for.
        unsafe { kernel.run(self, Operands::of(call)) };
        Ok(())
    }

    #[inline(always)]
    unsafe fn try_gemm_unplanned(&self, problem: &Gemm, call: &GemmCall<Host>) -> bool {
        // SAFETY: `call` comes from live operands with the problem's layout, or from tables of them if it is listed, and no
        // extent is 0.
        unsafe {
            if problem.is_listed {
                listed::run(self, problem, Operands::of(call));
                return true;
            }
            single::try_run(self.isa, problem, Operands::of(call))
        }
    }
}
