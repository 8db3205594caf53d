//! The few instructions that a processor must have to run chains.

use super::sweep::Operation;

#[derive(Clone, Copy)]
pub(super) struct Target {
    pub(super) vector_bytes: usize,
    /// The vector registers that hold values, numbered from 0. The assembler keeps others for itself.
    pub(super) vectors: usize,
    /// The same for integers, from 0. Registers 0 and 1 hold a function's two arguments.
    pub(super) integers: usize,
    /// Whether an instruction can take one number from memory for all lanes.
    pub(super) folds_numbers: bool,
}

/// An integer register and a displacement, and whether one number lies there rather than a vector.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Location {
    pub(super) base: usize,
    pub(super) offset: usize,
    pub(super) is_number: bool,
}

/// An operand of a vector instruction.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Source<M> {
    Register(usize),
    Memory(M),
}

/// When a jump is taken.
#[derive(Clone, Copy)]
pub(super) enum Condition {
    Zero(usize),
    NotZero(usize),
    /// No lane of this vector register has its mask set.
    NoLane(usize),
}

pub(super) trait Assembler {
    fn target(&self) -> Target;

    /// All that has been assembled.
    fn code(&self) -> &[u8];

    /// Begins a function, and gives its offset in the code.
    fn enter(&mut self) -> usize;

    fn leave(&mut self);

    /// Makes the vector instructions that follow this wide. Narrower ones than the target's only move and unzip.
    fn set_vector_bytes(&mut self, bytes: usize);

    fn load(&mut self, vector: usize, from: Location);

    fn store(&mut self, to: Location, vector: usize);

    /// At most one of the sources is in memory. The result may have the register of any other.
    fn compute(&mut self, operation: Operation, result: usize, sources: &[Source<Location>]);

    fn prefetch(&mut self, at: Location);

    fn set_integer(&mut self, integer: usize, value: usize);

    fn add_to_integer(&mut self, result: usize, integer: usize, addend: isize);

    /// From an offset in the workspace.
    fn load_integer(&mut self, integer: usize, offset: usize);

    fn store_integer(&mut self, offset: usize, integer: usize);

    /// Adds a jump that has no target yet, and gives the offset of its end.
    fn jump(&mut self, condition: Condition) -> usize;

    /// Makes the jump that ends at `jump` go to the offset `target`.
    fn aim(&mut self, jump: usize, target: usize);
}
