//! What became of each item of a solver's batch.

use std::fmt;

use crate::error::{Result, error};

/// Which items of a batch failed. All others are right, and the outputs of those that failed hold
/// unspecified values unless their operation says otherwise.
///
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
pub struct Status(Record);

#[derive(Debug)]
enum Record {
    /// In order of their items.
    Known(Vec<Failure>),
    #[cfg(feature = "cuda")]
    OnDevice(super::cuda::Codes),
}

impl Status {
    pub(crate) const FINE: Self = Self(Record::Known(Vec::new()));

    pub(super) fn known(mut failures: Vec<Failure>) -> Self {
        // Stable, so that an item keeps its first failure.
        failures.sort_by_key(Failure::item);
        failures.dedup_by_key(|failure| failure.item);
        Self(Record::Known(failures))
    }

    #[cfg(feature = "cuda")]
    pub(super) fn on_device(codes: Option<super::cuda::Codes>) -> Self {
        codes.map_or(Self::FINE, |codes| Self(Record::OnDevice(codes)))
    }

    /// The codes and the number of their run, as `report` in `kernels-cuda/status.cuh` takes them.
    #[cfg(all(feature = "capi", feature = "cuda"))]
    pub(crate) fn device_codes(&self) -> Result<Option<[crate::Argument<'_, crate::Device>; 2]>> {
        match &self.0 {
            Record::Known(_) => Ok(None),
            Record::OnDevice(codes) => codes.arguments().map(Some),
        }
    }

    /// An error of kind [`Numerical`](crate::ErrorKind::Numerical) if any item failed, which names
    /// the first.
    pub fn check(&self) -> Result<()> {
        match &self.failures()?[..] {
            [] => Ok(()),
            [only] => Err(error!(Numerical, "1 item failed: {only}")),
            all => {
                Err(error!(Numerical, "{} items failed, of which the first: {}", all.len(), all[0]))
            }
        }
    }

    /// One for each item that failed, in order.
    pub fn failures(&self) -> Result<Vec<Failure>> {
        match &self.0 {
            Record::Known(failures) => Ok(failures.clone()),
            #[cfg(feature = "cuda")]
            Record::OnDevice(codes) => codes.failures(),
        }
    }
}

/// Why an item failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Cause {
    /// A pivot, or an entry on the diagonal of a triangle, is exactly zero.
    Singular = 1,
    /// A pivot of a Cholesky factorisation is not positive.
    Indefinite,
    /// A column, or a row of a wide matrix, depends on those before it to within rounding.
    RankDeficient,
    /// An input holds an infinity or a NaN, or a result overflowed.
    NonFinite,
    /// An iteration reached its limit.
    Unconverged,
    /// A pivot that was passed in is not the index of a row.
    BadPivot,
}

impl Cause {
    /// A failure as one word, which is never 0. `Status` in `kernels-cuda/status.cuh` mirrors it.
    pub(super) fn code(self, position: usize) -> u32 {
        self as u32 | (position as u32) << 3
    }
}

/// One item that failed. It prints as a sentence.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Failure {
    pub(super) item: usize,
    pub(super) code: u32,
}

impl Failure {
    /// Its index. Two batch axes are counted through in row-major order.
    pub fn item(&self) -> usize {
        self.item
    }

    /// What went wrong.
    pub fn cause(&self) -> Cause {
        use Cause::*;
        [Singular, Indefinite, RankDeficient, NonFinite, Unconverged, BadPivot]
            [(self.code & 7) as usize - 1]
    }

    /// The first pivot or column at fault, counted from 0, if the cause has one.
    pub fn position(&self) -> Option<usize> {
        (!matches!(self.cause(), Cause::NonFinite | Cause::Unconverged))
            .then_some(self.code as usize >> 3)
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
