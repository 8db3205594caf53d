//! Pages of generated code. They are never writable and executable at once.

use memmap2::{Mmap, MmapMut};

#[cfg(target_arch = "x86_64")]
type Function = unsafe extern "sysv64" fn(*mut u8, *const u8);
#[cfg(not(target_arch = "x86_64"))]
type Function = unsafe extern "C" fn(*mut u8, *const u8);

#[derive(Debug)]
pub(super) struct Executable(Mmap);

impl Executable {
    /// Room for so many bytes, which `write` fills. `None` if that says no, or the system forbids new code.
    pub(super) fn written(bytes: usize, write: impl FnOnce(&mut [u8]) -> bool) -> Option<Self> {
        let mut pages = MmapMut::map_anon(bytes.max(1)).ok()?;
        let pages = write(&mut pages[..bytes]).then(|| pages.make_exec())?.ok()?;
        #[cfg(all(target_arch = "aarch64", not(windows)))]
        {
            unsafe extern "C" {
                fn __clear_cache(start: *const u8, end: *const u8);
            }
            // SAFETY: the range is mapped. AArch64's instruction cache does not see stores until it is told.
            unsafe { __clear_cache(pages.as_ptr_range().start, pages.as_ptr_range().end) };
        }
        Some(Self(pages))
    }

    pub(super) fn bytes(&self) -> usize {
        self.0.len()
    }

    /// # Safety
    /// A function must begin at the offset `start`, in an instruction set that the processor has. The workspace must be
    /// laid out as it expects, with pointers to all the items that it uses, and `pool` must hold its constants.
    #[inline]
    pub(super) unsafe fn call(&self, start: usize, workspace: *mut u8, pool: *const u8) {
        let start = self.0[start..].as_ptr();
        // SAFETY: a function with this convention starts there, and all that it touches is valid.
        unsafe { std::mem::transmute::<*const u8, Function>(start)(workspace, pool) }
    }
}
