//! The recorder, and the steps that begin and end a chain.

use std::cell::RefCell;
use std::collections::HashSet;
use std::marker::PhantomData;
use std::panic::Location;

use super::{FusedKernel, Item};
use crate::error::{Error, Result, ensure, error};
use crate::ir::{
    Access, Action, ChainGraph, ConstantMatrix, Fold, Kind, Literal, Op, Parameter, Port, Step,
    passes,
};
use crate::view::{Dynamic, Layout};
use crate::{Executor, Scalar};

/// The most axes and entries of one value. Two more axes are left for the batch.
const MAX_RANK: usize = 6;
const MAX_ENTRIES: usize = 1 << 20;

/// Records what is done to one item, to be run on whole batches in one pass over memory.
///
/// Its methods declare parameters, and give [`Item`]s to compute with. The compiled kernel takes one
/// argument for each parameter, in the order in which they were declared.
///
/// No step returns a `Result`. The first fault is kept, with the file and line of the step that made
/// it, and [`compile`](Self::compile) returns it. A value has at most 6 axes and 2^20 entries, and no
/// extent of 0. A chain has at most 131,072 steps, where a number counts as one, `select` as three
/// and a comparison as four.
///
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
    graph: RefCell<Result<ChainGraph>>,
    /// The constants that have been marked as mirror-symmetric.
    mirrored: RefCell<HashSet<usize>>,
    scalar: PhantomData<T>,
}

impl<T: Scalar> Chain<T> {
    /// A chain of no steps.
    pub fn new() -> Self {
        let graph = ChainGraph::new(T::KIND, Vec::new());
        Self { graph: RefCell::new(Ok(graph)), mirrored: RefCell::default(), scalar: PhantomData }
    }

