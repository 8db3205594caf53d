//! A finished chain, and its kernel for one place.

use pyo3::prelude::*;
use smallvec::SmallVec;
use teamblas::bindings::{self, Role};
use teamblas::{Argument, C64, Element, Executor, FusedKernel, Scalar, View, ViewMut};

use crate::batch::{Batch, Stack, Tile};
use crate::call::Need;
use crate::errors::{OrRaise, SCALARS, refusal, require, with_element};
use crate::maps::{Map, Pattern};
use crate::place::{Place, on_place};
use crate::report::Report;
use crate::with_scalar;

#[pyclass(frozen, module = "teamblas._native")]
pub struct Program(pub bindings::Program);

#[pymethods]
impl Program {
    #[staticmethod]
    fn load(py: Python<'_>, saved: &[u8]) -> PyResult<Self> {
        py.detach(|| bindings::Program::load(saved)).map(Self).or_raise()
    }

    #[getter]
    fn scalar(&self) -> &'static str {
        SCALARS.iter().find(|(_, kind)| *kind == self.0.scalar()).expect("all are named").0
    }

    /// The name, the role, the shape and the type of each.
    #[getter]
    fn parameters(&self) -> Vec<(&str, String, &[usize], &'static str)> {
        let all = self.0.parameters().into_iter();
        all.map(|own| (own.name, format!("{:?}", own.role), own.shape, own.element)).collect()
    }

    fn compile(&self, py: Python<'_>, place: &Place) -> PyResult<Compiled> {
        let kernel = py.detach(|| on_place!(place, exec => with_scalar!(self.0.scalar(), T => {
            self.0.compile::<T, _>(exec).map(|kernel| Box::new((exec.clone(), kernel)) as Box<dyn Kernel>)
        })));
        let parameters =
            Vec::from_iter(self.0.parameters().iter().map(|own| (own.role, own.element)));
        let is_apart = |(role, _): &(Role, _)| {
            !matches!(role, Role::Reduced | Role::Gathered | Role::Scattered | Role::Assembled)
        };
        let takes_parts = !self.0.uses_positions() && parameters.iter().all(is_apart);
        Ok(Compiled { kernel: kernel.or_raise()?, device: place.device(), parameters, takes_parts })
    }
}

/// What an argument has besides its array, or in its place. Each parameter has one.
#[derive(FromPyObject)]
pub enum Extra {
    /// The index map, and whether a scatter overwrites.
    Map(Py<Map>, bool),
    Pattern(Py<Pattern>),
    Number(Option<C64>),
}

#[pyclass(frozen, module = "teamblas._native")]
pub struct Compiled {
    kernel: Box<dyn Kernel>,
    device: Option<usize>,
    parameters: Vec<(Role, &'static str)>,
    /// Whether it gives the same results if it is run on parts of a batch in turn.
    takes_parts: bool,
}

#[pymethods]
impl Compiled {
    fn describe(&self) -> String {
        self.kernel.describe()
    }
}

impl Compiled {
    /// What it asks of its arguments. The library checks the shapes of their items.
    pub fn needs(&self, place: &Place, items: &[Vec<usize>]) -> PyResult<Vec<Need>> {
        require!(place.device() == self.device, "the kernel is for another device");
        require!(items.len() == self.parameters.len(), "expected an argument for each parameter");
        let need = |&(role, element): &(Role, &str)| {
            Ok(Need {
                bytes: if role == Role::Scalar {
                    0
                } else {
                    with_element!(element, S => size_of::<S>())?
                },
                is_complex: element.starts_with('c'),
                is_written: !matches!(
                    role,
                    Role::Input | Role::Shared | Role::Scalar | Role::Gathered
                ),
                is_batched: matches!(role, Role::Input | Role::Output | Role::Updated),
            })
        };
        self.parameters.iter().map(need).collect()
    }

    /// # Safety
    /// The arguments must meet its [needs](Self::needs) in the memory of its place, and `batch` be theirs.
    pub unsafe fn run(
        &self,
        batch: &Batch,
        arguments: &[Stack],
        extras: &[Extra],
    ) -> PyResult<Report> {
        require!(
            self.takes_parts || batch.sheets() == 1,
            "a chain that reduces, or uses positions or index maps, takes at most two batch axes, unless their strides \
             let the others merge; make the arrays contiguous"
        );
        let mut report = Report::default();
        for sheet in 0..batch.sheets() {
            // SAFETY: the arguments meet this program's needs and `batch` is theirs, and `sheet` is one of that batch's.
            unsafe {
                self.kernel.run(&self.parameters, (batch, sheet), arguments, extras, &mut report)
            }?;
        }
        Ok(report)
    }
}

/// A kernel with its executor, whatever their types.
trait Kernel: Send + Sync {
    fn describe(&self) -> String;

