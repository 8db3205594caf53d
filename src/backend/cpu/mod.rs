//! The CPU backend: our SIMD kernels for small items, faer for large ones, Rayon over the batch.

mod isa;
mod kernel;
mod large;
mod limits;
#[cfg(target_arch = "x86_64")]
mod permuted;
mod plan;
mod simd;
mod single;
mod tiling;

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

pub use isa::Isa;
use rayon::ThreadPool;
use rayon::prelude::*;

use super::{Executor, Gemm, GemmCall};
use crate::error::{Result, ensure};
use crate::scalar::Scalar;
use crate::sealed::Sealed;
use crate::view::{Host, HostBuffer};

/// The executor for host memory: SIMD within a core, Rayon across cores.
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
    pool: Option<Arc<ThreadPool>>,
}

impl Cpu {
    /// Uses the best instruction set of this processor, and the Rayon pool that each call is made
    /// in, which outside any is the global one.
    pub fn new() -> Self {
        Self { isa: Isa::best(), pool: None }
    }

    /// Uses `pool`, wherever it is called from.
    pub fn with_pool(self, pool: impl Into<Arc<ThreadPool>>) -> Self {
        Self { pool: Some(pool.into()), ..self }
    }

    /// Uses `isa`, or fails if this processor lacks it. faer still makes its own choice for large
    /// items.
    pub fn with_isa(self, isa: Isa) -> Result<Self> {
        ensure!(isa.is_supported(), UnsupportedIsa, "this processor does not support {isa}");
        Ok(Self { isa, ..self })
    }

    /// The instruction set in use.
    pub fn isa(&self) -> Isa {
        self.isa
    }

    fn threads(&self) -> usize {
        self.pool
            .as_deref()
            .map_or_else(rayon::current_num_threads, ThreadPool::current_num_threads)
    }

    /// Calls `work` on ranges that together cover `0..count`, each of which costs about `cycles`.
    #[inline]
    fn share_out(&self, count: usize, cycles: usize, work: impl Fn(Range<usize>) + Sync) {
        if count == 1 || count.saturating_mul(cycles) < limits::PARALLEL_CYCLES {
            work(0..count);
        } else {
            self.share_out_to_threads(count, cycles, &work);
        }
    }

    fn share_out_to_threads(
        &self,
        count: usize,
        cycles: usize,
        work: &(dyn Fn(Range<usize>) + Sync),
    ) {
        let threads = self.threads();
        if threads == 1 {
            return work(0..count);
        }
        let size =
            (limits::TASK_CYCLES / cycles).max(count / (threads * limits::TASKS_PER_THREAD)).max(1);
        let tasks = (0..count.div_ceil(size)).into_par_iter().with_max_len(1);
        let run = || tasks.for_each(|task| work(task * size..count.min((task + 1) * size)));
        match &self.pool {
            Some(pool) => pool.install(run),
            None => run(),
        }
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
    type GemmKernel = plan::Plan;

    fn zeros<T: Scalar>(&self, len: usize) -> Result<HostBuffer<T>> {
        HostBuffer::zeros(len)
    }

    #[inline]
    fn plan_gemm(&self, problem: &Gemm) -> Result<plan::Plan> {
        Ok(plan::Plan::new(self.isa, problem))
    }

    #[inline]
    unsafe fn run_gemm(&self, kernel: &plan::Plan, call: &GemmCall<Host>) -> Result<()> {
        // SAFETY: passed on from the caller.
        unsafe { kernel.run(self, plan::Operands::of(call)) };
        Ok(())
    }

    #[inline(always)]
    unsafe fn try_gemm_unplanned(&self, problem: &Gemm, call: &GemmCall<Host>) -> bool {
        // SAFETY: passed on from the caller.
        unsafe { single::try_run(self.isa, problem, plan::Operands::of(call)) }
    }
}
