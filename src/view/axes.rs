//! An axis, and an inline list of them.

use std::ops::{Deref, DerefMut};

use crate::error::{Result, ensure};

/// The most axes that a view can have, batch axes included.
pub(super) const MAX_AXES: usize = 8;

/// An extent, and the stride along it in elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Axis {
    pub(crate) len: usize,
    pub(crate) stride: isize,
}

impl Axis {
    pub(crate) const UNIT: Self = Self { len: 1, stride: 0 };

    /// A stride that is never stepped along becomes 0, so that nothing can depend on it.
    #[inline]
    pub(crate) fn new(len: usize, stride: isize) -> Self {
        Self { len, stride: if len > 1 { stride } else { 0 } }
    }

    /// One axis that visits what this one does round `inner`, in the same order, if there is one.
    #[inline]
    pub(crate) fn merge(self, inner: Self) -> Option<Self> {
        if inner.len == 1 {
            return Some(self);
        }
        let lines_up =
            self.len == 1 || inner.stride.checked_mul(inner.len as isize) == Some(self.stride);
        lines_up.then(|| Self { len: self.len * inner.len, ..inner })
    }
}

/// Up to [`MAX_AXES`] axes, held inline.
#[derive(Clone, Copy, Debug)]
pub struct Axes {
    count: usize,
    axes: [Axis; MAX_AXES],
}

impl Axes {
    pub(super) const NONE: Self = Self { count: 0, axes: [Axis::UNIT; MAX_AXES] };

    /// `axes` must not be longer than [`MAX_AXES`].
    #[inline]
    pub(super) fn from_slice(axes: &[Axis]) -> Self {
        let mut list = Self { count: axes.len(), ..Self::NONE };
        list.copy_from_slice(axes);
        list
    }

    /// Axes of these extents, with strides still to be set.
    #[inline]
    pub(super) fn from_extents(batch: &[usize], item: &[usize]) -> Result<Self> {
        let count = batch.len() + item.len();
        check_count(count)?;
        let mut list = Self { count, ..Self::NONE };
        for (axis, &len) in list.iter_mut().zip(batch.iter().chain(item)) {
            axis.len = len;
        }
        Ok(list)
    }

    pub(super) fn insert(&mut self, position: usize, axis: Axis) -> Result<()> {
        check_count(self.count + 1)?;
        self.count += 1;
        self[position..].rotate_right(1);
        self[position] = axis;
        Ok(())
    }

    pub(super) fn extents(&self) -> Vec<usize> {
        self.iter().map(|axis| axis.len).collect()
    }

    pub(super) fn strides(&self) -> Vec<isize> {
        self.iter().map(|axis| axis.stride).collect()
    }
}

#[inline]
fn check_count(count: usize) -> Result<()> {
    ensure!(count <= MAX_AXES, Rank, "view: expected at most {MAX_AXES} axes, found {count}");
    Ok(())
}

impl Deref for Axes {
    type Target = [Axis];
    #[inline]
    fn deref(&self) -> &[Axis] {
        &self.axes[..self.count]
    }
}

impl DerefMut for Axes {
    #[inline]
    fn deref_mut(&mut self) -> &mut [Axis] {
        &mut self.axes[..self.count]
    }
}

impl AsRef<[Axis]> for Axes {
    #[inline]
    fn as_ref(&self) -> &[Axis] {
        self
    }
}
