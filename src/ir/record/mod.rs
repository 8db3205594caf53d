//! Recording a graph, with the closures that a chain's steps can take.
//!
//! Within `map`, each step has the axes that are mapped over before its own. Those are its *points*. Within any closure
//! a step on a small matrix is *split* into one step for each entry, and its value is a stack of those that later steps
//! read through. So a material becomes scalar arithmetic at each point, in which derivatives can leave out their zeros.

mod failures;
mod forward;
mod looping;
mod reverse;

use std::collections::HashMap;

use self::failures::Watch;
pub(crate) use self::forward::Variable;
use super::access::indices;
use super::builder::Builder;
use super::graph::{Access, Action, ChainGraph, Literal, Port, Step};
use super::op::Op;
use super::passes::{MAX_STEPS, prune};
use crate::error::{Result, ensure};
use crate::scalar::ScalarKind;

/// The most entries of a matrix that is split, and the most multiplications of a product.
const SPLIT_ENTRIES: usize = 36;
const SPLIT_TERMS: usize = 216;
/// The most operands that all stacks of a chain may have together.
const MAX_STACKED: usize = 1 << 20;

#[derive(Clone, Debug)]
pub(crate) struct Recorder {
    builder: Builder,
    pub(crate) scope: Scope,
    watches: Vec<Watch>,
    /// The number of each message that a failure can have.
    messages: HashMap<String, usize>,
    /// For each loop and solver, the message of an attempt to differentiate it directly.
    refusals: HashMap<usize, String>,
    stacked: usize,
}

/// What the closures round a step mean for it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Scope {
    pub(crate) is_closure: bool,
    /// The extents of the axes of the points.
    pub(crate) points: Vec<usize>,
    /// How many of those axes the innermost loop has, if there is one. Its body is split along all others.
    pub(crate) loop_points: Option<usize>,
    /// How many derivatives are being taken of it.
    pub(crate) order: usize,
    /// A number that is 0 at the points that have not chosen this side of each `when`.
    pub(crate) path: Option<Access>,
}

/// How a fold makes one of two entries. Each gives the same if an entry is taken twice.
#[derive(Clone, Copy)]
pub(crate) enum Pick {
    By(Op),
    FirstThatIsNotZero,
}

impl Recorder {
    pub(crate) fn new(scalar: ScalarKind) -> Self {
        let (scope, watches, messages, refusals) = Default::default();
        let builder = Builder::like(&ChainGraph::new(scalar, Vec::new()));
        Self { builder, scope, watches, messages, refusals, stacked: 0 }
    }

    pub(crate) fn graph(&mut self) -> &mut ChainGraph {
        self.builder.graph.get_mut()
    }

    pub(crate) fn check_size(&mut self) -> Result<()> {
        self.check_room(0)
    }

    fn check_room(&mut self, steps: usize) -> Result<()> {
        ensure!(
            self.graph().steps.len() + steps <= MAX_STEPS,
            Argument,
            "expected a chain of at most {MAX_STEPS} steps"
        );
        ensure!(
            self.stacked <= MAX_STACKED,
            Argument,
            "expected a chain that stacks at most {MAX_STACKED} values"
        );
        Ok(())
    }

    /// A load or a constant, which has no points. Returns its number.
    pub(crate) fn leaf(&mut self, shape: &[usize], action: Action) -> usize {
        let step = Step::new(shape.to_vec(), action, Vec::new());
        if self.scope.is_closure && shape.is_empty() {
            self.builder.add(step)
        } else {
            self.builder.add_new(step)
        }
    }

    /// A number for all entries of a step of this rank.
    fn number(&self, value: f64, rank: usize) -> Access {
        let step = Step::new(Vec::new(), Action::Constant(vec![Literal::new(value)]), Vec::new());
        Access::everywhere(self.builder.add(step), rank)
    }

    /// Records a step whose shape begins with the points, and gives the read of all its value.
    pub(crate) fn record(
        &mut self,
        shape: &[usize],
        action: Action,
        operands: Vec<Access>,
    ) -> Result<Access> {
        let (step, is_complex) =
            (Step::new(shape.to_vec(), action, operands), self.builder.is_complex());
        let kept = match &step.action {
            Action::Call(call) if !call.is_inline => Some(0),
            Action::Call(_) | Action::Iterate(_) => self.scope.loop_points,
            // Complex numbers have no fused product.
            Action::Contract(_, fold) if fold.is_some() || is_complex => self.scope.loop_points,
            _ => self.kept_axes(shape, step.depth()),
        };
        match (kept, &step.action) {
            (None, _) => Ok(self.add(step)),
            (Some(kept), Action::Call(_) | Action::Iterate(_)) => self.at_each_point(&step, kept),
            (Some(kept), _) => {
                self.check_room(shape[kept..].iter().product::<usize>() * step.depth())?;
                let entries =
                    indices(&shape[kept..]).map(|index| self.entry(&step, kept, &index)).collect();
                Ok(self.joined(shape, kept, entries))
            }
        }
    }

