//! How values are combined, and the one order in which the CPU combines them.

use std::ops::{Add, Range};

use num_traits::Zero;

use crate::sealed::Sealed;

/// A `Reducer` says how values of type `T` are combined into one, as in [`parallel_reduce`](crate::parallel_reduce()). A
/// tuple of up to six reducers reduces tuples.
///
/// `combine` must be associative, up to rounding. On the CPU it need not commute: `left` always
/// comes from lower indices than `right`.
///
/// ```
/// use teamblas::{Cpu, Reducer, parallel_reduce};
///
/// struct Product;
/// impl Reducer<u64> for Product {
///     fn identity(&self) -> u64 { 1 }
///     fn combine(&self, left: u64, right: u64) -> u64 { left * right }
/// }
/// assert_eq!(parallel_reduce(&Cpu::new(), 1..6, Product, |i| i as u64), 120);
/// ```
pub trait Reducer<T>: Sync {
    /// Returns the result for no values. Combining it with any other value must change nothing.
    fn identity(&self) -> T;
    /// Combines two results into one.
    fn combine(&self, left: T, right: T) -> T;
}

/// `Sum` is the [`Reducer`] that adds its values. With none it gives 0. [`parallel_reduce`](crate::parallel_reduce()) has an
/// example.
#[derive(Clone, Copy, Debug)]
pub struct Sum;

/// `Min` is the [`Reducer`] that finds the least value. Any NaN makes the result NaN, and with no values it is the greatest
/// number of the type, or infinity. [`Ordered`] has an example.
#[derive(Clone, Copy, Debug)]
pub struct Min;

/// `Max` is the [`Reducer`] that finds the greatest value. Any NaN makes the result NaN, and with no values it is the least
/// number of the type, or minus infinity. [`parallel_reduce`](crate::parallel_reduce()) has an example.
#[derive(Clone, Copy, Debug)]
pub struct Max;

/// `MinLoc` is the [`Reducer`] that finds the least of pairs `(value, location)`, or the first NaN.
///
/// A tie goes to the lower location. With no values the location is `usize::MAX`.
/// [`parallel_reduce`](crate::parallel_reduce()) has an example.
#[derive(Clone, Copy, Debug)]
pub struct MinLoc;

/// `MaxLoc` is the [`Reducer`] that finds the greatest of pairs `(value, location)`, by the rules of [`MinLoc`]. [`Ordered`]
/// has an example.
#[derive(Clone, Copy, Debug)]
pub struct MaxLoc;

impl Sealed for Sum {}
impl Sealed for Min {}
impl Sealed for Max {}
impl Sealed for MinLoc {}
impl Sealed for MaxLoc {}

/// A `Scan` says whether entry `i` of a running result, such as a running sum, takes in value `i`. [`scan`](crate::scan())
/// has an example.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scan {
    /// Entry `i` combines the values up to and including `i`.
    Inclusive,
    /// Entry `i` combines only the values before `i`, so the first entry is the reducer's identity.
    Exclusive,
}

/// An `Ordered` number is a real float or an integer, which [`Min`] and [`Max`] can compare. Other crates cannot implement
/// it.
///
/// ```
/// use teamblas::{Cpu, MaxLoc, Min, parallel_reduce};
///
/// let sizes = [3_u32, 8, 2];
/// let found = parallel_reduce(&Cpu::new(), 0..3, (Min, MaxLoc), |i| (sizes[i], (sizes[i], i)));
/// assert_eq!(found, (2, (8, 1)));
/// ```
pub trait Ordered: Sealed + Copy + PartialOrd {
    #[doc(hidden)]
    const BOUNDS: [Self; 2];
}

macro_rules! ordered {
    ($least:ident, $greatest:ident: $($type:ty),+) => {$(
        impl Ordered for $type {
            const BOUNDS: [Self; 2] = [Self::$least, Self::$greatest];
        }
    )+};
}
ordered!(NEG_INFINITY, INFINITY: f32, f64);
ordered!(MIN, MAX: i32, i64, isize, u8, u32, u64, usize);
impl Sealed for isize {}
impl Sealed for usize {}

