//! The ways in which a routine can fail on an item.

/// A `Cause` says why one item of a batch failed. [`Status`](crate::Status) has an example.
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
    /// A condition that a chain [requires](crate::Item::require) does not hold.
    Unmet,
    /// An index that a chain [takes](crate::Item::take) by is not one of its axis.
    OutOfRange,
}

impl Cause {
    /// The most messages that the failures of one chain can have.
    pub(crate) const MESSAGES: usize = 1 << 14;

    /// The causes of the routines, whose codes have a position, and those that come with a chain's message.
    const PLACED: [Self; 6] = [
        Self::Singular,
        Self::Indefinite,
        Self::RankDeficient,
        Self::NonFinite,
        Self::Unconverged,
        Self::BadPivot,
    ];
    const WORDED: [Self; 3] = [Self::Unconverged, Self::Unmet, Self::OutOfRange];

    /// A routine's failure as one word, which is never 0. `Status` in `kernels-cuda/status.cuh` mirrors it.
    pub(crate) fn code(self, position: usize) -> u32 {
        self as u32 | (position as u32) << 3
    }

    /// The same for a failure that has the message of this number. Its lowest bits are those of no routine's cause.
    pub(crate) fn code_with_message(self, number: usize) -> u32 {
        let kind = Self::WORDED.iter().position(|&own| own == self).expect("it has messages");
        (7 | kind << 3 | number << 5) as u32
    }

    /// The cause, the position and the number of the message that a code has. A saved chain can give any code, and one that
    /// no step makes is an unmet condition.
    pub(crate) fn of(code: u32) -> (Self, Option<usize>, Option<usize>) {
        let code = code as usize;
        match (Self::PLACED.get((code & 7).wrapping_sub(1)), Self::WORDED.get(code >> 3 & 3)) {
            (Some(&cause @ (Self::NonFinite | Self::Unconverged)), _) => (cause, None, None),
            (Some(&cause), _) => (cause, Some(code >> 3), None),
            (None, Some(&cause)) if code & 7 == 7 => (cause, None, Some(code >> 5)),
            (None, _) => (Self::Unmet, None, None),
        }
    }
}
