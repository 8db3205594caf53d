//! Lists the places of the negative entries. Upstream takes three passes with a word for each flag, or in INDEXLIST one.

use teamblas::find_in_range;

use crate::common::prelude::*;

pub const ENTRIES: &[Entry] = &[
    Entry::new("Basic_INDEXLIST_3LOOP", MILLION, 100, |size| Box::new(IndexList(size, 3))).exact(),
    Entry::new("Basic_INDEXLIST", MILLION, 100, |size| Box::new(IndexList(size, 1))).exact(),
];

/// The length, and upstream's passes.
struct IndexList(usize, usize);

impl IndexList {
    fn portable<E: Executor>(&self, Run { exec, data, clock }: Run<E>) -> Result<()> {
        clock.repeat(exec, || {
            let count = find_in_range(exec, data.reals[0].view(), ..0.0, data.ints[0].view_mut())?;
            data.scalars[0] = count as f64;
            Ok(())
        })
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

    portable!();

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
