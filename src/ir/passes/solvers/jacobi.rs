//! The Hermitian eigendecomposition and the SVD, by sweeps of Jacobi rotations.
//!
//! They scale, order and test as `backend/cpu/routines/dense/jacobi.rs` does, which says why.

use super::matrix::{Failures, Matrix};
use super::orthogonal::{norm, sum_of_squares};
use super::rotation::{Rotation, orthogonalise, overlap};
use crate::descriptor::{Cause, GRADING, MAX_SWEEPS};
use crate::ir::builder::{Mask, Real};
use crate::ir::number::Number;

fn pairs(n: usize) -> impl Iterator<Item = [usize; 2]> {
    (0..n).flat_map(move |p| (p + 1..n).map(move |q| [p, q]))
}

fn has_graded_columns<'b>(a: &Matrix<'b>) -> Mask<'b> {
    let least = (0..a.cols)
        .map(|j| Number::largest(&a.column(j)))
        .reduce(Real::at_most)
        .expect("it has a column");
    (least * GRADING).less(Number::largest(&a.entries))
}

/// `a` times a power of two that brings its largest part near `target`, and that factor.
fn normalised<'b>(
    a: &Matrix<'b>,
    target: Real<'b>,
    failures: &mut Failures<'b>,
) -> (Matrix<'b>, Real<'b>) {
    let factor =
        (target / Number::largest(&a.entries).unit()).at_most(target.builder.power(126, 1022));
    let is_finite = Number::are_finite(&a.entries);
    failures.require(is_finite, Cause::NonFinite, 0);
    (a.map(|entry| entry.times(factor).when(is_finite, entry.of(0.0))), factor)
}

/// Puts the keys in ascending order, and calls `follow` for each exchange that some items make.
fn sort<'b>(keys: &mut [Real<'b>], mut follow: impl FnMut(Mask<'b>, usize, usize)) {
    for [p, q] in pairs(keys.len()) {
        let mask = keys[q].less(keys[p]);
        (keys[p], keys[q]) = (mask.select(keys[q], keys[p]), mask.select(keys[p], keys[q]));
        follow(mask, p, q);
    }
}

/// Puts the largest columns of the first matrix first in these items, and those of the second with them. The rows of
/// a Hermitian one go too.
fn order_by_size<'b>(items: Mask<'b>, matrices: &mut [Matrix<'b>; 2], is_hermitian: bool) {
    let mut ordered = matrices.clone();
    matrices[0][(0, 0)].re.builder.only_where(items, || {
        let mut keys =
            Vec::from_iter((0..matrices[0].cols).map(|j| -Number::largest(&matrices[0].column(j))));
        sort(&mut keys, |mask, p, q| {
            ordered.iter_mut().for_each(|matrix| matrix.exchange_columns(mask, p, q));
            if is_hermitian {
                ordered[0].exchange_rows(mask, p, q);
            }
        })
    });
    matrices
        .iter_mut()
        .zip(ordered)
        .for_each(|(matrix, ordered)| *matrix = ordered.when(items, matrix));
}

