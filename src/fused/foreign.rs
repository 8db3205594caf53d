//! What another language needs to record a chain: items with no lifetime, bundles of any length, and its own lines in errors.

use super::{Bundle, Chain, Item};
use crate::Scalar;
use crate::error::{Result, ensure, error};
use crate::ir::MAX_RANK;
use crate::sealed::Sealed;
use crate::view::{Dynamic, Layout};

/// A chain that keeps its items, so that they can be named by their numbers.
#[derive(Debug, Default)]
pub struct Recording<T: Scalar> {
    chain: Chain<T>,
    items: std::cell::RefCell<Vec<Kept>>,
}

/// The fields of an [`Item`], but for its chain.
#[derive(Clone, Copy, Debug)]
struct Kept {
    step: usize,
    offset: usize,
    layout: Layout<Dynamic>,
    points: [usize; MAX_RANK],
    region: usize,
}

impl<T: Scalar> Recording<T> {
    /// The chain itself.
    pub fn chain(&self) -> &Chain<T> {
        &self.chain
    }

    /// Gives an item of this chain a number.
    pub fn keep(&self, item: Item<'_, T>) -> usize {
        let Item { chain, step, offset, layout, points, region } = item;
        assert!(std::ptr::eq(chain, &self.chain));
        let mut items = self.items.borrow_mut();
        items.push(Kept { step, offset, layout, points, region });
        items.len() - 1
    }

    /// The item of this number.
    pub fn item(&self, number: usize) -> Result<Item<'_, T>> {
        let kept = self.items.borrow().get(number).copied();
        let Kept { step, offset, layout, points, region } =
            kept.ok_or_else(|| error!(Argument, "expected an item of the same chain"))?;
        Ok(Item { chain: &self.chain, step, offset, layout, points, region })
    }

    /// Records steps as those of this file and line, and returns the chain's first fault if it then has one.
    pub fn at<R>(&self, place: String, record: impl FnOnce() -> R) -> (R, Result<()>) {
        let outer = self.chain.foreign_place.replace(Some(place));
        let result = record();
        self.chain.foreign_place.replace(outer);
        (result, self.chain.edit(|_| ()))
    }

    /// Gives the chain a fault, for a closure that could not finish. The item stands for that closure's result.
    pub fn abandon(&self, why: &str) -> Item<'_, T> {
        self.chain.attempt("closure", || Err(error!(Argument, "{why}")))
    }
}

/// A [`Bundle`] whose length is known only at run time.
#[derive(Clone, Copy, Debug)]
pub struct Several<'c, T: Scalar> {
    items: [Item<'c, T>; MOST],
    len: usize,
}

const MOST: usize = 32;

impl<'c, T: Scalar> Several<'c, T> {
    /// A bundle of these items.
    pub fn new(items: &[Item<'c, T>]) -> Result<Self> {
        let len = items.len();
        ensure!((1..=MOST).contains(&len), Argument, "expected 1 to {MOST} items, found {len}");
        Ok(Self::from_fn(len, |k| items[k]))
    }
}

impl<T: Scalar> Sealed for Several<'_, T> {}
impl<'c, T: Scalar> Bundle<'c, T> for Several<'c, T> {
    fn items(&self) -> &[Item<'c, T>] {
        &self.items[..self.len]
    }

    fn from_fn(len: usize, mut item: impl FnMut(usize) -> Item<'c, T>) -> Self {
        let mut items = [item(0); MOST];
        (1..len).for_each(|k| items[k] = item(k));
        Self { items, len }
    }
}
