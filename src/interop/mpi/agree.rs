//! The checks that the ranks agree on what they exchange.

use mpi::collective::SystemOperation;
use mpi::traits::{Communicator, CommunicatorCollectives, Root};

use super::transport::{Neighbours, Transport};
use crate::error::{Result, ensure, error};
use crate::{Element, HaloPattern};

/// Compares counts with all ranks, and gives for each neighbour where this rank's messages start in its two buffers.
pub(super) fn match_up<T: Element>(
    world: &impl Communicator,
    pattern: &HaloPattern,
    transport: Transport,
    neighbours: &Neighbours,
) -> Result<Vec<[usize; 2]>> {
    let count = |side: usize, rank: i32| pattern.sides[side].get(&rank).map_or(0, Vec::len);
    let name = T::ELEMENT.name.bytes().fold(0, |word, byte| word << 8 | usize::from(byte));
    let settings = [name, pattern.fields, transport as usize];
    let mut ours = Vec::from_iter(
        (0..world.size()).map(|rank| [count(0, rank), 0, 0, name, settings[1], settings[2]]),
    );
    neighbours.iter().for_each(|(&rank, [sent, received])| {
        ours[rank as usize][1..3].copy_from_slice(&[sent.start, received.start])
    });
    let mut theirs = ours.clone();
    world.all_to_all_into(ours.as_flattened(), theirs.as_flattened_mut());
    for (rank, [found, _, _, own @ ..]) in (0..).zip(&theirs) {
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
    Ok(neighbours.keys().map(|&rank| [1, 2].map(|at| theirs[rank as usize][at])).collect())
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
