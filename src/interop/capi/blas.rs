//! GEMM, GEMV and TRSM with BLAS's arguments. The callers of each must keep to the header's contract.

#![allow(clippy::too_many_arguments)]

use std::ffi::c_int;

use super::arguments::{
    Batch, DIAGONAL, Given, SIDE, TRANSPOSE, TRIANGLE, at_least, output, scalar,
};
use crate::{Executor, Result, Scalar, Side, Transpose, Triangle};

/// The extents of a matrix whose `form` has these, or the other way round.
fn turned([rows, cols]: [usize; 2], form: Transpose) -> [usize; 2] {
    if form == Transpose::No { [rows, cols] } else { [cols, rows] }
}

pub(super) unsafe fn gemm<T: Scalar>(
    exec: &impl Executor,
    layout: c_int,
    transa: c_int,
    transb: c_int,
    m: i64,
    n: i64,
    k: i64,
    alpha: *const T,
    a: Given<*const T>,
    b: Given<*const T>,
    beta: *const T,
    c: Given<*mut T>,
    batch: i64,
) -> Result<()> {
    let (batch, of_a, of_b) = (
        Batch::new(exec, layout, batch)?,
        TRANSPOSE.get("transa", transa)?,
        TRANSPOSE.get("transb", transb)?,
    );
    let (m, n, k) = (at_least(0, "m", m)?, at_least(0, "n", n)?, at_least(0, "k", k)?);
    // SAFETY: passed on from the caller.
    unsafe {
        let (alpha, beta) = (scalar("alpha", alpha)?, scalar("beta", beta)?);
        let is_unread = alpha.is_zero() || m == 0 || n == 0;
        let a = batch.matrix("a", a, turned([m, k], of_a))?.unread_if(is_unread).read(of_a)?;
        let b = batch.matrix("b", b, turned([k, n], of_b))?.unread_if(is_unread).read(of_b)?;
        crate::gemm(exec, alpha, a, b, beta, batch.matrix("c", output(c), [m, n])?.write()?)
    }
}

pub(super) unsafe fn gemv<T: Scalar>(
    exec: &impl Executor,
    layout: c_int,
    trans: c_int,
    m: i64,
    n: i64,
    alpha: *const T,
    a: Given<*const T>,
    x: Given<*const T>,
    beta: *const T,
    y: Given<*mut T>,
    batch: i64,
) -> Result<()> {
    let (batch, form) = (Batch::new(exec, layout, batch)?, TRANSPOSE.get("trans", trans)?);
    let stored = [at_least(0, "m", m)?, at_least(0, "n", n)?];
    let [rows, cols] = turned(stored, form);
    // SAFETY: passed on from the caller.
    unsafe {
        let (alpha, beta) = (scalar("alpha", alpha)?, scalar("beta", beta)?);
        let is_unread = alpha.is_zero() || rows == 0;
        let a = batch.matrix("a", a, stored)?.unread_if(is_unread).read(form)?;
        let x = batch.vector("x", x, cols)?.unread_if(is_unread).read(Transpose::No)?;
        crate::gemv(exec, alpha, a, x, beta, batch.vector("y", output(y), rows)?.write()?)
    }
}

pub(super) unsafe fn trsm<T: Scalar>(
    exec: &impl Executor,
    layout: c_int,
    side: c_int,
    uplo: c_int,
    trans: c_int,
    diag: c_int,
    m: i64,
    n: i64,
    alpha: *const T,
    a: Given<*const T>,
    b: Given<*mut T>,
    batch: i64,
) -> Result<()> {
    let (batch, side, form) =
        (Batch::new(exec, layout, batch)?, SIDE.get("side", side)?, TRANSPOSE.get("trans", trans)?);
    let is_upper = (TRIANGLE.get("uplo", uplo)? == Triangle::Upper) == (form == Transpose::No);
    let (triangle, diagonal) =
        (if is_upper { Triangle::Upper } else { Triangle::Lower }, DIAGONAL.get("diag", diag)?);
    let (m, n) = (at_least(0, "m", m)?, at_least(0, "n", n)?);
    let a = batch.matrix("a", a, [if side == Side::Left { m } else { n }; 2])?;
    // SAFETY: passed on from the caller.
    unsafe {
        let (alpha, b) = (scalar("alpha", alpha)?, batch.matrix("b", output(b), [m, n])?.write()?);
        if alpha.is_zero() || b.is_empty() {
            return crate::scale(exec, T::ZERO, b);
        }
        // As in BLAS, a singular triangle shows only in the infinities and NaNs of its solution.
        crate::trsm(exec, side, triangle, diagonal, alpha, a.read(form)?, b).map(drop)
    }
}
