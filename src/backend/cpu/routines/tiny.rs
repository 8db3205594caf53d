//! Inverses and determinants of real 2 x 2 and 3 x 3 items that have no gaps, from their place to registers and back.
//!
//! These are so cheap that a copy in the workspace would take most of the time. The arithmetic is that of the lanes, and a
//! vector with an item that the cofactors do not suit is left to them.

#![allow(clippy::needless_range_loop)] // Index loops over constants are what unrolls reliably.

use std::ops::Range;

use super::Batch;
use super::dense::by_cofactors;
use super::dense::number::compiled;
use super::interleave::{Interleaved, Items};
use crate::backend::cpu::limits::PREFETCH_BYTES;
use crate::backend::cpu::simd::{Arithmetic, MOST_ITEMS, prefetch};
use crate::descriptor::Routine;
use crate::scalar::Scalar;

/// Takes whole vectors of these items for as long as it can, and returns the first item that it left.
///
/// # Safety
/// The operands must be live and real, of the precision of `V`, and these items this thread's own.
pub(super) unsafe fn run<V: Arithmetic>(batch: &Batch, items: Range<usize>) -> usize {
    // SAFETY: the items are live, real and this thread's own, and each arm takes the order and the strides that are matched.
    unsafe {
        match batch.job.slots[0].axes.map(|axis| (axis.len, axis.stride)) {
            [(2, 2), (2, 1), _] => of_order::<V, 2, true>(batch, items),
            [(2, 1), (2, 2), _] => of_order::<V, 2, false>(batch, items),
            [(3, 3), (3, 1), _] => of_order::<V, 3, true>(batch, items),
            [(3, 1), (3, 3), _] => of_order::<V, 3, false>(batch, items),
            _ => items.start,
        }
    }
}

/// Whether [`run`] may be called on it.
pub(super) fn suits(batch: &Batch) -> bool {
    let job = batch.job;
    matches!(job.routine, Routine::Invert | Routine::Determinant)
        && job.slots[0].rows() <= 3
        && job.slots.iter().all(|slot| batch.has_steps(slot))
        && job.counts[1] == 1
}

/// # Safety
/// As for [`run`]. The items must be N x N with no gaps, by rows if `BY_ROWS` and otherwise by columns.
unsafe fn of_order<V: Arithmetic, const N: usize, const BY_ROWS: bool>(
    batch: &Batch,
    items: Range<usize>,
) -> usize {
    compiled!(V, {
        let [a, output, ..] = &batch.job.slots;
        let (inverts, has_output, is_prefetched) =
            (a.is_written(), !output.is_absent(), !batch.is_cached());
        let [mut first, mut first_output] =
            [a, output].map(|slot| batch.first(slot, items.start).cast::<V::Real>());
        let (steps, mut start) = ([a.steps[0], output.steps[0]], items.start);
        // SAFETY: each lane has a live item of the range, which has N x N reals with no gaps and is this thread's own.
        unsafe {
            while start + V::LANES <= items.end {
                let (matrices, mut entries) =
                    (lanes::<V>(first, steps[0]), [V::splat(V::Real::ZERO); 9]);
                if is_prefetched {
                    (0..V::LANES).for_each(|lane| {
                        prefetch(matrices[lane].cast::<u8>().wrapping_add(2 * PREFETCH_BYTES))
                    });
                }
                transfer::<V, true>(matrices, &mut entries, N * N);
                let Some(mut determinant) = by_cofactors::<V, N, BY_ROWS>(&mut entries) else {
                    break;
                };
                if inverts {
                    transfer::<V, false>(matrices, &mut entries, N * N);
                }
                if has_output && steps[1] == 1 {
                    determinant.store(first_output);
                } else if has_output {
                    Interleaved::<V>::single::<false>(
                        lanes::<V>(first_output, steps[1]),
                        0,
                        &mut determinant,
                    );
                }
                first = first.wrapping_offset(V::LANES as isize * steps[0]);
                first_output = first_output.wrapping_offset(V::LANES as isize * steps[1]);
                start += V::LANES;
            }
        }
        start
    })
}

#[inline(always)]
fn lanes<V: Arithmetic>(first: *mut V::Real, step: isize) -> Items<V> {
    let mut items = [first; MOST_ITEMS];
    for lane in 0..V::LANES {
        items[lane] = first.wrapping_offset(lane as isize * step);
    }
    items
}

/// # Safety
/// Each item must have `len` reals, which is 4 or 9. To copy out they must be this thread's own.
#[inline(always)]
unsafe fn transfer<V: Arithmetic, const IN: bool>(
    items: Items<V>,
    entries: &mut [V; 9],
    len: usize,
) {
    let entries = entries.as_mut_ptr();
    // SAFETY: a vector has 4 or 8 lanes, so the pieces cover just the `len` reals that each item has.
    unsafe {
        Interleaved::<V>::square::<IN>(items, 0, entries, len.min(V::LANES));
        if len == 9 {
            if V::LANES == 4 {
                Interleaved::<V>::square::<IN>(items, 4, entries.add(4), 4);
            }
            Interleaved::<V>::single::<IN>(items, 8, entries.add(8));
        }
    }
}
