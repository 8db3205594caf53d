//! Choosing the order of contractions that do not depend on each other.
//!
//! Neighbouring threads of a GPU use memory best when the line that each holds runs along the first axis. So a value
//! should be read, multiplied by stored factors and written while that axis is being worked on.

use std::borrow::Cow;
use std::collections::HashMap;

use crate::ir::builder::Builder;
use crate::ir::fold::Fold;
use crate::ir::graph::{Access, Action, ChainGraph, Step, row_major};

/// Sorts each run of folded contractions that take a value along several axes to more entries, or to fewer, with
/// matrices of one shape. The first axis comes next to the smaller value. This changes the rounding, as folding does.
pub(super) fn sort_folded_runs(graph: &ChainGraph) -> Cow<'_, ChainGraph> {
    if graph.steps.iter().all(|step| step.fold().is_none()) {
        return Cow::Borrowed(graph);
    }
    let mut readers = vec![0; graph.steps.len()];
    graph.steps.iter().flat_map(Step::reads).for_each(|x| readers[x.step] += 1);
    let (builder, mut numbers) = (Builder::like(graph), Vec::new());
    for step in &graph.steps {
        // Each step is written as if it ended its run. The others are pruned.
        let mut run = vec![step];
        while let Some(earlier) = continued(graph, &run).filter(|&earlier| readers[earlier] == 1) {
            run.push(&graph.steps[earlier]);
        }
        numbers.push(match run[..] {
            [_] => builder.add(step.renamed(&numbers)),
            _ => {
                add_sorted(&builder, run.iter().rev().map(|step| step.renamed(&numbers)).collect())
            }
        });
    }
    Cow::Owned(builder.graph.into_inner().verified())
}

/// The step that comes before a run, which is listed from its end, if that belongs to it too.
fn continued(graph: &ChainGraph, run: &[&Step]) -> Option<usize> {
    let first = run[run.len() - 1];
    let (axis, lines) = (first.fold()?.axis, &first.operands[0]);
    let (earlier, sides) = (&graph.steps[lines.step], [first.shape[axis], first.depth()]);
    let other = earlier.fold()?.axis;
    let mut shape = first.shape.clone();
    shape[axis] = first.depth();
    let is_whole = graph.is_aligned(&whole_operand(first, axis), &shape);
    let is_alike =
        is_whole && sides[0] != sides[1] && sides == [earlier.shape[other], earlier.depth()];
    (is_alike && run.iter().all(|step| step.fold().is_some_and(|own| own.axis != other)))
        .then_some(lines.step)
}

/// How a pointwise step would read what a contraction along `axis` takes its lines from.
fn whole_operand(step: &Step, axis: usize) -> Access {
    let mut access = step.operands[0].clone();
    access.strides.swap_remove(axis);
    access
}

fn add_sorted(builder: &Builder, mut run: Vec<Step>) -> usize {
    let axis_of = |step: &Step| step.fold().map_or(0, |Fold { axis, .. }| axis);
    let (axis, depth) = (axis_of(&run[0]), run[0].depth());
    let (mut source, mut shape) = (whole_operand(&run[0], axis), run[0].shape.clone());
    let rows = std::mem::replace(&mut shape[axis], depth);
    run.sort_by_key(axis_of);
    if rows < depth {
        run.reverse();
    }
    for step in run {
        let (axis, matrix) = (axis_of(&step), step.operands[1].clone());
        let along = std::mem::take(&mut source.strides[axis]);
        source.strides.push(along);
        shape[axis] = rows;
        let step = builder.add(Step::new(shape.clone(), step.action, vec![source, matrix]));
        source = Access { step, offset: 0, strides: row_major(&shape) };
    }
    source.step
}

/// The same graph, in which the contractions of one value with constants go from its last axis to its first, as those
/// of a gradient should: what follows shares its loops with the last of them. No bit of any result changes.
#[cfg_attr(not(feature = "cuda"), allow(dead_code))]
pub(crate) fn with_first_axes_last(graph: &ChainGraph) -> ChainGraph {
    let axis_of = |step: &Step| {
        let [_, matrix] = &step.operands[..] else { return None };
        let is_product =
            matches!(step.action, Action::Contract(..)) && graph.is_uniform(matrix.step);
        matrix.strides[..step.shape.len()]
            .iter()
            .position(|&stride| stride > 0)
            .filter(|_| is_product)
    };
    let mut siblings = HashMap::<usize, Vec<(usize, usize)>>::new();
    for (number, step) in graph.steps.iter().enumerate() {
        if let Some(axis) = axis_of(step) {
            siblings.entry(step.operands[0].step).or_default().push((axis, number));
        }
    }

    let (builder, mut numbers) = (Builder::like(graph), vec![usize::MAX; graph.steps.len()]);
    let mut add = |number: usize| {
        if numbers[number] == usize::MAX {
            numbers[number] = builder.add(graph.steps[number].renamed(&numbers));
        }
    };
    for (number, step) in graph.steps.iter().enumerate() {
        let all = axis_of(step).and_then(|_| siblings.remove(&step.operands[0].step));
        let mut all = all.unwrap_or_default();
        all.sort_by_key(|&(axis, _)| std::cmp::Reverse(axis));
        // Only a gradient's are moved, since many along one axis would all be kept alive.
        if all.windows(2).all(|pair| pair[0].0 != pair[1].0) {
            // A matrix reads nothing, so it can come earlier too.
            all.into_iter()
                .flat_map(|(_, own)| [graph.steps[own].operands[1].step, own])
                .for_each(&mut add);
        }
        add(number);
    }
    builder.graph.into_inner().verified()
}
