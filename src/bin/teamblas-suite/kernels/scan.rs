//! An exclusive prefix sum.

use teamblas::{Scan, Sum, parallel_scan};

use crate::common::prelude::*;

pub const ENTRIES: &[Entry] =
    &[Entry::new("Algorithm_SCAN", MILLION, 100, |n| Box::new(Prefix(n)))];

struct Prefix(usize);

impl Kernel for Prefix {
    fn counts(&self) -> Counts {
        Counts {
            size: self.0,
            flops: self.0,
            bytes_moved: 16 * self.0,
            bytes_allocated: 16 * self.0,
        }
    }

    fn data(&self) -> Result<Data> {
        Data::new([fill::uniform(self.0), fill::constant(self.0, 0.0)])
    }

    fn plain(&self, data: &mut Data) {
        let ([x, y], mut sum) = (slices(&mut data.reals), 0.0);
        x.iter().zip(y).for_each(|(x, y)| (*y, sum) = (sum, sum + x));
    }

    fn rayon(&self, cpu: &Cpu, data: &mut Data, clock: &mut Clock) -> Result<()> {
        let [x, y] = slices(&mut data.reals);
        let x = &*x;
        clock.repeat(cpu, || {
            parallel_scan(cpu, 0..self.0, Sum, Scan::Exclusive, y, move |i| x[i]).map(drop)
        })
    }

    fn cuda(&self, gpu: &Cuda, data: &mut Data<Device>, clock: &mut Clock) -> Result<()> {
        let [x, y] = arrays(&mut data.reals);
        clock.repeat(gpu, || gpu.scan(Sum, Scan::Exclusive, x.view(), y.view_mut()))
    }

    fn checksum(&self, data: &Data) -> Checksum {
        Checksum::of(data.reals[1].as_slice())
    }
}

#[cfg(test)]
crate::testing::variants_agree!();
