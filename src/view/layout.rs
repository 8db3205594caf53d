//! The axes of a view, and every way to change them without touching the data.
//!
//! Methods that move the first element return its new offset from the old one.

use std::fmt;
use std::ops::{Bound, Range, RangeBounds};

use super::axes::{Axes, Axis, MAX_AXES};
use super::rank::{MatrixRank, PositiveRank, Rank};
use super::shape::Shape;
use super::validate::{check_bounds, check_nesting, check_span, element_count};
use crate::error::{Result, ensure, error};

/// Batch axes and item axes are stored apart, so that a static item is a few constants to the
/// optimiser.
#[derive(Clone, Copy)]
pub struct Layout<R: Rank> {
    /// The first `batch_rank` are in use; the rest are [`Axis::UNIT`].
    pub(crate) batch: [Axis; 2],
    pub(crate) batch_rank: usize,
    item: R::Axes,
}

impl<R: Rank> Layout<R> {
    /// Row-major and without gaps.
    #[inline]
    pub(crate) fn packed(shape: impl Shape<Rank = R>) -> Result<Self> {
        let (mut axes, batch_rank) = shape.axes()?;
        element_count(&axes)?;
        let mut stride = 1;
        for axis in axes.iter_mut().rev() {
            axis.stride = stride;
            stride *= axis.len as isize;
        }
        Ok(Self::from_axes(axes, batch_rank))
    }

    /// As [`packed`](Self::packed), for data of exactly `len` elements.
    #[inline]
    pub(crate) fn covering(shape: impl Shape<Rank = R>, len: usize) -> Result<Self> {
        let layout = Self::packed(shape)?;
        let needed = layout.len();
        ensure!(needed <= len, OutOfBounds, "{layout} needs {needed} elements, found {len}");
        ensure!(needed == len, Shape, "{layout} has {needed} elements, but found {len}");
        Ok(layout)
    }

    /// Any strides that stay within data of `len` elements.
    pub(crate) fn strided(
        offset: usize,
        shape: impl Shape<Rank = R>,
        strides: &[isize],
        len: usize,
    ) -> Result<Self> {
        let (axes, batch_rank) = with_strides(shape, strides)?;
        check_bounds(&axes, offset, len)?;
        Ok(Self::from_axes(axes, batch_rank))
    }

    /// Any strides that could lie within one allocation of `T`, for data that others vouch for.
    pub(crate) fn foreign<T>(shape: impl Shape<Rank = R>, strides: &[isize]) -> Result<Self> {
        let (axes, batch_rank) = with_strides(shape, strides)?;
        check_span(&axes, size_of::<T>())?;
        Ok(Self::from_axes(axes, batch_rank))
    }

    /// Refuses a layout that may reach one element by two indices.
    pub(crate) fn writable(self) -> Result<Self> {
        check_nesting(&self.axes()).map(|()| self)
    }

    /// Zeroes the strides that are never used: those of an axis of length 1, and all of an empty
    /// view. What is left has been bounded by the size of the data.
    #[inline]
    fn from_axes(mut axes: Axes, batch_rank: usize) -> Self {
        let empty = axes.iter().any(|axis| axis.len == 0);
        for axis in axes.iter_mut() {
            *axis = Axis::new(axis.len, if empty { 0 } else { axis.stride });
        }
        let batch = [0, 1].map(|i| if i < batch_rank { axes[i] } else { Axis::UNIT });
        Self { batch, batch_rank, item: R::store(&axes[batch_rank..]) }
    }

    #[inline]
    pub(crate) fn item_axes(&self) -> &[Axis] {
        self.item.as_ref()
    }

    /// Batch axes, then item axes.
    #[inline]
    pub(crate) fn iter(&self) -> impl Iterator<Item = &Axis> {
        self.batch[..self.batch_rank].iter().chain(self.item_axes())
    }

    pub(crate) fn axes(&self) -> Axes {
        let mut all = [Axis::UNIT; super::axes::MAX_AXES];
        all.iter_mut().zip(self.iter()).for_each(|(slot, axis)| *slot = *axis);
        Axes::from_slice(&all[..self.batch_rank + self.item_axes().len()])
    }

