//! Derivatives along a direction. The *tangent* of a step is the change in its value, as a step of the same layout.
//!
//! Only pointwise steps, stacks and contractions have rules. The results of a solver or of a root are read through
//! [`Op::Follow`], with a formula of such steps that has the same derivatives.

use std::collections::HashMap;

use super::Recorder;
use crate::error::{Result, error};
use crate::ir::builder::{Builder, Real};
use crate::ir::graph::{Access, Action, ChainGraph, Step};
use crate::ir::maths::Function;
use crate::ir::op::Op;
use crate::scalar::C64;

/// A copy of a value that only one closure reads, so that what depends on it is known.
#[derive(Clone)]
pub(crate) struct Variable {
    pub(crate) value: Access,
    pub(super) shape: Vec<usize>,
    /// The axes that its steps have. There is a step for each entry of the others.
    pub(super) kept: usize,
    pub(super) steps: Vec<usize>,
}

/// For each step that changes, the read of all its tangent.
pub(super) type Tangents = HashMap<usize, Access>;

impl Recorder {
    /// It has a step for each entry if that is asked for, and otherwise if a step of its shape would be split.
    pub(crate) fn variable(
        &mut self,
        shape: &[usize],
        value: &Access,
        by_entries: bool,
    ) -> Result<Variable> {
        let kept = self.kept_axes(shape, 1).unwrap_or(if by_entries {
            self.scope.points.len()
        } else {
            shape.len()
        });
        let copy = |entry: Access| {
            Step::new(shape[..kept].to_vec(), Action::Map(Op::Follow), vec![entry; 2])
        };
        let entries = self.entries(shape, kept, value)?;
        let steps =
            Vec::from_iter(entries.into_iter().map(|entry| self.builder.add_new(copy(entry))));
        let value = self.joined(
            shape,
            kept,
            steps.iter().map(|&step| Access::whole(step, &shape[..kept])).collect(),
        );
        Ok(Variable { value, shape: shape.to_vec(), kept, steps })
    }

    /// How each of the outputs, which have these shapes, changes as the variables do along the directions.
    pub(crate) fn tangents(
        &mut self,
        directions: &[(&Variable, Access)],
        outputs: &[(Vec<usize>, Access)],
    ) -> Result<Vec<Access>> {
        let mut tangents = Tangents::new();
        for (variable, direction) in directions {
            let entries = self.entries(&variable.shape, variable.kept, direction)?;
            tangents.extend(variable.steps.iter().copied().zip(entries));
        }
        self.propagate(&mut tangents, outputs.iter().map(|(_, output)| output.step))?;
        Ok(outputs
            .iter()
            .map(|(shape, output)| self.tangent_or_zero(&tangents, output, shape))
            .collect())
    }

    /// The derivative of each entry of `output` by each of a variable that has a step for each. Those are the last axis.
    pub(crate) fn jacobian(
        &mut self,
        variable: &Variable,
        shape: &[usize],
        output: &Access,
    ) -> Result<Access> {
        let (kept, points) = (variable.kept, self.scope.points.len());
        let (inner_points, len) = (
            shape[kept..points].iter().product::<usize>(),
            variable.shape[points..].iter().product(),
        );
        let mut columns = Vec::new();
        for column in 0..len {
            let steps = (0..inner_points).map(|point| variable.steps[point * len + column]);
            let mut tangents = steps.map(|step| (step, self.number(1.0, kept))).collect();
            self.propagate(&mut tangents, [output.step].into_iter())?;
            columns.push(self.tangent_or_zero(&tangents, output, shape).with_rank(shape.len() + 1));
        }
        let stack = Step::new([shape, &[len]].concat(), Action::Stack, columns);
        let Some(kept) = self.kept_axes(shape, 1) else { return Ok(self.add(stack)) };
        let entries = crate::ir::access::indices(&stack.shape[kept..])
            .map(|index| self.entry(&stack, kept, &index))
            .collect();
        Ok(self.joined(&stack.shape, kept, entries))
    }

