//! One real or complex number of each of several items, with safe arithmetic.
//!
//! The `unsafe` blocks here all rest on one rule: these types are only instantiated through
//! `routines::solvers`, which picks a vector that the processor has.

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

use crate::backend::cpu::simd::{Arithmetic, MOST_ITEMS, Real, unrolled};
use crate::scalar::{C64, Scalar, ScalarKind};

/// `P` is 1 for real numbers, and 2 for complex ones. With one lane it is laid out as the scalar is.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(in crate::backend::cpu) struct Num<V, const P: usize>([V; P]);

pub(super) type Re<V> = Num<V, 1>;

/// A truth value for each item.
#[derive(Clone, Copy)]
pub(super) struct Mask<V: Arithmetic>(V::Mask);

/// Defines methods that may call those of `V`, and that any optimised build inlines. `build.rs` says why no other does.
macro_rules! methods {
    ($($(#[$doc:meta])* $access:vis fn $name:ident($($parameters:tt)*) -> $output:ty = $body:expr;)+) => {$(
        $(#[$doc])*
        #[cfg_attr(not(unoptimised), inline(always))]
        $access fn $name($($parameters)*) -> $output {
            // SAFETY: by the module's rule the processor has `V`, and all pointers are to whole arrays.
            #[allow(unused_unsafe)]
            unsafe { $body }
        }
    )+};
}

/// The number whose part `$i` is `$part`.
macro_rules! by_parts {
    (|$i:ident| $part:expr) => {{
        let mut parts = [V::splat(V::Real::ZERO); P];
        unrolled!([0 1] $i < P => parts[$i] = $part);
        Num(parts)
    }};
}

/// Evaluates the block in a function that is compiled for `$V`. Each algorithm's body is one of these.
macro_rules! compiled {
    ($V:ident, $body:block) => {
        $crate::backend::cpu::routines::dense::number::call::<$V, _>(
            #[inline(always)]
            move || $body,
        )
    };
}
pub(in crate::backend::cpu) use compiled;

#[inline(always)]
pub(in crate::backend::cpu) fn call<V: Arithmetic, R>(work: impl FnOnce() -> R) -> R {
    // SAFETY: by the module's rule the processor has `V`.
    unsafe { V::compiled(work) }
}

impl<V: Arithmetic, const P: usize> Num<V, P> {
    pub(super) const KIND: ScalarKind = match (size_of::<V::Real>(), P) {
        (4, 1) => ScalarKind::F32,
        (4, _) => ScalarKind::C32,
        (_, 1) => ScalarKind::F64,
        _ => ScalarKind::C64,
    };

    methods! {
        /// The same real number in every lane.
        pub(super) fn of(value: f64) -> Self = Self::real(Num([V::splat(V::Real::from_f64(value))]));
        pub(super) fn real(re: Re<V>) -> Self = Self::new(re, Num([V::splat(V::Real::ZERO)]));
        fn new(re: Re<V>, im: Re<V>) -> Self = by_parts!(|i| if i == 0 { re.0[0] } else { im.0[0] });
        pub(super) fn of_vector(re: V) -> Self = Self::real(Num([re]));
        pub(super) fn to_vector(self) -> V = self.0[0];
        pub(super) fn re(self) -> Re<V> = Num([self.0[0]]);
        pub(super) fn im(self) -> Re<V> = if P == 1 { Re::of(0.0) } else { Num([self.0[P - 1]]) };
        pub(super) fn conj(self) -> Self = Self::new(self.re(), -self.im());
        pub(super) fn conj_if(self, yes: bool) -> Self = if yes { self.conj() } else { self };
        pub(super) fn times(self, factor: Re<V>) -> Self = by_parts!(|i| self.0[i].mul(factor.0[0]));
        /// LAPACK's measure of a pivot.
        pub(super) fn abs1(self) -> Re<V> = if P == 1 { self.re().abs() } else { self.re().abs() + self.im().abs() };
        pub(super) fn abs2(self) -> Re<V> = (self.conj() * self).re();
        pub(super) fn larger_part(self) -> Re<V> = if P == 1 { self.abs1() } else { self.re().abs().max(self.im().abs()) };
        pub(super) fn is_zero(self) -> Mask<V> = self.abs1().equal(Re::of(0.0));
        #[allow(clippy::eq_op)]
        pub(super) fn is_finite(self) -> Mask<V> = (self - self).is_zero();

        /// `self + x * y`.
        pub(super) fn plus(self, x: Self, y: Self) -> Self = by_parts!(|i| {
            let sum = x.0[0].mul_add(y.0[i], self.0[i]);
            let (x, y) = (x.0[P - 1], y.0[P - 1 - i]);
            if P == 1 { sum } else if i == 0 { x.neg_mul_add(y, sum) } else { x.mul_add(y, sum) }
        });
        /// The same for a real y.
        pub(super) fn plus_times(self, x: Self, y: Re<V>) -> Self = by_parts!(|i| x.0[i].mul_add(y.0[0], self.0[i]));
        /// `self - x * y`. If it negated x first, the sign of a zero would depend on the number of lanes on AArch64.
        pub(super) fn minus(self, x: Self, y: Self) -> Self = by_parts!(|i| {
            let sum = x.0[0].neg_mul_add(y.0[i], self.0[i]);
            let (x, y) = (x.0[P - 1], y.0[P - 1 - i]);
            if P == 1 { sum } else if i == 0 { x.mul_add(y, sum) } else { x.neg_mul_add(y, sum) }
        });

        /// An item that takes a step only because a neighbour needs it keeps its numbers, but a zero may change its sign.
        /// This hides that.
        pub(super) fn without_negative_zero(self) -> Self = self + Self::of(0.0);

        pub(super) fn modulus(self) -> Re<V> = if P == 1 {
            self.abs1()
        } else {
            let unit = self.larger_part().scale();
            self.times(unit.reciprocal()).abs2().sqrt() * unit
        };
        /// The number of modulus 1 that points its way, or 1 for 0.
        pub(super) fn phase(self) -> Self = if P == 1 {
            Self::real(self.re().less(Re::of(0.0)).select(Re::of(-1.0), Re::of(1.0)))
        } else {
            let scaled = self.times(self.larger_part().scale().reciprocal());
            self.is_zero().select(Self::of(1.0), scaled.times(scaled.abs2().sqrt().reciprocal()))
        };

        pub(super) fn reciprocal(self) -> Self = if P == 1 {
            Self::real(Re::of(1.0) / self.re())
        } else {
            let down = Re::of(1.0) / self.larger_part().scale();
            let scaled = self.times(down);
            scaled.conj().times(Re::of(1.0) / scaled.abs2()).times(down)
        };

        /// Each item's number, and then zeros.
        pub(super) fn to_scalars(self) -> [C64; MOST_ITEMS] = {
            let (re, im) = (self.re().lanes(), self.im().lanes());
            std::array::from_fn(|lane| C64::new(re[lane].widen().re, im[lane].widen().re))
        };
        pub(super) fn from_scalars(values: [C64; MOST_ITEMS]) -> Self = by_parts!(|i| {
            V::load(values.map(|value| V::Real::from_f64([value.re, value.im][i])).as_ptr())
        });
    }
}

impl<V: Arithmetic> Re<V> {
    const IS_DOUBLE: bool = size_of::<V::Real>() == 8;
    pub(super) const EPSILON: f64 =
        if Self::IS_DOUBLE { f64::EPSILON } else { f32::EPSILON as f64 };
    /// A product of four numbers between this and its reciprocal is in range.
    pub(super) const SAFE: f64 = if Self::IS_DOUBLE { 1.8e75 } else { 1e9 };
    pub(super) const LEAST_NORMAL: f64 =
        if Self::IS_DOUBLE { f64::MIN_POSITIVE } else { f32::MIN_POSITIVE as f64 };

    methods! {
        fn sign(self) -> V = self.0[0].and(Self::of(-0.0).0[0]);
        pub(super) fn abs(self) -> Self = self.times_sign_of(self);
        pub(super) fn times_sign_of(self, other: Self) -> Self = Num([self.0[0].xor(other.sign())]);
        pub(super) fn sqrt(self) -> Self = Num([self.0[0].sqrt()]);
        pub(super) fn less(self, other: Self) -> Mask<V> = Mask(self.0[0].less(other.0[0]));
        pub(super) fn equal(self, other: Self) -> Mask<V> = Mask(self.0[0].equal(other.0[0]));
        /// `self` where either is NaN.
        pub(super) fn max(self, other: Self) -> Self = self.less(other).select(other, self);
        /// `self` where either is NaN.
        pub(super) fn min(self, other: Self) -> Self = other.less(self).select(other, self);
        /// A normal power of two near this number, by which it can be divided exactly.
        pub(super) fn scale(self) -> Self = Num([self.0[0].and(Self::of(f64::INFINITY).0[0])]).max(Self::of(Self::LEAST_NORMAL));

        fn lanes(self) -> [V::Real; MOST_ITEMS] = {
            let mut lanes = [V::Real::ZERO; MOST_ITEMS];
            self.0[0].store(lanes.as_mut_ptr());
            lanes
        };
        /// Adding this to an index leaves that index in the low bits.
        fn index_shift() -> Self = Self::of(1.0 / Self::EPSILON);
        pub(super) fn is_whole(self) -> Mask<V> = (self + Self::index_shift() - Self::index_shift()).equal(self);
        /// For whole numbers from 0 to below 2^23.
        pub(in crate::backend::cpu) fn to_indices(self) -> [u32; MOST_ITEMS] =
            (self + Self::index_shift()).lanes().map(|lane| lane.to_word() as u32 & 0x7f_ffff);
    }
}

macro_rules! operators {
    ($(impl[$($generics:tt)*] $Trait:ident for $Type:ty { $($method:tt)+ })+) => {$(
        impl<V: Arithmetic, $($generics)*> $Trait for $Type {
            type Output = Self;
            methods! { $($method)+ }
        }
    )+};
}

operators! {
    impl[const P: usize] Add for Num<V, P> { fn add(self, other: Self) -> Self = by_parts!(|i| self.0[i].add(other.0[i])); }
    impl[const P: usize] Sub for Num<V, P> { fn sub(self, other: Self) -> Self = by_parts!(|i| self.0[i].sub(other.0[i])); }
    impl[const P: usize] Neg for Num<V, P> { fn neg(self) -> Self = by_parts!(|i| self.0[i].xor(Re::<V>::of(-0.0).0[0])); }
    impl[const P: usize] Mul for Num<V, P> {
        fn mul(self, other: Self) -> Self = by_parts!(|i| {
            let (first, x, y) = (self.0[0].mul(other.0[i]), self.0[P - 1], other.0[P - 1 - i]);
            if P == 1 { first } else if i == 0 { x.neg_mul_add(y, first) } else { x.mul_add(y, first) }
        });
    }
    impl[] Div for Re<V> { fn div(self, other: Self) -> Self = Num([self.0[0].div(other.0[0])]); }
    impl[] BitAnd for Mask<V> { fn bitand(self, other: Self) -> Self = Self(V::both(self.0, other.0)); }
    impl[] BitOr for Mask<V> { fn bitor(self, other: Self) -> Self = !(!self & !other); }
    impl[] Not for Mask<V> { fn not(self) -> Self = Self(V::invert(self.0)); }
}

impl<V: Arithmetic> Mask<V> {
    methods! {
        pub(super) fn bits(self) -> u32 = V::bits(self.0);
        pub(super) fn any(self) -> bool = self.bits() != 0;
        pub(super) fn all(self) -> bool = !(!self).any();
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub(super) fn select<const P: usize>(self, then: Num<V, P>, otherwise: Num<V, P>) -> Num<V, P> {
        // SAFETY: by the module's rule the processor has `V`.
        unsafe { by_parts!(|i| V::select(self.0, then.0[i], otherwise.0[i])) }
    }
}
