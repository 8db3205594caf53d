//! Putting steps into groups that share their loops, so that values pass between them in registers.
//!
//! Each step of a group gives one of its axes to each of the group's loops. Its other axes are unrolled: one turn
//! computes all entries along them. A contraction usually unrolls the line that it acts on, and takes along the
//! pointwise steps before and after it.

use std::collections::{HashMap, HashSet};

use crate::ir::graph::{Access, Action, ChainGraph, Step, row_major};

/// What a backend asks of the schedule.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Policy {
    /// The most entries of one value that a turn computes.
    pub(crate) entries: usize,
    /// The most sums that a turn accumulates at once.
    pub(crate) sums: usize,
    /// Whether the last axis of each step must stay a loop, as it must if vectors run along it.
    pub(crate) keeps_last_axis: bool,
}

/// Steps are not unrolled further once a turn has about this many instructions.
const BODY: usize = 2048;
/// A contraction's depth is unrolled if that gives no more instructions than this,
const UNROLLED: usize = 400;
/// and the chain has no more contractions than this.
const CONTRACTIONS: usize = 1000;
/// The turns of a loop that one contraction takes together, along the line that it acts on.
const TILE: usize = 8;
/// A formula of this many pointwise steps of one shape is not unrolled.
const FORMULA: usize = 160;
/// A step looks this far back for a group to share its loops with.
const WINDOW: usize = 8;

#[derive(Default)]
pub(super) struct Group {
    /// The length of each loop. One that has been unrolled after all has the length 1.
    pub(super) loops: Vec<usize>,
    /// How many turns of each loop are taken together.
    pub(super) tiles: Vec<usize>,
    pub(super) steps: Vec<usize>,
    /// The most entries of one value, and the instructions, in one turn.
    entries: usize,
    work: usize,
}

pub(super) struct Schedule<'g> {
    graph: &'g ChainGraph,
    pub(super) policy: Policy,
    unrolled: usize,
    /// Whether every value is small enough to be unrolled whole.
    is_tiny: bool,
    /// The shapes of the long formulas.
    formulas: HashSet<&'g [usize]>,
    pub(super) groups: Vec<Group>,
    /// Loads and constants have none.
    pub(super) group_of: Vec<Option<usize>>,
    /// For each step, the axis that it gives to each loop of its group.
    pub(super) axes_of: Vec<Vec<usize>>,
}

impl<'g> Schedule<'g> {
    pub(super) fn new(graph: &'g ChainGraph, policy: Policy) -> Self {
        let computed = || {
            graph.steps.iter().filter(|step| {
                !step.operands.is_empty() && !step.is_stack() && !step.stands_alone()
            })
        };
        let tensors = || computed().filter(|step| step.len() > 1);
        let mut lens = HashMap::<&[usize], usize>::new();
        for (shape, step) in
            graph.steps.iter().filter_map(|step| Some((entrywise_shape(step)?, step)))
        {
            *lens.entry(shape).or_default() += step.weight();
        }
        lens.retain(|shape, len| *len >= FORMULA && shape.iter().any(|&len| len > 1));
        let is_tiny = lens.is_empty()
            && tensors().all(|step| step.len() <= policy.entries)
            && tensors().map(|step| step.len() * step.depth()).sum::<usize>() <= BODY;
        let unrolled = if computed().filter(|step| step.depth() > 1).count() <= CONTRACTIONS {
            UNROLLED
        } else {
            0
        };
        let mut schedule = Self {
            graph,
            policy,
            unrolled,
            is_tiny,
            formulas: lens.into_keys().collect(),
            groups: Vec::new(),
            group_of: Vec::new(),
            axes_of: Vec::new(),
        };
        for step in &graph.steps {
            let (group, axes) = (!step.operands.is_empty()).then(|| schedule.place(step)).unzip();
            if let Some(group) = group {
                schedule.groups[group].steps.push(schedule.group_of.len());
            }
            schedule.group_of.push(group);
            schedule.axes_of.push(axes.unwrap_or_default());
        }
        schedule.sink();
        schedule
    }

    /// Whether a contraction that makes this many entries in a turn has its depth unrolled.
    pub(super) fn unrolls(&self, step: &Step, entries: usize) -> bool {
        step.depth() == 1 || entries * step.depth() <= self.unrolled
    }

