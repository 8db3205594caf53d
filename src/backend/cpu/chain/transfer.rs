//! Moving a block's items between their arguments and scratch.

use super::{SQUARE, UNTRANSPOSED, scatter};
use crate::argument::AnyView;
use crate::backend::cpu::Isa;
use crate::backend::cpu::gemm::kernel::{Geometry, Operands, Sweep, kernels};
use crate::scalar::{C64, Scalar};
use crate::view::{Axis, Host};

/// Where the items of an argument are.
#[derive(Clone, Copy)]
pub(super) enum Place<'a, T> {
    /// Row-major, with no gaps.
    Packed(*mut T),
    Strided(&'a AnyView<'a, Host>),
    /// A vector, and the indices into it of all entries of all items.
    Indexed(&'a AnyView<'a, Host>, &'a [u32]),
}

/// `count` items from item `first`, in scratch that has room for `lanes`.
#[derive(Clone, Copy)]
pub(super) struct Block {
    pub(super) isa: Isa,
    pub(super) lanes: usize,
    pub(super) first: usize,
    pub(super) count: usize,
}

impl Block {
    /// The first of the block's items and the step between them, if each is one run of memory.
    fn runs<T>(self, place: Place<T>, len: usize) -> Option<(*mut T, isize)> {
        let (start, step) = match place {
            Place::Packed(start) => (start, len as isize),
            Place::Strided(view) if !view.conjugated => {
                (view.first.cast(), view.packed_item_step()?)
            }
            _ => return None,
        };
        Some((start.wrapping_offset(self.first as isize * step), step))
    }

    /// The bytes that the next block will read or write, as far as they are one run.
    pub(super) fn next_in_memory<T: Copy>(self, place: Place<T>, len: usize) -> (*mut u8, usize) {
        let (next, entries) = (Self { first: self.first + self.lanes, ..self }, self.lanes * len);
        match (place, next.runs(place, len)) {
            (Place::Indexed(_, indices), _) => {
                (indices.as_ptr().wrapping_add(next.first * len).cast_mut().cast(), 4 * entries)
            }
            (_, Some((start, step))) if step == len as isize => {
                (start.cast(), entries * size_of::<T>())
            }
            _ => (std::ptr::null_mut(), 0),
        }
    }

    /// # Safety
    /// The items must have `len` entries and be within `place`, and `slot` must be padded for them.
    pub(super) unsafe fn load<T: Scalar>(self, place: Place<T>, len: usize, slot: *mut T) {
        // SAFETY: passed on from the caller.
        unsafe {
            match self.runs(place, len) {
                Some((start, step)) if self.lanes == 1 || (len, step) == (1, 1) => {
                    slot.copy_from_nonoverlapping(start, self.count * len)
                }
                Some((start, step)) if len > UNTRANSPOSED => {
                    self.transpose(start, step, [self.count, len], slot, self.lanes)
                }
                _ => {
                    let conjugated = matches!(place, Place::Strided(view) | Place::Indexed(view, _) if view.conjugated);
                    self.each_entry(place, len, |at, entry| {
                        *slot.add(at) = if conjugated { (*entry).conjugate() } else { *entry }
                    });
                }
            }
        }
    }

    /// Writes the value at `source`, or through an index map adds it atomically.
    ///
    /// # Safety
    /// As for [`load`](Self::load), with `spare` as the slot, and no other thread may have the items.
    pub(super) unsafe fn store<T: Scalar>(
        self,
        source: *mut T,
        len: usize,
        spare: *mut T,
        place: Place<T>,
    ) {
        // SAFETY: passed on from the caller. A transpose that goes straight out has no padding.
        unsafe {
            match (self.runs(place, len), place) {
                (Some((start, step)), _) if self.lanes == 1 || (len, step) == (1, 1) => {
                    start.copy_from_nonoverlapping(source, self.count * len)
                }
                (Some((start, step)), _) if len > UNTRANSPOSED => {
                    let (lanes, padded) = (self.lanes as isize, len.next_multiple_of(SQUARE));
                    if padded == len && step > 0 && self.count.is_multiple_of(SQUARE) {
                        return self.transpose(
                            source,
                            lanes,
                            [len, self.count],
                            start,
                            step as usize,
                        );
                    }
                    self.transpose(source, lanes, [len, self.count], spare, padded);
                    for item in 0..self.count {
                        start
                            .offset(item as isize * step)
                            .copy_from_nonoverlapping(spare.add(item * padded), len);
                    }
                }
                (_, Place::Indexed(..)) => self.each_entry(place, len, |at, entry| {
                    scatter::add_atomically(entry, *source.add(at))
                }),
                _ => self.each_entry(place, len, |at, entry| *entry = *source.add(at)),
            }
        }
    }