#[inline(always)]
fn is_nan<T: Ordered>(value: T) -> bool {
    value.partial_cmp(&value).is_none()
}

impl<T: Zero + Add<Output = T>> Reducer<T> for Sum {
    #[inline]
    fn identity(&self) -> T {
        T::zero()
    }
    #[inline]
    fn combine(&self, left: T, right: T) -> T {
        left + right
    }
}

impl<T: Ordered> Reducer<T> for Min {
    #[inline]
    fn identity(&self) -> T {
        T::BOUNDS[1]
    }
    #[inline]
    fn combine(&self, left: T, right: T) -> T {
        if right < left || is_nan(right) { right } else { left }
    }
}

impl<T: Ordered> Reducer<T> for Max {
    #[inline]
    fn identity(&self) -> T {
        T::BOUNDS[0]
    }
    #[inline]
    fn combine(&self, left: T, right: T) -> T {
        if right > left || is_nan(right) { right } else { left }
    }
}

impl<T: Ordered> Reducer<(T, usize)> for MinLoc {
    #[inline]
    fn identity(&self) -> (T, usize) {
        (T::BOUNDS[1], usize::MAX)
    }
    #[inline]
    fn combine(&self, left: (T, usize), right: (T, usize)) -> (T, usize) {
        located(left, right, right.0 < left.0)
    }
}

impl<T: Ordered> Reducer<(T, usize)> for MaxLoc {
    #[inline]
    fn identity(&self) -> (T, usize) {
        (T::BOUNDS[0], usize::MAX)
    }
    #[inline]
    fn combine(&self, left: (T, usize), right: (T, usize)) -> (T, usize) {
        located(left, right, right.0 > left.0)
    }
}

/// The pair that wins, given whether the right one has the better value.
#[inline(always)]
fn located<T: Ordered>(left: (T, usize), right: (T, usize), is_better: bool) -> (T, usize) {
    let right_wins = match (is_nan(left.0), is_nan(right.0)) {
        (false, false) if left.0 != right.0 => is_better,
        (false, false) | (true, true) => right.1 < left.1,
        (_, only_right) => only_right,
    };
    if right_wins { right } else { left }
}

macro_rules! tuples {
    ($(($($R:ident $T:ident $i:tt),+))+) => {$(
        impl<$($T, $R: Reducer<$T>),+> Reducer<($($T,)+)> for ($($R,)+) {
            #[inline]
            fn identity(&self) -> ($($T,)+) {
                ($(self.$i.identity(),)+)
            }
            #[inline]
            fn combine(&self, left: ($($T,)+), right: ($($T,)+)) -> ($($T,)+) {
                ($(self.$i.combine(left.$i, right.$i),)+)
            }
        }
    )+};
}
tuples! {
    (P T 0, Q U 1)
    (P T 0, Q U 1, R V 2)
    (P T 0, Q U 1, R V 2, S W 3)
    (P T 0, Q U 1, R V 2, S W 3, N X 4)
    (P T 0, Q U 1, R V 2, S W 3, N X 4, O Y 5)
}

/// Combines the values of `range` pairwise: the left part is always the largest power of two that
/// leaves something. Blocks of any power of two can therefore be reduced apart, and their results
/// reduced in turn, with the same bits.
pub(crate) fn tree<T>(
    range: Range<usize>,
    reducer: &impl Reducer<T>,
    value: &mut impl FnMut(usize) -> T,
) -> T {
    let Range { start, end } = range;
    macro_rules! unrolled {
        ($at:expr;) => { value($at) };
        ($at:expr; $half:literal $($rest:literal)*) => {{
            let left = unrolled!($at; $($rest)*);
            reducer.combine(left, unrolled!($at + $half; $($rest)*))
        }};
    }
    match range.len() {
        0 => reducer.identity(),
        1 => value(start),
        2 => unrolled!(start; 1),
        4 => unrolled!(start; 2 1),
        32 => unrolled!(start; 16 8 4 2 1),
        len => {
            let middle = start + (1 << (len - 1).ilog2());
            let left = tree(start..middle, reducer, value);
            reducer.combine(left, tree(middle..end, reducer, value))
        }
    }
}
