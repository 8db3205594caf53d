//! CUDA's schedule: which ports go through a buffer, how many items and threads a block has, and where buffers lie.
//!
//! A thread takes one turn of a nest for one item.

use std::collections::HashMap;
use std::ops::Range;

use super::spacing::{Spacing, Usage};
use crate::backend::cuda::driver::Card;
use crate::backend::cuda::routines::{check_order, team_size};
use crate::error::{Result, ensure};
use crate::ir::loops::{
    Address, Home, Instruction, Lifetime, Loops, MAX_SCRATCH_BYTES, Nest, Policy, Stage, allocate,
};
use crate::ir::{Call, ChainGraph, Kind, Op, Parameter, Port, passes};

pub(super) const POLICY: Policy = Policy { entries: 16, sums: 16, keeps_last_axis: false };

/// The threads in a block. `levels --backend cuda`.
const MIN_THREADS: usize = 128;
const MAX_THREADS: usize = 256;
pub(super) const WARP: usize = 32;
/// A block takes items until its shared memory, or its part of one argument, would pass this.
/// `levels --backend cuda`.
const GROUP_BYTES: usize = 32 << 10;
/// A block of a chain that reduces single numbers takes up to this many. `teamblas-suite -k REDUCE_STRUCT`.
const LIGHT_ITEMS: usize = 2048;
/// A warp reduces so many items to one row, if its block has them. More keep a block waiting, and fewer leave more rows for
/// each reduction. `teamblas-suite -k REDUCE_STRUCT REDUCE_SUM FIRST_MIN`.
const UNIT_ITEMS: [usize; 2] = [8 * WARP, 32 * WARP];
/// To keep its threads busy in a formula of this many instructions, it takes up to this much. `materials --backend cuda`.
const FORMULA_COST: usize = 160;
const FORMULA_BYTES: usize = 48 << 10;
/// To keep them busy in the shorter nests round such a formula, it takes as much as leaves room for so many blocks.
const FORMULA_BLOCKS: usize = 3;
/// With a scatter in order, it takes half as much if that is still so many items. Each thread then has fewer entries
/// to wait for. `operators --backend cuda`.
const SMALL_ITEMS: usize = 8;
/// Indices are prefetched this many bytes of the arguments ahead, which is more than the memory has under way.
/// `operators --backend cuda`.
const AHEAD_BYTES: usize = 6 << 20;
/// Neighbouring threads use global memory well if their entries make runs of this many bytes. `levels --backend cuda`.
const RUN_BYTES: usize = 32;
/// The largest read goes to the copy engine if a block's part has this many bytes. `operators --backend cuda`.
const BULK_BYTES: usize = 32 << 10;
/// The shared memory that the driver keeps for each block.
const RESERVED_BYTES: usize = 1024;
/// If shared memory leaves a multiprocessor no more threads than this, the compiler is told so. It would otherwise
/// save registers for threads that never come. `operators --backend cuda`.
const FEW_THREADS: usize = 512;

pub(super) struct BlockLayout {
    pub(super) loops: Loops,
    pub(super) spacings: Vec<Spacing>,
    /// Where each buffer starts, in real numbers, and how many those are in all.
    pub(super) offsets: Vec<usize>,
    pub(super) len: usize,
    /// Whether the buffers are in shared memory. If one item outgrows that, each block has room in global memory.
    pub(super) is_in_shared: bool,
    /// The items of a block.
    pub(super) group: usize,
    /// The items that a reduction makes one row of.
    pub(super) unit: usize,
    pub(super) threads: usize,
    /// A block has the L2 fetch the indices of the group that is so many items after its own.
    pub(super) ahead: usize,
    /// The buffer that the copy engine reads.
    pub(super) in_bulk: Option<usize>,
    /// The blocks that the compiler must leave registers for on a multiprocessor, unless it is free to choose.
    pub(super) resident: Option<usize>,
}

