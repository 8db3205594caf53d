//! A compiled chain in one layout, and how it takes a block of items through its stages.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;

use super::ahead::{self, Ahead, Share};
use super::block::Block;
use super::jit::{self, Code, Pool, Task};
use super::layout::{Layout, Region};
use super::transfer::Place;
use super::{call, interpret};
use crate::backend::FailureLog;
use crate::backend::cpu::{Cpu, Isa, limits};
use crate::error::Result;
use crate::ir::loops::{Address, Home, Nest, Stage};
use crate::ir::{Call, Float, Port};
use crate::view::HostBuffer;

pub(super) struct BlockKernel {
    isa: Isa,
    pub(super) layout: Layout,
    /// What all items share, which a thread reads once.
    shared: Vec<Transfer>,
    /// The ports that nests use directly.
    direct: Vec<Direct>,
    phases: Vec<Phase>,
    /// For each port, what its gather or scatter fetches.
    shares: Vec<Option<Share>>,
    /// Without it, the interpreter runs the nests.
    code: Option<Code>,
    pool: HostBuffer<u8>,
    /// The offsets in the workspace of the calls' own workspace, and of its end.
    calls_start: usize,
    pub(super) workspace_bytes: usize,
    /// Roughly what one block costs.
    pub(super) cycles: usize,
}

/// A port and its buffer.
#[derive(Clone, Copy)]
struct Transfer {
    port: Port,
    buffer: usize,
}

/// Its argument goes through the buffer's room in scratch only if it is not contiguous.
struct Direct {
    transfer: Transfer,
    is_read: bool,
    is_written: bool,
}

/// Each has the function of the same number, if the code has one.
enum Phase {
    Read(Transfer),
    Write(Transfer),
    /// The nests are only kept for the interpreter.
    Compute(Vec<Nest>),
    Call {
        call: Box<Call>,
        operands: Vec<Address>,
        buffer: usize,
    },
}

/// One thread's part of a run.
pub(super) struct Worker<'a> {
    /// It has one thread.
    pub(super) cpu: &'a Cpu,
    pub(super) workspace: *mut u8,
    /// One for each port.
    pub(super) places: &'a mut [Place<'a>],
    pub(super) log: &'a FailureLog,
}

impl BlockKernel {
    pub(super) fn new(isa: Isa, layout: Layout) -> Result<Self> {
        let (lens, mut shared, mut phases) = (layout.region_lens(), Vec::new(), Vec::new());
        for stage in &layout.loops.stages {
            match stage {
                &Stage::Read(port, buffer) if layout.loops.buffers[buffer].is_shared => {
                    shared.push(Transfer { port, buffer })
                }
                &Stage::Read(port, buffer) => phases.push(Phase::Read(Transfer { port, buffer })),
                &Stage::Write(port, buffer) => phases.push(Phase::Write(Transfer { port, buffer })),
                Stage::Call { call, operands, buffer } => {
                    let operands = operands.iter().map(|operand| layout.place(operand)).collect();
                    phases.push(Phase::Call { call: call.clone(), operands, buffer: *buffer });
                }
                Stage::Run(nest) => {
                    let nest = layout.placed(nest);
                    nest.verify(|region| lens[region])
                        .unwrap_or_else(|fault| panic!("{fault}:\n{nest}"));
                    match phases.last_mut() {
                        Some(Phase::Compute(nests)) => nests.push(nest),
                        _ => phases.push(Phase::Compute(vec![nest])),
                    }
                }
            }
        }

        let ((fetched, indexed), mut shares) = (
            ahead::shares(&layout, isa.vector_bytes() / layout.element()),
            vec![None; layout.ports()],
        );
        indexed.into_iter().for_each(|(port, share)| shares[layout.number_of(port)] = Some(share));
        let mut pool = Pool::new(layout.element(), &layout.tables);
        let code = jit::compile(
            isa,
            &layout,
            &Vec::from_iter(phases.iter().map(|phase| phase.task(&layout))),
            &fetched,
            &mut pool,
        );
        let (mut spill_bytes, mut call_bytes) =
            (code.as_ref().map_or(0, |code| code.spill_bytes), 0);
        for phase in &mut phases {
            match phase {
                Phase::Compute(nests) if code.is_some() => *nests = Vec::new(),
                Phase::Compute(nests) => {
                    spill_bytes =
                        nests.iter().map(interpret::workspace_bytes).fold(spill_bytes, usize::max)
                }
                Phase::Call { call, .. } => {
                    call_bytes = call_bytes.max(call::workspace_bytes(call, &layout))
                }
                Phase::Read(_) | Phase::Write(_) => {}
            }
        }
        let (calls_start, mut constants) = (
            (layout.spill_start() + spill_bytes).next_multiple_of(64),
            HostBuffer::zeros(pool.bytes.len())?,
        );
        constants.as_mut_slice().copy_from_slice(&pool.bytes);
        Ok(Self {
            isa,
            shared,
            direct: direct_ports(&layout),
            phases,
            shares,
            code,
            pool: constants,
            calls_start,
            workspace_bytes: (calls_start + call_bytes).next_multiple_of(64),
            cycles: layout.cost(isa.vector_bytes() / layout.element()).div_ceil(2),
            layout,
        })
    }

