//! Sweeps that turn a block of row-major items into lanes and back, by squares that are transposed in registers.

use super::assembler::Target;
use super::sweep::{Base, Code, Extent, Memory, Operation, Pointer, Sweep, Turns};
use crate::backend::cpu::chain::layout::Layout;
use crate::backend::cpu::chain::planes::Cut;
use crate::ir::Port;
use crate::ir::loops::Value;

/// The bytes of the narrowest vector.
const NARROWEST: usize = 16;

/// The widest squares go first. The last one ends where the item or the piece does, and may overlap the one before it.
pub(super) fn block(
    layout: &Layout,
    target: Target,
    port: Port,
    buffer: usize,
    reads: bool,
) -> Vec<Sweep> {
    let (whole, element) = (layout.loops.buffers[buffer].len(), layout.element());
    let cut @ Cut { len, .. } =
        layout.splits.cuts.get(&buffer).copied().unwrap_or(Cut { len: whole, turns: 1 });
    let pieces = whole / cut.period();
    let (least, most) =
        (NARROWEST / element, (target.vector_bytes / element).min(1 << len.ilog2()));
    let (mut sweeps, mut done) = (Vec::new(), 0);
    while done < len && least <= most {
        let side = (len - done).next_power_of_two().clamp(least, most);
        let (first, count) = (done.min(len - side), ((len - done) / side).max(1));
        // It is within the items and the buffer, since `side` divides the lanes and the squares end by `len`.
        let mut sweep = Sweep::new(
            side * element,
            vec![pieces, layout.lanes / side],
            Turns::Fixed(count),
            Turns::Fixed(0),
        );
        let mut rows = |base, start: usize, [piece, down, along]: [usize; 3], pitch: usize| {
            let (outer, wide) =
                (vec![piece * element, side * down * element], side * along * element);
            let pointer = sweep.add_pointer(Pointer { base, outer, wide, narrow: 0, term: 0 });
            let row = |i: usize| Memory {
                pointer,
                offset: start + (first * along + i * pitch) * element,
                extent: Extent::Vector,
            };
            Vec::from_iter((0..side).map(row))
        };
        let items = rows(
            Base::Stored(Layout::pointer_of(layout.number_of(port))),
            0,
            [cut.period(), whole, 1],
            whole,
        );
        let start = layout.scratch_start() + layout.offsets[buffer] * element;
        let entries =
            rows(Base::Workspace, start, [len * layout.lanes, 1, layout.lanes], layout.lanes);
        let (from, to) = if reads { (items, entries) } else { (entries, items) };

        let mut square = Vec::from_iter(
            from.into_iter().map(|memory| sweep.add(|value| Code::Load(value, memory))),
        );
        for group in square.chunks_mut(least) {
            transpose(&mut sweep, group, false);
        }
        for column in 0..least {
            let mut group = Vec::from_iter(square[column..].iter().step_by(least).copied());
            transpose(&mut sweep, &mut group, true);
            sweep.body.extend(
                to[column..]
                    .iter()
                    .step_by(least)
                    .zip(group)
                    .map(|(&to, value)| Code::Store(to, value)),
            );
        }
        sweep.cost = sweep.body.len() * pieces * count * layout.lanes / side;
        sweeps.push(sweep);
        done = first + count * side;
    }
    sweeps
}

/// Transposes as many pieces of each row as there are rows.
fn transpose(sweep: &mut Sweep, rows: &mut [Value], across: bool) {
    for _ in 0..rows.len().ilog2() {
        let mut unzip = |pair: &[Value], odd| {
            sweep.add(|value| Code::Compute(value, Operation::Unzip { across, odd }, pair.to_vec()))
        };
        let (evens, odds): (Vec<_>, Vec<_>) =
            rows.chunks(2).map(|pair| (unzip(pair, false), unzip(pair, true))).unzip();
        rows.copy_from_slice(&[evens, odds].concat());
    }
}