impl BlockLayout {
    /// `graph` has been through the passes.
    pub(super) fn new(graph: &ChainGraph, card: Card) -> Result<Self> {
        let loops = Loops::new(&passes::with_first_axes_last(graph), POLICY);
        let (mut loops, element) = (loops.reduce_in_place(graph), graph.scalar.real().bytes());
        let is_light = loops.is_light(graph);
        for stage in &loops.stages {
            if let Stage::Call { call, .. } = stage {
                check_order(call.routine, &call.slots[0])?;
            }
        }
        let (is_direct, is_copied) =
            (direct_buffers(&loops, element), copied_buffers(&loops, is_light));
        loops.use_ports_directly(|port, buffer| match port {
            _ if is_copied[buffer] => false,
            Port::Argument(number) => match graph.parameters[number].kind {
                Kind::Scalar => true,
                Kind::Reduced(_) => false,
                _ => is_direct[buffer],
            },
            _ => true,
        });
        let loops = loops.share_buffers();
        let usages = usages(&loops);
        let packed = Vec::from_iter(usages.iter().map(Usage::packed));
        let (needed, limit) = (place(&loops, &packed, 1).1 * element, card.shared_memory);
        ensure!(
            needed <= MAX_SCRATCH_BYTES,
            Scratch,
            "compile: one item needs {needed} bytes of scratch, and the limit is {MAX_SCRATCH_BYTES}"
        );
        // The copy engine and a solver may have a little shared memory of their own.
        let is_in_shared = needed + 1024 <= limit;
        let is_in_order =
            graph.parameters.iter().any(|own| own.kind == Kind::Scattered { atomic: false });
        let light_group = std::iter::successors(Some(LIGHT_ITEMS), |group| Some(group / 2))
            .take_while(|&group| is_light && group >= MAX_THREADS)
            .find(|&group| place(&loops, &packed, group).1 * element <= GROUP_BYTES);
        let (group, threads) = if let Some(group) = light_group {
            (group, MAX_THREADS)
        } else if is_in_shared {
            size_block(&loops, [needed, limit], is_in_order, graph.reduces())
        } else {
            (1, MAX_THREADS)
        };

        let mut known = HashMap::new();
        let spaced = usages.iter().zip(&loops.buffers).map(|(usage, buffer)| {
            match buffer.home == Home::Scratch && !buffer.is_shared {
                true if is_in_shared => {
                    *known.entry(usage).or_insert_with(|| usage.best(group, element))
                }
                _ => usage.packed(),
            }
        });
        let spaced = Vec::from_iter(spaced);
        let spacings =
            if place(&loops, &spaced, group).1 * element + 1024 <= limit { spaced } else { packed };
        let (offsets, len) = place(&loops, &spacings, group);
        let item_bytes = |parameter: &Parameter| match parameter.kind {
            Kind::Shared | Kind::Scalar | Kind::Reduced(_) | Kind::Places => 0,
            _ => parameter.shape.iter().product::<usize>() * graph.scalar.bytes(),
        };
        let ahead = (AHEAD_BYTES / graph.parameters.iter().map(item_bytes).sum::<usize>().max(1))
            .next_multiple_of(group);
        let reductions = graph.parameters.iter().filter(|own| matches!(own.kind, Kind::Reduced(_)));
        let unit = (group * reductions.count() / 4)
            .next_power_of_two()
            .clamp(UNIT_ITEMS[0], UNIT_ITEMS[1]);
        let mut layout = Self {
            loops,
            spacings,
            offsets,
            len,
            is_in_shared,
            group,
            unit: unit.min(1 << group.trailing_zeros()),
            threads,
            ahead,
            in_bulk: None,
            resident: None,
        };
        if is_in_shared {
            layout.fit_to(card);
        }
        Ok(layout)
    }

    /// Makes use of the card's copy engine, and of the registers that shared memory leaves over.
    fn fit_to(&mut self, card: Card) {
        let blocks = (card.shared_memory + RESERVED_BYTES) / (self.shared_bytes() + RESERVED_BYTES);
        self.resident = (blocks * self.threads <= FEW_THREADS).then_some(blocks);

        let element = self.loops.scalar.real().bytes();
        let bytes = |&buffer: &usize| self.group * self.spacings[buffer].step * element;
        let reads = self.loops.stages.iter().filter_map(|stage| match *stage {
            Stage::Read(_, buffer) if !self.loops.buffers[buffer].is_shared => Some(buffer),
            _ => None,
        });
        self.in_bulk = reads
            .max_by_key(bytes)
            .filter(|own| card.has_bulk_copies() && bytes(own) >= BULK_BYTES);
    }

    /// The real numbers that a buffer in scratch takes.
    pub(super) fn room_of(&self, buffer: usize) -> Range<usize> {
        let copies = if self.loops.buffers[buffer].is_shared { 1 } else { self.group };
        self.offsets[buffer]..self.offsets[buffer] + copies * self.spacings[buffer].step
    }

    pub(super) fn shared_bytes(&self) -> usize {
        usize::from(self.is_in_shared) * self.len * self.loops.scalar.real().bytes()
    }

