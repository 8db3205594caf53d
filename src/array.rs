//! The owned item or batch.

use std::fmt;

use crate::backend::Executor;
use crate::error::{Result, ensure};
use crate::scalar::Element;
use crate::view::{
    Dynamic, Host, HostBuffer, Layout, Memory, Rank, Shape, Static, View, ViewMut, host_vec,
};

/// An item, or batch of items, that owns its data in an executor's memory.
///
/// The data is row-major and has no gaps. Its views can rearrange it in any way. Code that is generic
/// over an executor `E` names a vector as `Array<f64, Static<1>, E::Memory>`.
///
/// ```
/// use teamblas::{Array, Cpu};
///
/// let cpu = Cpu::new();
/// let batch = Array::from_slice(&cpu, &[1.0, 2.0, 3.0, 4.0], (2, [2]))?;
/// assert_eq!(batch.view().get([1, 0])?, 3.0);
/// assert_eq!(batch.to_vec()?, [1.0, 2.0, 3.0, 4.0]);
/// # Ok::<(), teamblas::Error>(())
/// ```
pub struct Array<T: Element, R: Rank = Dynamic, M: Memory = Host> {
    /// Packed, and of exactly as many elements as `buffer`.
    layout: Layout<R>,
    buffer: M::Buffer<T>,
}

impl<T: Element, R: Rank, M: Memory> Array<T, R, M> {
    /// Allocates zeros in the memory of `exec`.
    pub fn zeros(exec: &impl Executor<Memory = M>, shape: impl Shape<Rank = R>) -> Result<Self> {
        let layout = Layout::packed(shape)?;
        Ok(Self { buffer: exec.zeros(layout.len())?, layout })
    }

    /// Copies row-major `data` into the memory of `exec`. On a GPU this is an upload.
    pub fn from_slice(
        exec: &impl Executor<Memory = M>,
        data: &[T],
        shape: impl Shape<Rank = R>,
    ) -> Result<Self> {
        let layout = Layout::covering(shape, data.len())?;
        Ok(Self { buffer: exec.copy_of(data)?, layout })
    }

    /// The number of elements, over all items.
    pub fn len(&self) -> usize {
        self.layout.len()
    }

    /// Whether some extent is 0.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Replaces all elements. On a GPU this is an upload, and has finished when it returns.
    pub fn copy_from_slice(&mut self, source: &[T]) -> Result<()> {
        self.check_len("copy_from_slice", source.len())?;
        // SAFETY: the lengths agree.
        unsafe { M::upload(&mut self.buffer, source) }
    }

    /// Copies all elements out. On a GPU this is a download, after the work that writes them.
    pub fn copy_to_slice(&self, target: &mut [T]) -> Result<()> {
        self.check_len("copy_to_slice", target.len())?;
        // SAFETY: the lengths agree.
        unsafe { M::download(&self.buffer, target) }
    }

    /// As [`copy_to_slice`](Self::copy_to_slice), into a new vector.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        let mut values = host_vec(self.len())?;
        values.resize(self.len(), T::default());
        self.copy_to_slice(&mut values)?;
        Ok(values)
    }

    /// A view of the whole array.
    pub fn view(&self) -> View<'_, T, R, M> {
        let (first, owner) = M::parts(&self.buffer);
        // SAFETY: the layout covers the buffer, which is borrowed.
        unsafe { View::from_parts(first, self.layout, owner) }
    }

    /// A writable view of the whole array.
    pub fn view_mut(&mut self) -> ViewMut<'_, T, R, M> {
        let (first, owner) = M::parts_mut(&mut self.buffer);
        // SAFETY: the packed layout covers the buffer, which is borrowed exclusively.
        unsafe { ViewMut::from_parts(first, self.layout, owner) }
    }

    /// Views the elements, taken as one flat run, as [`View::strided`] views a slice.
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

    /// Views the elements, taken as one flat run, as [`ViewMut::strided`] views a slice.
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
    /// Takes over row-major `data` without copying it.
    pub fn from_vec(data: Vec<T>, shape: impl Shape<Rank = R>) -> Result<Self> {
        let layout = Layout::covering(shape, data.len())?;
        Ok(Self { layout, buffer: HostBuffer::from_vec(data) })
    }

    /// The elements in row-major order.
    pub fn as_slice(&self) -> &[T] {
        self.buffer.as_slice()
    }

    /// The elements in row-major order, for writing.
    pub fn as_mut_slice(&mut self) -> &mut [T] {
        self.buffer.as_mut_slice()
    }
}

impl<T: Element, R: Rank, M: Memory> fmt::Debug for Array<T, R, M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Array").field(&self.layout).finish()
    }
}
