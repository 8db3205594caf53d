//! Choosing and launching a GEMM kernel.
//!
//! A kernel is specialised on the scalar type, the item's sizes and the kind of layout. Pointers,
//! alpha, beta, the batch count and any stride that could depend on it are arguments.

mod families;
mod limits;
mod stage;
mod staged;
#[cfg(test)]
mod tests;
mod tile;

use std::fmt;
use std::sync::Arc;

use cudarc::driver::DeviceRepr;

use super::driver::Card;
use super::launch::Kernel;
use super::source::Source;
use super::{Cuda, Device, cublas};
use crate::descriptor::{A, B, Gemm, GemmCall, Loop};
use crate::error::{Result, error};
use crate::scalar::C64;

/// The argument of every GEMM kernel. It mirrors `Args` in `kernels-cuda/gemm_args.cuh`.
#[repr(C, align(16))]
struct Args {
    alpha: C64,
    beta: C64,
    first: [*mut u8; 3],
    /// Rows, columns, depth, items and outer.
    loops: [Loop; 5],
    blocks_before: usize,
}

// SAFETY: it is plain data with C's layout.
unsafe impl DeviceRepr for Args {}

/// One of our kernels, and the blocks that a problem takes of it.
struct Choice {
    source: Source,
    blocks: usize,
    summary: String,
}

#[derive(Clone, Debug)]
enum Method {
    Kernel { kernel: Arc<Kernel>, blocks: usize, summary: Arc<str> },
    Cublas(cublas::Call),
}

/// A batch of products with its kernel loaded.
#[derive(Clone, Debug)]
pub struct CudaGemmPlan {
    /// Whether A and B have changed places.
    transposed: bool,
    problem: Gemm,
    method: Method,
}

impl CudaGemmPlan {
    pub(super) fn new(cuda: &Cuda, original: &Gemm) -> Result<Self> {
        let gpu = &cuda.0.gpu;
        let (transposed, problem, choice) = choose(original, gpu.card);
        if choice.source.name == families::TILED || is_bound_by_arithmetic(&problem, gpu.card) {
            let transposed = original.is_by_rows();
            let problem = if transposed { original.transposed() } else { *original };
            if let Some(call) = cublas::Call::new(&problem).filter(|_| cuda.cublas().is_some()) {
                return Ok(Self { transposed, problem, method: Method::Cublas(call) });
            }
        }
        let Choice { source, blocks, summary } = choice;
        let method =
            Method::Kernel { kernel: gpu.kernels.get(&source)?, blocks, summary: summary.into() };
        Ok(Self { transposed, problem, method })
    }

    /// # Safety
    /// The operands must be valid on the device for the problem that was planned, and the stream
    /// must have waited for other users of them.
    pub(super) unsafe fn run(&self, cuda: &Cuda, call: &GemmCall<Device>) -> Result<()> {
        let GemmCall { mut first, alpha, beta, .. } = *call;
        if self.transposed {
            first.swap(A, B);
        }
        match &self.method {
            Method::Kernel { kernel, blocks, .. } => {
                let Gemm { rows, cols, depth, items, outer, .. } = self.problem;
                let loops = [rows, cols, depth, items, outer];
                let args = |blocks_before| Args { alpha, beta, first, loops, blocks_before };
                // SAFETY: every GEMM kernel takes `Args`, and stays within the loops.
                unsafe { kernel.launch(&cuda.0.stream, *blocks, args) }
            }
            Method::Cublas(call) => {
                // The plan may have been made on another stream, which has its own handle.
                let handle =
                    cuda.cublas().ok_or_else(|| error!(Cuda, "CUDA: cuBLAS did not start"))?;
                // SAFETY: the operands are valid on the device for the planned call, and the stream has waited for their
                // other users.
                unsafe { handle.gemm(&cuda.0.stream, call, first, alpha, beta) }
            }
        }
    }
}

impl fmt::Display for CudaGemmPlan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scalar = self.problem.scalar.name();
        match &self.method {
            Method::Kernel { summary, .. } => write!(f, "cuda {scalar} {summary}"),
            Method::Cublas(_) => write!(f, "cublas {scalar}"),
        }
    }
}

/// The best of our kernels, the problem as that kernel must be given it, and whether that is the
/// transpose of `original`.
fn choose(original: &Gemm, card: Card) -> (bool, Gemm, Choice) {
    let (transposed, problem, choice) = choose_family(original, card);
    (
        transposed,
        problem,
        Choice { source: choice.source.with("LISTED", problem.is_listed), ..choice },
    )
}

fn choose_family(original: &Gemm, card: Card) -> (bool, Gemm, Choice) {
    let by_rows = original.is_by_rows();
    let oriented = |transposed| if transposed { original.transposed() } else { *original };
    let problem = oriented(by_rows);
    if problem.depth.len == 0 {
        return (by_rows, problem, families::scale(&problem));
    }
    if let Some(choice) = families::across(&problem) {
        return (by_rows, problem, choice);
    }
    // The staged kernel wants a shared operand to be A.
    let transposed = match original.shared {
        [true, false] => false,
        [false, true] => true,
        _ => by_rows,
    };
    match staged::choose(&oriented(transposed), card) {
        Some(choice) => (transposed, oriented(transposed), choice),
        None => (by_rows, problem, families::tiled(&problem, card)),
    }
}

/// Whether the items go side by side, and have so much work for their bytes that memory is not the limit.
fn is_bound_by_arithmetic(problem: &Gemm, card: Card) -> bool {
    let [m, _, k] = problem.sizes();
    let flops_per_column = (m * k).saturating_mul(if problem.scalar.is_complex() { 8 } else { 2 });
    let bytes_per_column = (m + k) * problem.scalar.bytes();
    staged::is_side_by_side(problem, card)
        && flops_per_column / bytes_per_column >= limits::CUBLAS_FLOPS_PER_BYTE
}

/// Whether an operand is an input of which one item serves the batch.
fn is_shared(problem: &Gemm, operand: usize) -> bool {
    problem.shared.get(operand) == Some(&true)
}

/// Whether neighbouring elements of an operand's columns lie closer than those of its rows.
fn is_column_major(problem: &Gemm, operand: usize) -> bool {
    let [rows, cols] = problem.sides(operand);
    cols.len == 1
        || (rows.len > 1
            && rows.steps[operand].unsigned_abs() <= cols.steps[operand].unsigned_abs())
}

/// Whether an operand's items lie closer together than the elements within one.
fn is_batch_fastest(problem: &Gemm, operand: usize) -> bool {
    let step = problem.items.steps[operand].unsigned_abs();
    let wider = |side: &Loop| side.len == 1 || side.steps[operand].unsigned_abs() > step;
    step > 0 && !problem.is_listed && problem.sides(operand).iter().all(wider)
}
