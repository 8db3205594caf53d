//! The CPU's schedule: what the lanes of a vector hold, how many items a block has, and where everything lies.
//!
//! Usually each lane is one item, and a value lies in scratch as `[entry][item]`. Large items go one at a time instead,
//! and so do those whose last axes fill vectors anyway. Vectors then run along those axes, in the arguments themselves.

use std::collections::BTreeSet;
use std::ops::Range;

use super::planes::Splits;
use crate::backend::cpu::{Isa, limits};
use crate::error::{Result, ensure};
use crate::ir::loops::{
    Address, Buffer, Home, Instruction, Lifetime, Loops, MAX_SCRATCH_BYTES, Nest, Policy, Stage,
    allocate,
};
use crate::ir::{ChainGraph, Kind, Port, passes};

pub(super) const LINE: usize = 64;

/// A thread's workspace begins with a frame of words, by which it tells generated code about a block. The scratch
/// follows, and then what the code spills.
pub(super) struct Layout {
    pub(super) loops: Loops,
    /// The most items of a block.
    pub(super) lanes: usize,
    /// Whether a block computes just as many items as it has, and not all its lanes.
    pub(super) is_open: bool,
    /// Where each buffer lies, in numbers from the start of the scratch or of the tables. A port that nests use
    /// directly has room in scratch too, for an argument that is not contiguous.
    pub(super) offsets: Vec<usize>,
    pub(super) tables: Vec<f64>,
    /// The ports that are prefetched, and the bytes that a block takes from each.
    pub(super) fetched: Vec<(Port, usize)>,
    pub(super) splits: Splits,
    /// They are sorted.
    windows: Vec<Window>,
    /// The kind of each parameter, and whether it is stored as another type.
    kinds: Vec<(Kind, bool)>,
    scratch_len: usize,
}

/// Bytes from the cursor at an offset in the frame.
#[derive(Clone)]
pub(super) struct Share {
    pub(super) cursor: usize,
    pub(super) bytes: Range<usize>,
}

/// A pointer in the frame that moves through a region from plane to plane.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Window {
    turns: usize,
    pub(super) region: usize,
    pub(super) step: usize,
}

impl Window {
    /// The one that a placed address needs, if an outermost loop of so many turns moves it.
    fn of(turns: usize, address: &Address) -> Option<Self> {
        Some(Self { turns, region: address.buffer, step: address.strides[0] })
            .filter(|own| own.step > 0)
    }
}

/// What the `buffer` of a [placed](Layout::placed) address stands for.
#[derive(Clone, Copy)]
pub(super) enum Region {
    Scratch,
    Tables,
    /// Where a pointer of the frame points: that of the port of this [number](Layout::number_of), or after those that
    /// of a window.
    Pointer(usize),
}

impl Region {
    pub(super) fn of(buffer: usize) -> Self {
        [Self::Scratch, Self::Tables]
            .get(buffer)
            .copied()
            .unwrap_or_else(|| Self::Pointer(buffer - 2))
    }
}

/// Whether a vector can take consecutive turns of the innermost loop.
pub(super) fn runs_in_lanes(nest: &Nest) -> bool {
    nest.addresses().all(|address| address.strides.last().is_some_and(|&stride| stride <= 1))
}

fn policy(isa: Isa, keeps_last_axis: bool) -> Policy {
    Policy {
        entries: limits::UNROLLED_ENTRIES,
        sums: if isa == Isa::Avx2 { 12 } else { 24 },
        keeps_last_axis,
    }
}

impl Layout {
    /// The offsets in the frame of how many whole vectors an open block has, and how many more items.
    pub(super) const TURNS: [usize; 2] = [0, size_of::<usize>()];

