//! AVX2 and AVX-512, through iced-x86's encoder.

use iced_x86::{Code, Encoder, IcedError, Instruction, MemoryOperand, Register};

use super::assembler::{Assembler, Condition, Location, Source, Target};
use super::sweep::Operation;
use crate::backend::cpu::Isa;

/// The first two hold the arguments, and a function must keep the last [`KEPT`].
const INTEGERS: [Register; 15] = {
    use Register::*;
    [RDI, RSI, RAX, RDX, RCX, R8, R9, R10, R11, RBX, RBP, R12, R13, R14, R15]
};
const KEPT: usize = 6;

/// An instruction for `f32` and `f64`, first in AVX2 and then in AVX-512.
type Forms = [Code; 4];

macro_rules! forms {
    ($($code:ident),+) => { [$(Code::$code),+] };
}

pub(super) struct X86 {
    is_avx512: bool,
    element: usize,
    vector_bytes: usize,
    encoder: Encoder,
    code: Vec<u8>,
}

impl X86 {
    pub(super) fn new(isa: Isa, element: usize) -> Self {
        Self {
            is_avx512: isa == Isa::Avx512,
            element,
            vector_bytes: 0,
            encoder: Encoder::new(64),
            code: Vec::new(),
        }
    }

    fn push(&mut self, instruction: Result<Instruction, IcedError>) {
        self.encoder.set_buffer(std::mem::take(&mut self.code));
        instruction
            .and_then(|instruction| self.encoder.encode(&instruction, 0))
            .expect("the operands suit the instruction");
        self.code = self.encoder.take_buffer();
    }

    fn is_widest(&self) -> bool {
        self.vector_bytes == 64
    }

    fn pick(&self, forms: Forms) -> Code {
        forms[2 * usize::from(self.is_widest()) + self.element / 8]
    }

    fn vector(&self, number: usize) -> Register {
        [Register::XMM0, Register::YMM0, Register::ZMM0][self.vector_bytes / 32] + number as u32
    }

    /// The register for an operand that an instruction cannot take from memory.
    fn spare(&self) -> usize {
        if self.is_widest() { 31 } else { 15 }
    }

    /// Moves a source into a register, unless it is there already.
    fn put(&mut self, target: usize, source: Source<Location>) {
        match source {
            Source::Memory(from) => self.load(target, from),
            Source::Register(from) if from != target => self.push(Instruction::with2(
                self.moves()[0],
                self.vector(target),
                self.vector(from),
            )),
            Source::Register(_) => {}
        }
    }

    fn in_register(&mut self, source: Source<Location>) -> usize {
        let register =
            if let Source::Register(register) = source { register } else { self.spare() };
        self.put(register, source);
        register
    }

    /// The load and the store of a whole vector.
    fn moves(&self) -> [Code; 2] {
        match self.vector_bytes {
            16 => forms![VEX_Vmovups_xmm_xmmm128, VEX_Vmovups_xmmm128_xmm],
            32 => forms![VEX_Vmovups_ymm_ymmm256, VEX_Vmovups_ymmm256_ymm],
            _ => forms![EVEX_Vmovups_zmm_k1z_zmmm512, EVEX_Vmovups_zmmm512_k1z_zmm],
        }
    }

    /// An instruction on `first`, a register, and a last operand that may be in memory.
    fn three(
        &mut self,
        code: Code,
        first: Register,
        second: usize,
        last: Source<Location>,
        immediate: Option<u8>,
    ) {
        let (second, immediate) = (self.vector(second), immediate.map(u32::from));
        let instruction = match last {
            Source::Memory(at) if self.is_widest() || !at.is_number => {
                let last = MemoryOperand { is_broadcast: at.is_number, ..memory(at) };
                immediate.map_or_else(
                    || Instruction::with3(code, first, second, last),
                    |x| Instruction::with4(code, first, second, last, x),
                )
            }
            _ => {
                let last = self.in_register(last);
                let last = self.vector(last);
                immediate.map_or_else(
                    || Instruction::with3(code, first, second, last),
                    |x| Instruction::with4(code, first, second, last, x),
                )
            }
        };
        self.push(instruction);
    }

