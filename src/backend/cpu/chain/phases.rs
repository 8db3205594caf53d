//! A chain's stages as a block goes through them: each phase is one call of generated code or of Rust.

use std::collections::{BTreeMap, HashMap};

use super::jit::Task;
use super::layout::{Layout, Share};
use super::pairing::paired;
use super::planes::Cut;
use super::totals::TOGETHER;
use crate::backend::cpu::limits;
use crate::ir::loops::{Address, Home, Nest, Stage};
use crate::ir::{Call, Port};

/// A port and its buffer.
#[derive(Clone, Copy)]
pub(super) struct Transfer {
    pub(super) port: Port,
    pub(super) buffer: usize,
}

impl Transfer {
    /// Whether it converts whole items to or from a row-major copy, which generated code transposes.
    #[inline]
    pub(super) fn is_staged(self, layout: &Layout) -> bool {
        layout.is_converted(self.port)
            && layout.lanes > 1
            && layout.loops.buffers[self.buffer].len() >= limits::STAGED_ENTRIES
    }
}

/// A port that nests use directly. Its argument goes through the buffer's room in scratch only if it is not contiguous.
pub(super) struct Direct {
    pub(super) transfer: Transfer,
    pub(super) is_read: bool,
    pub(super) is_written: bool,
}

pub(super) struct Phase {
    pub(super) work: Work,
    /// Roughly its instructions.
    pub(super) cost: usize,
    /// What it prefetches, if that is not left to code that runs once for each block.
    pub(super) share: Option<Share>,
}

pub(super) enum Work {
    Read(Transfer),
    Write(Transfer),
    Compute(Vec<Nest>),
    /// Reductions of one buffer, in one pass. If they alone want an input of single numbers, that is the `source`. It is
    /// copied to the buffer only if it is not contiguous.
    Reduce {
        buffer: usize,
        ports: Vec<Port>,
        source: Option<Port>,
    },
    /// So many turns, each of which reads a plane of some arguments and runs the nests on one plane.
    Planes {
        turns: usize,
        reads: Vec<(Transfer, Cut)>,
        nests: Vec<Nest>,
    },
    Call {
        call: Box<Call>,
        operands: Vec<Address>,
        buffer: usize,
    },
}

/// The reads of what all items share, and the phases of a block. Vectors have so many lanes.
pub(super) fn phases(layout: &Layout, width: usize) -> (Vec<Transfer>, Vec<Phase>) {
    let (lens, mut shared, mut phases) = (layout.region_lens(), Vec::new(), Vec::<Phase>::new());
    let placed = |nest: &Nest, is_plane: bool| {
        let nest = layout.placed(nest, is_plane);
        // An open block may end anywhere.
        let nest = if layout.is_open { nest } else { paired(nest, width) };
        nest.verify(|region| lens[region]).unwrap_or_else(|fault| panic!("{fault}:\n{nest}"));
        nest
    };
    // Any other reads among the stages of planes go before them.
    let (mut reads, mut nests, mut cost_of_planes) = (Vec::new(), Vec::new(), 0);
    for (number, stage) in layout.loops.stages.iter().enumerate() {
        let mut cost = layout.cost_of(stage, width);
        let work = match (stage, layout.splits.around(number), phases.last_mut()) {
            (&Stage::Read(port, buffer), ..) if layout.loops.buffers[buffer].is_shared => {
                shared.push(Transfer { port, buffer });
                continue;
            }
            (&Stage::Read(port, buffer), ..) if layout.splits.cuts.contains_key(&buffer) => {
                reads.push((Transfer { port, buffer }, layout.splits.cuts[&buffer]));
                cost_of_planes += cost;
                continue;
            }
            (&Stage::Read(port, buffer), ..) => Work::Read(Transfer { port, buffer }),
            (
                &Stage::Write(port, buffer),
                _,
                Some(Phase { work: Work::Reduce { buffer: same, ports, .. }, cost: total, .. }),
            ) if buffer == *same
                && ports.len() < TOGETHER
                && layout.stored_per_entry(port) == layout.stored_per_entry(ports[0]) =>
            {
                ports.push(port);
                *total += cost;
                continue;
            }
            (&Stage::Write(port, buffer), ..) if layout.stored_per_entry(port).is_some() => {
                Work::Reduce { buffer, ports: vec![port], source: None }
            }
            (&Stage::Write(port, buffer), ..) => Work::Write(Transfer { port, buffer }),
            (Stage::Call { call, operands, buffer }, ..) => {
                let operands = operands.iter().map(|operand| layout.place(operand)).collect();
                Work::Call { call: call.clone(), operands, buffer: *buffer }
            }
            (Stage::Run(nest), Some(planes), _) => {
                nests.push(placed(nest, true));
                cost_of_planes += cost;
                if number + 1 < planes.stages.end {
                    continue;
                }
                cost = std::mem::take(&mut cost_of_planes);
                Work::Planes {
                    turns: planes.turns,
                    reads: std::mem::take(&mut reads),
                    nests: std::mem::take(&mut nests),
                }
            }
            (
                Stage::Run(nest),
                None,
                Some(Phase { work: Work::Compute(nests), cost: total, .. }),
            ) => {
                nests.push(placed(nest, false));
                *total += cost;
                continue;
            }
            (Stage::Run(nest), ..) => Work::Compute(vec![placed(nest, false)]),
        };
        phases.push(Phase { work, cost, share: None });
    }
    (shared, without_copies_for_reductions(layout, phases))
}

