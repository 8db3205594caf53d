//! A chain as it was recorded, one item and one entry at a time, with the standard library's maths.

use std::cell::{Cell, RefCell};

use num_traits::AsPrimitive;

use super::products::sum;
use crate::argument::{AnyView, Argument, Data};
use crate::backend::totals::{Total, partial_of, reduce};
use crate::backend::{Cpu, Executor, FailureLog, Status};
use crate::descriptor::Bound;
use crate::error::Result;
use crate::ir::{Access, Action, Call, ChainGraph, Float, Kind, Op, Port};
use crate::scalar::{C64, Scalar, ScalarKind, quotient, with_stored};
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
    let is_taken =
        |&item: &usize| subset.is_none_or(|own| own.items.binary_search(&(item as u32)).is_ok());
    let (items, parts) = (Vec::from_iter((0..count).filter(is_taken)), T::KIND.parts());
    let reduced = RefCell::new(vec![Vec::new(); arguments.len()]);
    for &item in &items {
        let load = |port: Port, entry: usize| match port {
            Port::Argument(parameter) if graph.parameters[parameter].stored.is_some() => {
                // SAFETY: the item and the entry are within the argument.
                T::narrow(unsafe { read_stored(&arguments[parameter], item, entry) })
            }
            Port::Argument(parameter) => {
                // SAFETY: the item and the entry are within the argument.
                let read = |at: Place<T>| at.adjusted(unsafe { *at.address });
                place(&arguments[parameter], item, entry).map_or(T::ZERO, read)
            }
            _ => T::narrow(C64::from(item as f64)),
        };
        let store = |port: Port, entry: usize, value: T| match port {
            Port::Argument(parameter)
                if matches!(graph.parameters[parameter].kind, Kind::Reduced(_)) =>
            {
                reduced.borrow_mut()[parameter]
                    .extend(&[value.widen().re, value.widen().im][..parts])
            }
            Port::Argument(parameter) if graph.parameters[parameter].stored.is_some() => {
                // SAFETY: the item and the entry are within the argument, which is writable.
                unsafe { write_stored(&arguments[parameter], item, entry, value.widen()) }
            }
            Port::Argument(parameter) => {
                if let Some(at) = place::<T>(&arguments[parameter], item, entry) {
                    let adds = graph.parameters[parameter].kind != Kind::Output;
                    // SAFETY: the item and the entry are within the argument, which is writable.
                    unsafe {
                        *at.address = if adds { *at.address + at.adjusted(value) } else { value }
                    };
                }
            }
            _ if value == T::ZERO => {}
            _ => log.record(item, value.widen().re as u32),
        };
        evaluate(graph, &load, &store)?;
    }
    let finish = if T::KIND.real() == ScalarKind::F32 { finish::<f32> } else { finish::<f64> };
    for total in Total::all(graph, arguments) {
        // SAFETY: that is the real type.
        unsafe { finish(&total, parts, &items, &reduced.borrow()[total.number]) };
    }
    Ok(log.into_status())
}

/// Runs the steps on one item, given the ways to an entry of a port.
fn evaluate<T: Scalar>(
    graph: &ChainGraph,
    load: &dyn Fn(Port, usize) -> T,
    store: &dyn Fn(Port, usize, T),
) -> Result<()> {
    let mut values: Vec<Vec<T>> = Vec::new();
    for step in &graph.steps {
        // Entry `entry` of an operand, as it is read over these extents.
        let read = |operand: usize, extents: &[usize], mut entry: usize| {
            let Access { step, mut offset, ref strides } = step.operands[operand];
            for (len, stride) in extents.iter().zip(strides).rev() {
                (offset, entry) = (offset + entry % len * stride, entry / len);
            }
            values[step][offset]
        };
        let (shape, last) = (&step.shape[..], step.shape.last().copied().unwrap_or(1));
        let each = |entry: &dyn Fn(usize) -> T| Vec::from_iter((0..step.len()).map(entry));
        let at_points = |own: &dyn Fn(usize) -> Result<Vec<T>>| {
            (0..step.len() / last).map(own).collect::<Result<Vec<_>>>().map(|all| all.concat())
        };
        values.push(match step.action {
            Action::Load(port) => each(&|entry| load(port, entry)),
            Action::Constant(ref entries) => each(&|entry| T::narrow(entries[entry].value())),
            Action::Map(op) => each(&|entry| {
                apply(op, [0, 1, 2].map(|x| read(x.min(step.operands.len() - 1), shape, entry)))
            }),
            Action::Stack => each(&|entry| read(entry % last, shape, entry)),
            Action::Contract(depth, _) => {
                let extents = step.extents(0);
                each(&|entry| {
                    sum(entry * depth..(entry + 1) * depth, &|term| {
                        read(0, &extents, term) * read(1, &extents, term)
                    })
                })
            }
            Action::Store(port) => {
                (0..step.len()).for_each(|entry| store(port, entry, read(0, shape, entry)));
                Vec::new()
            }
            Action::Call(ref call) => at_points(&|point| {
                let piece = |(x, [rows, cols]): (usize, &[usize; 2])| {
                    let (extents, len) = (step.extents(x), rows * cols);
                    (point * len..(point + 1) * len).map(move |entry| read(x, &extents, entry))
                };
                solve(call, call.pieces.iter().enumerate().flat_map(piece).collect())
            })?,
            Action::Iterate(ref iteration) => {
                let body = iteration.graph(graph, step.operands.len());
                at_points(&|point| {
                    iterate(
                        &body,
                        (0..step.operands.len()).map(|x| read(x, shape, point * last)).collect(),
                        last,
                    )
                })?
            }
        });
    }
    Ok(())
}

