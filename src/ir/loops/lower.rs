//! Writing the stages of a scheduled graph.

use std::collections::HashMap;

use super::body::Body;
use super::schedule::{Group, Policy, Schedule};
use super::{Address, Buffer, Home, Instruction, Loops, Nest, Stage, Value};
use crate::ir::fold::{ConstantMatrix, Fold};
use crate::ir::graph::{Access, Action, ChainGraph, Port, row_major};
use crate::ir::iterate::Iteration;
use crate::ir::op::{Op, Type};

impl Loops {
    /// `graph` must have been through the passes. Every port is copied to or from a buffer in scratch.
    pub(crate) fn new(graph: &ChainGraph, policy: Policy) -> Self {
        let schedule = Schedule::new(graph, policy);
        let (buffers, buffer_of) = buffers(graph, &schedule);
        let mut unread = HashMap::<Port, usize>::new();
        for (step, buffer) in graph.steps.iter().zip(&buffer_of) {
            if let (Action::Load(port), Some(buffer)) = (&step.action, buffer) {
                unread.insert(*port, *buffer);
            }
        }

        let mut stages = Vec::new();
        let mut read = |port: Port| Some(Stage::Read(port, unread.remove(&port)?));
        for group in schedule.groups.iter().filter(|group| !group.steps.is_empty()) {
            let steps =
                || group.steps.iter().map(|&number| (&graph.steps[number], buffer_of[number]));
            for access in steps().flat_map(|(step, _)| &step.operands) {
                if let Action::Load(port) = graph.steps[access.step].action {
                    stages.extend(read(port));
                }
            }
            let first = &graph.steps[group.steps[0]];
            if let (Action::Call(call), Some(buffer)) = (&first.action, buffer_of[group.steps[0]]) {
                let address = |Access { step, offset, strides }: &Access| Address {
                    buffer: buffer_of[*step].expect("a call's operands are in buffers"),
                    offset: *offset,
                    strides: strides.clone(),
                };
                stages.push(Stage::Call {
                    call: call.clone(),
                    operands: first.operands.iter().map(address).collect(),
                    buffer,
                });
                continue;
            }
            let order = in_phases(graph, group);
            for cuts in cuts(group) {
                let writer = Writer {
                    graph,
                    schedule: &schedule,
                    buffer_of: &buffer_of,
                    cuts: &cuts,
                    body: Body::default(),
                };
                stages.push(Stage::Run(writer.nest(&order)));
            }
            for (step, buffer) in steps() {
                if let (Action::Store(port), Some(buffer)) = (&step.action, buffer) {
                    // A later stage may still want the output's old value.
                    stages.extend(read(*port).into_iter().chain([Stage::Write(*port, buffer)]));
                }
            }
        }
        Self { scalar: graph.scalar, buffers, stages }.verified()
    }
}

/// A buffer for each value that is wanted outside its group, and which that is for each step.
fn buffers(graph: &ChainGraph, schedule: &Schedule) -> (Vec<Buffer>, Vec<Option<usize>>) {
    let mut is_kept =
        Vec::from_iter(graph.steps.iter().map(|step| matches!(step.action, Action::Store(_))));
    for (step, group) in graph.steps.iter().zip(&schedule.group_of) {
        // A number is an instruction, but a loop of sums and a call take theirs from memory.
        let takes_numbers = step.depth() == 1 && !matches!(step.action, Action::Call(_));
        // The matrix of a folded product becomes instructions too.
        let reads = step.reads().take(if step.fold().is_some() { 1 } else { usize::MAX });
        for access in reads.filter(|x| !takes_numbers || graph.number(x).is_none()) {
            is_kept[access.step] |= schedule.group_of[access.step] != *group;
        }
    }
    let mut buffers = Vec::new();
    let buffer = |(number, is_kept): (usize, bool)| {
        let step = is_kept.then_some(&graph.steps[number])?;
        let home = match &step.action {
            Action::Constant(values) => {
                Home::Table(values.iter().map(|number| number.value().re).collect())
            }
            _ => Home::Scratch,
        };
        buffers.push(Buffer {
            home,
            shape: step.shape.clone(),
            is_shared: graph.is_uniform(number),
        });
        Some(buffers.len() - 1)
    };
    let buffer_of = is_kept.into_iter().enumerate().map(buffer).collect();
    (buffers, buffer_of)
}

/// The group's steps, with each contraction as late as its operands need and the pointwise steps that follow from it
/// together. Those can then be taken entry by entry, so that few values are live at once.
fn in_phases(graph: &ChainGraph, group: &Group) -> Vec<(usize, usize)> {
    let mut phases = HashMap::<usize, usize>::new();
    for &number in &group.steps {
        let step = &graph.steps[number];
        // Contractions and loops have the even phases.
        let is_pointwise = !matches!(step.action, Action::Contract(..) | Action::Iterate(_));
        let follows = |x: &Access| {
            Some(
                phases.get(&x.step)?
                    + usize::from(!(is_pointwise && graph.is_aligned(x, &step.shape))),
            )
        };
        let earliest = step.reads().filter_map(follows).max().unwrap_or(0);
        phases
            .insert(number, if is_pointwise { earliest | 1 } else { earliest.next_multiple_of(2) });
    }
    let mut order = Vec::from_iter(group.steps.iter().map(|number| (phases[number], *number)));
    order.sort_unstable();
    order
}

