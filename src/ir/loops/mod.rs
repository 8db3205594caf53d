//! The loop form: scalar instructions in nests of loops over buffers, for one item.
//!
//! `schedule.rs` puts the steps of a graph into groups that can share their loops, and `lower.rs` writes a nest for
//! each group. Neither changes a bit of any result.

mod body;
mod direct;
mod light;
mod lower;
mod print;
mod schedule;
mod scratch;
mod share;
mod verify;

pub(crate) use schedule::Policy;
pub(crate) use scratch::{Lifetime, MAX_SCRATCH_BYTES, allocate};

use super::call::Call;
use super::graph::Port;
use super::op::Op;
use crate::scalar::ScalarKind;
use crate::view::Axis;

#[derive(Debug)]
pub(crate) struct Loops {
    /// The type of the chain's arguments. Buffers and instructions have the real numbers of its precision.
    pub(crate) scalar: ScalarKind,
    pub(crate) buffers: Vec<Buffer>,
    /// Each must finish before the next begins.
    pub(crate) stages: Vec<Stage>,
}

/// A row-major array.
#[derive(Debug)]
pub(crate) struct Buffer {
    pub(crate) home: Home,
    pub(crate) shape: Vec<usize>,
    /// Whether all items have the same one.
    pub(crate) is_shared: bool,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Home {
    Scratch,
    /// It is the argument itself, and no copy.
    Port(Port),
    Table(Vec<f64>),
}

#[derive(Debug)]
pub(crate) enum Stage {
    /// Copies from a port to the buffer of this number.
    Read(Port, usize),
    Write(Port, usize),
    Run(Nest),
    /// Copies the operands into `buffer`, and runs the routine there.
    Call {
        call: Box<Call>,
        operands: Vec<Address>,
        buffer: usize,
    },
}

/// The turns of its loops are independent: none touches an entry that another stores.
#[derive(Clone, Debug, Default)]
pub(crate) struct Nest {
    /// The turns of each, from the outermost.
    pub(crate) loops: Vec<usize>,
    pub(crate) body: Vec<Instruction>,
    /// The number of values that the body makes.
    pub(crate) values: usize,
}

/// The number of a real or a mask that one instruction of a body makes.
pub(crate) type Value = usize;

#[derive(Clone, Debug)]
pub(crate) enum Instruction {
    Constant(Value, f64),
    Load(Value, Address),
    Store(Address, Value),
    /// An operation of fewer than three operands repeats its first.
    Compute(Value, Op, [Value; 3]),
    /// One more loop, of `depth` turns, which makes each value as a sum of products. The factors start at the
    /// addresses and move by the `steps`. A sum starts from -0, and each product is fused with its addition.
    Sums {
        depth: usize,
        steps: [usize; 2],
        sums: Vec<(Value, [Address; 2])>,
    },
    /// What follows as far as `EndIf` may be left out for an item whose mask is false.
    If(Value),
    EndIf,
    /// Makes variables, each from the value beside it, and begins the rounds of a loop. No branch is open.
    Loop(Vec<[Value; 2]>),
    /// Goes on after the loop's `Again`, unless the mask holds for some item. Only the variables last that long.
    While(Value),
    /// Gives each variable the value beside it, which is no variable, and goes back to after the `Loop`. Another round
    /// must change nothing for an item whose mask is false.
    Again(Vec<[Value; 2]>),
}

/// An entry of a buffer.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Address {
    pub(crate) buffer: usize,
    pub(crate) offset: usize,
    /// One for each loop of the nest. A call has one for the rows and one for the columns.
    pub(crate) strides: Vec<usize>,
}

impl Buffer {
    pub(crate) fn len(&self) -> usize {
        self.shape.iter().product()
    }
}

impl Instruction {
    /// The values that it uses. Those of a `Loop` include its variables.
    pub(crate) fn inputs(&self) -> &[Value] {
        match self {
            Self::Loop(pairs) | Self::Again(pairs) => pairs.as_flattened(),
            Self::Store(_, value) | Self::If(value) | Self::While(value) => {
                std::slice::from_ref(value)
            }
            Self::Compute(_, op, operands) => &operands[..op.operand_types().len()],
            _ => &[],
        }
    }

    /// By how many it changes the number of loops that are open.
    pub(crate) fn nesting(&self) -> isize {
        isize::from(matches!(self, Self::Loop(_))) - isize::from(matches!(self, Self::Again(_)))
    }

    /// The values that it computes.
    pub(crate) fn outputs(&self) -> impl Iterator<Item = Value> {
        let (one, sums) = match self {
            Self::Constant(value, _) | Self::Load(value, _) | Self::Compute(value, ..) => {
                (Some(*value), &[][..])
            }
            Self::Sums { sums, .. } => (None, &sums[..]),
            _ => (None, &[][..]),
        };
        one.into_iter().chain(sums.iter().map(|sum| sum.0))
    }

