//! Batches over slices of items whose size is in their type.

use crate::error::Result;
use crate::view::Layout;
use crate::{Element, Rank, Static, View, ViewMut};

/// A `FixedItem` is an item with its extents in its type: an array of one to three axes, or with the `nalgebra` feature a
/// static matrix or vector. [`View::from_items`] has an example. Other crates cannot implement it.
pub trait FixedItem: Sealed {
    /// This is the type of the item's entries.
    type Entry;
    /// This is the item's rank, which is 2 for nalgebra's vectors.
    type Rank: Rank;

    /// That of `count` items, which must hold their entries and nothing else.
    #[doc(hidden)]
    fn layout(count: usize) -> Result<Layout<Self::Rank>>;
}

/// A seal of its own, since arrays are also shapes.
pub trait Sealed {}

macro_rules! arrays {
    ($($rank:literal: $($extent:ident)+ => $array:ty;)+) => {$(
        impl<T: Element, $(const $extent: usize),+> Sealed for $array {}
        impl<T: Element, $(const $extent: usize),+> FixedItem for $array {
            type Entry = T;
            type Rank = Static<$rank>;

            fn layout(count: usize) -> Result<Layout<Self::Rank>> {
                Layout::packed((count, [$($extent),+]))
            }
        }
    )+};
}
arrays! {
    1: N => [T; N];
    2: M N => [[T; N]; M];
    3: L M N => [[[T; N]; M]; L];
}

impl<'a, T, R: Rank> View<'a, T, R> {
    /// Views a slice of [fixed-size items](FixedItem) as a batch with one batch axis. It can only fail with
    /// [`Overflow`](crate::ErrorKind::Overflow), if an `isize` cannot hold the product of the extents.
    ///
    /// ```
    /// # use teamblas::*;
    /// let (turns, points) = ([[[0.0, -1.0], [1.0, 0.0]], [[-1.0, 0.0], [0.0, -1.0]]], [[3.0, 4.0], [1.0, 2.0]]);
    /// let (a, x, mut turned) = (View::from_items(&turns)?, View::from_items(&points)?, [[0.0; 2]; 2]);
    /// gemv(&Cpu::new(), 1.0, a, x, 0.0, ViewMut::from_items(&mut turned)?)?;
    /// assert_eq!(turned, [[-4.0, 3.0], [-1.0, -2.0]]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn from_items<I: FixedItem<Entry = T, Rank = R>>(items: &'a [I]) -> Result<Self> {
        // SAFETY: the layout covers the entries of the slice, which is borrowed for 'a.
        Ok(unsafe { Self::from_parts(items.as_ptr().cast(), I::layout(items.len())?, &()) })
    }
}

impl<'a, T, R: Rank> ViewMut<'a, T, R> {
    /// Views a slice of items as a writable batch, as [`View::from_items`] does for reading. That method has an example.
    pub fn from_items<I: FixedItem<Entry = T, Rank = R>>(items: &'a mut [I]) -> Result<Self> {
        // SAFETY: the layout covers each entry of the slice once, and that is borrowed exclusively for 'a.
        Ok(unsafe { Self::from_parts(items.as_mut_ptr().cast(), I::layout(items.len())?, &()) })
    }
}
