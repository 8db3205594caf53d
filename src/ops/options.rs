//! The choices that solvers take, and how they become strides.

use crate::descriptor::Slot;

/// The side from which a matrix acts on another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Side {
    Left,
    Right,
}

/// The half of a square view that is used, with the diagonal. The other half may hold anything, and
/// keeps it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Triangle {
    Lower,
    Upper,
}

/// The diagonal of a triangular matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Diagonal {
    /// What the view holds.
    Stored,
    /// Ones, whatever the view holds.
    Unit,
}

/// The form of a matrix that is given by its factors. Other matrices are transposed through their views.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Transpose {
    /// The matrix itself.
    No,
    /// Its transpose.
    Yes,
    /// Its conjugate transpose.
    Conjugate,
}

/// How one triangle of a complex matrix gives the other. For a real matrix the two are the same.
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