/// Makes each input of single numbers that only one phase of reductions wants the source of that phase.
fn without_copies_for_reductions(layout: &Layout, mut phases: Vec<Phase>) -> Vec<Phase> {
    let (mut uses, mut inputs) = (vec![0; layout.loops.buffers.len()], HashMap::new());
    for stage in &layout.loops.stages {
        stage.buffers().for_each(|buffer| uses[buffer] += 1);
        if let &Stage::Read(port, buffer) = stage
            && layout.is_input(port)
            && layout.loops.buffers[buffer].len() == 1
        {
            inputs.insert(buffer, port);
        }
    }
    let mut is_source = vec![false; uses.len()];
    for Phase { work, .. } in &mut phases {
        if let Work::Reduce { buffer, ports, source } = work
            && uses[*buffer] == ports.len() + 1
        {
            *source = inputs.get(buffer).copied();
            is_source[*buffer] = source.is_some();
        }
    }
    phases.retain(|phase| !matches!(phase.work, Work::Read(read) if is_source[read.buffer]));
    phases
}

impl Work {
    /// What generated code does of it.
    pub(super) fn tasks(&self, layout: &Layout) -> Vec<Task<'_>> {
        let is_transposed =
            |port: Port| layout.lanes > 1 && !layout.is_open && layout.is_plain(port);
        match *self {
            Self::Compute(ref nests) => vec![Task::Compute(nests)],
            Self::Planes { ref reads, ref nests, .. } => reads
                .iter()
                .map(|(read, _)| Task::Read(read.port, read.buffer))
                .chain([Task::Compute(nests)])
                .collect(),
            Self::Read(Transfer { port, buffer }) if is_transposed(port) => {
                vec![Task::Read(port, buffer)]
            }
            Self::Write(Transfer { port, buffer }) if is_transposed(port) => {
                vec![Task::Write(port, buffer)]
            }
            _ => Vec::new(),
        }
    }

    /// The real numbers of its row-major copies: those that planes are read from if their arguments are not contiguous,
    /// or the one that long items of another type are transposed in.
    pub(super) fn staged_len(&self, layout: &Layout) -> usize {
        let len = |transfer: &Transfer| layout.loops.buffers[transfer.buffer].len() * layout.lanes;
        match self {
            Self::Planes { reads, .. } => reads.iter().map(|(read, _)| len(read)).sum(),
            Self::Read(transfer) | Self::Write(transfer) if transfer.is_staged(layout) => {
                len(transfer)
            }
            _ => 0,
        }
    }

    /// They are only kept for the interpreter.
    pub(super) fn nests_mut(&mut self) -> Option<&mut Vec<Nest>> {
        match self {
            Self::Compute(nests) | Self::Planes { nests, .. } => Some(nests),
            _ => None,
        }
    }
}

/// An output that is loaded too has two buffers, but only one place.
pub(super) fn direct_ports(layout: &Layout) -> Vec<Direct> {
    let (mut all, is_stored) = (BTreeMap::new(), layout.loops.stored_buffers());
    for (buffer, _) in layout.loops.spans().iter().enumerate().filter(|(_, span)| span.is_some()) {
        if let Home::Port(port) = layout.loops.buffers[buffer].home {
            let new =
                Direct { transfer: Transfer { port, buffer }, is_read: false, is_written: false };
            let direct = all.entry(layout.number_of(port)).or_insert(new);
            *if is_stored[buffer] { &mut direct.is_written } else { &mut direct.is_read } = true;
        }
    }
    all.into_values().collect()
}
