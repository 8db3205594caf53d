//! The map from the entries of items to the entries of one long vector.

use std::fmt;

use crate::argument::{AnyView, Data, Indices};
use crate::error::{Result, ensure, error};
use crate::view::{Layout, host_vec};
use crate::{Argument, Executor, Host, Memory, Rank, Scalar, Shape, View, ViewMut};

/// For each entry of each item, its place in a vector: a mesh's cell-to-node table, say.
///
/// A field with several components has an index for each: `3 * node + direction`, in a map of shape
/// `(cells, [nodes, 3])`. It is checked once, lives in an executor's memory, and serves any number of chains.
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
/// chain.compile(&cpu)?.run([segments.gather(u.view()), segments.scatter(v.view_mut())])?;
/// assert_eq!(v.as_slice(), [-1.0, -2.0, 3.0]);
/// # Ok::<(), teamblas::Error>(())
/// ```
pub struct IndexMap<M: Memory = Host>(Indices<M>);

impl<M: Memory> IndexMap<M> {
    /// Takes row-major `indices` of a `shape` with one batch axis, into vectors of length `targets`.
    ///
    /// # Errors
    /// If an index is not below `targets`, or there are 2^32 or more indices or targets.
    pub fn new(
        exec: &impl Executor<Memory = M>,
        indices: &[usize],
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
        if let Some(at) = indices.iter().position(|&index| index >= targets) {
            let (item, found) = (at / (indices.len() / layout.batch[0].len), indices[at]);
            return Err(error!(
                OutOfBounds,
                "index map: expected indices below {targets}, found {found} in item {item}"
            ));
        }

        // A counting sort. Each start is first its target's end, and moves down as that is filled.
        let zeros = |len| host_vec(len).map(|mut list| (list.resize(len, 0_u32), list).1);
        let (mut narrow, mut starts, mut sources) =
            (zeros(indices.len())?, zeros(targets + 1)?, zeros(indices.len())?);
        indices.iter().for_each(|&index| starts[index] += 1);
        (1..=targets).for_each(|target| starts[target] += starts[target - 1]);
        for (position, &index) in indices.iter().enumerate().rev() {
            starts[index] -= 1;
            (sources[starts[index] as usize], narrow[position]) = (position as u32, index as u32);
        }

        Ok(Self(Indices {
            layout,
            targets,
            indices: exec.adopt(narrow)?,
            starts: exec.adopt(starts)?,
            sources: exec.adopt(sources)?,
        }))
    }

    /// The argument for a [`Chain::gather`](crate::Chain::gather) out of `vector`.
    pub fn gather<'a, T: Scalar>(&'a self, vector: View<'a, T, impl Rank, M>) -> Argument<'a, M> {
        Argument { element: T::ELEMENT, data: Data::Indexed(AnyView::reading(vector), &self.0) }
    }

    /// The argument for a [`Chain::scatter_add`](crate::Chain::scatter_add) into `vector`.
    pub fn scatter<'a, T: Scalar>(
        &'a self,
        vector: ViewMut<'a, T, impl Rank, M>,
    ) -> Argument<'a, M> {
        Argument { element: T::ELEMENT, data: Data::Indexed(AnyView::writing(vector), &self.0) }
    }
}

impl<M: Memory> fmt::Debug for IndexMap<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "IndexMap({} into {})", self.0.layout, self.0.targets)
    }
}
