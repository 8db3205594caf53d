//! A compiled chain in one layout, and how it takes a block of items through its phases.

use std::fmt;
use std::ops::Range;

use super::ahead::{self, Ahead};
use super::block::Block;
use super::jit::{self, Code, Function, Pool};
use super::layout::{Layout, Region};
use super::phases::{Direct, Phase, Transfer, Work, direct_ports, phases};
use super::planes::Cut;
use super::totals::{Rows, TOGETHER};
use super::transfer::Place;
use super::{call, interpret};
use crate::backend::FailureLog;
use crate::backend::cpu::{Cpu, Isa, limits};
use crate::error::Result;
use crate::ir::loops::Nest;
use crate::ir::{Float, Port};
use crate::view::HostBuffer;

pub(super) struct BlockKernel {
    isa: Isa,
    pub(super) layout: Layout,
    /// What all items share, which a thread reads once.
    shared: Vec<Transfer>,
    direct: Vec<Direct>,
    /// Each has the function of the same number, if the code has one.
    phases: Vec<Phase>,
    /// Without it, the interpreter runs the nests.
    code: Option<Code>,
    pool: HostBuffer<u8>,
    /// The offsets in the workspace of the room for a call or for a staged copy, and of its end.
    spare_start: usize,
    pub(super) workspace_bytes: usize,
    /// Roughly what one block costs.
    pub(super) cycles: usize,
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
        let width = isa.vector_bytes() / layout.element();
        let (shared, mut phases) = phases(&layout, width);
        let fetched = ahead::share_out(&layout, width, &mut phases);
        let functions = phases.iter().map(|Phase { work, share, .. }| {
            let fetched = match (work, share) {
                (Work::Planes { turns, .. }, Some(share)) => {
                    Some(share.bytes.len().div_ceil(*turns))
                }
                (Work::Planes { .. }, None) => Some(0),
                _ => None,
            };
            Function { tasks: work.tasks(&layout), fetched }
        });
        let mut pool = Pool::new(layout.element(), &layout.tables);
        let code = jit::compile(isa, &layout, &Vec::from_iter(functions), &fetched, &mut pool);

        let (mut spill_bytes, mut spare_bytes) =
            (code.as_ref().map_or(0, |code| code.spill_bytes), 0);
        for Phase { work, .. } in &mut phases {
            spare_bytes = spare_bytes.max(match work {
                Work::Call { call, .. } => call::workspace_bytes(call, &layout),
                _ => work.staged_len(&layout) * layout.element(),
            });
            match work.nests_mut() {
                Some(nests) if code.is_some() => *nests = Vec::new(),
                Some(nests) => {
                    spill_bytes =
                        nests.iter().map(interpret::workspace_bytes).fold(spill_bytes, usize::max)
                }
                None => {}
            }
        }
        let spare_start = (layout.spill_start() + spill_bytes).next_multiple_of(64);
        let mut constants = HostBuffer::zeros(pool.bytes.len())?;
        constants.as_mut_slice().copy_from_slice(&pool.bytes);
        Ok(Self {
            isa,
            shared,
            direct: direct_ports(&layout),
            phases,
            code,
            pool: constants,
            spare_start,
            workspace_bytes: (spare_start + spare_bytes).next_multiple_of(64),
            cycles: layout.cost(width).div_ceil(2),
            layout,
        })
    }

    /// # Safety
    /// The workspace must be the thread's own, begin on a cache line and have `workspace_bytes`. The places must be
    /// those of arguments that have been checked against the chain, and `R` its real type.
    pub(super) unsafe fn read_shared<R: Float>(&self, worker: &Worker) {
        let block = Block::new(0..1, None, self.layout.loops.scalar.parts(), 1);
        for &transfer in &self.shared {
            let (block, place, room) = Running::<R>::new(self, worker, block).parts(transfer);
            // SAFETY: the argument has one item of the buffer's length, and the room is for one.
            unsafe { block.read(self.isa, place, room) };
        }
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
        let block = Block::new(ranks, subset, self.layout.loops.scalar.parts(), self.layout.lanes);
        let running = Running::<R>::new(self, worker, block);
        // SAFETY: the shared inputs have been read, and the block's items exist, fit the lanes and are this thread's own.
        unsafe {
            running.begin();
            self.phases.iter().enumerate().for_each(|(number, phase)| running.phase(number, phase));
            for direct in self.direct.iter().filter(|direct| direct.is_written) {
                let (block, place, room) = running.parts(direct.transfer);
                if block.contiguous::<R>(place).is_none() {
                    block.write(room, place, worker.log);
                }
            }
        }
    }
}

