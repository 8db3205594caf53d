//! Which entries go where, and the checks that the ranks agree on that.

use std::collections::BTreeMap;
use std::ops::Range;

use mpi::collective::SystemOperation;
use mpi::traits::{Communicator, CommunicatorCollectives, Root};

use super::Transport;
use crate::Element;
use crate::backend::GAP;
use crate::error::{Result, ensure, error};

/// What one rank sends and receives in a [`HaloExchange`](crate::HaloExchange), which has an example.
///
/// The k-th entry that one rank sends to another lands in the k-th that the other receives from it. A rank may be
/// its own neighbour, and may be named many times; all that it gets is one message.
#[derive(Clone, Debug)]
pub struct HaloPattern {
    pub(super) len: usize,
    pub(super) fields: usize,
    /// The indices sent to each rank, and those received from it.
    sides: [BTreeMap<i32, Vec<usize>>; 2],
}

/// One rank's part of a buffer. It begins with the place of one entry, whose first byte says whether its
/// sender failed.
pub(super) struct Message {
    pub(super) rank: i32,
    pub(super) bytes: Range<usize>,
}

/// Something for the outgoing side, and for the incoming one.
type Sides<T> = [Vec<T>; 2];

impl HaloPattern {
    /// No messages, for one vector of `len` entries, ghosts included. That must be below 2^32.
    pub fn new(len: usize) -> Self {
        Self { len, fields: 1, sides: Default::default() }
    }

    /// Exchanges the same entries of `fields` vectors at once.
    pub fn fields(&mut self, fields: usize) -> &mut Self {
        self.fields = fields;
        self
    }

    /// Adds entries to those that are sent to `rank`.
    pub fn send(&mut self, rank: i32, indices: impl IntoIterator<Item = usize>) -> &mut Self {
        self.sides[0].entry(rank).or_default().extend(indices);
        self
    }

    /// Adds entries to those that are overwritten by what `rank` sends.
    pub fn receive(&mut self, rank: i32, indices: impl IntoIterator<Item = usize>) -> &mut Self {
        self.sides[1].entry(rank).or_default().extend(indices);
        self
    }

    /// Checks all that this rank can by itself, and gives the packer's lists and the messages.
    pub(super) fn laid_out<T>(&self, ranks: i32) -> Result<(Sides<u32>, Sides<Message>)> {
        let Self { len, fields, .. } = *self;
        ensure!(len <= GAP as usize, Overflow, "expected fewer than 2^32 entries, found {len}");
        ensure!(
            (1..=1 << 20).contains(&fields),
            Shape,
            "expected 1 to 2^20 fields, found {fields}"
        );
        let (mut lists, mut messages, entry) =
            (Sides::default(), Sides::default(), fields * size_of::<T>());
        for (side, neighbours) in self.sides.iter().enumerate() {
            for (&rank, indices) in neighbours.iter().filter(|(_, indices)| !indices.is_empty()) {
                ensure!(
                    (0..ranks).contains(&rank),
                    OutOfBounds,
                    "expected a rank below {ranks}, found {rank}"
                );
                if let Some(index) = indices.iter().find(|&&index| index >= len) {
                    return Err(error!(
                        OutOfBounds,
                        "expected indices below {len}, found {index} for rank {rank}"
                    ));
                }
                let (start, bytes) =
                    (lists[side].len() * entry, (1 + indices.len()).saturating_mul(entry));
                ensure!(
                    i32::try_from(bytes).is_ok(),
                    Overflow,
                    "expected a message below 2 GiB, found {bytes} bytes for rank {rank}"
                );
                messages[side].push(Message { rank, bytes: start..start + bytes });
                lists[side]
                    .extend([GAP].into_iter().chain(indices.iter().map(|&index| index as u32)));
            }
        }
        let mut ghosts = lists[1].clone();
        ghosts.sort_unstable();
        match ghosts.windows(2).find(|pair| pair[0] == pair[1] && pair[0] != GAP) {
            Some(pair) => Err(error!(Overlap, "index {} is received twice", pair[0])),
            None => Ok((lists, messages)),
        }
    }

    /// Compares counts with all ranks, and gives where each outgoing message starts in its receiver's buffer.
    pub(super) fn match_up<T: Element>(
        &self,
        world: &impl Communicator,
        transport: Transport,
        [outgoing, incoming]: &Sides<Message>,
    ) -> Result<Vec<usize>> {
        let count = |side: usize, rank: i32| self.sides[side].get(&rank).map_or(0, Vec::len);
        let name = T::ELEMENT.name.bytes().fold(0, |word, byte| word << 8 | usize::from(byte));
        let settings = [name, self.fields, transport as usize];
        let mut ours = Vec::from_iter(
            (0..world.size()).map(|rank| [count(0, rank), 0, name, settings[1], settings[2]]),
        );
        incoming.iter().for_each(|message| ours[message.rank as usize][1] = message.bytes.start);
        let mut theirs = ours.clone();
        world.all_to_all_into(ours.as_flattened(), theirs.as_flattened_mut());
        for (rank, [found, _, own @ ..]) in (0..).zip(&theirs) {
            ensure!(
                *own == settings,
                Mpi,
                "rank {rank} has another element type, number of fields or transport"
            );
            let expected = count(1, rank);
            ensure!(
                expected == *found,
                Mpi,
                "expected {expected} entries from rank {rank}, which sends {found}"
            );
        }
        Ok(outgoing.iter().map(|message| theirs[message.rank as usize][1]).collect())
    }
}

/// Fails on every rank, with the message of the lowest, if it failed on any.
pub(super) fn agree<X>(world: &impl Communicator, outcome: Result<X>) -> Result<X> {
    let (own, mut first) = (if outcome.is_ok() { world.size() } else { world.rank() }, 0);
    world.all_reduce_into(&own, &mut first, SystemOperation::min());
    if first == world.size() {
        return outcome;
    }
    let (root, mut text) = (
        world.process_at_rank(first),
        outcome.as_ref().err().map_or(Vec::new(), |error| error.to_string().into()),
    );
    let mut len = text.len();
    root.broadcast_into(&mut len);
    text.resize(len, 0);
    root.broadcast_into(&mut text[..]);
    Err(error!(Mpi, "halo exchange: rank {first}: {}", String::from_utf8_lossy(&text)))
}
