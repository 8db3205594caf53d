//! Every product but a uniform GEMM, and the operations on vectors, one entry at a time.

use std::ops::Range;

use crate::descriptor::{Job, Routine, Slot, Starts};
use crate::scalar::{Scalar, with_scalar};

/// Whether [`run`] has loops for this routine.
pub(super) fn covers(routine: Routine) -> bool {
    use Routine::*;
    routine.is_entrywise() || matches!(routine, Product | Dot)
}

/// Runs the job's routine on one item. `offset` gives the elements from each operand's start to that item.
///
/// # Safety
/// Those offsets must lead to live items with the job's layout, and nothing else may be using the one that is
/// written.
pub(super) unsafe fn run(job: &Job, starts: Starts, offset: impl Fn(&Slot) -> isize) {
    with_scalar!(job.scalar, T => {
        let item = |slot| Item { slot, first: starts.of(slot).cast::<T>().wrapping_offset(offset(slot)) };
        compute(job.routine, job.slots.each_ref().map(item))
    })
}

/// One item of an operand. Only [`run`] makes these, so every index within the slot's extents is live.
struct Item<'a, T> {
    slot: &'a Slot,
    first: *mut T,
}

impl<T: Scalar> Item<'_, T> {
    fn address(&self, index: [usize; 3]) -> *mut T {
        let step = |axis: usize| {
            assert!(index[axis] < self.slot.axes[axis].len, "the operands' sizes were checked");
            index[axis] as isize * self.slot.axes[axis].stride
        };
        self.first.wrapping_offset(step(0) + step(1) + step(2))
    }

    fn get(&self, index: [usize; 3]) -> T {
        // SAFETY: `address` has checked that the index is within the extents.
        let value = unsafe { *self.address(index) };
        if self.slot.conjugated { value.conjugate() } else { value }
    }

    /// The only entry of a factor.
    fn number(&self) -> T {
        self.get([0; 3])
    }

    /// Writes every entry of a matrix.
    fn fill(&self, entry: impl Fn([usize; 3]) -> T) {
        assert!(self.slot.is_written(), "only an output is filled");
        for i in 0..self.slot.rows() {
            for j in 0..self.slot.cols() {
                let value = entry([i, j, 0]);
                // SAFETY: `address` checks the index, and an item that is written is this call's alone.
                unsafe { *self.address([i, j, 0]) = value };
            }
        }
    }
}

fn compute<T: Scalar>(routine: Routine, operands: [Item<T>; 6]) {
    match (routine, &operands) {
        (Routine::Product, [a, b, c, alpha, beta, weights]) => c.fill(|at @ [i, j, _]| {
            let [_, points, dimensions] = a.slot.extents();
            let term = |l: usize| {
                let (point, dimension) = (l / dimensions, l % dimensions);
                let product = a.get([i, point, dimension]) * b.get([j, point, dimension]);
                if weights.slot.is_absent() {
                    product
                } else {
                    weights.get([point, 0, 0]) * product
                }
            };
            let kept = scaled(beta.number(), || c.get(at));
            match points * dimensions {
                0 => kept,
                depth => scaled(alpha.number(), || sum(0..depth, &term)) + kept,
            }
        }),
        (Routine::Dot, [x, y, result, ..]) => result.fill(|_| {
            let at = |l: usize| [l / x.slot.cols(), l % x.slot.cols(), 0];
            sum(0..x.slot.len(), &|l| x.get(at(l)) * y.get(at(l)))
        }),
        (Routine::Axpy, [_, _, alpha, ..]) if alpha.number() == T::ZERO => {}
        (Routine::Axpy, [x, y, alpha, ..]) => y.fill(|at| alpha.number() * x.get(at) + y.get(at)),
        (Routine::Scale, [x, alpha, ..]) => x.fill(|at| scaled(alpha.number(), || x.get(at))),
        (Routine::Copy, [x, y, ..]) => y.fill(|at| x.get(at)),
        (Routine::Fill, [x, value, ..]) => x.fill(|_| value.number()),
        (Routine::Times, [x, y, z, ..]) => z.fill(|at| x.get(at) * y.get(at)),
        _ => unreachable!("the routine is not one that this file covers"),
    }
}

/// As in BLAS, a factor of zero reads nothing, and a factor of one changes nothing.
fn scaled<T: Scalar>(factor: T, value: impl FnOnce() -> T) -> T {
    match factor {
        _ if factor == T::ZERO => T::ZERO,
        _ if factor == T::ONE => value(),
        _ => factor * value(),
    }
}

/// Adds by halves, which keeps long sums accurate.
pub(super) fn sum<T: Scalar>(range: Range<usize>, term: &impl Fn(usize) -> T) -> T {
    let middle = range.start + range.len() / 2;
    match range.len() {
        0 => T::ZERO,
        1 => term(range.start),
        _ => sum(range.start..middle, term) + sum(middle..range.end, term),
    }
}