    /// Where a buffer has its room in scratch.
    #[inline]
    fn room<R>(&self, worker: &Worker, buffer: usize) -> *mut R {
        worker
            .workspace
            .wrapping_add(self.layout.scratch_start())
            .cast::<R>()
            .wrapping_add(self.layout.offsets[buffer])
    }

    /// # Safety
    /// The workspace must be the thread's own, begin on a cache line and have `workspace_bytes`. The places must be
    /// those of arguments that have been checked against the chain, and `R` its real type.
    pub(super) unsafe fn read_shared<R: Float>(&self, worker: &Worker) {
        let parts = self.layout.loops.scalar.parts();
        for &Transfer { port, buffer } in &self.shared {
            let (block, place) = (
                self.sized(Block::new(0..1, None, parts, 1), buffer),
                worker.places[self.layout.number_of(port)],
            );
            // SAFETY: the argument has one item of the buffer's length, and the room is for one.
            unsafe { block.read(self.isa, place, self.room::<R>(worker, buffer)) };
        }
    }

    #[inline]
    fn sized<'a>(&self, block: Block<'a>, buffer: usize) -> Block<'a> {
        Block { len: self.layout.loops.buffers[buffer].len(), ..block }
    }

    /// Takes the items of these ranks in a subset, or else in the whole batch.
    ///
    /// # Safety
    /// As for [`read_shared`](Self::read_shared), which must have been called. The places must have those items, which
    /// are no more than the lanes, and no other thread may be using them.
    pub(super) unsafe fn run<R: Float>(
        &self,
        worker: &Worker,
        ranks: Range<usize>,
        subset: Option<&[u32]>,
    ) {
        let layout = &self.layout;
        let block @ Block { first, count, .. } =
            Block::new(ranks, subset, layout.loops.scalar.parts(), layout.lanes);
        let parts = |Transfer { port, buffer }| {
            (
                self.sized(block, buffer),
                worker.places[layout.number_of(port)],
                self.room::<R>(worker, buffer),
            )
        };
        // SAFETY: the frame has these words, and the layout has given each buffer its room. The code and the nests
        // have been verified to stay within the rooms, and within a block of each port that the frame points to.
        unsafe {
            let set = |offset: usize, word: *mut u8| *worker.workspace.add(offset).cast() = word;
            let point = |port: Port, items: *mut R| {
                set(Layout::pointer_of(layout.number_of(port)), items.cast())
            };
            let width = self.isa.vector_bytes() / size_of::<R>();
            *worker.workspace.cast() = [count / width, count % width];
            for &(port, bytes) in &layout.fetched {
                let ahead = worker.places[layout.number_of(port)].in_memory(
                    first,
                    bytes / layout.lanes,
                    layout.loops.scalar.bytes(),
                );
                let cursor = ahead.map_or(worker.workspace, |start| {
                    start.wrapping_add(bytes.max(limits::CHAIN_PREFETCH_BYTES))
                });
                set(layout.cursor_of(layout.number_of(port)), cursor);
            }
            for direct in &self.direct {
                let (block, place, room) = parts(direct.transfer);
                let items = block.contiguous(place);
                if items.is_none() && direct.is_read {
                    block.read(self.isa, place, room);
                }
                point(direct.transfer.port, items.unwrap_or(room));
            }

            for (number, phase) in self.phases.iter().enumerate() {
                let function = self
                    .code
                    .as_ref()
                    .and_then(|code| Some((&code.executable, code.functions[number]?)));
                match (phase, function) {
                    (Phase::Compute(_), Some((code, function))) => {
                        code.call(function, worker.workspace, self.pool.as_slice().as_ptr())
                    }
                    (Phase::Compute(nests), None) => {
                        let (values, open) = (
                            worker.workspace.add(layout.spill_start()).cast(),
                            layout.is_open.then_some(count),
                        );
                        nests.iter().for_each(|nest| {
                            interpret::run::<R>(
                                nest,
                                open,
                                &|region| self.start_of(worker, region),
                                values,
                            )
                        });
                    }
                    (&(Phase::Read(transfer) | Phase::Write(transfer)), _) => {
                        let (mut block, place, room) = parts(transfer);
                        if let Some((port, share)) = &self.shares[layout.number_of(transfer.port)] {
                            let cursor =
                                worker.workspace.add(layout.cursor_of(layout.number_of(*port)));
                            block.ahead = Ahead::new(*cursor.cast(), share);
                        }
                        match function
                            .zip(block.contiguous::<R>(place).filter(|_| count == layout.lanes))
                        {
                            Some(((code, function), items)) => {
                                point(transfer.port, items);
                                code.call(
                                    function,
                                    worker.workspace,
                                    self.pool.as_slice().as_ptr(),
                                );
                            }
                            None if matches!(phase, Phase::Read(_)) => {
                                block.read(self.isa, place, room)
                            }
                            None => block.write(room, place, worker.log),
                        }
                    }
                    (Phase::Call { call, operands, buffer }, _) => {
                        let space = std::slice::from_raw_parts_mut(
                            worker.workspace.add(self.calls_start),
                            self.workspace_bytes - self.calls_start,
                        );
                        let value =
                            call::Value { first: self.room::<R>(worker, *buffer), layout, count };
                        value.gather(call, operands, &|region| self.start_of(worker, region));
                        value.solve(call, worker.cpu, space);
                    }
                }
            }

            for direct in self.direct.iter().filter(|direct| direct.is_written) {
                let (block, place, room) = parts(direct.transfer);
                if block.contiguous::<R>(place).is_none() {
                    block.write(room, place, worker.log);
                }
            }
        }
    }

    /// # Safety
    /// The frame must have been set for a block.
    unsafe fn start_of<R>(&self, worker: &Worker, region: usize) -> *mut R {
        match Region::of(region) {
            Region::Scratch => worker.workspace.wrapping_add(self.layout.scratch_start()).cast(),
            Region::Tables => self.pool.as_slice().as_ptr().cast_mut().cast(),
            // SAFETY: the frame has a pointer for each port.
            Region::Port(port) => unsafe { *worker.workspace.add(Layout::pointer_of(port)).cast() },
        }
    }
}

