//! Each thread's workspace, which is kept from call to call, and what becomes of a run if a thread cannot get one.

use std::cell::Cell;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use super::limits;
use crate::backend::{FailureLog, Status};
use crate::error::{Error, Result};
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

/// What the threads of one run have to report.
///
/// A thread gets its memory before it takes any task, and then takes tasks until none are left. So if any
/// thread has its memory the whole run is done, and otherwise nothing has been written.
pub(super) struct Outcome {
    pub(super) log: FailureLog,
    is_done: AtomicBool,
    error: OnceLock<Error>,
}

impl Outcome {
    pub(super) fn new(items: usize) -> Self {
        Self { log: FailureLog::new(items), is_done: false.into(), error: OnceLock::new() }
    }

    /// Notes what became of one thread.
    pub(super) fn note(&self, result: Result<()>) {
        match result {
            Ok(()) => self.is_done.store(true, Ordering::Relaxed),
            Err(error) => _ = self.error.set(error),
        }
    }

    /// Fails if no thread had its memory, and otherwise begins anew for another pass over the tasks.
    pub(super) fn end_pass(&mut self) -> Result<()> {
        let is_done = std::mem::take(self.is_done.get_mut());
        self.error.take().filter(|_| !is_done).map_or(Ok(()), Err)
    }

    pub(super) fn into_status(mut self) -> Result<Status> {
        self.end_pass().map(|()| self.log.into_status())
    }
}
