//! Running a nest with no generated code. It is slow, and gives the same bits.

use crate::ir::Float;
use crate::ir::loops::{Address, Instruction, Nest};

/// The turns of the innermost loop that each instruction takes together.
const LANES: usize = 8;

/// The room for a nest's values.
pub(super) fn workspace_bytes(nest: &Nest) -> usize {
    nest.values * size_of::<[f64; LANES]>()
}

/// `open` replaces the turns of the innermost loop, and `start_of` gives the start of each buffer.
///
/// # Safety
/// The nest must have been verified for the buffers, and nothing else may be using those that it stores to. `values`
/// must have its [`workspace_bytes`].
pub(super) unsafe fn run<R: Float>(
    nest: &Nest,
    open: Option<usize>,
    start_of: &dyn Fn(usize) -> *mut R,
    values: *mut [R; LANES],
) {
    // SAFETY: the caller has room for them, and any bits are a number.
    let values = unsafe { std::slice::from_raw_parts_mut(values, nest.values) };
    let (len, outer) = nest.loops.split_last().map_or((1, &[][..]), |(&len, outer)| (len, outer));
    for turn in 0..outer.iter().product() {
        let len = open.unwrap_or(len);
        for first in (0..len).step_by(LANES) {
            // The entry of the first lane, and the step to that of the next.
            let locate = |address: &Address| {
                let (mut rest, step) = (turn, address.strides.last().copied().unwrap_or(0));
                let mut offset = address.offset + first * step;
                for (turns, stride) in outer.iter().zip(&address.strides).rev() {
                    (offset, rest) = (offset + rest % turns * stride, rest / turns);
                }
                (start_of(address.buffer).wrapping_add(offset), step)
            };
            // SAFETY: the lanes are turns of the nest, so the verifier has bounded their entries.
            unsafe { run_body(&nest.body, LANES.min(len - first), &locate, values) };
        }
    }
}

/// # Safety
/// `locate` must give entries that are valid for so many lanes, and for the depth of any sums.
unsafe fn run_body<R: Float>(
    body: &[Instruction],
    lanes: usize,
    locate: &impl Fn(&Address) -> (*mut R, usize),
    values: &mut [[R; LANES]],
) {
    let mut rest = body.iter();
    while let Some(instruction) = rest.next() {
        match *instruction {
            Instruction::Constant(value, number) => values[value] = [R::of(number); LANES],
            Instruction::Load(value, ref address) => {
                let (first, step) = locate(address);
                for (lane, value) in values[value][..lanes].iter_mut().enumerate() {
                    // SAFETY: each lane's entry is within a live region.
                    *value = unsafe { *first.add(lane * step) };
                }
            }
            Instruction::Store(ref address, value) => {
                let (first, step) = locate(address);
                // SAFETY: each lane's entry is within a live region that may be written.
                (0..lanes)
                    .for_each(|lane| unsafe { *first.add(lane * step) = values[value][lane] });
            }
            Instruction::Compute(value, op, operands) => {
                let [a, b, c] = operands.map(|operand| values[operand]);
                (0..lanes)
                    .for_each(|lane| values[value][lane] = op.apply([a[lane], b[lane], c[lane]]));
            }
            Instruction::Sums { depth, steps, ref sums } => {
                for (value, factors) in sums {
                    let factors = factors.each_ref().map(locate);
                    for (lane, sum) in values[*value][..lanes].iter_mut().enumerate() {
                        // SAFETY: each lane's entries are within live regions, and the terms are within the depth.
                        let factor = |x: usize, term: usize| unsafe {
                            *factors[x].0.add(lane * factors[x].1 + term * steps[x])
                        };
                        *sum = (0..depth).fold(R::neg_zero(), |sum, term| {
                            factor(0, term).mul_add(factor(1, term), sum)
                        });
                    }
                }
            }
            Instruction::If(mask) if values[mask][..lanes].iter().all(|lane| lane.is_zero()) => {
                rest.find(|instruction| matches!(instruction, Instruction::EndIf));
            }
            Instruction::While(mask) if values[mask][..lanes].iter().all(|lane| lane.is_zero()) => {
                rest.find(ends_loop(1));
            }
            Instruction::Loop(ref pairs) | Instruction::Again(ref pairs) => {
                pairs.iter().for_each(|&[variable, value]| values[variable] = values[value]);
                if instruction.nesting() < 0 {
                    let (earlier, mut is_start) =
                        (&body[..body.len() - rest.len() - 1], ends_loop(-1));
                    rest = body
                        [earlier.iter().rposition(|own| is_start(&own)).expect("it begins") + 1..]
                        .iter();
                }
            }
            Instruction::If(_) | Instruction::EndIf | Instruction::While(_) => {}
        }
    }
}

/// Finds the end of the loop that a search starts in, which goes forwards if `depth` is 1 and backwards if it is -1.
fn ends_loop(mut depth: isize) -> impl FnMut(&&Instruction) -> bool {
    move |instruction| {
        depth += instruction.nesting();
        depth == 0
    }
}
