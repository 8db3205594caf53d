//! The source of a job's kernel. `kernels-cuda/staging.cuh` has all that it calls.

use super::arrange::{Arrangement, Tile};
use super::shape::{Batch, Form, Shape};
use crate::backend::cuda::source::Source;
use crate::descriptor::{Content, Part, Routine, SLOTS, Usage};

const NAME: &str = "teamblas_job";

pub(in crate::backend::cuda) fn element(content: Content) -> &'static str {
    match content {
        Content::Scalars => "T",
        Content::Reals => "detail::Real<T>",
        Content::Pivots => "u32",
    }
}

/// The statements that run a routine on `team`, and leave its outcome in `status`. Slot 2 is called `x2`.
/// `extents` are the most that each slot has, and an absent slot has no rows.
pub(in crate::backend::cuda) fn call(
    routine: Routine,
    extents: [[usize; 3]; SLOTS],
    is_absent: impl Fn(usize) -> bool,
) -> String {
    let [[m, n, dimensions], [other, ..], ..] = extents;
    let solver = |call: &str| format!("status = detail::{call};");
    match routine {
        Routine::Lu => solver(&format!("lu<{m}, {n}>(team, {}, x0, x1)", !is_absent(1))),
        Routine::LuSolve { transposed } => {
            solver(&format!("lu_solve(team, {transposed}, x0, x1, x2)"))
        }
        Routine::Solve => solver(&format!("solve<{n}>(team, x0, x1, x2)")),
        Routine::Invert => solver(&format!("invert<{n}, true>(team, x0, x1)")),
        Routine::Determinant => {
            solver(&format!("invert<{n}, false>(team, detail::resolved(team, x0), x1)"))
        }
        Routine::Cholesky => solver("cholesky(team, x0)"),
        Routine::CholeskySolve => solver("cholesky_solve(team, x0, x1)"),
        Routine::Trsm { upper, unit } => {
            solver(&format!("trsm(team, {upper}, {unit}, x2.get(0, 0), x0, x1)"))
        }
        Routine::Trmm { upper, unit } => {
            format!("detail::trmm(team, {upper}, {unit}, x2.get(0, 0), x0, x1);")
        }
        Routine::Qr => solver("qr(team, x0, x1)"),
        Routine::ApplyQ { adjoint } => format!("detail::apply_q(team, {adjoint}, x0, x1, x2);"),
        Routine::LeastSquares => solver(&format!("least_squares<{m}, {n}>(team, x0, x1)")),
        Routine::Eigh => solver("eigh(team, false, detail::resolved(team, x0), x1, x2)"),
        Routine::Svd if is_absent(1) => solver("svd(team, detail::resolved(team, x0), x2, x3)"),
        Routine::Svd => format!("detail::copy(team, x0, x1); {}", solver("svd(team, x1, x2, x3)")),
        Routine::Dot => "detail::give(team, x2, detail::dot(team, x0, x1));".into(),
        Routine::Norm => "detail::give(team, x1, detail::norm(team, x0));".into(),
        Routine::Product => format!(
            "detail::integrate<{m}, {other}, {}>(team, x3.get(0, 0), x0, x5, {dimensions}, x1, x4.get(0, 0), x2);",
            n * dimensions
        ),
        Routine::Axpy | Routine::Scale | Routine::Copy | Routine::Fill | Routine::Times => {
            unreachable!("these have a kernel of their own")
        }
    }
}

