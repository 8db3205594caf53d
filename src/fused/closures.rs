//! What the steps that take closures have in common, and `map`.

use super::recording::{broadcast, packed};
use super::{Chain, Item};
use crate::Scalar;
use crate::error::{Result, ensure};
use crate::ir::MAX_RANK;
use crate::ir::Scope;
use crate::sealed::Sealed;

/// A `Bundle` is what a closure of a chain takes or gives: one [`Item`], or an array of them. [`Chain::map`] has an example
/// of both. Other crates cannot implement it.
pub trait Bundle<'c, T: Scalar>: Sealed + Copy {
    #[doc(hidden)]
    fn items(&self) -> &[Item<'c, T>];
    /// Only a bundle whose type does not fix its length takes `len`.
    #[doc(hidden)]
    fn from_fn(len: usize, item: impl FnMut(usize) -> Item<'c, T>) -> Self;
}

impl<'c, T: Scalar> Bundle<'c, T> for Item<'c, T> {
    fn items(&self) -> &[Self] {
        std::slice::from_ref(self)
    }

    fn from_fn(_: usize, mut item: impl FnMut(usize) -> Self) -> Self {
        item(0)
    }
}

impl<T: Scalar, const N: usize> Sealed for [Item<'_, T>; N] {}
impl<'c, T: Scalar, const N: usize> Bundle<'c, T> for [Item<'c, T>; N] {
    fn items(&self) -> &[Item<'c, T>] {
        const { assert!(N > 0, "a bundle has at least one item") };
        self
    }

    fn from_fn(_: usize, item: impl FnMut(usize) -> Item<'c, T>) -> Self {
        std::array::from_fn(item)
    }
}

/// A bundle of what `new` makes of each item of another.
pub(super) fn each<'c, T: Scalar, B: Bundle<'c, T>>(
    bundle: B,
    mut new: impl FnMut(usize, Item<'c, T>) -> Result<Item<'c, T>>,
) -> Result<B> {
    let items: Vec<_> =
        bundle.items().iter().enumerate().map(|(k, &item)| new(k, item)).collect::<Result<_>>()?;
    Ok(B::from_fn(items.len(), |k| items[k]))
}

/// Refuses bundles whose items differ in shape.
pub(super) fn check_alike<'c, T: Scalar, B: Bundle<'c, T>>(what: &str, both: [B; 2]) -> Result<()> {
    let [first, second] = both.map(|bundle| Vec::from_iter(bundle.items().iter().map(Item::shape)));
    let lens = [first.len(), second.len()];
    ensure!(lens[0] == lens[1], Shape, "expected {what} of equally many items, found {lens:?}");
    let differing = first.iter().zip(&second).find(|(a, b)| a != b);
    differing.map_or(Ok(()), |(a, b)| {
        Err(crate::error::error!(Shape, "expected {what} of one shape, found {a:?} and {b:?}"))
    })
}

impl<T: Scalar> Chain<T> {
    /// Applies `each` at every *point* of some items, such as their quadrature points. A point is an index into their first
    /// `axes` axes. Those axes broadcast, and come first in the results.
    ///
    /// The closure is called once, with items that lack those axes. It may use other items of the chain too, which
    /// are the same at all points. It cannot declare an output, and its own items cannot be used after it.
    ///
    /// `compile` fails with [`Rank`](crate::ErrorKind::Rank) if an item has fewer than `axes` axes, and with
    /// [`Shape`](crate::ErrorKind::Shape) if those do not broadcast.
    ///
    /// ```
    /// # use teamblas::*;
    /// // Each of two cells has a 2 x 2 Jacobian at each of two points.
    /// let (chain, mut areas) = (Chain::<f64>::new(), [0.0; 4]);
    /// let (jacobians, weights) = (chain.input("jacobians", [2, 2, 2]), chain.constant(&[0.5, 2.0], [2]));
    /// chain.output("areas", chain.map([jacobians, weights], 1, |[j, w]| j.determinant() * w));
    /// let stretches = [6.0, 4.0, 2.0, 1.0].map(|s| [s, 0.0, 0.0, 1.0]).concat();
    /// let jacobians = View::new(&stretches, (2, [2, 2, 2]))?;
    /// chain.compile(&Cpu::new())?.run([jacobians.into(), ViewMut::new(&mut areas, (2, [2]))?.into()])?;
    /// assert_eq!(areas, [3.0, 8.0, 1.0, 2.0]);
    /// # Ok::<(), Error>(())
    /// ```
    #[track_caller]
    pub fn map<'c, A: Bundle<'c, T>, B: Bundle<'c, T>>(
        &'c self,
        items: A,
        axes: usize,
        each: impl FnOnce(A) -> B,
    ) -> B {
        self.attempt_all("map", || {
            self.over_points(items, |_| axes, |items| Ok(self.call_back(|| each(items))))
        })
    }

    /// Records a step that gives a bundle. If it fails, each item stands for a scalar.
    #[track_caller]
    pub(super) fn attempt_all<'c, B: Bundle<'c, T>>(
        &'c self,
        step: &'static str,
        record: impl FnOnce() -> Result<B>,
    ) -> B {
        self.try_step(step, record).unwrap_or_else(|| B::from_fn(1, |_| self.stand_in()))
    }

    /// As [`map`](Self::map), where item k has its own number of `leading` axes.
    pub(super) fn over_points<'c, A: Bundle<'c, T>, B: Bundle<'c, T>>(
        &'c self,
        items: A,
        leading: impl Fn(usize) -> usize,
        at_point: impl FnOnce(A) -> Result<B>,
    ) -> Result<B> {
        let mut shapes = Vec::new();
        for (k, mut shape) in items.items().iter().map(Item::shape).enumerate() {
            ensure!(
                leading(k) <= shape.len(),
                Rank,
                "expected at least {} axes, found shape {shape:?}",
                leading(k)
            );
            shape.truncate(leading(k));
            shapes.push(shape);
        }
        let (own, outer) = (broadcast(&shapes)?, self.at_points(&[])?);
        let all = [&outer[..], &own].concat();
        ensure!(
            all.len() <= MAX_RANK,
            Rank,
            "expected at most {MAX_RANK} axes of points in all, found {all:?}"
        );
        packed(&all)?;
        let enter = |k: usize, item: Item<'c, T>| {
            let (shape, strides) =
                (item.shape(), item.strides_in(item.shape().len() + own.len() - leading(k)));
            self.item(&shape[leading(k)..], &item.access(self, strides)?)
        };
        let (results, accesses) = self.in_region(|| {
            let items = each(items, enter)?;
            self.within(
                |scope| scope.points = all,
                || {
                    let results = at_point(items)?;
                    Ok((
                        results,
                        results
                            .items()
                            .iter()
                            .map(|item| item.read(self))
                            .collect::<Result<Vec<_>>>()?,
                    ))
                },
            )
        })?;
        each(results, |k, item| {
            let shape = [&own[..], &item.shape()].concat();
            self.check_entries(&shape)?;
            self.item(&shape, &accesses[k])
        })
    }

    /// Records steps in a scope that is changed from the present one.
    pub(super) fn within<R>(
        &self,
        change: impl FnOnce(&mut Scope),
        record: impl FnOnce() -> Result<R>,
    ) -> Result<R> {
        let outer = self.edit(|recorder| {
            let outer = recorder.scope.clone();
            recorder.scope.is_closure = true;
            change(&mut recorder.scope);
            outer
        })?;
        let result = record();
        self.edit(|recorder| recorder.scope = outer)?;
        result
    }

    /// Records steps whose items mean nothing afterwards.
    pub(super) fn in_region<R>(&self, record: impl FnOnce() -> R) -> R {
        self.last_region.set(self.last_region.get() + 1);
        self.regions.borrow_mut().push(self.last_region.get());
        let result = record();
        self.regions.borrow_mut().pop();
        result
    }
}

impl<'c, T: Scalar> Item<'c, T> {
    /// Applies `each` at every index into the first `axes` axes of this item. It is [`Chain::map`] for a single item, and
    /// that has the rules and an example.
    #[track_caller]
    pub fn map<B: Bundle<'c, T>>(self, axes: usize, each: impl FnOnce(Self) -> B) -> B {
        self.chain.map(self, axes, each)
    }
}
