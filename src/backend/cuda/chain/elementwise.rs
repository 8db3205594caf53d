//! An elementwise chain on CUDA. A thread loads a few entries of each input into registers, and takes them
//! through every step.

use std::fmt::Write;
use std::sync::Arc;

use super::NAME;
use super::generate::{expression, literal};
use crate::argument::{Argument, Data};
use crate::backend::cuda::kernel::Cache;
use crate::backend::cuda::launch::Kernel;
use crate::backend::cuda::signature::Signature;
use crate::backend::cuda::source::Source;
use crate::backend::cuda::{Cuda, Device};
use crate::error::Result;
use crate::ir::{Action, Elementwise, Kind, LOOPS, Program, view_of};

const THREADS: usize = 256;
/// A thread takes as many entries as give it about this many loads and stores. `teamblas-suite -k Stream Lcals`.
const TRANSFERS: usize = 12;
const MAX_ENTRIES: usize = 4;

pub(super) struct Compiled {
    form: Elementwise,
    kernels: Cache<Variant, Arc<Kernel>>,
}

/// All that a kernel knows of how its arguments are laid out.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(in crate::backend::cuda) struct Variant {
    pub(in crate::backend::cuda) loops: usize,
    /// For each stream, its group and whether it is conjugated. The streams of a group have the same strides.
    pub(in crate::backend::cuda) streams: Vec<(usize, bool)>,
    /// For each group, those of its strides that are 0 or 1.
    pub(in crate::backend::cuda) known: Vec<[Option<u8>; LOOPS]>,
}

fn entries(form: &Elementwise) -> usize {
    (TRANSFERS / form.streams.len()).clamp(1, MAX_ENTRIES)
}

/// The steps that load a number.
fn numbers(program: &Program) -> impl Iterator<Item = (usize, usize)> {
    program.steps.iter().enumerate().filter_map(|(i, step)| match step.action {
        Action::Load(number) if program.parameters[number].kind == Kind::Scalar => {
            Some((i, number))
        }
        _ => None,
    })
}

impl Compiled {
    /// Also gives the kernel's source for contiguous arguments, and compiles that.
    pub(super) fn new(cuda: &Cuda, program: &Program, form: Elementwise) -> Result<(Self, Source)> {
        let usual = Variant {
            loops: 1,
            streams: vec![(0, false); form.streams.len()],
            known: vec![std::array::from_fn(|axis| Some((axis == 0).into()))],
        };
        let compiled = Self { form, kernels: Cache::new() };
        compiled.kernel(cuda, program, &usual)?;
        let source = source(program, &compiled.form, &usual);
        Ok((compiled, source))
    }

    fn kernel(&self, cuda: &Cuda, program: &Program, variant: &Variant) -> Result<Arc<Kernel>> {
        self.kernels
            .get_or_make(variant, || cuda.0.gpu.kernels.get(&source(program, &self.form, variant)))
    }

    /// Returns false, with nothing done, if the arguments need too many loops, or several over 2^32 entries.
    ///
    /// # Safety
    /// The arguments must have been checked against `program`, and have items.
    pub(super) unsafe fn try_run(
        &self,
        cuda: &Cuda,
        program: &Program,
        arguments: &[Argument<Device>],
    ) -> Result<bool> {
        let Some(nest) = self.form.nest(program, arguments) else { return Ok(false) };
        let (total, loops) = (
            nest.lens.iter().product::<usize>(),
            nest.lens.iter().filter(|&&len| len > 1).count().max(1),
        );
        if loops > 1 && u32::try_from(total).is_err() {
            return Ok(false);
        }

        // The words are in the order in which `source` declares them.
        let (mut words, mut groups, mut streams) = (vec![0, total as u64], Vec::new(), Vec::new());
        words.extend(
            nest.lens[..loops - 1].iter().flat_map(|&len| [len as u64, u64::MAX / len as u64 + 1]),
        );
        for step in self.form.streams.iter().map(|&i| &program.steps[i]) {
            let (strides, view) = (nest.strides(step, arguments), view_of(step, arguments));
            let group = groups.iter().position(|other| *other == strides).unwrap_or(groups.len());
            groups.extend((group == groups.len()).then_some(strides));
            streams.push((group, view.is_some_and(|view| view.conjugated)));
            words.extend(view.map(|view| view.first.addr() as u64));
        }
        words.extend(
            groups.iter().flat_map(|strides| &strides[..loops]).map(|&stride| stride as u64),
        );
        for (_, number) in numbers(program) {
            let Data::Number(own) = arguments[number].data else { unreachable!("it was checked") };
            words.extend(own);
        }
        // A lone entry takes the kernel for contiguous ones.
        let constant = |axis: usize, stride: isize| {
            if (total, axis) == (1, 0) {
                Some(1)
            } else {
                u8::try_from(stride).ok().filter(|&stride| stride < 2)
            }
        };
        let known = groups
            .iter()
            .map(|strides| std::array::from_fn(|axis| constant(axis, strides[axis])))
            .collect();
        let kernel = self.kernel(cuda, program, &Variant { loops, streams, known })?;
        // SAFETY: the words are the kernel's, which stays within the loops of arguments that have been checked.
        unsafe {
            cuda.launch_words(
                &kernel,
                total.div_ceil(THREADS * entries(&self.form)),
                words,
                arguments.iter(),
            )
        }
        .map(|()| true)
    }
}

