//! A matrix of [`Num`]s with checked access, and the loops on it that are too hot for the checks.

#![allow(clippy::needless_range_loop)] // Index loops over constants are what unrolls reliably.

use std::marker::PhantomData;

use super::number::{Num, Re, compiled};
use crate::backend::cpu::entrywise::{self, Entries};
use crate::backend::cpu::gemm::kernel::Operands;
use crate::backend::cpu::gemm::plan::CpuGemmPlan;
use crate::backend::cpu::simd::Arithmetic;
use crate::backend::cpu::{Cpu, limits};
use crate::descriptor::{Gemm, Loop};
use crate::scalar::C64;
use crate::view::Axis;

/// Copies of it share its entries, as references to `Cell`s would.
#[derive(Clone, Copy)]
pub(in crate::backend::cpu) struct Matrix<'a, V, const P: usize> {
    first: *mut Num<V, P>,
    axes: [Axis; 2],
    conjugated: bool,
    entries: PhantomData<&'a ()>,
}

impl<'a, V: Arithmetic, const P: usize> Matrix<'a, V, P> {
    /// # Safety
    /// Every entry must be initialised and valid for 'a, and this thread's own if it is ever set.
    #[inline(always)]
    pub(super) unsafe fn new(first: *mut u8, axes: [Axis; 2], conjugated: bool) -> Self {
        Self { first: first.cast(), axes, conjugated, entries: PhantomData }
    }

    #[inline(always)]
    pub(super) fn row_of(entries: &'a mut [Num<V, P>]) -> Self {
        let axes = [Axis::UNIT, Axis::new(entries.len(), 1)];
        // SAFETY: the entries are borrowed exclusively.
        unsafe { Self::new(entries.as_mut_ptr().cast(), axes, false) }
    }

    #[inline(always)]
    pub(super) fn rows(self) -> usize {
        self.axes[0].len
    }

