//! Opening NVIDIA's libraries and finding their functions.
//!
//! Which functions cudarc declares, and which files it looks in, depend on the toolkit that was there when it was
//! built, and it panics on a function that is missing. What is loaded here depends only on the machine that runs it.

use std::ffi::OsStr;
use std::fmt;

use libloading::Library;

/// A version of CUDA, as major and minor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Version(pub(super) i32, pub(super) i32);

impl Version {
    /// The first whose NVRTC compiles C++20.
    pub(super) const OLDEST: Self = Self(12, 0);

    /// Describes the drivers that run code from this version's NVRTC.
    pub(super) fn drivers(self) -> String {
        match self.0 {
            12 => "CUDA 12.0 or later (release 525)".into(),
            13 => "CUDA 13.0 or later (release 580)".into(),
            major => format!("CUDA {major}.0 or later"),
        }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.0, self.1)
    }
}

/// Opens one of NVIDIA's libraries, by its path or from the loader's. It is never closed.
pub(super) fn open(name: impl AsRef<OsStr>) -> Result<&'static Library, libloading::Error> {
    // SAFETY: the initialisers of NVIDIA's libraries are sound to run.
    unsafe { Library::new(name.as_ref()) }.map(|library| &*Box::leak(Box::new(library)))
}

/// The first of these functions that the library does not have.
pub(super) fn first_missing<'a>(library: &Library, names: &[&'a str]) -> Option<&'a str> {
    // SAFETY: the address is not used.
    names.iter().copied().find(|name| unsafe { library.get::<*const ()>(*name) }.is_err())
}

/// Whether the application has had cudarc link the libraries, perhaps statically, instead of loading them.
///
/// cudarc then has no `is_culib_present`. The glob import shadows the local one only where it has.
pub(super) fn are_linked() -> bool {
    #[allow(dead_code)]
    unsafe fn is_culib_present() {}
    fn returns_nothing<R>(_: unsafe fn() -> R) -> bool {
        size_of::<R>() == 0
    }
    {
        #[allow(unused_imports)]
        use cudarc::driver::sys::*;
        returns_nothing(is_culib_present)
    }
}

/// Declares a table of a library's functions, which all return `$Status`. Its `load` gives the name of any that is
/// missing. With `linked from` and a `sys` module of cudarc, its `LINKED` has that module's functions.
macro_rules! functions {
    ($Table:ident -> $Status:ty { $(fn $name:ident($($argument:ident: $Type:ty),* $(,)?);)+ }) => {
        #[allow(non_snake_case)]
        #[derive(Clone, Copy, Debug)]
        struct $Table {
            $($name: unsafe extern "C" fn($($Type),*) -> $Status,)+
        }

        impl $Table {
            fn load(library: &'static libloading::Library) -> std::result::Result<Self, &'static str> {
                Ok(Self {$(
                    // SAFETY: NVIDIA's header gives the function this signature, and the library stays open.
                    $name: *unsafe { library.get(stringify!($name)) }.map_err(|_| stringify!($name))?,
                )+})
            }
        }
    };
    ($Table:ident -> $Status:ty, linked from $sys:ident { $(fn $name:ident($($argument:ident: $Type:ty),* $(,)?);)+ }) => {
        functions!($Table -> $Status { $(fn $name($($argument: $Type),*);)+ });

        impl $Table {
            const LINKED: Self = Self {$(
                $name: {
                    #[allow(non_snake_case)]
                    unsafe extern "C" fn $name($($argument: $Type),*) -> $Status {
                        // SAFETY: it is the same function, with the same contract.
                        unsafe { $sys::$name($($argument),*) }
                    }
                    $name
                },
            )+};
        }
    };
}
pub(super) use functions;