/// In the kernel, `p3` is where step 3 loads or stores, `v3` what it loaded, and `t3` one entry of its value.
pub(in crate::backend::cuda) fn source(
    program: &Program,
    form: &Elementwise,
    variant: &Variant,
) -> Source {
    let (mut signature, count) = (Signature::new(), entries(form));
    let [mut start, mut places, mut loads, mut steps] = [const { String::new() }; 4];
    macro_rules! emit {
        ($part:ident, $($text:tt)+) => { writeln!($part, $($text)+).expect("a String takes any text") };
    }

    signature.integer("total".into(), 0);
    emit!(
        places,
        "    {} rest = min(e, total - 1);",
        if variant.loops > 1 { "u32" } else { "const i64" }
    );
    for axis in 0..variant.loops - 1 {
        let [len, inverse] =
            ["len", "inverse"].map(|name| signature.add("u64", format!("{name}{axis}"), 0));
        emit!(places, "    const u32 i{axis} = split_off(rest, {len}, {inverse});");
    }
    emit!(places, "    const auto i{} = rest;", variant.loops - 1);

    for (i, step) in program.steps.iter().enumerate() {
        let (group, conjugated) = form
            .streams
            .iter()
            .position(|&stream| stream == i)
            .map_or((usize::MAX, false), |at| variant.streams[at]);
        let operands =
            Vec::from_iter(step.operands.iter().map(|operand| format!("t{}", operand.step)));
        let value = match &step.action {
            Action::Load(_) if group == usize::MAX => continue,
            Action::Load(number) => {
                signature.add("const T*", format!("p{i}"), 0);
                emit!(start, "  T v{i}[{count}];  // {:?}", program.parameters[*number].name);
                emit!(loads, "    v{i}[j] = p{i}[o{group}];");
                if conjugated { format!("conj(v{i}[j])") } else { format!("v{i}[j]") }
            }
            Action::Store(number) => {
                signature.add("T*", format!("p{i}"), 0);
                emit!(
                    steps,
                    "    p{i}[o{group}] = {};  // {:?}",
                    operands[0],
                    program.parameters[*number].name
                );
                continue;
            }
            Action::Position => format!("from_real<T>(f64(o{group}))"),
            Action::Constant(values) => literal(program, values[0]),
            Action::Map(op) => expression(*op, &operands),
            _ => unreachable!("the chain is elementwise"),
        };
        emit!(steps, "    const T t{i} = {value};");
    }
    for (group, known) in variant.known.iter().enumerate() {
        let term = |axis: usize| {
            let stride = signature.integer(format!("stride{group}_{axis}"), 0);
            format!("i{axis} * {}", known[axis].map_or(stride, |known| format!("{known}ll")))
        };
        emit!(
            places,
            "    [[maybe_unused]] const i64 o{group} = {};",
            Vec::from_iter((0..variant.loops).map(term)).join(" + ")
        );
    }
    for (i, number) in numbers(program) {
        let value = signature.number("T", &format!("p{i}"), [0; 2]);
        emit!(start, "  const T t{i} = {value};  // {:?}", program.parameters[number].name);
    }

    let each = format!(
        "#pragma unroll\n  for (int j = 0; j < {count}; j++) {{\n    const i64 e = first + j * {THREADS};\n{places}"
    );
    let text = format!(
        "#include \"fused.cuh\"\nusing namespace teamblas;\nusing T = {};\n\n{}\n  \
         const i64 first = (blocks_before + blockIdx.x) * {} + threadIdx.x;\n{start}\
         {each}{loads}  }}\n{each}    if (e >= total) return;\n{steps}  }}\n}}\n",
        program.scalar.name(),
        signature.header(NAME, THREADS),
        THREADS * count,
    );
    Source::generated(NAME, text, THREADS, 0)
}
