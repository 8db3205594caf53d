//! Version 1 of a saved chain. Users' files depend on every name here, and their checksums on the order of the fields.

use serde::{Deserialize, Serialize};

use crate::ir::{Function, Kind, Op, Reduction};

/// What every version has.
#[derive(Deserialize)]
pub(super) struct Heading {
    pub(super) format: String,
    pub(super) version: u64,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct File {
    pub(super) format: String,
    pub(super) version: u64,
    pub(super) checksum: Option<u32>,
    pub(super) chain: Chain,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Chain {
    pub(super) scalar: String,
    pub(super) parameters: Vec<Parameter>,
    pub(super) messages: Vec<String>,
    pub(super) steps: Vec<Step>,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Parameter {
    pub(super) name: String,
    pub(super) kind: String,
    pub(super) element: String,
    pub(super) shape: Vec<usize>,
}

/// With its shape and its operands.
#[derive(Deserialize, Serialize)]
pub(super) struct Step(pub(super) Action, pub(super) Vec<usize>, pub(super) Vec<Read>);

/// An earlier step, an offset into its value, and strides.
pub(super) type Read = (usize, usize, Vec<usize>);

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields, rename_all = "snake_case")]
pub(super) enum Action {
    Load(usize),
    Position,
    /// Real numbers, or the parts of complex ones in turn. They are text, since JSON has no infinities.
    Constant(Vec<String>),
    Map(String),
    Stack,
    Contract(usize),
    /// A contraction with a mirror-symmetric matrix.
    Fold(usize),
    Iterate(Vec<Step>),
    /// It is given by what the user wrote, from which loading works out its layout again.
    Solver {
        name: String,
        options: Vec<String>,
        inputs: Vec<Vec<usize>>,
        inline: bool,
    },
    Store(usize),
    Fail,
}

pub(super) const KINDS: &[(&str, Kind)] = &[
    ("input", Kind::Input),
    ("shared", Kind::Shared),
    ("scalar", Kind::Scalar),
    ("gather", Kind::Gathered),
    ("output", Kind::Output),
    ("scatter_add", Kind::Scattered { atomic: false }),
    ("scatter_add_atomic", Kind::Scattered { atomic: true }),
    ("assemble", Kind::Assembled),
    ("sum", Kind::Reduced(Reduction::Sum)),
    ("min", Kind::Reduced(Reduction::Min)),
    ("max", Kind::Reduced(Reduction::Max)),
    ("min_loc", Kind::Reduced(Reduction::MinLoc)),
    ("max_loc", Kind::Reduced(Reduction::MaxLoc)),
    ("places", Kind::Places),
];

/// The operations of every chain,
pub(super) const COMMON_OPS: &[(&str, Op)] = &[
    ("copy", Op::Copy),
    ("negate", Op::Negate),
    ("abs", Op::Abs),
    ("add", Op::Add),
    ("subtract", Op::Subtract),
    ("multiply", Op::Multiply),
    ("divide", Op::Divide),
    ("equal", Op::Equal),
    ("select", Op::Select),
    ("choose", Op::Choose),
];

/// those of complex ones,
pub(super) const COMPLEX_OPS: &[(&str, Op)] = &[
    ("real_part", Op::RealPart),
    ("imaginary_part", Op::ImaginaryPart),
    ("conjugate", Op::Conjugate),
];

/// and those of real ones.
pub(super) const REAL_OPS: &[(&str, Op)] = &[
    ("sqrt", Op::Sqrt),
    ("mul_add", Op::MulAdd),
    ("mul_subtract", Op::MulSubtract),
    ("scale", Op::Scale),
    ("less", Op::Less),
    ("less_or_equal", Op::LessOrEqual),
    ("min", Op::Min),
    ("max", Op::Max),
    ("pow", Op::Pow),
    ("atan2", Op::Atan2),
    ("floor", Op::Function(Function::Floor)),
    ("signum", Op::Function(Function::Signum)),
    ("cbrt", Op::Function(Function::Cbrt)),
    ("exp", Op::Function(Function::Exp)),
    ("exp_m1", Op::Function(Function::ExpM1)),
    ("ln", Op::Function(Function::Ln)),
    ("ln_1p", Op::Function(Function::Ln1p)),
    ("sin", Op::Function(Function::Sin)),
    ("cos", Op::Function(Function::Cos)),
    ("tan", Op::Function(Function::Tan)),
    ("asin", Op::Function(Function::Asin)),
    ("acos", Op::Function(Function::Acos)),
    ("atan", Op::Function(Function::Atan)),
    ("sinh", Op::Function(Function::Sinh)),
    ("cosh", Op::Function(Function::Cosh)),
    ("tanh", Op::Function(Function::Tanh)),
    ("asinh", Op::Function(Function::Asinh)),
    ("acosh", Op::Function(Function::Acosh)),
    ("atanh", Op::Function(Function::Atanh)),
    ("erf", Op::Function(Function::Erf)),
];
