//! Turning small solvers into arithmetic, and gathering the failures of all solvers into one status.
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
use super::MAX_SOLVER_STEPS;
use crate::descriptor::{Routine, Slot};
use crate::error::{Result, ensure};
use crate::ir::builder::{Builder, Real};
use crate::ir::call::Call;
use crate::ir::graph::{Access, Action, ChainGraph, Port, Step};
use crate::ir::number::Number;

/// The longest side of a matrix whose solver becomes arithmetic,
const SIDE: usize = 4;
/// the most right-hand sides,
const COLUMNS: usize = 8;
/// and the most entries of a norm.
const NORM_ENTRIES: usize = 32;

pub(super) fn expand(graph: &ChainGraph) -> Result<ChainGraph> {
    let builder = Builder::like(graph);
    // For each old step, the new steps that hold its value, and the entry at which each starts.
    let mut images = Vec::<Vec<(usize, usize)>>::new();
    let mut status = None::<Real>;
    for old in &graph.steps {
        let mut step = old.clone();
        for access in &mut step.operands {
            let mut pieces = images[access.step].iter();
            let &(start, number) =
                pieces.rfind(|(start, _)| *start <= access.offset).expect("one starts at 0");
            (access.step, access.offset) = (number, access.offset - start);
        }
        let Action::Call(call) = &old.action else {
            images.push(vec![(0, builder.add(step))]);
            continue;
        };
        let (image, code) = if is_small(call) {
            as_arithmetic(&builder, call, &step.operands)
        } else {
            let number = builder.add(step);
            let code =
                Access { step: number, offset: call.len() * graph.parts(), strides: Vec::new() };
            (vec![(0, number)], builder.read(code))
        };
        images.push(image);
        if call.routine.can_fail() {
            status = Some(status.map_or(code, |earlier| earlier.is_zero().select(code, earlier)));
        }
        ensure!(
            builder.graph.borrow().steps.len() <= graph.steps.len() + MAX_SOLVER_STEPS,
            Argument,
            "compile: the chain's small solvers come to more than {MAX_SOLVER_STEPS} operations, which is the limit"
        );
    }
    if let Some(status) = status {
        builder.add(Step::new(Vec::new(), Action::Store(Port::Status), vec![status.access()]));
    }
    Ok(builder.graph.into_inner())
}

fn is_small(call: &Call) -> bool {
    let a = &call.slots[0];
    match call.routine {
        Routine::Norm => a.len() <= NORM_ENTRIES,
        _ => a.rows().max(a.cols()) <= SIDE && call.slots.iter().all(|slot| slot.cols() <= COLUMNS),
    }
}

/// The steps that hold the operands that the routine writes, and the code of its failure.
fn as_arithmetic<'b>(
    builder: &'b Builder,
    call: &Call,
    operands: &[Access],
) -> (Vec<(usize, usize)>, Real<'b>) {
    let (scalar, parts) = (builder.graph.borrow().scalar, builder.graph.borrow().parts());
    let source = |[piece, i, j]: [usize; 3]| {
        Number::from_parts(|part| {
            let Access { step, offset, strides } = &operands[parts * piece + part];
            builder.read(Access {
                step: *step,
                offset: offset + i * strides[0] + j * strides[1],
                strides: Vec::new(),
            })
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
        image.push((start * parts, builder.stack(&entries)));
    }
    image.sort_unstable();
    (image, failures.code())
}

/// The matrices are in the order of [`Routine::parts`]. One that is absent has no rows, and alpha is always 1.
fn run<'b>(
    routine: Routine,
    [a, second, third, fourth, ..]: &mut [Matrix<'b>; 6],
    failures: &mut Failures<'b>,
) {
    match routine {
        Routine::Lu => elimination::factor(a, second, failures),
        Routine::LuSolve { transposed } => {
            elimination::solve_from_factors(transposed, a, second, third, failures)
        }
        Routine::Solve => elimination::solve(a, third, failures),
        Routine::Invert => elimination::invert(a, second, failures),
        Routine::Determinant => elimination::determinant(a, second, failures),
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
        _ => unreachable!("{routine:?} is not a small solver"),
    }
}