    fn unary(&mut self, operation: Operation, result: usize, source: Source<Location>) {
        let source = self.in_register(source);
        let (code, result, source) =
            (self.pick(forms(operation)), self.vector(result), self.vector(source));
        self.push(match operation {
            Operation::Sqrt => Instruction::with2(code, result, source),
            _ => Instruction::with3(code, result, source, if self.element == 4 { 23 } else { 52 }),
        });
    }

    fn binary(
        &mut self,
        operation: Operation,
        result: usize,
        [mut a, mut b]: [Source<Location>; 2],
    ) {
        use Operation::*;
        if matches!((operation, a), (Add | Multiply | And | Or | Xor | Equal, Source::Memory(_))) {
            (a, b) = (b, a);
        }
        let (a, target) = (self.in_register(a), self.vector(result));
        let (code, immediate) = match operation {
            Unzip { across, odd } => self.unzip(across, odd),
            // These predicates are false of a NaN, and quiet.
            Equal => (self.pick(forms(operation)), Some(0x00)),
            Less => (self.pick(forms(operation)), Some(0x11)),
            LessOrEqual => (self.pick(forms(operation)), Some(0x12)),
            _ => (self.pick(forms(operation)), None),
        };
        if self.is_widest() && matches!(operation, Equal | Less | LessOrEqual) {
            self.three(code, Register::K1, a, b, immediate);
            let spread = forms![EVEX_Vpmovm2d_zmm_kr, EVEX_Vpmovm2q_zmm_kr][self.element / 8];
            return self.push(Instruction::with2(spread, target, Register::K1));
        }
        self.three(code, target, a, b, immediate);
    }

    fn unzip(&self, across: bool, odd: bool) -> (Code, Option<u8>) {
        let (width, evens_or_odds) = (self.vector_bytes / 32, Some(if odd { 0xdd } else { 0x88 }));
        let of_singles = forms![
            VEX_Vshufps_xmm_xmm_xmmm128_imm8,
            VEX_Vshufps_ymm_ymm_ymmm256_imm8,
            EVEX_Vshufps_zmm_k1z_zmm_zmmm512b32_imm8
        ];
        let of_doubles = match odd {
            false => forms![
                VEX_Vunpcklpd_xmm_xmm_xmmm128,
                VEX_Vunpcklpd_ymm_ymm_ymmm256,
                EVEX_Vunpcklpd_zmm_k1z_zmm_zmmm512b64
            ],
            true => forms![
                VEX_Vunpckhpd_xmm_xmm_xmmm128,
                VEX_Vunpckhpd_ymm_ymm_ymmm256,
                EVEX_Vunpckhpd_zmm_k1z_zmm_zmmm512b64
            ],
        };
        match (across, self.element) {
            (true, _) if self.is_widest() => {
                (Code::EVEX_Vshuff64x2_zmm_k1z_zmm_zmmm512b64_imm8, evens_or_odds)
            }
            (true, _) => {
                (Code::VEX_Vperm2f128_ymm_ymm_ymmm256_imm8, Some(if odd { 0x31 } else { 0x20 }))
            }
            (false, 4) => (of_singles[width], evens_or_odds),
            (false, _) => (of_doubles[width], None),
        }
    }

    /// These instructions overwrite one of their three operands. This puts one in `result` unless it is there, and
    /// gives the operands in the order of the instruction: that one, one in a register, and the last.
    fn arrange(&mut self, result: usize, sources: [Source<Location>; 3]) -> [usize; 3] {
        let first = (0..3).rfind(|&x| sources[x] == Source::Register(result)).unwrap_or(2);
        self.put(result, sources[first]);
        let [second, last] = [[1, 2], [0, 2], [0, 1]][first];
        if matches!(sources[second], Source::Memory(_)) {
            [first, last, second]
        } else {
            [first, second, last]
        }
    }

