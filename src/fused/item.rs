//! A symbolic item: its views and its contractions.

use std::fmt;
use std::ops::RangeBounds;

use super::recording::packed;
use super::{Bundle, Chain};
use crate::Scalar;
use crate::error::{ErrorKind, Result, ensure, error};
use crate::ir::{Access, Op};
use crate::view::{Axis, Dynamic, Layout};

/// An `Item` stands for a value that a [`Chain`] will compute for each item of a batch. Using it records steps, and computes
/// nothing.
///
/// No step returns a `Result`: a wrong shape or axis is [kept until `compile`](crate::Chain#errors).
///
/// ```
/// # use teamblas::*;
/// /// The mass operator of a quadrilateral, by sum factorisation.
/// fn mass<'c>(u: Item<'c, f64>, basis: Item<'c, f64>, weights: Item<'c, f64>) -> Item<'c, f64> {
///     let at_points = u.contract(0, basis).contract(1, basis);
///     (at_points * weights).contract(1, basis.t()).contract(0, basis.t())
/// }
///
/// // Each cell has 2 x 2 nodes and one point, whose weight is its area.
/// let (chain, mut u) = (Chain::new(), [1.0; 8]);
/// chain.update("u", [2, 2], |u| mass(u, chain.constant(&[0.5, 0.5], [1, 2]), chain.input("areas", [1, 1])));
/// let areas = View::new(&[4.0, 8.0], (2, [1, 1]))?;
/// chain.compile(&Cpu::new())?.run([ViewMut::new(&mut u, (2, [2, 2]))?.into(), areas.into()])?;
/// assert_eq!(u, [1.0, 1.0, 1.0, 1.0, 2.0, 2.0, 2.0, 2.0]);
/// # Ok::<(), Error>(())
/// ```
///
/// # Broadcasting
/// `+`, `-`, `*` and `/` work entry by entry, on two items or on an item and a number. Shapes broadcast: they are lined up
/// at their last axes, and a missing axis or an extent of 1 is repeated.
///
/// # Stacks of matrices
/// To `t`, `matmul`, `dot`, `norm` and the solvers, an item of more than two axes is a stack of matrices. They work on its
/// last two axes, and the others broadcast. An item of two axes is always one matrix, so a stack of vectors needs
/// [`map`](Self::map) or a last axis of 1. On a stack, pivots and tau have one axis of their own.
///
/// # Solvers
/// A solver's step takes the shapes of its batch function, but changes no operand: it returns its results as new items.
/// Pivots, ranks and real results are numbers of the chain's type. `compile` fails with [`Shape`](crate::ErrorKind::Shape)
/// if the operands do not fit.
///
/// An item fails for the same [`Cause`](crate::Cause) as in the batch function, and
/// [`FusedKernel::run`](crate::FusedKernel::run) reports it. If several matrices of one item fail, it reports one of them.
///
/// `ldl`, the banded and tridiagonal solvers, `pivoted_qr`, `least_norm` and the condition numbers cannot be unrolled, so
/// they cannot be steps within [`Chain::iterate`] or [`root`](crate::root()).
///
/// ```
/// # use teamblas::*;
/// let (chain, mut b) = (Chain::<f64>::new(), [2.0, 2.0, 1.0, 1.0]);
/// let (factors, pivots) = chain.input("a", [2, 2]).lu();
/// chain.update("b", [2], |b| factors.lu_solve(Transpose::No, pivots, b));
///
/// let a = View::new(&[2.0, 0.0, 0.0, 4.0, 1.0, 2.0, 2.0, 4.0], (2, [2, 2]))?;
/// let status = chain.compile(&Cpu::new())?.run_with_status([a.into(), ViewMut::new(&mut b, (2, [2]))?.into()])?;
/// let failure = status.failures()?[0];
/// assert_eq!(b[..2], [1.0, 0.5]);
/// assert_eq!((failure.item(), failure.cause()), (1, Cause::Singular));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Item<'c, T: Scalar> {
    pub(super) chain: &'c Chain<T>,
    /// The step whose value this is a view of. No stride is negative.
    pub(super) step: usize,
    pub(super) offset: usize,
    pub(super) layout: Layout<Dynamic>,
    /// Its strides along the axes of the points that it was recorded for.
    pub(super) points: [usize; 6],
    /// The number of the closure that it must not outlive, or 0.
    pub(super) region: usize,
}

