//! Products whose items are found through tables of addresses.

use super::cache::outgrows_cache;
use super::kernel::Operands;
use super::plan::CpuGemmPlan;
use crate::backend::cpu::{Cpu, limits};
use crate::descriptor::{A, B, Gemm, Loop};

/// # Safety
/// Each operand must start as a table with the address of every item, and those be valid for the problem.
#[inline(never)]
pub(in crate::backend::cpu) unsafe fn run(cpu: &Cpu, problem: &Gemm, operands: Operands) {
    let ([m, n, k], count) = (problem.sizes(), problem.count());
    let plan = CpuGemmPlan::new(cpu.isa, &Gemm { items: Loop::ONCE, is_listed: false, ..*problem });
    let lens = [m * k, k * n, m * n];
    let packed =
        Gemm { items: Loop { len: count, steps: lens.map(|len| len as isize) }, ..*problem };
    let bytes = lens.iter().sum::<usize>() * problem.scalar.bytes();
    let ahead =
        if outgrows_cache(&packed) { (3 * limits::PREFETCH_BYTES / bytes).max(1) } else { 0 };

    let cycles = plan.item_cycles().min(limits::PARALLEL_CYCLES);
    let is_long = count > 1 && count.saturating_mul(cycles) >= limits::GENERATED_CYCLES;
    let code = is_long
        .then(|| plan.as_generated(|tiling| tiling.listed(cpu.isa, &operands, ahead > 0)))
        .flatten();
    let tables = |item: usize| operands.moved([(item * size_of::<usize>()) as isize; 3]);
    cpu.share_out(count, cycles, |items| match code {
        Some((code, is_exchanged)) => {
            // The last items have none so far ahead.
            let last = count.saturating_sub(ahead).clamp(items.start, items.end);
            for (items, ahead) in [(items.start..last, ahead), (last..items.end, 0)] {
                let mut own = tables(items.start);
                own.first.swap(A, if is_exchanged { B } else { A });
                // SAFETY: the tables have valid addresses for this thread's items, and for those that are prefetched.
                unsafe { code.run_listed(&own, items.len(), ahead) };
            }
        }
        // SAFETY: the tables have a valid address for this item, which only this thread takes, and the plan is for one item.
        None => items.for_each(|item| unsafe {
            let first = tables(item).first.map(|address| *address.cast::<*mut u8>());
            plan.run(cpu, Operands { first, ..operands })
        }),
    });
}
