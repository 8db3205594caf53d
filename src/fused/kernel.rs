//! A compiled chain.

use std::collections::HashMap;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use super::check::Agreement;
use crate::argument::Data;
use crate::error::{Error, ErrorKind, Result, ensure};
use crate::ir::{Action, ChainGraph, Kind};
use crate::{Argument, Executor, Scalar, Status, ViewMut, scale};

/// A `FusedKernel` is a [`Chain`](crate::Chain) that has been compiled for one executor. It takes every item through all the
/// steps in one pass over memory, and runs on any batch count and layout. [`Chain`](crate::Chain) has an example.
///
/// It prints as what it runs. On the CPU that is a line that says whether it is machine code or interpreted, to which
/// `{:#}` adds its loops. On CUDA it is the source of its kernel for row-major arguments with no gaps.
pub struct FusedKernel<T: Scalar, E: Executor> {
    pub(super) exec: E,
    pub(super) graph: ChainGraph,
    /// The parameter of each name, or `None` if several have it.
    pub(super) numbers: HashMap<String, Option<usize>>,
    compiled: E::ChainKernel,
    /// Those of its failures, if it has any.
    messages: Option<Arc<[String]>>,
    scalar: PhantomData<T>,
}

impl<T: Scalar, E: Executor> FusedKernel<T, E> {
    pub(crate) fn new(exec: &E, graph: ChainGraph, messages: Vec<String>) -> Result<Self> {
        let mut numbers = HashMap::new();
        for (number, parameter) in graph.parameters.iter().enumerate() {
            numbers
                .entry(parameter.name.clone())
                .and_modify(|known| *known = None)
                .or_insert(Some(number));
        }
        Ok(Self {
            numbers,
            compiled: exec.compile_chain(&graph).map_err(|error| with_shape(error, &graph))?,
            messages: (!messages.is_empty()).then(|| messages.into()),
            exec: exec.clone(),
            graph,
            scalar: PhantomData,
        })
    }

    /// Runs the chain on every item, given one argument for each parameter in the order in which
    /// they were declared. [`run_named`](Self::run_named) takes them by name. On CUDA it returns once the work is queued.
    ///
    /// # Errors
    /// It fails with [`Argument`](crate::ErrorKind::Argument) if an argument is missing or is of the wrong kind or type,
    /// with [`Shape`](crate::ErrorKind::Shape) if its items have another shape than its parameter, with
    /// [`BatchCount`](crate::ErrorKind::BatchCount) if the batch axes do not agree, and with
    /// [`WrongDevice`](crate::ErrorKind::WrongDevice) if it is on another device. Nothing has then been written.
    ///
    /// If a solver, a loop or a condition fails on an item, that is an error of kind [`Numerical`](crate::ErrorKind::Numerical),
    /// after all other items have been done. On CUDA a chain with such a step therefore waits for the device.
    pub fn run<'a>(&self, arguments: impl AsMut<[Argument<'a, E::Memory>]>) -> Result<()> {
        self.run_with_status(arguments)?.check()
    }

    /// Runs the chain as [`run`](Self::run) does, but returns the items that failed in a [`Status`], and so never waits for
    /// a GPU. What a failed item stores or scatters is unspecified. [`Item`](crate::Item#solvers) has an example.
    pub fn run_with_status<'a>(
        &self,
        mut arguments: impl AsMut<[Argument<'a, E::Memory>]>,
    ) -> Result<Status> {
        self.run_on(&self.exec, arguments.as_mut())
    }

    /// `exec` must compile as the kernel's own executor does.
    pub(super) fn run_on(&self, exec: &E, arguments: &mut [Argument<E::Memory>]) -> Result<Status> {
        assert_eq!(exec.chain_compiler(), self.exec.chain_compiler());
        let (arguments, parameters) = (&*arguments, &self.graph.parameters);
        ensure!(
            arguments.len() == parameters.len(),
            Argument,
            "chain: expected arguments for {:?}, found {}",
            self.names(),
            arguments.len()
        );
        let mut agreement = Agreement::NEW;
        for (parameter, argument) in parameters.iter().zip(arguments) {
            agreement.admit::<T>(exec, parameter, argument)?;
        }
        // SAFETY: each argument has been admitted, and those that are writable are borrowed exclusively.
        unsafe { self.launch(exec, &agreement, arguments) }
    }

    /// # Safety
    /// `agreement` must have admitted each argument for its parameter, and nothing else may be using those that are
    /// writable. `exec` must compile as the kernel's own executor does.
    pub(super) unsafe fn launch(
        &self,
        exec: &E,
        agreement: &Agreement<E::Memory>,
        arguments: &[Argument<E::Memory>],
    ) -> Result<Status> {
        let [count, taken] = agreement.counts();
        if taken > 0 || self.graph.reduces() {
            // SAFETY: the arguments were admitted, `exec` can run what was compiled, and there are items or reductions.
            let status = unsafe { exec.run_chain(&self.graph, &self.compiled, count, arguments) };
            return Ok(status?.with_messages(&self.messages));
        }
        for (parameter, argument) in self.graph.parameters.iter().zip(arguments) {
            if let (Kind::Scattered { .. }, Data::Indexed { vector, overwrites: true, .. }) =
                (parameter.kind, &argument.data)
            {
                // SAFETY: these are the parts of a writable view of this type.
                let vector = unsafe {
                    ViewMut::from_parts(vector.first.cast(), vector.layout, vector.owner)
                };
                scale(exec, T::ZERO, vector)?;
            }
        }
        Ok(Status::FINE)
    }

    pub(super) fn names(&self) -> Vec<&str> {
        self.graph.parameters.iter().map(|parameter| &parameter.name[..]).collect()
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
