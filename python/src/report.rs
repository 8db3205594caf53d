//! The items of a call that failed.

use std::collections::HashMap;

use pyo3::prelude::*;
use pyo3::types::PyBytes;
use teamblas::{Executor, Status};

use crate::batch::{Batch, Tile};
use crate::errors::OrRaise;

/// The statuses that may hold failures, each with the items that it is of.
#[pyclass(frozen, module = "teamblas._native")]
#[derive(Default)]
pub struct Report(pub Vec<(Tile, Status)>);

/// A cause as `Debug` prints it, a position, and the sentence of such a failure without its subject.
type Kind = (String, Option<usize>, String);

impl Report {
    /// Keeps the status of a tile, unless that is known to be fine without waiting for a device.
    pub fn note(
        &mut self,
        exec: &impl Executor,
        (batch, extents, tile): (&Batch, [usize; 2], usize),
        status: Status,
    ) {
        if exec.host().is_none() || status.check().is_err() {
            self.0.push((batch.tile(extents, tile), status));
        }
    }

    /// The number of each item that failed and that of its kind of failure, in order, and then those kinds.
    fn list(&self) -> teamblas::Result<(Vec<[usize; 2]>, Vec<Kind>)> {
        let (mut all, mut kinds, mut numbers) = (Vec::new(), Vec::new(), HashMap::new());
        for (tile, status) in &self.0 {
            for failure in status.failures()? {
                let (cause, position, message) =
                    (failure.cause(), failure.position(), status.message(failure));
                let kind = *numbers.entry((cause, position, message)).or_insert_with(|| {
                    let mut text =
                        failure.to_string().splitn(3, ' ').last().unwrap_or_default().to_owned();
                    text.extend(message.map(|message| format!(": {message}")));
                    kinds.push((format!("{cause:?}"), position, text));
                    kinds.len() - 1
                });
                all.push([tile.item(failure.item()), kind]);
            }
        }
        // An item that fails in several steps keeps its first failure.
        all.sort_by_key(|&[item, _]| item);
        all.dedup_by_key(|&mut [item, _]| item);
        Ok((all, kinds))
    }
}

#[pymethods]
impl Report {
    /// The pairs of numbers are `usize`.
    fn failures<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyBytes>, Vec<Kind>)> {
        let (all, kinds) = py.detach(|| self.list()).or_raise()?;
        let bytes = Vec::from_iter(all.into_iter().flatten().flat_map(usize::to_ne_bytes));
        Ok((PyBytes::new(py, &bytes), kinds))
    }
}
