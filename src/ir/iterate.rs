//! A loop as one step of a graph.

use super::builder::{Builder, Mask, Real};
use super::graph::{Access, Action, ChainGraph, Kind, Parameter, Port, Step};
use super::passes::prune;

/// The step's value starts as its operands, which are single numbers, and `body` then replaces it again and again. The
/// first number is 1 for as long as an item has not finished, and after that `body` changes nothing.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Iteration {
    /// The most times that the body runs.
    pub(super) rounds: usize,
    /// Steps on single real numbers. Argument k is number k of the value.
    pub(super) body: Vec<Step>,
}

impl Iteration {
    /// The body as a graph of its own, for a step of this many numbers in `outer`.
    pub(super) fn graph(&self, outer: &ChainGraph, len: usize) -> ChainGraph {
        let parameter = Parameter { name: String::new(), kind: Kind::Output, shape: Vec::new() };
        ChainGraph {
            is_split: true,
            steps: self.body.clone(),
            ..ChainGraph::new(outer.scalar.real(), vec![parameter; len])
        }
    }
}

impl Builder {
    /// Replaces `state` by what `round` makes of it, until the mask that it gives is false or it has run `rounds`
    /// times. Also returns that mask. All must be single numbers.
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
        let (is_finished, (new, goes_on)) = (old[0].is_zero(), round(&old[1..]));
        let new = [goes_on.select(old[0], old[0].of(0.0))].into_iter().chain(new);
        for (k, (new, old)) in
            new.zip(&old).enumerate().filter(|(_, (new, old))| new.access() != old.access())
        {
            port(Action::Store(Port::Argument(k)), vec![is_finished.select(*old, new).access()]);
        }
        let mut iteration = Iteration { rounds, body: inner.graph.borrow().steps.clone() };
        iteration.body = prune(&iteration.graph(&self.graph.borrow(), len)).steps;

        let step = self.stack_as(
            Action::Iterate(Box::new(iteration)),
            &[&[self.constant(1.0)], state].concat(),
        );
        let number = |offset| self.read(Access { step, offset, strides: Vec::new() });
        ((1..len).map(number).collect(), !number(0).is_zero())
    }
}
