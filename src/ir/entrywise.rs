//! Chains in which each entry of a result needs only the same entry of each input.
//!
//! Their items do not matter. A backend can treat every entry as an item of its own, and take them in the order in
//! which they lie in memory.

use std::collections::HashSet;

use super::graph::{Access, Action, ChainGraph, Kind, Port, Step};

#[derive(Clone, Debug)]
pub(crate) struct Entrywise {
    /// The chain for one entry.
    pub(crate) graph: ChainGraph,
    /// That of every output. Each other value has it too, or is one number.
    pub(crate) shape: Vec<usize>,
    /// The ports whose place moves from entry to entry. The first is an output.
    pub(crate) streams: Vec<Port>,
}

impl Entrywise {
    /// `graph` is as it was recorded, with no unused step.
    pub(crate) fn of(graph: &ChainGraph) -> Option<Self> {
        if graph.parameters.iter().any(|parameter| parameter.stored.is_some()) {
            return None;
        }
        let shape = &graph.steps.last()?.shape;
        let kind = |port: Port| match port {
            Port::Argument(number) => graph.parameters[number].kind,
            _ => Kind::Input,
        };
        let (mut one, mut streams) =
            (ChainGraph::new(graph.scalar, graph.parameters.clone()), Vec::new());
        for step in &graph.steps {
            let is_suitable = match step.action {
                Action::Load(port) => kind(port) != Kind::Gathered,
                Action::Store(port) => kind(port) == Kind::Output && step.shape == *shape,
                Action::Constant(_) => step.len() == 1,
                Action::Map(_) => true,
                _ => false,
            };
            let is_own =
                |x: &Access| graph.steps[x.step].len() == 1 || graph.is_aligned(x, &step.shape);
            if !(is_suitable
                && (step.shape == *shape || step.len() == 1)
                && step.operands.iter().all(is_own))
            {
                return None;
            }
            match step.action {
                Action::Load(port) if !matches!(kind(port), Kind::Scalar | Kind::Output) => {
                    streams.push(port)
                }
                Action::Store(port) => streams.push(port),
                _ => {}
            }
            let operands = step.operands.iter().map(|x| Access::whole(x.step, &[])).collect();
            one.steps.push(Step::new(Vec::new(), step.action.clone(), operands));
        }
        streams.reverse();
        let mut seen = HashSet::new();
        streams.retain(|&port| seen.insert(port));
        for parameter in &mut one.parameters {
            parameter.shape.clear();
            if parameter.kind == Kind::Shared {
                parameter.kind = Kind::Input;
            }
        }
        Some(Self { graph: one, shape: shape.clone(), streams })
    }
}
