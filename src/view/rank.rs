//! The rank of an item: in the type, or known only at run time.

use std::fmt::Debug;

use super::axes::{Axes, Axis};
use crate::sealed::Sealed;

/// `Static<N>` is the rank of items that are known at compile time to have `N` axes. [`Rank`] has an example.
#[derive(Clone, Copy, Debug)]
pub enum Static<const N: usize> {}

/// `Dynamic` is the rank of items whose number of axes is known only at run time. [`Rank`] has an example.
#[derive(Clone, Copy, Debug)]
pub enum Dynamic {}

/// A `Rank` is the number of axes of one item, as a type: [`Static`] or [`Dynamic`]. Batch axes are not counted.
///
/// A view takes its rank from its [`Shape`](crate::Shape), so you seldom write one. Other crates cannot implement it.
///
/// ```
/// # use teamblas::*;
/// let matrices: View<f64, Static<2>> = View::new(&[0.0; 12], (2, [2, 3]))?;
/// let any: View<f64, Dynamic> = matrices.into_dynamic();
/// assert_eq!(any.into_static::<1>().unwrap_err().kind(), ErrorKind::Rank);
/// # Ok::<(), Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a rank",
    note = "a rank is `Static<N>` or `Dynamic`; the vector of an executor `E` is `Array<f64, Static<1>, E::Memory>`"
)]
pub trait Rank: Sealed + Copy + Debug + Send + Sync + 'static {
    #[doc(hidden)]
    type Axes: AsRef<[Axis]> + Copy + Debug + Send + Sync;

    /// `axes` must be as many as this rank allows.
    #[doc(hidden)]
    fn store(axes: &[Axis]) -> Self::Axes;
}

/// A `MatrixRank` is a [`Rank`] that can stand for a matrix: 0 for a number, 1 for a column, or 2.
///
/// [`Dynamic`] is one too, and a call then fails with [`Rank`](crate::ErrorKind::Rank) if the items have more axes.
///
/// ```
/// # use teamblas::*;
/// fn columns(a: View<f64, impl MatrixRank>) -> Option<usize> {
///     a.t().extent(a.batch_rank())
/// }
/// assert_eq!(columns(View::new(&[0.0; 12], (2, [2, 3]))?), Some(3));
/// assert_eq!(columns(View::new(&[0.0; 12], (2, [6]))?), Some(1));
/// # Ok::<(), Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "an item of rank `{Self}` is not a matrix",
    note = "items have rank 0, 1 or 2; if the leading axis counts items, say so with `.batched()`"
)]
pub trait MatrixRank: Rank {
    /// This is the rank of the transpose. A vector becomes a matrix of one row.
    type Transposed: MatrixRank;
}

/// A `PositiveRank` is a [`Rank`] of 1 to 8, or [`Dynamic`], so that [`View::batched`](crate::View::batched) has an axis to
/// give to the batch.
///
/// ```
/// # use teamblas::*;
/// let rows: View<f64, Static<1>> = View::new(&[0.0; 6], [2, 3])?.batched()?;
/// assert_eq!((rows.batch_rank(), rows.item_rank()), (1, 1));
/// # Ok::<(), Error>(())
/// ```
pub trait PositiveRank: Rank {
    /// This is the rank of items that have one axis fewer.
    type Smaller: Rank;
}

impl<const N: usize> Sealed for Static<N> {}
impl<const N: usize> Rank for Static<N> {
    type Axes = [Axis; N];
    #[inline]
    fn store(axes: &[Axis]) -> [Axis; N] {
        axes.try_into().expect("the rank was checked")
    }
}

impl Sealed for Dynamic {}
impl Rank for Dynamic {
    type Axes = Axes;
    #[inline]
    fn store(axes: &[Axis]) -> Axes {
        Axes::from_slice(axes)
    }
}

impl MatrixRank for Static<0> {
    type Transposed = Self;
}
impl MatrixRank for Static<1> {
    type Transposed = Static<2>;
}
impl MatrixRank for Static<2> {
    type Transposed = Self;
}
impl MatrixRank for Dynamic {
    type Transposed = Self;
}

impl PositiveRank for Dynamic {
    type Smaller = Self;
}

macro_rules! positive_ranks {
    ($($rank:literal)+) => {$(
        impl PositiveRank for Static<$rank> {
            type Smaller = Static<{ $rank - 1 }>;
        }
    )+};
}
positive_ranks!(1 2 3 4 5 6 7 8);
