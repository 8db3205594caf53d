//! The C interface. `include/teamblas.h` states its contract, and `tests/bindings` generates that and the Fortran module.
//!
//! `catalogue.rs` describes each routine once, and `exports.rs` makes its symbols. Each of those goes through `serve.rs`, which
//! has a [`Reader`](reader::Reader) take the arguments apart, and then runs the routine's body on a [`Call`](call::Call).

mod array;
mod blas;
mod call;
mod chain;
mod context;
mod exports;
mod info;
mod lapack;
mod maps;
mod memory;
mod operand;
mod options;
mod reader;
mod serve;

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char, c_int};
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::error::{ErrorKind, Result, ensure};

pub const TEAMBLAS_SUCCESS: c_int = 0;
/// Nothing has been written.
pub const TEAMBLAS_BAD_ARGUMENT: c_int = 1;
pub const TEAMBLAS_OUT_OF_MEMORY: c_int = 2;
/// The driver, the device or NVRTC is missing or of a version that does not suit, or the library was built without CUDA.
pub const TEAMBLAS_NO_CUDA: c_int = 3;
pub const TEAMBLAS_CUDA_ERROR: c_int = 4;
/// A fault in teamblas itself.
pub const TEAMBLAS_INTERNAL_ERROR: c_int = 5;
/// A chain that was given no info has failed on some item. It has done all the others.
pub const TEAMBLAS_ITEM_FAILED: c_int = 6;

thread_local! {
    static MESSAGE: RefCell<CString> = RefCell::default();
}

/// Why this thread's last failed call failed, or "". The text lasts until its next one fails.
#[unsafe(no_mangle)]
pub extern "C" fn teamblas_last_error() -> *const c_char {
    MESSAGE.try_with(|message| message.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

/// Makes this the thread's message, and gives TEAMBLAS_BAD_ARGUMENT. It is for the checks of the Fortran module and of other
/// wrappers.
#[unsafe(no_mangle)]
#[allow(clippy::missing_safety_doc)] // The header's opening comment has the contract.
pub unsafe extern "C" fn teamblas_refuse(message: *const c_char) -> c_int {
    // SAFETY: the caller vouches that it ends in a zero.
    let text = (!message.is_null()).then(|| unsafe { CStr::from_ptr(message) }.to_owned());
    let _ = MESSAGE.try_with(|message| message.replace(text.unwrap_or_default()));
    TEAMBLAS_BAD_ARGUMENT
}

/// Turns an error or a panic into a code, and keeps its message.
fn guarded(name: &str, call: impl FnOnce() -> Result<()>) -> c_int {
    let (code, why) = match catch_unwind(AssertUnwindSafe(call)) {
        Ok(Ok(())) => return TEAMBLAS_SUCCESS,
        Ok(Err(error)) => {
            let code = match error.kind() {
                ErrorKind::OutOfMemory => TEAMBLAS_OUT_OF_MEMORY,
                ErrorKind::NoDriver | ErrorKind::NoDevice | ErrorKind::NoNvrtc => TEAMBLAS_NO_CUDA,
                ErrorKind::Compile | ErrorKind::Cuda | ErrorKind::Capture => TEAMBLAS_CUDA_ERROR,
                ErrorKind::Numerical => TEAMBLAS_ITEM_FAILED,
                _ => TEAMBLAS_BAD_ARGUMENT,
            };
            (code, error.to_string())
        }
        Err(panic) => {
            let text = panic
                .downcast_ref::<String>()
                .map(String::as_str)
                .or(panic.downcast_ref::<&str>().copied());
            (TEAMBLAS_INTERNAL_ERROR, format!("internal error: {}", text.unwrap_or("a panic")))
        }
    };
    let text = CString::new(format!("{name}: {why}").replace('\0', " ")).unwrap_or_default();
    let _ = MESSAGE.try_with(|message| message.replace(text));
    code
}

/// Evaluates `$call` with the executor that a null or live context stands for.
macro_rules! on_executor {
    ($context:ident, |$exec:ident| $call:expr) => {
        match $context.as_ref().unwrap_or(&Context::Cpu($crate::Cpu::new())) {
            Context::Cpu($exec) => $call,
            #[cfg(feature = "cuda")]
            Context::Cuda($exec) => $call,
        }
    };
}

/// The same under [`guarded`].
macro_rules! run {
    ($name:expr, $context:ident, |$exec:ident| $call:expr) => {
        $crate::interop::capi::guarded($name, || {
            $crate::interop::capi::on_executor!($context, |$exec| $call)
        })
    };
}
use {on_executor, run};

/// Gives the caller a handle, at the `target` of this `label`.
///
/// # Safety
/// `target` must be null or writable.
unsafe fn create<T>(
    name: &str,
    label: &str,
    target: *mut *mut T,
    make: impl FnOnce() -> Result<T>,
) -> c_int {
    guarded(name, || {
        ensure!(!target.is_null(), Argument, "{label} is null");
        // SAFETY: `target` is not null, so it is writable.
        make().map(|own| unsafe { target.write(Box::into_raw(Box::new(own))) })
    })
}

/// # Safety
/// The handle must be null, or come from [`create`] and not be used again.
unsafe fn destroy<T>(name: &str, handle: *mut T) -> c_int {
    guarded(name, || {
        // SAFETY: it is not null, so `create` made it of a `Box`, and it is not used again.
        drop((!handle.is_null()).then(|| unsafe { Box::from_raw(handle) }));
        Ok(())
    })
}

#[test]
fn a_panic_becomes_a_code_and_a_message() {
    assert_eq!(
        guarded("dgemm", || panic!("at {}", 7 + std::hint::black_box(0))),
        TEAMBLAS_INTERNAL_ERROR
    );
    assert_eq!(MESSAGE.take().to_str(), Ok("dgemm: internal error: at 7"));
}
