//! Giving the values of a body registers, in one pass.
//!
//! A value that lies in memory is not loaded until it is used, and not at all if the instruction can take it from
//! there. When registers run out, the value that is wanted latest gives up its own.

use std::collections::{BTreeSet, HashMap};

use super::assembler::Source;
use super::sweep::{Code, Extent, Memory, Operation, POOL, Sweep, WORKSPACE};
use crate::ir::loops::Value;

/// An instruction on registers.
pub(super) enum Move {
    Load(usize, Memory),
    Store(Memory, usize),
    Compute(Operation, usize, Vec<Source<Memory>>),
    /// So many turns of these, with the pointers of their operands moving on.
    Sums(usize, Vec<Move>),
    If(usize),
    EndIf,
    Loop,
    While(usize),
    Again,
    Prefetch(Memory),
}

pub(super) struct Allocation {
    /// Loads of what is the same in every turn, to be made once.
    pub(super) before: Vec<Move>,
    pub(super) body: Vec<Move>,
    /// The room for the vectors that do not fit in registers.
    pub(super) spill_bytes: usize,
}

/// Spilled vectors lie in the workspace from `spill_start` on.
pub(super) fn allocate(sweep: &Sweep, registers: usize, spill_start: usize) -> Allocation {
    let plain = Allocator::new(sweep, registers, spill_start);
    // A nest with no loops stores through the pointer that stays.
    let stores_there = sweep
        .body
        .iter()
        .any(|code| matches!(code, Code::Store(memory, _) if memory.pointer == WORKSPACE));
    let is_still =
        |memory: &Memory| memory.pointer == POOL || memory.pointer == WORKSPACE && !stores_there;
    let still = |code: &Code| match code {
        Code::Load(value, memory) if is_still(memory) => Some((*value, *memory)),
        _ => None,
    };
    let mut still = Vec::from_iter(
        sweep.body.iter().filter_map(still).filter(|&(value, _)| !plain.uses[value].is_empty()),
    );
    still.sort_by_key(|&(value, _)| std::cmp::Reverse(plain.uses[value].len()));
    let (allocation, used) = plain.run();
    if used == registers || still.is_empty() {
        return allocation;
    }

    // The registers that are left over keep the values that are used most.
    still.truncate(registers - used);
    let mut allocator = Allocator::new(sweep, registers - still.len(), spill_start);
    let kept = still.into_iter().zip(allocator.holders.len()..);
    kept.clone().for_each(|((value, _), register)| allocator.registers[value] = Some(register));
    let before = kept.map(|((_, memory), register)| Move::Load(register, memory)).collect();
    Allocation { before, ..allocator.run().0 }
}

struct Allocator<'s> {
    sweep: &'s Sweep,
    /// For each value, the positions of the uses that are still to come, from the last.
    uses: Vec<Vec<usize>>,
    /// By the position of a loop's end, the values from before the loop that it uses.
    carried: HashMap<usize, Vec<Value>>,
    /// Whether a loaded value is still wanted when its place is stored to.
    is_overwritten: Vec<bool>,
    registers: Vec<Option<usize>>,
    /// Where in memory a value can be found.
    homes: Vec<Option<Memory>>,
    /// What each register holds. Those beyond these are kept for values that are loaded once.
    holders: Vec<Option<Value>>,
    used_registers: usize,
    spill_start: usize,
    spill_bytes: usize,
    free_spills: Vec<Memory>,
    branch: Option<Branch>,
    moves: Vec<Move>,
}

/// A branch must leave the registers as it found them, since it may not have run.
struct Branch {
    end: usize,
    holders: Vec<Option<Value>>,
    /// The values from before it that it has spilled.
    spilled: Vec<Value>,
}

