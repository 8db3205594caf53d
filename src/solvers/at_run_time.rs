//! The declarations as values, for a language that names its solvers at run time.

use super::{banded, elimination, indefinite, orthogonal, spectral, triangular};
use crate::descriptor::{Content, SLOTS, Slot, Usage};
use crate::error::Result;
use crate::fused::solver_call::Fit;
use crate::ops::Lowered;
use crate::{Item, Scalar};

/// The checks of a routine whose options have been chosen. Slots past its last operand are absent.
pub(crate) type Lower = Box<dyn Fn([Slot; SLOTS], Fit) -> Result<Lowered> + Send + Sync>;

pub(crate) struct Declared {
    pub(crate) name: &'static str,
    /// The name of each in the code, and in messages.
    pub(crate) operands: &'static [(&'static str, &'static str)],
    /// Those of the operands, and then of the matrices of its workspace.
    pub(crate) uses: &'static [(Usage, Content)],
    /// The operands that its step takes, in that order.
    pub(crate) inputs: &'static [&'static str],
    /// It gives `None` unless those are its options.
    pub(crate) with_options: fn(&[String]) -> Option<Lower>,
}

pub(crate) fn all() -> impl Iterator<Item = &'static Declared> {
    [
        banded::DECLARED,
        elimination::DECLARED,
        indefinite::DECLARED,
        orthogonal::DECLARED,
        spectral::DECLARED,
        triangular::DECLARED,
    ]
    .into_iter()
    .flatten()
}

/// Records the solver of this name, if there is one and those are its options and inputs.
pub fn record_solver<'c, T: Scalar>(
    name: &str,
    options: &[String],
    inputs: &[Item<'c, T>],
) -> Option<Vec<Item<'c, T>>> {
    let files = [
        banded::record,
        elimination::record,
        indefinite::record,
        orthogonal::record,
        spectral::record,
        triangular::record,
    ];
    files.into_iter().find_map(|record| record(name, options, inputs))
}

/// What the step of a solver gives.
pub(super) trait Results<I> {
    fn into_vec(self) -> Vec<I>;
}

impl<T: Scalar> Results<Self> for Item<'_, T> {
    fn into_vec(self) -> Vec<Self> {
        vec![self]
    }
}

macro_rules! tuples {
    ($($Tuple:ty: $len:literal),+) => {$(
        impl<I> Results<I> for $Tuple {
            fn into_vec(self) -> Vec<I> {
                <[I; $len]>::from(self).into()
            }
        }
    )+};
}
tuples!((I, I): 2, (I, I, I): 3, (I, I, I, I): 4);
