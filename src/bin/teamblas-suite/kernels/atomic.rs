//! The kernels that exist to time atomic additions. Each index adds one term to the sum that an index map gives it.

use teamblas::{Argument, IndexMap};

use crate::common::prelude::*;

pub const ENTRIES: &[Entry] = &[
    Entry::new("Algorithm_ATOMIC", MILLION, 50, |n| Box::new(Atomic(Kind::Replicated, n))),
    Entry::new("Basic_DAXPY_ATOMIC", MILLION, 500, |n| Box::new(Atomic(Kind::Axpy, n))),
    Entry::new("Basic_PI_ATOMIC", MILLION, 50, |n| Box::new(Atomic(Kind::Pi, n))),
];

const COPIES: usize = 64;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// Adds one number many times into `COPIES` sums.
    Replicated,
    /// `y += a x`.
    Axpy,
    /// The midpoint rule for a quarter of π. It starts again in each repetition, and its result comes to the host.
    Pi,
}

/// Its arrays are the sums and x. Its scalars are the number that its terms have, and π.
struct Atomic(Kind, usize);

impl Atomic {
    fn sums(&self) -> usize {
        match self.0 {
            Kind::Replicated => COPIES,
            Kind::Axpy => self.1,
            Kind::Pi => 1,
        }
    }

    fn portable<E: Executor>(
        &self,
        exec: &E,
        data: &mut Data<E::Memory>,
        clock: &mut Clock,
    ) -> Result<()> {
        let (&Self(kind, n), chain) = (self, Chain::new());
        let (number, at) = (chain.scalar("number"), chain.position() + 0.5);
        let term = match kind {
            Kind::Replicated => number,
            Kind::Axpy => number * chain.input("x", []),
            Kind::Pi => number / ((at * number).powi(2) + 1.0),
        };
        chain.scatter_add_atomic("sums", term);
        let targets = Vec::from_iter((0..n).map(|i| (i % self.sums()) as u32));
        let (kernel, map) =
            (chain.compile(exec)?, IndexMap::from_indices(exec, &targets, (n, []), self.sums())?);
        let ([sums, x], [number, pi]) = (arrays(&mut data.reals), arrays(&mut data.scalars));
        clock.repeat(exec, || {
            let number = Argument::from(*number);
            match kind {
                Kind::Replicated => kernel.run([number, map.scatter(sums.view_mut())]),
                Kind::Axpy => {
                    kernel.run([number, x.view().batched()?.into(), map.scatter(sums.view_mut())])
                }
                Kind::Pi => {
                    kernel.run([number, map.overwrite(sums.view_mut())])?;
                    sums.to_vec().map(|sum| *pi = 4.0 * sum[0])
                }
            }
        })
    }
}

impl Kernel for Atomic {
    fn counts(&self) -> Counts {
        let size = self.1;
        let [flops, bytes_moved, bytes_allocated] = match self.0 {
            Kind::Replicated => [size, 16 * size, 8 * size],
            Kind::Axpy => [2 * size, 24 * size, 16 * size],
            Kind::Pi => [6 * size + 1, 16, 8],
        };
        Counts { size, flops, bytes_moved, bytes_allocated }
    }

    /// The map is most of it.
    fn memory(&self, _: usize) -> usize {
        24 * self.1 + 32 * self.sums()
    }

    fn data(&self) -> Result<Data> {
        let (number, len) = match self.0 {
            Kind::Replicated => (1.0, 1),
            Kind::Axpy => (fill::ramp_at(0.2, 0), self.1),
            Kind::Pi => (1.0 / self.1 as f64, 1),
        };
        Ok(Data {
            scalars: vec![number, 0.0],
            ..Data::new([fill::constant(self.sums(), 0.0), fill::ramp(len, 0.1)])?
        })
    }

    fn plain(&self, data: &mut Data) {
        let ([sums, x], &mut [number, ref mut pi]) =
            (slices(&mut data.reals), arrays(&mut data.scalars));
        match self.0 {
            Kind::Replicated => (0..self.1).for_each(|i| sums[i % COPIES] += number),
            Kind::Axpy => sums.iter_mut().zip(x).for_each(|(y, x)| *y += number * *x),
            Kind::Pi => {
                sums[0] =
                    (0..self.1).map(|i| number / (((i as f64 + 0.5) * number).powi(2) + 1.0)).sum();
                *pi = 4.0 * sums[0];
            }
        }
    }

    portable!();

    fn checksum(&self, data: &Data) -> Checksum {
        match self.0 {
            Kind::Replicated => Checksum::of_scalars(data.reals[0].as_slice()),
            Kind::Axpy => Checksum::of(data.reals[0].as_slice()),
            Kind::Pi => Checksum::of_scalars(&data.scalars[1..]),
        }
    }
}

#[cfg(test)]
crate::testing::variants_agree!();
