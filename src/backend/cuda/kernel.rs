//! Loaded kernels: finding them in memory, on disk or by compiling.

use std::hash::Hash;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use lru::LruCache;

use super::compiler::Compiler;
use super::disk_cache::{self, DiskCache};
use super::driver::{Card, Doing, Driver};
use super::launch::Kernel;
use super::source::Source;
use super::stream::Stream;
use crate::error::Result;

/// The entries that a cache in memory keeps. A kept plan holds on to its kernel regardless.
const CAPACITY: NonZeroUsize = NonZeroUsize::new(512).unwrap();

/// Keeps the values that were used last.
pub(super) struct Cache<K, V>(Mutex<LruCache<K, V>>);

impl<K: Hash + Eq + Clone, V: Clone> Cache<K, V> {
    pub(super) fn new() -> Self {
        Self(Mutex::new(LruCache::new(CAPACITY)))
    }

    /// No lock is held while a value is made or dropped, so a slow compile holds up no other thread.
    pub(super) fn get_or_make(&self, key: &K, make: impl FnOnce() -> Result<V>) -> Result<V> {
        let entries = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(value) = entries().get(key) {
            return Ok(value.clone());
        }
        let value = make()?;
        let _evicted = entries().push(key.clone(), value.clone());
        Ok(value)
    }
}

/// The kernels of one device.
pub(super) struct Kernels {
    /// A stream of their context, which keeps that alive.
    stream: Arc<Stream>,
    card: Card,
    compiler: Compiler,
    loaded: Cache<Source, Arc<Kernel>>,
    disk: Option<DiskCache>,
}

impl Kernels {
    pub(super) fn new(
        stream: Arc<Stream>,
        card: Card,
        compiler: Compiler,
        folder: Option<PathBuf>,
    ) -> Self {
        let disk = folder.map(|folder| DiskCache::new(folder, disk_cache::CAPACITY));
        Self { stream, card, compiler, loaded: Cache::new(), disk }
    }

    pub(super) fn get(&self, source: &Source) -> Result<Arc<Kernel>> {
        self.loaded.get_or_make(source, || self.build(source).map(Arc::new))
    }

    fn build(&self, source: &Source) -> Result<Kernel> {
        let load = |image| Kernel::load(self.stream.context(), self.card, source, image);
        let text = source.text();
        let key = format!("{}\n{text}", self.compiler);
        let stored = self.disk.as_ref().and_then(|disk| disk.get(&key));
        if let Some(Ok(kernel)) = stored.map(load) {
            return Ok(kernel);
        }
        let image = self.compiler.compile(&text)?;
        if let Some(disk) = &self.disk {
            disk.put(&key, &image);
        }
        load(image).doing(format_args!(
            "loading {}, built by {}, into a driver for CUDA {}",
            source.name,
            self.compiler,
            Driver::get()?.version
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_memory_cache_is_bounded_and_keeps_what_is_in_use() {
        let cache = Cache::new();
        for key in 0..3 * CAPACITY.get() {
            assert_eq!(cache.get_or_make(&key, || Ok(key)).unwrap(), key);
            assert_eq!(cache.get_or_make(&0, || unreachable!()).unwrap(), 0);
        }
        assert_eq!(cache.0.lock().unwrap().len(), CAPACITY.get());
    }
}
