//! Brings items to the algorithms of [`dense`]: a vector of them at a time, or each where it lies.

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::{__m256, __m256d, __m512d};
use std::ops::Range;

use super::super::dense::{self, Context, PLACES};
use super::super::entrywise::Entries;
use super::super::simd::{Arithmetic, Lanes, MOST_ITEMS};
use super::super::{Cpu, Isa, limits};
use super::interleave::Interleaved;
use super::{Batch, vectors, workspace};
use crate::backend::Failure;
use crate::backend::routine::{Content, Job, Routine, Slot, Usage};
use crate::error::Result;
use crate::scalar::ScalarKind;

/// Fewer items than this go one at a time.
const LEAST_ITEMS: usize = 3;

/// The slots that [`dense::run`] has places for.
fn slots(job: &Job) -> [Slot; PLACES] {
    let ([a, b, c, d, ..], [e, f]) = (job.slots, dense::workspace(job));
    [a, b, c, d, e, f]
}

/// Whether each item takes one lane of a vector. It must not depend on the threads, or the bits would.
pub(super) fn is_interleaved(batch: &Batch) -> bool {
    let job = batch.job;
    match job.routine {
        _ if batch.count() < LEAST_ITEMS => false,
        Routine::Product => false,
        Routine::Dot if vectors::are_runs(batch) => false,
        Routine::Dot | Routine::Norm => job.slots[0].len() <= limits::INTERLEAVED_SUM,
        _ => {
            let entries =
                slots(job).iter().fold(0, |sum: usize, slot| sum.saturating_add(slot.len()));
            let is_jacobi = matches!(job.routine, Routine::Eigh | Routine::Svd);
            let most = if is_jacobi {
                limits::INTERLEAVED_JACOBI_BYTES
            } else {
                limits::INTERLEAVED_BYTES
            };
            entries <= most / (MOST_ITEMS * job.scalar.bytes())
        }
    }
}

/// # Safety
/// The operands must be live, and these items this thread's own.
pub(super) unsafe fn run(
    cpu: &Cpu,
    batch: &Batch,
    items: Range<usize>,
    failures: &mut Vec<Failure>,
) -> Result<()> {
    macro_rules! of_scalar {
        ($single:ty, $double:ty) => {
            match batch.job.scalar {
                ScalarKind::F32 => in_vectors::<$single, 1>,
                ScalarKind::F64 => in_vectors::<$double, 1>,
                ScalarKind::C32 => in_vectors::<$single, 2>,
                ScalarKind::C64 => in_vectors::<$double, 2>,
            }
        };
    }
    const FUSED: bool = cfg!(target_arch = "aarch64");
    let chosen = match is_interleaved(batch).then_some(cpu.isa) {
        None => of_scalar!(Lanes<f32, 1, FUSED>, Lanes<f64, 1, FUSED>),
        #[cfg(target_arch = "x86_64")]
        Some(Isa::Avx512) => of_scalar!(__m256, __m512d),
        #[cfg(target_arch = "x86_64")]
        Some(Isa::Avx2) => of_scalar!(__m256, __m256d),
        Some(Isa::Portable) | Some(_) => of_scalar!(Lanes<f32, 4, FUSED>, Lanes<f64, 4, FUSED>),
    };
    // SAFETY: passed on from the caller, and a `Cpu` only has an instruction set that is supported.
    unsafe { chosen(cpu, batch, items, failures) }
}

/// # Safety
/// As for [`run`]. `V` must be supported, and `P` of it be the job's scalar type.
unsafe fn in_vectors<V: Arithmetic, const P: usize>(
    cpu: &Cpu,
    batch: &Batch,
    items: Range<usize>,
    failures: &mut Vec<Failure>,
) -> Result<()> {
    let (slots, mut vectors) = (slots(batch.job), 0);
    // With one lane, only pivots and the workspace are held anywhere but in the operands.
    let is_copied =
        |slot: &Slot| V::LANES > 1 || slot.content == Content::Pivots || slot.is_absent();
    let copies: [_; PLACES] = std::array::from_fn(|i| {
        let triangle = batch.job.routine.triangle().filter(|_| i == 0);
        is_copied(&slots[i])
            .then(|| Interleaved::<V>::new(batch, &slots[i], triangle, P, &mut vectors))
    });
    workspace::lend(vectors.saturating_mul(size_of::<V>()), |space| {
        let mut places: [Entries; PLACES] = std::array::from_fn(|i| match &copies[i] {
            Some(copy) => copy.place(space),
            None => batch.entries(&slots[i], items.start),
        });
        let (cx, operands) = (
            Context::new(cpu),
            slots.iter().rposition(|slot| !slot.is_absent()).map_or(0, |last| last + 1),
        );
        for start in items.clone().step_by(V::LANES) {
            let group = start..items.end.min(start + V::LANES);
            // SAFETY: passed on from the caller, and the copies are within the workspace.
            unsafe {
                for i in 0..operands {
                    match (&copies[i], slots[i].usage) {
                        (None, _) => places[i].first = batch.first(&slots[i], start),
                        (_, Usage::Absent | Usage::Write) => {}
                        (Some(copy), _) if start == items.start || !copy.is_shared() => {
                            copy.transfer::<true>(space, &group)
                        }
                        _ => {}
                    }
                }
                dense::run::<V, P>(&cx, batch.job.routine, &places);
                for i in 0..operands {
                    if let (Some(copy), true) = (&copies[i], slots[i].is_written()) {
                        copy.transfer::<false>(space, &group);
                    }
                }
            }
            if cx.codes.get() != [0; MOST_ITEMS] {
                report(batch, group, cx.codes.take(), failures);
            }
        }
    })
}

#[cold]
fn report(
    batch: &Batch,
    group: Range<usize>,
    codes: [u32; MOST_ITEMS],
    failures: &mut Vec<Failure>,
) {
    let item = |index: usize| batch.members.map_or(index, |members| members[index].item);
    failures.extend(
        group
            .zip(codes)
            .filter(|&(_, code)| code != 0)
            .map(|(index, code)| Failure { item: item(index), code }),
    );
}
