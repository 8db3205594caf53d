//! A function of `teamblas.linalg` as a list of batch routines.
//!
//! The library's solvers work in place, where NumPy's leave their inputs alone. So a recipe copies its inputs to the results
//! or to temporaries first.

mod moves;
mod run;

use pyo3::prelude::*;
use teamblas::bindings::{self, ScalarKind};

use crate::call::Need;
use crate::errors::{OrRaise, require, scalar_named};
use crate::place::Place;

#[pyclass(frozen, module = "teamblas._native")]
pub struct Routine(bindings::Routine);

#[pymethods]
impl Routine {
    #[new]
    fn new(name: &str, options: Vec<String>) -> PyResult<Self> {
        bindings::Routine::new(name, &options).map(Self).or_raise()
    }

    #[getter]
    fn operands(&self) -> Vec<(&'static str, String, String)> {
        self.0.operands().collect()
    }

    #[getter]
    fn inputs(&self) -> Vec<&'static str> {
        self.0.inputs().to_vec()
    }

    fn fit(&self, mut shapes: Vec<Vec<usize>>) -> PyResult<Vec<Vec<usize>>> {
        require!(shapes.len() == self.0.operands().count(), "expected a shape for each operand");
        self.0.fit(&mut shapes).map(|()| shapes).or_raise()
    }
}

/// Part of the items of a buffer. An index into an item has three entries, of which those past its rank are 0.
#[derive(FromPyObject)]
struct Window {
    buffer: usize,
    start: [usize; 3],
    /// The extent of each axis, and what one step along it adds to the index.
    axes: Vec<(usize, [usize; 3])>,
    conjugated: bool,
}

#[derive(FromPyObject)]
enum Given {
    Number(f64),
    Window(Window),
}

/// An argument or a temporary.
struct Buffer {
    shape: Vec<usize>,
    need: Need,
}

impl Buffer {
    fn item_bytes(&self) -> usize {
        self.shape.iter().fold(self.need.bytes, |bytes, &len| bytes.saturating_mul(len))
    }

    /// Whether a window lies within it and, if it is to be written, reaches no entry twice.
    fn admits(&self, window: &Window, is_written: bool) -> bool {
        let Window { start, axes, .. } = window;
        let stays_within = |k: usize| {
            let reach = axes.iter().map(|(len, step)| (len - 1).saturating_mul(step[k]));
            reach.fold(start[k], usize::saturating_add) < self.shape.get(k).copied().unwrap_or(1)
        };
        let moving = || axes.iter().filter(|(len, _)| *len > 1).map(|(_, step)| step);
        let is_plain = moving().all(|step| *step != [0; 3])
            && (0..3).all(|k| moving().filter(|step| step[k] > 0).count() <= 1);
        let is_empty = axes.iter().any(|&(len, _)| len == 0);
        let has_reals = matches!(self.need.bytes >> usize::from(self.need.is_complex), 4 | 8);
        has_reals
            && axes.len().max(self.shape.len()) <= 3
            && (is_empty || (0..3).all(stays_within) && (is_plain || !is_written))
    }
}

/// The last two are for the CPU only.
#[derive(FromPyObject)]
enum Step {
    Routine(Py<Routine>, Vec<Given>),
    /// From the first window to the second, which may be of another precision.
    Copy(Window, Window),
    ClearLower(Window),
}

#[pyclass(frozen, module = "teamblas._native")]
pub struct Recipe {
    scalar: ScalarKind,
    /// Those that a call has no arguments for are temporaries.
    buffers: Vec<Buffer>,
    steps: Vec<Step>,
}

#[pymethods]
impl Recipe {
    /// Each buffer is described by the shape of an item, the size of an element, and whether that is complex.
    #[new]
    fn new(
        scalar: &str,
        buffers: Vec<(Vec<usize>, usize, bool)>,
        steps: Vec<Step>,
    ) -> PyResult<Self> {
        let scalar = scalar_named(scalar)?;
        let mut buffers = Vec::from_iter(buffers.into_iter().map(|(shape, bytes, is_complex)| {
            Buffer { shape, need: Need { bytes, is_complex, is_written: false, is_batched: true } }
        }));
        // It gives the elements of the window's buffer, if the window suits that.
        let mut admit = |window: &Window, is_written: bool| {
            let buffer =
                buffers.get_mut(window.buffer).filter(|own| own.admits(window, is_written))?;
            buffer.need.is_written |= is_written;
            Some(buffer.need)
        };
        let extents = |window: &Window| Vec::from_iter(window.axes.iter().map(|axis| axis.0));
        for (number, step) in steps.iter().enumerate() {
            let suits = match step {
                Step::Routine(routine, operands) => {
                    let routine = &routine.get().0;
                    let suits = |(number, operand): (usize, &Given)| match (
                        operand,
                        routine.access(number, scalar),
                    ) {
                        (Given::Window(window), Some((bytes, is_written))) => {
                            admit(window, is_written).is_some_and(|own| own.bytes == bytes)
                        }
                        (Given::Number(_), access) => access.is_none(),
                        _ => false,
                    };
                    operands.len() == routine.operands().count()
                        && operands.iter().enumerate().all(suits)
                }
                Step::Copy(from, to) => {
                    let both = admit(from, false).zip(admit(to, true));
                    let is_plain =
                        from.buffer != to.buffer && !from.conjugated && from.axes.len() <= 2;
                    both.is_some_and(|(from, to)| from.is_complex == to.is_complex)
                        && is_plain
                        && extents(from) == extents(to)
                }
                Step::ClearLower(window) => admit(window, true).is_some() && window.axes.len() == 2,
            };
            require!(suits, "the operands of step {number} do not suit it");
        }
        Ok(Self { scalar, buffers, steps })
    }
}

impl Recipe {
    /// What it asks of arguments with items of these shapes. On a GPU the temporaries are arguments too.
    pub fn needs(&self, place: &Place, items: &[Vec<usize>]) -> PyResult<Vec<Need>> {
        let is_portable = self.steps.iter().all(|step| matches!(step, Step::Routine(..)));
        require!(is_portable || place.device().is_none(), "the recipe is for the CPU");
        let given = if place.device().is_some() { self.buffers.len() } else { items.len() };
        require!(
            self.buffers.iter().take(given).map(|own| &own.shape).eq(items),
            "expected other items than {items:?}"
        );
        Ok(self.buffers.iter().map(|own| own.need).collect())
    }
}
