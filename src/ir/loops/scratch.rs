//! Placing values in scratch, so that the space of a dead one is used again.

use std::cmp::Reverse;
use std::collections::binary_heap::{BinaryHeap, PeekMut};

/// A chain that needs more scratch than this for one item is refused. The CPU's code has 32-bit displacements.
pub(crate) const MAX_SCRATCH_BYTES: usize = 1 << 30;

/// A value of `size` that must be kept from time `first` to time `last`, both included.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lifetime {
    pub(crate) size: usize,
    pub(crate) first: usize,
    pub(crate) last: usize,
}

/// The most values that are fitted against each other, which takes time as their square.
const FITTED: usize = 256;

/// The offset of each value, and the size of the scratch. The largest are placed first, each as low
/// as it fits. In a long chain, the rest only take the place of a dead value of their own size.
pub(crate) fn allocate(values: &[Lifetime]) -> (Vec<usize>, usize) {
    let mut order: Vec<_> = (0..values.len()).filter(|&i| values[i].size > 0).collect();
    order.sort_by_key(|&i| Reverse(values[i].size));
    let mut rest = order.split_off(order.len().min(FITTED));
    let (mut offsets, mut total) = (vec![0; values.len()], 0);
    for (placed, &i) in order.iter().enumerate() {
        let Lifetime { size, first, last } = values[i];
        let meets = |&&j: &&usize| values[j].first <= last && first <= values[j].last;
        let mut taken: Vec<_> =
            order[..placed].iter().filter(meets).map(|&j| (offsets[j], values[j].size)).collect();
        taken.sort_unstable();
        for (start, len) in taken {
            if offsets[i] + size > start {
                offsets[i] = offsets[i].max(start + len);
            }
        }
        total = total.max(offsets[i] + size);
    }

    rest.sort_by_key(|&i| (values[i].size, values[i].first));
    for same_size in rest.chunk_by(|&i, &j| values[i].size == values[j].size) {
        // Each place, with the time until which it is taken.
        let mut places = BinaryHeap::<Reverse<(usize, usize)>>::new();
        for &i in same_size {
            let Lifetime { size, first, last } = values[i];
            offsets[i] = match places.peek_mut().filter(|soonest| soonest.0.0 < first) {
                Some(free) => PeekMut::pop(free).0.1,
                None => total,
            };
            total = total.max(offsets[i] + size);
            places.push(Reverse((last, offsets[i])));
        }
    }
    (offsets, total)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pipeline_needs_room_for_two_values() {
        let values: Vec<_> =
            (0..50).map(|time| Lifetime { size: 10, first: time, last: time + 1 }).collect();
        assert_eq!(allocate(&values).1, 20);
    }

    #[test]
    fn values_that_live_at_once_never_overlap() {
        let mut rng = fastrand::Rng::with_seed(1);
        for len in [30; 200].into_iter().chain([3 * FITTED]) {
            let value =
                |first| Lifetime { size: rng.usize(1..30), first, last: first + rng.usize(0..8) };
            let values: Vec<_> = (0..len).map(value).collect();
            let (offsets, total) = allocate(&values);
            for time in 0..len + 10 {
                let mut used = vec![false; total];
                for (value, &offset) in
                    values.iter().zip(&offsets).filter(|(v, _)| (v.first..=v.last).contains(&time))
                {
                    assert!(
                        used[offset..offset + value.size]
                            .iter_mut()
                            .all(|used| !std::mem::replace(used, true))
                    );
                }
            }
        }
    }
}