/// Repeats `sweep`, which gives the items that it rotated, until there are none. It is passed the `constants` again.
fn converge<'b, const N: usize>(
    matrices: &mut [Matrix<'b>; 2],
    constants: [Real<'b>; N],
    failures: &mut Failures<'b>,
    sweep: impl for<'i> FnOnce(&mut [Matrix<'i>; 2], [Real<'i>; N]) -> Mask<'i>,
) {
    fn flattened<'a>(matrices: &[Matrix<'a>; 2], constants: &[Real<'a>]) -> Vec<Real<'a>> {
        let entries =
            matrices.iter().flat_map(|matrix| &matrix.entries).flat_map(|entry| entry.parts());
        constants.iter().copied().chain(entries).collect()
    }
    fn shaped<'a>(reals: &[Real<'a>], sides: [[usize; 2]; 2]) -> [Matrix<'a>; 2] {
        let parts = 1 + usize::from(reals[0].builder.is_complex());
        let mut numbers = reals.chunks(parts).map(|parts| Number::from_parts(|part| parts[part]));
        sides.map(|[rows, cols]| Matrix {
            rows,
            cols,
            entries: numbers.by_ref().take(rows * cols).collect(),
        })
    }
    if matrices[0].cols < 2 {
        return;
    }
    let sides = matrices.each_ref().map(|matrix| [matrix.rows, matrix.cols]);
    let (state, goes_on) =
        constants[0].builder.iterate(MAX_SWEEPS, &flattened(matrices, &constants), |state| {
            let mut matrices = shaped(&state[N..], sides);
            let rotated = sweep(&mut matrices, std::array::from_fn(|k| state[k]));
            (flattened(&matrices, &state[..N]), rotated)
        });
    *matrices = shaped(&state[N..], sides);
    failures.fail_if(goes_on, Cause::Unconverged, 0);
}

fn identity_like<'b>(model: &Matrix<'b>, any: Number<'b>) -> Matrix<'b> {
    Matrix::from_fn(model.rows, model.cols, |i, j| any.of(f64::from(i == j)))
}

/// Makes entry (p, q) of a Hermitian matrix zero, unless it is negligible. Returns the items in which it was not.
fn annihilate<'b>([a, vectors]: &mut [Matrix<'b>; 2], [p, q]: [usize; 2]) -> Mask<'b> {
    let (alpha, beta, gamma) = (a[(p, p)].re, a[(q, q)].re, a[(p, q)]);
    let (builder, size) = (alpha.builder, gamma.abs1());
    let (lesser, greater) = (alpha.abs().at_most(beta.abs()), alpha.abs().at_least(beta.abs()));
    let items = (lesser * builder.epsilon().powi(2))
        .at_least(builder.power(-126, -1022))
        .less(size / greater.at_least(size) * size);
    let new = builder.only_where(items, || {
        let rotation = Rotation::new(alpha, beta, gamma);
        let mut new = rotation.applied(a, [p, q], None, None);
        (0..a.rows)
            .for_each(|i| (new[(p, i)], new[(q, i)]) = (new[(i, p)].conj(), new[(i, q)].conj()));
        (new[(p, p)], new[(q, q)]) =
            ((alpha - rotation.shift).into(), (beta + rotation.shift).into());
        (new[(p, q)], new[(q, p)]) = (gamma.of(0.0), gamma.of(0.0));
        [new, rotation.applied(vectors, [p, q], None, None)]
    });
    (*a, *vectors) = (new[0].when(items, a), new[1].when(items, vectors));
    items
}

pub(super) fn eigh<'b>(
    lower: &Matrix<'b>,
    values: &mut Matrix<'b>,
    vectors: &mut Matrix<'b>,
    failures: &mut Failures<'b>,
) {
    let (n, any) = (lower.rows, lower[(0, 0)]);
    let a = Matrix::from_fn(n, n, |i, j| match i.cmp(&j) {
        std::cmp::Ordering::Less => lower[(j, i)].conj(),
        std::cmp::Ordering::Equal => lower[(i, j)].re.into(),
        std::cmp::Ordering::Greater => lower[(i, j)],
    });
    let (scaled, factor) = normalised(&a, any.re.builder.power(96, 960), failures);
    let mut matrices = [scaled, identity_like(vectors, any)];
    converge(
        &mut matrices,
        [has_graded_columns(&a).to_number()],
        failures,
        |matrices, [is_graded]| {
            order_by_size(!is_graded.is_zero(), matrices, true);
            pairs(n)
                .map(|pair| annihilate(matrices, pair))
                .reduce(|any, items| any | items)
                .expect("there is a pair")
        },
    );
    let [a, found] = matrices;
    let mut diagonal = Vec::from_iter((0..n).map(|k| a[(k, k)].re));
    *vectors = found;
    sort(&mut diagonal, |mask, p, q| vectors.exchange_columns(mask, p, q));
    *values = Matrix::from_fn(n, 1, |k, _| (diagonal[k] * (factor.of(1.0) / factor)).into());
    failures.require_finite(&values.entries);
}