    /// Finds or makes the step's group, and gives that with the step's axes.
    fn place(&mut self, step: &Step) -> (usize, Vec<usize>) {
        let latest = step.reads().filter_map(|x| self.group_of[x.step]).max();
        let later =
            latest.map_or(0, |group| group + 1).max(self.groups.len().saturating_sub(WINDOW));
        let mut candidates = latest.into_iter().chain(later..self.groups.len());
        let found = candidates.find_map(|group| Some((group, self.fit(step, group)?)));
        let (number, axes) = found.unwrap_or_else(|| self.open_group(step));

        let group = &mut self.groups[number];
        for (len, _) in group.loops.iter_mut().zip(&axes).filter(|(_, axis)| axis.is_none()) {
            (group.entries, group.work, *len) = (group.entries * *len, group.work * *len, 1);
        }
        let entries = step.len() / group.loops.iter().product::<usize>();
        group.work += entries * step.depth();
        if !step.is_stack() {
            group.entries = group.entries.max(entries);
        }
        (number, axes.into_iter().map(|axis| axis.unwrap_or(0)).collect())
    }

    /// The axis that the step would give to each loop of a group, or `None` for a loop that must then be unrolled.
    fn fit(&self, step: &Step, number: usize) -> Option<Vec<Option<usize>>> {
        let group = &self.groups[number];
        let first = group.steps[0];
        let within = Vec::from_iter(step.reads().filter(|x| self.group_of[x.step] == Some(number)));
        if self.graph.steps[first].stands_alone() || step.stands_alone() {
            return None;
        }
        let mut axes = Vec::new();
        for (at, &len) in group.loops.iter().enumerate() {
            let suits = |&axis: &usize| match within.is_empty() {
                true => {
                    self.graph.steps[first].shape == step.shape && self.axes_of[first][at] == axis
                }
                false => within
                    .iter()
                    .all(|x| self.reads_own_turn(step, x, axis, self.axes_of[x.step][at])),
            };
            let is_free =
                |&axis: &usize| len > 1 && step.shape[axis] == len && !axes.contains(&Some(axis));
            let is_unfolded = |&axis: &usize| step.fold().is_none_or(|fold| fold.axis != axis);
            axes.push((0..loopable_axes(step)).filter(is_free).filter(is_unfolded).find(suits));
        }

        let lens = |is_kept: bool| {
            group.loops.iter().zip(&axes).filter(move |(_, axis)| axis.is_some() == is_kept)
        };
        let [kept, dropped] =
            [true, false].map(|is_kept| lens(is_kept).map(|(len, _)| len).product::<usize>());
        let (entries, is_tiled) = (step.len() / kept, group.tiles.iter().any(|&tile| tile > 1));
        // Unrolling is only worth it to keep an operand in registers.
        let may_unroll =
            !within.is_empty() && !is_tiled && group.entries * dropped <= self.policy.entries;
        // A minimum over many points would otherwise take in all the work at each of them.
        let is_greedy = step.depth() == 1
            && dropped >= TILE
            && group.work * dropped > UNROLLED
            && !self.is_tiny;
        let is_small = step.is_stack() || entries <= if is_tiled { 1 } else { self.policy.entries };
        let grows = dropped > 1 || entries > group.entries && !step.is_stack();
        let keeps_last = || {
            step.shape
                .last()
                .is_none_or(|&len| len == 1 || axes.contains(&Some(step.shape.len() - 1)))
        };
        let sums_well = match within.is_empty() {
            true => self.line_of(step).is_none_or(|(line, _)| !axes.contains(&Some(line))),
            false => self.unrolls(step, entries * group.tiles.iter().product::<usize>()),
        };
        let stays_rolled = |step: &Step| {
            entrywise_shape(step).is_none_or(|shape| {
                !self.formulas.contains(shape) || shape.iter().product::<usize>() == kept
            })
        };
        let fits = (dropped == 1 || may_unroll && stays_rolled(&self.graph.steps[first]))
            && stays_rolled(step)
            && (!grows || group.work * dropped + entries * step.depth() <= BODY || self.is_tiny)
            && is_small
            && !is_greedy
            && sums_well
            && (!self.policy.keeps_last_axis || step.is_stack() || keeps_last());
        fits.then_some(axes)
    }

    /// Whether a turn of the step's `axis` reads only the same turn of its operand's `source_axis`.
    fn reads_own_turn(
        &self,
        step: &Step,
        access: &Access,
        axis: usize,
        source_axis: usize,
    ) -> bool {
        let unit = row_major(&self.graph.steps[access.step].shape)[source_axis];
        let (period, depth) = (unit * step.shape[axis], [step.depth()]);
        let others = step
            .shape
            .iter()
            .chain(&depth)
            .zip(&access.strides)
            .enumerate()
            .filter(|&(at, _)| at != axis);
        // The other axes must move within one turn, or else by whole runs of the loop.
        let reach: usize = others.map(|(_, (len, stride))| (len - 1) * (stride % period)).sum();
        access.strides[axis] == unit && access.offset % period + reach < unit
    }

