//! The device code that runs each routine on a team.

use crate::descriptor::{Routine, SLOTS};

/// The statements that run a routine on `team`, and leave its outcome in `status`. Slot 2 is called `x2`.
/// `extents` are the most that each slot has, and an absent slot has no rows.
pub(in crate::backend::cuda) fn call(
    routine: Routine,
    extents: [[usize; 3]; SLOTS],
    is_absent: impl Fn(usize) -> bool,
) -> String {
    let [[m, n, dimensions], [other, ..], ..] = extents;
    let number = |slot: usize, absent: u8| match is_absent(slot) {
        true => format!("from_real<T>({absent})"),
        false => format!("x{slot}.get(0, 0)"),
    };
    let (mut before, own) = ("", "detail::resolved(team, x0)");
    let call = match routine {
        Routine::Lu => format!("lu<{m}, {n}>(team, {}, x0, x1)", !is_absent(1)),
        Routine::LuSolve { transposed } => format!("lu_solve(team, {transposed}, x0, x1, x2)"),
        Routine::Solve => format!("solve<{n}>(team, x0, x1, x2)"),
        Routine::Invert => format!("invert<{n}, true>(team, x0, x1)"),
        Routine::Determinant => format!("invert<{n}, false>(team, {own}, x1)"),
        Routine::LogDeterminant => format!("log_determinant<{n}>(team, {own}, x1, x2)"),
        Routine::Rcond { cholesky } => format!("rcond(team, {cholesky}, x0, x1, x2)"),
        Routine::Cholesky => "cholesky(team, x0)".into(),
        Routine::CholeskySolve => "cholesky_solve(team, x0, x1)".into(),
        Routine::Trsm { upper, unit } => {
            format!("trsm(team, {upper}, {unit}, {}, x0, x1)", number(2, 1))
        }
        Routine::Trmm { upper, unit } => {
            format!("trmm(team, {upper}, {unit}, {}, x0, x1)", number(2, 1))
        }
        Routine::Syrk { hermitian } => {
            format!("syrk(team, {hermitian}, {}, x0, {}, x1)", number(2, 1), number(3, 1))
        }
        Routine::Ldl { hermitian } => format!("ldl(team, {hermitian}, x0, x1)"),
        Routine::LdlSolve { hermitian } => format!("ldl_solve(team, {hermitian}, x0, x1, x2)"),
        Routine::BandLu { below } => format!("band_lu(team, {below}, x0, x1)"),
        Routine::BandLuSolve { below, transposed } => {
            format!("band_lu_solve(team, {below}, {transposed}, x0, x1, x2)")
        }
        Routine::BandCholesky { upper } => format!("band_cholesky(team, {upper}, x0)"),
        Routine::BandCholeskySolve { upper } => {
            format!("band_cholesky_solve(team, {upper}, x0, x1)")
        }
        Routine::TridiagonalSolve => "tridiagonal_solve(team, x0, x1, x2, x3, x4)".into(),
        Routine::BlockLu => format!("block_lu<{n}>(team, x0, x1, x2, x3)"),
        Routine::BlockLuSolve { transposed } => {
            format!(
                "block_lu_solve<{n}, {}>(team, {transposed}, x0, x1, x2, x3, x4)",
                extents[4][1]
            )
        }
        Routine::Qr => "qr(team, x0, x1)".into(),
        Routine::PivotedQr => "pivoted_qr(team, x0, x1, x2, x3, x4.get(0, 0))".into(),
        Routine::ApplyQ { adjoint } => format!("apply_q(team, {adjoint}, x0, x1, x2)"),
        Routine::LeastSquares => format!("least_squares<{m}, {n}>(team, x0, x1)"),
        Routine::LeastNorm => "least_norm(team, x0, x1, x2, x3.get(0, 0), x4, x5)".into(),
        Routine::Eigh => format!("eigh(team, false, {own}, x1, x2)"),
        Routine::Svd if is_absent(1) => format!("svd(team, {own}, x2, x3)"),
        Routine::Svd => {
            before = "detail::copy(team, x0, x1); ";
            "svd(team, x1, x2, x3)".into()
        }
        Routine::GeneralisedEigh | Routine::Polar { .. } => {
            format!("{}(team, x0, x1, x2, x3, x4, x5)", name_of_composite(routine))
        }
        Routine::Mirror => "mirror(team, x0, x1)".into(),
        Routine::Dot => "give(team, x2, detail::dot_of_items(team, x0, x1))".into(),
        Routine::Norm => "give(team, x1, detail::norm_of_item(team, x0))".into(),
        Routine::Product => format!(
            "integrate<{m}, {other}, {}>(team, {}, x0, {}, {dimensions}, x1, {}, x2)",
            n * dimensions,
            number(3, 1),
            if is_absent(5) { "detail::absent<T>()" } else { "x5" },
            number(4, 0),
        ),
        Routine::Copy => "copy(team, x0, x1)".into(),
        Routine::Axpy | Routine::Scale | Routine::Fill | Routine::Times => {
            unreachable!("these have a kernel of their own")
        }
    };
    match routine.can_fail() {
        true => format!("{before}status.note(detail::{call});"),
        false => format!("detail::{call};"),
    }
}

