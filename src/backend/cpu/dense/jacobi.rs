//! The Hermitian eigendecomposition and the SVD, by cyclic Jacobi rotations.

use super::super::simd::Arithmetic;
use super::matrix::{Matrix, each_entry};
use super::number::{Mask, Num, Re, compiled};
use super::sums::{dot, norm, scale_of};
use super::{Context, is_finite, set_identity};
use crate::backend::Cause;

/// Convergence is quadratic, and takes about ten. `MAX_SWEEPS` in `kernels-cuda/jacobi.cuh` mirrors it.
const MAX_SWEEPS: usize = 60;

/// The rotation that makes `[alpha, gamma; gamma', beta]` diagonal, by moving `shift` from alpha to beta.
struct Rotation<V: Arithmetic, const P: usize> {
    /// The others keep their bits.
    items: Mask<V>,
    cosine: Re<V>,
    sine: Num<V, P>,
    shift: Re<V>,
}

impl<V: Arithmetic, const P: usize> Rotation<V, P> {
    #[inline(always)]
    fn new(items: Mask<V>, alpha: Re<V>, beta: Re<V>, gamma: Num<V, P>) -> Self {
        // An item that has converged would otherwise make subnormal numbers, which are slow.
        let (half, gamma) = ((beta - alpha) * Re::of(0.5), items.select(gamma, Num::of(1.0)));
        let size = half.abs() + gamma.abs1();
        let down = size.reciprocal();
        let (half, gamma) = (half * down, gamma.times(down));
        let ratio = (half + (half * half + gamma.abs2()).sqrt().times_sign_of(half)).reciprocal();
        let cosine = (Re::of(1.0) + ratio * ratio * gamma.abs2()).sqrt().reciprocal();
        Self {
            items,
            cosine,
            sine: gamma.times(cosine * ratio),
            shift: ratio * gamma.abs2() * size,
        }
    }

    #[inline(always)]
    fn apply(&self, a: Matrix<V, P>, p: usize, q: usize) {
        for i in 0..a.rows() {
            let (x, y) = (a.get(i, p), a.get(i, q));
            a.set(i, p, self.items.select(x.times(self.cosine).minus(self.sine.conj(), y), x));
            a.set(i, q, self.items.select(y.times(self.cosine).plus(self.sine, x), y));
        }
    }
}

/// Evaluates `$rotated`, a mask, on all pairs of `$n` columns until it is false for a whole sweep.
macro_rules! sweep {
    ($cx:ident, $n:expr, |$p:ident, $q:ident| $rotated:expr) => {
        for sweeps in 1..=MAX_SWEEPS {
            let mut rotated = Re::<V>::of(1.0).is_zero();
            for $p in 0..$n {
                for $q in $p + 1..$n {
                    rotated = rotated | $rotated;
                }
            }
            if sweeps == MAX_SWEEPS || !rotated.any() {
                $cx.fail(rotated, Cause::Unconverged, 0);
                break;
            }
        }
    };
}

/// Divides `a` by a power of two so that no part reaches 2, and returns that power.
#[inline(always)]
fn normalise<V: Arithmetic, const P: usize>(cx: &Context, a: Matrix<V, P>) -> Re<V> {
    let (finite, scale) = (is_finite(a), scale_of(a));
    cx.fail(!finite, Cause::NonFinite, 0);
    let down = scale.reciprocal();
    each_entry!(a, |i, j| a.set(i, j, finite.select(a.get(i, j).times(down), Num::of(0.0))));
    scale
}

/// Puts the values in order, and the columns of the matrices with them.
fn sort<V: Arithmetic, const P: usize>(
    values: Matrix<V, 1>,
    descending: bool,
    matrices: &[Matrix<V, P>],
) {
    compiled!(V, {
        for p in 0..values.rows() {
            for q in p + 1..values.rows() {
                let (x, y) = (values.get(p, 0), values.get(q, 0));
                let items = if descending { x.less(y) } else { y.less(x) };
                if items.any() {
                    exchange_columns(items, values.t(), p, q);
                    for &a in matrices {
                        exchange_columns(items, a, p, q);
                    }
                }
            }
        }
    })
}

#[inline(always)]
fn exchange_columns<V: Arithmetic, const P: usize>(
    items: Mask<V>,
    a: Matrix<V, P>,
    p: usize,
    q: usize,
) {
    for i in 0..a.rows() {
        let (x, y) = (a.get(i, p), a.get(i, q));
        a.set(i, p, items.select(y, x));
        a.set(i, q, items.select(x, y));
    }
}

