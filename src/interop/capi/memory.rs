//! Memory of a context, for a code that has no CUDA of its own.

#![allow(clippy::missing_safety_doc)] // The header's opening comment has the contract.

use std::any::Any;
use std::collections::BTreeMap;
use std::ffi::{c_int, c_void};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::context::Context;
use super::options::at_least;
use super::{guarded, run};
use crate::error::{Result, ensure, error};
use crate::{C64, Executor, Memory};

/// Each buffer that has not been freed, with its length, by its address.
type Buffers = BTreeMap<usize, (usize, Box<dyn Any + Send>)>;

fn buffers() -> MutexGuard<'static, Buffers> {
    static BUFFERS: Mutex<Buffers> = Mutex::new(BTreeMap::new());
    BUFFERS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Keeps a buffer of so many bytes, and gives its address.
fn keep<M: Memory>(mut buffer: M::Buffer<C64>, bytes: usize) -> *mut c_void {
    let first = M::parts_mut::<C64>(&mut buffer).0;
    buffers().insert(first.addr(), (bytes, Box::new(buffer)));
    first.cast()
}

/// Allocates so many bytes of zeros in the context's memory: on its device, or else on the host.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn teamblas_malloc(
    ctx: *mut Context,
    memory: *mut *mut c_void,
    bytes: i64,
) -> c_int {
    guarded("malloc", || {
        ensure!(!memory.is_null(), Argument, "memory is null");
        let bytes = at_least(0, "bytes", bytes)?;
        let len = bytes.div_ceil(size_of::<C64>()).max(1);
        // SAFETY: by the header's contract, `ctx` is null or a live context.
        let first = match unsafe { ctx.as_ref() } {
            #[cfg(feature = "cuda")]
            Some(Context::Cuda(gpu)) => {
                keep::<crate::Device>(gpu.lasting_zeros::<C64>(len)?, bytes)
            }
            _ => keep::<crate::Host>(crate::Cpu::new().zeros(len)?, bytes),
        };
        // SAFETY: the caller vouches that it can be written.
        unsafe { memory.write(first) };
        Ok(())
    })
}

/// Waits for the context's work, and frees what teamblas_malloc gave, unless that is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn teamblas_free(ctx: *mut Context, memory: *mut c_void) -> c_int {
    fn free<E: Executor>(exec: &E, memory: *mut c_void) -> Result<()> {
        exec.synchronize()?;
        let mut all = buffers();
        let is_own = all
            .get(&memory.addr())
            .is_some_and(|(_, buffer)| buffer.is::<<E::Memory as Memory>::Buffer<C64>>());
        ensure!(
            is_own,
            Argument,
            "{memory:p} is not from teamblas_malloc on such a context, or has been freed"
        );
        all.remove(&memory.addr());
        Ok(())
    }
    // SAFETY: by the header's contract, `ctx` is null or a live context.
    unsafe { run!("free", ctx, |exec| if memory.is_null() { Ok(()) } else { free(exec, memory) }) }
}

/// Copies so many bytes after the context's work, and waits for that. With a CUDA context, each side may be on the host or on
/// the device. They may not overlap.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn teamblas_memcpy(
    ctx: *mut Context,
    to: *mut c_void,
    from: *const c_void,
    bytes: i64,
) -> c_int {
    guarded("memcpy", || {
        let bytes = at_least(0, "bytes", bytes)?;
        if bytes == 0 {
            return Ok(());
        }
        check_range("to", to.addr(), bytes)?;
        check_range("from", from.addr(), bytes)?;
        ensure!(to.addr().abs_diff(from.addr()) >= bytes, Overlap, "the two ranges overlap");
        // SAFETY: by the header's contract, the context is null or live, and both addresses have so many bytes.
        unsafe {
            #[cfg(feature = "cuda")]
            if let Some(Context::Cuda(gpu)) = ctx.as_ref() {
                return gpu.copy_bytes(to.addr(), from.addr(), bytes);
            }
            let _ = ctx;
            to.cast::<u8>().copy_from_nonoverlapping(from.cast(), bytes);
        }
        Ok(())
    })
}

/// Refuses a range that starts in one of our buffers and does not end in it.
fn check_range(name: &str, start: usize, bytes: usize) -> Result<()> {
    ensure!(start != 0, Argument, "{name} is null");
    let left = buffers()
        .range(..=start)
        .next_back()
        .and_then(|(first, (len, _))| len.checked_sub(start - first));
    match left.filter(|left| (1..bytes).contains(left)) {
        Some(left) => {
            Err(error!(OutOfBounds, "{name}: expected room for {bytes} bytes, found {left}"))
        }
        None => Ok(()),
    }
}
