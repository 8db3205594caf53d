//! Reductions of one array. The scalars are their results.

use teamblas::{Array, Max, Min, MinLoc, Sum};

use crate::common::prelude::*;
use crate::common::totals::Totals;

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

impl Reduce {
    fn portable<E: Executor>(
        &self,
        exec: &E,
        data: &mut Data<E::Memory>,
        clock: &mut Clock,
    ) -> Result<()> {
        let chain = Chain::new();
        match self.0 {
            Kind::Sum => {
                chain.reduce("sum", Sum, chain.input("x", []).reshape([1]));
                let mut totals = Totals::new(exec, &chain, [1])?;
                clock.repeat(exec, || {
                    totals
                        .run([data.reals[0].view().batched()?.into()])
                        .map(|all| data.scalars = all)
                })
            }
            Kind::SumLeastMost => {
                let x = chain.input_as::<i32>("x", []).reshape([1]);
                chain.reduce("sum", Sum, x);
                chain.reduce("least", Min, x);
                chain.reduce("most", Max, x);
                let mut totals = Totals::new(exec, &chain, [1; 3])?;
                clock.repeat(exec, || {
                    totals
                        .run([data.ints[0].view().batched()?.into()])
                        .map(|all| data.scalars = all)
                })
            }
            Kind::PlaceOfLeast => {
                chain.reduce("least", MinLoc, chain.input("x", []));
                let (kernel, x) = (chain.compile(exec)?, data.reals[0].view().batched()?);
                let (mut least, mut place) =
                    (Array::<f64, _, _>::zeros(exec, [])?, Array::<u64, _, _>::zeros(exec, [])?);
                clock.repeat(exec, || {
                    kernel.run([x.into(), least.view_mut().into(), place.view_mut().into()])?;
                    place.to_vec().map(|place| data.scalars = vec![place[0] as f64])
                })
            }
        }
    }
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
            Kind::SumLeastMost => {
                let all = data.ints[0].as_slice().iter();
                let (sum, least, most) = all
                    .fold((0, i32::MAX, i32::MIN), |(sum, least, most), &x| {
                        (sum + i64::from(x), least.min(x), most.max(x))
                    });
                vec![sum as f64, least.into(), most.into()]
            }
            Kind::PlaceOfLeast => {
                let x = data.reals[0].as_slice();
                vec![
                    x.iter()
                        .zip(0..)
                        .fold((x[0], 0), |best, (&x, i)| if x < best.0 { (x, i) } else { best })
                        .1 as f64,
                ]
            }
        };
    }

    portable!();

    fn checksum(&self, data: &Data) -> Checksum {
        Checksum::of_scalars(&data.scalars)
    }
}

#[cfg(test)]
crate::testing::variants_agree!();