    fn ternary(&mut self, operation: Operation, result: usize, sources: [Source<Location>; 3]) {
        if operation == Operation::Select && !self.is_widest() {
            let [mask, then, otherwise] =
                sources.map(|source| self.in_register(source)).map(|number| self.vector(number));
            let code = forms![VEX_Vblendvps_ymm_ymm_ymmm256_ymm, VEX_Vblendvpd_ymm_ymm_ymmm256_ymm]
                [self.element / 8];
            return self.push(Instruction::with4(code, self.vector(result), otherwise, then, mask));
        }
        let order = self.arrange(result, sources);
        let (code, table) = match operation {
            Operation::Select => {
                // The truth table of each place of `vpternlog`.
                let of = |operand: usize| {
                    [0xf0, 0xcc, 0xaa]
                        [order.iter().position(|&x| x == operand).expect("all three are there")]
                };
                let code = forms![
                    EVEX_Vpternlogd_zmm_k1z_zmm_zmmm512b32_imm8,
                    EVEX_Vpternlogq_zmm_k1z_zmm_zmmm512b64_imm8
                ];
                (code[self.element / 8], Some::<u8>(of(0) & of(1) | !of(0) & of(2)))
            }
            _ => {
                let addend = order.iter().position(|&x| x == 2).expect("all three are there");
                (self.pick(FUSED[usize::from(operation == Operation::MulSubtract)][addend]), None)
            }
        };
        let second = self.in_register(sources[order[1]]);
        self.three(code, self.vector(result), second, sources[order[2]], table);
    }
}

fn memory(at: Location) -> MemoryOperand {
    MemoryOperand::with_base_displ(INTEGERS[at.base], at.offset as i64)
}

/// For adding and then subtracting a product, with the addend as the first, second and third operand.
#[rustfmt::skip]
const FUSED: [[Forms; 3]; 2] = [
    [
        forms![VEX_Vfmadd231ps_ymm_ymm_ymmm256, VEX_Vfmadd231pd_ymm_ymm_ymmm256, EVEX_Vfmadd231ps_zmm_k1z_zmm_zmmm512b32_er, EVEX_Vfmadd231pd_zmm_k1z_zmm_zmmm512b64_er],
        forms![VEX_Vfmadd132ps_ymm_ymm_ymmm256, VEX_Vfmadd132pd_ymm_ymm_ymmm256, EVEX_Vfmadd132ps_zmm_k1z_zmm_zmmm512b32_er, EVEX_Vfmadd132pd_zmm_k1z_zmm_zmmm512b64_er],
        forms![VEX_Vfmadd213ps_ymm_ymm_ymmm256, VEX_Vfmadd213pd_ymm_ymm_ymmm256, EVEX_Vfmadd213ps_zmm_k1z_zmm_zmmm512b32_er, EVEX_Vfmadd213pd_zmm_k1z_zmm_zmmm512b64_er],
    ],
    [
        forms![VEX_Vfnmadd231ps_ymm_ymm_ymmm256, VEX_Vfnmadd231pd_ymm_ymm_ymmm256, EVEX_Vfnmadd231ps_zmm_k1z_zmm_zmmm512b32_er, EVEX_Vfnmadd231pd_zmm_k1z_zmm_zmmm512b64_er],
        forms![VEX_Vfnmadd132ps_ymm_ymm_ymmm256, VEX_Vfnmadd132pd_ymm_ymm_ymmm256, EVEX_Vfnmadd132ps_zmm_k1z_zmm_zmmm512b32_er, EVEX_Vfnmadd132pd_zmm_k1z_zmm_zmmm512b64_er],
        forms![VEX_Vfnmadd213ps_ymm_ymm_ymmm256, VEX_Vfnmadd213pd_ymm_ymm_ymmm256, EVEX_Vfnmadd213ps_zmm_k1z_zmm_zmmm512b32_er, EVEX_Vfnmadd213pd_zmm_k1z_zmm_zmmm512b64_er],
    ],
];

