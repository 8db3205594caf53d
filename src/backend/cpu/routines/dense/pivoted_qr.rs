//! QR with column pivoting, and the least-squares solution of least norm.

use super::Context;
use super::exchange::{each_choice, exchange_columns};
use super::matrix::{Matrix, each_entry};
use super::number::{Mask, Num, Re, compiled};
use super::qr::{apply, reduce_column, reflect, reflector};
use super::range::{bring_into_range, rescale};
use super::sums::norm;
use super::triangular::substitute;
use crate::backend::cpu::simd::Arithmetic;

/// Returns the rank. The columns are measured afresh at each step, since lengths that are only updated lose their digits.
pub(super) fn factor<V: Arithmetic, const P: usize>(
    cx: &Context,
    a: Matrix<V, P>,
    taus: Matrix<V, P>,
    permutation: Matrix<V, 1>,
    tolerance: Re<V>,
) -> Re<V> {
    compiled!(V, {
        let rounding = Re::of(4.0 * a.rows().max(a.cols()) as f64 * Re::<V>::EPSILON);
        let relative = Re::of(0.0).less(tolerance).select(tolerance, rounding);
        let (mut rank, mut counts) = (Re::of(0.0), Mask::of(true));
        each_entry!(permutation, |j, only| permutation.set(j, only, Re::index(j)));
        for k in 0..taus.rows() {
            let (mut best, mut longest) = (Re::index(k), Re::of(0.0));
            for j in k..a.cols() {
                let length = norm(cx, a.from(k, j).column(0));
                (best, longest) =
                    (longest.less(length).select(Re::index(j), best), longest.max(length));
            }
            each_choice!(Mask::of(true), best, k + 1..a.cols(), |j, items| {
                exchange_columns(items, a, k, j);
                exchange_columns(items, permutation.t(), k, j)
            });
            taus.set(k, 0, reduce_column(cx, a, k));
            counts = counts & (relative * a.get(0, 0).abs1()).less(a.get(k, k).abs1());
            rank = counts.select(Re::index(k + 1), rank);
        }
        cx.fail_as_non_finite(!tolerance.is_finite());
        cx.check_finite(a);
        rank
    })
}

/// Returns the rank. `work` has two columns, and like `permutation` a row for each column of `a`.
pub(super) fn least_norm<V: Arithmetic, const P: usize>(
    cx: &Context,
    [a, b, work]: [Matrix<V, P>; 3],
    permutation: Matrix<V, 1>,
    tolerance: Re<V>,
) -> Re<V> {
    compiled!(V, {
        let (steps, zero) = (a.rows().min(a.cols()), Num::of(0.0));
        let (given, x, r) = (b.split(a.rows())[0], b.split(a.cols())[0], a.split(steps)[0]);
        let (taus, spare) = (work.part(0, 0, steps, 1), work.column(1));
        let (a_factor, b_factor) = (bring_into_range(a), bring_into_range(given));
        let rank = factor(cx, a, taus, permutation, tolerance);
        cx.check_finite(given);
        apply(cx, true, a, taus, given);
        each_entry!(x, |i, j| x.set(i, j, Re::index(i).less(rank).select(x.get(i, j), zero)));

        // Reflections from the right clear the columns of R beyond the rank, from its last row up.
        let reflected = if rank.less(Re::index(a.cols())).any() { steps } else { 0 };
        for i in (0..reflected).rev() {
            let tail = tail_of_row(r, i, rank, spare);
            let (head, tau) = reflector(r.get(i, i), tail);
            r.set(i, i, Re::index(i).less(rank).select(head, Num::of(1.0)));
            for j in i + 1..r.cols() {
                r.set(i, j, Re::index(j).less(rank).select(r.get(i, j), spare.get(j, 0)));
            }
            taus.set(i, 0, tau);
            reflect(cx, tail, tau.conj(), r.part(0, i, i, r.cols() - i).t());
        }
        substitute(cx, true, false, r.part(0, 0, steps, steps), x.split(steps)[0]);
        for i in 0..reflected {
            reflect(cx, tail_of_row(r, i, rank, spare).conj(), taus.get(i, 0).conj(), x.from(i, 0));
        }

        for j in 0..x.cols() {
            for i in 0..x.rows() {
                spare.set(i, 0, x.get(i, j).without_negative_zero());
            }
            for i in 0..x.rows() {
                each_choice!(Mask::of(true), permutation.get(i, 0), 0..x.rows(), |place, items| {
                    x.set(place, j, items.select(spare.get(i, 0), x.get(place, j)))
                });
            }
        }
        rescale(x, a_factor / b_factor);
        cx.check_finite(x);
        rank
    })
}

/// Row `i` after its diagonal, as a column in `spare`. It has zeros before each item's rank, and throughout if the row is
/// beyond that.
#[inline(always)]
fn tail_of_row<'a, V: Arithmetic, const P: usize>(
    r: Matrix<V, P>,
    i: usize,
    rank: Re<V>,
    spare: Matrix<'a, V, P>,
) -> Matrix<'a, V, P> {
    for j in i + 1..r.cols() {
        let is_within = Re::index(i).less(rank) & !Re::index(j).less(rank);
        spare.set(j, 0, is_within.select(r.get(i, j), Num::of(0.0)));
    }
    spare.from(i + 1, 0)
}
