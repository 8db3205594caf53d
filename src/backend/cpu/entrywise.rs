//! Loops over the corresponding entries of matrices of one size.

use std::sync::OnceLock;

use super::gemm::kernel::{self, Geometry, Operands, Sweep};
use super::{Cpu, Isa};
use crate::reducer::{Sum, tree};
use crate::scalar::{C64, Scalar, ScalarKind, with_scalar};
use crate::view::Axis;

/// The entries that are taken at a time: a whole number of vectors, and a leaf of `dot`'s tree.
pub(crate) const BLOCK: usize = 1024;
/// The running sums within a block of `dot` that is not contiguous.
const STRIDED_SUMS: usize = 4;

/// Where a matrix lies.
#[derive(Clone, Copy)]
pub(crate) struct Entries {
    pub(crate) first: *mut u8,
    pub(crate) axes: [Axis; 2],
    pub(crate) conjugated: bool,
}

/// The product, which is 0 if `factor` is, whatever `value` holds.
#[inline(always)]
pub(crate) fn times<T: Scalar>(factor: T, value: T) -> T {
    if factor == T::ZERO { T::ZERO } else { factor * value }
}

/// The sum of the products of corresponding entries.
///
/// # Safety
/// The operands must be live, of one size and of this scalar type.
pub(super) unsafe fn dot(isa: Isa, scalar: ScalarKind, operands: [Entries; 2]) -> C64 {
    // SAFETY: the operands are live and of one size, and `T` is their scalar type.
    with_scalar!(scalar, T => unsafe { Walk::<T, 2>::new(operands).dot(isa) }.widen())
}

/// Corresponding entries of `N` operands, along one line.
#[derive(Clone, Copy)]
struct Run<T, const N: usize> {
    first: [*mut T; N],
    len: usize,
    steps: [isize; N],
    conjugated: [bool; N],
}

impl<T: Scalar, const N: usize> Run<T, N> {
    #[inline(always)]
    fn at(&self, operand: usize, i: usize) -> *mut T {
        self.first[operand].wrapping_offset(i as isize * self.steps[operand])
    }

    /// # Safety
    /// `i` must be below `len`, and the operand still borrowed.
    #[inline(always)]
    unsafe fn get(&self, operand: usize, i: usize) -> T {
        // SAFETY: `i` is below `len`, so this is an entry of an operand that is still borrowed.
        let value = unsafe { *self.at(operand, i) };
        if self.conjugated[operand] { value.conjugate() } else { value }
    }

    /// It takes `new` by value, so that the optimiser knows that no store changes what that holds.
    ///
    /// # Safety
    /// The operands must be live, and nothing else using the first.
    #[inline(always)]
    unsafe fn update(self, new: impl Fn([T; N]) -> T) {
        for i in 0..self.len {
            // SAFETY: the index is within the run, whose operands are live, and nothing else is using the first.
            unsafe { *self.at(0, i) = new(std::array::from_fn(|operand| self.get(operand, i))) };
        }
    }
}

/// All entries, as lines along the axis on which operand 0 moves least.
pub(crate) struct Walk<T, const N: usize> {
    line: Run<T, N>,
    lines: usize,
    line_steps: [isize; N],
}

// SAFETY: threads that share one take different blocks, and write only operand 0.
unsafe impl<T: Scalar, const N: usize> Sync for Walk<T, N> {}

impl<T: Scalar, const N: usize> Walk<T, N> {
    #[inline(always)]
    pub(crate) fn new(operands: [Entries; N]) -> Self {
        let [rows, cols] = operands[0].axes;
        let by_rows = rows.len == 1 || (cols.len > 1 && cols.stride.abs() < rows.stride.abs());
        let sides = operands.map(|x| (x.axes[usize::from(by_rows)], x.axes[usize::from(!by_rows)]));
        let first = operands.map(|x| x.first.cast());
        let (mut len, mut lines) = (sides[0].0.len, sides[0].1.len);
        if sides.iter().all(|&(along, between)| len > 1 && between.merge(along).is_some()) {
            (len, lines) = (len * lines, 1);
        }
        let line = Run {
            first,
            len,
            steps: sides.map(|side| side.0.stride),
            conjugated: operands.map(|x| x.conjugated),
        };
        Self { line, lines, line_steps: sides.map(|side| side.1.stride) }
    }

    #[inline(always)]
    pub(crate) fn blocks(&self) -> usize {
        self.lines * self.line.len.div_ceil(BLOCK)
    }

    /// Replaces each entry of operand 0.
    ///
    /// # Safety
    /// The operands must be live, and nothing else using the first.
    #[inline]
    pub(crate) unsafe fn update(&self, cpu: &Cpu, new: impl Fn([T; N]) -> T + Sync + Copy) {
        cpu.share_out(self.blocks(), BLOCK.min(self.line.len).max(1), |blocks| {
            for block in blocks {
                let run = self.block(block);
                // SAFETY: the block is part of the live operands, and no other thread has its entries of the first.
                unsafe {
                    if run.steps == [1; N] {
                        cpu.isa.vectorise(
                            #[inline(always)]
                            || Run { steps: [1; N], ..run }.update(new),
                        )
                    } else {
                        run.update(new)
                    }
                }
            }
        });
    }

