//! Choosing how to compute a batch of products, by rearranging its loops until a kernel fits.

use std::fmt;
use std::ops::Range;

#[cfg(target_arch = "x86_64")]
use super::cache::wants_prefetching;
use super::generated::Generated;
use super::kernel::{Geometry, Kernel, Kernels, Operands, Steps, Sweep, kernels, times};
use super::large::Blocks;
#[cfg(target_arch = "x86_64")]
use super::permuted::Permuted;
use super::set_once::SetOnce;
use super::tiling::Tiling;
use crate::backend::cpu::{Cpu, Isa, limits};
use crate::descriptor::{A, B, C, Gemm, Loop};

#[derive(Debug)]
#[allow(clippy::large_enum_variant)] // A box would allocate on every call.
enum Method {
    Small(Tiling),
    #[cfg(target_arch = "x86_64")]
    Permuted(Permuted),
    Large(Blocks),
}

/// A batch of products with its kernels chosen.
#[derive(Debug)]
pub struct CpuGemmPlan {
    isa: Isa,
    /// Whether A and B have changed places.
    transposed: bool,
    problem: Gemm,
    /// A third batch loop, outside the problem's own, for when one was made by cutting a side.
    outermost: Loop,
    /// What that cut left over.
    rest: Option<Rest>,
    method: Method,
    /// The kernel for items that are dot products.
    dots: Option<Kernel>,
    /// The code for the alpha and beta of its first run, if it is long.
    generated: SetOnce<Option<Generated>>,
}

/// The last few turns of a loop that was cut into equal pieces.
#[derive(Clone, Copy, Debug)]
struct Rest {
    cut: Cut,
    len: usize,
}

#[derive(Clone, Copy, Debug)]
enum Cut {
    Rows,
    Cols,
    /// Into groups of this many items.
    Items(usize),
}

impl CpuGemmPlan {
    pub(in crate::backend::cpu) fn new(isa: Isa, problem: &Gemm) -> Self {
        // Dot products sum in another order than tiles do. So that an item's bits do not depend on its batch,
        // the choice between them is made before any items are joined or cut.
        let item = if problem.is_by_rows() { problem.transposed() } else { *problem };
        Self::with_dots(isa, problem, kernels(isa, problem.scalar).dots_for(&item))
    }

    fn with_dots(isa: Isa, problem: &Gemm, dots: Option<Kernel>) -> Self {
        let kernels = kernels(isa, problem.scalar);
        let (mut problem, mut transposed) = (*problem, false);
        if problem.items.len > 1 {
            absorb_shared_axis(&mut problem, dots.is_some());
        }
        if problem.is_by_rows() {
            (problem, transposed) = (problem.transposed(), true);
        }

        let (mut outermost, mut rest) = (Loop::ONCE, None);
        let mut leave = |cut, len| rest = (len > 0).then_some(Rest { cut, len });
        let lanes = kernels.across.lanes;
        #[cfg(target_arch = "x86_64")]
        if problem.items.steps != [1; 3]
            && let Some(permuted) = Permuted::new(isa, &problem, wants_prefetching(&problem))
        {
            leave(Cut::Items(permuted.group), problem.items.len % permuted.group);
            problem.items = pieces(problem.items, permuted.group);
            return Self {
                isa,
                transposed,
                problem,
                outermost,
                rest,
                method: Method::Permuted(permuted),
                dots,
                generated: SetOnce::new(),
            };
        }
        let tiling = if dots.is_none()
            && problem.items.len >= lanes
            && problem.items.steps == [1; 3]
        {
            leave(Cut::Items(lanes), problem.items.len % lanes);
            problem.items = pieces(problem.items, lanes);
            Some(Tiling::across(&problem, kernels.across))
        } else {
            if let Some((cut, piece)) = side_to_cut(&problem) {
                let side = if let Cut::Rows = cut { &mut problem.rows } else { &mut problem.cols };
                leave(cut, side.len % piece);
                let pieces = pieces(*side, piece);
                side.len = piece;
                (outermost, problem.outer, problem.items) = (problem.outer, problem.items, pieces);
            }
            small_tiling(&problem, kernels, dots)
        };
        let method = match tiling {
            Some(tiling) => Method::Small(tiling),
            None => Method::Large(Blocks::new(&problem, outermost.len)),
        };
        Self { isa, transposed, problem, outermost, rest, method, dots, generated: SetOnce::new() }
    }

