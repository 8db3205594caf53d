//! Arithmetic on the chain's own numbers, real or complex, in terms of their parts.

use std::ops::{Add, Div, Mul, Neg, Sub};

use super::builder::{Mask, Real};

/// It has an imaginary part exactly if the chain is complex.
#[derive(Clone, Copy)]
pub(super) struct Number<'b> {
    pub(super) re: Real<'b>,
    pub(super) im: Option<Real<'b>>,
}

impl<'b> From<Real<'b>> for Number<'b> {
    fn from(re: Real<'b>) -> Self {
        Self { re, im: re.builder.is_complex().then(|| re.of(0.0)) }
    }
}

impl<'b> Number<'b> {
    /// From its real part 0 and, if the chain is complex, its imaginary part 1.
    pub(super) fn from_parts(part: impl Fn(usize) -> Real<'b>) -> Self {
        let re = part(0);
        Self { re, im: re.builder.is_complex().then(|| part(1)) }
    }

    pub(super) fn parts(self) -> impl Iterator<Item = Real<'b>> {
        [self.re].into_iter().chain(self.im)
    }

    /// A real constant of the same builder.
    pub(super) fn of(self, value: f64) -> Self {
        self.re.of(value).into()
    }

    pub(super) fn map(self, new: impl Fn(Real<'b>) -> Real<'b>) -> Self {
        Self { re: new(self.re), im: self.im.map(new) }
    }

    fn zip(self, other: Self, new: impl Fn(Real<'b>, Real<'b>) -> Real<'b>) -> Self {
        Self { re: new(self.re, other.re), im: self.im.zip(other.im).map(|(x, y)| new(x, y)) }
    }

    fn all(self, test: impl Fn(Real<'b>) -> Mask<'b>) -> Mask<'b> {
        self.im.map_or(test(self.re), |im| test(self.re) & test(im))
    }

    /// This where `mask` holds, and `otherwise` elsewhere.
    pub(super) fn when(self, mask: Mask<'b>, otherwise: Self) -> Self {
        self.zip(otherwise, |x, y| mask.select(x, y))
    }

    pub(super) fn conj(self) -> Self {
        Self { im: self.im.map(Neg::neg), ..self }
    }

    pub(super) fn times(self, factor: Real<'b>) -> Self {
        self.map(|part| part * factor)
    }

    /// `self + x * y`, with each product fused.
    pub(super) fn plus(self, x: Self, y: Self) -> Self {
        let sum = self.zip(y, |sum, part| sum.plus(x.re, part));
        match (sum.im, x.im, y.im) {
            (Some(im), Some(x_im), Some(y_im)) => {
                Self { re: sum.re.minus(x_im, y_im), im: Some(im.plus(x_im, y.re)) }
            }
            _ => sum,
        }
    }

    /// `self - x * y`, with each product fused.
    pub(super) fn minus(self, x: Self, y: Self) -> Self {
        let sum = self.zip(y, |sum, part| sum.minus(x.re, part));
        match (sum.im, x.im, y.im) {
            (Some(im), Some(x_im), Some(y_im)) => {
                Self { re: sum.re.plus(x_im, y_im), im: Some(im.minus(x_im, y.re)) }
            }
            _ => sum,
        }
    }

    /// The sum of the magnitudes of its parts, by which LAPACK picks pivots.
    pub(super) fn abs1(self) -> Real<'b> {
        self.im.map_or(self.re.abs(), |im| self.re.abs() + im.abs())
    }

    pub(super) fn larger_part(self) -> Real<'b> {
        self.im.map_or(self.re.abs(), |im| self.re.abs().at_least(im.abs()))
    }

    pub(super) fn abs2(self) -> Real<'b> {
        self.im.map_or(self.re * self.re, |im| (self.re * self.re).plus(im, im))
    }

    /// Its absolute value, which leaves the range only if the true one does.
    pub(super) fn modulus(self) -> Real<'b> {
        let (unit, infinity) = (self.larger_part().unit(), self.re.of(f64::INFINITY));
        let size = self.times(unit.of(1.0) / unit).abs2().sqrt() * unit;
        self.all(|part| !part.abs().equal(infinity)).select(size, infinity)
    }

    /// The largest magnitude of any part of any of these.
    pub(super) fn largest(numbers: &[Self]) -> Real<'b> {
        numbers
            .iter()
            .map(|number| number.larger_part())
            .reduce(Real::at_least)
            .expect("there is a number")
    }

    pub(super) fn are_finite(numbers: &[Self]) -> Mask<'b> {
        // A sum of zeros, unless one of the numbers is infinite or NaN.
        let zero = numbers[0].re.of(0.0);
        numbers
            .iter()
            .flat_map(|number| number.parts())
            .fold(zero, |sum, part| sum.plus(part, zero))
            .is_zero()
    }

    pub(super) fn equal(self, other: Self) -> Mask<'b> {
        let re = self.re.equal(other.re);
        self.im.zip(other.im).map_or(re, |(x, y)| re & x.equal(y))
    }

    pub(super) fn is_zero(self) -> Mask<'b> {
        self.all(Real::is_zero)
    }

    pub(super) fn is_finite(self) -> Mask<'b> {
        self.all(Real::is_finite)
    }
}

impl Neg for Number<'_> {
    type Output = Self;
    fn neg(self) -> Self {
        self.map(Neg::neg)
    }
}

impl Add for Number<'_> {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        self.zip(other, Add::add)
    }
}

impl Sub for Number<'_> {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        self.zip(other, Sub::sub)
    }
}

/// Nothing is fused, as in `num_complex`.
impl Mul for Number<'_> {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        match self.im.zip(other.im) {
            Some((x, y)) => {
                Self { re: self.re * other.re - x * y, im: Some(self.re * y + x * other.re) }
            }
            None => self.times(other.re),
        }
    }
}

/// A complex quotient has the bits of the usual formula. It works on numbers scaled by powers of two, so that it leaves
/// the range only if its true value does. `quotient` in `src/scalar.rs` is the same formula for the reference.
impl Div for Number<'_> {
    type Output = Self;
    fn div(self, other: Self) -> Self {
        let (builder, one) = (self.re.builder, self.re.of(1.0));
        if self.im.is_none() {
            return self.map(|re| re / other.re);
        }
        let (size, down) = (self.larger_part(), one / other.larger_part().unit());
        let (is_moderate, is_tiny) =
            (size.less(builder.power(125, 1021)), size.less(builder.power(-80, -918)));
        let shift = is_tiny.select(builder.power(46, 104), is_moderate.select(one, one.of(0.125)));
        let back = is_tiny.select(builder.power(-46, -104), is_moderate.select(one, one.of(8.0)));
        let divisor = other.times(down);
        let norm = (divisor * divisor.conj()).re;
        (self.times(shift) * divisor.conj()).map(|part| part / norm * down * back)
    }
}
