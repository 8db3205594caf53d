//! The constants of `kernels-cuda/gemm_staged.cu`: how many items a block takes, and how its threads
//! share them.

use super::families::define_product;
use super::stage::{LINE, Stage};
use super::tile::{Tile, WARP};
use super::{Choice, is_shared, limits};
use crate::backend::cuda::driver::Card;
use crate::backend::cuda::source::Source;
use crate::descriptor::{A, B, C, Gemm};

/// Whether the items share A, and are so narrow that they are best multiplied as one wide product.
pub(super) fn is_side_by_side(problem: &Gemm, card: Card) -> bool {
    is_shared(problem, A)
        && !is_shared(problem, B)
        && !Tile::suits_tensor_cores(card, problem.sizes())
}

/// `None` if the items are too large. If just one input is shared, it must be A.
pub(super) fn choose(problem: &Gemm, card: Card) -> Option<Choice> {
    let [m, n, k] = problem.sizes();
    let bytes = problem.scalar.bytes();
    let room = card.shared_memory / limits::MIN_RESIDENT_BLOCKS / bytes;
    if (m * k).max(k * n).max(m * n) > room {
        return None;
    }

    let side_by_side = is_side_by_side(problem, card);
    let tensor = Tile::suits_tensor_cores(card, [m, if side_by_side { m } else { n }, k]);
    let mut stages = [A, B, C].map(|operand| Stage::new(problem, operand, tensor, card));
    // A warp's tile is written in runs of eight, which needs no help from shared memory. The copy
    // engine is faster still, if there is room.
    let is_roomy =
        stages.iter().map(|stage| stage.item_stride + LINE / bytes).sum::<usize>() <= room;
    let stage_c = side_by_side
        || !tensor
        || problem.rows.steps[C] != 1
        || (stages[C].bulk && is_roomy && !is_shared(problem, A));
    stages[C].bulk &= stage_c;
    let staged = &stages[..if stage_c { 3 } else { 2 }];
    let total =
        |shared| staged.iter().filter(|s| s.shared == shared).map(|s| s.item_stride).sum::<usize>();
    let (fixed, per_item) = (total(true), total(false).max(1));

    // A shared operand is copied by every block, so a block of narrow items should do a good deal besides.
    let wanted = (limits::GROUP_BYTES / bytes)
        .max(if side_by_side { limits::WORK_PER_SHARED * fixed } else { 0 })
        .min(room.checked_sub(fixed + 3 * LINE / bytes)?);
    let most = match (side_by_side, tensor) {
        (true, _) => usize::MAX,
        (false, true) => limits::MAX_THREADS / WARP,
        (false, false) => limits::MAX_THREADS,
    };
    // A power of two keeps each block's runs of global memory aligned.
    let group: usize = 1 << (wanted / per_item).clamp(1, most).ilog2();
    let (width, teams) = if side_by_side { (n * group, 1) } else { (n, group) };

    let (mut starts, mut end) = ([0; 3], 0);
    for (start, stage) in starts.iter_mut().zip(staged) {
        *start = end;
        let shift = if stage.is_shifted(group, bytes) { LINE / bytes - 1 } else { 0 };
        end += (shift + stage.item_stride * if stage.shared { 1 } else { group })
            .next_multiple_of(LINE / bytes);
    }
    if end > room {
        return None;
    }

    // Threads that copy have to be many. Otherwise warps are only as many as the arithmetic wants.
    let is_lean = tensor && !side_by_side;
    let least_threads = if is_lean && staged.iter().all(|stage| stage.bulk) {
        WARP
    } else if !is_lean && group * per_item * bytes > 2 * limits::GROUP_BYTES {
        limits::MAX_THREADS
    } else {
        limits::MIN_THREADS
    };
    let share = (least_threads / teams).max(if tensor { WARP } else { 1 });
    let lean = is_lean.then(|| Tile::leanest(problem.scalar, m, n));
    // Only complex products have arithmetic enough to repay smaller tiles for threads that would be idle.
    let suits = |tile: &Tile| !problem.scalar.is_complex() || tile.threads_for(m, n) >= share;
    let (tile, most_in_team) = match lean.filter(suits) {
        Some(tile) => (tile, limits::MAX_TENSOR_THREADS / teams),
        None => (Tile::best(tensor, problem.scalar, m, width, share), share),
    };
    let team = tile.threads_for(m, width).min(most_in_team);
    let threads = (team * teams).next_multiple_of(WARP).max(least_threads);

    // Lines along k that all start in the same bank are read from a different k by each thread.
    let skewed = !tensor
        && !side_by_side
        && !stages[A].column_major
        && stages[B].column_major
        && stages[..2].iter().all(|stage| (stage.line_stride * bytes).is_multiple_of(LINE));

    let by_memory = card.shared_memory / (end * bytes);
    let source = Source::new("gemm_staged", problem.scalar, threads, end * bytes)
        .with("GROUP", group)
        .with("RESIDENT_BLOCKS", tile.resident_blocks(problem.scalar, threads).min(by_memory))
        .with("SIDE_BY_SIDE", side_by_side)
        .with("SKEWED", skewed)
        .with("SPREAD", stages[A].spread(bytes).max(stages[B].spread(bytes)))
        .with("TEAM", team)
        .with("STAGE_C", stage_c)
        .with("SHARED", stages.map(|stage| stage.shared))
        .with("PACKED", stages.map(|stage| stage.packed))
        .with("BULK", stages.map(|stage| stage.bulk))
        .with("SHIFTED", stages.map(|stage| stage.is_shifted(group, bytes)))
        .with("ITEMS_FIRST", stages.map(|stage| stage.items_first))
        .with("COL_MAJOR", stages.map(|stage| stage.column_major))
        .with("LINE_STRIDE", stages.map(|stage| stage.line_stride))
        .with("ITEM_STRIDE", stages.map(|stage| stage.item_stride))
        .with("START", starts);
    Some(Choice {
        source: tile.define(define_product(source, problem)),
        blocks: problem.count().div_ceil(group),
        summary: format!("staged in groups of {group}, {tile}"),
    })
}
