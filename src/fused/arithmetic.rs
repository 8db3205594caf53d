//! The pointwise steps of a symbolic item.

use std::ops::{Add, Div, Mul, Neg, Sub};

use super::{Chain, Item};
use crate::error::Result;
use crate::ir::{Function, Op};
use crate::sealed::Sealed;
use crate::{C32, C64, Ordered, Scalar};

/// A `Term` is an operand of a step that works entry by entry: an [`Item`], or a number that is compiled in. Other crates
/// cannot implement it.
///
/// ```
/// # use teamblas::*;
/// let (chain, mut x) = (Chain::<f64>::new(), [-1.0, 3.0]);
/// chain.update("x", [], |x| x.max(0.0) + x.min(x * x)); // The terms are a number and an item.
/// chain.compile(&Cpu::new())?.run([ViewMut::new(&mut x, (2, []))?.into()])?;
/// assert_eq!(x, [-1.0, 6.0]);
/// # Ok::<(), Error>(())
/// ```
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

/// These steps work entry by entry. The shapes of their operands [broadcast](Item#broadcasting), and `compile` fails with
/// [`Shape`](crate::ErrorKind::Shape) if they do not.
impl<'c, T: Scalar> Item<'c, T> {
    steps! {
        /// Gives 1 where the entries are equal, and otherwise 0. [`select`](Self::select) has an example.
        pub fn equal(self, other) = compare Equal(self, other);
        /// Takes the magnitude of each entry. [`re`](Self::re) has an example.
        pub fn abs(self) = pointwise Abs(self);
    }

    /// Takes the real part of each entry.
    ///
    /// ```
    /// # use teamblas::*;
    /// let (chain, mut z) = (Chain::<C64>::new(), [C64::new(3.0, 4.0), C64::new(0.0, 2.0)]);
    /// chain.update("z", [], |z| z.conj() * z.abs() + z.re() * z.im());
    /// chain.compile(&Cpu::new())?.run([ViewMut::new(&mut z, (2, []))?.into()])?;
    /// assert_eq!(z, [C64::new(27.0, -20.0), C64::new(0.0, -4.0)]);
    /// # Ok::<(), Error>(())
    /// ```
    #[track_caller]
    pub fn re(self) -> Self {
        self.of_complex("re", Op::RealPart, || Ok(self))
    }

    /// Takes the imaginary part of each entry, as a real number. [`re`](Self::re) has an example.
    #[track_caller]
    pub fn im(self) -> Self {
        self.of_complex("im", Op::ImaginaryPart, || self.filled(0.0))
    }

    /// Takes the complex conjugate of each entry. [`re`](Self::re) has an example.
    #[track_caller]
    pub fn conj(self) -> Self {
        self.of_complex("conj", Op::Conjugate, || Ok(self))
    }

    /// Raises each entry to a whole power, by repeated multiplication. [`select`](Self::select) has an example.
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

    /// Gives `then` where this item is not 0, and `otherwise` where it is. A NaN on the side that is not chosen does not
    /// reach the result.
    ///
    /// Both sides are computed for every item, so a solver that fails on the side that is not
    /// chosen still fails the item. With [`when`](Self::when) it does not.
    ///
    /// ```
    /// # use teamblas::*;
    /// let (chain, mut x) = (Chain::<f64>::new(), [0.0, 2.0]);
    /// chain.update("x", [], |x| x.equal(0.0).select(1.0, x.powi(-2)));
    /// chain.compile(&Cpu::new())?.run([ViewMut::new(&mut x, (2, []))?.into()])?;
    /// assert_eq!(x, [1.0, 0.25]);
    /// # Ok::<(), Error>(())
    /// ```
    #[track_caller]
    pub fn select(self, then: impl Term<'c, T>, otherwise: impl Term<'c, T>) -> Self {
        let chain = self.chain;
        let sides = [then.into_item(chain), otherwise.into_item(chain)];
        chain.attempt("select", || chain.unless_zero(Op::Select, self, sides))
    }
}

