//! Taking large values through several stages one plane at a time, so that they stay in the first cache.
//!
//! Consecutive nests can share their outermost loop if no turn of it needs what another stores. A *plane* of a buffer
//! is the part that one such turn touches. A buffer that no other stage uses then needs room for only one plane.

use std::collections::HashMap;
use std::ops::Range;

use crate::ir::Port;
use crate::ir::loops::{Address, Home, Instruction, Loops, Nest, Stage};

/// A plane is transposed from its argument by itself if its pieces have at least this many entries.
const LEAST_READ: usize = 8;

/// Stages whose nests share their outermost loop. The others are reads.
#[derive(Clone)]
pub(super) struct Planes {
    pub(super) stages: Range<usize>,
    pub(super) turns: usize,
}

/// How a buffer falls into planes. Each has a piece of `len` consecutive entries out of every `len * turns`.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Cut {
    pub(super) len: usize,
    pub(super) turns: usize,
}

impl Cut {
    pub(super) fn period(self) -> usize {
        self.len * self.turns
    }

    /// An offset or a stride within the first plane, once its pieces are put together.
    pub(super) fn within(self, entry: usize) -> usize {
        entry / self.period() * self.len + entry % self.period()
    }

    /// `None` if the outermost loop does not keep an address to its own plane. `terms` are the turns and the step of a
    /// loop of sums.
    fn of(loops: &[usize], address: &Address, terms: (usize, usize)) -> Option<Self> {
        let cut = Self { len: Some(address.strides[0]).filter(|&len| len > 0)?, turns: loops[0] };
        let moves =
            loops.iter().copied().zip(address.strides.iter().copied()).skip(1).chain([terms]);
        let reach: usize = moves.map(|(turns, stride)| (turns - 1) * (stride % cut.period())).sum();
        (address.offset % cut.period() + reach < cut.len).then_some(cut)
    }
}

/// What one or more nests do with a buffer.
#[derive(Clone, Copy)]
struct Usage {
    /// The one that all their accesses keep to.
    cut: Option<Cut>,
    is_stored: bool,
}

impl Usage {
    fn and(self, other: Self) -> Self {
        Self {
            cut: self.cut.filter(|_| self.cut == other.cut),
            is_stored: self.is_stored || other.is_stored,
        }
    }
}

fn usages(nest: &Nest) -> HashMap<usize, Usage> {
    let mut all = HashMap::<usize, Usage>::new();
    for instruction in &nest.body {
        for (x, address) in instruction.addresses().enumerate() {
            let cut = Cut::of(&nest.loops, address, instruction.terms(x));
            let usage = Usage { cut, is_stored: matches!(instruction, Instruction::Store(..)) };
            all.entry(address.buffer)
                .and_modify(|known| *known = known.and(usage))
                .or_insert(usage);
        }
    }
    all
}

/// The stages that go by planes, and the cut of each buffer that is then only one plane.
#[derive(Clone, Default)]
pub(super) struct Splits {
    pub(super) planes: Vec<Planes>,
    pub(super) cuts: HashMap<usize, Cut>,
}

impl Splits {
    /// `is_plain` says whether a port is a view with an item for each of the batch's.
    pub(super) fn new(loops: &Loops, is_plain: impl Fn(Port) -> bool) -> Self {
        let (mut splits, spans, mut start) = (Self::default(), loops.spans(), 0);
        while start < loops.stages.len() {
            let (planes, mut usages) = longest(loops, start);
            for stage in &loops.stages[planes.stages.clone()] {
                if let &Stage::Read(port, buffer) = stage {
                    let is_long =
                        |usage: &Usage| usage.cut.is_some_and(|cut| cut.len >= LEAST_READ);
                    if !(is_plain(port) && usages.get(&buffer).is_some_and(is_long)) {
                        usages.remove(&buffer);
                    }
                }
            }
            let cuts = usages.into_iter().filter_map(|(number, usage)| {
                let (buffer, cut) = (&loops.buffers[number], usage.cut?);
                let is_own = spans[number]?.iter().all(|stage| planes.stages.contains(stage));
                let is_brief = is_own && buffer.home == Home::Scratch && !buffer.is_shared;
                (is_brief && buffer.len().is_multiple_of(cut.period())).then_some((number, cut))
            });
            let before = splits.cuts.len();
            splits.cuts.extend(cuts);
            start = planes.stages.end.max(start + 1);
            if splits.cuts.len() > before {
                splits.planes.push(planes);
            }
        }
        splits
    }

    /// Those that have this stage.
    pub(super) fn around(&self, stage: usize) -> Option<&Planes> {
        let at = self.planes.partition_point(|planes| planes.stages.end <= stage);
        self.planes.get(at).filter(|planes| planes.stages.contains(&stage))
    }

    /// The first and the last stage during which a buffer needs its room, given those that touch it.
    pub(super) fn lifetime(
        &self,
        loops: &Loops,
        buffer: usize,
        [first, last]: [usize; 2],
    ) -> [usize; 2] {
        let start = self.around(first).map_or(first, |planes| planes.stages.start);
        match self.cuts.contains_key(&buffer) {
            // A turn begins with its reads.
            true => {
                [if matches!(loops.stages[first], Stage::Read(..)) { start } else { first }, last]
            }
            false => [start, self.around(last).map_or(last, |planes| planes.stages.end - 1)],
        }
    }
}

/// As many stages from `start` on as can go by planes, and what their nests do with each buffer.
fn longest(loops: &Loops, start: usize) -> (Planes, HashMap<usize, Usage>) {
    let (mut planes, mut all) =
        (Planes { stages: start..start, turns: 0 }, HashMap::<usize, Usage>::new());
    for (number, stage) in loops.stages.iter().enumerate().skip(start) {
        let nest = match stage {
            Stage::Read(..) => continue,
            Stage::Run(nest)
                if nest.loops.first().is_some_and(|&turns| [0, turns].contains(&planes.turns)) =>
            {
                nest
            }
            // What has no nest to go with is passed over at once.
            _ if planes.turns == 0 => return (Planes { stages: start..number, turns: 0 }, all),
            _ => break,
        };
        let own = usages(nest);
        let agrees = |(buffer, &usage): (&usize, &Usage)| {
            all.get(buffer)
                .map(|known| known.and(usage))
                .is_none_or(|both| both.cut.is_some() || !both.is_stored)
        };
        if !own.iter().all(agrees) {
            break;
        }
        for (buffer, usage) in own {
            all.entry(buffer).and_modify(|known| *known = known.and(usage)).or_insert(usage);
        }
        planes = Planes { stages: start..number + 1, turns: nest.loops[0] };
    }
    (planes, all)
}
