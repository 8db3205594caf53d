//! The four scalar types, and the tag that stands for them inside the backends.

use std::fmt::Debug;
use std::ops::{Add, Div, Mul, Neg, Sub};

use num_complex::Complex;

use crate::sealed::Sealed;

/// A complex number of two `f32`.
pub type C32 = Complex<f32>;
/// A complex number of two `f64`.
pub type C64 = Complex<f64>;

/// What arrays and scratch can hold: a [`Scalar`], `i32`, `i64`, `u8`, `u32` or `u64`. Sealed.
pub trait Element: Sealed + Copy + Debug + Default + PartialEq + Send + Sync + 'static {
    #[doc(hidden)]
    const ELEMENT: ElementKind;
    #[doc(hidden)]
    #[inline]
    fn conjugate(self) -> Self {
        self
    }
}

/// An element type as a value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ElementKind {
    /// The same in CUDA C++.
    pub(crate) name: &'static str,
    pub(crate) bytes: usize,
}

macro_rules! elements {
    ($($type:ident),+) => {$(
        impl Sealed for $type {}
        impl Element for $type {
            const ELEMENT: ElementKind = ElementKind { name: stringify!($type), bytes: size_of::<Self>() };
        }
    )+};
}
elements!(f32, f64, i32, i64, u8, u32, u64);

/// A number that operations work on: `f32`, `f64`, [`C32`] or [`C64`]. Sealed.
pub trait Scalar:
    Element
    + num_traits::Zero
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
{
    /// The real type of the same precision, which norms and eigenvalues have.
    type Real: Scalar;

    /// Zero.
    const ZERO: Self;
    /// One.
    const ONE: Self;

    #[doc(hidden)]
    const KIND: ScalarKind;
    /// Exact for every scalar type.
    #[doc(hidden)]
    fn widen(self) -> C64;
    /// Undoes `widen`.
    #[doc(hidden)]
    fn narrow(value: C64) -> Self;
}

/// A scalar type as a value, so that planning code is compiled once for all four.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ScalarKind {
    F32,
    F64,
    C32,
    C64,
}

impl ScalarKind {
    #[inline]
    pub(crate) const fn bytes(self) -> usize {
        match self {
            Self::F32 => 4,
            Self::F64 | Self::C32 => 8,
            Self::C64 => 16,
        }
    }

    #[inline]
    pub(crate) const fn is_complex(self) -> bool {
        matches!(self, Self::C32 | Self::C64)
    }

    pub(crate) const fn real(self) -> Self {
        match self {
            Self::F32 | Self::C32 => Self::F32,
            Self::F64 | Self::C64 => Self::F64,
        }
    }

    pub(crate) const fn name(self) -> &'static str {
        match self {
            Self::F32 => "f32",
            Self::F64 => "f64",
            Self::C32 => "c32",
            Self::C64 => "c64",
        }
    }
}

/// Evaluates `$body` with `$T` standing for the type that a [`ScalarKind`] names.
macro_rules! with_scalar {
    ($kind:expr, $T:ident => $body:expr) => {
        with_scalar!($kind, $T => $body; F32 f32, F64 f64, C32 $crate::C32, C64 $crate::C64)
    };
    ($kind:expr, $T:ident => $body:expr; $($variant:ident $type:ty),+) => {
        match $kind {
            $($crate::scalar::ScalarKind::$variant => {
                type $T = $type;
                $body
            })+
        }
    };
}
pub(crate) use with_scalar;

macro_rules! real_and_complex {
    ($real:ty, $real_kind:ident, $complex_kind:ident) => {
        impl Scalar for $real {
            type Real = $real;
            const ZERO: Self = 0.0;
            const ONE: Self = 1.0;
            const KIND: ScalarKind = ScalarKind::$real_kind;
            #[inline]
            fn widen(self) -> C64 {
                C64::new(self.into(), 0.0)
            }
            #[inline]
            fn narrow(value: C64) -> Self {
                value.re as $real
            }
        }

        impl Sealed for Complex<$real> {}
        impl Element for Complex<$real> {
            const ELEMENT: ElementKind =
                ElementKind { name: ScalarKind::$complex_kind.name(), bytes: size_of::<Self>() };
            #[inline]
            fn conjugate(self) -> Self {
                self.conj()
            }
        }
        impl Scalar for Complex<$real> {
            type Real = $real;
            const ZERO: Self = Self::new(0.0, 0.0);
            const ONE: Self = Self::new(1.0, 0.0);
            const KIND: ScalarKind = ScalarKind::$complex_kind;
            #[inline]
            fn widen(self) -> C64 {
                C64::new(self.re.into(), self.im.into())
            }
            #[inline]
            fn narrow(value: C64) -> Self {
                Self::new(value.re as $real, value.im as $real)
            }
        }
    };
}
real_and_complex!(f32, F32, C32);
real_and_complex!(f64, F64, C64);
