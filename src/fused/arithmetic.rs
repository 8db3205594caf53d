//! The pointwise steps of a symbolic item.

use std::ops::{Add, Div, Mul, Neg, Sub};

use super::{Chain, Item};
use crate::ir::Op;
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
    }

    /// `then` where this item is not 0, and `otherwise` where it is. A NaN on the side that is
    /// not chosen does not reach the result.
    ///
    /// Both sides are computed for every item, so a solver that fails on the side that is not
    /// chosen still fails the item. Select the solver's input instead, as in
    /// `is_regular.select(a, identity).invert()`.
    #[track_caller]
    pub fn select(self, then: impl Term<'c, T>, otherwise: impl Term<'c, T>) -> Self {
        let chain = self.chain;
        let (then, otherwise, zero) =
            (then.into_item(chain), otherwise.into_item(chain), T::ZERO.into_item(chain));
        chain.attempt("select", || {
            chain.map(Op::Select, &[chain.map(Op::Equal, &[self, zero])?, otherwise, then])
        })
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
        pub fn min(self, other) = map Min(self, other);
        /// The greater of each pair of entries, or NaN if either is.
        pub fn max(self, other) = map Max(self, other);
        /// The magnitude of each entry.
        pub fn abs(self) = map Abs(self);
        /// The square root of each entry.
        pub fn sqrt(self) = map Sqrt(self);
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
        pub fn mul_add(self, factor, addend) = map MulAdd(self, factor, addend);
        /// e to the power of each entry, within 2 units in the last place.
        pub fn exp(self) = map Exp(self);
        /// The natural logarithm of each entry, within 2 units in the last place.
        pub fn ln(self) = map Ln(self);
    }
}

impl<T: Scalar> Neg for Item<'_, T> {
    type Output = Self;
    steps! { fn neg(self) = map Negate(self); }
}

macro_rules! operators {
    ($($Trait:ident $method:ident $op:ident),+) => {$(
        impl<'c, T: Scalar, Right: Term<'c, T>> $Trait<Right> for Item<'c, T> {
            type Output = Self;
            #[track_caller]
            fn $method(self, right: Right) -> Self {
                let right = right.into_item(self.chain);
                self.chain.attempt(stringify!($method), || self.chain.map(Op::$op, &[self, right]))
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
