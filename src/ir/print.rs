//! A graph as text, with one step to a line.

use std::fmt;

use super::graph::{Access, Action, ChainGraph};

/// `v3[2 + (4, 1)]` reads the value of step 3 from its entry 2, with the strides 4 and 1.
impl fmt::Display for Access {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let strides = Vec::from_iter(self.strides.iter().map(usize::to_string));
        write!(f, "v{}[{} + ({})]", self.step, self.offset, strides.join(", "))
    }
}

impl fmt::Display for ChainGraph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (number, step) in self.steps.iter().enumerate() {
            write!(f, "v{number} {:?} = ", step.shape)?;
            match &step.action {
                Action::Constant(values) if values.len() > 1 => write!(f, "Constant"),
                Action::Constant(values) if values[0].value().im == 0.0 => {
                    write!(f, "{:?}", values[0].value().re)
                }
                Action::Constant(values) => write!(f, "{}", values[0].value()),
                Action::Map(op) => write!(f, "{op:?}"),
                Action::Contract(depth, None) => write!(f, "Contract({depth})"),
                Action::Contract(depth, Some(fold)) => write!(f, "Contract({depth}, {fold:?})"),
                Action::Call(call) => write!(f, "Call({:?})", call.routine),
                Action::Iterate(iteration) => {
                    write!(f, "Iterate(\n{})", iteration.graph(self, step.operands.len()))
                }
                action => write!(f, "{action:?}"),
            }?;
            step.operands.iter().try_for_each(|operand| write!(f, " {operand}"))?;
            step.guard.iter().try_for_each(|guard| write!(f, " where {guard}"))?;
            writeln!(f)?;
        }
        Ok(())
    }
}
