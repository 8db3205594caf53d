//! A loaded kernel, and launching it.

use std::ffi::c_void;
use std::ptr;
use std::sync::Arc;

use cudarc::driver::sys::{self, CUfunction_attribute, CUlaunchAttributeID};
use cudarc::driver::{CudaContext, CudaFunction, CudaStream, DeviceRepr, DriverError};
use cudarc::nvrtc::Ptx;

use super::driver::{Card, Doing};
use super::graph;
use super::source::Source;
use crate::error::Result;

/// The most blocks in one launch.
const MAX_BLOCKS: usize = i32::MAX as usize;

#[derive(Debug)]
pub(super) struct Kernel {
    context: Arc<CudaContext>,
    function: CudaFunction,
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
        let function = context.load_module(Ptx::from_binary(image))?.load_function(source.name)?;
        let limit = CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
        function.set_attribute(limit, source.shared_bytes as i32)?;
        Ok(Self {
            context: context.clone(),
            function,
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
        stream: &Arc<CudaStream>,
        blocks: usize,
        argument: impl Fn(usize) -> A,
    ) -> Result<()> {
        (0..blocks).step_by(MAX_BLOCKS).try_for_each(|before| {
            let mut argument = argument(before);
            // SAFETY: passed on from the caller.
            unsafe { self.queue(stream, blocks - before, &mut [(&raw mut argument).cast()]) }
        })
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
        (0..blocks).step_by(MAX_BLOCKS).try_for_each(|before| {
            words[0] = before as u64;
            let mut parameters =
                Vec::from_iter(words.iter_mut().map(|word| ptr::from_mut(word).cast()));
            // SAFETY: passed on from the caller.
            unsafe { self.queue(stream, blocks - before, &mut parameters) }
        })
    }

    /// Queues as many of `blocks` as one launch takes.
    ///
    /// # Safety
    /// As for [`launch`](Self::launch), with the address of each parameter.
    unsafe fn queue(
        self: &Arc<Self>,
        stream: &Arc<CudaStream>,
        blocks: usize,
        parameters: &mut [*mut c_void],
    ) -> Result<()> {
        let stream = graph::stream_for(stream, self);
        let mut early = sys::CUlaunchAttribute {
            id: CUlaunchAttributeID::CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
            pad: [0; 4],
            value: sys::CUlaunchAttributeValue { programmaticStreamSerializationAllowed: 1 },
        };
        let config = sys::CUlaunchConfig {
            gridDimX: blocks.min(MAX_BLOCKS) as u32,
            gridDimY: 1,
            gridDimZ: 1,
            blockDimX: self.threads,
            blockDimY: 1,
            blockDimZ: 1,
            sharedMemBytes: self.shared_bytes,
            hStream: stream.cu_stream(),
            attrs: &raw mut early,
            numAttrs: self.launches_early.into(),
        };
        let (function, parameters) = (self.function.cu_function(), parameters.as_mut_ptr());
        // SAFETY: the function and the stream are live, and the caller vouches for the parameters.
        let launch = || unsafe {
            sys::cuLaunchKernelEx(&config, function, parameters, ptr::null_mut()).result()
        };
        self.context.bind_to_thread().and_then(|()| launch()).doing("launching a kernel")
    }
}

impl Drop for Kernel {
    /// Its code is about to be unloaded, and a launch may still be queued.
    fn drop(&mut self) {
        let (context, function) = (self.context.clone(), self.function.clone());
        graph::after_captures(move || drop((context.synchronize(), function)));
    }
}
