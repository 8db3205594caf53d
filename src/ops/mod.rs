//! The batch-level operations: each checks its operands, lowers them and calls the backend.

mod gemm;
mod gemv;
mod operand;
mod product;

pub use gemm::{GemmPlan, gemm};
pub use gemv::{GemvPlan, gemv};
pub(crate) use {
    gemm::GEMM,
    gemv::GEMV,
    operand::{Operand, Role},
    product::{Key, Product},
};
