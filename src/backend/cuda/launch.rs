//! A loaded kernel, and launching it.

use std::ffi::c_void;
use std::ptr;
use std::sync::Arc;

use cudarc::driver::sys::CUfunction_attribute;
use cudarc::driver::{CudaContext, CudaFunction, DeviceRepr, DriverError};
use cudarc::nvrtc::Ptx;

use super::context::{Entered, InContext};
use super::driver::{Card, Doing, Driver, LaunchAttribute, LaunchConfig};
use super::graph;
use super::source::Source;
use super::stream::Stream;
use crate::error::Result;

/// The most blocks in one launch.
const MAX_BLOCKS: usize = i32::MAX as usize;

#[derive(Debug)]
pub(super) struct Kernel {
    /// Dropping it unloads its module, and the driver then first waits for the launches that are queued.
    function: InContext<CudaFunction>,
    threads: u32,
    shared_bytes: u32,
    /// Whether its blocks start while the kernel before them ends, which hides the gap between the two.
    /// They then wait as `kernels-cuda/launch.cuh` says.
    launches_early: bool,
}

impl Kernel {
    pub(super) fn load(
        context: &Arc<CudaContext>,
        card: Card,
        source: &Source,
        image: Vec<u8>,
    ) -> Result<Self, DriverError> {
        let _entered = Entered::new(context)?;
        let function = context.load_module(Ptx::from_binary(image))?.load_function(source.name)?;
        let limit = CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
        function.set_attribute(limit, source.shared_bytes as i32)?;
        Ok(Self {
            function: InContext::new(context, function),
            threads: source.threads as u32,
            shared_bytes: source.shared_bytes as u32,
            launches_early: card.launches_early() && source.may_launch_early(),
        })
    }

    /// Queues `blocks` blocks, in as many launches as that takes. `argument` is given the number of
    /// blocks before each.
    ///
    /// # Safety
    /// The argument must be the one that the kernel declares, and valid for all it will touch.
    pub(super) unsafe fn launch<A: DeviceRepr>(
        self: &Arc<Self>,
        stream: &Arc<Stream>,
        blocks: usize,
        argument: impl Fn(usize) -> A,
    ) -> Result<()> {
        (0..blocks).step_by(MAX_BLOCKS).try_for_each(|before| {
            let mut argument = argument(before);
            // SAFETY: the one parameter is the argument that the kernel declares, and is valid for all that it will touch.
            unsafe { self.queue(stream, blocks - before, &mut [(&raw mut argument).cast()]) }
        })
    }

    /// The same for a kernel whose parameters are words. The first is set to the number of blocks before.
    ///
    /// # Safety
    /// As for [`launch`](Self::launch).
    pub(super) unsafe fn launch_words(
        self: &Arc<Self>,
        stream: &Arc<Stream>,
        blocks: usize,
        words: &mut [u64],
    ) -> Result<()> {
        (0..blocks).step_by(MAX_BLOCKS).try_for_each(|before| {
            words[0] = before as u64;
            let mut parameters =
                Vec::from_iter(words.iter_mut().map(|word| ptr::from_mut(word).cast()));
            // SAFETY: the parameters point to the words that the kernel declares, which are valid for all that it will touch.
            unsafe { self.queue(stream, blocks - before, &mut parameters) }
        })
    }

    /// Queues as many of `blocks` as one launch takes.
    ///
    /// # Safety
    /// As for [`launch`](Self::launch), with the address of each parameter.
    unsafe fn queue(
        self: &Arc<Self>,
        stream: &Arc<Stream>,
        blocks: usize,
        parameters: &mut [*mut c_void],
    ) -> Result<()> {
        let (entered, mut early) = (stream.enter()?, LaunchAttribute::EARLY);
        let config = LaunchConfig {
            grid: [blocks.min(MAX_BLOCKS) as u32, 1, 1],
            block: [self.threads, 1, 1],
            shared_bytes: self.shared_bytes,
            stream: graph::stream_for(stream, self, &entered)?,
            attributes: &raw mut early,
            attribute_count: self.launches_early.into(),
        };
        // SAFETY: the function and the stream are live, and the parameters are the kernel's and valid for all that it touches.
        unsafe { Driver::get()?.launch(&config, self.function.cu_function(), parameters) }
            .doing("launching a kernel")
    }
}
