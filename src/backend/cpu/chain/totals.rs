//! The rows of partial results that the blocks of a run leave for its reductions.

use super::ahead::Ahead;
use super::block::Block;
use super::lanes;
use crate::backend::cpu::{Cpu, Isa};
use crate::backend::totals::{NOWHERE, Partial, Total, partial_of, reduce};
use crate::ir::{Float, Reduction};
use crate::view::Host;

/// The rows that one task reduces, which are a power of two, and about what each costs.
const PART: usize = 256;
const ROW_CYCLES: usize = 16;

/// Where the blocks of one wave leave their rows.
#[derive(Clone, Copy)]
pub(super) struct Rows {
    reduction: Reduction,
    first: *mut u8,
    /// The rank of the wave's first item.
    start: usize,
}

impl Rows {
    /// Reduces the block's items, which are in `room`.
    ///
    /// # Safety
    /// The block must be one of the wave's, and `R` the real type of its [`Partials`].
    pub(super) unsafe fn write<R: Float>(self, isa: Isa, block: Block, room: &[R]) {
        let len = block.len / self.reduction.stored_per_entry();
        let row = self
            .first
            .cast::<Partial<R>>()
            .wrapping_add((block.rank - self.start) / block.lanes * len);
        let mut shares = block.ahead.in_turns(len);
        for entry in 0..len {
            let (lanes, ahead) =
                (|real: usize| &room[real * block.lanes..][..block.count], shares.split_off());
            let located = |reducer: fn(Isa, &[R], Ahead) -> Option<R>| {
                let (values, is_counted) = (lanes(2 * entry), lanes(2 * entry + 1));
                let best = reducer(isa, values, ahead)?;
                // The place is that of the first item that has it, unless that does not count.
                let lane = lanes::first_of(isa, values, best)
                    .filter(|&lane| !is_counted[lane].is_zero())?;
                Some((values[lane], block.item(lane)))
            };
            let partial = match self.reduction {
                Reduction::Sum => lanes::sum(isa, lanes(entry), ahead).map(|sum| (sum, NOWHERE)),
                Reduction::Min => {
                    lanes::least(isa, lanes(entry), ahead).map(|least| (least, NOWHERE))
                }
                Reduction::Max => {
                    lanes::greatest(isa, lanes(entry), ahead).map(|most| (most, NOWHERE))
                }
                Reduction::MinLoc => located(lanes::least),
                Reduction::MaxLoc => located(lanes::greatest),
            };
            let partial = partial.unwrap_or_else(|| {
                reduce(self.reduction, block.count, |lane| {
                    partial_of(self.reduction, block.item(lane), entry, |real| lanes(real)[lane])
                })
            });
            // SAFETY: each block of the wave has a row of its own.
            unsafe { row.add(entry).write(partial) };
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

    /// # Safety
    /// So many blocks must have written their rows, and the wave must be one of the run's.
    pub(super) unsafe fn end_wave(&self, cpu: &Cpu, wave: usize, blocks: usize) {
        let (Total { reduction, len, .. }, parts) = (self.total, blocks.div_ceil(PART));
        let row = |part: usize, block: usize| self.waves + part * PART + block;
        // Each part is first reduced to its first row, mostly by the thread that has its rows in its cache.
        cpu.share_out(parts * len, ROW_CYCLES * PART.min(blocks), |tasks| {
            for (part, entry) in tasks.map(|task| (task / len, task % len)) {
                // SAFETY: these rows have been written, and only this thread has their entry.
                unsafe {
                    let own = |block| *self.at(row(part, block), entry);
                    self.at(row(part, 0), entry).write(reduce(
                        reduction,
                        PART.min(blocks - part * PART),
                        own,
                    ))
                }
            }
        });
        cpu.share_out(len, ROW_CYCLES * parts, |entries| {
            // SAFETY: each part's first row has been written, and only this thread has the entry.
            entries.for_each(|entry| unsafe {
                self.at(wave, entry)
                    .write(reduce(reduction, parts, |part| *self.at(row(part, 0), entry)))
            })
        });
    }

    /// # Safety
    /// Every wave must have ended. `R` must be the chain's real type, whose numbers have so many `parts`, and nothing
    /// else may be using the arguments.
    pub(super) unsafe fn finish(&self, parts: usize) {
        for entry in 0..self.total.len {
            // SAFETY: passed on from the caller.
            unsafe {
                let result = reduce(self.total.reduction, self.waves, |wave| *self.at(wave, entry));
                self.total.write(entry, parts, result);
            }
        }
    }
}
