//! The pointwise operations, and what each of them computes.

use super::maths::Function;

/// What the entries of a value are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Type {
    /// Numbers of the chain's type as it is recorded, and real numbers after the passes.
    Number,
    /// True or false.
    Mask,
}

/// An operation on the entries `a`, `b` and `c`. Each rounds once, as IEEE 754 says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Op {
    Copy,
    Negate,
    Abs,
    Sqrt,
    Add,
    Subtract,
    Multiply,
    Divide,
    /// `a * b + c`.
    MulAdd,
    /// `c - a * b`.
    MulSubtract,

    /// These work on the bits of numbers.
    BitAnd,
    BitOr,
    BitXor,
    /// Shifts the bits left by the width of the fraction, so that the lowest of them become the exponent.
    ToExponent,
    /// Shifts the bits right by as much.
    FromExponent,

    /// These give masks, and are false of a NaN.
    Equal,
    Less,
    LessOrEqual,
    /// These take masks too.
    Not,
    And,
    Or,
    /// `b` where the mask `a` holds, and otherwise `c`.
    Select,

    /// These are only recorded. The passes make them of the others.
    Min,
    Max,
    Function(Function),
    Pow,
    Atan2,
    /// The parts of a complex number, as complex numbers.
    RealPart,
    ImaginaryPart,
    Conjugate,
    /// `a * b`, but 0 where `a` is, whatever `b` is.
    Scale,
    /// A `Select` whose sides are worth leaving out where they are not chosen.
    Choose,
    /// The value of `a` with the derivatives of `b`. Recording ends by dropping it.
    Follow,
}

impl Op {
    pub(crate) fn operand_types(self) -> &'static [Type] {
        use {Op::*, Type::*};
        match self {
            Copy | Negate | Abs | Sqrt | ToExponent | FromExponent => &[Number],
            Function(_) | RealPart | ImaginaryPart | Conjugate => &[Number],
            MulAdd | MulSubtract => &[Number; 3],
            Not => &[Mask],
            And | Or => &[Mask; 2],
            Select | Choose => &[Mask, Number, Number],
            _ => &[Number; 2],
        }
    }

    pub(crate) fn gives_mask(self) -> bool {
        use Op::*;
        matches!(self, Equal | Less | LessOrEqual | Not | And | Or)
    }

    pub(super) fn result_type(self) -> Type {
        if self.gives_mask() { Type::Mask } else { Type::Number }
    }

    /// Whether every backend has it.
    pub(super) fn is_primitive(self) -> bool {
        use Op::*;
        let is_function = matches!(self, Min | Max | Function(_) | Pow | Atan2 | Scale);
        !is_function && !matches!(self, RealPart | ImaginaryPart | Conjugate | Choose | Follow)
    }

    /// The meaning of a primitive operation on real numbers, with 1 and 0 for a mask.
    #[inline(always)]
    pub(crate) fn apply<R: Float>(self, [a, b, c]: [R; 3]) -> R {
        let truth = |yes: bool| if yes { R::one() } else { R::zero() };
        match self {
            Self::Copy => a,
            Self::Negate => -a,
            Self::Abs => a.abs(),
            Self::Sqrt => a.sqrt(),
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide => a / b,
            Self::MulAdd => a.mul_add(b, c),
            Self::MulSubtract => (-a).mul_add(b, c),
            Self::BitAnd => R::of_bits(a.bits() & b.bits()),
            Self::BitOr => R::of_bits(a.bits() | b.bits()),
            Self::BitXor => R::of_bits(a.bits() ^ b.bits()),
            Self::ToExponent => R::of_bits(a.bits() << R::FRACTION_BITS),
            Self::FromExponent => R::of_bits(a.bits() >> R::FRACTION_BITS),
            Self::Equal => truth(a == b),
            Self::Less => truth(a < b),
            Self::LessOrEqual => truth(a <= b),
            Self::Not => truth(a.is_zero()),
            Self::And => truth(!a.is_zero() && !b.is_zero()),
            Self::Or => truth(!a.is_zero() || !b.is_zero()),
            Self::Select if a.is_zero() => c,
            Self::Select => b,
            _ => unreachable!("{self:?} is not primitive"),
        }
    }
}

/// `f32` or `f64`: what a compiled chain computes in.
pub(crate) trait Float:
    num_traits::Float + Into<f64> + crate::Ordered + Send + Sync + 'static
{
    const FRACTION_BITS: u32;
    fn bits(self) -> u64;
    /// Bits that do not fit are dropped.
    fn of_bits(bits: u64) -> Self;
    /// The nearest.
    fn of(value: f64) -> Self;
}

macro_rules! floats {
    ($($Float:ident),+) => {$(
        impl Float for $Float {
            const FRACTION_BITS: u32 = $Float::MANTISSA_DIGITS - 1;
            fn bits(self) -> u64 {
                self.to_bits().into()
            }
            fn of_bits(bits: u64) -> Self {
                Self::from_bits(bits as _)
            }
            fn of(value: f64) -> Self {
                value as _
            }
        }
    )+};
}
floats!(f32, f64);
