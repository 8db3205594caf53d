//! The part of a chain's buffer in which the values of one argument wait for a later pass.

use crate::backend::cuda::Cuda;
use crate::backend::cuda::memory::Allocation;
use crate::scalar::ScalarKind;

/// Where a room lies, and who works on it.
#[derive(Clone, Copy)]
pub(super) struct Room<'a> {
    pub(super) cuda: &'a Cuda,
    pub(super) scalar: ScalarKind,
    pub(super) buffer: Option<&'a Allocation>,
    /// It is a multiple of 16.
    pub(super) address: u64,
}

/// Where rooms of so many numbers start, when each follows the one before, and then where the last ends.
pub(super) fn starts(lens: &[usize]) -> Vec<usize> {
    // Four of the smallest numbers take 16 bytes.
    let ends = lens.iter().scan(0, |end, len| {
        *end += len.next_multiple_of(4);
        Some(*end)
    });
    [0].into_iter().chain(ends).collect()
}

pub(super) fn address_of(buffer: Option<&Allocation>) -> u64 {
    buffer.map_or(0, Allocation::address)
}
