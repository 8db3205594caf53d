//! The loop form as text.

use std::fmt;

use super::{Address, Home, Instruction, Loops, Nest, Stage};

/// `b3[2 + 4 i0]` is an entry of buffer 3 that moves with the outermost loop.
impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "b{}[{}", self.buffer, self.offset)?;
        let mut moving = self.strides.iter().enumerate().filter(|(_, stride)| **stride > 0);
        moving.try_for_each(|(at, stride)| write!(f, " + {stride} i{at}"))?;
        write!(f, "]")
    }
}

impl fmt::Display for Instruction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Constant(value, number) => write!(f, "t{value} = {number:?}"),
            Self::Load(value, address) => write!(f, "t{value} = {address}"),
            Self::Store(address, value) => write!(f, "{address} = t{value}"),
            Self::Compute(value, op, _) => {
                write!(f, "t{value} = {op:?}")?;
                self.inputs().iter().try_for_each(|operand| write!(f, " t{operand}"))
            }
            Self::Sums { depth, steps, sums } => {
                write!(f, "{depth} terms, by steps of {steps:?}:")?;
                sums.iter()
                    .try_for_each(|(value, [a, b])| write!(f, "\n    t{value} = sum of {a} * {b}"))
            }
            Self::If(mask) => write!(f, "if t{mask}"),
            Self::Loop(pairs) | Self::Again(pairs) => {
                write!(f, "{} with", if self.nesting() > 0 { "loop" } else { "again" })?;
                pairs.iter().try_for_each(|[variable, value]| write!(f, " t{variable} = t{value}"))
            }
            Self::While(mask) => write!(f, "while t{mask}"),
            Self::EndIf => write!(f, "end if"),
        }
    }
}

impl fmt::Display for Nest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "loops {:?}", self.loops)?;
        self.body.iter().try_for_each(|instruction| writeln!(f, "  {instruction}"))
    }
}

impl fmt::Display for Loops {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (number, (buffer, _)) in self
            .buffers
            .iter()
            .zip(self.spans())
            .enumerate()
            .filter(|(_, (_, span))| span.is_some())
        {
            match &buffer.home {
                Home::Table(_) => writeln!(f, "b{number} {:?} is a table", buffer.shape),
                home => writeln!(f, "b{number} {:?} is in {home:?}", buffer.shape),
            }?;
        }
        self.stages.iter().try_for_each(|stage| match stage {
            Stage::Read(port, buffer) => writeln!(f, "read b{buffer} from {port:?}"),
            Stage::Write(port, buffer) => writeln!(f, "write b{buffer} to {port:?}"),
            Stage::Run(nest) => write!(f, "{nest}"),
            Stage::Call { call, operands, buffer } => {
                write!(f, "call {:?} in b{buffer} on", call.routine)?;
                operands.iter().try_for_each(|operand| write!(f, " {operand}"))?;
                writeln!(f)
            }
        })
    }
}
