//! Work for arguments of known shapes, and the checks that make it safe to run on a caller's memory.

use pyo3::exceptions::PyException;
use pyo3::prelude::*;
use pyo3::types::PyList;
use smallvec::SmallVec;

use crate::array::Memory;
use crate::batch::{Batch, Stack};
use crate::buffer::Held;
use crate::dlpack;
use crate::errors::require;
use crate::place::Place;
use crate::program::{Compiled, Extra};
use crate::recipe::Recipe;
use crate::report::Report;

pyo3::create_exception!(
    teamblas._native,
    Awkward,
    PyException,
    "The argument whose number it holds cannot be used where it lies, but a copy can. Nothing has been written."
);

/// What the work asks of one argument.
#[derive(Clone, Copy, Default)]
pub struct Need {
    /// The size of an element, or 0 if it is a number and no array.
    pub bytes: usize,
    pub is_complex: bool,
    pub is_written: bool,
    /// Whether it may have batch axes. If it is written too, it must have them all.
    pub is_batched: bool,
}

struct Expected {
    need: Need,
    shape: Vec<usize>,
    item_axes: Vec<usize>,
    batch_axes: Vec<usize>,
}

#[derive(FromPyObject)]
enum Work {
    Recipe(Py<Recipe>),
    Chain(Py<Compiled>),
}

#[pyclass(frozen, module = "teamblas._native")]
pub struct Call {
    place: Place,
    work: Work,
    batch: Vec<usize>,
    arguments: Vec<Expected>,
}

#[pymethods]
impl Call {
    /// Each argument is described by its shape, and by those of its axes that belong to an item.
    #[new]
    fn new(
        place: &Place,
        work: Work,
        batch: Vec<usize>,
        arguments: Vec<(Vec<usize>, Vec<usize>)>,
    ) -> PyResult<Self> {
        let count = batch
            .iter()
            .try_fold(1_isize, |count, &len| count.checked_mul(len.max(1).try_into().ok()?));
        require!(count.is_some(), "the batch shape {batch:?} is too large");
        let extents =
            |shape: &[usize], axes: &[usize]| Vec::from_iter(axes.iter().map(|&axis| shape[axis]));
        let (mut all, mut items) = (Vec::new(), Vec::new());
        for (shape, item_axes) in arguments {
            let batch_axes =
                Vec::from_iter((0..shape.len()).filter(|axis| !item_axes.contains(axis)));
            require!(
                item_axes.len() + batch_axes.len() == shape.len(),
                "expected different axes of the array"
            );
            items.push(extents(&shape, &item_axes));
            all.push(Expected { need: Need::default(), shape, item_axes, batch_axes });
        }
        let needs = match &work {
            Work::Recipe(recipe) => recipe.get().needs(place, &items)?,
            Work::Chain(chain) => chain.get().needs(place, &items)?,
        };
        for (argument, need) in all.iter_mut().zip(needs) {
            let own = extents(&argument.shape, &argument.batch_axes);
            let stretches =
                own.iter().rev().zip(batch.iter().rev()).all(|(own, len)| own == len || *own == 1);
            let fits = match (need.is_batched, need.is_written) {
                (false, _) => own.is_empty(),
                (true, true) => own == batch,
                (true, false) => own.len() <= batch.len() && stretches,
            };
            require!(fits, "the batch shape {own:?} does not suit {batch:?}");
            argument.need = need;
        }
        Ok(Self { place: place.clone(), work, batch, arguments: all })
    }

    /// Arrays are buffers on the CPU, and DLPack capsules on a GPU. It gives `None` if it is known that no item failed.
    #[pyo3(signature = (arguments, extras = None))]
    fn run(
        &self,
        py: Python<'_>,
        arguments: &Bound<'_, PyList>,
        extras: Option<Vec<Extra>>,
    ) -> PyResult<Option<Report>> {
        // Another thread may change the list, but these references keep the capsules.
        let arguments: SmallVec<[_; 4]> = arguments.iter().collect();
        require!(
            arguments.len() == self.arguments.len(),
            "expected {} arguments",
            self.arguments.len()
        );
        let (mut held, mut stacks) =
            (SmallVec::<[_; 4]>::new(), Vec::with_capacity(arguments.len()));
        for (number, (expected, argument)) in self.arguments.iter().zip(&arguments).enumerate() {
            let memory = match self.place.device() {
                _ if expected.need.bytes == 0 => Memory::default(),
                Some(device) => dlpack::memory(argument, device)?,
                None => {
                    held.push(Held::new(argument, expected.need.is_written)?);
                    held[held.len() - 1].memory()
                }
            };
            stacks.push(self.part(number, memory)?);
        }
        self.check_overlaps(&stacks)?;

        let batch = Batch::new(&self.batch, &stacks);
        // SAFETY: the arguments have the shapes and meet the needs that the work gave, and are held until it returns. On a
        // GPU, their owners free them in the order of the stream.
        let report = py.detach(|| unsafe {
            match &self.work {
                Work::Recipe(recipe) => recipe.get().run(&self.place, &batch, &stacks),
                Work::Chain(chain) => {
                    chain.get().run(&batch, &stacks, extras.as_deref().unwrap_or_default())
                }
            }
        })?;
        Ok(Some(report).filter(|report| !report.0.is_empty()))
    }
}

impl Call {
    /// Checks one argument by itself, and parts its axes.
    fn part(&self, number: usize, memory: Memory) -> PyResult<Stack<'_>> {
        let Expected { need, shape, item_axes, batch_axes } = &self.arguments[number];
        let has_shape = memory.axes.iter().map(|axis| &axis.len).eq(shape);
        require!(
            has_shape && memory.bytes == need.bytes,
            "argument {number} changed during the call"
        );
        // A GPU moves a complex number with one instruction.
        let alignment = need.bytes >> usize::from(need.is_complex && self.place.device().is_none());
        if !memory.is_aligned(alignment) || need.is_written && !memory.nests() {
            return Err(Awkward::new_err(number));
        }
        Ok(Stack { memory, batch_axes, item_axes })
    }

    /// An input that an output would overwrite is to be copied first, as NumPy does.
    fn check_overlaps(&self, stacks: &[Stack]) -> PyResult<()> {
        let is_written = |number: usize| self.arguments[number].need.is_written;
        for output in (0..stacks.len()).filter(|&number| is_written(number)) {
            let overlaps = |&other: &usize| {
                other != output && stacks[output].memory.may_overlap(&stacks[other].memory)
            };
            if let Some(other) = (0..stacks.len()).find(overlaps) {
                require!(!is_written(other), "two outputs may share memory");
                return Err(Awkward::new_err(other));
            }
        }
        Ok(())
    }
}