fn name_of_composite(routine: Routine) -> &'static str {
    match routine {
        Routine::Polar { wide: true } => "polar_of_wide",
        Routine::Polar { wide: false } => "polar_of_tall",
        _ => "generalised_eigh",
    }
}

/// What the entries of an absent slot would be.
pub(in crate::backend::cuda) fn absent_element(routine: Routine, slot: usize) -> &'static str {
    if slot == 1 && matches!(routine, Routine::Lu | Routine::LuSolve { .. }) { "u32" } else { "T" }
}

#[cfg(test)]
mod tests {
    use std::fmt::Write;

    use super::*;
    use crate::backend::cuda::source::FILES;

    /// The steps take the sides of their matrices as they come. These only choose the tiles of a product.
    const EXTENTS: [[usize; 3]; SLOTS] = [[4, 4, 1]; SLOTS];

    fn function(composite: Routine) -> String {
        let slots = |each: fn(usize) -> String| Vec::from_iter((0..SLOTS).map(each)).join(", ");
        let mut text = format!(
            "template <class Team, {}>\n__device__ __forceinline__ Status {}(const Team& team, {}) {{\n  \
             using T = typename Y0::Value;\n  Status status;\n",
            slots(|slot| format!("class Y{slot}")),
            name_of_composite(composite),
            slots(|slot| format!("const Y{slot}& y{slot}")),
        );
        for &(routine, operands) in composite.steps() {
            text += "  {\n   ";
            for (slot, operand) in operands.iter().enumerate() {
                let turns = [(operand.transposed, ".t()"), (operand.conjugated, ".conj()")];
                let turns: String = turns.iter().filter(|turn| turn.0).map(|turn| turn.1).collect();
                write!(text, " const auto x{slot} = y{}{turns};", operand.slot).unwrap();
            }
            writeln!(text, "\n    {}\n  }}", call(routine, EXTENTS, |slot| slot >= operands.len()))
                .unwrap();
        }
        text + "  return status;\n}\n"
    }

    #[test]
    fn the_composites_on_the_device_are_printed_from_their_steps() {
        let composites = [
            Routine::GeneralisedEigh,
            Routine::Polar { wide: false },
            Routine::Polar { wide: true },
        ];
        let expected = format!(
            "// The routines that are made of others. A test in src/backend/cuda/routines/call.rs prints this file from\n\
             // their steps in src/descriptor/composite.rs.\n#pragma once\n#include \"jacobi.cuh\"\n#include \"product.cuh\"\n\n\
             namespace teamblas::detail {{\n\n{}\n}}  // namespace teamblas::detail\n",
            composites.map(function).join("\n")
        );
        assert!(
            FILES.contains(&("composite.cuh", &expected)),
            "kernels-cuda/composite.cuh should be:\n{expected}"
        );
    }
}
