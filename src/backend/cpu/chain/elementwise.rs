//! An elementwise chain of real numbers on the CPU. Threads take pieces of the innermost loop. The
//! [machine](super::machine) uses contiguous arguments where they are, and others through a buffer.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use super::machine::{self, Instruction, Place, Runner, WIDTH};
use crate::argument::{Argument, Data};
use crate::backend::cpu::{Cpu, Isa, limits};
use crate::error::Result;
use crate::ir::{
    Access, Action, Elementwise, LOOPS, Lifetime, Nest, Op, Program, Step, allocate, row_major,
    view_of,
};
use crate::scalar::{C64, Scalar};
use crate::view::{Host, HostBuffer};

#[derive(Debug)]
pub(super) struct Plan {
    program: Program,
    form: Elementwise,
    instructions: Vec<Instruction>,
    runner: Runner,
    /// Where each step has room in scratch, and the elements of that.
    slots: (Vec<usize>, usize),
    spare: Mutex<Vec<Workspace>>,
}

/// What a thread keeps from one run to the next.
#[derive(Debug)]
struct Workspace {
    scratch: HostBuffer<u8>,
    /// One for each step.
    places: Vec<Place>,
    /// For each stream, its first entry and how the loops move it.
    streams: Vec<(*mut u8, [isize; LOOPS])>,
}

// SAFETY: the addresses are set at the start of each run, and only used during it.
unsafe impl Send for Workspace {}

struct Arguments<'a>(&'a [Argument<'a, Host>]);

// SAFETY: threads take different pieces, and so write different entries of each output.
unsafe impl Sync for Arguments<'_> {}

/// The same chain, with a copy of each output's old value that is wanted after its new one is stored.
fn with_old_values_kept(program: &Program) -> Program {
    let (mut steps, mut renamed) = (Vec::<Step>::new(), Vec::new());
    for (i, step) in program.steps.iter().enumerate() {
        let operands = step
            .operands
            .iter()
            .map(|operand| Access { step: renamed[operand.step], ..operand.clone() });
        steps.push(Step { operands: operands.collect(), ..step.clone() });
        if let Action::Load(number) = step.action {
            let mut after_store = program
                .steps
                .iter()
                .skip_while(|other| other.action != Action::Store(number))
                .skip(1);
            if after_store.any(|other| other.operands.iter().any(|operand| operand.step == i)) {
                let old =
                    Access { step: steps.len() - 1, offset: 0, strides: row_major(&step.shape) };
                steps.push(Step {
                    shape: step.shape.clone(),
                    action: Action::Map(Op::Copy),
                    operands: vec![old],
                });
            }
        }
        renamed.push(steps.len() - 1);
    }
    Program { steps, ..program.clone() }
}

impl Plan {
    pub(super) fn new(isa: Isa, program: &Program) -> Option<Self> {
        let (runner, program) =
            (machine::runner(isa, program.scalar)?, with_old_values_kept(program));
        let form = program.elementwise()?;
        let lifetime = |(i, step): (usize, &Step)| match step.action {
            Action::Map(_) => Lifetime { size: WIDTH, first: i, last: i },
            _ => Lifetime {
                size: if form.streams.contains(&i) { limits::PIECE } else { WIDTH },
                first: 0,
                last: usize::MAX,
            },
        };
        let mut values = Vec::from_iter(program.steps.iter().enumerate().map(lifetime));
        for (i, step) in program.steps.iter().enumerate() {
            step.operands
                .iter()
                .for_each(|operand| values[operand.step].last = values[operand.step].last.max(i));
        }
        Some(Self {
            instructions: machine::translate(&program),
            slots: allocate(&values),
            program,
            form,
            runner,
            spare: Mutex::default(),
        })
    }

    fn workspace(&self) -> Result<Workspace> {
        Ok(Workspace {
            scratch: HostBuffer::zeros(self.slots.1 * self.program.scalar.bytes())?,
            places: vec![Place::default(); self.program.steps.len()],
            streams: vec![Default::default(); self.form.streams.len()],
        })
    }

    /// Returns false, with nothing done, if these arguments have no long enough loop.
    ///
    /// # Safety
    /// The arguments must have been checked against the chain, and have items of type `T`.
    pub(super) unsafe fn try_run<T: Scalar>(
        &self,
        cpu: &Cpu,
        arguments: &[Argument<Host>],
    ) -> Result<bool> {
        let is_long = |nest: &Nest| nest.lens[0] >= limits::ELEMENTWISE_RUN || nest.lens[1] == 1;
        let Some(nest) = self.form.nest(&self.program, arguments).filter(is_long) else {
            return Ok(false);
        };
        let pieces =
            nest.lens[0].div_ceil(limits::PIECE) * nest.lens[1..].iter().product::<usize>();
        let cycles = nest.lens[0].min(limits::PIECE) * self.program.steps.len() / 2 + 1;
        let spare = || self.spare.lock().unwrap_or_else(PoisonError::into_inner);
        let (arguments, outcome) =
            (&Arguments(arguments), crate::backend::cpu::workspace::Outcome::new(0));
        cpu.in_ranges(pieces, cycles, &|ranges| {
            let kept = spare().pop();
            outcome.note(kept.map_or_else(|| self.workspace(), Ok).map(|mut own| {
                let scratch = own.scratch.as_mut_slice().as_mut_ptr().cast::<T>();
                let mut run = Run { plan: self, nest, isa: cpu.isa, scratch, own };
                // SAFETY: passed on from the caller. The workspace is this thread's, and so is each piece.
                unsafe {
                    run.bind(arguments);
                    ranges.for_each(|pieces| run.pieces(pieces));
                }
                spare().push(run.own);
            }))
        });
        outcome.into_status().map(|_| true)
    }
}

/// One thread's part of a run.
struct Run<'a, T> {
    plan: &'a Plan,
    nest: Nest,
    isa: Isa,
    scratch: *mut T,
    own: Workspace,
}

