//! NumPy's batches, which have any number of axes that broadcast, as the library's, which have two.

use smallvec::SmallVec;

use crate::array::{Axis, Memory};

/// One entry for each argument, in bytes, and then one for the number of an item in row-major order.
type PerArgument = SmallVec<[isize; 5]>;

/// An argument, with its axes parted into those that count items and those of an item.
pub struct Stack<'a> {
    pub memory: Memory,
    pub batch_axes: &'a [usize],
    pub item_axes: &'a [usize],
}

impl Stack<'_> {
    pub fn item(&self) -> impl Iterator<Item = Axis> {
        self.item_axes.iter().map(|&axis| self.memory.axes[axis])
    }

    /// Its stride along an axis of the batch, which is counted from the last. That is 0 if it is broadcast.
    fn step(&self, from_last: usize) -> isize {
        let axis = self.batch_axes.iter().rev().nth(from_last).map(|&axis| self.memory.axes[axis]);
        axis.filter(|axis| axis.len > 1).map_or(0, |axis| axis.stride)
    }
}

#[derive(Clone)]
struct Loop {
    len: usize,
    strides: PerArgument,
}

pub struct Batch {
    /// Those that are left to this crate. Each turn of them is a *sheet*.
    outer: Vec<Loop>,
    inner: [Loop; 2],
}

/// Part of a sheet, which the library takes in one call.
pub struct Tile {
    pub counts: [usize; 2],
    pub offsets: PerArgument,
    pub steps: [PerArgument; 2],
}

impl Batch {
    /// Each argument's batch axes must broadcast to `shape`.
    pub fn new(shape: &[usize], arguments: &[Stack]) -> Self {
        let still = |len| Loop { len, strides: smallvec::smallvec![0; arguments.len() + 1] };
        let (mut loops, mut items) = (SmallVec::<[Loop; 2]>::new(), 1);
        if shape.contains(&0) {
            return Self { outer: Vec::new(), inner: [still(0), still(1)] };
        }
        for (from_last, &len) in shape.iter().rev().enumerate().filter(|(_, len)| **len > 1) {
            let strides: PerArgument =
                arguments.iter().map(|own| own.step(from_last)).chain([items]).collect();
            items *= len as isize;
            let lines_up = |inner: &Loop| {
                inner
                    .strides
                    .iter()
                    .map(|own| own.wrapping_mul(inner.len as isize))
                    .eq(strides.iter().copied())
            };
            match loops.last_mut().filter(|inner| lines_up(inner)) {
                Some(inner) => inner.len *= len,
                None => loops.push(Loop { len, strides }),
            }
        }
        let mut outer = Vec::new();
        while loops.len() > 2 {
            let shortest = (0..loops.len()).min_by_key(|&axis| loops[axis].len);
            outer.push(loops.remove(shortest.expect("there are loops")));
        }
        Self { outer, inner: [(); 2].map(|()| loops.pop().unwrap_or_else(|| still(1))) }
    }

    pub fn sheets(&self) -> usize {
        self.outer.iter().map(|own| own.len).product()
    }

    /// The extents of a sheet, and so of the largest tile.
    pub fn counts(&self) -> [usize; 2] {
        [self.inner[0].len, self.inner[1].len]
    }

    /// The extents of tiles that have at most so many items.
    pub fn cut(&self, items: usize) -> [usize; 2] {
        let [rows, cols] = self.counts();
        [(items / cols).clamp(1, rows.max(1)), cols.min(items)]
    }

    /// How many tiles of these extents cover the batch.
    pub fn tiles(&self, extents: [usize; 2]) -> usize {
        let [rows, cols] = self.counts();
        self.sheets() * rows.div_ceil(extents[0].max(1)).max(1) * cols.div_ceil(extents[1])
    }

    /// One of those.
    pub fn tile(&self, extents: [usize; 2], mut number: usize) -> Tile {
        let mut offsets: PerArgument = smallvec::smallvec![0; self.inner[0].strides.len()];
        let mut advance = |own: &Loop, extent: usize| {
            let tiles = own.len.div_ceil(extent.max(1)).max(1);
            let start = number % tiles * extent;
            number /= tiles;
            offsets
                .iter_mut()
                .zip(&own.strides)
                .for_each(|(offset, stride)| *offset += start as isize * stride);
            extent.min(own.len - start)
        };
        let (cols, rows) =
            (advance(&self.inner[1], extents[1]), advance(&self.inner[0], extents[0]));
        self.outer.iter().for_each(|own| _ = advance(own, 1));
        // The library is fastest where the second axis is the idle one.
        let (counts, first) = if rows == 1 { ([cols, 1], 1) } else { ([rows, cols], 0) };
        let steps = |axis: usize| PerArgument::from_slice(&self.inner[axis].strides);
        Tile { counts, offsets, steps: [steps(first), steps(1 - first)] }
    }
}

impl Tile {
    /// The number in the whole batch of one of its own items.
    pub fn item(&self, own: usize) -> usize {
        let last = |all: &PerArgument| all[all.len() - 1] as usize;
        let [row, col] = [own / self.counts[1], own % self.counts[1]];
        last(&self.offsets) + row * last(&self.steps[0]) + col * last(&self.steps[1])
    }
}
