//! The memory of a caller's array, and whether it can be used where it lies.

use smallvec::SmallVec;

/// Strides count bytes.
#[derive(Clone, Copy)]
pub struct Axis {
    pub len: usize,
    pub stride: isize,
}

pub type Axes = SmallVec<[Axis; 4]>;

#[derive(Default)]
pub struct Memory {
    /// The address of index 0 on every axis.
    pub first: usize,
    /// The size of an element.
    pub bytes: usize,
    pub axes: Axes,
}

impl Memory {
    /// The address that is so many bytes from the first.
    pub fn address(&self, offset: isize) -> *mut u8 {
        std::ptr::with_exposed_provenance_mut(self.first.wrapping_add_signed(offset))
    }

    /// A stride as a count of elements.
    pub fn in_elements(&self, stride: isize) -> isize {
        stride >> self.bytes.trailing_zeros()
    }

    /// That of a number, which has no memory, is empty too.
    fn is_empty(&self) -> bool {
        self.bytes == 0 || self.axes.iter().any(|axis| axis.len == 0)
    }

    /// The axes that are ever stepped along.
    fn moving(&self) -> impl Iterator<Item = Axis> + '_ {
        self.axes.iter().copied().filter(|axis| axis.len > 1)
    }

    /// Whether its elements have this alignment, and lie whole elements apart. Both sizes are powers of two.
    pub fn is_aligned(&self, alignment: usize) -> bool {
        self.is_empty()
            || self.first & (alignment - 1) == 0
                && self.moving().all(|axis| axis.stride as usize & (self.bytes - 1) == 0)
    }

    /// Whether each stride steps past all that the smaller ones reach, so that no two indices meet.
    pub fn nests(&self) -> bool {
        let mut axes: Axes = self.moving().collect();
        axes.sort_unstable_by_key(|axis| axis.stride.unsigned_abs());
        let reach = axes.iter().try_fold(self.bytes, |reach, axis| {
            let stride = axis.stride.unsigned_abs();
            (stride >= reach).then(|| reach.saturating_add(stride.saturating_mul(axis.len - 1)))
        });
        self.is_empty() || reach.is_some()
    }

    /// The lowest address that these of its axes reach, and the one past the highest.
    fn span(&self, axes: impl Iterator<Item = Axis>) -> [i128; 2] {
        let first = self.first as i128;
        axes.fold([first, first + self.bytes as i128], |[low, high], axis| {
            let reach = (axis.len as i128 - 1) * axis.stride as i128;
            [low + reach.min(0), high + reach.max(0)]
        })
    }

    /// It is false if they lie apart, or in different columns of one table. Any other two are taken to overlap.
    pub fn may_overlap(&self, other: &Self) -> bool {
        let both = [self, other];
        if self.is_empty() || other.is_empty() {
            return false;
        }
        let [[low, high], [other_low, other_high]] = both.map(|own| own.span(own.moving()));
        let are_columns = |row: isize| {
            let within_a_row =
                |own: &Self| own.span(own.moving().filter(|axis| axis.stride % row != 0));
            let [[low, high], [other_low, other_high]] = both.map(within_a_row);
            let ahead = (other_low - low).rem_euclid(row as i128);
            high - low <= ahead && ahead + other_high - other_low <= row as i128
        };
        let mut rows =
            both.into_iter().flat_map(Self::moving).map(|axis| axis.stride.saturating_abs());
        low < other_high && other_low < high && !rows.any(|row| row > 0 && are_columns(row))
    }
}
