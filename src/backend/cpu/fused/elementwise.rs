//! An elementwise chain on the CPU. A thread takes a piece of the innermost loop through every step.
//! Contiguous inputs are read where they are, and results are written where they belong.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use super::super::{Cpu, Isa, limits};
use super::loops::Axis;
use super::pointwise;
use crate::argument::{Argument, Data};
use crate::backend::program::{
    Action, Elementwise, LOOPS, Lifetime, Nest, Program, allocate, view_of,
};
use crate::error::Result;
use crate::scalar::{C64, Scalar};
use crate::view::{Host, HostBuffer};

#[derive(Debug)]
pub(super) struct Plan {
    form: Elementwise,
    /// The most entries of a piece.
    piece: usize,
    /// Where each step has room for a piece in scratch, and the elements of that.
    slots: (Vec<usize>, usize),
    /// For each step, the store into whose argument it may write its value.
    outlets: Vec<Option<usize>>,
    /// For each step, whether it loads an output that is stored while its old value is still wanted.
    is_overtaken: Vec<bool>,
    spare: Mutex<Vec<Workspace>>,
}

/// What a thread keeps from one run to the next.
#[derive(Debug)]
struct Workspace {
    scratch: HostBuffer<u8>,
    /// One for each step.
    places: Vec<Place>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Place {
    /// A stream's first entry, and how the loops move it.
    first: *mut u8,
    strides: [isize; LOOPS],
    conjugated: bool,
    /// A stream's offset at the start of this piece.
    offset: isize,
    /// The step's value for this piece, and 1 or else 0 if all its entries are one number.
    value: *mut u8,
    step: usize,
}

// SAFETY: the addresses are set at the start of each run, and only used during it.
unsafe impl Send for Place {}

struct Arguments<'a>(&'a [Argument<'a, Host>]);

// SAFETY: threads take different pieces, and so write different entries of each output.
unsafe impl Sync for Arguments<'_> {}

impl Plan {
    pub(super) fn new(program: &Program) -> Option<Self> {
        let (form, steps) = (program.elementwise()?, &program.steps);
        let mut last_read = Vec::from_iter(0..steps.len());
        steps
            .iter()
            .enumerate()
            .for_each(|(i, step)| step.operands.iter().for_each(|x| last_read[x.step] = i));
        let (mut outlets, mut is_overtaken) = (vec![None; steps.len()], vec![false; steps.len()]);
        for (store, step) in steps.iter().enumerate() {
            let Action::Store(number) = step.action else { continue };
            let (value, old) = (
                step.operands[0].step,
                steps.iter().position(|step| step.action == Action::Load(number)),
            );
            old.into_iter().for_each(|old| is_overtaken[old] = last_read[old] > store);
            if matches!(steps[value].action, Action::Map(_))
                && old.is_none_or(|old| last_read[old] <= value)
            {
                outlets[value].get_or_insert(store);
            }
        }
        let (piece, line) =
            (limits::PIECE_BYTES / program.scalar.bytes(), 64 / program.scalar.bytes());
        let lifetime = |i: usize| match steps[i].action {
            Action::Store(_) => Lifetime { size: 0, first: i, last: i },
            _ if program.is_shared(i) && !form.streams.contains(&i) => {
                Lifetime { size: line, first: 0, last: usize::MAX }
            }
            _ => Lifetime { size: piece, first: i, last: last_read[i] },
        };
        let slots = allocate(&Vec::from_iter((0..steps.len()).map(lifetime)));
        Some(Self { form, piece, slots, outlets, is_overtaken, spare: Mutex::default() })
    }

    /// Returns false, with nothing done, if these arguments have no long enough loop.
    ///
    /// # Safety
    /// The arguments must have been checked against `program`, and have items of type `T`.
    pub(super) unsafe fn try_run<T: Scalar>(
        &self,
        cpu: &Cpu,
        program: &Program,
        arguments: &[Argument<Host>],
    ) -> Result<bool> {
        let is_long = |nest: &Nest| nest.lens[0] >= limits::ELEMENTWISE_RUN || nest.lens[1] == 1;
        let Some(nest) = self.form.nest(program, arguments).filter(is_long) else {
            return Ok(false);
        };
        let pieces = nest.lens[0].div_ceil(self.piece) * nest.lens[1..].iter().product::<usize>();
        let cycles = nest.lens[0].min(self.piece) * program.steps.len() / 2 + 1;
        let (threads, spare) = (cpu.threads_for(pieces, cycles), || {
            self.spare.lock().unwrap_or_else(PoisonError::into_inner)
        });

        // Allocation comes first, so that a failure has written nothing.
        let new = || {
            Result::Ok(Workspace {
                scratch: HostBuffer::zeros(self.slots.1 * size_of::<T>())?,
                places: vec![Place::default(); program.steps.len()],
            })
        };
        while spare().len() < threads {
            let workspace = new()?;
            spare().push(workspace);
        }
        let (arguments, outcome) = (&Arguments(arguments), super::Outcome::new());
        cpu.in_ranges(threads, pieces, cycles, &|ranges| {
            outcome.add(|_| {
                let kept = spare().pop();
                let Workspace { mut scratch, mut places } = kept.map_or_else(new, Ok)?;
                let mut run = Run {
                    plan: self,
                    program,
                    nest,
                    isa: cpu.isa,
                    scratch: scratch.as_mut_slice().as_mut_ptr().cast::<T>(),
                    places: &mut places,
                };
                // SAFETY: passed on from the caller. The workspace is this thread's, and so is each piece.
                unsafe {
                    run.bind(arguments);
                    ranges.for_each(|pieces| run.pieces(pieces));
                }
                spare().push(Workspace { scratch, places });
                Ok(())
            })
        });
        outcome.into_status().map(|_| true)
    }
}

/// One thread's part of a run.
struct Run<'a, T> {
    plan: &'a Plan,
    program: &'a Program,
    nest: Nest,
    isa: Isa,
    scratch: *mut T,
    places: &'a mut [Place],
}

impl<T: Scalar> Run<'_, T> {
    /// # Safety
    /// The arguments must be those of the nest.
    unsafe fn bind(&mut self, &Arguments(arguments): &Arguments) {
        for (i, (step, place)) in self.program.steps.iter().zip(&mut *self.places).enumerate() {
            let (view, slot) =
                (view_of(step, arguments), self.scratch.wrapping_add(self.plan.slots.0[i]));
            *place = Place { value: slot.cast(), ..Place::default() };
            // SAFETY: a number has a slot of its own, and its argument is a `T`.
            unsafe {
                match (&step.action, view) {
                    (Action::Constant(values), _) => *slot = T::narrow(values[0]),
                    (Action::Load(number), None) => {
                        let Data::Number(words) = &arguments[*number].data else {
                            unreachable!("it was checked")
                        };
                        *slot = *words.as_ptr().cast();
                    }
                    (Action::Map(_), _) => {}
                    _ => place.strides = self.nest.strides(step, arguments),
                }
            }
            view.inspect(|view| (place.first, place.conjugated) = (view.first, view.conjugated));
        }
    }

