//! Inverses and determinants: by cofactors up to 3 x 3, and by LU wherever those would be inaccurate.

#![allow(clippy::needless_range_loop)] // Index loops over constants are what unrolls reliably.

use super::matrix::{Matrix, each_entry};
use super::number::{Mask, Num, Re, compiled};
use super::range::bring_into_range;
use super::{Context, lu, set_identity};
use crate::backend::cpu::simd::{Arithmetic, MOST_ITEMS};
use crate::scalar::C64;

struct Cofactors<V: Arithmetic, const P: usize> {
    entries: [[Num<V, P>; 3]; 3],
    determinant: Num<V, P>,
    /// False if the terms of the determinant cancel, or any product could leave the range.
    are_accurate: Mask<V>,
}

impl<V: Arithmetic, const P: usize> Cofactors<V, P> {
    #[inline(always)]
    fn new(a: Matrix<V, P>) -> Self {
        // A smaller matrix is the corner of an identity.
        let mut at = [[Num::of(0.0); 3]; 3];
        for i in 0..3 {
            for j in 0..3 {
                at[i][j] = if i < a.rows() && j < a.cols() {
                    a.get(i, j)
                } else {
                    Num::of(f64::from(i == j))
                };
            }
        }
        let found = Self::of_entries(at);
        Self { are_accurate: found.are_accurate & Mask::of(a.rows() <= 3), ..found }
    }

    #[inline(always)]
    fn of_entries(at: [[Num<V, P>; 3]; 3]) -> Self {
        // Each row is summed apart, so that the sums overlap.
        let mut sizes = [Re::of(0.0); 3];
        for i in 0..3 {
            sizes[i] = at[i][0].abs1() + at[i][1].abs1() + at[i][2].abs1();
        }
        let size = sizes[0] + sizes[1] + sizes[2];
        let (mut entries, mut determinant, mut terms) =
            (at, Num::of(0.0), Re::of(Re::<V>::SAFE.powi(-2)));
        // With the rounding error of one product added back, a cofactor has all its digits. The determinant's own terms
        // may then cancel further, which is a sign of the condition number and only scales the whole inverse.
        let (is_exact, most_cancelled) =
            if V::IS_FUSED && P == 1 { (true, 1024.0) } else { (false, 32.0) };
        for i in 0..3 {
            for j in 0..3 {
                let (next, last) = (at[(i + 1) % 3], at[(i + 2) % 3]);
                let [a, b, c, d] =
                    [next[(j + 1) % 3], last[(j + 2) % 3], next[(j + 2) % 3], last[(j + 1) % 3]];
                let (plus, minus) = (a * b, c * d);
                entries[i][j] =
                    if is_exact { plus.minus(c, d) - plus.minus(a, b) } else { plus - minus };
                if i == 0 {
                    determinant = determinant.plus(at[0][j], entries[0][j]);
                    let size =
                        if is_exact { entries[0][j].abs1() } else { plus.abs1() + minus.abs1() };
                    terms = terms.plus(at[0][j].abs1(), size);
                }
            }
        }
        let are_accurate = size.less(Re::of(Re::<V>::SAFE))
            & terms.less(Re::of(most_cancelled) * determinant.abs1());
        Self { entries, determinant, are_accurate }
    }
}

/// Replaces the first entries, which are those of real matrices of order 2 or 3, by the entries of their inverses, and
/// returns the determinants. It gives `None` unless the cofactors are accurate for all.
#[inline(always)]
pub(in crate::backend::cpu::routines) fn by_cofactors<
    V: Arithmetic,
    const N: usize,
    const BY_ROWS: bool,
>(
    entries: &mut [V; 9],
) -> Option<V> {
    let place = |i: usize, j: usize| if BY_ROWS { i * N + j } else { i + j * N };
    let mut at = [[Re::of(0.0); 3]; 3];
    for i in 0..3 {
        for j in 0..3 {
            at[i][j] = if i < N && j < N {
                Re::of_vector(entries[place(i, j)])
            } else {
                Re::of(f64::from(i == j))
            };
        }
    }
    let found = Cofactors::of_entries(at);
    let inverse = found.determinant.reciprocal();
    for i in 0..N {
        for j in 0..N {
            entries[place(i, j)] = (found.entries[j][i] * inverse).to_vector();
        }
    }
    found.are_accurate.all().then_some(found.determinant.to_vector())
}

