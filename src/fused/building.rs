//! Values that are put together from the entries of others.

use super::{Chain, Item};
use crate::error::{Result, ensure, error};
use crate::ir::{Action, Op, Pick};
use crate::{Cause, Ordered, Scalar};

/// These steps build a value from others. They are unrolled along the axis that they build, so that axis should be short.
impl<T: Scalar> Chain<T> {
    /// Lays items along a new axis, which is axis `axis` of the result. So two vectors of length 3 have the shape `[2, 3]`
    /// when stacked on axis 0.
    ///
    /// `compile` fails with [`Shape`](crate::ErrorKind::Shape) if there are no items or their shapes do not
    /// [broadcast](Item#broadcasting), and with [`Rank`](crate::ErrorKind::Rank) if `axis` is greater than their number of
    /// axes.
    ///
    /// ```
    /// # use teamblas::*;
    /// let (chain, mut y) = (Chain::<f64>::new(), [0.0; 12]);
    /// let x = chain.input("x", [2]);
    /// let rows = chain.stack(0, [x, x.step_by(0, -1)]);
    /// chain.output("y", chain.concat(0, [rows, chain.identity(2).slice(0, 1..)]));
    /// let x = View::new(&[1.0, 2.0, 3.0, 4.0], (2, [2]))?;
    /// chain.compile(&Cpu::new())?.run([x.into(), ViewMut::new(&mut y, (2, [3, 2]))?.into()])?;
    /// assert_eq!(y, [1.0, 2.0, 2.0, 1.0, 0.0, 1.0, 3.0, 4.0, 4.0, 3.0, 0.0, 1.0]);
    /// # Ok::<(), Error>(())
    /// ```
    #[track_caller]
    pub fn stack<'c>(&'c self, axis: usize, items: impl AsRef<[Item<'c, T>]>) -> Item<'c, T> {
        self.attempt("stack", || self.stacked(axis, items.as_ref()))
    }

    /// Joins items end to end along an axis. `compile` fails with [`Shape`](crate::ErrorKind::Shape) if there are no items,
    /// or if their other extents differ. [`stack`](Self::stack) has an example.
    #[track_caller]
    pub fn concat<'c>(&'c self, axis: usize, items: impl AsRef<[Item<'c, T>]>) -> Item<'c, T> {
        self.attempt("concat", || {
            let (items, mut slices) = (items.as_ref(), Vec::new());
            for item in items {
                let others = |item: &Item<T>| item.sliced(axis, ..1).map(|slice| slice.shape());
                let (first, found) = (items[0].shape(), item.shape());
                ensure!(
                    others(&items[0])? == others(item)?,
                    Shape,
                    "expected shapes that differ only on axis {axis}, found {first:?} and {found:?}"
                );
                self.check_entries(&[slices.len() + found[axis]])?;
                slices.extend(item.slices(axis)?);
            }
            self.stacked(axis, &slices)
        })
    }

    /// Gives the identity matrix of the shape `[order, order]`. [`stack`](Self::stack) has an example.
    #[track_caller]
    pub fn identity(&self, order: usize) -> Item<'_, T> {
        self.attempt("identity", || {
            let len = super::recording::packed(&[order; 2])?.len();
            Ok(self.constant(
                &Vec::from_iter(
                    (0..len).map(|e| if e % (order + 1) == 0 { T::ONE } else { T::ZERO }),
                ),
                [order; 2],
            ))
        })
    }

    fn stacked<'c>(&'c self, axis: usize, items: &[Item<T>]) -> Result<Item<'c, T>> {
        let mut shapes = Vec::from_iter(items.iter().map(Item::shape));
        shapes.dedup();
        let shape = super::recording::broadcast(&shapes)?;
        let rank = shape.len();
        ensure!(!items.is_empty(), Shape, "expected at least one item");
        ensure!(
            axis <= rank,
            Rank,
            "expected an axis of at most {rank} for items of shape {shape:?}, found {axis}"
        );
        let operands =
            items.iter().map(|item| item.access(self, [item.strides_in(rank), vec![0]].concat()));
        let stack = self.push(
            &[&shape[..], &[items.len()]].concat(),
            Action::Stack,
            operands.collect::<Result<_>>()?,
        )?;
        Ok(stack.permute(Vec::from_iter((0..axis).chain([rank]).chain(axis..rank))))
    }

    /// The matrix that has these entries.
    pub(super) fn tabulate<'c>(
        &'c self,
        [rows, cols]: [usize; 2],
        entry: impl Fn(usize, usize) -> Item<'c, T>,
    ) -> Item<'c, T> {
        self.stack(0, Vec::from_iter((0..rows * cols).map(|e| entry(e / cols, e % cols))))
            .reshape([rows, cols])
    }
}

