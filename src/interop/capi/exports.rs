//! The routines' symbols. They are written out, since cbindgen does not expand macros.

// The header's opening comment has the contract of them all, which each body passes on.
#![allow(unsafe_op_in_unsafe_fn, clippy::missing_safety_doc)]

use std::ffi::{c_int, c_void};

use super::context::{Context};
use super::{blas, lapack, run};
use crate::{C32, C64};

/// `C = alpha op(A) op(B) + beta C`, with C m x n and a depth of k.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn teamblas_dgemm_batch_strided(
    ctx: *mut Context, layout: c_int, transa: c_int, transb: c_int, m: i64, n: i64, k: i64,
    alpha: f64, a: *const f64, lda: i64, stride_a: i64, b: *const f64, ldb: i64, stride_b: i64,
    beta: f64, c: *mut f64, ldc: i64, stride_c: i64, batch: i64,
) -> c_int {
    run!("dgemm", ctx, |exec| blas::gemm::<f64>(
        exec, layout, transa, transb, m, n, k, &alpha, (a, lda, stride_a), (b, ldb, stride_b),
        &beta, (c, ldc, stride_c), batch,
    ))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn teamblas_sgemm_batch_strided(
    ctx: *mut Context, layout: c_int, transa: c_int, transb: c_int, m: i64, n: i64, k: i64,
    alpha: f32, a: *const f32, lda: i64, stride_a: i64, b: *const f32, ldb: i64, stride_b: i64,
    beta: f32, c: *mut f32, ldc: i64, stride_c: i64, batch: i64,
) -> c_int {
    run!("sgemm", ctx, |exec| blas::gemm::<f32>(
        exec, layout, transa, transb, m, n, k, &alpha, (a, lda, stride_a), (b, ldb, stride_b),
        &beta, (c, ldc, stride_c), batch,
    ))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn teamblas_zgemm_batch_strided(
    ctx: *mut Context, layout: c_int, transa: c_int, transb: c_int, m: i64, n: i64, k: i64,
    alpha: *const c_void, a: *const c_void, lda: i64, stride_a: i64, b: *const c_void, ldb: i64,
    stride_b: i64, beta: *const c_void, c: *mut c_void, ldc: i64, stride_c: i64, batch: i64,
) -> c_int {
    run!("zgemm", ctx, |exec| blas::gemm::<C64>(
        exec, layout, transa, transb, m, n, k, alpha.cast(), (a.cast(), lda, stride_a),
        (b.cast(), ldb, stride_b), beta.cast(), (c.cast(), ldc, stride_c), batch,
    ))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn teamblas_cgemm_batch_strided(
    ctx: *mut Context, layout: c_int, transa: c_int, transb: c_int, m: i64, n: i64, k: i64,
    alpha: *const c_void, a: *const c_void, lda: i64, stride_a: i64, b: *const c_void, ldb: i64,
    stride_b: i64, beta: *const c_void, c: *mut c_void, ldc: i64, stride_c: i64, batch: i64,
) -> c_int {
    run!("cgemm", ctx, |exec| blas::gemm::<C32>(
        exec, layout, transa, transb, m, n, k, alpha.cast(), (a.cast(), lda, stride_a),
        (b.cast(), ldb, stride_b), beta.cast(), (c.cast(), ldc, stride_c), batch,
    ))
}

/// `y = alpha op(A) x + beta y`, with A m x n. Unlike BLAS, it scales y when x is empty.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn teamblas_dgemv_batch_strided(
    ctx: *mut Context, layout: c_int, trans: c_int, m: i64, n: i64, alpha: f64, a: *const f64,
    lda: i64, stride_a: i64, x: *const f64, incx: i64, stride_x: i64, beta: f64, y: *mut f64,
    incy: i64, stride_y: i64, batch: i64,
) -> c_int {
    run!("dgemv", ctx, |exec| blas::gemv::<f64>(
        exec, layout, trans, m, n, &alpha, (a, lda, stride_a), (x, incx, stride_x), &beta,
        (y, incy, stride_y), batch,
    ))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn teamblas_sgemv_batch_strided(
    ctx: *mut Context, layout: c_int, trans: c_int, m: i64, n: i64, alpha: f32, a: *const f32,
    lda: i64, stride_a: i64, x: *const f32, incx: i64, stride_x: i64, beta: f32, y: *mut f32,
    incy: i64, stride_y: i64, batch: i64,
) -> c_int {
    run!("sgemv", ctx, |exec| blas::gemv::<f32>(
        exec, layout, trans, m, n, &alpha, (a, lda, stride_a), (x, incx, stride_x), &beta,
        (y, incy, stride_y), batch,
    ))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn teamblas_zgemv_batch_strided(
    ctx: *mut Context, layout: c_int, trans: c_int, m: i64, n: i64, alpha: *const c_void,
    a: *const c_void, lda: i64, stride_a: i64, x: *const c_void, incx: i64, stride_x: i64,
    beta: *const c_void, y: *mut c_void, incy: i64, stride_y: i64, batch: i64,
) -> c_int {
    run!("zgemv", ctx, |exec| blas::gemv::<C64>(
        exec, layout, trans, m, n, alpha.cast(), (a.cast(), lda, stride_a),
        (x.cast(), incx, stride_x), beta.cast(), (y.cast(), incy, stride_y), batch,
    ))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn teamblas_cgemv_batch_strided(
    ctx: *mut Context, layout: c_int, trans: c_int, m: i64, n: i64, alpha: *const c_void,
    a: *const c_void, lda: i64, stride_a: i64, x: *const c_void, incx: i64, stride_x: i64,
    beta: *const c_void, y: *mut c_void, incy: i64, stride_y: i64, batch: i64,
) -> c_int {
    run!("cgemv", ctx, |exec| blas::gemv::<C32>(
        exec, layout, trans, m, n, alpha.cast(), (a.cast(), lda, stride_a),
        (x.cast(), incx, stride_x), beta.cast(), (y.cast(), incy, stride_y), batch,
    ))
}

/// Solves `op(A) X = alpha B` or `X op(A) = alpha B` in place, for a triangular A and B m x n.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn teamblas_dtrsm_batch_strided(
    ctx: *mut Context, layout: c_int, side: c_int, uplo: c_int, trans: c_int, diag: c_int, m: i64,
    n: i64, alpha: f64, a: *const f64, lda: i64, stride_a: i64, b: *mut f64, ldb: i64,
    stride_b: i64, batch: i64,
) -> c_int {
    run!("dtrsm", ctx, |exec| blas::trsm::<f64>(
        exec, layout, side, uplo, trans, diag, m, n, &alpha, (a, lda, stride_a), (b, ldb, stride_b),
        batch,
    ))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn teamblas_strsm_batch_strided(
    ctx: *mut Context, layout: c_int, side: c_int, uplo: c_int, trans: c_int, diag: c_int, m: i64,
    n: i64, alpha: f32, a: *const f32, lda: i64, stride_a: i64, b: *mut f32, ldb: i64,
    stride_b: i64, batch: i64,
) -> c_int {
    run!("strsm", ctx, |exec| blas::trsm::<f32>(
        exec, layout, side, uplo, trans, diag, m, n, &alpha, (a, lda, stride_a), (b, ldb, stride_b),
        batch,
    ))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn teamblas_ztrsm_batch_strided(
    ctx: *mut Context, layout: c_int, side: c_int, uplo: c_int, trans: c_int, diag: c_int, m: i64,
    n: i64, alpha: *const c_void, a: *const c_void, lda: i64, stride_a: i64, b: *mut c_void,
    ldb: i64, stride_b: i64, batch: i64,
) -> c_int {
    run!("ztrsm", ctx, |exec| blas::trsm::<C64>(
        exec, layout, side, uplo, trans, diag, m, n, alpha.cast(), (a.cast(), lda, stride_a),
        (b.cast(), ldb, stride_b), batch,
    ))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn teamblas_ctrsm_batch_strided(
    ctx: *mut Context, layout: c_int, side: c_int, uplo: c_int, trans: c_int, diag: c_int, m: i64,
    n: i64, alpha: *const c_void, a: *const c_void, lda: i64, stride_a: i64, b: *mut c_void,
    ldb: i64, stride_b: i64, batch: i64,
) -> c_int {
    run!("ctrsm", ctx, |exec| blas::trsm::<C32>(
        exec, layout, side, uplo, trans, diag, m, n, alpha.cast(), (a.cast(), lda, stride_a),
        (b.cast(), ldb, stride_b), batch,
    ))
}

/// `P A = L U` in place, with A m x n. `info` is 0, or the first k from 1 at which U(k, k) is zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn teamblas_dgetrf_batch_strided(
    ctx: *mut Context, m: i64, n: i64, a: *mut f64, lda: i64, stride_a: i64, ipiv: *mut i32,
    stride_ipiv: i64, batch: i64, info: *mut i32,
) -> c_int {
    run!("dgetrf", ctx, |exec| lapack::getrf::<f64>(
        exec, m, n, (a, lda, stride_a), (ipiv, stride_ipiv), batch, info,
    ))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn teamblas_sgetrf_batch_strided(
    ctx: *mut Context, m: i64, n: i64, a: *mut f32, lda: i64, stride_a: i64, ipiv: *mut i32,
    stride_ipiv: i64, batch: i64, info: *mut i32,
) -> c_int {
    run!("sgetrf", ctx, |exec| lapack::getrf::<f32>(
        exec, m, n, (a, lda, stride_a), (ipiv, stride_ipiv), batch, info,
    ))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn teamblas_zgetrf_batch_strided(
    ctx: *mut Context, m: i64, n: i64, a: *mut c_void, lda: i64, stride_a: i64, ipiv: *mut i32,
    stride_ipiv: i64, batch: i64, info: *mut i32,
) -> c_int {
    run!("zgetrf", ctx, |exec| lapack::getrf::<C64>(
        exec, m, n, (a.cast(), lda, stride_a), (ipiv, stride_ipiv), batch, info,
    ))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn teamblas_cgetrf_batch_strided(
    ctx: *mut Context, m: i64, n: i64, a: *mut c_void, lda: i64, stride_a: i64, ipiv: *mut i32,
    stride_ipiv: i64, batch: i64, info: *mut i32,
) -> c_int {
    run!("cgetrf", ctx, |exec| lapack::getrf::<C32>(
        exec, m, n, (a.cast(), lda, stride_a), (ipiv, stride_ipiv), batch, info,
    ))
}

/// Solves `op(A) X = B` in place from getrf's factors. `info` is 0, or on CUDA -6 for a pivot out of range.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn teamblas_dgetrs_batch_strided(
    ctx: *mut Context, trans: c_int, n: i64, nrhs: i64, a: *const f64, lda: i64, stride_a: i64,
    ipiv: *const i32, stride_ipiv: i64, b: *mut f64, ldb: i64, stride_b: i64, batch: i64,
    info: *mut i32,
) -> c_int {
    run!("dgetrs", ctx, |exec| lapack::getrs::<f64>(
        exec, trans, n, nrhs, (a, lda, stride_a), (ipiv, stride_ipiv), (b, ldb, stride_b), batch,
        info,
    ))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn teamblas_sgetrs_batch_strided(
    ctx: *mut Context, trans: c_int, n: i64, nrhs: i64, a: *const f32, lda: i64, stride_a: i64,
    ipiv: *const i32, stride_ipiv: i64, b: *mut f32, ldb: i64, stride_b: i64, batch: i64,
    info: *mut i32,
) -> c_int {
    run!("sgetrs", ctx, |exec| lapack::getrs::<f32>(
        exec, trans, n, nrhs, (a, lda, stride_a), (ipiv, stride_ipiv), (b, ldb, stride_b), batch,
        info,
    ))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn teamblas_zgetrs_batch_strided(
    ctx: *mut Context, trans: c_int, n: i64, nrhs: i64, a: *const c_void, lda: i64, stride_a: i64,
    ipiv: *const i32, stride_ipiv: i64, b: *mut c_void, ldb: i64, stride_b: i64, batch: i64,
    info: *mut i32,
) -> c_int {
    run!("zgetrs", ctx, |exec| lapack::getrs::<C64>(
        exec, trans, n, nrhs, (a.cast(), lda, stride_a), (ipiv, stride_ipiv),
        (b.cast(), ldb, stride_b), batch, info,
    ))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn teamblas_cgetrs_batch_strided(
    ctx: *mut Context, trans: c_int, n: i64, nrhs: i64, a: *const c_void, lda: i64, stride_a: i64,
    ipiv: *const i32, stride_ipiv: i64, b: *mut c_void, ldb: i64, stride_b: i64, batch: i64,
    info: *mut i32,
) -> c_int {
    run!("cgetrs", ctx, |exec| lapack::getrs::<C32>(
        exec, trans, n, nrhs, (a.cast(), lda, stride_a), (ipiv, stride_ipiv),
        (b.cast(), ldb, stride_b), batch, info,
    ))
}

/// Cholesky in place. `info` is 0, or the order of the first leading minor that is not positive definite.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn teamblas_dpotrf_batch_strided(
    ctx: *mut Context, uplo: c_int, n: i64, a: *mut f64, lda: i64, stride_a: i64, batch: i64,
    info: *mut i32,
) -> c_int {
    run!("dpotrf", ctx, |exec| lapack::potrf::<f64>(
        exec, uplo, n, (a, lda, stride_a), batch, info,
    ))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn teamblas_spotrf_batch_strided(
    ctx: *mut Context, uplo: c_int, n: i64, a: *mut f32, lda: i64, stride_a: i64, batch: i64,
    info: *mut i32,
) -> c_int {
    run!("spotrf", ctx, |exec| lapack::potrf::<f32>(
        exec, uplo, n, (a, lda, stride_a), batch, info,
    ))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn teamblas_zpotrf_batch_strided(
    ctx: *mut Context, uplo: c_int, n: i64, a: *mut c_void, lda: i64, stride_a: i64, batch: i64,
    info: *mut i32,
) -> c_int {
    run!("zpotrf", ctx, |exec| lapack::potrf::<C64>(
        exec, uplo, n, (a.cast(), lda, stride_a), batch, info,
    ))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn teamblas_cpotrf_batch_strided(
    ctx: *mut Context, uplo: c_int, n: i64, a: *mut c_void, lda: i64, stride_a: i64, batch: i64,
    info: *mut i32,
) -> c_int {
    run!("cpotrf", ctx, |exec| lapack::potrf::<C32>(
        exec, uplo, n, (a.cast(), lda, stride_a), batch, info,
    ))
}

/// Solves `A X = B` in place from potrf's factor. `info` is 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn teamblas_dpotrs_batch_strided(
    ctx: *mut Context, uplo: c_int, n: i64, nrhs: i64, a: *const f64, lda: i64, stride_a: i64,
    b: *mut f64, ldb: i64, stride_b: i64, batch: i64, info: *mut i32,
) -> c_int {
    run!("dpotrs", ctx, |exec| lapack::potrs::<f64>(
        exec, uplo, n, nrhs, (a, lda, stride_a), (b, ldb, stride_b), batch, info,
    ))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn teamblas_spotrs_batch_strided(
    ctx: *mut Context, uplo: c_int, n: i64, nrhs: i64, a: *const f32, lda: i64, stride_a: i64,
    b: *mut f32, ldb: i64, stride_b: i64, batch: i64, info: *mut i32,
) -> c_int {
    run!("spotrs", ctx, |exec| lapack::potrs::<f32>(
        exec, uplo, n, nrhs, (a, lda, stride_a), (b, ldb, stride_b), batch, info,
    ))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn teamblas_zpotrs_batch_strided(
    ctx: *mut Context, uplo: c_int, n: i64, nrhs: i64, a: *const c_void, lda: i64, stride_a: i64,
    b: *mut c_void, ldb: i64, stride_b: i64, batch: i64, info: *mut i32,
) -> c_int {
    run!("zpotrs", ctx, |exec| lapack::potrs::<C64>(
        exec, uplo, n, nrhs, (a.cast(), lda, stride_a), (b.cast(), ldb, stride_b), batch, info,
    ))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn teamblas_cpotrs_batch_strided(
    ctx: *mut Context, uplo: c_int, n: i64, nrhs: i64, a: *const c_void, lda: i64, stride_a: i64,
    b: *mut c_void, ldb: i64, stride_b: i64, batch: i64, info: *mut i32,
) -> c_int {
    run!("cpotrs", ctx, |exec| lapack::potrs::<C32>(
        exec, uplo, n, nrhs, (a.cast(), lda, stride_a), (b.cast(), ldb, stride_b), batch, info,
    ))
}