/// Part of a loop: so many turns of `tile` indices each, from `start`.
#[derive(Clone, Copy)]
struct Cut {
    start: usize,
    tile: usize,
    turns: usize,
}

/// The cuts of each nest that the group needs. It has several where a tile does not divide its loop.
fn cuts(group: &Group) -> Vec<Vec<Option<Cut>>> {
    group.loops.iter().zip(&group.tiles).fold(vec![Vec::new()], |nests, (&len, &tile)| {
        let whole = Cut { start: 0, tile, turns: len / tile };
        let rest = Cut { start: len / tile * tile, tile: len % tile, turns: 1 };
        let own = [whole, rest].into_iter().filter(|cut| cut.tile > 0);
        let longer = |nest: &Vec<_>| {
            Vec::from_iter(own.clone().map(|cut| [&nest[..], &[(len > 1).then_some(cut)]].concat()))
        };
        nests.iter().flat_map(longer).collect()
    })
}

/// Writes one nest.
struct Writer<'a> {
    graph: &'a ChainGraph,
    schedule: &'a Schedule<'a>,
    buffer_of: &'a [Option<usize>],
    /// One for each loop of the group, but those that are unrolled.
    cuts: &'a [Option<Cut>],
    body: Body,
}

impl<'a> Writer<'a> {
    fn nest(mut self, order: &[(usize, usize)]) -> Nest {
        let (steps, axes_of) = (&self.graph.steps, &self.schedule.axes_of);
        self.body.nest.loops =
            self.cuts.iter().flatten().map(|cut| cut.turns).filter(|&turns| turns > 1).collect();
        let is_one_run = |&(phase, x): &(usize, usize), &(other, y): &(usize, usize)| {
            phase == other
                && phase % 2 == 1
                && steps[x].shape == steps[y].shape
                && axes_of[x] == axes_of[y]
        };
        for run in order.chunk_by(is_one_run) {
            let indices = self.indices(run[0].1);
            match steps[run[0].1].action {
                Action::Contract(_, None) => self.contraction(run[0].1, &indices),
                Action::Contract(_, Some(fold)) => self.folded(run[0].1, fold, &indices),
                Action::Iterate(ref iteration) => self.iteration(run[0].1, iteration, &indices),
                _ => indices.iter().for_each(|index| {
                    run.iter().for_each(|&(_, number)| self.pointwise(number, index))
                }),
            }
        }
        self.body.finish()
    }