    /// Copies contiguous rows, `row_step` apart, to contiguous columns.
    ///
    /// # Safety
    /// The rows must be valid, and the target too, up to a multiple of [`SQUARE`] in both directions.
    unsafe fn transpose<T: Scalar>(
        self,
        source: *mut T,
        row_step: isize,
        [rows, cols]: [usize; 2],
        target: *mut T,
        col_step: usize,
    ) {
        let element = size_of::<T>() as isize;
        let geometry = Geometry {
            depth: cols,
            row_steps: [row_step * element, 0, 0],
            depth_steps: [element, 0, col_step as isize * element],
            ..Geometry::EMPTY
        };
        let operands = Operands {
            first: [source.cast(), source.cast(), target.cast()],
            alpha: C64::ONE,
            beta: C64::ZERO,
        };
        // SAFETY: passed on from the caller.
        unsafe {
            kernels(self.isa, T::KIND).transpose[usize::from(rows.min(cols) > 4)](
                &geometry,
                &mut Sweep::new(operands, rows),
            )
        };
    }

    /// Calls `visit` with each entry's position in scratch and its address in the argument.
    #[inline(always)]
    fn each_entry<T>(self, place: Place<T>, len: usize, mut visit: impl FnMut(usize, *mut T)) {
        let Self { lanes, first, count, .. } = self;
        match place {
            Place::Packed(start) => {
                for entry in 0..len {
                    (0..count).for_each(|lane| {
                        visit(
                            entry * lanes + lane,
                            start.wrapping_add((first + lane) * len + entry),
                        )
                    });
                }
            }
            Place::Indexed(vector, indices) => {
                let (start, stride) =
                    (vector.first.cast::<T>(), vector.layout.item_axes()[0].stride);
                for (lane, item) in
                    indices[first * len..][..count * len].chunks_exact(len).enumerate()
                {
                    for (entry, &index) in item.iter().enumerate() {
                        visit(entry * lanes + lane, start.wrapping_offset(index as isize * stride));
                    }
                }
            }
            Place::Strided(view) => {
                let [outer, inner] = if view.layout.batch_rank == 2 {
                    view.layout.batch
                } else {
                    [Axis::UNIT, Axis { len: usize::MAX, ..view.layout.batch[0] }]
                };
                // A run of lanes ends where the inner batch axis does.
                let mut lane = 0;
                while lane < count {
                    let (row, col) = ((first + lane) / inner.len, (first + lane) % inner.len);
                    let start = view
                        .first
                        .cast::<T>()
                        .wrapping_offset(row as isize * outer.stride + col as isize * inner.stride);
                    let (run, mut at) = ((inner.len - col).min(count - lane), lane);
                    each_offset(view.layout.item_axes(), 0, &mut |offset| {
                        (0..run).for_each(|i| {
                            visit(at + i, start.wrapping_offset(offset + i as isize * inner.stride))
                        });
                        at += lanes;
                    });
                    lane += run;
                }
            }
        }
    }
}

/// Calls `visit` with the offset of each entry, in row-major order.
fn each_offset(axes: &[Axis], start: isize, visit: &mut impl FnMut(isize)) {
    match axes {
        [] => visit(start),
        [axis, rest @ ..] => {
            (0..axis.len as isize).for_each(|i| each_offset(rest, start + i * axis.stride, visit))
        }
    }
}
