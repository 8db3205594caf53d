//! The constants of `kernels-cuda/gemm_staged.cu`: how items lie in shared memory, how many a block
//! takes, and how its threads share them.

use super::families::define_product;
use super::tile::{Tile, WARP};
use super::{Choice, is_batch_fastest, is_column_major, limits};
use crate::backend::Gemm;
use crate::backend::cuda::driver::Card;
use crate::backend::cuda::source::Source;
use crate::backend::problem::{A, B, C};
use crate::scalar::ScalarKind;

/// The widest copy, in bytes.
const CHUNK: usize = 16;

/// Whether one item of an input serves a batch of several.
pub(super) fn is_shared(problem: &Gemm, operand: usize) -> bool {
    problem.count() > 1 && problem.items.steps[operand] == 0 && problem.outer.steps[operand] == 0
}

/// One operand in shared memory. Strides are in elements.
#[derive(Clone, Copy)]
struct Stage {
    shared: bool,
    packed: bool,
    items_first: bool,
    column_major: bool,
    line_stride: usize,
    item_stride: usize,
}

impl Stage {
    fn new(problem: &Gemm, operand: usize, tensor: bool) -> Self {
        let column_major = is_column_major(problem, operand);
        let [rows, cols] = problem.sides(operand);
        let (along, lines) = if column_major { (rows, cols) } else { (cols, rows) };
        let shared = is_shared(problem, operand);

        let mut run = 1;
        let packed = [along, lines, problem.items, problem.outer]
            .iter()
            .take(if shared { 2 } else { 4 })
            .all(|side| {
                let follows = side.len == 1 || side.steps[operand] == run;
                run *= side.len as isize;
                follows
            });

        // Strides that are multiples of 64 bytes crowd into a few banks. But gaps slow the copy of a
        // packed run by up to a quarter, so there they pay only if each entry is read many times.
        let bytes = problem.scalar.bytes();
        let reuse = problem.rows.len.min(problem.cols.len);
        let (crowded, padding, least_reuse) = match tensor {
            // They read four entries of each of four lines at once.
            true if problem.scalar.is_complex() => (128, 4, limits::PADDED_SIDE),
            true => (128, 4, limits::PADDED_TENSOR_SIDE),
            false => (64, CHUNK / bytes, limits::PADDED_SIDE),
        };
        let spread =
            |len: usize| if (len * bytes).is_multiple_of(crowded) { len + padding } else { len };
        let pad_lines = lines.len > 1 && (!packed || reuse >= least_reuse);
        let line_stride = if pad_lines { spread(along.len) } else { along.len };
        let item_stride =
            if packed { line_stride * lines.len } else { spread(line_stride * lines.len) };
        let items_first = !packed && is_batch_fastest(problem, operand);
        Self { shared, packed, items_first, column_major, line_stride, item_stride }
    }

    /// Whether most groups of this many items would start inside a chunk. Such a run is shifted
    /// alike in shared memory, so that it still moves in chunks. An odd item is never padded.
    /// Wider elements are faster moved one by one.
    fn is_shifted(&self, group: usize, bytes: usize) -> bool {
        bytes == size_of::<f32>()
            && self.packed
            && !self.shared
            && self.item_stride % 2 == 1
            && self.item_stride >= limits::SHIFTED_LEN
            && !(group * bytes).is_multiple_of(CHUNK)
    }
}

/// `None` if the items are too large. If just one input is shared, it must be A.
pub(super) fn choose(problem: &Gemm, card: Card) -> Option<Choice> {
    let [m, n, k] = problem.sizes();
    let bytes = problem.scalar.bytes();
    let room = card.shared_memory / limits::MIN_RESIDENT_BLOCKS / bytes;
    if (m * k).max(k * n).max(m * n) > room {
        return None;
    }

    // Items that share A are multiplied as one wide product, by all the block's threads.
    let side_by_side = is_shared(problem, A) && !is_shared(problem, B);
    let tensor =
        Tile::suits_tensor_cores(card, problem.scalar, [m, if side_by_side { m } else { n }, k]);
    let stages = [A, B, C].map(|operand| Stage::new(problem, operand, tensor));
    // A warp's tile is written in runs of 64 bytes, which needs no help from shared memory.
    let stage_c = side_by_side || !tensor || problem.rows.steps[C] != 1;
    let staged = &stages[..if stage_c { 3 } else { 2 }];
    let total =
        |shared| staged.iter().filter(|s| s.shared == shared).map(|s| s.item_stride).sum::<usize>();
    let (fixed, per_item) = (total(true), total(false).max(1));

    // A shared operand is copied by every block, so a block should do a good deal besides.
    let wanted = (limits::GROUP_BYTES / bytes)
        .max(limits::WORK_PER_SHARED * fixed)
        .min(room.checked_sub(fixed)?);
    let max_threads = limits::MAX_THREADS;
    let most = match (side_by_side, tensor) {
        (true, _) => usize::MAX,
        (false, true) => max_threads / WARP,
        (false, false) => max_threads,
    };
    // A power of two keeps each block's runs of global memory aligned.
    let group: usize = 1 << (wanted / per_item).clamp(1, most).ilog2();
    let (width, teams) = if side_by_side { (n * group, 1) } else { (n, group) };
    // Shared memory limits a square product in f32, and fewer, larger tiles read less of it.
    let wants_large_tiles =
        problem.scalar == ScalarKind::F32 && !side_by_side && m.min(n) >= limits::LARGE_TILES_SIDE;
    let is_large = group * per_item * bytes > 2 * limits::GROUP_BYTES;
    let aim = if is_large && !wants_large_tiles { max_threads } else { limits::MIN_THREADS };
    let mut budget = (aim / teams).max(if tensor { WARP } else { 1 });
    if tensor && !side_by_side {
        // Small tiles would spend longer reading shared memory than the block spends on global.
        let blocks = m.div_ceil(8) * n.div_ceil(8) * bytes / size_of::<f64>();
        budget = budget.min(WARP * blocks.div_ceil(limits::BLOCKS_PER_WARP));
    }
    let tile = Tile::best(tensor, problem.scalar, m, width, budget);
    let team = tile.threads_for(m, width).min(budget);
    let threads = (team * teams).next_multiple_of(WARP).max(aim);

    let (mut starts, mut end) = ([0; 3], 0);
    for (start, stage) in starts.iter_mut().zip(staged) {
        *start = end;
        let shift = if stage.is_shifted(group, bytes) { CHUNK / bytes - 1 } else { 0 };
        end += (shift + stage.item_stride * if stage.shared { 1 } else { group })
            .next_multiple_of(CHUNK / bytes);
    }
    if end > room {
        return None;
    }

    let is_light = tensor
        && threads == max_threads
        && tile.thread_bytes(problem.scalar) <= limits::LIGHT_TILE_BYTES;
    let source = Source::new("gemm_staged", problem.scalar, threads, end * bytes)
        .with("GROUP", group)
        .with("RESIDENT_BLOCKS", if is_light { limits::LIGHT_RESIDENT_BLOCKS } else { 0 })
        .with("TEAM", team)
        .with("STAGE_C", stage_c)
        .with("SHARED", stages.map(|stage| stage.shared))
        .with("PACKED", stages.map(|stage| stage.packed))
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
