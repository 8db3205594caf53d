//! Adds one number many times into 64 sums. The GPU does that atomically, and the CPU reduces by a fixed tree.

use teamblas::TeamKernel;

use crate::common::blocks::{self, Sums};
use crate::common::device::{output, threads};
use crate::common::prelude::*;

pub const ENTRIES: &[Entry] =
    &[Entry::new("Algorithm_ATOMIC", MILLION, 50, |n| Box::new(Replicated(n)))];

const COPIES: usize = 64;

struct Replicated(usize);

impl Kernel for Replicated {
    fn counts(&self) -> Counts {
        Counts {
            size: self.0,
            flops: self.0,
            bytes_moved: 16 * self.0,
            bytes_allocated: 8 * self.0,
        }
    }

    fn data(&self) -> Result<Data> {
        Ok(Data { scalars: vec![1.0], ..Data::new([fill::constant(COPIES, 0.0)])? })
    }

    fn plain(&self, data: &mut Data) {
        let (sums, value) = (&mut data.reals[0].as_mut_slice()[..COPIES], data.scalars[0]);
        (0..self.0).for_each(|i| sums[i % COPIES] += value);
    }

    fn rayon(&self, cpu: &Cpu, data: &mut Data, clock: &mut Clock) -> Result<()> {
        let ([all], value) = (slices(&mut data.reals), data.scalars[0]);
        clock.repeat(cpu, || {
            // Every block starts at the first sum.
            let sums = blocks::reduce(
                cpu,
                self.0,
                Sums,
                #[inline(always)]
                |block| {
                    let mut sums = [0.0; COPIES];
                    (0..block.len() / COPIES)
                        .for_each(|_| sums.iter_mut().for_each(|sum| *sum += value));
                    sums[..block.len() % COPIES].iter_mut().for_each(|sum| *sum += value);
                    sums
                },
            );
            all.iter_mut().zip(sums).for_each(|(all, sum)| *all += sum);
            Ok(())
        })
    }

    fn cuda(&self, gpu: &Cuda, data: &mut Data<Device>, clock: &mut Clock) -> Result<()> {
        let source = format!(
            "__device__ void add(auto& team, f64 value, auto sums) {{ atomicAdd(&sums[team.index % {COPIES}], value); }}"
        );
        let (kernel, value) = (TeamKernel::new(gpu, source, "add"), data.scalars[0]);
        // SAFETY: it stays within the sums, and adds atomically.
        clock.repeat(gpu, || unsafe {
            kernel.launch(threads(self.0), [value.into(), output(&mut data.reals[0])])
        })
    }

    fn checksum(&self, data: &Data) -> Checksum {
        Checksum::of_scalars(data.reals[0].as_slice())
    }
}

#[cfg(test)]
crate::testing::variants_agree!();
