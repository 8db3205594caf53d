//! Loaded kernels: finding them in memory, on disk or by compiling, and launching them.

use std::hash::Hash;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use cudarc::driver::sys::{self, CUfunction_attribute};
use cudarc::driver::{
    CudaContext, CudaFunction, CudaStream, DeviceRepr, DriverError, LaunchConfig, PushKernelArg,
};
use cudarc::nvrtc::Ptx;
use lru::LruCache;

use super::compiler::Compiler;
use super::disk_cache::{self, DiskCache};
use super::driver::{Card, Doing};
use super::graph;
use super::source::Source;
use crate::error::Result;

/// The entries that a cache in memory keeps. A kept plan holds on to its kernel regardless.
const CAPACITY: NonZeroUsize = NonZeroUsize::new(512).unwrap();

/// The most blocks in one launch.
const MAX_BLOCKS: usize = i32::MAX as usize;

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
    context: Arc<CudaContext>,
    compiler: Compiler,
    loaded: Cache<Source, Arc<Kernel>>,
    disk: Option<DiskCache>,
}

impl Kernels {
    pub(super) fn new(
        context: Arc<CudaContext>,
        card: Card,
        folder: Option<PathBuf>,
    ) -> Result<Self> {
        let disk = folder.map(|folder| DiskCache::new(folder, disk_cache::CAPACITY));
        Ok(Self {
            context,
            compiler: Compiler::new(card.architecture)?,
            loaded: Cache::new(),
            disk,
        })
    }

    pub(super) fn context(&self) -> &Arc<CudaContext> {
        &self.context
    }

    pub(super) fn get(&self, source: &Source) -> Result<Arc<Kernel>> {
        self.loaded.get_or_make(source, || self.build(source).map(Arc::new))
    }

    fn build(&self, source: &Source) -> Result<Kernel> {
        let text = source.text();
        let key = format!("{}\n{text}", self.compiler);
        let stored = self.disk.as_ref().and_then(|disk| disk.get(&key));
        if let Some(Ok(kernel)) = stored.map(|image| self.load(source, image)) {
            return Ok(kernel);
        }
        let image = self.compiler.compile(&text)?;
        if let Some(disk) = &self.disk {
            disk.put(&key, &image);
        }
        self.load(source, image).doing(format_args!(
            "loading {}, built by {}, into a driver for CUDA {}",
            source.name,
            self.compiler,
            driver_version()
        ))
    }

    fn load(&self, source: &Source, image: Vec<u8>) -> Result<Kernel, DriverError> {
        let function =
            self.context.load_module(Ptx::from_binary(image))?.load_function(source.name)?;
        let limit = CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
        function.set_attribute(limit, source.shared_bytes as i32)?;
        Ok(Kernel {
            context: self.context.clone(),
            function,
            threads: source.threads as u32,
            shared_bytes: source.shared_bytes as u32,
        })
    }
}

fn driver_version() -> String {
    let mut version = 0;
    // SAFETY: the driver is loaded, and this writes one integer.
    let _ = unsafe { sys::cuDriverGetVersion(&mut version) };
    format!("{}.{}", version / 1000, version % 1000 / 10)
}

#[derive(Debug)]
pub(super) struct Kernel {
    context: Arc<CudaContext>,
    function: CudaFunction,
    threads: u32,
    shared_bytes: u32,
}

impl Kernel {
    /// Queues `blocks` blocks, in as many launches as that takes. `argument` is given the number of
    /// blocks before each.
    ///
    /// # Safety
    /// The argument must be the one that the kernel declares, and valid for all it will touch.
    pub(super) unsafe fn launch<A: DeviceRepr>(
        self: &Arc<Self>,
        stream: &Arc<CudaStream>,
        blocks: usize,
        argument: impl Fn(usize) -> A,
    ) -> Result<()> {
        let stream = graph::stream_for(stream, self);
        self.grids(blocks)
            .try_for_each(|(before, config)| {
                // SAFETY: passed on from the caller.
                unsafe {
                    stream.launch_builder(&self.function).arg(&argument(before)).launch(config)
                }
                .map(drop)
            })
            .doing("launching a kernel")
    }

    /// The same for a kernel whose parameters are words. The first is set to the number of blocks before.
    ///
    /// # Safety
    /// As for [`launch`](Self::launch).
    pub(super) unsafe fn launch_words(
        self: &Arc<Self>,
        stream: &Arc<CudaStream>,
        blocks: usize,
        words: &mut [u64],
    ) -> Result<()> {
        let stream = graph::stream_for(stream, self);
        self.grids(blocks)
            .try_for_each(|(before, config)| {
                words[0] = before as u64;
                let mut launch = stream.launch_builder(&self.function);
                words.iter().for_each(|word| _ = launch.arg(word));
                // SAFETY: passed on from the caller.
                unsafe { launch.launch(config) }.map(drop)
            })
            .doing("launching a kernel")
    }

    fn grids(&self, blocks: usize) -> impl Iterator<Item = (usize, LaunchConfig)> {
        (0..blocks).step_by(MAX_BLOCKS).map(move |before| {
            let grid_dim = (MAX_BLOCKS.min(blocks - before) as u32, 1, 1);
            (
                before,
                LaunchConfig {
                    grid_dim,
                    block_dim: (self.threads, 1, 1),
                    shared_mem_bytes: self.shared_bytes,
                },
            )
        })
    }
}

impl Drop for Kernel {
    /// Its code is about to be unloaded, and a launch may still be queued.
    fn drop(&mut self) {
        let (context, function) = (self.context.clone(), self.function.clone());
        graph::after_captures(move || drop((context.synchronize(), function)));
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
