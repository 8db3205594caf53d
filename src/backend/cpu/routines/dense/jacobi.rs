//! The Hermitian eigendecomposition and the SVD, by cyclic Jacobi rotations.
//!
//! Every test of smallness is relative to the entries concerned, and never to the whole matrix. That is what
//! gives the small values of a graded matrix their digits: one whose rows or columns differ widely in size.

use super::matrix::{Matrix, each_entry};
use super::number::{Mask, Num, Re, compiled};
use super::range::{Divisor, largest, rescale};
use super::rotation::{self, Rotation, Thresholds};
use super::sums::{dot, norm};
use super::{Context, is_finite, set_identity};
use crate::backend::cpu::simd::Arithmetic;
use crate::descriptor::{Cause, GRADING, MAX_SWEEPS};

/// Evaluates `$rotated`, a mask, on all pairs of `$n` columns until it is false for a whole sweep. `$prepare` runs
/// before each sweep.
macro_rules! sweep {
    ($cx:ident, $n:expr, $prepare:expr, |$p:ident, $q:ident| $rotated:expr) => {
        for sweeps in 1..=MAX_SWEEPS {
            $prepare;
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

/// Scales `a` by a power of two so that its `largest` part is near `target`, and returns that factor. A high
/// target leaves the most room for small entries.
#[inline(always)]
fn normalise<V: Arithmetic, const P: usize>(
    cx: &Context,
    a: Matrix<V, P>,
    largest: Re<V>,
    target: Re<V>,
) -> Re<V> {
    let (finite, factor) = (is_finite(a), (target / largest.scale()).min(Re::power([126, 1022])));
    cx.fail(!finite, Cause::NonFinite, 0);
    each_entry!(a, |i, j| a.set(i, j, finite.select(a.get(i, j).times(factor), Num::of(0.0))));
    factor
}

/// The largest part of `a`, and whether its columns are graded.
#[inline(always)]
fn survey<V: Arithmetic, const P: usize>(a: Matrix<V, P>) -> (Re<V>, Mask<V>) {
    let (mut least, mut most) = (Re::of(f64::INFINITY), Re::of(0.0));
    for j in 0..a.cols() {
        let size = largest(a.column(j));
        (least, most) = (least.min(size), most.max(size));
    }
    (most, (least * Re::of(GRADING)).less(most))
}

/// Puts the largest columns of the first matrix first in these items, and the other matrices' columns with them.
/// In any other order, rotations mix a graded matrix's large entries into its small ones, and converge slowly.
#[inline(always)]
fn order_by_size<V: Arithmetic, const P: usize>(
    items: Mask<V>,
    sizes: Matrix<V, 1>,
    matrices: &[Matrix<V, P>],
) {
    if items.any() {
        for j in 0..sizes.rows() {
            sizes.set(j, 0, items.select(largest(matrices[0].column(j)), Re::of(0.0)));
        }
        sort(sizes, true, matrices);
    }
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
        let (size, is_graded) = survey(a);
        let factor = normalise(cx, a, size, Re::power([96, 960]));
        set_identity(vectors);
        sweep!(cx, n, order_by_size(is_graded, values, &[a, a.t(), vectors]), |p, q| {
            let (alpha, beta, gamma) = (a.get(p, p).re(), a.get(q, q).re(), a.get(p, q));
            // Whether gamma² > epsilon² |alpha beta|, with no product that could leave the range.
            let (lesser, greater) = (alpha.abs().min(beta.abs()), alpha.abs().max(beta.abs()));
            let effect = gamma.abs1() / greater.max(gamma.abs1()) * gamma.abs1();
            let items =
                (epsilon * epsilon * lesser).max(Re::of(Re::<V>::LEAST_NORMAL)).less(effect);
            if items.any() {
                let rotation = Rotation::new(items, alpha, beta, gamma);
                rotation.apply_to_both_sides(a, p, q);
                rotation.apply(vectors, p, q);
                a.set(p, p, Num::real(items.select(alpha - rotation.shift, alpha)));
                a.set(q, q, Num::real(items.select(beta + rotation.shift, beta)));
                a.set(p, q, items.select(Num::of(0.0), gamma));
                a.set(q, p, items.select(Num::of(0.0), gamma.conj()));
            }
            items
        });
        for k in 0..n {
            values.set(k, 0, a.get(k, k).re());
        }
        sort(values, false, &[vectors]);
        rescale(values, factor.reciprocal());
        cx.check_finite(values);
    })
}

/// The length below which a column of `a` is rounding error, and has no direction. It is far below any term of
/// a determinant over the other singular values, none of which can much exceed the `largest` entry.
#[inline(always)]
fn negligible_length<V: Arithmetic, const P: usize>(a: Matrix<V, P>, largest: Re<V>) -> Re<V> {
    let (down, least) = (largest.scale().reciprocal(), Re::of(16.0 * Re::<V>::LEAST_NORMAL));
    let mut length = largest * Re::of(Re::<V>::EPSILON.powi(2));
    for j in 0..a.cols() {
        let mut smallest = largest;
        for i in 0..a.rows() {
            let size = a.get(i, j).larger_part();
            smallest = size.is_zero().select(smallest, smallest.min(size));
        }
        length = least.max(length * (smallest * down * Re::of(0.5)));
    }
    length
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
        let cosine = Re::of(Re::<V>::EPSILON * (1.0 + (u.rows() as f64).sqrt()));
        each_entry!(u, |i, j| u.set(i, j, a.get(i, j)));
        let ((size, by_columns), (_, by_rows)) = (survey(u), survey(u.t()));
        let factor = normalise(cx, u, size, Re::power([44, 488]));
        let negligible = negligible_length(u, size * factor);
        let noise =
            by_rows.any().then_some(by_rows.select(Re::of(4.0 * Re::<V>::EPSILON), Re::of(0.0)));
        let small = Thresholds { cosine, negligible, noise };
        set_identity(v);
        sweep!(cx, u.cols(), order_by_size(by_columns | by_rows, values, &[u, v]), |p, q| {
            rotation::orthogonalise(cx, [u, v], [p, q], small)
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
            let length = Divisor::new(norm(cx, column));
            each_entry!(column, |i, j| column.set(i, j, length.divide_parts(column.get(i, j))));
        }
        rescale(values, factor.reciprocal());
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
            let overlap = dot(cx.kernels, u.column(j).conj(), u.column(k));
            for i in 0..u.rows() {
                u.set(i, k, items.select(u.get(i, k).minus(overlap, u.get(i, j)), u.get(i, k)));
            }
        }
    })
}