#[rustfmt::skip]
fn forms(operation: Operation) -> Forms {
    use Operation::*;
    match operation {
        Sqrt => forms![VEX_Vsqrtps_ymm_ymmm256, VEX_Vsqrtpd_ymm_ymmm256, EVEX_Vsqrtps_zmm_k1z_zmmm512b32_er, EVEX_Vsqrtpd_zmm_k1z_zmmm512b64_er],
        ToExponent => forms![VEX_Vpslld_ymm_ymm_imm8, VEX_Vpsllq_ymm_ymm_imm8, EVEX_Vpslld_zmm_k1z_zmmm512b32_imm8, EVEX_Vpsllq_zmm_k1z_zmmm512b64_imm8],
        FromExponent => forms![VEX_Vpsrld_ymm_ymm_imm8, VEX_Vpsrlq_ymm_ymm_imm8, EVEX_Vpsrld_zmm_k1z_zmmm512b32_imm8, EVEX_Vpsrlq_zmm_k1z_zmmm512b64_imm8],
        Add => forms![VEX_Vaddps_ymm_ymm_ymmm256, VEX_Vaddpd_ymm_ymm_ymmm256, EVEX_Vaddps_zmm_k1z_zmm_zmmm512b32_er, EVEX_Vaddpd_zmm_k1z_zmm_zmmm512b64_er],
        Subtract => forms![VEX_Vsubps_ymm_ymm_ymmm256, VEX_Vsubpd_ymm_ymm_ymmm256, EVEX_Vsubps_zmm_k1z_zmm_zmmm512b32_er, EVEX_Vsubpd_zmm_k1z_zmm_zmmm512b64_er],
        Multiply => forms![VEX_Vmulps_ymm_ymm_ymmm256, VEX_Vmulpd_ymm_ymm_ymmm256, EVEX_Vmulps_zmm_k1z_zmm_zmmm512b32_er, EVEX_Vmulpd_zmm_k1z_zmm_zmmm512b64_er],
        Divide => forms![VEX_Vdivps_ymm_ymm_ymmm256, VEX_Vdivpd_ymm_ymm_ymmm256, EVEX_Vdivps_zmm_k1z_zmm_zmmm512b32_er, EVEX_Vdivpd_zmm_k1z_zmm_zmmm512b64_er],
        And => forms![VEX_Vandps_ymm_ymm_ymmm256, VEX_Vandpd_ymm_ymm_ymmm256, EVEX_Vandps_zmm_k1z_zmm_zmmm512b32, EVEX_Vandpd_zmm_k1z_zmm_zmmm512b64],
        Or => forms![VEX_Vorps_ymm_ymm_ymmm256, VEX_Vorpd_ymm_ymm_ymmm256, EVEX_Vorps_zmm_k1z_zmm_zmmm512b32, EVEX_Vorpd_zmm_k1z_zmm_zmmm512b64],
        Xor => forms![VEX_Vxorps_ymm_ymm_ymmm256, VEX_Vxorpd_ymm_ymm_ymmm256, EVEX_Vxorps_zmm_k1z_zmm_zmmm512b32, EVEX_Vxorpd_zmm_k1z_zmm_zmmm512b64],
        Equal | Less | LessOrEqual => forms![VEX_Vcmpps_ymm_ymm_ymmm256_imm8, VEX_Vcmppd_ymm_ymm_ymmm256_imm8, EVEX_Vcmpps_kr_k1_zmm_zmmm512b32_imm8_sae, EVEX_Vcmppd_kr_k1_zmm_zmmm512b64_imm8_sae],
        Unzip { .. } | MulAdd | MulSubtract | Select => unreachable!("these have tables of their own"),
    }
}

impl Assembler for X86 {
    fn target(&self) -> Target {
        let (vector_bytes, vectors) = if self.is_avx512 { (64, 31) } else { (32, 15) };
        Target { vector_bytes, vectors, integers: INTEGERS.len(), folds_numbers: self.is_avx512 }
    }

    fn code(&self) -> &[u8] {
        &self.code
    }

    fn enter(&mut self) -> usize {
        let start = self.code.len();
        INTEGERS[INTEGERS.len() - KEPT..]
            .iter()
            .for_each(|&kept| self.push(Instruction::with1(Code::Push_r64, kept)));
        start
    }

