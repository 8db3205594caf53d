//! The four scalar types, and the tag that stands for them inside the backends.

use std::any::{Any, TypeId};
use std::fmt::Debug;
use std::ops::{Add, Div, Mul, Neg, Sub};

use num_complex::Complex;

use crate::sealed::Sealed;

/// `C32` is the complex number of two `f32`, from the crate `num-complex`. It is used as [`C64`] is.
pub type C32 = Complex<f32>;
/// `C64` is the complex number of two `f64`, from the crate `num-complex`. [`View::conj`](crate::View::conj) has an example.
pub type C64 = Complex<f64>;

/// A `Number` is what [`gemm`](crate::gemm()) and [`gemv`](crate::gemv()) can multiply on the CPU: a [`Scalar`], or any
/// other type with this arithmetic, such as a dual number. There is nothing more to implement.
///
/// Other types take plain loops, cannot be conjugated, and have no plans. A zero alpha or beta removes a NaN from its term,
/// but is otherwise multiplied in, since a dual number may call itself zero while its derivative is not. On CUDA, a call
/// with such a type fails with [`Argument`](crate::ErrorKind::Argument).
///
/// ```
/// use std::num::Wrapping;
/// use teamblas::{Cpu, View, ViewMut, gemv};
///
/// let (a, x, mut y) = ([200_u8, 100, 1, 2].map(Wrapping), [Wrapping(1); 2], [Wrapping(0); 2]);
/// let (a, x) = (View::new(&a, (2, [1, 2]))?, View::new(&x, [2])?);
/// gemv(&Cpu::new(), Wrapping(1), a, x, Wrapping(0), ViewMut::new(&mut y, (2, [1]))?)?;
/// assert_eq!(y, [Wrapping(44), Wrapping(3)]);
/// # Ok::<(), teamblas::Error>(())
/// ```
pub trait Number:
    Copy + PartialEq + num_traits::Zero + Mul<Output = Self> + Send + Sync + 'static
{
}
impl<T: Copy + PartialEq + num_traits::Zero + Mul<Output = T> + Send + Sync + 'static> Number
    for T
{
}

/// Which [`Scalar`] `T` is, if any. This and the next two functions come down to constants.
#[inline(always)]
pub(crate) fn kind_of<T: Number>() -> Option<ScalarKind> {
    match TypeId::of::<T>() {
        id if id == TypeId::of::<f64>() => Some(ScalarKind::F64),
        id if id == TypeId::of::<f32>() => Some(ScalarKind::F32),
        id if id == TypeId::of::<C64>() => Some(ScalarKind::C64),
        id if id == TypeId::of::<C32>() => Some(ScalarKind::C32),
        _ => None,
    }
}

/// [`Scalar::widen`], if `T` is a scalar.
#[inline(always)]
pub(crate) fn widened<T: Number>(value: T) -> Option<C64> {
    let value: &dyn Any = &value;
    with_scalar!(kind_of::<T>()?, S => value.downcast_ref::<S>().map(|value| value.widen()))
}

/// Only the two complex scalars change.
#[inline(always)]
pub(crate) fn conjugated<T: Number>(mut value: T) -> T {
    let any: &mut dyn Any = &mut value;
    if let Some(value) = any.downcast_mut::<C64>() {
        *value = value.conj();
    } else if let Some(value) = any.downcast_mut::<C32>() {
        *value = value.conj();
    }
    value
}

/// An `Element` is a type of entry that an [`Array`](crate::Array) can hold: a [`Scalar`], `i32`, `i64`, `u8`, `u32` or
/// `u64`. It has nothing to do with a finite element, and other crates cannot implement it.
///
/// ```
/// # use teamblas::*;
/// let pivots = Array::<u32, _>::zeros(&Cpu::new(), (2, [3]))?;
/// assert_eq!(pivots.as_slice(), [0; 6]);
/// # Ok::<(), Error>(())
/// ```
pub trait Element: Sealed + Number + Debug + Default {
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
    pub(crate) is_complex: bool,
}

/// Runs `$body` with `$S` as the type of each real number of an element of this kind.
macro_rules! with_stored {
    ($element:expr, $S:ident => $body:expr) => {
        $crate::scalar::with_stored!($element, $S => $body; f32 f64 i32 i64 u8 u32 u64)
    };
    ($element:expr, $S:ident => $body:expr; $($type:ident)+) => {
        match $element.real_name() {
            $(stringify!($type) => {
                type $S = $type;
                $body
            })+
            _ => unreachable!("there is no other element"),
        }
    };
}
pub(crate) use with_stored;

