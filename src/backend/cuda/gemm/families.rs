//! The constants of the across, tiled and scale kernels. The `.cu` files say what they mean.

use super::tile::{Tile, WARP};
use super::{Choice, is_batch_fastest, is_column_major, limits};
use crate::backend::cuda::driver::Card;
use crate::backend::cuda::source::Source;
use crate::descriptor::{A, B, C, Gemm};
use crate::scalar::ScalarKind;

pub(super) const TILED: &str = "gemm_tiled";

/// Defines the product for a kernel that is specialised on its sizes.
pub(super) fn define_product(source: Source, problem: &Gemm) -> Source {
    let [m, n, k] = problem.sizes();
    let source = source.with("M", m).with("N", n).with("K", k);
    source.with("CONJUGATED", problem.conjugated).with("NESTED", problem.outer.len > 1)
}

/// `None` unless the batch axis is the fast one in every operand that varies along it.
pub(super) fn across(problem: &Gemm) -> Option<Choice> {
    let [m, n, k] = problem.sizes();
    let suits = |operand| problem.items.steps[operand] == 0 || is_batch_fastest(problem, operand);
    if problem.items.len == 1
        || ![A, B, C].into_iter().all(suits)
        || m.max(n).max(k) > limits::ACROSS_SIDE
    {
        return None;
    }
    let tile = Tile::best(false, problem.scalar, m, n, (m * n).div_ceil(25).min(8));
    let team = tile.threads_for(m, n).min(8);
    let group = WARP * (4 / team).max(1);
    let source = Source::new("gemm_across", problem.scalar, group * team, 0);
    Some(Choice {
        source: tile
            .define(define_product(source, problem))
            .with("GROUP", group)
            .with("TEAM", team),
        blocks: problem.count().div_ceil(group),
        summary: format!("across items, {tile}"),
    })
}

/// Takes any problem.
pub(super) fn tiled(problem: &Gemm, card: Card) -> Choice {
    const THREADS: usize = 128;
    /// About how many bytes one panel of A and one of B take together.
    const PANEL_BYTES: usize = 16 << 10;
    let [m, n, _] = problem.sizes();
    let bytes = problem.scalar.bytes();
    // The threads must be able to hold a whole block in one tile each.
    let most_entries = THREADS * limits::THREAD_TILE_BYTES / bytes;
    let rows = m.min(64).next_power_of_two();
    let cols = n.min(64).next_power_of_two().min(most_entries / rows);
    let depth = (PANEL_BYTES / bytes / (2 * rows.max(cols))).min(256);

    let tensor = problem.scalar.real() == ScalarKind::F64
        && Tile::suits_tensor_cores(card, [rows, cols, depth]);
    let tile = Tile::best(tensor, problem.scalar, rows, cols, THREADS);
    assert!(tile.threads_for(rows, cols) <= THREADS, "{tile} does not cover {rows} x {cols}");
    let padding = if tensor { 4 } else { 1 };
    let column_major = [A, B].map(|operand| is_column_major(problem, operand));
    let lines =
        [if column_major[A] { depth } else { rows }, if column_major[B] { cols } else { depth }];
    let panels = (rows + cols) * depth + (lines[A] + lines[B]) * padding;

    let source = Source::new(TILED, problem.scalar, THREADS, 2 * panels * bytes)
        .with("BLOCK_ROWS", rows)
        .with("BLOCK_COLS", cols)
        .with("BLOCK_DEPTH", depth)
        .with("PADDING", padding)
        .with("COL_MAJOR", column_major)
        .with("CONJUGATED", problem.conjugated);
    Choice {
        source: tile.define(source),
        blocks: problem.count() * m.div_ceil(rows) * n.div_ceil(cols),
        summary: format!("tiled in blocks of {rows}x{cols}x{depth}, {tile}"),
    }
}

/// For a depth of 0.
pub(super) fn scale(problem: &Gemm) -> Choice {
    const THREADS: usize = 256;
    Choice {
        source: Source::new("gemm_scale", problem.scalar, THREADS, 0),
        blocks: (problem.count() * problem.rows.len * problem.cols.len).div_ceil(THREADS),
        summary: "scale".into(),
    }
}
