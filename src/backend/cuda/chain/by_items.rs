//! The source of a kernel in which a block takes a group of items through every stage.

use super::barriers::entrances;
use super::layout::BlockLayout;
use super::ports::Declared;
use super::print::{Buffers, Printer, emit};
use crate::backend::cuda::routines::call as routines;
use crate::backend::cuda::routines::generate::element;
use crate::ir::loops::{Address, Home, Instruction, Nest, Stage};
use crate::ir::{Call, Port, row_major};

/// A thread never has more reads under way than this once a stage has begun. The hardware counts only so far.
const PENDING_READS: usize = 7;

/// `header` is how the kernel begins, and `ports` stand for its arguments. Its parameters include those
/// of [`Start`](super::ports::Start).
pub(super) fn source(
    layout: &BlockLayout,
    header: &str,
    ports: &[Declared],
    is_listed: bool,
) -> String {
    let BlockLayout { loops, group, threads, is_in_shared, ahead, .. } = layout;
    let mut out = Printer::new(loops);
    emit!(out, "const Team<{threads}> team(blocks_before);");
    emit!(out, "const {} items{{taken}};", if is_listed { "Listed" } else { "Consecutive" });
    for (number, Declared { expression: port, .. }) in ports.iter().enumerate() {
        emit!(out, "[[maybe_unused]] const auto p{number} = {port};");
    }
    match is_in_shared {
        true => emit!(out, "[[maybe_unused]] R* const scratch = shared_memory<R>();"),
        false => emit!(out, "R* const scratch = workspace + blockIdx.x * {}ll;", layout.len),
    }
    for (number, span) in loops.spans().into_iter().enumerate() {
        if span.is_some() && loops.buffers[number].home == Home::Scratch {
            emit!(
                out,
                "R* const b{number} = scratch + {};  // {:?}",
                layout.offsets[number],
                loops.buffers[number].shape
            );
        }
    }
    match is_in_shared {
        true => emit!(out, "const i64 first = begin + team.index * {group};"),
        false => {
            emit!(out, "for (i64 first = begin + blockIdx.x; first < end; first += gridDim.x) {{")
        }
    }
    emit!(out, "const int count = min(end - first, i64({group}));");
    for (number, _) in
        ports.iter().enumerate().filter(|(_, port)| port.has_tables && *is_in_shared && !is_listed)
    {
        emit!(
            out,
            "if (const i64 later = first + {ahead}; team.rank == 0 && later + {group} <= end) p{number}.prefetch(items[later], {group});"
        );
    }
    start_reads(&mut out, layout);

    let mut pending = loops.stages.iter().filter(|stage| matches!(stage, Stage::Read(..))).count();
    let (mut is_reading, mut reductions) = (false, 0);
    // The buffer that a stage reduces, and the numbers that it stores for an entry.
    let reduced = |stage: &Stage| match *stage {
        Stage::Write(Port::Argument(number), buffer) => {
            Some((buffer, ports[number].reduction?.stored_per_entry()))
        }
        _ => None,
    };
    let mut stages = loops.stages.iter().zip(entrances(layout)).peekable();
    while let Some((stage, entrance)) = stages.next() {
        if let &Stage::Read(_, buffer) = stage {
            if layout.in_bulk == Some(buffer) {
                emit!(out, "if (team.rank == 0) bulk::finish_loads();");
            }
            (pending, is_reading) = (pending - 1, true);
            continue;
        }
        if std::mem::take(&mut is_reading) {
            emit!(out, "finish_reads<{}>();", pending.min(PENDING_READS));
        }
        if entrance.has_barrier {
            emit!(out, "__syncthreads();");
        }
        match stage {
            Stage::Run(nest) => run(&mut out, layout, nest, entrance.first_thread),
            Stage::Write(port, buffer) if reduced(stage).is_some() => {
                let mut names = name_of(*port);
                while let Some((Stage::Write(port, _), _)) = stages.next_if(|(next, entrance)| {
                    reduced(next) == reduced(stage) && !entrance.has_barrier
                }) {
                    names += &format!(", {}", name_of(*port));
                }
                let spacing = layout.spacings[*buffer].name();
                emit!(
                    out,
                    "reduce<{spacing}, {group}, {reductions}>(team, b{buffer}, items, first, count, {names});"
                );
                reductions += 1;
            }
            Stage::Write(port, buffer) => {
                emit!(
                    out,
                    "write<{}, {group}>(team, b{buffer}, {}, items, first, count);",
                    layout.spacings[*buffer].name(),
                    name_of(*port)
                )
            }
            Stage::Call { call: routine, operands, buffer } => {
                call(&mut out, layout, routine, operands, *buffer)
            }
            Stage::Read(..) => {}
        }
    }
    if !is_in_shared {
        emit!(out, "__syncthreads();");
        emit!(out, "}}");
    }
    out.finish(header)
}

/// All copies start at once, in the order in which they are wanted.
fn start_reads(
    out: &mut Printer,
    BlockLayout { loops, spacings, is_in_shared, group, in_bulk, .. }: &BlockLayout,
) {
    for stage in &loops.stages {
        if let &Stage::Read(port, buffer) = stage {
            let items = if loops.buffers[buffer].is_shared {
                "Consecutive{0}, 0, 1"
            } else {
                "items, first, count"
            };
            emit!(
                out,
                "start_read<{}, {group}, {is_in_shared}, {}>(team, b{buffer}, {}, {items});",
                spacings[buffer].name(),
                *in_bulk == Some(buffer),
                name_of(port)
            );
        }
    }
}

