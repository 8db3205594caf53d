//! The routines that run on each item of a batch, and the operands that each takes.

/// The most operands of a routine.
pub(crate) const SLOTS: usize = 6;

/// The most sweeps of Jacobi rotations. Convergence is quadratic, and takes about ten. `kernels-cuda/sweep.cuh` mirrors
/// this and the next.
pub(crate) const MAX_SWEEPS: usize = 60;

/// A matrix is graded if one row or column is this many times another.
pub(crate) const GRADING: f64 = 32.0;

/// Above this order, a matrix that is not graded has its eigenvectors found through a tridiagonal one.
/// `kernels-cuda/tridiagonal.cuh` mirrors it.
pub(crate) const JACOBI_ORDER: usize = 8;

/// What is done to an item. The declaration of a solver in `src/solvers/` lists its operands.
///
/// Sides, triangles and transposes have been folded into the strides wherever they can be. An alpha or a beta that is absent
/// is 1, except that the beta of a `Product` is then 0.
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
    LogDeterminant,
    Rcond {
        cholesky: bool,
    },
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
    /// It updates the lower triangle of C.
    Syrk {
        hermitian: bool,
    },
    /// It uses the lower triangle of A, as `LdlSolve` does.
    Ldl {
        hermitian: bool,
    },
    LdlSolve {
        hermitian: bool,
    },
    /// The band has so many diagonals below the main one.
    BandLu {
        below: usize,
    },
    BandLuSolve {
        below: usize,
        transposed: bool,
    },
    /// From the upper triangle it factorises the transpose.
    BandCholesky {
        upper: bool,
    },
    BandCholeskySolve {
        upper: bool,
    },
    /// The main diagonal comes first, as it does for the next two.
    TridiagonalSolve,
    BlockLu,
    BlockLuSolve {
        transposed: bool,
    },
    Qr,
    PivotedQr,
    ApplyQ {
        adjoint: bool,
    },
    LeastSquares,
    LeastNorm,
    /// V may be absent.
    Eigh,
    /// A is not wide. U and V may be absent.
    Svd,
    /// It is made of [steps](Self::steps), as `Polar` is.
    GeneralisedEigh,
    Polar {
        wide: bool,
    },
    /// B becomes the Hermitian matrix that has the lower triangle of A. The two may be one.
    Mirror,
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

/// An operand that a backend looks up by its name. A is the first of every routine, be it a matrix or a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Part {
    A,
    B,
    C,
    Alpha,
    Beta,
}

impl Routine {
    /// The number of the slot that holds `part`, for the routines in which it is looked up.
    #[inline]
    pub(crate) fn slot_of(self, part: Part) -> Option<usize> {
        match (self, part) {
            (_, Part::A) | (Self::Product, _) => Some(part as usize),
            (Self::LuSolve { .. }, Part::B) => Some(2),
            (Self::CholeskySolve | Self::Trsm { .. } | Self::Dot, Part::B) => Some(1),
            _ => None,
        }
    }

    /// If it uses only one triangle of its first operand: whether that is the upper.
    pub(crate) fn triangle(self) -> Option<bool> {
        match self {
            Self::Cholesky | Self::CholeskySolve | Self::Rcond { cholesky: true } => Some(false),
            Self::Ldl { .. } | Self::LdlSolve { .. } | Self::Eigh | Self::GeneralisedEigh => {
                Some(false)
            }
            Self::Trsm { upper, .. } | Self::Trmm { upper, .. } => Some(upper),
            _ => None,
        }
    }

    /// Whether it takes each entry by itself, so that a batch is one array.
    pub(crate) fn is_entrywise(self) -> bool {
        matches!(self, Self::Axpy | Self::Scale | Self::Copy | Self::Fill | Self::Times)
    }

    /// Whether its matrix is given by some diagonals, of entries or of blocks.
    pub(crate) fn is_banded(self) -> bool {
        use Routine::*;
        matches!(
            self,
            BandLu { .. } | BandLuSolve { .. } | BandCholesky { .. } | BandCholeskySolve { .. }
        ) || matches!(self, TridiagonalSolve | BlockLu | BlockLuSolve { .. })
    }

    /// Whether it finds eigenvalues or singular values, which takes far more arithmetic than the others do.
    pub(crate) fn is_spectral(self) -> bool {
        matches!(self, Self::Eigh | Self::Svd | Self::GeneralisedEigh | Self::Polar { .. })
    }

    /// Whether it can fail on an item.
    pub(crate) fn can_fail(self) -> bool {
        use Routine::*;
        !self.is_entrywise()
            && !matches!(
                self,
                Trmm { .. } | Syrk { .. } | ApplyQ { .. } | Mirror | Dot | Norm | Product
            )
    }

    /// Whether its algorithm works in the first operand, although that is only to be read.
    #[cfg(feature = "cuda")]
    pub(crate) fn overwrites_input(self, second_is_absent: bool) -> bool {
        matches!(self, Self::Determinant | Self::LogDeterminant | Self::Eigh)
            || (self == Self::Svd && second_is_absent)
    }
}