    /// The threads that run a call on one item: at most a warp, or else the whole block.
    pub(super) fn team_of(&self, call: &Call) -> usize {
        let wanted = wanted_team(&self.loops, call);
        if self.group == 1 && wanted == self.threads { wanted } else { wanted.min(WARP) }
    }
}

fn wanted_team(loops: &Loops, call: &Call) -> usize {
    team_size(call.routine, loops.scalar, call.slots.map(|slot| slot.extents()))
}

/// For each buffer, whether its port is as good as a copy: each entry is touched once, and by neighbouring threads
/// as far as entries are neighbours.
fn direct_buffers(loops: &Loops, element: usize) -> Vec<bool> {
    let mut left = Vec::from_iter(
        loops.buffers.iter().map(|buffer| (!buffer.is_shared).then(|| buffer.len())),
    );
    for (number, nest) in loops.nests().enumerate() {
        for instruction in &nest.body {
            for address in instruction.addresses() {
                let run = run_of(nest, address);
                // A later load would leave the block waiting for memory, where a copy arrives during earlier stages.
                let is_timely = number == 0 || matches!(instruction, Instruction::Store(..));
                let is_good = is_timely
                    && !matches!(instruction, Instruction::Sums { .. })
                    && (run == loops.buffers[address.buffer].len() || run * element >= RUN_BYTES);
                left[address.buffer] = left[address.buffer]
                    .and_then(|left| left.checked_sub(nest.turns()))
                    .filter(|_| is_good);
            }
        }
    }
    for stage in loops.stages.iter().filter(|stage| matches!(stage, Stage::Call { .. })) {
        stage.buffers().for_each(|buffer| left[buffer] = None);
    }
    left.iter().map(Option::is_some).collect()
}

/// For each buffer, whether it is an input that must be copied to scratch, since a reduction takes it from there. In a
/// [light](Loops::is_light) chain all arguments are: copies fetch those of a thread's many items at once.
fn copied_buffers(loops: &Loops, is_light: bool) -> Vec<bool> {
    let (is_stored, mut is_copied) = (loops.stored_buffers(), vec![false; loops.buffers.len()]);
    for stage in &loops.stages {
        match *stage {
            Stage::Write(_, buffer) => is_copied[buffer] |= !is_stored[buffer],
            Stage::Read(Port::Argument(_), buffer) => {
                is_copied[buffer] |= is_light && !loops.buffers[buffer].is_shared
            }
            _ => {}
        }
    }
    is_copied
}

/// The consecutive entries that consecutive threads touch.
fn run_of(nest: &Nest, address: &Address) -> usize {
    let mut run = 1;
    for (turns, &stride) in nest.loops.iter().zip(&address.strides).rev() {
        if stride != run {
            break;
        }
        run *= turns;
    }
    run
}

fn usages(loops: &Loops) -> Vec<Usage> {
    let mut usages = Vec::from_iter(loops.buffers.iter().map(Usage::new));
    for stage in &loops.stages {
        match stage {
            Stage::Read(_, buffer) => usages[*buffer].is_read = true,
            Stage::Write(..) => {}
            Stage::Run(nest) => {
                for instruction in &nest.body {
                    for (x, address) in instruction.addresses().enumerate() {
                        usages[address.buffer].note(&nest.loops, address, instruction.terms(x));
                    }
                }
            }
            Stage::Call { call, buffer, .. } => {
                stage.buffers().for_each(|buffer| usages[buffer].keep_packed());
                // Neighbouring teams work at the same place in their items, on whole numbers of the chain's type.
                let same_place = Address { buffer: *buffer, offset: 0, strides: Vec::new() };
                usages[*buffer].note(&[], &same_place, (call.len(), 0));
                usages[*buffer].alignment = loops.scalar.parts();
            }
        }
    }
    usages
}

/// The offset of each buffer, and the real numbers of them all. Every read starts with the block.
fn place(loops: &Loops, spacings: &[Spacing], group: usize) -> (Vec<usize>, usize) {
    let (mut spans, chunk) = (loops.spans(), 16 / loops.scalar.real().bytes());
    for stage in &loops.stages {
        if let Stage::Read(_, buffer) = stage {
            spans[*buffer].iter_mut().for_each(|span| span[0] = 0);
        }
    }
    let lifetime = |(number, span): (usize, Option<[usize; 2]>)| {
        let (buffer, [first, last]) = (&loops.buffers[number], span.unwrap_or_default());
        let copies = usize::from(span.is_some() && buffer.home == Home::Scratch)
            * if buffer.is_shared { 1 } else { group };
        Lifetime { size: (copies * spacings[number].step).next_multiple_of(chunk), first, last }
    };
    allocate(&Vec::from_iter(spans.into_iter().enumerate().map(lifetime)))
}

