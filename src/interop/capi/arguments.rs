//! From C's integers and pointers to options and views.

use std::ffi::c_int;

use crate::error::{Result, ensure, error};
use crate::{Diagonal, Element, Executor, Side, Static, Transpose, Triangle, View, ViewMut};

/// These have the values of CBLAS's enumerations.
pub const TEAMBLAS_ROW_MAJOR: c_int = 101;
pub const TEAMBLAS_COL_MAJOR: c_int = 102;
pub const TEAMBLAS_NO_TRANS: c_int = 111;
pub const TEAMBLAS_TRANS: c_int = 112;
pub const TEAMBLAS_CONJ_TRANS: c_int = 113;
pub const TEAMBLAS_UPPER: c_int = 121;
pub const TEAMBLAS_LOWER: c_int = 122;
pub const TEAMBLAS_NON_UNIT: c_int = 131;
pub const TEAMBLAS_UNIT: c_int = 132;
pub const TEAMBLAS_LEFT: c_int = 141;
pub const TEAMBLAS_RIGHT: c_int = 142;

/// The values that one option may take.
pub(super) struct Choices<T: 'static>(&'static [(c_int, T)]);

pub(super) const IS_ROW_MAJOR: Choices<bool> =
    Choices(&[(TEAMBLAS_ROW_MAJOR, true), (TEAMBLAS_COL_MAJOR, false)]);
pub(super) const TRANSPOSE: Choices<Transpose> = Choices(&[
    (TEAMBLAS_NO_TRANS, Transpose::No),
    (TEAMBLAS_TRANS, Transpose::Yes),
    (TEAMBLAS_CONJ_TRANS, Transpose::Conjugate),
]);
pub(super) const TRIANGLE: Choices<Triangle> =
    Choices(&[(TEAMBLAS_UPPER, Triangle::Upper), (TEAMBLAS_LOWER, Triangle::Lower)]);
pub(super) const DIAGONAL: Choices<Diagonal> =
    Choices(&[(TEAMBLAS_NON_UNIT, Diagonal::Stored), (TEAMBLAS_UNIT, Diagonal::Unit)]);
pub(super) const SIDE: Choices<Side> =
    Choices(&[(TEAMBLAS_LEFT, Side::Left), (TEAMBLAS_RIGHT, Side::Right)]);

impl<T: Copy> Choices<T> {
    pub(super) fn get(&self, name: &str, found: c_int) -> Result<T> {
        let choice = self.0.iter().find(|(code, _)| *code == found).map(|(_, choice)| *choice);
        let codes = || Vec::from_iter(self.0.iter().map(|(code, _)| code));
        choice
            .ok_or_else(|| error!(Argument, "{name}: expected one of {:?}, found {found}", codes()))
    }

    /// Also takes LAPACK's `letters`, which are in the order of the choices.
    pub(super) fn get_or_letter(&self, name: &str, found: c_int, letters: &[u8]) -> Result<T> {
        let place = letters.iter().position(|letter| {
            u8::try_from(found).is_ok_and(|found| found.eq_ignore_ascii_case(letter))
        });
        self.get(name, place.map_or(found, |place| self.0[place].0))
    }
}

pub(super) fn at_least(least: usize, name: impl std::fmt::Display, found: i64) -> Result<usize> {
    let value = isize::try_from(found).ok().and_then(|value| usize::try_from(value).ok());
    value
        .filter(|&value| value >= least)
        .ok_or_else(|| error!(Argument, "{name}: expected at least {least}, found {found}"))
}

/// # Safety
/// `number` must be null or point to a `T` in host memory.
pub(super) unsafe fn scalar<T>(name: &str, number: *const T) -> Result<T> {
    ensure!(!number.is_null(), Argument, "{name} is null");
    // SAFETY: passed on from the caller.
    Ok(unsafe { number.read_unaligned() })
}

/// An address, its leading dimension or increment, and the stride from item to item.
pub(super) type Given<Pointer> = (Pointer, i64, i64);

