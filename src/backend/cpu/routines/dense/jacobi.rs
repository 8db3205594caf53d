//! The Hermitian eigendecomposition and the SVD, by cyclic Jacobi rotations.
//!
//! Every test of smallness is relative to the entries concerned, and never to the whole matrix. That is what
//! gives the small values of a graded matrix their digits: one whose rows or columns differ widely in size. Larger
//! matrices that are not graded have that work done for them through a [tridiagonal] one.

use super::exchange::{each_choice, exchange_columns};
use super::matrix::{Matrix, each_entry};
use super::number::{Mask, Num, Re, compiled};
use super::range::{Divisor, largest, rescale};
use super::rotation::{self, Rotation, Thresholds};
use super::sums::{dot, norm};
use super::triangular::subtract_gram;
use super::tridiagonal::{self, Tridiagonal, WORK_COLS};
use super::{Context, is_finite, mirror};
use crate::backend::cpu::simd::Arithmetic;
use crate::descriptor::{Cause, GRADING, JACOBI_ORDER, MAX_SWEEPS};

/// Evaluates `$rotated`, a mask, on all pairs of `$n` columns until it is false for a whole sweep. `$prepare` runs
/// before each sweep.
macro_rules! sweep {
    ($cx:ident, $n:expr, $prepare:expr, |$p:ident, $q:ident| $rotated:expr) => {
        for sweeps in 1..=MAX_SWEEPS {
            $prepare;
            let mut rotated = Mask::<V>::of(false);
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
            let (mut best, mut first) = (Re::index(p), values.get(p, 0));
            for q in p + 1..values.rows() {
                let own = values.get(q, 0);
                let is_earlier = if descending { first.less(own) } else { own.less(first) };
                (best, first) =
                    (is_earlier.select(Re::index(q), best), is_earlier.select(own, first));
            }
            each_choice!(Mask::of(true), best, p + 1..values.rows(), |q, items| {
                exchange_columns(items, values.t(), p, q);
                for &a in matrices {
                    exchange_columns(items, a, p, q);
                }
            });
        }
    })
}

/// The columns that are needed beside a matrix of this order, to take it through a tridiagonal one.
pub(super) fn spare_columns(order: usize) -> usize {
    if order > JACOBI_ORDER { WORK_COLS } else { 0 }
}

/// `vectors` has no rows if they are not wanted. `work` is like the matrix with its [`spare_columns`], and `beside` is
/// a column if there are any.
pub(super) fn eigh<V: Arithmetic, const P: usize>(
    cx: &Context,
    [lower, vectors, work]: [Matrix<V, P>; 3],
    [values, beside]: [Matrix<V, 1>; 2],
) {
    compiled!(V, {
        let (n, target) = (lower.rows(), Re::power([96, 960]));
        let (a, spare) = (work.part(0, 0, n, n), work.from(0, n));
        mirror(lower, a);
        let (size, is_graded) = survey(a);
        let factor = normalise(cx, a, size, target);
        let are_plain = !is_graded & Mask::of(n > JACOBI_ORDER);
        if are_plain.any() {
            let t = Tridiagonal { diagonal: values, beside };
            cx.fail(
                tridiagonal::diagonalise(cx, are_plain, [a, vectors, spare], t),
                Cause::Unconverged,
                0,
            );
        }
        if !are_plain.all() {
            if are_plain.any() {
                // The items that are done go on as diagonal matrices, which no rotation touches.
                mirror(lower, a);
                normalise(cx, a, size, target);
                each_entry!(a, |i, j| {
                    let done = Num::real(if i == j { values.get(i, 0) } else { Re::of(0.0) });
                    a.set(i, j, are_plain.select(done, a.get(i, j)))
                });
            }
            set_identity_unless(are_plain, vectors);
            rotate_to_diagonal(cx, is_graded, [a, vectors], values);
        }
        sort(values, false, &[vectors]);
        rescale(values, factor.reciprocal());
        cx.check_finite(values);
    })
}

