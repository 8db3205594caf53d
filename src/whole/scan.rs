//! Running sums, minima and maxima.

use super::vector;
use crate::argument::AnyView;
use crate::backend::{Site, Strand};
use crate::error::{Result, ensure};
use crate::view::host_vec;
use crate::{Cpu, Element, Executor, Max, Min, Rank, Reducer, Scan, Sum, View, ViewMut};

/// A `ScanReducer` is a reducer that [`scan`] takes: [`Sum`], [`Min`] or [`Max`]. That function has an example. Other crates
/// cannot implement it.
pub trait ScanReducer<T>: crate::sealed::Sealed + Reducer<T> {
    /// Its name in CUDA C++.
    #[doc(hidden)]
    const NAME: &str;
}

macro_rules! scan_reducers {
    ($($name:ident),+) => {$(
        impl<T> ScanReducer<T> for $name where Self: Reducer<T> {
            const NAME: &str = stringify!($name);
        }
    )+};
}
scan_reducers!(Sum, Min, Max);

/// Computes running sums, minima or maxima: each entry of `output` combines the entries of `input` up to its place.
///
/// The views may have any shapes that can be reshaped to one axis, and the scan runs through all their items in row-major
/// order. The bits are the same on every run and for any number of threads, but the CPU and CUDA add in different orders.
///
/// # Errors
/// It fails with [`Shape`](crate::ErrorKind::Shape) if the lengths differ. A view is refused with
/// [`Strides`](crate::ErrorKind::Strides) if it cannot be reshaped, with [`Argument`](crate::ErrorKind::Argument) if it is
/// conjugated, and with [`WrongDevice`](crate::ErrorKind::WrongDevice) if it is on another device. Nothing has then been
/// written.
///
/// # Example
/// ```
/// use teamblas::{Cpu, Scan, Sum, View, ViewMut, scan};
///
/// let (lengths, mut starts) = (View::new(&[2_u32, 0, 3], [3])?, [0; 3]);
/// scan(&Cpu::new(), Sum, Scan::Exclusive, lengths, ViewMut::new(&mut starts, [3])?)?;
/// assert_eq!(starts, [0, 2, 2]);
/// # Ok::<(), teamblas::Error>(())
/// ```
pub fn scan<T: Element, R: ScanReducer<T>, E: Executor>(
    exec: &E,
    reducer: R,
    kind: Scan,
    input: View<'_, T, impl Rank, E::Memory>,
    output: ViewMut<'_, T, impl Rank, E::Memory>,
) -> Result<()> {
    let (len, found) = (input.len(), output.len());
    ensure!(len == found, Shape, "scan: expected an output of {len} elements, found {found}");
    let input = vector(exec, ["scan", "input"], AnyView::reading(input))?;
    let output = vector(exec, ["scan", "output"], AnyView::writing(output))?;
    match exec.site([input, output]) {
        // SAFETY: both are live vectors of `T`, and the output is borrowed exclusively.
        Site::Host(cpu, views) => unsafe {
            on_host(&cpu, reducer, kind, views.map(Strand::<T>::of))
        },
        #[cfg(feature = "cuda")]
        Site::Device(gpu, [input, output]) => {
            // SAFETY: these are the parts of such views.
            let (input, output) = unsafe {
                (
                    View::<T, _, _>::from_parts(input.first.cast(), input.layout, input.owner),
                    ViewMut::from_parts(output.first.cast(), output.layout, output.owner),
                )
            };
            gpu.scan_vector(R::NAME, kind, input.into_static()?, output.into_static()?)
        }
    }
}

/// # Safety
/// The vectors must be live and of one length, and nothing else may be using the output.
unsafe fn on_host<T: Element>(
    cpu: &Cpu,
    reducer: impl Reducer<T>,
    kind: Scan,
    [input, output]: [Strand<T>; 2],
) -> Result<()> {
    let all = 0..input.len;
    // SAFETY: each index is within both live vectors, and nothing else is using the output.
    unsafe {
        let value = move |i| input.get(i);
        if let Some(output) = output.as_mut_slice() {
            return crate::parallel_scan(cpu, all, reducer, kind, output, value).map(drop);
        }
        let mut results = host_vec(input.len)?;
        results.resize(input.len, T::zero());
        crate::parallel_scan(cpu, all, reducer, kind, &mut results, value)?;
        results.into_iter().enumerate().for_each(|(i, result)| output.set(i, result));
    }
    Ok(())
}