/// `output` has no rows if the determinant is not wanted.
pub(super) fn invert<V: Arithmetic, const P: usize>(
    cx: &Context,
    a: Matrix<V, P>,
    output: Matrix<V, P>,
    work: Matrix<V, P>,
    pivots: Matrix<V, 1>,
) {
    compiled!(V, {
        let Cofactors { entries, mut determinant, are_accurate } = Cofactors::new(a);
        if !are_accurate.all() {
            // Solving with the transpose makes the same residual small as LAPACK does: that on the left.
            each_entry!(a, |i, j| work.set(i, j, a.get(i, j)));
            lu::factor(cx, work, pivots);
            set_identity(a);
            lu::solve(cx, true, work, pivots, a.t());
            if output.rows() > 0 {
                determinant = are_accurate.select(
                    determinant,
                    Num::from_scalars(product_of_pivots(work, pivots).map(Wide::value)),
                );
            }
        }
        if are_accurate.any() {
            let inverse = determinant.reciprocal();
            for i in 0..3 {
                for j in 0..3 {
                    if i < a.rows() && j < a.cols() {
                        a.set(i, j, are_accurate.select(entries[j][i] * inverse, a.get(i, j)));
                    }
                }
            }
        }
        each_entry!(output, |i, j| output.set(i, j, determinant));
        cx.check_finite(output);
    })
}

pub(super) fn determinant<V: Arithmetic, const P: usize>(
    cx: &Context,
    a: Matrix<V, P>,
    output: Matrix<V, P>,
    work: Matrix<V, P>,
    pivots: Matrix<V, 1>,
) {
    compiled!(V, {
        let Cofactors { mut determinant, are_accurate, .. } = Cofactors::new(a);
        if !are_accurate.all() {
            each_entry!(a, |i, j| work.set(i, j, a.get(i, j)));
            // A singular item is no failure here.
            lu::factor(&Context::new(cx.kernels, false), work, pivots);
            determinant = are_accurate.select(
                determinant,
                Num::from_scalars(product_of_pivots(work, pivots).map(Wide::value)),
            );
        }
        output.set(0, 0, determinant);
        cx.check_finite(output);
    })
}

pub(super) fn log_determinant<V: Arithmetic, const P: usize>(
    cx: &Context,
    [a, sign, work]: [Matrix<V, P>; 3],
    [logarithm, pivots]: [Matrix<V, 1>; 2],
) {
    compiled!(V, {
        each_entry!(a, |i, j| work.set(i, j, a.get(i, j)));
        let factors = bring_into_range(work).to_scalars();
        lu::factor(&Context::new(cx.kernels, false), work, pivots);
        let (products, mut signs, mut logarithms) =
            (product_of_pivots(work, pivots), factors, factors);
        for lane in 0..V::LANES {
            let Wide { fraction, exponent } = products[lane];
            let size = if P == 1 { fraction.re.abs() } else { fraction.norm_sqr().sqrt() };
            let exponent = exponent - a.rows() as i64 * exponent_of(factors[lane].re);
            signs[lane] = if size == 0.0 { C64::ZERO } else { fraction / size };
            logarithms[lane] = (libm::log(size) + exponent as f64 * std::f64::consts::LN_2).into();
        }
        sign.set(0, 0, Num::from_scalars(signs));
        logarithm.set(0, 0, Re::from_scalars(logarithms));
        cx.check_finite(sign);
    })
}

fn product_of_pivots<V: Arithmetic, const P: usize>(
    factors: Matrix<V, P>,
    pivots: Matrix<V, 1>,
) -> [Wide; MOST_ITEMS] {
    compiled!(V, {
        let mut products = [Wide { fraction: C64::ONE, exponent: 0 }; MOST_ITEMS];
        for k in 0..factors.rows() {
            let stayed = pivots.get(k, 0).equal(Re::of(k as f64));
            let pivots = stayed.select(factors.get(k, k), -factors.get(k, k)).to_scalars();
            for lane in 0..V::LANES {
                products[lane].multiply(pivots[lane]);
            }
        }
        products
    })
}

/// A product whose exponent is kept apart, so that only the result can overflow.
#[derive(Clone, Copy)]
struct Wide {
    fraction: C64,
    exponent: i64,
}

impl Wide {
    fn multiply(&mut self, factor: C64) {
        let product = self.fraction * self.split(factor);
        self.fraction = self.split(product);
    }

    fn split(&mut self, x: C64) -> C64 {
        let exponent = exponent_of(x.re.abs().max(x.im.abs())).min(1022);
        self.exponent += exponent;
        x * power_of_two(-exponent)
    }

    fn value(self) -> C64 {
        let half = (self.exponent / 2).clamp(-1022, 1022);
        self.fraction * power_of_two(half) * power_of_two((self.exponent - half).clamp(-1022, 1023))
    }
}

fn power_of_two(exponent: i64) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

/// For a number that is not negative.
fn exponent_of(x: f64) -> i64 {
    (x.to_bits() >> 52) as i64 - 1023
}
