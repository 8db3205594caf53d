//! What index maps and sparsity patterns hold, once they have been checked.
//!
//! An *entry* is one index of one item, and its *position* counts the entries of all items in row-major order. Its
//! *target* is the place in a vector that it names.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use crate::error::Result;
use crate::recent::Recent;
use crate::view::{Dynamic, Host, Layout, Memory, host_vec, host_zeros};

/// The index of an entry that has no target. `kernels-cuda/indices.cuh` mirrors this and the other constants here.
pub(crate) const SKIP: u32 = u32::MAX;

/// A target of more entries than this is a hub. Its values are summed pairwise, since the error of a sum in order
/// grows with its length.
pub(crate) const HUB: usize = 256;

/// The indices of all items.
pub(crate) struct Table<M: Memory> {
    /// Packed, with one batch axis.
    pub(crate) layout: Layout<Dynamic>,
    /// The length of the vectors that it indexes. Every index is below it, or is `SKIP`.
    pub(crate) targets: usize,
    pub(crate) indices: Arc<M::Buffer<u32>>,
    pub(crate) has_skips: bool,
    /// A bit for each position, which is set if its sign is minus and it is not skipped.
    pub(crate) negated: Option<Arc<M::Buffer<u32>>>,
}

/// The contents of an [`IndexMap`](crate::IndexMap).
pub(crate) struct Indices<M: Memory> {
    pub(crate) table: Table<M>,
    pub(crate) subset: Option<Subset<M>>,
    /// On the host it is for one thread, and on a GPU for a thread at each entry.
    pub(crate) order: Arc<ScatterOrder<M>>,
    /// The orders that several threads have needed lately, with the items of a chunk.
    pub(crate) chunked_orders: Recent<usize, Arc<ScatterOrder<M>>, 4>,
}

/// The items that a call takes. An item's *rank* is its place among them.
pub(crate) struct Subset<M: Memory> {
    /// They increase.
    pub(crate) items: Vec<u32>,
    /// How many runs of consecutive items they make.
    pub(crate) runs: usize,
    /// The same in the executor's memory, if that is not the host's and they are not consecutive.
    pub(crate) on_device: Option<M::Buffer<u32>>,
}

/// How to add values to their targets in the order of their positions, when *chunks* of consecutive positions run at
/// once. The chunk that names a target first adds to it directly. The values of later chunks, and all those of a hub,
/// *wait* in a buffer for a second pass, each in a *slot* of its own. With a subset, positions count only its items.
pub(crate) struct ScatterOrder<M: Memory> {
    /// It has the sections below.
    pub(crate) words: M::Buffer<u32>,
    /// Two words for every 32 positions: a bit for each that waits, and the number that wait before them. Slots go in
    /// the order of positions. It is empty on the host if nothing waits.
    pub(crate) marks: Range<usize>,
    /// The targets that values wait for, and then those that no entry names.
    pub(crate) targets: Range<usize>,
    /// Where the slots of each target that is waited for begin, and where the last end.
    pub(crate) starts: Range<usize>,
    pub(crate) slots: Range<usize>,
    /// Only on the host: the start and the length of runs of targets, sorted by the *granule* of items that names them
    /// first. A scatter that overwrites clears a granule's runs just before it adds to them.
    pub(crate) runs: Range<usize>,
    /// The number of runs before each granule's, and of them all.
    pub(crate) run_starts: Range<usize>,
    /// The items of a granule. It is a power of two, and a chunk has whole granules.
    pub(crate) granule: usize,
}

/// How element matrices reach the values of a [`SparsityPattern`](crate::SparsityPattern).
///
/// A *wave* of items leaves its matrices in a buffer. A second pass then gives each row of the sparse matrix to one
/// worker, which adds the matrices' rows in order, and finds each column by a search.
pub(crate) struct Pattern<M: Memory> {
    /// That of the packed element matrices.
    pub(crate) layout: Layout<Dynamic>,
    pub(crate) rows: Table<M>,
    pub(crate) columns: Table<M>,
    /// The number of values.
    pub(crate) len: usize,
    /// The items of a wave. It is a power of two.
    pub(crate) wave: usize,
    /// For each position of `rows`, the next that names the same row, or `END`. `HEAD` is added to the link of the
    /// first in each wave.
    pub(crate) links: M::Buffer<u32>,
    /// Whether some item names a column twice.
    #[cfg_attr(not(feature = "cuda"), allow(dead_code))]
    pub(crate) repeats_columns: bool,
}

pub(crate) const HEAD: u32 = 1 << 31;
pub(crate) const END: u32 = HEAD - 1;

