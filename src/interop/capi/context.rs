//! Making and ending contexts.

#![allow(clippy::missing_safety_doc)] // The header's opening comment has the contract.

use std::ffi::{c_int, c_void};

use super::{create, destroy, guarded, run};
use crate::error::{ensure, error};
use crate::{Cpu, Executor};

/// Where routines run. A null one is the CPU, on Rayon's global pool.
pub enum Context {
    Cpu(Cpu),
    #[cfg(feature = "cuda")]
    Cuda(crate::Cuda),
}

impl Context {
    /// Contexts that have the same number can run each other's chains. A move to another stream does not change it.
    pub(super) fn compiler(context: Option<&Self>) -> usize {
        match context {
            #[cfg(feature = "cuda")]
            Some(Self::Cuda(gpu)) => gpu.kernels_id(),
            _ => 0,
        }
    }
}

const MAX_THREADS: c_int = 4096;

/// Makes a context with its own pool of 1 to 4096 threads, or with 0 one for each core.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn teamblas_create_cpu(ctx: *mut *mut Context, threads: c_int) -> c_int {
    let make = || {
        ensure!(
            (0..=MAX_THREADS).contains(&threads),
            Argument,
            "expected 0 to {MAX_THREADS} threads, found {threads}"
        );
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads as usize).build();
        let pool = pool.map_err(|why| error!(OutOfMemory, "cannot start the threads: {why}"))?;
        Ok(Context::Cpu(Cpu::new().with_pool(pool)))
    };
    // SAFETY: by the header's contract, `ctx` is null or points to a handle that may be written.
    unsafe { create("create_cpu", "ctx", ctx, make) }
}

/// Makes a context that queues on `stream`, a cudaStream_t or CUstream of that device's primary context. A null
/// stream is the legacy default one; cudaStreamPerThread is refused. The stream must be live during each call that
/// queues on it or waits for it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn teamblas_create_cuda(
    ctx: *mut *mut Context,
    device: c_int,
    stream: *mut c_void,
) -> c_int {
    let make = || {
        ensure!(device >= 0, Argument, "expected a device of 0 or more, found {device}");
        #[cfg(feature = "cuda")]
        // SAFETY: by the header's contract the stream is live during each call, and no routine keeps an array or a status.
        return unsafe { crate::Cuda::new(device as usize)?.moved_to(stream.cast()) }
            .map(Context::Cuda);
        #[cfg(not(feature = "cuda"))]
        Err(error!(NoDriver, "cannot use stream {stream:p}: this library was built without CUDA"))
    };
    // SAFETY: by the header's contract, `ctx` is null or points to a handle that may be written.
    unsafe { create("create_cuda", "ctx", ctx, make) }
}

/// Moves a CUDA context to another stream, and keeps its kernels. It is cheap, and either stream may be in a
/// capture. No other thread may be using the context.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn teamblas_set_stream(ctx: *mut Context, stream: *mut c_void) -> c_int {
    // SAFETY: by the header's contract, `ctx` is null, or a live context that no other thread is using.
    guarded("set_stream", || match unsafe { ctx.as_mut() } {
        #[cfg(feature = "cuda")]
        Some(Context::Cuda(gpu)) => {
            // SAFETY: by the header's contract the stream is live during each call, and no routine keeps an array or a status.
            unsafe { gpu.moved_to(stream.cast()) }.map(|moved| *gpu = moved)
        }
        _ => Err(error!(Argument, "expected a CUDA context for stream {stream:p}")),
    })
}

/// Waits for all work on the context's stream. On the CPU there is none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn teamblas_synchronize(ctx: *mut Context) -> c_int {
    // SAFETY: by the header's contract, `ctx` is null or a live context.
    unsafe { run!("synchronize", ctx, |exec| exec.synchronize()) }
}

/// Frees a context, unless it is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn teamblas_destroy(ctx: *mut Context) -> c_int {
    // SAFETY: by the header's contract, `ctx` is null, or was made by this library and is not used again.
    unsafe { destroy("destroy", ctx) }
}
