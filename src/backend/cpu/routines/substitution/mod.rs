//! Solves for one real right-hand side, from triangles where they lie. Each entry is used once, so bringing
//! the items into lanes would cost more than the arithmetic.
//!
//! An item that would fail or leave the range is left as it is for [`solvers`], which takes more care.

mod triangle;

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::{__m128, __m256d};
use std::mem::MaybeUninit;
use std::ops::Range;

use self::triangle::Triangle;
use super::{Batch, GRAIN, solvers};
use crate::backend::FailureLog;
#[cfg(target_arch = "aarch64")]
use crate::backend::cpu::simd::Lanes;
use crate::backend::cpu::simd::{Arithmetic, Vector, opaque};
use crate::backend::cpu::{Cpu, Isa, limits};
use crate::descriptor::{Job, Part, Routine, Slot};
use crate::scalar::{Scalar, ScalarKind};

/// A job in the terms of this module.
pub(super) struct Substitution<'a> {
    triangles: [Option<Triangle>; 2],
    /// Absent if there are none. A transposed solve undoes them at the end.
    pivots: &'a Slot,
    transposed: bool,
    b: &'a Slot,
    alpha: &'a Slot,
}

impl<'a> Substitution<'a> {
    /// Whether it can take items of this shape. They are then summed in its order wherever they go.
    pub(super) fn suits(cpu: &Cpu, job: &Job) -> bool {
        let b = &job[Part::B];
        matches!(
            job.routine,
            Routine::LuSolve { .. } | Routine::CholeskySolve | Routine::Trsm { .. }
        ) && cpu.isa != Isa::Portable
            && !job.scalar.is_complex()
            && b.cols() == 1
            && (2..=limits::SUBSTITUTED_ORDER).contains(&b.rows())
    }

    /// `None` if the batch is better left to [`solvers`].
    pub(super) fn of(cpu: &Cpu, batch: &Batch<'a>) -> Option<Self> {
        let Job { routine, slots: [a, second, third, ..], .. } = batch.job;
        let [rows, cols, _] = a.axes.map(|axis| axis.stride);
        let triangle = |transposed, upper, unit| {
            Some(Triangle {
                lead: if rows == 1 { cols } else { rows },
                by_columns: (rows == 1) != transposed,
                upper,
                unit,
            })
        };
        let plain = Self {
            triangles: [None; 2],
            pivots: &Slot::ABSENT,
            transposed: false,
            b: second,
            alpha: &Slot::ABSENT,
        };
        let job = match *routine {
            Routine::LuSolve { transposed } => Self {
                triangles: [
                    triangle(transposed, false, !transposed),
                    triangle(transposed, true, transposed),
                ],
                pivots: second,
                transposed,
                b: third,
                ..plain
            },
            Routine::CholeskySolve => Self {
                triangles: [triangle(false, false, false), triangle(true, true, false)],
                ..plain
            },
            Routine::Trsm { upper, unit } => {
                Self { triangles: [triangle(false, upper, unit), None], alpha: third, ..plain }
            }
            _ => return None,
        };
        // Factors that all items share are brought into lanes only once.
        let is_shared = batch.members.is_none() && batch.count() > 1 && a.steps == [0; 2];
        let is_tiny = cpu.isa == Isa::Avx512
            && a.rows() <= limits::AVX512_INTERLEAVED_ORDER
            && solvers::is_interleaved(batch);
        let has_lines = |along: isize, between: isize| along == 1 && between.unsigned_abs() > 1;
        let is_contiguous = has_lines(rows, cols) || has_lines(cols, rows);
        (Self::suits(cpu, batch.job) && is_contiguous && !is_shared && !is_tiny).then_some(job)
    }

