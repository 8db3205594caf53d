//! Chains on CUDA. A block takes a group of items through every stage, with their buffers in shared memory.

mod by_entries;
mod by_items;
mod layout;
mod ports;
mod print;
mod spacing;
#[cfg(test)]
mod tests;

use std::fmt;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use self::by_entries::EntryKernels;
use self::layout::BlockLayout;
use self::ports::Form;
use super::kernel::Cache;
use super::launch::Kernel;
use super::memory::Allocation;
use super::source::Source;
use super::team::{PASSES, TeamLaunch};
use super::{Codes, Cuda, Device, graph};
use crate::argument::{AnyView, Argument, Data};
use crate::backend::{Executor, Status};
use crate::error::Result;
use crate::ir::{Action, ChainGraph, Entrywise, Kind, Parameter, passes};
use crate::scalar::Scalar;

const NAME: &str = "teamblas_chain";

/// Where items outgrow shared memory, no more blocks run than this, nor than have this much workspace between them.
const WORKING_BLOCKS: usize = 512;
const WORKSPACE_BYTES: usize = 1 << 30;

#[allow(missing_debug_implementations)]
pub struct CudaChain {
    /// An entrywise chain has a shorter way for nearly all layouts, and makes this only when it meets another.
    layout: OnceLock<Result<BlockLayout>>,
    kernels: Cache<Vec<Form>, Arc<Kernel>>,
    by_entries: Option<EntryKernels>,
    /// The kernel for arguments that are packed and not conjugated.
    usual: OnceLock<Source>,
    can_fail: bool,
    /// The blocks' workspace and the values that wait to be scattered, and the room that it has. It is kept between runs.
    waiting: Mutex<Option<(Allocation, usize)>>,
}

impl CudaChain {
    pub(super) fn new(cuda: &Cuda, graph: &ChainGraph) -> Result<Self> {
        let by_entries = Entrywise::of(graph).map(EntryKernels::new).transpose()?;
        let can_fail = graph
            .steps
            .iter()
            .any(|step| matches!(&step.action, Action::Call(call) if call.routine.can_fail()));
        let (layout, usual, waiting) = Default::default();
        let chain = Self { layout, kernels: Cache::new(), by_entries, usual, can_fail, waiting };
        let usual = match &chain.by_entries {
            Some(short) => short.source(&short.usual()),
            None => source(
                graph,
                chain.layout(cuda, graph)?,
                &vec![Form::default(); graph.parameters.len()],
            ),
        };
        cuda.0.gpu.kernels.get(chain.usual.get_or_init(|| usual))?;
        Ok(chain)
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
        let (layout, parts) = (self.layout(cuda, graph)?, 1 + usize::from(T::KIND.is_complex()));
        let pairs = || graph.parameters.iter().zip(arguments);
        let forms = Vec::from_iter(
            pairs().map(|(parameter, argument)| Form::of(parameter, argument, count)),
        );
        let kernel = self
            .kernels
            .get_or_make(&forms, || cuda.0.gpu.kernels.get(&source(graph, layout, &forms)))?;

        let (mut blocks, mut used) = (count.div_ceil(layout.group), 0);
        if !layout.is_in_shared {
            blocks = blocks.min(
                (WORKSPACE_BYTES / (layout.len / parts * size_of::<T>())).clamp(1, WORKING_BLOCKS),
            );
            used = blocks * layout.len / parts;
        }
        let waits = |parameter: &Parameter| parameter.kind == Kind::Scattered { atomic: false };
        let entries = |parameter: &Parameter| count * parameter.shape.iter().product::<usize>();
        let len = used
            + graph
                .parameters
                .iter()
                .filter(|parameter| waits(parameter))
                .map(entries)
                .sum::<usize>();
        // Held until both passes are queued, so that two threads' runs do not mix.
        let (mut kept, mut own) =
            (self.waiting.lock().unwrap_or_else(PoisonError::into_inner), None);
        // A graph is launched without that lock.
        let waiting = if graph::is_capturing(&cuda.0.stream)? { &mut own } else { &mut *kept };
        if waiting.as_ref().map_or(0, |&(_, room)| room) < len {
            *waiting = Some((cuda.zeros::<T>(len)?, len));
        }
        let buffer = waiting.as_ref().map(|(buffer, _)| buffer);
        let workspace = buffer.map(|buffer| buffer.span::<T>(0, used, true)).transpose()?;

        let codes = self.can_fail.then(|| Codes::new(cuda, count)).transpose()?;
        let mut signature = ports::start(
            count,
            codes.as_ref().map_or([0; 2], Codes::words),
            buffer.map_or(0, Allocation::address),
        );
        let mut passes = Vec::new();
        for (number, ((parameter, argument), &form)) in pairs().zip(&forms).enumerate() {
            if let (true, Data::Indexed(vector, map), Some(buffer)) =
                (waits(parameter), &argument.data, buffer)
            {
                let values = buffer.span::<T>(used, entries(parameter), true)?;
                ports::bind(number, parameter, parts, form, Some(&values.data), &mut signature);
                let vector =
                    Argument { element: T::ELEMENT, data: Data::Span(AnyView { ..*vector }) };
                let starts = map.starts.span::<u32>(0, map.targets + 1, false)?;
                passes.push((
                    map.targets,
                    [
                        values,
                        starts,
                        map.sources.span::<u32>(0, entries(parameter), false)?,
                        vector,
                    ],
                ));
                used += entries(parameter);
            } else {
                ports::bind(number, parameter, parts, form, Some(&argument.data), &mut signature);
            }
        }
        let failures = codes
            .as_ref()
            .map(|codes| codes.buffer().span::<u32>(0, 1 + count, true))
            .transpose()?;
        // SAFETY: the signature is the kernel's, and both it and the passes stay within arguments that have been
        // checked, and within the buffer.
        unsafe {
            cuda.launch_words(
                &kernel,
                blocks,
                signature.words,
                arguments.iter().chain(&workspace).chain(&failures),
            )?;
            passes.iter().try_for_each(|(league, arguments)| {
                let pass = TeamLaunch {
                    source: PASSES,
                    function: "scatter_pass",
                    league: *league,
                    team_size: Some(1),
                };
                cuda.launch_teams(pass, arguments)
            })?;
        }
        Ok(Status::on_device(codes))
    }
}

impl fmt::Display for CudaChain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.usual.get().map_or(Ok(()), |source| f.write_str(&source.text()))
    }
}

fn source(graph: &ChainGraph, layout: &BlockLayout, forms: &[Form]) -> Source {
    let (mut signature, parts) =
        (ports::start(0, [0; 2], 0), 1 + usize::from(graph.scalar.is_complex()));
    let port = |(number, (parameter, &form))| {
        ports::bind(number, parameter, parts, form, None, &mut signature)
    };
    let ports = Vec::from_iter(graph.parameters.iter().zip(forms).enumerate().map(port));
    let text = by_items::source(layout, &signature.header(NAME, layout.threads), &ports);
    Source::generated(NAME, text, layout.threads, layout.shared_bytes())
}
