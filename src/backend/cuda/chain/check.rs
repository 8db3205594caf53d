//! What a chain needs of a GPU that is only named.

use std::fmt;

use super::Usual;
use crate::backend::cuda::compiler::Compiler;
use crate::backend::cuda::driver::Card;
use crate::error::{Result, error};
use crate::ir::ChainGraph;

/// Each architecture, the KiB of shared memory that a block can have, and the cards that it is known by.
const CARDS: [(u32, usize, &[&str]); 11] = [
    (70, 96, &["V100"]),
    (75, 64, &["T4"]),
    (80, 163, &["A100", "A30"]),
    (86, 99, &["A10", "A40"]),
    (87, 163, &[]),
    (89, 99, &["L4", "L40", "L40S"]),
    (90, 227, &["H100", "H200", "GH200"]),
    (100, 227, &["B200", "GB200"]),
    (103, 227, &["B300"]),
    (120, 99, &[]),
    (121, 99, &[]),
];

/// This says what the kernel of a chain takes of a GPU. [`Chain::check_cuda`](crate::Chain::check_cuda) gives it, and has an
/// example.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CudaUsage {
    /// A block has this many threads.
    pub threads: usize,
    /// Each thread has this many registers.
    pub registers: usize,
    /// A thread stores this many bytes in memory for want of registers.
    pub spilled_bytes: usize,
    /// A block has this many bytes of shared memory.
    pub shared_bytes: usize,
    /// A block works in this many bytes of global memory if an item outgrows shared memory. Such a kernel is much slower.
    pub workspace_bytes: usize,
}

impl fmt::Display for CudaUsage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { threads, registers, spilled_bytes, shared_bytes, workspace_bytes } = self;
        write!(
            f,
            "{threads} threads of {registers} registers, {spilled_bytes} bytes spilled, \
             {shared_bytes} bytes of shared memory, {workspace_bytes} bytes of workspace"
        )
    }
}

impl CudaUsage {
    /// `gpu` is a name that the user has typed.
    pub(crate) fn of(graph: &ChainGraph, gpu: &str) -> Result<Self> {
        let card = named(gpu)?;
        let Usual { source, layout, .. } = Usual::of(graph, card)?;
        let outgrown = layout.filter(|layout| !layout.is_in_shared);
        let workspace_bytes = outgrown.map_or(0, |layout| layout.len * graph.scalar.real().bytes());
        let log = Compiler::exactly_for(card.architecture)?.report(&source.text())?;
        let registers = numbers_before(&log, " registers").max();
        Ok(Self {
            threads: source.threads,
            registers: registers
                .ok_or_else(|| error!(Compile, "CUDA: NVRTC counted no registers:\n{log}"))?,
            spilled_bytes: numbers_before(&log, " bytes spill stores").sum(),
            shared_bytes: source.shared_bytes + numbers_before(&log, " bytes smem").sum::<usize>(),
            workspace_bytes,
        })
    }
}

fn named(gpu: &str) -> Result<Card> {
    let names = |&(architecture, _, cards): &(u32, usize, &[&str])| {
        Vec::from_iter(
            cards.iter().map(|&card| card.to_owned()).chain([format!("sm_{architecture}")]),
        )
    };
    let found =
        CARDS.iter().find(|own| names(own).iter().any(|name| name.eq_ignore_ascii_case(gpu)));
    found.map(|&(architecture, kib, _)| Card { architecture, shared_memory: kib << 10 }).ok_or_else(
        || {
            let known = Vec::from_iter(CARDS.iter().flat_map(names)).join(", ");
            error!(Argument, "check_cuda: expected one of {known}, found {gpu:?}")
        },
    )
}

/// The numbers that are followed by these words.
fn numbers_before<'a>(log: &'a str, words: &'a str) -> impl Iterator<Item = usize> {
    log.match_indices(words).filter_map(|(at, _)| log[..at].rsplit(' ').next()?.parse().ok())
}
