//! Eigenvalues and eigenvectors through a tridiagonal matrix: Householder's reduction, and then the QL iteration.
//!
//! It takes about a tenth of the arithmetic of Jacobi's method, but its errors are relative to the largest value.

use super::matrix::{Matrix, each_entry};
use super::number::{Mask, Num, Re, compiled};
use super::qr::{reflect, reflector};
use super::range::{largest, rescale};
use super::sums::dot;
use super::{Context, set_identity};
use crate::backend::cpu::simd::Arithmetic;

/// The columns of the workspace.
pub(super) const WORK_COLS: usize = 4;

/// The most sweeps for each value, as in LAPACK. It takes about two.
const SWEEPS: usize = 30;

/// A real symmetric tridiagonal matrix. `beside` has a last entry to spare.
#[derive(Clone, Copy)]
pub(super) struct Tridiagonal<'a, V> {
    pub(super) diagonal: Matrix<'a, V, 1>,
    pub(super) beside: Matrix<'a, V, 1>,
}

/// Leaves the values of these items on the diagonal of `t`, in no order, and returns those that did not converge. `a` is
/// finite and has both its triangles, and is overwritten. `vectors` has no rows if they are not wanted.
pub(super) fn diagonalise<V: Arithmetic, const P: usize>(
    cx: &Context,
    items: Mask<V>,
    [a, vectors, work]: [Matrix<V, P>; 3],
    t: Tridiagonal<V>,
) -> Mask<V> {
    compiled!(V, {
        let (scale, taus) = (largest(a).scale(), work.column(3));
        rescale(a, scale.reciprocal());
        reduce(cx, a, work, t);
        set_identity(vectors);
        for k in (1..vectors.rows()).rev() {
            reflect(cx, a.from(k + 1, k - 1).column(0), taus.get(k - 1, 0), vectors.from(k, k));
        }
        let unconverged = iterate(items, t, vectors);
        rescale(t.diagonal, scale);
        each_entry!(vectors, |i, j| vectors.set(i, j, vectors.get(i, j).without_negative_zero()));
        unconverged
    })
}

/// The reflectors are left in `a` as LAPACK leaves them, and their factors in the last column of `work`.
fn reduce<V: Arithmetic, const P: usize>(
    cx: &Context,
    a: Matrix<V, P>,
    work: Matrix<V, P>,
    t: Tridiagonal<V>,
) {
    compiled!(V, {
        for k in 1..a.rows() {
            let (tail, rest, work) =
                (a.from(k + 1, k - 1).column(0), a.from(k, k), work.from(k - 1, 0));
            let (head, tau) = reflector(a.get(k, k - 1), tail);
            t.beside.set(k - 1, 0, head.re());
            work.set(0, 3, tau);
            // With the columns v, w and v again, the reflection on both sides takes off one product.
            let (v, w, len) = (work.from(1, 0).column(0), work.from(1, 0).column(1), rest.rows());
            for i in 0..len {
                let entry = if i == 0 { Num::of(1.0) } else { tail.get(i - 1, 0) };
                v.set(i, 0, entry);
                w.set(i, 0, Num::of(0.0));
                work.set(i + 1, 2, entry);
            }
            w.subtract_product(cx.kernels, rest, v);
            let along = Num::real(dot(cx.kernels, v.conj(), w).re() * tau.abs2() * Re::of(0.5));
            each_entry!(w, |i, j| w.set(i, j, (along * v.get(i, j)).minus(tau, w.get(i, j))));
            rest.subtract_product(
                cx.kernels,
                work.part(1, 0, len, 2),
                work.part(1, 1, len, 2).t().conj(),
            );
        }
        for k in 0..a.rows() {
            t.diagonal.set(k, 0, a.get(k, k).re());
        }
    })
}

/// Each item sweeps up from the last row to its own first one that is not yet apart from the rest.
fn iterate<V: Arithmetic, const P: usize>(
    mut items: Mask<V>,
    t: Tridiagonal<V>,
    vectors: Matrix<V, P>,
) -> Mask<V> {
    compiled!(V, {
        let (Tridiagonal { diagonal: d, beside: e }, n) = (t, t.diagonal.rows());
        let (zero, one, mut size) = (Re::of(0.0), Re::of(1.0), d.get(n - 1, 0).abs());
        for k in 0..n - 1 {
            size = size.max(d.get(k, 0).abs() + e.get(k, 0).abs());
        }
        let (negligible, mut top) = (size * Re::of(Re::<V>::EPSILON), 0);
        for _ in 0..SWEEPS * n {
            // Each item's first row, and the block of order 2 that starts there.
            let (mut unseen, mut first, mut block) = (items, Re::index(n), [zero, one, zero]);
            while top + 1 < n && !(items & negligible.less(e.get(top, 0).abs())).any() {
                top += 1;
            }
            for k in top..n - 1 {
                let here = unseen & negligible.less(e.get(k, 0).abs());
                first = here.select(Re::index(k), first);
                block = [
                    here.select(d.get(k, 0), block[0]),
                    here.select(e.get(k, 0), block[1]),
                    here.select(d.get(k + 1, 0), block[2]),
                ];
                unseen = unseen & !here;
                if !unseen.any() {
                    break;
                }
            }
            items = items & !unseen;
            if !items.any() {
                break;
            }
            let half = (block[2] - block[0]) * Re::of(0.5);
            let root = (half * half).plus(block[1], block[1]).sqrt().times_sign_of(half);
            let shift = block[0].minus(block[1], block[1] / (half + root));

            let (mut cosine, mut sine, mut pivot) = (one, zero, d.get(n - 1, 0) - shift);
            for k in (top..n - 1).rev() {
                // A rotation of nothing parts two blocks, and finishes the one below.
                let (are_within, beside) = (!Re::index(k).less(first), e.get(k, 0));
                let turns = are_within & negligible.less(beside.abs());
                let beside = turns.select(beside, zero);
                let length = turns.select((beside * beside).plus(pivot, pivot), one).sqrt();
                let (across, along, own) = (cosine * beside, cosine * pivot, d.get(k, 0) - shift);
                let below = sine * turns.select(length, pivot);
                let inverse = length.reciprocal();
                (cosine, sine) = (turns.select(pivot * inverse, one), beside * inverse);
                pivot = (cosine * own).minus(sine, across);
                let is_changed = !Re::index(k + 1).less(first);
                e.set(k + 1, 0, is_changed.select(below, e.get(k + 1, 0)));
                let value = shift + along.plus(sine, (cosine * across).plus(sine, own));
                d.set(k + 1, 0, is_changed.select(value, d.get(k + 1, 0)));
                for i in 0..vectors.rows() {
                    let (x, y) = (vectors.get(i, k), vectors.get(i, k + 1));
                    vectors.set(i, k, x.times(cosine).plus_times(y, -sine));
                    vectors.set(i, k + 1, y.times(cosine).plus_times(x, sine));
                }
            }
            let is_first = first.equal(Re::index(top));
            e.set(top, 0, is_first.select(sine * pivot, e.get(top, 0)));
            d.set(top, 0, is_first.select(shift + cosine * pivot, d.get(top, 0)));
        }
        items
    })
}
