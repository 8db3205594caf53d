//! Adding the entries of items into one vector.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicPtr, AtomicU32, AtomicU64};

use crate::argument::{AnyView, Indices};
use crate::backend::cpu::Cpu;
use crate::ir::Float;
use crate::reducer::{Sum, tree};
use crate::scalar::Scalar;
use crate::view::Host;

/// Adds to each entry of `vector` the values that name it, in a fixed order.
///
/// # Safety
/// There must be a value for each index of `map`, and `vector` must be writable and fit the map.
pub(super) unsafe fn sum_into<T: Scalar>(
    cpu: &Cpu,
    values: *mut T,
    map: &Indices<Host>,
    vector: &AnyView<Host>,
) {
    let (starts, sources) = (map.starts.as_slice(), map.sources.as_slice());
    // SAFETY: the caller vouches for the values.
    let values = unsafe { std::slice::from_raw_parts(values, sources.len()) };
    let (first, stride) =
        (AtomicPtr::new(vector.first.cast::<T>()), vector.layout.item_axes()[0].stride);
    cpu.share_out(map.targets, 4 + 2 * sources.len() / map.targets, |targets| {
        let first = first.load(Relaxed);
        for target in targets {
            let mut value = |i: usize| values[sources[i] as usize];
            let sum = match starts[target] as usize..starts[target + 1] as usize {
                own if own.is_empty() => continue,
                own if own.len() == 1 => value(own.start),
                own if own.len() == 2 => value(own.start) + value(own.start + 1),
                own => tree(own, &Sum, &mut value),
            };
            // SAFETY: the target is within the vector, and only this thread has it.
            unsafe {
                *first.offset(target as isize * stride) =
                    *first.offset(target as isize * stride) + sum
            };
        }
    });
}

/// # Safety
/// `target` must be valid, and other threads may only reach it through this function.
pub(super) unsafe fn add_atomically<R: Float>(target: *mut R, value: R) {
    let sum = |bits: u64| (R::of_bits(bits) + value).bits();
    // SAFETY: a real number is aligned like an atomic integer of its size on every 64-bit target.
    unsafe {
        if size_of::<R>() == 4 {
            _ = AtomicU32::from_ptr(target.cast())
                .fetch_update(Relaxed, Relaxed, |bits| Some(sum(bits.into()) as u32));
        } else {
            _ = AtomicU64::from_ptr(target.cast())
                .fetch_update(Relaxed, Relaxed, |bits| Some(sum(bits)));
        }
    }
}
