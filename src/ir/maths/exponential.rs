//! The exponential, and the functions that are made of it.

use std::f64::consts::{FRAC_2_SQRT_PI, LOG2_E};

use super::wide::Wide;
use super::{alternating, factorial};
use crate::ir::builder::Real;

/// `erfc(x) exp(x²)` from 1 to 6, in powers of `(x - 2.5) / (x + 2.5)`. They interpolate it at Chebyshev's points, to
/// within 3e-9 and 6e-19.
#[rustfmt::skip]
const ERFC_SINGLE: &[f64] = &[
    0.21080636237561806, -0.37173672786675116, 0.25171349645711155, -0.12503351052952888, 0.039913971092045725,
    -0.003984992458446057, -0.002564259321363953, 0.0008172640610893773,
];
#[rustfmt::skip]
const ERFC_DOUBLE: &[f64] = &[
    0.2108063640611436, -0.3717367339489734, 0.2517131932174494, -0.1250330523788247, 0.039922539075574935,
    -0.003993701166223159, -0.002642365963784453, 0.0008759154630794508, 0.00022838036598153182,
    -0.00012887741536369735, -3.4182063549802165e-05, 1.8617072081910595e-05, 7.5513017799442535e-06,
    -2.3140931150942177e-06, -1.79706306540687e-06, 1.2966926825389417e-07, 3.3657006736237105e-07,
];

/// `2^k (1 + rest)`.
struct Power<'b> {
    k: Real<'b>,
    rest: Wide<'b>,
}

impl<'b> Power<'b> {
    /// `exp(x + small)`, for an `x` that is not far past the ends of the range.
    fn new(x: Real<'b>, small: Real<'b>) -> Self {
        let (k, ln_2) = (x.nearest_whole_times(LOG2_E), x.ln_2());
        let (r, degree) = (x.minus(k, ln_2.high), x.builder.by_precision(8, 14));
        let tail = r * r * r.polynomial((2..=degree).map(|n| 1.0 / factorial(n)));
        Self { k, rest: Wide { high: r, low: tail.plus(small.minus(k, ln_2.low), r + tail + 1.0) } }
    }

    fn fraction(&self) -> Wide<'b> {
        Wide::ordered_sum(self.k.of(1.0), self.rest.high).and(self.rest.low)
    }

    /// Half of one less than it.
    fn half_less_one(&self) -> Wide<'b> {
        let half = (self.k - 1.0).power_of_two();
        (Wide::sum(half, half.of(-0.5)) + half * self.rest.high).and(half * self.rest.low)
    }
}

impl<'b> Real<'b> {
    /// Beyond these bounds the exponential is 0 or infinite.
    fn within_range_of_exp(self) -> Self {
        let (least, most) = self.builder.by_precision((-104.5, 89.0), (-746.0, 710.0));
        self.at_least(self.of(least)).at_most(self.of(most))
    }

    /// With `x = k ln 2 + r`, it is `2^k` times the series for `exp(r)`, where `|r|` is at most `ln 2 / 2`.
    pub(super) fn exp(self) -> Self {
        let (x, ln_2) = (self.within_range_of_exp(), self.ln_2());
        let k = x.nearest_whole_times(LOG2_E);
        let series = (0..=self.builder.by_precision(7, 13)).map(|n| 1.0 / factorial(n));
        x.minus(k, ln_2.high).minus(k, ln_2.low).polynomial(series).scaled(k)
    }

    pub(super) fn exp_m1(self) -> Self {
        let x = self.at_least(self.of(-40.0)).within_range_of_exp();
        let value = Power::new(x, x.of(0.0)).half_less_one().rounded() * 2.0;
        self.abs().less(self.builder.power(-25, -54)).select(self, value)
    }

    /// Its special values are those of C's `pow`.
    pub(in crate::ir) fn pow(self, exponent: Self) -> Self {
        let (size, zero, one) = (self.abs(), self.of(0.0), self.of(1.0));
        let ln = size.wide_ln().tidied();
        let product = Wide { high: size.unless_outside_ln(ln.high), ..ln } * exponent;
        let x = product.high.within_range_of_exp();
        let power = Power::new(x, x.equal(product.high).select(product.low, zero));
        let value = size.equal(one).select(one, power.fraction().rounded().scaled(power.k));

        let (is_whole, half) = (exponent.nearest_whole().equal(exponent), exponent * 0.5);
        let is_odd = is_whole & !half.nearest_whole().equal(half);
        let has_no_value = self.less(zero) & self.is_finite() & !is_whole;
        let signed = is_odd.select(value.times_sign_of(self), value);
        exponent.is_zero().select(one, has_no_value.select(self.of(f64::NAN), signed))
    }

    /// `(exp(|x|) + sign exp(-|x|)) / 2`.
    fn mean_of_exponentials(self, sign: f64) -> Self {
        let size = self.abs().at_most(self.of(self.builder.by_precision(90.0, 711.0)));
        let power = Power::new(size, self.of(0.0));
        let (fraction, down) =
            (power.fraction(), (power.k.at_most(self.of(40.0)) * -2.0).power_of_two());
        (fraction + down * sign / fraction.rounded()).rounded().scaled(power.k - 1.0)
    }

    pub(super) fn sinh(self) -> Self {
        let (size, square) = (self.abs(), self * self);
        let series = (1..=self.builder.by_precision(5, 9)).map(|n| 1.0 / factorial(2 * n + 1));
        let small = size.plus(size * square, square.polynomial(series));
        size.less(self.of(1.0)).select(small, self.mean_of_exponentials(-1.0)).times_sign_of(self)
    }

    pub(super) fn cosh(self) -> Self {
        self.mean_of_exponentials(1.0)
    }

    /// It is `h / (h + 1)`, where `2h + 1` is `exp(2|x|)`.
    pub(super) fn tanh(self) -> Self {
        let twice = self.abs().at_most(self.of(20.0)) * 2.0;
        let half = Power::new(twice, self.of(0.0)).half_less_one().tidied();
        (half / (half + self.of(1.0)).tidied()).rounded().times_sign_of(self)
    }

    pub(super) fn erf(self) -> Self {
        let (size, builder) = (self.abs().at_most(self.of(6.0)), self.builder);
        // The first term is kept apart, as exactly x and a small multiple of it.
        let term = |n| FRAC_2_SQRT_PI * alternating(n) / (factorial(n) * f64::from(2 * n + 1));
        let series = [0.128_379_167_095_512_57]
            .into_iter()
            .chain((1..=builder.by_precision(10, 18)).map(term));
        let small = size.plus(size, (size * size).polynomial(series));
        let fit = builder.by_precision(ERFC_SINGLE, ERFC_DOUBLE).iter().copied();
        let large = self
            .of(1.0)
            .minus((-(size * size)).exp(), ((size - 2.5) / (size + 2.5)).polynomial(fit));
        size.less(self.of(1.0)).select(small, large).times_sign_of(self)
    }
}