    /// # Safety
    /// This must be made from `batch`, its operands live, and these items this thread's own.
    pub(super) unsafe fn run(
        &self,
        cpu: &Cpu,
        batch: &Batch,
        items: Range<usize>,
        space: &mut [u8],
        log: &FailureLog,
    ) {
        let solve = match (cpu.isa, batch.job.scalar) {
            #[cfg(target_arch = "x86_64")]
            (Isa::Avx2 | Isa::Avx512, ScalarKind::F32) => Self::solve::<__m256d, __m128>,
            #[cfg(target_arch = "x86_64")]
            (Isa::Avx2 | Isa::Avx512, _) => Self::solve::<__m256d, __m256d>,
            #[cfg(target_arch = "aarch64")]
            (Isa::Neon, ScalarKind::F32) => Self::solve::<Lanes<f32, 1, true>, Lanes<f32, 4, true>>,
            #[cfg(target_arch = "aarch64")]
            (Isa::Neon, _) => Self::solve::<Lanes<f64, 1, true>, Lanes<f64, 4, true>>,
            _ => unreachable!("it does not suit portable code"),
        };
        let a = &batch.job[Part::A];
        let together = (limits::SUBSTITUTED_ENTRIES / a.len()).clamp(1, GRAIN);
        for start in items.clone().step_by(together) {
            let group = start..items.end.min(start + together);
            let firsts = |slot: &Slot| match slot.is_absent() {
                true => [std::ptr::null_mut(); GRAIN],
                false => batch.firsts(slot, group.clone()),
            };
            let places = Places {
                count: group.len(),
                a: firsts(a),
                later: batch.firsts(a, start + 1..batch.count()),
                pivots: firsts(self.pivots),
                b: firsts(self.b),
                alpha: firsts(self.alpha),
            };
            // SAFETY: the places are of live items that are this thread's own, and a `Cpu` only has an instruction set that
            // is supported.
            unsafe {
                let left = solve(self, &places);
                for index in group.filter(|index| left >> (index - start) & 1 == 1) {
                    solvers::run(cpu, batch, index..index + 1, space, log);
                }
            }
        }
    }

    /// Takes the items through each stage in turn, so that one's work fills another's waits. Returns a bit for
    /// each that it left as it was.
    ///
    /// # Safety
    /// As for [`run`](Self::run). `V` must be supported as `Like` is, and hold four of the job's scalars.
    unsafe fn solve<Like: Arithmetic, V: Vector>(&self, places: &Places) -> u32 {
        let (n, step, mut left) = (self.b.rows(), self.b.axes[0].stride, 0);
        let mut space = [MaybeUninit::<V::Real>::uninit(); GRAIN * limits::SUBSTITUTED_ORDER];
        let x = space.as_mut_ptr().cast::<V::Real>();
        // SAFETY: the places are of live items that are this thread's own, and `of` has checked that each b fits in the space.
        unsafe {
            for item in 0..places.count {
                let alpha =
                    places.alpha[item].cast::<V::Real>().as_ref().map_or(V::Real::ONE, |x| *x);
                copy(alpha, places.b[item].cast(), step, x.add(item * n), 1, n);
                left |= u32::from(alpha == V::Real::ZERO) << item;
            }
            if !self.transposed {
                left |= self.permute(places, x);
            }
            for triangle in self.triangles.iter().flatten() {
                left |= triangle.substitute::<Like, V>(places, x, n);
            }
            if self.transposed {
                left |= self.permute(places, x);
            }
            for item in (0..places.count).filter(|item| left >> item & 1 == 0) {
                copy(V::Real::ONE, x.add(item * n), 1, places.b[item].cast(), step, n);
            }
        }
        left
    }

    /// Returns a bit for each item with a pivot that names no row.
    ///
    /// # Safety
    /// The items must be live, and `x` hold a copy of each one's b.
    unsafe fn permute<R>(&self, places: &Places, x: *mut R) -> u32 {
        let (count, step, n) = (self.pivots.rows(), self.pivots.axes[0].stride, self.b.rows());
        let mut bad = 0;
        for turn in 0..count {
            let k = if self.transposed { count - 1 - turn } else { turn };
            for (item, pivots) in places.pivots[..places.count].iter().enumerate() {
                // SAFETY: the pivots are live, `x` has `n` rows of each item, there are no more pivots than rows, and `row`
                // is checked.
                unsafe {
                    match *pivots.cast::<u32>().offset(k as isize * step) as usize {
                        row if row < n => x.add(item * n + k).swap(x.add(item * n + row)),
                        _ => bad |= 1 << item,
                    }
                }
            }
        }
        bad
    }
}

/// Where the operands of a few items start. Those that are absent are null.
struct Places {
    count: usize,
    a: [*mut u8; GRAIN],
    /// The A to prefetch meanwhile.
    later: [*mut u8; GRAIN],
    pivots: [*mut u8; GRAIN],
    b: [*mut u8; GRAIN],
    alpha: [*mut u8; GRAIN],
}

/// Copies `factor` times each number. It is kept a plain loop, since the vectors are short.
///
/// # Safety
/// Both must be valid for `count` numbers with these steps.
#[inline(always)]
unsafe fn copy<R: Scalar>(
    factor: R,
    mut source: *mut R,
    source_step: isize,
    mut target: *mut R,
    target_step: isize,
    count: usize,
) {
    for _ in 0..count {
        // SAFETY: both pointers have made fewer than `count` steps, and are valid for that many numbers.
        unsafe { *target = factor * *source };
        source = opaque(source.wrapping_offset(source_step));
        target = target.wrapping_offset(target_step);
    }
}
