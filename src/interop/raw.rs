//! Views of memory that someone else vouches for.

use crate::error::{Result, ensure};
use crate::view::Layout;
use crate::{Element, Executor, Memory, Rank, Shape, View, ViewMut};

impl<'a, T: Element, R: Rank, M: Memory> View<'a, T, R, M> {
    /// Views memory of `exec` that this crate does not own. `first` is the address of index 0, and there is a
    /// stride for each axis as in [`strided`](Self::strided).
    ///
    /// On CUDA only `exec` and its clones accept the view, so all work on it is in the order of their stream.
    ///
    /// # Errors
    /// It fails with [`Argument`](crate::ErrorKind::Argument) if the view is not empty and `first` is null or misaligned. On
    /// CUDA a complex number is aligned to its whole size. It fails with [`Rank`](crate::ErrorKind::Rank) unless there is
    /// one stride for each axis, and with [`Overflow`](crate::ErrorKind::Overflow) if the strides overflow.
    ///
    /// # Safety
    /// Every index must address an initialised element that nothing writes while the view is in use. On CUDA
    /// that lasts until the work queued on it has finished, and includes each launch of a graph that captured it.
    ///
    /// # Example
    /// ```
    /// use teamblas::{Cpu, View};
    ///
    /// let (cpu, data) = (Cpu::new(), [1.0, 2.0, 3.0, 4.0]);
    /// // SAFETY: the two items are the halves of `data`, the second half first.
    /// let swapped = unsafe { View::from_raw(&cpu, data.as_ptr().add(2), (2, [2]), [-2, 1])? };
    /// assert_eq!(swapped.to_vec()?, [3.0, 4.0, 1.0, 2.0]);
    /// # Ok::<(), teamblas::Error>(())
    /// ```
    pub unsafe fn from_raw(
        exec: &'a impl Executor<Memory = M>,
        first: *const T,
        shape: impl Shape<Rank = R>,
        strides: impl AsRef<[isize]>,
    ) -> Result<Self> {
        let layout = Layout::foreign::<T>(shape, strides.as_ref())?;
        let first = checked::<T, M>(first.cast_mut(), layout.len())?;
        // SAFETY: the caller promises that each index addresses an element of `exec` that nothing writes meanwhile.
        Ok(unsafe { Self::from_parts(first, layout, exec.foreign_owner()) })
    }
}

impl<'a, T: Element, R: Rank, M: Memory> ViewMut<'a, T, R, M> {
    /// Views memory of `exec` that this crate does not own, for writing. It works and fails as [`View::from_raw`] does, and
    /// also fails with [`Overlap`](crate::ErrorKind::Overlap) unless the axes nest as for [`strided`](Self::strided).
    ///
    /// # Safety
    /// The rules of [`View::from_raw`] apply, and nothing else may read the entries either.
    pub unsafe fn from_raw(
        exec: &'a impl Executor<Memory = M>,
        first: *mut T,
        shape: impl Shape<Rank = R>,
        strides: impl AsRef<[isize]>,
    ) -> Result<Self> {
        let layout = Layout::foreign::<T>(shape, strides.as_ref())?.writable()?;
        // SAFETY: the caller promises that each index addresses an element that nothing else uses, and the layout does not
        // overlap itself.
        Ok(unsafe {
            Self::from_parts(checked::<T, M>(first, layout.len())?, layout, exec.foreign_owner())
        })
    }
}

pub(super) fn checked<T: Element, M: Memory>(first: *mut T, len: usize) -> Result<*mut T> {
    if len == 0 {
        return Ok(std::ptr::dangling_mut());
    }
    let alignment = M::alignment::<T>();
    ensure!(
        !first.is_null() && first.addr().is_multiple_of(alignment),
        Argument,
        "view: expected an address that is not null and is a multiple of {alignment}, found {first:p}"
    );
    Ok(first)
}

/// The same for the views of other crates, whose borrows vouch for them.
#[cfg(any(feature = "faer", feature = "nalgebra", feature = "ndarray"))]
pub(super) mod host {
    use super::*;

    /// # Safety
    /// The parts must be those of a view that borrows its elements for 'a.
    pub unsafe fn view<'a, T, S: Shape>(
        first: *const T,
        shape: S,
        strides: &[isize],
    ) -> Result<View<'a, T, S::Rank>> {
        // SAFETY: these are the parts of another crate's view, which borrows its elements for 'a.
        Ok(unsafe { View::from_parts(first, Layout::foreign::<T>(shape, strides)?, &()) })
    }

    /// # Safety
    /// The parts must be those of a view that borrows its elements exclusively for 'a.
    pub unsafe fn view_mut<'a, T, S: Shape>(
        first: *mut T,
        shape: S,
        strides: &[isize],
    ) -> Result<ViewMut<'a, T, S::Rank>> {
        // SAFETY: these are the parts of a view that borrows its elements exclusively for 'a, and the layout does not
        // overlap itself.
        Ok(unsafe {
            ViewMut::from_parts(first, Layout::foreign::<T>(shape, strides)?.writable()?, &())
        })
    }

    /// No other crate's view has a flag for that.
    pub fn refuse_conjugated<T: 'static>(target: &str, view: &View<T, impl Rank>) -> Result<()> {
        let is_complex =
            [std::any::TypeId::of::<crate::C32>(), std::any::TypeId::of::<crate::C64>()]
                .contains(&std::any::TypeId::of::<T>());
        ensure!(
            !(view.conjugated && is_complex),
            Argument,
            "to {target}: expected a view that is not conjugated"
        );
        Ok(())
    }

    /// The rows and columns of a single item.
    #[cfg(any(feature = "faer", feature = "nalgebra"))]
    pub fn as_matrix(
        target: &'static str,
        layout: &Layout<impl Rank>,
    ) -> Result<[crate::view::Axis; 2]> {
        ensure!(
            layout.batch_rank == 0,
            BatchCount,
            "to {target}: expected one item, found {layout}"
        );
        let role = crate::ops::Role { operation: target, operand: "view" };
        crate::ops::MatrixOperand::new(role, layout, false).map(|matrix| [matrix.rows, matrix.cols])
    }
}
