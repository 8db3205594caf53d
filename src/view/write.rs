//! The writable view.

use std::marker::PhantomData;
use std::ops::RangeBounds;

use super::methods::view_methods;
use super::{Dynamic, Host, Layout, MatrixRank, Memory, PositiveRank, Rank, Shape, Static, View};
use crate::error::{Result, ensure};

/// A `ViewMut` is a [`View`] through which an item, or a batch of items, can be written. No two of its indices reach the
/// same entry.
///
/// Operations take it by value. To use it again, pass [`view_mut`](Self::view_mut) instead.
///
/// ```
/// use teamblas::ViewMut;
///
/// let mut data = [0.0; 6];
/// // Two vectors of length 3, interleaved: the batch axis is the fast one.
/// let mut batch = ViewMut::strided(&mut data, 0, (2, [3]), [1, 2])?;
/// batch.view_mut().item(1)?.set([0], 5.0)?;
/// batch.set([0, 2], 7.0)?;
/// assert_eq!(data, [0.0, 5.0, 0.0, 0.0, 7.0, 0.0]);
/// # Ok::<(), teamblas::Error>(())
/// ```
pub struct ViewMut<'a, T, R: Rank = Dynamic, M: Memory = Host> {
    /// The element at index 0.
    pub(crate) first: *mut T,
    pub(crate) layout: Layout<R>,
    pub(crate) owner: &'a M::Owner,
    data: PhantomData<&'a mut [T]>,
}

// SAFETY: a writable view is an exclusive borrow of its elements, like `&mut [T]`.
unsafe impl<T: Send, R: Rank, M: Memory> Send for ViewMut<'_, T, R, M> {}
// SAFETY: nothing can be written through a shared reference to it.
unsafe impl<T: Sync, R: Rank, M: Memory> Sync for ViewMut<'_, T, R, M> {}

impl<'a, T, R: Rank> ViewMut<'a, T, R> {
    /// Views all of `data` for writing, in row-major order. It takes its shape and fails as [`View::new`] does.
    #[inline]
    pub fn new(data: &'a mut [T], shape: impl Shape<Rank = R>) -> Result<Self> {
        let layout = Layout::covering(shape, data.len())?;
        // SAFETY: a packed layout has no overlap, and it was checked against `data`.
        Ok(unsafe { Self::from_parts(data.as_mut_ptr(), layout, &()) })
    }

    /// Views part of `data` for writing. It takes its offset and strides, and fails, as [`View::strided`] does.
    ///
    /// The axes must also nest: taken in order of size, each stride must step past all that the smaller ones reach.
    /// Otherwise the error is [`Overlap`](crate::ErrorKind::Overlap). [`ViewMut`] has an example.
    pub fn strided(
        data: &'a mut [T],
        offset: usize,
        shape: impl Shape<Rank = R>,
        strides: impl AsRef<[isize]>,
    ) -> Result<Self> {
        let layout = Layout::strided(offset, shape, strides.as_ref(), data.len())?.writable()?;
        // SAFETY: the layout was checked for overlap and against `data`.
        Ok(unsafe { Self::from_parts(data.as_mut_ptr().wrapping_add(offset), layout, &()) })
    }

    /// Writes one entry, given an index for every axis, batch axes first. It fails as [`View::get`] does.
    #[inline]
    pub fn set(&mut self, index: impl AsRef<[usize]>, value: T) -> Result<()> {
        let offset = self.layout.offset_of(index.as_ref())?;
        // SAFETY: the index is within the extents, and the host data is borrowed exclusively.
        unsafe { *self.first.offset(offset) = value };
        Ok(())
    }
}

impl<'a, T, R: Rank, M: Memory> ViewMut<'a, T, R, M> {
    /// # Safety
    /// The indices of `layout` must address distinct elements of `owner`, which nothing else uses
    /// for 'a.
    #[inline]
    pub(crate) unsafe fn from_parts(first: *mut T, layout: Layout<R>, owner: &'a M::Owner) -> Self {
        Self { first, layout, owner, data: PhantomData }
    }

    /// `offset` and `layout` must come from a method of `self.layout` that repeats no element.
    #[inline]
    fn relaid<S: Rank>(self, offset: isize, layout: Layout<S>) -> ViewMut<'a, T, S, M> {
        let Self { first, owner, data, .. } = self;
        ViewMut { first: first.wrapping_offset(offset), layout, owner, data }
    }

    /// Returns the address of the first entry, for code outside this crate to write through. See [`View::as_ptr`].
    pub fn as_mut_ptr(&mut self) -> *mut T {
        self.first
    }

    /// Borrows this view for reading.
    #[inline]
    pub fn view(&self) -> View<'_, T, R, M> {
        // SAFETY: nothing is written while `self` is borrowed.
        unsafe { View::from_parts(self.first, self.layout, self.owner) }
    }

    /// Borrows this view for writing, so that it can be used again afterwards.
    #[inline]
    pub fn view_mut(&mut self) -> ViewMut<'_, T, R, M> {
        ViewMut { ..*self }
    }

    /// Splits one axis into the entries before `index` and the rest, so that both parts can be written at once. It fails
    /// with [`OutOfBounds`](crate::ErrorKind::OutOfBounds) if `index` is greater than the extent.
    ///
    /// ```
    /// # use teamblas::*;
    /// let mut x = [1.0, 2.0, 0.0, 0.0];
    /// let (first, second) = ViewMut::new(&mut x, (2, [2]))?.split_at(0, 1)?;
    /// copy(&Cpu::new(), first.view(), second)?;
    /// assert_eq!(x, [1.0, 2.0, 1.0, 2.0]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn split_at(self, axis: usize, index: usize) -> Result<(Self, Self)> {
        let twin = ViewMut { ..self };
        Ok((twin.slice(axis, ..index)?, self.slice(axis, index..)?))
    }
}

view_methods!(ViewMut);
