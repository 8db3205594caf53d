//! Moving packed messages, by sends and receives or through a window.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use mpi::request::{WaitGuard, scope};
use mpi::traits::{Communicator, Destination, Source};

use super::link::Link;
use super::pattern::Message;
use super::window::Window;
use crate::error::Result;

/// How a [`HaloExchange`](crate::HaloExchange) moves its messages. Either way a rank waits only for its neighbours.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Transport {
    /// Non-blocking sends and receives.
    #[default]
    TwoSided,
    /// Each rank puts its messages into its neighbours' windows. With Debian's settings for Open MPI 4, ranks that
    /// are joined by TCP need `mpirun --mca osc pt2pt` for this.
    OneSided,
}

pub(super) struct Channel {
    /// The outgoing and the incoming ones, in the order of their bytes, which is that of their ranks.
    pub(super) messages: [Vec<Message>; 2],
    /// For each neighbour, the bytes that are sent to it and those that are received from it. A message goes each
    /// way even if it is empty, since that tells a neighbour which has left that this rank waits for it.
    neighbours: BTreeMap<i32, [Range<usize>; 2]>,
    link: Arc<Link>,
}

impl Channel {
    /// Collective. The messages must match those of the other ranks.
    pub(super) fn new(
        world: &impl Communicator,
        transport: Transport,
        messages: [Vec<Message>; 2],
        targets: Vec<usize>,
    ) -> Result<Self> {
        let world = world.duplicate();
        let window = (transport == Transport::OneSided)
            .then(|| Window::new(&world, &messages, targets))
            .transpose()?;
        let mut neighbours = BTreeMap::<_, [Range<usize>; 2]>::new();
        for (side, messages) in messages.iter().enumerate() {
            for Message { rank, bytes } in messages {
                neighbours.entry(*rank).or_default()[side] =
                    if window.is_some() { 0..0 } else { bytes.clone() };
            }
        }
        Ok(Self { messages, neighbours, link: Link::open(world, window) })
    }

    /// The buffers must be those that the messages lie in.
    pub(super) fn transfer(&self, outgoing: &[u8], incoming: &mut [u8]) {
        let ((world, window), mut rest) = (&*self.link.handles, &mut *incoming);
        scope(|scope| {
            let receives = self.neighbours.iter().map(|(&rank, [_, bytes])| {
                let part =
                    rest.split_off_mut(..bytes.len()).expect("the buffer holds the messages");
                WaitGuard::from(world.process_at_rank(rank).immediate_receive_into(scope, part))
            });
            let sends = self.neighbours.iter().map(|(&rank, [bytes, _])| {
                let part = &outgoing[bytes.clone()];
                WaitGuard::from(world.process_at_rank(rank).immediate_send(scope, part))
            });
            drop(Vec::from_iter(receives.chain(sends)));
        });
        if let Some(window) = window {
            window.transfer(&self.messages[0], outgoing, incoming);
        }
    }

    /// Takes part in a transfer with no buffers, and tells the neighbours that this rank has failed.
    pub(super) fn transfer_failure(&self) {
        let [outgoing, incoming] =
            self.messages.each_ref().map(|side| side.last().map_or(0, |last| last.bytes.end));
        let mut outgoing = vec![0; outgoing];
        self.mark(&mut outgoing, true);
        self.transfer(&outgoing, &mut vec![0; incoming]);
    }

    /// Says in each outgoing message whether this rank has failed.
    pub(super) fn mark(&self, outgoing: &mut [u8], has_failed: bool) {
        self.messages[0].iter().for_each(|sent| outgoing[sent.bytes.start] = has_failed.into());
    }

    /// The lowest rank whose message says that it has failed.
    pub(super) fn failed_sender(&self, incoming: &[u8]) -> Option<i32> {
        let failed = self.messages[1].iter().find(|received| incoming[received.bytes.start] != 0);
        failed.map(|message| message.rank)
    }

    /// Passes on the outcome of a call, and keeps it in case this rank then leaves.
    pub(super) fn noted(&self, outcome: Result<()>) -> Result<()> {
        self.link.note(outcome.as_ref().err());
        outcome
    }
}

impl Drop for Channel {
    fn drop(&mut self) {
        self.link.close();
    }
}