    #[inline(always)]
    pub(super) fn cols(self) -> usize {
        self.axes[1].len
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn at(self, i: usize, j: usize) -> *mut Num<V, P> {
        self.first
            .wrapping_offset(i as isize * self.axes[0].stride + j as isize * self.axes[1].stride)
    }

    /// # Safety
    /// The entry must exist.
    #[inline(always)]
    unsafe fn get_unchecked(self, i: usize, j: usize) -> Num<V, P> {
        // SAFETY: the entry exists, so its address is within the matrix's live storage.
        let value = unsafe { *self.at(i, j) };
        if P == 2 && self.conjugated { value.conj() } else { value }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub(super) fn get(self, i: usize, j: usize) -> Num<V, P> {
        assert!(i < self.rows() && j < self.cols());
        // SAFETY: the entry is within the matrix, as the assertion shows.
        unsafe { self.get_unchecked(i, j) }
    }

    /// The matrix must not be conjugated.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub(super) fn set(self, i: usize, j: usize, value: Num<V, P>) {
        assert!(i < self.rows() && j < self.cols());
        // SAFETY: the entry is within the matrix, as the assertion shows.
        unsafe { *self.at(i, j) = value }
    }

    /// `rows` by `cols` entries from (i, j).
    #[cfg_attr(not(unoptimised), inline(always))]
    pub(super) fn part(self, i: usize, j: usize, rows: usize, cols: usize) -> Self {
        assert!(
            i <= self.rows()
                && rows <= self.rows() - i
                && j <= self.cols()
                && cols <= self.cols() - j
        );
        let axes = [Axis { len: rows, ..self.axes[0] }, Axis { len: cols, ..self.axes[1] }];
        Self { first: self.at(i, j), axes, ..self }
    }

    /// All from (i, j) on.
    #[inline(always)]
    pub(super) fn from(self, i: usize, j: usize) -> Self {
        self.part(i, j, self.rows() - i, self.cols() - j)
    }

    #[inline(always)]
    pub(super) fn column(self, j: usize) -> Self {
        self.part(0, j, self.rows(), 1)
    }

    /// The rows before `i`, and the rest.
    #[inline(always)]
    pub(super) fn split(self, i: usize) -> [Self; 2] {
        [self.part(0, 0, i, self.cols()), self.from(i, 0)]
    }

    #[inline(always)]
    pub(super) fn t(self) -> Self {
        Self { axes: [self.axes[1], self.axes[0]], ..self }
    }

    #[inline(always)]
    pub(super) fn conj(self) -> Self {
        Self { conjugated: P == 2 && !self.conjugated, ..self }
    }

    #[inline(always)]
    pub(super) fn conj_if(self, yes: bool) -> Self {
        if yes { self.conj() } else { self }
    }

    /// Its one entry, or this number if it is absent.
    #[inline(always)]
    pub(super) fn number_or(self, absent: f64) -> Num<V, P> {
        if self.rows() == 0 { Num::of(absent) } else { self.get(0, 0) }
    }

    /// Whether the entries of a row lie closer together than those of a column.
    #[inline(always)]
    pub(super) fn is_by_rows(self) -> bool {
        self.axes[1].stride.unsigned_abs() < self.axes[0].stride.unsigned_abs()
    }

    /// Exchanges row `k` of each item with its own row `rows[lane]`.
    #[inline(always)]
    pub(super) fn exchange_rows(self, k: usize, rows: Re<V>) {
        let (rows, parts) = (rows.to_indices(), P * V::LANES);
        assert!(k < self.rows());
        for lane in 0..V::LANES {
            assert!((rows[lane] as usize) < self.rows());
            let [mut one, mut other] = [k, rows[lane] as usize]
                .map(|i| self.at(i, 0).cast::<V::Real>().wrapping_add(lane));
            for _ in 0..self.cols() {
                for part in 0..P {
                    // SAFETY: both rows exist, and each entry has this lane of each part.
                    unsafe { one.add(part * V::LANES).swap(other.add(part * V::LANES)) };
                }
                let step = self.axes[1].stride * parts as isize;
                (one, other) = (one.wrapping_offset(step), other.wrapping_offset(step));
            }
        }
    }

    /// `self -= a * b`, which must not overlap it. Given `kernels`, the GEMM kernels and faer take all but
    /// the smallest products of one item. Otherwise each entry has its terms taken off in order.
    pub(super) fn subtract_product(self, kernels: Option<&Cpu>, a: Matrix<V, P>, b: Matrix<V, P>) {
        let [m, n, k] = [self.rows(), self.cols(), a.cols()];
        assert!(a.rows() == m && b.rows() == k && b.cols() == n);
        if let Some(cpu) = kernels.filter(|_| V::LANES == 1)
            && (m * n).saturating_mul(k) >= limits::PLANNED_PRODUCT
        {
            let step = |x: Matrix<V, P>, axis: usize| {
                Axis::new(x.axes[axis].len, x.axes[axis].stride).stride
            };
            let problem = Gemm {
                scalar: Num::<V, P>::KIND,
                rows: Loop { len: m, steps: [step(a, 0), 0, step(self, 0)] },
                cols: Loop { len: n, steps: [0, step(b, 1), step(self, 1)] },
                depth: Loop { len: k, steps: [step(a, 1), step(b, 0), 0] },
                items: Loop::ONCE,
                outer: Loop::ONCE,
                conjugated: [a.conjugated, b.conjugated],
                shared: [false; 2],
                is_listed: false,
            };
            let operands = Operands {
                first: [a.first.cast(), b.first.cast(), self.first.cast()],
                alpha: -C64::ONE,
                beta: C64::ONE,
            };
            // SAFETY: the sizes agree, and a number of one lane is a scalar.
            return unsafe { CpuGemmPlan::new(cpu.isa, &problem).run(cpu, operands) };
        }
        if const { V::LANES == 1 && P == 1 } {
            for (c, a, b) in [(self, a, b), (self.t(), b.t(), a.t())] {
                if c.rows() >= 4 && c.axes[0].stride == 1 && a.axes[0].stride == 1 {
                    // SAFETY: the sizes agree, and those strides are 1.
                    return unsafe { c.subtract_down_columns(a, b) };
                }
            }
        }
        compiled!(V, {
            let mut j = 0;
            // SAFETY: the sizes agree, and each panel is within the columns.
            unsafe {
                while V::REGISTERS / P > 16 && j + 4 <= n {
                    j += self.subtract_panel::<4, 4>(a, b, j);
                }
                while V::REGISTERS / P == 16 && j + 2 <= n {
                    j += self.subtract_panel::<4, 2>(a, b, j);
                }
                while j < n {
                    j += self.subtract_panel::<4, 1>(a, b, j);
                }
            }
        })
    }

    /// The same for one real item. With the strides as constants, the compiler puts vectors down the columns.
    ///
    /// # Safety
    /// The sizes must agree, and the columns of this and of `a` be contiguous.
    unsafe fn subtract_down_columns(mut self, mut a: Matrix<V, P>, b: Matrix<V, P>) {
        compiled!(V, {
            (self.axes[0].stride, a.axes[0].stride) = (1, 1);
            let mut j = 0;
            // SAFETY: the strides are as they were, and each panel is within the columns.
            unsafe {
                while j + 4 <= self.cols() {
                    j += self.subtract_panel::<8, 4>(a, b, j);
                }
                while j < self.cols() {
                    j += self.subtract_panel::<8, 1>(a, b, j);
                }
            }
        })
    }

    /// Does `COLS` columns from `j` in tiles of up to `ROWS` rows, which is 4 or 8, and returns `COLS`.
    ///
    /// # Safety
    /// The sizes must agree, and those columns exist.
    #[inline(always)]
    unsafe fn subtract_panel<const ROWS: usize, const COLS: usize>(
        self,
        a: Matrix<V, P>,
        b: Matrix<V, P>,
        j: usize,
    ) -> usize {
        let whole = self.rows() / 4 * 4;
        // SAFETY: the sizes agree, those columns exist, and each tile is within the rows.
        unsafe {
            for i in 0..whole / ROWS {
                self.subtract_tile::<ROWS, COLS>(a, b, ROWS * i, j);
            }
            if !whole.is_multiple_of(ROWS) {
                self.subtract_tile::<4, COLS>(a, b, whole - 4, j);
            }
            for i in whole..self.rows() {
                self.subtract_tile::<1, COLS>(a, b, i, j);
            }
        }
        COLS
    }

    /// # Safety
    /// The sizes must agree, and the tile at (`top`, `left`) exist.
    #[inline(always)]
    unsafe fn subtract_tile<const ROWS: usize, const COLS: usize>(
        self,
        a: Matrix<V, P>,
        b: Matrix<V, P>,
        top: usize,
        left: usize,
    ) {
        let (c, mut a, mut b) = (
            Self { first: self.at(top, left), ..self },
            Matrix { first: a.at(top, 0), ..a },
            Matrix { first: b.at(0, left), ..b },
        );
        let mut tile = [[Num::of(0.0); ROWS]; COLS];
        // SAFETY: the tile is within `self`, and as the sizes agree, its rows are within `a` and its columns within `b`.
        unsafe {
            for j in 0..COLS {
                for i in 0..ROWS {
                    tile[j][i] = *c.at(i, j);
                }
            }
            for _ in 0..a.cols() {
                for j in 0..COLS {
                    for i in 0..ROWS {
                        tile[j][i] = tile[j][i].minus(a.get_unchecked(i, 0), b.get_unchecked(0, j));
                    }
                }
                (a.first, b.first) = (a.at(0, 1), b.at(1, 0));
            }
            for j in 0..COLS {
                for i in 0..ROWS {
                    *c.at(i, j) = tile[j][i];
                }
            }
        }
    }

    /// The sum of the products of corresponding entries, with vectors along the one item.
    pub(super) fn dot_of_one_item(self, cpu: &Cpu, other: Matrix<V, P>) -> C64 {
        assert!(V::LANES == 1 && self.rows() == other.rows() && self.cols() == other.cols());
        let entries = |x: Matrix<V, P>| Entries {
            first: x.first.cast(),
            axes: x.axes,
            conjugated: x.conjugated,
        };
        // SAFETY: the sizes agree, and a number of one lane is a scalar.
        unsafe { entrywise::dot(cpu.isa, Num::<V, P>::KIND, [entries(self), entries(other)]) }
    }

    /// The same entries with the rows in the other order.
    #[inline(always)]
    pub(super) fn upside_down(self) -> Self {
        let axes = [Axis { stride: -self.axes[0].stride, ..self.axes[0] }, self.axes[1]];
        Self { first: self.at(self.rows().saturating_sub(1), 0), axes, ..self }
    }
}

/// Runs the body for each entry (i, j) of a matrix. A closure would not be compiled for its vector.
macro_rules! each_entry {
    ($matrix:expr, |$i:ident, $j:ident| $body:expr) => {
        for $j in 0..$matrix.cols() {
            for $i in 0..$matrix.rows() {
                $body;
            }
        }
    };
}
pub(super) use each_entry;
