//! A loop as one step of a graph.

use super::builder::{Builder, Mask, Real};
use super::graph::{Access, Action, ChainGraph, Kind, Parameter, Port, Step};
use super::passes::prune;

/// The most rounds of a loop. Every type can count them exactly.
pub(crate) const MAX_ROUNDS: usize = 1 << 24;

/// The step's value starts as a stack of its first operands. For each entry of the other axes, `body` then replaces
/// those numbers again and again, for as long as the first is positive.
///
/// That number counts down the rounds that are left, so every loop ends. It is set to -1 when the work is done, and
/// is 0 at the end if the bound was reached first.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Iteration {
    /// Steps on single real numbers. Argument k is number k of the value, or else operand k, which does not change.
    pub(super) body: Vec<Step>,
}

impl Iteration {
    /// The body as a graph of its own, for a step of this many operands in `outer`.
    pub(crate) fn graph(&self, outer: &ChainGraph, operands: usize) -> ChainGraph {
        let parameter =
            Parameter { name: String::new(), kind: Kind::Output, shape: Vec::new(), stored: None };
        ChainGraph {
            is_split: outer.is_split,
            is_loaded: outer.is_loaded,
            steps: self.body.clone(),
            ..ChainGraph::new(outer.scalar.real(), vec![parameter; operands])
        }
    }
}

impl Builder {
    /// Replaces `state` by what `round` makes of it, until the mask that it gives is false or it has run `rounds`
    /// times. Also returns the mask of the entries that did not finish.
    pub(super) fn iterate<'b>(
        &'b self,
        rounds: usize,
        state: &[Real<'b>],
        round: impl for<'i> FnOnce(&[Real<'i>]) -> (Vec<Real<'i>>, Mask<'i>),
    ) -> (Vec<Real<'b>>, Mask<'b>) {
        let (inner, len) = (Builder::like(&self.graph.borrow()), 1 + state.len());
        let port = |action, operands| inner.add(Step::new(Vec::new(), action, operands));
        let old = Vec::from_iter((0..len).map(|k| {
            inner.read(Access::whole(port(Action::Load(Port::Argument(k)), Vec::new()), &[]))
        }));
        let (new, goes_on) = round(&old[1..]);
        let new = [goes_on.select(old[0] - 1.0, old[0].of(-1.0))].into_iter().chain(new);
        for (k, new) in new.enumerate().filter(|&(k, new)| new.access() != old[k].access()) {
            port(Action::Store(Port::Argument(k)), vec![new.access()]);
        }
        let mut iteration = Iteration { body: inner.graph.borrow().steps.clone() };
        iteration.body = prune(&iteration.graph(&self.graph.borrow(), len)).steps;

        let start = [&[self.constant(rounds as f64)], state].concat();
        let step = self.stack_as(Action::Iterate(Box::new(iteration)), &start);
        let shape = self.graph.borrow().steps[step].shape.clone();
        let number = |k| self.read(Access::whole(step, &shape).at(shape.len() - 1, &[k]));
        ((1..len).map(number).collect(), number(0).is_zero())
    }
}
