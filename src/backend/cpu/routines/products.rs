//! Products that go item by item: with weights, or with an alpha each.

use std::ops::Range;

use super::Batch;
use crate::backend::cpu::gemm::kernel::Operands;
use crate::backend::cpu::gemm::plan::CpuGemmPlan;
use crate::backend::cpu::{Cpu, Repeated};
use crate::descriptor::{GemmCall, Job, Part, Slot};
use crate::scalar::{C64, Scalar};
use crate::view::Axis;

/// The depth axis of A and of B. An input that the kernels cannot take as it lies has none, and is copied,
/// one item at a time, by columns.
fn depths(job: &Job) -> [Option<Axis>; 2] {
    let [a, b, .., weights] = &job.slots;
    [a.depth().filter(|_| weights.is_absent()), b.depth()]
}

/// The room for those copies.
fn copy_bytes(job: &Job) -> [usize; 2] {
    let is_empty = job[Part::C].len() == 0;
    [0, 1].map(|x| match depths(job)[x] {
        None if !is_empty => job.slots[x].len().saturating_mul(job.scalar.bytes()),
        _ => 0,
    })
}

pub(super) fn workspace_bytes(job: &Job) -> usize {
    copy_bytes(job).into_iter().fold(0, usize::saturating_add)
}

/// # Safety
/// The operands must be live and of type `T`, and these items this thread's own. `space` must begin on a cache line.
pub(super) unsafe fn run<T: Scalar>(
    cpu: &Cpu,
    batch: &Batch,
    items: Range<usize>,
    space: &mut [u8],
) {
    let [a, b, c, alpha, beta, weights] = &batch.job.slots;
    let (m, n, k) = (c.rows(), c.cols(), a.cols() * a.axes[2].len);
    if m == 0 || n == 0 {
        return;
    }
    let depths = depths(batch.job);
    let mut packed = batch.job.clone();
    for (slot, _) in packed.slots.iter_mut().zip(depths).filter(|(_, depth)| depth.is_none()) {
        (slot.axes[0], slot.conjugated) = (Axis::new(slot.rows(), 1), false);
    }
    let problem =
        packed.product([0, 1].map(|i| depths[i].unwrap_or(Axis::new(k, [m, n][i] as isize))));
    let mut product = (k > 0).then(|| Repeated::new(cpu, &problem));

    let (for_a, for_b) = space[..workspace_bytes(batch.job)].split_at_mut(copy_bytes(batch.job)[0]);
    let copies = [for_a, for_b].map(|space| space.as_mut_ptr().cast::<T>());
    for index in items {
        let mut first = [a, b, c].map(|slot| batch.first(slot, index));
        // SAFETY: the item is live and this thread's own, the copies fit the workspace, and the plans are for these layouts.
        unsafe {
            let [alpha, beta] =
                [alpha, beta].map(|slot| read::<T>(slot, batch.first(slot, index), 0).widen());
            let Some(product) = product.as_mut().filter(|_| alpha != C64::ZERO) else {
                if beta != C64::ONE {
                    CpuGemmPlan::new(cpu.isa, &problem.without_product())
                        .run(cpu, Operands { first, alpha: C64::ONE, beta });
                }
                continue;
            };
            for (i, slot, weights) in [(0, a, weights), (1, b, &Slot::ABSENT)] {
                if depths[i].is_none() {
                    let weights =
                        (!weights.is_absent()).then(|| (weights, batch.first(weights, index)));
                    cpu.isa.vectorise(
                        #[inline(always)]
                        || pack(slot, first[i], weights, copies[i]),
                    );
                    first[i] = copies[i].cast();
                }
            }
            product.run(cpu, &GemmCall { first, owners: [&(); 3], alpha, beta });
        }
    }
}

/// # Safety
/// The item at `first` must have an entry at `offset`.
#[inline(always)]
unsafe fn read<T: Scalar>(slot: &Slot, first: *mut u8, offset: isize) -> T {
    // SAFETY: the item has an entry at `offset`, and its entries are of type `T`.
    let value = unsafe { *first.cast::<T>().offset(offset) };
    if slot.conjugated { value.conjugate() } else { value }
}

/// # Safety
/// The item and its weights must be live, and `target` have room for the item.
#[inline(always)]
unsafe fn pack<T: Scalar>(
    slot: &Slot,
    first: *mut u8,
    weights: Option<(&Slot, *mut u8)>,
    mut target: *mut T,
) {
    let [rows, points, dimensions] = slot.axes;
    for point in 0..points.len as isize {
        // SAFETY: the indices are within the live item and its weights, and `target` has room for each entry once.
        unsafe {
            let weight =
                weights.map(|(slot, first)| read::<T>(slot, first, point * slot.axes[0].stride));
            for dimension in 0..dimensions.len as isize {
                let start = point * points.stride + dimension * dimensions.stride;
                for i in 0..rows.len {
                    let value = read::<T>(slot, first, start + i as isize * rows.stride);
                    *target.add(i) = weight.map_or(value, |weight| weight * value);
                }
                target = target.add(rows.len);
            }
        }
    }
}
