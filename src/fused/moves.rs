//! Gathers and scatters as calls of their own. Each is a chain of one step, which its map keeps.

use std::any::Any;
use std::sync::{Arc, Mutex, PoisonError};

use super::{Chain, FusedKernel, IndexMap};
use crate::{Executor, Rank, Result, Scalar, View, ViewMut};

/// The most kernels that a map keeps.
const KEPT: usize = 8;

/// The kernels that a map has needed lately.
#[derive(Default)]
pub(super) struct Moves(Mutex<Vec<(Key, Arc<dyn Any + Send + Sync>)>>);

/// All that tells two kernels of one type apart.
#[derive(Clone, Copy, PartialEq)]
struct Key {
    scatters: bool,
    components: Option<usize>,
    compiler: usize,
}

/// Sets each entry of `items` to the entry of `vector` that the map names.
///
/// It is [`Chain::gather`] alone, with the map's skips, signs and subset, and with any components. The first call with a
/// map compiles a kernel, which the map keeps.
///
/// ```
/// # use teamblas::*;
/// let (cpu, mut ends, mut sums) = (Cpu::new(), [0.0; 4], [0.0; 3]);
/// let segments = IndexMap::new(&cpu, &[0, 1, 1, 2], (2, [2]), 3)?;
/// gather(&cpu, &segments, View::new(&[1.0, 2.0, 4.0], [3])?, ViewMut::new(&mut ends, (2, [2]))?)?;
/// assert_eq!(ends, [1.0, 2.0, 2.0, 4.0]);
/// scatter_add(&cpu, &segments, View::new(&ends, (2, [2]))?, ViewMut::new(&mut sums, [3])?)?;
/// assert_eq!(sums, [1.0, 4.0, 4.0]);
/// # Ok::<(), Error>(())
/// ```
///
/// # Errors
/// If a view does not fit the map, or is on another device. Nothing has then been written.
pub fn gather<T: Scalar, E: Executor>(
    exec: &E,
    map: &IndexMap<E::Memory>,
    vector: View<'_, T, impl Rank, E::Memory>,
    items: ViewMut<'_, T, impl Rank, E::Memory>,
) -> Result<()> {
    let components = vector.layout.item_axes().get(1).map(|axis| axis.len);
    let kernel = kernel::<T, E>(exec, map, false, components);
    let status = kernel.and_then(|own| own.run_on(exec, &mut [map.gather(vector), items.into()]));
    status.map(drop).map_err(|error| error.within(format_args!("gather")))
}

/// Adds each entry of `items` to the entry of `vector` that the map names, in the order of [`Chain::scatter_add`].
/// [`gather`] has an example, and the errors.
pub fn scatter_add<T: Scalar, E: Executor>(
    exec: &E,
    map: &IndexMap<E::Memory>,
    items: View<'_, T, impl Rank, E::Memory>,
    vector: ViewMut<'_, T, impl Rank, E::Memory>,
) -> Result<()> {
    let components = vector.layout.item_axes().get(1).map(|axis| axis.len);
    let kernel = kernel::<T, E>(exec, map, true, components);
    let status = kernel.and_then(|own| own.run_on(exec, &mut [items.into(), map.scatter(vector)]));
    status.map(drop).map_err(|error| error.within(format_args!("scatter_add")))
}

fn kernel<T: Scalar, E: Executor>(
    exec: &E,
    map: &IndexMap<E::Memory>,
    scatters: bool,
    components: Option<usize>,
) -> Result<Arc<FusedKernel<T, E>>> {
    let key = Key { scatters, components, compiler: exec.chain_compiler() };
    let kept = || map.1.0.lock().unwrap_or_else(PoisonError::into_inner);
    let known =
        kept().iter().filter(|own| own.0 == key).find_map(|own| own.1.clone().downcast().ok());
    if let Some(kernel) = known {
        return Ok(kernel);
    }
    let extents = map.0.table.layout.item_axes().iter().map(|axis| axis.len);
    let (chain, shape) = (Chain::<T>::new(), Vec::from_iter(extents.chain(components)));
    match scatters {
        true => chain.scatter_add("vector", chain.input("items", shape)),
        false => chain.output("items", chain.gather("vector", shape)),
    }
    let kernel = Arc::new(chain.compile(exec)?);
    let mut kept = kept();
    kept.truncate(KEPT - 1);
    kept.insert(0, (key, kernel.clone()));
    Ok(kernel)
}
