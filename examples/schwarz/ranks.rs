//! The few collective operations that the solver needs, and ending without a hang.

use std::cell::Cell;
use std::fmt::{self, Display};
use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Error, Result};
use mpi::collective::SystemOperation;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives};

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
    pub fn fail(&self, error: &Error) -> ExitCode {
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
