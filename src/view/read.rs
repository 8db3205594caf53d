//! The read-only view.

use std::marker::PhantomData;
use std::ops::RangeBounds;

use super::methods::view_methods;
use super::{
    Dynamic, Host, Layout, MatrixRank, Memory, PositiveRank, Rank, Shape, Static, host_vec,
};
use crate::error::{Result, ensure};
use crate::scalar::{Number, conjugated};

/// A `View` describes where a read-only item, or a batch of items, lies in memory that something else owns.
///
/// It has a start, and for each axis an *extent*, which is its length, and a *stride*, which is the step from one entry to
/// the next. Up to two leading *batch axes* count the items, and the others are the axes of one item. `R` is the [`Rank`] of
/// an item, and `M` is the [`Memory`] that it lies in.
///
/// Making or changing a view copies nothing and allocates nothing. Methods that take an axis count the batch axes first, and
/// fail with [`Rank`](crate::ErrorKind::Rank) if there is no such axis.
///
/// ```
/// use teamblas::View;
///
/// let data: Vec<f64> = (0..24).map(f64::from).collect();
/// let batch = View::new(&data, (4, [2, 3]))?; // four row-major 2 x 3 matrices
/// let corners = batch.slice(0, 1..3)?.t().slice(1, 2..)?;
/// assert_eq!(corners.to_vec()?, [8.0, 11.0, 14.0, 17.0]);
/// # Ok::<(), teamblas::Error>(())
/// ```
pub struct View<'a, T, R: Rank = Dynamic, M: Memory = Host> {
    /// The element at index 0.
    pub(crate) first: *const T,
    pub(crate) layout: Layout<R>,
    pub(crate) conjugated: bool,
    pub(crate) owner: &'a M::Owner,
    data: PhantomData<&'a [T]>,
}

// SAFETY: a view is a shared borrow of its elements, like `&[T]`.
unsafe impl<T: Sync, R: Rank, M: Memory> Send for View<'_, T, R, M> {}
// SAFETY: a view only reads its elements, so threads may share it.
unsafe impl<T: Sync, R: Rank, M: Memory> Sync for View<'_, T, R, M> {}

impl<T, R: Rank, M: Memory> Copy for View<'_, T, R, M> {}
impl<T, R: Rank, M: Memory> Clone for View<'_, T, R, M> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<'a, T, R: Rank> View<'a, T, R> {
    /// Views all of `data` with this [`Shape`], in row-major order: the last axis is the fast one.
    ///
    /// For column-major items, give their extents the other way round and call [`t`](Self::t). [`View`] has an example.
    ///
    /// # Errors
    /// It fails with [`OutOfBounds`](crate::ErrorKind::OutOfBounds) if `data` is too short for the shape, and with
    /// [`Shape`](crate::ErrorKind::Shape) if it is too long. More than 8 axes are a [`Rank`](crate::ErrorKind::Rank) error,
    /// and more entries than an `isize` can count are an [`Overflow`](crate::ErrorKind::Overflow).
    #[inline]
    pub fn new(data: &'a [T], shape: impl Shape<Rank = R>) -> Result<Self> {
        let layout = Layout::covering(shape, data.len())?;
        // SAFETY: the layout was checked against `data`, which is borrowed for 'a.
        Ok(unsafe { Self::from_parts(data.as_ptr(), layout, &()) })
    }

    /// Views part of `data`, in any layout. The first entry is at `offset`, and each axis, batch axes first, has a signed
    /// stride that is counted in entries. Several indices may reach the same entry.
    ///
    /// # Errors
    /// It fails with [`Rank`](crate::ErrorKind::Rank) unless there is one stride for each axis, with
    /// [`OutOfBounds`](crate::ErrorKind::OutOfBounds) if an index would reach outside `data`, and with
    /// [`Overflow`](crate::ErrorKind::Overflow) if an offset does not fit in an `isize`.
    ///
    /// # Example
    /// ```
    /// # use teamblas::*;
    /// // The ends of two segments, which share their middle node.
    /// let ends = View::strided(&[0.0, 1.0, 3.0], 0, (2, [2]), [1, 1])?;
    /// assert_eq!(ends.to_vec()?, [0.0, 1.0, 1.0, 3.0]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn strided(
        data: &'a [T],
        offset: usize,
        shape: impl Shape<Rank = R>,
        strides: impl AsRef<[isize]>,
    ) -> Result<Self> {
        let layout = Layout::strided(offset, shape, strides.as_ref(), data.len())?;
        // SAFETY: the layout was checked against `data`, which is borrowed for 'a.
        Ok(unsafe { Self::from_parts(data.as_ptr().wrapping_add(offset), layout, &()) })
    }
}

