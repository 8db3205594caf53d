//! Where data lives, and the host's storage.

use std::fmt::Debug;
use std::ptr::NonNull;

use crate::error::{Error, Result, error};
use crate::scalar::{Element, Number};
use crate::sealed::Sealed;

/// A `Memory` says where the data of a view or an array lives: [`Host`], or `Device` with the `cuda` feature.
///
/// It is part of the type, so passing host data to a GPU does not compile. Other crates cannot implement it.
///
/// ```
/// # use teamblas::*;
/// fn three_vectors<E: Executor>(exec: &E) -> Result<Array<f64, Static<1>, E::Memory>> {
///     Array::zeros(exec, (3, [2]))
/// }
/// let on_host: Array<f64, Static<1>, Host> = three_vectors(&Cpu::new())?;
/// assert_eq!(on_host.as_slice(), [0.0; 6]);
/// # Ok::<(), Error>(())
/// ```
pub trait Memory: Sealed + Copy + Debug + Send + Sync + 'static {
    /// What an array holds.
    #[doc(hidden)]
    type Buffer<T: Element>: Send + Sync;
    /// What a view remembers about the buffer that it points into.
    #[doc(hidden)]
    type Owner: Sync;

    #[doc(hidden)]
    fn alignment<T: Element>() -> usize;
    #[doc(hidden)]
    fn parts<T: Element>(buffer: &Self::Buffer<T>) -> (*const T, &Self::Owner);
    #[doc(hidden)]
    fn parts_mut<T: Element>(buffer: &mut Self::Buffer<T>) -> (*mut T, &Self::Owner);
    /// The elements, if this is the host's memory.
    #[doc(hidden)]
    fn on_host<T: Element>(_buffer: &Self::Buffer<T>) -> Option<&[T]> {
        None
    }

    /// # Safety
    /// `target` must be as long as the buffer.
    #[doc(hidden)]
    unsafe fn download<T: Element>(buffer: &Self::Buffer<T>, target: &mut [T]) -> Result<()>;
    /// # Safety
    /// `source` must be as long as the buffer.
    #[doc(hidden)]
    unsafe fn upload<T: Element>(buffer: &mut Self::Buffer<T>, source: &[T]) -> Result<()>;
}

/// `Host` stands for ordinary memory, on which [`Cpu`](crate::Cpu) and [`Reference`](crate::Reference) work. [`Memory`] has
/// an example.
#[derive(Clone, Copy, Debug)]
pub enum Host {}

/// A vector whose elements begin at `start`, which lets them begin on a cache line.
#[derive(Debug)]
pub struct HostBuffer<T> {
    data: Vec<T>,
    start: usize,
}

const CACHE_LINE: usize = 64;

/// An empty vector with room for `len` elements, or an error where `Vec` would abort.
pub(crate) fn host_vec<T>(len: usize) -> Result<Vec<T>> {
    let mut data = Vec::new();
    data.try_reserve_exact(len).map_err(|_| out_of_memory::<T>(len))?;
    Ok(data)
}

/// So many zeros, whose pages the system only provides when they are first written, by whichever thread.
pub(crate) fn host_zeros(len: usize) -> Result<Vec<u32>> {
    let layout = std::alloc::Layout::array::<u32>(len).map_err(|_| out_of_memory::<u32>(len))?;
    if len == 0 {
        return Ok(Vec::new());
    }
    // SAFETY: the size is not 0.
    let first = NonNull::new(unsafe { std::alloc::alloc_zeroed(layout) });
    let first = first.ok_or_else(|| out_of_memory::<u32>(len))?;
    // SAFETY: the global allocator made it for just `len` words, and has cleared them.
    Ok(unsafe { Vec::from_raw_parts(first.cast().as_ptr(), len, len) })
}

fn out_of_memory<T>(len: usize) -> Error {
    error!(OutOfMemory, "cannot allocate {len} elements of {} bytes on the host", size_of::<T>())
}

impl<T: Number> HostBuffer<T> {
    pub(crate) fn zeros(len: usize) -> Result<Self> {
        let bytes = size_of::<T>().max(1);
        let mut data = host_vec::<T>(len + CACHE_LINE / bytes)?;
        let start = data.as_ptr().addr().wrapping_neg() % CACHE_LINE / bytes;
        data.resize(start + len, T::zero());
        Ok(Self { data, start })
    }

    pub(crate) fn from_vec(data: Vec<T>) -> Self {
        Self { data, start: 0 }
    }

    pub(crate) fn as_slice(&self) -> &[T] {
        &self.data[self.start..]
    }

    pub(crate) fn as_mut_slice(&mut self) -> &mut [T] {
        &mut self.data[self.start..]
    }
}

impl Sealed for Host {}
impl Memory for Host {
    type Buffer<T: Element> = HostBuffer<T>;
    type Owner = ();

    fn alignment<T: Element>() -> usize {
        align_of::<T>()
    }

    fn parts<T: Element>(buffer: &HostBuffer<T>) -> (*const T, &()) {
        (buffer.as_slice().as_ptr(), &())
    }

    fn parts_mut<T: Element>(buffer: &mut HostBuffer<T>) -> (*mut T, &()) {
        (buffer.as_mut_slice().as_mut_ptr(), &())
    }

    fn on_host<T: Element>(buffer: &HostBuffer<T>) -> Option<&[T]> {
        Some(buffer.as_slice())
    }

    unsafe fn download<T: Element>(buffer: &HostBuffer<T>, target: &mut [T]) -> Result<()> {
        target.copy_from_slice(buffer.as_slice());
        Ok(())
    }

    unsafe fn upload<T: Element>(buffer: &mut HostBuffer<T>, source: &[T]) -> Result<()> {
        buffer.as_mut_slice().copy_from_slice(source);
        Ok(())
    }
}
