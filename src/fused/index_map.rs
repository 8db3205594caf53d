//! The map from the entries of items to the entries of one long vector.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::item_list::sorted;
use super::moves::Moves;
use crate::argument::{AnyView, Data};
use crate::backend::indexing::{narrowed, scatter_order};
use crate::error::{Result, ensure, error};
use crate::indices::{Indices, SKIP, Subset, Table};
use crate::sealed::Sealed;
use crate::view::{Layout, host_zeros};
use crate::{Argument, Executor, Host, Memory, Rank, Scalar, Shape, View, ViewMut};

/// A `MapIndex` is an integer that an [`IndexMap`] can be made of: `u32`, `i32`, `u64`, `i64` or `usize`.
/// [`IndexMap::from_indices`] has an example. Other crates cannot implement it.
pub trait MapIndex:
    Sealed + Copy + PartialEq + TryInto<u32> + TryInto<usize> + TryFrom<usize> + fmt::Display + Sync
{
    /// This index marks an entry that is skipped. It is -1, or the largest number of an unsigned type.
    const SKIP: Self;
}

macro_rules! map_indices {
    ($($Integer:ident),+) => {$(
        impl MapIndex for $Integer {
            const SKIP: Self = !0;
        }
    )+};
}
map_indices!(u32, i32, u64, i64, usize);

/// An `IndexMap` gives each entry of each item its place in a global vector, as a mesh's cell-to-node table does.
///
/// Reading an item's entries through it is a *gather*, and adding them to the vector is a *scatter*. It is checked once,
/// lives in an executor's memory, and serves any number of chains.
///
/// ```
/// use teamblas::{Array, Chain, Cpu, IndexMap};
///
/// let cpu = Cpu::new();
/// let segments = IndexMap::new(&cpu, &[0, 1, 1, 2], (2, [2]), 3)?;
/// let chain = Chain::new();
/// let stiffness = chain.constant(&[1.0, -1.0, -1.0, 1.0], [2, 2]);
/// chain.scatter_add("v", stiffness.matmul(chain.gather("u", [2])));
///
/// let u = Array::from_vec(vec![0.0, 1.0, 4.0], [3])?;
/// let mut v = Array::<f64, _>::zeros(&cpu, [3])?;
/// chain.compile(&cpu)?.run([segments.gather(u.view()), segments.overwrite(v.view_mut())])?;
/// assert_eq!(v.as_slice(), [-1.0, -2.0, 3.0]);
/// # Ok::<(), teamblas::Error>(())
/// ```
///
/// # Fields of several components
/// The vector may have a second axis, of components. The chain's value then has that as one more axis, after those of
/// the map's items. A field that is stored component by component is passed as its transpose.
///
/// ```
/// use teamblas::{Chain, Cpu, IndexMap, View, ViewMut};
///
/// let (cpu, chain, mut edges) = (Cpu::new(), Chain::<f64>::new(), [0.0; 4]);
/// let segments = IndexMap::new(&cpu, &[0, 1, 1, 2], (2, [2]), 3)?;
/// let ends = chain.gather("points", [2, 2]); // By node and direction.
/// chain.output("edges", ends.index(0, 1) - ends.index(0, 0));
///
/// let xs_then_ys = View::new(&[0.0, 1.0, 3.0, 5.0, 5.0, 9.0], [2, 3])?;
/// chain.compile(&cpu)?.run([segments.gather(xs_then_ys.t()), ViewMut::new(&mut edges, (2, [2]))?.into()])?;
/// assert_eq!(edges, [1.0, 0.0, 2.0, 4.0]);
/// # Ok::<(), teamblas::Error>(())
/// ```
pub struct IndexMap<M: Memory = Host>(pub(super) Indices<M>, pub(super) Moves);

impl<M: Memory> IndexMap<M> {
    /// Makes a map of row-major `indices` into vectors of length `targets`. The `shape` has one batch axis, as in
    /// `(cells, [nodes])`.
    ///
    /// # Errors
    /// It fails as [`View::new`] does if the indices do not fit the shape, and with
    /// [`BatchCount`](crate::ErrorKind::BatchCount) unless that has one batch axis. It fails with
    /// [`OutOfBounds`](crate::ErrorKind::OutOfBounds) if an index is not below `targets`, and with
    /// [`Overflow`](crate::ErrorKind::Overflow) if there are 2^32 or more indices or targets.
    pub fn new(
        exec: &impl Executor<Memory = M>,
        indices: &[usize],
        shape: impl Shape,
        targets: usize,
    ) -> Result<Self> {
        Self::checked(exec, indices, None, shape, targets)
    }

