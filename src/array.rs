//! The owned item or batch.

use std::fmt;

use crate::backend::Executor;
use crate::error::{Result, ensure};
use crate::scalar::Element;
use crate::view::{
    Dynamic, Host, HostBuffer, Layout, Memory, Rank, Shape, Static, View, ViewMut, host_vec,
};

/// An `Array` is an item, or a batch of items, that owns its data in the memory of an [`Executor`].
///
/// The data is row-major and has no gaps. Operations take its [`view`](Self::view) or [`view_mut`](Self::view_mut), which
/// can rearrange it in any way. Code that is generic over an executor `E` names a vector as
/// `Array<f64, Static<1>, E::Memory>`.
///
/// ```
/// use teamblas::{Array, Cpu, scale};
///
/// let cpu = Cpu::new();
/// let mut batch = Array::from_slice(&cpu, &[1.0, 2.0, 3.0, 4.0], (2, [2]))?; // two vectors of length 2
/// scale(&cpu, 10.0, batch.view_mut())?;
/// assert_eq!(batch.view().get([1, 0])?, 30.0);
/// assert_eq!(batch.to_vec()?, [10.0, 20.0, 30.0, 40.0]);
/// # Ok::<(), teamblas::Error>(())
/// ```
pub struct Array<T: Element, R: Rank = Dynamic, M: Memory = Host> {
    /// Packed, and of exactly as many elements as `buffer`.
    layout: Layout<R>,
    buffer: M::Buffer<T>,
}

impl<T: Element, R: Rank, M: Memory> Array<T, R, M> {
    /// Allocates an array of this [`Shape`] in the memory of `exec`, and fills it with zeros.
    ///
    /// It fails with [`OutOfMemory`](crate::ErrorKind::OutOfMemory) if there is no room, with
    /// [`Rank`](crate::ErrorKind::Rank) for more than 8 axes, and with [`Overflow`](crate::ErrorKind::Overflow) if the
    /// entries cannot be counted in an `isize`.
    pub fn zeros(exec: &impl Executor<Memory = M>, shape: impl Shape<Rank = R>) -> Result<Self> {
        let layout = Layout::packed(shape)?;
        Ok(Self { buffer: exec.zeros(layout.len())?, layout })
    }

    /// Copies row-major `data` into the memory of `exec`. On a GPU this is an upload.
    ///
    /// It fails as [`View::new`] does if `data` does not fit the shape, and with
    /// [`OutOfMemory`](crate::ErrorKind::OutOfMemory) if there is no room.
    pub fn from_slice(
        exec: &impl Executor<Memory = M>,
        data: &[T],
        shape: impl Shape<Rank = R>,
    ) -> Result<Self> {
        let layout = Layout::covering(shape, data.len())?;
        Ok(Self { buffer: exec.copy_of(data)?, layout })
    }

    /// Returns the number of entries in all items together.
    pub fn len(&self) -> usize {
        self.layout.len()
    }

    /// Returns whether the array has no entries, which is so if any extent is 0.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Replaces all entries by those of `source`, in row-major order. On a GPU this is an upload, and has finished when it
    /// returns.
    ///
    /// It fails with [`Shape`](crate::ErrorKind::Shape) unless `source` has [`len`](Self::len) entries.
    pub fn copy_from_slice(&mut self, source: &[T]) -> Result<()> {
        self.check_len("copy_from_slice", source.len())?;
        // SAFETY: the lengths agree.
        unsafe { M::upload(&mut self.buffer, source) }
    }

    /// Copies all entries to `target`, in row-major order. On a GPU this is a download, which waits for the work that writes
    /// them.
    ///
    /// It fails with [`Shape`](crate::ErrorKind::Shape) unless `target` has [`len`](Self::len) entries.
    pub fn copy_to_slice(&self, target: &mut [T]) -> Result<()> {
        self.check_len("copy_to_slice", target.len())?;
        // SAFETY: the lengths agree.
        unsafe { M::download(&self.buffer, target) }
    }

