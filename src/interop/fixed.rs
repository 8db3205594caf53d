//! Batches over slices of items whose size is in their type.

use crate::error::Result;
use crate::view::Layout;
use crate::{Element, Rank, Static, View, ViewMut};

/// An item with its extents in its type: an array of one to three axes, or with the `nalgebra` feature a
/// static matrix or vector. Sealed.
pub trait FixedItem: Sealed {
    /// The type of its entries.
    type Entry;
    /// Its rank. That of nalgebra's vectors is 2.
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
    /// Views a slice of items as a batch.
    ///
    /// ```
    /// use teamblas::{Cpu, View, ViewMut, gemv};
    ///
    /// let (turns, points, mut turned) = ([[[0.0, -1.0], [1.0, 0.0]]], [[3.0, 4.0]], [[0.0; 2]]);
    /// let (a, x) = (View::from_items(&turns)?, View::from_items(&points)?);
    /// gemv(&Cpu::new(), 1.0, a, x, 0.0, ViewMut::from_items(&mut turned)?)?;
    /// assert_eq!(turned, [[-4.0, 3.0]]);
    /// # Ok::<(), teamblas::Error>(())
    /// ```
    pub fn from_items<I: FixedItem<Entry = T, Rank = R>>(items: &'a [I]) -> Result<Self> {
        // SAFETY: the layout covers the entries of the slice, which is borrowed for 'a.
        Ok(unsafe { Self::from_parts(items.as_ptr().cast(), I::layout(items.len())?, &()) })
    }
}

impl<'a, T, R: Rank> ViewMut<'a, T, R> {
    /// Views a slice of items as a batch, like [`View::from_items`].
    pub fn from_items<I: FixedItem<Entry = T, Rank = R>>(items: &'a mut [I]) -> Result<Self> {
        // SAFETY: the layout covers each entry of the slice once, and that is borrowed exclusively for 'a.
        Ok(unsafe { Self::from_parts(items.as_mut_ptr().cast(), I::layout(items.len())?, &()) })
    }
}
