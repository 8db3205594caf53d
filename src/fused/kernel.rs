//! A compiled chain, and the checks on its arguments.

use std::fmt;
use std::marker::PhantomData;

use crate::argument::Data;
use crate::error::{Error, ErrorKind, Result, ensure, error};
use crate::ir::{Action, ChainGraph, Kind, Parameter};
use crate::view::{Dynamic, Layout};
use crate::{Argument, Executor, Scalar, Status};

/// A [`Chain`](crate::Chain) compiled for one executor. It runs on any batch count and layout.
///
/// It prints as what it runs. On the CPU that is a line that says whether it is machine code or interpreted, to which
/// `{:#}` adds its loops. On CUDA it is the source of its kernel for row-major arguments with no gaps.
pub struct FusedKernel<T: Scalar, E: Executor> {
    exec: E,
    graph: ChainGraph,
    compiled: E::ChainKernel,
    scalar: PhantomData<T>,
}

impl<T: Scalar, E: Executor> FusedKernel<T, E> {
    pub(super) fn new(exec: &E, graph: ChainGraph) -> Result<Self> {
        Ok(Self {
            compiled: exec.compile_chain(&graph).map_err(|error| with_shape(error, &graph))?,
            exec: exec.clone(),
            graph,
            scalar: PhantomData,
        })
    }

    /// Runs the chain on every item, given one argument for each parameter in the order in which
    /// they were declared. On CUDA it returns once the work is queued.
    ///
    /// # Errors
    /// If an argument is of the wrong kind, type, shape or device, or the batch counts do not agree.
    /// Nothing has then been written.
    ///
    /// If a solver fails on an item, that is an error of kind [`Numerical`](crate::ErrorKind::Numerical),
    /// after all other items have been done. On CUDA a chain with such a step therefore waits for the device.
    pub fn run<'a>(&self, arguments: impl AsMut<[Argument<'a, E::Memory>]>) -> Result<()> {
        self.run_with_status(arguments)?.check()
    }

    /// As [`run`](Self::run), but it leaves the failures of items to the caller, and so never waits. What
    /// a failed item stores or scatters is unspecified.
    pub fn run_with_status<'a>(
        &self,
        mut arguments: impl AsMut<[Argument<'a, E::Memory>]>,
    ) -> Result<Status> {
        let (arguments, parameters) = (&*arguments.as_mut(), &self.graph.parameters);
        let names = || parameters.iter().map(|parameter| &parameter.name).collect::<Vec<_>>();
        ensure!(
            arguments.len() == parameters.len(),
            Argument,
            "chain: expected arguments for {:?}, found {}",
            names(),
            arguments.len()
        );

        let mut batch: Option<(&str, &Layout<Dynamic>)> = None;
        for (parameter, argument) in parameters.iter().zip(arguments) {
            let name = &parameter.name;
            let checked = self.check(parameter, argument);
            let Some(layout) =
                checked.map_err(|error| error.within(format_args!("chain: argument {name}")))?
            else {
                continue;
            };
            let (other, model) = *batch.get_or_insert((name, layout));
            let counts =
                |layout: &Layout<Dynamic>| (layout.batch_rank, layout.batch.map(|axis| axis.len));
            ensure!(
                counts(layout) == counts(model),
                BatchCount,
                "chain: argument {name}: expected the batch counts of {other}, which has {model}, found {layout}"
            );
        }
        match batch.map_or(0, |(_, layout)| layout.batch[0].len * layout.batch[1].len) {
            0 => Ok(Status::FINE),
            // SAFETY: the arguments have been checked, and the outputs among them are borrowed exclusively.
            count => unsafe { self.exec.run_chain(&self.graph, &self.compiled, count, arguments) },
        }
    }

    /// Returns the layout that counts the argument's items, if it has to have one for each.
    fn check<'a>(
        &self,
        parameter: &Parameter,
        argument: &'a Argument<E::Memory>,
    ) -> Result<Option<&'a Layout<Dynamic>>> {
        let Parameter { name, kind, shape } = parameter;
        let (wanted, items) = match (kind, &argument.data) {
            (Kind::Scalar, Data::Number(_)) if argument.element == T::ELEMENT => return Ok(None),
            (Kind::Scalar, _) => ("a number", None),
            (Kind::Input, Data::View(view)) => ("a view", Some(&view.layout)),
            (Kind::Input, _) => ("a view", None),
            (Kind::Shared, Data::View(view)) if view.layout.batch_rank == 0 => {
                ("a view", Some(&view.layout))
            }
            (Kind::Shared, _) => ("a view with no batch axes", None),
            (Kind::Output, Data::View(view)) if view.writable => {
                ("a writable view", Some(&view.layout))
            }
            (Kind::Output, _) => ("a writable view", None),
            (Kind::Gathered, Data::Indexed(_, map)) => ("a gather", Some(&map.layout)),
            (Kind::Gathered, _) => ("a gather through an index map", None),
            (Kind::Scattered { .. }, Data::Indexed(view, map)) if view.writable => {
                ("a scatter", Some(&map.layout))
            }
            (Kind::Scattered { .. }, _) => ("a scatter through an index map", None),
        };
        let items = items.filter(|_| argument.element == T::ELEMENT);
        let items = items.ok_or_else(|| {
            error!(Argument, "expected {wanted} of type {}, found {argument:?}", T::ELEMENT.name)
        })?;
        let extents = || items.item_axes().iter().map(|axis| axis.len);
        if !extents().eq(shape.iter().copied()) {
            let what = if let Data::Indexed(..) = argument.data { "an index map of " } else { "" };
            let error = error!(Shape, "expected items of shape {shape:?}, found {what}{items}");
            return Err(
                match *kind != Kind::Shared && extents().skip(1).eq(shape.iter().copied()) {
                    true => error
                        .with_hint("if the leading axis counts items, say so with `.batched()`"),
                    false => error,
                },
            );
        }

        if let Data::Indexed(vector, map) = &argument.data {
            let (targets, found) = (map.targets, &vector.layout);
            let fits =
                found.batch_rank == 0 && matches!(found.item_axes(), [axis] if axis.len == targets);
            ensure!(
                fits,
                Shape,
                "expected a vector of shape [{targets}] for the map, found {found}"
            );
        }
        argument.owners().try_for_each(|(owner, _)| self.exec.check_owner("run", name, owner))?;
        Ok(Some(items).filter(|items| items.batch_rank > 0 || *kind == Kind::Output))
    }
}

/// Adds to a count of bytes the shape that the caller can recognise. A solver's own value is hidden from them.
fn with_shape(error: Error, graph: &ChainGraph) -> Error {
    let visible = graph.steps.iter().filter(|step| !matches!(step.action, Action::Call(_)));
    match visible.max_by_key(|step| step.len()) {
        Some(step) if error.kind() == ErrorKind::Scratch => {
            error.with_hint(format_args!("the chain's largest value has shape {:?}", step.shape))
        }
        _ => error,
    }
}

impl<T: Scalar, E: Executor> fmt::Display for FusedKernel<T, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.compiled.fmt(f)
    }
}

impl<T: Scalar, E: Executor> fmt::Debug for FusedKernel<T, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FusedKernel")
            .field("exec", &self.exec)
            .field("parameters", &self.graph.parameters)
            .finish()
    }
}
