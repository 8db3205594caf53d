//! The derivatives of closures, and of the roots of closures.

use super::closures::{check_alike, each};
use super::control::variables;
use super::{Bundle, Chain, Item, Term};
use crate::error::{Result, ensure};
use crate::ir::{Op, Variable};
use crate::{Ordered, Scalar};

/// Differentiates the number that `function` gives by each entry of `at`, which is an item or an array of them. The result
/// has the shapes of `at`, and costs a small multiple of the function.
///
/// Derivatives are exact but for rounding, and nest. At a kink, as of `abs` or `max`, they are those of one side.
///
/// # Errors
/// [`Chain::compile`] fails with [`Shape`](crate::ErrorKind::Shape) unless the function gives one number. It fails with
/// [`Argument`](crate::ErrorKind::Argument) if the derivative would pass through a step that has none, such as
/// [`Chain::iterate`].
///
/// # Example
/// ```
/// use teamblas::{Chain, Cpu, Item, View, ViewMut, gradient};
///
/// /// The energy of a Neo-Hookean solid in two dimensions.
/// fn energy(f: Item<f64>) -> Item<f64> {
///     let ln_j = f.determinant().ln();
///     0.5 * (f.dot(f) - 2.0) - ln_j + 0.75 * ln_j * ln_j
/// }
///
/// let (chain, mut stresses) = (Chain::new(), [0.0; 8]);
/// chain.output("stress", gradient(energy, chain.input("f", [2, 2])));
/// let sheared_and_at_rest = View::new(&[1.0, 0.5, 0.0, 1.0, 1.0, 0.0, 0.0, 1.0], (2, [2, 2]))?;
/// chain.compile(&Cpu::new())?.run([sheared_and_at_rest.into(), ViewMut::new(&mut stresses, (2, [2, 2]))?.into()])?;
/// assert_eq!(stresses, [0.0, 0.5, 0.5, 0.0, 0.0, 0.0, 0.0, 0.0]);
/// # Ok::<(), teamblas::Error>(())
/// ```
#[track_caller]
pub fn gradient<'c, T: Scalar + Ordered, A: Bundle<'c, T>>(
    function: impl FnOnce(A) -> Item<'c, T>,
    at: A,
) -> A {
    let chain = at.items()[0].chain;
    chain.attempt_all("gradient", || {
        chain.differentiating(1, || {
            let (variables, inputs) = variables(at)?;
            let output = chain.call_back(|| function(inputs));
            let (shape, output) = (output.shape(), output.read(chain)?);
            ensure!(
                shape.is_empty(),
                Shape,
                "expected a function that gives shape [], found {shape:?}; use `sum` or `map`"
            );
            let gradients = chain.edit(|recorder| recorder.gradients(&variables, &output))??;
            each(at, |k, item| chain.item(&item.shape(), &gradients[k]))
        })
    })
}

/// Computes the rate at which the result of `function` changes as its argument moves from `at` along `direction`. That is
/// the product of the [`jacobian`] with `direction`, and has the shapes of the function's result.
///
/// `compile` fails with [`Shape`](crate::ErrorKind::Shape) unless `direction` has the shapes of `at`. [`gradient`] has the
/// rules for all derivatives.
///
/// ```
/// # use teamblas::*;
/// let (chain, mut x) = (Chain::<f64>::new(), [3.0, 4.0, 1.0, 1.0]);
/// chain.update("x", [2], |x| tangent(|x| x * x, x, chain.constant(&[1.0, 0.5], [2])));
/// chain.compile(&Cpu::new())?.run([ViewMut::new(&mut x, (2, [2]))?.into()])?;
/// assert_eq!(x, [6.0, 4.0, 2.0, 1.0]);
/// # Ok::<(), Error>(())
/// ```
#[track_caller]
pub fn tangent<'c, T: Scalar + Ordered, A: Bundle<'c, T>, B: Bundle<'c, T>>(
    function: impl FnOnce(A) -> B,
    at: A,
    direction: A,
) -> B {
    let chain = at.items()[0].chain;
    chain.attempt_all("tangent", || {
        check_alike("a point and a direction", [at, direction])?;
        chain.differentiating(1, || {
            let (variables, inputs) = variables(at)?;
            chain.tangents(&variables, direction.items(), chain.call_back(|| function(inputs)))
        })
    })
}

