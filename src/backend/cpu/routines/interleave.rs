//! Copies an operand of a few items to and from a form with one item in each lane of a vector.

#![allow(clippy::needless_range_loop)] // Index loops over constants are what unrolls reliably.

use std::marker::PhantomData;
use std::ops::Range;

use super::Batch;
use super::dense::number::{Num, compiled};
use crate::backend::cpu::entrywise::Entries;
use crate::backend::cpu::simd::{Arithmetic, MOST_ITEMS, Real, Vector, prefetch};
use crate::descriptor::{Content, Slot};
use crate::scalar::Scalar;
use crate::view::Axis;

/// Where the item of each lane starts.
pub(super) type Items<V> = [*mut <V as Vector>::Real; MOST_ITEMS];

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
    /// If only a triangle is needed: whether each line ends at the diagonal, rather than starts there.
    ends_at_diagonal: Option<bool>,
    is_prefetched: bool,
    vector: PhantomData<V>,
}

impl<'a, V: Arithmetic> Interleaved<'a, V> {
    /// Takes its room after the vectors that are `used`. A scalar has `parts` real numbers. `triangle` is
    /// as the routine gives it.
    #[inline(never)]
    pub(super) fn new(
        batch: &'a Batch,
        slot: &'a Slot,
        triangle: Option<bool>,
        parts: usize,
        used: &mut usize,
    ) -> Self {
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
        let ends_at_diagonal =
            triangle.filter(|_| line.len * parts >= 2 * V::LANES).map(|upper| upper != by_rows);
        if ends_at_diagonal.is_none()
            && lead == line.len
            && lines.stride == line.stride.wrapping_mul(lead as isize)
        {
            (line.len, lines) = (line.len * lines.len, Axis::UNIT);
        }
        let (job, in_reals) =
            (batch.job, |axis: Axis| Axis { stride: axis.stride * parts as isize, ..axis });
        let is_regular = job.counts[1] == 1
            || slot.steps[0] == slot.steps[1].wrapping_mul(job.counts[1] as isize);
        let step = slot.steps[usize::from(job.counts[1] > 1)] * slot.bytes(job.scalar) as isize;
        let step = (is_regular && batch.has_steps(slot)).then_some(step);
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
            ends_at_diagonal,
            is_prefetched: !batch.is_cached(),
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
    #[inline(never)]
    pub(super) unsafe fn transfer<const IN: bool>(&self, space: *mut u8, group: &Range<usize>) {
        let step = self.step.filter(|_| group.len() == V::LANES);
        let items = self.items(group.clone(), step);
        if IN && self.is_prefetched && self.step.is_none() {
            self.prefetch_starts(self.items(group.end..self.batch.count(), None));
        }
        let copy = space.cast::<V>().wrapping_add(self.start);
        // SAFETY: the items are live, the copy lies in the workspace, and each way touches the operand's entries and no others.
        unsafe {
            // With one lane nothing else is copied.
            if V::LANES == 1 || self.slot.content == Content::Pivots {
                compiled!(V, { self.pivots::<IN>(items, copy) })
            } else if self.parts == 1 && step == Some(size_of::<V::Real>() as isize) {
                compiled!(V, { self.adjacent::<IN>(items[0], copy) })
            } else if self.line.stride != self.parts as isize || self.line.len * self.parts == 1 {
                compiled!(V, { self.scattered::<IN>(items, copy) })
            } else if self.line.len * self.parts < V::LANES {
                compiled!(V, { self.short_lines::<IN>(items, copy) })
            } else {
                let ahead =
                    step.filter(|_| IN && self.is_prefetched).map(|step| step * V::LANES as isize);
                compiled!(V, { self.long_lines::<IN>(items, copy, ahead) })
            }
        }
    }

    /// The first vector of these items. With no `step`, the last item stands in for those past it.
    #[inline(always)]
    fn items(&self, range: Range<usize>, step: Option<isize>) -> Items<V> {
        let mut items = [std::ptr::null_mut(); MOST_ITEMS];
        let Some(step) = step else {
            return self.batch.firsts(self.slot, range).map(<*mut u8>::cast);
        };
        let first = self.batch.first(self.slot, range.start);
        for lane in 0..V::LANES {
            items[lane] = first.wrapping_offset(lane as isize * step).cast();
        }
        items
    }

    /// Asks for the start of each item, after which the processor finds the rest.
    fn prefetch_starts(&self, items: Items<V>) {
        const MOST_LINES: usize = 8;
        let bytes = self.slot.len() * self.slot.bytes(self.batch.job.scalar);
        for line in 0..(bytes / 64 + 1).min(MOST_LINES) {
            items[..V::LANES]
                .iter()
                .for_each(|item| prefetch(item.cast::<u8>().wrapping_add(64 * line)));
        }
    }

    /// Each line's offset in an item, and its place in the copy.
    #[inline(always)]
    fn lines(&self, copy: *mut V) -> impl Iterator<Item = (isize, *mut V)> {
        let (stride, pitch) = (self.lines.stride, self.pitch);
        (0..self.lines.len)
            .map(move |line| (line as isize * stride, copy.wrapping_add(line * pitch)))
    }

    /// # Safety
    /// As for `transfer`. The items must be real, and one number apart.
    #[inline(always)]
    unsafe fn adjacent<const IN: bool>(&self, first: *mut V::Real, copy: *mut V) {
        let line = self.line;
        for (offset, copy) in self.lines(copy) {
            for i in 0..line.len {
                // SAFETY: a whole vector of items lies one number apart, so each lane is this entry of one item, and the
                // copy has a vector for it.
                unsafe {
                    let entry = first.offset(offset + i as isize * line.stride);
                    if IN { *copy.add(i) = V::load(entry) } else { (*copy.add(i)).store(entry) }
                }
            }
        }
    }

    /// # Safety
    /// As for `transfer`.
    #[inline(always)]
    unsafe fn scattered<const IN: bool>(&self, items: Items<V>, copy: *mut V) {
        let (line, parts) = (self.line, self.parts);
        for (offset, copy) in self.lines(copy) {
            for i in 0..line.len {
                for part in 0..parts {
                    let at = offset + i as isize * line.stride + part as isize;
                    // SAFETY: `at` is a real of each live item, and the copy has a vector for each real of the line.
                    unsafe { Self::single::<IN>(items, at, copy.add(i * parts + part)) };
                }
            }
        }
    }

    /// # Safety
    /// As for `transfer`. The lines must be contiguous, and shorter than a vector.
    #[inline(always)]
    unsafe fn short_lines<const IN: bool>(&self, items: Items<V>, copy: *mut V) {
        let reals = self.line.len * self.parts;
        for (offset, copy) in self.lines(copy) {
            // SAFETY: each item has `reals` contiguous reals here, which are fewer than a vector, and the copy has as many vectors.
            unsafe { Self::square::<IN>(items, offset, copy, reals) };
        }
    }

    /// Prefetches what lies `ahead` bytes on.
    ///
    /// # Safety
    /// As for `transfer`. The lines must be contiguous, and no shorter than a vector.
    #[inline(always)]
    unsafe fn long_lines<const IN: bool>(
        &self,
        items: Items<V>,
        copy: *mut V,
        ahead: Option<isize>,
    ) {
        let (reals, parts, triangle) =
            (self.line.len * self.parts, self.parts, self.ends_at_diagonal);
        for (line, (offset, copy)) in self.lines(copy).enumerate() {
            let (mut done, end) = match triangle {
                Some(true) => (0, (line + 1) * parts),
                Some(false) => (line * parts / V::LANES * V::LANES, reals),
                None => (0, reals),
            };
            // SAFETY: the line is contiguous and at least a vector long, so all squares are within it and within its copy.
            unsafe {
                while done + 1 < end {
                    // The last square overlaps the one before it, which costs less than masking.
                    let at = done.min(reals - V::LANES);
                    if let (true, Some(ahead)) = (IN, ahead) {
                        for lane in 0..V::LANES {
                            prefetch(
                                items[lane]
                                    .offset(offset + at as isize)
                                    .cast::<u8>()
                                    .wrapping_offset(ahead),
                            );
                        }
                    }
                    Self::square::<IN>(items, offset + at as isize, copy.add(at), V::LANES);
                    done += V::LANES;
                }
                if done < end {
                    Self::single::<IN>(items, offset + done as isize, copy.add(done));
                }
            }
        }
    }

    /// # Safety
    /// Each item must have `len` reals at `offset`, and `copy` as many vectors. That is at most `LANES`.
    #[inline(always)]
    pub(super) unsafe fn square<const IN: bool>(
        items: Items<V>,
        offset: isize,
        copy: *mut V,
        len: usize,
    ) {
        // SAFETY: only `len` reals of each item and `len` vectors of the copy are touched, and both have that many.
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
    pub(super) unsafe fn single<const IN: bool>(items: Items<V>, offset: isize, copy: *mut V) {
        let mut lanes = [V::Real::ZERO; MOST_ITEMS];
        // SAFETY: each item has a real at `offset`, and `copy` is one vector, with a lane for each item.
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
    unsafe fn pivots<const IN: bool>(&self, items: Items<V>, copy: *mut V) {
        let line = self.line;
        for i in 0..line.len {
            let (at, mut lanes) = (i as isize * line.stride, [0; MOST_ITEMS]);
            // SAFETY: `i` is within each item's pivots and within the copy, and a real number of any lanes is a vector.
            unsafe {
                if IN {
                    for lane in 0..V::LANES {
                        lanes[lane] = *items[lane].cast::<u32>().offset(at);
                    }
                    *copy.add(i) =
                        V::load(lanes.map(|pivot| V::Real::from_f64(pivot.into())).as_ptr());
                } else {
                    // Through memory, which takes fewer instructions than extracting each lane.
                    lanes = std::hint::black_box((*copy.add(i).cast::<Num<V, 1>>()).to_indices());
                    for lane in 0..V::LANES {
                        *items[lane].cast::<u32>().offset(at) = lanes[lane];
                    }
                }
            }
        }
    }
}
