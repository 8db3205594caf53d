//! Starting on MPI ranks, the few collective operations that a solver needs, and ending without a hang.

use std::cell::Cell;
use std::fmt::{self, Display};
use std::mem::ManuallyDrop;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Error, Result};
use clap::Parser;
use mpi::Threading;
use mpi::collective::SystemOperation;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives};
use teamblas::Cpu;

use crate::backend::{Backend, Gpu};

/// Runs a program on every rank, with its options. An error is printed once, and ends the job.
pub fn main<O: Parser>(program: impl FnOnce(&Ranks, &O) -> Result<()>) -> ExitCode {
    let (universe, _) =
        mpi::initialize_with_threading(Threading::Funneled).expect("MPI starts once");
    // Ending MPI waits for the other ranks, so a panic must skip it. `mpirun` then ends the job.
    let universe = ManuallyDrop::new(universe);
    let ranks = Ranks::new(universe.world());
    let status = match O::try_parse() {
        Ok(options) => program(&ranks, &options)
            .map_or_else(|error| ranks.fail(&error), |()| ExitCode::SUCCESS),
        Err(error) => {
            let _ = ranks.is_first().then(|| error.print());
            ExitCode::from(error.exit_code() as u8)
        }
    };
    drop(ManuallyDrop::into_inner(universe));
    status
}

pub struct Ranks {
    pub world: SimpleCommunicator,
    pub reduction_seconds: Cell<f64>,
}

/// An error that every rank is returning. The lowest rank that met one has its message.
#[derive(Debug)]
pub struct Agreed(pub Option<Error>);

impl Display for Agreed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|error| write!(f, "{error:#}"))
    }
}

impl Ranks {
    pub fn new(world: SimpleCommunicator) -> Self {
        Self { world, reduction_seconds: Cell::new(0.0) }
    }

    /// The ranks of one host take its devices in turn. It is `None` if the CPU is to be used.
    pub fn gpu(&self, backend: Backend) -> Result<Option<Gpu>> {
        let gpu = self.agree(backend.gpu_for(self.world.split_shared(0).rank() as usize))?;
        let [any_lacks_one] = self.most([gpu.is_none().into()]);
        Ok(gpu.filter(|_| any_lacks_one == 0.0))
    }

    /// With this rank's share of its host's cores.
    pub fn cpu(&self) -> Result<Cpu> {
        let sharing = self.world.split_shared(0).size() as usize;
        let threads = (std::thread::available_parallelism()?.get() / sharing).max(1);
        Ok(Cpu::new().with_pool(rayon::ThreadPoolBuilder::new().num_threads(threads).build()?))
    }

    pub fn is_first(&self) -> bool {
        self.world.rank() == 0
    }

    pub fn say(&self, line: impl Display) {
        if self.is_first() {
            println!("{line}");
        }
    }

    pub fn sum<const N: usize>(&self, own: [f64; N]) -> [f64; N] {
        let (start, mut all) = (Instant::now(), own);
        self.world.all_reduce_into(&own[..], &mut all[..], SystemOperation::sum());
        self.reduction_seconds.update(|seconds| seconds + start.elapsed().as_secs_f64());
        all
    }

    pub fn most<const N: usize>(&self, own: [f64; N]) -> [f64; N] {
        let mut all = own;
        self.world.all_reduce_into(&own[..], &mut all[..], SystemOperation::max());
        all
    }

    /// Fails on every rank if it failed on any.
    pub fn agree<T>(&self, outcome: Result<T>) -> Result<T> {
        let (rank, mut first) = (self.world.rank(), 0);
        self.world.all_reduce_into(
            &if outcome.is_ok() { i32::MAX } else { rank },
            &mut first,
            SystemOperation::min(),
        );
        if first == i32::MAX {
            outcome
        } else {
            Err(Error::msg(Agreed(outcome.err().filter(|_| rank == first))))
        }
    }

    /// Prints the error once. One that the other ranks do not know of has to abort them.
    fn fail(&self, error: &Error) -> ExitCode {
        match error.downcast_ref() {
            Some(Agreed(own)) => own.iter().for_each(|error| eprintln!("error: {error:#}")),
            None => {
                eprintln!("error on rank {}: {error:#}", self.world.rank());
                self.world.abort(1)
            }
        }
        ExitCode::FAILURE
    }
}
