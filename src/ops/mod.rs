//! The batch-level operations: each checks its operands, lowers them and calls the backend.

mod call;
mod coefficient;
mod gemm;
mod gemv;
mod integrate;
pub(crate) mod lowering;
mod lu;
mod mixed;
mod multiply;
mod operand;
mod operation;
mod options;
mod orthogonal;
mod plain;
mod product;
mod triangular;
mod vectors;

pub use coefficient::Coefficient;
pub use gemm::{GemmPlan, gemm};
pub use gemv::{GemvPlan, gemv};
pub use integrate::integrate;
pub use lu::{
    determinant, invert, invert_with_determinant, lu, lu_no_pivoting, lu_solve,
    lu_solve_no_pivoting, solve,
};
pub use mixed::{MixedGemm, MixedSolver};
pub use options::{Diagonal, Side, Transpose, Triangle};
pub use orthogonal::{apply_q, eigenvalues, eigh, least_squares, qr, singular_values, svd};
pub use triangular::{cholesky, cholesky_solve, trmm, trsm};
pub use vectors::{axpy, copy, dot, entrywise_product, fill, norm, rank_one_update, scale};
pub(crate) use {
    coefficient::Factor,
    gemm::GEMM,
    gemv::GEMV,
    lowering::Lowered,
    operand::{MatrixOperand, Role},
    operation::Operation,
    product::{Key, Product},
};
