//! The routines that run on each item of a batch, and the operands that each takes.

/// The most operands of a routine.
pub(crate) const SLOTS: usize = 6;

/// The most sweeps of Jacobi rotations. Convergence is quadratic, and takes about ten. `kernels-cuda/sweep.cuh` mirrors
/// this and the next.
pub(crate) const MAX_SWEEPS: usize = 60;

/// A matrix is graded if one row or column is this many times another.
pub(crate) const GRADING: f64 = 32.0;

/// What is done to an item. [`parts`](Self::parts) lists its operands.
///
/// Sides, triangles and transposes have been folded into the strides wherever they can be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Routine {
    /// The pivots are absent if it does not pivot. So are those of `LuSolve`.
    Lu,
    LuSolve {
        transposed: bool,
    },
    Solve,
    /// Its result is the determinant, which may be absent.
    Invert,
    Determinant,
    /// It uses the lower triangle of A, as `CholeskySolve` and `Eigh` do.
    Cholesky,
    CholeskySolve,
    /// A is on the left, as it is for `Trmm` and `ApplyQ`.
    Trsm {
        upper: bool,
        unit: bool,
    },
    Trmm {
        upper: bool,
        unit: bool,
    },
    Qr,
    ApplyQ {
        adjoint: bool,
    },
    LeastSquares,
    /// V may be absent.
    Eigh,
    /// A is not wide. U and V may be absent.
    Svd,
    Dot,
    Norm,
    /// `B += alpha * A`.
    Axpy,
    Scale,
    /// `B = A`.
    Copy,
    /// Every entry of A becomes alpha.
    Fill,
    /// Each entry of C is the product of those of A and B.
    Times,
    /// `C = alpha * A * diag(weights) * B' + beta * C`. A row of A or B runs over two axes, and the weights, which
    /// may be absent, over the first of them.
    Product,
}

/// The name of one operand of a routine. A is the first of every routine, be it a matrix or a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Part {
    A,
    B,
    C,
    Pivots,
    Tau,
    U,
    Values,
    V,
    /// One number for each item.
    Result,
    Alpha,
    Beta,
    Weights,
}

impl Routine {
    /// Its operands, in the order of a job's slots.
    #[inline]
    pub(crate) fn parts(self) -> &'static [Part] {
        use Part::*;
        match self {
            Self::Lu => &[A, Pivots],
            Self::LuSolve { .. } | Self::Solve => &[A, Pivots, B],
            Self::Invert | Self::Determinant | Self::Norm => &[A, Result],
            Self::Cholesky => &[A],
            Self::CholeskySolve | Self::LeastSquares | Self::Copy => &[A, B],
            Self::Trsm { .. } | Self::Trmm { .. } | Self::Axpy => &[A, B, Alpha],
            Self::Qr => &[A, Tau],
            Self::ApplyQ { .. } => &[A, Tau, B],
            Self::Eigh => &[A, Values, V],
            Self::Svd => &[A, U, Values, V],
            Self::Dot => &[A, B, Result],
            Self::Scale | Self::Fill => &[A, Alpha],
            Self::Times => &[A, B, C],
            Self::Product => &[A, B, C, Alpha, Beta, Weights],
        }
    }

    /// The number of the slot that holds `part`, if the routine has such an operand.
    #[inline]
    pub(crate) fn slot_of(self, part: Part) -> Option<usize> {
        if part == Part::A { Some(0) } else { self.parts().iter().position(|&own| own == part) }
    }

    /// If it uses only one triangle of its first operand: whether that is the upper.
    pub(crate) fn triangle(self) -> Option<bool> {
        match self {
            Self::Cholesky | Self::CholeskySolve | Self::Eigh => Some(false),
            Self::Trsm { upper, .. } | Self::Trmm { upper, .. } => Some(upper),
            _ => None,
        }
    }

    /// Whether it takes each entry by itself, so that a batch is one array.
    pub(crate) fn is_entrywise(self) -> bool {
        matches!(self, Self::Axpy | Self::Scale | Self::Copy | Self::Fill | Self::Times)
    }

    /// Whether it can fail on an item.
    pub(crate) fn can_fail(self) -> bool {
        use Routine::*;
        !self.is_entrywise() && !matches!(self, Trmm { .. } | ApplyQ { .. } | Dot | Norm | Product)
    }

    /// Whether its algorithm works in the first operand, although that is only to be read.
    #[cfg(feature = "cuda")]
    pub(crate) fn overwrites_input(self, second_is_absent: bool) -> bool {
        matches!(self, Self::Determinant | Self::Eigh) || (self == Self::Svd && second_is_absent)
    }
}