    /// Makes a map of indices of any of the usual types, and otherwise works and fails as [`new`](Self::new) does.
    ///
    /// An entry whose index is [`MapIndex::SKIP`] gathers 0 and scatters nothing, as that of a node with a Dirichlet
    /// condition should.
    ///
    /// ```
    /// use teamblas::{Chain, Cpu, IndexMap, View, ViewMut};
    ///
    /// let (cpu, chain, mut sums) = (Cpu::new(), Chain::<f64>::new(), [0.0; 3]);
    /// let fixed_ends = IndexMap::from_indices(&cpu, &[-1, 0, 0, 1, 1, -1], (3, [2]), 2)?;
    /// chain.output("sums", chain.gather("u", [2]).sum(0));
    /// let u = View::new(&[1.0, 2.0], [2])?;
    /// chain.compile(&cpu)?.run([fixed_ends.gather(u), ViewMut::new(&mut sums, (3, []))?.into()])?;
    /// assert_eq!(sums, [1.0, 3.0, 2.0]);
    /// # Ok::<(), teamblas::Error>(())
    /// ```
    pub fn from_indices<I: MapIndex>(
        exec: &impl Executor<Memory = M>,
        indices: &[I],
        shape: impl Shape,
        targets: usize,
    ) -> Result<Self> {
        Self::checked(exec, indices, Some(I::SKIP), shape, targets)
    }

    fn checked<I: MapIndex>(
        exec: &impl Executor<Memory = M>,
        indices: &[I],
        skip: Option<I>,
        shape: impl Shape,
        targets: usize,
    ) -> Result<Self> {
        let layout = Layout::covering(shape, indices.len())
            .map_err(|error| error.within(format_args!("index map")))?
            .with_rank();
        ensure!(
            layout.batch_rank == 1,
            BatchCount,
            "index map: expected one batch axis, found {layout}"
        );
        let most = indices.len().max(targets);
        ensure!(
            u32::try_from(most).is_ok(),
            Overflow,
            "index map: expected fewer than 2^32 indices and targets, found {most}"
        );
        let has_skips = AtomicBool::new(false);
        let narrow = |index: I| match Some(index) == skip {
            true if has_skips.load(Relaxed) => Some(SKIP),
            true => (has_skips.store(true, Relaxed), Some(SKIP)).1,
            false => index.try_into().ok().filter(|&index| index < targets as u32),
        };
        let narrow =
            narrowed(&exec.host().unwrap_or_default(), indices, narrow)?.map_err(|at| {
                let skip = skip.map_or(String::new(), |skip| {
                    format!(" and not negative, or the skip mark {skip}")
                });
                let place = Place(at, indices.len() / layout.batch[0].len);
                error!(
                    OutOfBounds,
                    "index map: expected indices below {targets}{skip}, found {} in {place}",
                    indices[at]
                )
            })?;

        let order = scatter_order(exec, &narrow, &layout, targets, None)?.into();
        let has_skips = has_skips.into_inner();
        let table = Table {
            layout,
            targets,
            has_skips,
            indices: exec.adopt(narrow)?.into(),
            negated: None,
        };
        Ok(Self(
            Indices { table, subset: None, order, chunked_orders: Default::default() },
            Moves::default(),
        ))
    }

    /// Gives each entry a sign, 1 or -1, by which its value is multiplied in a gather and in a scatter. That turns an
    /// unknown on an edge or a face to the orientation that the cell has for it.
    ///
    /// # Errors
    /// It fails with [`Shape`](crate::ErrorKind::Shape) unless there is one sign for each index that the map was made of,
    /// and with [`Argument`](crate::ErrorKind::Argument) unless each is 1 or -1.
    ///
    /// # Example
    /// ```
    /// use teamblas::{Chain, Cpu, IndexMap, View, ViewMut};
    ///
    /// // The flux through a face leaves one cell and enters the next.
    /// let (cpu, chain, mut net) = (Cpu::new(), Chain::<f64>::new(), [0.0; 2]);
    /// let faces = IndexMap::new(&cpu, &[0, 1, 1, 2], (2, [2]), 3)?.with_signs(&cpu, &[-1, 1, -1, 1])?;
    /// chain.output("net", chain.gather("flux", [2]).sum(0));
    /// let flux = View::new(&[1.0, 4.0, 9.0], [3])?;
    /// chain.compile(&cpu)?.run([faces.gather(flux), ViewMut::new(&mut net, (2, []))?.into()])?;
    /// assert_eq!(net, [3.0, 5.0]);
    /// # Ok::<(), teamblas::Error>(())
    /// ```
    pub fn with_signs(mut self, exec: &impl Executor<Memory = M>, signs: &[i8]) -> Result<Self> {
        let table = self.table_on(exec, "with_signs")?;
        let (len, found) = (table.layout.len(), signs.len());
        ensure!(found == len, Shape, "index map: expected {len} signs, found {found}");
        if let Some(at) = signs.iter().position(|sign| !matches!(sign, 1 | -1)) {
            let (found, place) = (signs[at], Place(at, table.entries()));
            return Err(error!(
                Argument,
                "index map: expected signs of 1 or -1, found {found} in {place}"
            ));
        }
        let mut negated = host_zeros(len.div_ceil(32))?;
        for (at, (&sign, &index)) in signs.iter().zip(&*table.on_host()?).enumerate() {
            negated[at / 32] |= u32::from(sign < 0 && index != SKIP) << (at % 32);
        }
        self.0.table.negated = Some(Arc::new(exec.adopt(negated)?));
        Ok(self)
    }

