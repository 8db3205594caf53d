//! Index maps and sparsity patterns, in the memory of whichever place they were made for.

use std::any::Any;

use pyo3::buffer::PyBuffer;
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use teamblas::{Executor, IndexMap, MapIndex, SparsityPattern};

use crate::errors::{OrRaise, refusal};
use crate::place::{Place, on_place};

type Erased = Box<dyn Any + Send + Sync>;

fn inside<T: Any>(erased: &Erased) -> PyResult<&T> {
    erased
        .downcast_ref()
        .ok_or_else(|| refusal("the index map is on another device than the arrays"))
}

#[pyclass(frozen, module = "teamblas._native")]
pub struct Map(Erased);

impl Map {
    pub fn on<E: Executor>(&self, _: &E) -> PyResult<&IndexMap<E::Memory>> {
        inside(&self.0)
    }

    fn of<I: MapIndex + pyo3::buffer::Element>(
        py: Python<'_>,
        place: &Place,
        indices: &PyBuffer<I>,
        targets: usize,
        signs: Option<Vec<i8>>,
    ) -> PyResult<Self> {
        let (shape, indices) = (indices.shape().to_vec(), indices.to_vec(py)?);
        let (&count, item) =
            shape.split_first().ok_or_else(|| refusal("expected an axis that counts the items"))?;
        let (indices, signs) = (&indices, &signs);
        let make = || {
            on_place!(place, exec => {
                let map = IndexMap::from_indices(exec, indices, (count, item), targets)?;
                Ok(Self(Box::new(match signs {
                    Some(signs) => map.with_signs(exec, signs)?,
                    None => map,
                })))
            })
        };
        py.detach(make).or_raise()
    }
}

#[pymethods]
impl Map {
    #[new]
    fn new(
        place: &Place,
        indices: &Bound<'_, PyAny>,
        targets: usize,
        signs: Option<PyBuffer<i8>>,
    ) -> PyResult<Self> {
        let py = indices.py();
        let signs = signs.map(|signs| signs.to_vec(py)).transpose()?;
        match PyBuffer::<i32>::get(indices) {
            Ok(narrow) => Self::of(py, place, &narrow, targets, signs),
            Err(_) => Self::of(py, place, &PyBuffer::<i64>::get(indices)?, targets, signs),
        }
    }

    fn subset(&self, py: Python<'_>, place: &Place, items: PyBuffer<usize>) -> PyResult<Self> {
        let items = items.to_vec(py)?;
        py.detach(|| on_place!(place, exec => Ok(Self(Box::new(self.on(exec)?.subset(exec, items).or_raise()?)))))
    }
}

#[pyclass(frozen, module = "teamblas._native")]
pub struct Pattern(Erased);

impl Pattern {
    pub fn on<E: Executor>(&self, _: &E) -> PyResult<&SparsityPattern<E::Memory>> {
        inside(&self.0)
    }
}

#[pymethods]
impl Pattern {
    #[new]
    fn new(py: Python<'_>, place: &Place, rows: &Map, columns: &Map) -> PyResult<Self> {
        py.detach(|| on_place!(place, exec => {
            Ok(Self(Box::new(SparsityPattern::new(exec, rows.on(exec)?, columns.on(exec)?).or_raise()?)))
        }))
    }

    /// Its row starts and its columns, as `u32`.
    fn tables<'py>(
        &self,
        py: Python<'py>,
        place: &Place,
    ) -> PyResult<(Bound<'py, PyBytes>, Bound<'py, PyBytes>)> {
        let [starts, columns] = on_place!(place, exec => {
            let pattern = self.on(exec)?;
            [pattern.row_starts(), pattern.columns()].map(|table| table.to_vec().or_raise())
        });
        let bytes = |words: Vec<u32>| {
            PyBytes::new(py, &Vec::from_iter(words.into_iter().flat_map(u32::to_ne_bytes)))
        };
        Ok((bytes(starts?), bytes(columns?)))
    }
}
