//! Building the tables of index maps and sparsity patterns. The host's threads do this for every backend.

mod order;
mod pattern;

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

pub(crate) use order::scatter_order;
pub(crate) use pattern::{compress_rows, link_rows, repeats_columns};

use super::{Cpu, Schedule};
use crate::error::Result;
use crate::view::host_zeros;

/// The positions that a thread takes at a time. It is a multiple of 32.
const PIECE: usize = 1 << 14;

/// Roughly the cycles that a pass spends on a position.
const CYCLES: usize = 2;

/// What `narrow` makes of each value, or else the position of the first for which it gives `None`.
pub(crate) fn narrowed<I: Copy + Sync>(
    cpu: &Cpu,
    values: &[I],
    narrow: impl Fn(I) -> Option<u32> + Sync,
) -> Result<Result<Vec<u32>, usize>> {
    let (mut words, refused) = (host_zeros(values.len())?, AtomicUsize::new(usize::MAX));
    let pieces = words.chunks_mut(PIECE).zip(values.chunks(PIECE)).enumerate();
    in_parallel(cpu, values.len(), pieces, |(piece, (words, values))| {
        for (at, (word, &value)) in words.iter_mut().zip(values).enumerate() {
            let Some(narrow) = narrow(value) else {
                refused.fetch_min(piece * PIECE + at, Ordering::Relaxed);
                return;
            };
            *word = narrow;
        }
    });
    let refused = refused.into_inner();
    Ok(if refused == usize::MAX { Ok(words) } else { Err(refused) })
}

/// Calls `work` on each piece of a pass over so many positions.
fn in_parallel<P: Send>(
    cpu: &Cpu,
    positions: usize,
    pieces: impl Iterator<Item = P> + Send,
    work: impl Fn(P) + Sync,
) {
    let (pieces, threads) = (Mutex::new(pieces), cpu.threads_for(positions, CYCLES));
    let next = || pieces.lock().unwrap_or_else(PoisonError::into_inner).next();
    cpu.deal(threads, threads, Schedule::Static, &|_| std::iter::from_fn(next).for_each(&work));
}

/// Consecutive parts of `words` with these lengths.
fn parts(
    mut words: &mut [u32],
    lens: impl Iterator<Item = usize> + Send,
) -> impl Iterator<Item = &mut [u32]> + Send {
    lens.map(move |len| words.split_off_mut(..len).expect("the lengths add up"))
}
