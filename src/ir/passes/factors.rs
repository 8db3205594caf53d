//! Copying the factor of a product so that it lies as the product's result does. No bit of any result changes.

use crate::ir::builder::Builder;
use crate::ir::graph::{Access, Action, ChainGraph, Step, row_major};
use crate::ir::op::Op;

/// A copy pays if each of its entries is read this often.
const READS: usize = 4;

/// The same graph for a backend whose vectors run along the last axis of each step. A factor that is strided along
/// that axis is first copied to one that is not.
pub(crate) fn with_contiguous_factors(graph: &ChainGraph) -> ChainGraph {
    let (builder, mut numbers) = (Builder::like(graph), Vec::new());
    for step in &graph.steps {
        let mut step = step.renamed(&numbers);
        if let (&Action::Contract(depth, None), Some(last)) =
            (&step.action, step.shape.len().checked_sub(1))
        {
            let extents = [&step.shape[..], &[depth]].concat();
            for factor in step.operands.iter_mut().filter(|factor| factor.strides[last] > 1) {
                let order = Vec::from_iter(
                    (0..last).chain([last + 1, last]).filter(|&axis| factor.strides[axis] > 0),
                );
                let shape = Vec::from_iter(order.iter().map(|&axis| extents[axis]));
                if extents.iter().product::<usize>() >= READS * shape.iter().product::<usize>() {
                    let source = Access {
                        strides: order.iter().map(|&axis| factor.strides[axis]).collect(),
                        ..*factor
                    };
                    order
                        .iter()
                        .zip(row_major(&shape))
                        .for_each(|(&axis, stride)| factor.strides[axis] = stride);
                    (factor.step, factor.offset) =
                        (builder.add(Step::new(shape, Action::Map(Op::Copy), vec![source])), 0);
                }
            }
        }
        numbers.push(builder.add(step));
    }
    builder.graph.into_inner().verified()
}