/// These steps work entry by entry on real numbers. Their operands [broadcast](Item#broadcasting) too.
impl<'c, T: Scalar + Ordered> Item<'c, T> {
    steps! {
        /// Gives 1 where this item is less than `other`, and otherwise 0.
        ///
        /// ```
        /// # use teamblas::*;
        /// let (chain, mut x) = (Chain::<f64>::new(), [-4.0, 9.0]);
        /// chain.update("x", [], |x| x.max(0.0).sqrt() + x.less(0.0));
        /// chain.compile(&Cpu::new())?.run([ViewMut::new(&mut x, (2, []))?.into()])?;
        /// assert_eq!(x, [1.0, 3.0]);
        /// # Ok::<(), Error>(())
        /// ```
        pub fn less(self, other) = compare Less(self, other);
        /// Gives 1 where this item is less than or equal to `other`, and otherwise 0. [`less`](Self::less) has an example.
        pub fn less_or_equal(self, other) = compare LessOrEqual(self, other);
        /// Gives 1 where this item is greater than `other`, and otherwise 0. [`less`](Self::less) has an example.
        pub fn greater(self, other) = compare Less(other, self);
        /// Gives 1 where this item is greater than or equal to `other`, and otherwise 0. [`less`](Self::less) has an
        /// example.
        pub fn greater_or_equal(self, other) = compare LessOrEqual(other, self);
        /// Takes the lesser of each pair of entries, or NaN if either is NaN. [`Term`] has an example.
        pub fn min(self, other) = pointwise Min(self, other);
        /// Takes the greater of each pair of entries, or NaN if either is NaN. [`less`](Self::less) has an example.
        pub fn max(self, other) = pointwise Max(self, other);
        /// Takes the square root of each entry. That of a negative entry is NaN. [`less`](Self::less) has an example.
        pub fn sqrt(self) = pointwise Sqrt(self);
        /// Computes `self * factor + addend` with one rounding. Written with `*` and `+`, it rounds twice.
        ///
        /// ```
        /// # use teamblas::*;
        /// let (chain, mut x) = (Chain::<f64>::new(), [0.1, 0.5]);
        /// chain.update("x", [], |x| x.mul_add(10.0, -1.0));
        /// chain.compile(&Cpu::new())?.run([ViewMut::new(&mut x, (2, []))?.into()])?;
        /// assert_eq!(x, [0.1_f64.mul_add(10.0, -1.0), 4.0]);
        /// # Ok::<(), Error>(())
        /// ```
        pub fn mul_add(self, factor, addend) = pointwise MulAdd(self, factor, addend);
    }
}

/// Defines methods that record a [`Function`].
macro_rules! functions {
    ($($(#[$doc:meta])* $name:ident = $function:ident;)+) => {$(
        $(#[$doc])*
        ///
        /// [`powf`](Self::powf) has an example of such functions, and says how accurate they are.
        #[track_caller]
        pub fn $name(self) -> Self {
            self.chain.attempt(stringify!($name), || self.chain.pointwise(Op::Function(Function::$function), &[self]))
        }
    )+};
}

/// These steps are the functions of real numbers, and work entry by entry.
impl<'c, T: Scalar + Ordered> Item<'c, T> {
    steps! {
        /// Raises each entry to the power of `exponent`.
        ///
        /// Like each of the functions that follow it, it is within 2 units in the last place, and has the special values of
        /// the standard library's. So an entry outside a function's domain gives NaN, and does not fail its item.
        ///
        /// ```
        /// # use teamblas::*;
        /// let (chain, mut x) = (Chain::<f64>::new(), [0.5_f64, 2.0]);
        /// chain.update("x", [], |x| x.sin().atan2(x.cos()) + (x * 8.0).powf(1.5).cbrt());
        /// chain.compile(&Cpu::new())?.run([ViewMut::new(&mut x, (2, []))?.into()])?;
        /// assert!((x[0] - 2.5).abs() + (x[1] - 6.0).abs() < 1e-14);
        /// # Ok::<(), Error>(())
        /// ```
        pub fn powf(self, exponent) = pointwise Pow(self, exponent);
        /// Finds the angle from -π to π of the point `(x, y)`, where this item is y. [`powf`](Self::powf) has an example.
        pub fn atan2(self, x) = pointwise Atan2(self, x);
    }

    functions! {
        /// Rounds each entry down to a whole number.
        floor = Floor;
        /// Gives 1 with the sign of each entry, or NaN for a NaN.
        signum = Signum;
        /// Takes the cube root of each entry.
        cbrt = Cbrt;
        /// Raises e to the power of each entry.
        exp = Exp;
        /// Computes `exp(x) - 1` of each entry, accurately near 0 too.
        exp_m1 = ExpM1;
        /// Takes the natural logarithm of each entry.
        ln = Ln;
        /// Computes `ln(1 + x)` of each entry, accurately near 0 too.
        ln_1p = Ln1p;
        /// Takes the sine of each entry, which is in radians.
        sin = Sin;
        /// Takes the cosine of each entry, which is in radians.
        cos = Cos;
        /// Takes the tangent of each entry, which is in radians.
        tan = Tan;
        /// Finds the angle from -π/2 to π/2 that has each entry as its sine.
        asin = Asin;
        /// Finds the angle from 0 to π that has each entry as its cosine.
        acos = Acos;
        /// Finds the angle from -π/2 to π/2 that has each entry as its tangent.
        atan = Atan;
        /// Takes the hyperbolic sine of each entry.
        sinh = Sinh;
        /// Takes the hyperbolic cosine of each entry.
        cosh = Cosh;
        /// Takes the hyperbolic tangent of each entry.
        tanh = Tanh;
        /// Takes the inverse hyperbolic sine of each entry.
        asinh = Asinh;
        /// Takes the inverse hyperbolic cosine of each entry, which is not negative.
        acosh = Acosh;
        /// Takes the inverse hyperbolic tangent of each entry.
        atanh = Atanh;
        /// Takes the error function of each entry.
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