    /// Copies all entries into a new vector, as [`copy_to_slice`](Self::copy_to_slice) does. It fails with
    /// [`OutOfMemory`](crate::ErrorKind::OutOfMemory) if the host has no room for them.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        let mut values = host_vec(self.len())?;
        values.resize(self.len(), T::default());
        self.copy_to_slice(&mut values)?;
        Ok(values)
    }

    /// Borrows the whole array as an input.
    pub fn view(&self) -> View<'_, T, R, M> {
        let (first, owner) = M::parts(&self.buffer);
        // SAFETY: the layout covers the buffer, which is borrowed.
        unsafe { View::from_parts(first, self.layout, owner) }
    }

    /// Borrows the whole array as an output.
    pub fn view_mut(&mut self) -> ViewMut<'_, T, R, M> {
        let (first, owner) = M::parts_mut(&mut self.buffer);
        // SAFETY: the packed layout covers the buffer, which is borrowed exclusively.
        unsafe { ViewMut::from_parts(first, self.layout, owner) }
    }

    /// Views the array's data with another offset, shape and strides. It takes the data as one flat slice, and works and
    /// fails as [`View::strided`] does.
    pub fn strided<S: Shape>(
        &self,
        offset: usize,
        shape: S,
        strides: impl AsRef<[isize]>,
    ) -> Result<View<'_, T, S::Rank, M>> {
        let layout = Layout::strided(offset, shape, strides.as_ref(), self.len())?;
        let (start, owner) = M::parts(&self.buffer);
        // SAFETY: the layout was checked against the buffer, which is borrowed.
        Ok(unsafe { View::from_parts(start.wrapping_add(offset), layout, owner) })
    }

    /// Views the array's data for writing with another offset, shape and strides. It takes the data as one flat slice, and
    /// works and fails as [`ViewMut::strided`] does.
    pub fn strided_mut<S: Shape>(
        &mut self,
        offset: usize,
        shape: S,
        strides: impl AsRef<[isize]>,
    ) -> Result<ViewMut<'_, T, S::Rank, M>> {
        let layout = Layout::strided(offset, shape, strides.as_ref(), self.len())?.writable()?;
        let (start, owner) = M::parts_mut(&mut self.buffer);
        // SAFETY: the layout was checked for overlap and against the buffer.
        Ok(unsafe { ViewMut::from_parts(start.wrapping_add(offset), layout, owner) })
    }

    fn check_len(&self, operation: &str, found: usize) -> Result<()> {
        let len = self.len();
        ensure!(found == len, Shape, "{operation}: expected {len} elements, found {found}");
        Ok(())
    }
}

impl<T: Element, M: Memory> Array<T, Static<1>, M> {
    /// A vector that takes the memory of `data` where it can.
    pub(crate) fn adopt(exec: &impl Executor<Memory = M>, data: Vec<T>) -> Result<Self> {
        Ok(Self { layout: Layout::packed([data.len()])?, buffer: exec.adopt(data)? })
    }

    pub(crate) fn buffer(&self) -> &M::Buffer<T> {
        &self.buffer
    }
}

impl<T: Element, R: Rank> Array<T, R> {
    /// Makes an array on the host of row-major `data`, without copying it. It fails as [`View::new`] does if `data` does not
    /// fit the shape.
    pub fn from_vec(data: Vec<T>, shape: impl Shape<Rank = R>) -> Result<Self> {
        let layout = Layout::covering(shape, data.len())?;
        Ok(Self { layout, buffer: HostBuffer::from_vec(data) })
    }

    /// Borrows the entries of an array on the host, in row-major order.
    pub fn as_slice(&self) -> &[T] {
        self.buffer.as_slice()
    }

    /// Borrows the entries of an array on the host for writing, in row-major order.
    pub fn as_mut_slice(&mut self) -> &mut [T] {
        self.buffer.as_mut_slice()
    }
}

impl<T: Element, R: Rank, M: Memory> fmt::Debug for Array<T, R, M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Array").field(&self.layout).finish()
    }
}
