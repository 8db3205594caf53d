//! What the tests need of a scalar type.

use teamblas::{C32, C64, Scalar};

pub trait Number: Scalar {
    const NAME: &str;
    /// The first letter of its BLAS routines.
    const PREFIX: char;
    const EPSILON: f64;

    /// A real type drops the imaginary part.
    fn of(value: C64) -> Self;
    fn to_c64(self) -> C64;

    fn random(rng: &mut fastrand::Rng) -> Self {
        Self::of(C64::new(2.0 * rng.f64() - 1.0, 2.0 * rng.f64() - 1.0))
    }

    fn nan() -> Self {
        Self::of(C64::new(f64::NAN, f64::NAN))
    }

    fn bits(self) -> [u64; 2] {
        [self.to_c64().re.to_bits(), self.to_c64().im.to_bits()]
    }
}

macro_rules! number {
    ($type:ty, $name:literal, $prefix:literal, $real:ty, $of:expr, $to_c64:expr) => {
        impl Number for $type {
            const NAME: &str = $name;
            const PREFIX: char = $prefix;
            const EPSILON: f64 = <$real>::EPSILON as f64;
            fn of(value: C64) -> Self {
                $of(value)
            }
            fn to_c64(self) -> C64 {
                $to_c64(self)
            }
        }
    };
}
number!(f32, "f32", 's', f32, |z: C64| z.re as f32, |x| C64::from(f64::from(x)));
number!(f64, "f64", 'd', f64, |z: C64| z.re, C64::from);
number!(C32, "c32", 'c', f32, |z: C64| C32::new(z.re as f32, z.im as f32), |z: C32| C64::new(
    z.re.into(),
    z.im.into()
));
number!(C64, "c64", 'z', f64, C64::from, C64::from);
