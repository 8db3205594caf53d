//! Packing the entries that neighbours need into messages, and unpacking theirs, for any way of sending those.

mod pattern;

use std::collections::BTreeMap;
use std::fmt;

pub use self::pattern::HaloPattern;
use self::pattern::Messages;
use crate::argument::AnyView;
use crate::backend::{Packer, Pass};
use crate::error::{Result, ensure, error};
use crate::view::Layout;
use crate::{Element, Executor, Rank, Static, View, ViewMut};

/// `HaloBuffers` says where the messages of a [`HaloPacker`] lie. On the CPU both choices are the same. That type has an
/// example.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum HaloBuffers {
    /// The messages lie in the host's memory. A GPU's kernels reach that directly, at the speed of its bus.
    #[default]
    Host,
    /// The messages lie in the executor's memory, for a way of sending that can reach that.
    Device,
}

/// A `HaloPacker` gathers the entries that a [`HaloPattern`] sends into one message for each neighbour, and scatters the
/// neighbours' messages to the entries that it receives into. Moving the messages is left to you; `HaloExchange` does that
/// by MPI.
///
/// A message has the entries of the first field in the pattern's order, then those of the second, and so on.
///
/// ```
/// use teamblas::{Array, Cpu, HaloBuffers, HaloPacker, HaloPattern};
///
/// // A periodic line of three cells, with a ghost at each end.
/// let (cpu, mut pattern) = (Cpu::new(), HaloPattern::new(5));
/// pattern.send(0, [1, 3]).receive(0, [4, 0]);
/// let mut packer = HaloPacker::new(&cpu, &pattern, HaloBuffers::Host)?;
///
/// let mut u = Array::from_slice(&cpu, &[0.0, 1.0, 2.0, 3.0, 0.0], [5])?;
/// packer.pack(u.view())?;
/// let [outgoing, incoming] = packer.messages()?;
/// for (rank, message) in incoming {
///     message.copy_from_slice(outgoing[&rank]);
/// }
/// packer.unpack(u.view_mut())?;
/// assert_eq!(u.to_vec()?, [3.0, 1.0, 2.0, 3.0, 1.0]);
/// # Ok::<(), teamblas::Error>(())
/// ```
pub struct HaloPacker<T: Element, E: Executor> {
    pub(super) exec: E,
    len: usize,
    fields: usize,
    pub(super) messages: Messages,
    pub(super) backend: Box<dyn Packer<T, E::Memory>>,
}

/// For each rank, the message that goes to it. Then for each rank, the message that comes from it.
type ByRank<X> = [BTreeMap<i32, X>; 2];

type MessageView<'a, T, M> = ViewMut<'a, T, Static<1>, M>;

impl<T: Element, E: Executor> HaloPacker<T, E> {
    /// Checks the pattern, and allocates the messages, which start as zeros. A rank may be any number.
    ///
    /// # Errors
    /// It fails with [`OutOfBounds`](crate::ErrorKind::OutOfBounds) if the pattern names an index past its length, with
    /// [`Overlap`](crate::ErrorKind::Overlap) if it receives into an index twice, and with
    /// [`Shape`](crate::ErrorKind::Shape) unless it has 1 to 2^20 fields. It fails with
    /// [`Overflow`](crate::ErrorKind::Overflow) for a length of 2^32 or more, or a message of 2 GiB or more.
    pub fn new(exec: &E, pattern: &HaloPattern, buffers: HaloBuffers) -> Result<Self> {
        let (lists, messages) = pattern.laid_out::<T>()?;
        let backend = exec.packer(lists, buffers == HaloBuffers::Host)?;
        Ok(Self { exec: exec.clone(), len: pattern.len, fields: pattern.fields, messages, backend })
    }

    /// Fills all outgoing messages in one pass, which on CUDA is only queued. `fields` is one vector, or a batch with one for
    /// each field, in any layout.
    ///
    /// # Errors
    /// It fails with [`Shape`](crate::ErrorKind::Shape) unless the view has the pattern's length and number of fields, with
    /// [`Argument`](crate::ErrorKind::Argument) if it is conjugated, and with [`WrongDevice`](crate::ErrorKind::WrongDevice)
    /// if it is on another device. Nothing has then been written.
    pub fn pack(&mut self, fields: View<'_, T, impl Rank, E::Memory>) -> Result<()> {
        // SAFETY: that pass only reads the view.
        unsafe { self.run(AnyView::reading(fields), Pass::Pack) }
    }

