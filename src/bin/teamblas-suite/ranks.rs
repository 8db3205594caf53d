//! The processes of a run: those of `mpirun` with the `mpi` feature, and otherwise this one alone.

/// This process's place among some, and how many they are.
#[derive(Clone, Copy)]
pub struct Place {
    pub rank: usize,
    pub count: usize,
}

const ALONE: Place = Place { rank: 0, count: 1 };

pub use implementation::*;

pub fn is_first() -> bool {
    world().rank == 0
}

/// Prints a remark once for all ranks.
pub fn note(text: impl std::fmt::Display) {
    if is_first() {
        eprintln!("{text}");
    }
}

#[cfg(feature = "mpi")]
mod implementation {
    use std::sync::OnceLock;

    use mpi::collective::SystemOperation;
    use mpi::topology::SimpleCommunicator;
    use mpi::traits::{Communicator, CommunicatorCollectives};

    use super::{ALONE, Place};

    /// Among all ranks, and among those of this host. Most tests never start MPI.
    static PLACES: OnceLock<[Place; 2]> = OnceLock::new();

    /// MPI ends when the result is dropped.
    pub fn start() -> impl Sized {
        let universe = mpi::initialize_with_threading(mpi::Threading::Funneled);
        join();
        universe
    }

    /// For a process in which MPI has started.
    pub fn join() {
        let place = |ranks: SimpleCommunicator| Place {
            rank: ranks.rank() as usize,
            count: ranks.size() as usize,
        };
        PLACES.get_or_init(|| {
            [SimpleCommunicator::world(), SimpleCommunicator::world().split_shared(0)].map(place)
        });
    }

    pub fn world() -> Place {
        PLACES.get().map_or(ALONE, |places| places[0])
    }

    pub fn host() -> Place {
        PLACES.get().map_or(ALONE, |places| places[1])
    }

    /// The lowest rank that passes true. It waits for all.
    pub fn first_of(own: bool) -> Option<usize> {
        let own = if own { world().rank } else { usize::MAX >> 1 };
        let mut first = own;
        if world().count > 1 {
            SimpleCommunicator::world().all_reduce_into(&own, &mut first, SystemOperation::min());
        }
        (first < world().count).then_some(first)
    }

    /// Ends the other ranks, which would wait for this one.
    pub fn abandon(status: u8) {
        if world().count > 1 {
            SimpleCommunicator::world().abort(status.into())
        }
    }
}

#[cfg(not(feature = "mpi"))]
mod implementation {
    use super::{ALONE, Place};

    pub fn start() -> impl Sized {
        ALONE
    }

    pub fn world() -> Place {
        ALONE
    }

    pub fn host() -> Place {
        ALONE
    }

    pub fn first_of(own: bool) -> Option<usize> {
        own.then_some(0)
    }

    pub fn abandon(_: u8) {}
}
