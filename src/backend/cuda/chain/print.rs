//! A nest's instructions as CUDA C++. `kernels-cuda/chain.cuh` has all that they call.

use std::collections::HashMap;

use crate::backend::cuda::signature::list;
use crate::ir::Op;
use crate::ir::loops::{Address, Home, Instruction, Loops, Nest, Value};
use crate::scalar::ScalarKind;

/// A module has only 64 KiB of constant memory. Any more constants are written out where they are used.
const CONSTANTS: usize = 4096;

/// How a kernel reaches its buffers.
pub(super) trait Buffers {
    /// An expression for an entry. Within a loop of sums, it moves by `step` with each term `k`.
    fn load(&self, address: &Address, step: usize) -> String;

    /// A statement that stores to an entry.
    fn store(&self, address: &Address, value: &str) -> String;
}

/// In the source, `t3` is value 3 of a nest, and `b3` is buffer 3.
pub(super) struct Printer<'a> {
    loops: &'a Loops,
    /// The place of each number in constant memory, by its bits.
    constants: HashMap<u64, usize>,
    lines: Vec<String>,
    depth: usize,
}

macro_rules! emit {
    ($printer:expr, $($text:tt)+) => {{
        let text = format!($($text)+);
        $printer.push(text)
    }};
}
pub(super) use emit;

impl<'a> Printer<'a> {
    pub(super) fn new(loops: &'a Loops) -> Self {
        Self { loops, constants: HashMap::new(), lines: Vec::new(), depth: 1 }
    }

    /// Adds a line, indented by the braces that are open.
    pub(super) fn push(&mut self, text: String) {
        self.depth -= usize::from(text == "}");
        self.lines.push(format!("{}{text}", "  ".repeat(self.depth)));
        self.depth += usize::from(text.ends_with('{'));
    }

    /// The whole source. `header` opens the kernel's function.
    pub(super) fn finish(self, header: &str) -> String {
        let (scalar, spans) = (self.loops.scalar, self.loops.spans());
        let mut data = Vec::new();
        for (number, buffer) in
            self.loops.buffers.iter().enumerate().filter(|&(number, _)| spans[number].is_some())
        {
            if let Home::Table(values) = &buffer.home {
                data.push(format!(
                    "__device__ const R b{number}[] = {{{}}};\n",
                    list(values.iter().map(|&x| self.literal(x)))
                ));
            }
        }
        let mut constants = Vec::from_iter(self.constants.iter());
        constants.sort_unstable_by_key(|&(_, place)| place);
        if !constants.is_empty() {
            let values = constants.iter().map(|&(&bits, _)| self.literal(f64::from_bits(bits)));
            data.push(format!("__constant__ R constants[] = {{{}}};\n", list(values)));
        }
        format!(
            "#include \"chain.cuh\"\nusing namespace teamblas;\nusing namespace teamblas::chain;\nusing T = {};\nusing R = {};\n\n{}\n{header}\n{}\n}}\n",
            scalar.name(),
            scalar.real().name(),
            data.concat(),
            self.lines.join("\n")
        )
    }

    fn is_single(&self) -> bool {
        self.loops.scalar.real() == ScalarKind::F32
    }

    /// Rust prints the shortest digits that read back exactly.
    fn literal(&self, x: f64) -> String {
        match (self.is_single(), x.is_finite()) {
            (true, true) => format!("{:?}f", x as f32),
            (false, true) => format!("{x:?}"),
            (true, false) => format!("__builtin_bit_cast(f32, {:#x}u)", (x as f32).to_bits()),
            (false, false) => format!("__builtin_bit_cast(f64, {:#x}ull)", x.to_bits()),
        }
    }

    /// An instruction can hold 32 bits of a number. It takes any other from constant memory at no cost.
    fn constant(&mut self, x: f64) -> String {
        let next = self.constants.len();
        match self.is_single() || x.to_bits() as u32 == 0 || next >= CONSTANTS {
            true => self.literal(x),
            false => format!("constants[{}]", self.constants.entry(x.to_bits()).or_insert(next)),
        }
    }

