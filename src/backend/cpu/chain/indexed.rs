//! Moving a block's items between scratch and a vector, through an index map.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};

use super::ahead::Ahead;
use super::block::Block;
use crate::argument::AnyView;
use crate::indices::{SKIP, ScatterOrder, Table, slot_of};
use crate::ir::Float;
use crate::view::Host;

/// A vector, and the map into it.
#[derive(Clone, Copy)]
pub(super) struct Indexed<'a> {
    pub(super) vector: &'a AnyView<'a, Host>,
    pub(super) table: &'a Table<Host>,
    /// Without it a scatter adds atomically.
    pub(super) in_order: Option<InOrder<'a>>,
}

#[derive(Clone, Copy)]
pub(super) struct InOrder<'a> {
    pub(super) order: &'a ScatterOrder<Host>,
    /// The slots, each of which has the components of one entry.
    pub(super) waiting: *mut u8,
    pub(super) overwrites: bool,
}

/// A vector as real numbers. Each target has `width` of them: the parts of its components.
#[derive(Clone, Copy)]
pub(super) struct Field<R> {
    first: *mut R,
    parts: usize,
    pub(super) width: usize,
    /// From target to target, and from component to component.
    strides: [isize; 2],
}

// SAFETY: it only computes addresses, and whoever uses them vouches for that.
unsafe impl<R> Sync for Field<R> {}

impl<R: Float> Field<R> {
    pub(super) fn new(vector: &AnyView<Host>, parts: usize) -> Self {
        let axes = vector.field_axes();
        let strides = axes.map(|axis| axis.stride * parts as isize);
        Self { first: vector.first.cast(), parts, width: axes[1].len * parts, strides }
    }

    /// Calls `work` with the number of each of a target's reals, and the vector of that real of all targets.
    #[inline(always)]
    pub(super) fn each_real(self, mut work: impl FnMut(usize, Reals<R>)) {
        if self.width == 1 && self.strides[0] == 1 {
            return work(0, Reals { first: self.first, stride: 1 });
        }
        for real in 0..self.width {
            let (component, part) = ((real / self.parts) as isize, (real % self.parts) as isize);
            let first = self.first.wrapping_offset(component * self.strides[1] + part);
            work(real, Reals { first, stride: self.strides[0] });
        }
    }

    /// # Safety
    /// The targets must be within the vector, which must be writable, and no other thread may be using them.
    #[inline]
    pub(super) unsafe fn clear(self, first: u32, len: u32) {
        self.each_real(|_, reals| {
            // SAFETY: these targets are within the writable vector, and no other thread is using them.
            (first..first + len).for_each(|target| unsafe { *reals.at(target) = R::zero() })
        })
    }
}

#[derive(Clone, Copy)]
pub(super) struct Reals<R> {
    first: *mut R,
    stride: isize,
}

impl<R> Reals<R> {
    #[inline(always)]
    pub(super) fn at(self, target: u32) -> *mut R {
        self.first.wrapping_offset(target as isize * self.stride)
    }
}

/// The entries that a loop takes between two turns of prefetching.
const TURN: usize = 8;