/// A block on its way. The unsafe methods need what [`BlockKernel::run`] does.
///
/// They rest on the layout, which has given each buffer its room and the frame its words, and on the verifier, which
/// has bounded the code and the nests by those rooms and by a block of each port that the frame points to.
struct Running<'a, 'w, R> {
    kernel: &'a BlockKernel,
    layout: &'a Layout,
    worker: &'a Worker<'w>,
    block: Block<'a>,
    scratch: *mut R,
}

impl<'a, 'w, R: Float> Running<'a, 'w, R> {
    #[inline]
    fn new(kernel: &'a BlockKernel, worker: &'a Worker<'w>, block: Block<'a>) -> Self {
        let scratch = worker.workspace.wrapping_add(kernel.layout.scratch_start()).cast();
        Self { kernel, layout: &kernel.layout, worker, block, scratch }
    }

    /// The block of a transfer, its place, and its room in scratch.
    #[inline]
    fn parts(&self, Transfer { port, buffer }: Transfer) -> (Block<'a>, Place<'a>, *mut R) {
        let block = Block { len: self.layout.loops.buffers[buffer].len(), ..self.block };
        (
            block,
            self.worker.places[self.layout.number_of(port)],
            self.scratch.wrapping_add(self.layout.offsets[buffer]),
        )
    }

    /// The word at an offset in the frame.
    #[inline]
    fn word<T>(&self, offset: usize) -> *mut *mut T {
        self.worker.workspace.wrapping_add(offset).cast()
    }

    #[inline]
    fn pointer(&self, port: Port) -> *mut *mut R {
        self.word(Layout::pointer_of(self.layout.number_of(port)))
    }

    fn spare(&self) -> *mut R {
        self.worker.workspace.wrapping_add(self.kernel.spare_start).cast()
    }

    /// Sets the frame.
    ///
    /// # Safety
    /// The block's items must be live and this thread's own, and the worker must have been made for this kernel.
    #[inline]
    unsafe fn begin(&self) {
        let (Self { kernel, layout, worker, .. }, Block { first, count, .. }) = (self, self.block);
        let width = kernel.isa.vector_bytes() / size_of::<R>();
        // SAFETY: the layout has given the frame these words.
        unsafe {
            *worker.workspace.cast() = [count / width, count % width];
            for &(port, bytes) in &layout.fetched {
                let place = worker.places[layout.number_of(port)];
                let own = place.in_memory(first, bytes / layout.lanes, layout.loops.scalar.bytes());
                let next =
                    own.map(|start| start.wrapping_add(bytes.max(limits::CHAIN_PREFETCH_BYTES)));
                *self.word(layout.cursor_of(port)) = next.unwrap_or(worker.workspace);
            }
            for direct in &kernel.direct {
                let (block, place, room) = self.parts(direct.transfer);
                let items = block.contiguous(place);
                if items.is_none() && direct.is_read {
                    block.read(kernel.isa, place, room);
                }
                *self.pointer(direct.transfer.port) = items.unwrap_or(room);
            }
        }
    }

