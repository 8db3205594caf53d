//! The pattern of a sparse matrix that is assembled from element matrices.

use std::fmt;

use super::IndexMap;
use crate::argument::{AnyView, Data};
use crate::backend::indexing::{compress_rows, link_rows, repeats_columns};
use crate::error::{Result, ensure};
use crate::indices::{END, Pattern, Sparse};
use crate::view::Layout;
use crate::{Argument, Array, Executor, Host, Memory, Rank, Scalar, Static, ViewMut};

/// A wave's matrices have a quarter as many entries as the sparse matrix has values, within these limits. A core then
/// keeps its part in its second cache, and so does a GPU.
const LEAST_WAVE: usize = 1 << 14;
const MOST_WAVE_PER_THREAD: usize = 1 << 16;
const MOST_WAVE_ON_DEVICE: usize = 1 << 22;

/// A `SparsityPattern` says where the values of a sparse matrix lie, in compressed sparse row (CSR) form, and how each
/// item's element matrix is added to them. The values themselves are a vector of the caller's.
///
/// ```
/// use teamblas::{Array, Chain, Cpu, IndexMap, SparsityPattern, View};
///
/// let cpu = Cpu::new();
/// let segments = IndexMap::new(&cpu, &[0, 1, 1, 2], (2, [2]), 3)?;
/// let pattern = SparsityPattern::new(&cpu, &segments, &segments)?;
/// assert_eq!(pattern.row_starts().as_slice(), [0, 2, 5, 7]);
/// assert_eq!(pattern.columns().as_slice(), [0, 1, 0, 1, 2, 1, 2]);
///
/// let chain = Chain::new();
/// chain.assemble("stiffness", chain.constant(&[1.0, -1.0, -1.0, 1.0], [2, 2]) / chain.input("lengths", []));
/// let mut values = Array::<f64, _>::zeros(&cpu, [pattern.columns().len()])?;
/// chain.compile(&cpu)?.run([View::new(&[1.0, 0.5], (2, []))?.into(), pattern.scatter(values.view_mut())])?;
/// assert_eq!(values.as_slice(), [1.0, -1.0, -1.0, 3.0, -2.0, -2.0, 2.0]);
/// # Ok::<(), teamblas::Error>(())
/// ```
pub struct SparsityPattern<M: Memory = Host> {
    pattern: Pattern<M>,
    row_starts: Array<u32, Static<1>, M>,
    columns: Array<u32, Static<1>, M>,
}

impl<M: Memory> SparsityPattern<M> {
    /// Finds the pattern of a matrix with a row for each target of `rows`, and a column for each target of `columns`. A
    /// map's *targets* are the entries of the global vector that it points into.
    ///
    /// An element matrix has a row for each entry of its item in `rows`, and a column for each in `columns`. Its rows
    /// and columns are multiplied by their entries' signs, and those of skipped entries are left out. A target that no
    /// entry names has an empty row or column.
    ///
    /// # Errors
    /// It fails with [`BatchCount`](crate::ErrorKind::BatchCount) if the maps differ in their number of items, with
    /// [`Argument`](crate::ErrorKind::Argument) if one is a [subset](IndexMap::subset), and with
    /// [`WrongDevice`](crate::ErrorKind::WrongDevice) if one is on another device. It fails with
    /// [`Overflow`](crate::ErrorKind::Overflow) if `rows` has 2^31 or more indices, or if there would be 2^32 or more
    /// values.
    pub fn new(
        exec: &impl Executor<Memory = M>,
        rows: &IndexMap<M>,
        columns: &IndexMap<M>,
    ) -> Result<Self> {
        Self::checked(exec, [rows, columns])
            .map_err(|error| error.within(format_args!("sparsity pattern")))
    }

    fn checked(exec: &impl Executor<Memory = M>, maps: [&IndexMap<M>; 2]) -> Result<Self> {
        let whole = maps.iter().all(|map| map.0.subset.is_none());
        ensure!(whole, Argument, "expected maps of all their items, found a subset");
        let (rows, columns) = (maps[0].table_on(exec, "rows")?, maps[1].table_on(exec, "columns")?);
        ensure!(
            rows.items() == columns.items(),
            BatchCount,
            "expected maps of equally many items, found {} and {}",
            rows.layout,
            columns.layout
        );
        let len = rows.layout.len();
        ensure!(
            len <= END as usize,
            Overflow,
            "expected fewer than 2^31 indices of rows, found {len}"
        );
        let entries = [rows.entries(), columns.entries()];
        let layout = Layout::packed((rows.items(), entries))?.with_rank();

        let most =
            exec.host().map_or(MOST_WAVE_ON_DEVICE, |cpu| cpu.threads() * MOST_WAVE_PER_THREAD);
        let choose_wave = |values: usize| {
            let items = (values / 4).clamp(LEAST_WAVE, most) / (entries[0] * entries[1]).max(1);
            1 << items.max(1).ilog2()
        };
        let [firsts, mut links] = link_rows(&rows.on_host()?, rows.targets)?;
        let (cpu, indices) = (exec.host().unwrap_or_default(), columns.on_host()?);
        let ([row_starts, sorted], wave) = compress_rows(
            &cpu,
            (&firsts, &mut links),
            (&indices, columns.targets),
            entries,
            choose_wave,
        )?;
        let pattern = Pattern {
            layout,
            rows: rows.share(),
            columns: columns.share(),
            len: sorted.len(),
            wave,
            links: exec.adopt(links)?,
            repeats_columns: repeats_columns(&indices, entries[1], columns.targets)?,
        };
        Ok(Self {
            pattern,
            row_starts: Array::adopt(exec, row_starts)?,
            columns: Array::adopt(exec, sorted)?,
        })
    }

    /// Returns the place of each row's first value, followed by the number of all values.
    pub fn row_starts(&self) -> &Array<u32, Static<1>, M> {
        &self.row_starts
    }

    /// Returns the column of each value. The columns increase within a row.
    pub fn columns(&self) -> &Array<u32, Static<1>, M> {
        &self.columns
    }

    /// Makes the argument for a [`Chain::assemble`](crate::Chain::assemble) that adds to `values`. The run fails with
    /// [`Shape`](crate::ErrorKind::Shape) unless that is a vector with one entry for each of the [`columns`](Self::columns).
    /// [`SparsityPattern`] has an example.
    pub fn scatter<'a, T: Scalar>(
        &'a self,
        values: ViewMut<'a, T, impl Rank, M>,
    ) -> Argument<'a, M> {
        Argument { element: T::ELEMENT, data: self.data(AnyView::writing(values)) }
    }

    pub(crate) fn data<'a>(&'a self, values: AnyView<'a, M>) -> Data<'a, M> {
        let (row_starts, columns) = (self.row_starts.buffer(), self.columns.buffer());
        Data::Sparse(values, Sparse { pattern: &self.pattern, row_starts, columns })
    }

    /// The number of the matrix's columns.
    #[cfg(feature = "capi")]
    pub(crate) fn targets(&self) -> usize {
        self.pattern.columns.targets
    }
}

impl<M: Memory> fmt::Debug for SparsityPattern<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Pattern { rows, columns, len, .. } = &self.pattern;
        write!(f, "SparsityPattern({} x {}, with {len} values)", rows.targets, columns.targets)
    }
}
