//! A fused chain, one item and one entry at a time.

use crate::argument::{AnyView, Argument, Data};
use crate::backend::{Cpu, Executor, FailureLog, Status};
use crate::descriptor::Bound;
use crate::error::Result;
use crate::ir::{Access, Action, Op, Program};
use crate::scalar::{C64, Scalar, quotient};
use crate::view::Host;

/// # Safety
/// The arguments must have been checked against `program`, for `count` items of type `T`.
pub(super) unsafe fn run<T: Scalar>(
    program: &Program,
    count: usize,
    arguments: &[Argument<Host>],
) -> Result<Status> {
    let log = FailureLog::new(count);
    for item in 0..count {
        let mut values: Vec<Vec<T>> = Vec::new();
        for step in &program.steps {
            if let Action::Routine(embedded) = &step.action {
                let entry = |[operand, i, j]: [usize; 3]| {
                    let Access { step, offset, strides } = &step.operands[operand];
                    values[*step][offset + i * strides[0] + j * strides[1]]
                };
                let mut value: Vec<T> = embedded.sources().map(entry).collect();
                value.resize(step.len(), T::ZERO);
                let (job, starts) = embedded.job(T::KIND, value.as_mut_ptr().cast(), 1, 1);
                // SAFETY: the job lies within the value.
                let status = unsafe {
                    Cpu::plain().run_job(&job, &Bound { starts, owners: Default::default() })
                }?;
                status.failures()?.into_iter().for_each(|failure| log.record(item, failure.code));
                values.push(value);
                continue;
            }
            let read = |access: &Access, mut entry: usize, l: usize| {
                let mut offset = access.offset
                    + access.strides.get(step.shape.len()).map_or(0, |stride| l * stride);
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
            let entry = |entry: usize| match &step.action {
                Action::Load(parameter) => {
                    let (source, conjugated) = place(*parameter, entry);
                    // SAFETY: the item and the entry are within the argument.
                    let value = unsafe { *source };
                    if conjugated { value.conjugate() } else { value }
                }
                Action::Constant(entries) => T::narrow(entries[entry]),
                Action::Position => T::narrow(C64::from(item as f64)),
                Action::Map(op) => apply(*op, |operand| read(&step.operands[operand], entry, 0)),
                Action::Contract(depth) => (0..*depth).fold(T::ZERO, |sum, l| {
                    sum + read(&step.operands[0], entry, l) * read(&step.operands[1], entry, l)
                }),
                Action::Routine(_) => unreachable!("it makes all its entries at once"),
                Action::Store(parameter) => {
                    let (target, value) =
                        (place(*parameter, entry).0, read(&step.operands[0], entry, 0));
                    let adds = matches!(arguments[*parameter].data, Data::Indexed(..));
                    // SAFETY: as for a load, and the argument is writable.
                    unsafe { *target = if adds { *target + value } else { value } };
                    value
                }
            };
            values.push((0..step.len()).map(entry).collect());
        }
    }
    Ok(log.into_status())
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

fn apply<T: Scalar>(op: Op, x: impl Fn(usize) -> T) -> T {
    let real = |operand| x(operand).widen().re;
    let (of, truth) =
        (|value: f64| T::narrow(C64::from(value)), |yes| if yes { T::ONE } else { T::ZERO });
    match op {
        Op::Copy => x(0),
        Op::Negate => -x(0),
        Op::Add => x(0) + x(1),
        Op::Subtract => x(0) - x(1),
        Op::Multiply => x(0) * x(1),
        Op::Divide => quotient(x(0), x(1)),
        Op::MultiplyAdd => x(0) * x(1) + x(2),
        Op::Equal => truth(x(0) == x(1)),
        Op::Select => x(if x(0) == T::ZERO { 2 } else { 1 }),
        Op::Less => truth(real(0) < real(1)),
        Op::LessOrEqual => truth(real(0) <= real(1)),
        Op::Min | Op::Max if real(0).is_nan() || real(1).is_nan() => of(f64::NAN),
        Op::Min => of(real(0).min(real(1))),
        Op::Max => of(real(0).max(real(1))),
        Op::Abs => of(real(0).abs()),
        Op::Sqrt => of(real(0).sqrt()),
        Op::Exp => of(real(0).exp()),
        Op::Ln => of(real(0).ln()),
    }
}