    /// Writes all incoming messages into `fields`. It takes the shapes and has the errors of [`pack`](Self::pack).
    pub fn unpack(&mut self, fields: ViewMut<'_, T, impl Rank, E::Memory>) -> Result<()> {
        // SAFETY: the view is writable.
        unsafe { self.run(AnyView::writing(fields), Pass::Unpack) }
    }

    /// # Safety
    /// The view must be of this type, and writable if the pass changes it.
    pub(super) unsafe fn run(&mut self, view: AnyView<E::Memory>, pass: Pass) -> Result<()> {
        self.check(&view)?;
        // SAFETY: the view has been checked, and the pattern was checked against its length.
        unsafe { self.backend.run(&view, pass) }
    }

    /// Waits until all packing and unpacking is done, and gives the outgoing and then the incoming messages, by their
    /// ranks. A neighbour with no entries has no message. Other work that a GPU has queued goes on meanwhile.
    ///
    /// # Errors
    /// It fails with [`WrongDevice`](crate::ErrorKind::WrongDevice) if the messages are on a GPU, and with
    /// [`Cuda`](crate::ErrorKind::Cuda) if the GPU reports a failure.
    pub fn messages(&mut self) -> Result<ByRank<&mut [T]>> {
        self.backend.wait()?;
        let buffers = self.backend.buffers();
        ensure!(
            self.exec.host().is_some() || buffers[0].1.is_none(),
            WrongDevice,
            "halo: the messages are on the device; use `message_views`, or `HaloBuffers::Host`"
        );
        Ok([0, 1].map(|side| {
            BTreeMap::from_iter(self.messages[side].iter().map(|message| {
                let (start, len) = (message.values.start, message.values.len());
                // SAFETY: each message has its own part of a buffer on the host, which the executor has finished with, and
                // `self` is borrowed exclusively.
                (message.rank, unsafe {
                    std::slice::from_raw_parts_mut(buffers[side].0.add(start), len)
                })
            }))
        }))
    }

    /// Gives the outgoing and then the incoming messages, by their ranks, as views of the executor's memory. Unlike
    /// [`messages`](Self::messages), it does not wait.
    ///
    /// # Errors
    /// It fails with [`WrongDevice`](crate::ErrorKind::WrongDevice) if the executor is a GPU and the messages are on the
    /// host.
    ///
    /// # Example
    /// ```
    /// # use teamblas::*;
    /// let (cpu, mut pattern) = (Cpu::new(), HaloPattern::new(2));
    /// pattern.fields(2).send(7, [1]);
    /// let mut packer = HaloPacker::new(&cpu, &pattern, HaloBuffers::Device)?;
    /// packer.pack(View::new(&[1.0, 2.0, 3.0, 4.0], (2, [2]))?)?;
    /// let [outgoing, _] = packer.message_views()?;
    /// assert_eq!(outgoing[&7].view().to_vec()?, [2.0, 4.0]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn message_views(&mut self) -> Result<ByRank<MessageView<'_, T, E::Memory>>> {
        let mut views = ByRank::default();
        for ((first, owner), (messages, views)) in
            self.backend.buffers().into_iter().zip(self.messages.iter().zip(&mut views))
        {
            let owner = owner.ok_or_else(|| {
                error!(
                    WrongDevice,
                    "halo: the messages are on the host; use `messages`, or `HaloBuffers::Device`"
                )
            })?;
            for message in messages {
                let (first, layout) = (
                    first.wrapping_add(message.values.start),
                    Layout::packed([message.values.len()])?,
                );
                // SAFETY: each message has its own part of the owner's buffer, and `self` is borrowed exclusively.
                views.insert(message.rank, unsafe { ViewMut::from_parts(first, layout, owner) });
            }
        }
        Ok(views)
    }

    pub(super) fn check(
        &self,
        AnyView { layout, owner, conjugated, .. }: &AnyView<E::Memory>,
    ) -> Result<()> {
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

impl<T: Element, E: Executor> fmt::Debug for HaloPacker<T, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [sent, received] = self.messages.each_ref().map(Vec::len);
        write!(f, "HaloPacker(to {sent} ranks and from {received}, on {})", self.exec)
    }
}
