//! The layout of a batch whose items differ in size.

use super::axes::{Axes, Axis};
use super::validate::{check_bounds, check_nesting};
use crate::error::{Result, ensure};

/// Where one item lies in an operand's vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Placed {
    pub(crate) offset: usize,
    pub(crate) axes: [Axis; 2],
}

/// A `MixedLayout` says where items of different sizes lie in one long vector, for [`MixedGemm`](crate::MixedGemm),
/// [`MixedSolver`](crate::MixedSolver) and [`MixedQr`](crate::MixedQr). It holds no data.
///
/// ```
/// let layout = teamblas::MixedLayout::matrices([[2, 3], [4, 4]])?;
/// assert_eq!((layout.count(), layout.offset(1), layout.span()), (2, Some(6), 22));
/// # Ok::<(), teamblas::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MixedLayout {
    pub(crate) items: Vec<Placed>,
    span: usize,
}

impl MixedLayout {
    /// Lays row-major matrices one after another, given the rows and the columns of each. It fails with
    /// [`Overflow`](crate::ErrorKind::Overflow) or [`OutOfBounds`](crate::ErrorKind::OutOfBounds) if an `isize` cannot count
    /// their entries.
    pub fn matrices(sizes: impl IntoIterator<Item = [usize; 2]>) -> Result<Self> {
        let mut layout = Self::default();
        for [rows, cols] in sizes {
            layout.push(layout.span, [rows, cols], [cols as isize, 1])?;
        }
        Ok(layout)
    }

    /// Lays vectors of these lengths one after another. It fails as [`matrices`](Self::matrices) does.
    pub fn vectors(lengths: impl IntoIterator<Item = usize>) -> Result<Self> {
        Self::matrices(lengths.into_iter().map(|len| [len, 1]))
    }

    /// Places each matrix by the offset of its first entry, its two extents and its two strides. The items of an input may
    /// overlap, or be the same.
    ///
    /// It fails with [`OutOfBounds`](crate::ErrorKind::OutOfBounds) if an entry would lie before the start of the vector,
    /// and with [`Overflow`](crate::ErrorKind::Overflow) if an offset does not fit in an `isize`.
    ///
    /// ```
    /// # use teamblas::*;
    /// // Two column-major matrices, with a gap between them.
    /// let layout = MixedLayout::strided([(0, [2, 2], [1, 2]), (8, [3, 3], [1, 3])])?;
    /// assert_eq!(layout.span(), 17);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn strided(
        items: impl IntoIterator<Item = (usize, [usize; 2], [isize; 2])>,
    ) -> Result<Self> {
        let mut layout = Self::default();
        items
            .into_iter()
            .try_for_each(|(offset, extents, strides)| layout.push(offset, extents, strides))?;
        Ok(layout)
    }

    fn push(&mut self, offset: usize, extents: [usize; 2], strides: [isize; 2]) -> Result<()> {
        let item =
            Placed { offset, axes: [0, 1].map(|axis| Axis::new(extents[axis], strides[axis])) };
        check_bounds(&Axes::from_slice(&item.axes), offset, isize::MAX as usize)?;
        self.span = self.span.max(reach(&item).end);
        self.items.push(item);
        Ok(())
    }

    /// Returns the layout of the same data with every item transposed.
    #[must_use]
    pub fn t(&self) -> Self {
        let mut transposed = self.clone();
        transposed.items.iter_mut().for_each(|item| item.axes.reverse());
        transposed
    }

    /// Returns the number of items.
    pub fn count(&self) -> usize {
        self.items.len()
    }

    /// Returns the place of an item's first entry in the vector, or `None` if there is no such item.
    pub fn offset(&self, item: usize) -> Option<usize> {
        self.items.get(item).map(|item| item.offset)
    }

    /// Returns the least length of a vector that holds all items.
    pub fn span(&self) -> usize {
        self.span
    }

    /// Refuses a layout in which an entry may have two names.
    pub(crate) fn check_writable(&self, role: impl std::fmt::Display) -> Result<()> {
        self.items.iter().try_for_each(|item| check_nesting(&Axes::from_slice(&item.axes)))?;
        let mut reaches: Vec<_> = self
            .items
            .iter()
            .map(reach)
            .zip(0_usize..)
            .filter(|(reach, _)| !reach.is_empty())
            .collect();
        reaches.sort_unstable_by_key(|(reach, _)| reach.start);
        for ((one, i), (other, j)) in reaches.iter().zip(reaches.iter().skip(1)) {
            ensure!(
                one.end <= other.start,
                Overlap,
                "{role}: items {i} and {j} may overlap: they lie in {one:?} and {other:?}"
            );
        }
        Ok(())
    }
}

/// From the lowest entry of an item that is in bounds to past its highest.
fn reach(&Placed { offset, axes }: &Placed) -> std::ops::Range<usize> {
    if axes.iter().any(|axis| axis.len == 0) {
        return offset..offset;
    }
    let [down, across] = axes.map(|axis| (axis.len as isize - 1) * axis.stride);
    offset.wrapping_add_signed(down.min(0) + across.min(0))
        ..offset.wrapping_add_signed(down.max(0) + across.max(0)) + 1
}
