//! The rank of an item: in the type, or known only at run time.

use std::fmt::Debug;

use super::axes::{Axes, Axis};
use crate::sealed::Sealed;

/// Items have `N` axes.
#[derive(Clone, Copy, Debug)]
pub enum Static<const N: usize> {}

/// The number of an item's axes is known only at run time.
#[derive(Clone, Copy, Debug)]
pub enum Dynamic {}

/// The number of axes of one item, batch axes not counted: [`Static`] or [`Dynamic`]. Sealed.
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

/// A rank that can stand for a matrix: 0, 1, 2, or [`Dynamic`], which is checked at dispatch.
#[diagnostic::on_unimplemented(
    message = "an item of rank `{Self}` is not a matrix",
    note = "items have rank 0, 1 or 2; if the leading axis counts items, say so with `.batched()`"
)]
pub trait MatrixRank: Rank {
    /// The rank of the transpose. A vector becomes a matrix of one row.
    type Transposed: MatrixRank;
}

/// A rank that has an axis to give to the batch: 1 to 8, or [`Dynamic`].
pub trait PositiveRank: Rank {
    /// The rank that is left.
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