/// The `uses` and the `carried` values of an [`Allocator`]. The end of a loop counts as a use of what it carries, since
/// the next round needs that again.
fn uses(sweep: &Sweep) -> (Vec<Vec<usize>>, HashMap<usize, Vec<Value>>) {
    let (mut uses, mut carried) = (vec![Vec::new(); sweep.values], HashMap::new());
    let (mut made, mut open) = (vec![0; sweep.values], Vec::<(usize, BTreeSet<Value>)>::new());
    for (at, code) in sweep.body.iter().enumerate() {
        let mut inputs = code.inputs().to_vec();
        match code {
            Code::Load(value, _) | Code::Compute(value, ..) => made[*value] = at,
            Code::Loop(pairs) => pairs.iter().for_each(|pair| made[pair[0]] = at),
            Code::Again(_) => {
                let (_, own) = open.pop().expect("a loop is open");
                inputs.extend(&own);
                carried.insert(at, own.into_iter().collect());
            }
            _ => {}
        }
        if let Some((start, own)) = open.last_mut() {
            own.extend(inputs.iter().filter(|&&value| made[value] < *start));
        }
        inputs.into_iter().for_each(|value| uses[value].push(at));
        open.extend(matches!(code, Code::Loop(_)).then(|| (at, BTreeSet::new())));
    }
    uses.iter_mut().for_each(|own| own.reverse());
    (uses, carried)
}

impl<'s> Allocator<'s> {
    fn new(sweep: &'s Sweep, registers: usize, spill_start: usize) -> Self {
        let (uses, carried) = uses(sweep);
        let (mut loads, mut is_overwritten) =
            (HashMap::<_, Vec<Value>>::new(), vec![false; sweep.values]);
        for (at, code) in sweep.body.iter().enumerate() {
            match code {
                Code::Load(value, memory) => loads.entry(memory).or_default().push(*value),
                Code::Store(memory, _) => {
                    for value in loads.remove(memory).unwrap_or_default() {
                        is_overwritten[value] = uses[value].first().is_some_and(|&last| last > at);
                    }
                }
                _ => {}
            }
        }
        Self {
            sweep,
            uses,
            carried,
            is_overwritten,
            registers: vec![None; sweep.values],
            homes: vec![None; sweep.values],
            holders: vec![None; registers],
            used_registers: 0,
            spill_start,
            spill_bytes: 0,
            free_spills: Vec::new(),
            branch: None,
            moves: Vec::new(),
        }
    }

    /// Also gives the number of registers that it used.
    fn run(mut self) -> (Allocation, usize) {
        for (at, code) in self.sweep.body.iter().enumerate() {
            match *code {
                Code::Load(value, memory) => {
                    self.homes[value] = Some(memory);
                    if self.is_overwritten[value] {
                        self.fetch(value, &[]);
                        self.homes[value] = None;
                    }
                }
                Code::Store(memory, value) => {
                    let register = self.fetch(value, &[]);
                    self.moves.push(Move::Store(memory, register));
                    self.finish_use(value);
                }
                Code::Compute(value, operation, ref operands) => {
                    self.compute(value, operation, operands)
                }
                Code::Sums { depth, zero, ref sums } => self.sums(depth, zero, sums),
                Code::If(mask) => self.open_branch(at, mask),
                Code::EndIf => self.close_branch(),
                Code::Loop(ref pairs) => self.open_loop(pairs),
                Code::While(mask) => {
                    let register = self.fetch(mask, &[]);
                    self.moves.push(Move::While(register));
                    self.finish_use(mask);
                }
                Code::Again(ref pairs) => self.close_loop(at, pairs),
                Code::Prefetch(memory) => self.moves.push(Move::Prefetch(memory)),
            }
        }
        (
            Allocation { before: Vec::new(), body: self.moves, spill_bytes: self.spill_bytes },
            self.used_registers,
        )
    }

    fn next_use(&self, value: Value) -> usize {
        self.uses[value].last().copied().unwrap_or(usize::MAX)
    }

    /// A free register, or else the one whose value is wanted latest, that is not among `busy`.
    fn best_register(&self, busy: &[usize]) -> usize {
        let wanted = |&register: &usize| {
            self.holders[register].map_or(usize::MAX, |value| self.next_use(value))
        };
        (0..self.holders.len())
            .rev()
            .filter(|register| !busy.contains(register))
            .max_by_key(wanted)
            .expect("there are enough")
    }

    /// Frees a register that is not among `busy`.
    fn take_register(&mut self, busy: &[usize]) -> usize {
        let register = self.best_register(busy);
        self.evict(register);
        self.used_registers = self.used_registers.max(register + 1);
        register
    }

