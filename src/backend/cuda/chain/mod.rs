//! Chains on CUDA. A block takes a group of items through every stage, with their buffers in shared memory.

mod barriers;
mod by_entries;
mod by_items;
mod check;
mod layout;
mod ports;
mod print;
mod room;
mod scatter;
mod spacing;
#[cfg(test)]
mod tests;
mod totals;

use std::fmt;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use self::by_entries::EntryKernels;
pub use self::check::CudaUsage;
use self::layout::BlockLayout;
use self::ports::{Form, Forms, Start};
use self::room::{Room, address_of};
use self::scatter::{Passes, waiting_len};
use self::totals::Partials;
use super::driver::Card;
use super::kernel::Cache;
use super::launch::Kernel;
use super::memory::Allocation;
use super::signature::Signature;
use super::source::Source;
use super::{Codes, Cuda, Device, graph};
use crate::argument::{Argument, Data};
use crate::backend::totals::{Total, wave_of};
use crate::backend::{Executor, Status};
use crate::error::Result;
use crate::ir::{Action, ChainGraph, Entrywise, Port, passes};
use crate::scalar::Scalar;

const NAME: &str = "teamblas_chain";

/// Where items outgrow shared memory, no more blocks run than this, nor than have this much workspace between them.
const WORKING_BLOCKS: usize = 512;
const WORKSPACE_BYTES: usize = 1 << 30;

#[allow(missing_debug_implementations)]
pub struct CudaChain {
    /// An entrywise chain has a shorter way for nearly all layouts, and makes this only when it meets another.
    layout: OnceLock<Result<BlockLayout>>,
    kernels: Cache<Forms, Arc<Kernel>>,
    by_entries: Option<EntryKernels>,
    /// The kernel for arguments that are packed and not conjugated.
    usual: Source,
    can_fail: bool,
    /// The partial results, the blocks' workspace and the values that wait to be scattered, and the room that it has. It is kept between runs.
    waiting: Mutex<Option<(Allocation, usize)>>,
}

/// How a chain runs on arguments that are packed and not conjugated, and the source of its kernel.
struct Usual {
    by_entries: Option<EntryKernels>,
    layout: Option<BlockLayout>,
    source: Source,
}

impl Usual {
    fn of(graph: &ChainGraph, card: Card) -> Result<Self> {
        if let Some(short) = Entrywise::of(graph).map(EntryKernels::new).transpose()? {
            let source = short.source(&short.usual());
            return Ok(Self { by_entries: Some(short), layout: None, source });
        }
        let layout = BlockLayout::new(&passes::run(graph)?, card)?;
        let source = source(graph, &layout, &Forms::all(&graph.parameters, Form::default()));
        Ok(Self { by_entries: None, layout: Some(layout), source })
    }
}

impl CudaChain {
    pub(super) fn new(cuda: &Cuda, graph: &ChainGraph) -> Result<Self> {
        let Usual { by_entries, layout, source: usual } = Usual::of(graph, cuda.0.gpu.card)?;
        if graph.reduces() {
            cuda.expect_small_downloads()?;
        }
        let can_fail = graph.steps.iter().any(|step| step.action == Action::Store(Port::Status));
        // The usual kernel is left where the first run looks for it.
        let (kernels, load) = (Cache::new(), || cuda.0.gpu.kernels.get(&usual));
        match &by_entries {
            Some(short) => short.kernels.get_or_make(&short.usual(), load)?,
            None => kernels.get_or_make(&Forms::all(&graph.parameters, Form::default()), load)?,
        };
        let layout = layout.map_or_else(OnceLock::new, |layout| Ok(layout).into());
        Ok(Self { layout, kernels, by_entries, usual, can_fail, waiting: Mutex::default() })
    }

    fn layout(&self, cuda: &Cuda, graph: &ChainGraph) -> Result<&BlockLayout> {
        let make = || BlockLayout::new(&passes::run(graph)?, cuda.0.gpu.card);
        self.layout.get_or_init(make).as_ref().map_err(Clone::clone)
    }

