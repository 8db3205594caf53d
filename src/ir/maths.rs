//! Functions of real numbers, made of the primitive operations so that every backend gets the same bits.

use std::f64::consts::{LN_2, LOG2_E, SQRT_2};

use super::builder::Real;
use super::op::Op;

impl<'b> Real<'b> {
    /// The greater, or `self` if either is NaN.
    pub(super) fn at_least(self, other: Self) -> Self {
        self.less(other).select(other, self)
    }

    /// The lesser, or `self` if either is NaN.
    pub(super) fn at_most(self, other: Self) -> Self {
        other.less(self).select(other, self)
    }

    /// The greater, or NaN if either is.
    pub(super) fn max(self, other: Self) -> Self {
        other.unless_nan(self.at_least(other))
    }

    /// The lesser, or NaN if either is.
    pub(super) fn min(self, other: Self) -> Self {
        other.unless_nan(self.at_most(other))
    }

    /// `value`, but NaN where this is.
    fn unless_nan(self, value: Self) -> Self {
        let known = self.builder.graph.borrow().number(&self.access());
        if known.is_some_and(|number| !number.is_nan()) {
            value
        } else {
            self.equal(self).select(value, self)
        }
    }

    /// This, negated if the sign of `other` is set.
    pub(super) fn times_sign_of(self, other: Self) -> Self {
        self.binary(Op::BitXor, other.binary(Op::BitAnd, self.of(-0.0)))
    }

    /// A normal power of two near it, by which it can be divided exactly.
    pub(super) fn unit(self) -> Self {
        self.binary(Op::BitAnd, self.of(f64::INFINITY)).at_least(self.builder.power(-126, -1022))
    }

    /// Adding a whole number to this leaves that number, with the exponent's bias, in the lowest bits.
    fn biased_shift(self) -> Self {
        self.of(self.builder.by_precision(12_582_912.0 + 127.0, 6_755_399_441_055_744.0 + 1023.0))
    }

    /// This times 2 to the power of a whole number, which may be up to twice as large as the type's exponents.
    pub(super) fn scaled(self, exponent: Self) -> Self {
        let shift = self.biased_shift();
        let first = shift.plus(exponent, self.of(0.5));
        let second = exponent - (first - shift) + shift;
        self * first.unary(Op::ToExponent) * second.unary(Op::ToExponent)
    }

    /// A fraction from 1 to 2 and an exponent that make up this number, if it is positive and finite.
    pub(super) fn split(self) -> [Self; 2] {
        let builder = self.builder;
        let is_subnormal = self.less(builder.power(-126, -1022));
        let normal = is_subnormal.select(self * builder.power(32, 64), self);
        let (whole, bias) =
            builder.by_precision((8_388_608.0, 127.0), (4_503_599_627_370_496.0, 1023.0));
        let offset = is_subnormal.select(
            self.of(whole + bias + builder.by_precision(32.0, 64.0)),
            self.of(whole + bias),
        );
        let exponent = normal.unary(Op::FromExponent).binary(Op::BitOr, self.of(whole)) - offset;
        let fraction_bits = builder
            .by_precision(f32::from_bits((1 << 23) - 1).into(), f64::from_bits((1 << 52) - 1));
        [
            normal.binary(Op::BitAnd, self.of(fraction_bits)).binary(Op::BitOr, self.of(1.0)),
            exponent,
        ]
    }

    /// ln 2 as the nearest number, and what that leaves.
    fn ln_2(self) -> [Self; 2] {
        let rest =
            self.builder.by_precision(LN_2 - f64::from(LN_2 as f32), 2.319_046_813_846_299_6e-17);
        [self.of(LN_2), self.of(rest)]
    }

    /// The polynomial with these coefficients, from the constant one up.
    fn polynomial(self, coefficients: impl DoubleEndedIterator<Item = f64>) -> Self {
        let terms = coefficients.rev().map(|coefficient| self.of(coefficient));
        terms
            .reduce(|sum, coefficient| coefficient.plus(sum, self))
            .expect("there is a coefficient")
    }

    /// With `x = k ln 2 + r`, it is `2^k` times Taylor's series for `exp(r)`, where `|r|` is at most `ln 2 / 2`.
    pub(super) fn exp(self) -> Self {
        // Beyond these the result is 0 or infinite.
        let (least, most, degree) =
            self.builder.by_precision((-104.5, 89.0, 7), (-746.0, 710.0, 13));
        let (x, shift) =
            (self.at_least(self.of(least)).at_most(self.of(most)), self.biased_shift());
        let (k, [high, low]) = (shift.plus(x, self.of(LOG2_E)) - shift, self.ln_2());
        let series = (0..=degree).map(|n| 1.0 / (1..=n).map(f64::from).product::<f64>());
        x.minus(k, high).minus(k, low).polynomial(series).scaled(k)
    }

    /// With `x = 2^k (1 + f)` and `s = f / (2 + f)`, it is `k ln 2 + 2 atanh(s)`, where `|s|` is at most 0.172.
    pub(super) fn ln(self) -> Self {
        let ([fraction, exponent], [high, low]) = (self.split(), self.ln_2());
        let is_large = self.of(SQRT_2).less(fraction);
        let (f, k) = (
            is_large.select(fraction * 0.5, fraction) - 1.0,
            is_large.select(exponent + 1.0, exponent),
        );
        let s = f / (f + 2.0);
        let (square, terms) = (s * s, self.builder.by_precision(4, 10));
        let series = square.polynomial((1..=terms).map(|n| 2.0 / f64::from(2 * n + 1)));
        // 2s is f - sf. Written so, the leading term f is exact.
        let value = f.minus(s, f.minus(square, series)).plus(k, low).plus(k, high);

        let (zero, infinity) = (self.of(0.0), self.of(f64::INFINITY));
        let other = self
            .less(zero)
            .select(self.of(f64::NAN), self.is_zero().select(self.of(f64::NEG_INFINITY), self));
        (zero.less(self) & self.less(infinity)).select(value, other)
    }
}
