//! Reductions on the CPU whose leaves are blocks, so that vectors can run along those.

use std::ops::Range;

use teamblas::{Cpu, Reducer, parallel_reduce};

const BLOCK: usize = 2048;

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

/// Adds arrays of sums, entry by entry.
pub struct Sums;

impl<const N: usize> Reducer<[f64; N]> for Sums {
    fn identity(&self) -> [f64; N] {
        [0.0; N]
    }

    fn combine(&self, left: [f64; N], right: [f64; N]) -> [f64; N] {
        std::array::from_fn(|at| left[at] + right[at])
    }
}
