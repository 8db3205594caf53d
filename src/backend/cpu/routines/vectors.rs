//! The entrywise routines, for which a batch is one array of four axes, and dot products along an item.

use std::ops::Range;

use super::Batch;
use crate::backend::cpu::entrywise::{Entries, Walk, times};
use crate::backend::cpu::{Cpu, limits};
use crate::descriptor::{Job, Part, Routine, Starts, Usage};
use crate::scalar::{Scalar, with_scalar};
use crate::view::Axis;

/// # Safety
/// As for [`super::run`], and `T` must be the job's scalar type.
pub(super) unsafe fn update<T: Scalar>(cpu: &Cpu, job: &Job, starts: Starts) {
    let (slots, loops) = job.as_one_array();
    let slots = slots.map(|slot| &job.slots[slot]);
    let starts = &starts;
    cpu.share_out(loops[2].len * loops[3].len, (loops[0].len * loops[1].len).max(1), |planes| {
        for plane in planes {
            let offsets =
                [loops[2].offsets(plane % loops[2].len), loops[3].offsets(plane / loops[2].len)];
            let [y, x, alpha] = [0, 1, 2].map(|i| Entries {
                first: starts
                    .of(slots[i])
                    .cast::<T>()
                    .wrapping_offset(offsets[0][i] + offsets[1][i])
                    .cast(),
                axes: [0, 1].map(|axis| Axis::new(loops[axis].len, loops[axis].steps[i])),
                conjugated: slots[i].conjugated,
            });
            // SAFETY: the operands are live and of type `T`, and the planes of the output are disjoint.
            unsafe {
                let number = (slots[2].usage == Usage::Number).then(|| *alpha.first.cast::<T>());
                match (job.routine, number) {
                    (Routine::Copy, _) => Walk::new([y, x]).update(cpu, |[_, x]: [T; 2]| x),
                    (Routine::Fill, Some(alpha)) => {
                        Walk::new([y]).update(cpu, move |[_]: [T; 1]| alpha)
                    }
                    (Routine::Fill, None) => {
                        Walk::new([y, alpha]).update(cpu, |[_, alpha]: [T; 2]| alpha)
                    }
                    (Routine::Times, _) => {
                        Walk::new([y, x, alpha]).update(cpu, |[_, x, factor]: [T; 3]| x * factor)
                    }
                    (Routine::Axpy, Some(alpha)) if alpha == T::ZERO => {}
                    (Routine::Axpy, Some(alpha)) => {
                        Walk::new([y, x]).update(cpu, move |[y, x]| alpha * x + y)
                    }
                    (_, Some(alpha)) => Walk::new([y]).update(cpu, move |[y]| times(alpha, y)),
                    (Routine::Axpy, None) => {
                        Walk::new([y, x, alpha]).update(cpu, |[y, x, alpha]: [T; 3]| {
                            if alpha == T::ZERO { y } else { alpha * x + y }
                        })
                    }
                    (_, None) => {
                        Walk::new([y, alpha]).update(cpu, |[y, alpha]: [T; 2]| times(alpha, y))
                    }
                }
            }
        }
    });
}

/// Whether a dot product's items are short and contiguous, so that one kernel call takes many.
pub(super) fn are_runs(batch: &Batch) -> bool {
    with_scalar!(batch.job.scalar, T => walk::<T>(batch, 0).is_one_run())
}

fn walk<T: Scalar>(batch: &Batch, index: usize) -> Walk<T, 2> {
    Walk::new([Part::A, Part::B].map(|part| batch.entries(&batch.job[part], index)))
}

/// # Safety
/// The operands must be live and of type `T`, and these items this thread's own.
pub(super) unsafe fn dots<T: Scalar>(cpu: &Cpu, batch: &Batch, items: Range<usize>) {
    let [x, y, result, ..] = &batch.job.slots;
    let walk = walk::<T>(batch, items.start);
    let at = |index| walk.moved([batch.first(x, index), batch.first(y, index)]);
    if walk.is_one_run() {
        let axis = usize::from(batch.job.counts[1] > 1);
        let (row, steps) = (batch.job.counts[axis], [x, y, result].map(|slot| slot.steps[axis]));
        let mut index = items.start;
        while index < items.end {
            let count = (row - index % row).min(items.end - index);
            // SAFETY: these items are live and this thread's own, each is one run, and they lie along one batch axis.
            unsafe { at(index).dots(cpu.isa, batch.first(result, index).cast(), count, steps) };
            index += count;
        }
        return;
    }
    // Too few items to keep the threads busy share them instead.
    let is_shared = x.len() >= limits::PARALLEL_CYCLES && batch.count() < 4 * cpu.threads();
    for index in items {
        let walk = at(index);
        // SAFETY: the item is live and of type `T`, and its result is this thread's own.
        unsafe {
            *batch.first(result, index).cast() =
                if is_shared { walk.shared_dot(cpu) } else { walk.dot(cpu.isa) }
        };
    }
}