    /// Declares a batch with items of this shape. Its argument is a view, which all items share if
    /// it has no batch axes.
    #[track_caller]
    pub fn input(&self, name: &str, shape: impl AsRef<[usize]>) -> Item<'_, T> {
        self.load("input", name, Kind::Input, shape.as_ref())
    }

    /// Declares an input that all items are known to share, which makes it cheaper. Its argument is a
    /// view with no batch axes.
    #[track_caller]
    pub fn shared(&self, name: &str, shape: impl AsRef<[usize]>) -> Item<'_, T> {
        self.load("shared", name, Kind::Shared, shape.as_ref())
    }

    /// Declares a number that may change from run to run.
    #[track_caller]
    pub fn scalar(&self, name: &str) -> Item<'_, T> {
        self.load("scalar", name, Kind::Scalar, &[])
    }

    /// Declares items picked out of one vector. Its argument is [`IndexMap::gather`](crate::IndexMap::gather).
    #[track_caller]
    pub fn gather(&self, name: &str, shape: impl AsRef<[usize]>) -> Item<'_, T> {
        self.load("gather", name, Kind::Gathered, shape.as_ref())
    }

    /// Row-major values that are compiled in, and take no argument. On CUDA this is the fastest
    /// form for a basis matrix.
    #[track_caller]
    pub fn constant(&self, values: &[T], shape: impl AsRef<[usize]>) -> Item<'_, T> {
        // `as_ref` may answer differently each time, so the shape that is checked must be the one that is kept.
        let shape = shape.as_ref();
        self.attempt("constant", || {
            Layout::covering(shape, values.len())?;
            let values = values.iter().map(|value| Literal::new(value.widen())).collect();
            self.push(shape, Action::Constant(values), Vec::new())
        })
    }

    /// The item's place in its batch, as a number that takes no argument. Two batch axes are counted through
    /// in row-major order. In `f32` it is exact up to 2^24.
    #[track_caller]
    pub fn position(&self) -> Item<'_, T> {
        self.attempt("position", || self.push(&[], Action::Load(Port::Position), Vec::new()))
    }

    /// Declares a batch that receives `value`. Its argument is a writable view.
    #[track_caller]
    pub fn output(&self, name: &str, value: Item<'_, T>) {
        self.attempt("output", || {
            self.store(self.declare(name, Kind::Output, &value.shape())?, value)
        });
    }

    /// As [`output`](Self::output), but `value` is added to what the batch holds.
    #[track_caller]
    pub fn add_to(&self, name: &str, value: Item<'_, T>) {
        self.replace("add_to", name, &value.shape(), |old| self.map(Op::Add, &[old, value]));
    }

    /// Declares a batch of items of this shape, each of which is replaced by what `new` makes of it. Its argument
    /// is a writable view, and comes before those of any parameters that `new` declares.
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
        step: &str,
        name: &str,
        shape: &[usize],
        new: impl FnOnce(Item<'c, T>) -> Result<Item<'c, T>>,
    ) {
        let parameter = self.edit(|graph| graph.parameters.len()).unwrap_or(0);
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

    /// Declares a vector into which the entries of `value` are added, in the order of the map's items and entries.
    /// Its argument is [`IndexMap::scatter`](crate::IndexMap::scatter) or
    /// [`IndexMap::overwrite`](crate::IndexMap::overwrite).
    ///
    /// A value whose turn has not come waits in a buffer, which the kernel keeps, for a second pass.
    #[track_caller]
    pub fn scatter_add(&self, name: &str, value: Item<'_, T>) {
        self.scatter("scatter_add", name, value, false);
    }

    /// As [`scatter_add`](Self::scatter_add), with no buffer or second pass. The order of the
    /// additions, and so their rounding, may change from run to run.
    #[track_caller]
    pub fn scatter_add_atomic(&self, name: &str, value: Item<'_, T>) {
        self.scatter("scatter_add_atomic", name, value, true);
    }

    /// Declares the values of a sparse matrix, into which `matrix` is added in the order of the items. Its argument
    /// is [`SparsityPattern::scatter`](crate::SparsityPattern::scatter), which has an example.
    #[track_caller]
    pub fn assemble(&self, name: &str, matrix: Item<'_, T>) {
        self.attempt("assemble", || {
            let shape = matrix.shape();
            ensure!(shape.len() == 2, Rank, "expected a matrix, found shape {shape:?}");
            self.store(self.declare(name, Kind::Assembled, &shape)?, matrix)
        });
    }

    /// Compiles the steps so far for `exec`.
    ///
    /// # Errors
    /// The first fault in recording, or that there is no output. [`Scratch`](crate::ErrorKind::Scratch) if the
    /// values that one item needs at once take more than 1 GiB.
    pub fn compile<E: Executor>(&self, exec: &E) -> Result<FusedKernel<T, E>> {
        FusedKernel::new(exec, self.graph()?)
    }

    pub(crate) fn graph(&self) -> Result<ChainGraph> {
        let graph = passes::prune(self.graph.borrow().as_ref().map_err(Error::clone)?);
        ensure!(!graph.steps.is_empty(), Argument, "compile: the chain has no output");
        Ok(graph)
    }

    /// Records a step unless an earlier one failed. A failed one stands for a scalar.
    #[track_caller]
    pub(super) fn attempt<'c>(
        &'c self,
        step: &str,
        record: impl FnOnce() -> Result<Item<'c, T>>,
    ) -> Item<'c, T> {
        let place = Location::caller();
        let is_sound = self.graph.borrow().is_ok();
        let keep = |error: Error| {
            _ = self.graph.replace(Err(error.within(format_args!("{place}: {step}"))))
        };
        let item = is_sound.then(record).and_then(|outcome| outcome.map_err(keep).ok());
        item.unwrap_or_else(|| Item {
            chain: self,
            step: 0,
            offset: 0,
            layout: packed(&[]).expect("it is one entry"),
        })
    }

    /// Records a step, and gives the whole of its value.
    pub(super) fn push(
        &self,
        shape: &[usize],
        action: Action,
        operands: Vec<Access>,
    ) -> Result<Item<'_, T>> {
        self.push_unlimited(packed(shape)?, action, operands)
    }

    /// As `push`, for a packed value that only the crate sees, and that may therefore pass the limit on entries.
    pub(super) fn push_unlimited(
        &self,
        layout: Layout<Dynamic>,
        action: Action,
        operands: Vec<Access>,
    ) -> Result<Item<'_, T>> {
        let shape = layout.iter().map(|axis| axis.len).collect();
        let step = self.edit(|graph| {
            graph.steps.push(Step::new(shape, action, operands));
            graph.steps.len() - 1
        })?;
        ensure!(
            step < passes::MAX_STEPS,
            Argument,
            "expected a chain of at most {} steps",
            passes::MAX_STEPS
        );
        Ok(Item { chain: self, step, offset: 0, layout })
    }

    /// A pointwise step. Shapes are lined up at their last axes, and extents of 1 are repeated.
    pub(super) fn map(&self, op: Op, operands: &[Item<T>]) -> Result<Item<'_, T>> {
        let shapes: Vec<_> = operands.iter().map(Item::shape).collect();
        let rank = shapes.iter().map(Vec::len).max().unwrap_or(0);
        let mut shape = vec![1; rank];
        for (len, found) in shapes.iter().flat_map(|own| (rank - own.len()..).zip(own)) {
            ensure!(
                *found == 1 || [1, *found].contains(&shape[len]),
                Shape,
                "expected shapes that broadcast, found {shapes:?}"
            );
            shape[len] = shape[len].max(*found);
        }
        let access = |item: &Item<T>| {
            item.access(self, [vec![0; rank - item.shape().len()], item.strides()].concat())
        };
        self.push(&shape, Action::Map(op), operands.iter().map(access).collect::<Result<_>>()?)
    }

    /// Sums the products of two operands along one more axis. It is folded if one is marked as mirror-symmetric.
    pub(super) fn contraction(
        &self,
        shape: &[usize],
        depth: usize,
        [a, b]: [Access; 2],
    ) -> Result<Item<'_, T>> {
        for operands @ [_, matrix] in [[&a, &b], [&b, &a]] {
            if self.mirrored.borrow().contains(&matrix.step)
                && let Some(fold) = self.edit(|graph| Fold::of(graph, shape, depth, operands))?
            {
                let operands = operands.map(Access::clone).into();
                return self.push(shape, Action::Contract(depth, Some(fold)), operands);
            }
        }
        self.push(shape, Action::Contract(depth, None), vec![a, b])
    }

    /// A marked copy of a constant matrix with these sides.
    pub(super) fn mirrored(
        &self,
        shape: &[usize],
        access: Access,
        sides @ [rows, cols]: [usize; 2],
    ) -> Result<Item<'_, T>> {
        let matrix = self.edit(|graph| ConstantMatrix::new(graph, &access, sides))?;
        let matrix = matrix.ok_or_else(|| error!(Argument, "expected a constant"))?;
        if let Err([i, j]) = matrix.parity() {
            let mirrored = [rows - 1 - i, cols - 1 - j];
            return Err(error!(
                Argument,
                "expected each entry to equal its mirror image, or each to equal minus that; found {} at {:?} and {} at {mirrored:?}",
                matrix.entry([i, j]),
                [i, j],
                matrix.entry(mirrored)
            ));
        }
        let item = self.push(shape, matrix.into_action(), Vec::new())?;
        self.mirrored.borrow_mut().insert(item.step);
        Ok(item)
    }

    /// A comparison, which gives 1 where it holds and otherwise 0.
    pub(super) fn compare(&self, op: Op, operands: &[Item<T>]) -> Result<Item<'_, T>> {
        let [one, zero] = [T::ONE, T::ZERO].map(|number| self.constant(&[number], []));
        self.map(Op::Select, &[self.map(op, operands)?, one, zero])
    }

    #[track_caller]
    fn load(&self, step: &str, name: &str, kind: Kind, shape: &[usize]) -> Item<'_, T> {
        self.attempt(step, || {
            self.push(
                shape,
                Action::Load(Port::Argument(self.declare(name, kind, shape)?)),
                Vec::new(),
            )
        })
    }

    #[track_caller]
    fn scatter(&self, step: &str, name: &str, value: Item<T>, atomic: bool) {
        self.attempt(step, || {
            self.store(self.declare(name, Kind::Scattered { atomic }, &value.shape())?, value)
        });
    }

    fn store(&self, parameter: usize, value: Item<T>) -> Result<Item<'_, T>> {
        let access = value.access(self, value.strides())?;
        self.push(&value.shape(), Action::Store(Port::Argument(parameter)), vec![access])
    }

    fn declare(&self, name: &str, kind: Kind, shape: &[usize]) -> Result<usize> {
        self.edit(|graph| {
            graph.parameters.push(Parameter { name: name.into(), kind, shape: shape.to_vec() });
            graph.parameters.len() - 1
        })
    }

    fn edit<R>(&self, edit: impl FnOnce(&mut ChainGraph) -> R) -> Result<R> {
        self.graph.borrow_mut().as_mut().map(edit).map_err(|error| error.clone())
    }
}

impl<T: Scalar> Default for Chain<T> {
    fn default() -> Self {
        Self::new()
    }
}

/// The layout of a whole value, if one of this shape is allowed.
pub(super) fn packed(shape: &[usize]) -> Result<Layout<Dynamic>> {
    ensure!(
        shape.len() <= MAX_RANK,
        Rank,
        "expected at most {MAX_RANK} axes, found shape {shape:?}"
    );
    let layout = Layout::packed(shape)?;
    ensure!(
        (1..=MAX_ENTRIES).contains(&layout.len()),
        Shape,
        "expected 1 to {MAX_ENTRIES} entries, found shape {shape:?}"
    );
    Ok(layout)
}
