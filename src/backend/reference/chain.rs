//! A chain as it was recorded, one item and one entry at a time, with the standard library's maths.

use super::products::sum;
use crate::argument::{AnyView, Argument, Data};
use crate::backend::{Cpu, Executor, FailureLog, Status};
use crate::descriptor::Bound;
use crate::error::Result;
use crate::ir::{Access, Action, Call, ChainGraph, Op, Port, Step};
use crate::scalar::{C64, Scalar, ScalarKind, quotient};
use crate::view::Host;

/// # Safety
/// The arguments must have been checked against `graph`, for `count` items of type `T`.
pub(super) unsafe fn run<T: Scalar>(
    graph: &ChainGraph,
    count: usize,
    arguments: &[Argument<Host>],
) -> Result<Status> {
    let log = FailureLog::new(count);
    for item in 0..count {
        let mut values: Vec<Vec<T>> = Vec::new();
        for step in &graph.steps {
            if let Action::Call(call) = &step.action {
                let (value, status) = solve(call, step, &values)?;
                status.failures()?.into_iter().for_each(|failure| log.record(item, failure.code));
                values.push(value);
                continue;
            }
            let read = |operand: usize, mut entry: usize, term: usize| {
                let access = &step.operands[operand];
                let mut offset = access.offset
                    + access.strides.get(step.shape.len()).map_or(0, |stride| term * stride);
                for (len, stride) in step.shape.iter().zip(&access.strides).rev() {
                    offset += entry % len * stride;
                    entry /= len;
                }
                values[access.step][offset]
            };
            let place = |parameter: usize, entry: usize| match &arguments[parameter].data {
                Data::Indexed(vector, map) => (
                    address::<T>(
                        vector,
                        0,
                        map.indices.as_slice()[item * step.len() + entry] as usize,
                    ),
                    vector.conjugated,
                ),
                Data::View(view) => (address(view, item, entry), view.conjugated),
                Data::Number(words) => (words.as_ptr().cast_mut().cast(), false),
                _ => unreachable!("the arguments were checked"),
            };
            let entry = |entry: usize| match step.action {
                Action::Load(Port::Argument(parameter)) => {
                    let (source, conjugated) = place(parameter, entry);
                    // SAFETY: the item and the entry are within the argument.
                    let value = unsafe { *source };
                    if conjugated { value.conjugate() } else { value }
                }
                Action::Load(Port::Position) => T::narrow(C64::from(item as f64)),
                Action::Constant(ref entries) => T::narrow(entries[entry].value()),
                Action::Map(op) => {
                    apply(op, [0, 1, 2].map(|x| read(x.min(step.operands.len() - 1), entry, 0)))
                }
                Action::Contract(depth) => {
                    sum(0..depth, &|term| read(0, entry, term) * read(1, entry, term))
                }
                Action::Store(Port::Argument(parameter)) => {
                    let (target, value) = (place(parameter, entry).0, read(0, entry, 0));
                    let adds = matches!(arguments[parameter].data, Data::Indexed(..));
                    // SAFETY: as for a load, and the argument is writable.
                    unsafe { *target = if adds { *target + value } else { value } };
                    value
                }
                _ => unreachable!("nothing else is recorded"),
            };
            values.push((0..step.len()).map(entry).collect());
        }
    }
    Ok(log.into_status())
}

fn solve<T: Scalar>(call: &Call, step: &Step, values: &[Vec<T>]) -> Result<(Vec<T>, Status)> {
    let entry = |[piece, i, j]: [usize; 3]| {
        let Access { step, offset, strides } = &step.operands[piece];
        values[*step][offset + i * strides[0] + j * strides[1]]
    };
    let mut value = Vec::from_iter(call.sources().map(entry).chain([T::ZERO]));
    let (job, starts) = call.job(T::KIND, value.as_mut_ptr().cast(), 1, 1);
    // SAFETY: the job lies within the value.
    let status =
        unsafe { Cpu::plain().run_job(&job, &Bound { starts, owners: Default::default() }) }?;
    Ok((value, status))
}

fn address<T>(view: &AnyView<Host>, item: usize, mut entry: usize) -> *mut T {
    let [outer, inner] = view.layout.batch;
    let mut offset =
        (item / inner.len) as isize * outer.stride + (item % inner.len) as isize * inner.stride;
    for axis in view.layout.item_axes().iter().rev() {
        offset += (entry % axis.len) as isize * axis.stride;
        entry /= axis.len;
    }
    view.first.cast::<T>().wrapping_offset(offset)
}

/// A mask is 1 or 0.
fn apply<T: Scalar>(op: Op, operands @ [a, b, c]: [T; 3]) -> T {
    let [x, y, z] = operands.map(|operand| operand.widen().re);
    let (of, truth) =
        (|value: f64| T::narrow(C64::from(value)), |yes| if yes { T::ONE } else { T::ZERO });
    match op {
        Op::Copy => a,
        Op::Negate => -a,
        Op::Add => a + b,
        Op::Subtract => a - b,
        Op::Multiply => a * b,
        Op::Divide => quotient(a, b),
        Op::MulAdd if T::KIND == ScalarKind::F32 => {
            of((x as f32).mul_add(y as f32, z as f32).into())
        }
        Op::MulAdd => of(x.mul_add(y, z)),
        Op::Equal => truth(a == b),
        Op::Select if a == T::ZERO => c,
        Op::Select => b,
        Op::Less => truth(x < y),
        Op::LessOrEqual => truth(x <= y),
        Op::Min | Op::Max if x.is_nan() || y.is_nan() => of(f64::NAN),
        Op::Min => of(x.min(y)),
        Op::Max => of(x.max(y)),
        Op::Abs => of(x.abs()),
        Op::Sqrt => of(x.sqrt()),
        Op::Exp => of(x.exp()),
        Op::Ln => of(x.ln()),
        _ => unreachable!("{op:?} is not recorded"),
    }
}
