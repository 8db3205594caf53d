//! The pointwise steps of a symbolic item.

use std::ops::{Add, Div, Mul, Neg, Sub};

use super::{Chain, Item};
use crate::error::Result;
use crate::ir::{Function, Op};
use crate::sealed::Sealed;
use crate::{C32, C64, Ordered, Scalar};

/// An operand of a pointwise step: an [`Item`], or a number that is compiled in. Sealed.
pub trait Term<'c, T: Scalar>: Sealed {
    #[doc(hidden)]
    fn into_item(self, chain: &'c Chain<T>) -> Item<'c, T>;
}

impl<T: Scalar> Sealed for Item<'_, T> {}
impl<'c, T: Scalar> Term<'c, T> for Item<'c, T> {
    fn into_item(self, _: &Chain<T>) -> Self {
        self
    }
}

impl<'c, T: Scalar> Term<'c, T> for T {
    fn into_item(self, chain: &'c Chain<T>) -> Item<'c, T> {
        chain.constant(&[self], [])
    }
}

/// Defines methods that record `$op` on the operands listed, through a method of the chain.
macro_rules! steps {
    ($($(#[$doc:meta])* $access:vis fn $name:ident($this:ident $(, $other:ident)*) = $record:ident $op:ident($($operand:ident),+);)+) => {$(
        $(#[$doc])*
        #[track_caller]
        $access fn $name($this $(, $other: impl Term<'c, T>)*) -> Self {
            $(let $other = $other.into_item($this.chain);)*
            $this.chain.attempt(stringify!($name), || $this.chain.$record(Op::$op, &[$($operand),+]))
        }
    )+};
}

impl<'c, T: Scalar> Item<'c, T> {
    steps! {
        /// 1 where the entries are equal, and otherwise 0.
        pub fn equal(self, other) = compare Equal(self, other);
        /// The magnitude of each entry.
        pub fn abs(self) = pointwise Abs(self);
    }

    /// The real part of each entry.
    ///
    /// ```
    /// use teamblas::{C64, Chain, Cpu, ViewMut};
    ///
    /// let (chain, mut z) = (Chain::<C64>::new(), [C64::new(3.0, 4.0)]);
    /// chain.update("z", [], |z| z.conj() * z.abs() + z.re() * z.im());
    /// chain.compile(&Cpu::new())?.run([ViewMut::new(&mut z, (1, []))?.into()])?;
    /// assert_eq!(z, [C64::new(27.0, -20.0)]);
    /// # Ok::<(), teamblas::Error>(())
    /// ```
    #[track_caller]
    pub fn re(self) -> Self {
        self.of_complex("re", Op::RealPart, || Ok(self))
    }

    /// The imaginary part of each entry, as a real number.
    #[track_caller]
    pub fn im(self) -> Self {
        self.of_complex("im", Op::ImaginaryPart, || self.filled(0.0))
    }

    /// The complex conjugate of each entry.
    #[track_caller]
    pub fn conj(self) -> Self {
        self.of_complex("conj", Op::Conjugate, || Ok(self))
    }

    /// Each entry to a whole power, by repeated multiplication.
    #[track_caller]
    pub fn powi(self, exponent: i32) -> Self {
        self.chain.attempt("powi", || {
            let size = exponent.unsigned_abs();
            let Some(highest) = size.checked_ilog2() else { return self.filled(1.0) };
            let power = (0..highest).rfold(self, |power, bit| {
                if size >> bit & 1 == 1 { power * power * self } else { power * power }
            });
            Ok(if exponent < 0 { self.chain.number(1.0) / power } else { power })
        })
    }

    #[track_caller]
    fn of_complex(
        self,
        step: &'static str,
        op: Op,
        of_real: impl FnOnce() -> Result<Self>,
    ) -> Self {
        self.chain.attempt(step, || {
            if T::KIND.is_complex() { self.chain.pointwise(op, &[self]) } else { of_real() }
        })
    }

    /// One number in this item's shape.
    fn filled(self, number: f64) -> Result<Self> {
        self.chain.number(number).viewed(&self.shape(), vec![0; self.shape().len()])
    }

    /// `then` where this item is not 0, and `otherwise` where it is. A NaN on the side that is
    /// not chosen does not reach the result.
    ///
    /// Both sides are computed for every item, so a solver that fails on the side that is not
    /// chosen still fails the item. With [`when`](Self::when) it does not.
    #[track_caller]
    pub fn select(self, then: impl Term<'c, T>, otherwise: impl Term<'c, T>) -> Self {
        let chain = self.chain;
        let sides = [then.into_item(chain), otherwise.into_item(chain)];
        chain.attempt("select", || chain.unless_zero(Op::Select, self, sides))
    }
}

/// The steps for real numbers.
impl<'c, T: Scalar + Ordered> Item<'c, T> {
    steps! {
        /// 1 where this item is less, and otherwise 0.
        pub fn less(self, other) = compare Less(self, other);
        /// 1 where this item is less or equal, and otherwise 0.
        pub fn less_or_equal(self, other) = compare LessOrEqual(self, other);
        /// 1 where this item is greater, and otherwise 0.
        pub fn greater(self, other) = compare Less(other, self);
        /// 1 where this item is greater or equal, and otherwise 0.
        pub fn greater_or_equal(self, other) = compare LessOrEqual(other, self);
        /// The lesser of each pair of entries, or NaN if either is.
        pub fn min(self, other) = pointwise Min(self, other);
        /// The greater of each pair of entries, or NaN if either is.
        pub fn max(self, other) = pointwise Max(self, other);
        /// The square root of each entry.
        pub fn sqrt(self) = pointwise Sqrt(self);
        /// `self * factor + addend`, rounded once. Written with `*` and `+`, it rounds twice.
        ///
        /// ```
        /// use teamblas::{Chain, Cpu, ViewMut};
        ///
        /// let (chain, mut x) = (Chain::<f64>::new(), [0.1]);
        /// chain.update("x", [], |x| x.mul_add(10.0, -1.0));
        /// chain.compile(&Cpu::new())?.run([ViewMut::new(&mut x, (1, []))?.into()])?;
        /// assert_eq!(x, [0.1_f64.mul_add(10.0, -1.0)]);
        /// # Ok::<(), teamblas::Error>(())
        /// ```
        pub fn mul_add(self, factor, addend) = pointwise MulAdd(self, factor, addend);
    }
}

/// Defines methods that record a [`Function`].
macro_rules! functions {
    ($($(#[$doc:meta])* $name:ident = $function:ident;)+) => {$(
        $(#[$doc])*
        #[track_caller]
        pub fn $name(self) -> Self {
            self.chain.attempt(stringify!($name), || self.chain.pointwise(Op::Function(Function::$function), &[self]))
        }
    )+};
}

/// The functions of real numbers. Each is within 2 units in the last place, and has the special values of the standard
/// library's.
///
/// ```
/// use teamblas::{Chain, Cpu, ViewMut};
///
/// let (chain, mut x) = (Chain::<f64>::new(), [0.5]);
/// chain.update("x", [], |x| x.sin().atan2(x.cos()) + (x * 8.0).powf(1.5).cbrt());
/// chain.compile(&Cpu::new())?.run([ViewMut::new(&mut x, (1, []))?.into()])?;
/// assert_eq!(x, [2.5]);
/// # Ok::<(), teamblas::Error>(())
/// ```
impl<'c, T: Scalar + Ordered> Item<'c, T> {
    steps! {
        /// Each entry to the power of `exponent`.
        pub fn powf(self, exponent) = pointwise Pow(self, exponent);
        /// The angle from -π to π of the point that has `x` and then this item as its coordinates.
        pub fn atan2(self, x) = pointwise Atan2(self, x);
    }

    functions! {
        /// The greatest whole number that is no greater than each entry.
        floor = Floor;
        /// 1 with the sign of each entry, or NaN.
        signum = Signum;
        /// The cube root of each entry.
        cbrt = Cbrt;
        /// e to the power of each entry.
        exp = Exp;
        /// `exp(x) - 1`, which is accurate near 0 too.
        exp_m1 = ExpM1;
        /// The natural logarithm of each entry.
        ln = Ln;
        /// `ln(1 + x)`, which is accurate near 0 too.
        ln_1p = Ln1p;
        /// The sine of each entry, in radians.
        sin = Sin;
        /// The cosine of each entry, in radians.
        cos = Cos;
        /// The tangent of each entry, in radians.
        tan = Tan;
        /// The angle from -π/2 to π/2 that has each entry as its sine.
        asin = Asin;
        /// The angle from 0 to π that has each entry as its cosine.
        acos = Acos;
        /// The angle from -π/2 to π/2 that has each entry as its tangent.
        atan = Atan;
        /// The hyperbolic sine of each entry.
        sinh = Sinh;
        /// The hyperbolic cosine of each entry.
        cosh = Cosh;
        /// The hyperbolic tangent of each entry.
        tanh = Tanh;
        /// The inverse of [`sinh`](Self::sinh).
        asinh = Asinh;
        /// The inverse of [`cosh`](Self::cosh) that is not negative.
        acosh = Acosh;
        /// The inverse of [`tanh`](Self::tanh).
        atanh = Atanh;
        /// The error function of each entry.
        erf = Erf;
    }
}

impl<T: Scalar> Neg for Item<'_, T> {
    type Output = Self;
    steps! { fn neg(self) = pointwise Negate(self); }
}

macro_rules! operators {
    ($($Trait:ident $method:ident $op:ident),+) => {$(
        impl<'c, T: Scalar, Right: Term<'c, T>> $Trait<Right> for Item<'c, T> {
            type Output = Self;
            #[track_caller]
            fn $method(self, right: Right) -> Self {
                let right = right.into_item(self.chain);
                self.chain.attempt(stringify!($method), || self.chain.pointwise(Op::$op, &[self, right]))
            }
        }
        operators!(@numbers $Trait $method: f32, f64, C32, C64);
    )+};
    (@numbers $Trait:ident $method:ident: $($T:ty),+) => {$(
        impl<'c> $Trait<Item<'c, $T>> for $T {
            type Output = Item<'c, $T>;
            #[track_caller]
            fn $method(self, right: Item<'c, $T>) -> Item<'c, $T> {
                self.into_item(right.chain).$method(right)
            }
        }
    )+};
}
operators!(Add add Add, Sub sub Subtract, Mul mul Multiply, Div div Divide);
