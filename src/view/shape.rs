//! How a caller writes extents down.

use super::axes::Axes;
use super::rank::{Dynamic, Rank, Static};
use crate::error::Result;
use crate::sealed::Sealed;

/// A `Shape` gives the extents of an item, after those of the batch if there is one.
///
/// | Written | Means |
/// | --- | --- |
/// | `[3, 4]` | one 3 x 4 matrix, of static rank |
/// | `&extents[..]` | one item, of dynamic rank |
/// | `(count, [3, 4])` | a batch of `count` such matrices |
/// | `(cells, points, [3, 4])` | a batch with two axes |
/// | `(count, [])` | a batch of scalars |
///
/// There can be 8 axes in all. Other crates cannot implement it.
///
/// ```
/// # use teamblas::*;
/// let data = [0.0; 24];
/// let (one, batch) = (View::new(&data, [2, 3, 4])?, View::new(&data, (2, [3, 4]))?);
/// assert_eq!((one.batch_rank(), one.item_rank()), (0, 3));
/// assert_eq!((batch.batch_rank(), batch.item_rank()), (1, 2));
/// # Ok::<(), Error>(())
/// ```
pub trait Shape: Sealed {
    /// This is the rank of one item.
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
