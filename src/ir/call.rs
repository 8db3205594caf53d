//! A batch routine as a step of a chain.

use std::sync::Arc;

use crate::descriptor::{Job, Routine, SLOTS, Slot, Starts};
use crate::scalar::ScalarKind;

/// The step's value starts as its operands, row-major and end to end, and the routine then works within it. One more
/// number at its end receives the code of the routine's failure, or 0.
///
/// The step may have axes before that one, for each entry of which it does the same. It is then inline.
///
/// Once complex numbers are split, each piece has two operands, and the value holds each number's parts side by side.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Call {
    pub(crate) routine: Routine,
    /// As they lie in the value of one item.
    pub(crate) slots: [Slot; SLOTS],
    /// The number within the value at which each of the routine's operands starts.
    pub(crate) starts: [usize; SLOTS],
    /// The rows and columns of each piece that the value starts as.
    pub(crate) pieces: Vec<[usize; 2]>,
    /// Whether the passes make arithmetic of it.
    pub(crate) is_inline: bool,
    pub(crate) origin: Arc<Origin>,
}

/// What the user wrote, from which all else of a [`Call`] follows.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Origin {
    pub(crate) solver: &'static str,
    pub(crate) options: Vec<String>,
    /// The shape of each.
    pub(crate) inputs: Vec<Vec<usize>>,
}

impl Call {
    /// The longest side of a matrix whose solver becomes arithmetic at each of several points, or within a loop.
    pub(crate) const POINT_SIDE: usize = 12;

    /// Whether a routine on these slots becomes arithmetic. One that is `at_points` has no batch routine to go to.
    pub(crate) fn suits_inline(routine: Routine, slots: &[Slot], at_points: bool) -> bool {
        let [side, columns, entries] = if at_points {
            [Self::POINT_SIDE, Self::POINT_SIDE, Self::POINT_SIDE.pow(2)]
        } else {
            [4, 8, 32]
        };
        match routine {
            Routine::Norm => slots[0].len() <= entries,
            _ => {
                Self::has_formulas(routine)
                    && slots[0].rows().max(slots[0].cols()) <= side
                    && slots.iter().all(|slot| slot.cols() <= columns)
            }
        }
    }

    /// Whether it can become arithmetic at any size.
    pub(crate) fn has_formulas(routine: Routine) -> bool {
        use Routine::*;
        !routine.is_banded()
            && !matches!(
                routine,
                Ldl { .. } | LdlSolve { .. } | PivotedQr | LeastNorm | Rcond { .. }
            )
    }

    /// The numbers of its value, less the last.
    pub(crate) fn len(&self) -> usize {
        self.pieces.iter().map(|[rows, cols]| rows * cols).sum()
    }

    /// The job on `count` items whose values lie at `first` as `[number][item]`, with room for `lanes` items.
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

    /// For each number of the value in turn: the piece that it comes from, its row and its column.
    pub(crate) fn sources(&self) -> impl Iterator<Item = [usize; 3]> {
        let entries = |(piece, &[rows, cols]): (usize, &[usize; 2])| {
            (0..rows).flat_map(move |i| (0..cols).map(move |j| [piece, i, j]))
        };
        self.pieces.iter().enumerate().flat_map(entries)
    }
}