/// Differentiates each entry that `function` gives by each entry of `at`. The result has the axes of the function's result,
/// and then those of `at`.
///
/// It records a [`tangent`] for each entry of `at`, so that item should be small. [`gradient`] has the rules for all
/// derivatives.
///
/// ```
/// # use teamblas::*;
/// let (chain, mut y) = (Chain::<f64>::new(), [0.0; 8]);
/// chain.output("y", jacobian(|x| x * x.index(0, 0), chain.input("x", [2])));
/// let x = View::new(&[3.0, 4.0, 1.0, 5.0], (2, [2]))?;
/// chain.compile(&Cpu::new())?.run([x.into(), ViewMut::new(&mut y, (2, [2, 2]))?.into()])?;
/// assert_eq!(y, [6.0, 0.0, 4.0, 3.0, 2.0, 0.0, 5.0, 1.0]);
/// # Ok::<(), Error>(())
/// ```
#[track_caller]
pub fn jacobian<'c, T: Scalar + Ordered>(
    function: impl FnOnce(Item<'c, T>) -> Item<'c, T>,
    at: Item<'c, T>,
) -> Item<'c, T> {
    at.chain.attempt("jacobian", || Ok(at.linearised(function)?[1]))
}

/// Finds the `x` near `guess` at which `residual(x)` is 0, by Newton's method. It stops when no entry of the residual is
/// larger in magnitude than `tolerance`.
///
/// An item that needs more than so many `rounds` fails, with [`Cause::Unconverged`](crate::Cause::Unconverged) and the
/// message. The root's derivatives by all that the closure uses come from the implicit function theorem, and not from
/// the rounds. The closure is called several times, and is unrolled as that of [`Chain::iterate`] is.
///
/// `compile` fails with [`Shape`](crate::ErrorKind::Shape) if `guess` has more than 12 entries, or if the residual has
/// another shape than `guess`.
///
/// ```
/// use teamblas::{Chain, Cpu, Item, ViewMut, gradient, root};
///
/// fn cube_root(a: Item<f64>) -> Item<f64> {
///     root(|x| x * x * x - a, a, 1e-14, 30, "no cube root was found")
/// }
///
/// let (chain, mut a) = (Chain::new(), [8.0_f64, 1.0]);
/// chain.update("a", [], |a| gradient(cube_root, a));
/// chain.compile(&Cpu::new())?.run([ViewMut::new(&mut a, (2, []))?.into()])?;
/// assert!((a[0] - 1.0 / 12.0).abs() + (a[1] - 1.0 / 3.0).abs() < 1e-15);
/// # Ok::<(), teamblas::Error>(())
/// ```
#[track_caller]
pub fn root<'c, T: Scalar + Ordered>(
    residual: impl Fn(Item<'c, T>) -> Item<'c, T>,
    guess: Item<'c, T>,
    tolerance: impl Term<'c, T>,
    rounds: usize,
    message: &str,
) -> Item<'c, T> {
    let (chain, shape, len) = (guess.chain, guess.shape(), guess.layout.len());
    let tolerance = tolerance.into_item(chain);
    let linearised = |x: Item<'c, T>| {
        let [value, slopes] = x.linearised(&residual)?;
        check_alike("an unknown and a residual", [x, value])?;
        Result::Ok([value, slopes.reshape([len, len])])
    };
    let times = |matrix: Item<'c, T>, vector: Item<'c, T>| {
        matrix.matmul(vector.reshape([len])).reshape(&shape)
    };
    chain.attempt("root", || {
        ensure!(
            len <= crate::ir::Call::POINT_SIDE,
            Shape,
            "expected at most {} unknowns, found shape {shape:?}",
            crate::ir::Call::POINT_SIDE
        );
        let found = chain.looped(guess, rounds.saturating_add(1), message, |x| {
            let [value, slopes] = linearised(x)?;
            let is_found = value.abs().less_or_equal(tolerance).reshape([len]).min_along(0);
            // A singular step is no failure of its own: only the residual says whether the root is found.
            let step = || {
                if len == 1 {
                    value / slopes.reshape([])
                } else {
                    slopes.solve(value.reshape([len])).reshape(&shape)
                }
            };
            Ok((is_found.select(x, x - chain.without_failures(step)?), is_found.equal(T::ZERO)))
        })?;
        found.implicit(|found| {
            let [_, slopes] = chain.without_failures(|| linearised(found))??;
            let inverse =
                if len == 1 { chain.number(1.0) / slopes } else { slopes.invert() }.frozen();
            let residual =
                |x| chain.without_failures(|| chain.call_back(|| residual(x))).unwrap_or(x);
            Ok(move |x| x - times(inverse, residual(x)))
        })
    })
}

