//! The rules that every graph keeps.

use super::graph::{Access, Action, ChainGraph, Kind, Parameter, Port, Step};
use super::op::{Op, Type};

impl ChainGraph {
    /// Itself. In a debug build, or if it was loaded, it panics if the graph breaks a rule, which would be a fault of the last pass.
    pub(super) fn verified(self) -> Self {
        if cfg!(debug_assertions) || self.is_loaded {
            for (number, step) in self.steps.iter().enumerate() {
                if let Err(rule) = self.verify(number, step) {
                    panic!("step {number} {rule}:\n{self}");
                }
            }
        }
        self
    }

    pub(super) fn verify(&self, number: usize, step: &Step) -> Result<(), &'static str> {
        let rule = |holds: bool, fault| if holds { Ok(()) } else { Err(fault) };
        rule(step.reads().all(|x| x.step < number), "reads a step that comes later")?;
        let port_len = |port: Port| match port {
            Port::Argument(number) => {
                let Parameter { kind, shape, .. } = &self.parameters[number];
                let each = if let Kind::Reduced(own) = kind { own.stored_per_entry() } else { 1 };
                shape.iter().product::<usize>() * self.parts() * each
            }
            _ => 1,
        };
        let last = step.shape.last().copied().unwrap_or(1);
        let (len, types) = match &step.action {
            Action::Load(port) => (port_len(*port), Vec::new()),
            Action::Constant(values) => (values.len(), Vec::new()),
            Action::Map(op) => (step.len(), op.operand_types().to_vec()),
            Action::Stack => (step.len(), vec![Type::Number; last]),
            Action::Iterate(_) => (step.len(), vec![Type::Number; last.max(step.operands.len())]),
            Action::Contract(..) => (step.len(), vec![Type::Number; 2]),
            Action::Call(call) => (
                (call.len() + 1)
                    * self.parts()
                    * if call.is_inline { step.len() / last } else { 1 },
                vec![Type::Number; call.pieces.len() * self.parts()],
            ),
            Action::Store(port) => (port_len(*port), vec![Type::Number]),
        };
        rule(step.len() == len && len > 0, "has the wrong number of entries")?;
        rule(
            step.operands.iter().map(|x| self.steps[x.step].value_type()).eq(types),
            "has operands of the wrong types",
        )?;
        let is_recorded =
            matches!(step.action, Action::Map(op) if !op.is_primitive() && op != Op::Choose);
        rule(!(self.is_split && is_recorded), "should have been expanded")?;
        let is_mask = |guard: &Access| self.steps[guard.step].value_type() == Type::Mask;
        rule(step.guard.iter().all(is_mask), "has a guard that is no mask")?;

        for (x, access) in step.reads().enumerate() {
            let extents = step.extents(x);
            let reach: usize =
                extents.iter().zip(&access.strides).map(|(len, stride)| (len - 1) * stride).sum();
            let source = &self.steps[access.step];
            rule(extents.len() == access.strides.len(), "has the wrong number of strides")?;
            rule(access.offset + reach < source.len(), "reads past the end of a value")?;
            let chooses = |guard: &Access| match (x, &self.steps[guard.step]) {
                (1, _) => guard.step == step.operands[0].step,
                (2, Step { action: Action::Map(Op::Not), operands, .. }) => {
                    operands[0].step == step.operands[0].step
                }
                _ => false,
            };
            let is_chosen = matches!(step.action, Action::Map(Op::Select))
                && source.guard.as_ref().is_some_and(chooses);
            rule(
                source.guard.is_none() || source.guard == step.guard || is_chosen,
                "reads a value outside its branch",
            )?;
        }
        Ok(())
    }
}
