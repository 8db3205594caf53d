//! Reductions and scans of a whole vector on a GPU.

use crate::backend::{PASS_ENTRIES, PASSES, TeamLaunch};
use crate::error::Result;
use crate::{
    Argument, Array, Cuda, Device, Element, Max, MaxLoc, Min, MinLoc, Ordered, Rank, Reducer, Scan,
    ScanReducer, Static, Sum, View, ViewMut,
};

/// It seals [`VectorReducer`]. Some tuples are sealed already, as shapes.
pub trait OnDevice {}

/// A `VectorReducer` is a reducer that [`Cuda::reduce`] takes: [`Sum`], [`Min`], [`Max`], [`MinLoc`], [`MaxLoc`] or a tuple
/// of them. That method has an example. Other crates cannot implement it.
pub trait VectorReducer<T>: OnDevice {
    /// This is the type of the result: a number, a number and its place, or a tuple of those.
    type Output;
    #[doc(hidden)]
    fn reduce_on(&self, cuda: &Cuda, input: Vector<T>) -> Result<Self::Output>
    where
        T: Element;
}

/// A `DeviceReducer` is a reducer whose result is one number, so that [`Cuda::scan`] takes it too: [`Sum`], [`Min`] or
/// [`Max`]. [`Cuda::reduce`] has an example. Other crates cannot implement it.
pub trait DeviceReducer<T>: ScanReducer<T> + VectorReducer<T, Output = T> {}

type Vector<'a, T> = View<'a, T, Static<1>, Device>;

macro_rules! of_elements {
    ($($name:ident),+) => {$(
        impl OnDevice for $name {}
        impl<T> DeviceReducer<T> for $name where Self: Reducer<T> {}

        impl<T> VectorReducer<T> for $name where Self: Reducer<T> {
            type Output = T;
            fn reduce_on(&self, cuda: &Cuda, input: Vector<T>) -> Result<T> where T: Element {
                Ok(cuda.total(stringify!($name), input)?.unwrap_or_else(|| self.identity()))
            }
        }
    )+};
}
of_elements!(Sum, Min, Max);

macro_rules! with_places {
    ($($name:ident),+) => {$(
        impl OnDevice for $name {}
        impl<T: Ordered> VectorReducer<T> for $name {
            type Output = (T, usize);
            fn reduce_on(&self, cuda: &Cuda, input: Vector<T>) -> Result<(T, usize)> where T: Element {
                Ok(cuda.locate(stringify!($name), input)?.unwrap_or_else(|| self.identity()))
            }
        }
    )+};
}
with_places!(MinLoc, MaxLoc);

macro_rules! tuples {
    ($(($($R:ident $i:tt),+))+) => {$(
        impl<$($R: OnDevice),+> OnDevice for ($($R,)+) {}
        impl<T, $($R: VectorReducer<T>),+> VectorReducer<T> for ($($R,)+) {
            type Output = ($($R::Output,)+);
            fn reduce_on(&self, cuda: &Cuda, input: Vector<T>) -> Result<Self::Output> where T: Element {
                Ok(($(self.$i.reduce_on(cuda, input)?,)+))
            }
        }
    )+};
}
tuples! {
    (P 0, Q 1)
    (P 0, Q 1, R 2)
    (P 0, Q 1, R 2, S 3)
    (P 0, Q 1, R 2, S 3, N 4)
    (P 0, Q 1, R 2, S 3, N 4, O 5)
}

impl Cuda {
    /// Combines the entries of all items of `input` into one result, in a fixed order, and waits for it. A place counts the
    /// entries in row-major order. Each reducer of a tuple reads the entries anew.
    ///
    /// # Errors
    /// It fails with [`Strides`](crate::ErrorKind::Strides) if the view cannot be reshaped to a vector, with
    /// [`Argument`](crate::ErrorKind::Argument) if it is conjugated, and with [`WrongDevice`](crate::ErrorKind::WrongDevice)
    /// if it is on another device.
    ///
    /// # Example
    /// ```no_run
    /// use teamblas::{Array, Cuda, Max, MinLoc, Scan, Sum};
    ///
    /// let gpu = Cuda::new(0)?;
    /// let lengths = Array::from_slice(&gpu, &[2_u32, 0, 3], [3])?;
    /// let mut starts = Array::zeros(&gpu, [3])?;
    /// gpu.scan(Sum, Scan::Exclusive, lengths.view(), starts.view_mut())?;
    /// assert_eq!((starts.to_vec()?, gpu.reduce(Max, lengths.view())?), (vec![0, 2, 2], 3));
    /// assert_eq!(gpu.reduce((Sum, MinLoc), lengths.view())?, (5, (0, 1)));
    /// # Ok::<(), teamblas::Error>(())
    /// ```
    pub fn reduce<T: Element, R: VectorReducer<T>>(
        &self,
        reducer: R,
        input: View<'_, T, impl Rank, Device>,
    ) -> Result<R::Output> {
        reducer.reduce_on(self, input.reshape([input.len()])?)
    }

