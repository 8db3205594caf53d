//! The logarithm, and the functions that are made of it.

use std::f64::consts::{LN_2, SQRT_2};

use super::wide::Wide;
use crate::ir::builder::Real;

impl<'b> Real<'b> {
    pub(super) fn ln_2(self) -> Wide<'b> {
        Wide::constant(self, LN_2, 2.319_046_813_846_299_6e-17)
    }

    /// The `f` and `k` for which this is `2^k (1 + f)`, with `1 + f` within a factor of √2 of 1.
    fn near_one(self) -> [Self; 2] {
        let [fraction, exponent] = self.split();
        let is_large = self.of(SQRT_2).less(fraction);
        [is_large.select(fraction * 0.5, fraction) - 1.0, is_large.select(exponent + 1.0, exponent)]
    }

    /// `value` where this is positive and finite, and elsewhere its logarithm.
    pub(super) fn unless_outside_ln(self, value: Self) -> Self {
        let (zero, infinity) = (self.of(0.0), self.of(f64::INFINITY));
        let other = self
            .less(zero)
            .select(self.of(f64::NAN), self.is_zero().select(self.of(f64::NEG_INFINITY), self));
        (zero.less(self) & self.less(infinity)).select(value, other)
    }

    /// With `s = f / (2 + f)`, it is `k ln 2 + 2 atanh(s)`, where `|s|` is at most 0.172.
    pub(super) fn ln(self) -> Self {
        let ([f, k], ln_2) = (self.near_one(), self.ln_2());
        let s = f / (f + 2.0);
        let (square, terms) = (s * s, self.builder.by_precision(4, 10));
        let series = square.polynomial((1..=terms).map(|n| 2.0 / f64::from(2 * n + 1)));
        // 2s is f - sf. Written so, the leading term f is exact.
        self.unless_outside_ln(
            f.minus(s, f.minus(square, series)).plus(k, ln_2.low).plus(k, ln_2.high),
        )
    }

    /// The same with about ten more bits, for a positive and finite number.
    pub(super) fn wide_ln(self) -> Wide<'b> {
        let [f, k] = self.near_one();
        let s = Wide { high: f, low: self.of(0.0) } / Wide::ordered_sum(self.of(2.0), f);
        let (square, terms) = (s * s, self.builder.by_precision(6, 12));
        let later = square.high.polynomial((2..=terms).map(|n| 2.0 / f64::from(2 * n + 1)));
        let series =
            Wide::constant(self, 2.0 / 3.0, 3.700_743_415_417_188e-17) + square.high * later;
        self.ln_2() * k + (s.map(|part| part + part) + square * s * series)
    }

    pub(super) fn ln_1p(self) -> Self {
        let sum = Wide::sum(self.of(1.0), self);
        self.is_zero().select(self, sum.high.unless_outside_ln(sum.ln().rounded()))
    }

    /// `ln(x + √(x² + addend))`, for an `x` that is not negative.
    fn ln_with_root(self, addend: f64) -> Self {
        let (is_large, zero) = (self.builder.power(13, 28).less(self), self.of(0.0));
        let root = (Wide::product(self, self) + self.of(addend)).tidied().sqrt();
        // Half of the sum stands for it where the square could overflow.
        let sum = Wide { high: self, low: zero }.when(is_large, (root + self).tidied());
        sum.high.unless_outside_ln((sum.ln() + is_large.select(self.ln_2().high, zero)).rounded())
    }

    pub(super) fn asinh(self) -> Self {
        self.is_tiny().select(self, self.abs().ln_with_root(1.0).times_sign_of(self))
    }

    pub(super) fn acosh(self) -> Self {
        self.less(self.of(1.0)).select(self.of(f64::NAN), self.ln_with_root(-1.0))
    }

    pub(super) fn atanh(self) -> Self {
        let (size, one) = (self.abs(), self.of(1.0));
        let ratio = Wide::sum(one, size) / Wide::sum(one, -size);
        let value = ratio.high.unless_outside_ln(ratio.ln().rounded()) * 0.5;
        let value = one.less(size).select(self.of(f64::NAN), value);
        self.is_tiny().select(self, value.times_sign_of(self))
    }
}

impl Wide<'_> {
    fn ln(self) -> Self {
        self.high.wide_ln().and(self.low / self.high)
    }
}
