//! A routine on a batch: where the operands lie, and how each is used.

use std::ops::Index;

use super::product::{Gemm, Loop};
use super::routine::{Part, Routine, SLOTS};
use crate::scalar::ScalarKind;
use crate::view::{Axis, Memory};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Content {
    Scalars,
    /// Of the scalars' precision.
    Reals,
    /// `u32`.
    Pivots,
}

impl Content {
    #[inline]
    pub(crate) fn bytes(self, scalar: ScalarKind) -> usize {
        match self {
            Self::Scalars => scalar.bytes(),
            Self::Reals => scalar.real().bytes(),
            Self::Pivots => size_of::<u32>(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Usage {
    Absent,
    /// One scalar for all items, in host memory on every backend.
    Number,
    Read,
    Write,
    Update,
    /// Room that the backend provides for each item.
    Work,
}

/// The layout of one operand. Strides count elements of its content.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Slot {
    /// For error messages.
    pub(crate) name: &'static str,
    /// Its place among the operands as they were given, and so in [`Bound`].
    pub(crate) operand: usize,
    pub(crate) content: Content,
    pub(crate) usage: Usage,
    /// Rows, columns, and a third that only `Product` has.
    pub(crate) axes: [Axis; 3],
    /// From item to item, along the two batch axes.
    pub(crate) steps: [isize; 2],
    /// Whether its start is a table of the items' addresses, in the executor's memory. Its steps are then those along that
    /// table. Only the C interface makes one, for a product, a copy or a solver.
    pub(crate) is_listed: bool,
    pub(crate) conjugated: bool,
    /// Whether the axes have changed places since it was given. A mixed batch, whose axes come later, must know.
    pub(crate) transposed: bool,
}

impl Slot {
    pub(crate) const ABSENT: Self = Self {
        name: "",
        operand: 0,
        content: Content::Scalars,
        usage: Usage::Absent,
        axes: [Axis { len: 0, stride: 0 }, Axis::UNIT, Axis::UNIT],
        steps: [0; 2],
        is_listed: false,
        conjugated: false,
        transposed: false,
    };

    pub(crate) fn rows(&self) -> usize {
        self.axes[0].len
    }

    pub(crate) fn cols(&self) -> usize {
        self.axes[1].len
    }

    pub(crate) fn shorter_side(&self) -> usize {
        self.rows().min(self.cols())
    }

    pub(crate) fn extents(&self) -> [usize; 3] {
        self.axes.map(|axis| axis.len)
    }

    pub(crate) fn len(&self) -> usize {
        self.extents().iter().product()
    }

    /// The two axes along a row of a product's input as one, if they line up.
    pub(crate) fn depth(&self) -> Option<Axis> {
        let [_, points, dimensions] = self.axes;
        points.merge(dimensions)
    }

    pub(crate) fn is_absent(&self) -> bool {
        self.usage == Usage::Absent
    }

    pub(crate) fn is_written(&self) -> bool {
        matches!(self.usage, Usage::Write | Usage::Update)
    }

    pub(crate) fn transposed_if(mut self, yes: bool) -> Self {
        self.axes.swap(0, usize::from(yes));
        Self { transposed: self.transposed != yes, ..self }
    }

    pub(crate) fn conjugated_if(self, yes: bool) -> Self {
        Self { conjugated: self.conjugated != yes, ..self }
    }

    /// The size of one element.
    #[inline]
    pub(crate) fn bytes(&self, scalar: ScalarKind) -> usize {
        self.content.bytes(scalar)
    }
}

/// A routine on a batch, with operands whose sizes agree.
#[derive(Clone, Debug, PartialEq)]
pub struct Job {
    pub(crate) routine: Routine,
    pub(crate) scalar: ScalarKind,
    pub(crate) slots: [Slot; SLOTS],
    /// The lengths of the batch axes. Items are counted in row-major order.
    pub(crate) counts: [usize; 2],
}

/// The slot of an operand, which is [`Slot::ABSENT`] if the routine has none of that name.
impl Index<Part> for Job {
    type Output = Slot;

    #[inline]
    fn index(&self, part: Part) -> &Slot {
        self.routine.slot_of(part).map_or(&Slot::ABSENT, |slot| &self.slots[slot])
    }
}

impl Job {
    #[inline]
    pub(crate) fn new(
        routine: Routine,
        scalar: ScalarKind,
        mut slots: [Slot; SLOTS],
        counts: [usize; 2],
    ) -> Self {
        slots.iter_mut().for_each(|slot| {
            slot.conjugated &= scalar.is_complex() && slot.content == Content::Scalars
        });
        Self { routine, scalar, slots, counts }
    }

    /// One item of a `Product` as a GEMM, given the [`Slot::depth`] of A and B.
    pub(crate) fn product(&self, depths: [Axis; 2]) -> Gemm {
        let [a, b, c, ..] = &self.slots;
        Gemm {
            scalar: self.scalar,
            rows: Loop { len: c.rows(), steps: [a.axes[0].stride, 0, c.axes[0].stride] },
            cols: Loop { len: c.cols(), steps: [0, b.axes[0].stride, c.axes[1].stride] },
            depth: Loop { len: depths[0].len, steps: [depths[0].stride, depths[1].stride, 0] },
            items: Loop::ONCE,
            outer: Loop::ONCE,
            conjugated: [a.conjugated, b.conjugated],
            shared: [false; 2],
            is_listed: false,
        }
    }

    /// The whole job as a GEMM, if it is a product with nothing that GEMM lacks.
    pub(crate) fn as_gemm(&self) -> Option<Gemm> {
        let [a, b, c, alpha, _, weights] = &self.slots;
        if self.routine != Routine::Product || alpha.usage != Usage::Number || !weights.is_absent()
        {
            return None;
        }
        let is_listed = c.is_listed;
        if [a, b].iter().any(|input| input.is_listed != is_listed) {
            return None;
        }
        let batch =
            |axis: usize| Loop { len: self.counts[axis], steps: [a, b, c].map(|x| x.steps[axis]) };
        let (outer, items) = Gemm::order_batch(batch(0), batch(1));
        let shared = [a, b].map(|input| self.count() > 1 && input.steps == [0; 2]);
        Some(Gemm { outer, items, shared, is_listed, ..self.product([a.depth()?, b.depth()?]) })
    }

    /// The two batch axes of an operand.
    #[cfg(feature = "cuda")]
    pub(crate) fn batch_axes(&self, slot: &Slot) -> [Axis; 2] {
        [0, 1].map(|axis| Axis { len: self.counts[axis], stride: slot.steps[axis] })
    }

    pub(crate) fn count(&self) -> usize {
        self.counts[0] * self.counts[1]
    }

    /// Whether it takes each entry by itself, and strides reach them all.
    #[inline]
    pub(crate) fn is_one_array(&self) -> bool {
        self.routine.is_entrywise() && !self.slots.iter().any(|slot| slot.is_listed)
    }

    /// If it [is one array](Self::is_one_array): the slots of y, x and alpha, and the fewest loops that cover their
    /// entries, from the fastest. Those that are left over have one turn.
    pub(crate) fn as_one_array(&self) -> ([usize; 3], [Loop; 4]) {
        let order = match self.routine {
            Routine::Axpy => [1, 0, 2],
            Routine::Copy => [1, 0, 0],
            Routine::Times => [2, 0, 1],
            _ => [0, 0, 1],
        };
        let slots = order.map(|slot| &self.slots[slot]);
        let within = |axis: usize| Loop {
            len: slots[0].axes[axis].len,
            steps: slots.map(|slot| slot.axes[axis].stride),
        };
        let between = |axis: usize| Loop {
            len: self.counts[axis],
            steps: slots.map(|slot| slot.steps[axis]),
        };
        let mut loops = [within(0), within(1), between(0), between(1)];
        loops.sort_unstable_by_key(|turn| (turn.len == 1, turn.steps[0].unsigned_abs()));
        for i in (0..3).rev() {
            if let Some(merged) = loops[i + 1].merge(loops[i]) {
                (loops[i], loops[i + 1]) = (merged, Loop::ONCE);
                loops[i + 1..].rotate_left(1);
            }
        }
        (order, loops)
    }

    /// The job for the items of one group of a mixed batch.
    pub(crate) fn of_shape(&self, shape: &[[Axis; 2]; 3]) -> Self {
        let mut job = self.clone();
        for slot in job.slots.iter_mut().filter(|slot| !slot.is_absent()) {
            if let Some(axes) = shape.get(slot.operand) {
                slot.axes[..2].copy_from_slice(axes);
                slot.axes.swap(0, usize::from(slot.transposed));
            }
        }
        job
    }

    /// The elements from a slot's first item to this one.
    #[inline]
    pub(crate) fn offset(&self, slot: &Slot, item: usize) -> isize {
        match self.counts[1] {
            1 => item as isize * slot.steps[0],
            len => (item / len) as isize * slot.steps[0] + (item % len) as isize * slot.steps[1],
        }
    }
}

/// Where the operands of a [`Job`] start.
#[derive(Clone, Copy)]
pub(crate) struct Starts(pub(crate) [*mut u8; SLOTS]);

// SAFETY: threads that share these write different items.
unsafe impl Sync for Starts {}

impl Starts {
    #[inline]
    pub(crate) fn of(&self, slot: &Slot) -> *mut u8 {
        self.0[slot.operand]
    }
}

/// The data of one run.
#[allow(missing_debug_implementations)]
pub struct Bound<'a, M: Memory> {
    pub(crate) starts: Starts,
    #[cfg_attr(not(feature = "cuda"), allow(dead_code))]
    pub(crate) owners: [Option<&'a M::Owner>; SLOTS],
}
