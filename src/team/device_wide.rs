//! Reductions and scans of a whole vector on a GPU.

use crate::backend::{PASS_ENTRIES, PASSES, TeamLaunch};
use crate::error::{Result, ensure};
use crate::sealed::Sealed;
use crate::{
    Argument, Array, Cuda, Device, Element, Max, Min, Rank, Reducer, Scan, Static, Sum, View,
    ViewMut,
};

/// A reducer that the device has too: [`Sum`], [`Min`] or [`Max`]. Sealed.
pub trait DeviceReducer<T>: Sealed + Reducer<T> {
    #[doc(hidden)]
    const NAME: &str;
}

macro_rules! device_reducers {
    ($($name:ident),+) => {$(
        impl Sealed for $name {}
        impl<T> DeviceReducer<T> for $name where Self: Reducer<T> {
            const NAME: &str = stringify!($name);
        }
    )+};
}
device_reducers!(Sum, Min, Max);

type Vector<'a, T> = View<'a, T, Static<1>, Device>;

impl Cuda {
    /// Combines all elements of `input` by a fixed tree, and waits for the result.
    ///
    /// ```no_run
    /// use teamblas::{Array, Cuda, Max, Scan, Sum};
    ///
    /// let gpu = Cuda::new(0)?;
    /// let lengths = Array::from_slice(&gpu, &[2_u32, 0, 3], [3])?;
    /// let mut starts = Array::zeros(&gpu, [3])?;
    /// gpu.scan(Sum, Scan::Exclusive, lengths.view(), starts.view_mut())?;
    /// assert_eq!((starts.to_vec()?, gpu.reduce(Max, lengths.view())?), (vec![0, 2, 2], 3));
    /// # Ok::<(), teamblas::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the view is conjugated or cannot be reshaped to a vector, or is on another device.
    pub fn reduce<T: Element, R: DeviceReducer<T>>(
        &self,
        reducer: R,
        input: View<'_, T, impl Rank, Device>,
    ) -> Result<T> {
        if input.is_empty() {
            return Ok(reducer.identity());
        }
        let mut totals = self.totals(R::NAME, input.reshape([input.len()])?)?;
        while totals.len() > 1 {
            totals = self.totals(R::NAME, totals.view())?;
        }
        Ok(totals.to_vec()?[0])
    }

    /// Queues a scan of the elements of `input`, in row-major order, into `output`. The bits are the
    /// same on every run. [`reduce`](Self::reduce) has an example.
    ///
    /// # Errors
    /// As for [`reduce`](Self::reduce), or if the lengths differ. Nothing has then been written.
    pub fn scan<T: Element, R: DeviceReducer<T>>(
        &self,
        _reducer: R,
        kind: Scan,
        input: View<'_, T, impl Rank, Device>,
        output: ViewMut<'_, T, impl Rank, Device>,
    ) -> Result<()> {
        let (len, found) = (input.len(), output.len());
        ensure!(len == found, Shape, "scan: expected an output of {len} elements, found {found}");
        self.scan_vector(R::NAME, kind, input.reshape([len])?, output.reshape([len])?)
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

    fn scan_vector<T: Element>(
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
