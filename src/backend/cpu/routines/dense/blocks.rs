//! Block-tridiagonal matrices. The blocks of each diagonal lie one above the other.
//!
//! The factors are a lower one that has the Schur complements and the lower blocks, and an upper one that has identities
//! and the new upper blocks.

use super::matrix::Matrix;
use super::number::compiled;
use super::{Context, lu};
use crate::backend::cpu::simd::Arithmetic;

/// The rows of block `k`, where a block has `order` of them.
fn block<V: Arithmetic, const P: usize>(a: Matrix<V, P>, order: usize, k: usize) -> Matrix<V, P> {
    a.part(k * order, 0, order, a.cols())
}

pub(super) fn factor<V: Arithmetic, const P: usize>(
    cx: &Context,
    [diagonal, lower, upper]: [Matrix<V, P>; 3],
    pivots: Matrix<V, 1>,
) {
    let (m, count) = (diagonal.cols(), diagonal.rows() / diagonal.cols());
    for k in 0..count {
        let (own, pivots) = (block(diagonal, m, k), block(pivots, m, k));
        if k > 0 {
            own.subtract_product(cx.kernels, block(lower, m, k - 1), block(upper, m, k - 1));
        }
        cx.counting_from(k * m, || {
            lu::factor(cx, own, pivots);
            if k + 1 < count {
                lu::solve(cx, false, own, pivots, block(upper, m, k));
            }
        });
    }
}

pub(super) fn solve<V: Arithmetic, const P: usize>(
    cx: &Context,
    transposed: bool,
    [diagonal, lower, upper, b]: [Matrix<V, P>; 4],
    pivots: Matrix<V, 1>,
) {
    let (m, count) = (diagonal.cols(), diagonal.rows() / diagonal.cols());
    let divide = |k| {
        cx.counting_from(k * m, || {
            lu::solve(cx, transposed, block(diagonal, m, k), block(pivots, m, k), block(b, m, k))
        })
    };
    let [down, up] = if transposed { [upper, lower] } else { [lower, upper] };
    let beside = |blocks, k| if transposed { block(blocks, m, k).t() } else { block(blocks, m, k) };
    for k in 0..count {
        if k > 0 {
            block(b, m, k).subtract_product(cx.kernels, beside(down, k - 1), block(b, m, k - 1));
        }
        if !transposed {
            divide(k);
        }
    }
    for k in (0..count).rev() {
        if k + 1 < count {
            block(b, m, k).subtract_product(cx.kernels, beside(up, k), block(b, m, k + 1));
        }
        if transposed {
            divide(k);
        }
    }
    compiled!(V, { cx.check_finite(b) })
}