impl Indexed<'_> {
    /// # Safety
    /// The map must have the block's items, and the vector must fit it.
    pub(super) unsafe fn gather<R: Float>(self, block: Block, room: &mut [R]) {
        let field = Field::<R>::new(self.vector, block.parts);
        let (entries, step) = (block.len / field.width, field.width * block.lanes);
        let ahead = &mut block.ahead.in_turns(block.len * block.count.div_ceil(TURN));
        field.each_real(
            #[inline(always)]
            |real, reals| {
                let mut lane = 0;
                while lane < block.count {
                    let to = room[real * block.lanes + lane..].as_mut_ptr();
                    let from = |k| self.indices(block.item(lane + k), entries);
                    // SAFETY: the indices are within the vector, and the room has these lanes for each entry.
                    lane += unsafe {
                        match (block.count - lane, self.table.has_skips) {
                            (TURN.., false) => {
                                gather_lanes::<R, TURN, false>(reals, from, to, step, ahead)
                            }
                            (TURN.., true) => {
                                gather_lanes::<R, TURN, true>(reals, from, to, step, ahead)
                            }
                            (4.., _) => gather_lanes::<R, 4, true>(reals, from, to, step, ahead),
                            _ => gather_lanes::<R, 1, true>(reals, from, to, step, ahead),
                        }
                    };
                }
            },
        );
        self.apply_signs(block, field.width, room);
    }

    /// It spoils the room.
    ///
    /// # Safety
    /// As for [`gather`](Self::gather), and the vector must be writable. In order, this thread must have done all
    /// earlier items of the block's chunk, and the order must be the map's for such chunks.
    pub(super) unsafe fn scatter<R: Float>(self, block: Block, room: &mut [R]) {
        let field = Field::<R>::new(self.vector, block.parts);
        self.apply_signs(block, field.width, room);
        // SAFETY: each index that is not skipped is within the vector. Only this chunk adds to the targets of entries
        // that do not wait, and it has not begun on those that it clears. Each entry that waits has a slot of its own.
        unsafe {
            let Some(InOrder { order, waiting, overwrites }) = self.in_order else {
                return self.each_entry::<R, true>(block, field, room, |to, value, _, _| {
                    add_atomically(to, value)
                });
            };
            let ranks = [block.rank, block.rank + block.count];
            if overwrites {
                let [start, end] = ranks.map(|rank| {
                    order.section(&order.run_starts)[rank.div_ceil(order.granule)] as usize
                });
                let runs = &order.section(&order.runs).as_chunks().0[start..end];
                runs.iter().for_each(|&[first, len]| field.clear(first, len));
            }
            let (marks, add) =
                (order.section(&order.marks), |to: *mut R, value: R, _, _| *to = *to + value);
            let slots = || ranks.map(|rank| slot_of(marks, rank * (block.len / field.width)).1);
            match (!marks.is_empty() && slots()[0] < slots()[1], self.table.has_skips) {
                (false, false) => self.each_entry::<R, false>(block, field, room, add),
                (false, true) => self.each_entry::<R, true>(block, field, room, add),
                (true, _) => {
                    self.each_entry::<R, true>(block, field, room, |to, value, position, real| {
                        match slot_of(marks, position) {
                            (true, slot) => {
                                *waiting.cast::<R>().add(slot * field.width + real) = value
                            }
                            (false, _) => *to = *to + value,
                        }
                    })
                }
            }
        }
    }

    /// Calls `visit` with the target, the value, the position and the real of each entry that is not skipped. The
    /// entries of one target come in order.
    #[inline(always)]
    fn each_entry<R: Float, const HAS_SKIPS: bool>(
        self,
        block: Block,
        field: Field<R>,
        room: &[R],
        visit: impl Fn(*mut R, R, usize, usize),
    ) {
        let (entries, step) = (block.len / field.width, field.width * block.lanes);
        assert!(block.count <= block.lanes && room.len() == entries * step);
        let mut ahead = block.ahead.in_turns(field.width * block.count * (entries / TURN));
        field.each_real(
            #[inline(always)]
            |real, reals| {
                for lane in 0..block.count {
                    let (mut at, mut position) =
                        (real * block.lanes + lane, (block.rank + lane) * entries);
                    let mut next = |&index: &u32| {
                        if !HAS_SKIPS || index != SKIP {
                            // SAFETY: the room has each entry of each lane.
                            visit(
                                reals.at(index),
                                unsafe { *room.get_unchecked(at) },
                                position,
                                real,
                            );
                        }
                        (at, position) = (at + step, position + 1);
                    };
                    let (turns, rest) = self.indices(block.item(lane), entries).as_chunks::<TURN>();
                    for turn in turns {
                        ahead.turn();
                        turn.iter().for_each(&mut next);
                    }
                    rest.iter().for_each(next);
                }
            },
        );
    }

    #[inline]
    fn indices(&self, item: usize, entries: usize) -> &[u32] {
        &self.table.indices.as_slice()[item * entries..][..entries]
    }

    fn apply_signs<R: Float>(self, block: Block, width: usize, room: &mut [R]) {
        let Some(negated) = self.table.negated.as_ref().map(|bits| bits.as_slice()) else { return };
        let (entries, minus) = (block.len / width, R::neg_zero().bits());
        for lane in 0..block.count {
            let positions = block.item(lane) * entries..;
            for (position, entry) in positions.zip(room.chunks_exact_mut(width * block.lanes)) {
                let sign = minus * u64::from(negated[position / 32] >> (position % 32) & 1);
                for real in entry.chunks_exact_mut(block.lanes) {
                    real[lane] = R::of_bits(real[lane].bits() ^ sign);
                }
            }
        }
    }
}

/// Fills `N` lanes entry by entry, so that each line of the scratch is visited once. Returns `N`.
///
/// # Safety
/// The lanes' indices must be equally many, and skipped or within `reals`. `to` must have room for each, `step` apart.
#[inline(always)]
unsafe fn gather_lanes<'a, R: Float, const N: usize, const HAS_SKIPS: bool>(
    reals: Reals<R>,
    indices_of: impl Fn(usize) -> &'a [u32],
    to: *mut R,
    step: usize,
    ahead: &mut Ahead,
) -> usize {
    let lanes: [_; N] = std::array::from_fn(indices_of);
    for e in 0..lanes[0].len() {
        ahead.turn();
        // SAFETY: every lane has an index `e`, which is skipped or within `reals`, and `to` has room for it.
        unsafe {
            let value =
                |index| if HAS_SKIPS && index == SKIP { R::zero() } else { *reals.at(index) };
            to.add(e * step)
                .cast::<[R; N]>()
                .write(lanes.map(|indices| value(*indices.get_unchecked(e))));
        }
    }
    N
}

/// # Safety
/// `target` must be valid, and other threads may only reach it through this function.
unsafe fn add_atomically<R: Float>(target: *mut R, value: R) {
    let sum = |bits: u64| (R::of_bits(bits) + value).bits();
    // SAFETY: a real number is aligned like an atomic integer of its size on every 64-bit target.
    unsafe {
        if size_of::<R>() == 4 {
            _ = AtomicU32::from_ptr(target.cast())
                .fetch_update(Relaxed, Relaxed, |bits| Some(sum(bits.into()) as u32));
        } else {
            _ = AtomicU64::from_ptr(target.cast())
                .fetch_update(Relaxed, Relaxed, |bits| Some(sum(bits)));
        }
    }
}