    #[inline(always)]
    fn block(&self, block: usize) -> Run<T, N> {
        let per_line = self.line.len.div_ceil(BLOCK);
        let (line, start) = match (per_line, self.lines) {
            (1, _) => (block, 0),
            (_, 1) => (0, block * BLOCK),
            _ => (block / per_line, block % per_line * BLOCK),
        };
        let first = std::array::from_fn(|x| {
            self.line.at(x, start).wrapping_offset(line as isize * self.line_steps[x])
        });
        Run { first, len: BLOCK.min(self.line.len - start), ..self.line }
    }
}

impl<T: Scalar> Walk<T, 2> {
    /// The same walk over other items.
    #[inline(always)]
    pub(super) fn moved(&self, first: [*mut u8; 2]) -> Self {
        Self { line: Run { first: first.map(|x| x.cast()), ..self.line }, ..*self }
    }

    /// # Safety
    /// The operands must be live.
    #[inline(always)]
    pub(super) unsafe fn dot(&self, isa: Isa) -> T {
        // SAFETY: the operands are live, and only their own blocks are summed.
        let mut block = |block| unsafe { self.dot_of_block(isa, block) };
        match self.blocks() {
            1 => block(0),
            blocks => tree(0..blocks, &Sum, &mut block),
        }
    }

    /// The same bits, from all threads if it is long enough.
    ///
    /// # Safety
    /// The operands must be live.
    pub(super) unsafe fn shared_dot(&self, cpu: &Cpu) -> T {
        const PARTS: usize = 256;
        let (blocks, sums) = (self.blocks(), [const { OnceLock::new() }; PARTS]);
        let size = blocks.div_ceil(PARTS).next_power_of_two();
        cpu.share_out(blocks.div_ceil(size), size * BLOCK, |parts| {
            // SAFETY: the operands are live and only read, and each part takes only their own blocks.
            let mut block = |block| unsafe { self.dot_of_block(cpu.isa, block) };
            parts.for_each(|part| {
                _ = sums[part].set(tree(
                    part * size..blocks.min((part + 1) * size),
                    &Sum,
                    &mut block,
                ))
            });
        });
        tree(0..blocks.div_ceil(size), &Sum, &mut |part| *sums[part].get().expect("every part ran"))
    }

    /// Whether it is one contiguous block.
    #[inline]
    pub(super) fn is_one_run(&self) -> bool {
        self.blocks() == 1 && self.line.steps == [1; 2]
    }

    /// The products of `count` items that are these steps apart, with the results' step last.
    ///
    /// # Safety
    /// It must be [one run](Self::is_one_run), those items live, and the results this thread's own.
    #[inline]
    pub(super) unsafe fn dots(&self, isa: Isa, results: *mut T, count: usize, steps: [isize; 3]) {
        // SAFETY: the line is the whole of each live item, with steps of 1, and the results are this thread's own.
        unsafe { self.line.dots(isa, results, count, steps) }
    }

    /// # Safety
    /// The operands must be live, and the block one of theirs.
    #[inline(always)]
    pub(crate) unsafe fn dot_of_block(&self, isa: Isa, block: usize) -> T {
        let (run, mut sum) = (self.block(block), T::ZERO);
        // SAFETY: the run is a block of the live operands, and the one result is a local.
        unsafe {
            match run.steps {
                [1, 1] => run.dots(isa, &raw mut sum, 1, [0; 3]),
                _ => sum = run.strided_dot(),
            }
        }
        sum
    }
}

impl<T: Scalar> Run<T, 2> {
    /// # Safety
    /// As for [`Walk::dots`], and its own steps must be 1.
    #[inline(never)]
    unsafe fn dots(&self, isa: Isa, results: *mut T, count: usize, steps: [isize; 3]) {
        let geometry = Geometry { depth: self.len, conjugated: self.conjugated, ..Geometry::EMPTY };
        let first = [self.first[0], self.first[1], results].map(<*mut T>::cast);
        let one = Sweep::new(Operands { first, alpha: C64::ONE, beta: C64::ZERO }, 1);
        let mut sweep = Sweep { count, steps: kernel::times(steps, size_of::<T>()), ..one };
        // SAFETY: the items are live and contiguous, the results are this thread's own, and an `Isa` in use is supported.
        unsafe { (kernel::kernels(isa, T::KIND).inner)(&geometry, &mut sweep) }
    }

    /// # Safety
    /// The operands must be live.
    #[inline(never)]
    unsafe fn strided_dot(&self) -> T {
        let mut sums = [T::ZERO; STRIDED_SUMS];
        for start in (0..self.len).step_by(STRIDED_SUMS) {
            for (sum, i) in sums.iter_mut().zip(start..self.len) {
                // SAFETY: the index is within the run, whose operands are live.
                *sum = *sum + unsafe { self.get(0, i) * self.get(1, i) };
            }
        }
        tree(0..STRIDED_SUMS, &Sum, &mut |i| sums[i])
    }
}
