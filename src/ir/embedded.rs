//! A solver as a step of a chain.

use crate::descriptor::{Job, Routine, SLOTS, Slot, Starts};
use crate::scalar::ScalarKind;

/// The step's value starts as its operands, row-major and end to end. The routine then works within it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Embedded {
    pub(crate) routine: Routine,
    /// As they lie in the value of one item.
    pub(crate) slots: [Slot; SLOTS],
    /// The entry of the value at which each of the routine's operands starts.
    pub(crate) starts: [usize; SLOTS],
    /// The rows and columns of each of the step's operands.
    pub(crate) pieces: Vec<[usize; 2]>,
}

impl Embedded {
    /// The job on `count` items whose values lie at `first` as `[entry][item]`, with room for `lanes` items.
    pub(crate) fn job(
        &self,
        scalar: ScalarKind,
        first: *mut u8,
        lanes: usize,
        count: usize,
    ) -> (Job, Starts) {
        let slots = self.slots.map(|mut slot| {
            slot.axes.iter_mut().for_each(|axis| axis.stride *= lanes as isize);
            Slot { steps: [(scalar.bytes() / slot.bytes(scalar)) as isize, 0], ..slot }
        });
        let starts =
            Starts(self.starts.map(|start| first.wrapping_add(start * lanes * scalar.bytes())));
        (Job::new(self.routine, scalar, slots, [count, 1]), starts)
    }

    /// For each entry of the value in turn: the step's operand that it comes from, its row and its column.
    pub(crate) fn sources(&self) -> impl Iterator<Item = [usize; 3]> {
        let entries = |(operand, &[rows, cols]): (usize, &[usize; 2])| {
            (0..rows).flat_map(move |i| (0..cols).map(move |j| [operand, i, j]))
        };
        self.pieces.iter().enumerate().flat_map(entries)
    }
}
