//! Functions of real numbers, made of the primitive operations so that every backend gets the same bits.
//!
//! Each is within two units in the last place. Their series are Taylor's, except where a file says otherwise.

mod basic;
mod circular;
mod exponential;
mod logarithm;
mod wide;

use std::f64::consts::FRAC_2_SQRT_PI;

use super::builder::Real;
use super::op::Op;

/// A function of one number that no backend has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Function {
    Floor,
    Signum,
    Cbrt,
    Exp,
    ExpM1,
    Ln,
    Ln1p,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Sinh,
    Cosh,
    Tanh,
    Asinh,
    Acosh,
    Atanh,
    Erf,
}

impl Function {
    pub(super) fn formula(self, x: Real) -> Real {
        match self {
            Self::Floor => x.floor(),
            Self::Signum => x.unless_nan(x.of(1.0).times_sign_of(x)),
            Self::Cbrt => x.cbrt(),
            Self::Exp => x.exp(),
            Self::ExpM1 => x.exp_m1(),
            Self::Ln => x.ln(),
            Self::Ln1p => x.ln_1p(),
            Self::Sin => x.sin(),
            Self::Cos => x.cos(),
            Self::Tan => x.tan(),
            Self::Asin => x.asin(),
            Self::Acos => x.acos(),
            Self::Atan => x.atan2(x.of(1.0)),
            Self::Sinh => x.sinh(),
            Self::Cosh => x.cosh(),
            Self::Tanh => x.tanh(),
            Self::Asinh => x.asinh(),
            Self::Acosh => x.acosh(),
            Self::Atanh => x.atanh(),
            Self::Erf => x.erf(),
        }
    }

    /// Its derivative where it takes `x` to `y`, in steps that can be differentiated again. `None` stands for 0.
    pub(super) fn slope<'b>(self, x: Real<'b>, y: Real<'b>) -> Option<Real<'b>> {
        let (one, of) = (x.of(1.0), |function, x: Real<'b>| x.unary(Op::Function(function)));
        Some(match self {
            Self::Floor | Self::Signum => return None,
            Self::Cbrt => one / (y * y * 3.0),
            Self::Exp => y,
            Self::ExpM1 => of(Self::Exp, x),
            Self::Ln => one / x,
            Self::Ln1p => one / (x + 1.0),
            Self::Sin => of(Self::Cos, x),
            Self::Cos => -of(Self::Sin, x),
            Self::Tan => one.plus(y, y),
            Self::Asin => one / one.minus(x, x).sqrt(),
            Self::Acos => x.of(-1.0) / one.minus(x, x).sqrt(),
            Self::Atan => one / one.plus(x, x),
            Self::Sinh => of(Self::Cosh, x),
            Self::Cosh => of(Self::Sinh, x),
            // This is 1 - y², with neither its cancellation nor the overflow of cosh.
            Self::Tanh => {
                let small = of(Self::Exp, x.abs() * -2.0);
                small * 4.0 / ((small + 1.0) * (small + 1.0))
            }
            Self::Asinh => one / one.plus(x, x).sqrt(),
            Self::Acosh => one / x.of(-1.0).plus(x, x).sqrt(),
            Self::Atanh => one / one.minus(x, x),
            Self::Erf => of(Self::Exp, -(x * x)) * FRAC_2_SQRT_PI,
        })
    }

    /// What `Reference` takes it to be. The standard library has no erf. It loses digits in its inverse hyperbolic
    /// functions, and on some systems in the sine of a huge number.
    pub(crate) fn reference(self) -> fn(f64) -> f64 {
        match self {
            Self::Floor => f64::floor,
            Self::Signum => f64::signum,
            Self::Cbrt => f64::cbrt,
            Self::Exp => f64::exp,
            Self::ExpM1 => f64::exp_m1,
            Self::Ln => f64::ln,
            Self::Ln1p => f64::ln_1p,
            Self::Sin => libm::sin,
            Self::Cos => libm::cos,
            Self::Tan => libm::tan,
            Self::Asin => f64::asin,
            Self::Acos => f64::acos,
            Self::Atan => f64::atan,
            Self::Sinh => f64::sinh,
            Self::Cosh => f64::cosh,
            Self::Tanh => f64::tanh,
            Self::Asinh => libm::asinh,
            Self::Acosh => |x| if x < 1.0 { f64::NAN } else { libm::acosh(x) },
            Self::Atanh => libm::atanh,
            Self::Erf => libm::erf,
        }
    }
}

fn factorial(n: u32) -> f64 {
    (1..=n).map(f64::from).product()
}

/// -1 to the power of `n`.
fn alternating(n: u32) -> f64 {
    if n.is_multiple_of(2) { 1.0 } else { -1.0 }
}
