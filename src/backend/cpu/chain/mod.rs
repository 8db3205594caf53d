//! Fused chains on the CPU. A thread takes a block of items through every step, in its own scratch.
//!
//! A value lies there as `[entry][item]`, so that the items of a block fill the lanes of a vector.
//! Large items go one at a time instead, and vectors then run along their last axes.

mod contraction;
mod elementwise;
mod loops;
mod machine;
mod pointwise;
mod scatter;
mod solver;
mod transfer;

use std::fmt;
use std::sync::{Mutex, PoisonError};

use self::contraction::{Contraction, Prefetcher};
use self::pointwise::Pointwise;
use self::transfer::{Block, Place};
use super::simd::prefetch;
use super::workspace::Outcome;
use super::{Cpu, Isa, limits};
use crate::argument::{Argument, Data};
use crate::backend::{FailureLog, Status};
use crate::error::Result;
use crate::ir::{Action, Kind, Lifetime, Program, allocate};
use crate::scalar::{C64, Scalar};
use crate::view::{Host, HostBuffer};

/// Values are transposed in squares of up to this side, so lanes and entries are padded to it.
const SQUARE: usize = 8;
/// A value of no more entries than this is moved one entry at a time, and needs no padding.
const UNTRANSPOSED: usize = 2;

#[derive(Debug)]
pub struct Compiled {
    isa: Isa,
    /// A shorter way that some chains and layouts have.
    elementwise: Option<elementwise::Plan>,
    slots: Slots,
    /// One for each step.
    work: Vec<Work>,
    /// The parameter and length of each value that is loaded or stored for every block.
    transfers: Vec<(usize, usize)>,
    /// The turns of all k loops that can prefetch, for one block.
    turns: usize,
    /// Roughly what one block costs.
    cycles: usize,
    /// The solvers' workspace, which follows the slots in a thread's scratch.
    solver_bytes: usize,
    /// Scratch that no thread is using.
    spare_scratch: Spares,
    /// The same for the values that wait to be scattered.
    spare_batches: Spares,
}

#[derive(Debug)]
#[allow(clippy::large_enum_variant)]
enum Work {
    /// A load, a store or a solver, which need no plan.
    Unplanned,
    Pointwise(Pointwise),
    Contraction(Contraction),
}

/// Where each step's value lies in scratch, in elements. A store has room there to transpose.
#[derive(Debug)]
struct Slots {
    /// The items in a block: 1, or a multiple of [`SQUARE`].
    lanes: usize,
    offsets: Vec<usize>,
    len: usize,
}

impl Slots {
    fn new(program: &Program, lanes: usize) -> Self {
        let line = 64 / program.scalar.bytes();
        let mut values: Vec<Lifetime> = Vec::new();
        for (i, step) in program.steps.iter().enumerate() {
            let (copies, first, last) =
                if program.is_shared(i) { (1, 0, usize::MAX) } else { (lanes, i, i) };
            let padding = if step.len() > UNTRANSPOSED { SQUARE } else { 1 };
            values.push(Lifetime {
                size: (step.len().next_multiple_of(padding) * copies).next_multiple_of(line),
                first,
                last,
            });
            step.operands
                .iter()
                .for_each(|operand| values[operand.step].last = values[operand.step].last.max(i));
        }
        let (offsets, len) = allocate(&values);
        Self { lanes, offsets, len }
    }

    fn best(program: &Program) -> Self {
        let bytes = program.scalar.bytes();
        let least = SQUARE.max(64 / bytes);
        let [one, two] = [least, 2 * least].map(|lanes| Self::new(program, lanes).len * bytes);
        if one > limits::BLOCK_BYTES_MOST {
            return Self::new(program, 1);
        }
        // What items share does not grow with the block.
        let vectors = limits::BLOCK_BYTES / two.saturating_sub(one).max(1);
        Self::new(program, least << vectors.clamp(1, 32).ilog2())
    }
}

