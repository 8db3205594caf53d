//! Making one step of the steps that a loop's closure has recorded.

use std::collections::{BTreeSet, HashMap};

use super::{Recorder, Scope, Variable, settled};
use crate::descriptor::Cause;
use crate::error::Result;
use crate::ir::builder::Builder;
use crate::ir::graph::{Access, Action, ChainGraph, Port, Step};
use crate::ir::iterate::Iteration;
use crate::ir::op::{Op, Type};

/// A loop whose closure is being recorded.
pub(crate) struct OpenLoop {
    outer: Scope,
    /// The numbers of the steps and of the watches before it.
    start: usize,
    watches: usize,
}

impl Recorder {
    /// The caller puts the scope back if the loop is not closed.
    pub(crate) fn open_loop(&mut self) -> OpenLoop {
        let points = self.scope.points.clone();
        let inner = Scope {
            is_closure: true,
            loop_points: Some(points.len()),
            points,
            order: 0,
            path: None,
        };
        let outer = std::mem::replace(&mut self.scope, inner);
        OpenLoop { outer, start: self.graph().steps.len(), watches: self.watches.len() }
    }

    /// Each round replaces each variable by the value beside it, for as long as `goes_on` is not 0. An item that would
    /// go on past so many `rounds` fails with the message. Returns the last value of each variable.
    pub(crate) fn close_loop(
        &mut self,
        OpenLoop { outer, start, watches }: OpenLoop,
        (state, goes_on): (&[(Variable, Access)], Access),
        rounds: usize,
        [message, origin]: [&str; 2],
    ) -> Result<Vec<Access>> {
        let (points, kept) = (outer.points.clone(), outer.points.len());
        let [zero, one, finished] = [0.0, 1.0, -1.0].map(|value| self.number(value, kept));
        let mut new = Vec::new();
        for (variable, value) in state {
            new.extend(self.entries(&variable.shape, kept, value)?);
        }
        let watches = self.watches.split_off(watches);
        let is_required = watches.iter().any(|watch| watch.owners.is_empty());
        let used = new.iter().chain([&goes_on]).map(|x| x.step).collect();
        let code = self.first_failure(watches, used, start)?;

        // The first two numbers of the loop's value are the rounds that are left, and the code of a failure.
        let [left, old_code] = [(); 2].map(|()| self.variable(&points, &zero, false));
        let (left, old_code) = (left?, old_code?);
        let fewer = self.pointwise(&points, Op::Subtract, &[&left.value, &one])?;
        let mut new_left = self.unless_zero(&points, &goes_on, [&fewer, &finished])?;
        if let Some(code) = &code {
            new_left = self.unless_zero(&points, code, [&finished, &new_left])?;
        }
        new.splice(..0, [new_left, code.unwrap_or(old_code.value.clone())]);
        let all = [&left, &old_code].into_iter().chain(state.iter().map(|(variable, _)| variable));
        let variables = Vec::from_iter(all.flat_map(|variable| variable.steps.iter().copied()));
        let (body, mut operands) = extracted(self.graph(), start, kept, &variables, &new);

        self.scope = outer;
        operands[0] = self.number(rounds as f64, kept);
        if let Some(path) = self.scope.path.as_ref().map(|path| path.with_rank(kept)) {
            operands[0] = self.unless_zero(&points, &path, [&operands[0], &finished])?;
        }
        let shape = [&points[..], &[variables.len()]].concat();
        let operands = operands.iter().map(|x| x.with_rank(kept + 1)).collect();
        let value = self.record(&shape, Action::Iterate(Box::new(body)), operands)?;
        let refusal =
            format!("the `iterate` at {origin} has no derivative; use `root`, or else `frozen`");
        self.refuse_derivative(&value, &refusal);

        let unconverged = self.code(Cause::Unconverged, message)?;
        let failure = self.unless_zero(
            &points,
            &value.at(kept, &[0]),
            [&value.at(kept, &[1]), &self.number(unconverged, kept)],
        )?;
        self.watch(&points, failure, Some(&value).filter(|_| !is_required))?;
        let mut entries = (2..).map(|k| value.at(kept, &[k]));
        let last = |(variable, _): &(Variable, _)| {
            self.joined(
                &variable.shape,
                kept,
                entries.by_ref().take(variable.steps.len()).collect(),
            )
        };
        Ok(state.iter().map(last).collect())
    }
}

/// The body that makes the `new` values of the `variables`, from the steps since `start` without their first `kept`
/// axes. Also returns its operands: the first values of the variables, and then all that it reads of other steps.
fn extracted(
    graph: &ChainGraph,
    start: usize,
    kept: usize,
    variables: &[usize],
    new: &[Access],
) -> (Iteration, Vec<Access>) {
    let body = Builder::like(graph);
    let load = |k| body.add(Step::new(Vec::new(), Action::Load(Port::Argument(k)), Vec::new()));
    let mut numbers: HashMap<_, _> =
        variables.iter().enumerate().map(|(k, &step)| (step, load(k))).collect();
    let (mut steps, mut unseen) = (BTreeSet::new(), Vec::from_iter(new.iter().map(|x| x.step)));
    while let Some(number) = unseen.pop() {
        let step = &graph.steps[number];
        if number >= start
            && !step.operands.is_empty()
            && !numbers.contains_key(&number)
            && steps.insert(number)
        {
            unseen.extend(step.value_operands().iter().map(|x| x.step));
        }
    }
    // A pointwise step that is the same in every round stays outside.
    for number in steps.clone() {
        let step = &graph.steps[number];
        let changes = |x: &Access| steps.contains(&x.step) || numbers.contains_key(&x.step);
        if matches!(step.action, Action::Map(op) if op.result_type() == Type::Number && !op.operand_types().contains(&Type::Mask))
            && !step.value_operands().iter().any(changes)
        {
            steps.remove(&number);
        }
    }

    let mut operands =
        Vec::from_iter(variables.iter().map(|&step| graph.steps[step].operands[0].clone()));
    let mut known = HashMap::new();
    let mut read = |x: &Access, numbers: &HashMap<usize, usize>| {
        let (points, own) = x.strides.split_at(kept);
        let step = match (numbers.get(&x.step), &graph.steps[x.step].action) {
            (Some(&step), _) => return Access { step, offset: x.offset, strides: own.to_vec() },
            (_, Action::Constant(values)) if points.iter().all(|&stride| stride == 0) => body
                .add(Step::new(Vec::new(), Action::Constant(vec![values[x.offset]]), Vec::new())),
            _ => *known.entry(x.with_rank(kept)).or_insert_with_key(|x| {
                operands.push(x.clone());
                load(operands.len() - 1)
            }),
        };
        Access::everywhere(step, own.len())
    };
    for number in steps {
        let step = &graph.steps[number];
        let operands = step.value_operands().iter().map(|x| read(x, &numbers)).collect();
        numbers.insert(
            number,
            body.add(Step::new(step.shape[kept..].to_vec(), step.action.clone(), operands)),
        );
    }
    for (k, new) in new.iter().enumerate().filter(|&(k, new)| new.step != variables[k]) {
        body.add(Step::new(
            Vec::new(),
            Action::Store(Port::Argument(k)),
            vec![read(new, &numbers)],
        ));
    }
    let raw = Iteration { body: body.graph.into_inner().steps };
    (Iteration { body: settled(raw.graph(graph, operands.len())).steps }, operands)
}
