//! The instructions of one nest, as they are written. Nothing is loaded or computed twice, so a value and its
//! derivatives share their work even if they were recorded apart.

use std::collections::HashMap;

use super::{Address, Instruction, Nest, Value};
use crate::ir::fold::ConstantMatrix;
use crate::ir::graph::{Access, Action, Port, Step};
use crate::ir::iterate::Iteration;
use crate::ir::op::Op;

/// An operation, its operands, and the mask of the branch that it is in.
type Computation = (Op, [Value; 3], Option<Value>);

#[derive(Default)]
pub(super) struct Body {
    pub(super) nest: Nest,
    /// What each step has computed, by the entry's number in the first turn.
    pub(super) entries: HashMap<(usize, usize), Value>,
    loads: HashMap<Address, Value>,
    constants: HashMap<u64, Value>,
    /// The results at hand, and what has been added to them in the open loops.
    computed: HashMap<Computation, Value>,
    in_loops: Vec<Vec<Computation>>,
    /// The results of each outermost loop, by its body and operands.
    loops: HashMap<(Iteration, Vec<Value>), Vec<Value>>,
    /// The mask of the open branch, and the loads that were made within it.
    branch: Option<(Value, Vec<Address>)>,
}

impl Body {
    fn add(&mut self, instruction: impl FnOnce(Value) -> Instruction) -> Value {
        self.nest.body.push(instruction(self.nest.values));
        self.nest.values += 1;
        self.nest.values - 1
    }

    pub(super) fn compute(&mut self, op: Op, operands: &[Value]) -> Value {
        let operands = std::array::from_fn(|x| *operands.get(x).unwrap_or(&operands[0]));
        let own = (op, operands, self.branch.as_ref().map(|(mask, _)| *mask));
        if let Some(&value) =
            [(op, operands, None), own].iter().find_map(|key| self.computed.get(key))
        {
            return value;
        }
        let value = self.add(|value| Instruction::Compute(value, op, operands));
        self.computed.insert(own, value);
        self.in_loops.last_mut().into_iter().for_each(|added| added.push(own));
        value
    }

    pub(super) fn constant(&mut self, number: f64) -> Value {
        let known = self.constants.get(&number.to_bits()).copied();
        let value = known.unwrap_or_else(|| self.add(|value| Instruction::Constant(value, number)));
        self.constants.insert(number.to_bits(), value);
        value
    }

    pub(super) fn load(&mut self, address: Address) -> Value {
        self.loads.get(&address).copied().unwrap_or_else(|| {
            let value = self.add(|value| Instruction::Load(value, address.clone()));
            self.branch.iter_mut().for_each(|(_, loads)| loads.push(address.clone()));
            self.loads.insert(address, value);
            value
        })
    }

    /// The product of a mirror-symmetric matrix of so many `rows` with a line.
    pub(super) fn folded_product(
        &mut self,
        matrix: &ConstantMatrix,
        is_odd: bool,
        rows: usize,
        line: &[Value],
    ) -> Vec<Value> {
        let half = line.len() / 2;
        let pair = |j: usize| {
            let both = [line[j], line[line.len() - 1 - j]];
            (self.compute(Op::Add, &both), self.compute(Op::Subtract, &both))
        };
        let (mut sums, differences): (Vec<_>, Vec<_>) = (0..half).map(pair).unzip();
        let middle = (line.len() % 2 == 1).then(|| line[half]);
        sums.extend(middle);

        let mut results = vec![0; rows];
        for i in 0..rows.div_ceil(2) {
            let terms = |side: usize, values: &[Value]| {
                let term = |(j, &value)| (matrix.coefficients(i, j, is_odd)[side], value);
                Vec::from_iter(values.iter().enumerate().map(term))
            };
            // The part that the mirrored row shares, and the part that it has with the other sign.
            let (mut same, mut opposite) = (terms(0, &sums), terms(1, &differences));
            if is_odd {
                (same, opposite) = (opposite, same);
            }
            if 2 * i + 1 == rows {
                // The middle entry of an odd matrix is 0, but a NaN must pass through it.
                same.extend(middle.filter(|_| is_odd).map(|value| (0.0, value)));
                results[i] = self.sum_of_products(&same);
                continue;
            }
            let same = self.sum_of_products(&same);
            [results[i], results[rows - 1 - i]] = if let [(number, value)] = opposite[..] {
                let operands = [value, self.constant(number), same];
                [Op::MulAdd, Op::MulSubtract].map(|op| self.compute(op, &operands))
            } else {
                let operands = [same, self.sum_of_products(&opposite)];
                [Op::Add, Op::Subtract].map(|op| self.compute(op, &operands))
            };
        }
        results
    }

