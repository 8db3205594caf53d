//! The few instructions of a generated product, as bytes.
//!
//! A product allocates nothing on the heap, so this cannot use the chains' encoder, which does.

use std::mem::offset_of;

use super::{Call, Product};

/// A, B and C, and the cursors that prefetch them.
pub(super) const POINTERS: usize = 6;
pub(super) const COUNTERS: usize = 3;

/// The numbers of rax, rdx, rcx, r8, r9 and r10, and of rdi, which holds the address of the [`Call`]. None of these has
/// a special meaning as the base of an address.
const BASES: [u8; POINTERS + 1] = [0, 2, 1, 8, 9, 10, 7];
/// Those of r11, rbx and rbp. A function must keep the last two.
const COUNTS: [u8; COUNTERS] = [11, 3, 5];
/// That of rsi.
const ITEMS: u8 = 6;

#[derive(Clone, Copy)]
pub(super) struct Place {
    pub(super) pointer: usize,
    pub(super) offset: isize,
}

/// A vector register, of which so many lanes count.
#[derive(Clone, Copy)]
pub(super) struct Register {
    pub(super) number: usize,
    pub(super) lanes: usize,
}

#[derive(Clone, Copy)]
pub(super) enum Factor {
    Held(usize),
    /// So many adjacent entries.
    Piece(Place, usize),
    /// One entry in so many lanes.
    Number(Place, usize),
}

/// A vector instruction, in the terms of Intel's manual.
#[derive(Clone, Copy, Default)]
struct Opcode {
    /// 1 for 0F, 2 for 0F38, and 3 for 0F3A.
    map: u8,
    /// 0 for none, and then 66, F3 and F2.
    prefix: u8,
    byte: u8,
    /// The bit W in AVX2, and in AVX-512.
    is_wide: [bool; 2],
    /// The bytes of its registers.
    bytes: usize,
    /// AVX-512's bits for a mask, for clearing the lanes outside it, and for repeating a number from memory.
    options: u8,
}

const LOAD: u8 = 0x8b;

const MASKED: u8 = 0x01;
const CLEARING: u8 = 0x80;
const REPEATING: u8 = 0x10;

pub(super) struct X86<'a> {
    product: &'a Product,
    code: &'a mut [u8],
    /// It goes on counting past the end of `code`.
    len: usize,
}

impl<'a> X86<'a> {
    pub(super) const ALPHA: Place = Self::field(offset_of!(Call, alpha));
    pub(super) const BETA: Place = Self::field(offset_of!(Call, beta));

    const fn field(offset: usize) -> Place {
        Place { pointer: POINTERS, offset: offset as isize }
    }

    pub(super) fn new(product: &'a Product, code: &'a mut [u8]) -> Self {
        Self { product, code, len: 0 }
    }

    fn push(&mut self, bytes: &[u8]) {
        if let Some(room) = self.code.get_mut(self.len..self.len + bytes.len()) {
            room.copy_from_slice(bytes);
        }
        self.len += bytes.len();
    }

    /// The operands that end an instruction: a register, and an address. An offset of one byte counts in `unit`s.
    fn address(&mut self, register: u8, Place { pointer, offset }: Place, unit: usize) {
        let (operands, unit) = ((register & 7) << 3 | BASES[pointer] & 7, unit as isize);
        match i8::try_from(offset / unit) {
            _ if offset == 0 => self.push(&[operands]),
            Ok(units) if offset % unit == 0 => self.push(&[0x40 | operands, units as u8]),
            _ => {
                self.push(&[0x80 | operands]);
                self.push(&i32::try_from(offset).expect("the product is in reach").to_le_bytes());
            }
        }
    }

    /// An instruction on a whole integer register and an address.
    fn integer(&mut self, opcode: u8, register: u8, at: Place) {
        self.push(&[0x48 | (register >> 3) << 2 | BASES[at.pointer] >> 3, opcode]);
        self.address(register, at, 1);
    }

    fn set(&mut self, register: u8, value: usize) {
        self.push(&[0x40 | register >> 3, 0xb8 | register & 7]);
        self.push(&(value as u32).to_le_bytes());
    }