impl<T: Scalar> Run<'_, T> {
    fn slot(&self, step: usize) -> *mut T {
        self.scratch.wrapping_add(self.plan.slots.0[step])
    }

    /// # Safety
    /// The arguments must be those of the nest.
    unsafe fn bind(&mut self, &Arguments(arguments): &Arguments) {
        let Plan { program, form, .. } = self.plan;
        for (i, step) in program.steps.iter().enumerate() {
            self.own.places[i] = Place { first: self.slot(i).cast(), mask: 0 };
            // SAFETY: a number's slot has room for the register, and its argument is a `T`.
            unsafe {
                let number = match step.action {
                    Action::Constant(ref values) => T::narrow(values[0]),
                    Action::Load(number) => match &arguments[number].data {
                        Data::Number(words) => *words.as_ptr().cast(),
                        _ => continue,
                    },
                    _ => continue,
                };
                *self.slot(i).cast() = [number; WIDTH];
            }
        }
        for (stream, step) in
            self.own.streams.iter_mut().zip(form.streams.iter().map(|&i| &program.steps[i]))
        {
            *stream = (
                view_of(step, arguments).map_or(std::ptr::null_mut(), |view| view.first),
                self.nest.strides(step, arguments),
            );
        }
    }

    /// # Safety
    /// The arguments must be bound, and no other thread may have these pieces.
    unsafe fn pieces(&mut self, pieces: Range<usize>) {
        let (lens, mut at) = (self.nest.lens, [0; LOOPS]);
        let per_line = lens[0].div_ceil(limits::PIECE);
        let mut line = pieces.start / per_line;
        at[0] = pieces.start % per_line * limits::PIECE;
        (1..LOOPS).for_each(|axis| (at[axis], line) = (line % lens[axis], line / lens[axis]));
        for _ in pieces {
            // SAFETY: passed on from the caller, and the piece is within the loops.
            unsafe { self.piece(at, limits::PIECE.min(lens[0] - at[0])) };
            at[0] += limits::PIECE;
            for axis in 0..LOOPS - 1 {
                if at[axis] >= lens[axis] {
                    (at[axis], at[axis + 1]) = (0, at[axis + 1] + 1);
                }
            }
        }
    }

    /// # Safety
    /// The innermost loop must have `len` turns from `at`, which are this thread's own.
    unsafe fn piece(&mut self, at: [usize; LOOPS], len: usize) {
        let Plan { program, form, instructions, runner, .. } = self.plan;
        let offset = |strides: &[isize; LOOPS]| {
            (0..LOOPS).map(|axis| at[axis] as isize * strides[axis]).sum::<isize>()
        };
        let mut is_scattered = false;
        // SAFETY: passed on from the caller, and each stream's slot holds a piece.
        unsafe {
            for (&i, (first, strides)) in form.streams.iter().zip(&self.own.streams) {
                let (own, slot, stride) =
                    (first.cast::<T>().wrapping_offset(offset(strides)), self.slot(i), strides[0]);
                let (mut first, mut mask) = (slot, usize::MAX);
                match (&program.steps[i].action, stride) {
                    (Action::Position, _) => {
                        let (start, stride) = (offset(strides) as f64, stride as f64);
                        let entries = std::slice::from_raw_parts_mut(slot, len);
                        self.isa.vectorise(
                            #[inline(always)]
                            move || {
                                entries.iter_mut().zip(0_i32..).for_each(|(entry, k)| {
                                    *entry = T::narrow(C64::from(start + f64::from(k) * stride))
                                })
                            },
                        );
                    }
                    (_, 1) => first = own,
                    (Action::Store(_), _) => is_scattered = true,
                    (_, 0) => (*slot.cast(), mask) = ([*own; WIDTH], 0),
                    _ => (0..len).for_each(|k| *slot.add(k) = *own.offset(k as isize * stride)),
                }
                self.own.places[i] = Place { first: first.cast(), mask };
            }
            runner(instructions, &self.own.places, len);
            for (&i, (first, strides)) in
                form.streams.iter().zip(&self.own.streams).filter(|_| is_scattered)
            {
                if matches!(program.steps[i].action, Action::Store(_)) && strides[0] != 1 {
                    (0..len).for_each(|k| {
                        *first.cast::<T>().offset(offset(strides) + k as isize * strides[0]) =
                            *self.slot(i).add(k)
                    });
                }
            }
        }
    }
}