    pub(crate) fn addresses(&self) -> impl Iterator<Item = &Address> {
        let (one, sums) = match self {
            Self::Load(_, address) | Self::Store(address, _) => (Some(address), &[][..]),
            Self::Sums { sums, .. } => (None, &sums[..]),
            _ => (None, &[][..]),
        };
        one.into_iter().chain(sums.iter().flat_map(|sum| &sum.1))
    }

    /// How often its loop of sums takes the address of this number, and by what step.
    pub(crate) fn terms(&self, address: usize) -> (usize, usize) {
        if let Self::Sums { depth, steps, .. } = self {
            (*depth, steps[address % 2])
        } else {
            (1, 0)
        }
    }

    pub(crate) fn addresses_mut(&mut self) -> impl Iterator<Item = &mut Address> {
        let (one, sums) = match self {
            Self::Load(_, address) | Self::Store(address, _) => (Some(address), &mut [][..]),
            Self::Sums { sums, .. } => (None, &mut sums[..]),
            _ => (None, &mut [][..]),
        };
        one.into_iter().chain(sums.iter_mut().flat_map(|sum| &mut sum.1))
    }
}

impl Nest {
    pub(crate) fn turns(&self) -> usize {
        self.loops.iter().product()
    }

    pub(crate) fn addresses(&self) -> impl Iterator<Item = &Address> {
        self.body.iter().flat_map(Instruction::addresses)
    }

    pub(crate) fn addresses_mut(&mut self) -> impl Iterator<Item = &mut Address> {
        self.body.iter_mut().flat_map(Instruction::addresses_mut)
    }

    /// Roughly the instructions that one turn runs, if it takes no branch.
    pub(crate) fn cost(&self) -> usize {
        let mut is_branch = false;
        let cost = |instruction: &Instruction| match instruction {
            Instruction::If(_) | Instruction::EndIf => {
                is_branch = !is_branch;
                1
            }
            _ if is_branch => 0,
            Instruction::Constant(..) => 0,
            Instruction::Sums { depth, sums, .. } => depth * (sums.len() + 1),
            Instruction::Compute(_, Op::Divide | Op::Sqrt, _) => 8,
            _ => 1,
        };
        self.body.iter().map(cost).sum::<usize>().max(1)
    }

    /// Joins each loop to the one within it, where every address allows that.
    pub(crate) fn merge_loops(&mut self) {
        for inner in (1..self.loops.len()).rev() {
            let axis = |x: &Address, at: usize| Axis {
                len: self.loops[at],
                stride: x.strides[at] as isize,
            };
            if self.addresses().all(|x| axis(x, inner - 1).merge(axis(x, inner)).is_some()) {
                self.loops[inner] *= self.loops[inner - 1];
                self.loops.remove(inner - 1);
                self.addresses_mut().for_each(|x| _ = x.strides.remove(inner - 1));
            }
        }
    }
}

impl Stage {
    /// The buffers that it touches, some of them more than once.
    pub(crate) fn buffers(&self) -> Box<dyn Iterator<Item = usize> + '_> {
        match self {
            Self::Read(_, buffer) | Self::Write(_, buffer) => Box::new([*buffer].into_iter()),
            Self::Run(nest) => Box::new(nest.addresses().map(|x| x.buffer)),
            Self::Call { operands, buffer, .. } => {
                Box::new(operands.iter().map(|x| x.buffer).chain([*buffer]))
            }
        }
    }
}

impl Loops {
    pub(crate) fn nests(&self) -> impl Iterator<Item = &Nest> {
        self.stages
            .iter()
            .filter_map(|stage| if let Stage::Run(nest) = stage { Some(nest) } else { None })
    }

    /// For each buffer, whether a nest stores to it.
    pub(crate) fn stored_buffers(&self) -> Vec<bool> {
        let mut is_stored = vec![false; self.buffers.len()];
        for instruction in self.nests().flat_map(|nest| &nest.body) {
            if let Instruction::Store(address, _) = instruction {
                is_stored[address.buffer] = true;
            }
        }
        is_stored
    }

    /// The first and the last stage that touch each buffer, if any does.
    pub(crate) fn spans(&self) -> Vec<Option<[usize; 2]>> {
        let mut spans = vec![None; self.buffers.len()];
        for (time, stage) in self.stages.iter().enumerate() {
            stage.buffers().for_each(|buffer| spans[buffer].get_or_insert([time; 2])[1] = time);
        }
        spans
    }
}
