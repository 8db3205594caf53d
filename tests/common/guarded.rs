//! Memory in which a stray access ends the test.

use std::ffi::{c_int, c_void};

use memmap2::MmapMut;

unsafe extern "C" {
    fn mprotect(address: *mut c_void, len: usize, protection: c_int) -> c_int;
}

/// Memory with a page that may not be touched on each side.
pub struct Guarded(MmapMut);

impl Guarded {
    /// A multiple of any system's page.
    const PAGE: usize = 1 << 16;
    const ROOM: usize = 32 * Self::PAGE;

    pub fn new() -> Self {
        let mut pages = MmapMut::map_anon(Self::ROOM + 2 * Self::PAGE).unwrap();
        for start in [0, Self::PAGE + Self::ROOM] {
            // SAFETY: the range is within the mapping, and nothing refers to it.
            assert_eq!(unsafe { mprotect(pages.as_mut_ptr().add(start).cast(), Self::PAGE, 0) }, 0);
        }
        Self(pages)
    }

    /// A copy of the entries that touches the first guard or the last.
    pub fn holding<T: teamblas::Element>(&mut self, entries: &[T], is_at_end: bool) -> &mut [T] {
        let start = Self::PAGE + usize::from(is_at_end) * (Self::ROOM - size_of_val(entries));
        // SAFETY: the slice is aligned and lies between the guards, and any bits are a number.
        let own = unsafe {
            std::slice::from_raw_parts_mut(self.0.as_mut_ptr().add(start).cast(), entries.len())
        };
        own.copy_from_slice(entries);
        own
    }
}
