//! Pages of generated code. They are never writable and executable at once, and are freed with their kernel.

use memmap2::{Mmap, MmapMut};

#[cfg(target_arch = "x86_64")]
type Function = unsafe extern "sysv64" fn(*mut u8, *const u8);
#[cfg(not(target_arch = "x86_64"))]
type Function = unsafe extern "C" fn(*mut u8, *const u8);

#[derive(Debug)]
pub(super) struct Executable {
    pages: Mmap,
    /// The offset of each function.
    starts: Vec<usize>,
    pub(super) bytes: usize,
}

impl Executable {
    /// It fails where the system forbids new code.
    pub(super) fn new(code: &[u8], starts: Vec<usize>) -> std::io::Result<Self> {
        let mut pages = MmapMut::map_anon(code.len().max(1))?;
        pages[..code.len()].copy_from_slice(code);
        let pages = pages.make_exec()?;
        #[cfg(all(target_arch = "aarch64", not(windows)))]
        {
            unsafe extern "C" {
                fn __clear_cache(start: *const u8, end: *const u8);
            }
            // SAFETY: the range is mapped. AArch64's instruction cache does not see stores until it is told.
            unsafe { __clear_cache(pages.as_ptr_range().start, pages.as_ptr_range().end) };
        }
        Ok(Self { pages, starts, bytes: code.len() })
    }

    /// # Safety
    /// The processor must have the instruction set of the code. The workspace must be laid out as the code expects,
    /// with pointers to all the items that it uses, and `pool` must hold the constants that it was compiled with.
    #[inline]
    pub(super) unsafe fn call(&self, function: usize, workspace: *mut u8, pool: *const u8) {
        let start = self.pages[self.starts[function]..].as_ptr();
        // SAFETY: a function with this convention starts there, and the caller vouches for what it touches.
        unsafe { std::mem::transmute::<*const u8, Function>(start)(workspace, pool) }
    }
}
