//! Factors that may differ from item to item.

use crate::scalar::Number;
use crate::view::{Dynamic, Memory, Rank, View};

/// A `Coefficient` is a factor such as alpha: either a number for all items, or a batch view with one number for each. Other
/// crates cannot implement it.
///
/// Such a view has the batch axes of the output, so its shape is usually `(count, [])`.
///
/// ```
/// use teamblas::{Cpu, View, ViewMut, scale};
///
/// let (cpu, mut x) = (Cpu::new(), [1.0; 4]);
/// scale(&cpu, 2.0, ViewMut::new(&mut x, (2, [2]))?)?;
/// scale(&cpu, View::new(&[1.0, 3.0], (2, []))?, ViewMut::new(&mut x, (2, [2]))?)?;
/// assert_eq!(x, [2.0, 2.0, 6.0, 6.0]);
/// # Ok::<(), teamblas::Error>(())
/// ```
pub trait Coefficient<T: Number, M: Memory>: Sealed<T> {
    #[doc(hidden)]
    fn factor(&self) -> Factor<'_, T, M>;
}

/// A seal of its own, since every number passes it.
pub trait Sealed<T> {}

#[allow(missing_debug_implementations)]
pub enum Factor<'a, T, M: Memory> {
    Number(&'a T),
    PerItem(View<'a, T, Dynamic, M>),
}

impl<T: Number> Sealed<T> for T {}
impl<T: Number, M: Memory> Coefficient<T, M> for T {
    #[inline(always)]
    fn factor(&self) -> Factor<'_, T, M> {
        Factor::Number(self)
    }
}

impl<T: Number, R: Rank, M: Memory> Sealed<T> for View<'_, T, R, M> {}
impl<T: Number, R: Rank, M: Memory> Coefficient<T, M> for View<'_, T, R, M> {
    #[inline]
    fn factor(&self) -> Factor<'_, T, M> {
        Factor::PerItem(self.into_dynamic())
    }
}
