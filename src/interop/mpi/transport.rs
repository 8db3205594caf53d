//! Moving packed messages, by sends and receives or through a window.

use std::mem::{ManuallyDrop, MaybeUninit};

use mpi::ffi;
use mpi::raw::AsRaw;
use mpi::request::{WaitGuard, scope};
use mpi::topology::{SimpleCommunicator, UserGroup};
use mpi::traits::{Communicator, Destination, Group, Source};

use super::pattern::Message;

/// How a [`HaloExchange`](crate::HaloExchange) moves its messages. Either way a rank waits only for its neighbours.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Transport {
    /// Non-blocking sends and receives.
    #[default]
    TwoSided,
    /// Each rank puts its messages into its neighbours' windows.
    OneSided,
}

pub(super) struct Channel {
    /// The outgoing and the incoming ones, in the order of their bytes.
    pub(super) messages: [Vec<Message>; 2],
    /// A communicator that no other messages use, and the window if there is one.
    handles: ManuallyDrop<(SimpleCommunicator, Option<Window>)>,
}

struct Window {
    handle: ffi::MPI_Win,
    /// Laid out as the incoming buffer.
    start: *mut u8,
    /// The ranks that are put to, and those that put here.
    groups: [UserGroup; 2],
    /// Where each outgoing message goes in its receiver's window.
    targets: Vec<usize>,
}

impl Channel {
    /// Collective. The messages must match those of the other ranks.
    pub(super) fn new(
        world: &impl Communicator,
        transport: Transport,
        messages: [Vec<Message>; 2],
        targets: Vec<usize>,
    ) -> Self {
        let world = world.duplicate();
        let window =
            (transport == Transport::OneSided).then(|| Window::new(&world, &messages, targets));
        Self { messages, handles: ManuallyDrop::new((world, window)) }
    }

    /// The buffers must be those that the messages lie in.
    pub(super) fn transfer(&self, outgoing: &[u8], mut incoming: &mut [u8]) {
        let ((world, window), [sent, received]) = (&*self.handles, &self.messages);
        if let Some(window) = window {
            return window.transfer(sent, outgoing, incoming);
        }
        scope(|scope| {
            let receive = |Message { rank, bytes }: &Message| {
                let part =
                    incoming.split_off_mut(..bytes.len()).expect("the messages fill the buffer");
                WaitGuard::from(world.process_at_rank(*rank).immediate_receive_into(scope, part))
            };
            let send = |Message { rank, bytes }: &Message| {
                WaitGuard::from(
                    world.process_at_rank(*rank).immediate_send(scope, &outgoing[bytes.clone()]),
                )
            };
            drop(Vec::from_iter(received.iter().map(receive).chain(sent.iter().map(send))));
        });
    }
}

impl Drop for Channel {
    /// Freeing is collective. A rank that panics would wait for the others for ever, instead of ending the job.
    fn drop(&mut self) {
        if !std::thread::panicking() && !mpi::environment::is_finalized() {
            // SAFETY: they are not used again.
            unsafe { ManuallyDrop::drop(&mut self.handles) }
        }
    }
}

impl Window {
    fn new(world: &SimpleCommunicator, messages: &[Vec<Message>; 2], targets: Vec<usize>) -> Self {
        let group = |side: &Vec<Message>| {
            world.group().include(&Vec::from_iter(side.iter().map(|message| message.rank)))
        };
        let bytes = messages[1].last().map_or(0, |message| message.bytes.end).max(1);
        let (mut handle, mut start) = (MaybeUninit::uninit(), std::ptr::null_mut::<u8>());
        // SAFETY: MPI writes both outputs, or ends the job.
        let handle = unsafe {
            let (info, base) = (ffi::RSMPI_INFO_NULL, (&raw mut start).cast());
            let code = ffi::MPI_Win_allocate(
                bytes as _,
                1,
                info,
                world.as_raw(),
                base,
                handle.as_mut_ptr(),
            );
            assert_eq!(code, ffi::MPI_SUCCESS as i32, "MPI could not allocate a window");
            handle.assume_init()
        };
        Self { handle, start, groups: messages.each_ref().map(group), targets }
    }

    fn transfer(&self, sent: &[Message], outgoing: &[u8], incoming: &mut [u8]) {
        // SAFETY: the ranks agreed on each message's place and length. Others can only put between `post` and
        // `wait`, and by then have filled the window. An error on a window ends the job.
        unsafe {
            ffi::MPI_Win_post(self.groups[1].as_raw(), 0, self.handle);
            ffi::MPI_Win_start(self.groups[0].as_raw(), 0, self.handle);
            for (Message { rank, bytes }, &target) in sent.iter().zip(&self.targets) {
                let (from, len, byte) = (
                    outgoing[bytes.clone()].as_ptr().cast(),
                    bytes.len() as i32,
                    ffi::RSMPI_UINT8_T,
                );
                ffi::MPI_Put(from, len, byte, *rank, target as _, len, byte, self.handle);
            }
            ffi::MPI_Win_complete(self.handle);
            ffi::MPI_Win_wait(self.handle);
            self.start.copy_to_nonoverlapping(incoming.as_mut_ptr(), incoming.len());
        }
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        // SAFETY: no epoch is open, and it is not used again.
        unsafe { ffi::MPI_Win_free(&mut self.handle) };
    }
}
