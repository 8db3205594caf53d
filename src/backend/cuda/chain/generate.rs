//! The source of a chain's kernel. `kernels-cuda/fused.cuh` has all that it calls.

use std::collections::BTreeSet;

use super::stages::{Line, Schedule, Stage};
use crate::backend::cuda::routines::generate as jobs;
use crate::backend::cuda::signature::list;
use crate::ir::{Access, Action, Embedded, Kind, Op, Program, row_major};
use crate::scalar::C64;

/// Larger constants stay in global memory, since a module has only 64 KiB of constant memory.
const CONSTANT_BYTES: usize = 32 << 10;

/// How the kernel reaches one argument.
pub(super) struct Binding {
    /// A number, or a `Packed`, `Strided` or `Indexed`.
    pub(super) value: String,
    pub(super) conjugated: bool,
}

/// `header` is how the kernel begins. Its parameters include `total`, the number of items.
pub(super) fn source(
    program: &Program,
    schedule: &Schedule,
    header: &str,
    bindings: &[Binding],
) -> String {
    let mut writer = Writer { program, schedule, lines: Vec::new(), constants: BTreeSet::new() };
    writer.prologue(bindings);
    for stage in &schedule.stages {
        match (&program.steps[stage.steps[0]].action, stage.team) {
            (Action::Routine(embedded), Some(team)) => {
                writer.solver(stage.steps[0], embedded, team)
            }
            _ => writer.stage(stage),
        }
    }

    let constant = |&(step, uniform): &(usize, bool)| {
        let Action::Constant(values) = &program.steps[step].action else {
            unreachable!("it was read as one")
        };
        let (space, name) =
            if uniform { ("__constant__", "uniform") } else { ("__device__ const", "table") };
        format!(
            "{space} T {name}{step}[] = {{{}}};\n",
            list(values.iter().map(|&value| literal(program, value)))
        )
    };
    format!(
        "#include \"fused.cuh\"\nusing namespace teamblas;\nusing T = {};\n\n{}\n{header}\n  {}\n}}\n",
        program.scalar.name(),
        writer.constants.iter().map(constant).collect::<String>(),
        writer.lines.join("\n  ")
    )
}

/// In the kernel, `p3` is argument 3, `v3` is where step 3's value lies, and `t3` is one entry of it.
struct Writer<'a> {
    program: &'a Program,
    schedule: &'a Schedule,
    lines: Vec<String>,
    /// The constants that have been read, and whether all threads read the same entry at once.
    constants: BTreeSet<(usize, bool)>,
}

macro_rules! emit {
    ($writer:ident, $($text:tt)+) => {{
        let line = format!($($text)+);
        $writer.lines.push(line)
    }};
}

