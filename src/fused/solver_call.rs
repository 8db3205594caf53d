//! Recording a batch routine on one matrix, or on one at each point.

use std::fmt::Debug;
use std::sync::Arc;

use super::{Bundle, Item};
use crate::Scalar;
use crate::descriptor::{Content, Routine, SLOTS, Slot, Usage};
use crate::error::{Result, ensure};
use crate::ir::{Action, Call, Origin};
use crate::ops::{Lowered, Size, lowering};
use crate::scalar::ScalarKind;
use crate::view::Axis;

/// One operand of a solver's step.
pub(crate) struct Part {
    name: &'static str,
    usage: Usage,
    content: Content,
    shape: Vec<usize>,
    /// The number of the input that its first rows start as, and how many those are. The rest start as zeros.
    source: Option<(usize, usize)>,
}

/// The shape of an input of a step, after its number.
pub(crate) type Input = (usize, Vec<usize>);

impl Part {
    pub(crate) fn read(name: &'static str, (number, shape): Input) -> Self {
        let source = Some((number, shape.first().copied().unwrap_or(1)));
        Self { name, usage: Usage::Read, content: Content::Scalars, shape, source }
    }

    pub(crate) fn update(name: &'static str, input: Input) -> Self {
        Self { usage: Usage::Update, ..Self::read(name, input) }
    }

    /// It is given its shape by the solver's rule for it.
    pub(crate) fn write() -> Self {
        Self {
            name: "result",
            usage: Usage::Write,
            content: Content::Scalars,
            shape: Vec::new(),
            source: None,
        }
    }

    pub(crate) fn absent() -> Self {
        Self { usage: Usage::Absent, shape: vec![0], ..Self::write() }
    }

    /// Indices and real results are the real parts of the chain's numbers.
    pub(crate) fn holding(self, content: Content) -> Self {
        Self { content: if content == Content::Scalars { content } else { Content::Reals }, ..self }
    }

    /// Gives a result this size, and checks an input.
    fn fit(&mut self, scalar: ScalarKind, operand: usize, size: Size) -> Result<Slot> {
        if self.usage == Usage::Write {
            self.shape = size.shape().to_vec();
        } else if let Some(given) = size.given_rows {
            let (name, [rows, cols]) = (self.name, self.sides());
            ensure!(
                rows == given,
                Shape,
                "operand {name}: expected {given} rows, as A has, found {rows} x {cols}"
            );
            self.shape = size.shape()[..self.shape.len().max(1)].to_vec();
        }
        size.fit("solver", self.slot(scalar, operand))
    }

    fn sides(&self) -> [usize; 2] {
        [0, 1].map(|axis| self.shape.get(axis).copied().unwrap_or(1))
    }

    pub(super) fn slot(&self, scalar: ScalarKind, operand: usize) -> Slot {
        let Self { name, usage, content, .. } = *self;
        let ([rows, cols], unit) = (self.sides(), scalar.bytes() / content.bytes(scalar));
        let axes =
            [Axis::new(rows, (cols * unit) as isize), Axis::new(cols, unit as isize), Axis::UNIT];
        if usage == Usage::Absent {
            Slot::ABSENT
        } else {
            Slot { name, operand, content, usage, axes, ..Slot::ABSENT }
        }
    }
}

/// Holds a slot to a size, or gives it that size.
pub(crate) type Fit<'a> = &'a mut dyn FnMut(Slot, Size) -> Result<Slot>;

/// A step whose value is its operands end to end. It is not yet known whether it is inline.
pub(crate) struct Plan<const N: usize> {
    pub(crate) call: Call,
    parts: [Part; N],
    /// The input that each piece starts as, if it has one.
    sources: Vec<Option<usize>>,
}