    /// The axis that a contraction does best to unroll, and the operand that moves along it. The other then stays the
    /// same, and is loaded once. It is best if the one that moves is the same for all items.
    fn line_of(&self, step: &Step) -> Option<(usize, usize)> {
        if let Some(fold) = step.fold() {
            return Some((fold.axis, 1));
        }
        let rank = step.shape.len().saturating_sub(self.policy.keeps_last_axis.into());
        let lines = (0..rank).filter(|&axis| step.depth() > 1 && step.shape[axis] > 1);
        let lines = lines.filter_map(|axis| {
            Some((axis, 1 - step.operands.iter().position(|x| x.strides[axis] == 0)?))
        });
        lines.max_by_key(|&(axis, moving)| {
            (self.graph.is_uniform(step.operands[moving].step), step.shape[axis].min(TILE))
        })
    }

    fn open_group(&mut self, step: &Step) -> (usize, Vec<Option<usize>>) {
        let Policy { entries, sums, keeps_last_axis } = self.policy;
        let is_whole = self.is_tiny && !keeps_last_axis || step.stands_alone();
        let mut tiles = vec![1; loopable_axes(step)];
        let line = self.line_of(step).filter(|_| !is_whole);
        let is_short =
            |&axis: &usize| step.shape[axis] <= entries.min(sums) || step.fold().is_some();
        let unrolled = line.map(|(axis, _)| axis).filter(is_short);
        if let Some((axis, moving)) = line {
            let len = unrolled.map_or(TILE.min(step.shape[axis]), |_| step.shape[axis]);
            tiles[axis] = len;
            // A product that is not unrolled is bound by its loads, unless several lines share the moving operand.
            let is_across =
                |&other: &usize| step.operands[moving].strides[other] == 0 && step.shape[other] > 1;
            let across = (0..tiles.len() - usize::from(keeps_last_axis)).rfind(is_across);
            if let Some(other) = across.filter(|&other| other != axis && !self.unrolls(step, len)) {
                tiles[other] = (sums / len).clamp(1, 3).min(step.shape[other]);
            }
        }
        let axes = (0..tiles.len())
            .filter(|&axis| !is_whole && step.shape[axis] > 1 && Some(axis) != unrolled);
        self.groups.push(Group {
            loops: axes.clone().map(|axis| step.shape[axis]).collect(),
            tiles: axes.clone().map(|axis| tiles[axis]).collect(),
            entries: 1,
            ..Group::default()
        });
        (self.groups.len() - 1, axes.map(Some).collect())
    }

    /// Moves a pointwise step on to the one later group that uses it, unless that would pass more values through
    /// memory. The terms of a sum are then computed together, and not each beside the operand that came last.
    fn sink(&mut self) {
        let steps = &self.graph.steps;
        // For each step, the last group that reads it, and a reader that all others agree with in group and axes.
        let (mut last, mut model) =
            (vec![0; steps.len()], vec![None::<Option<usize>>; steps.len()]);
        for (step, &group) in steps.iter().zip(&self.group_of) {
            step.reads().for_each(|x| last[x.step] = last[x.step].max(group.unwrap_or(0)));
        }
        for (number, step) in steps.iter().enumerate().rev() {
            let Some(own) = self.group_of[number] else { continue };
            let is_held = |x: &&Access| self.group_of[x.step] == Some(own) && last[x.step] == own;
            if let Some(Some(reader)) = model[number]
                && matches!(step.action, Action::Map(_))
                && step.guard.is_none()
                && step.operands.iter().filter(is_held).count() <= 1
                && self.group_of[reader] != Some(own)
            {
                (self.group_of[number], self.axes_of[number]) =
                    (self.group_of[reader], self.axes_of[reader].clone());
            }
            let is_pointwise = matches!(step.action, Action::Map(_) | Action::Store(_));
            for x in step.reads() {
                let place = |reader: usize| (self.group_of[reader], &self.axes_of[reader]);
                let agrees = model[x.step]
                    .is_none_or(|other| other.is_some_and(|other| place(other) == place(number)));
                model[x.step] = Some(
                    (agrees && is_pointwise && self.graph.is_aligned(x, &step.shape))
                        .then_some(number),
                );
                last[x.step] = last[x.step].max(self.group_of[number].unwrap_or(0));
            }
        }
        self.groups.iter_mut().for_each(|group| group.steps.clear());
        for (number, group) in self.group_of.iter().enumerate() {
            group.iter().for_each(|&group| self.groups[group].steps.push(number));
        }
    }
}

/// The axes along which a step does the same to each entry, if it is pointwise or a loop.
fn entrywise_shape(step: &Step) -> Option<&[usize]> {
    matches!(step.action, Action::Map(_) | Action::Iterate(_))
        .then(|| &step.shape[..loopable_axes(step)])
}

/// The last axis of a stack is always unrolled, since each entry along it has another source.
fn loopable_axes(step: &Step) -> usize {
    step.shape.len() - usize::from(step.is_stack())
}