    fn evict(&mut self, register: usize) {
        if let Some(value) = self.holders[register].take() {
            if self.homes[value].is_none() && !self.uses[value].is_empty() {
                self.spill(value, register);
                let is_older = |branch: &&mut Branch| branch.holders.contains(&Some(value));
                self.branch
                    .iter_mut()
                    .filter(is_older)
                    .for_each(|branch| branch.spilled.push(value));
            }
            self.registers[value] = None;
        }
    }

    fn hold(&mut self, value: Value, register: usize) {
        (self.holders[register], self.registers[value]) = (Some(value), Some(register));
    }

    fn spill(&mut self, value: Value, register: usize) {
        let memory = self.free_spills.pop().unwrap_or_else(|| {
            let offset = self.spill_start + self.spill_bytes;
            self.spill_bytes += self.sweep.vector_bytes;
            Memory { pointer: WORKSPACE, offset, extent: Extent::Vector }
        });
        self.moves.push(Move::Store(memory, register));
        self.homes[value] = Some(memory);
    }

    fn forget_home(&mut self, value: Value) {
        let is_spill = |home: &Memory| home.pointer == WORKSPACE && home.offset >= self.spill_start;
        self.free_spills.extend(self.homes[value].take().filter(is_spill));
    }

    /// The value's register, into which it is loaded if it has none.
    fn fetch(&mut self, value: Value, busy: &[usize]) -> usize {
        self.registers[value].unwrap_or_else(|| {
            let register = self.take_register(busy);
            self.moves.push(Move::Load(register, self.homes[value].expect("it is in memory")));
            self.hold(value, register);
            register
        })
    }

    /// Counts one use, and frees what the value has if that was the last.
    fn finish_use(&mut self, value: Value) {
        self.uses[value].pop();
        if self.uses[value].is_empty() {
            if let Some(holder) =
                self.registers[value].take().and_then(|register| self.holders.get_mut(register))
            {
                *holder = None;
            }
            self.forget_home(value);
        }
    }

    /// Whether a value in memory will be used often and soon enough to deserve a register.
    fn deserves_register(&self, value: Value, busy: &[usize]) -> bool {
        let is_constant = self.homes[value].is_some_and(|home| home.pointer == POOL);
        let (uses, holder) = (&self.uses[value], self.holders[self.best_register(busy)]);
        uses.len() > 1 + usize::from(is_constant)
            && holder.is_none_or(|other| uses[uses.len() - 2] < self.next_use(other))
    }

    fn compute(&mut self, value: Value, operation: Operation, operands: &[Value]) {
        let mut busy = Vec::from_iter(operands.iter().filter_map(|&x| self.registers[x]));
        let is_folded = |&x: &usize| {
            self.registers[operands[x]].is_none() && !self.deserves_register(operands[x], &busy)
        };
        // A fused product does best to have its addend in a register, and a factor in memory.
        let folded = [1, 0, 2].into_iter().filter(|&x| x < operands.len()).find(is_folded);
        let folded = folded.and_then(|x| Some((x, self.homes[operands[x]]?)));
        let source = |(x, &operand): (usize, &Value)| match folded {
            Some((at, memory)) if at == x => Source::Memory(memory),
            _ => {
                busy.push(self.fetch(operand, &busy));
                Source::Register(busy[busy.len() - 1])
            }
        };
        let sources = Vec::from_iter(operands.iter().enumerate().map(source));

        // An operand that is used for the last time gives the result its register.
        let is_last =
            |x: Value| self.uses[x].len() == operands.iter().filter(|&&other| other == x).count();
        let ending =
            operands.iter().rev().filter(|&&x| is_last(x)).filter_map(|&x| self.registers[x]);
        let ending = ending.into_iter().find(|&register| register < self.holders.len());
        let register = ending.unwrap_or_else(|| self.take_register(&busy));
        self.moves.push(Move::Compute(operation, register, sources));
        operands.iter().for_each(|&operand| self.finish_use(operand));
        self.hold(value, register);
        if self
            .branch
            .as_ref()
            .is_some_and(|branch| self.uses[value].first().is_some_and(|&last| last > branch.end))
        {
            self.spill(value, register);
        }
    }

