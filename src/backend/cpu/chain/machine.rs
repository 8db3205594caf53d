//! The interpreter of elementwise chains. Its one register is several vectors wide, so that a value goes from step
//! to step without touching memory, and all arguments are read at an even pace.

#![allow(clippy::needless_range_loop)] // Index loops over constants are what unrolls reliably.

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::{__m256, __m256d, __m512d};

use crate::backend::cpu::Isa;
use crate::backend::cpu::simd::{Arithmetic, Lanes, MOST_ITEMS, Real};
use crate::ir::{Action, Op, Program};
use crate::scalar::{Scalar, ScalarKind};

/// The vectors of the register.
const VECTORS: usize = 8;
/// The most entries that are taken at a time.
pub(super) const WIDTH: usize = VECTORS * MOST_ITEMS;

/// What becomes of the register `r`, given the operands `a` and `b`.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Code {
    Load,
    Store,
    Negate,
    Add,
    Subtract,
    /// `a - r`
    SubtractFrom,
    Multiply,
    Divide,
    /// `a / r`
    DivideInto,
    /// `r * a + b`
    MultiplyAdd,
    /// `a * b + r`
    AddProduct,
    Equal,
    Select,
    Less,
    Greater,
    LessOrEqual,
    GreaterOrEqual,
    Min,
    Max,
    Abs,
    Sqrt,
    Exp,
    Ln,
}

/// The operands are the steps whose places it uses.
#[derive(Clone, Copy, Debug)]
pub(super) struct Instruction(Code, [usize; 2]);

/// Where a step's value is. The entries from `i` on are at `first + (i & mask)`.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Place {
    pub(super) first: *mut u8,
    pub(super) mask: usize,
}

/// The instruction for `op` with the register as this operand, if there is one.
fn code_of(op: Op, register: usize) -> Option<Code> {
    Some(match (op, register) {
        (Op::Add, _) => Code::Add,
        (Op::Multiply, _) => Code::Multiply,
        (Op::Equal, _) => Code::Equal,
        (Op::MultiplyAdd, 2) => Code::AddProduct,
        (Op::MultiplyAdd, _) => Code::MultiplyAdd,
        (Op::Subtract, 1) => Code::SubtractFrom,
        (Op::Divide, 1) => Code::DivideInto,
        (Op::Less, 1) => Code::Greater,
        (Op::LessOrEqual, 1) => Code::GreaterOrEqual,
        (Op::Copy, _) | (_, 1..) => return None,
        (Op::Negate, _) => Code::Negate,
        (Op::Subtract, _) => Code::Subtract,
        (Op::Divide, _) => Code::Divide,
        (Op::Select, _) => Code::Select,
        (Op::Less, _) => Code::Less,
        (Op::LessOrEqual, _) => Code::LessOrEqual,
        (Op::Min, _) => Code::Min,
        (Op::Max, _) => Code::Max,
        (Op::Abs, _) => Code::Abs,
        (Op::Sqrt, _) => Code::Sqrt,
        (Op::Exp, _) => Code::Exp,
        (Op::Ln, _) => Code::Ln,
    })
}

/// `program` must be elementwise, and read no output after it has stored that.
pub(super) fn translate(program: &Program) -> Vec<Instruction> {
    let (mut all, mut held) = (Vec::new(), usize::MAX);
    for (i, step) in program.steps.iter().enumerate() {
        let op = match step.action {
            Action::Map(op) => op,
            Action::Store(_) => Op::Copy,
            _ => continue,
        };
        let mut operands = Vec::from_iter(step.operands.iter().map(|operand| operand.step));
        let register = (0..operands.len())
            .find(|&x| operands[x] == held && (x == 0 || code_of(op, x).is_some()));
        let first = operands.remove(register.unwrap_or(0));
        all.extend(register.is_none().then_some(Instruction(Code::Load, [first; 2])));
        let [a, b] =
            [operands.first(), operands.last()].map(|operand| operand.copied().unwrap_or(0));
        all.extend(code_of(op, register.unwrap_or(0)).map(|code| Instruction(code, [a, b])));
        all.push(Instruction(Code::Store, [i; 2]));
        held = if matches!(step.action, Action::Map(_)) { i } else { first };
    }
    // A value that only the register passes on need not be kept. Step 0 has no operands, so it is never stored.
    let mut is_wanted =
        Vec::from_iter(program.steps.iter().map(|step| matches!(step.action, Action::Store(_))));
    all.iter()
        .filter(|Instruction(code, _)| *code != Code::Store)
        .flat_map(|Instruction(_, operands)| operands)
        .for_each(|&x| is_wanted[x] = true);
    all.retain(|&Instruction(code, [target, _])| code != Code::Store || is_wanted[target]);
    all
}

/// Runs the instructions on so many entries.
///
/// # Safety
/// There must be a place for each step, valid for that many entries, or for [`WIDTH`] if its mask is 0.
pub(super) type Runner = unsafe fn(&[Instruction], &[Place], usize);

/// `isa` must be that of a `Cpu`. There is none for complex numbers.
pub(super) fn runner(isa: Isa, scalar: ScalarKind) -> Option<Runner> {
    const FUSED: bool = cfg!(target_arch = "aarch64");
    Some(match (isa, scalar) {
        (_, ScalarKind::C32 | ScalarKind::C64) => return None,
        #[cfg(target_arch = "x86_64")]
        (Isa::Avx512 | Isa::Avx2, ScalarKind::F32) => run::<__m256>,
        #[cfg(target_arch = "x86_64")]
        (Isa::Avx512, ScalarKind::F64) => run::<__m512d>,
        #[cfg(target_arch = "x86_64")]
        (Isa::Avx2, ScalarKind::F64) => run::<__m256d>,
        (_, ScalarKind::F32) => run::<Lanes<f32, 4, FUSED>>,
        (_, ScalarKind::F64) => run::<Lanes<f64, 2, FUSED>>,
    })
}

