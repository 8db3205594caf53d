//! Counts the keys of each bin. Upstream adds atomically, and we reduce by a fixed tree.

use super::multi_reduce::{BINS, keys};
use crate::common::blocks::{self, Sums};
use crate::common::device::{Reduction, input};
use crate::common::prelude::*;

pub const ENTRIES: &[Entry] =
    &[Entry::new("Algorithm_HISTOGRAM", MILLION, 50, |n| Box::new(Histogram(n))).exact()];

/// The scalars are the counts.
struct Histogram(usize);

impl Kernel for Histogram {
    fn counts(&self) -> Counts {
        Counts {
            size: self.0,
            flops: 0,
            bytes_moved: 8 * self.0 + 16 * BINS,
            bytes_allocated: 8 * (self.0 + BINS),
        }
    }

    fn data(&self) -> Result<Data> {
        Ok(Data { longs: vec![keys(self.0)?], ..Data::new([])? })
    }

    fn plain(&self, data: &mut Data) {
        let mut counts = [0_u32; BINS];
        data.longs[0].as_slice().iter().for_each(|&key| counts[key as usize] += 1);
        data.scalars = counts.map(f64::from).into();
    }

    fn rayon(&self, cpu: &Cpu, data: &mut Data, clock: &mut Clock) -> Result<()> {
        let keys = data.longs[0].as_slice();
        clock.repeat(cpu, || {
            // Neighbours go to different copies of the bins, so that equal keys need not wait for each other.
            let counts: [_; BINS] = blocks::reduce(cpu, self.0, Sums, |block| {
                let mut copies = [[0_u32; BINS]; 4];
                keys[block].chunks(4).for_each(|keys| {
                    copies.iter_mut().zip(keys).for_each(|(counts, &key)| counts[key as usize] += 1)
                });
                std::array::from_fn(|bin| {
                    copies.iter().map(|counts| counts[bin]).sum::<u32>().into()
                })
            });
            data.scalars = counts.into();
            Ok(())
        })
    }

    fn cuda(&self, gpu: &Cuda, data: &mut Data<Device>, clock: &mut Clock) -> Result<()> {
        let mut reduction = Reduction::<BINS>::new(gpu, include_str!("multi_reduce.cu"), self.0)?;
        clock.repeat(gpu, || {
            // SAFETY: it reads each key, and uses none as an index.
            data.scalars = unsafe { reduction.run([input(&data.longs[0])]) }?;
            Ok(())
        })
    }

    fn checksum(&self, data: &Data) -> Checksum {
        Checksum::of(&data.scalars)
    }
}

#[cfg(test)]
crate::testing::variants_agree!();
