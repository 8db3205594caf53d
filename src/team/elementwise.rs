//! A team's operations that pair the entries of equal shapes.

use super::Team;
use crate::backend::Isa;
use crate::error::{Result, ensure};
use crate::ops::{Operand, Role};
use crate::reducer::{Sum, tree};
use crate::view::{Layout, Rank};
use crate::{MatrixRank, Scalar, View, ViewMut};

/// The entries that are taken at a time: a whole number of vectors, and a leaf of `dot`'s tree.
const BLOCK: usize = 256;
/// The running sums within a block of `dot`.
const LANES: usize = 16;

impl Team {
    /// The sum of the products of corresponding entries. Pass `x.conj()` for a Hermitian product.
    /// [`Team::serial`] has an example.
    pub fn dot<T: Scalar>(
        &self,
        x: View<'_, T, impl MatrixRank>,
        y: View<'_, T, impl MatrixRank>,
    ) -> Result<T> {
        let walk = Walk::new("dot", [Entries::read("x", &x), Entries::read("y", &y)])?;
        let isa = self.cpu.isa();
        let block = |block: usize| {
            walk.in_block(
                isa,
                block,
                #[inline(always)]
                |run| {
                    let (mut sums, whole) = ([T::ZERO; LANES], run.len / LANES * LANES);
                    // SAFETY: the indices are within the run, of views that are borrowed.
                    let product = |i| unsafe { run.get(0, i) * run.get(1, i) };
                    for start in (0..whole).step_by(LANES) {
                        sums.iter_mut()
                            .enumerate()
                            .for_each(|(lane, sum)| *sum = *sum + product(start + lane));
                    }
                    sums.iter_mut()
                        .zip(whole..run.len)
                        .for_each(|(sum, i)| *sum = *sum + product(i));
                    for half in [8, 4, 2, 1] {
                        (0..half).for_each(|lane| sums[lane] = sums[lane] + sums[lane + half]);
                    }
                    sums[0]
                },
            )
        };
        Ok(match self.cpu.threads_for(walk.blocks(), BLOCK) {
            1 => tree(0..walk.blocks(), &Sum, &mut &block),
            _ => self.parallel_reduce(0..walk.blocks(), Sum, block),
        })
    }

    /// `y = alpha * x + y`. With `alpha = 0`, x is not read.
    ///
    /// ```
    /// # use teamblas::{Cpu, Team, View, ViewMut};
    /// let (team, x, mut data) = (Team::serial(&Cpu::new()), View::new(&[1.0, 2.0], [2])?, [0.0; 2]);
    /// let mut y = ViewMut::new(&mut data, [2])?;
    /// team.copy(x, y.view_mut())?;
    /// team.scale(3.0, y.view_mut())?;
    /// team.axpy(2.0, x, y.view_mut())?;
    /// assert_eq!(y.view().to_vec()?, [5.0, 10.0]);
    /// team.hadamard(1.0, x, x, -1.0, y)?;
    /// assert_eq!(data, [-4.0, -6.0]);
    /// # Ok::<(), teamblas::Error>(())
    /// ```
    pub fn axpy<T: Scalar>(
        &self,
        alpha: T,
        x: View<'_, T, impl MatrixRank>,
        y: ViewMut<'_, T, impl MatrixRank>,
    ) -> Result<()> {
        let walk = Walk::new("axpy", [Entries::write("y", &y), Entries::read("x", &x)])?;
        if alpha != T::ZERO {
            self.update(&walk, |[y, x]| alpha * x + y);
        }
        Ok(())
    }

    /// `x = alpha * x`. With `alpha = 0`, x becomes zero whatever it held.
    pub fn scale<T: Scalar>(&self, alpha: T, x: ViewMut<'_, T, impl MatrixRank>) -> Result<()> {
        let walk = Walk::new("scale", [Entries::write("x", &x)])?;
        self.update(&walk, |[x]| times(alpha, x));
        Ok(())
    }

    /// `y = x`. Transpose or conjugate through the view.
    pub fn copy<T: Scalar>(
        &self,
        x: View<'_, T, impl MatrixRank>,
        y: ViewMut<'_, T, impl MatrixRank>,
    ) -> Result<()> {
        let walk = Walk::new("copy", [Entries::write("y", &y), Entries::read("x", &x)])?;
        self.update(&walk, |[_, x]| x);
        Ok(())
    }

    /// The elementwise product: `c = alpha * a * b + beta * c` for each entry. A term whose factor
    /// is 0 is left out, whatever its entries hold.
    pub fn hadamard<T: Scalar>(
        &self,
        alpha: T,
        a: View<'_, T, impl MatrixRank>,
        b: View<'_, T, impl MatrixRank>,
        beta: T,
        c: ViewMut<'_, T, impl MatrixRank>,
    ) -> Result<()> {
        let walk = Walk::new(
            "hadamard",
            [Entries::write("C", &c), Entries::read("A", &a), Entries::read("B", &b)],
        )?;
        self.update(&walk, |[c, a, b]| times(alpha, a * b) + times(beta, c));
        Ok(())
    }

