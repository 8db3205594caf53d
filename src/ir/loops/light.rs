//! Reductions of single numbers.

use std::collections::{HashMap, HashSet};

use super::{Address, Home, Instruction, Loops, Stage};
use crate::ir::{ChainGraph, Kind, Port};

/// A chain whose nests have more instructions than this is not light.
const LIGHT_COST: usize = 100;

impl Loops {
    /// Whether it reduces, and does little to an item of single numbers. Backends then take many more items at a time. A complex
    /// number takes two entries, and so does one that is reduced with its place.
    pub(crate) fn is_light(&self, graph: &ChainGraph) -> bool {
        graph.reduces()
            && self.buffers.iter().all(|buffer| buffer.len() <= 2)
            && !self.stages.iter().any(|stage| matches!(stage, Stage::Call { .. }))
            && self.nests().map(|nest| nest.cost() * nest.turns()).sum::<usize>() <= LIGHT_COST
    }

    /// Drops the copies that are only made for a reduction: of an input, or of a number that another reduction has too.
    /// A buffer that is read from a port may then be written to another, and must stay in scratch.
    pub(crate) fn reduce_in_place(mut self, graph: &ChainGraph) -> Self {
        let (mut inputs, mut reduced) = (HashSet::new(), HashSet::new());
        for stage in &self.stages {
            match *stage {
                Stage::Read(_, buffer) => _ = inputs.insert(buffer),
                Stage::Write(Port::Argument(number), buffer)
                    if matches!(graph.parameters[number].kind, Kind::Reduced(_)) =>
                {
                    reduced.insert(buffer);
                }
                _ => {}
            }
        }
        let is_among = |set: &HashSet<usize>, &Address { buffer, .. }: &Address| {
            let own = &self.buffers[buffer];
            set.contains(&buffer) && own.len() == 1 && own.home == Home::Scratch && !own.is_shared
        };
        let mut sources = HashMap::new();
        for stage in &mut self.stages {
            let Stage::Run(nest) = stage else { continue };
            let (mut holders, len) = (HashMap::new(), nest.body.len());
            nest.body.retain(|instruction| match instruction {
                Instruction::Load(value, from) if is_among(&inputs, from) => {
                    holders.insert(*value, from.buffer);
                    true
                }
                Instruction::Store(to, value) if is_among(&reduced, to) => {
                    let holder = *holders.entry(*value).or_insert(to.buffer);
                    sources.insert(to.buffer, holder);
                    holder == to.buffer
                }
                _ => true,
            });
            if nest.body.len() < len {
                let used: HashSet<_> =
                    nest.body.iter().flat_map(Instruction::inputs).copied().collect();
                nest.body
                    .retain(|x| !matches!(x, Instruction::Load(own, _) if !used.contains(own)));
            }
        }
        self.stages.retain_mut(|stage| {
            if let Stage::Write(_, buffer) = stage {
                *buffer = sources.get(buffer).copied().unwrap_or(*buffer);
            }
            !matches!(stage, Stage::Run(nest) if nest.body.is_empty())
        });
        self.verified()
    }
}
