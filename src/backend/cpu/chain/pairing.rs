//! Taking two vectors of items through a nest side by side.
//!
//! Each round of a loop such as Newton's waits for the one before it, and a core cannot look far enough ahead to reach
//! the next vector meanwhile. A second vector in the same rounds fills those waits. No bit of any result changes.

use super::layout::runs_in_lanes;
use crate::backend::cpu::limits;
use crate::ir::Op;
use crate::ir::loops::{Instruction, Nest, Value};

/// A placed nest that does the same, and is paired if that pays with vectors of this many lanes.
pub(super) fn paired(nest: Nest, width: usize) -> Nest {
    let is_narrow = |instruction: &Instruction| matches!(instruction, Instruction::Loop(variables) if variables.len() <= limits::PAIRED_VARIABLES);
    let has_pairs = nest.loops.last().is_some_and(|len| len.is_multiple_of(2 * width));
    if !(has_pairs && runs_in_lanes(&nest) && nest.body.iter().any(is_narrow)) {
        return nest;
    }
    let Nest { mut loops, body: single, values } = nest;
    let half = loops.pop().expect("it has pairs") / 2;
    loops.push(half);

    // The two share their constants.
    let mut twins = Vec::from_iter(values..2 * values);
    let (mut body, mut next) = (Vec::new(), 2 * values);
    for mut own in single {
        let mut twin = own.clone();
        values_of(&mut twin).for_each(|value| *value = twins[*value]);
        twin.addresses_mut().for_each(|x| x.offset += half * x.strides[loops.len() - 1]);
        match (&mut own, twin) {
            (&mut Instruction::Constant(value, _), _) => twins[value] = value,
            (Instruction::EndIf, _) => {}
            (
                Instruction::If(mask) | Instruction::While(mask),
                Instruction::If(other) | Instruction::While(other),
            ) => {
                body.push(Instruction::Compute(next, Op::Or, [*mask, other, *mask]));
                (*mask, next) = (next, next + 1);
            }
            (
                Instruction::Loop(pairs) | Instruction::Again(pairs),
                Instruction::Loop(others) | Instruction::Again(others),
            ) => pairs.extend(others),
            (_, twin) => body.push(twin),
        }
        body.push(own);
    }
    Nest { loops, body, values: next }
}

/// All that an instruction makes or uses.
fn values_of(instruction: &mut Instruction) -> impl Iterator<Item = &mut Value> {
    let all: Vec<&mut Value> = match instruction {
        Instruction::Constant(value, _)
        | Instruction::Load(value, _)
        | Instruction::Store(_, value)
        | Instruction::If(value)
        | Instruction::While(value) => vec![value],
        Instruction::Compute(value, _, operands) => operands.iter_mut().chain([value]).collect(),
        Instruction::Sums { sums, .. } => sums.iter_mut().map(|sum| &mut sum.0).collect(),
        Instruction::Loop(pairs) | Instruction::Again(pairs) => {
            pairs.iter_mut().flatten().collect()
        }
        Instruction::EndIf => Vec::new(),
    };
    all.into_iter()
}
