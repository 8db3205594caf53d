//! One Jacobi rotation of two columns.

use super::Context;
use super::matrix::Matrix;
use super::number::{Mask, Num, Re, compiled};
use super::range::largest;
use super::sums::{dot, scaled_dot};
use crate::backend::cpu::simd::Arithmetic;

/// The rotation that makes `[alpha, gamma; gamma', beta]` diagonal, by moving `shift` from alpha to beta.
pub(super) struct Rotation<V: Arithmetic, const P: usize> {
    /// The others keep their bits.
    items: Mask<V>,
    sine: Num<V, P>,
    /// The tangent of half the angle. It stands in for the cosine, which for a small angle would round to 1 and
    /// lengthen the columns a little at every rotation.
    half_tangent: Num<V, P>,
    pub(super) shift: Re<V>,
}

impl<V: Arithmetic, const P: usize> Rotation<V, P> {
    #[inline(always)]
    pub(super) fn new(items: Mask<V>, alpha: Re<V>, beta: Re<V>, gamma: Num<V, P>) -> Self {
        // An item that has converged would otherwise make subnormal numbers, which are slow.
        let half = items.select((beta - alpha) * Re::of(0.5), Re::of(1.0));
        let gamma = items.select(gamma, Num::of(1.0));
        let down = (half.abs() + gamma.abs1()).reciprocal();
        let (half, side) = (half * down, gamma.times(down));
        let ratio = (half + (half * half + side.abs2()).sqrt().times_sign_of(half)).reciprocal();
        let secant = (Re::of(1.0) + ratio * ratio * side.abs2()).sqrt();
        let common = ratio / secant.plus(secant, secant);
        let (sine, half_tangent) =
            (side.times(common.plus(common, secant)), side.times(common * secant));
        Self { items, sine, half_tangent, shift: ratio * (side.conj() * gamma).re() }
    }

    #[inline(always)]
    pub(super) fn apply(&self, a: Matrix<V, P>, p: usize, q: usize) {
        self.apply_with(a, [p, q], None, None)
    }

    /// Rotates the columns of a Hermitian matrix, and the rows with them. The four entries at which they cross
    /// are left for the caller to set.
    #[inline(always)]
    pub(super) fn apply_to_both_sides(&self, a: Matrix<V, P>, p: usize, q: usize) {
        for i in 0..a.rows() {
            let [x, y] = self.of_pair([a.get(i, p), a.get(i, q)], None, None);
            for (j, entry) in [(p, x), (q, y)] {
                a.set(i, j, entry);
                a.set(j, i, entry.conj());
            }
        }
    }

    #[inline(always)]
    fn apply_with(
        &self,
        a: Matrix<V, P>,
        [p, q]: [usize; 2],
        part: Option<Re<V>>,
        noise: Option<Re<V>>,
    ) {
        for i in 0..a.rows() {
            let [x, y] = self.of_pair([a.get(i, p), a.get(i, q)], part, noise);
            a.set(i, p, x);
            a.set(i, q, y);
        }
    }

    /// With the sine multiplied by `part`, even if that product would underflow. An entry that shrinks to less than
    /// `noise` times itself becomes 0.
    #[inline(always)]
    fn of_pair(
        &self,
        [x, y]: [Num<V, P>; 2],
        part: Option<Re<V>>,
        noise: Option<Re<V>>,
    ) -> [Num<V, P>; 2] {
        let (s, t) = if let Some(part) = part { (x.times(part), y.times(part)) } else { (x, y) };
        let mut new_x = x.minus(self.sine.conj(), t.plus(self.half_tangent, s));
        let mut new_y = y.plus(self.sine, s.minus(self.half_tangent.conj(), t));
        if let Some(noise) = noise {
            new_x = new_x.abs1().less(noise * x.abs1()).select(Num::of(0.0), new_x);
            new_y = new_y.abs1().less(noise * y.abs1()).select(Num::of(0.0), new_y);
        }
        [self.items.select(new_x, x), self.items.select(new_y, y)]
    }
}