    /// For any arguments.
    pub(super) fn by_items(isa: Isa, graph: &ChainGraph) -> Result<Self> {
        let width = isa.vector_bytes() / graph.scalar.real().bytes();
        let loops = Loops::new(graph, policy(isa, false)).reduce_in_place(graph);
        let across = Self::new(graph, loops.share_buffers(), width, false);
        let is_too_large = across.scratch_bytes() > limits::BLOCK_BYTES_MOST;
        let has_calls = across.loops.stages.iter().any(|stage| matches!(stage, Stage::Call { .. }));
        if is_too_large || !has_calls && graph.steps.iter().any(|step| step.len() >= 2 * width) {
            let graph = &passes::with_contiguous_factors(graph);
            let mut loops = Loops::new(graph, policy(isa, true));
            let is_item = |number: usize| {
                matches!(
                    graph.parameters[number].kind,
                    Kind::Input | Kind::Output | Kind::Assembled
                )
            };
            loops.use_ports_directly(
                |port, _| matches!(port, Port::Argument(number) if is_item(number)),
            );
            let along = Self::new(graph, loops.share_buffers(), 1, false);
            if is_too_large || along.cost(width) * width < across.cost(width) {
                return along.checked();
            }
        }
        let splits = match across.scratch_bytes() > limits::BLOCK_BYTES {
            true => Splits::new(&across.loops, |port| across.is_plain(port)),
            false => Splits::default(),
        };
        // In `across`, even a buffer of one short vector takes a whole cache line.
        let (bytes, lanes) = match across.loops.is_light(graph) {
            true => (limits::BLOCK_BYTES * LINE / isa.vector_bytes(), limits::LIGHT_LANES),
            false => (limits::BLOCK_BYTES, limits::BLOCK_LANES),
        };
        let vectors = (bytes / across.scratch_bytes().max(1)).clamp(1, lanes / width);
        Self::split(graph, across.loops, splits, width << vectors.ilog2(), false).checked()
    }

    /// For the graph of one entry, on runs of entries.
    pub(super) fn by_entries(isa: Isa, graph: &ChainGraph) -> Result<Self> {
        let mut loops = Loops::new(graph, policy(isa, false));
        loops.use_ports_directly(|port, _| !graph.scalar.is_complex() && !graph.is_shared(port));
        Self::new(graph, loops, limits::PIECE, true).checked()
    }

    fn new(graph: &ChainGraph, loops: Loops, lanes: usize, is_open: bool) -> Self {
        Self::split(graph, loops, Splits::default(), lanes, is_open)
    }

    fn split(
        graph: &ChainGraph,
        loops: Loops,
        splits: Splits,
        lanes: usize,
        is_open: bool,
    ) -> Self {
        let (element, spans) = (loops.scalar.real().bytes(), loops.spans());
        let lifetime = |(number, buffer): (usize, &Buffer)| {
            let is_brief = buffer.home == Home::Scratch && !buffer.is_shared;
            let span = spans[number].filter(|_| is_brief);
            let [first, last] =
                span.map_or([0, usize::MAX], |span| splits.lifetime(&loops, number, span));
            let is_placed = spans[number].is_some() && !matches!(buffer.home, Home::Table(_));
            let len = buffer.len() / splits.cuts.get(&number).map_or(1, |cut| cut.turns);
            let len = usize::from(is_placed) * len * if buffer.is_shared { 1 } else { lanes };
            Lifetime { size: len.next_multiple_of(LINE / element), first, last }
        };
        let (mut offsets, scratch_len) =
            allocate(&Vec::from_iter(loops.buffers.iter().enumerate().map(lifetime)));

        let (mut tables, mut ports) = (Vec::new(), Vec::new());
        for (number, buffer) in
            loops.buffers.iter().enumerate().filter(|&(number, _)| spans[number].is_some())
        {
            match &buffer.home {
                Home::Table(values) => {
                    offsets[number] = tables.len();
                    tables.extend(values);
                }
                Home::Port(port) => ports.push((*port, buffer.len())),
                Home::Scratch => {}
            }
        }
        for stage in &loops.stages {
            if let &(Stage::Read(port, buffer) | Stage::Write(port, buffer)) = stage {
                ports.push((port, loops.buffers[buffer].len()));
            }
        }
        let mut is_new = vec![!is_open; graph.parameters.len()];
        let fetched = ports.into_iter().filter_map(|(port, len)| {
            let Port::Argument(number) = port else { return None };
            let bytes = match graph.parameters[number].kind {
                Kind::Shared | Kind::Scalar | Kind::Reduced(_) => return None,
                Kind::Gathered | Kind::Scattered { .. } => len / graph.parts() * size_of::<u32>(),
                _ => graph.parameters[number]
                    .stored
                    .map_or(len * element, |own| len / graph.parts() * own.bytes),
            };
            std::mem::take(&mut is_new[number]).then_some((port, bytes * lanes))
        });
        let fetched = fetched.collect();
        let mut layout = Self {
            splits,
            windows: Vec::new(),
            loops,
            lanes,
            is_open,
            offsets,
            tables,
            fetched,
            kinds: graph.parameters.iter().map(|own| (own.kind, own.stored.is_some())).collect(),
            scratch_len,
        };
        let mut windows = BTreeSet::new();
        for stage in layout
            .splits
            .planes
            .iter()
            .flat_map(|planes| &layout.loops.stages[planes.stages.clone()])
        {
            if let Stage::Run(nest) = stage {
                windows.extend(
                    nest.addresses().filter_map(|x| Window::of(nest.loops[0], &layout.place(x))),
                );
            }
        }
        layout.windows = windows.into_iter().collect();
        layout
    }

