//! The ways in which a routine can fail on an item.

/// Why an item failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Cause {
    /// A pivot, or an entry on the diagonal of a triangle, is exactly zero.
    Singular = 1,
    /// A pivot of a Cholesky factorisation is not positive.
    Indefinite,
    /// A column, or a row of a wide matrix, depends on those before it to within rounding: it differs from a
    /// combination of them by no more than the rounding error of that combination's terms.
    RankDeficient,
    /// An input holds an infinity or a NaN, or a result overflowed.
    NonFinite,
    /// An iteration reached its limit.
    Unconverged,
    /// A pivot that was passed in is not the index of a row.
    BadPivot,
}

impl Cause {
    /// A failure as one word, which is never 0. `Status` in `kernels-cuda/status.cuh` mirrors it.
    pub(crate) fn code(self, position: usize) -> u32 {
        self as u32 | (position as u32) << 3
    }
}
