//! Views from and to nalgebra's, and batches of its static matrices.

use nalgebra::{
    DMatrixView, DMatrixViewMut, Dim, Dyn, Matrix, RawStorage, RawStorageMut, SMatrix, ViewStorage,
    ViewStorageMut,
};

use super::fixed::{FixedItem, Sealed};
use super::raw::host::{as_matrix, refuse_conjugated, view, view_mut};
use crate::error::ensure;
use crate::view::{Layout, Rank};
use crate::{Error, MatrixRank, Result, Static, View, ViewMut};

impl<T, const M: usize, const N: usize> Sealed for SMatrix<T, M, N> {}
impl<T, const M: usize, const N: usize> FixedItem for SMatrix<T, M, N> {
    type Entry = T;
    type Rank = Static<2>;

    fn layout(count: usize) -> Result<Layout<Static<2>>> {
        // nalgebra declares it `repr(C)`, round an array of columns.
        const { assert!(size_of::<Self>() == M * N * size_of::<T>()) };
        Ok(Layout::packed((count, [N, M]))?.transpose())
    }
}

fn parts<T, M: Dim, N: Dim>(
    x: &Matrix<T, M, N, impl RawStorage<T, M, N>>,
) -> ([usize; 2], [isize; 2]) {
    (x.shape().into(), <[usize; 2]>::from(x.strides()).map(|stride| stride as isize))
}

/// For any matrix, vector or view.
impl<'a, T, M: Dim, N: Dim, S: RawStorage<T, M, N>> TryFrom<&'a Matrix<T, M, N, S>>
    for View<'a, T, Static<2>>
{
    type Error = Error;

    fn try_from(x: &'a Matrix<T, M, N, S>) -> Result<Self> {
        let (shape, strides) = parts(x);
        // SAFETY: these are the parts of a borrow for 'a.
        unsafe { view(x.as_ptr(), shape, &strides) }
    }
}

impl<'a, T, M: Dim, N: Dim, S: RawStorageMut<T, M, N>> TryFrom<&'a mut Matrix<T, M, N, S>>
    for ViewMut<'a, T, Static<2>>
{
    type Error = Error;

    fn try_from(x: &'a mut Matrix<T, M, N, S>) -> Result<Self> {
        let (shape, strides) = parts(x);
        // SAFETY: these are the parts of an exclusive borrow for 'a.
        unsafe { view_mut(x.as_mut_ptr(), shape, &strides) }
    }
}

/// The shape and the strides. nalgebra's iterators find the end of a column by its stride, so
/// those that are never used become a packed matrix's.
fn dynamic(layout: &Layout<impl Rank>) -> Result<[(Dyn, Dyn); 2]> {
    let [rows, cols] = as_matrix("nalgebra", layout)?;
    let down = if rows.len > 1 && cols.len > 0 { rows.stride } else { 1 };
    let across = if cols.len > 1 && rows.len > 0 {
        cols.stride
    } else {
        down.saturating_mul(rows.len.max(1) as isize)
    };
    ensure!(
        down > 0 && across > 0,
        Strides,
        "to nalgebra: expected strides above 0, found {layout:?}"
    );
    Ok([(Dyn(rows.len), Dyn(cols.len)), (Dyn(down as usize), Dyn(across as usize))])
}

/// For one item that is not conjugated, with strides above 0.
impl<'a, T: 'static, R: MatrixRank> TryFrom<View<'a, T, R>> for DMatrixView<'a, T, Dyn, Dyn> {
    type Error = Error;

    fn try_from(x: View<'a, T, R>) -> Result<Self> {
        refuse_conjugated("nalgebra", &x)?;
        let [shape, strides] = dynamic(&x.layout)?;
        // SAFETY: every index addresses an element that is borrowed for 'a.
        Ok(Self::from_data(unsafe { ViewStorage::from_raw_parts(x.first, shape, strides) }))
    }
}

/// For one item with strides above 0.
impl<'a, T, R: MatrixRank> TryFrom<ViewMut<'a, T, R>> for DMatrixViewMut<'a, T, Dyn, Dyn> {
    type Error = Error;

    fn try_from(x: ViewMut<'a, T, R>) -> Result<Self> {
        let [shape, strides] = dynamic(&x.layout)?;
        // SAFETY: the indices address distinct elements that are borrowed exclusively for 'a.
        Ok(Self::from_data(unsafe { ViewStorageMut::from_raw_parts(x.first, shape, strides) }))
    }
}
