//! Writing a sweep's loops, and keeping its pointers and counters.

use super::allocate::{Move, allocate};
use super::assembler::{Assembler, Condition, Location, Source};
use super::sweep::{Base, Extent, Memory, POOL, Pointer, Sweep, Turns, WORKSPACE};

/// The integer register through which those in memory are used. The ones below it are the two pointers that stay.
const SPARE: usize = 2;

/// Where a pointer or a counter is kept.
#[derive(Clone, Copy)]
enum Integer {
    Register(usize),
    /// At this offset in the workspace.
    Stored(usize),
}

struct Emitter<'a> {
    assembler: &'a mut dyn Assembler,
    sweep: &'a Sweep,
    body: &'a [Move],
    pointers: Vec<Integer>,
    /// Of the outer loops, the innermost one, and a loop of sums.
    counters: Vec<Integer>,
}

/// Returns how many bytes of the workspace it uses from `spill_start` on.
pub(super) fn sweep(assembler: &mut dyn Assembler, sweep: &Sweep, spill_start: usize) -> usize {
    let target = assembler.target();
    // Only the widest vectors can be in the upper half of AVX-512's registers.
    let registers = if sweep.vector_bytes < target.vector_bytes {
        target.vectors.min(15)
    } else {
        target.vectors
    };
    let allocation = allocate(sweep, registers, spill_start);
    let (mut free, mut spill_bytes) = (SPARE + 1..target.integers, allocation.spill_bytes);
    let mut integer = || {
        free.next().map(Integer::Register).unwrap_or_else(|| {
            spill_bytes += size_of::<usize>();
            Integer::Stored(spill_start + spill_bytes - size_of::<usize>())
        })
    };
    let inner = [integer(), integer()];
    let pointers = [WORKSPACE, POOL]
        .map(Integer::Register)
        .into_iter()
        .chain(sweep.pointers[2..].iter().map(|_| integer()));
    let pointers = pointers.collect();
    let mut counters = Vec::from_iter(sweep.outer.iter().map(|_| integer()));
    counters.reverse();
    counters.extend(inner);

    assembler.set_vector_bytes(sweep.vector_bytes);
    let mut emitter = Emitter { assembler, sweep, body: &allocation.body, pointers, counters };
    for (number, pointer) in sweep.pointers.iter().enumerate().skip(2) {
        emitter.write(emitter.pointers[number], |assembler, register| match pointer.base {
            Base::Workspace => assembler.add_to_integer(register, WORKSPACE, 0),
            Base::Pool => assembler.add_to_integer(register, POOL, 0),
            Base::Stored(offset) => assembler.load_integer(register, offset),
        });
    }
    emitter.moves(&allocation.before, true);
    emitter.loops(0);
    spill_bytes
}

/// For each pointer, a number of bytes.
type Offsets = Vec<isize>;

