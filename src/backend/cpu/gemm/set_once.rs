//! A value that the first thread to want it makes. No thread waits for another, which after a `fork` might not exist.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

#[derive(Debug)]
pub(super) struct SetOnce<T> {
    is_claimed: AtomicBool,
    value: OnceLock<T>,
}

impl<T> SetOnce<T> {
    pub(super) const fn new() -> Self {
        Self { is_claimed: AtomicBool::new(false), value: OnceLock::new() }
    }

    /// `None` while another thread is making it.
    #[inline]
    pub(super) fn get_or_claim(&self, make: impl FnOnce() -> T) -> Option<&T> {
        self.value.get().or_else(|| {
            (!self.is_claimed.swap(true, Ordering::Relaxed)).then(|| self.value.get_or_init(make))
        })
    }
}