    /// # Safety
    /// The arguments must have been checked against `graph`, for `count` items of type `T`.
    pub(super) unsafe fn run<T: Scalar>(
        &self,
        cuda: &Cuda,
        graph: &ChainGraph,
        count: usize,
        arguments: &[Argument<Device>],
    ) -> Result<Status> {
        if let Some(short) = &self.by_entries
            // SAFETY: the caller has checked the arguments.
            && unsafe { short.try_run(cuda, arguments) }?
        {
            return Ok(Status::FINE);
        }
        let (layout, forms) =
            (self.layout(cuda, graph)?, Forms::of(&graph.parameters, arguments, count));
        let kernel = self
            .kernels
            .get_or_make(&forms, || cuda.0.gpu.kernels.get(&source(graph, layout, &forms)))?;
        let subset = Argument::subset_of(arguments);
        let taken = subset.map_or(count, |subset| subset.items.len());
        let (unit, totals) = (layout.unit, || Total::all(graph, arguments));
        let wave = wave_of(graph, arguments, [taken, unit]);
        let waves_and_units = [taken.div_ceil(wave), wave.div_ceil(unit)];
        let (most_blocks, workspace_len) = workspace(layout, taken.min(wave));

        // Each argument has a room in the buffer, and the last is the blocks' workspace.
        let pairs = || graph.parameters.iter().zip(arguments);
        let waiting = pairs().map(|(parameter, argument)| waiting_len(parameter, argument));
        let mut lens = Vec::from_iter(waiting.chain([workspace_len]));
        for total in totals() {
            lens[total.number] = Partials::room_bytes(&total, waves_and_units) / size_of::<T>();
        }
        let starts = room::starts(&lens);
        let len = starts[lens.len()];
        // Held until all passes are queued, so that two threads' runs do not mix.
        let (mut kept, mut own) =
            (self.waiting.lock().unwrap_or_else(PoisonError::into_inner), None);
        // A graph is launched without that lock.
        let waiting = if graph::is_capturing(&cuda.0.stream)? { &mut own } else { &mut *kept };
        if waiting.as_ref().map_or(0, |&(_, room)| room) < len {
            *waiting = Some((cuda.zeros::<T>(len)?, len));
        }
        let buffer = waiting.as_ref().map(|(buffer, _)| buffer);
        let room = |number: usize| {
            let address = address_of(buffer) + (starts[number] * size_of::<T>()) as u64;
            Room { cuda, scalar: T::KIND, buffer, address }
        };
        let passes = Vec::from_iter(pairs().enumerate().map(|(number, (parameter, argument))| {
            Passes { kind: parameter.kind, argument, room: room(number) }
        }));
        let rooms = totals().map(|total| (total, room(total.number)));
        let partials = Partials::new(rooms, waves_and_units);

        let codes = (self.can_fail && taken > 0).then(|| Codes::new(cuda, count)).transpose()?;
        let failures = codes
            .as_ref()
            .map(|codes| codes.buffer().span::<u32>(0, 1 + count, true))
            .transpose()?;
        let whole_buffer = buffer.map(|buffer| buffer.span::<T>(0, len, true)).transpose()?;
        let words = |ranks: [usize; 2]| {
            let start = Start {
                ranks,
                items: subset.map_or(0, |own| {
                    own.on_device.as_ref().map_or(own.items[0].into(), Allocation::address)
                }),
                codes: codes.as_ref().map_or([0; 2], Codes::words),
                workspace: room(graph.parameters.len()).address,
            };
            let mut words = Vec::from_iter([0].into_iter().chain(start.words()));
            for (((parameter, argument), &form), own) in pairs().zip(&forms.arguments).zip(&passes)
            {
                // The room of a sparse matrix begins with the first item of its wave.
                let earlier = match &argument.data {
                    Data::Sparse(_, sparse) => {
                        (ranks[0] - ranks[0] % sparse.pattern.wave) * sparse.pattern.matrix_len()
                    }
                    _ => 0,
                };
                let room = own.room.address.wrapping_sub((earlier * size_of::<T>()) as u64);
                ports::fields(parameter, form, Some(&argument.data), room, &mut |_, word| {
                    words.push(word)
                });
            }
            words
        };
        // SAFETY: the words are the kernel's, and both it and the passes stay within arguments that have been checked,
        // and within the buffer.
        unsafe {
            passes.iter().try_for_each(|own| own.before())?;
            for begin in (0..taken).step_by(wave) {
                let end = taken.min(begin + wave);
                let blocks = (end - begin).div_ceil(layout.group).min(most_blocks);
                cuda.launch_words(
                    &kernel,
                    blocks,
                    words([begin, end]),
                    arguments.iter().chain(&whole_buffer).chain(&failures),
                )?;
                passes.iter().try_for_each(|own| own.after_items(begin..end))?;
                partials.end_wave(begin / wave, (end - begin).div_ceil(unit))?;
            }
            passes.iter().try_for_each(|own| own.after())?;
            partials.finish()?;
        }
        Ok(Status::on_device(codes))
    }
}

/// The most blocks that a launch on so many items may have, and the numbers of the chain's type in their workspace.
fn workspace(layout: &BlockLayout, items: usize) -> (usize, usize) {
    if layout.is_in_shared {
        return (usize::MAX, 0);
    }
    let (scalar, len) = (layout.loops.scalar, layout.len / layout.loops.scalar.parts());
    let blocks = (WORKSPACE_BYTES / (len * scalar.bytes())).clamp(1, WORKING_BLOCKS).min(items);
    (blocks, blocks * len)
}

impl fmt::Display for CudaChain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.usual.text())
    }
}

fn source(graph: &ChainGraph, layout: &BlockLayout, forms: &Forms) -> Source {
    let mut signature = Signature::new();
    Start::declare(&mut signature, forms.is_listed);
    let port = |(number, (parameter, &form))| {
        ports::declare(number, parameter, [graph.scalar.parts(), layout.unit], form, &mut signature)
    };
    let ports = Vec::from_iter(graph.parameters.iter().zip(&forms.arguments).enumerate().map(port));
    let header = signature.header(NAME, layout.threads, layout.resident);
    let text = by_items::source(layout, &header, &ports, forms.is_listed);
    Source::generated(NAME, text, layout.threads, layout.shared_bytes())
}
