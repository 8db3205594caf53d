//! NEON. Each instruction is one 32-bit word, with its registers in fixed fields.

use super::assembler::{Assembler, Condition, Location, Source, Target};
use super::sweep::Operation;

/// The integer register in which addresses and large numbers are made, and the number that stands for the stack pointer.
const ADDRESS: usize = 16;
const STACK: usize = 31;
/// The vector registers for an operand from memory, and for a sum on its way to another register.
const LOADED: usize = 31;
const SUM: usize = 30;

pub(super) struct Arm {
    element: usize,
    code: Vec<u8>,
}

impl Arm {
    pub(super) fn new(element: usize) -> Self {
        Self { element, code: Vec::new() }
    }

    /// An instruction with its three registers, or a number in the field of the last.
    fn push(&mut self, opcode: u32, [d, n, m]: [usize; 3]) {
        self.code.extend((opcode | (m << 16 | n << 5 | d) as u32).to_le_bytes());
    }

    /// A load or a store of so many bytes, whose offset counts in those.
    fn access(
        &mut self,
        opcode: u32,
        register: usize,
        (mut base, mut offset): (usize, usize),
        bytes: usize,
    ) {
        if offset % bytes != 0 || offset / bytes >= 1 << 12 {
            let low = if offset % bytes == 0 { offset % (1 << 12) } else { 0 };
            self.add_to_integer(ADDRESS, base, (offset - low) as isize);
            (base, offset) = (ADDRESS, low);
        }
        self.push(opcode | ((offset / bytes) as u32) << 10, [register, base, 0]);
    }

    fn copy(&mut self, to: usize, from: usize) {
        if to != from {
            self.push(0x4ea0_1c00, [to, from, from]); // orr
        }
    }

    /// Moves the low halves of v8 to v15, which a function must keep, to or from the stack.
    fn move_kept(&mut self, opcode: u32) {
        (0..4).for_each(|pair| {
            self.push(
                opcode | (2 * pair) << 15 | (9 + 2 * pair) << 10,
                [8 + 2 * pair as usize, STACK, 0],
            )
        });
    }
}

impl Assembler for Arm {
    fn target(&self) -> Target {
        Target { vector_bytes: 16, vectors: SUM, integers: ADDRESS, folds_numbers: false }
    }

    fn code(&self) -> &[u8] {
        &self.code
    }

    fn enter(&mut self) -> usize {
        let start = self.code.len();
        self.add_to_integer(STACK, STACK, -64);
        self.move_kept(0x6d00_0000); // stp
        start
    }

    fn leave(&mut self) {
        self.move_kept(0x6d40_0000); // ldp
        self.add_to_integer(STACK, STACK, 64);
        self.push(0xd65f_03c0, [0; 3]); // ret
    }

    fn set_vector_bytes(&mut self, _: usize) {}

    fn load(&mut self, vector: usize, Location { base, offset, is_number }: Location) {
        if !is_number {
            return self.access(0x3dc0_0000, vector, (base, offset), 16); // ldr
        }
        self.add_to_integer(ADDRESS, base, offset as isize);
        self.push(0x4d40_c800 | u32::from(self.element == 8) << 10, [vector, ADDRESS, 0]); // ld1r
    }

    fn store(&mut self, Location { base, offset, is_number }: Location, vector: usize) {
        let bytes = if is_number { self.element } else { 16 };
        self.access(
            [0xbd00_0000, 0xfd00_0000, 0x3d80_0000][bytes / 8],
            vector,
            (base, offset),
            bytes,
        ); // str
    }