    /// Replaces each entry of operand 0, which must come from a `ViewMut`.
    #[inline]
    fn update<T: Scalar, const N: usize>(
        &self,
        walk: &Walk<T, N>,
        new: impl Fn([T; N]) -> T + Sync,
    ) {
        let isa = self.cpu.isa();
        self.cpu.share_out(walk.blocks(), BLOCK, |blocks| {
            for block in blocks {
                walk.in_block(
                    isa,
                    block,
                    #[inline(always)]
                    |run| {
                        for i in 0..run.len {
                            // SAFETY: the index is within the run, and no other thread has this block.
                            unsafe {
                                *run.at(0, i) =
                                    new(std::array::from_fn(|operand| run.get(operand, i)))
                            };
                        }
                    },
                );
            }
        });
    }
}

#[inline(always)]
fn times<T: Scalar>(factor: T, value: T) -> T {
    if factor == T::ZERO { T::ZERO } else { factor * value }
}

/// One operand, not yet checked.
struct Entries<T>(&'static str, *mut T, Result<Operand>);

impl<T: Scalar> Entries<T> {
    #[inline(always)]
    fn new(
        name: &'static str,
        first: *mut T,
        layout: &Layout<impl Rank>,
        conjugated: bool,
    ) -> Self {
        Self(
            name,
            first,
            Operand::new(Role { operation: "team", operand: name }, layout, conjugated),
        )
    }

    #[inline(always)]
    fn read(name: &'static str, view: &View<T, impl Rank>) -> Self {
        Self::new(name, view.first.cast_mut(), &view.layout, view.conjugated)
    }

    #[inline(always)]
    fn write(name: &'static str, view: &ViewMut<T, impl Rank>) -> Self {
        Self::new(name, view.first, &view.layout, false)
    }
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
        // SAFETY: passed on from the caller.
        let value = unsafe { *self.at(operand, i) };
        if self.conjugated[operand] { value.conjugate() } else { value }
    }
}

/// All entries, as lines along the axis on which operand 0 moves least.
struct Walk<T, const N: usize> {
    line: Run<T, N>,
    lines: usize,
    line_steps: [isize; N],
}

// SAFETY: threads that share one take different blocks, and write only operand 0.
unsafe impl<T: Scalar, const N: usize> Sync for Walk<T, N> {}

impl<T: Scalar, const N: usize> Walk<T, N> {
    #[inline(always)]
    fn new(operation: &'static str, entries: [Entries<T>; N]) -> Result<Self> {
        let first = std::array::from_fn(|i| entries[i].1);
        let model = entries[0].2.clone()?;
        let mut operands = [model; N];
        for (checked, Entries(operand, _, found)) in operands.iter_mut().zip(entries) {
            let role = Role { operation, operand };
            *checked = found?;
            ensure!(
                checked.batch_rank == 0,
                BatchCount,
                "{role}: expected one item, found {checked}"
            );
            checked.check_size(role, model.rows.len, model.cols.len, "that of the others")?;
        }
        let by_rows = model.rows.len == 1
            || (model.cols.len > 1 && model.cols.stride.abs() < model.rows.stride.abs());
        let sides = operands.map(|x| if by_rows { (x.cols, x.rows) } else { (x.rows, x.cols) });
        let (mut len, mut lines) = (sides[0].0.len, sides[0].1.len);
        if sides
            .iter()
            .all(|(along, between)| between.stride == along.stride.wrapping_mul(len as isize))
        {
            (len, lines) = (len * lines, 1);
        }
        let line = Run {
            first,
            len,
            steps: sides.map(|side| side.0.stride),
            conjugated: operands.map(|x| x.conjugated),
        };
        Ok(Self { line, lines, line_steps: sides.map(|side| side.1.stride) })
    }

    #[inline(always)]
    fn blocks(&self) -> usize {
        self.lines * self.line.len.div_ceil(BLOCK)
    }

    /// Calls `work`, compiled for `isa` and apart for contiguous runs, on one block.
    #[inline(always)]
    fn in_block<R>(&self, isa: Isa, block: usize, work: impl Fn(Run<T, N>) -> R) -> R {
        let per_line = self.line.len.div_ceil(BLOCK);
        let (line, start) =
            if per_line == 1 { (block, 0) } else { (block / per_line, block % per_line * BLOCK) };
        let first = std::array::from_fn(|x| {
            self.line.at(x, start).wrapping_offset(line as isize * self.line_steps[x])
        });
        let run = Run { first, len: BLOCK.min(self.line.len - start), ..self.line };
        if run.steps == [1; N] {
            isa.vectorise(
                #[inline(always)]
                || work(Run { steps: [1; N], ..run }),
            )
        } else {
            work(run)
        }
    }
}
