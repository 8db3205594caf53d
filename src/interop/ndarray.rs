//! Views from and to ndarray's.

use ndarray::{ArrayView, ArrayViewMut, Axis, Dim, Dimension, IxDyn, ShapeBuilder, StrideShape};

use super::raw::host::{refuse_conjugated, view, view_mut};
use crate::error::ensure;
use crate::view::Layout;
use crate::{Dynamic, Error, Rank, Result, Static, View, ViewMut};

macro_rules! from_ndarray {
    ($([$($generics:tt)*] $dimension:ty => $rank:ty, |$extents:ident| $shape:expr;)+) => {$(
        /// This views the whole array as one item. [`batched`](View::batched) makes its leading axes count items.
        impl<'a, T, $($generics)*> TryFrom<ArrayView<'a, T, $dimension>> for View<'a, T, $rank>
        where
            $dimension: Dimension,
        {
            type Error = Error;

            fn try_from(x: ArrayView<'a, T, $dimension>) -> Result<Self> {
                let $extents = x.shape();
                // SAFETY: these are the parts of a borrow for 'a.
                unsafe { view(x.as_ptr(), $shape, x.strides()) }
            }
        }

        impl<'a, T, $($generics)*> TryFrom<ArrayViewMut<'a, T, $dimension>> for ViewMut<'a, T, $rank>
        where
            $dimension: Dimension,
        {
            type Error = Error;

            fn try_from(mut x: ArrayViewMut<'a, T, $dimension>) -> Result<Self> {
                let (first, $extents) = (x.as_mut_ptr(), x.shape());
                // SAFETY: these are the parts of an exclusive borrow for 'a.
                unsafe { view_mut(first, $shape, x.strides()) }
            }
        }
    )+};
}
from_ndarray! {
    [const N: usize] Dim<[usize; N]> => Static<N>, |extents| std::array::from_fn::<_, N, _>(|axis| extents[axis]);
    [] IxDyn => Dynamic, |extents| extents;
}

/// ndarray only builds views that run forwards. This is the offset and shape of that one.
fn forwards<D: Dimension>(layout: &Layout<impl Rank>) -> Result<(isize, StrideShape<D>)> {
    let found = layout.iter().count();
    let expected = D::NDIM.unwrap_or(found);
    ensure!(expected == found, Rank, "to ndarray: expected {expected} axes in all, found {layout}");
    let (mut offset, mut extents, mut strides) = (0, D::zeros(found), D::zeros(found));
    for (i, axis) in layout.iter().enumerate() {
        (extents[i], strides[i]) = (axis.len, axis.stride.unsigned_abs());
        offset += axis.stride.min(0) * (axis.len as isize - 1);
    }
    Ok((offset, if layout.len() == 0 { extents.into() } else { extents.strides(strides) }))
}

fn backward_axes(layout: &Layout<impl Rank>) -> impl Iterator<Item = Axis> {
    layout.iter().enumerate().filter(|(_, axis)| axis.stride < 0).map(|(i, _)| Axis(i))
}

/// The array has the batch axes first. It fails with [`Rank`](crate::ErrorKind::Rank) for another number of axes, and with
/// [`Argument`](crate::ErrorKind::Argument) for a conjugated view.
impl<'a, T: 'static, R: Rank, D: Dimension> TryFrom<View<'a, T, R>> for ArrayView<'a, T, D> {
    type Error = Error;

    fn try_from(x: View<'a, T, R>) -> Result<Self> {
        refuse_conjugated("ndarray", &x)?;
        let (offset, shape) = forwards(&x.layout)?;
        // SAFETY: it addresses the same elements, which are borrowed for 'a.
        let mut array = unsafe { Self::from_shape_ptr(shape, x.first.wrapping_offset(offset)) };
        backward_axes(&x.layout).for_each(|axis| array.invert_axis(axis));
        Ok(array)
    }
}

/// The array has the batch axes first. It fails with [`Rank`](crate::ErrorKind::Rank) for another number of axes.
impl<'a, T, R: Rank, D: Dimension> TryFrom<ViewMut<'a, T, R>> for ArrayViewMut<'a, T, D> {
    type Error = Error;

    fn try_from(x: ViewMut<'a, T, R>) -> Result<Self> {
        let (offset, shape) = forwards(&x.layout)?;
        // SAFETY: it addresses the same distinct elements, which are borrowed exclusively for 'a.
        let mut array = unsafe { Self::from_shape_ptr(shape, x.first.wrapping_offset(offset)) };
        backward_axes(&x.layout).for_each(|axis| array.invert_axis(axis));
        Ok(array)
    }
}
