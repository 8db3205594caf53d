//! Finding the first column of a QR factorisation that depends on those before it to within rounding.
//!
//! The diagonal entry of R is what is left of a column when the nearest combination of the earlier columns is
//! taken from it. The column is dependent if that is no more than the rounding error of the combination's terms.
//! Measuring against all the terms, and not just the column itself, makes the answer the same for any order or
//! scaling of the columns. `kernels-cuda/rank.cuh` does the same on the device.

use super::Context;
use super::matrix::Matrix;
use super::number::{Mask, Num, Re, compiled};
use super::qr::LEAF_ROWS;
use super::range::Divisor;
use super::sums::norm;
use crate::backend::cpu::simd::Arithmetic;
use crate::descriptor::Cause;

/// `factors` is not wide. `terms` is workspace of one column and `reals` of two, with a row for each of its columns.
pub(super) fn check<V: Arithmetic, const P: usize>(
    cx: &Context,
    factors: Matrix<V, P>,
    terms: Matrix<V, P>,
    reals: Matrix<V, 1>,
) {
    compiled!(V, {
        // The error of a reflection stops growing with the rows where its sums become pairwise.
        let (rows, cols) = (factors.rows().min(LEAF_ROWS) as f64, factors.cols() as f64);
        let tolerance = Re::of(Re::<V>::EPSILON * (4.0 + cols.sqrt() + rows / 4.0));

        // Nearly always, a bound on the terms that ignores their signs is enough.
        let mut is_clear = Mask::<V>::of(true);
        for k in 0..factors.cols() {
            let mut above = Re::of(0.0);
            for j in 0..k {
                above = above.plus(reals.get(j, 0), factors.get(j, k).abs1());
            }
            let growth = Re::of(2.0) + above / factors.get(k, k).abs1();
            reals.set(k, 0, growth);
            is_clear = is_clear & (growth * tolerance).less(Re::of(0.5));
        }
        if !is_clear.all() {
            check_each_column(cx, factors, terms, reals, tolerance);
        }
    })
}

#[cold]
fn check_each_column<V: Arithmetic, const P: usize>(
    cx: &Context,
    factors: Matrix<V, P>,
    terms: Matrix<V, P>,
    reals: Matrix<V, 1>,
    tolerance: Re<V>,
) {
    compiled!(V, {
        let (lengths, sizes) = (reals.column(0), reals.column(1));
        let mut is_open = Mask::<V>::of(true);
        for k in 0..factors.cols() {
            lengths.set(k, 0, norm(cx, factors.part(0, k, k + 1, 1)));
            for i in 0..=k {
                terms.set(i, 0, Num::of(0.0));
                sizes.set(i, 0, Re::of(0.0));
            }
            // Back substitution, with each column of R scaled to length 1, finds the combination.
            let (mut squares, mut below) = (Re::of(0.0), Re::of(0.0));
            for j in (0..=k).rev() {
                let length = Divisor::new(lengths.get(j, 0));
                let diagonal = length.divide(factors.get(j, j).re());
                let term = match j == k {
                    true => Num::of(1.0),
                    false => Divisor::new(diagonal).divide_parts(terms.get(j, 0)),
                };
                for i in 0..j {
                    let part = length.divide_parts(factors.get(i, j)) * term;
                    terms.set(i, 0, terms.get(i, 0) - part);
                    sizes.set(i, 0, sizes.get(i, 0) + part.abs1());
                }
                squares = squares + term.abs2();
                below = below + sizes.get(j, 0) + diagonal.abs() * term.abs1();
                sizes.set(j, 0, below);
            }
            let left = Divisor::new(lengths.get(k, 0)).divide(factors.get(k, k).abs1());
            let is_suspect = is_open & !(tolerance * squares.sqrt()).less(left);
            if is_suspect.any() {
                let size = size_in_last_rows(factors, sizes.part(0, 0, k + 1, 1));
                let is_dependent = is_suspect & !(Re::of(4.0) * tolerance * size).less(left);
                cx.fail(is_dependent, Cause::RankDeficient, k);
                is_open = is_open & !is_dependent;
                if !is_open.any() {
                    return;
                }
            }
        }
    })
}

/// Where the first rows are weighted far above the others, their rounding errors hardly reach those. Given the
/// size of the terms from each row down, this bounds what the reflections carried to the last of those rows.
#[inline(always)]
fn size_in_last_rows<V: Arithmetic, const P: usize>(
    factors: Matrix<V, P>,
    sizes: Matrix<V, 1>,
) -> Re<V> {
    for step in 0..sizes.rows() {
        let mut reach = Re::of(0.0);
        for i in (step + 1..factors.rows()).rev() {
            reach = (reach + factors.get(i, step).abs1()).min(Re::of(1.0));
            if i < sizes.rows() {
                sizes.set(i, 0, sizes.get(i, 0).max(reach * sizes.get(step, 0)));
            }
        }
    }
    sizes.get(sizes.rows() - 1, 0)
}
