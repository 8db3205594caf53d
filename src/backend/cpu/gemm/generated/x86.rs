//! The instructions of a generated product, through iced-x86's encoder.

use iced_x86::Register::{self as Named, K1, R8, R9, R10, R11, RAX, RBP, RBX, RCX, RDI, RDX, RSI};
use iced_x86::{Code, Encoder, IcedError, Instruction, MemoryOperand};

use super::Product;

/// A, B and C, and the cursors that prefetch them.
pub(super) const POINTERS: usize = 6;
pub(super) const COUNTERS: usize = 3;

/// The last holds the address of the [`Call`](super::Call).
const BASES: [Named; POINTERS + 1] = [RAX, RDX, RCX, R8, R9, R10, RDI];
/// A function must keep the last two.
const COUNTS: [Named; COUNTERS] = [R11, RBX, RBP];
const ITEMS: Named = RSI;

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

/// An instruction for `f32` and `f64`: in AVX2, and in AVX-512 on 32 and 64 bytes.
type Forms = [[Code; 2]; 3];

macro_rules! codes {
    ($([$($code:ident),+]),+ $(,)?) => { [$([$(Code::$code),+]),+] };
}

const REPEAT: Forms = codes![
    [VEX_Vbroadcastss_ymm_m32, VEX_Vbroadcastsd_ymm_m64],
    [EVEX_Vbroadcastss_ymm_k1z_xmmm32, EVEX_Vbroadcastsd_ymm_k1z_xmmm64],
    [EVEX_Vbroadcastss_zmm_k1z_xmmm32, EVEX_Vbroadcastsd_zmm_k1z_xmmm64],
];
const MULTIPLY: Forms = codes![
    [VEX_Vmulps_ymm_ymm_ymmm256, VEX_Vmulpd_ymm_ymm_ymmm256],
    [EVEX_Vmulps_ymm_k1z_ymm_ymmm256b32, EVEX_Vmulpd_ymm_k1z_ymm_ymmm256b64],
    [EVEX_Vmulps_zmm_k1z_zmm_zmmm512b32_er, EVEX_Vmulpd_zmm_k1z_zmm_zmmm512b64_er],
];
const FUSED: Forms = codes![
    [VEX_Vfmadd231ps_ymm_ymm_ymmm256, VEX_Vfmadd231pd_ymm_ymm_ymmm256],
    [EVEX_Vfmadd231ps_ymm_k1z_ymm_ymmm256b32, EVEX_Vfmadd231pd_ymm_k1z_ymm_ymmm256b64],
    [EVEX_Vfmadd231ps_zmm_k1z_zmm_zmmm512b32_er, EVEX_Vfmadd231pd_zmm_k1z_zmm_zmmm512b64_er],
];
/// The same on one lane, in AVX2 and AVX-512.
const FUSED_ONE: [[Code; 2]; 2] = codes![
    [VEX_Vfmadd231ss_xmm_xmm_xmmm32, VEX_Vfmadd231sd_xmm_xmm_xmmm64],
    [EVEX_Vfmadd231ss_xmm_k1z_xmm_xmmm32_er, EVEX_Vfmadd231sd_xmm_k1z_xmm_xmmm64_er],
];
/// Of 4, 8, 16, 32 and 64 bytes: the load and the store in AVX2, and then in AVX-512.
#[rustfmt::skip]
const MOVES: [[Code; 4]; 5] = codes![
    [VEX_Vmovss_xmm_m32, VEX_Vmovss_m32_xmm, EVEX_Vmovss_xmm_k1z_m32, EVEX_Vmovss_m32_k1_xmm],
    [VEX_Vmovsd_xmm_m64, VEX_Vmovsd_m64_xmm, EVEX_Vmovsd_xmm_k1z_m64, EVEX_Vmovsd_m64_k1_xmm],
    [VEX_Vmovups_xmm_xmmm128, VEX_Vmovups_xmmm128_xmm, EVEX_Vmovups_xmm_k1z_xmmm128, EVEX_Vmovups_xmmm128_k1z_xmm],
    [VEX_Vmovups_ymm_ymmm256, VEX_Vmovups_ymmm256_ymm, EVEX_Vmovups_ymm_k1z_ymmm256, EVEX_Vmovups_ymmm256_k1z_ymm],
    [INVALID, INVALID, EVEX_Vmovups_zmm_k1z_zmmm512, EVEX_Vmovups_zmmm512_k1z_zmm],
];

pub(super) struct X86 {
    product: Product,
    encoder: Encoder,
    len: usize,
}

fn memory(Place { pointer, offset }: Place) -> MemoryOperand {
    MemoryOperand::with_base_displ(BASES[pointer], offset as i64)
}

/// The narrowest register of this number that holds so many bytes.
fn vector(number: usize, bytes: usize) -> Named {
    [Named::XMM0, Named::YMM0, Named::ZMM0][bytes.next_power_of_two() / 32] + number as u32
}

impl X86 {
    pub(super) const ALPHA: Place = Self::field(std::mem::offset_of!(super::Call, alpha));
    pub(super) const BETA: Place = Self::field(std::mem::offset_of!(super::Call, beta));

    const fn field(offset: usize) -> Place {
        Place { pointer: POINTERS, offset: offset as isize }
    }

    pub(super) fn new(product: &Product) -> Self {
        Self { product: *product, encoder: Encoder::new(64), len: 0 }
    }

    fn push(&mut self, instruction: Result<Instruction, IcedError>) {
        self.len += instruction
            .and_then(|instruction| self.encoder.encode(&instruction, self.len as u64))
            .expect("the operands suit the instruction");
    }

