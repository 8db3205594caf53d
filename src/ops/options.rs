//! The choices that solvers take, and how they become strides.

use crate::descriptor::Slot;

/// A `Side` says from which side a matrix A acts on another, B. [`trmm`](crate::trmm()) has an example.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Side {
    /// The product is `A B`.
    Left,
    /// The product is `B A`.
    Right,
}

/// A `Triangle` says which half of a square item is used, together with the diagonal. The other half may hold anything, and
/// is left as it is. [`cholesky`](crate::cholesky()) has an example.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Triangle {
    /// The entries on and below the diagonal are used.
    Lower,
    /// The entries on and above the diagonal are used.
    Upper,
}

/// A `Diagonal` says what a triangular matrix has on its diagonal. [`trmm`](crate::trmm()) has an example.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Diagonal {
    /// The diagonal is what the view holds.
    Stored,
    /// The diagonal is all ones, whatever the view holds.
    Unit,
}

/// A `Transpose` says in which form to use a matrix that is given by its factors. Other matrices are transposed through
/// their views. [`qr`](crate::qr()) has an example.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Transpose {
    /// The matrix itself is used.
    No,
    /// Its transpose is used.
    Yes,
    /// Its conjugate transpose is used.
    Conjugate,
}

/// A `Symmetry` says how one triangle of a complex matrix gives the other. For a real matrix the two choices are the same.
/// [`ldl`](crate::ldl()) has an example.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symmetry {
    /// The matrix equals its transpose.
    Symmetric,
    /// It equals its conjugate transpose. The imaginary parts of its diagonal are taken to be 0.
    Hermitian,
}

impl Side {
    /// An operand as it is in the same problem with the matrix on the left.
    #[inline]
    pub(crate) fn turn_left(self, slot: Slot) -> Slot {
        slot.transposed_if(self == Self::Right)
    }

    /// Whether this triangle is then the upper one.
    #[inline]
    pub(crate) fn is_upper(self, triangle: Triangle) -> bool {
        (triangle == Triangle::Upper) != (self == Self::Right)
    }
}

impl Triangle {
    /// The matrix or its transpose, whichever has this triangle as its lower one.
    #[inline]
    pub(crate) fn turn_down(self, slot: Slot) -> Slot {
        slot.transposed_if(self == Self::Upper)
    }

    /// The lower triangle of the Hermitian matrix that has this one.
    #[inline]
    pub(crate) fn as_lower(self, slot: Slot) -> Slot {
        Symmetry::Hermitian.conjugate_upper(self, self.turn_down(slot))
    }
}

impl Transpose {
    #[inline]
    pub(crate) fn transposes(self) -> bool {
        self != Self::No
    }

    /// Factors, conjugated if this form does that.
    #[inline]
    pub(crate) fn conjugate(self, slot: Slot) -> Slot {
        slot.conjugated_if(self == Self::Conjugate)
    }
}

impl Symmetry {
    #[inline]
    pub(crate) fn is_hermitian(self) -> bool {
        self == Self::Hermitian
    }

    /// An input, conjugated if turning this triangle down conjugates the matrix.
    #[inline]
    pub(crate) fn conjugate_upper(self, triangle: Triangle, slot: Slot) -> Slot {
        slot.conjugated_if(self.is_hermitian() && triangle == Triangle::Upper)
    }
}