    /// # Safety
    /// The operands must be valid for the problem that was planned.
    pub(in crate::backend::cpu) unsafe fn run(&self, cpu: &Cpu, mut operands: Operands) {
        if self.transposed {
            operands.first.swap(A, B);
        }
        let count = self.outermost.len * self.problem.count();
        match &self.method {
            Method::Small(tiling) => {
                let code =
                    if self.is_long(tiling) { self.generated(tiling, &operands) } else { None };
                cpu.share_out(count, tiling.cycles, |range| {
                    // SAFETY: the ranges are disjoint and within the batch.
                    self.for_each_run(&operands, range, |first, count| unsafe {
                        tiling.run(first, count, code.as_ref())
                    })
                })
            }
            #[cfg(target_arch = "x86_64")]
            Method::Permuted(permuted) => cpu.share_out(count, Permuted::CYCLES, |range| {
                // SAFETY: the ranges are disjoint and within the batch.
                self.for_each_run(&operands, range, |first, count| unsafe {
                    permuted.run(first, count)
                })
            }),
            Method::Large(blocks) => {
                cpu.share_out(count * blocks.per_item(), blocks.cycles, |range| {
                    for task in range {
                        let item = operands.moved(self.bytes_to(task / blocks.per_item()));
                        // SAFETY: each block of each item is given to one task.
                        unsafe { blocks.run(&self.problem, task % blocks.per_item(), &item) };
                    }
                })
            }
        }
        if let Some(rest) = self.rest {
            // SAFETY: the operands are valid for the planned problem, and `rest` is the part of it that is left.
            unsafe { self.run_rest(cpu, rest, &operands) };
        }
    }

    /// Roughly what one of its items costs, if it is small.
    pub(super) fn item_cycles(&self) -> usize {
        if let Method::Small(tiling) = &self.method { tiling.cycles } else { usize::MAX }
    }

    /// Whether it has enough items to repay generating code.
    #[inline]
    fn is_long(&self, tiling: &Tiling) -> bool {
        let count = self.outermost.len * self.problem.count();
        count > 1 && count.saturating_mul(tiling.cycles) >= limits::GENERATED_CYCLES
    }

    #[inline]
    fn generated(&self, tiling: &Tiling, operands: &Operands) -> Option<Generated> {
        let find = || tiling.generated(self.isa, operands);
        match self.generated.get_or_claim(find) {
            Some(&first) if first.is_none_or(|code| code.suits(operands)) => first,
            _ => find(),
        }
    }

    /// If the problem is one item that one kernel call covers: that call but for its data, and whether
    /// A and B must change places.
    pub(in crate::backend::cpu) fn as_one_call(&self) -> Option<(Kernel, Geometry, Sweep, bool)> {
        let Method::Small(tiling) = &self.method else { return None };
        let (kernel, geometry, sweep) =
            tiling.as_one_call().filter(|_| self.problem.count() == 1 && self.rest.is_none())?;
        Some((kernel, geometry, sweep, self.transposed))
    }

    /// If the problem is one item that is not worth sharing between threads: code for it, and whether A and B must
    /// change places.
    pub(super) fn as_generated(
        &self,
        make: impl FnOnce(&Tiling) -> Option<Generated>,
    ) -> Option<(Generated, bool)> {
        let Method::Small(tiling) = &self.method else { return None };
        let is_one = self.problem.count() == 1 && self.rest.is_none() && !tiling.copies();
        Some((is_one.then(|| make(tiling))??, self.transposed))
    }

    /// Makes a plan for one item prefetch as if others followed at these steps, in bytes. Returns how
    /// far ahead the cursors start.
    pub(in crate::backend::cpu) fn prefetch_along(&mut self, mut steps: Steps) -> Steps {
        if self.transposed {
            steps.swap(A, B);
        }
        match &mut self.method {
            Method::Small(tiling) if self.problem.count() == 1 => tiling.prefetch_along(steps),
            _ => [0; 3],
        }
    }

    /// Calls `work` with the start and length of each run of the inner batch loop within `range`.
    #[inline]
    fn for_each_run(
        &self,
        operands: &Operands,
        range: Range<usize>,
        work: impl Fn(&Operands, usize),
    ) {
        let len = self.problem.items.len;
        let mut next = range.start;
        while next < range.end {
            let (position, bytes) =
                if next == 0 { (0, [0; 3]) } else { (next % len, self.bytes_to(next)) };
            let count = (len - position).min(range.end - next);
            work(&operands.moved(bytes), count);
            next += count;
        }
    }