/// What the operands of one call have in common.
pub(super) struct Batch<'a, E> {
    pub(super) exec: &'a E,
    pub(super) count: usize,
    is_row_major: bool,
}

/// An operand whose integers have been checked.
pub(super) struct CallerOperand<'a, T, E> {
    exec: &'a E,
    name: &'static str,
    first: *mut T,
    shape: (usize, [usize; 2]),
    strides: [isize; 3],
}

impl<'a, E: Executor> Batch<'a, E> {
    pub(super) fn new(exec: &'a E, layout: c_int, batch: i64) -> Result<Self> {
        Ok(Self {
            exec,
            is_row_major: IS_ROW_MAJOR.get("layout", layout)?,
            count: at_least(0, "batch", batch)?,
        })
    }

    /// `extents` are those that it is stored with.
    pub(super) fn matrix<T>(
        &self,
        name: &'static str,
        (first, leading, step): Given<*const T>,
        extents: [usize; 2],
    ) -> Result<CallerOperand<'a, T, E>> {
        let leading = at_least(
            extents[usize::from(self.is_row_major)].max(1),
            format_args!("ld{name}"),
            leading,
        )? as isize;
        self.operand(
            name,
            first,
            step,
            extents,
            if self.is_row_major { [leading, 1] } else { [1, leading] },
        )
    }

    /// With a negative increment, the first entry is the one at the highest address.
    pub(super) fn vector<T>(
        &self,
        name: &'static str,
        (lowest, increment, step): Given<*const T>,
        len: usize,
    ) -> Result<CallerOperand<'a, T, E>> {
        let stride = isize::try_from(increment).ok().filter(|&stride| stride != 0);
        let stride = stride.ok_or_else(|| {
            error!(Argument, "inc{name}: expected an increment other than {increment}")
        })?;
        // If this wraps, the view refuses the stride.
        let back = if lowest.is_null() {
            0
        } else {
            stride.min(0).wrapping_mul(len.saturating_sub(1) as isize)
        };
        self.operand(name, lowest.wrapping_offset(back.wrapping_neg()), step, [len, 1], [stride, 0])
    }

    fn operand<T>(
        &self,
        name: &'static str,
        first: *const T,
        step: i64,
        extents: [usize; 2],
        [down, across]: [isize; 2],
    ) -> Result<CallerOperand<'a, T, E>> {
        let step = at_least(0, format_args!("stride_{name}"), step)? as isize;
        Ok(CallerOperand {
            exec: self.exec,
            name,
            first: first.cast_mut(),
            shape: (self.count, extents),
            strides: [step, down, across],
        })
    }
}

impl<'a, T: Element, E: Executor> CallerOperand<'a, T, E> {
    /// For an input that a zero alpha leaves unread, and that may then be null.
    pub(super) fn unread_if(self, is_unread: bool) -> Self {
        let stand_in = std::ptr::without_provenance_mut(size_of::<T>());
        if is_unread { Self { first: stand_in, ..self } } else { self }
    }

    /// # Safety
    /// The C caller must keep to the header's contract.
    pub(super) unsafe fn read(self, form: Transpose) -> Result<View<'a, T, Static<2>, E::Memory>> {
        // SAFETY: passed on from the caller.
        let view = unsafe { View::from_raw(self.exec, self.first, self.shape, self.strides) };
        let view = view.map_err(|error| error.within(format_args!("{}", self.name)))?;
        Ok(match form {
            Transpose::No => view,
            Transpose::Yes => view.t(),
            Transpose::Conjugate => view.adjoint(),
        })
    }

    /// # Safety
    /// As for `read`.
    pub(super) unsafe fn write(self) -> Result<ViewMut<'a, T, Static<2>, E::Memory>> {
        // SAFETY: passed on from the caller.
        unsafe { ViewMut::from_raw(self.exec, self.first, self.shape, self.strides) }
            .map_err(|error| error.within(format_args!("{}", self.name)))
    }
}

/// An output, in the form that [`Batch`] takes.
pub(super) fn output<T>((first, leading, step): Given<*mut T>) -> Given<*const T> {
    (first.cast_const(), leading, step)
}
