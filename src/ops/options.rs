//! The choices that solvers take.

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
