//! Views from and to nalgebra's, and batches of its static matrices.

use nalgebra::{
    DMatrixView, DMatrixViewMut, Dim, Dyn, Matrix, RawStorage, RawStorageMut, SMatrix, U1,
    ViewStorage, ViewStorageMut,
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

/// This views any matrix, vector or view of nalgebra's as one item.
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

impl<'a, T: 'static, R: MatrixRank> View<'a, T, R> {
    /// Converts this item to a view of nalgebra's, with no copy. The result is like a block of a `DMatrix`, and so is safe
    /// in all of nalgebra. It needs the feature `nalgebra`.
    ///
    /// # Errors
    /// It fails with [`BatchCount`](crate::ErrorKind::BatchCount) if the view is a batch, and with
    /// [`Argument`](crate::ErrorKind::Argument) if it is conjugated. It fails with [`Strides`](crate::ErrorKind::Strides)
    /// unless the columns are contiguous and follow one another without overlap. A row-major item, such as that of an
    /// [`Array`](crate::Array), is therefore converted as its transpose.
    ///
    /// # Example
    /// ```
    /// use nalgebra::DVector;
    /// use teamblas::View;
    ///
    /// let (by_rows, x) = (View::new(&[1.0, 2.0, 3.0, 4.0], [2, 2])?, DVector::from_vec(vec![1.0, 0.0]));
    /// let transposed = by_rows.t().into_nalgebra()?;
    /// assert_eq!(transposed.tr_mul(&x).as_slice(), [1.0, 3.0]); // This is A times x, with no copy.
    /// assert_eq!((transposed.transpose() * x).as_slice(), [1.0, 3.0]); // This copies A into a `DMatrix`.
    /// # Ok::<(), teamblas::Error>(())
    /// ```
    pub fn into_nalgebra(self) -> Result<DMatrixView<'a, T>> {
        refuse_conjugated("nalgebra", &self)?;
        let (shape, strides) = by_columns(&self.layout)?;
        // SAFETY: every index addresses an element that is borrowed for 'a.
        Ok(Matrix::from_data(unsafe { ViewStorage::from_raw_parts(self.first, shape, strides) }))
    }
}

impl<'a, T, R: MatrixRank> ViewMut<'a, T, R> {
    /// Converts this item to a writable view of nalgebra's. It has the rules and the errors of [`View::into_nalgebra`],
    /// which has an example.
    pub fn into_nalgebra(self) -> Result<DMatrixViewMut<'a, T>> {
        let (shape, strides) = by_columns(&self.layout)?;
        // SAFETY: the indices address distinct elements that are borrowed exclusively for 'a.
        Ok(Matrix::from_data(unsafe { ViewStorageMut::from_raw_parts(self.first, shape, strides) }))
    }
}

/// The shape and the strides of an item that lies as a block of a column-major matrix does.
fn by_columns(layout: &Layout<impl Rank>) -> Result<((Dyn, Dyn), (U1, Dyn))> {
    let [rows, cols] = as_matrix("nalgebra", layout)?;
    let (height, is_empty) = (rows.len as isize, layout.len() == 0);
    let across = if is_empty || cols.len == 1 { height } else { cols.stride };
    ensure!(
        (is_empty || rows.len == 1 || rows.stride == 1) && across >= height,
        Strides,
        "to nalgebra: expected contiguous columns that follow one another, found {layout:?}; convert a row-major \
         item as its transpose, with `.t()`, and copy any other"
    );
    Ok(((Dyn(rows.len), Dyn(cols.len)), (U1, Dyn(across as usize))))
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

/// This converts one item that is not conjugated, and whose strides are above 0.
///
/// <div class="warning">
///
/// Use [`View::into_nalgebra`] instead. When the step from one row to the next is above 1, as in any row-major
/// matrix, nalgebra 0.35 reads and writes out of bounds in products and in `axpy`
/// (<https://github.com/dimforge/nalgebra/issues/1616>). Only index, iterate over or copy such a result.
///
/// </div>
impl<'a, T: 'static, R: MatrixRank> TryFrom<View<'a, T, R>> for DMatrixView<'a, T, Dyn, Dyn> {
    type Error = Error;

    fn try_from(x: View<'a, T, R>) -> Result<Self> {
        refuse_conjugated("nalgebra", &x)?;
        let [shape, strides] = dynamic(&x.layout)?;
        // SAFETY: every index addresses an element that is borrowed for 'a.
        Ok(Self::from_data(unsafe { ViewStorage::from_raw_parts(x.first, shape, strides) }))
    }
}

/// This converts one item whose strides are above 0.
///
/// <div class="warning">
///
/// Use [`ViewMut::into_nalgebra`] instead. When the step from one row to the next is above 1, as in any row-major
/// matrix, nalgebra 0.35 reads and writes out of bounds in products and in `axpy`
/// (<https://github.com/dimforge/nalgebra/issues/1616>). Only index, iterate over or copy such a result.
///
/// </div>
impl<'a, T, R: MatrixRank> TryFrom<ViewMut<'a, T, R>> for DMatrixViewMut<'a, T, Dyn, Dyn> {
    type Error = Error;

    fn try_from(x: ViewMut<'a, T, R>) -> Result<Self> {
        let [shape, strides] = dynamic(&x.layout)?;
        // SAFETY: the indices address distinct elements that are borrowed exclusively for 'a.
        Ok(Self::from_data(unsafe { ViewStorageMut::from_raw_parts(x.first, shape, strides) }))
    }
}