impl<'c, T: Scalar> Item<'c, T> {
    /// Returns the chain that this item belongs to. A function of items can declare its constants with that.
    pub fn chain(&self) -> &'c Chain<T> {
        self.chain
    }

    /// Returns the extent of each axis. After a fault in the chain, every new item has the shape `[]`.
    ///
    /// ```
    /// let chain = teamblas::Chain::<f64>::new();
    /// let u = chain.input("u", [2, 3, 4]);
    /// assert_eq!(u.permute([2, 0, 1]).shape(), [4, 2, 3]);
    /// assert_eq!(u.t().slice(1, 1..).shape(), [2, 3, 3]);
    /// assert_eq!(u.index(0, 1).reshape([6, 2]).sum(0).shape(), [2]);
    /// ```
    pub fn shape(&self) -> Vec<usize> {
        self.layout.iter().map(|axis| axis.len).collect()
    }

    /// Transposes the last two axes. A vector becomes a matrix of one row. [`shape`](Self::shape) has an example.
    pub fn t(self) -> Self {
        Self { layout: self.layout.transpose(), ..self }
    }

    /// Reorders the axes: axis `i` of the result is axis `order[i]` of this item.
    ///
    /// `compile` fails with [`Rank`](crate::ErrorKind::Rank) unless `order` names each axis once. [`shape`](Self::shape) has
    /// an example.
    #[track_caller]
    pub fn permute(self, order: impl AsRef<[usize]>) -> Self {
        self.chain.attempt("permute", || {
            Ok(Self { layout: self.layout.permute(order.as_ref())?, ..self })
        })
    }

    /// Gives the same entries, in the same row-major order, another shape.
    ///
    /// `compile` fails with [`Shape`](crate::ErrorKind::Shape) if the number of entries differs. [`shape`](Self::shape) has
    /// an example.
    #[track_caller]
    pub fn reshape(self, shape: impl AsRef<[usize]>) -> Self {
        self.chain.attempt("reshape", || self.reshaped(shape.as_ref()))
    }

    /// Keeps `range` of one axis.
    ///
    /// `compile` fails with [`OutOfBounds`](crate::ErrorKind::OutOfBounds) if the range runs past the extent, and with
    /// [`Shape`](crate::ErrorKind::Shape) if it is empty. [`shape`](Self::shape) has an example.
    #[track_caller]
    pub fn slice(self, axis: usize, range: impl RangeBounds<usize>) -> Self {
        self.chain.attempt("slice", || self.sliced(axis, range))
    }

    /// Keeps entry `index` of one axis, and drops that axis.
    ///
    /// `compile` fails with [`OutOfBounds`](crate::ErrorKind::OutOfBounds) if the axis has no such entry.
    /// [`shape`](Self::shape) has an example.
    #[track_caller]
    pub fn index(self, axis: usize, index: usize) -> Self {
        self.chain.attempt("index", || {
            self.sliced(axis, index..=index)?.reshaped(&without(self.shape(), axis))
        })
    }

    /// Multiplies this m x k matrix by the k x n matrix `right`. A vector counts as a column and a number as 1 x 1, and the
    /// result is a vector if `right` is one of those. [`Chain`] has an example.
    ///
    /// If the two values of k differ, `compile` fails with [`Shape`](crate::ErrorKind::Shape), or with
    /// [`Rank`](crate::ErrorKind::Rank) when a [stack of matrices](Item#stacks-of-matrices) meets an operand of another
    /// rank.
    #[track_caller]
    pub fn matmul(self, right: Self) -> Self {
        self.chain.attempt("matmul", || {
            let [own, found] = [self.shape(), right.shape()];
            let (depth, inner) = (self.sides()[1], right.sides()[0]);
            if depth != inner {
                let fault = format!("expected {depth} rows to follow shape {own:?}, found shape {found:?}");
                return Err(match own.len() != found.len() && own.len().max(found.len()) > 2 {
                    true => error!(Rank, "{fault}; an item of rank 0, 1 or 2 is one matrix, and any other is a stack of them"),
                    false => error!(Shape, "{fault}"),
                });
            }
            Self::on_matrices([self, right], [2, 2], |[left, right]| left.product(right))
        })
    }

    fn product(self, right: Self) -> Result<Self> {
        let ([rows, depth], [inner, cols]) = (self.as_matrix()?, right.as_matrix()?);
        let [row, along, down, col] = [rows, depth, inner, cols].map(|axis| axis.stride as usize);
        let (mut shape, mut a, mut b) =
            (vec![rows.len, cols.len], vec![row, 0, along], vec![0, col, down]);
        if right.shape().len() < 2 {
            [shape, a, b] = [shape, a, b].map(|list| without(list, 1));
        }
        let operands = [self.access(self.chain, a)?, right.access(self.chain, b)?];
        self.chain.contraction(&shape, depth.len, operands)
    }

    /// Applies `one` to each matrix of operands that may be stacks. If any is, each has so many `axes` of its own.
    pub(super) fn on_matrices<const N: usize, B: Bundle<'c, T>>(
        operands: [Self; N],
        axes: [usize; N],
        one: impl FnOnce([Self; N]) -> Result<B>,
    ) -> Result<B> {
        let ranks = operands.map(|item| item.shape().len());
        match ranks.iter().any(|&rank| rank > 2) {
            true => {
                operands[0].chain.over_points(operands, |k| ranks[k].saturating_sub(axes[k]), one)
            }
            false => one(operands),
        }
    }

    /// The rows and the columns of its matrices. A vector is a column.
    pub(crate) fn sides(&self) -> [usize; 2] {
        let shape = self.shape();
        [0, 1].map(|axis| shape.get(shape.len().saturating_sub(2) + axis).copied().unwrap_or(1))
    }

    /// Multiplies every line along `axis` by `matrix`, which has a column for each entry of that axis. The axis then has an
    /// entry for each row. This is one step of sum factorisation, as in the example of [`Item`].
    ///
    /// `compile` fails with [`Shape`](crate::ErrorKind::Shape) if `matrix` has another number of columns, and with
    /// [`Rank`](crate::ErrorKind::Rank) if it has more than two axes.
    #[track_caller]
    pub fn contract(self, axis: usize, matrix: Self) -> Self {
        self.chain.attempt("contract", || self.contracted(axis, matrix))
    }

    /// Marks a [constant](Chain::constant) matrix as mirror-symmetric, which about halves the multiplications of each
    /// `contract` and `matmul` with it or with its transpose.
    ///
    /// Reversing both the rows and the columns of such a matrix leaves it the same, or changes its sign. The values
    /// and the derivatives of a basis are like that if its nodes and its points lie symmetrically in their interval.
    /// A product then works on the sums and the differences of mirrored entries. So it rounds otherwise, a large
    /// entry can swamp its small mirror image, and an infinite one can give a NaN. Products along different axes
    /// that follow each other may also change places. Only matrices with sides from 3 to 16 are applied in this way.
    ///
    /// `compile` fails with [`Argument`](crate::ErrorKind::Argument) if the matrix is no constant, or if an entry differs
    /// from its mirror image by more than 256 epsilons of the largest entry.
    ///
    /// ```
    /// # use teamblas::*;
    /// // The slopes of a parabola at -1, 0 and 1, from its values there.
    /// let slopes = [-1.5, 2.0, -0.5, -0.5, 0.0, 0.5, 0.5, -2.0, 1.5];
    /// let (chain, mut x) = (Chain::new(), [1.0, 0.0, 1.0, 0.0, 1.0, 2.0]);
    /// let derivative = chain.constant(&slopes, [3, 3]).mirror_symmetric();
    /// chain.update("x", [3], |x| derivative.matmul(x));
    /// chain.compile(&Cpu::new())?.run([ViewMut::new(&mut x, (2, [3]))?.into()])?;
    /// assert_eq!(x, [-2.0, 0.0, 2.0, 1.0, 1.0, 1.0]);
    /// # Ok::<(), Error>(())
    /// ```
    #[track_caller]
    pub fn mirror_symmetric(self) -> Self {
        self.chain.attempt("mirror_symmetric", || {
            let axes = self.as_matrix()?;
            let access = self.access(self.chain, axes.map(|axis| axis.stride as usize).into())?;
            self.chain.mirrored(&self.shape(), access, axes.map(|axis| axis.len))
        })
    }

    /// Sums the entries along one axis, and drops that axis. To sum across the items of a batch, use [`Chain::reduce`].
    /// [`shape`](Self::shape) has an example.
    #[track_caller]
    pub fn sum(self, axis: usize) -> Self {
        self.chain.attempt("sum", || {
            let (len, one) =
                (self.layout.axis("sum", axis)?.len, self.chain.constant(&[T::ONE], [1, 1]));
            let ones = Self { layout: one.layout.stretch(1, len)?, ..one };
            self.contracted(axis, ones)?.reshaped(&without(self.shape(), axis))
        })
    }

    fn contracted(self, axis: usize, matrix: Self) -> Result<Self> {
        let (line, [rows, cols]) = (self.layout.axis("contract", axis)?, matrix.as_matrix()?);
        let mut shape = self.shape();
        ensure!(
            cols.len == line.len,
            Shape,
            "expected a matrix of {} columns for axis {axis} of shape {shape:?}, found shape {:?}",
            line.len,
            matrix.shape()
        );
        let (mut own, mut theirs) = (self.strides(), vec![0; shape.len()]);
        (shape[axis], own[axis], theirs[axis]) = (rows.len, 0, rows.stride as usize);
        own.push(line.stride as usize);
        theirs.push(cols.stride as usize);
        let operands = [self.access(self.chain, own)?, matrix.access(self.chain, theirs)?];
        self.chain.contraction(&shape, line.len, operands)
    }

    fn reshaped(self, shape: &[usize]) -> Result<Self> {
        packed(shape)?;
        match self.layout.reshape(shape) {
            Err(error) if error.kind() == ErrorKind::Strides => {
                self.chain.pointwise(Op::Copy, &[self])?.reshaped(shape)
            }
            layout => Ok(Self { layout: layout?, ..self }),
        }
    }

    pub(super) fn sliced(self, axis: usize, range: impl RangeBounds<usize>) -> Result<Self> {
        let (offset, layout) = self.layout.slice(axis, range)?;
        let sliced = Self { offset: self.offset + offset as usize, layout, ..self };
        packed(&sliced.shape()).map(|_| sliced)
    }

    fn as_matrix(&self) -> Result<[Axis; 2]> {
        let axes = self.layout.item_axes();
        ensure!(
            axes.len() <= 2,
            Rank,
            "expected rank 0, 1 or 2, found shape {:?}; use `map` for a matrix at each point",
            self.shape()
        );
        Ok([0, 1].map(|i| axes.get(i).copied().unwrap_or(Axis::UNIT)))
    }

    pub(super) fn strides(&self) -> Vec<usize> {
        self.layout.iter().map(|axis| axis.stride as usize).collect()
    }

    /// Those with which a pointwise step of this rank reads it.
    pub(super) fn strides_in(&self, rank: usize) -> Vec<usize> {
        let own =
            self.layout.iter().map(|axis| if axis.len > 1 { axis.stride as usize } else { 0 });
        std::iter::repeat_n(0, rank - self.shape().len()).chain(own).collect()
    }

    /// Other entries of the same value.
    pub(super) fn viewed(self, shape: &[usize], strides: Vec<usize>) -> Result<Self> {
        packed(shape)?;
        self.chain.item(shape, &self.access(self.chain, strides)?)
    }

    /// A read of this item by a step of `chain` that has its shape.
    pub(super) fn read(&self, chain: &Chain<T>) -> Result<Access> {
        self.access(chain, self.strides())
    }

    /// The same by any step, which has these strides after those of its points.
    pub(super) fn access(&self, chain: &Chain<T>, strides: Vec<usize>) -> Result<Access> {
        ensure!(std::ptr::eq(self.chain, chain), Argument, "expected an item of the same chain");
        let is_alive = self.region == 0 || chain.regions.borrow().contains(&self.region);
        ensure!(
            is_alive,
            Argument,
            "found an item of a closure that has ended; return it from the closure"
        );
        let points = &self.points[..chain.edit(|recorder| recorder.scope.points.len())?];
        Ok(Access { step: self.step, offset: self.offset, strides: [points, &strides].concat() })
    }
}

impl<T: Scalar> fmt::Debug for Item<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Item").field(&self.shape()).finish()
    }
}

fn without(mut list: Vec<usize>, position: usize) -> Vec<usize> {
    list.remove(position);
    list
}
