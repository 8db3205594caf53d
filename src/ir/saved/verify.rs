//! The rules that a recorded graph keeps beyond those of `ir/verify.rs`. The passes rely on them all.

use crate::error::{Result, error};
use crate::ir::graph::{
    Access, Action, ChainGraph, Kind, MAX_ENTRIES, MAX_RANK, Parameter, Port, Reduction, Step,
};
use crate::ir::iterate::MAX_ROUNDS;
use crate::ir::{Call, Op};
use crate::scalar::Element;

/// The value of a solver or a loop holds several others, so a step may have this many entries and axes.
const STEP_ENTRIES: usize = 16 * MAX_ENTRIES;
const STEP_RANK: usize = 2 * MAX_RANK + 2;

fn rule(holds: bool, fault: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(error!(Format, "it {fault}")) }
}

fn has_at_most(shape: &[usize], most: usize) -> bool {
    (1..=most).contains(&shape.iter().fold(1, |len: usize, &own| len.saturating_mul(own)))
}

/// Whether a user's value can have this shape.
pub(super) fn is_value(shape: &[usize]) -> bool {
    shape.len() <= MAX_RANK && has_at_most(shape, MAX_ENTRIES)
}

pub(super) fn parameters(graph: &ChainGraph) -> Result<()> {
    let (all, is_complex) = (&graph.parameters, graph.scalar.is_complex());
    let has_places = |x: &Parameter| matches!(x.kind, Kind::Reduced(own) if own.has_places());
    for (number, own @ Parameter { kind, shape, stored, .. }) in all.iter().enumerate() {
        let check = || {
            rule(is_value(shape), "is too large, or is empty")?;
            let suits = match kind {
                Kind::Scalar => shape.is_empty(),
                Kind::Assembled => shape.len() == 2,
                Kind::Places => all[..number]
                    .last()
                    .is_some_and(|last| has_places(last) && last.shape == *shape),
                _ => true,
            };
            rule(suits, "has a shape that does not suit its kind")?;
            let is_followed = all.get(number + 1).is_some_and(|next| next.kind == Kind::Places);
            rule(!has_places(own) || is_followed, "lacks its places")?;
            let suits = match (kind, stored) {
                (Kind::Places, _) => *stored == Some(u64::ELEMENT),
                (Kind::Reduced(reduction), None) => *reduction == Reduction::Sum || !is_complex,
                (_, None) => true,
                (Kind::Input, Some(element)) => element.is_complex == is_complex,
                (Kind::Output, Some(element)) => {
                    element.is_complex == is_complex && element.scalar().is_some()
                }
                _ => false,
            };
            rule(suits, "has a type that does not suit its kind")
        };
        check().map_err(|error| error.within(format_args!("parameter {number}")))?;
    }
    Ok(())
}

/// What a step does for the count of a loop's rounds.
#[derive(Clone, Copy, Default)]
struct Count {
    /// No entry is above the limit on rounds.
    is_bounded: bool,
    /// Within a loop: each entry is one less than its count, or ends it.
    is_less: bool,
}

/// A graph to which only steps that keep the rules are added.
pub(super) struct Verifier {
    graph: ChainGraph,
    /// For the body of a loop: how many of its parameters it may store.
    variables: Option<usize>,
    /// For each parameter, and then for the status: whether it has been loaded, and stored.
    uses: Vec<[bool; 2]>,
    counts: Vec<Count>,
}

impl Verifier {
    pub(super) fn new(graph: ChainGraph, variables: Option<usize>) -> Self {
        Self {
            uses: vec![[false; 2]; graph.parameters.len() + 1],
            graph,
            variables,
            counts: Vec::new(),
        }
    }

    pub(super) fn graph(&self) -> &ChainGraph {
        &self.graph
    }

    pub(super) fn check(&self, step: &Step) -> Result<()> {
        self.check_sizes(step)?;
        match step.action {
            Action::Load(port) | Action::Store(port) => self.check_port(step, port)?,
            Action::Call(ref call) => self.check_call(step, call)?,
            _ => {}
        }
        self.graph.verify(self.graph.steps.len(), step).or_else(|fault| rule(false, fault))?;
        (0..step.operands.len()).try_for_each(|x| self.check_read(step, x))?;
        if let Action::Iterate(_) = step.action {
            rule(self.counts[step.operands[0].step].is_bounded, "has no bound on its rounds")?;
        }
        // A loop's body is split into single numbers, which only its solvers and its own loops take together.
        let is_split = match step.action {
            Action::Contract(..) => false,
            Action::Stack | Action::Iterate(_) | Action::Call(_) => step.shape.len() == 1,
            _ => step.shape.is_empty(),
        };
        rule(self.variables.is_none() || is_split, "is within a loop, and is not on single numbers")
    }

    /// With these, no other check can overflow.
    fn check_sizes(&self, step: &Step) -> Result<()> {
        let is_small = step.shape.len() <= STEP_RANK && has_at_most(&step.shape, STEP_ENTRIES);
        rule(is_small && has_at_most(&[step.depth()], MAX_ENTRIES), "is too large, or is empty")?;
        let is_near =
            |x: &Access| x.strides.iter().chain([&x.offset]).all(|&own| own <= STEP_ENTRIES);
        rule(step.operands.iter().all(is_near), "reads past the end of a value")?;
        rule(!step.shape.is_empty() || !(step.is_stack() || step.stands_alone()), "needs an axis")
    }

