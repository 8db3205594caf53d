//! All that the kernel of a job is specialised for. Strides and counts are given when it is launched.

use crate::descriptor::{Content, Job, Routine, SLOTS, Slot, Usage};
use crate::scalar::ScalarKind;
use crate::view::Axis;

/// `Fastest` in `kernels-cuda/staging.cuh` mirrors it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Fastest {
    Rows,
    Cols,
    Items,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Form {
    pub(super) content: Content,
    pub(super) usage: Usage,
    /// In a mixed batch, the most that an item has.
    pub(super) extents: [usize; 3],
    pub(super) conjugated: bool,
    pub(super) fastest: Fastest,
    /// Whether all entries of the batch follow each other in memory, or if it is listed, all of an item.
    pub(super) is_packed: bool,
    pub(super) is_listed: bool,
    /// Whether all items are the same.
    pub(super) is_shared: bool,
    /// In a mixed batch, which of the offsets of an item it has.
    pub(super) operand: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Batch {
    OneAxis,
    TwoAxes,
    Mixed,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::backend::cuda) struct Shape {
    pub(super) routine: Routine,
    pub(super) scalar: ScalarKind,
    pub(super) forms: [Form; SLOTS],
    pub(super) batch: Batch,
}

impl Form {
    pub(super) fn len(&self) -> usize {
        self.extents.iter().product()
    }

    pub(super) fn is_in_memory(&self) -> bool {
        !matches!(self.usage, Usage::Absent | Usage::Number)
    }

    fn new(slot: &Slot, step: Option<isize>) -> Self {
        let [rows, cols, third] = slot.axes;
        let distance =
            |axis: Axis| if axis.len > 1 { axis.stride.unsigned_abs() } else { usize::MAX };
        let (down, across) = (distance(rows), distance(cols).min(distance(third)));
        let (fastest, order) = match step.map(isize::unsigned_abs) {
            Some(step) if step > 0 && step < down.min(across) && slot.len() > 1 => {
                (Fastest::Items, None)
            }
            _ if down < across && across != usize::MAX => {
                (Fastest::Rows, Some([rows, third, cols]))
            }
            _ => (Fastest::Cols, Some([third, cols, rows])),
        };
        let follows = |before: isize, axis: Axis| {
            (axis.len == 1 || axis.stride == before).then(|| before.wrapping_mul(axis.len as isize))
        };
        Self {
            content: slot.content,
            usage: slot.usage,
            extents: slot.extents(),
            conjugated: slot.conjugated,
            fastest,
            is_packed: step.is_some()
                && order.and_then(|axes| axes.into_iter().try_fold(1, follows)) == step,
            is_listed: slot.is_listed,
            is_shared: false,
            operand: if step.is_none() { slot.operand } else { 0 },
        }
    }
}

impl Shape {
    pub(super) fn uniform(job: &Job) -> Self {
        let lines_up = |slot: &Slot| {
            let [outer, inner] = job.batch_axes(slot);
            outer.merge(inner).is_some()
        };
        let batch = if job.slots.iter().all(lines_up) { Batch::OneAxis } else { Batch::TwoAxes };
        let forms = job.slots.each_ref().map(|slot| {
            // A lone item takes the kernel of a packed batch.
            let step = if job.count() == 1 || slot.is_listed {
                slot.len() as isize
            } else {
                slot.steps[usize::from(job.counts[1] > 1)]
            };
            let form = Form::new(slot, Some(step));
            Form {
                is_packed: form.is_packed && batch == Batch::OneAxis,
                is_shared: job.count() > 1 && slot.steps == [0; 2] && slot.usage != Usage::Work,
                ..form
            }
        });
        Self { routine: job.routine, scalar: job.scalar, forms, batch }
    }

    /// The kernel that one group of a mixed batch shares with those of about its size.
    pub(super) fn class(job: &Job) -> Self {
        /// Too large for shared memory or registers, and so as good as any larger size.
        const ANY: usize = 1 << 10;
        let mut forms = job.slots.each_ref().map(|slot| Form::new(slot, None));
        let longest = forms.iter().flat_map(|form| form.extents).max().unwrap_or(0);
        let side = [4, 8, 12, 16, 20, 24, 28, 32, 48, 64, 96, 128]
            .into_iter()
            .find(|&side| longest <= side)
            .unwrap_or(ANY);
        // The code of an inverse is for one order.
        let side = if job.routine == Routine::Invert { job.slots[0].rows() } else { side };
        for (slot, form) in forms.iter_mut().enumerate().filter(|(_, form)| form.is_in_memory()) {
            form.extents[..2]
                .iter_mut()
                .for_each(|len| *len = if *len == 1 && slot > 0 { 1 } else { side });
        }
        Self { routine: job.routine, scalar: job.scalar, forms, batch: Batch::Mixed }
    }

    /// For an item that stays in global memory: the scalars of a block's workspace that come before those of this slot.
    pub(super) fn room_before(&self, slot: usize) -> usize {
        let has_room = |&(slot, form): &(usize, &Form)| {
            form.usage == Usage::Work || (slot == 0 && self.needs_copy())
        };
        self.forms[..slot].iter().enumerate().filter(has_room).map(|(_, form)| form.len()).sum()
    }

    /// Whether the routine overwrites its first operand, of which it must therefore have a copy.
    pub(super) fn needs_copy(&self) -> bool {
        self.routine.overwrites_input(self.forms[1].usage == Usage::Absent)
    }
}
