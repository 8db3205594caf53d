//! Letting a nest store a new value in the buffer of one that it has finished with.

use std::collections::{BTreeMap, HashMap};

use super::{Home, Instruction, Loops, Nest, Stage};

/// A new value is offered no more than this many buffers, which keeps the time linear.
const OFFERS: usize = 8;

/// The loads or the stores of one buffer in one nest.
#[derive(Default)]
struct Touches<'n> {
    strides: &'n [usize],
    /// The last position in the body of each offset.
    positions: HashMap<usize, usize>,
    /// Whether they differ in their strides, or some are within a loop of sums.
    is_irregular: bool,
}

impl Loops {
    /// Less scratch keeps more of it in a core's first cache, and lets a GPU hold more items.
    pub(crate) fn share_buffers(mut self) -> Self {
        let (spans, mut names) = (self.spans(), Vec::from_iter(0..self.buffers.len()));
        for (time, stage) in self.stages.iter().enumerate() {
            let Stage::Run(nest) = stage else { continue };
            let is_scratch = |buffer: usize| {
                self.buffers[buffer].home == Home::Scratch && !self.buffers[buffer].is_shared
            };
            let [mut loads, stores] = touches(nest);
            loads.retain(|&old, touches| {
                is_scratch(old)
                    && !touches.is_irregular
                    && spans[old].is_some_and(|span| span[1] == time)
            });
            for (&new, stores) in stores.iter().filter(|&(&new, _)| is_scratch(new)) {
                // A turn must load only entries that it then stores itself, and the nest must make the whole value.
                let follows = |(offset, load): (&usize, &usize)| {
                    stores.positions.get(offset).is_some_and(|store| load < store)
                };
                let suits = |(old, loads): &(&usize, &Touches)| {
                    self.buffers[**old].shape == self.buffers[new].shape
                        && loads.strides == stores.strides
                        && loads.positions.iter().all(follows)
                };
                let is_whole = stores.positions.len() * nest.turns() == self.buffers[new].len();
                if let Some((&old, _)) = loads.iter().take(OFFERS).find(suits).filter(|_| is_whole)
                {
                    names[new] = names[old];
                    loads.remove(&old);
                }
            }
        }
        for stage in &mut self.stages {
            let rename = |buffer: &mut usize| *buffer = names[*buffer];
            match stage {
                Stage::Read(_, buffer) | Stage::Write(_, buffer) => rename(buffer),
                Stage::Run(nest) => nest.addresses_mut().for_each(|x| rename(&mut x.buffer)),
                Stage::Call { operands, .. } => {
                    operands.iter_mut().for_each(|x| rename(&mut x.buffer))
                }
            }
        }
        self.stages.retain(|stage| !matches!(stage, Stage::Run(nest) if is_idle(nest)));
        self.verified()
    }
}

/// Whether it only copies entries onto themselves.
fn is_idle(nest: &Nest) -> bool {
    nest.body.chunks(2).all(|pair| {
        matches!(pair, [Instruction::Load(value, from), Instruction::Store(to, stored)] if value == stored && from == to)
    })
}

/// The loads and the stores of each buffer.
fn touches(nest: &Nest) -> [BTreeMap<usize, Touches<'_>>; 2] {
    let mut all = [BTreeMap::new(), BTreeMap::new()];
    for (position, instruction) in nest.body.iter().enumerate() {
        for address in instruction.addresses() {
            let own = &mut all[usize::from(matches!(instruction, Instruction::Store(..)))];
            let touches = own
                .entry(address.buffer)
                .or_insert(Touches { strides: &address.strides, ..Touches::default() });
            touches.is_irregular |= touches.strides != address.strides
                || matches!(instruction, Instruction::Sums { .. });
            touches.positions.insert(address.offset, position);
        }
    }
    all
}
