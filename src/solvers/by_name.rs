//! The steps that solvers make, found by the names and options that a saved chain has for them.

use std::fmt::Debug;

use super::{banded, elimination, indefinite, orthogonal, spectral, triangular};
use crate::error::{Result, error};
use crate::fused::solver_call::plan_norm;
use crate::ir::Call;
use crate::scalar::ScalarKind;
use crate::{Diagonal, Side, Symmetry, Transpose, Triangle};

/// It gives `None` unless those are its options and it has so many inputs.
pub(super) type Step =
    (&'static str, fn(ScalarKind, &[String], &[Vec<usize>]) -> Option<Result<Call>>);

const NORM: Step = ("norm", |scalar, options, inputs| {
    let ([], [x]) = (options, inputs) else { return None };
    Some(plan_norm(scalar, x.clone()).map(|plan| plan.call))
});

const STEPS: [&[Step]; 7] = [
    banded::STEPS,
    elimination::STEPS,
    indefinite::STEPS,
    orthogonal::STEPS,
    spectral::STEPS,
    triangular::STEPS,
    &[NORM],
];

pub(crate) fn lay_out_step(
    scalar: ScalarKind,
    name: &str,
    options: &[String],
    inputs: &[Vec<usize>],
) -> Result<Call> {
    let (_, plan) = STEPS
        .into_iter()
        .flatten()
        .find(|(own, _)| *own == name)
        .ok_or_else(|| error!(Argument, "{name:.40?} is no solver"))?;
    plan(scalar, options, inputs)
        .ok_or_else(|| error!(Argument, "{name} takes other options or inputs"))?
}

/// An option, which is saved as `Debug` prints it.
pub(super) trait Saved: Debug + Sized {
    fn parse(text: &str) -> Option<Self>;
}

impl Saved for usize {
    fn parse(text: &str) -> Option<Self> {
        text.parse().ok()
    }
}

macro_rules! saved {
    ($($Option:ident: $($Variant:ident)+;)+) => {$(
        impl Saved for $Option {
            fn parse(text: &str) -> Option<Self> {
                match text {
                    $(stringify!($Variant) => Some(Self::$Variant),)+
                    _ => None,
                }
            }
        }
    )+};
}
saved! {
    Side: Left Right;
    Triangle: Lower Upper;
    Diagonal: Stored Unit;
    Transpose: No Yes Conjugate;
    Symmetry: Symmetric Hermitian;
}

#[test]
fn every_solver_has_a_sample() {
    let samples = crate::ir::saved::samples();
    for (name, _) in STEPS.into_iter().flatten() {
        assert!(samples.contains(&format!(r#"{{"solver":{{"name":"{name}""#)), "{name} has none");
    }
}
