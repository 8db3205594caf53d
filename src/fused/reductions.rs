//! Sums, minima and maxima across the items of a batch.

use super::{Chain, Item};
use crate::error::{Result, ensure};
use crate::ir::{Kind, Reduction};
use crate::sealed::Sealed;
use crate::{Cause, Element, Max, MaxLoc, Min, MinLoc, Ordered, Scalar, Sum};

/// Each key costs as much as a reduction of its own.
const MAX_KEYS: usize = 1024;

/// A `ChainReducer` is a reducer that [`Chain::reduce`] takes: [`Sum`], or for real numbers [`Min`], [`Max`], [`MinLoc`] or
/// [`MaxLoc`]. That method has an example. Other crates cannot implement it.
pub trait ChainReducer<T>: Sealed {
    #[doc(hidden)]
    const REDUCTION: Reduction;
}

macro_rules! chain_reducers {
    ($($Reducer:ident: $Bound:ident),+) => {$(
        impl<T: $Bound> ChainReducer<T> for $Reducer {
            const REDUCTION: Reduction = Reduction::$Reducer;
        }
    )+};
}
chain_reducers!(Sum: Scalar, Min: Ordered, Max: Ordered, MinLoc: Ordered, MaxLoc: Ordered);

impl<T: Scalar> Chain<T> {
    /// Declares a result that receives, for each entry of `value`, its sum, least or greatest over all items. Its
    /// argument is a writable view with no batch axes.
    ///
    /// [`MinLoc`] and [`MaxLoc`] declare a second parameter, whose name ends in `.at`. It is a view of `u64` of the same
    /// shape, and receives the number of the first item that has the result.
    ///
    /// The items are combined pairwise, in an order that their count fixes. Any NaN makes the result NaN. With no items
    /// it is 0 or an infinity, and its place is `u64::MAX`. What a failed item contributes is unspecified.
    ///
    /// ```
    /// use teamblas::{Chain, Cpu, MinLoc, Sum, View, ViewMut};
    ///
    /// let chain = Chain::<f64>::new();
    /// let volume = chain.input("sides", [2, 2]).determinant();
    /// chain.reduce("whole", Sum, volume);
    /// chain.reduce("least", MinLoc, volume);
    ///
    /// let (mut whole, mut least, mut cell) = ([0.0], [0.0], [0_u64]);
    /// chain.compile(&Cpu::new())?.run_named([
    ///     ("sides", View::new(&[2.0, 0.0, 0.0, 3.0, 1.0, 0.0, 0.0, 4.0], (2, [2, 2]))?.into()),
    ///     ("whole", ViewMut::new(&mut whole, [])?.into()),
    ///     ("least", ViewMut::new(&mut least, [])?.into()),
    ///     ("least.at", ViewMut::new(&mut cell, [])?.into()),
    /// ])?;
    /// assert_eq!((whole, least, cell), ([10.0], [4.0], [1]));
    /// # Ok::<(), teamblas::Error>(())
    /// ```
    #[track_caller]
    pub fn reduce<R: ChainReducer<T>>(&self, name: &str, _reducer: R, value: Item<'_, T>) {
        self.attempt("reduce", || self.reduced(name, R::REDUCTION, value, self.number(1.0)));
    }

    /// Declares a result like that of [`reduce`](Self::reduce) for each of so many `keys`, along a new first axis. An item
    /// counts only for its own `key`.
    ///
    /// A key that is not a whole number below `keys` fails its item, with [`Cause::OutOfRange`], and counts for none. The
    /// time grows with the number of keys. For sums by many keys, use [`scatter_add`](Self::scatter_add) or
    /// [`add_by_key`](crate::add_by_key()).
    ///
    /// `compile` fails with [`Shape`](crate::ErrorKind::Shape) unless `key` is one number, and with
    /// [`Argument`](crate::ErrorKind::Argument) unless `keys` is 1 to 1024.
    ///
    /// ```
    /// use teamblas::{Chain, Cpu, Sum, View, ViewMut};
    ///
    /// let (chain, mut masses) = (Chain::<f64>::new(), [0.0; 3]);
    /// chain.reduce_by_key("masses", Sum, chain.input_as::<u8>("material", []), 3, chain.input("mass", []));
    /// let (materials, each) = (View::new(&[2_u8, 0, 2], (3, []))?, View::new(&[1.0, 2.0, 4.0], (3, []))?);
    /// chain.compile(&Cpu::new())?.run([materials.into(), each.into(), ViewMut::new(&mut masses, [3])?.into()])?;
    /// assert_eq!(masses, [2.0, 0.0, 5.0]);
    /// # Ok::<(), teamblas::Error>(())
    /// ```
    #[track_caller]
    pub fn reduce_by_key<'c, R: ChainReducer<T>>(
        &'c self,
        name: &str,
        _reducer: R,
        key: Item<'c, T>,
        keys: usize,
        value: Item<'c, T>,
    ) {
        self.attempt("reduce_by_key", || {
            let found = key.shape();
            ensure!(found.is_empty(), Shape, "expected a key of one number, found shape {found:?}");
            ensure!(
                (1..=MAX_KEYS).contains(&keys),
                Argument,
                "expected 1 to {MAX_KEYS} keys, found {keys}"
            );
            let all = Vec::from_iter((0..keys).map(|own| T::narrow((own as f64).into())));
            let is_own = key.equal(self.constant(&all, [keys]));
            let message =
                format!("{}: reduce_by_key: expected a whole number below {keys}", self.place());
            is_own.sum(0).or_fail(Cause::OutOfRange, &message, None)?;

            let is_own = is_own.reshape([vec![keys], vec![1; value.shape().len()]].concat());
            let value = is_own.select(value, self.number(R::REDUCTION.identity()));
            self.reduced(name, R::REDUCTION, value, is_own)
        });
    }

    /// An entry can be a result's place only where `is_counted` is not 0.
    fn reduced<'c>(
        &'c self,
        name: &str,
        reduction: Reduction,
        value: Item<'c, T>,
        is_counted: Item<'c, T>,
    ) -> Result<Item<'c, T>> {
        let (kind, shape) = (Kind::Reduced(reduction), value.shape());
        let parameter = self.declare(name, kind, &shape, None)?;
        if !reduction.has_places() {
            return self.store(parameter, value);
        }
        self.declare(&format!("{name}.at"), Kind::Places, &shape, Some(u64::ELEMENT))?;
        self.store(parameter, self.stack(shape.len(), [value, is_counted]))
    }
}
