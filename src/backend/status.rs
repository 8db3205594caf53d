//! What became of each item of a solver's batch.

use std::fmt;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, OnceLock};

use crate::descriptor::Cause;
use crate::error::{Result, error};
use crate::view::host_vec;

/// A `Status` tells which items of a batch failed in a solver or a chain, and why.
///
/// All other items are right. The outputs of those that failed hold unspecified values, unless their operation says
/// otherwise.
///
/// It takes four bytes for each item of the batch, and on the CPU nothing unless one has failed.
/// On CUDA it stays on the device, and nothing waits for the work until it is asked.
///
/// ```
/// use teamblas::{Cause, Cpu, ViewMut, invert};
///
/// let mut a = [2.0, 0.0, 0.0, 4.0, 1.0, 2.0, 2.0, 4.0];
/// let status = invert(&Cpu::new(), ViewMut::new(&mut a, (2, [2, 2]))?)?;
/// assert_eq!(a[..4], [0.5, 0.0, 0.0, 0.25]);
/// let failure = status.failures()?[0];
/// assert_eq!((failure.item(), failure.cause()), (1, Cause::Singular));
/// assert_eq!(status.check().unwrap_err().to_string(), "1 item failed: item 1 is singular at pivot 1");
/// # Ok::<(), teamblas::Error>(())
/// ```
#[must_use = "an item may have failed: call `check` or `failures`"]
#[derive(Debug)]
pub struct Status {
    record: Record,
    /// Those of the chain that it comes from, if that has any.
    messages: Option<Arc<[String]>>,
}

enum Record {
    Fine,
    /// The code of each item, or 0. It is an error if there was no memory for them.
    OnHost(Result<Vec<AtomicU32>>),
    #[cfg(feature = "cuda")]
    OnDevice(super::cuda::Codes),
}

impl fmt::Debug for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fine => f.write_str("no failures"),
            Self::OnHost(_) => f.write_str("some failures"),
            #[cfg(feature = "cuda")]
            Self::OnDevice(_) => f.write_str("on the device"),
        }
    }
}

/// Where the threads of a run on the host note the items that fail.
pub(crate) struct FailureLog {
    items: usize,
    /// Made at the first failure.
    codes: OnceLock<Result<Vec<AtomicU32>>>,
}

impl FailureLog {
    pub(super) fn new(items: usize) -> Self {
        Self { items, codes: OnceLock::new() }
    }

    /// An item keeps its first failure. Only one thread has each item.
    pub(super) fn record(&self, item: usize, code: u32) {
        let codes = self.codes.get_or_init(|| {
            let explain =
                |error: crate::Error| error.within(format_args!("recording failed items"));
            let mut codes = host_vec(self.items).map_err(explain)?;
            codes.resize_with(self.items, AtomicU32::default);
            Ok(codes)
        });
        if let Ok(codes) = codes
            && codes[item].load(Ordering::Relaxed) == 0
        {
            codes[item].store(code, Ordering::Relaxed);
        }
    }

    pub(super) fn into_status(self) -> Status {
        self.codes.into_inner().map_or(Status::FINE, |codes| Status::new(Record::OnHost(codes)))
    }
}

impl Status {
    pub(crate) const FINE: Self = Self::new(Record::Fine);

    const fn new(record: Record) -> Self {
        Self { record, messages: None }
    }

    pub(crate) fn with_messages(self, messages: &Option<Arc<[String]>>) -> Self {
        Self { messages: messages.clone(), ..self }
    }

    #[cfg(feature = "cuda")]
    pub(super) fn on_device(codes: Option<super::cuda::Codes>) -> Self {
        codes.map_or(Self::FINE, |codes| Self::new(Record::OnDevice(codes)))
    }

    /// The codes and the number of their run, as `report` in `kernels-cuda/status.cuh` takes them.
    #[cfg(all(feature = "capi", feature = "cuda"))]
    pub(crate) fn device_codes(&self) -> Result<Option<[crate::Argument<'_, crate::Device>; 2]>> {
        match &self.record {
            Record::OnDevice(codes) => codes.arguments().map(Some),
            _ => Ok(None),
        }
    }

