//! Sums values into bins, or counts them, by keys in any order. A GPU adds atomically, and the CPU reduces by a fixed tree.

use teamblas::{Array, Reducer, Scratch, TeamKernel, TeamPolicy, parallel_reduce};

use crate::common::device::{input, number, output};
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

/// On the CPU, neighbours go to different copies of the bins, so that equal keys need not wait for each other.
const COPIES: usize = 4;
/// A leaf of the CPU's tree has at least so many values, and so many for each bin.
const LEAF: usize = 1 << 14;
const LEAF_PER_BIN: usize = 64;

/// A team on a GPU, the numbers in its copies of the bins, and as many teams as an H100 runs at once.
const TEAM: usize = 256;
const ROOM: usize = 4096;
const MOST_TEAMS: usize = 528;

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

    #[inline(always)]
    fn of_leaf(&self, keys: &[i64], value: impl Fn(usize) -> f64) -> Vec<f64> {
        let (mut copies, (whole, rest)) =
            (vec![[0.0; COPIES]; self.bins], keys.as_chunks::<COPIES>());
        for (chunk, keys) in whole.iter().enumerate() {
            (0..COPIES)
                .for_each(|copy| copies[keys[copy] as usize][copy] += value(chunk * COPIES + copy));
        }
        rest.iter()
            .zip(whole.len() * COPIES..)
            .for_each(|(&key, i)| copies[key as usize][0] += value(i));
        copies.iter().map(|own| own.iter().sum()).collect()
    }
}

impl Reducer<Vec<f64>> for &Binning {
    fn identity(&self) -> Vec<f64> {
        vec![0.0; self.bins]
    }

    fn combine(&self, mut left: Vec<f64>, right: Vec<f64>) -> Vec<f64> {
        left.iter_mut().zip(right).for_each(|(sum, term)| *sum += term);
        left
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

    fn set_bins(&mut self, bins: usize) -> bool {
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
            None => keys.for_each(|&key| sums[key as usize] += 1.0),
        }
        self.finish(&mut data.scalars, &sums);
    }

    fn rayon(&self, cpu: &Cpu, data: &mut Data, clock: &mut Clock) -> Result<()> {
        let (keys, values) =
            (data.longs[0].as_slice(), data.reals.first().map(|values| values.as_slice()));
        let leaf = LEAF.max(LEAF_PER_BIN * self.bins);
        clock.repeat(cpu, || {
            let sums = parallel_reduce(cpu, 0..self.size.div_ceil(leaf), self, |number| {
                let own = number * leaf..self.size.min((number + 1) * leaf);
                match values.map(|values| &values[own.clone()]) {
                    Some(values) => self.of_leaf(&keys[own], |i| values[i]),
                    None => self.of_leaf(&keys[own], |_| 1.0),
                }
            });
            self.finish(&mut data.scalars, &sums);
            Ok(())
        })
    }

    fn cuda(&self, gpu: &Cuda, data: &mut Data<Device>, clock: &mut Clock) -> Result<()> {
        let (kernel, mut sums) = (
            TeamKernel::new(gpu, include_str!("multi_reduce.cu"), "add_by_key"),
            Array::zeros(gpu, [self.bins])?,
        );
        let stretch = self.size.div_ceil(MOST_TEAMS).next_multiple_of(TEAM);
        // There is a copy of the bins for each thread of a warp, or as many as fit.
        let room = (ROOM / self.bins).min(32) * self.bins;
        clock.repeat(gpu, || {
            teamblas::fill(gpu, 0.0, sums.view_mut())?;
            let mut arguments = vec![
                Scratch::<f64, _>::new([room.max(1)])?.into(),
                output(&mut sums),
                input(&data.longs[0]),
            ];
            arguments.extend(data.reals.iter().map(input).chain([number(stretch)]));
            // SAFETY: each array has an entry for each index, each key is a bin, and all additions are atomic.
            unsafe {
                kernel
                    .launch(TeamPolicy::new(self.size.div_ceil(stretch)).team_size(TEAM), arguments)
            }?;
            sums.to_vec().map(|sums| self.finish(&mut data.scalars, &sums))
        })
    }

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
