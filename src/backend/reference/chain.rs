//! A chain as it was recorded, one item and one entry at a time, with the standard library's maths.

use super::products::sum;
use crate::argument::{AnyView, Argument, Data};
use crate::backend::{Cpu, Executor, FailureLog, Status};
use crate::descriptor::Bound;
use crate::error::Result;
use crate::ir::{Access, Action, Call, ChainGraph, Kind, Op, Port, Step};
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
    for (parameter, argument) in graph.parameters.iter().zip(arguments) {
        if let (Kind::Scattered { .. }, Data::Indexed { vector, overwrites: true, .. }) =
            (parameter.kind, &argument.data)
        {
            // SAFETY: these are the entries of a writable view.
            (0..vector.layout.len())
                .for_each(|entry| unsafe { *address(vector, 0, entry) = T::ZERO });
        }
    }
    let subset = Argument::subset_of(arguments);
    for item in (0..count)
        .filter(|&item| subset.is_none_or(|own| own.items.binary_search(&(item as u32)).is_ok()))
    {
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
            let place =
                |parameter: usize, entry: usize| place::<T>(&arguments[parameter], item, entry);
            let entry = |entry: usize| match step.action {
                Action::Load(Port::Argument(parameter)) => {
                    // SAFETY: the item and the entry are within the argument.
                    place(parameter, entry)
                        .map_or(T::ZERO, |at| at.adjusted(unsafe { *at.address }))
                }
                Action::Load(Port::Position) => T::narrow(C64::from(item as f64)),
                Action::Constant(ref entries) => T::narrow(entries[entry].value()),
                Action::Map(op) => {
                    apply(op, [0, 1, 2].map(|x| read(x.min(step.operands.len() - 1), entry, 0)))
                }
                Action::Contract(depth, _) => {
                    sum(0..depth, &|term| read(0, entry, term) * read(1, entry, term))
                }
                Action::Store(Port::Argument(parameter)) => {
                    let value = read(0, entry, 0);
                    if let Some(at) = place(parameter, entry) {
                        let adds = graph.parameters[parameter].kind != Kind::Output;
                        // SAFETY: as for a load, and the argument is writable.
                        unsafe {
                            *at.address =
                                if adds { *at.address + at.adjusted(value) } else { value }
                        };
                    }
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

/// Where an entry of an item lies.
struct Place<T> {
    address: *mut T,
    conjugated: bool,
    negated: bool,
}

impl<T: Scalar> Place<T> {
    fn adjusted(&self, value: T) -> T {
        let value = if self.conjugated { value.conjugate() } else { value };
        if self.negated { -value } else { value }
    }
}

/// `None` if the entry is skipped.
fn place<T>(argument: &Argument<Host>, item: usize, entry: usize) -> Option<Place<T>> {
    let within = |view: &AnyView<Host>, item, entry, negated| Place {
        address: address(view, item, entry),
        conjugated: view.conjugated,
        negated,
    };
    Some(match &argument.data {
        Data::View(view) => within(view, item, entry, false),
        Data::Number(words) => {
            Place { address: words.as_ptr().cast_mut().cast(), conjugated: false, negated: false }
        }
        Data::Indexed { vector, map, .. } => {
            let (table, components) = (&map.table, vector.field_axes()[1].len);
            let position = item * table.entries() + entry / components;
            let entry = table.target(position)? * components + entry % components;
            within(vector, 0, entry, table.is_negated(position))
        }
        Data::Sparse(values, sparse) => {
            let (rows, columns) = (&sparse.pattern.rows, &sparse.pattern.columns);
            let i = item * rows.entries() + entry / columns.entries();
            let j = item * columns.entries() + entry % columns.entries();
            let ((start, row), column) = (sparse.row(rows.target(i)?), columns.target(j)?);
            let at =
                row.iter().position(|&own| own as usize == column).expect("the pattern has it");
            within(values, 0, start + at, rows.is_negated(i) != columns.is_negated(j))
        }
        Data::Scratch(_) | Data::Span(_) => unreachable!("the arguments were checked"),
    })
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