    /// Returns an error of kind [`Numerical`](crate::ErrorKind::Numerical) if any item failed. Its message counts the
    /// failures and describes the first.
    pub fn check(&self) -> Result<()> {
        let (mut count, mut first) = (0_usize, None);
        self.each_failure(|failure| {
            (count, first) = (count + 1, first.or(Some(failure)));
            Ok(())
        })?;
        let Some(first) = first else { return Ok(()) };
        let message = self.message(first).map_or(String::new(), |message| format!(": {message}"));
        match count {
            1 => Err(error!(Numerical, "1 item failed: {first}{message}")),
            _ => {
                Err(error!(Numerical, "{count} items failed, of which the first: {first}{message}"))
            }
        }
    }

    /// Returns the message that a chain's step, such as [`Item::require`](crate::Item::require), gave to one of this
    /// status's failures. Those of solvers have none.
    ///
    /// ```
    /// # use teamblas::*;
    /// let (chain, mut x) = (Chain::<f64>::new(), [1.0, -1.0]);
    /// chain.update("x", [], |x| {
    ///     x.greater(0.0).require("it is not positive");
    ///     x.ln()
    /// });
    /// let status = chain.compile(&Cpu::new())?.run_with_status([ViewMut::new(&mut x, (2, []))?.into()])?;
    /// assert_eq!(status.message(status.failures()?[0]), Some("it is not positive"));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn message(&self, failure: Failure) -> Option<&str> {
        self.messages.as_ref()?.get(Cause::of(failure.code).2?).map(String::as_str)
    }

    /// Lists the items that failed, in increasing order.
    ///
    /// It fails with [`OutOfMemory`](crate::ErrorKind::OutOfMemory) if there is no room for the list, which
    /// [`check`](Self::check) does not need.
    pub fn failures(&self) -> Result<Vec<Failure>> {
        let mut failures = Vec::new();
        self.each_failure(|failure| {
            let full = |_| error!(OutOfMemory, "cannot list the failed items");
            failures.try_reserve(1).map_err(full).map(|()| failures.push(failure))
        })?;
        Ok(failures)
    }

    /// Visits the failures in order, and stops at an error of `visit`.
    pub(crate) fn each_failure(&self, visit: impl FnMut(Failure) -> Result<()>) -> Result<()> {
        match &self.record {
            Record::Fine => Ok(()),
            Record::OnHost(codes) => {
                let codes = codes.as_ref().map_err(Clone::clone)?.iter();
                let all = codes.map(|code| code.load(Ordering::Relaxed)).enumerate();
                all.filter(|&(_, code)| code != 0)
                    .map(|(item, code)| Failure { item, code })
                    .try_for_each(visit)
            }
            #[cfg(feature = "cuda")]
            Record::OnDevice(codes) => codes.for_each_failure(visit),
        }
    }
}

/// A `Failure` describes one item that failed, and prints as a sentence. [`Status`] has an example.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Failure {
    pub(super) item: usize,
    pub(super) code: u32,
}

impl Failure {
    /// Returns the item's index in its batch. Two batch axes are counted through in row-major order.
    pub fn item(&self) -> usize {
        self.item
    }

    /// Returns the reason why the item failed.
    pub fn cause(&self) -> Cause {
        Cause::of(self.code).0
    }

    /// Returns the first pivot or column at fault, counted from 0, if the cause has one.
    pub fn position(&self) -> Option<usize> {
        Cause::of(self.code).1
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let what = match self.cause() {
            Cause::Singular => "is singular at pivot",
            Cause::Indefinite => "is not positive definite at pivot",
            Cause::RankDeficient => "is rank-deficient at index",
            Cause::NonFinite => "is not finite",
            Cause::Unconverged => "did not converge",
            Cause::BadPivot => "has no such row as its pivot",
            Cause::Unmet => "does not meet a condition",
            Cause::OutOfRange => "has an index that is out of range",
        };
        write!(f, "item {} {what}", self.item)?;
        self.position().map_or(Ok(()), |position| write!(f, " {position}"))
    }
}

impl fmt::Debug for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
