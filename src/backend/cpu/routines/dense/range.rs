//! Arithmetic that stays in range: dividing by a number that has no usable reciprocal, and scaling a matrix.
//!
//! All scaling is by powers of two, which is exact. A lane that needs none is multiplied by 1, so it gets
//! the same bits whether or not a neighbour sent the vector down a careful path. `kernels-cuda/range.cuh`
//! does the same on the device.

use super::matrix::{Matrix, each_entry};
use super::number::{Mask, Num, Re};
use crate::backend::cpu::simd::Arithmetic;

impl<V: Arithmetic> Re<V> {
    /// Two to the power of the exponent for this precision.
    #[inline(always)]
    pub(super) fn power([single, double]: [i64; 2]) -> Self {
        let exponent = if size_of::<V::Real>() == 8 { double } else { single };
        Self::of(f64::from_bits(((exponent + 1023) as u64) << 52))
    }
}

impl<V: Arithmetic, const P: usize> Num<V, P> {
    /// Whether both it and its reciprocal are normal numbers, with room to spare. Zero and NaN are not.
    #[inline(always)]
    pub(super) fn is_ordinary(self) -> Mask<V> {
        Re::power([-120, -1000]).less(self.abs1()) & self.abs1().less(Re::power([120, 1000]))
    }

    /// The factor that makes it ordinary, if it is finite and not zero. So does the square of that factor.
    #[inline(always)]
    pub(super) fn shift(self) -> Re<V> {
        let is_small = self.abs1().less(Re::of(1.0));
        let shift = is_small.select(Re::power([32, 64]), Re::power([-32, -64]));
        self.is_ordinary().select(Re::of(1.0), shift)
    }
}

/// A number of any size, ready to divide others. A quotient overflows only if its true value does.
#[derive(Clone, Copy)]
pub(super) struct Divisor<V, const P: usize> {
    shift: Re<V>,
    inverse: Num<V, P>,
}

impl<V: Arithmetic, const P: usize> Divisor<V, P> {
    #[inline(always)]
    pub(super) fn new(divisor: Num<V, P>) -> Self {
        let shift = divisor.shift();
        Self { shift, inverse: divisor.times(shift).reciprocal() }
    }

    /// The same in less time, for a number that [is ordinary](Num::is_ordinary).
    #[inline(always)]
    pub(super) fn ordinary(divisor: Num<V, P>) -> Self {
        Self { shift: Re::of(1.0), inverse: divisor.reciprocal() }
    }

    #[inline(always)]
    pub(super) fn divide(self, x: Num<V, P>) -> Num<V, P> {
        x.times(self.shift) * self.inverse
    }
}

impl<V: Arithmetic> Divisor<V, 1> {
    /// Divides each part of a real or complex number.
    #[inline(always)]
    pub(super) fn divide_parts<const P: usize>(self, x: Num<V, P>) -> Num<V, P> {
        x.times(self.shift).times(self.inverse)
    }
}

/// The largest magnitude of any part of any entry. NaNs are passed over.
#[inline(always)]
pub(super) fn largest<V: Arithmetic, const P: usize>(x: Matrix<V, P>) -> Re<V> {
    let mut largest = Re::of(0.0);
    each_entry!(x, |i, j| largest = largest.max(x.get(i, j).larger_part()));
    largest
}

#[inline(always)]
pub(super) fn rescale<V: Arithmetic, const P: usize>(x: Matrix<V, P>, factor: Re<V>) {
    each_entry!(x, |i, j| x.set(i, j, x.get(i, j).times(factor)));
}

/// Scales a matrix that is near either end of the range away from it, and returns the factor.
#[inline(always)]
pub(super) fn bring_into_range<V: Arithmetic, const P: usize>(x: Matrix<V, P>) -> Re<V> {
    let (scale, least, most) = (largest(x).scale(), Re::power([-64, -512]), Re::power([103, 970]));
    if !(scale.less(least) | most.less(scale)).any() {
        return Re::of(1.0);
    }
    let factor = scale.is_finite().select(scale.max(least).min(most) / scale, Re::of(1.0));
    rescale(x, factor);
    factor
}