impl Compiled {
    pub(super) fn new(isa: Isa, program: &Program) -> Self {
        let slots = Slots::best(program);
        let work = |i: usize| match program.steps[i].action {
            Action::Map(op) => Work::Pointwise(Pointwise::new(op, loops::of(program, &slots, i))),
            Action::Contract(_) => Work::Contraction(Contraction::new(
                isa,
                program.scalar,
                loops::of(program, &slots, i),
            )),
            _ => Work::Unplanned,
        };
        let work: Vec<_> = (0..program.steps.len()).map(work).collect();
        let turns = work
            .iter()
            .map(|work| if let Work::Contraction(step) = work { step.turns() } else { 0 })
            .sum();
        let depth = |action: &Action| match action {
            Action::Contract(depth) => *depth,
            Action::Routine(embedded) => 16 + embedded.slots[0].cols(),
            _ => 4,
        };
        let operations: usize =
            program.steps.iter().map(|step| step.len() * depth(&step.action)).sum();
        let cycles = (operations * slots.lanes / 8).max(1);
        let transfers =
            program.steps.iter().enumerate().filter_map(|(i, step)| match step.action {
                Action::Load(number) | Action::Store(number) if !program.is_shared(i) => {
                    Some((number, step.len()))
                }
                _ => None,
            });
        Self {
            isa,
            elementwise: elementwise::Plan::new(isa, program),
            solver_bytes: solver::workspace_bytes(program, slots.lanes),
            slots,
            work,
            transfers: transfers.collect(),
            turns,
            cycles,
            spare_scratch: Spares::default(),
            spare_batches: Spares::default(),
        }
    }

    /// # Safety
    /// The arguments must have been checked against `program`, for `count` items of type `T`.
    pub(super) unsafe fn run<T: Scalar>(
        &self,
        cpu: &Cpu,
        program: &Program,
        count: usize,
        arguments: &[Argument<Host>],
    ) -> Result<Status> {
        if const { !T::KIND.is_complex() } && let Some(plan) = &self.elementwise
            // SAFETY: passed on from the caller.
            && unsafe { plan.try_run::<T>(cpu, arguments) }?
        {
            return Ok(Status::FINE);
        }
        let waiting = |parameters: usize| -> usize {
            let scattered = program.parameters[..parameters]
                .iter()
                .filter(|p| p.kind == Kind::Scattered { atomic: false });
            scattered.map(|parameter| count * parameter.shape.iter().product::<usize>()).sum()
        };
        let mut batches = self.spare_batches.take(waiting(arguments.len()) * size_of::<T>())?;
        let start = batches.as_mut_slice().as_mut_ptr().cast::<T>();
        let run = Run {
            compiled: self,
            program,
            arguments,
            waiting: &|parameter| start.wrapping_add(waiting(parameter)),
        };

        let (lanes, outcome) = (self.slots.lanes, Outcome::new(count));
        let (serial, slot_bytes) = (cpu.for_team(1), self.slots.len * size_of::<T>());
        let prefetching = count * self.cycles / lanes > limits::PREFETCH_CYCLES;
        cpu.in_ranges(count.div_ceil(lanes), self.cycles, &|ranges| {
            outcome.note(self.spare_scratch.take(slot_bytes + self.solver_bytes).map(
                |mut buffer| {
                    let (slots, space) = buffer.as_mut_slice().split_at_mut(slot_bytes);
                    let (run, scratch) = (&run, slots.as_mut_ptr().cast::<T>());
                    // SAFETY: the scratch is this thread's, its slots are whole cache lines, and each block goes
                    // to one thread.
                    unsafe {
                        run.load_shared(scratch);
                        for first in ranges.flatten().map(|block| block * lanes) {
                            let block = Block {
                                isa: self.isa,
                                lanes,
                                first,
                                count: lanes.min(count - first),
                            };
                            run.block(&serial, scratch, block, prefetching, space, &outcome.log);
                        }
                    }
                    self.spare_scratch.give_back(buffer);
                },
            ))
        });
        let status = outcome.into_status()?;

        for (number, (parameter, argument)) in program.parameters.iter().zip(arguments).enumerate()
        {
            if let (Kind::Scattered { atomic: false }, Data::Indexed(vector, map)) =
                (parameter.kind, &argument.data)
            {
                // SAFETY: every block has stored its values there, and the vector fits the map.
                unsafe { scatter::sum_into(cpu, (run.waiting)(number), map, vector) };
            }
        }
        self.spare_batches.give_back(batches);
        Ok(status)
    }
}

impl fmt::Display for Compiled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Slots { lanes, len, .. } = self.slots;
        write!(
            f,
            "{}: {} steps on blocks of {lanes}, in {len} elements of scratch",
            self.isa,
            self.work.len()
        )?;
        self.elementwise
            .as_ref()
            .map_or(Ok(()), |_| f.write_str("; elementwise along runs that are long enough"))
    }
}

/// What the threads of one run share.
struct Run<'a, T> {
    compiled: &'a Compiled,
    program: &'a Program,
    arguments: &'a [Argument<'a, Host>],
    /// Where the values of a parameter wait to be scattered.
    waiting: &'a dyn Fn(usize) -> *mut T,
}

// SAFETY: the threads write different items of each output, or else add atomically, and `waiting`
// only does arithmetic.
unsafe impl<T> Sync for Run<'_, T> {}

