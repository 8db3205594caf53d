//! The bodies of the routines that follow BLAS.

use super::call::{Call, solve};
use super::operand::Operand;
use crate::descriptor::Routine;
use crate::descriptor::Usage::{Number, Read, Update, Write};
use crate::error::{Result, ensure};
use crate::ops::{Operation, lowering};
use crate::{C64, Diagonal, Side, Symmetry, Transpose, Triangle};

/// The extents of a matrix whose `form` has these, or the other way round.
pub(super) fn turned([rows, cols]: [usize; 2], form: Transpose) -> [usize; 2] {
    if form == Transpose::No { [rows, cols] } else { [cols, rows] }
}

/// The order of a matrix that acts on one of these extents.
pub(super) fn order([rows, cols]: [usize; 2], side: Side) -> usize {
    if side == Side::Left { rows } else { cols }
}

/// The factors of a product, cut to no terms if those would not count. They may then be null.
fn terms<const N: usize>(alpha: Operand, factors: [Operand; N], c: Operand) -> [Operand; N] {
    let is_unread = (alpha.is(C64::ZERO) || c.is_empty())
        && factors.iter().all(|own| own.cols() == factors[0].cols());
    factors.map(|own| if is_unread { own.first_cols(0) } else { own })
}

/// GEMM or GEMV.
pub(super) fn multiply(
    call: &Call,
    rules: &Operation,
    [alpha, a, b, beta, c]: [Operand; 5],
) -> Result<()> {
    let [a, b] = terms(alpha, [a, b.t()], c);
    let operands = [(Read, a), (Read, b.t()), (Update, c), (Number, alpha), (Number, beta)];
    call.run(rules.name, operands, |name, slots| lowering::gemm(name, rules, slots)).map(drop)
}

pub(super) fn integrate(call: &Call, [alpha, a, weights, b, beta, c]: [Operand; 6]) -> Result<()> {
    let [a, weights, b] = terms(alpha, [a, weights.t(), b], c);
    let operands =
        [(Read, a), (Read, b), (Update, c), (Number, alpha), (Number, beta), (Read, weights.t())];
    call.run("integrate", operands, lowering::product).map(drop)
}

pub(super) fn ger(call: &Call, [alpha, x, y, a]: [Operand; 4]) -> Result<()> {
    let [x, y] = terms(alpha, [x, y], a);
    let operands = [
        (Read, x),
        (Read, y),
        (Update, a),
        (Number, alpha),
        (Number, Operand::ONE),
        (Read, Operand::ABSENT),
    ];
    call.run("ger", operands, lowering::product).map(drop)
}

/// TRSM if it `solves`, and otherwise TRMM.
pub(super) fn triangular(
    call: &mut Call,
    solves: bool,
    (side, triangle, form, diagonal): (Side, Triangle, Transpose, Diagonal),
    [alpha, a, b]: [Operand; 3],
) -> Result<()> {
    if alpha.is(C64::ZERO) || b.is_empty() {
        return call.set_diagonal(Operand::number("zero", C64::ZERO), b);
    }
    let is_upper = (triangle == Triangle::Upper) == (form == Transpose::No);
    let (triangle, operands) =
        (if is_upper { Triangle::Upper } else { Triangle::Lower }, [alpha, a.turned(form), b]);
    match solves {
        // As in BLAS, a singular triangle shows only in the infinities and NaNs of its solution.
        true => solve!(call, trsm(side, triangle, diagonal), operands).map(drop),
        false => solve!(call, trmm(side, triangle, diagonal), operands).map(drop),
    }
}

pub(super) fn syrk(
    call: &Call,
    (symmetry, triangle, form): (Symmetry, Triangle, Transpose),
    [alpha, a, beta, c]: [Operand; 4],
) -> Result<()> {
    let (other, letter) = if symmetry == Symmetry::Hermitian {
        (Transpose::Conjugate, 'C')
    } else {
        (Transpose::Yes, 'T')
    };
    ensure!(
        !call.scalar.is_complex() || [Transpose::No, other].contains(&form),
        Argument,
        "trans: expected 'N' or {letter:?}"
    );
    let [a] = terms(alpha, [a.turned(form)], c);
    solve!(call, syrk(symmetry, triangle), [alpha, a, beta, c]).map(drop)
}

pub(super) fn axpy(call: &Call, [alpha, x, y]: [Operand; 3]) -> Result<()> {
    if alpha.is(C64::ZERO) {
        return Ok(());
    }
    call.run("axpy", [(Read, x), (Update, y), (Number, alpha)], |name, slots| {
        lowering::pair(name, Routine::Axpy, slots)
    })
    .map(drop)
}

pub(super) fn scal(call: &Call, alpha: Operand, x: Operand) -> Result<()> {
    call.run("scal", [(Update, x), (Number, alpha)], |name, slots| {
        lowering::single(name, Routine::Scale, slots)
    })
    .map(drop)
}

pub(super) fn omatcopy(call: &Call, [alpha, a, b]: [Operand; 3]) -> Result<()> {
    if !alpha.is(C64::ZERO) {
        call.copy(a, b)?;
    }
    if alpha.is(C64::ONE) { Ok(()) } else { scal(call, alpha, b) }
}

pub(super) fn dot(call: &Call, [x, y, result]: [Operand; 3]) -> Result<()> {
    call.run("dot", [(Read, x), (Read, y), (Write, result)], |name, slots| {
        lowering::pair(name, Routine::Dot, slots)
    })
    .map(drop)
}

pub(super) fn nrm2(call: &Call, x: Operand, result: Operand) -> Result<()> {
    call.run("nrm2", [(Read, x), (Write, result)], |name, slots| {
        lowering::single(name, Routine::Norm, slots)
    })
    .map(drop)
}

pub(super) fn mul(call: &Call, [x, y, z]: [Operand; 3]) -> Result<()> {
    call.run("mul", [(Read, x), (Read, y), (Write, z)], lowering::times).map(drop)
}
