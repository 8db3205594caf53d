//! Covering small items with register tiles, and the loops that call the kernels.

mod generate;

use std::fmt;
use std::mem::MaybeUninit;
use std::num::NonZeroUsize;

use super::cache::{outgrows_cache, wants_prefetching};
use super::generated::Generated;
use super::kernel::{
    Family, Geometry, Kernel, Operands, Steps, Sweep, advance, split_evenly, times,
};
use crate::backend::cpu::limits;
use crate::descriptor::{A, B, C, Gemm};
use crate::scalar::{C64, ScalarKind};

/// Tiles of one size, side by side.
#[derive(Clone, Copy, Debug)]
struct Strip {
    kernel: Kernel,
    width: usize,
    count: usize,
}

/// Rows of tiles of one height. Each is covered by tiles of at most two widths.
#[derive(Clone, Copy, Debug)]
struct Band {
    height: usize,
    count: usize,
    strips: [Strip; 2],
}

#[derive(Clone, Copy, Debug)]
enum Style {
    /// Vectors of this many lanes run down the columns.
    Down(usize),
    /// The same, in kernels of constant depth.
    Fixed(usize),
    /// Vectors run across this many items.
    Across(usize),
    Dots,
}

/// How A is copied to scratch, for tiles that need its columns contiguous.
#[derive(Clone, Copy, Debug)]
struct CopyOfA {
    kernel: Kernel,
    /// The steps of the original, in bytes.
    row_step: isize,
    depth_step: isize,
    /// The size of one item's copy.
    bytes: usize,
}

/// The kernels for the items of one batch loop.
#[derive(Debug)]
pub(super) struct Tiling {
    style: Style,
    geometry: Geometry,
    scalar: ScalarKind,
    rows: usize,
    cols: usize,
    bands: [Band; 2],
    copy: Option<CopyOfA>,
    item_steps: Steps,
    /// How many items are finished before the next are begun.
    chunk: usize,
    /// How far ahead of a chunk's start the prefetching runs.
    look_ahead: Steps,
    /// The steps between the items that it prefetches.
    fetched_steps: Steps,
    /// Roughly what one item costs.
    pub(super) cycles: usize,
}

impl Tiling {
    /// The columns of A and C must be contiguous, and the family must take this many rows.
    #[inline]
    pub(super) fn down(problem: &Gemm, family: &Family) -> Self {
        let [m, n, _] = problem.sizes();
        let mut widths = (1..=n.min(family.fixed.len()))
            .rev()
            .filter(|&width| n.is_multiple_of(width) && (width > 2 || width == n));
        if let Some((width, kernel)) =
            widths.find_map(|width| Some((width, family.fixed_for(problem, width)?)))
        {
            return Self::new(
                problem,
                Style::Fixed(family.lanes),
                one_strip(kernel, m, width, n / width),
            );
        }
        Self::new(problem, Style::Down(family.lanes), cover(family, family.lanes, m, n))
    }

    /// As [`down`](Self::down), on a copy of A that `kernel` makes, if that fits in the scratch.
    pub(super) fn down_a_copy(problem: &Gemm, family: &Family, kernel: Kernel) -> Option<Self> {
        let [m, _, k] = problem.sizes();
        let element = problem.scalar.bytes();
        let block = if m > 4 { 8 } else { 4 };
        let column = m.next_multiple_of(family.lanes.max(block)) * element;
        let bytes = column * k.next_multiple_of(block).max(block);
        if bytes > limits::SCRATCH_BYTES {
            return None;
        }
        let mut tiling = Self::down(problem, family);
        let Geometry { row_steps, depth_steps, .. } = &mut tiling.geometry;
        tiling.copy =
            Some(CopyOfA { kernel, row_step: row_steps[A], depth_step: depth_steps[A], bytes });
        (row_steps[A], depth_steps[A]) = (element as isize, column as isize);
        if problem.items.steps[A] != 0 {
            let streams = problem.items.len > 1 && outgrows_cache(problem);
            let room = if streams { limits::STREAMED_COPY_BYTES } else { limits::CHUNK_BYTES / 2 };
            tiling.chunk = tiling.chunk.min(room / bytes).max(1);
            if streams {
                tiling.prefetch_along(tiling.item_steps);
            }
        }
        Some(tiling)
    }

