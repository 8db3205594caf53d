//! Upstream's own results, to check and compare with.

use std::sync::LazyLock;

use serde::Deserialize;

#[derive(Debug, Deserialize)]
#[cfg_attr(not(test), allow(dead_code))]
pub struct Row {
    pub kernel: String,
    pub target_size: usize,
    pub reps: usize,
    pub size: usize,
    flops: usize,
    bytes_moved: usize,
    bytes_allocated: usize,
    pub checksum: f64,
    memory_allocated: Option<usize>,
    pub h100_seconds: Option<f64>,
}

static ROWS: LazyLock<Vec<Row>> = LazyLock::new(|| {
    let reader = csv::ReaderBuilder::new()
        .comment(Some(b'#'))
        .from_reader(&include_bytes!("published.csv")[..]);
    reader.into_deserialize().collect::<Result<_, _>>().expect("the tests read every row")
});

/// LLNL timed these with their buffers or results in the host's memory, which makes them several times slower.
pub const NOT_COMPARABLE: [&str; 2] = ["Comm_HALO_PACKING_FUSED", "Basic_MULTI_REDUCE"];

/// The row that LLNL timed on an H100.
pub fn timed(kernel: &str) -> Option<&'static Row> {
    ROWS.iter().find(|row| row.kernel == kernel && row.h100_seconds.is_some())
}

pub fn find(kernel: &str, size: usize, reps: usize) -> Option<&'static Row> {
    ROWS.iter().find(|row| (&*row.kernel, row.size, row.reps) == (kernel, size, reps))
}

#[cfg(test)]
mod tests {
    use teamblas::{Cpu, Cuda, Result};

    use super::super::plan::size_that_allocates;
    use super::*;
    use crate::kernel::{Counts, Entry, Variant};
    use crate::kernels::ALL;

    fn rows() -> impl Iterator<Item = (&'static Entry, &'static Row)> {
        ALL.iter().flat_map(|entry| {
            let own: Vec<_> = ROWS
                .iter()
                .filter(|row| row.kernel == entry.name)
                .map(|row| (entry, row))
                .collect();
            assert!(
                own.iter().any(|(_, row)| row.target_size == entry.default_size),
                "{}",
                entry.name
            );
            own
        })
    }

    #[test]
    fn sizes_and_counts_are_upstreams() {
        for (entry, row @ &Row { size, flops, bytes_moved, bytes_allocated, .. }) in rows() {
            let expected = Counts { size, flops, bytes_moved, bytes_allocated };
            assert_eq!((entry.sized)(row.target_size).counts(), expected, "{row:?}");
            if let Some(bytes) = row.memory_allocated {
                assert_eq!(
                    (entry.sized)(size_that_allocates(entry, bytes)).counts(),
                    expected,
                    "{row:?}"
                );
                assert_eq!(row.reps, entry.default_reps, "{row:?}");
            }
        }
    }

    /// `tests/runner.rs` has the kernels that need MPI.
    fn check(variant: &Variant, most: usize) -> Result<()> {
        for (entry, row) in rows().filter(|(entry, row)| {
            !entry.needs_mpi && row.target_size <= most && row.h100_seconds.is_none()
        }) {
            let kernel = (entry.sized)(row.target_size);
            let mut data = kernel.data_for(row.reps)?;
            variant.run(&*kernel, &mut data, row.reps)?;
            let found = kernel.checksum(&data).value();
            assert!(
                (found - row.checksum).abs() <= entry.tolerance * row.checksum,
                "{} gives {found} for {row:?}",
                variant.name()
            );
        }
        Ok(())
    }

    #[test]
    fn small_checksums_are_upstreams() -> Result<()> {
        [Variant::BaseSeq, Variant::Rayon(Cpu::new())]
            .iter()
            .try_for_each(|variant| check(variant, 10_000))
    }

    #[test]
    #[ignore = "takes minutes"]
    fn slow_all_checksums_are_upstreams() -> Result<()> {
        [Variant::BaseSeq, Variant::Rayon(Cpu::new())]
            .iter()
            .try_for_each(|variant| check(variant, usize::MAX))
    }

    #[test]
    #[ignore = "needs a GPU"]
    fn gpu_all_checksums_are_upstreams() -> Result<()> {
        check(&Variant::Cuda(Cuda::new(0)?), usize::MAX)
    }
}