    /// The number of elements.
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.iter().map(|axis| axis.len).product()
    }

    pub(crate) fn axis(&self, operation: &str, axis: usize) -> Result<Axis> {
        let found = self.iter().nth(axis).copied();
        found.ok_or_else(|| error!(Rank, "{operation}: {self} has no axis {axis}"))
    }

    fn with_axis(&self, position: usize, axis: Axis) -> Self {
        let mut axes = self.axes();
        axes[position] = axis;
        Self::from_axes(axes, self.batch_rank)
    }

    /// The offset of one element, from an index on every axis.
    #[inline]
    pub(crate) fn offset_of(&self, index: &[usize]) -> Result<isize> {
        if index.len() != self.batch_rank + self.item_axes().len() {
            return Err(self.bad_index(crate::ErrorKind::Rank, index));
        }
        let mut offset = 0;
        for (&i, axis) in index.iter().zip(self.iter()) {
            if i >= axis.len {
                return Err(self.bad_index(crate::ErrorKind::OutOfBounds, index));
            }
            offset += i as isize * axis.stride;
        }
        Ok(offset)
    }

    #[cold]
    fn bad_index(self, kind: crate::ErrorKind, index: &[usize]) -> crate::Error {
        crate::Error::new(kind, format_args!("index {index:?} does not fit {self}"))
    }

    /// The offset of the element that comes `position`-th in row-major order.
    pub(crate) fn offset_of_nth(axes: &Axes, mut position: usize) -> isize {
        let mut offset = 0;
        for axis in axes.iter().rev() {
            offset += (position % axis.len) as isize * axis.stride;
            position /= axis.len;
        }
        offset
    }

    #[inline]
    pub(crate) fn item(&self, index: usize) -> Result<(isize, Self)> {
        let Axis { len, stride } = self.batch[0];
        ensure!(self.batch_rank > 0, Rank, "item: expected a batch, found a single item");
        ensure!(index < len, OutOfBounds, "item: expected an index below {len}, found {index}");
        Ok((index as isize * stride, self.without_first_batch_axis()))
    }

    /// The layout itself if it has no batch axes.
    #[inline]
    pub(crate) fn without_first_batch_axis(&self) -> Self {
        Self {
            batch: [self.batch[1], Axis::UNIT],
            batch_rank: self.batch_rank.saturating_sub(1),
            ..*self
        }
    }

    pub(crate) fn slice(
        &self,
        axis: usize,
        range: impl RangeBounds<usize>,
    ) -> Result<(isize, Self)> {
        let Axis { len, stride } = self.axis("slice", axis)?;
        let Range { start, end } = resolve(range, len);
        ensure!(
            start <= end && end <= len,
            OutOfBounds,
            "slice: expected a range within 0..{len} on axis {axis}, found {start}..{end}"
        );
        let offset = if start < end { start as isize * stride } else { 0 };
        Ok((offset, self.with_axis(axis, Axis { len: end - start, stride })))
    }

    pub(crate) fn step_by(&self, axis: usize, step: isize) -> Result<(isize, Self)> {
        let Axis { len, stride } = self.axis("step_by", axis)?;
        ensure!(step != 0, Strides, "step_by: expected a step other than 0");
        let offset = if step < 0 { (len as isize - 1) * stride } else { 0 };
        // The product can only wrap when one element is left, and then it is not used.
        let stepped = Axis::new(len.div_ceil(step.unsigned_abs()), stride.wrapping_mul(step));
        Ok((offset, self.with_axis(axis, stepped)))
    }

    pub(crate) fn permute(&self, order: &[usize]) -> Result<Self> {
        let old = self.axes();
        let count = old.len();
        ensure!(
            order.len() == count && (0..count).all(|axis| order.contains(&axis)),
            Rank,
            "permute: expected each of the axes 0..{count} once, found {order:?}"
        );
        let mut axes = old;
        axes.iter_mut().zip(order).for_each(|(axis, &source)| *axis = old[source]);
        Ok(Self::from_axes(axes, self.batch_rank))
    }

    /// The same axes from the widest stride to the narrowest, and a layout with no gaps that keeps that order.
    #[cfg(feature = "cuda")]
    pub(crate) fn compacted(&self) -> (Axes, Self) {
        let (old, mut packed) = (self.axes(), self.axes());
        let mut order = Vec::from_iter(0..old.len());
        order.sort_by_key(|&axis| {
            std::cmp::Reverse(old[axis].stride.unsigned_abs().wrapping_sub(1))
        });
        let (mut sorted, mut stride) = (old, 1);
        for (position, &axis) in order.iter().enumerate().rev() {
            (sorted[position], packed[axis].stride) = (old[axis], stride);
            stride *= old[axis].len as isize;
        }
        (sorted, Self::from_axes(packed, self.batch_rank))
    }

    /// The same elements in the same row-major order, under other extents.
    pub(crate) fn reshape<S: Shape>(&self, shape: S) -> Result<Layout<S::Rank>> {
        let target = Layout::packed(shape)?;
        ensure!(target.len() == self.len(), Shape, "reshape: {self} cannot become {target}");
        if self.len() == 0 {
            return Ok(target);
        }
        let (old, mut axes) = (self.axes(), target.axes());
        let mut sources = old.iter().rev().filter(|axis| axis.len > 1);
        // Evenly spaced elements that have been taken from old axes and not yet given to new ones.
        let mut run = Axis::UNIT;
        for axis in axes.iter_mut().rev() {
            while !run.len.is_multiple_of(axis.len) {
                let source = sources.next().expect("the element counts agree");
                run = source.merge(run).ok_or_else(|| {
                    let strides = old.strides();
                    error!(Strides, "reshape: {self} with strides {strides:?} cannot become {target} without a copy")
                })?;
            }
            axis.stride = run.stride;
            run = Axis::new(run.len / axis.len, run.stride.wrapping_mul(axis.len as isize));
        }
        Ok(Layout::from_axes(axes, target.batch_rank))
    }

    /// Inserts a batch axis of stride 0.
    pub(crate) fn broadcast(&self, axis: usize, count: usize) -> Result<Self> {
        let used = self.batch_rank;
        ensure!(used < 2, Rank, "broadcast: {self} already has two batch axes");
        ensure!(axis <= used, Rank, "broadcast: expected an axis of at most {used}, found {axis}");
        let mut axes = self.axes();
        axes.insert(axis, Axis::new(count, 0))?;
        element_count(&axes)?;
        Ok(Self::from_axes(axes, used + 1))
    }

    /// Repeats an axis of length 1.
    pub(crate) fn stretch(&self, axis: usize, len: usize) -> Result<Self> {
        let found = self.axis("stretch", axis)?.len;
        ensure!(found == 1, Shape, "stretch: expected length 1 on axis {axis}, found {found}");
        let stretched = self.with_axis(axis, Axis::new(len, 0));
        element_count(&stretched.axes()).map(|_| stretched)
    }

    /// `item` must be as many axes as `S` allows.
    #[inline]
    fn with_item<S: Rank>(&self, item: &[Axis]) -> Layout<S> {
        Layout { batch: self.batch, batch_rank: self.batch_rank, item: S::store(item) }
    }

    /// The rank of the items must be one that `S` allows.
    #[inline]
    pub(crate) fn with_rank<S: Rank>(&self) -> Layout<S> {
        self.with_item(self.item_axes())
    }
}

