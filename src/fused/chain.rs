//! A chain, and the steps that begin and end it.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::marker::PhantomData;

use super::recording::Caller;
use super::{FusedKernel, Item};
use crate::error::{Result, ensure};
use crate::ir::{Action, ChainGraph, Kind, Literal, Op, Parameter, Port, Recorder};
use crate::scalar::ElementKind;
use crate::view::Layout;
use crate::{Element, Executor, Scalar};

/// A `Chain` records what is done to one item, so that it can be run on whole batches in one pass over memory.
///
/// Its methods declare *parameters*, which are its named inputs and outputs, and give [`Item`]s to compute with. Each
/// operation on those records a *step*. The compiled [`FusedKernel`] takes one [`Argument`](crate::Argument) for each
/// parameter, in the order in which they were declared.
///
/// # Errors
/// No step returns a `Result`. The first fault is kept, with the file and line of the step that made it, and
/// [`compile`](Self::compile) returns it. Besides the faults that each step lists, these are common to all:
///
/// - A value has at most 6 axes, and a step can only name an axis that its operand has. Otherwise the kind is
///   [`Rank`](crate::ErrorKind::Rank).
/// - A value has at most 2^20 entries, and no extent of 0. Otherwise the kind is [`Shape`](crate::ErrorKind::Shape).
/// - A chain has at most 131,072 steps, where a number counts as one, `select` as three and a comparison as four. It uses
///   only its own items, and declares no output within the closure of a step such as [`map`](Self::map). Otherwise the kind
///   is [`Argument`](crate::ErrorKind::Argument).
///
/// # Example
/// ```
/// use teamblas::{Array, Chain, Cpu};
///
/// let chain = Chain::new();
/// let (a, x, shift) = (chain.input("a", [2, 2]), chain.input("x", [2]), chain.scalar("shift"));
/// chain.output("y", (a.matmul(x) + shift).max(0.0));
///
/// let cpu = Cpu::new(); // or teamblas::Cuda::new(0)?
/// let kernel = chain.compile(&cpu)?;
/// let a = Array::from_slice(&cpu, &[1.0, 2.0, -3.0, -4.0].repeat(50), (50, [2, 2]))?;
/// let x = Array::from_slice(&cpu, &[1.0; 100], (50, [2]))?;
/// let mut y = Array::<f64, _>::zeros(&cpu, (50, [2]))?;
/// kernel.run([a.view().into(), x.view().into(), 0.5.into(), y.view_mut().into()])?;
/// assert_eq!(y.to_vec()?[..2], [3.5, 0.0]);
/// # Ok::<(), teamblas::Error>(())
/// ```
#[derive(Debug)]
pub struct Chain<T: Scalar> {
    /// After a fault, only that is kept.
    pub(super) recorder: RefCell<Result<Recorder>>,
    pub(super) caller: Cell<Option<Caller>>,
    /// The user's file and line, if those are of another language.
    pub(super) foreign_place: RefCell<Option<String>>,
    /// The constants that have been marked as mirror-symmetric.
    pub(super) mirrored: RefCell<HashSet<usize>>,
    /// The numbers of the open closures whose items must not outlive them, and the last number that one was given.
    pub(super) regions: RefCell<Vec<usize>>,
    pub(super) last_region: Cell<usize>,
    scalar: PhantomData<T>,
}

impl<T: Scalar> Chain<T> {
    /// Makes a chain that has no steps yet.
    pub fn new() -> Self {
        let (caller, foreign_place, mirrored, regions, last_region, scalar) = Default::default();
        Self {
            recorder: RefCell::new(Ok(Recorder::new(T::KIND))),
            caller,
            foreign_place,
            mirrored,
            regions,
            last_region,
            scalar,
        }
    }