impl ElementKind {
    /// The scalars come first, in the order of [`ScalarKind`]. The C interface numbers them all in this order.
    #[cfg(feature = "serde")]
    pub(crate) const ALL: [Self; 9] = [
        f32::ELEMENT,
        f64::ELEMENT,
        C32::ELEMENT,
        C64::ELEMENT,
        i32::ELEMENT,
        i64::ELEMENT,
        u8::ELEMENT,
        u32::ELEMENT,
        u64::ELEMENT,
    ];

    #[cfg(feature = "serde")]
    pub(crate) fn scalar(self) -> Option<ScalarKind> {
        ScalarKind::ALL.into_iter().find(|scalar| scalar.name() == self.name)
    }

    /// The name of its parts' type.
    pub(crate) fn real_name(self) -> &'static str {
        match (self.is_complex, self.bytes) {
            (true, 8) => "f32",
            (true, _) => "f64",
            (false, _) => self.name,
        }
    }
}

macro_rules! elements {
    ($($type:ident),+) => {$(
        impl Sealed for $type {}
        impl Element for $type {
            const ELEMENT: ElementKind = ElementKind { name: stringify!($type), bytes: size_of::<Self>(), is_complex: false };
        }
    )+};
}
elements!(f32, f64, i32, i64, u8, u32, u64);

/// A `Scalar` is a number that all operations work on: `f32`, `f64`, [`C32`] or [`C64`]. Other crates cannot implement it.
///
/// ```
/// # use teamblas::*;
/// fn negate<T: Scalar>(batch: ViewMut<T, Static<1>>) -> Result<()> {
///     scale(&Cpu::new(), -T::ONE, batch)
/// }
/// let mut x = [1.0, 2.0, 3.0, 4.0];
/// negate(ViewMut::new(&mut x, (2, [2]))?)?;
/// assert_eq!(x, [-1.0, -2.0, -3.0, -4.0]);
/// # Ok::<(), Error>(())
/// ```
pub trait Scalar:
    Element + Add<Output = Self> + Sub<Output = Self> + Div<Output = Self> + Neg<Output = Self>
{
    /// This is the real type of the same precision, which norms and eigenvalues have.
    type Real: Scalar;

    /// This is the number 0.
    const ZERO: Self;
    /// This is the number 1.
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

/// `x / y`. A complex quotient has the bits of the usual formula, but works on numbers scaled by powers of two,
/// so that it leaves the range only if its true value does. `operator/` in `kernels-cuda/scalar.cuh` mirrors it.
#[inline(always)]
pub(crate) fn quotient<T: Scalar>(x: T, y: T) -> T {
    macro_rules! complex {
        ($Complex:ident, $real:ident) => {{
            let [x, y] = [x, y].map(|z| $Complex::narrow(z.widen()));
            let [x_size, y_size] = [x, y].map(|z| z.re.abs().max(z.im.abs()));
            let unit = $real::from_bits(y_size.to_bits() & $real::INFINITY.to_bits());
            let (down, room) =
                (1.0 / unit.max($real::MIN_POSITIVE), $real::EPSILON * $real::EPSILON);
            let (shift, back) = match x_size {
                _ if x_size > $real::MAX / 8.0 => (0.125, 8.0),
                _ if x_size < $real::MIN_POSITIVE / room => (1.0 / room, room),
                _ => (1.0, 1.0),
            };
            T::narrow((x * shift / (y * down) * down * back).widen())
        }};
    }
    match T::KIND {
        ScalarKind::C32 => complex!(C32, f32),
        ScalarKind::C64 => complex!(C64, f64),
        _ => x / y,
    }
}

/// A scalar type as a value, so that planning code is compiled once for all four.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum ScalarKind {
    F32,
    F64,
    C32,
    C64,
}

impl ScalarKind {
    #[cfg(feature = "serde")]
    pub(crate) const ALL: [Self; 4] = [Self::F32, Self::F64, Self::C32, Self::C64];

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

    /// The real numbers that one of its numbers has.
    pub(crate) const fn parts(self) -> usize {
        if self.is_complex() { 2 } else { 1 }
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
            const ELEMENT: ElementKind = ElementKind {
                name: ScalarKind::$complex_kind.name(),
                bytes: size_of::<Self>(),
                is_complex: true,
            };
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