    fn sum_of_products(&mut self, terms: &[(f64, Value)]) -> Value {
        let add = |sum: Option<Value>, &(number, value): &(f64, Value)| {
            let number = self.constant(number);
            Some(match sum {
                None => self.compute(Op::Multiply, &[value, number]),
                Some(sum) => self.compute(Op::MulAdd, &[value, number, sum]),
            })
        };
        terms.iter().fold(None, add).expect("there are terms")
    }

    /// Writes a loop that starts from these operands, and returns what each is at its end.
    pub(super) fn iterate(&mut self, iteration: &Iteration, operands: Vec<Value>) -> Vec<Value> {
        let key = (iteration.clone(), operands);
        if let Some(results) = self.loops.get(&key) {
            return results.clone();
        }
        let results = self.write_loop(iteration, key.1.clone());
        self.loops.insert(key, results.clone());
        results
    }

    fn write_loop(
        &mut self,
        Iteration { body }: &Iteration,
        mut operands: Vec<Value>,
    ) -> Vec<Value> {
        let stored = |step: &Step| {
            if let Action::Store(Port::Argument(k)) = step.action { Some(k) } else { None }
        };
        let mut first = Vec::new();
        for k in body.iter().filter_map(stored) {
            first.push([self.nest.values, std::mem::replace(&mut operands[k], self.nest.values)]);
            self.nest.values += 1;
        }
        self.enter(None);
        self.nest.body.push(Instruction::Loop(first));
        self.in_loops.push(Vec::new());
        let zero = self.constant(0.0);
        let goes_on = self.compute(Op::Less, &[zero, operands[0]]);
        self.nest.body.push(Instruction::While(goes_on));

        let (mut values, mut next) = (Vec::<Vec<Value>>::new(), Vec::new());
        for step in body {
            let read = |x: &Access| values[x.step][x.offset];
            let own = Vec::from_iter(step.operands.iter().map(read));
            if !step.operands.is_empty() {
                self.enter(step.guard.as_ref().map(read));
            }
            values.push(match step.action {
                Action::Load(Port::Argument(k)) => vec![operands[k]],
                Action::Constant(ref numbers) => {
                    numbers.iter().map(|x| self.constant(x.value().re)).collect()
                }
                Action::Map(Op::Copy) | Action::Stack => own,
                Action::Map(op) => vec![self.compute(op, &own)],
                Action::Iterate(ref inner) => self.write_loop(inner, own),
                Action::Store(Port::Argument(k)) => {
                    next.push([
                        operands[k],
                        self.compute(Op::Select, &[goes_on, own[0], operands[k]]),
                    ]);
                    Vec::new()
                }
                ref action => unreachable!("the body of a loop has no {action:?}"),
            });
        }
        self.enter(None);
        self.nest.body.push(Instruction::Again(next));
        self.in_loops.pop().into_iter().flatten().for_each(|own| _ = self.computed.remove(&own));
        operands
    }

    /// Closes and opens branches so that what follows is under this mask.
    pub(super) fn enter(&mut self, mask: Option<Value>) {
        if let Some((_, loads)) = self.branch.take_if(|(open, _)| Some(*open) != mask) {
            loads.iter().for_each(|address| _ = self.loads.remove(address));
            self.nest.body.push(Instruction::EndIf);
        }
        if let (None, Some(mask)) = (&self.branch, mask) {
            self.branch = Some((mask, Vec::new()));
            self.nest.body.push(Instruction::If(mask));
        }
    }

    /// Drops what no store needs, and puts the constants first, where every branch has them.
    pub(super) fn finish(mut self) -> Nest {
        self.enter(None);
        let (mut is_used, mut body) = (vec![false; self.nest.values], Vec::new());
        for instruction in self.nest.body.into_iter().rev() {
            if instruction.outputs().next().is_none()
                || instruction.outputs().any(|value| is_used[value])
            {
                instruction.inputs().iter().for_each(|&value| is_used[value] = true);
                body.push(instruction);
            }
        }
        body.reverse();
        body.sort_by_key(|instruction| !matches!(instruction, Instruction::Constant(..)));
        Nest { body, ..self.nest }
    }
}