/// The items and threads of the block that leaves fewest threads idle, and then of the largest.
fn size_block(
    loops: &Loops,
    [scratch_bytes, limit]: [usize; 2],
    is_in_order: bool,
    reduces: bool,
) -> (usize, usize) {
    let mut work = HashMap::<usize, usize>::new();
    for stage in &loops.stages {
        match stage {
            Stage::Run(nest) => *work.entry(nest.turns()).or_default() += nest.cost(),
            Stage::Call { call, .. } => {
                *work.entry(wanted_team(loops, call).min(WARP)).or_default() += call.len()
            }
            Stage::Read(..) | Stage::Write(..) => {}
        }
    }
    let widest = work.keys().copied().max().unwrap_or(1);
    let busy = |&(group, threads): &(usize, usize)| {
        let total = |rounded: usize| {
            work.iter()
                .map(|(turns, cost)| cost * (group * turns).next_multiple_of(rounded))
                .sum::<usize>()
        };
        (20 * total(1) / total(threads).max(1), group)
    };
    let in_ports = loops
        .buffers
        .iter()
        .filter(|buffer| matches!(buffer.home, Home::Port(_)) && !buffer.is_shared);
    let item_bytes = in_ports
        .map(|buffer| buffer.len() * loops.scalar.real().bytes())
        .fold(scratch_bytes, usize::max);
    let fitting = GROUP_BYTES / item_bytes.max(1);
    let most = if is_in_order && fitting >= 2 * SMALL_ITEMS { fitting / 2 } else { fitting };
    let most = most.clamp(1, (4 * MAX_THREADS / widest).max(1));
    // An even group keeps the runs of odd-sized items aligned.
    let groups = (most.div_ceil(2)..=most).filter(|&group| most < 4 || group.is_multiple_of(2));
    // Some power of two is among them.
    let groups = groups.filter(|&group| !reduces || has_whole_units(group));
    let blocks = groups.flat_map(|group| {
        (MIN_THREADS..MAX_THREADS + 1).step_by(WARP).rev().map(move |threads| (group, threads))
    });
    let usual = blocks.max_by_key(busy).expect("there is a group");
    let is_whole = |&(group, _): &(usize, usize)| !reduces || has_whole_units(group);
    for_formula(loops, usual, [item_bytes, limit]).filter(is_whole).unwrap_or(usual)
}

/// Whether a reduction can take a group of so many items.
fn has_whole_units(group: usize) -> bool {
    group.is_power_of_two() || group.is_multiple_of(WARP)
}

/// A block of more items, if the usual one leaves many threads out of a long formula or out of the nests round it. Such a
/// formula needs so many registers that a multiprocessor has room for few threads, and an idle one takes as many.
fn for_formula(
    loops: &Loops,
    (group, threads): (usize, usize),
    [item_bytes, limit]: [usize; 2],
) -> Option<(usize, usize)> {
    let is_slow = |instruction: &Instruction| {
        matches!(
            instruction,
            Instruction::Loop(_) | Instruction::Compute(_, Op::Divide | Op::Sqrt, _)
        )
    };
    let work = |nest: &Nest| nest.cost() * nest.turns();
    let all: usize = loops.nests().map(work).sum();
    let is_formula = |nest: &&Nest| nest.cost() >= FORMULA_COST && nest.body.iter().any(is_slow);
    let formula = loops.nests().filter(is_formula).max_by_key(|nest| work(nest))?;
    let turns = formula.turns();
    if loops.stages.iter().any(|stage| matches!(stage, Stage::Call { .. })) {
        return None;
    }
    if 2 * work(formula) > all && 4 * group * turns < 3 * threads {
        let blocks = [MIN_THREADS, MIN_THREADS / 2, WARP].map(|threads| (threads / turns, threads));
        return blocks
            .into_iter()
            .find(|&(more, _)| more > group && more * item_bytes <= FORMULA_BYTES);
    }
    // Each thread then takes two turns of the formula.
    let (more, in_short_nests) =
        (2 * threads / turns, loops.nests().filter(|nest| 2 * group * nest.turns() <= threads));
    let fits = FORMULA_BLOCKS * (more * item_bytes + RESERVED_BYTES) <= limit;
    (more > group && fits && 4 * in_short_nests.map(work).sum::<usize>() > all)
        .then_some((more, threads))
}
