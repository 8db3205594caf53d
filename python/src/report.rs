//! The items of a call that failed.

use pyo3::prelude::*;
use teamblas::{Executor, Status};

use crate::batch::{Batch, Tile};
use crate::errors::OrRaise;

/// The statuses that may hold failures, each with the items that it is of.
#[pyclass(frozen, module = "teamblas._native")]
#[derive(Default)]
pub struct Report(pub Vec<(Tile, Status)>);

/// The number of an item, its cause as `Debug` prints it, its position, and its sentence without the subject.
type Failure = (usize, String, Option<usize>, String);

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

    fn list(&self) -> teamblas::Result<Vec<Failure>> {
        let mut all = Vec::new();
        for (tile, status) in &self.0 {
            all.extend(status.failures()?.into_iter().map(|failure| {
                let sentence = failure.to_string();
                let mut text = sentence.splitn(3, ' ').last().unwrap_or_default().to_owned();
                text.extend(status.message(failure).map(|message| format!(": {message}")));
                (
                    tile.item(failure.item()),
                    format!("{:?}", failure.cause()),
                    failure.position(),
                    text,
                )
            }));
        }
        // An item that fails in several steps keeps its first failure.
        all.sort_by_key(|failure| failure.0);
        all.dedup_by_key(|failure| failure.0);
        Ok(all)
    }
}

#[pymethods]
impl Report {
    fn failures(&self, py: Python<'_>) -> PyResult<Vec<Failure>> {
        py.detach(|| self.list()).or_raise()
    }
}
