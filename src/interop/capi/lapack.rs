//! LU and Cholesky with LAPACK's arguments. The callers of each must keep to the header's contract.

#![allow(clippy::too_many_arguments)]

use std::ffi::c_int;

use super::arguments::{Batch, Given, TEAMBLAS_COL_MAJOR, TRANSPOSE, TRIANGLE, at_least, output};
use super::info::{Conventions, Factors, Integers};
use crate::{Array, Executor, Result, Scalar, Status, Transpose, View, ViewMut};

/// # Safety
/// It must have `len` integers for each item, `step` apart.
unsafe fn integers<'a, T: crate::Element, E: Executor>(
    batch: &Batch<'a, E>,
    name: &'static str,
    (first, step): (*mut T, i64),
    len: usize,
) -> Result<Integers<'a, T, E::Memory>> {
    // SAFETY: passed on from the caller.
    unsafe { batch.vector(name, (first.cast_const(), 1, step), len)?.write() }?
        .reshape((batch.count, [len]))
}

/// Turns a factorisation's status into `info`, and counts its pivots from 1.
///
/// # Safety
/// `a` must be a view of memory that the caller vouches for.
unsafe fn finish<T: Scalar, E: Conventions>(
    exec: &E,
    status: Status,
    a: ViewMut<T, crate::Static<2>, E::Memory>,
    is_cholesky: bool,
    pivots: Integers<u32, E::Memory>,
    info: Integers<i32, E::Memory>,
) -> Result<()> {
    let [(count, step), (rows, down), (cols, across)] =
        [0, 1, 2].map(|axis| (a.extent(axis).unwrap_or(0), a.stride(axis).unwrap_or(0)));
    // SAFETY: the diagonal is part of `a`.
    let diagonals = unsafe {
        View::from_raw(exec, a.view().as_ptr(), (count, [rows.min(cols)]), [step, down + across])
    }?;
    exec.report(Factors { status, diagonals, is_cholesky }, pivots, info)
}

pub(super) unsafe fn getrf<T: Scalar>(
    exec: &impl Conventions,
    m: i64,
    n: i64,
    a: Given<*mut T>,
    (ipiv, stride): (*mut i32, i64),
    batch: i64,
    info: *mut i32,
) -> Result<()> {
    let (batch, m, n) =
        (Batch::new(exec, TEAMBLAS_COL_MAJOR, batch)?, at_least(0, "m", m)?, at_least(0, "n", n)?);
    // SAFETY: passed on from the caller.
    unsafe {
        let mut a = batch.matrix("a", output(a), [m, n])?.write()?;
        let mut pivots = integers(&batch, "ipiv", (ipiv.cast(), stride), m.min(n))?;
        let info = integers(&batch, "info", (info, 1), 1)?;
        let status = crate::lu(exec, a.view_mut(), pivots.view_mut())?;
        finish(exec, status, a, false, pivots, info)
    }
}

pub(super) unsafe fn getrs<T: Scalar>(
    exec: &impl Conventions,
    trans: c_int,
    n: i64,
    nrhs: i64,
    a: Given<*const T>,
    (ipiv, stride): (*const i32, i64),
    b: Given<*mut T>,
    batch: i64,
    info: *mut i32,
) -> Result<()> {
    let (batch, form) = (
        Batch::new(exec, TEAMBLAS_COL_MAJOR, batch)?,
        TRANSPOSE.get_or_letter("trans", trans, b"NTC")?,
    );
    let (n, nrhs) = (at_least(0, "n", n)?, at_least(0, "nrhs", nrhs)?);
    // SAFETY: passed on from the caller.
    let (factors, ipiv, b, info) = unsafe {
        (
            batch.matrix("a", a, [n, n])?.read(Transpose::No)?,
            batch
                .vector("ipiv", (ipiv, 1, stride), n)?
                .read(Transpose::No)?
                .reshape((batch.count, [n]))?,
            batch.matrix("b", output(b), [n, nrhs])?.write()?,
            integers(&batch, "info", (info, 1), 1)?,
        )
    };
    let mut pivots = Array::zeros(exec, (batch.count, [n]))?;
    exec.count_from_zero(ipiv, pivots.view_mut(), info)?;
    // As in LAPACK, singular factors show only in the infinities and NaNs of their solution.
    crate::lu_solve(exec, form, factors, pivots.view(), b).map(drop)
}

pub(super) unsafe fn potrf<T: Scalar>(
    exec: &impl Conventions,
    uplo: c_int,
    n: i64,
    a: Given<*mut T>,
    batch: i64,
    info: *mut i32,
) -> Result<()> {
    let (batch, triangle) = (
        Batch::new(exec, TEAMBLAS_COL_MAJOR, batch)?,
        TRIANGLE.get_or_letter("uplo", uplo, b"UL")?,
    );
    // SAFETY: passed on from the caller.
    unsafe {
        let mut a = batch.matrix("a", output(a), [at_least(0, "n", n)?; 2])?.write()?;
        let (none, info) = (
            integers(&batch, "ipiv", (std::ptr::null_mut(), 0), 0)?,
            integers(&batch, "info", (info, 1), 1)?,
        );
        let status = crate::cholesky(exec, triangle, a.view_mut())?;
        finish(exec, status, a, true, none, info)
    }
}

pub(super) unsafe fn potrs<T: Scalar>(
    exec: &impl Conventions,
    uplo: c_int,
    n: i64,
    nrhs: i64,
    a: Given<*const T>,
    b: Given<*mut T>,
    batch: i64,
    info: *mut i32,
) -> Result<()> {
    let (batch, triangle) = (
        Batch::new(exec, TEAMBLAS_COL_MAJOR, batch)?,
        TRIANGLE.get_or_letter("uplo", uplo, b"UL")?,
    );
    let (n, nrhs) = (at_least(0, "n", n)?, at_least(0, "nrhs", nrhs)?);
    // SAFETY: passed on from the caller, and 0 has the same bits as an `f32`.
    unsafe {
        let (factor, b) = (
            batch.matrix("a", a, [n, n])?.read(Transpose::No)?,
            batch.matrix("b", output(b), [n, nrhs])?.write()?,
        );
        let info = integers(&batch, "info", (info.cast::<f32>(), 1), 1)?;
        crate::cholesky_solve(exec, triangle, factor, b).map(drop)?;
        crate::scale(exec, 0.0, info)
    }
}