/// In the kernel, `p2` is slot 2 in global memory, `t2` is its tile, and `x2` is this team's item of it.
pub(super) fn source(shape: &Shape, arrangement: &Arrangement) -> Source {
    let &Arrangement { team, items, tiles, shared_bytes, workspace } = arrangement;
    let (threads, is_staged) = (team * items, tiles.is_some());
    let (mut loads, mut own, mut stores) = (Vec::new(), Vec::new(), Vec::new());
    for (slot, form) in shape.forms.iter().enumerate() {
        let name = element(form.content);
        let item = match (form.usage, tiles.map(|tiles| tiles[slot])) {
            (Usage::Absent, _) => {
                format!("detail::absent<{}>()", absent_element(shape.routine, slot))
            }
            (Usage::Number, _) => format!("detail::Number<T>{{arguments.slots[{slot}]}}"),
            (usage, Some(Tile { offset_bytes, strides: [down, across], step, items })) => {
                let Form { extents: [rows, cols, third], fastest, is_packed, .. } = form;
                loads.push(operand(shape, slot));
                loads.push(format!(
                    "const detail::Tile<{name}, {rows}, {cols}, {third}, {down}, {across}, {step}, {items}, detail::Fastest::{fastest:?}, {is_packed}> \
                     t{slot}{{reinterpret_cast<{name}*>(shared_memory<char>() + {offset_bytes}), p{slot}}};"
                ));
                let is_kept = if shape.routine.slot_of(Part::C) == Some(slot) {
                    "if (!is_zero(detail::Number<T>{arguments.slots[4]}.get(0, 0))) "
                } else {
                    ""
                };
                if usage != Usage::Write {
                    loads.push(format!("{is_kept}t{slot}.start_load<{threads}>(items.count);"));
                }
                if usage != Usage::Read {
                    stores.push(format!("t{slot}.store<{threads}>(items.count);"));
                }
                format!("t{slot}.block(own)")
            }
            (_, None) => {
                loads.push(operand(shape, slot));
                match slot {
                    0 if workspace > 0 => format!(
                        "detail::copied(team, p0.block(own), reinterpret_cast<T*>(arguments.workspace) + blockIdx.x * {workspace}ll)"
                    ),
                    0 | 1 if shape.routine == Routine::Product => format!("p{slot}.sampled(own)"),
                    _ => format!("p{slot}.block(own)"),
                }
            }
        };
        own.push(format!("[[maybe_unused]] const auto x{slot} = {item};"));
    }
    let call = call(shape.routine, shape.forms.map(|form| form.extents), |slot| {
        shape.forms[slot].usage == Usage::Absent
    });
    let [loads, own, stores] = [loads, own, stores].map(|lines| lines.join("\n    "));
    let (blocks, wait, finish) = match is_staged {
        true => (
            "const i64 block = arguments.blocks_before + blockIdx.x;",
            "finish_copies();",
            "__syncthreads();",
        ),
        false => (
            "for (i64 block = blockIdx.x; block < arguments.blocks; block += gridDim.x)",
            "if (own >= items.count) return;",
            "",
        ),
    };
    let (scalar, is_mixed) = (shape.scalar.name(), shape.batch == Batch::Mixed);
    let text = format!(
        r#"#include "staging.cuh"
using namespace teamblas;
using T = {scalar};

extern "C" __global__ void __launch_bounds__({threads}) {NAME}(const __grid_constant__ detail::Arguments arguments) {{
  wait_for_earlier_kernels();
  const Team<{team}, {items}, {is_staged}> team(0);
  const int own = threadIdx.x / {team};
  {blocks}
  {{
    const detail::Items<{items}, {is_mixed}> items(arguments, block);
    {loads}
    {wait}
    {own}
    Status status;
    {call}
    if (team.rank == 0 && own < items.count) detail::report(arguments.codes, arguments.run, items.index(own), status);
    {finish}
    {stores}
  }}
}}
"#
    );
    Source::generated(NAME, text, threads, shared_bytes)
}

pub(in crate::backend::cuda) fn absent_element(routine: Routine, slot: usize) -> &'static str {
    if routine.slot_of(Part::Pivots) == Some(slot) { "u32" } else { "T" }
}

fn operand(shape: &Shape, slot: usize) -> String {
    let Form { content, extents: [rows, cols, third], conjugated, .. } = shape.forms[slot];
    let find = match shape.batch {
        Batch::Mixed => format!("of_group<{}>({slot}, {conjugated})", element(content)),
        batch => format!(
            "of_batch<{}, {}>({slot}, {rows}, {cols}, {third}, {conjugated})",
            element(content),
            batch == Batch::TwoAxes
        ),
    };
    format!("const auto p{slot} = items.{find};")
}
