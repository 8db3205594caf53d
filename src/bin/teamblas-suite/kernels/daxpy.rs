//! `y += a x`, by the library's axpy and by atomic additions.

use teamblas::TeamKernel;

use crate::common::device::{input, output, threads};
use crate::common::prelude::*;

pub const ENTRIES: &[Entry] = &[
    Entry::new("Basic_DAXPY", MILLION, 500, daxpy),
    Entry::new("Basic_DAXPY_ATOMIC", MILLION, 500, |n| Box::new(Atomic(daxpy(n)))),
];

fn daxpy(n: usize) -> Box<dyn Kernel> {
    let mut k = Recipe::new(n, 2 * n, 24 * n);
    let ([y], [x], [a]) = (k.zeros(n), k.ramps(n), k.numbers());
    k.axpy(a, x, y);
    k.check([y]);
    k.plain(|[y, x], [a]| y.iter_mut().zip(x).for_each(|(y, x)| *y += a * *x))
}

/// No two threads have one entry, so the CPU needs no atomics.
struct Atomic(Box<dyn Kernel>);

impl Kernel for Atomic {
    fn counts(&self) -> Counts {
        self.0.counts()
    }

    fn data(&self) -> Result<Data> {
        self.0.data()
    }

    fn plain(&self, data: &mut Data) {
        self.0.plain(data);
    }

    fn rayon(&self, cpu: &Cpu, data: &mut Data, clock: &mut Clock) -> Result<()> {
        self.0.rayon(cpu, data, clock)
    }

    fn cuda(&self, gpu: &Cuda, data: &mut Data<Device>, clock: &mut Clock) -> Result<()> {
        let source = "__device__ void add(auto& team, f64 a, auto x, auto y) { atomicAdd(&y[team.index], a * x[team.index]); }";
        let (kernel, [y, x], a) =
            (TeamKernel::new(gpu, source, "add"), arrays(&mut data.reals), data.scalars[0]);
        // SAFETY: there is a thread for each entry.
        clock.repeat(gpu, || unsafe {
            kernel.launch(threads(x.len()), [a.into(), input(x), output(y)])
        })
    }

    fn checksum(&self, data: &Data) -> Checksum {
        self.0.checksum(data)
    }
}

#[cfg(test)]
crate::testing::variants_agree!();
