//! The bodies of the routines that follow LAPACK, where they are more than one solver and its report.

use super::call::{Call, solve};
use super::info::{Pivots, Rule};
use super::operand::Operand;
use super::options::Vectors;
use crate::error::{Result, ensure};
use crate::{Side, Status, Symmetry, Transpose, Triangle};

/// For an A that LAPACK lets be rectangular, and we do not.
pub(super) fn square(m: usize, n: usize) -> Result<usize> {
    ensure!(m == n, Argument, "m: expected {n}, since the matrix must be square, found {m}");
    Ok(n)
}

fn lu(call: &Call, a: Operand, ipiv: Operand) -> Result<Status> {
    if ipiv.is_absent() {
        solve!(call, lu_no_pivoting(), [a])
    } else {
        solve!(call, lu(), [a, ipiv])
    }
}

/// The pivots count from 0.
fn lu_solve(call: &Call, form: Transpose, [a, pivots, b]: [Operand; 3]) -> Result<Status> {
    match pivots.is_absent() {
        true => solve!(call, lu_solve_no_pivoting(form), [a, b]),
        false => solve!(call, lu_solve(form), [a, pivots, b]),
    }
}

pub(super) fn getrf(call: &Call, a: Operand, ipiv: Operand) -> Result<()> {
    call.report(lu(call, a, ipiv)?, Rule::Zero(a.diagonal()), (ipiv, Pivots::Plain))
}

pub(super) fn getrs(call: &mut Call, form: Transpose, [a, ipiv, b]: [Operand; 3]) -> Result<()> {
    let pivots = call.counted_from_zero(ipiv, Pivots::Plain, a.rows())?;
    call.report(lu_solve(call, form, [a, pivots, b])?, Rule::BadPivots, Pivots::NONE)
}

pub(super) fn gesv(call: &Call, [a, ipiv, b]: [Operand; 3]) -> Result<()> {
    if ipiv.is_absent() {
        // The solve finds again whatever is wrong with the factors.
        return call.report_failures(
            lu(call, a, ipiv).and_then(|_| lu_solve(call, Transpose::No, [a, ipiv, b]))?,
        );
    }
    call.report(solve!(call, solve(), [a, ipiv, b])?, Rule::FAILURES, (ipiv, Pivots::Plain))
}

pub(super) fn getri(call: &mut Call, [a, ipiv, inverse]: [Operand; 3]) -> Result<()> {
    let ([rows, cols], order) = ([inverse.rows(), inverse.cols()], a.rows());
    ensure!(
        cols == order,
        Shape,
        "{}: expected {order} x {order}, found {rows} x {cols}",
        inverse.name
    );
    let pivots = call.counted_from_zero(ipiv, Pivots::Plain, order)?;
    call.set_diagonal(Operand::ONE, inverse)?;
    call.report_failures(lu_solve(call, Transpose::No, [a, pivots, inverse])?)
}

pub(super) fn sytrf(
    call: &Call,
    symmetry: Symmetry,
    triangle: Triangle,
    [a, ipiv]: [Operand; 2],
) -> Result<()> {
    call.report(
        solve!(call, ldl(symmetry, triangle), [a, ipiv])?,
        Rule::FAILURES,
        (ipiv, Pivots::InBlocks),
    )
}

pub(super) fn sytrs(
    call: &mut Call,
    symmetry: Symmetry,
    triangle: Triangle,
    [a, ipiv, b]: [Operand; 3],
) -> Result<()> {
    let pivots = call.counted_from_zero(ipiv, Pivots::InBlocks, a.rows())?;
    call.report_failures(solve!(call, ldl_solve(symmetry, triangle), [a, pivots, b])?)
}

pub(super) fn ormqr(
    call: &Call,
    side: Side,
    form: Transpose,
    [a, tau, c]: [Operand; 3],
) -> Result<()> {
    call.report_failures(solve!(call, apply_q(side, form), [a.first_cols(tau.rows()), tau, c])?)
}

pub(super) fn orgqr(call: &mut Call, a: Operand, tau: Operand) -> Result<()> {
    let (m, n, k) = (a.rows(), a.cols(), tau.rows());
    ensure!(m >= n && n >= k, Argument, "expected m >= n >= k, found {m}, {n} and {k}");
    let reflectors = call.copy_of(a.first_cols(k))?;
    call.set_diagonal(Operand::ONE, a)?;
    ormqr(call, Side::Left, Transpose::No, [reflectors, tau, a])
}

pub(super) fn gels(call: &Call, form: Transpose, a: Operand, b: Operand) -> Result<()> {
    if form == Transpose::Conjugate {
        call.conjugate(a)?;
    }
    call.report_failures(solve!(
        call,
        least_squares(),
        [if form == Transpose::No { a } else { a.t() }, b]
    )?)
}

pub(super) fn syev(
    call: &mut Call,
    has_vectors: bool,
    triangle: Triangle,
    [a, w]: [Operand; 2],
) -> Result<()> {
    if !has_vectors {
        return call.report_failures(solve!(call, eigenvalues(triangle), [a, w])?);
    }
    let copy = call.copy_of(a)?;
    call.report_failures(solve!(call, eigh(triangle), [copy, w, a])?)
}

pub(super) fn sygv(
    call: &mut Call,
    (itype, has_vectors, triangle): (usize, bool, Triangle),
    [a, b, w]: [Operand; 3],
) -> Result<()> {
    ensure!(itype == 1, Argument, "itype: expected 1, found {itype}");
    let [given, vectors] = match has_vectors {
        true => [call.copy_of(a)?, a],
        false => [
            a,
            call.temporary(
                Operand { name: a.name, content: a.content, ..w },
                [a.rows(), a.cols()],
            )?,
        ],
    };
    let status = solve!(call, generalised_eigh(triangle), [given, b, w, vectors])?;
    call.report(status, Rule::Failures(a.rows()), Pivots::NONE)
}

/// The extents of U, or of the transpose of VT, for a side of A that has this length.
pub(super) fn singular_vectors(job: Vectors, len: usize, other: usize) -> [usize; 2] {
    if job == Vectors::None { [0; 2] } else { [len, len.min(other)] }
}

pub(super) fn gesvd(
    call: &mut Call,
    jobs: [Vectors; 2],
    [a, s, u, vt]: [Operand; 4],
) -> Result<()> {
    if jobs == [Vectors::None; 2] {
        return call.report_failures(solve!(call, singular_values(), [a, s])?);
    }
    let shorter = a.rows().min(a.cols());
    let mut vectors = |job, given: Operand, len: usize| {
        let name = given.name;
        ensure!(
            job != Vectors::All || len == shorter,
            Argument,
            "job{name}: expected 'N' or 'S' for the longer side of A, found 'A'"
        );
        ensure!(job == Vectors::None || !given.is_absent(), Argument, "{name} is null");
        if job == Vectors::None {
            call.temporary(Operand { name, content: a.content, ..s }, [len, shorter])
        } else {
            Ok(given)
        }
    };
    let (u, v) = (vectors(jobs[0], u, a.rows())?, vectors(jobs[1], vt.t(), a.cols())?);
    let status = solve!(call, svd(), [a, u, s, v])?;
    call.conjugate(v)?;
    call.report_failures(status)
}
