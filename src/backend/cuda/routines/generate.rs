//! The source of a job's kernel. `kernels-cuda/staging.cuh` has all that it calls.

use super::arrange::{Arrangement, Tile};
use super::call::{absent_element, call};
use super::shape::{Batch, Form, Shape};
use crate::backend::cuda::source::Source;
use crate::descriptor::{Content, Part, Routine, Usage};

const NAME: &str = "teamblas_job";

pub(in crate::backend::cuda) fn element(content: Content) -> &'static str {
    match content {
        Content::Scalars => "T",
        Content::Reals => "detail::Real<T>",
        Content::Pivots => "u32",
    }
}

/// In the kernel, `p2` is slot 2 in global memory, `t2` is its tile, and `x2` is this team's item of it.
pub(super) fn source(shape: &Shape, arrangement: &Arrangement) -> Source {
    let &Arrangement { team, items, tiles, shared_bytes, workspace } = arrangement;
    let (threads, is_staged) = (team * items, arrangement.is_staged());
    let (mut loads, mut own, mut stores) = (Vec::new(), Vec::new(), Vec::new());
    let space = format!("reinterpret_cast<T*>(arguments.workspace) + blockIdx.x * {workspace}ll");
    for (slot, form) in shape.forms.iter().enumerate() {
        let (name, Form { extents: [rows, cols, third], fastest, is_packed, .. }) =
            (element(form.content), form);
        let item = match (form.usage, tiles[slot]) {
            (Usage::Absent, _) => {
                format!("detail::absent<{}>()", absent_element(shape.routine, slot))
            }
            (Usage::Number, _) => format!("detail::Number<{name}>{{arguments.slots[{slot}]}}"),
            (Usage::Work, Some(Tile { offset_bytes, strides: [down, across], step, .. })) => {
                format!(
                    "detail::Block<{name}, int>{{reinterpret_cast<{name}*>(shared_memory<char>() + {offset_bytes}) + own * {step}, \
                 {rows}, {cols}, {down}, {across}, false}}"
                )
            }
            (Usage::Work, None) => format!(
                "detail::room<{name}>({space} + {}, {rows}, {cols})",
                shape.room_before(slot)
            ),
            (usage, Some(Tile { offset_bytes, strides: [down, across], step, items })) => {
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
                    0 if shape.needs_copy() => {
                        format!("detail::copied(team, p0.block(own), {space})")
                    }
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

fn operand(shape: &Shape, slot: usize) -> String {
    let Form { content, extents: [rows, cols, third], conjugated, operand, is_listed, .. } =
        shape.forms[slot];
    let find = match shape.batch {
        Batch::Mixed => format!("of_group<{}>({slot}, {operand}, {conjugated})", element(content)),
        _ if is_listed => {
            format!("of_list<{}>({slot}, {rows}, {cols}, {conjugated})", element(content))
        }
        batch => format!(
            "of_batch<{}, {}>({slot}, {rows}, {cols}, {third}, {conjugated})",
            element(content),
            batch == Batch::TwoAxes
        ),
    };
    format!("const auto p{slot} = items.{find};")
}
