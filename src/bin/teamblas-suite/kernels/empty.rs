//! A loop with no body, which measures the cost of a launch.

use std::hint::black_box;

use teamblas::{TeamKernel, parallel_for};

use crate::common::device::threads;
use crate::common::prelude::*;

pub const ENTRIES: &[Entry] =
    &[Entry::new("Basic_EMPTY", MILLION, 1000, |n| Box::new(Empty(n))).exact()];

struct Empty(usize);

impl Kernel for Empty {
    fn counts(&self) -> Counts {
        Counts { size: self.0, flops: 0, bytes_moved: 0, bytes_allocated: 0 }
    }

    fn data(&self) -> Result<Data> {
        Data::new([])
    }

    fn plain(&self, _: &mut Data) {
        (0..self.0).for_each(|_| black_box(()));
    }

    fn rayon(&self, cpu: &Cpu, _: &mut Data, clock: &mut Clock) -> Result<()> {
        clock.repeat(cpu, || parallel_for(cpu, 0..self.0, (), |_, ()| black_box(())))
    }

    fn cuda(&self, gpu: &Cuda, _: &mut Data<Device>, clock: &mut Clock) -> Result<()> {
        let kernel = TeamKernel::new(gpu, "__device__ void nothing(auto&) {}", "nothing");
        // SAFETY: it touches no memory.
        clock.repeat(gpu, || unsafe { kernel.launch(threads(self.0), []) })
    }

    fn checksum(&self, _: &Data) -> Checksum {
        Checksum::default()
    }
}