#[inline(always)]
fn set_identity_unless<V: Arithmetic, const P: usize>(items: Mask<V>, a: Matrix<V, P>) {
    each_entry!(a, |i, j| a.set(i, j, items.select(a.get(i, j), Num::of(f64::from(i == j)))));
}

fn rotate_to_diagonal<V: Arithmetic, const P: usize>(
    cx: &Context,
    is_graded: Mask<V>,
    [a, vectors]: [Matrix<V, P>; 2],
    values: Matrix<V, 1>,
) {
    compiled!(V, {
        let (n, epsilon) = (a.rows(), Re::of(Re::<V>::EPSILON));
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

/// Multiplies `u` by the eigenvectors of `uᴴ u`, which it leaves in `v`. The columns are then at right angles but for
/// rounding, which a sweep or two removes. `work` and `t` are as for [`eigh`].
fn start_from_eigenvectors<V: Arithmetic, const P: usize>(
    cx: &Context,
    items: Mask<V>,
    [u, v, work]: [Matrix<V, P>; 3],
    t: Tridiagonal<V>,
) {
    compiled!(V, {
        let (n, zero) = (u.cols(), Num::of(0.0));
        let (gram, spare) = (work.part(0, 0, n, n), work.from(0, n));
        each_entry!(gram, |i, j| gram.set(i, j, zero));
        subtract_gram(cx, true, gram, u.t().conj());
        mirror(gram, gram);
        // Vectors that have not converged are still orthonormal, and so will do.
        tridiagonal::diagonalise(cx, items, [gram, v, spare], t);
        for start in (0..u.rows()).step_by(WORK_COLS) {
            let rows = u.part(start, 0, WORK_COLS.min(u.rows() - start), n);
            let product = spare.part(0, 0, n, rows.rows()).t();
            each_entry!(product, |i, j| product.set(i, j, zero));
            product.subtract_product(cx.kernels, rows, v);
            each_entry!(rows, |i, j| rows.set(
                i,
                j,
                items.select(-product.get(i, j), rows.get(i, j))
            ));
        }
    })
}

/// The rows and columns of the scalars that [`svd`] works in, for an m x n matrix.
pub(super) fn svd_workspace(m: usize, n: usize, has_vectors: bool) -> [usize; 2] {
    let to_start = if n > JACOBI_ORDER { n + WORK_COLS } else { 0 };
    if has_vectors { [n, to_start] } else { [m, to_start + n + n.min(to_start)] }
}

/// For an A that is not wide. `u` and `v` have no rows if the vectors are not wanted.
pub(super) fn svd<V: Arithmetic, const P: usize>(
    cx: &Context,
    [a, u, v, work]: [Matrix<V, P>; 4],
    [values, beside]: [Matrix<V, 1>; 2],
) {
    compiled!(V, {
        let (n, has_vectors) = (a.cols(), u.rows() > 0);
        let (u, work) =
            if has_vectors { (u, work) } else { (work.part(0, 0, a.rows(), n), work.from(0, n)) };
        let cosine = Re::of(Re::<V>::EPSILON * (1.0 + (u.rows() as f64).sqrt()));
        each_entry!(u, |i, j| u.set(i, j, a.get(i, j)));
        let ((size, by_columns), (_, by_rows)) = (survey(u), survey(u.t()));
        let factor = normalise(cx, u, size, Re::power([44, 488]));
        let negligible = negligible_length(u, size * factor);
        let noise =
            by_rows.any().then_some(by_rows.select(Re::of(4.0 * Re::<V>::EPSILON), Re::of(0.0)));
        let small = Thresholds { cosine, negligible, noise };
        let are_plain = !(by_columns | by_rows) & Mask::of(n > JACOBI_ORDER);
        if are_plain.any() {
            let basis = if has_vectors { v } else { work.part(0, n + WORK_COLS, n, n) };
            let t = Tridiagonal { diagonal: values, beside };
            start_from_eigenvectors(
                cx,
                are_plain,
                [u, basis, work.part(0, 0, n, n + WORK_COLS)],
                t,
            );
        }
        set_identity_unless(are_plain, v);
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