    /// An instruction that has no second register takes 0 for it.
    fn vector(&mut self, opcode: Opcode, [first, second]: [usize; 2], last: Factor) {
        let Opcode { map, prefix, byte, is_wide, bytes, options } = opcode;
        let (is_evex, element) = (self.product.has_masks(), self.product.element);
        let (third, unit) = match last {
            Factor::Held(number) => (number as u8, 1),
            Factor::Piece(at, lanes) => (BASES[at.pointer], (lanes * element).next_power_of_two()),
            Factor::Number(at, _) => (BASES[at.pointer], element),
        };
        // The prefixes hold the second register, and the high bits of the others, inverted.
        let (first, second, length) = (first as u8, second as u8, (bytes / 32) as u8);
        let high = !((first & 8) << 4 | (third & 24) << 2 | first & 16);
        let middle = u8::from(is_wide[usize::from(is_evex)]) << 7 | (!second & 15) << 3 | prefix;
        match is_evex {
            true => self.push(&[
                0x62,
                high & 0xf0 | map,
                middle | 4,
                options | length << 5 | (!second & 16) >> 1,
            ]),
            false => self.push(&[0xc4, high & 0xe0 | map, middle | length << 2]),
        }
        self.push(&[byte]);
        match last {
            Factor::Held(_) => self.push(&[0xc0 | (first & 7) << 3 | third & 7]),
            Factor::Piece(at, _) | Factor::Number(at, _) => {
                self.address(first, at, if is_evex { unit } else { 1 })
            }
        }
    }

    /// Starts the function and its loop over items.
    pub(super) fn enter(&mut self) -> usize {
        const PUSH: u8 = 0x50;
        const MASK_FROM_EAX: [u8; 4] = [0xc5, 0xf8, 0x92, 0xc8];
        self.push(&[PUSH | COUNTS[1], PUSH | COUNTS[2]]);
        if self.product.has_masks() {
            // The mask has a bit for every four bytes of a column, or of the end of a row.
            let Product { sizes: [m, _, k], dot_lanes, element, .. } = *self.product;
            self.set(0, (1 << (k.checked_rem(dot_lanes).unwrap_or(m) * element / 4).min(16)) - 1);
            self.push(&MASK_FROM_EAX);
        }
        for (word, &register) in BASES[..POINTERS].iter().chain([&ITEMS]).enumerate() {
            self.integer(LOAD, register, Self::field(8 * word));
        }
        self.len
    }

    /// Sets a pointer to the next address in the table that its word of the [`Call`] points into, and moves that on.
    pub(super) fn take_from_table(&mut self, pointer: usize) {
        const ADD_BYTE: u8 = 0x83;
        let word = Self::field(8 * pointer);
        self.integer(LOAD, BASES[pointer], word);
        self.integer(ADD_BYTE, 0, word);
        self.push(&[8]);
        self.integer(LOAD, BASES[pointer], Place { pointer, offset: 0 });
    }

    /// Ends both, and says whether the code had room.
    pub(super) fn leave(mut self, start: usize) -> bool {
        const POP: u8 = 0x58;
        const CLEAR_UPPER_HALVES_AND_RETURN: [u8; 4] = [0xc5, 0xf8, 0x77, 0xc3];
        self.count_down(ITEMS, start);
        self.push(&[POP | COUNTS[2], POP | COUNTS[1]]);
        self.push(&CLEAR_UPPER_HALVES_AND_RETURN);
        self.len <= self.code.len()
    }

    pub(super) fn open_loop(&mut self, counter: usize, count: usize) -> usize {
        self.set(COUNTS[counter], count);
        self.len
    }

    pub(super) fn close_loop(&mut self, counter: usize, start: usize) {
        self.count_down(COUNTS[counter], start);
    }

    /// `sub register, 1` and `jne start`.
    fn count_down(&mut self, register: u8, start: usize) {
        self.push(&[0x48 | register >> 3, 0x83, 0xe8 | register & 7, 1, 0x0f, 0x85]);
        self.push(&(start as i32 - (self.len + 4) as i32).to_le_bytes());
    }

    /// `lea`.
    pub(super) fn add(&mut self, pointer: usize, offset: isize) {
        self.integer(0x8d, BASES[pointer], Place { pointer, offset });
    }

    /// `prefetcht0`.
    pub(super) fn prefetch(&mut self, at: Place) {
        self.push(&[0x40 | BASES[at.pointer] >> 3, 0x0f, 0x18]);
        self.address(1, at, 1);
    }

    /// An instruction of the map 0F38 that computes on so many lanes of the product's numbers.
    fn on_lanes(&self, byte: u8, lanes: usize) -> Opcode {
        let element = self.product.element;
        let bytes = (lanes * element).next_power_of_two().max(32);
        Opcode { map: 2, prefix: 1, byte, is_wide: [element == 8; 2], bytes, options: 0 }
    }

    /// `vxorps`.
    pub(super) fn clear(&mut self, number: usize) {
        let opcode = Opcode { map: 1, byte: 0x57, bytes: 16, ..Opcode::default() };
        self.vector(opcode, [number; 2], Factor::Held(number));
    }

