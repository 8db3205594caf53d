//! Working out the compressed rows of a sparse matrix from the index maps of its rows and its columns.

use std::sync::OnceLock;

use super::{in_parallel, parts};
use crate::backend::Cpu;
use crate::error::{Error, Result, error};
use crate::indices::{END, HEAD, SKIP};
use crate::view::host_zeros;

/// The pieces that a thread takes, each of which makes a set of columns anew.
const PIECES_PER_THREAD: usize = 4;

/// Lists of the positions that name each row. Gives the first position of each row, and the link of each position
/// to the next.
pub(crate) fn link_rows(indices: &[u32], rows: usize) -> Result<[Vec<u32>; 2]> {
    let (mut firsts, mut links) = (host_zeros(rows)?, host_zeros(indices.len())?);
    firsts.fill(END);
    for (position, (link, &row)) in links.iter_mut().zip(indices).enumerate().rev() {
        let first = firsts.get_mut(row as usize);
        *link = first.map_or(END, |first| std::mem::replace(first, position as u32));
    }
    Ok([firsts, links])
}

/// A set of columns that is emptied in time proportional to its members.
struct Columns {
    bits: Vec<u32>,
    members: Vec<u32>,
}

impl Columns {
    fn new(width: usize) -> Result<Self> {
        Ok(Self { bits: host_zeros(width.div_ceil(32))?, members: Vec::new() })
    }

    /// Replaces the members by the columns that these lists name.
    fn set_to<'a>(&mut self, lists: impl Iterator<Item = &'a [u32]>) -> &mut [u32] {
        self.members.drain(..).for_each(|column| self.bits[column as usize / 32] = 0);
        for &column in lists.flatten().filter(|&&column| column != SKIP) {
            let (word, bit) = (&mut self.bits[column as usize / 32], 1 << (column % 32));
            if *word & bit == 0 {
                *word |= bit;
                self.members.push(column);
            }
        }
        &mut self.members
    }
}

/// Whether an item of so many `entries` names one of `width` columns twice.
pub(crate) fn repeats_columns(indices: &[u32], entries: usize, width: usize) -> Result<bool> {
    let mut set = Columns::new(width)?;
    let named = |item: &[u32]| item.iter().filter(|&&column| column != SKIP).count();
    Ok(indices
        .chunks(entries.max(1))
        .any(|item| set.set_to([item].into_iter()).len() < named(item)))
}

/// Where each row starts, and the sorted columns of all rows, of which there are `width`. An item has so many
/// `entries` in the map of rows, whose lists are `firsts` and `links`, and in the map of columns.
///
/// `choose_wave` is given the number of values. The heads of its waves are then marked in the links.
pub(crate) fn compress_rows(
    cpu: &Cpu,
    (firsts, links): (&[u32], &mut [u32]),
    (indices, width): (&[u32], usize),
    entries: [usize; 2],
    choose_wave: impl FnOnce(usize) -> usize,
) -> Result<([Vec<u32>; 2], usize)> {
    let lists_of = |row: usize| {
        let lists = positions(firsts[row], links).map(|position| position / entries[0]);
        lists.map(|item| &indices[item * entries[1]..][..entries[1]])
    };
    let work = links.len().saturating_mul(entries[1]);
    let piece = firsts.len().div_ceil(PIECES_PER_THREAD * cpu.threads()).max(1);
    let failure = OnceLock::<Error>::new();
    let new_set = || Columns::new(width).map_err(|error| _ = failure.set(error)).ok();

    let mut starts = host_zeros(firsts.len() + 1)?;
    in_parallel(cpu, work, starts[1..].chunks_mut(piece).enumerate(), |(number, lens)| {
        let Some(mut set) = new_set() else { return };
        for (row, len) in (number * piece..).zip(lens) {
            *len = set.set_to(lists_of(row)).len() as u32;
        }
    });
    for row in 1..starts.len() {
        let end = starts[row].checked_add(starts[row - 1]);
        starts[row] = end.ok_or_else(|| error!(Overflow, "expected fewer than 2^32 values"))?;
    }

    let start = |row: usize| starts[row.min(firsts.len())] as usize;
    let mut columns = host_zeros(start(firsts.len()))?;
    let lens = (0..firsts.len()).step_by(piece).map(|row| start(row + piece) - start(row));
    in_parallel(cpu, work, parts(&mut columns, lens).enumerate(), |(number, mut rest)| {
        let Some(mut set) = new_set() else { return };
        for row in (number * piece..firsts.len()).take(piece) {
            let own = set.set_to(lists_of(row));
            own.sort_unstable();
            if let Some(place) = rest.split_off_mut(..own.len()) {
                place.copy_from_slice(own);
            }
        }
    });
    failure.into_inner().map_or(Ok(()), Err)?;

    let wave = choose_wave(columns.len());
    mark_heads(firsts, links, wave * entries[0]);
    Ok(([starts, columns], wave))
}

fn positions(first: u32, links: &[u32]) -> impl Iterator<Item = usize> {
    let valid = |link: u32| (link != END).then_some(link as usize);
    std::iter::successors(valid(first), move |&position| valid(links[position]))
}

/// A wave has so many positions.
fn mark_heads(firsts: &[u32], links: &mut [u32], wave: usize) {
    for position in 0..links.len() {
        let next = (links[position] & END) as usize;
        if next != END as usize && next / wave != position / wave {
            links[next] |= HEAD;
        }
    }
    firsts.iter().filter(|&&first| first != END).for_each(|&first| links[first as usize] |= HEAD);
}
