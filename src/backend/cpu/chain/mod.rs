//! Chains on the CPU. A thread takes a block of items through every stage, in its own scratch.

mod ahead;
mod block;
mod by_items;
mod call;
mod indexed;
mod interpret;
mod jit;
mod kernel;
mod lanes;
mod layout;
mod pairing;
mod phases;
mod planes;
mod scatter;
mod threads;
mod totals;
mod transfer;

use std::fmt;
use std::ops::Range;
use std::sync::{Mutex, OnceLock, PoisonError};

use self::by_items::{Kept, Run};
use self::kernel::{BlockKernel, Worker};
use self::layout::Layout;
use self::threads::{Stream, share_out};
use self::transfer::Place;
use super::workspace::Outcome;
use super::{Cpu, Isa, limits};
use crate::argument::Argument;
use crate::backend::Status;
use crate::backend::entry_loops::{EntryLoops, LOOPS};
use crate::error::Result;
use crate::indices::as_range;
use crate::ir::{ChainGraph, Entrywise, Float, Port, passes};
use crate::scalar::ScalarKind;
use crate::view::Host;

#[allow(missing_debug_implementations)]
pub struct CpuChain {
    isa: Isa,
    /// An entrywise chain has a shorter way for most layouts, and makes this only when it meets another.
    by_items: OnceLock<Result<BlockKernel>>,
    by_entries: Option<(Entrywise, BlockKernel)>,
    kept: Mutex<Kept>,
}

impl CpuChain {
    pub(super) fn new(isa: Isa, graph: &ChainGraph) -> Result<Self> {
        let by_entries = |form: Entrywise| {
            let kernel =
                BlockKernel::new(isa, Layout::by_entries(isa, &passes::run(&form.graph)?)?)?;
            Result::Ok((form, kernel))
        };
        let by_entries = Entrywise::of(graph).map(by_entries).transpose()?;
        let chain = Self { isa, by_items: OnceLock::new(), by_entries, kept: Mutex::default() };
        if chain.by_entries.is_none() {
            chain.by_items(graph)?;
        }
        Ok(chain)
    }

    fn by_items(&self, graph: &ChainGraph) -> Result<&BlockKernel> {
        let compile =
            || BlockKernel::new(self.isa, Layout::by_items(self.isa, &passes::run(graph)?)?);
        self.by_items.get_or_init(compile).as_ref().map_err(Clone::clone)
    }

    /// # Safety
    /// `graph` must be the one that it was made of, and the arguments must have been checked against that, for
    /// `count` items. `cpu` must have its instruction set.
    pub(super) unsafe fn run(
        &self,
        cpu: &Cpu,
        graph: &ChainGraph,
        count: usize,
        arguments: &[Argument<Host>],
    ) -> Result<Status> {
        let is_single = graph.scalar.real() == ScalarKind::F32;
        let is_long = |loops: &EntryLoops| match Argument::subset_of(arguments) {
            Some(subset) => subset.items.len() >= subset.runs * limits::ENTRYWISE_RUN,
            None => loops.lens[0] >= limits::ENTRYWISE_RUN || loops.lens[1] == 1,
        };
        if let Some((form, kernel)) = &self.by_entries
            && let Some(loops) = EntryLoops::new(form, arguments).filter(is_long)
        {
            let run = if is_single { run_by_entries::<f32> } else { run_by_entries::<f64> };
            // SAFETY: the arguments have been checked, the loops are theirs, and the type is the graph's.
            return unsafe { run(cpu, kernel, &form.streams, &loops, arguments) };
        }

        let run = Run { cpu, graph, kernel: self.by_items(graph)?, arguments };
        let shelf = || self.kept.lock().unwrap_or_else(PoisonError::into_inner);
        let mut kept = std::mem::take(&mut *shelf());
        // SAFETY: the arguments were checked against the graph for `count` items, `cpu` has the kernel's instruction set,
        // and the type is the graph's.
        let status = unsafe {
            if is_single {
                run.run::<f32>(count, &mut kept)
            } else {
                run.run::<f64>(count, &mut kept)
            }
        }?;
        *shelf() = kept;
        Ok(status)
    }
}