    /// The sums keep their registers throughout. If there is room, so do the factors on the side that has fewer.
    fn sums(&mut self, depth: usize, zero: Memory, sums: &[(Value, [Memory; 2])]) {
        let mut factors = [Vec::new(), Vec::new()];
        for (own, factor) in sums.iter().flat_map(|sum| sum.1.into_iter().enumerate()) {
            if !factors[own].contains(&factor) {
                factors[own].push(factor);
            }
        }
        let few = usize::from(factors[1].len() < factors[0].len());
        let kept = if sums.len() + factors[few].len() < self.holders.len() {
            factors[few].len()
        } else {
            0
        };
        let mut busy = Vec::new();
        for _ in 0..=sums.len() + kept {
            busy.push(self.take_register(&busy));
        }
        let (totals, spare) = (&busy[..sums.len()], busy[busy.len() - 1]);
        let held = Vec::from_iter(factors[few].iter().zip(&busy[sums.len()..]).take(kept));
        self.moves.extend(totals.iter().map(|&total| Move::Load(total, zero)));

        let mut turn =
            Vec::from_iter(held.iter().map(|&(&factor, &register)| Move::Load(register, factor)));
        for &factor in &factors[1 - few] {
            let terms =
                Vec::from_iter(sums.iter().zip(totals).filter(|(sum, _)| sum.1[1 - few] == factor));
            let is_loaded = terms.len() > 1 || kept == 0;
            turn.extend(is_loaded.then_some(Move::Load(spare, factor)));
            for ((_, both), &total) in terms {
                let first = held.iter().find(|(factor, _)| **factor == both[few]);
                let first = first.map_or(Source::Memory(both[few]), |&(_, &register)| {
                    Source::Register(register)
                });
                let second =
                    if is_loaded { Source::Register(spare) } else { Source::Memory(factor) };
                turn.push(Move::Compute(
                    Operation::MulAdd,
                    total,
                    vec![first, second, Source::Register(total)],
                ));
            }
        }
        self.moves.push(Move::Sums(depth, turn));
        sums.iter().zip(totals).for_each(|(sum, &total)| self.hold(sum.0, total));
    }

    /// Each round begins and ends with all values in memory. A variable stays in one place there.
    fn open_loop(&mut self, pairs: &[[Value; 2]]) {
        for &[variable, value] in pairs {
            let register = self.fetch(value, &[]);
            self.spill(variable, register);
            [variable, value].into_iter().for_each(|own| self.finish_use(own));
        }
        (0..self.holders.len()).for_each(|register| self.evict(register));
        self.moves.push(Move::Loop);
    }

    fn close_loop(&mut self, at: usize, pairs: &[[Value; 2]]) {
        for &[variable, value] in pairs {
            let register = self.fetch(value, &[]);
            self.moves.push(Move::Store(self.homes[variable].expect("it has its place"), register));
            self.finish_use(value);
        }
        (0..self.holders.len()).for_each(|register| self.evict(register));
        self.moves.push(Move::Again);
        let carried = self.carried.remove(&at).unwrap_or_default();
        pairs.iter().map(|pair| pair[0]).chain(carried).for_each(|value| self.finish_use(value));
    }

    fn open_branch(&mut self, at: usize, mask: Value) {
        let register = self.fetch(mask, &[]);
        self.moves.push(Move::If(register));
        self.finish_use(mask);
        let len = self.sweep.body[at..]
            .iter()
            .position(|code| matches!(code, Code::EndIf))
            .expect("a branch ends");
        self.branch =
            Some(Branch { end: at + len, holders: self.holders.clone(), spilled: Vec::new() });
    }

    /// What the branch has made for later use is in memory by now.
    fn close_branch(&mut self) {
        let Branch { holders, spilled, .. } = self.branch.take().expect("a branch is open");
        let now = std::mem::replace(&mut self.holders, vec![None; holders.len()]);
        now.iter().flatten().for_each(|&value| self.registers[value] = None);
        for (register, holder) in holders.into_iter().enumerate() {
            let Some(value) = holder.filter(|&value| !self.uses[value].is_empty()) else {
                continue;
            };
            if now[register] != holder {
                self.moves.push(Move::Load(register, self.homes[value].expect("it was spilled")));
            }
            self.hold(value, register);
        }
        spilled.into_iter().for_each(|value| self.forget_home(value));
        self.moves.push(Move::EndIf);
    }
}
