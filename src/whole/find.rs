//! Listing the entries that lie in a range.

use std::ops::RangeBounds;

use super::vector;
use crate::argument::AnyView;
use crate::backend::{Interval, Site};
use crate::error::{Result, ensure};
use crate::{Element, Executor, MapIndex, Ordered, Rank, View, ViewMut};

/// Lists the places of those `values` that lie in `range`, in increasing order, and returns how many there are. This is
/// also known as compaction. A NaN lies in no range.
///
/// The list goes at the start of `places`, whose other entries are left as they are. Both views may have any shape that
/// can be reshaped to one axis, and a place counts the entries in row-major order. On CUDA it waits for the count.
///
/// To list the items that meet any other condition, have a chain write a flag for each, and find those in `1.0..`.
///
/// # Errors
/// It fails with [`Shape`](crate::ErrorKind::Shape) if `places` is too short for the list, and with
/// [`Overflow`](crate::ErrorKind::Overflow) if its type cannot hold the last place of `values`. It also refuses the views
/// that [`scan`](crate::scan()) does. Nothing has then been written.
///
/// # Example
/// ```
/// use teamblas::{Cpu, View, ViewMut, find_in_range};
///
/// let (volumes, mut inverted) = (View::new(&[0.5, -0.1, 0.0, -2.0], (4, []))?, [0_u32; 4]);
/// let count = find_in_range(&Cpu::new(), volumes, ..0.0, ViewMut::new(&mut inverted, [4])?)?;
/// assert_eq!(inverted[..count], [1, 3]);
/// # Ok::<(), teamblas::Error>(())
/// ```
pub fn find_in_range<T: Element + Ordered, I: Element + MapIndex, E: Executor>(
    exec: &E,
    values: View<'_, T, impl Rank, E::Memory>,
    range: impl RangeBounds<T>,
    places: ViewMut<'_, I, impl Rank, E::Memory>,
) -> Result<usize> {
    const NAME: &str = "find_in_range";
    let (len, room, interval) = (values.len(), places.len(), Interval::of(range));
    ensure!(
        I::try_from(len.saturating_sub(1)).is_ok(),
        Overflow,
        "{NAME}: expected places of a type that can count {len} values, found {}",
        I::ELEMENT.name
    );
    let values = vector(exec, [NAME, "values"], AnyView::reading(values))?;
    let places = vector(exec, [NAME, "places"], AnyView::writing(places))?;
    // SAFETY: both are live vectors of these types, the second is borrowed exclusively, and its type has every place.
    let count = unsafe {
        match exec.site([values, places]) {
            Site::Host(cpu, views) => cpu.find::<T, I>(views, interval),
            #[cfg(feature = "cuda")]
            Site::Device(gpu, views) => gpu.find::<T, I>(views, interval),
        }
    }?;
    ensure!(count <= room, Shape, "{NAME}: expected room for {count} places, found {room}");
    Ok(count)
}
