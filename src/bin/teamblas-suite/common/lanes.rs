//! Formulas that are written once, for one index or for a vector of consecutive ones.

use std::ops::{Add, Div, Mul, Range, Sub};

use teamblas::{Cpu, Result, parallel_for};

const WIDTH: usize = 8;

/// Within `Cpu::vectorise`, each operation on it is one or two instructions.
#[derive(Clone, Copy)]
pub struct Lanes([f64; WIDTH]);

pub trait Number:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self>
{
    fn of(value: f64) -> Self;
    fn load(values: &[f64], at: usize) -> Self;
    fn abs(self) -> Self;
}

impl Number for f64 {
    #[inline(always)]
    fn of(value: f64) -> Self {
        value
    }
    #[inline(always)]
    fn load(values: &[f64], at: usize) -> Self {
        values[at]
    }
    #[inline(always)]
    fn abs(self) -> Self {
        f64::abs(self)
    }
}

impl Number for Lanes {
    #[inline(always)]
    fn of(value: f64) -> Self {
        Self([value; WIDTH])
    }
    #[inline(always)]
    fn load(values: &[f64], at: usize) -> Self {
        Self(*values[at..].first_chunk().expect("a formula stays within its arrays"))
    }
    #[inline(always)]
    fn abs(self) -> Self {
        Self(self.0.map(f64::abs))
    }
}

macro_rules! operators {
    ($($Trait:ident $method:ident),+) => {$(
        impl $Trait for Lanes {
            type Output = Self;
            #[inline(always)]
            fn $method(mut self, other: Self) -> Self {
                for lane in 0..WIDTH {
                    self.0[lane] = self.0[lane].$method(other.0[lane]);
                }
                self
            }
        }
    )+};
}
operators!(Add add, Sub sub, Mul mul, Div div);

/// A point or a direction in space.
#[derive(Clone, Copy, Debug)]
pub struct Point<V>(pub [V; 3]);

impl<V: Number> Point<V> {
    #[inline(always)]
    pub fn dot(self, other: Self) -> V {
        self.0[0] * other.0[0] + self.0[1] * other.0[1] + self.0[2] * other.0[2]
    }

    #[inline(always)]
    pub fn cross(self, Self([d, e, f]): Self) -> Self {
        let [a, b, c] = self.0;
        Self([b * f - c * e, c * d - a * f, a * e - b * d])
    }

    #[inline(always)]
    pub fn times(self, factor: V) -> Self {
        Self([self.0[0] * factor, self.0[1] * factor, self.0[2] * factor])
    }
}

macro_rules! point_operators {
    ($($Trait:ident $method:ident),+) => {$(
        impl<V: Number> $Trait for Point<V> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, Self([x, y, z]): Self) -> Self {
                Self([self.0[0].$method(x), self.0[1].$method(y), self.0[2].$method(z)])
            }
        }
    )+};
}
point_operators!(Add add, Sub sub);

pub trait Formula: Sync {
    /// Its value at an index, or from that index on. All of it must be inlined.
    fn at<V: Number>(&self, index: usize) -> V;
}

/// Sets `output` to a formula on each of `runs`, which must ascend.
pub fn evaluate(
    cpu: &Cpu,
    formula: &impl Formula,
    mut output: &mut [f64],
    runs: impl Iterator<Item = Range<usize>>,
) -> Result<()> {
    let mut done = 0;
    let cut = |run: Range<usize>| {
        let part = output.split_off_mut(..run.end - done).expect("the runs are within the output");
        (run.start, &mut part[run.start - std::mem::replace(&mut done, run.end)..])
    };
    let mut parts: Vec<_> = runs.map(cut).collect();
    parallel_for(cpu, 0..parts.len(), &mut parts[..], |_, (start, part)| match part.len() {
        ..WIDTH => part.iter_mut().zip(*start..).for_each(|(entry, i)| *entry = formula.at(i)),
        len => cpu.vectorise(
            #[inline(always)]
            || {
                for vector in 0..len.div_ceil(WIDTH) {
                    // The last vector overlaps the one before it.
                    let i = (vector * WIDTH).min(len - WIDTH);
                    part[i..i + WIDTH].copy_from_slice(&formula.at::<Lanes>(*start + i).0);
                }
            },
        ),
    })
}