    fn checked(self) -> Result<Self> {
        let (needed, limit) =
            (self.scratch_bytes() + self.tables.len() * self.element(), MAX_SCRATCH_BYTES);
        ensure!(
            needed <= limit,
            Scratch,
            "compile: a thread needs {needed} bytes of scratch, and the limit is {limit}"
        );
        Ok(self)
    }

    /// Roughly the instructions that a block takes, with vectors of this many lanes.
    pub(super) fn cost(&self, width: usize) -> usize {
        let stages = self.loops.stages.iter().map(|stage| self.cost_of(stage, width));
        stages.sum::<usize>() + limits::BLOCK_OVERHEAD * (2 + self.fetched.len())
    }

    pub(super) fn cost_of(&self, stage: &Stage, width: usize) -> usize {
        match stage {
            Stage::Run(nest) => {
                let nest = self.placed(nest, false);
                let len = nest.loops.last().copied().unwrap_or(1);
                let turns = if runs_in_lanes(&nest) { len / width + len % width } else { len };
                (nest.cost() + 2) * turns * (nest.turns() / len)
            }
            Stage::Read(port, buffer) | Stage::Write(port, buffer) if self.is_indexed(*port) => {
                self.loops.buffers[*buffer].len() * self.lanes * limits::INDEXED_COST
            }
            Stage::Read(_, buffer) | Stage::Write(_, buffer) => {
                let (buffer, transposing) = (
                    &self.loops.buffers[*buffer],
                    if self.lanes > 1 { 2 + width.ilog2() as usize } else { 2 },
                );
                usize::from(!buffer.is_shared)
                    * (buffer.len() * self.lanes).div_ceil(width)
                    * transposing
            }
            Stage::Call { call, .. } => {
                call.len() * (16 + call.slots[0].cols()) * self.lanes.div_ceil(width)
            }
        }
    }

    /// The same entry of the block's first item, in its [`Region`].
    pub(super) fn place(&self, Address { buffer, offset, strides }: &Address) -> Address {
        let own = &self.loops.buffers[*buffer];
        let (region, start) = match own.home {
            Home::Scratch => (0, self.offsets[*buffer]),
            Home::Table(_) => (1, self.offsets[*buffer]),
            Home::Port(port) => (2 + self.number_of(port), 0),
        };
        let scaled = |entry: usize| self.scaled(*buffer, entry);
        let mut strides = Vec::from_iter(strides.iter().map(|&stride| scaled(stride)));
        // A buffer of one plane stays where it is from turn to turn.
        if self.splits.cuts.contains_key(buffer) {
            strides[0] = 0;
        }
        strides.extend((self.lanes > 1).then_some(usize::from(!own.is_shared)));
        Address { buffer: region, offset: start + scaled(*offset), strides }
    }

    /// How far apart two entries of a buffer lie in its region.
    fn scaled(&self, buffer: usize, entries: usize) -> usize {
        let entries = self.splits.cuts.get(&buffer).map_or(entries, |cut| cut.within(entries));
        entries * if self.loops.buffers[buffer].is_shared { 1 } else { self.lanes }
    }

