//! The size rules of each solver, and how its options become strides. Batches, teams and chains all
//! come through here.

use super::operation::Operation;
use super::options::{Diagonal, Side, Transpose, Triangle};
use crate::descriptor::{Routine, SLOTS, Slot};
use crate::error::{Result, ensure};

/// Pivots are held as `f32` on their way, which counts exactly to here.
const MAX_SIDE: usize = 1 << 23;

/// The routine for some slots, and the order in which it takes them.
pub(crate) type Lowered = (Routine, [Slot; SLOTS]);

type Name = &'static str;

pub(crate) fn lowered<const N: usize>(routine: Routine, given: [Slot; N]) -> Result<Lowered> {
    let mut slots = [Slot::ABSENT; SLOTS];
    slots[..N].copy_from_slice(&given);
    Ok((routine, slots))
}

/// An absent operand has any size.
#[inline]
fn expect(operation: Name, slot: &Slot, [rows, cols]: [usize; 2], why: &str) -> Result<()> {
    let (name, found) = (slot.name, [slot.rows(), slot.cols()]);
    ensure!(
        slot.is_absent() || found == [rows, cols],
        Shape,
        "{operation}: operand {name}: expected {rows} x {cols} ({why}), found {} x {}",
        found[0],
        found[1]
    );
    Ok(())
}

/// The rows and columns of a matrix that is to be factorised, or is a factor.
#[inline]
fn sides(operation: Name, a: &Slot) -> Result<[usize; 2]> {
    let (name, m, n) = (a.name, a.rows(), a.cols());
    ensure!(
        m.max(n) <= MAX_SIDE,
        Shape,
        "{operation}: operand {name}: expected at most {MAX_SIDE} rows and columns, found {m} x {n}"
    );
    Ok([m, n])
}

#[inline]
fn order(operation: Name, a: &Slot) -> Result<usize> {
    let [n, _] = sides(operation, a)?;
    expect(operation, a, [n, n], "a square matrix").map(|()| n)
}

/// Checks the matrix that one of order `n` acts on, and turns it so that it is acted on from the left.
#[inline]
fn acted_on(operation: Name, side: Side, n: usize, b: Slot) -> Result<Slot> {
    match side {
        Side::Left => expect(operation, &b, [n, b.cols()], "a row for each row of the matrix")?,
        Side::Right => expect(operation, &b, [b.rows(), n], "a column for each row of the matrix")?,
    }
    Ok(b.transposed_if(side == Side::Right))
}

pub(crate) fn lu(operation: Name, [a, pivots]: [Slot; 2]) -> Result<Lowered> {
    let [m, n] = sides(operation, &a)?;
    expect(operation, &pivots, [m.min(n), 1], "the shorter side of A")?;
    lowered(Routine::Lu, [a, pivots])
}

pub(crate) fn lu_solve(
    operation: Name,
    transpose: Transpose,
    [a, pivots, b]: [Slot; 3],
) -> Result<Lowered> {
    let (_, [a, pivots, b, ..]) = solve(operation, [a, pivots, b])?;
    lowered(
        Routine::LuSolve { transposed: transpose != Transpose::No },
        [a.conjugated_if(transpose == Transpose::Conjugate), pivots, b],
    )
}

pub(crate) fn solve(operation: Name, [a, pivots, b]: [Slot; 3]) -> Result<Lowered> {
    let n = order(operation, &a)?;
    expect(operation, &pivots, [n, 1], "one for each row")?;
    lowered(Routine::Solve, [a, pivots, acted_on(operation, Side::Left, n, b)?])
}

/// For `Invert` and `Determinant`.
pub(crate) fn with_determinant(
    operation: Name,
    routine: Routine,
    [a, determinant]: [Slot; 2],
) -> Result<Lowered> {
    order(operation, &a)?;
    expect(operation, &determinant, [1, 1], "one number for each item")?;
    lowered(routine, [a, determinant])
}

/// If `A = U' U`, the transpose of A has the lower factor that is the transpose of U.
pub(crate) fn cholesky(operation: Name, triangle: Triangle, [a]: [Slot; 1]) -> Result<Lowered> {
    order(operation, &a)?;
    lowered(Routine::Cholesky, [a.transposed_if(triangle == Triangle::Upper)])
}

