//! How one operand of `kernels-cuda/gemm_staged.cu` lies in shared memory, and how it gets there.

use super::{is_batch_fastest, is_column_major, is_shared, limits};
use crate::backend::cuda::driver::Card;
use crate::descriptor::Gemm;

/// The widest copy, in bytes.
const CHUNK: usize = 16;

/// `LINE` in `kernels-cuda/bulk.cuh`.
pub(super) const LINE: usize = 128;

/// One operand in shared memory. Strides are in elements.
#[derive(Clone, Copy)]
pub(super) struct Stage {
    pub(super) shared: bool,
    pub(super) packed: bool,
    pub(super) bulk: bool,
    pub(super) items_first: bool,
    pub(super) column_major: bool,
    pub(super) line_stride: usize,
    pub(super) item_stride: usize,
}

impl Stage {
    pub(super) fn new(problem: &Gemm, operand: usize, tensor: bool, card: Card) -> Self {
        let column_major = is_column_major(problem, operand);
        let [rows, cols] = problem.sides(operand);
        let (along, lines) = if column_major { (rows, cols) } else { (cols, rows) };
        let shared = is_shared(problem, operand);

        let mut run = 1;
        let packed = !problem.is_listed
            && [along, lines, problem.items, problem.outer]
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
        let padded =
            |len: usize| if (len * bytes).is_multiple_of(crowded) { len + padding } else { len };
        let pad_lines = lines.len > 1 && (!packed || reuse >= least_reuse);
        let line_stride = if pad_lines { padded(along.len) } else { along.len };
        let item_stride =
            if packed { line_stride * lines.len } else { padded(line_stride * lines.len) };
        let items_first = !packed && is_batch_fastest(problem, operand);
        let bulk = card.has_bulk_copies() && packed && line_stride == along.len;
        Self { shared, packed, bulk, items_first, column_major, line_stride, item_stride }
    }

    /// Whether most groups of this many items would start inside a line.
    pub(super) fn is_shifted(&self, group: usize, bytes: usize) -> bool {
        self.bulk && !self.shared && !(group * self.item_stride * bytes).is_multiple_of(LINE)
    }

    /// The `SPREAD` of a warp's tile that reads it with the fewest conflicts between banks.
    pub(super) fn spread(&self, bytes: usize) -> usize {
        (4 >> self.line_stride.trailing_zeros().min(2)).min(32 / bytes)
    }
}