    fn compute(&mut self, operation: Operation, result: usize, sources: &[Source<Location>]) {
        let mut registers = [0; 3];
        for (register, &source) in registers.iter_mut().zip(sources) {
            *register = match source {
                Source::Register(register) => register,
                Source::Memory(from) => {
                    self.load(LOADED, from);
                    LOADED
                }
            };
        }
        let ([a, b, c], double) = (registers, u32::from(self.element == 8) << 22);
        let (bits, fraction) = if self.element == 8 { (64, 52) } else { (32, 23) };
        match operation {
            Operation::Sqrt => self.push(0x6ea1_f800 | double, [result, a, 0]),
            Operation::ToExponent => self.push(0x4f00_5400, [result, a, bits + fraction]), // shl
            Operation::FromExponent => self.push(0x6f00_0400, [result, a, 2 * bits - fraction]), // ushr
            Operation::Add => self.push(0x4e20_d400 | double, [result, a, b]),
            Operation::Subtract => self.push(0x4ea0_d400 | double, [result, a, b]),
            Operation::Multiply => self.push(0x6e20_dc00 | double, [result, a, b]),
            Operation::Divide => self.push(0x6e20_fc00 | double, [result, a, b]),
            Operation::And => self.push(0x4e20_1c00, [result, a, b]),
            Operation::Or => self.push(0x4ea0_1c00, [result, a, b]),
            Operation::Xor => self.push(0x6e20_1c00, [result, a, b]),
            Operation::Equal => self.push(0x4e20_e400 | double, [result, a, b]),
            Operation::Less => self.push(0x6ea0_e400 | double, [result, b, a]), // fcmgt
            Operation::LessOrEqual => self.push(0x6e20_e400 | double, [result, b, a]), // fcmge
            Operation::Unzip { odd, .. } => {
                self.push(0x4e80_1800 | double | u32::from(odd) << 14, [result, a, b])
            }
            Operation::MulAdd | Operation::MulSubtract => {
                let sum = if result != c && [a, b].contains(&result) { SUM } else { result };
                self.copy(sum, c);
                self.push(
                    0x4e20_cc00 | double | u32::from(operation == Operation::MulSubtract) << 23,
                    [sum, a, b],
                ); // fmla, fmls
                self.copy(result, sum);
            }
            Operation::Select if result == c => self.push(0x6ea0_1c00, [result, b, a]), // bit
            Operation::Select if result == b => self.push(0x6ee0_1c00, [result, c, a]), // bif
            Operation::Select => {
                self.copy(result, a);
                self.push(0x6e60_1c00, [result, b, c]); // bsl
            }
        }
    }

    fn prefetch(&mut self, at: Location) {
        self.access(0xf980_0000, 2, (at.base, at.offset / 8 * 8), 8); // prfm pldl2keep
    }

    fn set_integer(&mut self, integer: usize, value: usize) {
        for (quarter, bits) in
            (0..4).map(|quarter| (quarter, (value as u64 >> (16 * quarter)) as u16))
        {
            if quarter == 0 || bits > 0 {
                let opcode = if quarter == 0 { 0xd280_0000 } else { 0xf280_0000 }; // movz, movk
                self.push(opcode | quarter << 21 | u32::from(bits) << 5, [integer, 0, 0]);
            }
        }
    }

    fn add_to_integer(&mut self, result: usize, mut integer: usize, addend: isize) {
        let (size, subtracts) = (addend.unsigned_abs(), u32::from(addend < 0) << 30);
        if size >= 1 << 24 {
            self.set_integer(ADDRESS, size);
            return self.push(0x8b00_0000 | subtracts, [result, integer, ADDRESS]);
        }
        if size >= 1 << 12 {
            self.push(0x9140_0000 | subtracts | (size as u32 >> 12) << 10, [result, integer, 0]);
            integer = result;
        }
        if size % (1 << 12) > 0 || integer != result {
            self.push(
                0x9100_0000 | subtracts | (size as u32 % (1 << 12)) << 10,
                [result, integer, 0],
            );
        }
    }

    fn load_integer(&mut self, integer: usize, offset: usize) {
        self.access(0xf940_0000, integer, (0, offset), 8);
    }

    fn store_integer(&mut self, offset: usize, integer: usize) {
        self.access(0xf900_0000, integer, (0, offset), 8);
    }

    /// A test reaches only 1 MiB, so it hops over a plain branch when the condition fails.
    fn jump(&mut self, condition: Condition) -> usize {
        let (hop_if_zero, hop_unless_zero) = (0xb400_0040, 0xb500_0040); // cbz, cbnz
        match condition {
            Condition::Zero(integer) => self.push(hop_unless_zero, [integer, 0, 0]),
            Condition::NotZero(integer) => self.push(hop_if_zero, [integer, 0, 0]),
            Condition::NoLane(mask) => {
                self.push(0x6eb0_a800, [LOADED, mask, 0]); // umaxv
                self.push(0x1e26_0000, [ADDRESS, LOADED, 0]); // fmov
                self.push(hop_unless_zero, [ADDRESS, 0, 0]);
            }
        }
        self.push(0, [0; 3]);
        self.code.len()
    }

    fn aim(&mut self, jump: usize, target: usize) {
        let words = (target as i32 - (jump as i32 - 4)) / 4;
        self.code[jump - 4..jump]
            .copy_from_slice(&(0x1400_0000 | words as u32 & 0x03ff_ffff).to_le_bytes()); // b
    }
}