    /// Calls the function of a phase, if it has one.
    ///
    /// # Safety
    /// As for [`begin`](Self::begin), which must have been called. What it is given must be of this kernel's next phase.
    #[inline]
    unsafe fn call(&self, number: usize) -> bool {
        let Some(code) = &self.kernel.code else { return false };
        let pool = self.kernel.pool.as_slice().as_ptr();
        // SAFETY: the verifier has bounded the code by the frame, the pool and the buffers.
        code.functions[number]
            .map(|function| unsafe { code.executable.call(function, self.worker.workspace, pool) })
            .is_some()
    }

    /// # Safety
    /// As for [`begin`](Self::begin), which must have been called. What it is given must be of this kernel's next phase.
    #[inline]
    unsafe fn phase(&self, number: usize, Phase { work, share, .. }: &Phase) {
        let (kernel, layout) = (self.kernel, self.layout);
        // SAFETY: the layout has given each buffer its room, and the verifier has bounded the work by those.
        unsafe {
            let ahead = share
                .as_ref()
                .map_or(Ahead::NOTHING, |share| Ahead::new(*self.word(share.cursor), &share.bytes));
            // Generated code transposes a whole block between its room and these items.
            let transposes = |port: Port, items: Option<*mut R>| {
                items.is_some_and(|items| {
                    *self.pointer(port) = items;
                    self.call(number)
                })
            };
            let is_staged = |transfer: Transfer| {
                transfer.is_staged(layout)
                    && self.block.count == layout.lanes
                    && kernel.code.is_some()
            };
            match *work {
                Work::Read(transfer) if is_staged(transfer) => {
                    let (block, place, _) = self.parts(transfer);
                    block.each_item(self.spare(), |item, room| item.read(kernel.isa, place, room));
                    assert!(transposes(transfer.port, Some(self.spare())));
                }
                Work::Write(transfer) if is_staged(transfer) => {
                    let (block, place, _) = self.parts(transfer);
                    assert!(transposes(transfer.port, Some(self.spare())));
                    block.each_item(self.spare(), |item, room| {
                        item.write(room, place, self.worker.log)
                    });
                }
                Work::Compute(ref nests) if !self.call(number) => self.interpret(nests),
                Work::Compute(_) => {}
                Work::Reduce { buffer, ref ports, source } => {
                    self.reduce(buffer, ports, source, ahead)
                }
                Work::Planes { turns, ref reads, ref nests } => {
                    self.planes(number, turns, reads, nests, ahead)
                }
                Work::Read(transfer) => {
                    let (block, place, room) = self.parts(transfer);
                    if !transposes(transfer.port, block.whole_run(place)) {
                        Block { ahead, ..block }.read(kernel.isa, place, room);
                    }
                }
                Work::Write(transfer) => {
                    let (block, place, room) = self.parts(transfer);
                    if !transposes(transfer.port, block.whole_run(place)) {
                        Block { ahead, ..block }.write(room, place, self.worker.log);
                    }
                }
                Work::Call { ref call, ref operands, buffer } => {
                    let space = std::slice::from_raw_parts_mut(
                        self.spare().cast(),
                        kernel.workspace_bytes - kernel.spare_start,
                    );
                    let value = call::Value {
                        first: self.scratch.add(layout.offsets[buffer]),
                        layout,
                        count: self.block.count,
                    };
                    value.gather(call, operands, &|region| self.start_of(region));
                    value.solve(call, self.worker.cpu, space);
                }
            }
        }
    }

