//! Arguments by name, and a call that keeps some of them.

use std::fmt;

use super::FusedKernel;
use super::check::Agreement;
use crate::argument::Data;
use crate::error::{Error, Result, error};
use crate::{Argument, Executor, ItemList, Scalar, Status};

/// A `BoundCall` is a [`FusedKernel`] together with some or all of its arguments, which have been checked and are not
/// checked again. [`FusedKernel::bind`] makes one.
///
/// It borrows them for as long as it lives. So bind what stays the same, and leave to each run the vectors that other
/// code works on in between.
///
/// ```
/// use teamblas::{Array, Chain, Cpu};
///
/// let (cpu, chain) = (Cpu::new(), Chain::<f64>::new());
/// chain.output("y", chain.input("a", [2, 2]).matmul(chain.input("x", [2])));
/// let kernel = chain.compile(&cpu)?;
///
/// let a = Array::from_vec(vec![1.0, 1.0, 1.0, 0.0, 2.0, 0.0, 0.0, 1.0], (2, [2, 2]))?;
/// let mut multiply = kernel.bind([("a", a.view().into())])?;
/// let (mut x, mut y) = (Array::from_vec(vec![1.0, 0.0, 1.0, 1.0], (2, [2]))?, Array::zeros(&cpu, (2, [2]))?);
/// for _ in 0..10 {
///     multiply.run([("x", x.view().into()), ("y", y.view_mut().into())])?;
///     std::mem::swap(&mut x, &mut y);
/// }
/// assert_eq!(x.as_slice(), [89.0, 55.0, 1024.0, 1.0]);
/// # Ok::<(), teamblas::Error>(())
/// ```
pub struct BoundCall<'a, T: Scalar, E: Executor> {
    kernel: &'a FusedKernel<T, E>,
    arguments: Places<'a, E::Memory>,
    agreement: Agreement<'a, E::Memory>,
    list: Option<&'a ItemList<E::Memory>>,
    /// They are empty between runs, and are kept so that a run allocates nothing.
    spare: (Places<'a, E::Memory>, Vec<Argument<'a, E::Memory>>),
}

/// The argument of each parameter, if it has been given.
type Places<'a, M> = Vec<Option<Argument<'a, M>>>;

impl<T: Scalar, E: Executor> FusedKernel<T, E> {
    /// Runs the chain on every item, given each argument beside the name of its parameter, in any order.
    /// [`Chain::reduce`](crate::Chain::reduce) has an example.
    ///
    /// # Errors
    /// It fails as [`run`](Self::run) does. It also fails with [`Argument`](crate::ErrorKind::Argument) if a name is
    /// unknown, repeated or missing, or belongs to two parameters, and the message then lists the names.
    pub fn run_named<'a>(
        &'a self,
        arguments: impl IntoIterator<Item = (&'a str, Argument<'a, E::Memory>)>,
    ) -> Result<()> {
        self.bind(arguments)?.run([])
    }

    /// Checks some or all of the arguments, each beside the name of its parameter, and keeps them for many runs.
    /// [`BoundCall`] has an example.
    ///
    /// # Errors
    /// It refuses the arguments that [`run_named`](Self::run_named) does, except that names may be missing.
    pub fn bind<'a, 'n>(
        &'a self,
        arguments: impl IntoIterator<Item = (&'n str, Argument<'a, E::Memory>)>,
    ) -> Result<BoundCall<'a, T, E>> {
        let mut bound = Vec::from_iter(self.graph.parameters.iter().map(|_| None));
        let mut agreement = Agreement::NEW;
        self.place(&self.exec, arguments, &mut bound, &mut agreement)?;
        Ok(BoundCall {
            kernel: self,
            arguments: bound,
            agreement,
            list: None,
            spare: Default::default(),
        })
    }

    /// Checks each argument, and puts it in the place of its parameter.
    fn place<'a, 'n>(
        &'a self,
        exec: &E,
        arguments: impl IntoIterator<Item = (&'n str, Argument<'a, E::Memory>)>,
        places: &mut [Option<Argument<'a, E::Memory>>],
        agreement: &mut Agreement<'a, E::Memory>,
    ) -> Result<()> {
        for (name, argument) in arguments {
            let number = self.number_of(name)?;
            if places[number].is_some() {
                return Err(self.bad_name(name, "is given twice"));
            }
            agreement.admit::<T>(exec, &self.graph.parameters[number], &argument)?;
            places[number] = Some(argument);
        }
        Ok(())
    }

    fn number_of(&self, name: &str) -> Result<usize> {
        let known = self.numbers.get(name).ok_or_else(|| self.bad_name(name, "is unknown"))?;
        known.ok_or_else(|| self.bad_name(name, "belongs to more than one parameter"))
    }

    fn bad_name(&self, name: &str, fault: &str) -> Error {
        error!(
            Argument,
            "chain: the name {name:?} {fault}; expected one argument for each of {:?}",
            self.names()
        )
    }
}

