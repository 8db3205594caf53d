//! The C interface. `include/teamblas.h` is made from these files by cbindgen, and states their contract.

mod arguments;
mod blas;
mod context;
#[rustfmt::skip]
mod exports;
mod info;
mod lapack;

use std::cell::RefCell;
use std::ffi::{CString, c_char, c_int};
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::{ErrorKind, Result};

pub const TEAMBLAS_SUCCESS: c_int = 0;
/// Nothing has been written.
pub const TEAMBLAS_BAD_ARGUMENT: c_int = 1;
pub const TEAMBLAS_OUT_OF_MEMORY: c_int = 2;
/// The driver, the device or NVRTC is missing or of a version that does not suit, or the library was built without CUDA.
pub const TEAMBLAS_NO_CUDA: c_int = 3;
pub const TEAMBLAS_CUDA_ERROR: c_int = 4;
/// A fault in teamblas itself.
pub const TEAMBLAS_INTERNAL_ERROR: c_int = 5;

thread_local! {
    static MESSAGE: RefCell<CString> = RefCell::default();
}

/// Why this thread's last failed call failed, or "". The text lasts until its next one fails.
#[unsafe(no_mangle)]
pub extern "C" fn teamblas_last_error() -> *const c_char {
    MESSAGE.try_with(|message| message.borrow().as_ptr()).unwrap_or(c"".as_ptr())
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

/// Evaluates `$call` under [`guarded`], with the executor that a null or live context stands for.
macro_rules! run {
    ($name:literal, $context:ident, |$exec:ident| $call:expr) => {
        $crate::interop::capi::guarded($name, || {
            match $context.as_ref().unwrap_or(&Context::Cpu($crate::Cpu::new())) {
                Context::Cpu($exec) => $call,
                #[cfg(feature = "cuda")]
                Context::Cuda($exec) => $call,
            }
        })
    };
}
use run;

#[test]
fn a_panic_becomes_a_code_and_a_message() {
    assert_eq!(
        guarded("dgemm", || panic!("at {}", 7 + std::hint::black_box(0))),
        TEAMBLAS_INTERNAL_ERROR
    );
    assert_eq!(MESSAGE.take().to_str(), Ok("dgemm: internal error: at 7"));
}