    /// Plans and runs what a cut left over. That costs too little to be worth keeping.
    ///
    /// # Safety
    /// As for [`run`](Self::run), with A and B already exchanged.
    unsafe fn run_rest(&self, cpu: &Cpu, Rest { cut, len }: Rest, operands: &Operands) {
        let mut rest = self.problem;
        let done = times(rest.items.offsets(rest.items.len), rest.scalar.bytes());
        match cut {
            Cut::Items(lanes) => {
                rest.items =
                    Loop { len, steps: rest.items.steps.map(|step| step / lanes as isize) };
            }
            Cut::Rows => {
                (rest.rows.len, rest.items, rest.outer) = (len, rest.outer, self.outermost)
            }
            Cut::Cols => {
                (rest.cols.len, rest.items, rest.outer) = (len, rest.outer, self.outermost)
            }
        }
        // SAFETY: `rest` is the part of the planned problem that starts at `done`.
        unsafe { Self::with_dots(self.isa, &rest, self.dots).run(cpu, operands.moved(done)) };
    }

    /// The offsets of an item, counted over all three batch loops.
    fn bytes_to(&self, item: usize) -> Steps {
        let count = self.problem.count();
        let (outer, inner) =
            (self.outermost.offsets(item / count), self.problem.item_offsets(item % count));
        times([A, B, C].map(|operand| outer[operand] + inner[operand]), self.problem.scalar.bytes())
    }
}

impl fmt::Display for CpuGemmPlan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scalar = self.problem.scalar.name();
        match &self.method {
            Method::Small(tiling) if self.is_long(tiling) && tiling.can_be_generated(self.isa) => {
                write!(f, "{} {scalar} generated code, or else {tiling}", self.isa)
            }
            Method::Small(tiling) => write!(f, "{} {scalar} {tiling}", self.isa),
            #[cfg(target_arch = "x86_64")]
            Method::Permuted(permuted) => write!(f, "{} {scalar} {permuted}", self.isa),
            Method::Large(blocks) => write!(f, "faer {scalar} {blocks}"),
        }
    }
}

/// A batch axis that shares A is more columns of one product, and one that shares B more rows.
/// Makes it so if it lines up with them, or else if it is the axis along which C is contiguous.
/// If it `stays_a_vector`, only its one long side may grow.
fn absorb_shared_axis(problem: &mut Gemm, stays_a_vector: bool) {
    let Gemm { rows, cols, items, outer, .. } = problem;
    let others = [rows.len, cols.len];
    for (shared, side) in [(A, cols), (B, rows)] {
        if items.steps[shared] != 0 || (stays_a_vector && others[shared] > 1) {
            continue;
        }
        if let Some(merged) = items.merge(*side) {
            (*side, *items, *outer) = (merged, *outer, Loop::ONCE);
            return;
        }
        if items.steps[C] == 1 {
            return std::mem::swap(side, items);
        }
    }
}

/// The side to cut, and the size of its pieces, if the item is long on one side and otherwise small,
/// or if it is worth sharing between threads.
#[inline]
fn side_to_cut(problem: &Gemm) -> Option<(Cut, usize)> {
    let [m, n, k] = problem.sizes();
    let is_worth_sharing = || {
        problem.count() < 4
            && n >= 2 * limits::SHARED_COLS
            && m * n * k * problem.scalar.bytes() / 96 >= limits::TEAM_CYCLES
    };
    match (m > limits::SMALL_SIDE, n > limits::SMALL_SIDE) {
        _ if k > limits::SMALL_DEPTH => None,
        (true, false) => Some((Cut::Rows, limits::PIECE_ROWS)),
        (false, true) => Some((Cut::Cols, limits::PIECE_COLS)),
        (false, false) if is_worth_sharing() => Some((Cut::Cols, limits::SHARED_COLS)),
        _ => None,
    }
}

/// The loop over the whole pieces of `whole`, each of `size` turns.
fn pieces(whole: Loop, size: usize) -> Loop {
    Loop { len: whole.len / size, steps: whole.offsets(size) }
}

/// Our own kernels for an item, unless it is large.
#[inline]
fn small_tiling(problem: &Gemm, kernels: &'static Kernels, dots: Option<Kernel>) -> Option<Tiling> {
    let [m, n, k] = problem.sizes();
    if m.max(n) > limits::SMALL_SIDE || k > limits::SMALL_DEPTH {
        return None;
    }
    if let Some(dots) = dots {
        return Some(Tiling::dots(problem, dots));
    }
    match kernels.down_for(problem) {
        Some(family) if problem.rows.steps[A] == 1 => Some(Tiling::down(problem, family)),
        Some(family) if problem.depth.steps[A] == 1 => {
            Tiling::down_a_copy(problem, family, kernels.transpose[usize::from(m > 4)])
        }
        Some(family) => Tiling::down_a_copy(problem, family, kernels.gather),
        None => Some(Tiling::across(problem, kernels.single)),
    }
}
