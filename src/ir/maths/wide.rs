//! Numbers of about twice the chain's precision, for the few terms of a function that need it.

use std::ops::{Add, Div, Mul, Neg};

use crate::ir::builder::{Mask, Real};

/// The sum of two numbers, of which the second is far smaller.
#[derive(Clone, Copy)]
pub(super) struct Wide<'b> {
    pub(super) high: Real<'b>,
    pub(super) low: Real<'b>,
}

impl<'b> Wide<'b> {
    pub(super) fn sum(a: Real<'b>, b: Real<'b>) -> Self {
        let high = a + b;
        let part_of_b = high - a;
        Self { high, low: (a - (high - part_of_b)) + (b - part_of_b) }
    }

    /// The same, if `a` is 0 or its exponent is at least that of `b`.
    pub(super) fn ordered_sum(a: Real<'b>, b: Real<'b>) -> Self {
        let high = a + b;
        Self { high, low: b - (high - a) }
    }

    pub(super) fn product(a: Real<'b>, b: Real<'b>) -> Self {
        let high = a * b;
        Self { high, low: (-high).plus(a, b) }
    }

    /// A constant of the builder of `any`, from its nearest `f64` and what that leaves.
    pub(super) fn constant(any: Real<'b>, value: f64, rest: f64) -> Self {
        let rest = any.builder.by_precision(value - f64::from(value as f32), rest);
        Self { high: any.of(value), low: any.of(rest) }
    }

    pub(super) fn rounded(self) -> Real<'b> {
        self.high + self.low
    }

    /// The same number, with a low part of at most half a unit of the high one.
    pub(super) fn tidied(self) -> Self {
        Self::ordered_sum(self.high, self.low)
    }

    /// This and something small.
    pub(super) fn and(self, small: Real<'b>) -> Self {
        Self { low: self.low + small, ..self }
    }

    pub(super) fn map(self, new: impl Fn(Real<'b>) -> Real<'b>) -> Self {
        Self { high: new(self.high), low: new(self.low) }
    }

    /// This where `mask` holds, and `otherwise` elsewhere.
    pub(super) fn when(self, mask: Mask<'b>, otherwise: Self) -> Self {
        Self {
            high: mask.select(self.high, otherwise.high),
            low: mask.select(self.low, otherwise.low),
        }
    }

    /// It must be [tidied](Self::tidied).
    pub(super) fn sqrt(self) -> Self {
        let high = self.high.sqrt();
        let twice = (high + high).at_least(high.builder.power(-126, -1022));
        Self { high, low: (self.high.minus(high, high) + self.low) / twice }
    }
}

impl Neg for Wide<'_> {
    type Output = Self;
    fn neg(self) -> Self {
        self.map(Neg::neg)
    }
}

impl Add for Wide<'_> {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self::sum(self.high, other.high).and(self.low + other.low)
    }
}

impl<'b> Add<Real<'b>> for Wide<'b> {
    type Output = Self;
    fn add(self, other: Real<'b>) -> Self {
        Self::sum(self.high, other).and(self.low)
    }
}

impl Mul for Wide<'_> {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        let product = self * other.high;
        Self { low: product.low.plus(self.high, other.low), ..product }
    }
}

impl<'b> Mul<Real<'b>> for Wide<'b> {
    type Output = Self;
    fn mul(self, other: Real<'b>) -> Self {
        let product = Self::product(self.high, other);
        Self { low: product.low.plus(self.low, other), ..product }
    }
}

/// The divisor must be [tidied](Wide::tidied).
impl Div for Wide<'_> {
    type Output = Self;
    fn div(self, other: Self) -> Self {
        let high = self.high / other.high;
        let rest = (self.high.minus(high, other.high) + self.low).minus(high, other.low);
        Self { high, low: rest / other.high }
    }
}
