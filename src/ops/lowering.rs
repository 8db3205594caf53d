//! The size rules of the products and the vector operations. Batches, teams and chains all come through here.

use super::operation::Operation;
use super::size::Size;
use crate::descriptor::{Routine, SLOTS, Slot};
use crate::error::{Result, ensure};

/// The routine for some slots, and the order in which it takes them.
pub(crate) type Lowered = (Routine, [Slot; SLOTS]);

type Name = &'static str;

pub(crate) fn lowered<const N: usize>(routine: Routine, given: [Slot; N]) -> Result<Lowered> {
    let mut slots = [Slot::ABSENT; SLOTS];
    slots[..N].copy_from_slice(&given);
    Ok((routine, slots))
}

#[inline]
fn expect(operation: Name, slot: &Slot, sides: [usize; 2], why: &'static str) -> Result<()> {
    Size::matrix(sides, why).fit(operation, *slot).map(drop)
}

/// For `Dot` and `Axpy`.
pub(crate) fn pair(
    operation: Name,
    routine: Routine,
    [x, y, number]: [Slot; 3],
) -> Result<Lowered> {
    expect(operation, &y, [x.rows(), x.cols()], "the size of x")?;
    expect(operation, &number, [1, 1], "one number for each item")?;
    lowered(routine, [x, y, number])
}

pub(crate) fn copy(operation: Name, [x, y]: [Slot; 2]) -> Result<Lowered> {
    expect(operation, &y, [x.rows(), x.cols()], "the size of x")?;
    lowered(Routine::Copy, [x, y])
}

pub(crate) fn times(operation: Name, slots @ [x, y, z]: [Slot; 3]) -> Result<Lowered> {
    [y, z]
        .iter()
        .try_for_each(|own| expect(operation, own, [x.rows(), x.cols()], "the size of x"))?;
    lowered(Routine::Times, slots)
}

/// For `Norm`, `Scale` and `Fill`.
pub(crate) fn single(operation: Name, routine: Routine, [x, number]: [Slot; 2]) -> Result<Lowered> {
    expect(operation, &number, [1, 1], "one number for each item")?;
    lowered(routine, [x, number])
}

/// `C = alpha * A * diag(w) * B' + beta * C`.
pub(crate) fn product(
    operation: Name,
    slots @ [a, b, c, alpha, _, weights]: [Slot; 6],
) -> Result<Lowered> {
    let [expected, found] = [a, b].map(|x| [x.axes[1].len, x.axes[2].len]);
    let (a_name, b_name) = (a.name, b.name);
    ensure!(
        expected == found,
        Shape,
        "{operation}: operand {b_name}: expected the extents {expected:?} after its first (those of {a_name}), found {found:?}"
    );
    expect(
        operation,
        &c,
        [a.rows(), b.rows()],
        "the rows of the first input by those of the second",
    )?;
    expect(operation, &weights, [a.cols(), 1], "one for each point")?;
    expect(operation, &alpha, [1, 1], "one number for each item")?;
    lowered(Routine::Product, slots)
}

pub(crate) fn rank_one_update(operation: Name, slots @ [x, ..]: [Slot; 6]) -> Result<Lowered> {
    expect(operation, &x, [x.rows(), 1], "a vector")?;
    product(operation, slots)
}

/// GEMM or GEMV as a [`product`].
pub(crate) fn gemm(
    operation: Name,
    rules: &Operation,
    [a, b, c, alpha, beta]: [Slot; 5],
) -> Result<Lowered> {
    let n = if rules.vectors { 1 } else { b.cols() };
    expect(operation, &b, [a.cols(), n], rules.size_rules[0])?;
    expect(operation, &c, [a.rows(), n], rules.size_rules[1])?;
    product(operation, [a, b.transposed_if(true), c, alpha, beta, Slot::ABSENT])
}