fn as_lower(triangle: Triangle, a: Slot) -> Slot {
    a.transposed_if(triangle == Triangle::Upper).conjugated_if(triangle == Triangle::Upper)
}

pub(crate) fn cholesky_solve(
    operation: Name,
    triangle: Triangle,
    [a, b]: [Slot; 2],
) -> Result<Lowered> {
    let b = acted_on(operation, Side::Left, order(operation, &a)?, b)?;
    lowered(Routine::CholeskySolve, [as_lower(triangle, a), b])
}

/// For `Trsm` if it `solves`, and else `Trmm`.
pub(crate) fn triangular(
    operation: Name,
    solves: bool,
    (side, triangle, diagonal): (Side, Triangle, Diagonal),
    [a, b, alpha]: [Slot; 3],
) -> Result<Lowered> {
    let b = acted_on(operation, side, order(operation, &a)?, b)?;
    let (upper, unit) =
        ((triangle == Triangle::Upper) != (side == Side::Right), diagonal == Diagonal::Unit);
    let routine =
        if solves { Routine::Trsm { upper, unit } } else { Routine::Trmm { upper, unit } };
    lowered(routine, [a.transposed_if(side == Side::Right), b, alpha])
}

pub(crate) fn qr(operation: Name, slots: [Slot; 2]) -> Result<Lowered> {
    lu(operation, slots).map(|(_, slots)| (Routine::Qr, slots))
}

/// The transpose of Q is the adjoint of the Q that the conjugates of its reflectors make.
pub(crate) fn apply_q(
    operation: Name,
    side: Side,
    transpose: Transpose,
    [reflectors, tau, c]: [Slot; 3],
) -> Result<Lowered> {
    qr(operation, [reflectors, tau])?;
    let c = acted_on(operation, side, reflectors.rows(), c)?;
    let adjoint = (transpose != Transpose::No) != (side == Side::Right);
    let conjugated = adjoint != (transpose == Transpose::Conjugate);
    lowered(
        Routine::ApplyQ { adjoint },
        [reflectors.conjugated_if(conjugated), tau.conjugated_if(conjugated), c],
    )
}

pub(crate) fn least_squares(operation: Name, [a, b]: [Slot; 2]) -> Result<Lowered> {
    let [m, n] = sides(operation, &a)?;
    expect(operation, &b, [m.max(n), b.cols()], "as many rows as the longer side of A")?;
    lowered(Routine::LeastSquares, [a, b])
}

pub(crate) fn eigh(
    operation: Name,
    triangle: Triangle,
    [a, values, vectors]: [Slot; 3],
) -> Result<Lowered> {
    let n = order(operation, &a)?;
    expect(operation, &values, [n, 1], "one for each row of A")?;
    expect(operation, &vectors, [n, n], "the size of A")?;
    lowered(Routine::Eigh, [as_lower(triangle, a), values, vectors])
}

/// The adjoint of a wide A has the same values, with U and V exchanged.
pub(crate) fn svd(operation: Name, [a, u, values, v]: [Slot; 4]) -> Result<Lowered> {
    let [m, n] = sides(operation, &a)?;
    expect(operation, &u, [m, m.min(n)], "the rows of A by its shorter side")?;
    expect(operation, &values, [m.min(n), 1], "the shorter side of A")?;
    expect(operation, &v, [n, m.min(n)], "the columns of A by its shorter side")?;
    lowered(
        Routine::Svd,
        if m < n {
            [a.transposed_if(true).conjugated_if(true), v, values, u]
        } else {
            [a, u, values, v]
        },
    )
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
pub(super) fn gemm(
    operation: Name,
    rules: &Operation,
    [a, b, c, alpha, beta]: [Slot; 5],
) -> Result<Lowered> {
    let n = if rules.vectors { 1 } else { b.cols() };
    expect(operation, &b, [a.cols(), n], rules.size_rules[0])?;
    expect(operation, &c, [a.rows(), n], rules.size_rules[1])?;
    product(operation, [a, b.transposed_if(true), c, alpha, beta, Slot::ABSENT])
}
