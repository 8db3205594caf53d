//! Sorts keys, alone or with a value for each. Every repetition has its own part of the arrays.
//!
//! The library has no sort. The CPU uses Rayon's, and the GPU merges runs.

use rayon::prelude::*;
use teamblas::{Argument, Array, TeamKernel};

use crate::common::device::{number, threads};
use crate::common::prelude::*;

pub const ENTRIES: &[Entry] = &[
    Entry::new("Algorithm_SORT", MILLION, 20, |n| Box::new(Sort { n, arrays: 1 })).exact(),
    Entry::new("Algorithm_SORTPAIRS", MILLION, 20, |n| Box::new(Sort { n, arrays: 2 })),
];

struct Sort {
    n: usize,
    /// The keys, and the values if there are any.
    arrays: usize,
}

impl Sort {
    fn on_host(&self, data: &mut Data, is_parallel: bool) {
        fn sort<T: Send>(items: &mut [T], is_parallel: bool, key: impl Fn(&T) -> f64 + Sync) {
            let order = |x: &T, y: &T| key(x).total_cmp(&key(y));
            if is_parallel {
                items.par_sort_unstable_by(order)
            } else {
                items.sort_unstable_by(order)
            }
        }
        let start = data.next_rep() * self.n;
        match &mut Vec::from_iter(
            data.reals.iter_mut().map(|array| &mut array.as_mut_slice()[start..][..self.n]),
        )[..]
        {
            [keys, values] => {
                let mut pairs = Vec::from_iter(keys.iter().copied().zip(values.iter().copied()));
                sort(&mut pairs, is_parallel, |pair| pair.0);
                keys.iter_mut()
                    .zip(&mut **values)
                    .zip(pairs)
                    .for_each(|((key, value), pair)| (*key, *value) = pair);
            }
            keys => sort(keys[0], is_parallel, |key| *key),
        }
    }
}

impl Kernel for Sort {
    fn counts(&self) -> Counts {
        let bytes = 8 * self.arrays * self.n;
        Counts { size: self.n, flops: 0, bytes_moved: 2 * bytes, bytes_allocated: bytes }
    }

    fn memory(&self, reps: usize) -> usize {
        self.counts().bytes_allocated.saturating_mul(reps.saturating_add(1))
    }

    fn data(&self) -> Result<Data> {
        self.data_for(1)
    }

    fn data_for(&self, reps: usize) -> Result<Data> {
        Data::new((0..self.arrays).map(|_| fill::uniform(self.n * reps)))
    }

    fn plain(&self, data: &mut Data) {
        self.on_host(data, false);
    }

    fn rayon(&self, cpu: &Cpu, data: &mut Data, clock: &mut Clock) -> Result<()> {
        clock.repeat(cpu, || {
            self.on_host(data, true);
            Ok(())
        })
    }

    fn cuda(&self, gpu: &Cuda, data: &mut Data<Device>, clock: &mut Clock) -> Result<()> {
        let (kernel, n) = (TeamKernel::new(gpu, include_str!("sort.cu"), "merge"), self.n);
        let mut spare =
            (0..self.arrays).map(|_| Array::zeros(gpu, [n])).collect::<Result<Vec<_>>>()?;
        // An even number of passes ends where it began.
        let passes = n.next_power_of_two().ilog2().next_multiple_of(2);
        clock.repeat(gpu, || {
            let start = data.next_rep() * n;
            for pass in 0..passes {
                let mut arguments = vec![number(1 << pass)];
                for (own, spare) in data.reals.iter_mut().zip(&mut spare) {
                    let mut both = [own.view_mut().slice(0, start..start + n)?, spare.view_mut()];
                    both.rotate_left(pass as usize % 2);
                    arguments.extend(both.map(Argument::span));
                }
                // SAFETY: the order is total, so each entry has a place of its own within its pair of runs.
                unsafe { kernel.launch(threads(n), arguments)? };
            }
            Ok(())
        })
    }

    fn checksum(&self, data: &Data) -> Checksum {
        data.reals.iter().map(|array| Checksum::of(array.as_slice())).sum()
    }
}

#[cfg(test)]
crate::testing::variants_agree!();