    /// # Safety
    /// As for [`begin`](Self::begin), which must have been called. What it is given must be of this kernel's next phase.
    unsafe fn reduce(&self, buffer: usize, ports: &[Port], source: Option<Port>, ahead: Ahead) {
        let rows_of =
            |k: usize| match self.worker.places[self.layout.number_of(ports[k % ports.len()])] {
                Place::Reduced(rows) => rows,
                _ => unreachable!("the port is a reduction's"),
            };
        let (isa, all) = (self.kernel.isa, std::array::from_fn::<_, TOGETHER, _>(rows_of));
        let (block, place, room) =
            self.parts(Transfer { port: source.unwrap_or(ports[0]), buffer });
        // SAFETY: the room has all the lanes of the buffer, and so has a whole run of the source. The block is the wave's.
        unsafe {
            let items = source.map_or(room, |_| {
                block.whole_run(place).unwrap_or_else(|| {
                    block.read(isa, place, room);
                    room
                })
            });
            let items = std::slice::from_raw_parts(items, block.len * block.lanes);
            Rows::write(&all[..ports.len()], isa, Block { ahead, ..block }, items);
        }
    }

    /// # Safety
    /// As for [`begin`](Self::begin), which must have been called. What it is given must be of this kernel's next phase.
    unsafe fn planes(
        &self,
        number: usize,
        turns: usize,
        reads: &[(Transfer, Cut)],
        nests: &[Nest],
        ahead: Ahead,
    ) {
        let (layout, mut spare, mut ahead) = (self.layout, self.spare(), ahead.in_turns(turns));
        // SAFETY: the layout and the verifier bound the loops, and the spare room has a block of each read.
        unsafe {
            for &(read, _) in reads {
                let (block, place, _) = self.parts(read);
                *self.pointer(read.port) = block.whole_run(place).unwrap_or_else(|| {
                    block.each_item(spare, |item, room| item.read(self.kernel.isa, place, room));
                    spare
                });
                spare = spare.add(block.len * block.lanes);
            }
            for turn in 0..turns {
                for (window, offset) in layout.windows_of(turns) {
                    *self.word(offset) = self.start_of(window.region).add(turn * window.step);
                }
                *self.word(layout.plane_cursor()) = ahead.pass_on().cast_mut();
                let is_interpreted = !self.call(number);
                for &(read, cut) in reads {
                    let (block, _, room) = self.parts(read);
                    if is_interpreted {
                        block.read_plane(*self.pointer(read.port), cut, room);
                    }
                    *self.pointer(read.port) = (*self.pointer(read.port)).add(cut.len);
                }
                if is_interpreted {
                    self.interpret(nests);
                }
            }
        }
    }

    /// # Safety
    /// As for [`begin`](Self::begin), which must have been called. What it is given must be of this kernel's next phase.
    unsafe fn interpret(&self, nests: &[Nest]) {
        let values = self.worker.workspace.wrapping_add(self.layout.spill_start()).cast();
        let open = self.layout.is_open.then_some(self.block.count);
        // SAFETY: the verifier has bounded each nest by its regions.
        nests.iter().for_each(|nest| unsafe {
            interpret::run::<R>(nest, open, &|region| self.start_of(region), values)
        });
    }

    /// # Safety
    /// The frame must have been set, and the region must be one of this kernel's.
    unsafe fn start_of(&self, region: usize) -> *mut R {
        match Region::of(region) {
            Region::Scratch => self.scratch,
            Region::Tables => self.kernel.pool.as_slice().as_ptr().cast_mut().cast(),
            // SAFETY: the frame has this pointer.
            Region::Pointer(number) => unsafe { *self.word(Layout::pointer_of(number)) },
        }
    }
}

impl fmt::Display for BlockKernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.code {
            Some(code) => {
                write!(f, "{} bytes of {} machine code", code.executable.bytes(), self.isa)
            }
            None => write!(f, "interpreted"),
        }?;
        match (self.layout.is_open, self.layout.lanes) {
            (true, _) => write!(f, ", along runs of entries"),
            (false, 1) => write!(f, ", one item at a time"),
            (false, lanes) => write!(f, ", on blocks of {lanes} items"),
        }?;
        if !self.layout.splits.planes.is_empty() {
            write!(f, ", partly by planes")?;
        }
        write!(f, ", in {} bytes of scratch", self.layout.scratch_bytes())
    }
}
