//! Bunch and Kaufman's factorisation of a symmetric or Hermitian matrix, on its lower triangle.
//!
//! All items take one column at each step. An item that has just taken a block of order 2 sits the next step out.

use super::Context;
use super::exchange::each_choice;
use super::matrix::Matrix;
use super::number::{Mask, Num, Re, compiled};
use super::range::Divisor;
use crate::backend::cpu::simd::Arithmetic;
use crate::descriptor::Cause;

/// (1 + √17) / 8, which gives the least bound on the growth of the entries.
const ALPHA: f64 = 0.640_388_203_202_207_6;

/// The inverse of the block `[first, above; below, last]`, whose largest entries are those beside the diagonal.
#[derive(Clone, Copy)]
struct Pair<V, const P: usize> {
    beside: [Divisor<V, P>; 2],
    /// The diagonal, over those.
    ratios: [Num<V, P>; 2],
    factor: Num<V, P>,
}

impl<V: Arithmetic, const P: usize> Pair<V, P> {
    #[inline(always)]
    fn new([first, last]: [Num<V, P>; 2], [above, below]: [Num<V, P>; 2]) -> Self {
        let beside = [Divisor::new(above), Divisor::new(below)];
        let ratios = [beside[0].divide(first), beside[1].divide(last)];
        Self { beside, ratios, factor: Num::of(-1.0).plus(ratios[0], ratios[1]).reciprocal() }
    }

    #[inline(always)]
    fn solve(self, [x, y]: [Num<V, P>; 2]) -> [Num<V, P>; 2] {
        let (x, y) = (self.beside[0].divide(x), self.beside[1].divide(y));
        [self.factor * (-y).plus(self.ratios[1], x), self.factor * (-x).plus(self.ratios[0], y)]
    }
}

#[inline(always)]
fn diagonal<V: Arithmetic, const P: usize>(
    hermitian: bool,
    a: Matrix<V, P>,
    k: usize,
) -> Num<V, P> {
    if hermitian { Num::real(a.get(k, k).re()) } else { a.get(k, k) }
}

/// Exchanges row and column `p` with the later number `r`.
#[inline(always)]
fn exchange<V: Arithmetic, const P: usize>(
    items: Mask<V>,
    hermitian: bool,
    a: Matrix<V, P>,
    p: usize,
    r: usize,
) {
    let mirror = a.conj_if(hermitian);
    for t in 0..a.rows() {
        let (source, [one, other]) = match t {
            _ if t < p => (a, [(p, t), (r, t)]),
            _ if t == p => (a, [(p, p), (r, r)]),
            _ if t < r => (mirror, [(t, p), (r, t)]),
            _ if t == r => (mirror, [(r, p); 2]),
            _ => (a, [(t, p), (t, r)]),
        };
        let x = items.select(source.get(other.0, other.1), a.get(one.0, one.1));
        let y = items.select(source.get(one.0, one.1), a.get(other.0, other.1));
        a.set(one.0, one.1, x);
        a.set(other.0, other.1, y);
    }
}

