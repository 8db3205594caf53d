//! Moving a block's items between their arguments and scratch, in any layout. Generated code does the usual one.

use num_traits::AsPrimitive;

use super::block::Block;
use super::indexed::Indexed;
use super::planes::Cut;
use super::totals::Rows;
use crate::argument::{AnyView, Argument, Data};
use crate::backend::FailureLog;
use crate::backend::cpu::Isa;
use crate::ir::Float;
use crate::scalar::{ElementKind, with_stored};
use crate::view::{Axis, Host};

/// Where the items of a port are.
#[derive(Clone, Copy)]
pub(super) enum Place<'a> {
    /// Each is row-major with no gaps, and they are `step` numbers of the chain's type apart.
    Even {
        first: *mut u8,
        step: isize,
        conjugated: bool,
    },
    Strided(&'a AnyView<'a, Host>),
    /// A view of this type, which is not the chain's.
    Converted(&'a AnyView<'a, Host>, &'a ElementKind),
    Indexed(Indexed<'a>),
    Reduced(Rows),
    /// The items' positions are these.
    Counting {
        first: isize,
        step: isize,
    },
    /// The items' failures go to the log.
    Log,
}

impl<'a> Place<'a> {
    pub(super) fn of(argument: &'a Argument<Host>) -> Self {
        match &argument.data {
            Data::Indexed { vector, map, .. } => {
                Self::Indexed(Indexed { vector, table: &map.table, in_order: None })
            }
            Data::View(view) => Self::of_view(view),
            Data::Number(words) => {
                Self::Even { first: words.as_ptr().cast_mut().cast(), step: 0, conjugated: false }
            }
            _ => unreachable!("the arguments were checked"),
        }
    }

    /// For a parameter that is stored as another type.
    pub(super) fn converted(argument: &'a Argument<Host>) -> Self {
        let Data::View(view) = &argument.data else { unreachable!("the arguments were checked") };
        Self::Converted(view, &argument.element)
    }

    fn of_view(view: &'a AnyView<Host>) -> Self {
        let even = |step| Self::Even { first: view.first, step, conjugated: view.conjugated };
        view.packed_item_step().map_or(Self::Strided(view), even)
    }

    /// Where an item or its indices begin, if each takes these bytes and follows the last.
    #[inline]
    pub(super) fn in_memory(
        self,
        item: usize,
        bytes: usize,
        number_bytes: usize,
    ) -> Option<*mut u8> {
        match self {
            Self::Even { first, step, .. } if step * number_bytes as isize == bytes as isize => {
                Some(first.wrapping_add(item * bytes))
            }
            Self::Converted(view, element) => {
                Self::of_view(view).in_memory(item, bytes, element.bytes)
            }
            Self::Indexed(Indexed { table, .. }) => {
                Some(table.indices.as_slice()[item * table.entries()..].as_ptr().cast_mut().cast())
            }
            _ => None,
        }
    }
}

impl Block<'_> {
    /// The start of the items, if they are one run of memory that can be used as it is.
    #[inline]
    pub(super) fn contiguous<R>(self, place: Place) -> Option<*mut R> {
        let Place::Even { first, step, conjugated: false } = place else { return None };
        let step = step * self.parts as isize;
        (step == self.len as isize && self.listed.is_none() || self.count == 1)
            .then(|| first.cast::<R>().wrapping_offset(self.first as isize * step))
    }

    /// The same, if they also fill all the lanes.
    #[inline]
    pub(super) fn whole_run<R>(self, place: Place) -> Option<*mut R> {
        self.contiguous(place).filter(|_| self.count == self.lanes)
    }

    /// Reads one plane of row-major items, which begins at `items`.
    ///
    /// # Safety
    /// The items must have that plane, and `room` must be scratch for a plane of all the lanes.
    pub(super) unsafe fn read_plane<R: Float>(self, items: *const R, cut: Cut, room: *mut R) {
        for entry in (0..self.len).step_by(cut.period()).flat_map(|piece| piece..piece + cut.len) {
            for lane in 0..self.count {
                // SAFETY: the entry is in the plane, which each of the `count` items has, and `room` holds a plane of all lanes.
                unsafe {
                    *room.add(cut.within(entry) * self.lanes + lane) =
                        *items.add(lane * self.len + entry)
                };
            }
        }
    }

    /// # Safety
    /// The items must be within `place`, and `room` must be scratch for all the lanes.
    pub(super) unsafe fn read<R: Float>(self, isa: Isa, place: Place, room: *mut R) {
        // SAFETY: the room is this thread's own, and any bits are a number.
        let room = unsafe { std::slice::from_raw_parts_mut(room, self.len * self.lanes) };
        let conjugated = match place {
            Place::Counting { first, step } => {
                return self.pieces().for_each(|(lane, piece)| {
                    let (first, step) = ((first + piece.first as isize * step) as f64, step as f64);
                    let positions = room[lane..][..piece.count].iter_mut().zip(0_i32..);
                    isa.vectorise(
                        #[inline(always)]
                        move || {
                            positions
                                .for_each(|(entry, k)| *entry = R::of(first + f64::from(k) * step))
                        },
                    )
                });
            }
            Place::Even { conjugated, .. } => conjugated,
            Place::Strided(vector)
            | Place::Converted(vector, _)
            | Place::Indexed(Indexed { vector, .. }) => vector.conjugated,
            Place::Log | Place::Reduced(_) => unreachable!("it is not read"),
        };
        // SAFETY: the place has the items, so each run is within the argument, and within the room.
        unsafe {
            match place {
                Place::Indexed(indexed) => indexed.gather(self, room),
                Place::Converted(view, element) => {
                    with_stored!(element, S => self.each_run(Place::of_view(view), |run: Run<S>| {
                        let to = (room.as_mut_ptr().add(run.at), run.step as isize);
                        isa.vectorise(#[inline(always)] || convert((run.entry, run.stride), to, run.len, |x| R::of(x.as_())))
                    }))
                }
                _ => self.each_run(place, |Run { at, step, entry, stride, len }: Run<R>| {
                    let to = room.as_mut_ptr().add(at);
                    match (step, stride) {
                        (1, 1) if len > 2 => to.copy_from_nonoverlapping(entry, len),
                        (1, 0) => std::slice::from_raw_parts_mut(to, len).fill(*entry),
                        _ => (0..len)
                            .for_each(|k| *to.add(k * step) = *entry.offset(k as isize * stride)),
                    }
                }),
            }
        }
        if conjugated {
            let imaginary = room.chunks_exact_mut(self.lanes).skip(1).step_by(2).flatten();
            imaginary.for_each(|part| *part = -*part);
        }
    }

    /// Writes the value in `room`, or through an index map scatters it.
    ///
    /// # Safety
    /// As for [`read`](Self::read), and no other thread may have the items. A scatter also needs what
    /// [`Indexed::scatter`] does.
    pub(super) unsafe fn write<R: Float>(self, room: *mut R, place: Place, log: &FailureLog) {
        // SAFETY: each run is within the argument, and within the room.
        unsafe {
            match place {
                Place::Log => {
                    let codes = std::slice::from_raw_parts(room, self.count);
                    // This first look becomes vector code.
                    if codes.iter().fold(0, |all, code| all | code.bits()) == 0 {
                        return;
                    }
                    let failed = codes.iter().zip(0..).filter(|(code, _)| !code.is_zero());
                    failed.for_each(|(code, lane)| {
                        // A saved chain can give any number.
                        log.record(self.item(lane), code.to_u32().unwrap_or(u32::MAX))
                    });
                }
                Place::Converted(view, element) => {
                    with_stored!(element, S => self.each_run(Place::of_view(view), |run: Run<S>| {
                        let from = (room.add(run.at), run.step as isize);
                        convert(from, (run.entry, run.stride), run.len, |x| Into::<f64>::into(x).as_())
                    }); f32 f64)
                }
                Place::Indexed(indexed) => indexed
                    .scatter(self, std::slice::from_raw_parts_mut(room, self.len * self.lanes)),
                _ => self.each_run(place, |Run { at, step, entry, stride, len }: Run<R>| {
                    match (step, stride) {
                        (1, 1) if len > 2 => entry.copy_from_nonoverlapping(room.add(at), len),
                        _ => (0..len).for_each(|k| {
                            *entry.offset(k as isize * stride) = *room.add(at + k * step)
                        }),
                    }
                }),
            }
        }
    }

    /// Visits runs that cover the block.
    #[inline(always)]
    fn each_run<R>(self, place: Place, mut visit: impl FnMut(Run<R>)) {
        for (lane, piece) in self.pieces() {
            piece
                .each_consecutive_run(place, |run: Run<R>| visit(Run { at: lane + run.at, ..run }));
        }
    }

    #[inline(always)]
    fn each_consecutive_run<R>(self, place: Place, mut visit: impl FnMut(Run<R>)) {
        let Self { len, parts, lanes, first, count, .. } = self;
        match place {
            Place::Even { first: start, step, .. } => {
                let stride = step * parts as isize;
                let start = start.cast::<R>().wrapping_offset(first as isize * stride);
                match len > count {
                    true => (0..count).for_each(|at| {
                        visit(Run {
                            at,
                            step: lanes,
                            entry: start.wrapping_offset(at as isize * stride),
                            stride: 1,
                            len,
                        })
                    }),
                    false => (0..len).for_each(|e| {
                        visit(Run {
                            at: e * lanes,
                            step: 1,
                            entry: start.wrapping_add(e),
                            stride,
                            len: count,
                        })
                    }),
                }
            }
            Place::Strided(view) => self.each_strided_run(view, &mut visit),
            _ => unreachable!("nothing else has runs"),
        }
    }

    fn each_strided_run<R>(self, view: &AnyView<Host>, visit: &mut impl FnMut(Run<R>)) {
        let (Self { parts, lanes, first, count, .. }, mut lane) = (self, 0);
        let [outer, inner] = match view.layout.batch {
            both if view.layout.batch_rank == 2 => both,
            [only, _] => [Axis::UNIT, Axis { len: usize::MAX, ..only }],
        };
        // A run of lanes ends where the inner batch axis does.
        while lane < count {
            let (row, col) = ((first + lane) / inner.len, (first + lane) % inner.len);
            let (len, mut at) = ((inner.len - col).min(count - lane), lane);
            each_offset(
                view.layout.item_axes(),
                row as isize * outer.stride + col as isize * inner.stride,
                &mut |offset| {
                    for part in 0..parts as isize {
                        let entry =
                            view.first.cast::<R>().wrapping_offset(offset * parts as isize + part);
                        visit(Run {
                            at,
                            step: 1,
                            entry,
                            stride: inner.stride * parts as isize,
                            len,
                        });
                        at += lanes;
                    }
                },
            );
            lane += len;
        }
    }
}

/// So many numbers that are evenly spaced both in scratch, from `at`, and in an argument, from `entry`.
struct Run<R> {
    at: usize,
    step: usize,
    entry: *mut R,
    stride: isize,
    len: usize,
}

/// Converts so many numbers. Each side is its first number, and the step to the next.
///
/// # Safety
/// Both sides must have that many, and must not overlap.
#[inline(always)]
unsafe fn convert<A: Copy, B>(
    from: (*mut A, isize),
    to: (*mut B, isize),
    len: usize,
    new: impl Fn(A) -> B,
) {
    let each = |steps: [isize; 2]| {
        for k in 0..len as isize {
            // SAFETY: `k` is below `len`, and both sides have that many numbers and do not overlap.
            unsafe { *to.0.offset(k * steps[1]) = new(*from.0.offset(k * steps[0])) };
        }
    };
    // The first is the same, but becomes vector code.
    if [from.1, to.1] == [1, 1] { each([1, 1]) } else { each([from.1, to.1]) }
}

/// Calls `visit` with the offset of each entry, in row-major order.
fn each_offset(axes: &[Axis], start: isize, visit: &mut impl FnMut(isize)) {
    match axes {
        [] => visit(start),
        [axis] => (0..axis.len as isize).for_each(|i| visit(start + i * axis.stride)),
        [axis, rest @ ..] => {
            (0..axis.len as isize).for_each(|i| each_offset(rest, start + i * axis.stride, visit))
        }
    }
}
