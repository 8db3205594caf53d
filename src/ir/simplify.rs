//! What is done to a program once it has been recorded.

use super::{Action, Op, Program};

impl Program {
    pub(crate) fn simplified(mut self) -> Self {
        self.drop_unused();
        self.join_multiply_adds();
        self.drop_unused();
        self
    }

    /// How often each value is read by a step that leads to a store.
    fn uses(&self) -> Vec<usize> {
        let mut uses = vec![0; self.steps.len()];
        for (i, step) in self.steps.iter().enumerate().rev() {
            uses[i] += usize::from(matches!(step.action, Action::Store(_)));
            if uses[i] > 0 {
                step.operands.iter().for_each(|operand| uses[operand.step] += 1);
            }
        }
        uses
    }

    fn drop_unused(&mut self) {
        let (uses, mut kept, mut renamed) = (self.uses(), Vec::new(), Vec::new());
        for (mut step, uses) in self.steps.drain(..).zip(uses) {
            renamed.push(kept.len());
            if uses > 0 {
                step.operands.iter_mut().for_each(|operand| operand.step = renamed[operand.step]);
                kept.push(step);
            }
        }
        self.steps = kept;
    }

    /// A product that is only added to something need not be kept.
    fn join_multiply_adds(&mut self) {
        let uses = self.uses();
        for i in 0..self.steps.len() {
            let sum = &self.steps[i];
            let is_product = |&side: &usize| {
                let term = &sum.operands[side];
                self.steps[term.step].action == Action::Map(Op::Multiply)
                    && uses[term.step] == 1
                    && self.is_aligned(term, &sum.shape)
            };
            if sum.action == Action::Map(Op::Add)
                && let Some(side) = [1, 0].into_iter().find(is_product)
            {
                let factors = &self.steps[sum.operands[side].step].operands;
                self.steps[i].operands = [factors, &sum.operands[1 - side..2 - side]].concat();
                self.steps[i].action = Action::Map(Op::MultiplyAdd);
            }
        }
    }
}