    /// An "item" of `problem` must be a vector's worth of adjacent ones.
    pub(super) fn across(problem: &Gemm, family: &Family) -> Self {
        let [m, n, _] = problem.sizes();
        Self::new(problem, Style::Across(family.lanes), cover(family, 1, m, n))
    }

    /// There must be one column, and A and B must be contiguous along k.
    pub(super) fn dots(problem: &Gemm, kernel: Kernel) -> Self {
        Self::new(problem, Style::Dots, one_strip(kernel, problem.rows.len, 1, 1))
    }

    #[inline(always)]
    fn new(problem: &Gemm, style: Style, bands: [Band; 2]) -> Self {
        let [m, n, k] = problem.sizes();
        let element = problem.scalar.bytes();
        let (item_lanes, chunk_bytes) = match style {
            Style::Across(lanes) if lanes > 1 => (lanes, limits::CHUNK_BYTES_ACROSS),
            _ => (1, limits::CHUNK_BYTES),
        };
        let bytes = (m * k)
            .saturating_add(k * n)
            .saturating_add(m * n)
            .saturating_mul(element * item_lanes);
        let multiplies = (m * n).saturating_mul(k).saturating_mul(element * item_lanes);
        let mut tiling = Self {
            style,
            geometry: Geometry::of(problem),
            scalar: problem.scalar,
            rows: m,
            cols: n,
            bands,
            copy: None,
            item_steps: times(problem.items.steps, element),
            chunk: usize::MAX,
            look_ahead: [0; 3],
            fetched_steps: [0; 3],
            cycles: (multiplies / 96).max(bytes / 16).max(4),
        };
        if problem.items.len > 1 {
            let chunk = (chunk_bytes / bytes).max(1);
            if !tiling.is_one_strip() {
                tiling.chunk = chunk;
            }
            // Vectors across items prefetch past each of their loads instead.
            if !matches!(style, Style::Across(_)) && wants_prefetching(problem) {
                tiling.prefetch_along(tiling.item_steps);
                // The pace is rounded down, so cursors would fall behind unless each chunk set them afresh.
                if let Style::Down(_) = style {
                    tiling.chunk = chunk;
                }
            }
        }
        tiling
    }

    /// Whether its tiles are all of one size and side by side. One kernel call then takes all the items.
    #[inline]
    fn is_one_strip(&self) -> bool {
        self.bands[0].count + self.bands[1].count == 1 && self.bands[0].strips[1].count == 0
    }

    /// Prefetches items that lie these steps apart, and returns how far ahead the cursors start.
    pub(super) fn prefetch_along(&mut self, steps: Steps) -> Steps {
        let tiles: usize =
            self.bands.iter().map(|b| b.count * (b.strips[0].count + b.strips[1].count)).sum();
        // The cursors cross one item in the time that one item takes.
        let (depth, longest) =
            (self.geometry.depth, steps.iter().fold(1, |most, step| step.unsigned_abs().max(most)));
        let burst = tiles.saturating_mul(depth).saturating_mul(limits::PACE_BYTES) / longest;
        let burst = NonZeroUsize::new(burst).unwrap_or(NonZeroUsize::MIN);
        let bursts = tiles.saturating_mul(depth.div_ceil(burst.get())).max(1) as isize;
        let pace = steps.map(|step| step / bursts);
        self.geometry = self.geometry.prefetched(burst, pace);
        let chunk = if self.chunk == usize::MAX { 1 } else { self.chunk };
        (self.fetched_steps, self.look_ahead) = (steps, look_ahead(steps, chunk));
        self.look_ahead
    }

    /// The steps between the items that the tiles read, whose A may be a copy.
    #[inline]
    fn steps_of_tiles(&self) -> Steps {
        match (self.copy, self.item_steps) {
            (Some(copy), [a, b, c]) if a != 0 => [copy.bytes as isize, b, c],
            (_, steps) => steps,
        }
    }

