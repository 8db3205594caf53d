//! The trigonometric functions and their inverses.

use std::f64::consts::{FRAC_2_PI, FRAC_PI_2};

use super::wide::Wide;
use super::{alternating, factorial};
use crate::ir::builder::{Mask, Real};

/// The binary fraction of 1 / 2π, in words of 48 bits.
#[rustfmt::skip]
const TURNS: [u64; 24] = [
    0x28be60db9391, 0x054a7f09d5f4, 0x7d4d377036d8, 0xa5664f10e410, 0x7f9458eaf7ae, 0xf1586dc91b8e,
    0x909374b80192, 0x4bba82746487, 0x3f877ac72c4a, 0x69cfba208d7d, 0x4baed1213a67, 0x1c09ad17df90,
    0x4e64758e60d4, 0xce7d272117e2, 0xef7e4a0ec7fe, 0x25fff7816603, 0xfbcbc462d682, 0x9b47db4d9fb3,
    0xc9f2c26dd3d1, 0x8fd9a797fa8b, 0x5d49eeb1faf9, 0x7c5ecf41ce7d, 0xe294a4ba9afe, 0xd7ec47e35742,
];

/// An angle as whole right angles, and a rest of at most about π/4 either way.
struct Angle<'b> {
    quarters: Real<'b>,
    rest: Wide<'b>,
}

impl<'b> Angle<'b> {
    fn new(x: Real<'b>) -> Self {
        let (builder, right) = (x.builder, x.right_angle());
        let (quarters, third) = (
            x.nearest_whole_times(FRAC_2_PI),
            builder.by_precision(-1.715_124_5e-15, -1.497_384_904_859_169_8e-33),
        );
        let rest = -Wide::product(quarters, right.low) + x.minus(quarters, right.high);
        let rest = Wide { low: rest.low.minus(quarters, x.of(third)), ..rest };
        let is_huge = builder.power(15, 30).less(x.abs());
        let huge = builder.only_where(is_huge, || Self::of_huge(x));
        Self {
            quarters: is_huge.select(huge.quarters, quarters),
            rest: huge.rest.when(is_huge, rest).tidied(),
        }
    }

    /// Multiplies by each word of 1 / 2π exactly, and drops the whole turns. The fractions are summed on three ever
    /// finer grids, of which the first two never round.
    fn of_huge(mut x: Real<'b>) -> Self {
        let builder = x.builder;
        let halves = TURNS[..4].iter().flat_map(|word| [word >> 24, word & 0xff_ffff]);
        let words = builder.by_precision(Vec::from_iter(halves), TURNS.to_vec());
        let unit = builder.by_precision(1.0 / f64::from(1 << 24), 1.0 / (1_u64 << 48) as f64);
        let grids = [builder.power(4, 8), builder.power(-15, -36)].map(|power| power * 1.5);
        let mut sums = [x.of(0.0); 3];
        for word in words {
            let product = Wide::product(x, x.of(word as f64 * unit));
            for part in [product.high, product.low] {
                let mut rest = part - part.nearest_whole();
                for (sum, grid) in sums.iter_mut().zip(grids) {
                    let on_grid = rest + grid - grid;
                    (*sum, rest) = (*sum + on_grid, rest - on_grid);
                }
                sums[2] = sums[2] + rest;
            }
            x = x * unit;
        }
        let [coarse, middle, fine] = sums.map(|sum| sum * 4.0);
        let quarters = coarse.nearest_whole();
        Self { quarters, rest: (Wide::sum(coarse - quarters, middle) + fine) * x.right_angle() }
    }

    /// Those of the rest.
    fn sine_and_cosine(&self) -> [Wide<'b>; 2] {
        let Wide { high: r, low } = self.rest;
        let (square, terms) = (Wide::product(r, r), r.builder.by_precision(4, 8));
        let odd =
            square.high.polynomial((1..=terms).map(|n| alternating(n) / factorial(2 * n + 1)));
        let even =
            square.high.polynomial((2..=terms + 1).map(|n| alternating(n) / factorial(2 * n)));
        let start = Wide::ordered_sum(r.of(1.0), square.high * -0.5);
        let small = start.low.plus(square.low, r.of(-0.5)).minus(r, low);
        [
            Wide { high: r, low: (low * start.high).plus(r * square.high, odd) },
            Wide { low: small.plus(square.high * square.high, even), ..start },
        ]
    }

