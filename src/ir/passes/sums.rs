//! Cutting long sums into interleaved parts, which can be added side by side and whose errors grow slowly.

use crate::ir::builder::Builder;
use crate::ir::graph::{Access, Action, ChainGraph, Literal, Step, row_major};
use crate::ir::op::Op;

/// A contraction is cut if it has at least this many terms,
const LONG: usize = 256;
/// and at most this many results. With more, those are enough to work on side by side.
const FEW: usize = 64;
/// The most terms of each part.
const TERMS: usize = 32;

pub(super) fn split_long(graph: &ChainGraph) -> ChainGraph {
    let (builder, mut numbers) = (Builder::like(graph), Vec::new());
    for step in &graph.steps {
        numbers.push(add(&builder, step.renamed(&numbers)));
    }
    builder.graph.into_inner()
}

fn add(builder: &Builder, step: Step) -> usize {
    let (depth, rank) = (step.depth(), step.shape.len());
    if depth < LONG || step.len() > FEW {
        return builder.add(step);
    }
    // Part p has the terms p, p + parts, p + 2 parts and so on.
    let parts = depth.div_ceil(TERMS).next_power_of_two().max(TERMS);
    let (shape, mut operands) = ([&step.shape[..], &[parts]].concat(), step.operands.clone());
    operands.iter_mut().for_each(|x| x.strides.push(x.strides[rank] * parts));
    let strides = row_major(&shape);
    let partial = builder.add(Step::new(shape, Action::Contract(depth / parts, None), operands));

    let one =
        builder.add(Step::new(Vec::new(), Action::Constant(vec![Literal::new(1.0)]), Vec::new()));
    let terms = vec![
        Access { step: partial, offset: 0, strides },
        Access { step: one, offset: 0, strides: vec![0; rank + 1] },
    ];
    let sum = add(builder, Step::new(step.shape.clone(), Action::Contract(parts, None), terms));
    if depth % parts == 0 {
        return sum;
    }

    let mut rest = Step { action: Action::Contract(depth % parts, None), ..step.clone() };
    rest.operands.iter_mut().for_each(|x| x.offset += depth / parts * parts * x.strides[rank]);
    let both = [sum, add(builder, rest)].map(|number| Access::whole(number, &step.shape));
    builder.add(Step::new(step.shape, Action::Map(Op::Add), both.into()))
}
