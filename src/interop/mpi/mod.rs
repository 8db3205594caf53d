//! The halo exchange between MPI ranks.

mod agree;
mod directory;
mod link;
#[cfg(test)]
mod tests;
mod transport;
mod window;

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use mpi::traits::Communicator;

use self::agree::{agree, match_up};
pub use self::transport::Transport;
use self::transport::{Channel, Direction, Neighbours, knows_cuda};
use crate::argument::AnyView;
use crate::backend::Pass;
use crate::error::{Result, ensure};
use crate::{Element, Executor, HaloBuffers, HaloPacker, HaloPattern, Rank, Scalar, View, ViewMut};

/// A `HaloExchange` brings the ghost entries of a vector, or of several, up to date from the MPI ranks that own them, or
/// adds them to their owners. A *ghost* is a rank's copy of an entry that another rank owns.
///
/// One pass gathers what all neighbours need, and one pass scatters what they sent. On CUDA those are kernels
/// that by default reach pinned host memory, so any MPI will do. Making and dropping it are collective.
///
/// If one rank returns early while its neighbours go on to an exchange, or if a panic unwinds as far as
/// `MPI_Finalize`, that rank prints the cause and aborts the job, since the others would wait for it for ever.
///
/// ```no_run
/// use mpi::traits::Communicator;
/// use teamblas::{Array, Cpu, HaloExchange, HaloPattern, Transport};
///
/// let universe = mpi::initialize().expect("MPI starts once");
/// let (world, cpu) = (universe.world(), Cpu::new());
/// let (rank, size) = (world.rank(), world.size());
///
/// // A ring: entry 0 is this rank's own, and entry 1 a ghost of the rank before.
/// let mut pattern = HaloPattern::new(2);
/// pattern.send((rank + 1) % size, [0]).receive((rank + size - 1) % size, [1]);
/// let mut halo = HaloExchange::new(&cpu, &world, &pattern, Transport::TwoSided)?;
///
/// let mut u = Array::from_slice(&cpu, &[rank, -1], [2])?;
/// halo.exchange(u.view_mut())?;
/// assert_eq!(u.to_vec()?, [rank, (rank + size - 1) % size]);
/// # Ok::<(), teamblas::Error>(())
/// ```
pub struct HaloExchange<T: Element, E: Executor> {
    packer: HaloPacker<T, E>,
    channel: Channel,
    /// That of the last call to pack, and whether it succeeded.
    direction: Direction,
    is_packed: bool,
    has_arrived: bool,
}

impl<T: Element, E: Executor> HaloExchange<T, E> {
    /// Checks that the ranks' patterns agree, and allocates the messages. Every rank of `world` calls this with its own
    /// pattern, and with the same type and transport.
    ///
    /// # Errors
    /// It fails with [`Mpi`](crate::ErrorKind::Mpi) if any rank's pattern is one that [`HaloPacker::new`] refuses, names a
    /// rank that there is not, or expects another count than its neighbour sends. **Every rank** then gets the same message.
    /// The same goes for a window that MPI cannot allocate for [`Transport::OneSided`].
    pub fn new(
        exec: &E,
        world: &impl Communicator,
        pattern: &HaloPattern,
        transport: Transport,
    ) -> Result<Self> {
        Self::with_buffers(exec, world, pattern, transport, HaloBuffers::Host)
    }

    /// Makes an exchange as [`new`](Self::new) does, with a choice of where the messages lie. [`HaloBuffers::Device`] lets
    /// an MPI that knows CUDA send them from one GPU to another.
    ///
    /// # Errors
    /// It fails as `new` does. It also fails with [`Mpi`](crate::ErrorKind::Mpi) if messages on a GPU are to go by
    /// [`Transport::OneSided`], or by an MPI whose `MPIX_Query_cuda_support` does not say that it can reach them.
    pub fn with_buffers(
        exec: &E,
        world: &impl Communicator,
        pattern: &HaloPattern,
        transport: Transport,
        buffers: HaloBuffers,
    ) -> Result<Self> {
        ensure!(!world.test_inter(), Mpi, "halo exchange: expected an intra-communicator");
        let alone = || {
            let (is_on_host, ranks) =
                (buffers == HaloBuffers::Host || exec.host().is_some(), world.size());
            ensure!(
                is_on_host || transport == Transport::TwoSided,
                Argument,
                "expected `Transport::TwoSided` for messages on a GPU"
            );
            ensure!(
                is_on_host || knows_cuda(),
                Mpi,
                "this MPI does not say that it knows CUDA, so it cannot send messages that are on a GPU"
            );
            let (packer, mut neighbours) =
                (HaloPacker::new(exec, pattern, buffers)?, Neighbours::new());
            for (side, messages) in packer.messages.iter().enumerate() {
                for message in messages {
                    let (rank, values) = (message.rank, &message.values);
                    ensure!(
                        (0..ranks).contains(&rank),
                        OutOfBounds,
                        "expected a rank below {ranks}, found {rank}"
                    );
                    neighbours.entry(rank).or_default()[side] =
                        values.start * size_of::<T>()..values.end * size_of::<T>();
                }
            }
            Ok((packer, neighbours))
        };
        let (packer, neighbours) = agree(world, alone())?;
        let targets = agree(world, match_up::<T>(world, pattern, transport, &neighbours))?;
        let channel = Channel::new(world, transport, neighbours, targets)?;
        Ok(Self {
            packer,
            channel,
            direction: Direction::ToGhosts,
            is_packed: false,
            has_arrived: false,
        })
    }

