//! Brings items to the algorithms of [`dense`]: a vector of them at a time, or each where it lies.

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::{__m256, __m256d, __m512d};
use std::ops::Range;

use super::dense::{self, Context, PLACES};
use super::interleave::Interleaved;
use super::{Batch, Substitution, tiny, vectors};
use crate::backend::FailureLog;
#[cfg(target_arch = "x86_64")]
use crate::backend::cpu::Isa;
use crate::backend::cpu::entrywise::Entries;
use crate::backend::cpu::simd::{Arithmetic, Lanes, MOST_ITEMS};
use crate::backend::cpu::{Cpu, limits};
use crate::descriptor::{Content, Job, Part, Routine, SLOTS, Slot, Usage};
use crate::scalar::ScalarKind;

/// Fewer items than this go one at a time.
const LEAST_ITEMS: usize = 3;

/// The slots that [`dense::run`] has places for.
fn slots(job: &Job) -> [Slot; PLACES] {
    let workspace = dense::workspace(job.routine, &job.slots);
    std::array::from_fn(|i| *job.slots.get(i).unwrap_or_else(|| &workspace[i - SLOTS]))
}

/// Whether each item takes one lane of a vector.
pub(super) fn is_interleaved(batch: &Batch) -> bool {
    batch.count() >= LEAST_ITEMS && is_small(batch)
}

/// Whether the items are small enough for lanes. This decides their bits, so their number has no say in it.
pub(super) fn is_small(batch: &Batch) -> bool {
    let job = batch.job;
    match job.routine {
        Routine::Product => false,
        Routine::Dot if vectors::are_runs(batch) => false,
        Routine::Dot | Routine::Norm => job[Part::A].len() <= limits::INTERLEAVED_SUM,
        _ => {
            let entries =
                slots(job).iter().fold(0, |sum: usize, slot| sum.saturating_add(slot.len()));
            let most = if job.routine.is_spectral() {
                limits::INTERLEAVED_JACOBI_BYTES
            } else {
                limits::INTERLEAVED_BYTES
            };
            entries <= most / (MOST_ITEMS * job.scalar.bytes())
        }
    }
}

/// Whether a slot is held in the workspace. For one item at a time, only pivots and the routine's own are.
fn is_copied(slot: &Slot, is_interleaved: bool) -> bool {
    is_interleaved
        || slot.content == Content::Pivots
        || matches!(slot.usage, Usage::Absent | Usage::Work)
}

/// Enough workspace for [`run`], with the widest vectors and a gap after every line.
pub(super) fn workspace_bytes(batch: &Batch) -> usize {
    let is_interleaved = is_interleaved(batch);
    let copied = slots(batch.job).into_iter().filter(|slot| is_copied(slot, is_interleaved));
    let entries = copied.fold(0, |sum: usize, slot| {
        sum.saturating_add(slot.len()).saturating_add(usize::from(is_interleaved) * slot.len() / 16)
    });
    entries.saturating_mul(batch.job.scalar.bytes() * if is_interleaved { MOST_ITEMS } else { 1 })
}

/// # Safety
/// The operands must be live, and these items this thread's own. `space` must begin on a cache line.
pub(super) unsafe fn run(
    cpu: &Cpu,
    batch: &Batch,
    items: Range<usize>,
    space: &mut [u8],
    log: &FailureLog,
) {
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
    let chosen = match (is_interleaved(batch), cpu.isa) {
        #[cfg(target_arch = "x86_64")]
        (true, Isa::Avx512) => of_scalar!(__m256, __m512d),
        #[cfg(target_arch = "x86_64")]
        (true, Isa::Avx2) => of_scalar!(__m256, __m256d),
        #[cfg(target_arch = "x86_64")]
        (false, Isa::Avx512 | Isa::Avx2) => of_scalar!(Lanes<f32, 1, true>, Lanes<f64, 1, true>),
        // On x86-64 these would be a sixth of every build, for the few processors that lack AVX2.
        #[cfg(not(target_arch = "x86_64"))]
        (true, _) => of_scalar!(Lanes<f32, 4, FUSED>, Lanes<f64, 4, FUSED>),
        _ => of_scalar!(Lanes<f32, 1, FUSED>, Lanes<f64, 1, FUSED>),
    };
    // SAFETY: the items are live and this thread's own, the vector is of the job's type, and a `Cpu` only has an instruction
    // set that is supported.
    unsafe { chosen(cpu, batch, items, space, log) }
}

/// # Safety
/// As for [`run`]. `V` must be supported, and `P` of it be the job's scalar type.
unsafe fn in_vectors<V: Arithmetic, const P: usize>(
    cpu: &Cpu,
    batch: &Batch,
    items: Range<usize>,
    space: &mut [u8],
    log: &FailureLog,
) {
    let (slots, mut vectors) = (slots(batch.job), 0);
    let copies: [_; PLACES] = std::array::from_fn(|i| {
        let triangle = batch.job.routine.triangle().filter(|_| i == 0);
        is_copied(&slots[i], V::LANES > 1)
            .then(|| Interleaved::<V>::new(batch, &slots[i], triangle, P, &mut vectors))
    });
    let space = space[..vectors * size_of::<V>()].as_mut_ptr();
    let mut places: [Entries; PLACES] = std::array::from_fn(|i| match &copies[i] {
        Some(copy) => copy.place(space),
        None => batch.entries(&slots[i], items.start),
    });
    let (cx, operands) = (
        Context::new((!is_small(batch)).then_some(cpu), Substitution::suits(cpu, batch.job)),
        slots.iter().rposition(|slot| !slot.is_absent()).map_or(0, |last| last + 1),
    );
    let (is_tiny, mut next, mut is_first) = (tiny::suits(batch), items.start, true);
    loop {
        if const { P == 1 && V::LANES > 1 } && is_tiny {
            // SAFETY: these items are live and this thread's own, and with `P` of 1 they are real, of the precision of `V`.
            next = unsafe { tiny::run::<V>(batch, next..items.end) };
        }
        if next == items.end {
            return;
        }
        let (start, group) = (next, next..items.end.min(next + V::LANES));
        next = group.end;
        // SAFETY: the group's items are live and this thread's own, and the copies are within the workspace.
        unsafe {
            for i in 0..operands {
                match (&copies[i], slots[i].usage) {
                    (None, _) => places[i].first = batch.first(&slots[i], start),
                    (_, Usage::Absent | Usage::Work | Usage::Write) => {}
                    (Some(copy), _) if is_first || !copy.is_shared() => {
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
        is_first = false;
        if cx.codes.get() != [0; MOST_ITEMS] {
            report(batch, group, cx.codes.take(), log);
        }
    }
}

#[cold]
fn report(batch: &Batch, group: Range<usize>, codes: [u32; MOST_ITEMS], log: &FailureLog) {
    for (index, code) in group.zip(codes).filter(|&(_, code)| code != 0) {
        log.record(batch.members.map_or(index, |all| all[index].item), code);
    }
}
