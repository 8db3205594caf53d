//! What a kernel provides, and the three ways to run one.

use std::time::Instant;

use teamblas::{Cpu, Cuda, Device, Executor, HaloBuffers, Result};

use crate::common::{Checksum, Data};
use crate::ranks;

/// The largest size, at which every index that upstream keeps in 32 bits still fits.
pub const MAX_SIZE: usize = 2_000_000_000;

/// The default size of most kernels.
pub const MILLION: usize = 1_000_000;

/// A kernel before its size is chosen.
#[derive(Clone, Copy)]
pub struct Entry {
    /// With its group, as in `Apps_MASS3DPA`.
    pub name: &'static str,
    pub default_size: usize,
    pub default_reps: usize,
    /// Of its checksum, and relative.
    pub tolerance: f64,
    pub needs_mpi: bool,
    /// The kernel nearest to a target size. It allocates no data.
    pub sized: fn(usize) -> Box<dyn Kernel>,
}

impl Entry {
    pub const fn new(
        name: &'static str,
        default_size: usize,
        default_reps: usize,
        sized: fn(usize) -> Box<dyn Kernel>,
    ) -> Self {
        Self { name, default_size, default_reps, tolerance: 1e-10, needs_mpi: false, sized }
    }

    pub const fn with_tolerance(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }

    /// For upstream's tolerance of 0, which presumes its 80-bit sums.
    pub const fn exact(self) -> Self {
        self.with_tolerance(1e-15)
    }

    pub const fn with_mpi(self) -> Self {
        Self { needs_mpi: true, ..self }
    }

    pub fn is_available(&self) -> bool {
        cfg!(feature = "mpi") || !self.needs_mpi
    }

    /// Its group, and the rest of its name.
    pub fn parts(&self) -> (&'static str, &'static str) {
        self.name.split_once('_').unwrap_or(("", self.name))
    }
}

/// Upstream's nominal counts for one repetition. They describe its algorithm, which ours may not be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Counts {
    pub size: usize,
    pub flops: usize,
    pub bytes_moved: usize,
    pub bytes_allocated: usize,
}

impl Counts {
    /// For a kernel that moves each of its bytes once.
    pub fn streaming(size: usize, flops: usize, bytes: usize) -> Self {
        Self { size, flops, bytes_moved: bytes, bytes_allocated: bytes }
    }
}

/// The options that only some kernels heed.
pub struct Settings {
    pub bins: usize,
    /// How far the corners of the INTSC kernels' hexahedra move at random, as a share of their sides.
    pub warp: f64,
    pub buffers: HaloBuffers,
}

/// A kernel of one size. Its variants must be right for any real values in the arrays of `data`, and for any list
/// of different real zones.
pub trait Kernel: Sync {
    fn counts(&self) -> Counts;
    /// Upstream's inputs, and its outputs as they start.
    fn data(&self) -> Result<Data>;
    /// One repetition in plain loops: upstream's algorithm.
    fn plain(&self, data: &mut Data);
    fn rayon(&self, cpu: &Cpu, data: &mut Data, clock: &mut Clock) -> Result<()>;
    fn cuda(&self, gpu: &Cuda, data: &mut Data<Device>, clock: &mut Clock) -> Result<()>;
    fn checksum(&self, data: &Data) -> Checksum;

    /// For a kernel whose data depends on the repetitions.
    fn data_for(&self, _reps: usize) -> Result<Data> {
        self.data()
    }

    /// The most bytes that a variant may need.
    fn memory(&self, _reps: usize) -> usize {
        self.counts().bytes_allocated / 2 * 3
    }

    /// How many of the last real arrays hold no result, and may differ between variants.
    #[cfg_attr(not(test), allow(dead_code))]
    fn workspaces(&self) -> usize {
        0
    }

    /// Makes it so many independent problems, and returns whether it can be that.
    fn set_batch(&mut self, _batch: usize) -> bool {
        false
    }

    /// Returns whether that makes it another problem than upstream's usual one.
    fn configure(&mut self, _settings: &Settings) -> bool {
        false
    }
}

/// What a variant on the library is given.
pub struct Run<'a, E: Executor> {
    pub exec: &'a E,
    pub data: &'a mut Data<E::Memory>,
    pub clock: &'a mut Clock,
}

/// Defines `rayon` and `cuda` by the kernel's own method `portable`, which takes any executor.
macro_rules! portable {
    () => {
        fn rayon(&self, cpu: &Cpu, data: &mut Data, clock: &mut Clock) -> Result<()> {
            self.portable(Run { exec: cpu, data, clock })
        }
        fn cuda(&self, gpu: &Cuda, data: &mut Data<Device>, clock: &mut Clock) -> Result<()> {
            self.portable(Run { exec: gpu, data, clock })
        }
    };
}
pub(crate) use portable;

/// Runs and times the repetitions, once a variant has set itself up on every rank.
pub struct Clock {
    reps: usize,
    seconds: f64,
}

impl Clock {
    pub fn repeat(
        &mut self,
        exec: &impl Executor,
        mut rep: impl FnMut() -> Result<()>,
    ) -> Result<()> {
        let wait_for_all = || exec.synchronize().map(|()| ranks::first_of(false));
        wait_for_all()?;
        let start = Instant::now();
        (0..self.reps).try_for_each(|_| rep())?;
        wait_for_all()?;
        self.seconds = start.elapsed().as_secs_f64();
        Ok(())
    }
}

pub enum Variant {
    BaseSeq,
    Rayon(Cpu),
    Cuda(Cuda),
}

impl Variant {
    pub const NAMES: [&str; 3] = ["Base_Seq", "Rayon", "CUDA"];

    pub fn name(&self) -> &'static str {
        Self::NAMES[match self {
            Self::BaseSeq => 0,
            Self::Rayon(_) => 1,
            Self::Cuda(_) => 2,
        }]
    }

    /// Leaves the results in `data`, and returns the seconds of one repetition.
    pub fn run(&self, kernel: &dyn Kernel, data: &mut Data, reps: usize) -> Result<f64> {
        let mut clock = Clock { reps, seconds: f64::NAN };
        match self {
            Self::BaseSeq => clock.repeat(&Cpu::new(), || {
                kernel.plain(std::hint::black_box(data));
                Ok(())
            })?,
            Self::Rayon(cpu) => kernel.rayon(cpu, data, &mut clock)?,
            Self::Cuda(gpu) => {
                // A first run on another copy compiles the kernels.
                kernel.cuda(gpu, &mut data.upload(gpu)?, &mut Clock { reps: 1, ..clock })?;
                let mut copy = data.upload(gpu)?;
                kernel.cuda(gpu, &mut copy, &mut clock)?;
                data.download(&copy)?;
            }
        }
        Ok(clock.seconds / reps as f64)
    }
}