    /// Makes a map that takes only these items, which may be a range. It shares this one's indices.
    ///
    /// A run with it takes only those items, in increasing order. Its other arguments still have all items, and
    /// [`position`](crate::Chain::position) and the status number them as before. Every other scatter of the run must
    /// be through a map with the same subset. A gather may also be through a whole map.
    ///
    /// # Errors
    /// It fails with [`Argument`](crate::ErrorKind::Argument) if an item is named twice, and with
    /// [`OutOfBounds`](crate::ErrorKind::OutOfBounds) if it is not one of this map's.
    ///
    /// # Example
    /// ```
    /// use teamblas::{Chain, Cpu, IndexMap, View, ViewMut};
    ///
    /// let (cpu, chain, mut v) = (Cpu::new(), Chain::<f64>::new(), [0.0; 4]);
    /// let cells = IndexMap::new(&cpu, &[0, 1, 1, 2, 2, 3], (3, [2]), 4)?;
    /// let (inner, outer) = (cells.subset(&cpu, 1..2)?, cells.subset(&cpu, [0, 2])?);
    /// chain.scatter_add("v", chain.input("loads", [2]));
    /// let (kernel, loads) = (chain.compile(&cpu)?, View::new(&[1.0, 1.0, 2.0, 2.0, 4.0, 4.0], (3, [2]))?);
    /// kernel.run([loads.into(), inner.overwrite(ViewMut::new(&mut v, [4])?)])?;
    /// assert_eq!(v, [0.0, 2.0, 2.0, 0.0]);
    /// kernel.run([loads.into(), outer.scatter(ViewMut::new(&mut v, [4])?)])?;
    /// assert_eq!(v, [1.0, 3.0, 6.0, 4.0]);
    /// # Ok::<(), teamblas::Error>(())
    /// ```
    pub fn subset(
        &self,
        exec: &impl Executor<Memory = M>,
        items: impl IntoIterator<Item = usize>,
    ) -> Result<Self> {
        let table = self.table_on(exec, "subset")?.share();
        let items = sorted("subset", table.items(), self.0.subset.as_ref(), items)?;
        let order =
            scatter_order(exec, &table.indices_of(&items)?, &table.layout, table.targets, None)?
                .into();
        let subset = Some(Subset::new(exec, items)?);
        Ok(Self(
            Indices { table, subset, order, chunked_orders: Default::default() },
            Moves::default(),
        ))
    }

    /// Refuses an executor of another device.
    pub(super) fn table_on(
        &self,
        exec: &impl Executor<Memory = M>,
        operation: &str,
    ) -> Result<&Table<M>> {
        exec.check_owner(operation, "map", M::parts::<u32>(&self.0.table.indices).1)?;
        Ok(&self.0.table)
    }

    /// Makes the argument for a [`Chain::gather`](crate::Chain::gather) out of `vector`.
    ///
    /// The run fails with [`Shape`](crate::ErrorKind::Shape) unless `vector` has no batch axes and the shape `[targets]`, or
    /// `[targets, components]`. [`IndexMap`] has examples of both.
    pub fn gather<'a, T: Scalar>(&'a self, vector: View<'a, T, impl Rank, M>) -> Argument<'a, M> {
        self.argument::<T>(AnyView::reading(vector), false)
    }

    /// Makes the argument for a [`Chain::scatter_add`](crate::Chain::scatter_add) into `vector`, which has a shape as for
    /// [`gather`](Self::gather). [`subset`](Self::subset) has an example.
    pub fn scatter<'a, T: Scalar>(
        &'a self,
        vector: ViewMut<'a, T, impl Rank, M>,
    ) -> Argument<'a, M> {
        self.argument::<T>(AnyView::writing(vector), false)
    }

    /// Makes an argument like that of [`scatter`](Self::scatter), which discards what `vector` held. The vector gets the
    /// bits that clearing it first would give, in less time. So an entry that no item names becomes 0. [`IndexMap`] has an
    /// example.
    pub fn overwrite<'a, T: Scalar>(
        &'a self,
        vector: ViewMut<'a, T, impl Rank, M>,
    ) -> Argument<'a, M> {
        self.argument::<T>(AnyView::writing(vector), true)
    }

    fn argument<'a, T: Scalar>(
        &'a self,
        vector: AnyView<'a, M>,
        overwrites: bool,
    ) -> Argument<'a, M> {
        Argument { element: T::ELEMENT, data: self.data(vector, overwrites) }
    }

    pub(crate) fn data<'a>(&'a self, vector: AnyView<'a, M>, overwrites: bool) -> Data<'a, M> {
        Data::Indexed { vector, map: &self.0, overwrites }
    }
}

/// A position, in a map whose items have so many entries.
struct Place(usize, usize);

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "item {} at entry {}", self.0 / self.1, self.0 % self.1)
    }
}

impl<M: Memory> fmt::Debug for IndexMap<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Indices { table, subset, .. } = &self.0;
        write!(f, "IndexMap({} into {}", table.layout, table.targets)?;
        subset
            .iter()
            .try_for_each(|subset| write!(f, ", for {} of its items", subset.items.len()))?;
        write!(f, ")")
    }
}
