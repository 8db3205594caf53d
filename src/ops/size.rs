//! The size that an operand of a routine must have.

use super::options::Side;
use crate::descriptor::{Slot, Usage};
use crate::error::{Result, ensure};
use crate::view::Axis;

/// Pivots are held as `f32` on their way, which counts exactly to here.
const MAX_SIDE: usize = 1 << 23;

#[derive(Clone, Copy)]
pub(crate) struct Size {
    sides: [usize; 2],
    /// The axes of such a result in a chain.
    rank: usize,
    why: &'static str,
    /// Whether it is a matrix to factorise or a factor, whose sides are limited.
    is_limited: bool,
    /// The rows that a chain passes, if the others are only room for the result.
    pub(crate) given_rows: Option<usize>,
}

impl Size {
    pub(crate) const NUMBER: Self =
        Self { rank: 0, ..Self::matrix([1, 1], "one number for each item") };

    #[inline]
    pub(crate) const fn matrix(sides: [usize; 2], why: &'static str) -> Self {
        Self { sides, rank: 2, why, is_limited: false, given_rows: None }
    }

    #[inline]
    pub(crate) fn vector(len: usize, why: &'static str) -> Self {
        Self { rank: 1, ..Self::matrix([len, 1], why) }
    }

    /// For `work`, which is given its size.
    #[inline]
    pub(crate) fn work(rows: usize, cols: usize) -> Self {
        Self::matrix([rows, cols], "")
    }

    /// A matrix to factorise, or a factor.
    #[inline]
    pub(crate) fn factor(sides: [usize; 2], why: &'static str) -> Self {
        Self { is_limited: true, ..Self::matrix(sides, why) }
    }

    #[inline]
    pub(crate) fn any(a: Slot) -> Self {
        Self::factor([a.rows(), a.cols()], "")
    }

    #[inline]
    pub(crate) fn square(a: Slot) -> Self {
        Self::factor([a.rows(); 2], "a square matrix")
    }

    #[inline]
    pub(crate) fn shorter_side(a: Slot) -> Self {
        Self::vector(a.shorter_side(), "the shorter side of A")
    }

    #[inline]
    pub(crate) fn one_for_each_row(rows: usize) -> Self {
        Self::vector(rows, "one for each row")
    }

    /// That of a `b` on which a matrix of this order acts.
    #[inline]
    pub(crate) fn acted_on(side: Side, order: usize, b: Slot) -> Self {
        match side {
            Side::Left => Self::matrix([order, b.cols()], "a row for each row of the matrix"),
            Side::Right => Self::matrix([b.rows(), order], "a column for each row of the matrix"),
        }
    }

    /// That of a `b` which holds the right-hand sides of a least-squares problem, and then its solutions.
    #[inline]
    pub(crate) fn either_side(a: Slot, b: Slot) -> Self {
        let sides = [a.rows().max(a.cols()), b.cols()];
        let size = Self::matrix(sides, "as many rows as the longer side of A");
        Self { given_rows: Some(a.rows()), ..size }
    }

    pub(crate) fn shape(&self) -> &[usize] {
        &self.sides[..self.rank]
    }

    /// Gives workspace this size, and checks any other slot. An absent one has any size.
    #[inline]
    pub(crate) fn fit(self, operation: &str, slot: Slot) -> Result<Slot> {
        let (Self { sides: [rows, cols], why, .. }, name) = (self, slot.name);
        if slot.usage == Usage::Work {
            let axes = [Axis::new(rows, 1), Axis::new(cols, rows as isize), Axis::UNIT];
            return Ok(Slot { axes, ..slot });
        }
        let (m, n) = (slot.rows(), slot.cols());
        ensure!(
            !self.is_limited || m.max(n) <= MAX_SIDE,
            Shape,
            "{operation}: operand {name}: expected at most {MAX_SIDE} rows and columns, found {m} x {n}"
        );
        ensure!(
            slot.is_absent() || [m, n] == [rows, cols],
            Shape,
            "{operation}: operand {name}: expected {rows} x {cols} ({why}), found {m} x {n}"
        );
        Ok(slot)
    }
}