    /// Whether the tiles read a copy of A.
    pub(super) fn copies(&self) -> bool {
        self.copy.is_some()
    }

    /// The kernel call for one item, if that is all it takes.
    pub(super) fn as_one_call(&self) -> Option<(Kernel, Geometry, Sweep)> {
        let (Strip { kernel, width, count }, none) =
            (self.bands[0].strips[0], std::ptr::null_mut());
        let one =
            Sweep::new(Operands { first: [none; 3], alpha: C64::ONE, beta: C64::ZERO }, self.rows);
        let sweep = Sweep { count, steps: times(self.geometry.col_steps, width), ..one };
        (self.is_one_strip() && self.copy.is_none()).then_some((kernel, self.geometry, sweep))
    }

    /// Computes `count` consecutive items.
    ///
    /// # Safety
    /// They must be valid, and of the problem that this was made for. `code` must be its own, for these operands.
    #[inline]
    pub(super) unsafe fn run(&self, operands: &Operands, count: usize, code: Option<&Generated>) {
        // SAFETY: the `count` items are valid for this tiling's problem, and any `code` was made of it for these operands.
        unsafe {
            match (&self.copy, code) {
                (Some(copy), _) => self.run_on_copies(copy, operands, count, code),
                (None, Some(code)) => code.run(operands, operands.first[A], count),
                (None, None) => self.for_each_chunk(operands, count, |first, items, sweep| {
                    self.run_tiles(first, self.item_steps, items, sweep);
                }),
            }
        }
    }

    /// Out of line, so that only calls that need the scratch pay for so large a stack frame.
    ///
    /// # Safety
    /// As for [`run`](Self::run).
    #[inline(never)]
    unsafe fn run_on_copies(
        &self,
        copy: &CopyOfA,
        operands: &Operands,
        count: usize,
        code: Option<&Generated>,
    ) {
        #[repr(align(64))]
        struct Scratch(MaybeUninit<[u8; limits::SCRATCH_BYTES]>);
        let mut scratch = Scratch(MaybeUninit::uninit());
        let scratch = scratch.0.as_mut_ptr().cast::<u8>();

        let (a_step, steps) = (self.item_steps[A], self.steps_of_tiles());
        let copying = Geometry {
            row_steps: [copy.row_step, 0, 0],
            depth_steps: [copy.depth_step, 0, self.geometry.depth_steps[A]],
            ..self.geometry
        };
        let mut copied = false;
        self.for_each_chunk(operands, count, |first, items, sweep| {
            // An A that all items share is copied once.
            if a_step != 0 || !copied {
                (sweep.first, sweep.steps) = ([first[A], first[B], scratch], [a_step, 0, steps[A]]);
                (sweep.count, sweep.repeats) = (if a_step == 0 { 1 } else { items }, 1);
                sweep.rows = self.rows;
                // SAFETY: `chunk` was chosen so that the padded copies fit in the scratch.
                unsafe { (copy.kernel)(&copying, sweep) };
                copied = true;
            }
            // SAFETY: the geometry describes the copies, and B and C are the caller's.
            unsafe {
                match code {
                    Some(code) => code.run(&Operands { first, ..*operands }, scratch, items),
                    None => self.run_tiles([scratch, first[B], first[C]], steps, items, sweep),
                }
            };
        });
    }

    /// Calls `work` with the start and length of each chunk, and a sweep whose cursors are set.
    #[inline(always)]
    fn for_each_chunk(
        &self,
        operands: &Operands,
        mut count: usize,
        mut work: impl FnMut([*mut u8; 3], usize, &mut Sweep),
    ) {
        let (mut first, mut sweep) = (operands.first, Sweep::new(*operands, 0));
        while count > 0 {
            let items = count.min(self.chunk);
            sweep.cursors = advance(first, self.look_ahead);
            work(first, items, &mut sweep);
            first = advance(first, times(self.item_steps, items));
            count -= items;
        }
    }