    /// `vmovss`, `vmovsd` or `vmovups`. A load clears the other lanes.
    fn transfer(&mut self, is_store: bool, number: usize, at: Place, lanes: usize) {
        let bytes = (lanes * self.product.element).next_power_of_two();
        let opcode = Opcode {
            map: 1,
            prefix: if bytes < 16 { 2 + u8::from(bytes == 8) } else { 0 },
            byte: 0x10 + u8::from(is_store),
            is_wide: [false, bytes == 8],
            bytes,
            options: match (lanes.is_power_of_two(), is_store) {
                (true, _) => 0,
                (false, true) => MASKED,
                (false, false) => MASKED | CLEARING,
            },
        };
        self.vector(opcode, [number, 0], Factor::Piece(at, lanes));
    }

    pub(super) fn load(&mut self, number: usize, factor: Factor) {
        match factor {
            Factor::Piece(at, lanes) => self.transfer(false, number, at, lanes),
            // `vbroadcastss` or `vbroadcastsd`.
            Factor::Number(_, lanes) => {
                let mut opcode = self.on_lanes(0x18 + u8::from(self.product.element == 8), lanes);
                opcode.is_wide[0] = false;
                self.vector(opcode, [number, 0], factor);
            }
            Factor::Held(_) => unreachable!("it is in a register"),
        }
    }

    pub(super) fn store(&mut self, at: Place, Register { number, lanes }: Register) {
        self.transfer(true, number, at, lanes);
    }

    /// An instruction of the map 0F that has a form for each precision.
    fn packed(&self, byte: u8, lanes: usize) -> Opcode {
        // AVX2 ignores W here, but valgrind stops unless it is clear.
        let is_double = self.product.element == 8;
        Opcode {
            map: 1,
            prefix: is_double.into(),
            is_wide: [false, is_double],
            ..self.on_lanes(byte, lanes)
        }
    }

    /// `vmulps` or `vmulpd`.
    pub(super) fn multiply(&mut self, Register { number, lanes }: Register, by: usize) {
        self.vector(self.packed(0x59, lanes), [number; 2], Factor::Held(by));
    }

    /// `vaddps` or `vaddpd`.
    pub(super) fn add_registers(&mut self, Register { number, lanes }: Register, other: usize) {
        self.vector(self.packed(0x58, lanes), [number; 2], Factor::Held(other));
    }

    /// Adds the even parts of two registers to their odd parts. The parts are numbers at the lowest levels, where they
    /// stay within their 16 bytes, and above that pieces of 16 bytes.
    pub(super) fn add_halves(
        &mut self,
        sum: Register,
        [one, other]: [usize; 2],
        level: u32,
        spare: usize,
    ) {
        let (element, is_evex) = (self.product.element, self.product.has_masks());
        let of_pieces =
            |byte| Opcode { map: 3, is_wide: [false; 2], ..self.on_lanes(byte, sum.lanes) };
        let (opcode, [even, odd]) = match (element << level < 16, sum.lanes * element) {
            // `vshufpd` or `vshufps`.
            (true, _) => {
                (self.packed(0xc6, sum.lanes), if element == 8 { [0, 0xff] } else { [0x88, 0xdd] })
            }
            // `vshuff32x4`, and in AVX2 `vperm2f128`.
            (false, 64) => (of_pieces(0x23), [0x88, 0xdd]),
            (false, _) if is_evex => (of_pieces(0x23), [0, 3]),
            (false, _) => (of_pieces(0x06), [0x20, 0x31]),
        };
        for (target, choice) in [(spare, odd), (sum.number, even)] {
            self.vector(opcode, [target, one], Factor::Held(other));
            self.push(&[choice]);
        }
        self.add_registers(sum, spare);
    }

    /// Whether [`add_product`](Self::add_product) can take it as it is.
    pub(super) fn can_multiply_by(&self, factor: Factor) -> bool {
        match factor {
            Factor::Held(_) | Factor::Piece(_, 1) | Factor::Number(_, 1) => true,
            Factor::Piece(_, lanes) => [32, 64].contains(&(lanes * self.product.element)),
            Factor::Number(..) => self.product.has_masks(),
        }
    }

    /// `vfmadd231`, on one number or on a vector.
    pub(super) fn add_product(&mut self, sum: Register, held: usize, factor: Factor) {
        let opcode = match (sum.lanes, factor) {
            (1, _) => Opcode { bytes: 16, ..self.on_lanes(0xb9, 1) },
            (lanes, Factor::Number(..)) => {
                Opcode { options: REPEATING, ..self.on_lanes(0xb8, lanes) }
            }
            (lanes, _) => self.on_lanes(0xb8, lanes),
        };
        self.vector(opcode, [sum.number, held], factor);
    }
}
