//! The crate's one error type.

use std::fmt;

/// Anything in this crate that can fail returns this type, whose error is an [`Error`] by default.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// An `Error` says why a call was refused or failed.
///
/// Match on its [`kind`](Self::kind), or print it to read the operation, the operand, and what was expected and found. A
/// refused call has written nothing, and its executor is still usable.
///
/// ```
/// # use teamblas::*;
/// let (x, mut y) = (View::new(&[1.0; 4], (2, [2]))?, [0.0; 6]);
/// let error = copy(&Cpu::new(), x, ViewMut::new(&mut y, (2, [3]))?).unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::Shape);
/// assert_eq!(error.to_string(), "copy: operand y: expected 2 x 1 (the size of x), found 3 x 1");
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone)]
pub struct Error(Box<(ErrorKind, String)>);

/// An `ErrorKind` is the class of an [`Error`], for a program to match on. [`Error`] has an example.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A view has the wrong number of axes, or an axis was named that it does not have.
    Rank,
    /// The extents of an operand do not agree with those of another, or with the length of its data.
    Shape,
    /// Batch axes do not agree in number or in length.
    BatchCount,
    /// A view or an index reaches outside its data.
    OutOfBounds,
    /// A size or an offset does not fit in an `isize`.
    Overflow,
    /// An output could reach one entry by two indices.
    Overlap,
    /// The request cannot be met without copying.
    Strides,
    /// An operand is laid out differently from the one that the plan was made for.
    PlanMismatch,
    /// An argument is missing, or is of the wrong kind or element type.
    Argument,
    /// An item of a batch is singular, or failed for another [`Cause`](crate::Cause).
    Numerical,
    /// The size of a team or of a chunk, or the number of teams, is out of range.
    Policy,
    /// A team or a chain needs more shared memory than the device has.
    Scratch,
    /// An operand lives on another device or in another context than the executor, or another stream borrowed it.
    WrongDevice,
    /// Host or device memory is exhausted.
    OutOfMemory,
    /// This processor does not have the instruction set that was asked for.
    UnsupportedIsa,
    /// The CUDA driver library is not installed, or is too old.
    NoDriver,
    /// The CUDA driver finds no device of that number.
    NoDevice,
    /// No version of NVRTC, which is CUDA's run-time compiler, is installed that suits the driver and the card.
    NoNvrtc,
    /// NVRTC rejected a kernel. The message holds its log.
    Compile,
    /// The CUDA driver or cuBLAS reported a failure.
    Cuda,
    /// The call cannot be made while a CUDA graph is being captured.
    Capture,
    /// Another MPI rank refused its part of the call, or the ranks do not agree.
    Mpi,
    /// A saved chain is damaged, too large, too deep, or of a newer version.
    Format,
}

impl Error {
    #[cold]
    #[inline(never)]
    pub(crate) fn new(kind: ErrorKind, message: fmt::Arguments<'_>) -> Self {
        Self(Box::new((kind, message.to_string())))
    }

    /// Says where it happened.
    #[cold]
    pub(crate) fn within(self, place: fmt::Arguments<'_>) -> Self {
        Self::new(self.kind(), format_args!("{place}: {self}"))
    }

    /// Adds a likely cause or a way out.
    #[cold]
    pub(crate) fn with_hint(self, hint: impl fmt::Display) -> Self {
        Self::new(self.kind(), format_args!("{self}; {hint}"))
    }

    /// Returns the class of this error.
    pub fn kind(&self) -> ErrorKind {
        self.0.0
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.1)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.kind())
    }
}

impl std::error::Error for Error {}

/// Makes an [`Error`] of the named kind from a format string.
macro_rules! error {
    ($kind:ident, $($message:tt)+) => {
        $crate::error::Error::new($crate::error::ErrorKind::$kind, format_args!($($message)+))
    };
}

/// Returns an [`Error`] of the named kind unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($error:tt)+) => {
        if !$condition {
            return Err($crate::error::error!($($error)+));
        }
    };
}

pub(crate) use {ensure, error};