/// Brings the pivot of these items to column `k`, records it, and returns the items in which it is a block of order 2.
#[inline(always)]
fn choose<V: Arithmetic, const P: usize>(
    items: Mask<V>,
    hermitian: bool,
    a: Matrix<V, P>,
    pivots: Matrix<V, 1>,
    k: usize,
) -> Mask<V> {
    let (n, alpha, own) = (a.rows(), Re::of(ALPHA), diagonal(hermitian, a, k).abs1());
    let (mut in_column, mut row) = (Re::of(0.0), Re::index(k));
    for i in k + 1..n {
        let size = a.get(i, k).abs1();
        (row, in_column) = (in_column.less(size).select(Re::index(i), row), in_column.max(size));
    }
    pivots.set(k, 0, items.select(Re::index(k), pivots.get(k, 0)));
    let (are_doubtful, mut are_pairs) = (items & own.less(alpha * in_column), Mask::of(false));
    if !are_doubtful.any() {
        return are_pairs;
    }
    each_choice!(are_doubtful, row, k + 1..n, |r, items| {
        let mut in_row = Re::of(0.0);
        for t in k..r {
            in_row = in_row.max(a.get(r, t).abs1());
        }
        for t in r + 1..n {
            in_row = in_row.max(a.get(t, r).abs1());
        }
        let moves = items & !(alpha * in_column * (in_column / in_row)).less(own);
        let pairs = moves & diagonal(hermitian, a, r).abs1().less(alpha * in_row);
        for (items, p) in [(moves & !pairs, k), (pairs, k + 1)] {
            pivots.set(p, 0, items.select(row, pivots.get(p, 0)));
            if items.any() && p < r {
                exchange(items, hermitian, a, p, r);
            }
        }
        are_pairs = are_pairs | pairs;
    });
    pivots.set(k, 0, are_pairs.select(Re::index(n + k), pivots.get(k, 0)));
    are_pairs
}

pub(super) fn factor<V: Arithmetic, const P: usize>(
    cx: &Context,
    hermitian: bool,
    a: Matrix<V, P>,
    pivots: Matrix<V, 1>,
) {
    compiled!(V, {
        let (n, mirror, zero) = (a.rows(), a.conj_if(hermitian), Num::of(0.0));
        let mut pairs = Mask::of(false);
        for k in 0..n {
            a.set(k, k, diagonal(hermitian, a, k));
        }
        for k in 0..n {
            let items = !pairs;
            pairs = choose(items, hermitian, a, pivots, k);
            let (singles, pivot) = (items & !pairs, diagonal(hermitian, a, k));
            cx.fail(singles & pivot.is_zero(), Cause::Singular, k);
            let pivot = Divisor::new((singles & !pivot.is_zero()).select(pivot, Num::of(1.0)));
            // A row of L is found as its mirror image, which is what the update needs.
            if pairs.any() {
                let block = Pair::new(
                    [
                        pairs.select(diagonal(hermitian, a, k), zero),
                        pairs.select(diagonal(hermitian, a, k + 1), zero),
                    ],
                    [
                        pairs.select(mirror.get(k + 1, k), Num::of(1.0)),
                        pairs.select(a.get(k + 1, k), Num::of(1.0)),
                    ],
                );
                for j in k + 1..n {
                    let (own, pairs) =
                        ([mirror.get(j, k), mirror.get(j, k + 1)], pairs & Mask::of(j > k + 1));
                    let [x, y] = block.solve(own);
                    let [x, y] = [
                        pairs.select(x, singles.select(pivot.divide(own[0]), zero)),
                        pairs.select(y, zero),
                    ];
                    let (target, both) = (a.part(j, j, n - j, 1), a.part(j, k, n - j, 2));
                    for i in 0..n - j {
                        target.set(
                            i,
                            0,
                            target.get(i, 0).minus(both.get(i, 0), x).minus(both.get(i, 1), y),
                        );
                    }
                    a.set(j, k, (singles | pairs).select(x.conj_if(hermitian), a.get(j, k)));
                    a.set(j, k + 1, pairs.select(y.conj_if(hermitian), a.get(j, k + 1)));
                }
            } else if singles.any() {
                for j in k + 1..n {
                    let x = singles.select(pivot.divide(mirror.get(j, k)), zero);
                    let (target, first) = (a.part(j, j, n - j, 1), a.part(j, k, n - j, 1));
                    for i in 0..n - j {
                        target.set(i, 0, target.get(i, 0).minus(first.get(i, 0), x));
                    }
                    a.set(j, k, singles.select(x.conj_if(hermitian), a.get(j, k)));
                }
            }
        }
        let mut are_finite = Mask::of(true);
        for j in 0..n {
            a.set(j, j, diagonal(hermitian, a, j));
            for i in j..n {
                a.set(i, j, a.get(i, j).without_negative_zero());
                are_finite = are_finite & a.get(i, j).is_finite();
            }
        }
        cx.fail_as_non_finite(!are_finite);
    })
}

