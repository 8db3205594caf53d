//! A contraction on a block, as calls of the GEMM kernels.

use std::num::NonZeroUsize;

use super::loops::{Axis, Loops, Offsets, RESULT};
use crate::backend::cpu::gemm::kernel::{
    Geometry, Kernel, Operands, Steps, Sweep, advance, kernels, times,
};
use crate::backend::cpu::gemm::plan::CpuGemmPlan;
use crate::backend::cpu::{Cpu, Isa};
use crate::descriptor::{A, B, Gemm, Loop};
use crate::scalar::{C64, ScalarKind};

#[derive(Debug)]
pub(super) struct Contraction {
    method: Method,
    /// A, B and C for each call, in bytes from the start of the scratch.
    starts: Vec<Steps>,
}

#[derive(Debug)]
#[allow(clippy::large_enum_variant)]
enum Method {
    /// The usual case: one tile takes whole vectors of rows and all the columns.
    Swept {
        kernel: Kernel,
        problem: Gemm,
    },
    Planned(CpuGemmPlan),
}

impl Contraction {
    pub(super) fn new(isa: Isa, scalar: ScalarKind, mut loops: Loops) -> Self {
        // Vectors run along the innermost axis, so A must be an operand that moves along it.
        let inner = loops.axes.last().copied().unwrap_or(Axis::ONCE);
        let [a, b] = if inner.steps[A] == 0 { [B, A] } else { [A, B] };
        let offsets = |of: Offsets| [of[a], of[b], of[RESULT]].map(|offset| offset as isize);
        let as_loop = |axis: Axis| {
            if axis.len == 1 {
                Loop::ONCE
            } else {
                Loop { len: axis.len, steps: offsets(axis.steps) }
            }
        };
        let (mut rows, cols) =
            (loops.take(|axis| axis.steps[b] == 0), loops.take(|axis| axis.steps[a] == 0));

        let mut kernel = None;
        if let Some((_, family)) = kernels(isa, scalar).down.first()
            && offsets(rows.steps) == [1, 0, 1]
        {
            let heights =
                family.tiles.iter().enumerate().map(|(i, tiles)| ((i + 1) * family.lanes, tiles));
            let mut fitting = heights.filter(|(height, _)| rows.len.is_multiple_of(*height)).rev();
            if let Some((height, &tile)) =
                fitting.find_map(|(height, tiles)| Some((height, tiles.get(cols.len - 1)?)))
            {
                loops.axes.push(Axis {
                    len: rows.len / height,
                    steps: rows.steps.map(|step| step * height),
                });
                loops.axes.sort_by_key(|axis| axis.len);
                (rows.len, kernel) = (height, Some(tile));
            }
        }
        let [rows, cols, depth, items, outer] =
            [rows, cols, loops.depth, loops.take(|_| true), loops.take(|_| true)].map(as_loop);
        let problem = Gemm {
            scalar,
            rows,
            cols,
            depth,
            items,
            outer,
            conjugated: [false; 2],
            shared: [false; 2],
        };
        Self {
            method: kernel.map_or_else(
                || Method::Planned(CpuGemmPlan::new(isa, &problem)),
                |kernel| Method::Swept { kernel, problem },
            ),
            starts: loops
                .starts()
                .into_iter()
                .map(|start| times(offsets(start), scalar.bytes()))
                .collect(),
        }
    }

    /// The turns of k loops in which it moves a [`Prefetcher`] on.
    pub(super) fn turns(&self) -> usize {
        match &self.method {
            Method::Swept { problem, .. } => {
                self.starts.len() * problem.count() * problem.depth.len
            }
            Method::Planned(_) => 0,
        }
    }

    /// # Safety
    /// `scratch` must be that of the loops, and `cpu` must have the instruction set.
    pub(super) unsafe fn run(&self, cpu: &Cpu, scratch: *mut u8, prefetcher: &mut Prefetcher) {
        for &start in &self.starts {
            let operands =
                Operands { first: advance([scratch; 3], start), alpha: C64::ONE, beta: C64::ZERO };
            match &self.method {
                Method::Swept { kernel, problem } => {
                    let Prefetcher { cursors, pace } = *prefetcher;
                    let geometry = match pace {
                        [0, 0, 0] => Geometry::of(problem),
                        _ => Geometry::of(problem).prefetched(NonZeroUsize::MIN, pace),
                    };
                    let [(count, steps), (repeats, repeat_steps)] = [problem.items, problem.outer]
                        .map(|side| (side.len, times(side.steps, problem.scalar.bytes())));
                    let mut sweep = Sweep {
                        count,
                        steps,
                        repeats,
                        repeat_steps,
                        cursors,
                        ..Sweep::new(operands, problem.rows.len)
                    };
                    // SAFETY: the tiles lie within the slots, and their rows are contiguous.
                    unsafe { kernel(&geometry, &mut sweep) };
                    prefetcher.cursors = sweep.cursors;
                }
                // SAFETY: the problem lies within the slots.
                Method::Planned(plan) => unsafe { plan.run(cpu, operands) },
            }
        }
    }
}

/// Walks through the three largest runs of memory that the next block needs, while this block's
/// contractions run.
#[derive(Clone, Copy, Default)]
pub(super) struct Prefetcher {
    cursors: [*mut u8; 3],
    pace: Steps,
}

impl Prefetcher {
    /// Offers a run of so many bytes, to be crossed in so many turns.
    pub(super) fn offer(&mut self, (start, bytes): (*mut u8, usize), turns: usize) {
        let (pace, least) =
            (bytes.div_ceil(turns) as isize, (0..3).min_by_key(|&x| self.pace[x]).unwrap_or(0));
        if pace > self.pace[least] && !self.cursors.contains(&start) {
            (self.cursors[least], self.pace[least]) = (start, pace);
        }
    }
}
