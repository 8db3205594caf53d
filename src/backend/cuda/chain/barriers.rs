//! Where the threads of a block wait for each other, and which of them take a short nest.

use std::ops::Range;

use super::layout::{BlockLayout, WARP};
use crate::ir::Port;
use crate::ir::loops::{Home, Instruction, Stage};

/// A barrier follows once the stages since the last have touched this many places, which keeps the time linear.
const PLACES: usize = 64;

/// How a stage begins.
#[derive(Clone, Copy, Default)]
pub(super) struct Entrance {
    pub(super) has_barrier: bool,
    /// The thread that takes the first turn of a nest. Stages between two barriers go to different warps, if there are enough.
    pub(super) first_thread: usize,
}

#[derive(Clone, PartialEq)]
enum Place {
    Scratch(Range<usize>),
    Port(Port),
}

/// A place, and whether it is stored to.
type Touch = (Place, bool);

/// One for each stage.
pub(super) fn entrances(layout: &BlockLayout) -> Vec<Entrance> {
    // A block that works in global memory has had the buffers for an earlier item.
    let (mut must_wait, mut touched, mut busy) = (!layout.is_in_shared, Vec::new(), 0);
    let entrance = |stage: &Stage| {
        if matches!(stage, Stage::Read(..)) {
            must_wait = true;
            return Entrance::default();
        }
        let own = touches(layout, stage);
        let has_barrier = std::mem::take(&mut must_wait)
            || touched.len() > PLACES
            || own.iter().any(|a| touched.iter().any(|b| conflict(a, b)));
        if has_barrier {
            (touched, busy) = (Vec::new(), 0);
        }
        let first_thread = busy % layout.threads;
        touched.extend(own);
        if let Stage::Run(nest) = stage {
            busy += (layout.group * nest.turns()).next_multiple_of(WARP);
        }
        Entrance { has_barrier, first_thread }
    };
    layout.loops.stages.iter().map(entrance).collect()
}

fn conflict((a, stores_a): &Touch, (b, stores_b): &Touch) -> bool {
    (stores_a | stores_b)
        && match (a, b) {
            (Place::Scratch(a), Place::Scratch(b)) => a.start < b.end && b.start < a.end,
            _ => a == b,
        }
}

fn touches(layout: &BlockLayout, stage: &Stage) -> Vec<Touch> {
    let mut buffers = match stage {
        Stage::Run(nest) => Vec::from_iter(nest.body.iter().flat_map(|instruction| {
            let stores = matches!(instruction, Instruction::Store(..));
            instruction.addresses().map(move |address| (address.buffer, stores))
        })),
        _ => stage.buffers().map(|own| (own, matches!(stage, Stage::Call { .. }))).collect(),
    };
    buffers.sort_unstable();
    buffers.dedup();
    let place = |(buffer, stores): (usize, bool)| match layout.loops.buffers[buffer].home {
        Home::Scratch => Some((Place::Scratch(layout.room_of(buffer)), stores)),
        Home::Port(port) => Some((Place::Port(port), stores)),
        Home::Table(_) => None,
    };
    let written =
        if let &Stage::Write(port, _) = stage { Some((Place::Port(port), true)) } else { None };
    buffers.into_iter().filter_map(place).chain(written).collect()
}
