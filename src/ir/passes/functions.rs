//! Replacing the functions that no backend has by their formulas, and keeping conditions as masks.

use crate::error::Result;
use crate::ir::builder::Builder;
use crate::ir::graph::{Access, Action, ChainGraph, Step};
use crate::ir::iterate::Iteration;
use crate::ir::maths::Function;
use crate::ir::op::Op;
use crate::scalar::C64;

/// It also takes the body of each loop through all the passes. So many steps are `left` for expansions.
pub(super) fn expand(graph: &ChainGraph, left: &mut usize) -> Result<ChainGraph> {
    let (builder, mut numbers) = (Builder::like(graph), Vec::new());
    for step in &graph.steps {
        let step = step.renamed(&numbers);
        builder.set_shape(&step.shape);
        let x = |x: usize| builder.read(step.operands[x].clone());
        numbers.push(match step.action {
            Action::Map(Op::Min) => x(0).min(x(1)).into_step(),
            Action::Map(Op::Max) => x(0).max(x(1)).into_step(),
            Action::Map(Op::Scale) => {
                x(0).is_zero().select(builder.constant(0.0), x(0) * x(1)).into_step()
            }
            Action::Map(Op::Function(short @ (Function::Exp | Function::Ln))) => {
                short.formula(x(0)).into_step()
            }
            Action::Map(Op::Function(function)) => {
                builder.charged(left, || function.formula(x(0)))?.into_step()
            }
            Action::Map(Op::Pow) => builder.charged(left, || x(0).pow(x(1)))?.into_step(),
            Action::Map(Op::Atan2) => builder.charged(left, || x(0).atan2(x(1)))?.into_step(),
            Action::Iterate(ref iteration) => {
                let body =
                    super::run_within(&iteration.graph(graph, step.operands.len()), left)?.steps;
                builder.add(Step { action: Action::Iterate(Box::new(Iteration { body })), ..step })
            }
            _ => {
                let shorter = select_by_comparison(&builder.graph.borrow(), &step);
                builder.add(shorter.unwrap_or(step))
            }
        });
    }
    Ok(builder.graph.into_inner())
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
    (matches!(step.action, Action::Map(Op::Select | Op::Choose))
        && numbers == [C64::ZERO, C64::ONE, C64::ZERO].map(Some))
    .then(|| {
        let mask = Access { step: truth[0].step, ..is_zero.clone() };
        Step { operands: vec![mask, otherwise.clone(), if_zero.clone()], ..step.clone() }
    })
}