    /// Notes the message for a derivative that reaches this value of a loop or a solver.
    pub(crate) fn refuse_derivative(&mut self, value: &Access, message: &str) {
        for step in self.sources(value.step) {
            self.refusals.insert(step, message.into());
        }
    }

    pub(super) fn tangent_or_zero(
        &self,
        tangents: &Tangents,
        access: &Access,
        extents: &[usize],
    ) -> Access {
        self.tangent_of(tangents, access, extents)
            .unwrap_or_else(|| self.number(0.0, extents.len()))
    }

    /// The read of a tangent that goes with this read of its step, or `None` if that does not change.
    fn tangent_of(
        &self,
        tangents: &Tangents,
        access: &Access,
        extents: &[usize],
    ) -> Option<Access> {
        let tangent = tangents.get(&access.step)?;
        let shape = self.builder.graph.borrow().steps[access.step].shape.clone();
        let direct = tangent.composed(&shape, access, extents).unwrap_or_else(|| {
            let copy =
                self.builder.add(Step::new(shape, Action::Map(Op::Copy), vec![tangent.clone()]));
            Access { step: copy, ..access.clone() }
        });
        Some(self.builder.graph.borrow().forwarded(direct, extents))
    }

    /// Adds the tangents of the steps between those that have one and the outputs.
    pub(super) fn propagate(
        &mut self,
        tangents: &mut Tangents,
        outputs: impl Iterator<Item = usize>,
    ) -> Result<()> {
        for number in between(self.graph(), tangents, outputs) {
            let step = self.graph().steps[number].clone();
            let (extents, shape) = (step.extents(0), &step.shape[..]);
            let tangent = match step.action {
                Action::Map(op) => {
                    self.builder.set_shape(shape);
                    let operand = |x: usize| step.operands.get(x).unwrap_or(&step.operands[0]);
                    let values = [0, 1].map(|x| self.builder.read(operand(x).clone()));
                    let changes = [0, 1, 2].map(|x| {
                        Some(self.builder.read(self.tangent_of(tangents, operand(x), shape)?))
                    });
                    rule(op, values, self.builder.read(Access::whole(number, shape)), changes)
                        .map(Real::access)
                }
                Action::Stack => {
                    let operands = step
                        .operands
                        .iter()
                        .map(|x| self.tangent_or_zero(tangents, x, shape))
                        .collect();
                    Some(self.add(Step { operands, ..step }))
                }
                Action::Contract(..) => {
                    let mut terms = Vec::new();
                    for x in 0..2 {
                        let Some(tangent) = self.tangent_of(tangents, &step.operands[x], &extents)
                        else {
                            continue;
                        };
                        let mut term = step.clone();
                        term.operands[x] = tangent;
                        terms.push(self.add(term));
                    }
                    terms.into_iter().reduce(|a, b| {
                        self.add(Step::new(shape.to_vec(), Action::Map(Op::Add), vec![a, b]))
                    })
                }
                _ => return Err(error!(Argument, "{}", self.refusals[&number])),
            };
            tangents.extend(tangent.map(|tangent| (number, tangent)));
        }
        self.check_size()
    }
}

/// The operands whose changes change a step.
fn moving(step: &Step) -> &[Access] {
    match step.action {
        Action::Map(Op::Follow | Op::Select | Op::Choose) => &step.operands[1..],
        Action::Map(op) if op.gives_mask() => &[],
        Action::Map(Op::Function(Function::Floor | Function::Signum)) => &[],
        _ => &step.operands,
    }
}

/// The steps, in order, by which those that have tangents change the outputs.
fn between(
    graph: &ChainGraph,
    tangents: &Tangents,
    outputs: impl Iterator<Item = usize>,
) -> Vec<usize> {
    let start = tangents.keys().copied().min().unwrap_or(graph.steps.len());
    let mut changes = Vec::new();
    for (number, step) in graph.steps.iter().enumerate().skip(start) {
        let follows = moving(step).iter().any(|x| x.step >= start && changes[x.step - start]);
        changes.push(follows || tangents.contains_key(&number));
    }
    let (mut unseen, mut steps) = (Vec::from_iter(outputs), Vec::new());
    while let Some(number) = unseen.pop() {
        if number >= start
            && std::mem::take(&mut changes[number - start])
            && !tangents.contains_key(&number)
        {
            steps.push(number);
            unseen.extend(moving(&graph.steps[number]).iter().map(|x| x.step));
        }
    }
    steps.sort_unstable();
    steps
}

