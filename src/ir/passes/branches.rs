//! Making branches of the sides of each `when`, so that a side is left out where no item chooses it. No bit of any
//! result changes.

use std::collections::HashMap;

use crate::ir::builder::Builder;
use crate::ir::graph::{Access, Action, ChainGraph, Step};
use crate::ir::op::Op;

/// A side of fewer steps than this is not worth a jump.
const LEAST_STEPS: usize = 16;

/// The step of a mask, and whether a value is wanted where that holds or where it does not.
type Side = (usize, bool);

pub(super) fn guard(graph: ChainGraph) -> ChainGraph {
    if graph.steps.iter().all(|step| step.action != Action::Map(Op::Choose)) {
        return graph;
    }
    let (sides, mut sizes) = (sides(&graph), HashMap::<Side, usize>::new());
    sides.iter().flatten().for_each(|&side| *sizes.entry(side).or_default() += 1);
    let (builder, mut numbers) = (Builder::like(&graph), Vec::new());
    for (step, side) in graph.steps.iter().zip(sides) {
        let mut step = step.renamed(&numbers);
        if step.action == Action::Map(Op::Choose) {
            step.action = Action::Map(Op::Select);
        }
        if let Some((mask, holds)) = side.filter(|side| sizes[side] >= LEAST_STEPS) {
            let mask = Access::whole(numbers[mask], &step.shape);
            let opposite = || {
                builder.add(Step::new(step.shape.clone(), Action::Map(Op::Not), vec![mask.clone()]))
            };
            step.guard = Some(if holds { mask } else { Access::whole(opposite(), &step.shape) });
        }
        numbers.push(builder.add(step));
    }
    builder.graph.into_inner().verified()
}

/// For each step, the one side that wants it, if there is no other. Branches do not nest, so the outermost counts.
fn sides(graph: &ChainGraph) -> Vec<Option<Side>> {
    let mut wanted = vec![None::<Option<Side>>; graph.steps.len()];
    for (number, step) in graph.steps.iter().enumerate().rev() {
        let is_free = matches!(step.action, Action::Map(_)) && step.guard.is_none();
        let own = wanted[number].flatten().filter(|&(mask, _)| is_free && mask < number);
        wanted[number] = Some(own);
        let is_aligned = |x: &Access| graph.is_aligned(x, &step.shape);
        let is_choice = step.action == Action::Map(Op::Choose) && is_aligned(&step.operands[0]);
        for (at, x) in step.reads().enumerate() {
            let side = own.or((is_choice && at > 0).then(|| (step.operands[0].step, at == 1)));
            let side = side.filter(|_| is_aligned(x));
            wanted[x.step] =
                Some(side.filter(|_| wanted[x.step].is_none_or(|known| known == side)));
        }
    }
    wanted.into_iter().map(Option::flatten).collect()
}
