//! Functions that work on the signs and the exponents of numbers, and what the others share.

use super::wide::Wide;
use crate::ir::builder::{Mask, Real};
use crate::ir::op::Op;

impl<'b> Real<'b> {
    /// The greater, or `self` if either is NaN.
    pub(in crate::ir) fn at_least(self, other: Self) -> Self {
        self.less(other).select(other, self)
    }

    /// The lesser, or `self` if either is NaN.
    pub(in crate::ir) fn at_most(self, other: Self) -> Self {
        other.less(self).select(other, self)
    }

    /// The greater, or NaN if either is.
    pub(in crate::ir) fn max(self, other: Self) -> Self {
        other.unless_nan(self.at_least(other))
    }

    /// The lesser, or NaN if either is.
    pub(in crate::ir) fn min(self, other: Self) -> Self {
        other.unless_nan(self.at_most(other))
    }

    /// `value`, but NaN where this is.
    pub(super) fn unless_nan(self, value: Self) -> Self {
        let known = self.builder.graph.borrow().number(&self.access());
        if known.is_some_and(|number| !number.is_nan()) {
            value
        } else {
            self.equal(self).select(value, self)
        }
    }

    /// This, negated if the sign of `other` is set.
    pub(in crate::ir) fn times_sign_of(self, other: Self) -> Self {
        self.binary(Op::BitXor, other.binary(Op::BitAnd, self.of(-0.0)))
    }

    /// A normal power of two near it, by which it can be divided exactly.
    pub(in crate::ir) fn unit(self) -> Self {
        self.binary(Op::BitAnd, self.of(f64::INFINITY)).at_least(self.builder.power(-126, -1022))
    }

    /// Adding a whole number to this leaves that number, with the exponent's bias, in the lowest bits.
    fn biased_shift(self) -> Self {
        self.of(self.builder.by_precision(12_582_912.0 + 127.0, 6_755_399_441_055_744.0 + 1023.0))
    }

    /// This times 2 to the power of a whole number, which may be up to twice as large as the type's exponents.
    pub(in crate::ir) fn scaled(self, exponent: Self) -> Self {
        let shift = self.biased_shift();
        let first = shift.plus(exponent, self.of(0.5));
        let second = exponent - (first - shift) + shift;
        self * first.unary(Op::ToExponent) * second.unary(Op::ToExponent)
    }

    /// A fraction from 1 to 2 and an exponent that make up this number, if it is positive and finite.
    pub(in crate::ir) fn split(self) -> [Self; 2] {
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

    /// 2 to the power of a whole number, which must give a normal one.
    pub(super) fn power_of_two(self) -> Self {
        (self + self.biased_shift()).unary(Op::ToExponent)
    }

    /// Whether its square is lost beside 1.
    pub(super) fn is_tiny(self) -> Mask<'b> {
        self.abs().less(self.builder.power(-12, -27))
    }

    /// The whole number nearest to this times `factor`, which must be far within the type's whole numbers.
    pub(super) fn nearest_whole_times(self, factor: f64) -> Self {
        self.biased_shift().plus(self, self.of(factor)) - self.biased_shift()
    }

    /// The whole number nearest to any number.
    pub(super) fn nearest_whole(self) -> Self {
        let (size, large) = (self.abs(), self.builder.power(23, 52));
        size.less(large).select((size + large - large).times_sign_of(self), self)
    }

    pub(super) fn floor(self) -> Self {
        let nearest = self.nearest_whole();
        self.less(nearest).select(nearest - 1.0, nearest)
    }

    /// With `|x| = 8^k v`, a guess at the root of `v` is improved by Halley's method and then by Newton's.
    pub(super) fn cbrt(self) -> Self {
        let [fraction, exponent] = self.abs().split();
        let k = (exponent - 1.0).nearest_whole_times(1.0 / 3.0);
        let v = fraction * exponent.minus(k, self.of(3.0)).power_of_two();
        let root = (0..2).fold(v.polynomial([0.78, 0.26, -0.0138].into_iter()), |y, _| {
            let cube = y * y * y;
            y * (cube.plus(v, self.of(2.0)) / v.plus(cube, self.of(2.0)))
        });
        let square = Wide::product(root, root);
        let root = root + v.minus(square.high, root).minus(square.low, root) / (square.high * 3.0);
        (self.is_finite() & !self.is_zero())
            .select((root * k.power_of_two()).times_sign_of(self), self)
    }

    /// The polynomial with these coefficients, from the constant one up.
    pub(super) fn polynomial(self, coefficients: impl DoubleEndedIterator<Item = f64>) -> Self {
        let terms = coefficients.rev().map(|coefficient| self.of(coefficient));
        terms
            .reduce(|sum, coefficient| coefficient.plus(sum, self))
            .expect("there is a coefficient")
    }
}