    /// Sends the entries that the pattern lists, and overwrites those that it receives into. `fields` is one
    /// vector, or a batch with one for each field, in any layout.
    ///
    /// It waits for this rank's neighbours, which must call it too. On CUDA the last pass is only queued.
    ///
    /// # Errors
    /// It refuses the views that [`HaloPacker::pack`] does, and passes on a failure that CUDA reports. This rank then still
    /// answers its neighbours, and those that expected values from it fail with [`Mpi`](crate::ErrorKind::Mpi). A rank that
    /// fails writes nothing.
    pub fn exchange(&mut self, fields: ViewMut<'_, T, impl Rank, E::Memory>) -> Result<()> {
        let packed = self.pack(fields.view());
        self.finish(packed, fields)
    }

    fn finish(
        &mut self,
        packed: Result<()>,
        fields: ViewMut<'_, T, impl Rank, E::Memory>,
    ) -> Result<()> {
        let transferred = self.transfer();
        self.channel.noted(packed.and(transferred))?;
        self.unpack(fields)
    }

    /// Fills the outgoing messages, which is the first of the three parts of [`exchange`](Self::exchange). On CUDA, work
    /// that is queued after this runs while [`transfer`](Self::transfer) waits for the neighbours.
    /// [`transfer_while`](Self::transfer_while) has an example.
    ///
    /// # Errors
    /// It refuses the views that [`HaloPacker::pack`] does. Call `transfer` even then, since that tells the neighbours.
    pub fn pack(&mut self, fields: View<'_, T, impl Rank, E::Memory>) -> Result<()> {
        self.pack_for(Direction::ToGhosts, AnyView::reading(fields))
    }

    fn pack_for(&mut self, direction: Direction, fields: AnyView<E::Memory>) -> Result<()> {
        let pass = if direction == Direction::ToGhosts { Pass::Pack } else { Pass::PackGhosts };
        // SAFETY: the view is of this type, and those passes only read it.
        let outcome = unsafe { self.packer.run(fields, pass) };
        // Packing for the other way fills the buffer that the last messages arrived in.
        self.has_arrived &= direction == self.direction;
        (self.direction, self.is_packed) = (direction, outcome.is_ok());
        self.channel.noted(outcome)
    }

    /// Sends what was last packed, and waits for the neighbours' messages.
    ///
    /// # Errors
    /// It fails with [`Mpi`](crate::ErrorKind::Mpi) if this rank has nothing packed, or if one that it receives from has
    /// not. If CUDA reports a failure, the neighbours are told before that is returned.
    pub fn transfer(&mut self) -> Result<()> {
        self.transfer_while(|| Ok(()))
    }

    /// Sends and waits as [`transfer`](Self::transfer) does, and calls `work` while the messages travel. Give that closure
    /// the cells that have no ghosts. The repository's `examples/ranks` applies an operator in this way.
    ///
    /// With [`Transport::TwoSided`], the work also covers the time until a late neighbour makes this call. With
    /// [`Transport::OneSided`], it starts only once all neighbours have.
    ///
    /// # Errors
    /// It fails as `transfer` does, or with the error of `work`. The transfer is finished first, so no neighbour is left
    /// waiting, but none is told.
    ///
    /// # Example
    /// ```no_run
    /// # use teamblas::*;
    /// # fn step(halo: &mut HaloExchange<f64, Cpu>, u: &mut Array<f64>, inner: &mut Array<f64>) -> Result<()> {
    /// halo.pack(u.view())?;
    /// halo.transfer_while(|| scale(&Cpu::new(), 2.0, inner.view_mut()))?;
    /// halo.unpack(u.view_mut())?;
    /// # Ok(()) }
    /// # Ok::<(), Error>(())
    /// ```
    pub fn transfer_while(&mut self, work: impl FnOnce() -> Result<()>) -> Result<()> {
        let mut worked = Ok(Ok(()));
        let outcome = self.send_and_receive(|| worked = catch_unwind(AssertUnwindSafe(work)));
        self.has_arrived = outcome.is_ok();
        self.channel.noted(outcome.and(worked.unwrap_or_else(|panic| resume_unwind(panic))))
    }

