//! The constants of `kernels-cuda/gemm_staged.cu`: how items lie in shared memory, how many a block
//! takes, and how its threads share them.

use super::families::define_product;
use super::tile::{Tile, WARP};
use super::{Choice, is_batch_fastest, is_column_major, limits};
use crate::backend::Gemm;
use crate::backend::cuda::driver::Card;
use crate::backend::cuda::source::Source;
use crate::backend::problem::{A, B, C};

/// The widest copy, in bytes.
const CHUNK: usize = 16;

/// `LINE` in `kernels-cuda/bulk.cuh`.
const LINE: usize = 128;

/// Whether one item of an input serves a batch of several.
pub(super) fn is_shared(problem: &Gemm, operand: usize) -> bool {
    problem.count() > 1 && problem.items.steps[operand] == 0 && problem.outer.steps[operand] == 0
}

/// Whether the items share A, and are so narrow that they are best multiplied as one wide product.
pub(super) fn is_side_by_side(problem: &Gemm, card: Card) -> bool {
    is_shared(problem, A)
        && !is_shared(problem, B)
        && !Tile::suits_tensor_cores(card, problem.sizes())
}

/// One operand in shared memory. Strides are in elements.
#[derive(Clone, Copy)]
struct Stage {
    shared: bool,
    packed: bool,
    bulk: bool,
    items_first: bool,
    column_major: bool,
    line_stride: usize,
    item_stride: usize,
}

impl Stage {
    fn new(problem: &Gemm, operand: usize, tensor: bool, card: Card) -> Self {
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
        let bulk = card.has_bulk_copies() && packed && line_stride == along.len;
        Self { shared, packed, bulk, items_first, column_major, line_stride, item_stride }
    }

    /// Whether most groups of this many items would start inside a line.
    fn is_shifted(&self, group: usize, bytes: usize) -> bool {
        self.bulk && !self.shared && !(group * self.item_stride * bytes).is_multiple_of(LINE)
    }

    /// The `SPREAD` of a warp's tile that reads it with the fewest conflicts between banks.
    fn spread(&self, bytes: usize) -> usize {
        (4 >> self.line_stride.trailing_zeros().min(2)).min(32 / bytes)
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

    // Threads that copy have to be many. Otherwise there are only as many as the arithmetic wants.
    let is_large = group * per_item * bytes > 2 * limits::GROUP_BYTES;
    let aim = if is_large { limits::MAX_THREADS } else { limits::MIN_THREADS };
    let (tile, team, threads) = if tensor && !side_by_side {
        let tile = Tile::leanest(problem.scalar, m, n);
        let team = tile.threads_for(m, n).min(limits::MAX_TENSOR_THREADS / teams);
        let all_bulk = staged.iter().all(|stage| stage.bulk);
        (tile, team, (team * teams).max(if all_bulk { WARP } else { limits::MIN_THREADS }))
    } else {
        let budget = (aim / teams).max(1);
        let tile = Tile::best(tensor, problem.scalar, m, width, budget);
        let team = tile.threads_for(m, width).min(budget);
        (tile, team, (team * teams).next_multiple_of(WARP).max(aim))
    };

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
