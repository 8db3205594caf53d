//! Which of Rayon's pools a call runs in, if any.
//!
//! A pool may have no threads to give: they could not be started, or this process is the child of a `fork`, which
//! copies only the thread that called it. Waiting for such a pool would never end.

use std::cell::Cell;
use std::error::Error;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use rayon::{ThreadPool, ThreadPoolBuilder};

/// A thread that waits in Rayon runs other jobs on the same stack, and those may call us and wait again. One
/// that is this deep does its work by itself.
const MOST_NESTED: usize = 8;

/// The child of more forks in a row than this runs on one thread.
const MOST_FORKS: usize = 8;

/// The forks that lead to this process from the one that first made a [`Cpu`](super::Cpu).
static FORKS: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    static NESTING: Cell<usize> = const { Cell::new(0) };
}

/// Makes sure that [`FORKS`] is kept.
#[inline]
pub(super) fn watch_forks() {
    #[cfg(unix)]
    {
        type Handler = Option<extern "C" fn()>;
        unsafe extern "C" {
            fn pthread_atfork(prepare: Handler, parent: Handler, child: Handler)
            -> std::ffi::c_int;
        }
        extern "C" fn count() {
            FORKS.fetch_add(1, Ordering::Relaxed);
        }
        static WATCH: std::sync::Once = std::sync::Once::new();
        // SAFETY: that is POSIX's signature, and an atomic addition is allowed in the child of a fork.
        WATCH.call_once(|| _ = unsafe { pthread_atfork(None, None, Some(count)) });
    }
}

/// A pool of the user's own.
#[derive(Clone, Debug)]
pub(super) struct GivenPool {
    pool: Arc<ThreadPool>,
    /// [`FORKS`] when it was given.
    forks: usize,
}

impl GivenPool {
    pub(super) fn new(pool: Arc<ThreadPool>) -> Self {
        Self { pool, forks: FORKS.load(Ordering::Relaxed) }
    }

    pub(super) fn threads(&self) -> usize {
        self.pool.current_num_threads()
    }

    fn has_its_threads(&self) -> bool {
        self.forks == FORKS.load(Ordering::Relaxed)
    }
}

impl Drop for GivenPool {
    /// Ending a pool takes its threads' locks, which in a child may be held for ever. So there it is leaked.
    fn drop(&mut self) {
        if !self.has_its_threads() {
            std::mem::forget(self.pool.clone());
        }
    }
}

/// Where the parallel part of a call runs.
#[derive(Clone, Copy)]
pub(super) enum Venue<'a> {
    /// The pool that the calling thread belongs to, or else the global one.
    Current,
    Pool(&'a ThreadPool),
}

impl<'a> Venue<'a> {
    /// `None` if there are no threads to be had.
    pub(super) fn of(given: Option<&'a GivenPool>) -> Option<Self> {
        match given.filter(|given| given.has_its_threads()) {
            Some(given) => Some(Self::Pool(&given.pool)),
            None if rayon::current_thread_index().is_some() => Some(Self::Current),
            None => process_wide(),
        }
    }

    pub(super) fn threads(self) -> usize {
        match self {
            Self::Current => rayon::current_num_threads(),
            Self::Pool(pool) => pool.current_num_threads(),
        }
    }

    /// Whether this thread may wait for other threads once more.
    pub(super) fn has_room_to_wait() -> bool {
        NESTING.get() < MOST_NESTED
    }

    /// Calls `work` in the pool, and waits for it.
    pub(super) fn enter(self, work: impl FnOnce() + Send) {
        struct Leave;
        impl Drop for Leave {
            fn drop(&mut self) {
                NESTING.set(NESTING.get() - 1);
            }
        }
        NESTING.set(NESTING.get() + 1);
        let _leave = Leave;
        match self {
            Self::Current => work(),
            Self::Pool(pool) => pool.install(work),
        }
    }
}

/// The global pool, or in the child of a fork one of the same size that stands in for it.
fn process_wide() -> Option<Venue<'static>> {
    static VENUES: [OnceLock<Option<Venue>>; MOST_FORKS] = [const { OnceLock::new() }; MOST_FORKS];
    let forks = FORKS.load(Ordering::Relaxed);
    *VENUES.get(forks)?.get_or_init(|| {
        // Rayon's own start on first use would panic if it failed. Only that failure has a source.
        let threads = match ThreadPoolBuilder::new().build_global() {
            Ok(()) => return Some(Venue::Current),
            Err(error) if error.source().is_some() => return None,
            // It has been tried before. Asking is the only way to learn whether that worked.
            Err(_) => std::panic::catch_unwind(rayon::current_num_threads).ok()?,
        };
        if forks == 0 {
            return Some(Venue::Current);
        }
        let pool = ThreadPoolBuilder::new().num_threads(threads).build().ok()?;
        Some(Venue::Pool(Box::leak(Box::new(pool))))
    })
}