    /// A nest for a whole block, with its addresses in their regions and the items as its innermost loop. For one
    /// plane it loses its outermost loop, and what that moves is reached through windows.
    pub(super) fn placed(&self, nest: &Nest, is_plane: bool) -> Nest {
        let mut nest = nest.clone();
        for instruction in &mut nest.body {
            if let Instruction::Sums { steps, sums, .. } = instruction {
                *steps = [0, 1].map(|x| self.scaled(sums[0].1[x].buffer, steps[x]));
            }
            instruction.addresses_mut().for_each(|address| *address = self.place(address));
        }
        if is_plane {
            let turns = nest.loops.remove(0);
            for address in nest.addresses_mut() {
                if let Some(window) = Window::of(turns, address) {
                    address.buffer = 2
                        + self.ports()
                        + self.windows.binary_search(&window).expect("all are listed");
                }
                address.strides.remove(0);
            }
        }
        nest.loops.extend((self.lanes > 1).then_some(self.lanes));
        nest.merge_loops();
        nest
    }

    /// The numbers that each region has, for a full block. A window has those that are left in its last turn.
    pub(super) fn region_lens(&self) -> Vec<usize> {
        let mut lens = [vec![self.scratch_len, self.tables.len()], vec![0; self.ports()]].concat();
        for buffer in &self.loops.buffers {
            if let Home::Port(port) = buffer.home {
                lens[2 + self.number_of(port)] = buffer.len() * self.lanes;
            }
        }
        for window in &self.windows {
            lens.push(lens[window.region] - (window.turns - 1) * window.step);
        }
        lens
    }

    /// The windows of planes with so many turns, each with the offset of its pointer in the frame.
    #[inline]
    pub(super) fn windows_of(&self, turns: usize) -> impl Iterator<Item = (Window, usize)> {
        let offsets = (self.ports()..).map(Self::pointer_of);
        self.windows.iter().copied().zip(offsets).filter(move |(window, _)| window.turns == turns)
    }

    /// The bytes of a real number.
    pub(super) fn element(&self) -> usize {
        self.loops.scalar.real().bytes()
    }

    pub(super) fn ports(&self) -> usize {
        self.kinds.len() + 2
    }

    #[inline]
    pub(super) fn number_of(&self, port: Port) -> usize {
        match port {
            Port::Argument(number) => number,
            Port::Position => self.kinds.len(),
            Port::Status => self.kinds.len() + 1,
        }
    }

    /// Whether it goes through an index map.
    pub(super) fn is_indexed(&self, port: Port) -> bool {
        matches!(port, Port::Argument(number) if matches!(self.kinds[number].0, Kind::Gathered | Kind::Scattered { .. }))
    }

    /// Whether its argument is stored as another type.
    pub(super) fn is_converted(&self, port: Port) -> bool {
        matches!(port, Port::Argument(number) if self.kinds[number].1)
    }

    /// Whether it has a place for each entry of each item.
    pub(super) fn is_plain(&self, port: Port) -> bool {
        matches!(port, Port::Argument(_))
            && self.stored_per_entry(port).is_none()
            && !self.is_indexed(port)
    }

    /// Whether it is an input of the chain's own type.
    pub(super) fn is_input(&self, port: Port) -> bool {
        matches!(port, Port::Argument(number) if self.kinds[number] == (Kind::Input, false))
    }

    /// If it is a reduction, the numbers that an item stores for each entry of the result.
    pub(super) fn stored_per_entry(&self, port: Port) -> Option<usize> {
        let Port::Argument(number) = port else { return None };
        let Kind::Reduced(reduction) = self.kinds[number].0 else { return None };
        Some(reduction.stored_per_entry())
    }

    /// The offset in the frame of a [pointer](Region::Pointer).
    #[inline]
    pub(super) fn pointer_of(number: usize) -> usize {
        (Self::TURNS.len() + number) * size_of::<usize>()
    }

    /// The same for the pointer from which one plane prefetches.
    #[inline]
    pub(super) fn plane_cursor(&self) -> usize {
        Self::pointer_of(self.ports() + self.windows.len())
    }

    /// The same for the pointer from which a port is prefetched.
    #[inline]
    pub(super) fn cursor_of(&self, port: Port) -> usize {
        self.plane_cursor() + (1 + self.number_of(port)) * size_of::<usize>()
    }

    #[inline]
    pub(super) fn scratch_start(&self) -> usize {
        (self.plane_cursor() + (1 + self.ports()) * size_of::<usize>()).next_multiple_of(LINE)
    }

    pub(super) fn scratch_bytes(&self) -> usize {
        self.scratch_len * self.element()
    }

    pub(super) fn spill_start(&self) -> usize {
        self.scratch_start() + self.scratch_bytes()
    }
}
