//! Turning small solvers into arithmetic.
//!
//! The formulas follow the batch routines in what they compute and report. They divide where those multiply by a
//! reciprocal, and so need no careful path for pivots at the ends of the range.

mod elimination;
mod jacobi;
mod least_squares;
mod matrix;
mod orthogonal;
mod rotation;
mod triangular;

use self::matrix::{Failures, Matrix};
use crate::descriptor::{Operand, Routine, SLOTS, Slot};
use crate::error::Result;
use crate::ir::builder::Builder;
use crate::ir::call::Call;
use crate::ir::graph::{Access, Action, ChainGraph};
use crate::ir::number::Number;

/// A step that holds some of the entries that a call has at each point.
#[derive(Clone, Copy)]
struct Piece {
    start: usize,
    len: usize,
    step: usize,
}

/// So many steps are `left` for expansions.
pub(super) fn expand(graph: &ChainGraph, left: &mut usize) -> Result<ChainGraph> {
    let (builder, mut images) = (Builder::like(graph), Vec::<Vec<Piece>>::new());
    for old in &graph.steps {
        let mut step = old.clone();
        for access in step.operands.iter_mut().chain(&mut step.guard) {
            let pieces = &images[access.step];
            let whole = pieces.last().map_or(1, |last| last.start + last.len);
            let piece = pieces
                .iter()
                .rfind(|piece| piece.start <= access.offset % whole)
                .expect("it is written");
            let moved = |entry: usize| entry / whole * piece.len + entry % whole;
            (access.step, access.offset) = (piece.step, moved(access.offset) - piece.start);
            access.strides.iter_mut().for_each(|stride| *stride = moved(*stride));
        }
        builder.graph.borrow().forward_operands(&mut step);
        images.push(match &old.action {
            Action::Call(call) if call.is_inline => {
                let points = &old.shape[..old.shape.len() - 1];
                builder.set_shape(points);
                builder.charged(left, || as_arithmetic(&builder, call, points, &step.operands))?
            }
            _ => vec![Piece { start: 0, len: old.len(), step: builder.add(step) }],
        });
    }
    Ok(builder.graph.into_inner())
}

/// The operands that the routine writes, and then the code of its failure.
fn as_arithmetic(
    builder: &Builder,
    call: &Call,
    points: &[usize],
    operands: &[Access],
) -> Vec<Piece> {
    let (scalar, parts) = (builder.graph.borrow().scalar, builder.graph.borrow().parts());
    let source = |[piece, i, j]: [usize; 3]| {
        Number::from_parts(|part| {
            let entry = operands[parts * piece + part].at(points.len(), &[i, j]);
            let entry = builder.graph.borrow().forwarded(entry, points);
            builder.read(entry)
        })
    };
    let mut value = Vec::from_iter(call.sources().map(source));
    let place = |slot: &Slot, i: usize, j: usize| {
        let offset = i * slot.axes[0].stride as usize + j * slot.axes[1].stride as usize;
        call.starts[slot.operand] + offset * slot.bytes(scalar) / scalar.bytes()
    };
    let mut matrices = call.slots.each_ref().map(|slot| {
        let matrix = Matrix::from_fn(slot.rows(), slot.cols(), |i, j| value[place(slot, i, j)]);
        if slot.conjugated { matrix.map(Number::conj) } else { matrix }
    });

    let mut failures = Failures::new(builder);
    run(call.routine, &mut matrices, &mut failures);

    let mut image = Vec::new();
    for (slot, matrix) in call.slots.iter().zip(&matrices).filter(|(slot, _)| slot.is_written()) {
        matrix.indices().for_each(|(i, j)| value[place(slot, i, j)] = matrix[(i, j)]);
        let start = call.starts[slot.operand];
        let entries =
            Vec::from_iter(value[start..][..slot.len()].iter().flat_map(|number| number.parts()));
        image.push(Piece {
            start: start * parts,
            len: entries.len(),
            step: builder.stack(&entries),
        });
    }
    let code = Vec::from_iter(Number::from(failures.code()).parts());
    image.push(Piece { start: call.len() * parts, len: parts, step: builder.stack(&code) });
    image.sort_unstable_by_key(|piece| piece.start);
    image
}

/// The matrices are in the order of the slots. One that is absent has no rows, as alpha and beta always are.
fn run<'b>(routine: Routine, matrices: &mut [Matrix<'b>; SLOTS], failures: &mut Failures<'b>) {
    let [a, second, third, fourth, ..] = matrices;
    match routine {
        Routine::Lu => elimination::factor(a, second, failures),
        Routine::LuSolve { transposed } => {
            elimination::solve_from_factors(transposed, a, second, third, failures)
        }
        Routine::Solve => elimination::solve(a, third, failures),
        Routine::Invert => elimination::invert(a, second, failures),
        Routine::Determinant => elimination::determinant(a, second, failures),
        Routine::LogDeterminant => elimination::log_determinant(a, [second, third], failures),
        Routine::Syrk { hermitian } => triangular::add_gram(hermitian, a, second),
        Routine::Cholesky => triangular::cholesky(a, failures),
        Routine::CholeskySolve => triangular::cholesky_solve(a, second, failures),
        Routine::Trsm { upper, unit } => triangular::solve(upper, unit, a, second, failures),
        Routine::Trmm { upper, unit } => triangular::multiply(upper, unit, a, second),
        Routine::Qr => orthogonal::factor(a, second, failures),
        Routine::ApplyQ { adjoint } => orthogonal::apply(adjoint, a, second, third),
        Routine::LeastSquares => least_squares::solve(a, second, failures),
        Routine::Eigh => jacobi::eigh(a, second, third, failures),
        Routine::Svd => jacobi::svd(a, [second, third, fourth], failures),
        Routine::Norm => second[(0, 0)] = orthogonal::norm(&a.entries).into(),
        Routine::Mirror => *second = a.mirrored(),
        Routine::Product => *third = a.times(&second.t()),
        Routine::GeneralisedEigh | Routine::Polar { .. } => run_steps(routine, matrices, failures),
        _ => unreachable!("{routine:?} is not a small solver"),
    }
}

fn run_steps<'b>(
    composite: Routine,
    matrices: &mut [Matrix<'b>; SLOTS],
    failures: &mut Failures<'b>,
) {
    let turned = |matrix: &Matrix<'b>, operand: &Operand| {
        let matrix = if operand.transposed { matrix.t() } else { matrix.clone() };
        if operand.conjugated { matrix.map(Number::conj) } else { matrix }
    };
    for (routine, operands) in composite.steps() {
        let mut own = std::array::from_fn(|slot| match operands.get(slot) {
            Some(operand) => turned(&matrices[operand.slot], operand),
            None => Matrix { rows: 0, cols: 1, entries: Vec::new() },
        });
        run(*routine, &mut own, failures);
        for (operand, matrix) in
            operands.iter().zip(&own).filter(|(operand, _)| !operand.conjugated)
        {
            matrices[operand.slot] = turned(matrix, operand);
        }
    }
}
