//! The one validator: size, bounds and self-overlap, in arithmetic that cannot wrap.

use super::axes::Axes;
use crate::error::{Result, ensure, error};

/// The number of elements.
///
/// The product of the non-zero extents must fit in an `isize` even if another extent is zero, so
/// that no later product of extents can overflow.
#[inline]
pub(super) fn element_count(axes: &Axes) -> Result<usize> {
    let product = axes
        .iter()
        .try_fold(1_usize, |product, axis| product.checked_mul(axis.len.max(1)))
        .filter(|&product| isize::try_from(product).is_ok())
        .ok_or_else(|| {
            error!(Overflow, "view: the product of extents {:?} overflows", axes.extents())
        })?;
    Ok(if axes.iter().any(|axis| axis.len == 0) { 0 } else { product })
}

/// Checks that every index lands in `0..len` when index 0 lands on `offset`.
pub(super) fn check_bounds(axes: &Axes, offset: usize, len: usize) -> Result<()> {
    if element_count(axes)? == 0 {
        ensure!(offset <= len, OutOfBounds, "view: offset {offset} is past {len} elements");
        return Ok(());
    }
    // The extents less one sum to under 2^63, and no stride exceeds 2^63: i128 holds the total.
    let (mut first, mut last) = (offset as i128, offset as i128);
    for axis in axes.iter() {
        let reach = (axis.len as i128 - 1) * axis.stride as i128;
        first += reach.min(0);
        last += reach.max(0);
    }
    ensure!(
        isize::try_from(first).is_ok() && isize::try_from(last).is_ok(),
        Overflow,
        "view: {} from offset {offset} overflow",
        describe(axes)
    );
    ensure!(
        first >= 0 && last < len as i128,
        OutOfBounds,
        "view: {} from offset {offset} reach elements {first} to {last}, but the data has {len}",
        describe(axes)
    );
    Ok(())
}

/// Checks that the lowest and highest elements, of `bytes` each, are close enough to share an allocation.
pub(super) fn check_span(axes: &Axes, bytes: usize) -> Result<()> {
    if element_count(axes)? == 0 {
        return Ok(());
    }
    let reaches = axes.iter().map(|axis| (axis.len as i128 - 1) * (axis.stride as i128).abs());
    let most = isize::MAX as usize / bytes.max(1);
    ensure!(reaches.sum::<i128>() < most as i128, Overflow, "view: {} overflow", describe(axes));
    Ok(())
}

/// Checks that the axes nest: in order of size, each stride steps past all that the smaller ones
/// reach. No two indices can then collide. The axes must have passed one of the checks above.
pub(super) fn check_nesting(axes: &Axes) -> Result<()> {
    if element_count(axes)? == 0 {
        return Ok(());
    }
    let mut sorted = *axes;
    sorted.sort_unstable_by_key(|axis| axis.stride.unsigned_abs());
    let mut reach = 0;
    for axis in sorted.iter().filter(|axis| axis.len > 1) {
        let stride = axis.stride.unsigned_abs();
        ensure!(
            stride > reach,
            Overlap,
            "writable view: {} may overlap: expected a stride above {reach}, found {stride}",
            describe(axes)
        );
        reach += stride * (axis.len - 1);
    }
    Ok(())
}

fn describe(axes: &Axes) -> String {
    format!("extents {:?} with strides {:?}", axes.extents(), axes.strides())
}
