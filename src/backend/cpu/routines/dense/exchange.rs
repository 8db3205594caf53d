//! Exchanges of rows and columns that differ from item to item.

use super::matrix::Matrix;
use super::number::{Mask, Num, Re};
use crate::backend::cpu::simd::Arithmetic;

/// Runs the body for each index of the range that any of the items has chosen, with the items that chose it.
macro_rules! each_choice {
    ($items:expr, $choices:expr, $range:expr, |$index:ident, $own:ident| $body:expr) => {
        let (items, choices) = ($items, $choices);
        for $index in $range {
            let $own = items & choices.equal(Re::index($index));
            if $own.any() {
                $body;
            }
        }
    };
}
pub(super) use each_choice;

impl<V: Arithmetic> Re<V> {
    /// A row or a column, as pivots are held.
    #[inline(always)]
    pub(super) fn index(index: usize) -> Self {
        Self::of(index as i32 as f64)
    }

    /// Whether it is one of these indices.
    #[inline(always)]
    pub(super) fn is_among(self, range: std::ops::Range<usize>) -> Mask<V> {
        self.is_whole() & !self.less(Self::index(range.start)) & self.less(Self::index(range.end))
    }
}

impl<V: Arithmetic> Mask<V> {
    /// The same for all items.
    #[inline(always)]
    pub(super) fn of(truth: bool) -> Self {
        Re::<V>::of(f64::from(!truth)).is_zero()
    }

    /// The two numbers, which change places in these items.
    #[inline(always)]
    pub(super) fn exchange<const P: usize>(self, x: Num<V, P>, y: Num<V, P>) -> [Num<V, P>; 2] {
        [self.select(y, x), self.select(x, y)]
    }
}

#[inline(always)]
pub(super) fn exchange_columns<V: Arithmetic, const P: usize>(
    items: Mask<V>,
    a: Matrix<V, P>,
    p: usize,
    q: usize,
) {
    for i in 0..a.rows() {
        let [x, y] = items.exchange(a.get(i, p), a.get(i, q));
        a.set(i, p, x);
        a.set(i, q, y);
    }
}