impl<R: MatrixRank> Layout<R> {
    #[inline]
    pub(crate) fn transpose(&self) -> Layout<R::Transposed> {
        match *self.item_axes() {
            [column] => self.with_item(&[Axis::UNIT, column]),
            [rows, cols] => self.with_item(&[cols, rows]),
            [] => self.with_rank(),
            ref axes @ [.., rows, cols] => {
                let (mut turned, rank) = ([Axis::UNIT; MAX_AXES], axes.len());
                turned[..rank].copy_from_slice(axes);
                turned[rank - 2..rank].copy_from_slice(&[cols, rows]);
                self.with_item(&turned[..rank])
            }
        }
    }
}

impl<R: PositiveRank> Layout<R> {
    pub(crate) fn batched(&self) -> Result<Layout<R::Smaller>> {
        ensure!(self.batch_rank < 2, Rank, "batched: {self} already has two batch axes");
        ensure!(!self.item_axes().is_empty(), Rank, "batched: {self} has no item axis left");
        Ok(Layout::from_axes(self.axes(), self.batch_rank + 1))
    }
}

fn with_strides(shape: impl Shape, strides: &[isize]) -> Result<(Axes, usize)> {
    let (mut axes, batch_rank) = shape.axes()?;
    let (expected, found) = (axes.len(), strides.len());
    ensure!(expected == found, Rank, "view: expected {expected} strides, found {found}");
    axes.iter_mut().zip(strides).for_each(|(axis, &stride)| axis.stride = stride);
    Ok((axes, batch_rank))
}

/// An end that would pass `usize::MAX` stays there, which is out of bounds for every axis.
fn resolve(range: impl RangeBounds<usize>, len: usize) -> Range<usize> {
    let start = match range.start_bound() {
        Bound::Included(&start) => start,
        Bound::Excluded(&start) => start.saturating_add(1),
        Bound::Unbounded => 0,
    };
    let end = match range.end_bound() {
        Bound::Included(&end) => end.saturating_add(1),
        Bound::Excluded(&end) => end,
        Bound::Unbounded => len,
    };
    start..end
}

/// Prints the extents as a caller writes a [`Shape`].
impl<R: Rank> fmt::Display for Layout<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.axes().extents().split_at(self.batch_rank) {
            ([], item) => write!(f, "shape {item:?}"),
            ([count], item) => write!(f, "shape ({count}, {item:?})"),
            (batch, item) => write!(f, "shape ({}, {}, {item:?})", batch[0], batch[1]),
        }
    }
}

impl<R: Rank> fmt::Debug for Layout<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self}, strides {:?}", self.axes().strides())
    }
}
