//! A step as nested loops over scratch, with the items of the block as the innermost.

use super::Slots;
use crate::ir::{Action, Program, row_major};

/// Offsets or steps in elements: of up to three operands, and then of the result.
pub(super) type Offsets = [usize; 4];
pub(super) const RESULT: usize = 3;

#[derive(Clone, Copy, Debug)]
pub(super) struct Axis {
    pub(super) len: usize,
    pub(super) steps: Offsets,
}

impl Axis {
    pub(super) const ONCE: Self = Self { len: 1, steps: [0; 4] };
}

pub(super) struct Loops {
    pub(super) start: Offsets,
    /// The outermost first. None has length 1, and no two neighbours could be merged.
    pub(super) axes: Vec<Axis>,
    /// That of a contraction.
    pub(super) depth: Axis,
}

pub(super) fn of(program: &Program, slots: &Slots, number: usize) -> Loops {
    let step = &program.steps[number];
    let rank = step.shape.len();
    let depth = if let Action::Contract(depth) = step.action { depth } else { 1 };
    let mut all: Vec<_> = step
        .shape
        .iter()
        .chain([&slots.lanes, &depth])
        .map(|&len| Axis { len, ..Axis::ONCE })
        .collect();
    let mut start = [0; 4];
    let mut set = |x: usize, value: usize, offset: usize, strides: &[usize]| {
        let shared = program.is_shared(value);
        let scale = if shared { 1 } else { slots.lanes };
        start[x] = slots.offsets[value] + offset * scale;
        all[rank].steps[x] = usize::from(!shared);
        (0..rank)
            .chain([rank + 1])
            .zip(strides)
            .for_each(|(axis, stride)| all[axis].steps[x] = stride * scale);
    };
    for (x, operand) in step.operands.iter().enumerate() {
        set(x, operand.step, operand.offset, &operand.strides);
    }
    set(RESULT, number, 0, &row_major(&step.shape));

    let depth = all.pop().expect("it was added");
    let mut axes: Vec<Axis> = Vec::new();
    for inner in all.into_iter().filter(|axis| axis.len > 1) {
        match axes.last_mut() {
            Some(outer) if outer.steps == inner.steps.map(|step| step * inner.len) => {
                *outer = Axis { len: outer.len * inner.len, ..inner };
            }
            _ => axes.push(inner),
        }
    }
    Loops { start, axes, depth }
}

impl Loops {
    /// Takes out the innermost axis that passes the test.
    pub(super) fn take(&mut self, test: impl Fn(&Axis) -> bool) -> Axis {
        self.axes.iter().rposition(test).map_or(Axis::ONCE, |at| self.axes.remove(at))
    }

    /// The offsets at every turn of the axes that are left.
    pub(super) fn starts(&self) -> Vec<Offsets> {
        self.axes.iter().fold(vec![self.start], |starts, axis| {
            let turns = |start: Offsets| {
                (0..axis.len).map(move |i| std::array::from_fn(|x| start[x] + i * axis.steps[x]))
            };
            starts.into_iter().flat_map(turns).collect()
        })
    }
}
