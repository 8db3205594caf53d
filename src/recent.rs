//! A short list of the things that were made last.

use std::sync::{Mutex, PoisonError};

use crate::error::Result;

/// It keeps at most `KEPT` values, and forgets the oldest first.
pub(crate) struct Recent<K, V, const KEPT: usize>(Mutex<Vec<(K, V)>>);

impl<K, V, const KEPT: usize> Default for Recent<K, V, KEPT> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: PartialEq, V: Clone, const KEPT: usize> Recent<K, V, KEPT> {
    /// No lock is held during `make`, since Rayon may meanwhile start another caller on this thread.
    pub(crate) fn get_or_make(&self, key: K, make: impl FnOnce() -> Result<V>) -> Result<V> {
        let kept = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, value)) = kept().iter().find(|(own, _)| *own == key) {
            return Ok(value.clone());
        }
        let value = make()?;
        let mut kept = kept();
        kept.truncate(KEPT - 1);
        kept.insert(0, (key, value.clone()));
        Ok(value)
    }
}
