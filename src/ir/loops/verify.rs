//! The rules that the loop form keeps. Generated code is only safe because of them.

use super::{Address, Instruction, Loops, Nest, Stage, Value};
use crate::ir::op::{Op, Type};

type Verdict = Result<(), &'static str>;

fn rule(holds: bool, fault: &'static str) -> Verdict {
    if holds { Ok(()) } else { Err(fault) }
}

impl Address {
    /// Whether it stays below `len` in all turns of these loops, and after moving `beyond` more entries.
    fn is_within(&self, loops: &[usize], beyond: usize, len: usize) -> bool {
        let reach: usize =
            loops.iter().zip(&self.strides).map(|(turns, stride)| (turns - 1) * stride).sum();
        loops.len() == self.strides.len() && self.offset + reach + beyond < len
    }
}

impl Nest {
    /// `len_of` gives the length of each buffer.
    pub(crate) fn verify(&self, len_of: impl Fn(usize) -> usize) -> Verdict {
        let (mut types, mut is_branch) = (vec![None; self.values], false);
        // The variables of each open loop, and the values that its rounds have made.
        let mut open = Vec::<(&[[Value; 2]], Vec<Value>)>::new();
        let bounded = |x: &Address, beyond| {
            rule(x.is_within(&self.loops, beyond, len_of(x.buffer)), "an access is out of bounds")
        };
        for instruction in &self.body {
            let (mut expected, mut result) = (&[][..], Type::Number);
            match instruction {
                Instruction::Constant(..) => {}
                Instruction::Load(_, address) => bounded(address, 0)?,
                Instruction::Store(address, _) => {
                    expected = &[Type::Number];
                    bounded(address, 0)?;
                    rule(!address.strides.contains(&0), "two turns store one entry")?;
                }
                Instruction::Compute(_, op, _) => {
                    (expected, result) = (op.operand_types(), op.result_type());
                    rule(
                        op.is_primitive() && *op != Op::Copy,
                        "an operation is not one that backends have",
                    )?;
                }
                Instruction::Sums { depth, steps, sums } => {
                    let mut factors =
                        sums.iter().flat_map(|(_, factors)| factors.iter().zip(steps));
                    factors.try_for_each(|(address, step)| bounded(address, (depth - 1) * step))?;
                }
                Instruction::Loop(pairs) | Instruction::Again(pairs) => {
                    let are_numbers = pairs.iter().all(|pair| types[pair[1]] == Some(Type::Number));
                    rule(
                        are_numbers && !is_branch,
                        "a loop is within a branch, or has no numbers",
                    )?;
                    if instruction.nesting() > 0 {
                        let is_new =
                            pairs.iter().all(|pair| types[pair[0]].replace(result).is_none());
                        rule(is_new, "a value is made twice")?;
                        open.last_mut()
                            .into_iter()
                            .for_each(|outer| outer.1.extend(pairs.iter().map(|pair| pair[0])));
                        open.push((pairs, Vec::new()));
                    } else {
                        let (first, made) = open.pop().ok_or("a loop does not begin")?;
                        made.into_iter().for_each(|value| types[value] = None);
                        let is_own = |(new, old): (&[Value; 2], &[Value; 2])| {
                            new[0] == old[0] && types[new[1]].is_none()
                        };
                        rule(
                            pairs.len() == first.len() && pairs.iter().zip(first).all(is_own),
                            "a round sets other values",
                        )?;
                    }
                    continue;
                }
                Instruction::While(_) => {
                    expected = &[Type::Mask];
                    rule(!open.is_empty() && !is_branch, "a loop is left from outside it")?;
                }
                Instruction::If(_) | Instruction::EndIf => {
                    is_branch = !is_branch;
                    expected = &[Type::Mask][..usize::from(is_branch)];
                    rule(is_branch == matches!(instruction, Instruction::If(_)), "branches nest")?;
                }
            }
            let found = instruction.inputs().iter().map(|&value| types[value]);
            rule(
                found.eq(expected.iter().copied().map(Some)),
                "a value is used before it is made, or as another type",
            )?;
            rule(
                instruction.outputs().all(|value| types[value].replace(result).is_none()),
                "a value is made twice",
            )?;
            open.last_mut().into_iter().for_each(|own| own.1.extend(instruction.outputs()));
        }
        rule(!is_branch && open.is_empty(), "a branch or a loop does not end")
    }
}

impl Loops {
    /// Itself. It panics if the loops break a rule, which would be a fault of the compiler.
    pub(super) fn verified(self) -> Self {
        let len_of = |buffer: usize| self.buffers[buffer].len();
        for (number, stage) in self.stages.iter().enumerate() {
            let verdict = match stage {
                Stage::Run(nest) => nest.verify(len_of),
                Stage::Call { call, operands, buffer } => {
                    let parts = operands.len() / call.pieces.len();
                    let is_within = |(x, address): (usize, &Address)| {
                        address.is_within(&call.pieces[x / parts], 0, len_of(address.buffer))
                    };
                    let fits = operands.iter().enumerate().all(is_within)
                        && len_of(*buffer) == (call.len() + 1) * parts;
                    rule(fits, "a call is out of bounds")
                }
                Stage::Read(..) | Stage::Write(..) => Ok(()),
            };
            if let Err(fault) = verdict {
                panic!("in stage {number} {fault}:\n{self}");
            }
        }
        self
    }
}
