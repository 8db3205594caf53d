//! One Jacobi rotation of two columns. `backend/cpu/routines/dense/rotation.rs` explains its form and its tests.

use super::matrix::Matrix;
use crate::ir::builder::{Mask, Real};
use crate::ir::number::Number;

/// The rotation that makes `[alpha, gamma; gamma', beta]` diagonal, by moving `shift` from alpha to beta.
pub(super) struct Rotation<'b> {
    sine: Number<'b>,
    half_tangent: Number<'b>,
    pub(super) shift: Real<'b>,
}

impl<'b> Rotation<'b> {
    pub(super) fn new(alpha: Real<'b>, beta: Real<'b>, gamma: Number<'b>) -> Self {
        let (one, half) = (alpha.of(1.0), (beta - alpha) * 0.5);
        let down = one / (half.abs() + gamma.abs1());
        let (half, side) = (half * down, gamma.times(down));
        let ratio = one / (half + side.abs2().plus(half, half).sqrt().times_sign_of(half));
        let secant = one.plus(ratio * ratio, side.abs2()).sqrt();
        let common = ratio / secant.plus(secant, secant);
        let (sine, half_tangent) =
            (side.times(common.plus(common, secant)), side.times(common * secant));
        Self { sine, half_tangent, shift: ratio * (side.conj() * gamma).re }
    }

    /// With the sine multiplied by `part`, even if that product would underflow. An entry that shrinks to less than
    /// `noise` times itself becomes 0.
    pub(super) fn applied(
        &self,
        a: &Matrix<'b>,
        [p, q]: [usize; 2],
        part: Option<Real<'b>>,
        noise: Option<Real<'b>>,
    ) -> Matrix<'b> {
        let mut new = a.clone();
        for i in 0..a.rows {
            let [x, y] = [a[(i, p)], a[(i, q)]];
            let [s, t] = [x, y].map(|entry| part.map_or(entry, |part| entry.times(part)));
            let cleared = |new: Number<'b>, old: Number<'b>| {
                noise
                    .map_or(new, |noise| old.of(0.0).when(new.abs1().less(noise * old.abs1()), new))
            };
            new[(i, p)] = cleared(x.minus(self.sine.conj(), t.plus(self.half_tangent, s)), x);
            new[(i, q)] = cleared(y.plus(self.sine, s.minus(self.half_tangent.conj(), t)), y);
        }
        new
    }
}

/// `x' y`, for two columns.
pub(super) fn overlap<'b>(x: &[Number<'b>], y: &[Number<'b>]) -> Number<'b> {
    x.iter().zip(y).skip(1).fold(x[0].conj() * y[0], |sum, (x, &y)| sum.plus(x.conj(), y))
}

/// Rotates two columns of `u` to right angles, and those of `v` with them. It returns the items that it rotated.
pub(super) fn orthogonalise<'b>(
    [u, v]: &mut [Matrix<'b>; 2],
    pair: [usize; 2],
    negligible: Real<'b>,
    noise: Real<'b>,
) -> Mask<'b> {
    let builder = negligible.builder;
    let cosine = builder.constant(builder.epsilon() * (1.0 + (u.rows as f64).sqrt()));
    let gram = |[x, y]: &[Vec<Number<'b>>; 2]| (overlap(x, x).re, overlap(y, y).re, overlap(x, y));
    let (columns, underflows) = (pair.map(|j| u.column(j)), builder.power(-50, -450));
    let (alpha, beta, gamma) = gram(&columns);
    let shorter = alpha.sqrt().at_most(beta.sqrt());
    let items = negligible.at_least(underflows).less(shorter)
        & (cosine * alpha.sqrt() * beta.sqrt()).less(gamma.abs1());
    let are_tiny = !(underflows.less(shorter) | underflows.less(negligible));

    let plain = builder.only_where(items, || {
        let rotation = Rotation::new(alpha, beta, gamma);
        [rotation.applied(u, pair, None, Some(noise)), rotation.applied(v, pair, None, None)]
    });
    // Where the squares of a column underflow, each is measured in its own units.
    let (careful, is_careful) = builder.only_where(are_tiny, || {
        let ([x_unit, y_unit], one) = (
            columns.each_ref().map(|column| Number::largest(column).unit()),
            builder.constant(1.0),
        );
        let scaled =
            |j: usize, unit| Vec::from_iter(columns[j].iter().map(|entry| entry.times(one / unit)));
        let (alpha, beta, gamma) = gram(&[scaled(0, x_unit), scaled(1, y_unit)]);
        let items = negligible.less((alpha.sqrt() * x_unit).at_most(beta.sqrt() * y_unit))
            & (cosine * alpha.sqrt() * beta.sqrt()).less(gamma.abs1());
        let cap = x_unit.at_most(y_unit) * builder.power(40, 500);
        let (ratio, part) = (
            x_unit.at_most(cap) / y_unit.at_most(cap),
            (cap / x_unit.at_least(y_unit)).at_most(one),
        );
        let rotation = Rotation::new(alpha * ratio, beta / ratio, gamma);
        let new = [
            rotation.applied(u, pair, Some(part), Some(noise)).when(items, u),
            rotation.applied(v, pair, Some(part), None).when(items, v),
        ];
        (new, items.to_number())
    });
    *u = plain[0].when(items, &careful[0].when(are_tiny, u));
    *v = plain[1].when(items, &careful[1].when(are_tiny, v));
    items | !are_tiny.select(is_careful, builder.constant(0.0)).is_zero()
}
