//! The items that a thread takes through a chain together.

use std::ops::Range;

use super::ahead::Ahead;
use crate::indices::as_range;

/// `count` items, in scratch that has room for `lanes`.
#[derive(Clone, Copy)]
pub(super) struct Block<'a> {
    /// The real numbers of an item, and of one of its entries.
    pub(super) len: usize,
    pub(super) parts: usize,
    pub(super) lanes: usize,
    pub(super) count: usize,
    /// The first item's place among those that the run takes, and its number in the batch.
    pub(super) rank: usize,
    pub(super) first: usize,
    /// The numbers of all, unless they are consecutive.
    pub(super) listed: Option<&'a [u32]>,
    /// What a gather, a scatter or a reduction of it fetches meanwhile.
    pub(super) ahead: Ahead,
}

impl<'a> Block<'a> {
    /// The items of these ranks in a subset, or else in the whole batch. It has no entries yet.
    #[inline]
    pub(super) fn new(
        ranks: Range<usize>,
        subset: Option<&'a [u32]>,
        parts: usize,
        lanes: usize,
    ) -> Self {
        let (rank, count, own) = (ranks.start, ranks.len(), subset.map(|items| &items[ranks]));
        let first = own.map_or(rank, |own| own[0] as usize);
        Self {
            len: 0,
            parts,
            lanes,
            count,
            rank,
            first,
            listed: own.filter(|own| as_range(own).is_none()),
            ahead: Ahead::NOTHING,
        }
    }

    /// The number of a lane's item.
    #[inline]
    pub(super) fn item(self, lane: usize) -> usize {
        self.listed.map_or(self.first + lane, |items| items[lane] as usize)
    }

    /// Calls `visit` with each item as a block of its own, and with its room in a row-major copy of them all.
    #[inline]
    pub(super) fn each_item<R>(self, copy: *mut R, mut visit: impl FnMut(Self, *mut R)) {
        for lane in 0..self.count {
            let (rank, first) = (self.rank + lane, self.item(lane));
            visit(
                Self { lanes: 1, count: 1, rank, first, listed: None, ..self },
                copy.wrapping_add(lane * self.len),
            );
        }
    }

    /// Blocks of consecutive items that make up this one, each with its first lane.
    #[inline]
    pub(super) fn pieces(self) -> impl Iterator<Item = (usize, Self)> {
        let mut next = 0;
        std::iter::from_fn(move || {
            let lane = Some(next).filter(|&lane| lane < self.count)?;
            let run =
                self.listed.and_then(|items| items[lane..].chunk_by(|a, b| a + 1 == *b).next());
            let count = run.map_or(self.count, <[u32]>::len);
            next += count;
            Some((
                lane,
                Self {
                    count,
                    rank: self.rank + lane,
                    first: self.item(lane),
                    listed: None,
                    ..self
                },
            ))
        })
    }
}
