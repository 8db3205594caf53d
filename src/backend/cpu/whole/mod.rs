//! Passes over a whole vector on the CPU.

mod find;
mod keyed;

use super::limits;
use super::simd::prefetch_far;
use crate::argument::AnyView;
use crate::view::Host;

/// A vector that threads share.
#[derive(Clone, Copy)]
pub(crate) struct Strand<T> {
    first: *mut T,
    pub(crate) len: usize,
    stride: isize,
}

// SAFETY: only its unsafe methods reach the entries, and their callers rule out races.
unsafe impl<T: Send + Sync> Sync for Strand<T> {}

impl<T: Copy> Strand<T> {
    /// The view has one axis.
    pub(crate) fn of(view: AnyView<Host>) -> Self {
        let axis = view.layout.item_axes()[0];
        Self { first: view.first.cast(), len: axis.len, stride: axis.stride }
    }

    #[inline(always)]
    fn at(self, i: usize) -> *mut T {
        self.first.wrapping_offset(i as isize * self.stride)
    }

    /// The same if its stride is this one, which the optimiser then knows.
    #[inline(always)]
    fn with_stride(self, stride: isize) -> Option<Self> {
        (self.stride == stride).then_some(Self { stride, ..self })
    }

    /// Asks for the cache line that a pass reaches some time after entry `i`.
    #[inline(always)]
    fn fetch_ahead(self, i: usize) {
        prefetch_far(self.at(i + limits::CHAIN_PREFETCH_BYTES / size_of::<T>()).cast());
    }

    /// # Safety
    /// The view must be live and of this type, `i` within it, and no other thread may be writing that entry.
    #[inline(always)]
    pub(crate) unsafe fn get(self, i: usize) -> T {
        // SAFETY: entry `i` is within the live view of `T`, and no other thread is writing it.
        unsafe { *self.at(i) }
    }

    /// # Safety
    /// As for [`get`](Self::get). The view must be writable, and no other thread may be reading the entry either.
    #[inline(always)]
    pub(crate) unsafe fn set(self, i: usize, value: T) {
        // SAFETY: entry `i` is within the live and writable view of `T`, and no other thread is using it.
        unsafe { *self.at(i) = value }
    }

    /// `None` if it has gaps.
    ///
    /// # Safety
    /// As for [`set`](Self::set), for every entry and for as long as the slice is used.
    pub(crate) unsafe fn as_mut_slice<'a>(self) -> Option<&'a mut [T]> {
        let is_packed = self.stride == 1 && self.len > 0;
        // SAFETY: with a stride of 1 these are just the view's entries, which nothing else uses while the slice lives.
        is_packed.then(|| unsafe { std::slice::from_raw_parts_mut(self.first, self.len) })
    }
}
