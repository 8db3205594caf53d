//! A nest of loops as the processor sees it: pointers that move by bytes, and vector operations on numbered values.

use std::collections::HashMap;

use crate::ir::loops::Value;

/// The innermost loop takes whole vectors for as long as it can, and then one lane at a time.
pub(in crate::backend::cpu::chain) struct Sweep {
    pub(super) vector_bytes: usize,
    /// The turns of the other loops, from the outermost.
    pub(super) outer: Vec<usize>,
    pub(super) wide: Turns,
    pub(super) narrow: Turns,
    /// The first two are [`WORKSPACE`] and [`POOL`].
    pub(super) pointers: Vec<Pointer>,
    pub(super) body: Vec<Code>,
    pub(super) values: usize,
    /// Roughly the instructions of all its turns.
    pub(super) cost: usize,
}

/// The pointers that never move: to the thread's workspace, and to the constants.
pub(super) const WORKSPACE: usize = 0;
pub(super) const POOL: usize = 1;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Turns {
    Fixed(usize),
    /// The number lies at this offset in the workspace, and may be 0.
    Stored(usize),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Base {
    Workspace,
    Pool,
    /// The address lies at this offset in the workspace.
    Stored(usize),
}

/// Where it starts, and the bytes by which each loop moves it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Pointer {
    pub(super) base: Base,
    pub(super) outer: Vec<usize>,
    pub(super) wide: usize,
    pub(super) narrow: usize,
    /// Within a loop of sums.
    pub(super) term: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Memory {
    pub(super) pointer: usize,
    pub(super) offset: usize,
    pub(super) extent: Extent,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Extent {
    Vector,
    /// One number, which is loaded into all lanes.
    Number,
    /// A vector in a wide turn, and a number in a narrow one.
    Lanes,
}

/// A mask is a vector with all or none of the bits of each lane set.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Operation {
    Sqrt,
    ToExponent,
    FromExponent,
    Add,
    Subtract,
    Multiply,
    Divide,
    And,
    Or,
    Xor,
    Equal,
    Less,
    LessOrEqual,
    /// The even or the odd pieces of the first operand, and then those of the second. They are numbers within each 16
    /// bytes of a vector, or `across` those they are whole runs of 16 bytes.
    Unzip {
        across: bool,
        odd: bool,
    },
    MulAdd,
    MulSubtract,
    Select,
}

pub(super) enum Code {
    Load(Value, Memory),
    Store(Memory, Value),
    Compute(Value, Operation, Vec<Value>),
    /// `zero` holds the -0 that each sum starts from.
    Sums {
        depth: usize,
        zero: Memory,
        sums: Vec<(Value, [Memory; 2])>,
    },
    If(Value),
    EndIf,
    /// Variables, each with its first value.
    Loop(Vec<[Value; 2]>),
    While(Value),
    /// The same variables, each with its next value.
    Again(Vec<[Value; 2]>),
    /// Into the second cache. The first has no room for the next block beside this one's scratch.
    Prefetch(Memory),
}

impl Code {
    pub(super) fn inputs(&self) -> &[Value] {
        match self {
            Self::Store(_, value) | Self::If(value) | Self::While(value) => {
                std::slice::from_ref(value)
            }
            Self::Compute(_, _, operands) => operands,
            Self::Loop(pairs) | Self::Again(pairs) => pairs.as_flattened(),
            _ => &[],
        }
    }
}

impl Sweep {
    pub(super) fn new(vector_bytes: usize, outer: Vec<usize>, wide: Turns, narrow: Turns) -> Self {
        let still =
            |base| Pointer { base, outer: vec![0; outer.len()], wide: 0, narrow: 0, term: 0 };
        let pointers = vec![still(Base::Workspace), still(Base::Pool)];
        Self { vector_bytes, outer, wide, narrow, pointers, body: Vec::new(), values: 0, cost: 0 }
    }

    pub(super) fn add_pointer(&mut self, pointer: Pointer) -> usize {
        self.pointers.push(pointer);
        self.pointers.len() - 1
    }

    pub(super) fn add(&mut self, code: impl FnOnce(Value) -> Code) -> Value {
        self.body.push(code(self.values));
        self.values += 1;
        self.values - 1
    }
}

/// A kernel's tables, and then the constants of its code.
pub(in crate::backend::cpu::chain) struct Pool {
    pub(in crate::backend::cpu::chain) bytes: Vec<u8>,
    element: usize,
    known: HashMap<u64, usize>,
}

impl Pool {
    /// Of numbers that take `element` bytes.
    pub(in crate::backend::cpu::chain) fn new(element: usize, tables: &[f64]) -> Self {
        let mut pool = Self { bytes: Vec::new(), element, known: HashMap::new() };
        tables.iter().for_each(|&number| pool.push(pool.bits(number)));
        pool
    }

    pub(super) fn bits(&self, number: f64) -> u64 {
        if self.element == 4 { (number as f32).to_bits().into() } else { number.to_bits() }
    }

    fn push(&mut self, bits: u64) {
        match self.element {
            4 => self.bytes.extend((bits as u32).to_ne_bytes()),
            _ => self.bytes.extend(bits.to_ne_bytes()),
        }
    }

    /// The offset of `bytes` that repeat a number with these bits.
    pub(super) fn constant(&mut self, bits: u64, bytes: usize) -> usize {
        self.known.get(&bits).copied().unwrap_or_else(|| {
            let offset = self.bytes.len().next_multiple_of(bytes);
            self.bytes.resize(offset, 0);
            (0..bytes / self.element).for_each(|_| self.push(bits));
            self.known.insert(bits, offset);
            offset
        })
    }
}
