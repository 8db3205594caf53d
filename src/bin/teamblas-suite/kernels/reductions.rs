//! Reductions of one array. The scalars are their results.

use teamblas::{Max, Min, MinLoc, Sum, parallel_reduce};

use crate::common::blocks;
use crate::common::device::{Reduction, input};
use crate::common::prelude::*;

pub const ENTRIES: &[Entry] = &[
    Entry::new("Algorithm_REDUCE_SUM", MILLION, 50, |n| Box::new(Reduce(Kind::Sum, n))),
    Entry::new("Basic_REDUCE3_INT", MILLION, 50, |n| Box::new(Reduce(Kind::SumLeastMost, n))),
    Entry::new("Lcals_FIRST_MIN", MILLION, 100, |n| Box::new(Reduce(Kind::PlaceOfLeast, n)))
        .exact(),
];

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Sum,
    /// Of integers.
    SumLeastMost,
    PlaceOfLeast,
}

struct Reduce(Kind, usize);

#[inline(always)]
fn sum_least_most(values: &[i32]) -> (i64, i32, i32) {
    values.iter().fold((0, i32::MAX, i32::MIN), |(sum, least, most), &x| {
        (sum + i64::from(x), least.min(x), most.max(x))
    })
}

fn as_reals((sum, least, most): (i64, i32, i32)) -> Vec<f64> {
    vec![sum as f64, least.into(), most.into()]
}

#[inline(always)]
fn first_least(values: &[f64], start: usize) -> (f64, usize) {
    values
        .iter()
        .zip(start..)
        .fold((values[0], start), |best, (&x, i)| if x < best.0 { (x, i) } else { best })
}

impl Kernel for Reduce {
    fn counts(&self) -> Counts {
        let Self(kind, n) = *self;
        let bytes = if kind == Kind::SumLeastMost { 4 * n } else { 8 * n };
        Counts {
            size: n,
            flops: if kind == Kind::Sum { n } else { 0 },
            bytes_moved: bytes,
            bytes_allocated: bytes,
        }
    }

    fn data(&self) -> Result<Data> {
        match *self {
            Self(Kind::Sum, n) => Data::new([fill::ramp(n, 0.2)]),
            Self(Kind::SumLeastMost, n) => {
                Ok(Data { ints: vec![fill::integers(n)?], ..Data::new([])? })
            }
            Self(Kind::PlaceOfLeast, n) => {
                Data::new([fill::from_fn(n, |i| if i == n / 2 { -1e10 } else { 0.0 })])
            }
        }
    }

    fn plain(&self, data: &mut Data) {
        data.scalars = match self.0 {
            Kind::Sum => vec![data.reals[0].as_slice().iter().sum()],
            Kind::SumLeastMost => as_reals(sum_least_most(data.ints[0].as_slice())),
            Kind::PlaceOfLeast => vec![first_least(data.reals[0].as_slice(), 0).1 as f64],
        };
    }

    fn rayon(&self, cpu: &Cpu, data: &mut Data, clock: &mut Clock) -> Result<()> {
        let (Self(kind, n), x, integers) = (
            self,
            data.reals.first().map_or(&[][..], |x| x.as_slice()),
            data.ints.first().map_or(&[][..], |x| x.as_slice()),
        );
        clock.repeat(cpu, || {
            data.scalars = match kind {
                Kind::Sum => vec![parallel_reduce(cpu, 0..*n, Sum, |i| x[i])],
                Kind::SumLeastMost => as_reals(blocks::reduce(
                    cpu,
                    *n,
                    (Sum, Min, Max),
                    #[inline(always)]
                    |block| sum_least_most(&integers[block]),
                )),
                Kind::PlaceOfLeast => vec![
                    blocks::reduce(cpu, *n, MinLoc, |block| {
                        first_least(&x[block.clone()], block.start)
                    })
                    .1 as f64,
                ],
            };
            Ok(())
        })
    }

    fn cuda(&self, gpu: &Cuda, data: &mut Data<Device>, clock: &mut Clock) -> Result<()> {
        let source =
            |reducer| format!("#define REDUCER {reducer}\n{}", include_str!("reductions.cu"));
        let (mut three, mut located) = (
            Reduction::<3>::new(gpu, &source("SumLeastMost"), self.1)?,
            Reduction::<2>::new(gpu, &source("PlaceOfLeast"), self.1)?,
        );
        clock.repeat(gpu, || {
            data.scalars = match self.0 {
                Kind::Sum => vec![gpu.reduce(Sum, data.reals[0].view())?],
                // SAFETY: it reads each entry of its array.
                Kind::SumLeastMost => unsafe { three.run([input(&data.ints[0])]) }?,
                // SAFETY: as above.
                Kind::PlaceOfLeast => unsafe { located.run([input(&data.reals[0])]) }?.split_off(1),
            };
            Ok(())
        })
    }

    fn checksum(&self, data: &Data) -> Checksum {
        Checksum::of_scalars(&data.scalars)
    }
}

#[cfg(test)]
crate::testing::variants_agree!();
