//! Dot products and norms, summed pairwise.

use super::Context;
use super::matrix::{Matrix, each_entry};
use super::number::{Num, Re, compiled};
use super::range::largest;
use crate::backend::cpu::Cpu;
use crate::backend::cpu::simd::{Arithmetic, MOST_ITEMS};

/// The most terms of one running sum.
const LEAF: usize = 16;

/// The sum of the products of corresponding entries. `kernels` is as in a [`Context`].
#[inline(always)]
pub(super) fn dot<V: Arithmetic, const P: usize>(
    kernels: Option<&Cpu>,
    x: Matrix<V, P>,
    y: Matrix<V, P>,
) -> Num<V, P> {
    if x.rows() * x.cols() <= LEAF {
        let mut sum = Num::of(0.0);
        each_entry!(x, |i, j| sum = sum.plus(x.get(i, j), y.get(i, j)));
        sum
    } else if let Some(cpu) = kernels.filter(|_| V::LANES == 1) {
        Num::from_scalars([x.dot_of_one_item(cpu, y); MOST_ITEMS])
    } else {
        pairwise::<V, P, false>(x, y, [Re::of(1.0); 2])
    }
}

/// The same, with the entries of each first multiplied by its factor.
#[inline(always)]
pub(super) fn scaled_dot<V: Arithmetic, const P: usize>(
    x: Matrix<V, P>,
    y: Matrix<V, P>,
    factors: [Re<V>; 2],
) -> Num<V, P> {
    pairwise::<V, P, true>(x, y, factors)
}

fn pairwise<V: Arithmetic, const P: usize, const SCALED: bool>(
    x: Matrix<V, P>,
    y: Matrix<V, P>,
    factors: [Re<V>; 2],
) -> Num<V, P> {
    compiled!(V, {
        let (x, y) = if x.rows() < x.cols() { (x.t(), y.t()) } else { (x, y) };
        if x.rows() * x.cols() > LEAF {
            let ([x0, x1], [y0, y1]) = (x.split(x.rows() / 2), y.split(x.rows() / 2));
            return pairwise::<V, P, SCALED>(x0, y0, factors)
                + pairwise::<V, P, SCALED>(x1, y1, factors);
        }
        let mut sum = Num::of(0.0);
        each_entry!(x, |i, j| {
            let (x, y) = (x.get(i, j), y.get(i, j));
            sum = if SCALED {
                sum.plus(x.times(factors[0]), y.times(factors[1]))
            } else {
                sum.plus(x, y)
            }
        });
        sum
    })
}

/// The Frobenius norm, with no overflow or underflow on the way.
pub(super) fn norm<V: Arithmetic, const P: usize>(cx: &Context, x: Matrix<V, P>) -> Re<V> {
    compiled!(V, {
        let plain = dot(cx.kernels, x.conj(), x).re();
        let is_in_range = Re::of(Re::<V>::SAFE.powi(-2)).less(plain) & plain.is_finite();
        if is_in_range.all() {
            return plain.sqrt();
        }
        let scale = largest(x).scale();
        let scaled = scaled_dot(x.conj(), x, [scale.reciprocal(); 2]).re();
        (is_in_range | !scale.is_finite()).select(plain.sqrt(), scale * scaled.sqrt())
    })
}
