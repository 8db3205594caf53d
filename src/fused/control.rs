//! Conditions, branches and loops.

use super::closures::{check_alike, each};
use super::{Bundle, Chain, Item};
use crate::error::{Result, ensure};
use crate::ir::{MAX_ROUNDS, Op};
use crate::{Cause, Ordered, Scalar};

impl<'c, T: Scalar> Item<'c, T> {
    /// Fails each item in which an entry of this condition is 0, with [`Cause::Unmet`] and the message. The other items of
    /// the batch are not affected.
    ///
    /// ```
    /// use teamblas::{Chain, Cpu, ViewMut};
    ///
    /// let chain = Chain::<f64>::new();
    /// chain.update("x", [], |volume| {
    ///     volume.greater(0.0).require("the cell is inverted");
    ///     volume.ln()
    /// });
    /// let error = chain.compile(&Cpu::new())?.run([ViewMut::new(&mut [1.0, -1.0], (2, []))?.into()]).unwrap_err();
    /// assert_eq!(error.to_string(), "1 item failed: item 1 does not meet a condition: the cell is inverted");
    /// # Ok::<(), teamblas::Error>(())
    /// ```
    #[track_caller]
    pub fn require(self, message: &str) {
        self.chain.attempt("require", || self.or_fail(Cause::Unmet, message, None));
    }

    /// Gives the result of `then` if this number is not 0, and otherwise that of `otherwise`. Use it within
    /// [`map`](Chain::map) to choose at each point.
    ///
    /// Only the chosen side can fail the item or pass on a NaN, to the result or to its derivatives. A side's loops and
    /// longer formulas are skipped where none of the items that run together choose it.
    ///
    /// `compile` fails with [`Shape`](crate::ErrorKind::Shape) unless this item has the shape `[]` and both sides have the
    /// same shapes.
    ///
    /// ```
    /// use teamblas::{Chain, Cpu, ViewMut};
    ///
    /// let (chain, mut a) = (Chain::<f64>::new(), [2.0, 0.0, 0.0, 4.0, 1.0, 1.0, 1.0, 1.0]);
    /// chain.update("a", [2, 2], |a| a.determinant().when(|| a.invert(), || a * 0.0));
    /// chain.compile(&Cpu::new())?.run([ViewMut::new(&mut a, (2, [2, 2]))?.into()])?;
    /// assert_eq!(a, [0.5, 0.0, 0.0, 0.25, 0.0, 0.0, 0.0, 0.0]);
    /// # Ok::<(), teamblas::Error>(())
    /// ```
    #[track_caller]
    pub fn when<B: Bundle<'c, T>>(
        self,
        then: impl FnOnce() -> B,
        otherwise: impl FnOnce() -> B,
    ) -> B {
        let chain = self.chain;
        chain.attempt_all("when", || {
            self.check_condition()?;
            chain.within(
                |_| (),
                || {
                    let (path, zero) =
                        (chain.edit(|recorder| recorder.scope.path.clone())?, chain.number(0.0));
                    let rank = chain.at_points(&[])?.len();
                    let outer = path.map_or(Ok(chain.number(1.0)), |path| {
                        chain.item(&[], &path.with_rank(rank))
                    })?;
                    let [first, second] = [self.select(outer, zero), self.select(zero, outer)]
                        .map(|path| path.read(chain));
                    let (first, second) = (Some(first?), Some(second?));
                    let then =
                        chain.within(|scope| scope.path = first, || Ok(chain.call_back(then)))?;
                    let otherwise = chain
                        .within(|scope| scope.path = second, || Ok(chain.call_back(otherwise)))?;
                    check_alike("sides", [then, otherwise])?;
                    each(then, |k, item| {
                        chain.unless_zero(Op::Choose, self, [item, otherwise.items()[k]])
                    })
                },
            )
        })
    }

    fn check_condition(self) -> Result<()> {
        let shape = self.shape();
        ensure!(
            shape.is_empty(),
            Shape,
            "expected a condition of shape [], found {shape:?}; use `map` to take each entry"
        );
        Ok(())
    }

    /// Fails the items in which an entry of this is 0. With a `value`, that is only so if the copy of it that this
    /// returns is used.
    pub(super) fn or_fail(self, cause: Cause, message: &str, value: Option<Self>) -> Result<Self> {
        let chain = self.chain;
        let code = self
            .select(T::ZERO, chain.number(chain.edit(|recorder| recorder.code(cause, message))??));
        let copy = value.map(|value| value.variable(false)).transpose()?;
        let (shape, code) = (chain.at_points(&self.shape())?, code.read(chain)?);
        chain.edit(|recorder| {
            recorder.watch(&shape, code, copy.as_ref().map(|(variable, _)| &variable.value))
        })??;
        Ok(copy.map_or(self, |(_, item)| item))
    }
}