    /// Starts the function and its loop over items.
    pub(super) fn enter(&mut self) -> usize {
        COUNTS[1..].iter().for_each(|&kept| self.push(Instruction::with1(Code::Push_r64, kept)));
        if self.product.has_masks() {
            // A mask has a bit for every four bytes of a column.
            let words = (self.product.sizes[0] * self.product.element / 4).min(16);
            self.push(Instruction::with2(Code::Mov_r32_imm32, Named::EAX, (1_u32 << words) - 1));
            self.push(Instruction::with2(Code::VEX_Kmovw_kr_r32, K1, Named::EAX));
        }
        for (word, &register) in BASES[..POINTERS].iter().chain([&ITEMS]).enumerate() {
            self.push(Instruction::with2(
                Code::Mov_r64_rm64,
                register,
                memory(Self::field(8 * word)),
            ));
        }
        self.len
    }

    pub(super) fn leave(mut self, start: usize) -> Vec<u8> {
        self.count_down(ITEMS, start);
        COUNTS[1..]
            .iter()
            .rev()
            .for_each(|&kept| self.push(Instruction::with1(Code::Pop_r64, kept)));
        self.push(Ok(Instruction::with(Code::VEX_Vzeroupper)));
        self.push(Ok(Instruction::with(Code::Retnq)));
        self.encoder.take_buffer()
    }

    pub(super) fn open_loop(&mut self, counter: usize, count: usize) -> usize {
        self.push(Instruction::with2(Code::Mov_rm64_imm32, COUNTS[counter], count as i32));
        self.len
    }

    pub(super) fn close_loop(&mut self, counter: usize, start: usize) {
        self.count_down(COUNTS[counter], start);
    }

    fn count_down(&mut self, register: Named, start: usize) {
        self.push(Instruction::with2(Code::Sub_rm64_imm8, register, 1));
        self.push(Instruction::with_branch(Code::Jne_rel32_64, start as u64));
    }

    pub(super) fn add(&mut self, pointer: usize, offset: isize) {
        self.push(Instruction::with2(
            Code::Lea_r64_m,
            BASES[pointer],
            memory(Place { pointer, offset }),
        ));
    }

    pub(super) fn prefetch(&mut self, at: Place) {
        self.push(Instruction::with1(Code::Prefetcht0_m8, memory(at)));
    }

    /// The form that computes on so many lanes, and the bytes of its registers.
    fn pick(&self, forms: Forms, lanes: usize) -> (Code, usize) {
        let bytes = (lanes * self.product.element).next_power_of_two().max(32);
        let form = if self.product.has_masks() { bytes / 32 } else { 0 };
        (forms[form][self.product.element / 8], bytes)
    }

    pub(super) fn clear(&mut self, number: usize) {
        let code = [Code::VEX_Vxorps_xmm_xmm_xmmm128, Code::EVEX_Vpxord_xmm_k1z_xmm_xmmm128b32];
        let register = vector(number, 16);
        self.push(Instruction::with3(code[number / 16], register, register, register));
    }

    /// Loads or stores so many lanes. A load clears the others.
    fn transfer(&mut self, is_store: bool, number: usize, at: Place, lanes: usize) {
        let bytes = lanes * self.product.element;
        let forms = MOVES[bytes.next_power_of_two().ilog2() as usize - 2];
        let code = forms[2 * usize::from(self.product.has_masks()) + usize::from(is_store)];
        let instruction = match is_store {
            true => Instruction::with2(code, memory(at), vector(number, bytes)),
            false => Instruction::with2(code, vector(number, bytes), memory(at)),
        };
        self.push(instruction.map(|mut instruction| {
            if !lanes.is_power_of_two() {
                instruction.set_op_mask(K1);
                instruction.set_zeroing_masking(!is_store);
            }
            instruction
        }));
    }

    pub(super) fn load(&mut self, number: usize, factor: Factor) {
        match factor {
            Factor::Piece(at, lanes) => self.transfer(false, number, at, lanes),
            Factor::Number(at, lanes) => {
                let (code, bytes) = self.pick(REPEAT, lanes);
                self.push(Instruction::with2(code, vector(number, bytes), memory(at)));
            }
            Factor::Held(_) => unreachable!("it is in a register"),
        }
    }

    pub(super) fn store(&mut self, at: Place, Register { number, lanes }: Register) {
        self.transfer(true, number, at, lanes);
    }

    pub(super) fn multiply(&mut self, Register { number, lanes }: Register, by: usize) {
        let (code, bytes) = self.pick(MULTIPLY, lanes);
        let [own, by] = [number, by].map(|number| vector(number, bytes));
        self.push(Instruction::with3(code, own, own, by));
    }

    /// Whether [`add_product`](Self::add_product) can take it as it is.
    pub(super) fn can_multiply_by(&self, factor: Factor) -> bool {
        match factor {
            Factor::Held(_) | Factor::Piece(_, 1) | Factor::Number(_, 1) => true,
            Factor::Piece(_, lanes) => [32, 64].contains(&(lanes * self.product.element)),
            Factor::Number(..) => self.product.has_masks(),
        }
    }

    pub(super) fn add_product(&mut self, sum: Register, held: usize, factor: Factor) {
        let (code, bytes) = match sum.lanes {
            1 => (FUSED_ONE[usize::from(self.product.has_masks())][self.product.element / 8], 16),
            lanes => self.pick(FUSED, lanes),
        };
        let [own, held] = [sum.number, held].map(|number| vector(number, bytes));
        self.push(match factor {
            Factor::Held(other) => Instruction::with3(code, own, held, vector(other, bytes)),
            Factor::Piece(at, _) => Instruction::with3(code, own, held, memory(at)),
            Factor::Number(at, lanes) => Instruction::with3(
                code,
                own,
                held,
                MemoryOperand { is_broadcast: lanes > 1, ..memory(at) },
            ),
        });
    }
}