    fn leave(&mut self) {
        INTEGERS
            .iter()
            .rev()
            .take(KEPT)
            .for_each(|&kept| self.push(Instruction::with1(Code::Pop_r64, kept)));
        [Code::VEX_Vzeroupper, Code::Retnq]
            .into_iter()
            .for_each(|code| self.push(Ok(Instruction::with(code))));
    }

    fn set_vector_bytes(&mut self, bytes: usize) {
        self.vector_bytes = bytes;
    }

    fn load(&mut self, vector: usize, from: Location) {
        let repeat = forms![
            VEX_Vbroadcastss_ymm_m32,
            VEX_Vbroadcastsd_ymm_m64,
            EVEX_Vbroadcastss_zmm_k1z_xmmm32,
            EVEX_Vbroadcastsd_zmm_k1z_xmmm64
        ];
        let code = if from.is_number { self.pick(repeat) } else { self.moves()[0] };
        self.push(Instruction::with2(code, self.vector(vector), memory(from)));
    }

    fn store(&mut self, to: Location, vector: usize) {
        let first = forms![
            VEX_Vmovss_m32_xmm,
            VEX_Vmovsd_m64_xmm,
            EVEX_Vmovss_m32_k1_xmm,
            EVEX_Vmovsd_m64_k1_xmm
        ];
        self.push(match to.is_number {
            true => {
                Instruction::with2(self.pick(first), memory(to), Register::XMM0 + vector as u32)
            }
            false => Instruction::with2(self.moves()[1], memory(to), self.vector(vector)),
        });
    }

    fn compute(&mut self, operation: Operation, result: usize, sources: &[Source<Location>]) {
        match *sources {
            [a] => self.unary(operation, result, a),
            [a, b] => self.binary(operation, result, [a, b]),
            _ => self.ternary(operation, result, [sources[0], sources[1], sources[2]]),
        }
    }

    fn prefetch(&mut self, at: Location) {
        self.push(Instruction::with1(Code::Prefetcht1_m8, memory(at)));
    }

    fn set_integer(&mut self, integer: usize, value: usize) {
        self.push(Instruction::with2(Code::Mov_r64_imm64, INTEGERS[integer], value as u64));
    }

    fn add_to_integer(&mut self, result: usize, integer: usize, addend: isize) {
        let sum = MemoryOperand::with_base_displ(INTEGERS[integer], addend as i64);
        self.push(Instruction::with2(Code::Lea_r64_m, INTEGERS[result], sum));
    }

    fn load_integer(&mut self, integer: usize, offset: usize) {
        self.push(Instruction::with2(
            Code::Mov_r64_rm64,
            INTEGERS[integer],
            memory(Location { base: 0, offset, is_number: true }),
        ));
    }

    fn store_integer(&mut self, offset: usize, integer: usize) {
        self.push(Instruction::with2(
            Code::Mov_rm64_r64,
            memory(Location { base: 0, offset, is_number: true }),
            INTEGERS[integer],
        ));
    }

    fn jump(&mut self, condition: Condition) -> usize {
        match condition {
            Condition::Zero(integer) | Condition::NotZero(integer) => self.push(
                Instruction::with2(Code::Test_rm64_r64, INTEGERS[integer], INTEGERS[integer]),
            ),
            Condition::NoLane(mask) if self.is_widest() => {
                self.push(Instruction::with2(
                    Code::EVEX_Vpmovd2m_kr_zmm,
                    Register::K1,
                    self.vector(mask),
                ));
                self.push(Instruction::with2(Code::VEX_Kortestw_kr_kr, Register::K1, Register::K1));
            }
            Condition::NoLane(mask) => self.push(Instruction::with2(
                Code::VEX_Vtestps_ymm_ymmm256,
                self.vector(mask),
                self.vector(mask),
            )),
        }
        let code = if matches!(condition, Condition::NotZero(_)) {
            Code::Jne_rel32_64
        } else {
            Code::Je_rel32_64
        };
        self.push(Instruction::with_branch(code, 0));
        self.code.len()
    }

    /// A jump ends with its distance.
    fn aim(&mut self, jump: usize, target: usize) {
        self.code[jump - 4..jump].copy_from_slice(&(target as i32 - jump as i32).to_le_bytes());
    }
}
