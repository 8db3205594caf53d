//! From a nest to a sweep.

use std::collections::HashMap;

use super::assembler::Target;
use super::sweep::{Base, Code, Extent, Memory, Operation, POOL, Pointer, Pool, Sweep, Turns};
use crate::backend::cpu::chain::layout::{Layout, Region, runs_in_lanes};
use crate::ir::Op;
use crate::ir::loops::{Address, Instruction, Nest, Value};

struct Translator<'a> {
    layout: &'a Layout,
    target: Target,
    pool: &'a mut Pool,
    sweep: Sweep,
    pointers: HashMap<Pointer, usize>,
}

pub(super) fn nest(nest: &Nest, layout: &Layout, target: Target, pool: &mut Pool) -> Sweep {
    let (len, outer) = nest.loops.split_last().map_or((1, &[][..]), |(&len, outer)| (len, outer));
    let lanes = target.vector_bytes / layout.element();
    let vectors = if runs_in_lanes(nest) { len / lanes } else { 0 };
    let [wide, narrow] = match layout.is_open {
        true => Layout::TURNS.map(Turns::Stored),
        false => [vectors, len - vectors * lanes].map(Turns::Fixed),
    };
    let mut sweep = Sweep::new(target.vector_bytes, outer.to_vec(), wide, narrow);
    (sweep.values, sweep.cost) =
        (nest.values, nest.cost() * nest.turns() / len * (len - vectors * (lanes - 1)));
    let pointers = sweep.pointers.iter().cloned().zip(0..).collect();
    let mut translator = Translator { layout, target, pool, sweep, pointers };

    // Signs and masks are changed by these. A value that is never used costs nothing.
    let sign = translator.pool.bits(-0.0);
    let patterns = [sign, sign - 1, sign | (sign - 1)].map(|bits| {
        let memory = translator.constant(bits);
        translator.sweep.add(|value| Code::Load(value, memory))
    });
    for instruction in &nest.body {
        let code = translator.code(instruction, patterns);
        translator.sweep.body.push(code);
    }
    translator.sweep
}

impl Translator<'_> {
    fn code(&mut self, instruction: &Instruction, [sign, magnitude, all]: [Value; 3]) -> Code {
        match instruction {
            Instruction::Constant(value, number) => {
                Code::Load(*value, self.constant(self.pool.bits(*number)))
            }
            Instruction::Load(value, address) => Code::Load(*value, self.memory(address, 0)),
            Instruction::Store(address, value) => Code::Store(self.memory(address, 0), *value),
            Instruction::Compute(value, op, _) => {
                let (operation, pattern) = match op {
                    Op::Negate => (Operation::Xor, Some(sign)),
                    Op::Abs => (Operation::And, Some(magnitude)),
                    Op::Not => (Operation::Xor, Some(all)),
                    _ => (operation(*op), None),
                };
                Code::Compute(
                    *value,
                    operation,
                    instruction.inputs().iter().copied().chain(pattern).collect(),
                )
            }
            Instruction::Sums { depth, steps, sums } => {
                let zero = self.constant(self.pool.bits(-0.0));
                let sums = sums.iter().map(|(value, factors)| {
                    (*value, [0, 1].map(|x| self.memory(&factors[x], steps[x])))
                });
                Code::Sums { depth: *depth, zero, sums: sums.collect() }
            }
            Instruction::If(mask) => Code::If(*mask),
            Instruction::EndIf => Code::EndIf,
            Instruction::Loop(pairs) => Code::Loop(pairs.clone()),
            Instruction::While(mask) => Code::While(*mask),
            Instruction::Again(pairs) => Code::Again(pairs.clone()),
        }
    }

    fn constant(&mut self, bits: u64) -> Memory {
        let (bytes, extent) = match self.target.folds_numbers {
            true => (self.layout.element(), Extent::Number),
            false => (self.target.vector_bytes, Extent::Vector),
        };
        Memory { pointer: POOL, offset: self.pool.constant(bits, bytes), extent }
    }

    /// Addresses that move alike share a pointer. `term` is the step of a loop of sums.
    fn memory(&mut self, address: &Address, term: usize) -> Memory {
        let element = self.layout.element();
        let (inner, outer) =
            address.strides.split_last().map_or((0, &[][..]), |(&inner, outer)| (inner, outer));
        let (base, start) = match Region::of(address.buffer) {
            Region::Scratch => (Base::Workspace, self.layout.scratch_start()),
            Region::Tables => (Base::Pool, 0),
            Region::Pointer(number) => (Base::Stored(Layout::pointer_of(number)), 0),
        };
        let pointer = Pointer {
            base,
            outer: outer.iter().map(|stride| stride * element).collect(),
            wide: inner * self.target.vector_bytes,
            narrow: inner * element,
            term: term * element,
        };
        Memory {
            pointer: *self
                .pointers
                .entry(pointer)
                .or_insert_with_key(|new| self.sweep.add_pointer(new.clone())),
            offset: start + address.offset * element,
            extent: if inner == 1 { Extent::Lanes } else { Extent::Number },
        }
    }
}

fn operation(op: Op) -> Operation {
    match op {
        Op::Sqrt => Operation::Sqrt,
        Op::Add => Operation::Add,
        Op::Subtract => Operation::Subtract,
        Op::Multiply => Operation::Multiply,
        Op::Divide => Operation::Divide,
        Op::MulAdd => Operation::MulAdd,
        Op::MulSubtract => Operation::MulSubtract,
        Op::BitAnd | Op::And => Operation::And,
        Op::BitOr | Op::Or => Operation::Or,
        Op::BitXor => Operation::Xor,
        Op::ToExponent => Operation::ToExponent,
        Op::FromExponent => Operation::FromExponent,
        Op::Equal => Operation::Equal,
        Op::Less => Operation::Less,
        Op::LessOrEqual => Operation::LessOrEqual,
        Op::Select => Operation::Select,
        _ => unreachable!("the verifier refuses {op:?}"),
    }
}