    fn check_port(&self, step: &Step, port: Port) -> Result<()> {
        let stores = matches!(step.action, Action::Store(_));
        let Port::Argument(number) = port else {
            rule(self.variables.is_none(), "is not allowed within a loop")?;
            rule(step.shape.is_empty(), "is not one number")?;
            return rule(
                !stores || !self.uses[self.graph.parameters.len()][1],
                "fails items a second time",
            );
        };
        rule(number < self.graph.parameters.len(), "names no parameter")?;
        let (Parameter { kind, shape, stored, .. }, [is_loaded, is_stored]) =
            (&self.graph.parameters[number], self.uses[number]);
        let is_allowed = match kind {
            Kind::Input | Kind::Shared | Kind::Scalar | Kind::Gathered => !stores,
            Kind::Output if stores => self.variables.is_none_or(|len| number < len),
            Kind::Output => stored.is_none(),
            Kind::Scattered { .. } | Kind::Assembled | Kind::Reduced(_) => stores,
            Kind::Places => false,
        };
        rule(is_allowed, "does not suit the kind of its parameter")?;
        rule(!is_stored && (stores || !is_loaded), "uses its parameter again")?;
        let places = matches!(kind, Kind::Reduced(own) if own.has_places()).then_some(&2);
        rule(
            step.shape.iter().eq(shape.iter().chain(places)),
            "does not have the shape of its parameter",
        )
    }

    fn check_call(&self, step: &Step, call: &Call) -> Result<()> {
        rule(call.pieces.iter().all(|piece| is_value(piece)), "is too large, or is empty")?;
        rule(step.shape.last() == Some(&(call.len() + 1)), "has the wrong number of entries")?;
        match call.is_inline {
            true => rule(
                Call::suits_inline(call.routine, &call.slots, true),
                "has a solver that cannot be inline",
            ),
            false => rule(
                step.shape.len() == 1 && self.variables.is_none(),
                "has a solver that must be inline",
            ),
        }
    }

    fn check_read(&self, step: &Step, x: usize) -> Result<()> {
        let access @ Access { offset, strides, .. } = &step.operands[x];
        rule(
            !step.is_stack() || strides.last() == Some(&0),
            "moves along the axis that it stacks",
        )?;
        match &self.graph.steps[access.step].action {
            Action::Store(_) => rule(false, "reads a store"),
            // Only its results and its code are made, and each is then a value of its own.
            Action::Call(call) if call.is_inline => {
                let (whole, extents) = (call.len() + 1, step.extents(x));
                let reach: usize = extents
                    .iter()
                    .zip(strides)
                    .map(|(len, stride)| (len - 1) * (stride % whole))
                    .sum();
                let written = call.slots.iter().filter(|slot| slot.is_written());
                let mut results = written
                    .map(|slot| (call.starts[slot.operand], slot.len()))
                    .chain([(call.len(), 1)]);
                let has_all =
                    |(start, len)| start <= offset % whole && offset % whole + reach < start + len;
                rule(results.any(has_all), "reads what is not one result of a solver")
            }
            _ => Ok(()),
        }
    }

    /// It must have been checked.
    pub(super) fn push(&mut self, step: Step) {
        match step.action {
            Action::Load(Port::Argument(number)) => self.uses[number][0] = true,
            Action::Store(Port::Argument(number)) => self.uses[number][1] = true,
            Action::Store(_) => self.uses[self.graph.parameters.len()][1] = true,
            _ => {}
        }
        self.counts.push(self.count_of(&step));
        self.graph.steps.push(step);
    }

    fn count_of(&self, step: &Step) -> Count {
        let all = |operands: &[Access]| Count {
            is_bounded: operands.iter().all(|x| self.counts[x.step].is_bounded),
            is_less: operands.iter().all(|x| self.counts[x.step].is_less),
        };
        match (&step.action, &step.operands[..]) {
            (Action::Constant(values), _) => {
                let are_at_most = |most: f64| values.iter().all(|x| x.value().re <= most);
                Count { is_bounded: are_at_most(MAX_ROUNDS as f64), is_less: are_at_most(0.0) }
            }
            (Action::Map(Op::Subtract), [count, one]) => Count {
                is_bounded: false,
                is_less: self.graph.steps[count.step].action == Action::Load(Port::Argument(0))
                    && self.graph.number(one) == Some(1.0.into()),
            },
            (Action::Map(Op::Select), [_, sides @ ..]) => all(sides),
            (Action::Stack | Action::Map(Op::Copy) | Action::Store(_), operands) => all(operands),
            _ => Count::default(),
        }
    }

    pub(super) fn finish(self) -> Result<ChainGraph> {
        if self.variables.is_some() {
            let count = self
                .graph
                .steps
                .iter()
                .position(|step| step.action == Action::Store(Port::Argument(0)));
            rule(
                count.is_some_and(|step| self.counts[step].is_less),
                "does not count down its rounds",
            )?;
            return Ok(self.graph);
        }
        let is_written = |x: &Parameter| x.kind.is_written() && x.kind != Kind::Places;
        if let Some(number) = self
            .graph
            .parameters
            .iter()
            .zip(&self.uses)
            .position(|(x, [_, is_stored])| is_written(x) && !is_stored)
        {
            return Err(error!(Format, "parameter {number}: it is never stored"));
        }
        rule(self.uses.iter().any(|&[_, is_stored]| is_stored), "has no output")
            .map(|()| self.graph)
    }
}
