//! Gathers and scatters as calls of their own. Each is a chain of one step, which its map keeps.

use std::any::{Any, TypeId};
use std::sync::Arc;

use super::{Chain, FusedKernel, IndexMap};
use crate::recent::Recent;
use crate::view::Layout;
use crate::{Argument, Executor, Rank, Result, Scalar, View, ViewMut};

/// The kernels that a map has needed lately.
#[derive(Default)]
pub(super) struct Moves(Recent<Key, Arc<dyn Any + Send + Sync>, 8>);

/// All that tells two kernels apart.
#[derive(PartialEq)]
struct Key {
    kernel_type: TypeId,
    scatters: bool,
    components: Option<usize>,
    compiler: usize,
}

/// Sets each entry of `items` to the entry of the global `vector` that the map names.
///
/// `items` has the shape of the map, and `vector` has an entry for each of its targets. Both may have one more axis, of
/// components. The map's skips, signs and subset apply as in [`Chain::gather`]. The first call with a map compiles a kernel,
/// which the map keeps.
///
/// # Errors
/// It fails with [`Shape`](crate::ErrorKind::Shape) or [`BatchCount`](crate::ErrorKind::BatchCount) if a view does not fit
/// the map, and with [`WrongDevice`](crate::ErrorKind::WrongDevice) if it is on another device. Nothing has then been
/// written.
///
/// # Example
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
pub fn gather<T: Scalar, E: Executor>(
    exec: &E,
    map: &IndexMap<E::Memory>,
    vector: View<'_, T, impl Rank, E::Memory>,
    items: ViewMut<'_, T, impl Rank, E::Memory>,
) -> Result<()> {
    let layout = vector.layout;
    run::<T, E>(exec, map, false, &layout, [map.gather(vector), items.into()])
        .map_err(|error| error.within(format_args!("gather")))
}

/// Adds each entry of `items` to the entry of the global `vector` that the map names, in the order of
/// [`Chain::scatter_add`]. It has the shapes and the errors of [`gather`], which has an example.
pub fn scatter_add<T: Scalar, E: Executor>(
    exec: &E,
    map: &IndexMap<E::Memory>,
    items: View<'_, T, impl Rank, E::Memory>,
    vector: ViewMut<'_, T, impl Rank, E::Memory>,
) -> Result<()> {
    let layout = vector.layout;
    run::<T, E>(exec, map, true, &layout, [items.into(), map.scatter(vector)])
        .map_err(|error| error.within(format_args!("scatter_add")))
}

/// `vector` is the layout of the argument that the map points into.
fn run<T: Scalar, E: Executor>(
    exec: &E,
    map: &IndexMap<E::Memory>,
    scatters: bool,
    vector: &Layout<impl Rank>,
    mut arguments: [Argument<E::Memory>; 2],
) -> Result<()> {
    let components = vector.item_axes().get(1).map(|axis| axis.len);
    let kernel_type = TypeId::of::<FusedKernel<T, E>>();
    let key = Key { kernel_type, scatters, components, compiler: exec.chain_compiler() };
    let kernel = map.1.0.get_or_make(key, || {
        let extents = map.0.table.layout.item_axes().iter().map(|axis| axis.len);
        let (chain, shape) = (Chain::<T>::new(), Vec::from_iter(extents.chain(components)));
        match scatters {
            true => chain.scatter_add("vector", chain.input("items", shape)),
            false => chain.output("items", chain.gather("vector", shape)),
        }
        Ok(Arc::new(chain.compile(exec)?))
    })?;
    let kernel: &FusedKernel<T, E> = kernel.downcast_ref().expect("its key has its type");
    kernel.run_on(exec, &mut arguments).map(drop)
}
