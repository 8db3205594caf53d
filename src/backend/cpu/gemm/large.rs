//! Large items: faer on blocks of C, so that even one item can be shared between threads.

use std::fmt;

use faer::linalg::matmul::matmul_with_conj;
use faer::traits::ComplexField;
use faer::{Accum, Conj, MatMut, MatRef, Par};

use super::kernel::{Operands, times};
use crate::backend::cpu::limits::{LARGE_BLOCK_SIDES, LARGE_BLOCKS};
use crate::descriptor::{A, B, C, Gemm};
use crate::scalar::{Scalar, with_scalar};

/// A grid of blocks over one item of C.
#[derive(Debug)]
pub(super) struct Blocks {
    side: usize,
    down: usize,
    across: usize,
    /// Roughly what one block costs.
    pub(super) cycles: usize,
}

impl Blocks {
    /// The grid for `repeats` runs of `problem`.
    pub(super) fn new(problem: &Gemm, repeats: usize) -> Self {
        let [m, n, k] = problem.sizes();
        let grid = |side: usize| {
            let cycles = (m.min(side) * n.min(side).max(8)).saturating_mul(k.max(8)) / 8;
            Self { side, down: m.div_ceil(side), across: n.div_ceil(side), cycles }
        };
        let [.., smallest] = LARGE_BLOCK_SIDES;
        let enough = |blocks: &Self| repeats * problem.count() * blocks.per_item() >= LARGE_BLOCKS;
        LARGE_BLOCK_SIDES.into_iter().map(grid).find(enough).unwrap_or_else(|| grid(smallest))
    }

    pub(super) fn per_item(&self) -> usize {
        self.down * self.across
    }

    /// # Safety
    /// `item` must be a valid item of `problem`, and no other thread may have this block of it.
    pub(super) unsafe fn run(&self, problem: &Gemm, block: usize, item: &Operands) {
        let (row, col) = (block % self.down * self.side, block / self.down * self.side);
        let bytes = problem.scalar.bytes();
        let corner = item.moved(times(problem.rows.offsets(row), bytes));
        let corner = corner.moved(times(problem.cols.offsets(col), bytes));
        let mut block = *problem;
        block.rows.len = self.side.min(problem.rows.len - row);
        block.cols.len = self.side.min(problem.cols.len - col);
        // SAFETY: the block lies within the item.
        with_scalar!(problem.scalar, T => unsafe { multiply::<T>(&block, &corner) });
    }
}

impl fmt::Display for Blocks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "blocks of up to {0}x{0}", self.side)
    }
}

/// # Safety
/// The operands must be valid for one item of `problem`, and C borrowed exclusively.
unsafe fn multiply<T: Scalar + ComplexField>(problem: &Gemm, operands: &Operands) {
    let Gemm { rows, cols, depth, .. } = problem;
    let [m, n, k] = problem.sizes();
    let [a, b, c] = operands.first.map(<*mut u8>::cast::<T>);
    let (alpha, beta) = (T::narrow(operands.alpha), T::narrow(operands.beta));
    // SAFETY: C is valid for the problem, and comes from a view that does not overlap itself.
    let mut c = unsafe { MatMut::from_raw_parts_mut(c, m, n, rows.steps[C], cols.steps[C]) };

    // faer can only replace C or add to it.
    let replace = beta == T::ZERO && k > 0;
    if !replace && beta != T::ONE {
        faer::zip!(&mut c).for_each(|faer::unzip!(entry)| {
            *entry = if beta == T::ZERO { T::ZERO } else { beta * *entry };
        });
    }
    if k > 0 {
        // SAFETY: A and B are valid for the problem, and are only read.
        let (a, b) = unsafe {
            (
                MatRef::from_raw_parts(a, m, k, rows.steps[A], depth.steps[A]),
                MatRef::from_raw_parts(b, k, n, depth.steps[B], cols.steps[B]),
            )
        };
        let [conj_a, conj_b] = problem.conjugated.map(|yes| if yes { Conj::Yes } else { Conj::No });
        let accumulate = if replace { Accum::Replace } else { Accum::Add };
        matmul_with_conj(c, accumulate, a, conj_a, b, conj_b, alpha, Par::Seq);
    }
}
