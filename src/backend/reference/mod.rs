//! The plain-loop backend. Its products, vector operations and pointwise steps share no arithmetic with the other
//! backends, so that it can check them. For the solvers and `norm` it calls the CPU's portable code.

mod chain;
mod products;

use std::fmt;

use super::{Cpu, Executor, Lists, Packer, Site, Status, cpu};
use crate::argument::{AnyView, Argument};
use crate::descriptor::{A, B, Bound, C, Gemm, GemmCall, Job, Mix, Slot};
use crate::error::Result;
use crate::ir::ChainGraph;
use crate::scalar::{C64, Element, Scalar, with_scalar};
use crate::sealed::Sealed;
use crate::view::{Axis, Host, HostBuffer};

/// `Reference` is an executor of plain loops on the calling thread. It is slow but easy to trust, so use it to check the
/// others.
///
/// Its solvers and [`norm`](crate::norm) are the portable code of [`Cpu`], so they are no independent check of that.
///
/// ```
/// # use teamblas::*;
/// let (a, mut squares) = (View::new(&[1.0, 1.0, 0.0, 1.0, 2.0, 0.0, 0.0, 3.0], (2, [2, 2]))?, [0.0; 8]);
/// gemm(&Reference::new(), 1.0, a, a, 0.0, ViewMut::new(&mut squares, (2, [2, 2]))?)?;
/// assert_eq!(squares, [1.0, 2.0, 0.0, 1.0, 4.0, 0.0, 0.0, 9.0]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Reference;

impl Reference {
    /// Makes the reference executor, which has no settings.
    pub fn new() -> Self {
        Self
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("reference")
    }
}

#[derive(Debug)]
pub struct PlainLoops(Gemm);

impl fmt::Display for PlainLoops {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "reference {} loops", self.0.scalar.name())
    }
}

/// A batch of mixed sizes, which may be given to a product or to a solver.
#[derive(Debug)]
pub struct Mixed {
    /// The axes and the offsets of the first three operands of each item.
    items: Vec<([[Axis; 2]; 3], [usize; 3])>,
    for_solvers: cpu::Mixed,
}

impl Sealed for Reference {}
impl Executor for Reference {
    type Memory = Host;
    type GemmKernel = PlainLoops;
    type ChainKernel = &'static str;
    type Mixed = Mixed;

    unsafe fn run_job(&self, job: &Job, bound: &Bound<Host>) -> Result<Status> {
        if !products::covers(job.routine) {
            // SAFETY: the CPU reaches the same memory, and asks of a job what this method does.
            return unsafe { Cpu::plain().run_job(job, bound) };
        }
        for item in 0..job.count() {
            // SAFETY: `bound` comes from live views with the job's layout, and this is one of their items.
            unsafe { products::run(job, bound.starts, |slot| job.offset(slot, item)) };
        }
        Ok(Status::FINE)
    }

    fn plan_mixed(&self, mix: Mix) -> Result<Mixed> {
        let items = mix
            .groups
            .iter()
            .flat_map(|group| group.members.iter().map(|member| (group.shape, member.offsets)));
        Ok(Mixed { items: items.collect(), for_solvers: cpu::Mixed::new(mix) })
    }

    unsafe fn run_mixed(&self, mixed: &Mixed, job: &Job, bound: &Bound<Host>) -> Result<Status> {
        if !products::covers(job.routine) {
            // SAFETY: the CPU reaches the same memory, and its plan is of the same items.
            return unsafe { Cpu::plain().run_mixed(&mixed.for_solvers, job, bound) };
        }
        for (shape, offsets) in &mixed.items {
            let offset = |slot: &Slot| offsets.get(slot.operand).map_or(0, |&at| at as isize);
            // SAFETY: the live vectors of `bound` hold each item at its offsets, and alpha and beta are numbers.
            unsafe { products::run(&job.of_shape(shape), bound.starts, offset) };
        }
        Ok(Status::FINE)
    }

    fn chain_compiler(&self) -> usize {
        0
    }

    fn compile_chain(&self, _: &ChainGraph) -> Result<Self::ChainKernel> {
        Ok("reference: one entry at a time")
    }

    unsafe fn run_chain(
        &self,
        graph: &ChainGraph,
        _: &Self::ChainKernel,
        count: usize,
        arguments: &[Argument<Host>],
    ) -> Result<Status> {
        // SAFETY: the arguments were checked against the graph for `count` items, and `T` is the graph's scalar type.
        with_scalar!(graph.scalar, T => unsafe { chain::run::<T>(graph, count, arguments) })
    }

    fn host(&self) -> Option<Cpu> {
        Some(Cpu::plain())
    }

    fn foreign_owner(&self) -> &() {
        &()
    }

    #[allow(private_interfaces)]
    fn site<'a, const N: usize>(&'a self, views: [AnyView<'a, Host>; N]) -> Site<'a, N> {
        Site::Host(Cpu::plain(), views)
    }

    fn packer<T: Element>(&self, lists: Lists, on_host: bool) -> Result<Box<dyn Packer<T, Host>>> {
        Cpu::plain().packer(lists, on_host)
    }

    fn zeros<T: Element>(&self, len: usize) -> Result<HostBuffer<T>> {
        HostBuffer::zeros(len)
    }

    fn plan_gemm(&self, problem: &Gemm) -> Result<PlainLoops> {
        Ok(PlainLoops(*problem))
    }

    unsafe fn run_gemm(
        &self,
        PlainLoops(problem): &PlainLoops,
        call: &GemmCall<Host>,
    ) -> Result<()> {
        // SAFETY: `call` comes from live views with the planned layout, and `T` is their scalar type.
        with_scalar!(problem.scalar, T => unsafe { gemm::<T>(problem, call) });
        Ok(())
    }
}

/// # Safety
/// The pointers of `call` must be valid for the loops of `problem`.
unsafe fn gemm<T: Scalar>(problem: &Gemm, call: &GemmCall<Host>) {
    let (alpha, beta) = (T::narrow(call.alpha), T::narrow(call.beta));
    let [m, n, k] = problem.sizes();
    for item in 0..problem.count() {
        let start = problem.item_offsets(item);
        let at = |operand: usize, i: usize, j: usize, l: usize| {
            let offset = start[operand]
                + i as isize * problem.rows.steps[operand]
                + j as isize * problem.cols.steps[operand]
                + l as isize * problem.depth.steps[operand];
            call.first[operand].cast::<T>().wrapping_offset(offset)
        };
        for i in 0..m {
            for j in 0..n {
                let input = |operand: usize, l: usize| {
                    // SAFETY: all indices are within their loops.
                    let value = unsafe { *at(operand, i, j, l) };
                    if problem.conjugated[operand] { value.conjugate() } else { value }
                };
                let sum = (0..k).fold(T::ZERO, |sum, l| sum + input(A, l) * input(B, l));
                // SAFETY: the indices are within their loops, and C is borrowed exclusively.
                let output = unsafe { &mut *at(C, i, j, 0) };
                let kept = if call.beta == C64::ZERO { T::ZERO } else { beta * *output };
                *output = alpha * sum + kept;
            }
        }
    }
}