/// What counts as small in a singular value decomposition.
#[derive(Clone, Copy)]
pub(super) struct Thresholds<V> {
    /// The cosine of an angle that is as good as a right one.
    pub(super) cosine: Re<V>,
    /// The length of a column that has no direction.
    pub(super) negligible: Re<V>,
    /// For items with graded rows, the part of an entry that is only the rounding error of its cancellation, and 0
    /// for others. Left in a heavy row, that error would outweigh the light rows and steer the next rotations.
    pub(super) noise: Option<Re<V>>,
}

/// Rotates columns `p` and `q` of `u` to right angles, and those of `v` with them. It returns the items that it
/// rotated: those in which the cosine of the angle and both lengths were above their thresholds.
#[inline(always)]
pub(super) fn orthogonalise<V: Arithmetic, const P: usize>(
    cx: &Context,
    [u, v]: [Matrix<V, P>; 2],
    [p, q]: [usize; 2],
    small: Thresholds<V>,
) -> Mask<V> {
    let Thresholds { cosine: tolerance, negligible, noise } = small;
    let (x, y) = (u.column(p), u.column(q));
    let (alpha, beta) = (dot(cx.kernels, x.conj(), x).re(), dot(cx.kernels, y.conj(), y).re());
    let (gamma, lengths) = (dot(cx.kernels, x.conj(), y), [alpha.sqrt(), beta.sqrt()]);
    let (shorter, underflows) = (lengths[0].min(lengths[1]), Re::power([-50, -450]));
    let items = negligible.max(underflows).less(shorter)
        & (tolerance * lengths[0] * lengths[1]).less(gamma.abs1());
    if items.any() {
        let rotation = Rotation::new(items, alpha, beta, gamma);
        match noise {
            None => rotation.apply(u, p, q),
            Some(_) => rotation.apply_with(u, [p, q], None, noise),
        }
        rotation.apply(v, p, q);
    }
    let are_tiny = !underflows.less(shorter) & !underflows.less(negligible);
    if are_tiny.any() {
        return items | orthogonalise_tiny(are_tiny, [u, v], [p, q], small);
    }
    items
}

/// The same for items in which the squares of a column underflow. It measures each column in its own units.
#[cold]
fn orthogonalise_tiny<V: Arithmetic, const P: usize>(
    items: Mask<V>,
    [u, v]: [Matrix<V, P>; 2],
    [p, q]: [usize; 2],
    Thresholds { cosine: tolerance, negligible, noise }: Thresholds<V>,
) -> Mask<V> {
    compiled!(V, {
        let (x, y) = (u.column(p), u.column(q));
        let [x_unit, y_unit] = [largest(x).scale(), largest(y).scale()];
        let [x_down, y_down] = [x_unit.reciprocal(), y_unit.reciprocal()];
        let alpha = scaled_dot(x.conj(), x, [x_down; 2]).re();
        let beta = scaled_dot(y.conj(), y, [y_down; 2]).re();
        let gamma = scaled_dot(x.conj(), y, [x_down, y_down]);
        let items = items
            & negligible.less((alpha.sqrt() * x_unit).min(beta.sqrt() * y_unit))
            & (tolerance * alpha.sqrt() * beta.sqrt()).less(gamma.abs1());
        if items.any() {
            // A tiny sine is proportional to the ratio of the units, so that can be capped and made up for.
            let cap = x_unit.min(y_unit) * Re::power([40, 500]);
            let ratio = x_unit.min(cap) / y_unit.min(cap);
            let part = (cap / x_unit.max(y_unit)).min(Re::of(1.0));
            let rotation = Rotation::new(items, alpha * ratio, beta / ratio, gamma);
            rotation.apply_with(u, [p, q], Some(part), noise);
            rotation.apply_with(v, [p, q], Some(part), None);
        }
        items
    })
}