/// A sum of products that is being made. It leaves out the terms that are known to be 0, and the factors of 1.
#[derive(Clone, Copy)]
pub(super) struct Sum<'b>(pub(super) Option<Real<'b>>);

impl<'b> Sum<'b> {
    pub(super) fn add(self, term: Option<Real<'b>>) -> Self {
        Self(self.0.into_iter().chain(term).reduce(|a, b| a + b))
    }

    pub(super) fn subtract(self, term: Option<Real<'b>>) -> Self {
        term.map_or(self, |term| Self(Some(self.0.map_or_else(|| -term, |sum| sum - term))))
    }

    /// Adds or subtracts a change times a factor, which is only made if there is a change.
    pub(super) fn with(
        self,
        is_added: bool,
        change: Option<Real<'b>>,
        factor: impl FnOnce() -> Real<'b>,
    ) -> Self {
        let Some(change) = change else { return self };
        let (factor, builder): (_, &Builder) = (factor(), change.builder);
        let is_one = |x: Real| builder.graph.borrow().number(&x.access()) == Some(C64::ONE);
        let term = match self.0 {
            _ if is_one(change) => factor,
            _ if is_one(factor) => change,
            Some(sum) => {
                return Self(Some(if is_added {
                    sum.plus(change, factor)
                } else {
                    sum.minus(change, factor)
                }));
            }
            None => change * factor,
        };
        if is_added { self.add(Some(term)) } else { self.subtract(Some(term)) }
    }
}

/// The tangent of a pointwise step that has the value `y`. At a kink it is that of one side.
fn rule<'b>(
    op: Op,
    [a, b]: [Real<'b>; 2],
    y: Real<'b>,
    [da, db, dc]: [Option<Real<'b>>; 3],
) -> Option<Real<'b>> {
    let (none, zero, one) = (Sum(None), a.of(0.0), a.of(1.0));
    let either = |op, mask, first: Option<_>, second: Option<_>| {
        Sum(Some(a.builder.map(op, &[mask, first.unwrap_or(zero), second.unwrap_or(zero)])))
    };
    let sum =
        match op {
            Op::Copy => Sum(da),
            Op::Follow => Sum(db),
            Op::Negate => none.subtract(da),
            Op::Add => Sum(da).add(db),
            Op::Subtract => Sum(da).subtract(db),
            Op::Multiply => none.with(true, da, || b).with(true, db, || a),
            Op::MulAdd | Op::MulSubtract => {
                Sum(dc).with(op == Op::MulAdd, da, || b).with(op == Op::MulAdd, db, || a)
            }
            Op::Scale => Sum(da.map(|da| da.binary(op, b))).add(db.map(|db| a.binary(op, db))),
            Op::Divide => none.with(true, Sum(da).with(false, db, || y).0, || one / b),
            Op::Sqrt => none.with(true, da, || a.of(0.5) / y),
            Op::Abs => none.with(true, da, || a.less(zero).select(a.of(-1.0), one)),
            Op::Select | Op::Choose => either(op, a, db, dc),
            Op::Min => either(Op::Select, b.binary(Op::Less, a), db, da),
            Op::Max => either(Op::Select, a.binary(Op::Less, b), db, da),
            Op::Function(function) => none.with(true, da, || function.slope(a, y).unwrap_or(zero)),
            Op::Pow => none
                .with(true, da, || b.binary(Op::Scale, a.binary(Op::Pow, b - 1.0)))
                .with(true, db, || y.binary(Op::Scale, a.unary(Op::Function(Function::Ln)))),
            Op::Atan2 => none.with(true, none.with(true, da, || b).with(false, db, || a).0, || {
                one / (a * a).plus(b, b)
            }),
            _ => unreachable!("{op:?} is not recorded on real numbers that change"),
        };
    sum.0
}