impl<T: Scalar> Run<'_, T> {
    fn place(&self, parameter: usize) -> Place<'_, T> {
        match (self.program.parameters[parameter].kind, &self.arguments[parameter].data) {
            (Kind::Scattered { atomic: false }, _) => Place::Packed((self.waiting)(parameter)),
            (_, Data::Indexed(vector, map)) => Place::Indexed(vector, map.indices.as_slice()),
            (_, Data::View(view)) => Place::Strided(view),
            (_, Data::Number(words)) => Place::Packed(words.as_ptr().cast_mut().cast()),
            _ => unreachable!("the arguments were checked"),
        }
    }

    /// # Safety
    /// `scratch` must be as long as the slots need, and this thread's own.
    unsafe fn load_shared(&self, scratch: *mut T) {
        let Compiled { isa, slots, .. } = self.compiled;
        for (i, step) in
            self.program.steps.iter().enumerate().filter(|&(i, _)| self.program.is_shared(i))
        {
            // SAFETY: the slot holds the step's entries once.
            unsafe {
                let slot = scratch.add(slots.offsets[i]);
                match &step.action {
                    Action::Load(number) => Block { isa: *isa, lanes: 1, first: 0, count: 1 }.load(
                        self.place(*number),
                        step.len(),
                        slot,
                    ),
                    Action::Constant(values) => values
                        .iter()
                        .enumerate()
                        .for_each(|(e, &value)| *slot.add(e) = T::narrow(value)),
                    _ => unreachable!("nothing else is shared"),
                }
            }
        }
    }

    /// # Safety
    /// As for `load_shared`, and no other thread may have these items.
    unsafe fn block(
        &self,
        cpu: &Cpu,
        scratch: *mut T,
        block: Block,
        prefetching: bool,
        space: &mut [u8],
        log: &FailureLog,
    ) {
        let Compiled { slots, work, transfers, turns, .. } = self.compiled;
        let wanted = &transfers[..if prefetching { transfers.len() } else { 0 }];
        let mut runs =
            wanted.iter().map(|&(number, len)| block.next_in_memory(self.place(number), len));
        // Contractions prefetch as they go. With none, each step does a share first.
        let mut prefetcher = Prefetcher::default();
        if *turns > 0 {
            runs.by_ref().for_each(|run| prefetcher.offer(run, *turns));
        }
        let entries = wanted.iter().map(|&(_, len)| len * block.lanes).sum::<usize>();
        let share = (entries * size_of::<T>()).div_ceil(64 * work.len());
        let mut lines = runs.flat_map(|(start, bytes)| {
            (0..bytes / 64).map(move |line| start.wrapping_add(64 * line))
        });
        for (i, (step, work)) in self.program.steps.iter().zip(work).enumerate() {
            if *turns == 0 {
                lines.by_ref().take(share).for_each(|line| prefetch(line));
            }
            // SAFETY: each step stays within its own slot and those of its operands.
            unsafe {
                let slot = scratch.add(slots.offsets[i]);
                match (work, &step.action) {
                    (Work::Pointwise(pointwise), _) => pointwise.run(block.isa, scratch),
                    (Work::Contraction(contraction), _) => {
                        contraction.run(cpu, scratch.cast(), &mut prefetcher)
                    }
                    (_, Action::Load(number)) if !self.program.is_shared(i) => {
                        block.load(self.place(*number), step.len(), slot)
                    }
                    (_, Action::Position) => (0..block.count).for_each(|lane| {
                        *slot.add(lane) = T::narrow(C64::from((block.first + lane) as f64))
                    }),
                    (_, Action::Store(number)) => {
                        let value = &step.operands[0];
                        let source =
                            scratch.add(slots.offsets[value.step] + value.offset * slots.lanes);
                        block.store(source, step.len(), slot, self.place(*number));
                    }
                    (_, Action::Routine(embedded)) => {
                        solver::gather(self.program, slots, i, embedded, scratch);
                        solver::run(cpu, embedded, slot, block, space, log);
                    }
                    _ => {}
                }
            }
        }
    }
}

/// Buffers that are kept from one run to the next.
#[derive(Default)]
struct Spares(Mutex<Vec<HostBuffer<u8>>>);

impl Spares {
    fn take(&self, bytes: usize) -> Result<HostBuffer<u8>> {
        let spare = self.0.lock().unwrap_or_else(PoisonError::into_inner).pop();
        spare
            .filter(|buffer| buffer.as_slice().len() >= bytes)
            .map_or_else(|| HostBuffer::zeros(bytes), Ok)
    }

    fn give_back(&self, buffer: HostBuffer<u8>) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(buffer);
    }
}

impl fmt::Debug for Spares {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Spares")
    }
}