/// The length below which a column of `a` is rounding error, and has no direction.
fn negligible_length<'b>(a: &Matrix<'b>) -> Real<'b> {
    let largest = Number::largest(&a.entries);
    let (builder, down) = (largest.builder, largest.of(1.0) / largest.unit());
    (0..a.cols).fold(largest * builder.epsilon().powi(2), |length, j| {
        let sizes = a.column(j).into_iter().map(Number::larger_part);
        let smallest = sizes.fold(largest, |smallest, size| {
            size.is_zero().select(smallest, smallest.at_most(size))
        });
        builder.power(-122, -1018).at_least(length * (smallest * down * 0.5))
    })
}

/// A column at right angles to the first `k` of `u`, which have length 1.
fn completion<'b>(u: &Matrix<'b>, k: usize) -> Vec<Number<'b>> {
    let any = u[(0, 0)];
    let (mut least, mut emptiest) = (any.re.of(f64::INFINITY), any.re.of(0.0));
    for i in 0..u.rows {
        let size = sum_of_squares((0..k).map(|j| u[(i, j)]), any.re.of(0.0));
        (least, emptiest) =
            (least.at_most(size), size.less(least).select(any.re.of(i as f64), emptiest));
    }
    let unit = (0..u.rows).map(|i| emptiest.equal(any.re.of(i as f64)).to_number().into());
    (0..k).chain(0..k).map(|j| u.column(j)).fold(unit.collect(), |new: Vec<_>, old| {
        let along = overlap(&old, &new);
        new.iter().zip(old).map(|(new, old)| new.minus(along, old)).collect()
    })
}

/// For an A that is not wide. U and V have no rows if they are not wanted.
pub(super) fn svd<'b>(
    a: &Matrix<'b>,
    [u, values, v]: [&mut Matrix<'b>; 3],
    failures: &mut Failures<'b>,
) {
    let (n, any, builder) = (a.cols, a[(0, 0)], a[(0, 0)].re.builder);
    let ((scaled, factor), by_rows) =
        (normalised(a, builder.power(44, 488), failures), has_graded_columns(&a.t()));
    let (negligible, is_graded) =
        (negligible_length(&scaled), (has_graded_columns(a) | by_rows).to_number());
    let noise = by_rows.to_number() * (4.0 * builder.epsilon());
    let mut matrices = [scaled, identity_like(v, any)];
    converge(
        &mut matrices,
        [is_graded, negligible, noise],
        failures,
        |matrices, [is_graded, negligible, noise]| {
            order_by_size(!is_graded.is_zero(), matrices, false);
            let rotated = pairs(n).map(|pair| orthogonalise(matrices, pair, negligible, noise));
            rotated.reduce(|any, items| any | items).expect("there is a pair")
        },
    );

    let mut keys = Vec::from_iter((0..n).map(|k| -norm(&matrices[0].column(k))));
    sort(&mut keys, |mask, p, q| {
        matrices.iter_mut().for_each(|matrix| matrix.exchange_columns(mask, p, q))
    });
    *values = Matrix::from_fn(n, 1, |k, _| (-keys[k] * (factor.of(1.0) / factor)).into());
    failures.require_finite(&values.entries);
    if u.rows > 0 {
        [*u, *v] = matrices;
        for (k, key) in keys.into_iter().enumerate() {
            let is_lost = (-key).less(negligible + negligible);
            let new = builder.only_where(is_lost, || completion(u, k));
            let column = Vec::from_iter(
                new.into_iter().zip(u.column(k)).map(|(new, old)| new.when(is_lost, old)),
            );
            let length = norm(&column);
            (0..u.rows).for_each(|i| u[(i, k)] = column[i].map(|part| part / length));
        }
    }
}