/// The first `len` numbers of the state, once the first has run down.
fn iterate<T: Scalar>(body: &ChainGraph, mut state: Vec<T>, len: usize) -> Result<Vec<T>> {
    let number = |port| {
        if let Port::Argument(number) = port {
            number
        } else {
            unreachable!("it has no other port")
        }
    };
    while state[0].widen().re > 0.0 {
        let old = state.clone();
        let new = Cell::from_mut(&mut state[..]).as_slice_of_cells();
        evaluate(body, &|port, _| old[number(port)], &|port, _, value| {
            new[number(port)].set(value)
        })?;
    }
    state.truncate(len);
    Ok(state)
}

/// What the routine leaves of its operands, and the code of its failure.
fn solve<T: Scalar>(call: &Call, mut value: Vec<T>) -> Result<Vec<T>> {
    let (job, starts) = call.job(T::KIND, value.as_mut_ptr().cast(), 1, 1);
    // SAFETY: the job lies within the value.
    let status =
        unsafe { Cpu::plain().run_job(&job, &Bound { starts, owners: Default::default() }) }?;
    value.push(T::narrow(
        f64::from(status.failures()?.first().map_or(0, |failure| failure.code)).into(),
    ));
    Ok(value)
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
        Data::Listed(_) | Data::Scratch(_) | Data::Span(_) => {
            unreachable!("the arguments were checked")
        }
    })
}

fn address<T>(view: &AnyView<Host>, item: usize, entry: usize) -> *mut T {
    view.first.cast::<T>().wrapping_offset(view.offset_of(item, entry))
}

/// The view of an argument that is stored as another type, and the offset of an entry's first real number.
fn stored_place<'a>(
    argument: &'a Argument<Host>,
    item: usize,
    entry: usize,
) -> (&'a AnyView<'a, Host>, isize) {
    let Data::View(view) = &argument.data else { unreachable!("the arguments were checked") };
    (view, view.offset_of(item, entry) << usize::from(argument.element.is_complex))
}

/// # Safety
/// The argument must be a view that has this entry.
unsafe fn read_stored(argument: &Argument<Host>, item: usize, entry: usize) -> C64 {
    let (view, offset) = stored_place(argument, item, entry);
    // SAFETY: the view has this entry, and `S` is the type that its parts are stored as.
    let real = |part| with_stored!(argument.element, S => unsafe { *view.first.cast::<S>().offset(offset + part) }.as_());
    let value = C64::new(real(0), if argument.element.is_complex { real(1) } else { 0.0 });
    if view.conjugated { value.conj() } else { value }
}

/// # Safety
/// The argument must be a writable view that has this entry.
unsafe fn write_stored(argument: &Argument<Host>, item: usize, entry: usize, value: C64) {
    let (view, offset) = stored_place(argument, item, entry);
    for (at, part) in
        (offset..).zip([value.re, value.im]).take(1 + usize::from(argument.element.is_complex))
    {
        // SAFETY: the view is writable and has this entry, and `S` is the type that its parts are stored as.
        with_stored!(argument.element, S => unsafe { *view.first.cast::<S>().offset(at) = part.as_() })
    }
}

/// Writes the result of a reduction. `stored` has the real numbers that each of the items gave it.
///
/// # Safety
/// `R` must be the chain's real type, whose numbers have so many `parts`.
unsafe fn finish<R: Float>(total: &Total<Host>, parts: usize, items: &[usize], stored: &[f64]) {
    let each = total.len * total.reduction.stored_per_entry();
    for entry in 0..total.len {
        let partial = |k: usize| {
            partial_of(total.reduction, items[k], entry, |real| R::of(stored[k * each + real]))
        };
        // SAFETY: `entry` is within the total, and `R` and `parts` are those of the chain's numbers.
        unsafe { total.write(entry, parts, reduce(total.reduction, items.len(), partial)) };
    }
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
        Op::Select | Op::Choose if a == T::ZERO => c,
        Op::Select | Op::Choose => b,
        Op::MulSubtract => apply(Op::MulAdd, [-a, b, c]),
        Op::Scale if a == T::ZERO => T::ZERO,
        Op::Scale => a * b,
        Op::RealPart => of(x),
        Op::ImaginaryPart => of(a.widen().im),
        Op::Conjugate => a.conjugate(),
        Op::Less => truth(x < y),
        Op::LessOrEqual => truth(x <= y),
        Op::Min | Op::Max if x.is_nan() || y.is_nan() => of(f64::NAN),
        Op::Min => of(x.min(y)),
        Op::Max => of(x.max(y)),
        Op::Abs => of(a.widen().norm()),
        Op::Sqrt => of(x.sqrt()),
        Op::Function(function) => of(function.reference()(x)),
        Op::Pow => of(x.powf(y)),
        Op::Atan2 => of(x.atan2(y)),
        _ => unreachable!("{op:?} is not recorded"),
    }
}
