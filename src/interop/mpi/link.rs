//! The MPI handles of an exchange, and how they are given up without leaving other ranks to wait for ever.
//!
//! A rank that returns early drops its exchanges and then waits in `MPI_Finalize`, while its neighbours wait for
//! its messages. To notice that, a rank that drops an exchange enters a non-blocking barrier, and watches until all
//! ranks have entered it. Each transfer sends a message to every neighbour, so a message that nothing receives
//! shows that its sender is stuck. The rank that sees one ends the job.

use std::mem::ManuallyDrop;
use std::sync::{Arc, Mutex, MutexGuard, Once, PoisonError};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use mpi::attribute::CommAttribute;
use mpi::environment::is_finalized;
use mpi::request::Request;
use mpi::topology::{AnyCommunicator, CommunicatorRelation, SimpleCommunicator};
use mpi::traits::{Communicator, CommunicatorCollectives, Source};

use super::window::Window;
use crate::Error;

/// How long the other ranks get to drop an exchange too, once there is a sign that they will not.
const PATIENCE: Duration = Duration::from_secs(5);
const POLL: Duration = Duration::from_micros(100);

/// The links that some rank may still be using, from the oldest.
static LINKS: Mutex<Vec<Arc<Link>>> = Mutex::new(Vec::new());

pub(super) struct Link {
    /// A communicator that no other messages use, and the window if there is one.
    pub(super) handles: ManuallyDrop<(SimpleCommunicator, Option<Window>)>,
    owner: ThreadId,
    stage: Mutex<Stage>,
    /// Why the latest call on the exchange failed, if it did.
    failure: Mutex<Option<Error>>,
}

enum Stage {
    InUse,
    /// This rank has dropped the exchange, and is in the barrier.
    Leaving(Request<'static, ()>),
    /// Every rank has dropped it.
    Unused,
}

// SAFETY: MPI's handles belong to the process, and a link is only touched by threads that are calling MPI anyway.
unsafe impl Send for Link {}
// SAFETY: MPI's handles belong to the process. Only the owning thread reaches the window's memory, and the request is behind a lock.
unsafe impl Sync for Link {}

impl Link {
    pub(super) fn open(world: SimpleCommunicator, window: Option<Window>) -> Arc<Self> {
        static HOOKED: Once = Once::new();
        HOOKED.call_once(|| SimpleCommunicator::self_comm().set_attr(AtFinalize));
        let link = Arc::new(Self {
            handles: ManuallyDrop::new((world, window)),
            owner: thread::current().id(),
            stage: Mutex::new(Stage::InUse),
            failure: Mutex::new(None),
        });
        let mut links = lock(&LINKS);
        links.retain(|old| old.has_window() || !old.is_unused());
        links.push(link.clone());
        link
    }

    /// Keeps the outcome of the latest call on the exchange.
    pub(super) fn note(&self, failure: Option<&Error>) {
        *lock(&self.failure) = failure.cloned();
    }

    /// Gives the link up. Freeing a window waits for all ranks, so that wait is watched here. Any other is put off
    /// until `MPI_Finalize`, which lets the program report its error or abort first.
    pub(super) fn close(self: &Arc<Self>) {
        if is_finalized() {
            return;
        }
        self.leave();
        if self.has_window() && !thread::panicking() {
            // Other threads and other groups of ranks may rightly be in a transfer during this wait.
            let mut watched = lock(&LINKS).clone();
            watched.retain(|other| {
                other.owner == self.owner
                    && other.world().compare(self.world()) != CommunicatorRelation::Unequal
            });
            self.wait(&watched);
            lock(&LINKS).retain(|other| !Arc::ptr_eq(other, self));
        }
    }

    fn world(&self) -> &SimpleCommunicator {
        &self.handles.0
    }

    fn has_window(&self) -> bool {
        self.handles.1.is_some()
    }

    fn leave(&self) {
        let mut stage = lock(&self.stage);
        if let Stage::InUse = *stage {
            *stage = Stage::Leaving(self.world().immediate_barrier());
        }
    }

    fn is_unused(&self) -> bool {
        let mut stage = lock(&self.stage);
        *stage = match std::mem::replace(&mut *stage, Stage::Unused) {
            Stage::Leaving(barrier) => {
                barrier.test().map_or_else(Stage::Leaving, |_| Stage::Unused)
            }
            other => other,
        };
        matches!(*stage, Stage::Unused)
    }

    /// Returns once every rank has dropped the exchange. Slow ranks may take any time, unless a link in `watched`
    /// shows that they are stuck.
    fn wait(&self, watched: &[Arc<Self>]) {
        let mut first_sign = None;
        while !self.is_unused() {
            if let Some(trouble) = watched.iter().find_map(|link| link.trouble())
                && first_sign.get_or_insert_with(Instant::now).elapsed() > PATIENCE
            {
                end_job(&trouble, 1);
            }
            thread::sleep(POLL);
        }
    }

    fn trouble(&self) -> Option<String> {
        if self.is_unused() {
            return None;
        }
        if let (Stage::Leaving(_), Some(error)) = (&*lock(&self.stage), &*lock(&self.failure)) {
            return Some(format!("has left after an error, and other ranks have not ({error})"));
        }
        let waiting = self.world().any_process().immediate_probe()?.source_rank();
        Some(format!("has left early, while rank {waiting} waits for it in an exchange"))
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        if !is_finalized() {
            // SAFETY: they are not used again.
            unsafe { ManuallyDrop::drop(&mut self.handles) }
        }
    }
}

/// An attribute of `MPI_COMM_SELF`, which `MPI_Finalize` drops before it does anything else.
#[derive(Clone)]
struct AtFinalize;

impl CommAttribute for AtFinalize {}

impl Drop for AtFinalize {
    fn drop(&mut self) {
        if thread::panicking() && SimpleCommunicator::world().size() > 1 {
            end_job("has panicked", 101);
        }
        let mut links = std::mem::take(&mut *lock(&LINKS));
        links.iter().for_each(|link| link.leave());
        while let Some(newest) = links.last() {
            newest.wait(&links);
            links.pop();
        }
    }
}

pub(super) fn end_job(cause: &str, status: i32) -> ! {
    let world = SimpleCommunicator::world();
    // It is written in one piece, so that mpirun's own messages cannot land within it.
    let line = format!("teamblas: ending the MPI job, since rank {} {cause}\n", world.rank());
    eprint!("{line}");
    world.abort(status)
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