/// Threads take pieces of the innermost loop, or of a list of its turns.
///
/// # Safety
/// The arguments must have been checked against the kernel's chain, whose real type is `R`, and the loops must
/// be theirs.
unsafe fn run_by_entries<R: Float>(
    cpu: &Cpu,
    kernel: &BlockKernel,
    ports: &[Port],
    loops: &EntryLoops,
    arguments: &[Argument<Host>],
) -> Result<Status> {
    let (layout, mut lens) = (&kernel.layout, loops.lens);
    let listed = Argument::subset_of(arguments).map(|subset| &subset.items[..]);
    lens[0] = listed.map_or(lens[0], <[u32]>::len);
    let (per_line, bytes) = (lens[0].div_ceil(layout.lanes), layout.loops.scalar.bytes() as isize);
    let run = |worker: &mut Worker, streams: &mut [Stream], at: [usize; LOOPS], len: usize| {
        for &port in ports {
            let (number, view) = (layout.number_of(port), EntryLoops::view_of(port, arguments));
            let strides = streams[number].get_or_insert_with(|| loops.strides(port, arguments));
            let (offset, step) =
                ((0..LOOPS).map(|axis| at[axis] as isize * strides[axis]).sum(), strides[0]);
            worker.places[number] = match view {
                Some(view) => Place::Even {
                    first: view.first.wrapping_offset(offset * bytes),
                    step,
                    conjugated: view.conjugated,
                },
                None => Place::Counting { first: offset, step },
            };
        }
        // SAFETY: the entries are within the loops, and go to one thread.
        unsafe { kernel.run::<R>(worker, 0..len, None) };
    };
    let work = |worker: &mut Worker, pieces: Range<usize>, streams: &mut [Stream]| {
        if let Some(items) = listed {
            let mut items =
                &items[pieces.start * layout.lanes..lens[0].min(pieces.end * layout.lanes)];
            while let Some(&first) = items.first() {
                let len = consecutive(&items[..items.len().min(layout.lanes)]);
                run(worker, streams, [first as usize, 0, 0, 0], len);
                items = &items[len..];
            }
            return;
        }
        let (mut at, mut line) =
            ([pieces.start % per_line * layout.lanes; LOOPS], pieces.start / per_line);
        (1..LOOPS).for_each(|axis| (at[axis], line) = (line % lens[axis], line / lens[axis]));
        for _ in pieces {
            run(worker, streams, at, layout.lanes.min(lens[0] - at[0]));
            at[0] += layout.lanes;
            for axis in 0..LOOPS - 1 {
                if at[axis] >= lens[axis] {
                    (at[axis], at[axis + 1]) = (0, at[axis + 1] + 1);
                }
            }
        }
    };
    let cycles = kernel.cycles * lens[0].min(layout.lanes) / layout.lanes
        + lens[0].min(layout.lanes) * ports.len() / 2;
    let (mut outcome, tasks) =
        (Outcome::new(0), [per_line * lens[1..].iter().product::<usize>(), cycles.max(1)]);
    // SAFETY: the arguments have been checked.
    unsafe {
        share_out::<R>(
            cpu,
            kernel,
            &|number| Place::of(&arguments[number]),
            &mut outcome,
            tasks,
            &work,
        )
    }?;
    outcome.into_status()
}

/// How many of these increasing items follow the first with no gap. It halves the range, so most are never read.
fn consecutive(items: &[u32]) -> usize {
    let (mut known, mut most) = (1, items.len());
    while known < most {
        let len = (known + most).div_ceil(2);
        if as_range(&items[..len]).is_some() { known = len } else { most = len - 1 }
    }
    known
}

/// The first line says how it runs. With `{:#}` its loop form follows.
impl fmt::Display for CpuChain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let by_items = || self.by_items.get()?.as_ref().ok();
        let kernel = self
            .by_entries
            .as_ref()
            .map(|(_, kernel)| kernel)
            .or_else(by_items)
            .expect("it has one of them");
        write!(f, "{kernel}")?;
        if f.alternate() { write!(f, "\n{}", kernel.layout.loops) } else { Ok(()) }
    }
}
