//! Arithmetic that is written once, for plain loops and for chains.

use std::ops::{Add, Div, Mul, Sub};

use teamblas::Item;

/// A number, or a value of a chain.
pub trait Real:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Add<f64, Output = Self>
    + Mul<f64, Output = Self>
{
    /// `self * factor + addend`. A chain fuses it, and the baseline processor of the plain loops cannot.
    fn times_plus(self, factor: Self, addend: Self) -> Self;
}

impl Real for f64 {
    #[inline(always)]
    fn times_plus(self, factor: Self, addend: Self) -> Self {
        self * factor + addend
    }
}

impl Real for Item<'_, f64> {
    fn times_plus(self, factor: Self, addend: Self) -> Self {
        self.mul_add(factor, addend)
    }
}

/// A point or a direction in space.
#[derive(Clone, Copy, Debug)]
pub struct Point<V>(pub [V; 3]);

impl<V: Real> Point<V> {
    #[inline(always)]
    pub fn dot(self, Self([d, e, f]): Self) -> V {
        let [a, b, c] = self.0;
        c.times_plus(f, b.times_plus(e, a * d))
    }

    #[inline(always)]
    pub fn cross(self, Self([d, e, f]): Self) -> Self {
        let [a, b, c] = self.0;
        Self([b * f - c * e, c * d - a * f, a * e - b * d])
    }

    #[inline(always)]
    pub fn times(self, factor: f64) -> Self {
        Self([self.0[0] * factor, self.0[1] * factor, self.0[2] * factor])
    }
}

macro_rules! point_operators {
    ($($Trait:ident $method:ident),+) => {$(
        impl<V: Real> $Trait for Point<V> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, Self([x, y, z]): Self) -> Self {
                Self([self.0[0].$method(x), self.0[1].$method(y), self.0[2].$method(z)])
            }
        }
    )+};
}
point_operators!(Add add, Sub sub);