fn name_of(port: Port) -> String {
    match port {
        Port::Argument(number) => format!("p{number}"),
        Port::Position => "Position<R>{}".into(),
        Port::Status => "Failures{codes, run}".into(),
    }
}

/// Opens a loop over all turns of all items, in which `item` is one of the group and `i0` the turn of the first loop.
fn open_turns(out: &mut Printer, layout: &BlockLayout, loops: &[usize], first_thread: usize) {
    let turns: usize = loops.iter().product();
    let rank = match first_thread {
        0 => "team.rank".into(),
        _ => format!("(team.rank + {}u) % team.size", layout.threads - first_thread),
    };
    match layout.group * turns <= layout.threads {
        true => emit!(out, "if (const unsigned e = {rank}; e < count * {turns}) {{"),
        false => {
            emit!(out, "#pragma unroll 1");
            emit!(out, "for (unsigned e = {rank}; e < count * {turns}; e += team.size) {{");
        }
    }
    let indices = loops
        .iter()
        .zip(row_major(loops))
        .enumerate()
        .map(|(at, (len, unit))| format!(", i{at} = e / {unit} % {len}"));
    let item = if layout.group > 1 { format!("e / {turns}") } else { "0".into() };
    emit!(out, "[[maybe_unused]] const int item = {item}{};", indices.collect::<String>());
}

fn run(out: &mut Printer, layout: &BlockLayout, nest: &Nest, first_thread: usize) {
    open_turns(out, layout, &nest.loops, first_thread);
    // The loads that stores need go first, to be under way during the arithmetic.
    for instruction in &nest.body {
        if let Instruction::Store(address @ Address { buffer, offset, .. }, _) = instruction
            && let Home::Port(port) = layout.loops.buffers[*buffer].home
        {
            let entry = entry(address, 0, |entry| entry);
            emit!(
                out,
                "const auto to{buffer}_{offset} = find({}, items[first + item], {entry});",
                name_of(port)
            );
        }
    }
    out.body(nest, layout);
    emit!(out, "}}");
}

/// The block copies the operands into the call's buffer, and then splits into teams that each take items.
fn call(out: &mut Printer, layout: &BlockLayout, call: &Call, operands: &[Address], buffer: usize) {
    let (parts, step, mut start) =
        (operands.len() / call.pieces.len(), layout.spacings[buffer].step, 0);
    for (sides @ &[rows, cols], operands) in call.pieces.iter().zip(operands.chunks(parts)) {
        open_turns(out, layout, sides, 0);
        for (part, operand) in operands.iter().enumerate() {
            let target = Address {
                buffer,
                offset: start * parts + part,
                strides: vec![cols * parts, parts],
            };
            emit!(out, "{}", layout.store(&target, &layout.load(operand, 0)));
        }
        emit!(out, "}}");
        start += rows * cols;
    }
    let size = layout.team_of(call);
    let teams = layout.threads / size;
    emit!(out, "__syncthreads();");
    emit!(out, "for (int item = threadIdx.x / {size}; item < count; item += {teams}) {{");
    emit!(out, "const Team<{size}, {teams}> team(0);");
    emit!(out, "T* const value = reinterpret_cast<T*>(b{buffer} + item * {step});");
    for (number, slot) in call.slots.iter().enumerate() {
        let (name, [rows, cols, _], start) =
            (element(slot.content), slot.axes, call.starts[slot.operand]);
        let block = match slot.is_absent() {
            true => format!("absent<{}>()", routines::absent_element(call.routine, number)),
            false => format!(
                "Block<{name}, int>{{({name}*)(value + {start}), {}, {}, {}, {}, {}}}",
                rows.len, cols.len, rows.stride, cols.stride, slot.conjugated
            ),
        };
        emit!(out, "[[maybe_unused]] const auto x{number} = detail::{block};");
    }
    emit!(out, "Status status;");
    emit!(
        out,
        "{}",
        routines::call(call.routine, call.slots.map(|slot| slot.extents()), |slot| call.slots
            [slot]
            .is_absent())
    );
    emit!(out, "if (team.rank == 0) value[{}] = from_real<T>(R(status.code));", call.len());
    emit!(out, "}}");
}

/// An address within its item, where `place` gives the position of an entry.
fn entry(address: &Address, step: usize, place: impl Fn(usize) -> usize) -> String {
    let moves = address
        .strides
        .iter()
        .enumerate()
        .map(|(at, &stride)| (format!("i{at}"), stride))
        .chain([("k".into(), step)]);
    let terms = moves
        .filter(|(_, stride)| *stride > 0)
        .map(|(index, stride)| format!(" + {index} * {}", place(stride)));
    format!("{}{}", place(address.offset), terms.collect::<String>())
}

impl Buffers for BlockLayout {
    fn load(&self, address: &Address, step: usize) -> String {
        let (buffer, spacing) =
            (&self.loops.buffers[address.buffer], self.spacings[address.buffer]);
        match buffer.home {
            Home::Port(port) => format!(
                "get({}, items[first + item], {})",
                name_of(port),
                entry(address, step, |entry| entry)
            ),
            _ if buffer.is_shared => {
                format!("b{}[{}]", address.buffer, entry(address, step, |entry| entry))
            }
            _ => format!(
                "b{}[item * {} + {}]",
                address.buffer,
                spacing.step,
                entry(address, step, |entry| spacing.place(entry))
            ),
        }
    }

    fn store(&self, address: &Address, value: &str) -> String {
        match self.loops.buffers[address.buffer].home {
            Home::Port(port) => {
                format!("put({}, to{}_{}, {value});", name_of(port), address.buffer, address.offset)
            }
            _ => format!("{} = {value};", self.load(address, 0)),
        }
    }
}
