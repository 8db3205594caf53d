//! Launching a kernel's own CUDA C++.

use teamblas::{Argument, Device, Element, TeamPolicy};

use super::Vector;

/// A whole array for every team to read.
pub fn input<T: Element>(array: &Vector<T, Device>) -> Argument<'_, Device> {
    Argument::span(array.view())
}

/// A whole array for every team to write.
pub fn output<T: Element>(array: &mut Vector<T, Device>) -> Argument<'_, Device> {
    Argument::span(array.view_mut())
}

/// A size as an `i64`.
pub fn number<'a>(size: usize) -> Argument<'a, Device> {
    (size as i64).into()
}

/// One thread for each index.
pub fn threads(count: usize) -> TeamPolicy {
    TeamPolicy::new(count).team_size(1)
}

/// The same in teams of a chosen size, of which the last may have threads to spare.
pub fn in_teams(count: usize, size: usize) -> TeamPolicy {
    TeamPolicy::new(count.div_ceil(size)).team_size(size)
}
