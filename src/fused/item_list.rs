//! A list of some of the items of a batch.

use std::fmt;

use crate::error::{Result, ensure};
use crate::indices::Subset;
use crate::view::{Dynamic, Layout, host_vec, host_zeros};
use crate::{Executor, Host, Memory};

/// An `ItemList` names some of the items of a batch, for [`BoundCall::only`](crate::BoundCall::only): the real zones of a
/// padded grid, say, or the cells of one material. The arguments stay whole batches, and the other items are neither read
/// nor written.
///
/// A chain that scatters needs [`IndexMap::subset`](crate::IndexMap::subset) instead, which settles the order of the additions too.
///
/// ```
/// use teamblas::{Chain, Cpu, ItemList, ViewMut};
///
/// let (cpu, chain, mut x) = (Cpu::new(), Chain::<f64>::new(), [1.0, 2.0, 3.0, 4.0]);
/// chain.update("x", [], |x| x * x);
/// let (kernel, list) = (chain.compile(&cpu)?, ItemList::new(&cpu, 4, [3, 1])?);
/// kernel.bind([("x", ViewMut::new(&mut x, (4, []))?.into())])?.only(&list)?.run([])?;
/// assert_eq!(x, [1.0, 4.0, 3.0, 16.0]);
/// # Ok::<(), teamblas::Error>(())
/// ```
pub struct ItemList<M: Memory = Host> {
    /// It counts the items of the whole batch.
    pub(super) batch: Layout<Dynamic>,
    pub(super) subset: Subset<M>,
}

impl<M: Memory> ItemList<M> {
    /// Lists these items, given in any order, of a batch that has one axis of `count` items. It keeps 32 bits for each.
    ///
    /// # Errors
    /// It fails with [`OutOfBounds`](crate::ErrorKind::OutOfBounds) if an item is not below `count`, with
    /// [`Argument`](crate::ErrorKind::Argument) if one is listed twice, and with [`Overflow`](crate::ErrorKind::Overflow) if
    /// `count` is 2^32 or more.
    pub fn new(
        exec: &impl Executor<Memory = M>,
        count: usize,
        items: impl IntoIterator<Item = usize>,
    ) -> Result<Self> {
        let subset = Subset::new(exec, sorted("item list", count, None::<&Subset<M>>, items)?)?;
        Ok(Self { batch: Layout::packed((count, []))?.with_rank(), subset })
    }
}

impl<M: Memory> Subset<M> {
    /// The items must increase.
    pub(super) fn new(exec: &impl Executor<Memory = M>, items: Vec<u32>) -> Result<Self> {
        let runs = items.chunk_by(|&item, &next| item + 1 == next).count();
        let on_device = (exec.host().is_none() && runs > 1).then(|| exec.copy_of(&items));
        Ok(Self { on_device: on_device.transpose()?, items, runs })
    }
}

/// Checks items of a batch of `count`, which must be among those of `within`, and puts them in order.
pub(super) fn sorted<M: Memory>(
    name: &str,
    count: usize,
    within: Option<&Subset<M>>,
    items: impl IntoIterator<Item = usize>,
) -> Result<Vec<u32>> {
    ensure!(
        u32::try_from(count).is_ok(),
        Overflow,
        "{name}: expected fewer than 2^32 items, found {count}"
    );
    let (mut chosen, mut len) = (host_zeros(count.div_ceil(32))?, 0);
    let has = |bits: &[u32], item: usize| bits[item / 32] >> (item % 32) & 1 == 1;
    for item in items {
        ensure!(item < count, OutOfBounds, "{name}: expected items below {count}, found {item}");
        let is_own = |own: &Subset<M>| own.items.binary_search(&(item as u32)).is_ok();
        ensure!(
            within.is_none_or(is_own),
            OutOfBounds,
            "{name}: expected items of the subset that the map already has, found {item}"
        );
        ensure!(
            !has(&chosen, item),
            Argument,
            "{name}: expected each item once, found {item} twice"
        );
        chosen[item / 32] |= 1 << (item % 32);
        len += 1;
    }
    let mut sorted = host_vec(len)?;
    sorted.extend((0..count as u32).filter(|&item| has(&chosen, item as usize)));
    Ok(sorted)
}

impl<M: Memory> fmt::Debug for ItemList<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ItemList({} of {} items)", self.subset.items.len(), self.batch.len())
    }
}
