//! Replacing the functions that no backend has by their formulas, and keeping conditions as masks.

use crate::ir::builder::Builder;
use crate::ir::graph::{Access, Action, ChainGraph, Step};
use crate::ir::op::Op;
use crate::scalar::C64;

pub(super) fn expand(graph: &ChainGraph) -> ChainGraph {
    let (builder, mut numbers) = (Builder::like(graph), Vec::new());
    for step in &graph.steps {
        let step = step.renamed(&numbers);
        builder.set_shape(&step.shape);
        let operand = |x: usize| builder.read(step.operands[x].clone());
        numbers.push(match step.action {
            Action::Map(Op::Min) => operand(0).min(operand(1)).into_step(),
            Action::Map(Op::Max) => operand(0).max(operand(1)).into_step(),
            Action::Map(Op::Exp) => operand(0).exp().into_step(),
            Action::Map(Op::Ln) => operand(0).ln().into_step(),
            _ => {
                let shorter = select_by_comparison(&builder.graph.borrow(), &step);
                builder.add(shorter.unwrap_or(step))
            }
        });
    }
    builder.graph.into_inner()
}

/// A comparison gives the user `Select(mask, 1, 0)`, and their `select` records `Select(Equal(that, 0), ..)`. This
/// makes one `Select` by the mask of those three steps.
fn select_by_comparison(graph: &ChainGraph, step: &Step) -> Option<Step> {
    let operands = |access: &Access, op: Op| {
        let step = &graph.steps[access.step];
        (step.action == Action::Map(op) && graph.is_aligned(&step.operands[0], &step.shape))
            .then_some(&step.operands)
    };
    let [is_zero, if_zero, otherwise] = &step.operands[..] else { return None };
    let test = operands(is_zero, Op::Equal)?;
    let truth = operands(&test[0], Op::Select)?;
    let numbers = [&test[1], &truth[1], &truth[2]].map(|access| graph.number(access));
    (step.action == Action::Map(Op::Select)
        && numbers == [C64::ZERO, C64::ONE, C64::ZERO].map(Some))
    .then(|| {
        let mask = Access { step: truth[0].step, ..is_zero.clone() };
        Step { operands: vec![mask, otherwise.clone(), if_zero.clone()], ..step.clone() }
    })
}