    fn pointwise(&mut self, shape: &[usize], op: Op, operands: &[&Access]) -> Result<Access> {
        self.record(shape, Action::Map(op), operands.iter().map(|&x| x.clone()).collect())
    }

    /// How many axes the steps keep that one of this shape and depth is split into, if it is split.
    fn kept_axes(&self, shape: &[usize], depth: usize) -> Option<usize> {
        let points = self.scope.points.len();
        let is_small = || {
            let (own, entries) = (&shape[points..], shape[points..].iter().product::<usize>());
            own.iter().filter(|&&len| len > 1).count() <= 2
                && entries <= SPLIT_ENTRIES
                && entries * depth <= SPLIT_TERMS
        };
        self.scope.loop_points.or_else(|| (self.scope.is_closure && is_small()).then_some(points))
    }

    /// Within a closure, no step is made twice.
    fn add(&mut self, mut step: Step) -> Access {
        self.graph().forward_operands(&mut step);
        self.stacked += if step.action == Action::Stack { step.operands.len() } else { 0 };
        let shape = step.shape.clone();
        Access::whole(
            if self.scope.is_closure { self.builder.add(step) } else { self.builder.add_new(step) },
            &shape,
        )
    }

    /// One entry of a step that is split.
    fn entry(&mut self, step: &Step, kept: usize, index: &[usize]) -> Access {
        let (shape, operand) = (&step.shape[..kept], |x: &Access| x.at(kept, index));
        let mut add = |op, operands| self.add(Step::new(shape.to_vec(), Action::Map(op), operands));
        match step.action {
            Action::Map(Op::Copy) => operand(&step.operands[0]),
            Action::Stack => operand(&step.operands[index[index.len() - 1]]),
            Action::Map(op) => add(op, step.operands.iter().map(operand).collect()),
            _ => (0..step.depth())
                .fold(None, |sum: Option<Access>, term| {
                    let factors = step.operands.iter().map(|x| operand(x).at(kept, &[term]));
                    Some(add(
                        if term == 0 { Op::Multiply } else { Op::MulAdd },
                        factors.chain(sum).collect(),
                    ))
                })
                .expect("a sum has terms"),
        }
    }

    /// The value of this shape whose entries, past the axes that are kept, are these.
    fn joined(&mut self, shape: &[usize], kept: usize, entries: Vec<Access>) -> Access {
        if let [only] = &entries[..] {
            return only.with_rank(shape.len());
        }
        let operands = entries.iter().map(|x| x.with_rank(kept + 1)).collect();
        let stack = Step::new([&shape[..kept], &[entries.len()]].concat(), Action::Stack, operands);
        Access::whole(self.add(stack).step, shape)
    }

    /// The entries of a value, past the axes that are kept.
    fn entries(&mut self, shape: &[usize], kept: usize, value: &Access) -> Result<Vec<Access>> {
        self.check_room(shape[kept..].iter().product())?;
        let graph = self.graph();
        Ok(indices(&shape[kept..])
            .map(|index| graph.forwarded(value.at(kept, &index), &shape[..kept]))
            .collect())
    }

    /// Records a call or a loop once for each point along the axes that are not kept.
    fn at_each_point(&mut self, step: &Step, kept: usize) -> Result<Access> {
        let (points, len) = step.shape.split_at(step.shape.len() - 1);
        let (shape, mut entries) = ([&points[..kept], len].concat(), Vec::new());
        for index in indices(&points[kept..]) {
            let operands = step.operands.iter().map(|x| x.at(kept, &index)).collect();
            let mut own = Step::new(shape.clone(), step.action.clone(), operands);
            // The body of a loop takes only single numbers from outside.
            if let (Action::Call(call), Some(_)) = (&step.action, self.scope.loop_points) {
                for (operand, sides) in own.operands.iter_mut().zip(&call.pieces) {
                    let matrix = [&points[..kept], sides].concat();
                    let entries = Vec::from_iter(
                        self.entries(&matrix, kept, operand)?.iter().map(|x| x.with_rank(kept + 1)),
                    );
                    let stack = Step::new(
                        [&points[..kept], &[entries.len()]].concat(),
                        Action::Stack,
                        entries,
                    );
                    *operand = Access::whole(self.builder.add_new(stack), &matrix);
                }
            }
            let value = self.add(own);
            if kept == points.len() {
                return Ok(value);
            }
            self.check_size()?;
            self.stacked += len[0];
            entries.extend((0..len[0]).map(|entry| value.at(kept, &[entry])));
        }
        self.stacked -= entries.len();
        Ok(self.joined(&step.shape, kept, entries))
    }