impl Phase {
    fn task(&self, layout: &Layout) -> Task<'_> {
        let is_transposed = |port: Port| {
            layout.lanes > 1
                && !layout.is_open
                && matches!(port, Port::Argument(_))
                && !layout.is_indexed(port)
        };
        match *self {
            Self::Compute(ref nests) => Task::Compute(nests),
            Self::Read(Transfer { port, buffer }) if is_transposed(port) => {
                Task::Read(port, buffer)
            }
            Self::Write(Transfer { port, buffer }) if is_transposed(port) => {
                Task::Write(port, buffer)
            }
            _ => Task::Compute(&[]),
        }
    }
}

/// An output that is loaded too has two buffers, but only one place.
fn direct_ports(layout: &Layout) -> Vec<Direct> {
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

impl fmt::Display for BlockKernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.code {
            Some(code) => write!(f, "{} bytes of {} machine code", code.executable.bytes, self.isa),
            None => write!(f, "interpreted"),
        }?;
        match (self.layout.is_open, self.layout.lanes) {
            (true, _) => write!(f, ", along runs of entries"),
            (false, 1) => write!(f, ", one item at a time"),
            (false, lanes) => write!(f, ", on blocks of {lanes} items"),
        }?;
        write!(f, ", in {} bytes of scratch", self.layout.scratch_bytes())
    }
}
