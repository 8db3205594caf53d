//! A symbolic item: its views and its contractions.

use std::fmt;
use std::ops::RangeBounds;

use super::Chain;
use super::chain::packed;
use crate::Scalar;
use crate::error::{ErrorKind, Result, ensure};
use crate::ir::{Access, Op};
use crate::view::{Axis, Dynamic, Layout};

/// The ways out for a stack of matrices.
pub(super) const ONE_MATRIX: &str =
    "take one matrix with `index`, or make the leading axis a batch axis";

/// A value of one item of a [`Chain`]. Using it records steps, and computes nothing.
///
/// `+`, `-`, `*` and `/` work entry by entry, on two items or on an item and a number. Shapes
/// broadcast: they are lined up at their last axes, and a missing axis or an extent of 1 is repeated.
///
/// ```
/// use teamblas::{Chain, Item};
///
/// /// The mass operator of a quadrilateral, by sum factorisation.
/// fn mass<'c>(u: Item<'c, f64>, basis: Item<'c, f64>, weights: Item<'c, f64>) -> Item<'c, f64> {
///     let at_points = u.contract(0, basis).contract(1, basis);
///     (at_points * weights).contract(1, basis.t()).contract(0, basis.t())
/// }
///
/// let chain = Chain::new();
/// let v = mass(chain.input("u", [3, 3]), chain.shared("basis", [4, 3]), chain.input("w", [4, 4]));
/// assert_eq!(v.shape(), [3, 3]);
/// assert_eq!(v.index(0, 1).reshape([3, 1]).sum(0).shape(), [1]);
/// ```
#[derive(Clone, Copy)]
pub struct Item<'c, T: Scalar> {
    pub(super) chain: &'c Chain<T>,
    /// The step whose value this is a view of. No stride is negative.
    pub(super) step: usize,
    pub(super) offset: usize,
    pub(super) layout: Layout<Dynamic>,
}

impl<T: Scalar> Item<'_, T> {
    /// Its extents.
    pub fn shape(&self) -> Vec<usize> {
        self.layout.iter().map(|axis| axis.len).collect()
    }

    /// The transpose, of an item of rank 0, 1 or 2. A vector becomes a matrix of one row.
    #[track_caller]
    pub fn t(self) -> Self {
        self.chain.attempt("t", || {
            self.as_matrix().map(|_| Self { layout: self.layout.transpose(), ..self })
        })
    }

    /// Reorders the axes: axis `i` of the result is axis `order[i]` of this item.
    #[track_caller]
    pub fn permute(self, order: impl AsRef<[usize]>) -> Self {
        self.chain.attempt("permute", || {
            Ok(Self { layout: self.layout.permute(order.as_ref())?, ..self })
        })
    }

    /// The same entries in the same row-major order, under other extents.
    #[track_caller]
    pub fn reshape(self, shape: impl AsRef<[usize]>) -> Self {
        self.chain.attempt("reshape", || self.reshaped(shape.as_ref()))
    }

    /// Keeps `range` of one axis.
    #[track_caller]
    pub fn slice(self, axis: usize, range: impl RangeBounds<usize>) -> Self {
        self.chain.attempt("slice", || self.sliced(axis, range))
    }

    /// Keeps entry `index` of one axis, and drops that axis.
    #[track_caller]
    pub fn index(self, axis: usize, index: usize) -> Self {
        self.chain.attempt("index", || {
            self.sliced(axis, index..=index)?.reshaped(&without(self.shape(), axis))
        })
    }

    /// The matrix product, by the rank rules of [`gemm`](crate::gemm). It is a vector if `right` is
    /// a vector or a scalar.
    #[track_caller]
    pub fn matmul(self, right: Self) -> Self {
        self.chain.attempt("matmul", || {
            let ([rows, depth], [inner, cols]) = (self.as_matrix()?, right.as_matrix()?);
            let (k, found) = (depth.len, right.shape());
            ensure!(
                inner.len == k,
                Shape,
                "expected {k} rows to follow shape {:?}, found shape {found:?}",
                self.shape()
            );
            let [row, along, down, col] =
                [rows, depth, inner, cols].map(|axis| axis.stride as usize);
            let (mut shape, mut a, mut b) =
                (vec![rows.len, cols.len], vec![row, 0, along], vec![0, col, down]);
            if found.len() < 2 {
                [shape, a, b] = [shape, a, b].map(|list| without(list, 1));
            }
            let operands = [self.access(self.chain, a)?, right.access(self.chain, b)?];
            self.chain.contraction(&shape, k, operands)
        })
    }

    /// Multiplies every line along `axis` by `matrix`, which has a column for each entry of that
    /// axis. The axis then has an entry for each row.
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
    /// [`compile`](Chain::compile) fails if the matrix is no constant, or if an entry differs from its mirror image by
    /// more than 256 epsilons of the largest entry.
    ///
    /// ```
    /// use teamblas::{Chain, Cpu, View, ViewMut};
    ///
    /// // The slopes of a parabola at -1, 0 and 1, from its values there.
    /// let slopes = [-1.5, 2.0, -0.5, -0.5, 0.0, 0.5, 0.5, -2.0, 1.5];
    /// let (chain, mut y) = (Chain::new(), [0.0; 3]);
    /// let derivative = chain.constant(&slopes, [3, 3]).mirror_symmetric();
    /// chain.output("y", derivative.matmul(chain.input("x", [3])));
    /// let x = View::new(&[1.0, 0.0, 1.0], (1, [3]))?;
    /// chain.compile(&Cpu::new())?.run([x.into(), ViewMut::new(&mut y, (1, [3]))?.into()])?;
    /// assert_eq!(y, [-2.0, 0.0, 2.0]);
    /// # Ok::<(), teamblas::Error>(())
    /// ```
    #[track_caller]
    pub fn mirror_symmetric(self) -> Self {
        self.chain.attempt("mirror_symmetric", || {
            let axes = self.as_matrix()?;
            let access = self.access(self.chain, axes.map(|axis| axis.stride as usize).into())?;
            self.chain.mirrored(&self.shape(), access, axes.map(|axis| axis.len))
        })
    }

    /// Sums along one axis, and drops it.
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
                self.chain.map(Op::Copy, &[self])?.reshaped(shape)
            }
            layout => Ok(Self { layout: layout?, ..self }),
        }
    }

    fn sliced(self, axis: usize, range: impl RangeBounds<usize>) -> Result<Self> {
        let (offset, layout) = self.layout.slice(axis, range)?;
        let sliced = Self { offset: self.offset + offset as usize, layout, ..self };
        packed(&sliced.shape()).map(|_| sliced)
    }

    fn as_matrix(&self) -> Result<[Axis; 2]> {
        let axes = self.layout.item_axes();
        ensure!(
            axes.len() <= 2,
            Rank,
            "expected rank 0, 1 or 2, found shape {:?}; {ONE_MATRIX}",
            self.shape()
        );
        Ok([0, 1].map(|i| axes.get(i).copied().unwrap_or(Axis::UNIT)))
    }

    pub(super) fn strides(&self) -> Vec<usize> {
        self.layout.iter().map(|axis| axis.stride as usize).collect()
    }

    /// A read of this item by a step of `chain`.
    pub(super) fn access(&self, chain: &Chain<T>, strides: Vec<usize>) -> Result<Access> {
        ensure!(std::ptr::eq(self.chain, chain), Argument, "expected an item of the same chain");
        Ok(Access { step: self.step, offset: self.offset, strides })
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
