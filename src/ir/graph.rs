//! The graph: steps on whole values of one item.

use super::call::Call;
use super::fold::Fold;
use super::iterate::Iteration;
use super::op::{Op, Type};
use crate::scalar::{C64, ElementKind, ScalarKind};

/// The most axes and entries of a user's value. Two more axes are left for the batch.
pub(crate) const MAX_RANK: usize = 6;
pub(crate) const MAX_ENTRIES: usize = 1 << 20;

/// Steps in an order in which they can run. Each makes one row-major value, and reads only earlier ones.
#[derive(Clone, Debug)]
pub struct ChainGraph {
    /// The type of the chain's arguments.
    pub(crate) scalar: ScalarKind,
    /// Whether complex numbers have been split into their parts. What is loaded or stored then has one more axis.
    pub(crate) is_split: bool,
    /// Whether it comes from a file.
    pub(crate) is_loaded: bool,
    pub(crate) parameters: Vec<Parameter>,
    pub(crate) steps: Vec<Step>,
}

#[derive(Clone, Debug)]
pub(crate) struct Parameter {
    pub(crate) name: String,
    pub(crate) kind: Kind,
    /// That of one item.
    pub(crate) shape: Vec<usize>,
    /// The type of its argument, unless that is the chain's.
    pub(crate) stored: Option<ElementKind>,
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
    /// A matrix that is added into a sparse one. To the kernel it is an output.
    Assembled,
    /// One result for all items. If it has places, the value that is stored has one more axis: each entry, and then
    /// whether it counts.
    Reduced(Reduction),
    /// The places of the parameter before it. No step stores it.
    Places,
}

impl Kind {
    #[cfg(feature = "serde")]
    pub(crate) fn is_written(self) -> bool {
        !matches!(self, Self::Input | Self::Shared | Self::Scalar | Self::Gathered)
    }
}

/// A reducer as a value. `kernels-cuda/totals.cu` mirrors it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reduction {
    Sum,
    Min,
    Max,
    MinLoc,
    MaxLoc,
}

impl Reduction {
    #[inline]
    pub(crate) fn has_places(self) -> bool {
        matches!(self, Self::MinLoc | Self::MaxLoc)
    }

    /// The real numbers that an item stores for each one of the result.
    pub(crate) fn stored_per_entry(self) -> usize {
        1 + usize::from(self.has_places())
    }

    pub(crate) fn identity(self) -> f64 {
        match self {
            Self::Sum => 0.0,
            Self::Min | Self::MinLoc => f64::INFINITY,
            Self::Max | Self::MaxLoc => f64::NEG_INFINITY,
        }
    }
}

/// A way in or out of a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Port {
    /// The argument for the parameter of this number.
    Argument(usize),
    /// Gives the number of the item.
    Position,
    /// Takes the code of the item's first failure, or 0.
    Status,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Step {
    /// No extent is 0.
    pub(crate) shape: Vec<usize>,
    pub(crate) action: Action,
    pub(crate) operands: Vec<Access>,
    /// A mask outside of which the value does not matter, and so need not be computed. The steps with one guard
    /// are a branch. Only they can read the value, and a `Select` by that mask or by its opposite.
    pub(crate) guard: Option<Access>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Action {
    Load(Port),
    Constant(Vec<Literal>),
    /// Makes each entry from the corresponding ones of up to three operands.
    Map(Op),
    /// Takes each entry from the operand that its last index names.
    Stack,
    /// Sums the products of two operands along one more axis, of this length. The sum goes in order, and each
    /// product after the first is fused with its addition, unless the contraction is folded.
    Contract(usize, Option<Fold>),
    Iterate(Box<Iteration>),
    Call(Box<Call>),
    Store(Port),
}

/// A number that compares by its bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Literal([u64; 2]);

impl Literal {
    pub(crate) fn new(value: impl Into<C64>) -> Self {
        let value = value.into();
        Self([value.re.to_bits(), value.im.to_bits()])
    }

    pub(crate) fn value(self) -> C64 {
        C64::new(f64::from_bits(self.0[0]), f64::from_bits(self.0[1]))
    }
}

/// How a step reads the value of an earlier one. All views of a value come down to this.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Access {
    pub(crate) step: usize,
    pub(crate) offset: usize,
    /// One for each axis of the reading step, and then one for the depth of a contraction. A call has one for the
    /// rows and one for the columns in place of its last axis.
    pub(crate) strides: Vec<usize>,
}

impl Step {
    pub(crate) fn new(shape: Vec<usize>, action: Action, operands: Vec<Access>) -> Self {
        Self { shape, action, operands, guard: None }
    }

    pub(crate) fn len(&self) -> usize {
        self.shape.iter().product()
    }