impl Writer<'_> {
    fn prologue(&mut self, bindings: &[Binding]) {
        let (Self { program, .. }, Schedule { group, threads, offsets, .. }) =
            (&*self, self.schedule);
        let program = *program;
        emit!(self, "const Team<{threads}> team(blocks_before);");
        emit!(self, "const i64 first = team.index * {group};");
        emit!(self, "const int count = min(total - first, i64({group}));");
        for (number, (binding, parameter)) in bindings.iter().zip(&program.parameters).enumerate() {
            emit!(
                self,
                "[[maybe_unused]] const auto p{number} = {};  // {:?}",
                binding.value,
                parameter.name
            );
        }
        for (i, step) in program.steps.iter().enumerate() {
            match (offsets[i], &step.action) {
                (Some(offset), _) => emit!(self, "T* const v{i} = shared_memory<T>() + {offset};"),
                (None, Action::Load(number)) => emit!(self, "const T* const v{i} = &p{number};"),
                _ => {}
            }
            if let (Some(_), Action::Position) = (offsets[i], &step.action) {
                emit!(
                    self,
                    "for (int e = team.rank; e < count; e += team.size) v{i}[e] = from_real<T>(f64(first + e));"
                );
            }
            if let (Some(_), &Action::Load(number)) = (offsets[i], &step.action) {
                let items = if program.is_shared(i) { "0, 1" } else { "first, count" };
                emit!(
                    self,
                    "start_load<{}, {}>(team, v{i}, p{number}, {items});",
                    step.len(),
                    bindings[number].conjugated
                );
            }
        }
        emit!(self, "finish_copies();");
    }

    fn stage(&mut self, stage: &Stage) {
        let (program, lines) = (self.program, stage.lines());
        let line = stage.line.unwrap_or(Line { axis: 0, len: 1 });
        emit!(
            self,
            "team.parallel_for(count * {lines}, [&](unsigned e) {{  // shape {:?}",
            stage.shape
        );
        let extents = extents_by_thread(stage);
        let indices = (0..extents.len()).filter(|&axis| extents[axis] > 1);
        let indices = indices.map(|axis| {
            format!(", i{axis} = e / {} % {}", row_major(&extents)[axis], extents[axis])
        });
        emit!(
            self,
            "  [[maybe_unused]] const int item = e / {lines}{};",
            indices.collect::<String>()
        );

        for (&i, step) in stage.steps.iter().map(|i| (i, &program.steps[*i])) {
            let Action::Contract(depth) = step.action else { continue };
            let moves = |operand: &Access| line.len > 1 && operand.strides[line.axis] != 0;
            let [still, other] =
                if moves(&step.operands[0]) { [1, 0] } else { [0, 1] }.map(|x| &step.operands[x]);
            let [down, row] = [still, other].map(|operand| operand.strides[stage.shape.len()]);
            let col = if moves(other) { other.strides[line.axis] } else { 0 };
            let (still, other) = (self.start_of(stage, still), self.start_of(stage, other));
            emit!(
                self,
                "  const auto line{i} = multiply_line<{}, {depth}, T>({still}, {down}, {other}, {row}, {col});",
                line.len
            );
        }

        emit!(self, "  #pragma unroll\n    for (int j = 0; j < {}; j++) {{", line.len);
        let own = Access { step: 0, offset: 0, strides: row_major(&stage.shape) };
        let entry = format!("{} + {}", offset(stage, &own), along_line(stage, &own));
        for (&i, step) in stage.steps.iter().map(|i| (i, &program.steps[*i])) {
            let mut read = |operand: &Access| match stage.steps.contains(&operand.step) {
                true => format!("t{}", operand.step),
                false => {
                    format!("({})[{}]", self.start_of(stage, operand), along_line(stage, operand))
                }
            };
            let value = match step.action {
                Action::Map(op) => {
                    expression(op, &step.operands.iter().map(read).collect::<Vec<_>>())
                }
                Action::Store(number) => {
                    let (target, value) =
                        (format!("p{number}.at(first + item, {entry})"), read(&step.operands[0]));
                    match program.parameters[number].kind {
                        Kind::Scattered { atomic: true } => {
                            emit!(self, "    add_atomically({target}, {value});")
                        }
                        _ => emit!(self, "    {target} = {value};"),
                    }
                    continue;
                }
                _ => format!("line{i}.sums[0][j]"),
            };
            emit!(self, "    const T t{i} = {value};");
            if self.schedule.offsets[i].is_some() {
                emit!(self, "    v{i}[item * {} + {entry}] = t{i};", step.len());
            }
        }
        emit!(self, "  }}\n  }});");
    }

    /// The block copies the operands into the step's value, and then splits into teams that each take items.
    fn solver(&mut self, i: usize, embedded: &Embedded, size: usize) {
        let (step, teams, mut start) = (&self.program.steps[i], self.schedule.threads / size, 0);
        let len = step.len();
        for (&[rows, cols], operand) in embedded.pieces.iter().zip(&step.operands) {
            let (entries, piece) = (rows * cols, Stage::of_shape(vec![rows, cols]));
            let source = self.start_of(&piece, operand);
            emit!(self, "for (unsigned e = team.rank; e < count * {entries}; e += team.size) {{");
            emit!(
                self,
                "  [[maybe_unused]] const int item = e / {entries}, i0 = e / {cols} % {rows}, i1 = e % {cols};"
            );
            emit!(self, "  v{i}[item * {len} + {start} + e % {entries}] = *({source});\n  }}");
            start += entries;
        }
        emit!(self, "team.barrier();");
        emit!(self, "for (int item = threadIdx.x / {size}; item < count; item += {teams}) {{");
        emit!(self, "  const Team<{size}, {teams}> team(0);");
        for (number, slot) in embedded.slots.iter().enumerate() {
            let (name, [rows, cols, _], start) =
                (jobs::element(slot.content), slot.axes, embedded.starts[slot.operand]);
            let block = match slot.is_absent() {
                true => format!("absent<{}>()", jobs::absent_element(embedded.routine, number)),
                false => format!(
                    "Block<{name}, int>{{({name}*)(v{i} + item * {len} + {start}), {}, {}, {}, {}, {}}}",
                    rows.len, cols.len, rows.stride, cols.stride, slot.conjugated
                ),
            };
            emit!(self, "  [[maybe_unused]] const auto x{number} = detail::{block};");
        }
        let call =
            jobs::call(embedded.routine, embedded.slots.map(|slot| slot.extents()), |slot| {
                embedded.slots[slot].is_absent()
            });
        emit!(self, "  Status status;\n    {call}");
        emit!(
            self,
            "  if (team.rank == 0) detail::report(codes, run, first + item, status);\n  }}"
        );
        emit!(self, "team.barrier();");
    }

    /// A pointer to where this thread's line of an operand starts.
    fn start_of(&mut self, stage: &Stage, access: &Access) -> String {
        let (i, offset) = (access.step, offset(stage, access));
        let step = &self.program.steps[i];
        if !self.program.is_shared(i) {
            return format!("v{i} + item * {} + {offset}", step.len());
        }
        if matches!(step.action, Action::Load(_)) {
            return format!("v{i} + {offset}");
        }
        let others = self.constants.iter().filter(|&&(other, uniform)| uniform && other != i);
        let entries =
            step.len() + others.map(|&(other, _)| self.program.steps[other].len()).sum::<usize>();
        let uniform = offset.parse::<usize>().is_ok()
            && entries * self.program.scalar.bytes() <= CONSTANT_BYTES;
        self.constants.insert((i, uniform));
        format!("{}{i} + {offset}", if uniform { "uniform" } else { "table" })
    }
}