impl<T: Number, R: Rank> View<'_, T, R> {
    /// Reads one entry, given an index for every axis, batch axes first.
    ///
    /// It fails with [`Rank`](crate::ErrorKind::Rank) for another number of indices, and with
    /// [`OutOfBounds`](crate::ErrorKind::OutOfBounds) if one is too large.
    #[inline]
    pub fn get(&self, index: impl AsRef<[usize]>) -> Result<T> {
        let offset = self.layout.offset_of(index.as_ref())?;
        // SAFETY: the index is within the extents.
        Ok(unsafe { self.read(offset) })
    }

    /// Copies the entries into a new vector, in row-major order. It fails with
    /// [`OutOfMemory`](crate::ErrorKind::OutOfMemory) if there is no room for them.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        let (axes, mut values) = (self.layout.axes(), host_vec(self.len())?);
        let offsets = (0..self.len()).map(|position| Layout::<R>::offset_of_nth(&axes, position));
        // SAFETY: each position below `len` stands for an index within the extents.
        values.extend(offsets.map(|offset| unsafe { self.read(offset) }));
        Ok(values)
    }

    /// # Safety
    /// `offset` must be that of an index within the extents.
    #[inline]
    unsafe fn read(&self, offset: isize) -> T {
        // SAFETY: such an offset addresses an element of the borrowed host data.
        let value = unsafe { *self.first.offset(offset) };
        if self.conjugated { conjugated(value) } else { value }
    }
}

impl<'a, T, R: Rank, M: Memory> View<'a, T, R, M> {
    /// # Safety
    /// Every index of `layout` must address an element of `owner` that is not written for 'a.
    #[inline]
    pub(crate) unsafe fn from_parts(
        first: *const T,
        layout: Layout<R>,
        owner: &'a M::Owner,
    ) -> Self {
        Self { first, layout, conjugated: false, owner, data: PhantomData }
    }

    /// Returns the address of the first entry, for code outside this crate. On a GPU it is a device address, and work that
    /// writes there may still be queued.
    pub fn as_ptr(&self) -> *const T {
        self.first
    }

    /// `offset` and `layout` must come from a method of `self.layout`.
    #[inline]
    fn relaid<S: Rank>(self, offset: isize, layout: Layout<S>) -> View<'a, T, S, M> {
        let Self { first, conjugated, owner, data, .. } = self;
        View { first: first.wrapping_offset(offset), layout, conjugated, owner, data }
    }

    /// Makes a view that conjugates each entry as it is read. It has no effect on types other than [`C32`](crate::C32) and
    /// [`C64`](crate::C64).
    ///
    /// ```
    /// # use teamblas::*;
    /// let z = [C64::new(1.0, 2.0), C64::new(0.0, -1.0)];
    /// assert_eq!(View::new(&z, (2, []))?.conj().to_vec()?, [C64::new(1.0, -2.0), C64::new(0.0, 1.0)]);
    /// # Ok::<(), Error>(())
    /// ```
    #[inline]
    pub fn conj(self) -> Self {
        Self { conjugated: !self.conjugated, ..self }
    }

    /// Views the conjugate transpose of each item, which is [`t`](Self::t) and then [`conj`](Self::conj).
    #[inline]
    pub fn adjoint(self) -> View<'a, T, R::Transposed, M>
    where
        R: MatrixRank,
    {
        self.t().conj()
    }

    /// Inserts a batch axis at position `axis`, along which the data is shared by `count` items.
    ///
    /// An input with no batch axes is shared without this. It is for an input that varies along only one of two batch axes.
    /// It fails with [`Rank`](crate::ErrorKind::Rank) if the view already has two batch axes, or if `axis` is past those
    /// that it has.
    ///
    /// ```
    /// # use teamblas::View;
    /// let per_cell = View::new(&[1.0, 2.0], (2, []))?;
    /// let per_cell_and_point = per_cell.broadcast(1, 3)?;
    /// assert_eq!(per_cell_and_point.to_vec()?, [1.0, 1.0, 1.0, 2.0, 2.0, 2.0]);
    /// # Ok::<(), teamblas::Error>(())
    /// ```
    pub fn broadcast(self, axis: usize, count: usize) -> Result<Self> {
        Ok(self.relaid(0, self.layout.broadcast(axis, count)?))
    }

    /// Repeats an axis of length 1 so that it has length `len`. It fails with [`Shape`](crate::ErrorKind::Shape) if the axis
    /// has another length.
    ///
    /// ```
    /// # use teamblas::*;
    /// assert_eq!(View::new(&[1.0, 2.0], (2, [1]))?.stretch(1, 3)?.to_vec()?, [1.0, 1.0, 1.0, 2.0, 2.0, 2.0]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn stretch(self, axis: usize, len: usize) -> Result<Self> {
        Ok(self.relaid(0, self.layout.stretch(axis, len)?))
    }
}

view_methods!(View);
