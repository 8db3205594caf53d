//! Sums values into bins, by keys in any order. Upstream adds atomically, and we reduce by a fixed tree.

use teamblas::{Reducer, parallel_reduce};

use crate::common::Vector;
use crate::common::blocks::Sums;
use crate::common::device::{Reduction, input};
use crate::common::prelude::*;

pub const ENTRIES: &[Entry] =
    &[Entry::new("Basic_MULTI_REDUCE", MILLION, 50, |size| Box::new(Binning(size)))];

/// It mirrors `BINS` in `multi_reduce.cu`.
pub(super) const BINS: usize = 10;
/// The values of one leaf of the tree.
const BLOCK: usize = 4096;

struct Binning(usize);

/// Upstream's keys: a run of random length for each bin.
pub(super) fn keys(len: usize) -> Result<Vector<i64>> {
    let mut cuts: Vec<_> = fill::stream().take(BINS).collect();
    cuts.sort_by(f64::total_cmp);
    fill::from_fn(len, |i| {
        cuts[..BINS - 1].partition_point(|&cut| cut <= i as f64 / len as f64) as i64
    })
}

impl Binning {
    /// Neighbours go to different copies of the bins, so that equal keys need not wait for each other.
    fn of_block(&self, values: &[f64], keys: &[i64]) -> [f64; BINS] {
        let mut copies = [[0.0; BINS]; 4];
        for (values, keys) in values.chunks(4).zip(keys.chunks(4)) {
            copies
                .iter_mut()
                .zip(values)
                .zip(keys)
                .for_each(|((sums, value), &key)| sums[key as usize] += value);
        }
        copies.into_iter().fold([0.0; BINS], |all, copy| Sums.combine(all, copy))
    }
}

/// The scalars are the sums to start from, and then the results.
fn finish(scalars: &mut [f64], sums: &[f64]) {
    (0..BINS).for_each(|bin| scalars[BINS + bin] = scalars[bin] + sums[bin]);
}

impl Kernel for Binning {
    fn counts(&self) -> Counts {
        Counts {
            size: self.0,
            flops: self.0,
            bytes_moved: 16 * (self.0 + BINS),
            bytes_allocated: 16 * self.0 + 8 * BINS,
        }
    }

    fn data(&self) -> Result<Data> {
        Ok(Data {
            longs: vec![keys(self.0)?],
            scalars: vec![0.0; 2 * BINS],
            ..Data::new([fill::uniform(self.0)])?
        })
    }

    fn plain(&self, data: &mut Data) {
        let ([values], [keys], mut sums) =
            (slices(&mut data.reals), slices(&mut data.longs), [0.0; BINS]);
        values.iter().zip(keys).for_each(|(value, key)| sums[*key as usize] += value);
        finish(&mut data.scalars, &sums);
    }

    fn rayon(&self, cpu: &Cpu, data: &mut Data, clock: &mut Clock) -> Result<()> {
        let ([values], [keys]) = (slices(&mut data.reals), slices(&mut data.longs));
        clock.repeat(cpu, || {
            let sums = parallel_reduce(cpu, 0..self.0.div_ceil(BLOCK), Sums, |block| {
                let own = block * BLOCK..self.0.min((block + 1) * BLOCK);
                self.of_block(&values[own.clone()], &keys[own])
            });
            finish(&mut data.scalars, &sums);
            Ok(())
        })
    }

    fn cuda(&self, gpu: &Cuda, data: &mut Data<Device>, clock: &mut Clock) -> Result<()> {
        let mut reduction = Reduction::<BINS>::new(gpu, include_str!("multi_reduce.cu"), self.0)?;
        clock.repeat(gpu, || {
            // SAFETY: both arrays have an entry for each index, and no key is used as an index.
            let sums = unsafe { reduction.run([input(&data.longs[0]), input(&data.reals[0])]) }?;
            finish(&mut data.scalars, &sums);
            Ok(())
        })
    }

    fn checksum(&self, data: &Data) -> Checksum {
        Checksum::of(&data.scalars[BINS..])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::Variant;
    use crate::testing::*;

    fn is_exact_on_whole_numbers_with_random_keys(variant: &Variant) -> Result<()> {
        let (kernel, mut rng) = (Binning(20_011), fastrand::Rng::with_seed(1));
        let (mut data, mut expected) =
            (kernel.data()?, std::array::from_fn::<_, BINS, _>(|bin| bin as f64));
        data.scalars[..BINS].copy_from_slice(&expected);
        for (value, key) in
            data.reals[0].as_mut_slice().iter_mut().zip(data.longs[0].as_mut_slice())
        {
            (*value, *key) = (rng.i32(-999..999).into(), rng.i64(0..10));
            expected[*key as usize] += *value;
        }
        variant.run(&kernel, &mut data, 2)?;
        assert_eq!(data.scalars[BINS..], expected);
        Ok(())
    }
    on_every_variant!(is_exact_on_whole_numbers_with_random_keys);
}