    /// Declares an input batch with items of this shape, and gives its item. Its argument is a view, which all items share
    /// if it has no batch axes. [`Chain`] has an example.
    #[track_caller]
    pub fn input(&self, name: &str, shape: impl AsRef<[usize]>) -> Item<'_, T> {
        self.load("input", name, Kind::Input, shape.as_ref())
    }

    /// Declares an [`input`](Self::input) that is stored as another type: integers such as a material's number, or `f32`
    /// under a chain of `f64`. `compile` fails with [`Argument`](crate::ErrorKind::Argument) unless both types are real, or
    /// both complex.
    ///
    /// Each entry becomes an `f64`, and then a number of the chain's type. So an integer is exact up to 2^53, or in a
    /// chain of `f32` up to 2^24.
    ///
    /// ```
    /// use teamblas::{Chain, Cpu, View, ViewMut};
    ///
    /// let (chain, mut stresses) = (Chain::<f64>::new(), [0.0_f32; 2]);
    /// let modulus = chain.constant(&[70.0, 210.0], [2]).take(0, chain.input_as::<u8>("material", []));
    /// chain.output_as::<f32>("stress", modulus * chain.input_as::<f32>("strain", []));
    /// let (materials, strains) = (View::new(&[1_u8, 0], (2, []))?, View::new(&[0.5_f32; 2], (2, []))?);
    /// chain.compile(&Cpu::new())?.run([materials.into(), strains.into(), ViewMut::new(&mut stresses, (2, []))?.into()])?;
    /// assert_eq!(stresses, [105.0, 35.0]);
    /// # Ok::<(), teamblas::Error>(())
    /// ```
    #[track_caller]
    pub fn input_as<S: Element>(&self, name: &str, shape: impl AsRef<[usize]>) -> Item<'_, T> {
        let shape = shape.as_ref();
        self.attempt("input_as", || {
            let parameter = self.declare(name, Kind::Input, shape, Self::stored_as::<S>()?)?;
            self.leaf(shape, Action::Load(Port::Argument(parameter)))
        })
    }

    /// Declares an input that all items are known to share, such as a basis, which makes it cheaper. Its argument is a view
    /// of this shape with no batch axes.
    ///
    /// ```
    /// # use teamblas::*;
    /// let (chain, mut sums) = (Chain::<f64>::new(), [10.0, 20.0]);
    /// let (weights, values) = (chain.shared("weights", [2]), chain.input("values", [2]));
    /// chain.add_to("sums", weights.dot(values));
    /// let (weights, values) = (View::new(&[0.5, 0.5], [2])?, View::new(&[1.0, 3.0, 4.0, 6.0], (2, [2]))?);
    /// chain.compile(&Cpu::new())?.run([weights.into(), values.into(), ViewMut::new(&mut sums, (2, []))?.into()])?;
    /// assert_eq!(sums, [12.0, 25.0]);
    /// # Ok::<(), Error>(())
    /// ```
    #[track_caller]
    pub fn shared(&self, name: &str, shape: impl AsRef<[usize]>) -> Item<'_, T> {
        self.load("shared", name, Kind::Shared, shape.as_ref())
    }

    /// Declares one number that all items share, and that may change from run to run. Its argument is that number. [`Chain`]
    /// has an example.
    #[track_caller]
    pub fn scalar(&self, name: &str) -> Item<'_, T> {
        self.load("scalar", name, Kind::Scalar, &[])
    }

    /// Declares an input whose items, of this shape, are picked out of one global vector through an
    /// [`IndexMap`](crate::IndexMap). That type has an example. Its argument is
    /// [`IndexMap::gather`](crate::IndexMap::gather).
    #[track_caller]
    pub fn gather(&self, name: &str, shape: impl AsRef<[usize]>) -> Item<'_, T> {
        self.load("gather", name, Kind::Gathered, shape.as_ref())
    }

    /// Gives an item of these row-major values, which are compiled in and take no argument. On CUDA this is the fastest form
    /// for a basis matrix.
    ///
    /// If the values do not fit the shape, `compile` fails as [`View::new`](crate::View::new) does. [`map`](Self::map) has
    /// an example.
    #[track_caller]
    pub fn constant(&self, values: &[T], shape: impl AsRef<[usize]>) -> Item<'_, T> {
        // `as_ref` may answer differently each time, so the shape that is checked must be the one that is kept.
        let shape = shape.as_ref();
        self.attempt("constant", || {
            Layout::covering(shape, values.len())?;
            let values = values.iter().map(|value| Literal::new(value.widen())).collect();
            self.leaf(shape, Action::Constant(values))
        })
    }

    /// Gives the item's index in its batch, as a number that takes no argument. Two batch axes are counted through in
    /// row-major order. In `f32` it is exact up to 2^24. [`update`](Self::update) has an example.
    #[track_caller]
    pub fn position(&self) -> Item<'_, T> {
        self.attempt("position", || self.leaf(&[], Action::Load(Port::Position)))
    }

    /// Declares an output batch that receives `value`. Its argument is a writable view whose items have the shape of
    /// `value`. [`Chain`] has an example.
    #[track_caller]
    pub fn output(&self, name: &str, value: Item<'_, T>) {
        self.attempt("output", || {
            self.store(self.declare(name, Kind::Output, &value.shape(), None)?, value)
        });
    }

    /// Declares an [`output`](Self::output) that is stored in another precision. Each entry is rounded to the nearest.
    /// [`input_as`](Self::input_as) has an example, and the same rule for the type.
    #[track_caller]
    pub fn output_as<S: Scalar>(&self, name: &str, value: Item<'_, T>) {
        self.attempt("output_as", || {
            self.store(
                self.declare(name, Kind::Output, &value.shape(), Self::stored_as::<S>()?)?,
                value,
            )
        });
    }

    /// Declares an [`output`](Self::output) to which `value` is added, in place of overwriting it. [`shared`](Self::shared)
    /// has an example.
    #[track_caller]
    pub fn add_to(&self, name: &str, value: Item<'_, T>) {
        self.replace("add_to", name, &value.shape(), |old| self.pointwise(Op::Add, &[old, value]));
    }

    /// Declares a batch of items of this shape, each of which is replaced by what `new` makes of it. Its argument
    /// is a writable view, and comes before those of any parameters that `new` declares.
    ///
    /// `compile` fails with [`Shape`](crate::ErrorKind::Shape) if `new` returns another shape.
    ///
    /// ```
    /// use teamblas::{Chain, Cpu, ViewMut};
    ///
    /// let (chain, mut x) = (Chain::<f64>::new(), [1.0, 2.0, 3.0]);
    /// chain.update("x", [], |x| x * x + chain.position());
    /// chain.compile(&Cpu::new())?.run([ViewMut::new(&mut x, (3, []))?.into()])?;
    /// assert_eq!(x, [1.0, 5.0, 11.0]);
    /// # Ok::<(), teamblas::Error>(())
    /// ```
    #[track_caller]
    pub fn update<'c>(
        &'c self,
        name: &str,
        shape: impl AsRef<[usize]>,
        new: impl FnOnce(Item<'c, T>) -> Item<'c, T>,
    ) {
        self.replace("update", name, shape.as_ref(), |old| Ok(new(old)));
    }

    #[track_caller]
    fn replace<'c>(
        &'c self,
        step: &'static str,
        name: &str,
        shape: &[usize],
        new: impl FnOnce(Item<'c, T>) -> Result<Item<'c, T>>,
    ) {
        let parameter = self.edit(|recorder| recorder.graph().parameters.len()).unwrap_or(0);
        let value = new(self.load(step, name, Kind::Output, shape));
        self.attempt(step, || {
            let found = value.clone()?.shape();
            ensure!(
                found == shape,
                Shape,
                "expected a new value of shape {shape:?}, found {found:?}"
            );
            self.store(parameter, value?)
        });
    }

    /// Declares a global vector into which the entries of `value` are added through an [`IndexMap`](crate::IndexMap), in the
    /// order of the map's items and entries. That type has an example. Its argument is
    /// [`IndexMap::scatter`](crate::IndexMap::scatter) or [`IndexMap::overwrite`](crate::IndexMap::overwrite).
    ///
    /// A value whose turn has not come waits in a buffer, which the kernel keeps, for a second pass.
    #[track_caller]
    pub fn scatter_add(&self, name: &str, value: Item<'_, T>) {
        self.scatter("scatter_add", name, value, false);
    }

    /// Declares a [`scatter_add`](Self::scatter_add) that adds atomically, and so needs no buffer or second pass. The order
    /// of the additions, and so their rounding, may change from run to run. It takes the same argument, so it can replace
    /// that step in the example of [`IndexMap`](crate::IndexMap).
    #[track_caller]
    pub fn scatter_add_atomic(&self, name: &str, value: Item<'_, T>) {
        self.scatter("scatter_add_atomic", name, value, true);
    }

    /// Declares the values of a sparse matrix, into which `matrix` is added in the order of the items. Its argument
    /// is [`SparsityPattern::scatter`](crate::SparsityPattern::scatter), which has an example.
    ///
    /// `compile` fails with [`Rank`](crate::ErrorKind::Rank) unless `matrix` has two axes.
    #[track_caller]
    pub fn assemble(&self, name: &str, matrix: Item<'_, T>) {
        self.attempt("assemble", || {
            let shape = matrix.shape();
            ensure!(shape.len() == 2, Rank, "expected a matrix, found shape {shape:?}");
            self.store(self.declare(name, Kind::Assembled, &shape, None)?, matrix)
        });
    }

    /// Compiles the steps so far to a kernel for `exec`. [`Chain`] has an example.
    ///
    /// # Errors
    /// It returns the [first fault](Chain#errors) of any step. It also fails with [`Argument`](crate::ErrorKind::Argument)
    /// if the chain has no output, and with [`Scratch`](crate::ErrorKind::Scratch) if the values that one item needs at once
    /// take more than 1 GiB.
    pub fn compile<E: Executor>(&self, exec: &E) -> Result<FusedKernel<T, E>> {
        let (graph, messages) = self.finished()?;
        FusedKernel::new(exec, graph, messages)
    }

    /// Its graph, and the messages of its failures.
    pub(crate) fn finished(&self) -> Result<(ChainGraph, Vec<String>)> {
        let (graph, messages) = self.edit(|recorder| recorder.finish())??;
        ensure!(!graph.steps.is_empty(), Argument, "compile: the chain has no output");
        Ok((graph, messages))
    }

    #[track_caller]
    fn load(&self, step: &'static str, name: &str, kind: Kind, shape: &[usize]) -> Item<'_, T> {
        self.attempt(step, || {
            self.leaf(shape, Action::Load(Port::Argument(self.declare(name, kind, shape, None)?)))
        })
    }

    #[track_caller]
    fn scatter(&self, step: &'static str, name: &str, value: Item<T>, atomic: bool) {
        self.attempt(step, || {
            self.store(self.declare(name, Kind::Scattered { atomic }, &value.shape(), None)?, value)
        });
    }

    pub(super) fn store(&self, parameter: usize, value: Item<T>) -> Result<Item<'_, T>> {
        let (access, is_closure) =
            (value.read(self)?, self.edit(|recorder| recorder.scope.is_closure)?);
        ensure!(
            !is_closure,
            Argument,
            "expected outputs outside the closures of other steps; return the value from the closure"
        );
        self.push(&value.shape(), Action::Store(Port::Argument(parameter)), vec![access])
    }

    fn stored_as<S: Element>() -> Result<Option<ElementKind>> {
        let [own, stored] = [T::ELEMENT, S::ELEMENT];
        ensure!(
            own.is_complex == stored.is_complex,
            Argument,
            "expected a {} type for a chain of {}, found {}",
            if own.is_complex { "complex" } else { "real" },
            own.name,
            stored.name
        );
        Ok(Some(stored).filter(|&stored| stored != own))
    }

    pub(super) fn declare(
        &self,
        name: &str,
        kind: Kind,
        shape: &[usize],
        stored: Option<ElementKind>,
    ) -> Result<usize> {
        self.edit(|recorder| {
            let parameters = &mut recorder.graph().parameters;
            parameters.push(Parameter { name: name.into(), kind, shape: shape.to_vec(), stored });
            parameters.len() - 1
        })
    }
}

impl<T: Scalar> Default for Chain<T> {
    fn default() -> Self {
        Self::new()
    }
}
