//! What the contestants need of a scalar type.

use teamblas::{C32, C64, Scalar};

use crate::race;

pub trait Number: Scalar {
    const NAME: &str;
    /// The first letter of its BLAS routines.
    const PREFIX: char;

    /// A real type drops the imaginary part.
    fn of(re: f64, im: f64) -> Self;
    fn parts(self) -> [f64; 2];

    fn random(len: usize, seed: u64) -> Vec<Self> {
        race::random(len + 1, seed).windows(2).map(|pair| Self::of(pair[0], pair[1])).collect()
    }

    /// Refuses to time a contestant that computes something else.
    fn check_agreement(who: &str, found: &[Self], expected: &[Self]) -> anyhow::Result<()> {
        let scale = if size_of::<Self::Real>() == 4 { 1e-7 } else { 1.0 };
        let parts = |values: &[Self]| {
            Vec::from_iter(values.iter().flat_map(|value| value.parts()).map(|part| scale * part))
        };
        race::check_agreement(who, &parts(found), &parts(expected))
    }
}

macro_rules! numbers {
    ($($type:ty, $name:literal, $prefix:literal, |$re:ident, $im:pat_param| $of:expr, |$x:ident| $parts:expr;)+) => {$(
        impl Number for $type {
            const NAME: &str = $name;
            const PREFIX: char = $prefix;
            fn of($re: f64, $im: f64) -> Self {
                $of
            }
            fn parts(self) -> [f64; 2] {
                let $x = self;
                $parts
            }
        }
    )+};
}
numbers! {
    f32, "f32", 's', |re, _| re as f32, |x| [x.into(), 0.0];
    f64, "f64", 'd', |re, _| re, |x| [x, 0.0];
    C32, "c32", 'c', |re, im| C32::new(re as f32, im as f32), |z| [z.re.into(), z.im.into()];
    C64, "c64", 'z', |re, im| C64::new(re, im), |z| [z.re, z.im];
}