/// The stage's shape, counting lines along the axis of its lines.
fn extents_by_thread(stage: &Stage) -> Vec<usize> {
    let mut extents = stage.shape.clone();
    if let Some(line) = stage.line.filter(|line| line.len > 1) {
        extents[line.axis] /= line.len;
    }
    extents
}

/// The offset of the start of this thread's line. It is a plain number if all threads agree.
fn offset(stage: &Stage, access: &Access) -> String {
    let (mut terms, extents) = (vec![access.offset.to_string()], extents_by_thread(stage));
    for (axis, (len, stride)) in extents.iter().zip(&access.strides).enumerate() {
        if *len > 1 && *stride > 0 {
            terms.push(format!("i{axis} * {}", stride * stage.shape[axis] / len));
        }
    }
    terms[usize::from(access.offset == 0 && terms.len() > 1)..].join(" + ")
}

fn along_line(stage: &Stage, access: &Access) -> String {
    stage
        .line
        .filter(|line| line.len > 1)
        .map_or("0".into(), |line| format!("j * {}", access.strides[line.axis]))
}

pub(super) fn expression(op: Op, x: &[String]) -> String {
    let (infix, call) =
        (|sign: &str| x.join(sign), |function: &str| format!("{function}({})", x.join(", ")));
    match op {
        Op::Copy => x[0].clone(),
        Op::Negate => call("-"),
        Op::Add => infix(" + "),
        Op::Subtract => infix(" - "),
        Op::Multiply => call("rounded_product"),
        Op::Divide => infix(" / "),
        Op::MultiplyAdd => format!("rounded_product({}, {}) + {}", x[0], x[1], x[2]),
        Op::Equal => format!("from_real<T>({})", infix(" == ")),
        Op::Select => format!("is_zero({}) ? {} : {}", x[0], x[2], x[1]),
        Op::Less => infix(" < "),
        Op::LessOrEqual => infix(" <= "),
        Op::Min => call("Min{}.combine"),
        Op::Max => call("Max{}.combine"),
        Op::Abs => call("fabs"),
        Op::Sqrt => call("sqrt"),
        Op::Exp => call("exp"),
        Op::Ln => call("log"),
    }
}

/// Rust prints the shortest digits that read back exactly.
pub(super) fn literal(program: &Program, value: C64) -> String {
    let real = |x: f64| match x {
        _ if x.is_finite() => format!("{x:?}"),
        _ => format!("__builtin_bit_cast(f64, {:#x}ull)", x.to_bits()),
    };
    if program.scalar.is_complex() {
        format!("{{{}, {}}}", real(value.re), real(value.im))
    } else {
        real(value.re)
    }
}