impl<const N: usize> Plan<N> {
    /// That of a solver with these options, given the shapes of its inputs. `parts` makes its operands of those.
    pub(crate) fn new<const K: usize>(
        scalar: ScalarKind,
        (solver, options): (&'static str, &[&dyn Debug]),
        inputs: [Vec<usize>; K],
        parts: impl FnOnce([Input; K]) -> [Part; N],
        lower: impl FnOnce([Slot; N], Fit) -> Result<Lowered>,
    ) -> Result<Self> {
        let mut parts = parts(std::array::from_fn(|number| (number, inputs[number].clone())));
        let given = std::array::from_fn(|operand| parts[operand].slot(scalar, operand));
        let (routine, slots) = lower(given, &mut |slot, size| match slot.is_absent() {
            true => Ok(slot),
            false => parts[slot.operand].fit(scalar, slot.operand, size),
        })?;
        let (mut starts, mut pieces, mut sources, mut len) =
            ([0; SLOTS], Vec::new(), Vec::new(), 0);
        for (part, start) in parts.iter().zip(&mut starts) {
            let [rows, cols] = part.sides();
            let given = part.source.map_or(0, |(_, own)| own.min(rows));
            for (source, rows) in [(part.source, given), (None, rows - given)] {
                if rows > 0 {
                    pieces.push([rows, cols]);
                    sources.push(source.map(|(number, _)| number));
                }
            }
            (*start, len) = (len, len + rows * cols);
        }
        let options = options.iter().map(|option| format!("{option:?}")).collect();
        let origin = Arc::new(Origin { solver, options, inputs: inputs.into() });
        Ok(Self {
            call: Call { routine, slots, starts, pieces, is_inline: false, origin },
            parts,
            sources,
        })
    }

    /// Records it for these inputs, and returns the view of each operand.
    pub(crate) fn record<'c, T: Scalar>(self, inputs: &[Item<'c, T>]) -> Result<[Item<'c, T>; N]> {
        let (Self { call, parts, sources }, chain) = (self, inputs[0].chain);
        let (routine, slots, len) = (call.routine, &call.slots, call.len());
        let zero = chain.number(0.0).access(chain, vec![0; 2])?;
        let read = |input: Item<T>| {
            input.access(chain, [input.strides(), vec![0; 2]].concat()[..2].to_vec())
        };
        let operands = sources
            .iter()
            .map(|source| source.map_or(Ok(zero.clone()), |number| read(inputs[number])));
        let operands = operands.collect::<Result<_>>()?;
        // The limit on entries is for each operand and result, and not for all of them together.
        parts
            .iter()
            .filter(|part| part.usage != Usage::Absent)
            .try_for_each(|part| chain.check_entries(&part.shape))?;

        let (points, is_in_loop) =
            (chain.at_points(&[])?, chain.edit(|recorder| recorder.scope.loop_points.is_some())?);
        let is_inline = Call::suits_inline(routine, slots, is_in_loop || !points.is_empty());
        ensure!(
            Call::has_formulas(routine) || !is_in_loop,
            Argument,
            "this solver cannot be a step within a loop"
        );
        let (side, found) = (Call::POINT_SIDE, &parts[slots[0].operand].shape);
        ensure!(
            is_inline || !is_in_loop,
            Shape,
            "expected sides of at most {side} within a loop, found a matrix of shape {found:?}"
        );
        let (_, name) = chain.caller.get().expect("a step is being recorded");
        let place = chain.place();
        let action = Action::Call(Box::new(Call { is_inline, ..call.clone() }));
        let whole = chain.edit(|recorder| {
            let whole = recorder.record(&[&points[..], &[len + 1]].concat(), action, operands)?;
            recorder.refuse_derivative(
                &whole,
                &format!("the `{name}` at {place} has no derivative; use `frozen`"),
            );
            if routine.can_fail() {
                recorder.watch(&points, whole.at(points.len(), &[len]), Some(&whole))?;
            }
            Result::Ok(whole)
        })??;
        let mut views = [chain.stand_in(); N];
        for ((view, part), start) in views
            .iter_mut()
            .zip(&parts)
            .zip(call.starts)
            .filter(|((_, part), _)| part.usage != Usage::Absent)
        {
            *view = chain.part(&whole, start, &part.shape)?;
        }
        Ok(views)
    }
}

/// The norm is a step of this kind too, though it is no solver.
pub(crate) fn plan_norm(scalar: ScalarKind, x: Vec<usize>) -> Result<Plan<2>> {
    let parts = |[x]: [Input; 1]| [Part::read("x", x), Part::write().holding(Content::Reals)];
    Plan::new(scalar, ("norm", &[]), [x], parts, |[x, norm], fit| {
        lowering::lowered(Routine::Norm, [x, fit(norm, Size::NUMBER)?])
    })
}

impl<'c, T: Scalar> Item<'c, T> {
    /// Records `one` for [each matrix](Self::on_matrices) of the operands.
    #[track_caller]
    pub(crate) fn solver<const N: usize, B: Bundle<'c, T>>(
        name: &'static str,
        operands: [Self; N],
        axes: [usize; N],
        one: impl FnOnce([Self; N]) -> Result<B>,
    ) -> B {
        operands[0].chain.attempt_all(name, || Self::on_matrices(operands, axes, one))
    }
}
