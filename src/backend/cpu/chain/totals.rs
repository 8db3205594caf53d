//! The rows of partial results that the blocks of a run leave for its reductions.

use std::ops::Range;

use super::block::Block;
use super::lanes::{Summary, first_of};
use crate::backend::cpu::{Cpu, Isa};
use crate::backend::totals::{NOWHERE, Partial, Total, partial_of, reduce};
use crate::ir::{Float, Reduction};
use crate::view::Host;

/// The rows that one task reduces, which are a power of two, and about what each costs.
const PART: usize = 256;
const ROW_CYCLES: usize = 16;

/// The most reductions that share one pass over a block.
pub(super) const TOGETHER: usize = 3;

/// Where the blocks of one wave leave their rows.
#[derive(Clone, Copy)]
pub(super) struct Rows {
    reduction: Reduction,
    first: *mut u8,
    /// The rank of the wave's first item.
    start: usize,
}

impl Rows {
    /// Reduces the block's items, which are in `room`, for each of `all`. They must store the same numbers for an entry.
    ///
    /// # Safety
    /// The block must be one of the wave's, and `R` the real type of its [`Partials`].
    pub(super) unsafe fn write<R: Float>(all: &[Self], isa: Isa, block: Block, room: &[R]) {
        let stored = all[0].reduction.stored_per_entry();
        let wants_extremes = all.iter().any(|own| own.reduction != Reduction::Sum);
        let (len, lanes) =
            (block.len / stored, |real: usize| &room[real * block.lanes..][..block.count]);
        let mut shares = block.ahead.in_turns(len);
        for entry in 0..len {
            let values = lanes(stored * entry);
            let summary = Summary::of(isa, values, wants_extremes, shares.split_off());
            // The place is that of the first item that has the best, unless that does not count.
            let located = |best: R| {
                let lane = first_of(isa, values, best)
                    .filter(|&lane| !lanes(2 * entry + 1)[lane].is_zero())?;
                Some((values[lane], block.item(lane)))
            };
            for &Self { reduction, first, start } in all {
                let partial = match reduction {
                    Reduction::Sum => summary.sum.map(|sum| (sum, NOWHERE)),
                    Reduction::Min => summary.least.map(|least| (least, NOWHERE)),
                    Reduction::Max => summary.greatest.map(|most| (most, NOWHERE)),
                    Reduction::MinLoc => summary.least.and_then(located),
                    Reduction::MaxLoc => summary.greatest.and_then(located),
                };
                let partial = partial.unwrap_or_else(|| {
                    reduce(reduction, block.count, |lane| {
                        partial_of(reduction, block.item(lane), entry, |real| lanes(real)[lane])
                    })
                });
                let row = (block.rank - start) / block.lanes;
                // SAFETY: each block of the wave has a row of its own.
                unsafe { first.cast::<Partial<R>>().add(row * len + entry).write(partial) };
            }
        }
    }
}

/// The room of one reduction: a row for each wave, and then one for each block of a wave.
pub(super) struct Partials<'a, R> {
    pub(super) total: Total<'a, Host>,
    first: *mut Partial<R>,
    waves: usize,
}

// SAFETY: threads take different entries of the rows, and only read the views' layouts.
unsafe impl<R> Sync for Partials<'_, R> {}

impl<'a, R: Float> Partials<'a, R> {
    /// The real numbers that the room takes. It has some to spare, for its alignment.
    pub(super) fn room_len(total: &Total<Host>, waves: usize, blocks: usize) -> usize {
        ((waves + blocks) * total.len + 1) * size_of::<Partial<R>>() / size_of::<R>()
    }

    /// The unsafe methods need `room` to have the [`room_len`](Self::room_len) for these waves.
    pub(super) fn new(total: Total<'a, Host>, room: *mut R, waves: usize) -> Self {
        let first = room.map_addr(|at| at.next_multiple_of(align_of::<Partial<R>>())).cast();
        Self { total, first, waves }
    }

    fn at(&self, row: usize, entry: usize) -> *mut Partial<R> {
        self.first.wrapping_add(row * self.total.len + entry)
    }

    pub(super) fn rows(&self, start: usize) -> Rows {
        Rows { reduction: self.total.reduction, first: self.at(self.waves, 0).cast(), start }
    }

    /// Reduces the rows of a wave to one, for all the reductions of a run at once.
    ///
    /// # Safety
    /// So many blocks must have written their rows, and the wave must be one of the run's.
    pub(super) unsafe fn end_wave(all: &[Self], cpu: &Cpu, wave: usize, blocks: usize) {
        let (len, parts) =
            (all.iter().map(|own| own.total.len).sum::<usize>(), blocks.div_ceil(PART));
        // Reduces so many rows, `step` apart from block `first` on, in entries of all the results together.
        let reduce_rows = |mut entries: Range<usize>,
                           [first, count, step]: [usize; 3],
                           to: Option<usize>| {
            for own in all {
                let (Total { reduction, len, .. }, first) = (own.total, own.waves + first);
                for entry in entries.start..entries.end.min(len) {
                    // SAFETY: these rows have been written, and only this thread has their entry.
                    unsafe {
                        let result = reduce(reduction, count, |k| *own.at(first + k * step, entry));
                        own.at(to.unwrap_or(first), entry).write(result)
                    }
                }
                entries = entries.start.saturating_sub(len)..entries.end.saturating_sub(len);
            }
        };
        // Each part is first reduced to its first row, mostly by the thread that has its rows in its cache.
        cpu.share_out(parts * len, ROW_CYCLES * PART.min(blocks), |tasks| {
            for part in tasks.start / len.max(1)..tasks.end.div_ceil(len.max(1)) {
                let entries = tasks.start.saturating_sub(part * len)..tasks.end - part * len;
                reduce_rows(entries, [part * PART, PART.min(blocks - part * PART), 1], None);
            }
        });
        cpu.share_out(len, ROW_CYCLES * parts, |entries| {
            reduce_rows(entries, [0, parts, PART], Some(wave))
        });
    }

    /// # Safety
    /// Every wave must have ended. `R` must be the chain's real type, whose numbers have so many `parts`, and nothing
    /// else may be using the arguments.
    pub(super) unsafe fn finish(&self, parts: usize) {
        for entry in 0..self.total.len {
            // SAFETY: each wave has left its row, and the results are views of `R` that nothing else is using.
            unsafe {
                let result = reduce(self.total.reduction, self.waves, |wave| *self.at(wave, entry));
                self.total.write(entry, parts, result);
            }
        }
    }
}
