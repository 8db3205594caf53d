//! Upstream's checksum, in twice the precision of an `f64`.

use std::f64::consts::FRAC_1_PI;
use std::ops::Add;

use teamblas::{Cpu, Reducer, parallel_reduce};

/// A sum, and what its rounding left out.
#[derive(Clone, Copy, Default)]
pub struct Checksum(f64, f64);

impl Checksum {
    /// Magnitudes, with weights that depend on their places and signs.
    pub fn of<T: Copy + Into<f64> + Sync>(values: &[T]) -> Self {
        Self::of_part(0, values)
    }

    /// The same for the entries of an array from `start` on.
    pub fn of_part<T: Copy + Into<f64> + Sync>(start: usize, values: &[T]) -> Self {
        parallel_reduce(&Cpu::new(), 0..values.len(), Self::default(), |j| {
            let value = values[j].into();
            let phase = ((start + j) as f64 + if value >= 0.0 { 1.0 } else { 0.5 }) * FRAC_1_PI;
            Self((phase.fract() + 0.5) * value.abs(), 0.0)
        })
    }

    pub fn of_scalars(values: &[f64]) -> Self {
        values.iter().map(|value| Self(value.abs(), 0.0)).sum()
    }

    pub fn over(self, count: usize) -> Self {
        Self(self.value() / count as f64, 0.0)
    }

    pub fn value(self) -> f64 {
        self.0 + self.1
    }
}

impl Add for Checksum {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let sum = self.0 + other.0;
        let taken = sum - self.0;
        Self(sum, (self.0 - (sum - taken)) + (other.0 - taken) + (self.1 + other.1))
    }
}

impl std::iter::Sum for Checksum {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        terms.fold(Self::default(), Add::add)
    }
}

impl Reducer<Self> for Checksum {
    fn identity(&self) -> Self {
        Self::default()
    }

    fn combine(&self, left: Self, right: Self) -> Self {
        left + right
    }
}

#[test]
fn keeps_terms_that_a_plain_sum_would_lose() {
    let terms = [vec![2_f64.powi(53)], vec![1.0; 1000]].concat();
    assert_eq!(Checksum::of_scalars(&terms).value(), 2_f64.powi(53) + 1000.0);
}
