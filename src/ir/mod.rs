//! The recorded form of a fused chain: seven kinds of step, on the values of one item.

mod elementwise;
mod embedded;
mod scratch;
mod simplify;

pub(crate) use elementwise::{Elementwise, LOOPS, Nest, view_of};
pub(crate) use embedded::Embedded;
pub(crate) use scratch::{Lifetime, allocate};

use crate::scalar::{C64, ScalarKind};

/// Steps in the order in which they run. Each but a store makes one row-major value.
#[derive(Clone, Debug)]
pub struct Program {
    pub(crate) scalar: ScalarKind,
    pub(crate) parameters: Vec<Parameter>,
    pub(crate) steps: Vec<Step>,
}

#[derive(Clone, Debug)]
pub(crate) struct Parameter {
    pub(crate) name: String,
    pub(crate) kind: Kind,
    /// That of one item.
    pub(crate) shape: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Input,
    /// One input for all items.
    Shared,
    Scalar,
    Gathered,
    /// It may be loaded too.
    Output,
    Scattered {
        atomic: bool,
    },
}

#[derive(Clone, Debug)]
pub(crate) struct Step {
    /// No extent is 0.
    pub(crate) shape: Vec<usize>,
    pub(crate) action: Action,
    pub(crate) operands: Vec<Access>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Action {
    /// Reads the parameter of this number.
    Load(usize),
    Constant(Vec<C64>),
    /// The number of the item.
    Position,
    /// Makes each entry from the corresponding ones of up to three operands.
    Map(Op),
    /// Sums the products of two operands along one more axis, of this length.
    Contract(usize),
    Routine(Box<Embedded>),
    /// Writes the parameter of this number. The operand is in order, and is not shared.
    Store(usize),
}

/// Comparisons give 1 or 0. Those from `Less` on are only recorded for real numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Op {
    Copy,
    Negate,
    Add,
    Subtract,
    Multiply,
    Divide,
    /// `a * b + c` as one step. The product is rounded, just as if it were a step of its own.
    MultiplyAdd,
    Equal,
    /// `b` where `a` is not 0, and otherwise `c`.
    Select,
    Less,
    LessOrEqual,
    Min,
    Max,
    Abs,
    Sqrt,
    Exp,
    Ln,
}

/// How a step reads the value of an earlier one. All views of a value come down to this.
#[derive(Clone, Debug)]
pub(crate) struct Access {
    pub(crate) step: usize,
    pub(crate) offset: usize,
    /// One for each axis of the reading step, and then one for the depth of a contraction. A
    /// routine has one for the rows and one for the columns.
    pub(crate) strides: Vec<usize>,
}

impl Step {
    pub(crate) fn len(&self) -> usize {
        self.shape.iter().product()
    }
}

impl Access {
    /// Whether it reads consecutive entries as a step of this shape goes through its own.
    pub(crate) fn is_in_order(&self, shape: &[usize]) -> bool {
        let mut axes = shape.iter().zip(&self.strides).zip(row_major(shape));
        axes.all(|((&len, &stride), packed)| len == 1 || stride == packed)
    }
}

impl Program {
    /// Whether a step's value is the same for all items, and so is kept once.
    pub(crate) fn is_shared(&self, step: usize) -> bool {
        match self.steps[step].action {
            Action::Load(number) => {
                matches!(self.parameters[number].kind, Kind::Shared | Kind::Scalar)
            }
            Action::Constant(_) => true,
            _ => false,
        }
    }

    /// Whether any step can fail on an item.
    #[cfg(feature = "cuda")]
    pub(crate) fn can_fail(&self) -> bool {
        self.steps
            .iter()
            .any(|step| matches!(&step.action, Action::Routine(step) if step.routine.can_fail()))
    }

    /// Whether a pointwise step or store of this shape reads just its own entry of a whole value.
    pub(crate) fn is_aligned(&self, access: &Access, shape: &[usize]) -> bool {
        self.steps[access.step].shape == shape && access.is_in_order(shape)
    }
}

pub(crate) fn row_major(shape: &[usize]) -> Vec<usize> {
    (0..shape.len()).map(|axis| shape[axis + 1..].iter().product()).collect()
}
