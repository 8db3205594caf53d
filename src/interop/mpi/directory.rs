//! Finding the owners of ghosts. Each global index has a *home* rank, which hears of all that hold it and tells them of each other.

use mpi::datatype::{Partition, PartitionMut};
use mpi::traits::{Communicator, CommunicatorCollectives};

use super::agree::agree;
use crate::HaloPattern;
use crate::error::{Result, ensure, error};

type Record = [u64; 4];

impl HaloPattern {
    /// Works out the pattern for a vector whose entries have these global indices: first those that this rank owns, and then
    /// its ghosts. Every rank of `world` calls it, and none needs to know who owns its ghosts.
    ///
    /// The indices may be any numbers, in any order. Time and memory on a rank grow with its own entries and with the number of
    /// ranks. [`HaloExchange::add_to_owners`](crate::HaloExchange::add_to_owners) has an example.
    ///
    /// # Errors
    /// It fails with [`Mpi`](crate::ErrorKind::Mpi) if an index is owned twice, if no rank owns that of a ghost, or if a
    /// rank has 2^29 entries or more. **Every rank** then gets the same message.
    pub fn from_global_indices(
        world: &impl Communicator,
        owned: &[u64],
        ghosts: &[u64],
    ) -> Result<Self> {
        ensure!(!world.test_inter(), Mpi, "halo exchange: expected an intra-communicator");
        let (rank, size) = (world.rank() as u64, world.size() as u64);
        // Multiplying by 2^64 over the golden ratio spreads any regular set of indices evenly.
        let home = |index: u64| ((index.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) * size) >> 32;
        let held = owned.iter().chain(ghosts).enumerate().map(|(place, &index)| {
            (home(index), [index, u64::from(place >= owned.len()), rank, place as u64])
        });
        let links = agree(world, introductions(&routed(world, held.collect())?))?;

        let mut pattern = Self::new(owned.len() + ghosts.len());
        for [side, other, _, place] in routed(world, links)? {
            pattern.sides[side as usize].entry(other as i32).or_default().push(place as usize);
        }
        Ok(pattern)
    }
}

/// Takes sorted records of an index, whether it is a ghost, a rank and a place. For both ranks of each ghost it gives a record
/// of their side, the other rank, the ghost's place and their own place. Those sort alike on both.
fn introductions(held: &[Record]) -> Result<Vec<(u64, Record)>> {
    let mut links = Vec::new();
    for holders in held.chunk_by(|a, b| a[0] == b[0]) {
        let [index, is_ghost, owner, source] = holders[0];
        ensure!(
            is_ghost == 0,
            Mpi,
            "no rank owns index {index}, of which rank {owner} has a ghost"
        );
        for &[_, is_ghost, rank, place] in &holders[1..] {
            ensure!(
                is_ghost == 1,
                Mpi,
                "index {index} is owned twice, by ranks {owner} and {rank}"
            );
            links.extend([(owner, [0, rank, place, source]), (rank, [1, owner, place, place])]);
        }
    }
    Ok(links)
}

/// Sends each record to the rank beside it, and returns in order those that come here.
fn routed(world: &impl Communicator, mut records: Vec<(u64, Record)>) -> Result<Vec<Record>> {
    records.sort_unstable_by_key(|&(rank, _)| rank);
    let mut sent = vec![0_usize; world.size() as usize];
    records.iter().for_each(|&(rank, _)| sent[rank as usize] += 4);
    let mut received = sent.clone();
    world.all_to_all_into(&sent[..], &mut received[..]);

    let words = [&sent, &received].map(|counts| counts.iter().sum::<usize>());
    let too_many = |_| error!(Overflow, "expected fewer than 2^29 entries on a rank");
    agree(world, i32::try_from(words[0].max(words[1])).map_err(too_many))?;
    let [(counts, starts), (their_counts, their_starts)] = [sent, received].map(|counts| {
        let with_start = |end: &mut i32, count: usize| {
            Some((count as i32, std::mem::replace(end, *end + count as i32)))
        };
        counts.into_iter().scan(0, with_start).unzip::<_, _, Vec<_>, Vec<_>>()
    });
    let (outgoing, mut incoming) =
        (Vec::from_iter(records.into_iter().flat_map(|(_, own)| own)), vec![[0; 4]; words[1] / 4]);
    world.all_to_all_varcount_into(
        &Partition::new(&outgoing[..], counts, starts),
        &mut PartitionMut::new(incoming.as_flattened_mut(), their_counts, their_starts),
    );
    incoming.sort_unstable();
    Ok(incoming)
}
