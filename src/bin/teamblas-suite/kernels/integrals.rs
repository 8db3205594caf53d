//! Sums of a function of the index.

use teamblas::{Argument, Array, Sum};

use crate::common::prelude::*;
use crate::common::totals::Totals;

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

    fn portable<E: Executor>(
        &self,
        exec: &E,
        data: &mut Data<E::Memory>,
        clock: &mut Clock,
    ) -> Result<()> {
        let chain = Chain::<f64>::new();
        let [start, step, x, height] =
            ["start", "step", "x", "height"].map(|name| chain.scalar(name));
        // One number that is repeated, and never read, counts the indices.
        let (_, one) = (chain.input("indices", []), Array::<f64, _, _>::zeros(exec, [])?);
        let square = (start + chain.position() * step - x).powi(2) + height * height;
        chain.reduce(
            "sum",
            Sum,
            (1.0_f64 / if self.is_pi { square } else { square.sqrt() }).reshape([1]),
        );
        let (mut totals, indices) =
            (Totals::new(exec, &chain, [1])?, one.view().broadcast(0, self.n)?);
        clock.repeat(exec, || {
            self.finish(&mut data.scalars, |at| {
                Ok(totals.run(at.map(Argument::from).into_iter().chain([indices.into()]))?[0])
            })
        })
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

    portable!();

    fn checksum(&self, data: &Data) -> Checksum {
        Checksum::of_scalars(&data.scalars[4..])
    }
}

#[cfg(test)]
crate::testing::variants_agree!();
