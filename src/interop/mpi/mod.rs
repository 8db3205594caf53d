//! The halo exchange between MPI ranks.

mod link;
mod pattern;
#[cfg(test)]
mod tests;
mod transport;
mod window;

use std::fmt;

use mpi::traits::Communicator;

pub use self::pattern::HaloPattern;
use self::pattern::agree;
use self::transport::Channel;
pub use self::transport::Transport;
use crate::argument::AnyView;
use crate::backend::Packer;
use crate::error::{Result, ensure, error};
use crate::{Element, Executor, Rank, View, ViewMut};

/// Brings the ghost entries of a vector, or of several, up to date from the ranks that own them.
///
/// One pass gathers what all neighbours need, and one pass scatters what they sent. On CUDA those are kernels
/// that reach pinned host memory, so any MPI will do. Making and dropping it are collective.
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
    exec: E,
    len: usize,
    fields: usize,
    packer: Box<dyn Packer<T, E::Memory>>,
    channel: Channel,
    is_packed: bool,
    has_arrived: bool,
}

impl<T: Element, E: Executor> HaloExchange<T, E> {
    /// Every rank of `world` calls this with its own pattern, and the same type and transport.
    ///
    /// # Errors
    /// If any rank's pattern names a rank or an index that there is not, receives into an index twice, has a
    /// message of 2 GiB or more, or expects another count than its neighbour sends. **Every rank** then gets the
    /// same message. The same goes for a window that MPI cannot allocate for [`Transport::OneSided`].
    pub fn new(
        exec: &E,
        world: &impl Communicator,
        pattern: &HaloPattern,
        transport: Transport,
    ) -> Result<Self> {
        ensure!(!world.test_inter(), Mpi, "halo exchange: expected an intra-communicator");
        let (lists, messages) = agree(world, pattern.laid_out::<T>(world.size()))?;
        let matched = pattern.match_up::<T>(world, transport, &messages);
        let (targets, packer) = agree(
            world,
            matched.and_then(|targets| Ok((targets, exec.packer(lists, pattern.fields)?))),
        )?;
        let channel = Channel::new(world, transport, messages, targets)?;
        Ok(Self {
            exec: exec.clone(),
            len: pattern.len,
            fields: pattern.fields,
            packer,
            channel,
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
    /// If the view has the wrong shape or device, or CUDA reports a failure. This rank then still answers its
    /// neighbours, and those that expected values from it fail with [`Mpi`](crate::ErrorKind::Mpi). A rank that
    /// fails writes nothing.
    pub fn exchange(&mut self, fields: ViewMut<'_, T, impl Rank, E::Memory>) -> Result<()> {
        let packed = self.pack(fields.view());
        let transferred = self.transfer();
        self.channel.noted(packed.and(transferred))?;
        self.unpack(fields)
    }

    /// The first of the three parts of [`exchange`](Self::exchange): it fills the outgoing messages. On CUDA, work
    /// that is queued after this runs while [`transfer`](Self::transfer) waits for the neighbours.
    ///
    /// # Errors
    /// If the view has the wrong shape or device. Still call `transfer`, which tells the neighbours.
    pub fn pack(&mut self, fields: View<'_, T, impl Rank, E::Memory>) -> Result<()> {
        let view = AnyView::reading(fields);
        // SAFETY: the view has been checked, and the pattern was checked against its length.
        let outcome = self.check(&view).and_then(|()| unsafe { self.packer.run(&view, true) });
        self.is_packed = outcome.is_ok();
        self.channel.noted(outcome)
    }

    /// Sends what was last packed, and waits for the neighbours' messages.
    ///
    /// # Errors
    /// [`Mpi`](crate::ErrorKind::Mpi), if this rank has nothing packed, or one that it receives from has not. If
    /// CUDA reports a failure, the neighbours are told before that is returned.
    pub fn transfer(&mut self) -> Result<()> {
        let outcome = self.send_and_receive();
        self.has_arrived = outcome.is_ok();
        self.channel.noted(outcome)
    }

    fn send_and_receive(&mut self) -> Result<()> {
        let buffers = self.packer.buffers().inspect_err(|_| self.channel.transfer_failure())?;
        let [outgoing, incoming] = buffers.map(|buffer| {
            // SAFETY: every element type is plain bytes, of which any are valid.
            unsafe {
                std::slice::from_raw_parts_mut(
                    buffer.as_mut_ptr().cast::<u8>(),
                    size_of_val(buffer),
                )
            }
        });
        self.channel.mark(outgoing, !self.is_packed);
        self.channel.transfer(outgoing, incoming);
        ensure!(self.is_packed, Mpi, "halo exchange: nothing has been packed");
        match self.channel.failed_sender(incoming) {
            Some(rank) => Err(error!(Mpi, "halo exchange: the call failed on rank {rank}")),
            None => Ok(()),
        }
    }

    /// Writes what the last [`transfer`](Self::transfer) brought into `fields`, which need not be what was packed.
    ///
    /// # Errors
    /// If that failed or there was none, or the view has the wrong shape or device. Nothing has then been written.
    pub fn unpack(&mut self, fields: ViewMut<'_, T, impl Rank, E::Memory>) -> Result<()> {
        let view = AnyView::writing(fields);
        let outcome = self.check(&view).and_then(|()| {
            ensure!(self.has_arrived, Mpi, "halo exchange: nothing has arrived");
            // SAFETY: as in `pack`, and the view is writable.
            unsafe { self.packer.run(&view, false) }
        });
        self.channel.noted(outcome)
    }

    fn check(&self, AnyView { layout, owner, conjugated, .. }: &AnyView<E::Memory>) -> Result<()> {
        let Self { len, fields, .. } = *self;
        ensure!(
            layout.batch_rank < 2
                && layout.batch[0].len == fields
                && matches!(layout.item_axes(), [axis] if axis.len == len),
            Shape,
            "halo exchange: expected shape ({fields}, [{len}]), found {layout}"
        );
        ensure!(!conjugated, Argument, "halo exchange: expected a view that is not conjugated");
        self.exec.check_owner("halo exchange", "fields", owner)
    }
}

impl<T: Element, E: Executor> fmt::Debug for HaloExchange<T, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [sent, received] = self.channel.messages.each_ref().map(Vec::len);
        write!(f, "HaloExchange(to {sent} ranks and from {received}, on {})", self.exec)
    }
}