    pub(super) fn body(&mut self, nest: &Nest, buffers: &dyn Buffers) {
        let mut is_branch = false;
        for (at, instruction) in nest.body.iter().enumerate() {
            let expression = match instruction {
                Instruction::Constant(_, number) => self.constant(*number),
                Instruction::Load(_, address) => buffers.load(address, 0),
                Instruction::Compute(_, op, operands) => self.expression(*op, *operands),
                Instruction::Store(address, value) => {
                    emit!(self, "{}", buffers.store(address, &format!("t{value}")));
                    continue;
                }
                Instruction::Sums { depth, steps, sums } => {
                    emit!(
                        self,
                        "R {};",
                        list(
                            sums.iter()
                                .map(|(value, _)| format!("t{value} = {}", self.literal(-0.0)))
                        )
                    );
                    emit!(self, "#pragma unroll 4");
                    emit!(self, "for (int k = 0; k < {depth}; k++) {{");
                    for (value, [a, b]) in sums {
                        emit!(
                            self,
                            "t{value} = fused({}, {}, t{value});",
                            buffers.load(a, steps[0]),
                            buffers.load(b, steps[1])
                        );
                    }
                    emit!(self, "}}");
                    continue;
                }
                Instruction::If(mask) => {
                    for within in nest.body[at..]
                        .iter()
                        .take_while(|within| !matches!(within, Instruction::EndIf))
                    {
                        within
                            .outputs()
                            .for_each(|value| emit!(self, "{} t{value}{{}};", type_of(within)));
                    }
                    emit!(self, "if (t{mask}) {{");
                    is_branch = true;
                    continue;
                }
                Instruction::Loop(pairs) => {
                    emit!(self, "R {};", assignments(pairs));
                    emit!(self, "#pragma unroll 1");
                    emit!(self, "while (true) {{");
                    continue;
                }
                Instruction::While(mask) => {
                    emit!(self, "if (!t{mask}) break;");
                    continue;
                }
                Instruction::Again(pairs) => {
                    emit!(self, "{};", assignments(pairs));
                    emit!(self, "}}");
                    continue;
                }
                Instruction::EndIf => {
                    emit!(self, "}}");
                    is_branch = false;
                    continue;
                }
            };
            let declaration =
                if is_branch { String::new() } else { format!("const {} ", type_of(instruction)) };
            instruction
                .outputs()
                .for_each(|value| emit!(self, "{declaration}t{value} = {expression};"));
        }
    }

    fn expression(&self, op: Op, [a, b, c]: [Value; 3]) -> String {
        let fraction_bits = if self.is_single() { 23 } else { 52 };
        match op {
            Op::Negate => format!("-t{a}"),
            Op::Abs => format!("fabs(t{a})"),
            Op::Sqrt => format!("root(t{a})"),
            Op::Add => format!("add(t{a}, t{b})"),
            Op::Subtract => format!("subtract(t{a}, t{b})"),
            Op::Multiply => format!("multiply(t{a}, t{b})"),
            Op::Divide => format!("divide(t{a}, t{b})"),
            Op::MulAdd => format!("fused(t{a}, t{b}, t{c})"),
            Op::MulSubtract => format!("fused(-t{a}, t{b}, t{c})"),
            Op::BitAnd => format!("of_bits(bits(t{a}) & bits(t{b}))"),
            Op::BitOr => format!("of_bits(bits(t{a}) | bits(t{b}))"),
            Op::BitXor => format!("of_bits(bits(t{a}) ^ bits(t{b}))"),
            Op::ToExponent => format!("of_bits(bits(t{a}) << {fraction_bits})"),
            Op::FromExponent => format!("of_bits(bits(t{a}) >> {fraction_bits})"),
            Op::Equal => format!("t{a} == t{b}"),
            Op::Less => format!("t{a} < t{b}"),
            Op::LessOrEqual => format!("t{a} <= t{b}"),
            Op::Not => format!("!t{a}"),
            Op::And => format!("t{a} & t{b}"),
            Op::Or => format!("t{a} | t{b}"),
            Op::Select => format!("t{a} ? t{b} : t{c}"),
            _ => unreachable!("the verifier refuses {op:?}"),
        }
    }
}

fn assignments(pairs: &[[Value; 2]]) -> String {
    list(pairs.iter().map(|[variable, value]| format!("t{variable} = t{value}")))
}

fn type_of(instruction: &Instruction) -> &'static str {
    if matches!(instruction, Instruction::Compute(_, op, _) if op.gives_mask()) {
        "bool"
    } else {
        "R"
    }
}
