//! How a caller writes extents down.

use super::axes::Axes;
use super::rank::{Dynamic, Rank, Static};
use crate::error::Result;
use crate::sealed::Sealed;

/// The extents of an item, after those of the batch if there is one. Sealed.
///
/// | Written | Means |
/// | --- | --- |
/// | `[3, 4]` | one 3 x 4 matrix, of static rank |
/// | `&extents[..]` | one item, of dynamic rank |
/// | `(count, [3, 4])` | a batch of `count` such matrices |
/// | `(cells, points, [3, 4])` | a batch with two axes |
/// | `(count, [])` | a batch of scalars |
pub trait Shape: Sealed {
    /// The rank of one item.
    type Rank: Rank;

    /// All axes, with strides still to be set, and how many of them are batch axes.
    #[doc(hidden)]
    fn axes(&self) -> Result<(Axes, usize)>;
}

macro_rules! shapes {
    ([$($generics:tt)*] $item:ty => $rank:ty) => {
        shapes!([$($generics)*] $item => $rank, item => [], item);
        shapes!([$($generics)*] (usize, $item) => $rank, (count, item) => [count], item);
        shapes!([$($generics)*] (usize, usize, $item) => $rank, (i, j, item) => [i, j], item);
    };
    ([$($generics:tt)*] $shape:ty => $rank:ty, $pattern:pat => $batch:expr, $item:ident) => {
        impl<$($generics)*> Sealed for $shape {}
        impl<$($generics)*> Shape for $shape {
            type Rank = $rank;
            #[inline]
            fn axes(&self) -> Result<(Axes, usize)> {
                let $pattern = *self;
                let batch: &[usize] = &$batch;
                Ok((Axes::from_extents(batch, &$item[..])?, batch.len()))
            }
        }
    };
}
shapes!([const N: usize] [usize; N] => Static<N>);
shapes!([] &[usize] => Dynamic);
