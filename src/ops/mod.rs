//! The batch-level products and vector operations, and what the solvers share with them. Each checks its operands, lowers them and calls the backend.

mod call;
mod coefficient;
mod gemm;
mod gemv;
mod integrate;
pub(crate) mod lowering;
mod mixed;
mod multiply;
mod operand;
mod operation;
mod options;
mod plain;
mod product;
mod size;
mod vectors;

#[cfg(feature = "bindings")]
pub(crate) use call::{prepare, run_prepared};
pub use coefficient::Coefficient;
pub use gemm::{GemmPlan, gemm};
pub use gemv::{GemvPlan, gemv};
pub use integrate::integrate;
pub use mixed::MixedGemm;
pub use options::{Diagonal, Side, Symmetry, Transpose, Triangle};
pub use vectors::{axpy, copy, dot, entrywise_product, fill, norm, rank_one_update, scale};
pub(crate) use {
    call::{Given, Outcome, run},
    coefficient::Factor,
    gemm::GEMM,
    gemv::GEMV,
    lowering::Lowered,
    mixed::MixedPlan,
    operand::{MatrixOperand, Role},
    operation::Operation,
    product::{Key, Product},
    size::Size,
};