impl<T: Scalar> Chain<T> {
    /// Records steps of which so many more derivatives will be taken.
    pub(super) fn differentiating<R>(
        &self,
        order: usize,
        record: impl FnOnce() -> Result<R>,
    ) -> Result<R> {
        self.within(|scope| scope.order += order, record)
    }

    /// How many derivatives will be taken of the steps that are recorded now.
    pub(super) fn order(&self) -> usize {
        self.edit(|recorder| recorder.scope.order).unwrap_or(0)
    }

    pub(super) fn tangents<'c, B: Bundle<'c, T>>(
        &'c self,
        variables: &[Variable],
        directions: &[Item<T>],
        outputs: B,
    ) -> Result<B> {
        let directions =
            directions.iter().map(|item| item.read(self)).collect::<Result<Vec<_>>>()?;
        let whole = |item: &Item<T>| Ok((self.at_points(&item.shape())?, item.read(self)?));
        let all = outputs.items().iter().map(whole).collect::<Result<Vec<_>>>()?;
        let tangents = self.edit(|recorder| {
            recorder.tangents(&Vec::from_iter(variables.iter().zip(directions)), &all)
        })??;
        each(outputs, |k, item| self.item(&item.shape(), &tangents[k]))
    }

    /// Records steps that fail no item.
    fn without_failures<R>(&self, record: impl FnOnce() -> R) -> Result<R> {
        let (count, result) = (self.edit(|recorder| recorder.watch_count())?, record());
        self.edit(|recorder| recorder.forget_watches(count)).map(|()| result)
    }
}

impl<'c, T: Scalar> Item<'c, T> {
    /// Gives the same value, which derivatives take to be a constant.
    ///
    /// ```
    /// # use teamblas::*;
    /// let (chain, mut x) = (Chain::<f64>::new(), [3.0, 5.0]);
    /// chain.update("x", [], |x| gradient(|x| x * x.frozen(), x)); // Without `frozen`, this would be 2 x.
    /// chain.compile(&Cpu::new())?.run([ViewMut::new(&mut x, (2, []))?.into()])?;
    /// assert_eq!(x, [3.0, 5.0]);
    /// # Ok::<(), Error>(())
    /// ```
    #[track_caller]
    pub fn frozen(self) -> Self {
        self.chain.attempt("frozen", || Ok(self.following(self.chain.number(0.0))))
    }

    /// This value with the derivatives of `model`.
    pub(super) fn following(self, model: Self) -> Self {
        self.chain.attempt("follow", || self.chain.pointwise(Op::Follow, &[self, model]))
    }

    /// This value with the derivatives of the solution of an equation, if any are being taken.
    ///
    /// `prepare` is given the value frozen, and returns a step of Newton's method for that equation with a frozen
    /// matrix. Such a step leaves the solution where it is, and makes one more order of its derivatives right.
    pub(super) fn implicit<F: Fn(Self) -> Self>(
        self,
        prepare: impl FnOnce(Self) -> Result<F>,
    ) -> Result<Self> {
        let order = self.chain.order();
        if order == 0 {
            return Ok(self);
        }
        let step = self.chain.within(|scope| scope.order = 0, || prepare(self.frozen()))?;
        Ok((0..order).fold(self.frozen(), |x, _| self.following(step(x))))
    }

    /// A copy that no other step shares, and its value.
    pub(super) fn variable(self, by_entries: bool) -> Result<(Variable, Self)> {
        let (chain, shape) = (self.chain, self.shape());
        let (whole, value) = (chain.at_points(&shape)?, self.read(chain)?);
        let variable = chain.edit(|recorder| recorder.variable(&whole, &value, by_entries))??;
        chain.item(&shape, &variable.value).map(|item| (variable, item))
    }

    /// What a closure of the user's gives here, and its Jacobian.
    fn linearised(self, function: impl FnOnce(Self) -> Self) -> Result<[Self; 2]> {
        let chain = self.chain;
        chain.differentiating(1, || {
            let (variable, input) = self.variable(true)?;
            let output = chain.call_back(|| function(input));
            let (shape, value) = ([output.shape(), self.shape()].concat(), output.read(chain)?);
            chain.check_entries(&shape)?;
            let whole = chain.at_points(&output.shape())?;
            let columns = chain.edit(|recorder| recorder.jacobian(&variable, &whole, &value))??;
            let (points, _) = columns.strides.split_at(whole.len() - output.shape().len());
            let flat = crate::ir::Access { strides: [points, &[1]].concat(), ..columns };
            Ok([output, chain.part(&flat, 0, &shape)?])
        })
    }
}
