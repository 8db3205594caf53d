//! Dot products and norms, summed pairwise.

use super::super::simd::{Arithmetic, MOST_ITEMS};
use super::Context;
use super::matrix::{Matrix, each_entry};
use super::number::{Num, Re, compiled};

/// The most terms of one running sum.
const LEAF: usize = 16;

/// The sum of the products of corresponding entries.
#[inline(always)]
pub(super) fn dot<V: Arithmetic, const P: usize>(
    cx: &Context,
    x: Matrix<V, P>,
    y: Matrix<V, P>,
) -> Num<V, P> {
    if x.rows() * x.cols() <= LEAF {
        let mut sum = Num::of(0.0);
        each_entry!(x, |i, j| sum = sum.plus(x.get(i, j), y.get(i, j)));
        sum
    } else if V::LANES == 1 {
        Num::from_scalars([x.dot_of_one_item(cx.cpu, y); MOST_ITEMS])
    } else {
        pairwise::<V, P, false>(x, y, Re::of(1.0))
    }
}

/// If `SCALED`, the entries of both are first multiplied by `factor`.
fn pairwise<V: Arithmetic, const P: usize, const SCALED: bool>(
    x: Matrix<V, P>,
    y: Matrix<V, P>,
    factor: Re<V>,
) -> Num<V, P> {
    compiled!(V, {
        let (x, y) = if x.rows() < x.cols() { (x.t(), y.t()) } else { (x, y) };
        if x.rows() * x.cols() > LEAF {
            let ([x0, x1], [y0, y1]) = (x.split(x.rows() / 2), y.split(x.rows() / 2));
            return pairwise::<V, P, SCALED>(x0, y0, factor)
                + pairwise::<V, P, SCALED>(x1, y1, factor);
        }
        let mut sum = Num::of(0.0);
        each_entry!(x, |i, j| {
            let (x, y) = (x.get(i, j), y.get(i, j));
            sum = if SCALED { sum.plus(x.times(factor), y.times(factor)) } else { sum.plus(x, y) }
        });
        sum
    })
}

/// The power of two by which `x` can be divided so that no part reaches 2.
#[inline(always)]
pub(super) fn scale_of<V: Arithmetic, const P: usize>(x: Matrix<V, P>) -> Re<V> {
    let mut largest = Re::of(0.0);
    each_entry!(x, |i, j| largest = largest.max(x.get(i, j).larger_part()));
    largest.scale()
}

/// The Frobenius norm, with no overflow or underflow on the way.
pub(super) fn norm<V: Arithmetic, const P: usize>(cx: &Context, x: Matrix<V, P>) -> Re<V> {
    compiled!(V, {
        let plain = dot(cx, x.conj(), x).re();
        let is_in_range = Re::of(Re::<V>::SAFE.powi(-2)).less(plain) & plain.is_finite();
        if is_in_range.all() {
            return plain.sqrt();
        }
        let scale = scale_of(x);
        let scaled = pairwise::<V, P, true>(x.conj(), x, scale.reciprocal()).re();
        (is_in_range | !scale.is_finite()).select(plain.sqrt(), scale * scaled.sqrt())
    })
}