/// These steps pick or combine the entries of small vectors and tensors.
impl<T: Scalar> Item<'_, T> {
    /// Lengthens one axis, with `before` zeros ahead of its entries and `after` zeros behind them. [`outer`](Self::outer)
    /// has an example.
    #[track_caller]
    pub fn pad(self, axis: usize, before: usize, after: usize) -> Self {
        self.chain.attempt("pad", || {
            let (slices, zero) = (self.slices(axis)?, self.chain.number(0.0));
            self.chain
                .check_entries(&[before.saturating_add(after).saturating_add(slices.len())])?;
            self.chain.stacked(axis, &[vec![zero; before], slices, vec![zero; after]].concat())
        })
    }

    /// Keeps every `step`th entry of one axis. A negative step goes backwards from the last, so -1 reverses the axis. For a
    /// step of 0, `compile` fails with [`Strides`](crate::ErrorKind::Strides). [`Chain::stack`] has an example.
    #[track_caller]
    pub fn step_by(self, axis: usize, step: isize) -> Self {
        self.chain.attempt("step_by", || match self.layout.step_by(axis, step)? {
            (_, layout) if step > 0 && layout.axis("step_by", axis)?.len > 1 => {
                Ok(Self { layout, ..self })
            }
            _ if step > 0 => self.sliced(axis, ..1),
            _ => self.chain.stacked(
                axis,
                &Vec::from_iter(self.slices(axis)?.into_iter().rev().step_by(step.unsigned_abs())),
            ),
        })
    }

    /// Takes the diagonal of the last two axes, which becomes the last axis. `compile` fails with
    /// [`Rank`](crate::ErrorKind::Rank) if there are fewer than two. [`outer`](Self::outer) has an example.
    #[track_caller]
    pub fn diagonal(self) -> Self {
        self.chain.attempt("diagonal", || {
            let (shape, strides) = (self.shape(), self.strides());
            let ([outer @ .., rows, cols], [steps @ .., down, along]) = (&shape[..], &strides[..])
            else {
                return Err(error!(Rank, "expected at least 2 axes, found shape {shape:?}"));
            };
            self.viewed(&[outer, &[*rows.min(cols)]].concat(), [steps, &[down + along]].concat())
        })
    }

    /// Sums the [`diagonal`](Self::diagonal) of the last two axes, and drops both. It fails as that step does.
    /// [`outer`](Self::outer) has an example.
    #[track_caller]
    pub fn trace(self) -> Self {
        self.chain
            .attempt("trace", || Ok(self.diagonal().sum(self.shape().len().saturating_sub(2))))
    }

    /// Forms the outer product along the last axes, so that lengths m and n give an m x n matrix.
    ///
    /// Any other axes broadcast. `compile` fails with [`Shape`](crate::ErrorKind::Shape) if they do not, and with
    /// [`Rank`](crate::ErrorKind::Rank) if an operand has no axes.
    ///
    /// ```
    /// # use teamblas::*;
    /// let (chain, mut y) = (Chain::<f64>::new(), [0.0; 10]);
    /// let [a, b] = [[1.0, 2.0, 3.0], [0.0, 1.0, 0.0]].map(|entries| chain.constant(&entries, [3]));
    /// let (dyad, which) = (a.outer(b), chain.input("which", []));
    /// let numbers = chain.stack(0, [dyad.trace(), dyad.diagonal().max_along(0), a.cross(b).take(0, which)]);
    /// chain.output("y", numbers.pad(0, 1, 1));
    /// let which = View::new(&[0.0, 2.0], (2, []))?;
    /// chain.compile(&Cpu::new())?.run([which.into(), ViewMut::new(&mut y, (2, [5]))?.into()])?;
    /// assert_eq!(y, [0.0, 2.0, 2.0, -3.0, 0.0, 0.0, 2.0, 2.0, 1.0, 0.0]);
    /// # Ok::<(), Error>(())
    /// ```
    #[track_caller]
    pub fn outer(self, other: Self) -> Self {
        self.chain.attempt("outer", || {
            let [mut column, mut row] = [self.shape(), other.shape()];
            ensure!(
                !column.is_empty() && !row.is_empty(),
                Rank,
                "expected vectors, found shapes {column:?} and {row:?}"
            );
            let leading = [&column, &row].map(|shape| shape[..shape.len() - 1].to_vec());
            ensure!(
                super::recording::broadcast(&leading).is_ok(),
                Shape,
                "expected leading axes that broadcast, found shapes {column:?} and {row:?}"
            );
            column.push(1);
            row.insert(row.len() - 1, 1);
            Ok(self.reshape(column) * other.reshape(row))
        })
    }

    /// Forms the cross product along the last axes. `compile` fails with [`Shape`](crate::ErrorKind::Shape) unless those
    /// have three entries and any other axes broadcast. [`outer`](Self::outer) has an example.
    #[track_caller]
    pub fn cross(self, other: Self) -> Self {
        self.chain.attempt("cross", || {
            let shapes = [self.shape(), other.shape()];
            ensure!(
                shapes.iter().all(|shape| shape.last() == Some(&3)),
                Shape,
                "expected last axes of 3, found shapes {shapes:?}"
            );
            let last = super::recording::broadcast(&shapes)?.len() - 1;
            let (a, b) = (self.slices(shapes[0].len() - 1)?, other.slices(shapes[1].len() - 1)?);
            self.chain
                .stacked(last, &[[1, 2], [2, 0], [0, 1]].map(|[i, j]| a[i] * b[j] - a[j] * b[i]))
        })
    }

    /// Looks up the entries of one axis at the places that the entries of `index` name. The axes of `index` replace that
    /// axis.
    ///
    /// An index that is not a whole number within the axis fails its item, with [`Cause::OutOfRange`]. The entry is found by
    /// comparisons and not by its address, so the time grows with the length of the axis. [`outer`](Self::outer) has an
    /// example.
    #[track_caller]
    pub fn take(self, axis: usize, index: Self) -> Self {
        let chain = self.chain;
        chain.attempt("take", || {
            let (slices, shape, own) = (self.slices(axis)?, self.shape(), index.shape());
            let (before, after) = (&shape[..axis], &shape[axis + 1..]);
            let spread = [before, &vec![1; own.len()], after].concat();
            let (mut found, mut is_within) = (chain.number(0.0), chain.number(0.0));
            for (place, slice) in slices.iter().enumerate() {
                let is_named = chain.compare(Op::Equal, &[index, chain.number(place as f64)])?;
                is_within = is_named.select(is_named, is_within);
                found = is_named
                    .reshape([&own[..], &vec![1; after.len()]].concat())
                    .select(slice.reshape(&spread), found);
            }
            let message =
                format!("{}: take: expected a whole number below {}", chain.place(), slices.len());
            is_within.or_fail(Cause::OutOfRange, &message, Some(found))
        })
    }

    /// Each entry of one axis, without that axis.
    pub(super) fn slices(self, axis: usize) -> Result<Vec<Self>> {
        Ok((0..self.layout.axis("index", axis)?.len).map(|index| self.index(axis, index)).collect())
    }

    /// An entry of a matrix.
    pub(super) fn entry(self, i: usize, j: usize) -> Self {
        self.index(0, i).index(0, j)
    }

    pub(super) fn picked(self, axis: usize, op: Op) -> Result<Self> {
        let mut shape = self.shape();
        self.layout.axis("index", axis)?;
        let (whole, value) = (self.chain.at_points(&shape)?, self.read(self.chain)?);
        let picked = self.chain.edit(|recorder| {
            recorder.fold(&whole, value, whole.len() - shape.len() + axis, Pick::By(op))
        })??;
        shape.remove(axis);
        self.chain.item(&shape, &picked)
    }
}

impl<T: Scalar + Ordered> Item<'_, T> {
    /// Finds the least entry along one axis, or NaN if any is NaN, and drops that axis. [`max_along`](Self::max_along) has
    /// an example.
    #[track_caller]
    pub fn min_along(self, axis: usize) -> Self {
        self.chain.attempt("min_along", || self.picked(axis, Op::Min))
    }

    /// Finds the greatest entry along one axis, or NaN if any is NaN, and drops that axis.
    ///
    /// ```
    /// # use teamblas::*;
    /// let (chain, mut ranges) = (Chain::<f64>::new(), [0.0; 2]);
    /// let x = chain.input("x", [3]);
    /// chain.output("range", x.max_along(0) - x.min_along(0));
    /// let x = View::new(&[1.0, 5.0, 2.0, 0.0, -1.0, 1.0], (2, [3]))?;
    /// chain.compile(&Cpu::new())?.run([x.into(), ViewMut::new(&mut ranges, (2, []))?.into()])?;
    /// assert_eq!(ranges, [4.0, 2.0]);
    /// # Ok::<(), Error>(())
    /// ```
    #[track_caller]
    pub fn max_along(self, axis: usize) -> Self {
        self.chain.attempt("max_along", || self.picked(axis, Op::Max))
    }
}
