//! Copies an operand of a few items to and from a form with one item in each lane of a vector.

#![allow(clippy::needless_range_loop)] // Index loops over constants are what unrolls reliably.

use std::marker::PhantomData;
use std::ops::Range;

use super::super::dense::number::Num;
use super::super::entrywise::Entries;
use super::super::simd::{Arithmetic, MOST_ITEMS, Real, prefetch};
use super::Batch;
use crate::backend::routine::{Content, Slot};
use crate::scalar::Scalar;
use crate::view::Axis;

/// One operand's copy in the workspace. Its entries are in the same order as in the operand, and it
/// is seen as lines of real numbers.
pub(super) struct Interleaved<'a, V> {
    batch: &'a Batch<'a>,
    slot: &'a Slot,
    /// In vectors, from the start of the workspace.
    start: usize,
    /// Of the copy, in entries.
    axes: [Axis; 2],
    /// The real numbers of an entry.
    parts: usize,
    /// In the operand: the entries of a line, and the lines. The strides count real numbers.
    line: Axis,
    lines: Axis,
    /// The vectors from line to line of the copy.
    pitch: usize,
    /// The bytes from item to item, if that is always the same.
    step: Option<isize>,
    vector: PhantomData<V>,
}

impl<'a, V: Arithmetic> Interleaved<'a, V> {
    /// Takes its room after the vectors that are `used`. A scalar has `parts` real numbers.
    #[inline]
    pub(super) fn new(batch: &'a Batch, slot: &'a Slot, parts: usize, used: &mut usize) -> Self {
        let parts = if slot.content == Content::Scalars { parts } else { 1 };
        let [rows, cols, _] = slot.axes;
        let by_rows = rows.len == 1
            || (cols.len > 1 && cols.stride.unsigned_abs() < rows.stride.unsigned_abs());
        let (mut line, mut lines) = if by_rows { (cols, rows) } else { (rows, cols) };
        // A pitch of many whole lines would put a row in few sets of the cache.
        let lead = line.len + usize::from(V::LANES > 1 && line.len >= 16 && line.len % 8 == 0);
        let mut axes = [Axis::new(line.len, 1), Axis::new(lines.len, lead as isize)];
        axes.swap(0, usize::from(by_rows));
        let start =
            std::mem::replace(used, used.saturating_add((lead * lines.len).saturating_mul(parts)));
        if line.len == 1 {
            line.stride = 1;
        }
        if lead == line.len && lines.stride == line.stride.wrapping_mul(lead as isize) {
            (line.len, lines) = (line.len * lines.len, Axis::UNIT);
        }
        let (job, in_reals) =
            (batch.job, |axis: Axis| Axis { stride: axis.stride * parts as isize, ..axis });
        let is_regular = job.counts[1] == 1
            || slot.steps[0] == slot.steps[1].wrapping_mul(job.counts[1] as isize);
        let step = slot.steps[usize::from(job.counts[1] > 1)] * slot.bytes(job.scalar) as isize;
        let step = (is_regular && batch.members.is_none()).then_some(step);
        Self {
            batch,
            slot,
            start,
            axes,
            parts,
            line: in_reals(line),
            lines: in_reals(lines),
            pitch: lead * parts,
            step,
            vector: PhantomData,
        }
    }

    #[inline]
    pub(super) fn place(&self, space: *mut u8) -> Entries {
        Entries {
            first: space.cast::<V>().wrapping_add(self.start).cast(),
            axes: self.axes,
            conjugated: self.slot.conjugated,
        }
    }

    /// Whether all items have the same entries.
    #[inline(always)]
    pub(super) fn is_shared(&self) -> bool {
        self.step == Some(0)
    }