    /// The step's axes that are loops, with their cuts.
    fn looped(&self, number: usize) -> impl Iterator<Item = (usize, Cut)> + use<'a> {
        self.schedule.axes_of[number]
            .iter()
            .zip(self.cuts)
            .filter_map(|(&axis, cut)| Some((axis, (*cut)?)))
    }

    /// Those of the entries that the step has in the first turn.
    fn indices(&self, number: usize) -> Vec<Vec<usize>> {
        let mut ranges = Vec::from_iter(self.graph.steps[number].shape.iter().map(|&len| 0..len));
        self.looped(number).for_each(|(axis, cut)| ranges[axis] = cut.start..cut.start + cut.tile);
        ranges.into_iter().fold(vec![Vec::new()], |indices, range| {
            indices
                .iter()
                .flat_map(|index| range.clone().map(move |i| [&index[..], &[i]].concat()))
                .collect()
        })
    }

    /// Where step `reader` finds its entry `index` of an operand. The buffer is only right if there is one.
    fn address(&self, reader: usize, access: &Access, index: &[usize]) -> Address {
        let offset = access.offset
            + index.iter().zip(&access.strides).map(|(i, stride)| i * stride).sum::<usize>();
        let loops = self.looped(reader).filter(|(_, cut)| cut.turns > 1);
        let strides = loops.map(|(axis, cut)| access.strides[axis] * cut.tile).collect();
        Address { buffer: self.buffer_of[access.step].unwrap_or(usize::MAX), offset, strides }
    }

    /// Whether the operand is computed in the same nest.
    fn is_at_hand(&self, reader: usize, access: &Access) -> bool {
        self.schedule.group_of[access.step] == self.schedule.group_of[reader]
    }

    fn read(&mut self, reader: usize, access: &Access, index: &[usize]) -> Value {
        let (address, source) =
            (self.address(reader, access, index), &self.graph.steps[access.step]);
        match &source.action {
            _ if self.is_at_hand(reader, access) => {
                self.body.entries[&(access.step, address.offset)]
            }
            Action::Constant(values) if address.strides.iter().all(|&stride| stride == 0) => {
                self.body.constant(values[address.offset].value().re)
            }
            _ if source.value_type() == Type::Mask => {
                let operands = [self.body.constant(0.0), self.body.load(address)];
                self.body.compute(Op::Less, &operands)
            }
            _ => self.body.load(address),
        }
    }

    /// Notes an entry of a step, and stores it if it has a buffer. A mask lies there as 1 or 0.
    fn keep(&mut self, number: usize, index: &[usize], mut value: Value) {
        let step = &self.graph.steps[number];
        let address = self.address(
            number,
            &Access { step: number, offset: 0, strides: row_major(&step.shape) },
            index,
        );
        self.body.entries.insert((number, address.offset), value);
        if self.buffer_of[number].is_some() {
            if step.value_type() == Type::Mask {
                let operands = [value, self.body.constant(1.0), self.body.constant(0.0)];
                value = self.body.compute(Op::Select, &operands);
            }
            self.body.nest.body.push(Instruction::Store(address, value));
        }
    }

    fn pointwise(&mut self, number: usize, index: &[usize]) {
        let step = &self.graph.steps[number];
        // A branch that is cut off from its mask is computed for every item.
        let mask = step
            .guard
            .as_ref()
            .filter(|guard| self.is_at_hand(number, guard))
            .map(|guard| self.read(number, guard, index));
        self.body.enter(mask);
        let value = match step.action {
            Action::Stack => self.read(number, &step.operands[index[index.len() - 1]], index),
            Action::Map(op) if op != Op::Copy => {
                let operands =
                    Vec::from_iter(step.operands.iter().map(|x| self.read(number, x, index)));
                self.body.compute(op, &operands)
            }
            _ => self.read(number, &step.operands[0], index),
        };
        self.keep(number, index, value);
    }

    fn iteration(&mut self, number: usize, iteration: &Iteration, indices: &[Vec<usize>]) {
        let step = &self.graph.steps[number];
        self.body.enter(None);
        for indices in indices.chunks(step.shape[step.shape.len() - 1]) {
            let operands =
                step.operands.iter().map(|x| self.read(number, x, &indices[0])).collect();
            let values = self.body.iterate(iteration, operands);
            indices.iter().zip(values).for_each(|(index, value)| self.keep(number, index, value));
        }
    }

    fn contraction(&mut self, number: usize, indices: &[Vec<usize>]) {
        let (step, schedule) = (&self.graph.steps[number], self.schedule);
        let is_unrolled = schedule.unrolls(step, indices.len())
            || step.operands.iter().any(|x| self.is_at_hand(number, x));
        self.body.enter(None);
        for indices in
            indices.chunks(indices.len().div_ceil(indices.len().div_ceil(schedule.policy.sums)))
        {
            let sums = if is_unrolled {
                self.unrolled_sums(number, indices)
            } else {
                self.looped_sums(number, indices)
            };
            indices.iter().zip(sums).for_each(|(index, sum)| self.keep(number, index, sum));
        }
    }

    /// The schedule has left whole lines to each turn.
    fn folded(&mut self, number: usize, Fold { axis, is_odd }: Fold, indices: &[Vec<usize>]) {
        let step = &self.graph.steps[number];
        let matrix = ConstantMatrix::factor(
            self.graph,
            &step.operands[1],
            &step.shape,
            [axis, step.depth()],
        )
        .expect("the matrix is a constant");
        self.body.enter(None);
        for mut index in indices.iter().filter(|index| index[axis] == 0).cloned() {
            let entry =
                |term| self.read(number, &step.operands[0], &[&index[..], &[term]].concat());
            let line = Vec::from_iter((0..step.depth()).map(entry));
            for value in self.body.folded_product(&matrix, is_odd, step.shape[axis], &line) {
                self.keep(number, &index, value);
                index[axis] += 1;
            }
        }
    }

    fn unrolled_sums(&mut self, number: usize, indices: &[Vec<usize>]) -> Vec<Value> {
        let (step, mut sums) = (&self.graph.steps[number], Vec::new());
        for term in 0..step.depth() {
            for (entry, index) in indices.iter().enumerate() {
                let index = [&index[..], &[term]].concat();
                let [a, b] = [0, 1].map(|x| self.read(number, &step.operands[x], &index));
                match term {
                    0 => sums.push(self.body.compute(Op::Multiply, &[a, b])),
                    _ => sums[entry] = self.body.compute(Op::MulAdd, &[a, b, sums[entry]]),
                }
            }
        }
        sums
    }

    fn looped_sums(&mut self, number: usize, indices: &[Vec<usize>]) -> Vec<Value> {
        let (step, first) = (&self.graph.steps[number], self.body.nest.values);
        let values = first..first + indices.len();
        let factors = indices
            .iter()
            .map(|index| [0, 1].map(|x| self.address(number, &step.operands[x], index)));
        let steps = [0, 1].map(|x| step.operands[x].strides[step.shape.len()]);
        let sums = values.clone().zip(factors).collect();
        self.body.nest.body.push(Instruction::Sums { depth: step.depth(), steps, sums });
        self.body.nest.values = values.end;
        values.collect()
    }
}
