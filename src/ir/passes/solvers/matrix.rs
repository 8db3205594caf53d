//! A small matrix of formulas, and the failures that a solver notes on its way.

use std::cmp::Ordering;
use std::ops::{Index, IndexMut};

use crate::descriptor::Cause;
use crate::ir::builder::{Builder, Mask, Real};
use crate::ir::number::Number;

#[derive(Clone)]
pub(super) struct Matrix<'b> {
    pub(super) rows: usize,
    pub(super) cols: usize,
    /// Row-major.
    pub(super) entries: Vec<Number<'b>>,
}

impl<'b> Matrix<'b> {
    pub(super) fn from_fn(
        rows: usize,
        cols: usize,
        entry: impl Fn(usize, usize) -> Number<'b>,
    ) -> Self {
        Self { rows, cols, entries: (0..rows * cols).map(|e| entry(e / cols, e % cols)).collect() }
    }

    pub(super) fn indices(&self) -> impl Iterator<Item = (usize, usize)> + use<> {
        let cols = self.cols;
        (0..self.rows * cols).map(move |e| (e / cols, e % cols))
    }

    pub(super) fn map(&self, new: impl Fn(Number<'b>) -> Number<'b>) -> Self {
        Self::from_fn(self.rows, self.cols, |i, j| new(self[(i, j)]))
    }

    pub(super) fn t(&self) -> Self {
        Self::from_fn(self.cols, self.rows, |i, j| self[(j, i)])
    }

    /// The Hermitian matrix that has its lower triangle.
    pub(super) fn mirrored(&self) -> Self {
        Self::from_fn(self.rows, self.cols, |i, j| match i.cmp(&j) {
            Ordering::Less => self[(j, i)].conj(),
            Ordering::Equal => self[(i, i)].re.into(),
            Ordering::Greater => self[(i, j)],
        })
    }

    pub(super) fn times(&self, other: &Self) -> Self {
        Self::from_fn(self.rows, other.cols, |i, j| {
            (1..self.cols)
                .fold(self[(i, 0)] * other[(0, j)], |sum, k| sum.plus(self[(i, k)], other[(k, j)]))
        })
    }

    pub(super) fn column(&self, j: usize) -> Vec<Number<'b>> {
        (0..self.rows).map(|i| self[(i, j)]).collect()
    }

    /// This where `mask` holds, and `otherwise` elsewhere.
    pub(super) fn when(&self, mask: Mask<'b>, otherwise: &Self) -> Self {
        Self::from_fn(self.rows, self.cols, |i, j| self[(i, j)].when(mask, otherwise[(i, j)]))
    }

    /// Exchanges two columns of the items for which `mask` holds. A matrix that is absent stays so.
    pub(super) fn exchange_columns(&mut self, mask: Mask<'b>, first: usize, second: usize) {
        if self.rows > 0 {
            let mut transposed = self.t();
            transposed.exchange_rows(mask, first, second);
            *self = transposed.t();
        }
    }

    /// Exchanges two rows of the items for which `mask` holds.
    pub(super) fn exchange_rows(&mut self, mask: Mask<'b>, first: usize, second: usize) {
        for j in 0..self.cols {
            let (x, y) = (self[(first, j)], self[(second, j)]);
            (self[(first, j)], self[(second, j)]) = (y.when(mask, x), x.when(mask, y));
        }
    }
}

impl<'b> Index<(usize, usize)> for Matrix<'b> {
    type Output = Number<'b>;
    fn index(&self, (i, j): (usize, usize)) -> &Number<'b> {
        &self.entries[i * self.cols + j]
    }
}

impl IndexMut<(usize, usize)> for Matrix<'_> {
    fn index_mut(&mut self, (i, j): (usize, usize)) -> &mut Self::Output {
        &mut self.entries[i * self.cols + j]
    }
}

/// Conditions that an item must meet. It is reported for the first that it does not.
pub(super) struct Failures<'b> {
    builder: &'b Builder,
    /// Each has a mask, whether it is the failure that the mask holds or that it does not, and the code.
    all: Vec<(Mask<'b>, bool, Real<'b>)>,
}

impl<'b> Failures<'b> {
    pub(super) fn new(builder: &'b Builder) -> Self {
        Self { builder, all: Vec::new() }
    }

    pub(super) fn fail_if(&mut self, mask: Mask<'b>, cause: Cause, position: usize) {
        self.all.push((mask, true, self.builder.constant(cause.code(position).into())));
    }

    pub(super) fn require(&mut self, mask: Mask<'b>, cause: Cause, position: usize) {
        self.all.push((mask, false, self.builder.constant(cause.code(position).into())));
    }

    pub(super) fn require_finite(&mut self, numbers: &[Number<'b>]) {
        if !numbers.is_empty() {
            self.require(Number::are_finite(numbers), Cause::NonFinite, 0);
        }
    }

    /// Takes over the outcome of a branch, as the next condition.
    pub(super) fn follow_branch(&mut self, guard: Mask<'b>, code: Real<'b>) {
        let code = guard.select(code, code.of(0.0));
        self.all.push((code.is_zero(), false, code));
    }

    /// The code of each item's failure, or 0.
    pub(super) fn code(&self) -> Real<'b> {
        self.all.iter().rfold(self.builder.constant(0.0), |later, &(mask, fails, code)| {
            if fails { mask.select(code, later) } else { mask.select(later, code) }
        })
    }
}
