//! The one-sided transport, through a window that the neighbours put their messages into.

use std::ffi::CStr;
use std::mem::{ManuallyDrop, MaybeUninit};

use mpi::ffi;
use mpi::raw::AsRaw;
use mpi::topology::{SimpleCommunicator, UserGroup};
use mpi::traits::{Communicator, Group};

use super::agree::agree;
use super::transport::{Direction, Neighbours, bytes_of};
use crate::error::{Result, ensure};

pub(super) struct Window {
    handle: ffi::MPI_Win,
    /// Laid out as the buffer that a transfer fills.
    start: *mut u8,
    /// The ranks that have a message in each buffer.
    groups: [UserGroup; 2],
    /// For each neighbour, where this rank's message is in each of its buffers.
    targets: Vec<[usize; 2]>,
}

impl Window {
    /// It is collective, and fails on every rank if it fails on any.
    pub(super) fn new(
        world: &SimpleCommunicator,
        neighbours: &Neighbours,
        targets: Vec<[usize; 2]>,
    ) -> Result<Self> {
        let group = |side: usize| {
            let ranks = neighbours.iter().filter(|(_, bytes)| !bytes[side].is_empty());
            world.group().include(&Vec::from_iter(ranks.map(|(&rank, _)| rank)))
        };
        let bytes = bytes_of(neighbours, 0).max(bytes_of(neighbours, 1)).max(1);
        // Freeing is collective, so a window that only some ranks got is left to `MPI_Finalize`.
        let own = allocate(world, bytes).map(|(handle, start)| {
            ManuallyDrop::new(Self { handle, start, groups: [0, 1].map(group), targets })
        });
        agree(world, own).map(ManuallyDrop::into_inner)
    }

    /// It calls `work` once its own messages have left. That must not unwind.
    ///
    /// # Safety
    /// The outgoing and the incoming buffer must be on the host and have the messages' bytes, and nothing else may be using them.
    pub(super) unsafe fn transfer(
        &self,
        neighbours: &Neighbours,
        buffers: [*mut u8; 2],
        direction: Direction,
        work: impl FnOnce(),
    ) {
        let [from, to] = direction.sides();
        // SAFETY: the ranks agreed on each message's place and length. Others can only put between `post` and
        // `wait`, and by then have filled the window. An error on a window ends the job.
        unsafe {
            ffi::MPI_Win_post(self.groups[to].as_raw(), 0, self.handle);
            ffi::MPI_Win_start(self.groups[from].as_raw(), 0, self.handle);
            for ((&rank, bytes), targets) in neighbours.iter().zip(&self.targets) {
                let (start, len) =
                    (buffers[from].add(bytes[from].start).cast(), bytes[from].len() as i32);
                if len > 0 {
                    let byte = ffi::RSMPI_UINT8_T;
                    ffi::MPI_Put(start, len, byte, rank, targets[to] as _, len, byte, self.handle);
                }
            }
            ffi::MPI_Win_complete(self.handle);
            work();
            ffi::MPI_Win_wait(self.handle);
            self.start.copy_to_nonoverlapping(buffers[to], bytes_of(neighbours, to));
        }
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        // SAFETY: no epoch is open, and it is not used again.
        unsafe { ffi::MPI_Win_free(&mut self.handle) };
    }
}

/// Returns a new window and its memory. Any later error on `world` ends the job.
fn allocate(world: &SimpleCommunicator, bytes: usize) -> Result<(ffi::MPI_Win, *mut u8)> {
    let (mut handle, mut start) = (MaybeUninit::uninit(), std::ptr::null_mut::<u8>());
    // SAFETY: the communicator is live, and both outputs point to values of the types that MPI writes.
    let code = unsafe {
        let (world, info, base) = (world.as_raw(), ffi::RSMPI_INFO_NULL, (&raw mut start).cast());
        ffi::MPI_Comm_set_errhandler(world, ffi::RSMPI_ERRORS_RETURN);
        let code = ffi::MPI_Win_allocate(bytes as _, 1, info, world, base, handle.as_mut_ptr());
        ffi::MPI_Comm_set_errhandler(world, ffi::RSMPI_ERRORS_ARE_FATAL);
        code
    };
    ensure!(
        code == ffi::MPI_SUCCESS as i32,
        Mpi,
        "MPI could not allocate a window of {bytes} bytes ({}); use `Transport::TwoSided`, or for Open MPI 4 over \
         TCP pass `--mca osc pt2pt` to mpirun, which Debian's openmpi-mca-params.conf turns off",
        describe(code)
    );
    // SAFETY: the call succeeded, and so wrote the handle.
    Ok((unsafe { handle.assume_init() }, start))
}

fn describe(code: i32) -> String {
    let (mut text, mut len) = ([0_u8; ffi::MPI_MAX_ERROR_STRING as usize], 0);
    // SAFETY: the buffer has the length that MPI asks for.
    unsafe { ffi::MPI_Error_string(code, text.as_mut_ptr().cast(), &mut len) };
    CStr::from_bytes_until_nul(&text).unwrap_or_default().to_string_lossy().into()
}