/// # Safety
/// As for [`Runner`], and the processor must have `V`.
unsafe fn run<V: Arithmetic>(instructions: &[Instruction], places: &[Place], len: usize) {
    // SAFETY: passed on from the caller, and each block is within `len`.
    unsafe {
        V::compiled(
            #[inline(always)]
            move || {
                let mut at = 0;
                while at + VECTORS * V::LANES <= len {
                    block::<V, VECTORS, false>(instructions, places, at, 0);
                    at += VECTORS * V::LANES;
                }
                while at + 2 * V::LANES <= len {
                    block::<V, 2, false>(instructions, places, at, 0);
                    at += 2 * V::LANES;
                }
                while at < len {
                    block::<V, 1, true>(instructions, places, at, V::LANES.min(len - at));
                    at += V::LANES;
                }
            },
        )
    }
}

/// Takes `N` vectors from entry `at` on, or if `PARTIAL` just `count` lanes.
///
/// # Safety
/// As for [`run`], and those entries must be within the places.
#[inline(always)]
unsafe fn block<V: Arithmetic, const N: usize, const PARTIAL: bool>(
    instructions: &[Instruction],
    places: &[Place],
    at: usize,
    count: usize,
) {
    // SAFETY: passed on from the caller.
    unsafe {
        let (zero, one, sign) =
            (V::splat(V::Real::ZERO), V::splat(V::Real::ONE), V::splat(-V::Real::ZERO));
        let mut register = [zero; N];
        for &Instruction(code, operands) in instructions {
            macro_rules! address {
                ($operand:expr) => {{
                    let place = places.get_unchecked(operands[$operand]);
                    place.first.cast::<V::Real>().add(at & place.mask)
                }};
            }
            macro_rules! each {
                (|$r:pat_param $(, $x:ident = $operand:literal)*| $new:expr) => {{
                    $(let $x = address!($operand);)*
                    for v in 0..N {
                        $(let $x = if PARTIAL { V::load_first($x, count) } else { V::load($x.add(v * V::LANES)) };)*
                        let $r = register[v];
                        register[v] = $new;
                    }
                }};
            }
            macro_rules! at_most {
                ($x:expr, $y:expr) => {
                    V::select($x.less($y), one, V::select($x.equal($y), one, zero))
                };
            }
            match code {
                Code::Load => each!(|_, a = 0| a),
                Code::Store => {
                    let target = address!(0);
                    for v in 0..N {
                        if PARTIAL {
                            register[v].store_first(target, count)
                        } else {
                            register[v].store(target.add(v * V::LANES))
                        }
                    }
                }
                Code::Negate => each!(|r| r.xor(sign)),
                Code::Add => each!(|r, a = 0| r.add(a)),
                Code::Subtract => each!(|r, a = 0| r.sub(a)),
                Code::SubtractFrom => each!(|r, a = 0| a.sub(r)),
                Code::Multiply => each!(|r, a = 0| r.mul(a)),
                Code::Divide => each!(|r, a = 0| r.div(a)),
                Code::DivideInto => each!(|r, a = 0| a.div(r)),
                Code::MultiplyAdd => each!(|r, a = 0, b = 1| r.mul(a).add(b)),
                Code::AddProduct => each!(|r, a = 0, b = 1| a.mul(b).add(r)),
                Code::Equal => each!(|r, a = 0| V::select(r.equal(a), one, zero)),
                Code::Select => each!(|r, a = 0, b = 1| V::select(r.equal(zero), b, a)),
                Code::Less => each!(|r, a = 0| V::select(r.less(a), one, zero)),
                Code::Greater => each!(|r, a = 0| V::select(a.less(r), one, zero)),
                Code::LessOrEqual => each!(|r, a = 0| at_most!(r, a)),
                Code::GreaterOrEqual => each!(|r, a = 0| at_most!(a, r)),
                Code::Min => {
                    each!(|r, a = 0| V::select(V::both(V::invert(a.less(r)), a.equal(a)), r, a))
                }
                Code::Max => {
                    each!(|r, a = 0| V::select(V::both(V::invert(r.less(a)), a.equal(a)), r, a))
                }
                Code::Abs => each!(|r| r.xor(r.and(sign))),
                Code::Sqrt => each!(|r| r.sqrt()),
                Code::Exp | Code::Ln => {
                    let mut entries = [V::Real::ZERO; WIDTH];
                    for v in 0..N {
                        register[v].store(entries.as_mut_ptr().add(v * V::LANES));
                    }
                    one_by_one(
                        &mut entries[..N * V::LANES],
                        if code == Code::Exp { f64::exp } else { f64::ln },
                    );
                    for v in 0..N {
                        register[v] = V::load(entries.as_ptr().add(v * V::LANES));
                    }
                }
            }
        }
    }
}

#[inline(never)]
fn one_by_one<R: Real>(entries: &mut [R], function: fn(f64) -> f64) {
    entries.iter_mut().for_each(|entry| *entry = R::from_f64(function(entry.widen().re)));
}
