//! Sums by keys that are data.

use super::vector;
use crate::argument::AnyView;
use crate::backend::Site;
use crate::error::{Result, ensure};
use crate::{Element, Executor, MapIndex, Ordered, Rank, Scalar, Status, View, ViewMut};

/// Adds each of `values` to the entry of `sums` that its key names. The views may have any shapes that can be reshaped to
/// one axis. For a histogram, [stretch](View::stretch) a single 1 to be the values.
///
/// The keys may be in any order, and may change from call to call. It is fastest with a few thousand sums or fewer, and
/// for more with keys that stay the same, [`scatter_add`](crate::scatter_add) is better.
///
/// On the CPU the bits are the same for any number of threads. **CUDA adds atomically**, so its last bits change from run
/// to run; [`Chain::reduce_by_key`](crate::Chain::reduce_by_key) is slower, and has the same bits everywhere.
///
/// A key that names no sum is reported in the status, with [`Cause::OutOfRange`](crate::Cause::OutOfRange), and its value
/// is left out.
///
/// # Errors
/// It fails with [`Shape`](crate::ErrorKind::Shape) unless there is one value for each key, and refuses the views that
/// [`scan`](crate::scan()) does. Nothing has then been written.
///
/// # Example
/// ```
/// use teamblas::{Cpu, View, ViewMut, add_by_key};
///
/// let (materials, masses) = (View::new(&[2_u32, 0, 2], (3, []))?, View::new(&[1.0, 2.0, 4.0], (3, []))?);
/// let mut sums = [0.0; 3];
/// add_by_key(&Cpu::new(), materials, masses, ViewMut::new(&mut sums, [3])?)?.check()?;
/// assert_eq!(sums, [2.0, 0.0, 5.0]);
/// # Ok::<(), teamblas::Error>(())
/// ```
pub fn add_by_key<T: Scalar + Ordered, K: Element + MapIndex, E: Executor>(
    exec: &E,
    keys: View<'_, K, impl Rank, E::Memory>,
    values: View<'_, T, impl Rank, E::Memory>,
    sums: ViewMut<'_, T, impl Rank, E::Memory>,
) -> Result<Status> {
    const NAME: &str = "add_by_key";
    let (len, found) = (keys.len(), values.len());
    ensure!(len == found, Shape, "{NAME}: expected {len} values, one for each key, found {found}");
    let views = [
        vector(exec, [NAME, "keys"], AnyView::reading(keys))?,
        vector(exec, [NAME, "values"], AnyView::reading(values))?,
        vector(exec, [NAME, "sums"], AnyView::writing(sums))?,
    ];
    // SAFETY: they are live vectors of these types, the first two have one length, and the last is borrowed exclusively.
    unsafe {
        match exec.site(views) {
            Site::Host(cpu, views) => cpu.add_by_key::<T, K>(views),
            #[cfg(feature = "cuda")]
            Site::Device(gpu, views) => gpu.add_by_key::<T, K>(views),
        }
    }
}