pub(super) fn solve<V: Arithmetic, const P: usize>(
    cx: &Context,
    hermitian: bool,
    factors: Matrix<V, P>,
    pivots: Matrix<V, 1>,
    b: Matrix<V, P>,
) {
    compiled!(V, {
        let (n, mirror) = (factors.rows(), factors.conj_if(hermitian));
        for k in 0..n {
            let is_unpaired = pivots.get(k, 0).is_among(n..2 * n) & !starts_pair(pivots, k);
            cx.fail(!pivots.get(k, 0).is_among(0..2 * n) | is_unpaired, Cause::BadPivot, k);
            b.exchange_rows(k, row_of(pivots, k));
        }
        let mut pairs = Mask::of(false);
        for k in 0..n {
            let singles = !pairs & !starts_pair(pivots, k);
            pairs = starts_pair(pivots, k);
            let pivot = diagonal(hermitian, factors, k);
            cx.fail(singles & pivot.is_zero(), Cause::Singular, k);
            cx.fail(!pivot.is_finite(), Cause::NonFinite, 0);
            let pivot = Divisor::new(singles.select(pivot, Num::of(1.0)));
            for j in 0..b.cols() {
                let x = b.get(k, j);
                if k + 1 < n {
                    b.set(
                        k + 1,
                        j,
                        pairs.select(
                            b.get(k + 1, j),
                            b.get(k + 1, j).minus(factors.get(k + 1, k), x),
                        ),
                    );
                }
                for i in k + 2..n {
                    b.set(i, j, b.get(i, j).minus(factors.get(i, k), x));
                }
                b.set(k, j, singles.select(pivot.divide(x), x));
            }
        }
        for k in 1..n {
            let pairs = starts_pair(pivots, k - 1);
            if pairs.any() {
                cx.fail(pairs & !factors.get(k, k - 1).is_finite(), Cause::NonFinite, 0);
                let ends = [diagonal(hermitian, factors, k - 1), diagonal(hermitian, factors, k)];
                let block = Pair::new(ends, [mirror.get(k, k - 1), factors.get(k, k - 1)]);
                for j in 0..b.cols() {
                    let [x, y] = block.solve([b.get(k - 1, j), b.get(k, j)]);
                    b.set(k - 1, j, pairs.select(x, b.get(k - 1, j)));
                    b.set(k, j, pairs.select(y, b.get(k, j)));
                }
            }
        }
        for k in (0..n.saturating_sub(1)).rev() {
            let pairs = starts_pair(pivots, k);
            for j in 0..b.cols() {
                let mut x = b.get(k, j);
                for i in (k + 2..n).rev() {
                    x = x.minus(mirror.get(i, k), b.get(i, j));
                }
                b.set(k, j, pairs.select(x, x.minus(mirror.get(k + 1, k), b.get(k + 1, j))));
            }
        }
        for k in (0..n).rev() {
            b.exchange_rows(k, row_of(pivots, k));
        }
        cx.check_finite(b);
    })
}

/// Whatever the pivots hold, no two such blocks overlap.
#[inline(always)]
fn starts_pair<V: Arithmetic>(pivots: Matrix<V, 1>, k: usize) -> Mask<V> {
    let n = pivots.rows();
    if k + 1 == n {
        return Mask::of(false);
    }
    pivots.get(k, 0).is_among(n..2 * n) & !pivots.get(k + 1, 0).is_among(n..2 * n)
}

/// The row that step `k` exchanged with its own, which is itself if the pivot names none.
#[inline(always)]
fn row_of<V: Arithmetic>(pivots: Matrix<V, 1>, k: usize) -> Re<V> {
    let (pivot, n) = (pivots.get(k, 0), Re::index(pivots.rows()));
    pivot
        .is_among(0..2 * pivots.rows())
        .select(pivot.less(n).select(pivot, pivot - n), Re::index(k))
}
