//! Sums values into bins, or counts them, by keys in any order.

use teamblas::{Array, add_by_key};

use crate::common::prelude::*;

pub const ENTRIES: &[Entry] = &[
    Entry::new("Basic_MULTI_REDUCE", MILLION, 50, |size| {
        Box::new(Binning { size, bins: USUAL_BINS, has_values: true })
    }),
    Entry::new("Algorithm_HISTOGRAM", MILLION, 50, |size| {
        Box::new(Binning { size, bins: USUAL_BINS, has_values: false })
    })
    .exact(),
];

const USUAL_BINS: usize = 10;

/// Its scalars are the sums to start from, and then the results. With no values, each key counts as 1.
struct Binning {
    size: usize,
    bins: usize,
    has_values: bool,
}

impl Binning {
    fn finish(&self, scalars: &mut [f64], sums: &[f64]) {
        (0..self.bins).for_each(|bin| scalars[self.bins + bin] = scalars[bin] + sums[bin]);
    }

    fn portable<E: Executor>(&self, Run { exec, data, clock }: Run<E>) -> Result<()> {
        let (mut sums, one) =
            (Array::zeros(exec, [self.bins])?, Array::from_slice(exec, &[1.0], [1])?);
        let values =
            data.reals.first().map_or(one.view().stretch(0, self.size)?, |values| values.view());
        clock.repeat(exec, || {
            teamblas::fill(exec, 0.0, sums.view_mut())?;
            // Like upstream, we take each key to be a bin.
            let _ = add_by_key(exec, data.longs[0].view(), values, sums.view_mut())?;
            sums.to_vec().map(|sums| self.finish(&mut data.scalars, &sums))
        })
    }
}

impl Kernel for Binning {
    fn counts(&self) -> Counts {
        let Self { size, bins, has_values } = *self;
        let bytes = size * if has_values { 16 } else { 8 };
        Counts {
            size,
            flops: if has_values { size } else { 0 },
            bytes_moved: bytes + 16 * bins,
            bytes_allocated: bytes + 8 * bins,
        }
    }

    fn configure(&mut self, &Settings { bins, .. }: &Settings) -> bool {
        let changes = self.has_values && bins != self.bins;
        self.bins = if changes { bins } else { self.bins };
        changes
    }

    /// Upstream's keys are a run of random length for each bin.
    fn data(&self) -> Result<Data> {
        let mut cuts: Vec<_> = fill::stream().take(self.bins).collect();
        cuts.sort_by(f64::total_cmp);
        let key = |i: usize| {
            cuts[..self.bins - 1].partition_point(|&cut| cut <= i as f64 / self.size as f64) as i64
        };
        Ok(Data {
            longs: vec![fill::from_fn(self.size, key)?],
            scalars: vec![0.0; 2 * self.bins],
            ..Data::new(self.has_values.then(|| fill::uniform(self.size)))?
        })
    }

    fn plain(&self, data: &mut Data) {
        let (keys, mut sums) = (data.longs[0].as_slice().iter(), vec![0.0; self.bins]);
        match data.reals.first() {
            Some(values) => {
                keys.zip(values.as_slice()).for_each(|(&key, value)| sums[key as usize] += value)
            }
            None => {
                let mut counts = vec![0_u64; self.bins];
                keys.for_each(|&key| counts[key as usize] += 1);
                sums = counts.into_iter().map(|count| count as f64).collect();
            }
        }
        self.finish(&mut data.scalars, &sums);
    }

    portable!();

    fn checksum(&self, data: &Data) -> Checksum {
        Checksum::of(&data.scalars[self.bins..])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::Variant;
    use crate::testing::*;

    fn is_exact_on_whole_numbers_with_random_keys(variant: &Variant) -> Result<()> {
        let cases = [
            (1, 1, true),
            (20_011, 10, false),
            (20_011, 10, true),
            (700_001, 1000, true),
            (20_011, 5000, true),
        ];
        for (size, bins, has_values) in cases {
            let (kernel, mut rng) =
                (Binning { size, bins, has_values }, fastrand::Rng::with_seed(1));
            let (mut data, mut expected) =
                (kernel.data()?, Vec::from_iter((0..bins).map(|bin| bin as f64)));
            data.scalars[..bins].copy_from_slice(&expected);
            for (i, key) in data.longs[0].as_mut_slice().iter_mut().enumerate() {
                let value = if has_values { rng.i32(-999..999).into() } else { 1.0 };
                data.reals.iter_mut().for_each(|values| values.as_mut_slice()[i] = value);
                // The first half keeps its runs.
                *key = if i < size / 2 { *key } else { rng.i64(0..bins as i64) };
                expected[*key as usize] += value;
            }
            variant.run(&kernel, &mut data, 2)?;
            assert_eq!(data.scalars[bins..], expected);
        }
        Ok(())
    }
    on_every_variant!(is_exact_on_whole_numbers_with_random_keys);
}