/// For the C interface, whose context may have moved to another stream since the chain was compiled.
#[cfg(feature = "capi")]
impl<T: Scalar, E: Executor> FusedKernel<T, E> {
    pub(crate) fn parameter(&self, name: &str) -> Result<&crate::ir::Parameter> {
        self.number_of(name).map(|number| &self.graph.parameters[number])
    }

    /// It refuses a batch of other than so many `items`, if those are given.
    ///
    /// # Safety
    /// `exec` must have the instruction set, or share the kernels, of the kernel's own executor.
    pub(crate) unsafe fn run_named_on<'a>(
        &'a self,
        exec: &E,
        arguments: Vec<(&str, Argument<'a, E::Memory>)>,
        items: Option<usize>,
    ) -> Result<Status> {
        let (mut places, mut agreement) =
            (Vec::from_iter(self.graph.parameters.iter().map(|_| None)), Agreement::NEW);
        self.place(exec, arguments, &mut places, &mut agreement)?;
        let all = places
            .into_iter()
            .zip(self.names())
            .map(|(place, name)| place.ok_or_else(|| self.bad_name(name, "is missing")));
        let (all, [expected, _]) = (all.collect::<Result<Vec<_>>>()?, agreement.counts());
        match items.filter(|&found| found != expected) {
            Some(found) => {
                Err(error!(BatchCount, "info: expected {expected} items, found {found}"))
            }
            // SAFETY: `exec` compiles as the kernel's own executor does. Each argument has been admitted, and those that are
            // writable are borrowed exclusively.
            None => unsafe { self.launch(exec, &agreement, &all) },
        }
    }
}

impl<'a, T: Scalar, E: Executor> BoundCall<'a, T, E> {
    /// Makes each run take only the items of a list. [`ItemList`] has an example.
    ///
    /// # Errors
    /// It fails with [`BatchCount`](crate::ErrorKind::BatchCount) if the list is of another batch than the arguments or an
    /// index map takes other items, and with [`WrongDevice`](crate::ErrorKind::WrongDevice) if the list is on another
    /// device.
    pub fn only(mut self, list: &'a ItemList<E::Memory>) -> Result<Self> {
        self.agreement.admit_list(&self.kernel.exec, list)?;
        Ok(Self { list: Some(list), ..self })
    }

    /// Runs the chain, given the arguments that were not bound. If all were, pass `[]`. It fails as
    /// [`FusedKernel::run_named`] does.
    pub fn run<'b>(
        &mut self,
        others: impl IntoIterator<Item = (&'b str, Argument<'b, E::Memory>)>,
    ) -> Result<()> {
        self.run_with_status(others)?.check()
    }

    /// Runs the chain as [`run`](Self::run) does, but returns the items that failed in a [`Status`], as
    /// [`FusedKernel::run_with_status`] does.
    pub fn run_with_status<'b>(
        &mut self,
        others: impl IntoIterator<Item = (&'b str, Argument<'b, E::Memory>)>,
    ) -> Result<Status> {
        let (kernel, mut agreement) = (self.kernel, self.agreement);
        let (mut places, mut all) = std::mem::take(&mut self.spare);
        places
            .extend(self.arguments.iter_mut().map(|bound| bound.as_mut().map(Argument::reborrow)));
        // This shortens their lifetime to that of the bound ones.
        #[expect(clippy::map_identity)]
        let others = others.into_iter().map(|(name, other)| -> (_, Argument<_>) { (name, other) });
        kernel.place(&kernel.exec, others, &mut places, &mut agreement)?;
        for (place, parameter) in places.drain(..).zip(&kernel.graph.parameters) {
            all.push(place.ok_or_else(|| kernel.bad_name(&parameter.name, "is missing"))?);
        }
        all.extend(
            self.list
                .map(|list| Argument { element: T::ELEMENT, data: Data::Listed(&list.subset) }),
        );
        // SAFETY: each argument has been admitted, and those that are writable are borrowed exclusively.
        let status = unsafe { kernel.launch(&kernel.exec, &agreement, &all) };
        self.spare = (emptied(places), emptied(all));
        status
    }
}

/// An empty vector for another lifetime. Collecting in place keeps the memory.
fn emptied<A, B>(vector: Vec<A>) -> Vec<B> {
    vector.into_iter().filter_map(|_| None).collect()
}

impl<T: Scalar, E: Executor> fmt::Debug for BoundCall<'_, T, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.kernel.names().into_iter().zip(&self.arguments)).finish()
    }
}