    /// Queues [`scan`](crate::scan()) on this GPU, and fails as that function does. The bits are the same on every run.
    /// [`reduce`](Self::reduce) has an example.
    pub fn scan<T: Element, R: DeviceReducer<T>>(
        &self,
        reducer: R,
        kind: Scan,
        input: View<'_, T, impl Rank, Device>,
        output: ViewMut<'_, T, impl Rank, Device>,
    ) -> Result<()> {
        crate::scan(self, reducer, kind, input, output)
    }

    fn total<T: Element>(&self, reducer: &str, input: Vector<T>) -> Result<Option<T>> {
        if input.is_empty() {
            return Ok(None);
        }
        let mut totals = self.totals(reducer, input)?;
        while totals.len() > 1 {
            totals = self.totals(reducer, totals.view())?;
        }
        Ok(totals.to_vec()?.pop())
    }

    fn locate<T: Element>(&self, reducer: &str, input: Vector<T>) -> Result<Option<(T, usize)>> {
        if input.is_empty() {
            return Ok(None);
        }
        // The first pass has no places, and makes each element's index its place.
        let pass = |values: Vector<T>, places: Option<Vector<i64>>| {
            let shape = [values.len().div_ceil(PASS_ENTRIES)];
            let (mut best, mut at) =
                (Array::<T, _, _>::zeros(self, shape)?, Array::<i64, _, _>::zeros(self, shape)?);
            let spans = [values.into(), best.view_mut().into(), at.view_mut().into()].into_iter();
            let arguments =
                Vec::from_iter(spans.chain(places.map(Argument::from)).map(Argument::span));
            self.pass(&format!("locate_pass<{reducer}>"), values.len(), &arguments)?;
            Result::Ok((best, at))
        };
        let (mut values, mut places) = pass(input, None)?;
        while values.len() > 1 {
            (values, places) = pass(values.view(), Some(places.view()))?;
        }
        Ok(Some((values.to_vec()?[0], places.to_vec()?[0] as usize)))
    }

    /// What each team's share of `input` reduces to.
    fn totals<T: Element>(
        &self,
        reducer: &str,
        input: Vector<T>,
    ) -> Result<Array<T, Static<1>, Device>> {
        let mut totals = Array::zeros(self, [input.len().div_ceil(PASS_ENTRIES)])?;
        self.pass(
            &format!("reduce_pass<{reducer}>"),
            input.len(),
            &[Argument::span(input), Argument::span(totals.view_mut())],
        )?;
        Ok(totals)
    }

    pub(crate) fn scan_vector<T: Element>(
        &self,
        reducer: &str,
        kind: Scan,
        input: Vector<T>,
        output: ViewMut<T, Static<1>, Device>,
    ) -> Result<()> {
        let mut before = Array::zeros(self, [input.len().div_ceil(PASS_ENTRIES)])?;
        if before.len() > 1 {
            self.scan_vector(
                reducer,
                Scan::Exclusive,
                self.totals(reducer, input)?.view(),
                before.view_mut(),
            )?;
        }
        let kind = if kind == Scan::Inclusive { "inclusive" } else { "exclusive" };
        let arguments =
            [Argument::span(input), Argument::span(before.view()), Argument::span(output)];
        self.pass(&format!("scan_pass<{reducer}, Scan::{kind}>"), input.len(), &arguments)
    }

    fn pass(&self, function: &str, len: usize, arguments: &[Argument<Device>]) -> Result<()> {
        let launch = TeamLaunch {
            source: PASSES,
            function,
            league: len.div_ceil(PASS_ENTRIES),
            team_size: Some(256),
        };
        // SAFETY: each team of a pass takes its own share of `len` entries, and one of the totals.
        unsafe { self.launch_teams(launch, arguments) }
    }
}
