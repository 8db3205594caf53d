//! Leaving gaps in a buffer, so that the threads of a warp find their entries in different banks of shared memory.

use std::collections::BTreeMap;

use crate::ir::loops::{Address, Buffer};

/// The bytes that all banks serve at once.
const BANK_BYTES: usize = 128;

/// `Spacing` in `kernels-cuda/chain.cuh` mirrors it.
#[derive(Clone, Copy)]
pub(super) struct Spacing {
    len: usize,
    /// From item to item.
    pub(super) step: usize,
    /// The entries of a row and of a plane, each with the gap that follows it.
    gaps: [(usize, usize); 2],
}

/// How the nests use one buffer.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Usage {
    shape: Vec<usize>,
    /// The number of accesses in a turn, for the loops of a nest and the strides along them.
    patterns: BTreeMap<(Vec<usize>, Vec<usize>), usize>,
    /// Whether some access runs on from one row into the next, and the same for planes. There can then be no gap.
    crosses: [bool; 2],
    /// Whether it is read from a port, which is faster with no gaps.
    pub(super) is_read: bool,
    /// What the step must be a multiple of.
    pub(super) alignment: usize,
}

impl Usage {
    pub(super) fn new(buffer: &Buffer) -> Self {
        let shape = buffer.shape.iter().copied().filter(|&len| len > 1).collect();
        Self { shape, alignment: 1, ..Self::default() }
    }

    fn runs(&self) -> [usize; 2] {
        [1, 2].map(|axes| self.shape.iter().rev().take(axes).product())
    }

    /// `terms` are the turns and the step of a loop of sums.
    pub(super) fn note(&mut self, loops: &[usize], address: &Address, terms: (usize, usize)) {
        for (run, crosses) in self.runs().into_iter().zip(&mut self.crosses) {
            let moves = loops.iter().copied().zip(address.strides.iter().copied()).chain([terms]);
            *crosses |= address.offset % run
                + moves.map(|(turns, stride)| (turns - 1) * (stride % run)).sum::<usize>()
                >= run;
        }
        *self.patterns.entry((loops.to_vec(), address.strides.clone())).or_default() += terms.0;
    }

    /// Rules out gaps within an item.
    pub(super) fn keep_packed(&mut self) {
        self.crosses = [true; 2];
    }

    pub(super) fn packed(&self) -> Spacing {
        self.spaced([0, 0, 0])
    }

    fn spaced(&self, [after_row, after_plane, after_item]: [usize; 3]) -> Spacing {
        let ([row, plane], len) = (self.runs(), self.shape.iter().product());
        let within = Spacing { len, step: 0, gaps: [(row, after_row), (plane, after_plane)] };
        Spacing { step: within.place(len) + after_item, ..within }
    }

    /// The spacing with the fewest conflicts for its size, in a block of `group` items of `element` bytes a number.
    pub(super) fn best(&self, group: usize, element: usize) -> Spacing {
        let (banks, packed) = (BANK_BYTES / element, self.packed());
        let choices = |level: usize, most: usize| {
            0..if self.crosses[level] || self.shape.len() <= level + 1 { 1 } else { most }
        };
        let after_items = || (0..if group > 1 { banks } else { 1 }).step_by(self.alignment);
        let all = choices(0, 2).flat_map(|row| {
            choices(1, banks)
                .flat_map(move |plane| after_items().map(move |item| [row, plane, item]))
        });
        let cost = |spacing: &Spacing| {
            let copying = if self.is_read && spacing.step > spacing.len {
                2 * group * spacing.len / banks
            } else {
                0
            };
            let passes = self.patterns.iter().map(|((loops, strides), count)| {
                count * spacing.passes(loops, strides, group, banks)
            });
            (passes.sum::<usize>() + copying) * (packed.step + spacing.step)
        };
        let modest = all
            .map(|gaps| self.spaced(gaps))
            .filter(|spacing| spacing.step <= packed.step + packed.step / 4 + self.alignment);
        modest.min_by_key(cost).unwrap_or(packed)
    }
}

impl Spacing {
    /// Where an entry lies within its item. It also maps the strides of an access that crosses no gap.
    pub(super) fn place(&self, entry: usize) -> usize {
        entry + self.gaps.iter().map(|(run, gap)| entry / run * gap).sum::<usize>()
    }

    /// The passes through the banks that one access of a nest takes, for the whole group.
    fn passes(&self, loops: &[usize], strides: &[usize], group: usize, banks: usize) -> usize {
        // The first few warps stand for all.
        let (turns, mut passes) = (loops.iter().product::<usize>(), 0);
        let (threads, sampled) = (group * turns, (group * turns).min(8 * banks));
        for first in (0..sampled).step_by(banks) {
            let place = |thread: usize| {
                let index = |(rest, place): (usize, usize), (len, &stride): (&usize, &usize)| {
                    (rest / len, place + rest % len * self.place(stride))
                };
                let (item, place) = loops.iter().zip(strides).rfold((thread, 0), index);
                item * self.step + place
            };
            let (mut places, mut loads) =
                (Vec::from_iter((first..sampled.min(first + banks)).map(place)), [0; 32]);
            places.sort_unstable();
            places.dedup();
            places.iter().for_each(|place| loads[place % banks] += 1);
            passes += loads.into_iter().max().unwrap_or(0);
        }
        passes * threads / sampled
    }

    /// Its type in the kernel.
    pub(super) fn name(&self) -> String {
        let Self { len, step, gaps: [(row, row_gap), (plane, plane_gap)] } = self;
        format!("Spacing<{len}, {step}, {row}, {row_gap}, {plane}, {plane_gap}>")
    }
}
