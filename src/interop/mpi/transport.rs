//! Moving packed messages, by sends and receives or through a window.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use mpi::datatype::{DynBuffer, DynBufferMut};
use mpi::request::{Request, scope};
use mpi::traits::{Communicator, Destination, Equivalence, Source};

use super::link::{Link, end_job};
use super::window::Window;
use crate::error::{Result, error};

/// A `Transport` says how a [`HaloExchange`](crate::HaloExchange) moves its messages. Either way a rank waits only for its
/// neighbours. That type has an example.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Transport {
    /// The ranks use non-blocking sends and receives.
    #[default]
    TwoSided,
    /// Each rank puts its messages into its neighbours' windows. With Debian's settings for Open MPI 4, ranks that
    /// are joined by TCP need `mpirun --mca osc pt2pt` for this.
    OneSided,
}

/// For each neighbour, the bytes of the outgoing buffer that go to it, and those of the incoming one that come from it.
pub(super) type Neighbours = BTreeMap<i32, [Range<usize>; 2]>;

/// Which way the messages go.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Direction {
    ToGhosts,
    ToOwners,
}

impl Direction {
    /// The buffer that is sent, and the one that is filled.
    pub(super) fn sides(self) -> [usize; 2] {
        [self as usize, 1 - self as usize]
    }
}

/// A message's tag is its direction, plus this if its sender has failed.
const FAILED: i32 = 2;

pub(super) struct Channel {
    /// A message goes each way even if it is empty, since that tells a neighbour which has left that this rank waits for it.
    neighbours: Neighbours,
    link: Arc<Link>,
}

impl Channel {
    /// Collective. The messages must match those of the other ranks, and `targets` say where they start in the neighbours' buffers.
    pub(super) fn new(
        world: &impl Communicator,
        transport: Transport,
        neighbours: Neighbours,
        targets: Vec<[usize; 2]>,
    ) -> Result<Self> {
        let world = world.duplicate();
        let window = (transport == Transport::OneSided)
            .then(|| Window::new(&world, &neighbours, targets))
            .transpose()?;
        Ok(Self { neighbours, link: Link::open(world, window) })
    }

    /// Tells the neighbours whether this rank `has_failed`, and calls `work` while the messages travel. That must not unwind.
    /// It fails if a rank that sends values here has failed.
    ///
    /// # Safety
    /// The outgoing and the incoming buffer must have the messages' bytes, and nothing else may be using them. MPI must be
    /// able to reach them, and with a window the host too.
    pub(super) unsafe fn transfer(
        &self,
        buffers: [*mut u8; 2],
        direction: Direction,
        has_failed: bool,
        work: impl FnOnce(),
    ) -> Result<()> {
        let ((world, window), byte) = (&*self.link.handles, u8::equivalent_datatype());
        let part = |side: usize, bytes: &[Range<usize>; 2]| {
            let len = if window.is_some() { 0 } else { bytes[side].len() };
            (buffers[side].wrapping_add(bytes[side].start), len as i32)
        };
        let parts = |side: usize| self.neighbours.values().map(move |bytes| part(side, bytes));
        let ([from, to], mut work) = (direction.sides(), Some(work));
        // SAFETY: the buffers have the messages' bytes, and no two messages overlap. Only MPI reads and writes them.
        let (outgoing, mut incoming): (Vec<_>, Vec<_>) = unsafe {
            (
                parts(from).map(|(start, len)| DynBuffer::from_raw(start, len, byte)).collect(),
                parts(to).map(|(start, len)| DynBufferMut::from_raw(start, len, byte)).collect(),
            )
        };
        let tags = scope(|scope| {
            let processes = || self.neighbours.keys().map(|&rank| world.process_at_rank(rank));
            let receives = processes()
                .zip(&mut incoming)
                .map(|(from, part)| from.immediate_receive_into(scope, part));
            let (receives, tag) =
                (Vec::from_iter(receives), direction as i32 + FAILED * i32::from(has_failed));
            let sends = processes()
                .zip(&outgoing)
                .map(|(to, part)| to.immediate_send_with_tag(scope, part, tag));
            let sends = Vec::from_iter(sends);
            // A send may not end until its receiver has looked for it. Without this look, a neighbour that is ahead
            // would wait for this rank's work as well as its own.
            let receives = Vec::from_iter(receives.into_iter().map(Request::test));
            work.take_if(|_| window.is_none()).into_iter().for_each(|work| work());
            let arrivals = receives.into_iter().map(|tested| tested.unwrap_or_else(Request::wait));
            let tags = Vec::from_iter(arrivals.map(|status| status.tag()));
            sends.into_iter().for_each(|request| request.wait_without_status());
            tags
        });
        let all = || self.neighbours.iter().zip(&tags);
        if let Some(((rank, _), _)) = all().find(|&(_, tag)| tag % FAILED != direction as i32) {
            // The ranks can no longer agree on what they wait for.
            end_job(&format!("and rank {rank} exchange in opposite directions"), 1);
        }
        if let Some((window, work)) = window.as_ref().zip(work) {
            // SAFETY: the buffers have the messages' bytes and are not otherwise in use, and with a window the host can reach them.
            unsafe { window.transfer(&self.neighbours, buffers, direction, work) };
        }
        match all().find(|&((_, bytes), &tag)| !bytes[to].is_empty() && tag >= FAILED) {
            Some(((rank, _), _)) => {
                Err(error!(Mpi, "halo exchange: the call failed on rank {rank}"))
            }
            None => Ok(()),
        }
    }

    /// Takes part in a transfer with no buffers, and tells the neighbours that this rank has failed.
    pub(super) fn transfer_failure(&self, direction: Direction) {
        let mut buffers = [0, 1].map(|side| vec![0; bytes_of(&self.neighbours, side)]);
        let buffers = buffers.each_mut().map(|buffer| buffer.as_mut_ptr());
        // SAFETY: they are this function's own, and as long as the real ones.
        let _ = unsafe { self.transfer(buffers, direction, true, || ()) };
    }

    /// Passes on the outcome of a call, and keeps it in case this rank then leaves.
    pub(super) fn noted(&self, outcome: Result<()>) -> Result<()> {
        self.link.note(outcome.as_ref().err());
        outcome
    }
}

/// Open MPI and MPICH answer this with a function that the standard does not have, so it is looked up by name.
pub(super) fn knows_cuda() -> bool {
    #[cfg(all(unix, feature = "cuda"))]
    // SAFETY: that is its type wherever it exists, and MPI has been started.
    unsafe {
        let program = libloading::os::unix::Library::this();
        let query = program.get::<extern "C" fn() -> std::ffi::c_int>("MPIX_Query_cuda_support");
        query.is_ok_and(|query| query() == 1)
    }
    #[cfg(not(all(unix, feature = "cuda")))]
    false
}

/// The length of the outgoing or the incoming buffer.
pub(super) fn bytes_of(neighbours: &Neighbours, side: usize) -> usize {
    neighbours.values().map(|bytes| bytes[side].len()).sum()
}

impl Drop for Channel {
    fn drop(&mut self) {
        self.link.close();
    }
}