    /// Whether a whole number is odd.
    fn is_odd(number: Real<'b>) -> Mask<'b> {
        !number.minus(number.nearest_whole_times(0.5), number.of(2.0)).is_zero()
    }

    /// The sine of it and so many more right angles.
    fn sine(&self, more: f64) -> Real<'b> {
        let ([sine, cosine], quarters) = (self.sine_and_cosine(), self.quarters + more);
        let value = Self::is_odd(quarters).select(cosine.rounded(), sine.rounded());
        Self::is_odd((quarters - 0.5).nearest_whole_times(0.5)).select(-value, value)
    }
}

impl<'b> Real<'b> {
    fn right_angle(self) -> Wide<'b> {
        Wide::constant(self, FRAC_PI_2, 6.123_233_995_736_766e-17)
    }

    pub(super) fn sin(self) -> Self {
        self.is_zero().select(self, Angle::new(self).sine(0.0))
    }

    pub(super) fn cos(self) -> Self {
        Angle::new(self).sine(1.0)
    }

    pub(super) fn tan(self) -> Self {
        let angle = Angle::new(self);
        let ([sine, cosine], is_odd) =
            (angle.sine_and_cosine().map(Wide::tidied), Angle::is_odd(angle.quarters));
        self.is_zero()
            .select(self, ((-cosine).when(is_odd, sine) / sine.when(is_odd, cosine)).rounded())
    }

    /// The angle from 0 to π of the point that is this far from the first axis, and at `x` along it.
    fn angle_over(self, x: Self) -> Wide<'b> {
        let (zero, one, infinity) = (self.of(0.0), self.of(1.0), self.of(f64::INFINITY));
        let is_steep = x.abs().less(self);
        let (a, b) = (is_steep.select(x.abs(), self), is_steep.select(self, x.abs()));
        let (is_infinite, down) = (b.equal(infinity), one / b.unit());
        let a = is_infinite.select(a.equal(infinity).to_number(), a * down);
        let b = (is_infinite | b.is_zero()).select(one, b * down);

        // Past π/8 the angle is taken from the diagonal.
        let is_past = (b * 0.414_213_56).less(a);
        let rise = Wide::sum(a, is_past.select(-b, zero));
        let t = rise / Wide::ordered_sum(b, is_past.select(a, zero));
        let (square, terms) = (t.high * t.high, self.builder.by_precision(9, 21));
        let series = square.polynomial((1..=terms).map(|n| alternating(n) / f64::from(2 * n + 1)));
        let arc = Wide { low: t.low.minus(t.low, square).plus(t.high * square, series), ..t };

        // The angle is so many right angles, and the arc with this sign.
        let (mut quarters, mut sign) = (is_past.select(self.of(0.5), zero), one);
        for (mask, mirror) in [(is_steep, 1.0), (one.times_sign_of(x).less(zero), 2.0)] {
            (quarters, sign) =
                (mask.select(self.of(mirror) - quarters, quarters), mask.select(-sign, sign));
        }
        self.right_angle() * quarters + arc.map(|part| part * sign)
    }

    pub(in crate::ir) fn atan2(self, x: Self) -> Self {
        x.unless_nan(self.unless_nan(self.abs().angle_over(x).rounded().times_sign_of(self)))
    }

    /// `√(1 - x²)`.
    fn other_leg(self) -> Wide<'b> {
        (-Wide::product(self, self) + self.of(1.0)).tidied().sqrt()
    }

    pub(super) fn asin(self) -> Self {
        let (size, leg) = (self.abs(), self.other_leg());
        size.angle_over(leg.high).and(-(size * leg.low)).rounded().times_sign_of(self)
    }

    pub(super) fn acos(self) -> Self {
        let leg = self.other_leg();
        leg.high.angle_over(self).and(self * leg.low).rounded()
    }
}