/// `vectors` has no rows if they are not wanted.
pub(super) fn eigh<V: Arithmetic, const P: usize>(
    cx: &Context,
    lower: Matrix<V, P>,
    values: Matrix<V, 1>,
    vectors: Matrix<V, P>,
    a: Matrix<V, P>,
) {
    compiled!(V, {
        let (n, epsilon) = (a.rows(), Re::of(Re::<V>::EPSILON));
        for j in 0..n {
            a.set(j, j, Num::real(lower.get(j, j).re()));
            for i in j + 1..n {
                a.set(i, j, lower.get(i, j));
                a.set(j, i, lower.get(i, j).conj());
            }
        }
        let scale = normalise(cx, a);
        set_identity(vectors);
        sweep!(cx, n, |p, q| {
            let (alpha, beta, gamma) = (a.get(p, p).re(), a.get(q, q).re(), a.get(p, q));
            let items = (epsilon * (alpha * beta).abs().sqrt().max(epsilon)).less(gamma.abs1());
            if items.any() {
                let rotation = Rotation::new(items, alpha, beta, gamma);
                rotation.apply(a, p, q);
                rotation.apply(vectors, p, q);
                for i in 0..n {
                    a.set(p, i, items.select(a.get(i, p).conj(), a.get(p, i)));
                    a.set(q, i, items.select(a.get(i, q).conj(), a.get(q, i)));
                }
                a.set(p, p, Num::real(items.select(alpha - rotation.shift, alpha)));
                a.set(q, q, Num::real(items.select(beta + rotation.shift, beta)));
                a.set(p, q, items.select(Num::of(0.0), gamma));
                a.set(q, p, items.select(Num::of(0.0), a.get(q, p)));
            }
            items
        });
        for k in 0..n {
            values.set(k, 0, a.get(k, k).re() * scale);
        }
        sort(values, false, &[vectors]);
        cx.check_finite(values);
    })
}

/// For an A that is not wide. `v` has no rows if the vectors are not wanted.
pub(super) fn svd<V: Arithmetic, const P: usize>(
    cx: &Context,
    a: Matrix<V, P>,
    u: Matrix<V, P>,
    values: Matrix<V, 1>,
    v: Matrix<V, P>,
) {
    compiled!(V, {
        // A shorter column is rounding error, and has no direction.
        let negligible = Re::of(Re::<V>::EPSILON.powi(2));
        let tolerance = Re::of(Re::<V>::EPSILON * (1.0 + (u.rows() as f64).sqrt()));
        each_entry!(u, |i, j| u.set(i, j, a.get(i, j)));
        let scale = normalise(cx, u);
        set_identity(v);
        sweep!(cx, u.cols(), |p, q| {
            let (x, y) = (u.column(p), u.column(q));
            let (alpha, beta, gamma) =
                (dot(cx, x.conj(), x).re(), dot(cx, y.conj(), y).re(), dot(cx, x.conj(), y));
            let lengths = [alpha.sqrt(), beta.sqrt()];
            let items = negligible.less(lengths[0])
                & negligible.less(lengths[1])
                & (tolerance * lengths[0] * lengths[1]).less(gamma.abs1());
            if items.any() {
                let rotation = Rotation::new(items, alpha, beta, gamma);
                rotation.apply(u, p, q);
                rotation.apply(v, p, q);
            }
            items
        });
        for k in 0..u.cols() {
            values.set(k, 0, norm(cx, u.column(k)));
        }
        sort(values, true, &[u, v]);
        for k in 0..v.rows() {
            let (column, is_lost) = (u.column(k), values.get(k, 0).less(negligible + negligible));
            if is_lost.any() {
                complete(cx, is_lost, u, k);
            }
            let down = norm(cx, column).reciprocal();
            each_entry!(column, |i, j| column.set(i, j, column.get(i, j).times(down)));
        }
        each_entry!(values, |k, j| values.set(k, j, values.get(k, j) * scale));
        cx.check_finite(values);
    })
}

/// Replaces column `k` of these items by one at right angles to those before it.
fn complete<V: Arithmetic, const P: usize>(
    cx: &Context,
    items: Mask<V>,
    u: Matrix<V, P>,
    k: usize,
) {
    compiled!(V, {
        let (mut least, mut emptiest) = (Re::of(f64::INFINITY), Re::of(0.0));
        for i in 0..u.rows() {
            let length = norm(cx, u.part(i, 0, 1, k));
            let is_less = length.less(least);
            (least, emptiest) =
                (is_less.select(length, least), is_less.select(Re::of(i as f64), emptiest));
        }
        for i in 0..u.rows() {
            let unit = emptiest.equal(Re::of(i as f64)).select(Num::of(1.0), Num::of(0.0));
            u.set(i, k, items.select(unit, u.get(i, k)));
        }
        for j in (0..k).chain(0..k) {
            let overlap = dot(cx, u.column(j).conj(), u.column(k));
            for i in 0..u.rows() {
                u.set(i, k, items.select(u.get(i, k).minus(overlap, u.get(i, j)), u.get(i, k)));
            }
        }
    })
}
