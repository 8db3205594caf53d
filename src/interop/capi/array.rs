//! An array of the caller's that says what its axes are.

use std::ffi::{c_int, c_void};

use super::options::at_least;
use crate::C64;
use crate::error::{Result, ensure, error};
use crate::scalar::ElementKind;
use crate::view::{Axis, Dynamic, Layout};

/// The types of elements. C32 is a complex number of two floats.
pub const TEAMBLAS_F32: c_int = 1;
pub const TEAMBLAS_F64: c_int = 2;
pub const TEAMBLAS_C32: c_int = 3;
pub const TEAMBLAS_C64: c_int = 4;
pub const TEAMBLAS_I32: c_int = 5;
pub const TEAMBLAS_I64: c_int = 6;
pub const TEAMBLAS_U8: c_int = 7;
pub const TEAMBLAS_U32: c_int = 8;
pub const TEAMBLAS_U64: c_int = 9;

/// The axes of an array are (item, row, column).
pub const TEAMBLAS_BATCH_FIRST: c_int = 0;
/// They are (row, column, item).
pub const TEAMBLAS_BATCH_LAST: c_int = 1;
/// They are (column, row, item).
pub const TEAMBLAS_REVERSED: c_int = 2;

pub const TEAMBLAS_MAX_RANK: usize = 8;

/// An array with any strides, which count elements and may be negative. `data` is the address of index 0 on every axis.
///
/// Its parameter says how many axes an item has. Up to two more count the items, and an input with no more is shared
/// by all items.
#[repr(C)]
pub struct Array {
    pub data: *mut c_void,
    /// TEAMBLAS_F64 or another type. With 0 it stands for no array, as a null pointer to it does.
    pub element: c_int,
    /// TEAMBLAS_BATCH_FIRST, TEAMBLAS_BATCH_LAST or TEAMBLAS_REVERSED.
    pub order: c_int,
    pub rank: c_int,
    pub extents: [i64; TEAMBLAS_MAX_RANK],
    pub strides: [i64; TEAMBLAS_MAX_RANK],
}

/// The constant for each of those types.
const ELEMENTS: [c_int; ElementKind::ALL.len()] = [
    TEAMBLAS_F32,
    TEAMBLAS_F64,
    TEAMBLAS_C32,
    TEAMBLAS_C64,
    TEAMBLAS_I32,
    TEAMBLAS_I64,
    TEAMBLAS_U8,
    TEAMBLAS_U32,
    TEAMBLAS_U64,
];

impl Array {
    /// `None` if it stands for no array.
    ///
    /// # Safety
    /// `array` must be null or live for 'a.
    pub(super) unsafe fn at<'a>(array: *const Self) -> Option<&'a Self> {
        // SAFETY: the pointer is null, which gives `None`, or else live for 'a.
        unsafe { array.as_ref() }.filter(|array| array.element != 0)
    }

    pub(super) fn element(&self) -> Result<ElementKind> {
        let place = ELEMENTS.iter().position(|&code| code == self.element);
        place
            .map(|place| ElementKind::ALL[place])
            .ok_or_else(|| error!(Argument, "{} is no type of element", self.element))
    }

    pub(super) fn rank(&self) -> Result<usize> {
        let rank = usize::try_from(self.rank).ok().filter(|&rank| rank <= TEAMBLAS_MAX_RANK);
        rank.ok_or_else(|| {
            error!(Rank, "expected a rank of 0 to {TEAMBLAS_MAX_RANK}, found {}", self.rank)
        })
    }

    /// Its axes, of which so many count the items, and come first.
    pub(super) fn axes(&self, batch_rank: usize) -> Result<Vec<Axis>> {
        let axis = |k: usize| {
            Ok(Axis {
                len: at_least(0, "extent", self.extents[k])?,
                stride: self.strides[k] as isize,
            })
        };
        let mut axes = (0..self.rank()?).map(axis).collect::<Result<Vec<_>>>()?;
        match self.order {
            TEAMBLAS_BATCH_FIRST => {}
            TEAMBLAS_REVERSED => axes.reverse(),
            TEAMBLAS_BATCH_LAST => {
                axes.reverse();
                if let Some(item) = axes.get_mut(batch_rank..) {
                    item.reverse()
                }
            }
            order => return Err(error!(Argument, "{order} is no order of axes")),
        }
        Ok(axes)
    }
}

/// The layout with these axes, of which so many count the items.
pub(super) fn layout_of(axes: &[Axis], batch_rank: usize) -> Result<Layout<Dynamic>> {
    let (mut extents, mut strides) = ([0; TEAMBLAS_MAX_RANK], [0; TEAMBLAS_MAX_RANK]);
    axes.iter()
        .enumerate()
        .for_each(|(k, axis)| (extents[k], strides[k]) = (axis.len, axis.stride));
    ensure!(batch_rank <= 2, Rank, "expected at most 2 axes that count items, found {batch_rank}");
    let (strides, (batch, item)) =
        (&strides[..axes.len()], extents[..axes.len()].split_at(batch_rank));
    // No element is larger than this.
    match *batch {
        [] => Layout::foreign::<C64>(item, strides),
        [count] => Layout::foreign::<C64>((count, item), strides),
        [outer, inner, ..] => Layout::foreign::<C64>((outer, inner, item), strides),
    }
}

/// Refuses an address that no element of this type can have, on the host or on a device.
pub(super) fn check_address(first: *mut u8, element: ElementKind, is_on_host: bool) -> Result<()> {
    let alignment = alignment(element, is_on_host);
    ensure!(
        !first.is_null() && first.addr().is_multiple_of(alignment),
        Argument,
        "view: expected an address that is not null and is a multiple of {alignment}, found {first:p}"
    );
    Ok(())
}

pub(super) fn alignment(element: ElementKind, is_on_host: bool) -> usize {
    element.bytes >> usize::from(is_on_host && element.is_complex)
}
