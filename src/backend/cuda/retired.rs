//! Values that are no longer needed, but could not be dropped at the time.
//!
//! The driver may not be called from the thread that tells of a graph's end, and memory cannot be freed on a stream
//! that is being captured. So these wait for the next call that allocates or waits, or for an executor's end.

use std::any::Any;
use std::ffi::c_void;
use std::ptr;
use std::sync::{Mutex, MutexGuard, PoisonError};

use cudarc::driver::DriverError;
use cudarc::driver::sys::{self, CUgraph, CUuserObject_flags, CUuserObjectRetain_flags};

type Value = Box<dyn Any + Send>;

fn waiting() -> MutexGuard<'static, Vec<Value>> {
    static WAITING: Mutex<Vec<Value>> = Mutex::new(Vec::new());
    WAITING.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) fn add(value: Value) {
    waiting().push(value);
}

/// Drops them all. One that still cannot be freed adds itself again, so the lock is not held.
pub(super) fn collect() {
    let values = std::mem::take(&mut *waiting());
    drop(values);
}

/// Adds `value` once the driver has finished with `graph`, and with all that is made from it.
///
/// # Safety
/// The graph must be live.
pub(super) unsafe fn after_graph(graph: CUgraph, value: Value) -> Result<(), DriverError> {
    /// # Safety
    /// `value` must be a boxed `Value` that nothing else owns.
    unsafe extern "C" fn release(value: *mut c_void) {
        // SAFETY: it is the box made below, which the driver hands back once.
        add(*unsafe { Box::from_raw(value.cast::<Value>()) });
    }
    let (value, mut object) = (Box::into_raw(Box::new(value)).cast(), ptr::null_mut());
    let on_any_thread = CUuserObject_flags::CU_USER_OBJECT_NO_DESTRUCTOR_SYNC as u32;
    let moves = CUuserObjectRetain_flags::CU_GRAPH_USER_OBJECT_MOVE as u32;
    // SAFETY: the box has one owner at each step: this function, then the object, and through that the graph.
    unsafe {
        sys::cuUserObjectCreate(&mut object, value, Some(release), 1, on_any_thread)
            .result()
            .inspect_err(|_| release(value))?;
        sys::cuGraphRetainUserObject(graph, object, 1, moves).result().inspect_err(|_| {
            let _ = sys::cuUserObjectRelease(object, 1);
        })
    }
}
