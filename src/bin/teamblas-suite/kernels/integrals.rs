//! Sums of a function of the index.

use crate::common::blocks;
use crate::common::device::{Reduction, number};
use crate::common::prelude::*;

pub const ENTRIES: &[Entry] = &[
    Entry::new("Basic_PI_REDUCE", MILLION, 50, |n| Box::new(Integral { n, is_pi: true })),
    Entry::new("Basic_TRAP_INT", MILLION, 50, |n| Box::new(Integral { n, is_pi: false })),
];

/// The scalars are the first x, its step, the point from which a distance is taken, and the result.
struct Integral {
    n: usize,
    is_pi: bool,
}

impl Integral {
    /// Calls `sum` with the first four scalars, and keeps its result. TRAP_INT's adds up over the repetitions.
    fn finish(&self, scalars: &mut [f64], sum: impl FnOnce([f64; 4]) -> Result<f64>) -> Result<()> {
        let [start, step, x, height, result] = arrays(scalars);
        let total = *step * sum([*start, *step, *x, *height])?;
        *result = if self.is_pi { 4.0 * total } else { *result + total };
        Ok(())
    }
}

/// The square of the distance from the point to the `i`-th x.
#[inline(always)]
fn square([start, step, x, height]: [f64; 4], i: i32) -> f64 {
    (start + f64::from(i) * step - x).powi(2) + height * height
}

impl Kernel for Integral {
    fn counts(&self) -> Counts {
        let flops = if self.is_pi { 6 * self.n + 1 } else { 10 * self.n };
        Counts { size: self.n, flops, bytes_moved: 0, bytes_allocated: 0 }
    }

    fn data(&self) -> Result<Data> {
        let ([even, odd], step) =
            ([0.2, 0.1].map(|factor| fill::ramp_at(factor, 0)), 1.0 / self.n as f64);
        let scalars = if self.is_pi {
            [step / 2.0, step, 0.0, 1.0, 0.0]
        } else {
            [odd, even - odd, even, odd - even, 0.0]
        };
        Ok(Data { scalars: scalars.into(), ..Data::new([])? })
    }

    fn plain(&self, data: &mut Data) {
        let all = |at| (0..self.n as i32).map(move |i| square(at, i));
        let sum = |at| {
            Ok(if self.is_pi {
                all(at).map(f64::recip).sum()
            } else {
                all(at).map(|square| square.sqrt().recip()).sum()
            })
        };
        self.finish(&mut data.scalars, sum).expect("plain loops do not fail");
    }

    fn rayon(&self, cpu: &Cpu, data: &mut Data, clock: &mut Clock) -> Result<()> {
        let sum = |at| match self.is_pi {
            true => Ok(blocks::sum(cpu, self.n, move |i| square(at, i).recip())),
            false => Ok(blocks::sum(cpu, self.n, move |i| square(at, i).sqrt().recip())),
        };
        clock.repeat(cpu, || self.finish(&mut data.scalars, sum))
    }

    fn cuda(&self, gpu: &Cuda, data: &mut Data<Device>, clock: &mut Clock) -> Result<()> {
        let source =
            format!("constexpr bool IS_PI = {};\n{}", self.is_pi, include_str!("integrals.cu"));
        let mut reduction = Reduction::<1>::new(gpu, &source, self.n)?;
        clock.repeat(gpu, || {
            self.finish(&mut data.scalars, |at| {
                // SAFETY: it reads no array.
                Ok(unsafe {
                    reduction.run([number(self.n)].into_iter().chain(at.map(Into::into)))
                }?[0])
            })
        })
    }

    fn checksum(&self, data: &Data) -> Checksum {
        Checksum::of_scalars(&data.scalars[4..])
    }
}

#[cfg(test)]
crate::testing::variants_agree!();
