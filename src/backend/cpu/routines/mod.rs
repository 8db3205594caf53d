//! Runs a [`Job`]: shares its items between threads, and hands each share to the code for its routine.

mod dense;
mod interleave;
mod mixed;
mod products;
mod solvers;
mod substitution;
mod tiny;
mod vectors;

use super::workspace::{self, Outcome};
use std::ops::Range;

pub use self::mixed::Mixed;
use self::substitution::Substitution;
use super::entrywise::Entries;
use super::{Cpu, limits};
use crate::backend::{FailureLog, Status};
use crate::descriptor::{Job, Member, Part, Routine, Slot, Starts};
use crate::error::Result;
use crate::scalar::with_scalar;

/// Threads take whole multiples of this many items, so that only the last vector has empty lanes.
const GRAIN: usize = super::simd::MOST_ITEMS;

/// Items of one shape.
pub(super) struct Batch<'a> {
    job: &'a Job,
    starts: Starts,
    /// The items, if they are part of a mixed batch.
    members: Option<&'a [Member]>,
}

impl<'a> Batch<'a> {
    pub(super) fn uniform(job: &'a Job, starts: Starts) -> Self {
        Self { job, starts, members: None }
    }

    fn of_members(job: &'a Job, starts: Starts, members: &'a [Member]) -> Self {
        Self { job, starts, members: Some(members) }
    }

    fn count(&self) -> usize {
        self.members.map_or(self.job.count(), <[_]>::len)
    }

    /// Whether the steps of a slot lead from item to item.
    fn has_steps(&self, slot: &Slot) -> bool {
        self.members.is_none() && !slot.is_listed
    }

    #[inline(always)]
    fn first(&self, slot: &Slot, index: usize) -> *mut u8 {
        if slot.is_listed {
            let table = self.starts.of(slot).cast::<*mut u8>();
            // SAFETY: a batch is only made of a listed slot whose table is live, and that has an address for each item.
            return unsafe { *table.add(index.min(self.count() - 1)) };
        }
        let offset = match self.members {
            Some(members) => members[index].offsets.get(slot.operand).map_or(0, |&x| x as isize),
            None => self.job.offset(slot, index),
        };
        self.starts.of(slot).wrapping_offset(offset * slot.bytes(self.job.scalar) as isize)
    }

    /// For the first items of `range`. Its last item stands in for those past it.
    #[inline(never)]
    fn firsts(&self, slot: &Slot, range: Range<usize>) -> [*mut u8; GRAIN] {
        let mut firsts = [std::ptr::null_mut(); GRAIN];
        if self.has_steps(slot) && self.job.counts[1] == 1 && range.len() >= GRAIN {
            let (first, step) = (
                self.first(slot, range.start),
                slot.steps[0] * slot.bytes(self.job.scalar) as isize,
            );
            (0..GRAIN).for_each(|lane| firsts[lane] = first.wrapping_offset(lane as isize * step));
            return firsts;
        }
        for (lane, first) in firsts.iter_mut().enumerate() {
            *first = self.first(slot, (range.start + lane).min(range.end - 1));
        }
        firsts
    }

    #[inline(always)]
    fn entries(&self, slot: &Slot, index: usize) -> Entries {
        Entries {
            first: self.first(slot, index),
            axes: [slot.axes[0], slot.axes[1]],
            conjugated: slot.conjugated,
        }
    }

    /// Whether the batch is small enough to be taken to be in the cache.
    fn is_cached(&self) -> bool {
        let entries = self.job[Part::A].len().saturating_mul(self.count());
        self.members.is_none() && entries <= limits::CACHED_BYTES / self.job.scalar.bytes()
    }

    /// A rough cost of one item.
    fn cycles(&self) -> usize {
        let [a, b, ..] = &self.job.slots;
        let side = a.rows().min(a.cols());
        let per_entry = match self.job.routine {
            Routine::Dot | Routine::Norm => 1,
            Routine::Product => 1 + b.rows() / 16,
            routine if routine.is_spectral() => 4 + 4 * side,
            _ => 1 + side / 16,
        };
        let entries =
            self.job.slots.iter().fold(0, |sum: usize, slot| sum.saturating_add(slot.len()));
        entries.saturating_mul(per_entry).clamp(1, 1 << 40)
    }

    /// How many items a thread takes at least.
    fn grain(&self) -> usize {
        if solvers::is_interleaved(self) { GRAIN } else { 1 }
    }

    /// The workspace that a thread needs. No batch of fewer such items needs more.
    pub(super) fn workspace_bytes(&self) -> usize {
        match self.job.routine {
            Routine::Product => products::workspace_bytes(self.job),
            _ => solvers::workspace_bytes(self),
        }
    }

    /// # Safety
    /// The operands must be live, and these items this thread's own. `space` must begin on a cache line.
    pub(super) unsafe fn run(
        &self,
        cpu: &Cpu,
        items: Range<usize>,
        space: &mut [u8],
        log: &FailureLog,
    ) {
        // SAFETY: the operands are live, the items are this thread's own, `space` is aligned, and `T` is the job's scalar type.
        unsafe {
            match self.job.routine {
                Routine::Product => {
                    with_scalar!(self.job.scalar, T => products::run::<T>(cpu, self, items, space))
                }
                Routine::Dot if !solvers::is_small(self) => {
                    with_scalar!(self.job.scalar, T => vectors::dots::<T>(cpu, self, items))
                }
                _ => match Substitution::of(cpu, self) {
                    Some(substitution) => substitution.run(cpu, self, items, space, log),
                    None => solvers::run(cpu, self, items, space, log),
                },
            }
        }
    }
}

/// # Safety
/// `starts` must be those of live operands with the job's layout, and nothing else may be using those
/// that it writes.
pub(super) unsafe fn run(cpu: &Cpu, job: &Job, starts: Starts) -> Result<Status> {
    if job.is_one_array() {
        // SAFETY: the operands are live with the job's layout, nothing else is using the output, and `T` is the job's scalar type.
        with_scalar!(job.scalar, T => unsafe { vectors::update::<T>(cpu, job, starts) });
        return Ok(Status::FINE);
    }
    let (batch, outcome) = (Batch::uniform(job, starts), Outcome::new(job.count()));
    let (count, grain, bytes) = (batch.count(), batch.grain(), batch.workspace_bytes());
    let (grains, cycles) = (count.div_ceil(grain), batch.cycles() * grain);
    cpu.in_ranges(grains, cycles, &|ranges| {
        outcome.note(workspace::lend(bytes, |space| {
            for grains in ranges {
                let items = grains.start * grain..count.min(grains.end * grain);
                // SAFETY: the operands are live with the job's layout, and the ranges are disjoint.
                unsafe { batch.run(cpu, items, space, &outcome.log) };
            }
        }))
    });
    outcome.into_status()
}
