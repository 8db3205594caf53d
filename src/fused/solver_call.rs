//! Recording a batch routine on one matrix, or on one at each point.

use super::Item;
use crate::Scalar;
use crate::descriptor::{Content, SLOTS, Slot, Usage};
use crate::error::{Result, ensure};
use crate::ir::{Action, Call};
use crate::ops::Lowered;
use crate::view::Axis;

/// One operand of a solver's step.
pub(super) struct Part<'c, T: Scalar> {
    name: &'static str,
    usage: Usage,
    content: Content,
    pub(super) shape: Vec<usize>,
    /// What its first rows start as. The rest start as zeros.
    source: Option<Item<'c, T>>,
}

impl<'c, T: Scalar> Part<'c, T> {
    pub(super) fn read(name: &'static str, item: Item<'c, T>) -> Self {
        Self {
            name,
            usage: Usage::Read,
            content: Content::Scalars,
            shape: item.shape(),
            source: Some(item),
        }
    }

    pub(super) fn update(name: &'static str, item: Item<'c, T>) -> Self {
        Self { usage: Usage::Update, ..Self::read(name, item) }
    }

    pub(super) fn write(shape: &[usize]) -> Self {
        Self {
            name: "result",
            usage: Usage::Write,
            content: Content::Scalars,
            shape: shape.to_vec(),
            source: None,
        }
    }

    pub(super) fn absent() -> Self {
        Self { usage: Usage::Absent, ..Self::write(&[0]) }
    }

    /// Pivots and real results are the real parts of the chain's numbers.
    pub(super) fn real(self) -> Self {
        Self { content: Content::Reals, ..self }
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

/// Records a step whose value is its operands end to end, and returns the view of each. The first has a source.
pub(super) fn call<'c, T: Scalar, const N: usize>(
    parts: [Part<'c, T>; N],
    lower: impl FnOnce(&'static str, [Slot; N]) -> Result<Lowered>,
) -> Result<[Item<'c, T>; N]> {
    let chain = parts[0].source.expect("it has one").chain;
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
    let (routine, slots) =
        lower("solver", std::array::from_fn(|operand| parts[operand].slot(operand)))?;
    // The limit on entries is for each operand and result, and not for all of them together.
    parts
        .iter()
        .filter(|part| part.usage != Usage::Absent)
        .try_for_each(|part| chain.check_entries(&part.shape))?;

    let (points, is_in_loop) =
        (chain.at_points(&[])?, chain.edit(|recorder| recorder.scope.loop_points.is_some())?);
    let is_inline = Call::suits_inline(routine, &slots, is_in_loop || !points.is_empty());
    let (side, found) = (Call::POINT_SIDE, &parts[0].shape);
    ensure!(
        is_inline || !is_in_loop,
        Shape,
        "expected sides of at most {side} within a loop, found a matrix of shape {found:?}"
    );
    let action = Action::Call(Box::new(Call { routine, slots, starts, pieces, is_inline }));
    let whole = chain.edit(|recorder| {
        let whole = recorder.record(&[&points[..], &[len + 1]].concat(), action, operands)?;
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