impl<T: Scalar + Ordered> Chain<T> {
    /// Records a loop. `round` takes the state, which begins as `start`, and gives the next state together with a number
    /// that is 0 if that is the last.
    ///
    /// An item that would need more than so many `rounds` fails, with [`Cause::Unconverged`] and the message. Use it within
    /// [`map`](Self::map) to iterate at each point.
    ///
    /// The closure is called once. All its steps are unrolled, so its values should be small. The loop has no derivative,
    /// but [`root`](crate::root()) has.
    ///
    /// # Errors
    /// `compile` fails with [`Shape`](crate::ErrorKind::Shape) if the state changes its shapes, the condition is not one
    /// number, or a solver in the loop has a side above 12. It fails with [`Argument`](crate::ErrorKind::Argument) unless
    /// `rounds` is 1 to 2^24, or if the loop has one of the [solvers that cannot be unrolled](Item#solvers).
    ///
    /// # Example
    /// ```
    /// use teamblas::{Chain, Cpu, ViewMut};
    ///
    /// // The steps of Collatz's sequence from each number to 1.
    /// let (chain, mut x) = (Chain::<f64>::new(), [6.0, 27.0]);
    /// chain.update("x", [], |x| {
    ///     let [_, steps] = chain.iterate([x, x * 0.0], 1000, "it is too long", |[x, steps]| {
    ///         let next = (x * 0.5).floor().equal(x * 0.5).select(x * 0.5, x * 3.0 + 1.0);
    ///         ([next, steps + 1.0], next.greater(1.0))
    ///     });
    ///     steps
    /// });
    /// chain.compile(&Cpu::new())?.run([ViewMut::new(&mut x, (2, []))?.into()])?;
    /// assert_eq!(x, [8.0, 111.0]);
    /// # Ok::<(), teamblas::Error>(())
    /// ```
    #[track_caller]
    pub fn iterate<'c, B: Bundle<'c, T>>(
        &'c self,
        start: B,
        rounds: usize,
        message: &str,
        round: impl FnOnce(B) -> (B, Item<'c, T>),
    ) -> B {
        self.attempt_all("iterate", || {
            self.looped(start, rounds, message, |state| Ok(self.call_back(|| round(state))))
        })
    }

    pub(super) fn looped<'c, B: Bundle<'c, T>>(
        &'c self,
        start: B,
        rounds: usize,
        message: &str,
        round: impl FnOnce(B) -> Result<(B, Item<'c, T>)>,
    ) -> Result<B> {
        ensure!(
            (1..=MAX_ROUNDS).contains(&rounds),
            Argument,
            "expected 1 to {MAX_ROUNDS} rounds, found {rounds}"
        );
        let (open, place) = (self.edit(|recorder| recorder.open_loop())?, self.place());
        let last = self.in_region(|| {
            let (variables, state) = variables(start)?;
            let (next, goes_on) = round(state)?;
            check_alike("a state and a next one", [state, next])?;
            goes_on.check_condition()?;
            let next =
                next.items().iter().map(|item| item.read(self)).collect::<Result<Vec<_>>>()?;
            let (state, goes_on) =
                (Vec::from_iter(variables.into_iter().zip(next)), goes_on.read(self)?);
            self.edit(|recorder| {
                recorder.close_loop(open, (&state, goes_on), rounds, [message, &place])
            })?
        })?;
        each(start, |k, item| self.item(&item.shape(), &last[k]))
    }
}

/// A variable for each item, and the bundle of their values.
pub(super) fn variables<'c, T: Scalar, B: Bundle<'c, T>>(
    bundle: B,
) -> Result<(Vec<crate::ir::Variable>, B)> {
    let (variables, items): (Vec<_>, Vec<_>) =
        bundle.items().iter().map(|item| item.variable(false)).collect::<Result<_>>()?;
    Ok((variables, B::from_fn(items.len(), |k| items[k])))
}