    /// The terms of each entry.
    pub(super) fn depth(&self) -> usize {
        if let Action::Contract(depth, _) = self.action { depth } else { 1 }
    }

    pub(super) fn fold(&self) -> Option<Fold> {
        if let Action::Contract(_, fold) = self.action { fold } else { None }
    }

    pub(super) fn value_type(&self) -> Type {
        if let Action::Map(op) = self.action { op.result_type() } else { Type::Number }
    }

    /// Whether each entry along its last axis has a source of its own.
    pub(super) fn is_stack(&self) -> bool {
        matches!(self.action, Action::Stack | Action::Iterate(_))
    }

    /// Whether it works within a buffer of its own, apart from all other steps.
    pub(super) fn stands_alone(&self) -> bool {
        matches!(self.action, Action::Call(_))
    }

    /// The extents that go with the strides of the read of this number.
    pub(crate) fn extents(&self, read: usize) -> Vec<usize> {
        match &self.action {
            Action::Call(call) => {
                let piece = call.pieces[read / (self.operands.len() / call.pieces.len())];
                [&self.shape[..self.shape.len() - 1], &piece].concat()
            }
            Action::Contract(depth, _) => [&self.shape[..], &[*depth]].concat(),
            _ => self.shape.clone(),
        }
    }

    /// The steps that it counts as, with those of a loop's body.
    pub(super) fn weight(&self) -> usize {
        match &self.action {
            Action::Iterate(iteration) => iteration.body.iter().map(Self::weight).sum(),
            _ => 1,
        }
    }

    /// The operands that its value depends on.
    pub(super) fn value_operands(&self) -> &[Access] {
        if self.action == Action::Map(Op::Follow) { &self.operands[..1] } else { &self.operands }
    }

    /// Its operands and its guard.
    pub(super) fn reads(&self) -> impl Iterator<Item = &Access> {
        self.operands.iter().chain(&self.guard)
    }

    /// The same step, where the steps that it reads have these new numbers.
    pub(super) fn renamed(&self, numbers: &[usize]) -> Self {
        let mut step = self.clone();
        step.operands.iter_mut().chain(&mut step.guard).for_each(|x| x.step = numbers[x.step]);
        step
    }
}

impl Access {
    /// A read of a whole value by a step of the same shape.
    pub(super) fn whole(step: usize, shape: &[usize]) -> Self {
        Self { step, offset: 0, strides: row_major(shape) }
    }

    /// Whether it reads consecutive entries as a step of this shape goes through its own.
    fn is_in_order(&self, shape: &[usize]) -> bool {
        let mut axes = shape.iter().zip(&self.strides).zip(row_major(shape));
        axes.all(|((&len, &stride), packed)| len == 1 || stride == packed)
    }
}

impl ChainGraph {
    pub(crate) fn new(scalar: ScalarKind, parameters: Vec<Parameter>) -> Self {
        Self { scalar, is_split: false, is_loaded: false, parameters, steps: Vec::new() }
    }

    /// The entries of a value that one number of the chain's type takes.
    pub(crate) fn parts(&self) -> usize {
        if self.is_split { self.scalar.parts() } else { 1 }
    }

    /// Whether it has a reduction across items.
    pub(crate) fn reduces(&self) -> bool {
        self.parameters.iter().any(|parameter| matches!(parameter.kind, Kind::Reduced(_)))
    }

    /// Whether all items get the same from it.
    pub(crate) fn is_shared(&self, port: Port) -> bool {
        matches!(port, Port::Argument(number) if matches!(self.parameters[number].kind, Kind::Shared | Kind::Scalar))
    }

    /// Whether a step is a constant, or the load of what all items share.
    pub(super) fn is_uniform(&self, step: usize) -> bool {
        match self.steps[step].action {
            Action::Load(port) => self.is_shared(port),
            ref action => matches!(action, Action::Constant(_)),
        }
    }

    /// Whether a pointwise step of this shape reads just its own entry of a whole value.
    pub(super) fn is_aligned(&self, access: &Access, shape: &[usize]) -> bool {
        self.steps[access.step].shape == shape && access.is_in_order(shape)
    }

    /// The number that an access reads, if it is a constant of one entry.
    pub(super) fn number(&self, access: &Access) -> Option<C64> {
        match &self.steps[access.step].action {
            Action::Constant(values) if values.len() == 1 => Some(values[0].value()),
            _ => None,
        }
    }
}

/// The strides of a packed value of this shape.
pub(crate) fn row_major(shape: &[usize]) -> Vec<usize> {
    (0..shape.len()).map(|axis| shape[axis + 1..].iter().product()).collect()
}
