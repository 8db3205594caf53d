//! What a halo exchange asks of an executor.

use crate::argument::AnyView;
use crate::error::Result;
use crate::view::Memory;

/// In a list of indices, a place in the buffer that is left alone. `halo.cu` mirrors it.
pub(crate) const GAP: u32 = u32::MAX;

/// An outgoing and an incoming buffer that the host can reach, each with a list of indices. A buffer holds
/// the value of every field at its first index, then those at its second, and so on.
pub trait Packer<T, M: Memory> {
    /// Waits until the executor has finished with them.
    fn buffers(&mut self) -> Result<[&mut [T]; 2]>;

    /// Fills the outgoing buffer from the fields, or else the fields from the incoming one, in one pass.
    ///
    /// # Safety
    /// `fields` must be a view that passed `check_owner`, with one vector for each field, and writable to be
    /// filled. The list must be within those vectors, and the incoming one must name no index twice.
    #[allow(private_interfaces)]
    unsafe fn run(&mut self, fields: &AnyView<M>, packs: bool) -> Result<()>;
}