    fn send_and_receive(&mut self, work: impl FnOnce()) -> Result<()> {
        self.packer
            .backend
            .wait()
            .inspect_err(|_| self.channel.transfer_failure(self.direction))?;
        let buffers = self.packer.backend.buffers().map(|(start, _)| start.cast());
        // SAFETY: the executor has finished with them, any bytes are valid elements, and MPI can reach them.
        let outcome =
            unsafe { self.channel.transfer(buffers, self.direction, !self.is_packed, work) };
        ensure!(self.is_packed, Mpi, "halo exchange: nothing has been packed");
        outcome
    }

    /// Writes what the last [`transfer`](Self::transfer) brought into `fields`, which need not be what was packed. After
    /// [`pack_ghosts`](Self::pack_ghosts) it adds that to the entries that this rank owns.
    ///
    /// # Errors
    /// It fails with [`Mpi`](crate::ErrorKind::Mpi) if that transfer failed or there was none, and refuses the views that
    /// [`HaloPacker::unpack`] does. Nothing has then been written.
    pub fn unpack(&mut self, fields: ViewMut<'_, T, impl Rank, E::Memory>) -> Result<()> {
        let fields = AnyView::writing(fields);
        let pass = if self.direction == Direction::ToGhosts { Pass::Unpack } else { Pass::Add };
        let outcome = self.packer.check(&fields).and_then(|()| {
            ensure!(self.has_arrived, Mpi, "halo exchange: nothing has arrived");
            // SAFETY: the view is of this type, and writable.
            unsafe { self.packer.run(fields, pass) }
        });
        self.channel.noted(outcome)
    }
}

impl<T: Scalar, E: Executor> HaloExchange<T, E> {
    /// Adds each ghost to the entry that it stands for, which is the reverse of [`exchange`](Self::exchange), and leaves the
    /// ghosts as they are. That completes a vector which each rank has assembled from its own cells.
    ///
    /// An entry takes its ghosts in the order of their ranks, and those of one rank in the pattern's order. So the bits are the
    /// same on every run, backend and transport. It waits and fails as `exchange` does. If a neighbour calls `exchange` instead, the
    /// job is ended.
    ///
    /// ```no_run
    /// use mpi::traits::Communicator;
    /// use teamblas::{Array, Cpu, HaloExchange, HaloPattern, Transport};
    ///
    /// let universe = mpi::initialize().expect("MPI starts once");
    /// let (world, cpu) = (universe.world(), Cpu::new());
    /// let (rank, size) = (world.rank() as u64, world.size() as u64);
    ///
    /// // A ring of segments, one on each rank, which owns the node at its start.
    /// let pattern = HaloPattern::from_global_indices(&world, &[rank], &[(rank + 1) % size])?;
    /// let mut halo = HaloExchange::new(&cpu, &world, &pattern, Transport::TwoSided)?;
    /// let mut masses = Array::from_slice(&cpu, &[0.5, 0.5], [2])?;
    /// halo.add_to_owners(masses.view_mut())?;
    /// assert_eq!(masses.to_vec()?[0], 1.0);
    /// # Ok::<(), teamblas::Error>(())
    /// ```
    pub fn add_to_owners(&mut self, fields: ViewMut<'_, T, impl Rank, E::Memory>) -> Result<()> {
        let packed = self.pack_ghosts(fields.view());
        self.finish(packed, fields)
    }

    /// Fills the outgoing messages with the ghosts, which is the first of the three parts of
    /// [`add_to_owners`](Self::add_to_owners). It takes the shapes and has the errors of [`pack`](Self::pack).
    pub fn pack_ghosts(&mut self, fields: View<'_, T, impl Rank, E::Memory>) -> Result<()> {
        self.pack_for(Direction::ToOwners, AnyView::reading(fields))
    }
}

impl<T: Element, E: Executor> fmt::Debug for HaloExchange<T, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [sent, received] = self.packer.messages.each_ref().map(Vec::len);
        write!(f, "HaloExchange(to {sent} ranks and from {received}, on {})", self.packer.exec)
    }
}
