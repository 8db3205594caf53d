//! Views from and to faer's.

use faer::{ColMut, ColRef, MatMut, MatRef};

use super::raw::host::{as_matrix, refuse_conjugated, view, view_mut};
use crate::{Error, MatrixRank, Result, Static, View, ViewMut};

impl<'a, T> TryFrom<MatRef<'a, T>> for View<'a, T, Static<2>> {
    type Error = Error;

    fn try_from(x: MatRef<'a, T>) -> Result<Self> {
        // SAFETY: these are the parts of a borrow for 'a.
        unsafe { view(x.as_ptr(), [x.nrows(), x.ncols()], &[x.row_stride(), x.col_stride()]) }
    }
}

impl<'a, T> TryFrom<MatMut<'a, T>> for ViewMut<'a, T, Static<2>> {
    type Error = Error;

    fn try_from(x: MatMut<'a, T>) -> Result<Self> {
        // SAFETY: these are the parts of an exclusive borrow for 'a.
        unsafe {
            view_mut(x.as_ptr_mut(), [x.nrows(), x.ncols()], &[x.row_stride(), x.col_stride()])
        }
    }
}

impl<'a, T> TryFrom<ColRef<'a, T>> for View<'a, T, Static<1>> {
    type Error = Error;

    fn try_from(x: ColRef<'a, T>) -> Result<Self> {
        // SAFETY: these are the parts of a borrow for 'a.
        unsafe { view(x.as_ptr(), [x.nrows()], &[x.row_stride()]) }
    }
}

impl<'a, T> TryFrom<ColMut<'a, T>> for ViewMut<'a, T, Static<1>> {
    type Error = Error;

    fn try_from(x: ColMut<'a, T>) -> Result<Self> {
        // SAFETY: these are the parts of an exclusive borrow for 'a.
        unsafe { view_mut(x.as_ptr_mut(), [x.nrows()], &[x.row_stride()]) }
    }
}

/// This converts one item. It fails with [`BatchCount`](crate::ErrorKind::BatchCount) for a batch, and with
/// [`Argument`](crate::ErrorKind::Argument) for a conjugated view.
impl<'a, T: 'static, R: MatrixRank> TryFrom<View<'a, T, R>> for MatRef<'a, T> {
    type Error = Error;

    fn try_from(x: View<'a, T, R>) -> Result<Self> {
        refuse_conjugated("faer", &x)?;
        let [rows, cols] = as_matrix("faer", &x.layout)?;
        // SAFETY: every index addresses an element that is borrowed for 'a.
        Ok(unsafe { Self::from_raw_parts(x.first, rows.len, cols.len, rows.stride, cols.stride) })
    }
}

/// This converts one item. It fails with [`BatchCount`](crate::ErrorKind::BatchCount) for a batch.
impl<'a, T, R: MatrixRank> TryFrom<ViewMut<'a, T, R>> for MatMut<'a, T> {
    type Error = Error;

    fn try_from(x: ViewMut<'a, T, R>) -> Result<Self> {
        let [rows, cols] = as_matrix("faer", &x.layout)?;
        // SAFETY: the indices address distinct elements that are borrowed exclusively for 'a.
        Ok(unsafe {
            Self::from_raw_parts_mut(x.first, rows.len, cols.len, rows.stride, cols.stride)
        })
    }
}