    /// # Safety
    /// `items` items from `first`, `item_steps` apart, must be valid for the geometry.
    #[inline(always)]
    unsafe fn run_tiles(
        &self,
        first: [*mut u8; 3],
        item_steps: Steps,
        items: usize,
        sweep: &mut Sweep,
    ) {
        let geometry = &self.geometry;
        let mut row = 0;
        for band in &self.bands {
            for _ in 0..band.count {
                let mut corner = advance(first, times(geometry.row_steps, row));
                sweep.rows = band.height.min(self.rows - row);
                for strip in band.strips.iter().take_while(|strip| strip.count > 0) {
                    let along_strip = (strip.count, times(geometry.col_steps, strip.width));
                    let along_batch = (items, item_steps);
                    let (inner, outer) = if strip.count > 1 {
                        (along_strip, along_batch)
                    } else {
                        (along_batch, along_strip)
                    };
                    (sweep.count, sweep.steps) = inner;
                    (sweep.repeats, sweep.repeat_steps) = outer;
                    sweep.first = corner;
                    // SAFETY: the bands and strips cover the items exactly, and the kernels
                    // come from the table of a supported instruction set.
                    unsafe { (strip.kernel)(geometry, sweep) };
                    corner = advance(corner, times(along_strip.1, strip.count));
                }
                row += band.height;
            }
        }
    }
}

impl fmt::Display for Tiling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (rows, cols) = (self.bands[0].height.min(self.rows), self.bands[0].strips[0].width);
        match self.style {
            Style::Down(lanes) => write!(f, "{rows}x{cols} tiles, {lanes} lanes down columns")?,
            Style::Fixed(lanes) => {
                write!(
                    f,
                    "{rows}x{cols}x{} unrolled, {lanes} lanes down columns",
                    self.geometry.depth
                )?;
            }
            Style::Across(1) => write!(f, "{rows}x{cols} tiles, one element at a time")?,
            Style::Across(lanes) => write!(f, "{rows}x{cols} tiles, {lanes} lanes across items")?,
            Style::Dots => write!(f, "dot products, lanes along rows")?,
        }
        f.write_str(if self.copy.is_some() { ", input repacked" } else { "" })
    }
}

/// How far ahead the prefetching runs, where items lie these steps apart and `chunk` of them are taken together.
fn look_ahead(steps: Steps, chunk: usize) -> Steps {
    let bytes = steps.iter().fold(1_usize, |bytes, step| bytes.saturating_add(step.unsigned_abs()));
    times(steps, chunk.max(3 * limits::PREFETCH_BYTES / bytes))
}

#[inline]
fn one_strip(kernel: Kernel, m: usize, width: usize, count: usize) -> [Band; 2] {
    let strips = [count, 0].map(|count| Strip { kernel, width, count });
    [1, 0].map(|count| Band { height: m, count, strips })
}

/// Covers m x n with tiles as nearly equal as can be. A vector holds `vector_rows` rows.
///
/// Where rows take several vectors, so does every band, since families of whole vectors that must
/// split at all have tiles of at least three. The last vector can therefore overlap its neighbour.
#[inline]
fn cover(family: &Family, vector_rows: usize, m: usize, n: usize) -> [Band; 2] {
    let vectors = (m + vector_rows - 1) >> vector_rows.trailing_zeros();
    // The tallest tiles are for GEMV alone.
    let tallest = family
        .tiles
        .iter()
        .take_while(|kernels| kernels.len() >= n.min(2))
        .count()
        .max(family.tiles.len().min(3));
    split_evenly(vectors, tallest).map(|(vectors, count)| Band {
        height: vectors * vector_rows,
        count,
        strips: strips(family.tiles[vectors - 1], vectors, n),
    })
}

/// Covers n columns with the kernels for 1, 2, ... columns of so many vectors. Tiles of one width
/// take one call, so they win if they have enough sums to keep the processor busy.
#[inline]
fn strips(kernels: &[Kernel], vectors: usize, n: usize) -> [Strip; 2] {
    let mut busy = (limits::BUSY_COLS..=kernels.len())
        .rev()
        .take_while(|width| width * vectors >= limits::BUSY_SUMS);
    let widest = busy.find(|&width| n.is_multiple_of(width)).unwrap_or(kernels.len());
    split_evenly(n, widest).map(|(width, count)| Strip { kernel: kernels[width - 1], width, count })
}
