//! Recording a batch routine on one matrix, or on one at each point.

use super::{Bundle, Item};
use crate::Scalar;
use crate::descriptor::{Content, SLOTS, Slot, Usage};
use crate::error::{Result, ensure};
use crate::ir::{Action, Call};
use crate::ops::{Lowered, Size};
use crate::view::Axis;

/// One operand of a solver's step.
pub(crate) struct Part<'c, T: Scalar> {
    name: &'static str,
    usage: Usage,
    content: Content,
    shape: Vec<usize>,
    /// What its first rows start as. The rest start as zeros.
    source: Option<Item<'c, T>>,
}

impl<'c, T: Scalar> Part<'c, T> {
    pub(crate) fn read(name: &'static str, item: Item<'c, T>) -> Self {
        Self {
            name,
            usage: Usage::Read,
            content: Content::Scalars,
            shape: item.shape(),
            source: Some(item),
        }
    }

    pub(crate) fn update(name: &'static str, item: Item<'c, T>) -> Self {
        Self { usage: Usage::Update, ..Self::read(name, item) }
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
    fn fit(&mut self, operand: usize, size: Size) -> Result<Slot> {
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
        size.fit("solver", self.slot(operand))
    }

    fn sides(&self) -> [usize; 2] {
        [0, 1].map(|axis| self.shape.get(axis).copied().unwrap_or(1))
    }

    pub(super) fn slot(&self, operand: usize) -> Slot {
        let Self { name, usage, content, .. } = *self;
        let ([rows, cols], unit) = (self.sides(), T::KIND.bytes() / content.bytes(T::KIND));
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
type Fit<'a> = &'a mut dyn FnMut(Slot, Size) -> Result<Slot>;

/// Records a step whose value is its operands end to end, and returns the view of each.
pub(crate) fn call<'c, T: Scalar, const N: usize>(
    mut parts: [Part<'c, T>; N],
    lower: impl FnOnce([Slot; N], Fit) -> Result<Lowered>,
) -> Result<[Item<'c, T>; N]> {
    let chain = parts.iter().find_map(|part| part.source).expect("it has an input").chain;
    let given = std::array::from_fn(|operand| parts[operand].slot(operand));
    let (routine, slots) = lower(given, &mut |slot, size| match slot.is_absent() {
        true => Ok(slot),
        false => parts[slot.operand].fit(slot.operand, size),
    })?;
    let (mut starts, mut pieces, mut operands, mut len) = ([0; SLOTS], Vec::new(), Vec::new(), 0);
    let zero = chain.number(0.0).access(chain, vec![0; 2])?;
    for (part, start) in parts.iter().zip(&mut starts) {
        let ([rows, cols], given) =
            (part.sides(), part.source.map_or(0, |source| source.sides()[0].min(part.sides()[0])));
        if let Some(source) = part.source {
            pieces.push([given, cols]);
            operands
                .push(source.access(chain, [source.strides(), vec![0; 2]].concat()[..2].to_vec())?);
        }
        if given < rows {
            pieces.push([rows - given, cols]);
            operands.push(zero.clone());
        }
        (*start, len) = (len, len + rows * cols);
    }
    // The limit on entries is for each operand and result, and not for all of them together.
    parts
        .iter()
        .filter(|part| part.usage != Usage::Absent)
        .try_for_each(|part| chain.check_entries(&part.shape))?;

    let (points, is_in_loop) =
        (chain.at_points(&[])?, chain.edit(|recorder| recorder.scope.loop_points.is_some())?);
    let is_inline = Call::suits_inline(routine, &slots, is_in_loop || !points.is_empty());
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
    let (place, name) = chain.caller.get().expect("a step is being recorded");
    let action = Action::Call(Box::new(Call { routine, slots, starts, pieces, is_inline }));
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
        .zip(starts)
        .filter(|((_, part), _)| part.usage != Usage::Absent)
    {
        *view = chain.part(&whole, start, &part.shape)?;
    }
    Ok(views)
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
