//! Dropping the steps that lead to no store.

use crate::ir::graph::{Action, ChainGraph};

pub(crate) fn prune(graph: &ChainGraph) -> ChainGraph {
    let mut is_used = vec![false; graph.steps.len()];
    for (number, step) in graph.steps.iter().enumerate().rev() {
        is_used[number] |= matches!(step.action, Action::Store(_));
        if is_used[number] {
            step.reads().for_each(|access| is_used[access.step] = true);
        }
    }
    let (mut steps, mut numbers) = (Vec::new(), Vec::new());
    for (step, is_used) in graph.steps.iter().zip(is_used) {
        numbers.push(steps.len());
        if is_used {
            steps.push(step.renamed(&numbers));
        }
    }
    ChainGraph { steps, parameters: graph.parameters.clone(), ..*graph }.verified()
}
