//! A little pinned memory for small downloads, such as the result of a dot product. A copy to it ends a few microseconds
//! sooner than one to ordinary memory. It ends sooner still if `kernels-cuda/post.cu` makes it, while the host watches.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use std::time::{Duration, Instant};

use cudarc::driver::CudaContext;

use super::Cuda;
use super::context::InContext;
use super::launch::Kernel;
use super::pinned::Pages;
use super::source::Source;
use super::stream::Stream;
use crate::error::Result;

const BYTES: usize = 4096;
/// The most words that the kernel copies.
const WORDS: usize = 128;
/// The host watches for this long. It then leaves the waiting to the driver, which also reports a kernel that has failed.
const PATIENCE: Duration = Duration::from_micros(500);

#[derive(Default)]
pub(super) struct Mailbox {
    /// The room, and after it the kernel's flag. It is allocated when it is first wanted, and each copy to it is waited for.
    page: Mutex<Option<InContext<Pages>>>,
    kernel: OnceLock<Arc<Kernel>>,
}

fn source() -> Source {
    Source::untyped("post", WORDS, 0)
}

impl Cuda {
    /// Loads the mailbox's kernel. The calls that leave a few numbers for the host do this, so that no download has to compile.
    pub(super) fn expect_small_downloads(&self) -> Result<()> {
        let kernel = &self.0.gpu.aside.mailbox.kernel;
        if kernel.get().is_none() {
            let _ = kernel.set(self.0.gpu.kernels.get(&source())?);
        }
        Ok(())
    }
}

/// The mailbox, for one thread and a download of so many bytes.
pub(super) struct Opened<'a> {
    page: MutexGuard<'a, Option<InContext<Pages>>>,
    kernel: Option<&'a Arc<Kernel>>,
    bytes: usize,
}

impl Mailbox {
    /// `None` if it cannot hold so many bytes, or is in use, or there is no such memory. `context` must be current.
    pub(super) fn open(&self, context: &Arc<CudaContext>, bytes: usize) -> Option<Opened<'_>> {
        let mut page = self.page.try_lock().ok().filter(|_| (1..=BYTES).contains(&bytes))?;
        if page.is_none() {
            *page = Some(InContext::new(context, Pages::zeros(BYTES + 4).ok()?));
        }
        Some(Opened { page, kernel: self.kernel.get(), bytes })
    }
}

impl Opened<'_> {
    /// Copies the bytes from the device to `target` after the stream's work, and waits for that.
    ///
    /// # Safety
    /// Both places must have the bytes, and the stream's context must be current.
    pub(super) unsafe fn download(
        &self,
        stream: &Arc<Stream>,
        from: u64,
        target: *mut u8,
    ) -> Result<()> {
        let (room, bytes) = (self.page.as_ref().expect("it was allocated").start(), self.bytes);
        let is_words = bytes <= 4 * WORDS && (bytes as u64 | from).is_multiple_of(4);
        // SAFETY: the page has the room and an aligned flag, at the same addresses on the device. Only this thread has it, and
        // the room is read once the copy has ended.
        unsafe {
            if let Some(kernel) = self.kernel.filter(|_| is_words) {
                let flag = room.add(BYTES).cast::<u32>();
                flag.write_volatile(0);
                let mut words = [0, from, bytes as u64 / 4, room.addr() as u64, flag.addr() as u64];
                kernel.launch_words(stream, 1, &mut words)?;
                watch(AtomicU32::from_ptr(flag), stream)?;
            } else {
                stream.download(from, room, bytes)?;
            }
            target.copy_from_nonoverlapping(room, bytes);
        }
        Ok(())
    }
}

/// Returns once the flag is raised, or the stream is done.
fn watch(flag: &AtomicU32, stream: &Stream) -> Result<()> {
    let start = Instant::now();
    while flag.load(Ordering::Acquire) == 0 {
        if start.elapsed() > PATIENCE {
            return stream.synchronize();
        }
    }
    Ok(())
}

#[test]
#[ignore = "needs NVRTC"]
fn nvrtc_compiles_the_mailboxes_kernel() {
    use super::generated_tests::{CARDS, compile};
    CARDS.into_iter().for_each(|card| compile(card, &source()));
}
