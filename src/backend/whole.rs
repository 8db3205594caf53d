//! What the backends share for the passes over whole vectors.

use std::ops::{Bound, RangeBounds};

use super::Cpu;
use crate::argument::AnyView;
use crate::reducer::Ordered;
use crate::view::Host;

/// An executor and some of its views, with the type of their memory known.
#[allow(private_interfaces, missing_debug_implementations)]
pub enum Site<'a, const N: usize> {
    Host(Cpu, [AnyView<'a, Host>; N]),
    #[cfg(feature = "cuda")]
    Device(&'a super::Cuda, [AnyView<'a, super::Device>; N]),
}

/// A range of values.
#[derive(Clone, Copy)]
pub(crate) struct Interval<T> {
    pub(super) ends: [T; 2],
    /// Whether each end belongs to it.
    pub(super) is_closed: [bool; 2],
}

impl<T: Ordered> Interval<T> {
    pub(crate) fn of(range: impl RangeBounds<T>) -> Self {
        let bounds = [range.start_bound(), range.end_bound()];
        let end = |side: usize| match bounds[side] {
            Bound::Included(&end) | Bound::Excluded(&end) => end,
            Bound::Unbounded => T::BOUNDS[side],
        };
        Self {
            ends: [0, 1].map(end),
            is_closed: bounds.map(|end| !matches!(end, Bound::Excluded(_))),
        }
    }

    #[inline(always)]
    pub(super) fn contains(self, x: T) -> bool {
        let ([low, high], [has_low, has_high]) = (self.ends, self.is_closed);
        (if has_low { x >= low } else { x > low }) & (if has_high { x <= high } else { x < high })
    }
}
