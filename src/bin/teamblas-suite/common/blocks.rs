//! Reductions on the CPU whose leaves are blocks, so that vectors can run along those.

use std::ops::Range;

use teamblas::{Cpu, Reducer, Sum, parallel_reduce};

const BLOCK: usize = 2048;
const LANES: usize = 16;

/// `of_block` is compiled for the processor as far as it is inlined.
#[inline(always)]
pub fn reduce<T: Send>(
    cpu: &Cpu,
    len: usize,
    reducer: impl Reducer<T>,
    of_block: impl Fn(Range<usize>) -> T + Sync,
) -> T {
    parallel_reduce(cpu, 0..len.div_ceil(BLOCK), reducer, |block| {
        cpu.vectorise(
            #[inline(always)]
            || of_block(block * BLOCK..len.min((block + 1) * BLOCK)),
        )
    })
}

/// The sum of `term(i)` for each `i` below `len`, which is below 2^31.
#[inline(always)]
pub fn sum(cpu: &Cpu, len: usize, term: impl Fn(i32) -> f64 + Sync + Copy) -> f64 {
    reduce(
        cpu,
        len,
        Sum,
        #[inline(always)]
        move |block| {
            let (mut sums, whole) = ([0.0; LANES], block.start + block.len() / LANES * LANES);
            for start in (block.start..whole).step_by(LANES) {
                sums.iter_mut().zip(start as i32..).for_each(|(sum, i)| *sum += term(i));
            }
            // Seeing the rest, the optimiser would split the loop's vectors unevenly.
            std::hint::black_box(sums)
                .into_iter()
                .chain((whole..block.end).map(|i| term(i as i32)))
                .sum()
        },
    )
}
