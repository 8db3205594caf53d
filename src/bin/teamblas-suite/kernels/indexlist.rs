//! Lists the places of the negative entries, in three passes: flag, scan and write. Our flags are bits,
//! of which we scan the counts by blocks. Upstream has words for flags, or in INDEXLIST one serial pass.

use teamblas::{Array, Scan, Sum, TeamKernel, TeamPolicy, parallel_for};

use crate::common::device::{input, output};
use crate::common::prelude::*;

pub const ENTRIES: &[Entry] = &[
    Entry::new("Basic_INDEXLIST_3LOOP", MILLION, 100, |size| Box::new(IndexList(size, 3))).exact(),
    Entry::new("Basic_INDEXLIST", MILLION, 100, |size| Box::new(IndexList(size, 1))).exact(),
];

/// The words of flags in a block. On a GPU it is also the team size.
const WORDS: usize = 32;
const BLOCK: usize = 32 * WORDS;

/// The length, and upstream's passes.
struct IndexList(usize, usize);

#[inline(always)]
fn flags_of(values: &[f64]) -> u32 {
    values.iter().enumerate().fold(0, |word, (bit, &x)| word | u32::from(x < 0.0) << bit)
}

#[inline(always)]
fn flag(values: &[f64], words: &mut [u32; WORDS]) {
    let (whole, rest) = values.as_chunks::<32>();
    words.iter_mut().zip(whole).for_each(|(word, values)| *word = flags_of(values));
    if !rest.is_empty() {
        words[whole.len()] = flags_of(rest);
    }
}

fn write(start: usize, words: &[u32; WORDS], mut list: &mut [i32]) {
    for (first, mut word) in (start..).step_by(32).zip(words.iter().copied()) {
        for entry in list.split_off_mut(..word.count_ones() as usize).expect("these were counted") {
            *entry = (first + word.trailing_zeros() as usize) as i32;
            word &= word - 1;
        }
    }
}

impl Kernel for IndexList {
    fn counts(&self) -> Counts {
        let Self(n, passes) = *self;
        let (bytes_moved, bytes_allocated) =
            if passes == 1 { (10 * n, 12 * n) } else { (42 * n + 26, 20 * n + 8) };
        Counts { size: n, flops: 0, bytes_moved, bytes_allocated }
    }

    fn data(&self) -> Result<Data> {
        let (ints, longs) = (
            vec![fill::integers(self.0)?],
            vec![fill::from_fn(if self.1 == 1 { 0 } else { self.0 + 1 }, |_| 0)?],
        );
        Ok(Data { ints, longs, scalars: vec![0.0], ..Data::new([fill::signed_ramp(self.0, 0.2)])? })
    }

    fn plain(&self, data: &mut Data) {
        let ([x], [list], [ranks]) =
            (slices(&mut data.reals), slices(&mut data.ints), slices(&mut data.longs));
        if self.1 == 1 {
            let places = (0..).zip(x).filter(|(_, x)| **x < 0.0);
            let mut count = 0;
            places.for_each(|(i, _)| (list[count], count) = (i, count + 1));
            data.scalars[0] = count as f64;
            return;
        }
        ranks.iter_mut().zip(x).for_each(|(rank, x)| *rank = i64::from(*x < 0.0));
        ranks.iter_mut().fold(0, |before, rank| before + std::mem::replace(rank, before));
        for (i, pair) in ranks.windows(2).enumerate().filter(|(_, pair)| pair[0] != pair[1]) {
            list[pair[0] as usize] = i as i32;
        }
        data.scalars[0] = ranks[self.0] as f64;
    }

    fn rayon(&self, cpu: &Cpu, data: &mut Data, clock: &mut Clock) -> Result<()> {
        let ([x], [list], blocks) =
            (slices(&mut data.reals), slices(&mut data.ints), self.0.div_ceil(BLOCK));
        let mut flags = vec![([0; WORDS], 0); blocks];
        clock.repeat(cpu, || {
            parallel_for(cpu, 0..blocks, &mut flags[..], |block, (words, count)| {
                cpu.vectorise(
                    #[inline(always)]
                    || {
                        flag(&x[block * BLOCK..self.0.min((block + 1) * BLOCK)], words);
                        *count = words.iter().map(|word| word.count_ones() as usize).sum();
                    },
                )
            })?;
            let mut rest = &mut *list;
            let mut parts: Vec<_> =
                flags.iter().filter_map(|&(_, count)| rest.split_off_mut(..count)).collect();
            data.scalars[0] = (self.0 - rest.len()) as f64;
            parallel_for(cpu, 0..blocks, &mut parts[..], |block, part| {
                write(block * BLOCK, &flags[block].0, part)
            })
        })
    }

    fn cuda(&self, gpu: &Cuda, data: &mut Data<Device>, clock: &mut Clock) -> Result<()> {
        let ([x], [list], blocks) =
            (arrays(&mut data.reals), arrays(&mut data.ints), self.0.div_ceil(BLOCK));
        let [flag, write] =
            ["flag", "write"].map(|name| TeamKernel::new(gpu, include_str!("indexlist.cu"), name));
        let (zeros, policy) = (
            |len| Array::<u32, _, _>::zeros(gpu, [len]),
            || TeamPolicy::new(blocks).team_size(WORDS),
        );
        let (mut words, mut counts, mut ends, mut length) =
            (zeros(blocks * WORDS)?, zeros(blocks)?, zeros(blocks)?, zeros(1)?);
        // SAFETY: each team has its own words and count, and the scan gives it its own part of the list.
        clock.repeat(gpu, || unsafe {
            flag.launch(policy(), [input(x), output(&mut words), output(&mut counts)])?;
            gpu.scan(Sum, Scan::Inclusive, counts.view(), ends.view_mut())?;
            write.launch(
                policy(),
                [input(&words), input(&ends), output(list), output(&mut length)],
            )?;
            data.scalars[0] = length.to_vec()?[0].into();
            Ok(())
        })
    }

    fn checksum(&self, data: &Data) -> Checksum {
        Checksum::of(data.ints[0].as_slice()) + Checksum::of_scalars(&data.scalars)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::Variant;
    use crate::testing::*;

    fn is_a_filter(variant: &Variant) -> Result<()> {
        let cases = [(1, -2.0), (2048, 0.0), (5001, 0.0), (1057, -2.0), (1057, 2.0)];
        for (passes, (len, shift)) in
            [1, 3].into_iter().flat_map(|passes| cases.map(|case| (passes, case)))
        {
            let mut data = perturbed(&IndexList(len, passes), 0.0, 1.0)?;
            data.reals[0].as_mut_slice().iter_mut().for_each(|x| *x += shift);
            let (mut expected, x) = (data.ints[0].to_vec()?, data.reals[0].to_vec()?);
            let places: Vec<_> = (0..len as i32).filter(|&i| x[i as usize] < 0.0).collect();
            expected[..places.len()].copy_from_slice(&places);
            variant.run(&IndexList(len, passes), &mut data, 2)?;
            assert_eq!(
                (data.ints[0].as_slice(), data.scalars[0]),
                (&expected[..], places.len() as f64)
            );
        }
        Ok(())
    }
    on_every_variant!(is_a_filter);
}