    /// Copies the items in if `IN`, and else out. Spare lanes repeat the last item.
    ///
    /// # Safety
    /// `space` must be the workspace, and the items live. To copy out they must be this thread's own.
    #[inline(always)]
    pub(super) unsafe fn transfer<const IN: bool>(&self, space: *mut u8, group: &Range<usize>) {
        let first = self.batch.first(self.slot, group.start);
        let (mut items, mut ahead) = ([first; MOST_ITEMS], [first; MOST_ITEMS]);
        for lane in 0..V::LANES {
            let index = group.start + lane;
            (items[lane], ahead[lane]) = match self.step {
                Some(step) if group.len() == V::LANES => (
                    first.wrapping_offset(lane as isize * step),
                    first.wrapping_offset((lane + V::LANES) as isize * step),
                ),
                _ => (
                    self.batch.first(self.slot, index.min(group.end - 1)),
                    self.batch.first(self.slot, (index + V::LANES).min(self.batch.count() - 1)),
                ),
            };
        }
        let items = items.map(|item| item.cast::<V::Real>());
        let are_adjacent = self.parts == 1
            && group.len() == V::LANES
            && self.step == Some(size_of::<V::Real>() as isize);
        for line in 0..self.lines.len {
            let (copy, offset) = (
                space.cast::<V>().wrapping_add(self.start + line * self.pitch),
                line as isize * self.lines.stride,
            );
            let reals = self.line.len * self.parts;
            // SAFETY: passed on from the caller. Each way touches the line's entries and no others.
            unsafe {
                if self.slot.content == Content::Pivots {
                    self.pivots::<IN>(items, copy);
                } else if are_adjacent {
                    for i in 0..reals {
                        let entry = items[0].offset(offset + i as isize * self.line.stride);
                        if IN { *copy.add(i) = V::load(entry) } else { (*copy.add(i)).store(entry) }
                    }
                } else if self.line.stride == self.parts as isize && reals > 1 {
                    let mut done = 0;
                    while done + 1 < reals {
                        // The last square overlaps the one before it, which costs less than masking.
                        let at = done.min(reals.saturating_sub(V::LANES));
                        for lane in 0..if IN { V::LANES } else { 0 } {
                            prefetch(
                                ahead[lane]
                                    .cast::<V::Real>()
                                    .wrapping_offset(offset + at as isize)
                                    .cast(),
                            );
                        }
                        Self::square::<IN>(
                            items,
                            offset + at as isize,
                            copy.add(at),
                            reals.min(V::LANES),
                        );
                        done += V::LANES;
                    }
                    if done < reals {
                        Self::single::<IN>(items, offset + done as isize, copy.add(done));
                    }
                } else {
                    for i in 0..self.line.len {
                        for part in 0..self.parts {
                            Self::single::<IN>(
                                items,
                                offset + i as isize * self.line.stride + part as isize,
                                copy.add(i * self.parts + part),
                            );
                        }
                    }
                }
            }
        }
    }

    /// # Safety
    /// Each item must have `len` reals at `offset`, and `copy` as many vectors. That is at most `LANES`.
    #[inline(always)]
    unsafe fn square<const IN: bool>(
        items: [*mut V::Real; MOST_ITEMS],
        offset: isize,
        copy: *mut V,
        len: usize,
    ) {
        // SAFETY: passed on from the caller.
        unsafe {
            let mut vectors = [V::splat(V::Real::ZERO); MOST_ITEMS];
            for i in 0..V::LANES {
                let item = items[i].offset(offset);
                vectors[i] = match IN {
                    true if len == V::LANES => V::load(item),
                    true => V::load_first(item, len),
                    false => *copy.add(i.min(len - 1)),
                };
            }
            vectors = V::transpose_items(vectors);
            for i in 0..V::LANES {
                match IN {
                    true if i < len => *copy.add(i) = vectors[i],
                    true => {}
                    false if len == V::LANES => vectors[i].store(items[i].offset(offset)),
                    false => vectors[i].store_first(items[i].offset(offset), len),
                }
            }
        }
    }

    /// # Safety
    /// Each item must have a real at `offset`, and `copy` one vector.
    #[inline(always)]
    unsafe fn single<const IN: bool>(
        items: [*mut V::Real; MOST_ITEMS],
        offset: isize,
        copy: *mut V,
    ) {
        let mut lanes = [V::Real::ZERO; MOST_ITEMS];
        // SAFETY: passed on from the caller.
        unsafe {
            for lane in 0..V::LANES {
                let entry = items[lane].offset(offset);
                if IN { lanes[lane] = *entry } else { *entry = *copy.cast::<V::Real>().add(lane) }
            }
            if IN {
                *copy = V::load(lanes.as_ptr());
            }
        }
    }

    /// # Safety
    /// The items must be vectors of pivots, and `copy` as long.
    #[inline(always)]
    unsafe fn pivots<const IN: bool>(&self, items: [*mut V::Real; MOST_ITEMS], copy: *mut V) {
        for i in 0..self.line.len {
            let (at, mut lanes) = (i as isize * self.line.stride, [0; MOST_ITEMS]);
            // SAFETY: passed on from the caller, and a real number of any lanes is a vector.
            unsafe {
                if IN {
                    for lane in 0..V::LANES {
                        lanes[lane] = *items[lane].cast::<u32>().offset(at);
                    }
                    *copy.add(i) =
                        V::load(lanes.map(|pivot| V::Real::from_f64(pivot.into())).as_ptr());
                } else {
                    lanes = (*copy.add(i).cast::<Num<V, 1>>()).to_indices();
                    for lane in 0..V::LANES {
                        *items[lane].cast::<u32>().offset(at) = lanes[lane];
                    }
                }
            }
        }
    }
}
