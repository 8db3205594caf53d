//! A little pinned memory for small downloads, such as the result of a dot product. A copy to it ends a few microseconds
//! sooner than one to ordinary memory.

use std::ffi::c_void;
use std::sync::{Arc, Mutex, MutexGuard};

use cudarc::driver::{CudaContext, result};

use super::context::InContext;

const BYTES: usize = 4096;

/// It is allocated when it is first wanted.
#[derive(Default)]
pub(super) struct Mailbox(Mutex<Option<InContext<Page>>>);

struct Page(*mut c_void);

// SAFETY: it owns its bytes, which any thread may use and free.
unsafe impl Send for Page {}

impl Drop for Page {
    fn drop(&mut self) {
        // SAFETY: each copy to it was waited for, and it is not used again.
        let _ = unsafe { result::free_host(self.0) };
    }
}

/// The mailbox, for one thread.
pub(super) struct Opened<'a>(MutexGuard<'a, Option<InContext<Page>>>);

impl Mailbox {
    /// `None` if it cannot hold so many bytes, or is in use, or there is no such memory. `context` must be current.
    pub(super) fn open(&self, context: &Arc<CudaContext>, bytes: usize) -> Option<Opened<'_>> {
        let mut page = self.0.try_lock().ok().filter(|_| (1..=BYTES).contains(&bytes))?;
        if page.is_none() {
            // SAFETY: it is freed when it is dropped, and its bytes are written before they are read.
            *page =
                Some(InContext::new(context, Page(unsafe { result::malloc_host(BYTES, 0) }.ok()?)));
        }
        Some(Opened(page))
    }
}

impl Opened<'_> {
    pub(super) fn start(&self) -> *mut c_void {
        self.0.as_ref().expect("it was allocated").0
    }
}