    /// # Safety
    /// As for [`Compiled::run`].
    unsafe fn run(
        &self,
        parameters: &[(Role, &str)],
        sheet: (&Batch, usize),
        arguments: &[Stack],
        extras: &[Extra],
        report: &mut Report,
    ) -> PyResult<()>;
}

impl<T: Scalar, E: Executor> Kernel for (E, FusedKernel<T, E>) {
    fn describe(&self) -> String {
        self.1.to_string()
    }

    unsafe fn run(
        &self,
        parameters: &[(Role, &str)],
        (batch, sheet): (&Batch, usize),
        arguments: &[Stack],
        extras: &[Extra],
        report: &mut Report,
    ) -> PyResult<()> {
        let ((exec, kernel), tile) = (self, batch.tile(batch.counts(), sheet));
        let convert = |(number, (&(role, element), stack)): (usize, (&(Role, &str), &Stack))| {
            let is_batch =
                matches!(role, Role::Output | Role::Updated) || !stack.batch_axes.is_empty();
            let raw = Raw { exec, stack, tile: is_batch.then_some((&tile, number)) };
            // SAFETY: by the needs, the argument has elements of this size, and is writable if its role is.
            unsafe {
                Ok(match (role, extras.get(number)) {
                    (Role::Scalar, Some(&Extra::Number(Some(value)))) => T::narrow(value).into(),
                    (Role::Input | Role::Shared, _) => {
                        with_element!(element, S => raw.view::<S>()?.into())?
                    }
                    (Role::Output | Role::Updated | Role::Reduced, _) => {
                        with_element!(element, S => raw.view_mut::<S>()?.into())?
                    }
                    (Role::Gathered, Some(Extra::Map(map, _))) => {
                        map.get().on(exec)?.gather(raw.view::<T>()?)
                    }
                    (Role::Scattered, Some(Extra::Map(map, false))) => {
                        map.get().on(exec)?.scatter(raw.view_mut::<T>()?)
                    }
                    (Role::Scattered, Some(Extra::Map(map, true))) => {
                        map.get().on(exec)?.overwrite(raw.view_mut::<T>()?)
                    }
                    (Role::Assembled, Some(Extra::Pattern(pattern))) => {
                        pattern.get().on(exec)?.scatter(raw.view_mut::<T>()?)
                    }
                    _ => {
                        return Err(refusal(format!(
                            "argument {number} does not suit its parameter"
                        )));
                    }
                })
            }
        };
        let mut all: Vec<Argument<E::Memory>> = Vec::with_capacity(arguments.len());
        for argument in parameters.iter().zip(arguments).enumerate() {
            all.push(convert(argument)?);
        }
        report.note(exec, (batch, batch.counts(), sheet), kernel.run_with_status(all).or_raise()?);
        Ok(())
    }
}

/// An argument on its way to being a view.
struct Raw<'a, 'b, E> {
    exec: &'a E,
    stack: &'b Stack<'b>,
    /// The items that it is a batch of, and its number among the arguments.
    tile: Option<(&'b Tile, usize)>,
}

/// Defines a method that makes a view of this type.
macro_rules! viewing {
    ($method:ident, $View:ident) => {
        /// # Safety
        /// As for `from_raw`, of which the layout is that of the argument.
        unsafe fn $method<S: Element>(
            &self,
        ) -> PyResult<$View<'a, S, teamblas::Dynamic, E::Memory>> {
            let (memory, item) = (&self.stack.memory, || self.stack.item());
            let extents = &SmallVec::<[_; 8]>::from_iter(item().map(|axis| axis.len))[..];
            let (offset, steps, counts) = match self.tile {
                Some((tile, k)) => {
                    (tile.offsets[k], [tile.steps[0][k], tile.steps[1][k]], &tile.counts[..])
                }
                None => (0, [0; 2], &[][..]),
            };
            let batch_rank = if let [_, 1] = counts { 1 } else { counts.len() };
            let strides = steps.into_iter().take(batch_rank).chain(item().map(|axis| axis.stride));
            let (first, strides) = (
                memory.address(offset).cast::<S>(),
                SmallVec::<[_; 8]>::from_iter(strides.map(|own| memory.in_elements(own))),
            );
            // SAFETY: the offset and the strides are the argument's own, so each index reaches an entry that the caller keeps live.
            let view = unsafe {
                match counts[..batch_rank] {
                    [rows, cols] => {
                        $View::from_raw(self.exec, first, (rows, cols, extents), strides)
                    }
                    [count] => $View::from_raw(self.exec, first, (count, extents), strides),
                    _ => $View::from_raw(self.exec, first, extents, strides),
                }
            };
            view.or_raise()
        }
    };
}

impl<'a, E: Executor> Raw<'a, '_, E> {
    viewing!(view, View);
    viewing!(view_mut, ViewMut);
}