/// A pattern, with its compressed rows.
pub(crate) struct Sparse<'a, M: Memory> {
    pub(crate) pattern: &'a Pattern<M>,
    pub(crate) row_starts: &'a M::Buffer<u32>,
    pub(crate) columns: &'a M::Buffer<u32>,
}

// Deriving these would ask the same of the memory's buffers.
impl<M: Memory> Copy for Sparse<'_, M> {}
impl<M: Memory> Clone for Sparse<'_, M> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<M: Memory> Table<M> {
    /// Another owner of the same buffers.
    pub(crate) fn share(&self) -> Self {
        Self { indices: self.indices.clone(), negated: self.negated.clone(), ..*self }
    }

    pub(crate) fn items(&self) -> usize {
        self.layout.batch[0].len
    }

    /// The entries of one item.
    pub(crate) fn entries(&self) -> usize {
        self.layout.item_axes().iter().map(|axis| axis.len).product()
    }

    /// The indices, downloaded if they are on a device.
    pub(crate) fn on_host(&self) -> Result<Cow<'_, [u32]>> {
        if let Some(indices) = M::on_host(&self.indices) {
            return Ok(indices.into());
        }
        let mut indices = host_zeros(self.layout.len())?;
        // SAFETY: the buffer has an index for each position.
        unsafe { M::download(&self.indices, &mut indices) }?;
        Ok(indices.into())
    }

    /// Those of some of its items.
    pub(crate) fn indices_of(&self, items: &[u32]) -> Result<Vec<u32>> {
        let (all, entries) = (self.on_host()?, self.entries());
        let mut indices = host_vec(items.len() * entries)?;
        items.iter().for_each(|&item| {
            indices.extend_from_slice(&all[item as usize * entries..][..entries])
        });
        Ok(indices)
    }

    pub(crate) fn buffers(&self) -> [Option<&M::Buffer<u32>>; 2] {
        [Some(&self.indices), self.negated.as_deref()]
    }
}

impl Table<Host> {
    /// `None` if the entry is skipped.
    #[inline]
    pub(crate) fn target(&self, position: usize) -> Option<usize> {
        let index = self.indices.as_slice()[position];
        (index != SKIP).then_some(index as usize)
    }

    #[inline]
    pub(crate) fn is_negated(&self, position: usize) -> bool {
        let bit = |bits: &[u32]| bits[position / 32] >> (position % 32) & 1 == 1;
        self.negated.as_ref().is_some_and(|bits| bit(bits.as_slice()))
    }
}

impl<M: Memory> Subset<M> {
    /// Its items, if they are consecutive.
    pub(crate) fn as_range(&self) -> Option<Range<usize>> {
        as_range(&self.items)
    }

    pub(crate) fn has_the_items_of(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
            || self
                .as_range()
                .map_or_else(|| self.items == other.items, |own| other.as_range() == Some(own))
    }
}

/// Increasing numbers as a range, if they are consecutive.
#[inline]
pub(crate) fn as_range(items: &[u32]) -> Option<Range<usize>> {
    let first = items.first().map_or(0, |&first| first as usize);
    let end = first + items.len();
    items.last().is_none_or(|&last| last as usize + 1 == end).then_some(first..end)
}

impl<M: Memory> ScatterOrder<M> {
    /// The number of targets that values wait for.
    pub(crate) fn awaited(&self) -> usize {
        self.starts.len() - 1
    }
}

impl ScatterOrder<Host> {
    #[inline]
    pub(crate) fn section(&self, section: &Range<usize>) -> &[u32] {
        &self.words.as_slice()[section.clone()]
    }
}

/// Whether the value of a position waits, and the number that wait before it, which is then its slot.
#[inline]
pub(crate) fn slot_of(marks: &[u32], position: usize) -> (bool, usize) {
    let (bits, before) = (marks[position / 32 * 2], marks[position / 32 * 2 + 1]);
    let own = 1 << (position % 32);
    (bits & own != 0, (before + (bits & (own - 1)).count_ones()) as usize)
}

impl<M: Memory> Pattern<M> {
    /// The entries of one element matrix.
    pub(crate) fn matrix_len(&self) -> usize {
        self.rows.entries() * self.columns.entries()
    }

    /// The entries of the matrices of one wave.
    pub(crate) fn wave_len(&self) -> usize {
        self.wave.min(self.rows.items()) * self.matrix_len()
    }
}

impl<'a> Sparse<'a, Host> {
    /// The place of a row's first value, and its columns.
    #[inline]
    pub(crate) fn row(&self, row: usize) -> (usize, &'a [u32]) {
        let [start, end] = [row, row + 1].map(|row| self.row_starts.as_slice()[row] as usize);
        (start, &self.columns.as_slice()[start..end])
    }
}
