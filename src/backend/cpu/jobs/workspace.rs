//! Each thread's workspace, kept from call to call.

use std::cell::Cell;

use super::limits;
use crate::error::Result;
use crate::view::HostBuffer;

thread_local! {
    static KEPT: Cell<Option<HostBuffer<u8>>> = const { Cell::new(None) };
}

/// Lends `work` at least `bytes` that begin on a cache line. A call that Rayon starts on this thread
/// meanwhile gets its own.
#[inline(always)]
pub(super) fn lend(bytes: usize, work: impl FnOnce(&mut [u8])) -> Result<()> {
    let kept = KEPT.try_with(Cell::take).ok().flatten();
    let mut buffer = match kept.filter(|kept| kept.as_slice().len() >= bytes) {
        Some(kept) => kept,
        None if bytes == 0 => HostBuffer::from_vec(Vec::new()),
        None => HostBuffer::zeros(bytes.min(isize::MAX as usize))?,
    };
    work(buffer.as_mut_slice());
    if bytes <= limits::KEPT_BYTES {
        // A thread that is ending has nowhere to keep it.
        let _ = KEPT.try_with(|kept| kept.set(Some(buffer)));
    }
    Ok(())
}