    /// # Safety
    /// The arguments must be bound, and no other thread may have these pieces.
    unsafe fn pieces(&mut self, pieces: Range<usize>) {
        let (lens, piece) = (self.nest.lens, self.plan.piece);
        let (per_line, mut at) = (lens[0].div_ceil(piece), [0; LOOPS]);
        let mut line = pieces.start / per_line;
        at[0] = pieces.start % per_line * piece;
        (1..LOOPS).for_each(|axis| (at[axis], line) = (line % lens[axis], line / lens[axis]));
        for _ in pieces {
            for &i in &self.plan.form.streams {
                let place = &mut self.places[i];
                place.offset = (0..LOOPS).map(|axis| at[axis] as isize * place.strides[axis]).sum();
            }
            // SAFETY: passed on from the caller, and the piece is within the loops.
            unsafe { self.piece(piece.min(lens[0] - at[0])) };
            at[0] += piece;
            for axis in 0..LOOPS - 1 {
                if at[axis] >= lens[axis] {
                    (at[axis], at[axis + 1]) = (0, at[axis + 1] + 1);
                }
            }
        }
    }

    /// # Safety
    /// Every stream must have `len` entries from its offset, and the outputs' must be this thread's own.
    unsafe fn piece(&mut self, len: usize) {
        let start = |place: &Place| place.first.cast::<T>().wrapping_offset(place.offset);
        for (i, step) in self.program.steps.iter().enumerate() {
            let (slot, place) = (self.scratch.wrapping_add(self.plan.slots.0[i]), &self.places[i]);
            let (own, stride) = (start(place), place.strides[0]);
            // SAFETY: passed on from the caller, and each slot holds a piece.
            let (value, step) = unsafe {
                match step.action {
                    Action::Load(_) if place.first.is_null() => continue,
                    Action::Load(_)
                        if matches!(stride, 0 | 1)
                            && !place.conjugated
                            && !self.plan.is_overtaken[i] =>
                    {
                        (own, stride as usize)
                    }
                    Action::Load(_) => {
                        let entry = |at: usize| *own.offset(at as isize * stride);
                        (0..len).for_each(|at| {
                            *slot.add(at) =
                                if place.conjugated { entry(at).conjugate() } else { entry(at) }
                        });
                        (slot, 1)
                    }
                    Action::Position => {
                        let (first, stride) = (place.offset as f64, stride as f64);
                        self.isa.vectorise(
                            #[inline(always)]
                            || {
                                (0..len as i32).for_each(|at| {
                                    *slot.add(at as usize) =
                                        T::narrow(C64::from(first + f64::from(at) * stride))
                                })
                            },
                        );
                        (slot, 1)
                    }
                    Action::Map(op) => {
                        let outlet = self.plan.outlets[i]
                            .map(|store| &self.places[store])
                            .filter(|place| place.strides[0] == 1);
                        let (mut first, mut steps) = ([outlet.map_or(slot, start); 4], [1; 4]);
                        for (x, operand) in step
                            .operands
                            .iter()
                            .map(|operand| &self.places[operand.step])
                            .enumerate()
                        {
                            (first[x], steps[x]) = (operand.value.cast(), operand.step);
                        }
                        pointwise::run(self.isa, op, Axis { len, steps }, first, &[[0; 4]]);
                        (first[3], 1)
                    }
                    Action::Store(_) => {
                        let Place { value, step, .. } = self.places[step.operands[0].step];
                        match (value.cast::<T>(), step, stride) {
                            (value, 1, 1) if value == own => {}
                            (value, 1, 1) => own.copy_from(value, len),
                            (value, ..) => (0..len).for_each(|at| {
                                *own.offset(at as isize * stride) = *value.add(at * step)
                            }),
                        }
                        continue;
                    }
                    _ => continue,
                }
            };
            (self.places[i].value, self.places[i].step) = (value.cast(), step);
        }
    }
}
