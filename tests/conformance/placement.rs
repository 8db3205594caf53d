//! Where the elements of a test operand lie in its buffer. This does its own index arithmetic.

use fastrand::Rng;

/// The axes of every test operand are two of the batch, then rows and columns.
pub type Extents = [usize; 4];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layout {
    Columns,
    Rows,
    /// With gaps after each column or row, and after each item.
    PaddedColumns,
    PaddedRows,
    BatchFastest,
    /// One item for the whole batch. Only for inputs.
    SharedColumns,
    SharedRows,
    /// Any order of axes, with gaps, reversed axes, and for inputs repeated elements.
    Random,
}

#[derive(Clone, Copy, Debug)]
pub struct Placement {
    pub extents: Extents,
    pub strides: [isize; 4],
    pub offset: usize,
    /// The length of the buffer. An input ends with its last element, so that a memory checker
    /// sees any read past it.
    pub len: usize,
}

/// The elements on each side of an output that must not change.
const MARGIN: usize = 32;

impl Placement {
    pub fn new(layout: Layout, extents: Extents, is_output: bool, rng: &mut Rng) -> Self {
        use Layout::*;
        let mut fastest_first = match layout {
            Rows | PaddedRows | SharedRows => [3, 2, 1, 0],
            BatchFastest => [1, 0, 2, 3],
            _ => [2, 3, 1, 0],
        };
        let random = layout == Random;
        let mut stride = 1;
        if random {
            rng.shuffle(&mut fastest_first);
            stride = rng.choice([1, 1, 1, 2, 3]).unwrap();
        }
        let margin = if is_output { MARGIN } else { 0 };
        let lead = margin + if matches!(layout, Columns | Rows) { 0 } else { rng.usize(0..4) };

        let (mut strides, mut offset, mut last) = ([0; 4], lead, lead);
        for axis in fastest_first {
            let shared = matches!(layout, SharedColumns | SharedRows) && axis < 2;
            if shared || (random && !is_output && rng.u8(0..6) == 0) {
                continue;
            }
            let reach = stride * extents[axis].saturating_sub(1);
            let reversed = random && rng.u8(0..5) == 0;
            strides[axis] = if reversed { -(stride as isize) } else { stride as isize };
            offset += if reversed { reach } else { 0 };
            last += reach;
            let padded = matches!(layout, PaddedColumns | PaddedRows) || (random && rng.bool());
            stride += reach + if padded { rng.usize(1..4) } else { 0 };
        }
        Self { extents, strides, offset, len: last + 1 + margin }
    }

    /// The positions of all elements: item by item, and column by column within each.
    pub fn by_columns(&self) -> Vec<usize> {
        let ([outer, inner, rows, cols], [s0, s1, s2, s3]) =
            (self.extents.map(|len| len as isize), self.strides);
        let mut positions = Vec::with_capacity(self.extents.iter().product());
        for item in 0..outer * inner {
            let start = self.offset as isize + item / inner * s0 + item % inner * s1;
            for j in 0..cols {
                positions.extend((0..rows).map(|i| (start + i * s2 + j * s3) as usize));
            }
        }
        positions
    }

    pub fn transposed(mut self) -> Self {
        self.extents.swap(2, 3);
        self.strides.swap(2, 3);
        self
    }

    pub fn shape(&self) -> (usize, usize, [usize; 2]) {
        let [outer, inner, rows, cols] = self.extents;
        (outer, inner, [rows, cols])
    }
}
