//! The part of `include/teamblas.h` that these tests call, on packed column-major items of `f64`.

use std::ffi::{CStr, c_char, c_int, c_void};

use cudarc::driver::sys::CUstream;

type Ctx = *mut c_void;
/// An address on the device.
type At = u64;

#[rustfmt::skip]
unsafe extern "C" {
    safe fn teamblas_last_error() -> *const c_char;
    fn teamblas_create_cuda(ctx: *mut Ctx, device: c_int, stream: CUstream) -> c_int;
    fn teamblas_set_stream(ctx: Ctx, stream: CUstream) -> c_int;
    fn teamblas_synchronize(ctx: Ctx) -> c_int;
    fn teamblas_destroy(ctx: Ctx) -> c_int;
    fn teamblas_dgemm_batch_strided(
        ctx: Ctx, layout: c_int, transa: c_int, transb: c_int, m: i64, n: i64, k: i64, alpha: f64, a: At, lda: i64,
        stride_a: i64, b: At, ldb: i64, stride_b: i64, beta: f64, c: At, ldc: i64, stride_c: i64, batch: i64,
    ) -> c_int;
    fn teamblas_dgetrf_batch_strided(
        ctx: Ctx, m: i64, n: i64, a: At, lda: i64, stride_a: i64, ipiv: At, stride_ipiv: i64, batch: i64, info: At,
    ) -> c_int;
    fn teamblas_dgetrs_batch_strided(
        ctx: Ctx, trans: c_int, n: i64, nrhs: i64, a: At, lda: i64, stride_a: i64, ipiv: At, stride_ipiv: i64,
        b: At, ldb: i64, stride_b: i64, batch: i64, info: At,
    ) -> c_int;
}

/// The code and the message of a call that failed.
pub type Outcome<T = ()> = Result<T, (c_int, String)>;

fn outcome(code: c_int) -> Outcome {
    // SAFETY: the message is terminated, and lasts until this thread's next failure.
    let message = || unsafe { CStr::from_ptr(teamblas_last_error()) }.to_string_lossy().into();
    if code == 0 { Ok(()) } else { Err((code, message())) }
}

/// A CUDA context. The tests give it only live streams, and arrays of the sizes that they name.
pub struct Context(Ctx);

impl Context {
    pub fn new(device: c_int, stream: CUstream) -> Outcome<Self> {
        let mut ctx = std::ptr::null_mut();
        // SAFETY: the stream is live.
        outcome(unsafe { teamblas_create_cuda(&mut ctx, device, stream) }).map(|()| Self(ctx))
    }

    pub fn set_stream(&self, stream: CUstream) -> Outcome {
        // SAFETY: the context and the stream are live.
        outcome(unsafe { teamblas_set_stream(self.0, stream) })
    }

    pub fn synchronize(&self) -> Outcome {
        // SAFETY: the context is live.
        outcome(unsafe { teamblas_synchronize(self.0) })
    }

    /// `c += a a`, for one item of side `n`.
    pub fn add_square(&self, n: i64, a: At, c: At) -> Outcome {
        // SAFETY: the context is live, and both arrays have that size.
        outcome(unsafe {
            teamblas_dgemm_batch_strided(
                self.0, 102, 111, 111, n, n, n, 1.0, a, n, 0, a, n, 0, 1.0, c, n, 0, 1,
            )
        })
    }

    pub fn getrf(&self, count: i64, n: i64, [a, ipiv, info]: [At; 3]) -> Outcome {
        // SAFETY: the context is live, and the arrays have `count` items of order `n`.
        outcome(unsafe {
            teamblas_dgetrf_batch_strided(self.0, n, n, a, n, n * n, ipiv, n, count, info)
        })
    }

    pub fn getrs(&self, count: i64, n: i64, [a, ipiv, b, info]: [At; 4]) -> Outcome {
        // SAFETY: the context is live, `a` has `count` items of order `n`, and each item of `b` is one column.
        outcome(unsafe {
            teamblas_dgetrs_batch_strided(
                self.0,
                111,
                n,
                1,
                a,
                n,
                n * n,
                ipiv,
                n,
                b,
                n,
                n,
                count,
                info,
            )
        })
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: the context is live, and is not used again.
        assert_eq!(outcome(unsafe { teamblas_destroy(self.0) }), Ok(()));
    }
}