impl Emitter<'_> {
    /// The register that has an integer's value.
    fn read(&mut self, integer: Integer) -> usize {
        match integer {
            Integer::Register(register) => register,
            Integer::Stored(offset) => {
                self.assembler.load_integer(SPARE, offset);
                SPARE
            }
        }
    }

    /// Gives an integer the value that `make` puts in a register, and returns that register.
    fn write(&mut self, integer: Integer, make: impl FnOnce(&mut dyn Assembler, usize)) -> usize {
        let register = if let Integer::Register(register) = integer { register } else { SPARE };
        make(self.assembler, register);
        if let Integer::Stored(offset) = integer {
            self.assembler.store_integer(offset, register);
        }
        register
    }

    fn add(&mut self, integer: Integer, addend: isize) -> usize {
        let old = self.read(integer);
        self.write(integer, |assembler, new| assembler.add_to_integer(new, old, addend))
    }

    fn offsets(&self, of: impl Fn(&Pointer) -> usize) -> Offsets {
        self.sweep.pointers.iter().map(|pointer| of(pointer) as isize).collect()
    }

    /// Moves the pointers from one place to another.
    fn advance(&mut self, from: &[isize], to: &[isize]) {
        for (number, (from, to)) in
            from.iter().zip(to).enumerate().filter(|(_, (from, to))| from != to)
        {
            self.add(self.pointers[number], to - from);
        }
    }

    /// Writes a loop whose turns start `steps` apart. Both it and `turn` give how far they leave the pointers moved.
    fn repeat(
        &mut self,
        turns: Turns,
        counter: Integer,
        steps: &[isize],
        turn: &dyn Fn(&mut Self) -> Offsets,
    ) -> Offsets {
        let (count, skip) = match turns {
            Turns::Fixed(0) => return self.offsets(|_| 0),
            Turns::Fixed(1) => return turn(self),
            Turns::Fixed(count) => {
                self.write(counter, |assembler, register| assembler.set_integer(register, count));
                (count, None)
            }
            // Its pointers then go on from where it leaves them, so they count as not moved.
            Turns::Stored(offset) => {
                let register = self
                    .write(counter, |assembler, register| assembler.load_integer(register, offset));
                (0, Some(self.assembler.jump(Condition::Zero(register))))
            }
        };
        let top = self.assembler.code().len();
        let moved = turn(self);
        self.advance(&moved, steps);
        let left = self.add(counter, -1);
        let back = self.assembler.jump(Condition::NotZero(left));
        self.assembler.aim(back, top);
        skip.into_iter().for_each(|skip| self.assembler.aim(skip, back));
        steps.iter().map(|step| step * count as isize).collect()
    }

    /// Writes the loops from this one inwards.
    fn loops(&mut self, level: usize) -> Offsets {
        let (sweep, counter) = (self.sweep, self.counters[level]);
        if let Some(&turns) = sweep.outer.get(level) {
            let steps = self.offsets(|pointer| pointer.outer[level]);
            return self
                .repeat(Turns::Fixed(turns), counter, &steps, &|emitter| emitter.loops(level + 1));
        }
        let part = |emitter: &mut Self, turns, is_wide: bool| {
            let steps =
                emitter.offsets(|pointer| if is_wide { pointer.wide } else { pointer.narrow });
            emitter.repeat(turns, counter, &steps, &|emitter| {
                emitter.moves(emitter.body, is_wide);
                emitter.offsets(|_| 0)
            })
        };
        let moved = part(self, sweep.wide, true);
        if sweep.narrow == Turns::Fixed(0) {
            return moved;
        }
        let start = self.offsets(|pointer| {
            if let Turns::Fixed(turns) = sweep.wide { turns * pointer.wide } else { 0 }
        });
        self.advance(&moved, &start);
        part(self, sweep.narrow, false)
            .iter()
            .zip(start)
            .map(|(moved, start)| start + moved)
            .collect()
    }

    fn location(&mut self, Memory { pointer, offset, extent }: Memory, is_wide: bool) -> Location {
        let is_number = extent == Extent::Number || extent == Extent::Lanes && !is_wide;
        Location { base: self.read(self.pointers[pointer]), offset, is_number }
    }

    fn moves(&mut self, moves: &[Move], is_wide: bool) {
        // The jump of the open branch, and the top and the jump out of each open loop.
        let (mut branch, mut loops) = (0, Vec::new());
        for step in moves {
            match *step {
                Move::Load(register, memory) => {
                    let from = self.location(memory, is_wide);
                    self.assembler.load(register, from);
                }
                Move::Store(memory, register) => {
                    let to = self.location(memory, is_wide);
                    self.assembler.store(to, register);
                }
                Move::Compute(operation, result, ref sources) => {
                    let sources = Vec::from_iter(sources.iter().map(|&source| match source {
                        Source::Register(register) => Source::Register(register),
                        Source::Memory(memory) => Source::Memory(self.location(memory, is_wide)),
                    }));
                    self.assembler.compute(operation, result, &sources);
                }
                Move::Sums(depth, ref turn) => self.sums(depth, turn, is_wide),
                Move::If(mask) => branch = self.assembler.jump(Condition::NoLane(mask)),
                Move::EndIf => self.assembler.aim(branch, self.assembler.code().len()),
                Move::Loop => loops.push(self.assembler.code().len()),
                Move::While(mask) => loops.push(self.assembler.jump(Condition::NoLane(mask))),
                Move::Again => {
                    let [done, top] = [(); 2].map(|()| loops.pop().expect("a loop is open"));
                    // The address of the workspace is never 0.
                    let back = self.assembler.jump(Condition::NotZero(WORKSPACE));
                    self.assembler.aim(back, top);
                    self.assembler.aim(done, back);
                }
                Move::Prefetch(memory) if is_wide => {
                    let at = self.location(memory, is_wide);
                    self.assembler.prefetch(at);
                }
                Move::Prefetch(..) => {}
            }
        }
    }

    /// It puts the pointers of its factors back where they were.
    fn sums(&mut self, depth: usize, turn: &[Move], is_wide: bool) {
        let (still, mut steps) = (self.offsets(|_| 0), self.offsets(|_| 0));
        let mut note = |memory: &Memory| {
            steps[memory.pointer] = self.sweep.pointers[memory.pointer].term as isize
        };
        for step in turn {
            match step {
                Move::Load(_, memory) => note(memory),
                Move::Compute(_, _, sources) => sources.iter().for_each(|source| {
                    if let Source::Memory(memory) = source {
                        note(memory)
                    }
                }),
                _ => {}
            }
        }
        let moved = self.repeat(
            Turns::Fixed(depth),
            self.counters[self.counters.len() - 1],
            &steps,
            &|emitter| {
                emitter.moves(turn, is_wide);
                still.clone()
            },
        );
        self.advance(&moved, &still);
    }
}