    /// Picks one entry along an axis, and drops that.
    pub(crate) fn fold(
        &mut self,
        shape: &[usize],
        mut value: Access,
        axis: usize,
        pick: Pick,
    ) -> Result<Access> {
        let mut shape = shape.to_vec();
        loop {
            // A long axis is first cut into parts that are taken side by side. The last may overlap the one before.
            let len = shape[axis];
            let width = if len > 32 { len.div_ceil(16) } else { 1 };
            let (stride, mut first) = (value.strides[axis], value);
            shape[axis] = width;
            if width == 1 {
                (_, _) = (shape.remove(axis), first.strides.remove(axis));
            }
            let part = |start: usize| Access {
                offset: first.offset + start.min(len - width) * stride,
                ..first.clone()
            };
            value =
                self.pick_among(&shape, pick, &Vec::from_iter((0..len).step_by(width).map(part)))?;
            if width == 1 {
                return Ok(value);
            }
        }
    }

    /// It goes by halves, so that no pick waits for many others.
    fn pick_among(&mut self, shape: &[usize], pick: Pick, values: &[Access]) -> Result<Access> {
        if let [only] = values {
            return Ok(only.clone());
        }
        let (left, right) = values.split_at(values.len() / 2);
        let both = [self.pick_among(shape, pick, left)?, self.pick_among(shape, pick, right)?];
        self.pick(shape, pick, both.each_ref())
    }

    fn pick(&mut self, shape: &[usize], pick: Pick, [a, b]: [&Access; 2]) -> Result<Access> {
        match pick {
            Pick::By(op) => self.pointwise(shape, op, &[a, b]),
            Pick::FirstThatIsNotZero => self.unless_zero(shape, a, [a, b]),
        }
    }

    /// `then` where `test` is not 0, and `otherwise` where it is.
    fn unless_zero(
        &mut self,
        shape: &[usize],
        test: &Access,
        [then, otherwise]: [&Access; 2],
    ) -> Result<Access> {
        let is_zero = self.pointwise(shape, Op::Equal, &[test, &self.number(0.0, shape.len())])?;
        self.pointwise(shape, Op::Select, &[&is_zero, otherwise, then])
    }

    /// The steps so far that lead to an output or to a failure, and the message of each number.
    pub(crate) fn finish(&self) -> Result<(ChainGraph, Vec<String>)> {
        ensure!(
            !self.scope.is_closure,
            Argument,
            "compile: expected a call outside the closures of the chain's steps"
        );
        let mut own = self.clone();
        let stores = own
            .graph()
            .steps
            .iter()
            .enumerate()
            .filter(|(_, step)| matches!(step.action, Action::Store(_)));
        let stores = stores.map(|(number, _)| number).collect();
        let watches = std::mem::take(&mut own.watches);
        if let Some(code) = own.first_failure(watches, stores, 0)? {
            own.add(Step::new(Vec::new(), Action::Store(Port::Status), vec![code]));
        }
        let mut messages = vec![String::new(); own.messages.len()];
        own.messages.into_iter().for_each(|(message, number)| messages[number] = message);
        Ok((settled(own.builder.graph.into_inner()), messages))
    }
}

/// The graph without what only its derivatives needed, and without the steps that lead to no store.
fn settled(mut graph: ChainGraph) -> ChainGraph {
    let mut was_follow = vec![false; graph.steps.len()];
    for number in 0..graph.steps.len() {
        let mut step = graph.steps[number].clone();
        if step.action == Action::Map(Op::Follow) {
            (step.action, was_follow[number]) = (Action::Map(Op::Copy), true);
            step.operands.truncate(1);
        }
        for x in 0..step.operands.len() {
            let reader = &step.operands[x];
            let copy = Some(&graph.steps[reader.step]).filter(|_| was_follow[reader.step]);
            let direct = copy
                .and_then(|copy| copy.operands[0].composed(&copy.shape, reader, &step.extents(x)));
            step.operands[x] = direct.unwrap_or_else(|| reader.clone());
        }
        graph.forward_operands(&mut step);
        graph.steps[number] = step;
    }
    prune(&graph)
}
