//! The kernel of an entrywise chain. A thread loads a few entries of each input into registers, and takes each
//! through the chain's one nest.

use std::collections::HashMap;
use std::sync::Arc;

use super::NAME;
use super::layout::POLICY;
use super::print::{Buffers, Printer, emit};
use super::room::address_of;
use crate::argument::{Argument, Data};
use crate::backend::cuda::kernel::Cache;
use crate::backend::cuda::launch::Kernel;
use crate::backend::cuda::signature::Signature;
use crate::backend::cuda::source::Source;
use crate::backend::cuda::{Cuda, Device};
use crate::backend::entry_loops::{EntryLoops, LOOPS};
use crate::error::Result;
use crate::indices::Subset;
use crate::ir::loops::{Address, Home, Loops};
use crate::ir::{Entrywise, Kind, Port, passes};

const THREADS: usize = 256;
/// A thread takes as many entries as give it about this many loads and stores. `teamblas-suite -k Stream Lcals`.
const TRANSFERS: usize = 12;
const MAX_ENTRIES: usize = 4;

pub(super) struct EntryKernels {
    form: Entrywise,
    loops: Loops,
    /// The entries that a thread takes.
    entries: usize,
    pub(super) kernels: Cache<Variant, Arc<Kernel>>,
}

/// All that a kernel knows of how its arguments are laid out.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Variant {
    pub(super) loops: usize,
    /// Whether it takes some of the turns of its one loop: those of a list, or if there is none a range.
    pub(super) is_listed: bool,
    /// For each stream, its group and whether it is conjugated. The streams of a group have the same strides.
    pub(super) streams: Vec<(usize, bool)>,
    /// For each group, those of its strides that are 0 or 1.
    pub(super) known: Vec<[Option<u8>; LOOPS]>,
}

impl EntryKernels {
    pub(super) fn new(form: Entrywise) -> Result<Self> {
        let mut loops = Loops::new(&passes::run(&form.graph)?, POLICY);
        loops.use_ports_directly(|_, _| true);
        let transfers = loops.buffers.iter().filter(|buffer| !buffer.is_shared).count();
        Ok(Self {
            form,
            loops,
            entries: (TRANSFERS / transfers).clamp(1, MAX_ENTRIES),
            kernels: Cache::new(),
        })
    }

    /// That of contiguous arguments.
    pub(super) fn usual(&self) -> Variant {
        let known = vec![std::array::from_fn(|axis| Some((axis == 0).into()))];
        Variant {
            loops: 1,
            is_listed: false,
            streams: vec![(0, false); self.form.streams.len()],
            known,
        }
    }

    fn kernel(&self, cuda: &Cuda, variant: &Variant) -> Result<Arc<Kernel>> {
        self.kernels.get_or_make(variant, || cuda.0.gpu.kernels.get(&self.source(variant)))
    }

    /// The parameters that are numbers.
    fn numbers(&self) -> impl Iterator<Item = usize> {
        let parameters = &self.form.graph.parameters;
        (0..parameters.len()).filter(|&number| parameters[number].kind == Kind::Scalar)
    }

    /// Returns false, with nothing done, if the arguments need too many loops, or several over 2^32 entries.
    ///
    /// # Safety
    /// The arguments must have been checked against the chain, and have items.
    pub(super) unsafe fn try_run(
        &self,
        cuda: &Cuda,
        arguments: &[Argument<Device>],
    ) -> Result<bool> {
        let Some(nest) = EntryLoops::new(&self.form, arguments) else { return Ok(false) };
        let subset = Argument::subset_of(arguments);
        let (total, loops) = (
            subset.map_or(nest.lens.iter().product(), |subset| subset.items.len()),
            nest.lens.iter().filter(|&&len| len > 1).count().max(1),
        );
        if loops > 1 && u32::try_from(total).is_err() {
            return Ok(false);
        }

        // The words are in the order in which `source` declares them.
        let (mut words, mut groups, mut streams) = (vec![0, total as u64], Vec::new(), Vec::new());
        if let Some(Subset { items, on_device, .. }) = subset {
            words.extend([address_of(on_device.as_ref()), items[0].into()]);
        }
        words.extend(
            nest.lens[..loops - 1].iter().flat_map(|&len| [len as u64, u64::MAX / len as u64 + 1]),
        );
        for &port in &self.form.streams {
            let (strides, view) =
                (nest.strides(port, arguments), EntryLoops::view_of(port, arguments));
            let group = groups.iter().position(|other| *other == strides).unwrap_or(groups.len());
            groups.extend((group == groups.len()).then_some(strides));
            streams.push((group, view.is_some_and(|view| view.conjugated)));
            words.extend(view.map(|view| view.first.addr() as u64));
        }
        words.extend(
            groups.iter().flat_map(|strides| &strides[..loops]).map(|&stride| stride as u64),
        );
        for number in self.numbers() {
            let Data::Number(own) = arguments[number].data else { unreachable!("it was checked") };
            words.extend(own);
        }
        // A lone entry takes the kernel for contiguous ones.
        let constant = |axis: usize, stride: isize| match (total, axis) {
            (1, 0) if subset.is_none() => Some(1),
            _ => u8::try_from(stride).ok().filter(|&stride| stride < 2),
        };
        let known = groups
            .iter()
            .map(|strides| std::array::from_fn(|axis| constant(axis, strides[axis])))
            .collect();
        let kernel =
            self.kernel(cuda, &Variant { loops, is_listed: subset.is_some(), streams, known })?;
        // SAFETY: the words are the kernel's, which stays within the loops of arguments that have been checked.
        unsafe {
            cuda.launch_words(
                &kernel,
                total.div_ceil(THREADS * self.entries),
                words,
                arguments.iter(),
            )
        }
        .map(|()| true)
    }

    /// In the kernel, `p3` is argument 3, `b3` has buffer 3 for each of a thread's entries, and `o0` is the offset of
    /// the current entry in the streams of group 0.
    pub(super) fn source(&self, variant: &Variant) -> Source {
        let (mut signature, mut out, count) =
            (Signature::new(), Printer::new(&self.loops), self.entries);
        signature.integer("total".into());
        let mut places = vec![format!(
            "{} rest = min(e, total - 1);",
            if variant.loops > 1 { "u32" } else { "const i64" }
        )];
        if variant.is_listed {
            let (list, first) =
                (signature.add("const u32*", "list".into()), signature.integer("first".into()));
            places[0] = format!(
                "const i64 rank = min(e, total - 1), rest = {list} ? {list}[rank] : {first} + rank;"
            );
        }
        for axis in 0..variant.loops - 1 {
            let [len, inverse] =
                ["len", "inverse"].map(|name| signature.add("u64", format!("{name}{axis}")));
            places.push(format!("const u32 i{axis} = split_off(rest, {len}, {inverse});"));
        }
        places.push(format!("const auto i{} = rest;", variant.loops - 1));
        for port in &self.form.streams {
            if let Port::Argument(number) = port {
                signature.add("T*", format!("p{number}"));
            }
        }
        for (group, known) in variant.known.iter().enumerate() {
            let term = |axis: usize| {
                let stride = signature.integer(format!("stride{group}_{axis}"));
                format!("i{axis} * {}", known[axis].map_or(stride, |known| format!("{known}ll")))
            };
            places.push(format!(
                "[[maybe_unused]] const i64 o{group} = {};",
                Vec::from_iter((0..variant.loops).map(term)).join(" + ")
            ));
        }
        let numbers = HashMap::<_, _>::from_iter(
            self.numbers().map(|number| (number, signature.number("T", &format!("p{number}")))),
        );

        let streams = HashMap::<_, _>::from_iter(self.form.streams.iter().zip(&variant.streams));
        let (mut loads, mut stores, is_stored) =
            (Vec::new(), Vec::new(), self.loops.stored_buffers());
        for (buffer, home) in self.loops.buffers.iter().map(|buffer| &buffer.home).enumerate() {
            let Home::Port(port) = home else { continue };
            emit!(out, "[[maybe_unused]] T b{buffer}[{count}];");
            match (*port, streams.get(port)) {
                (Port::Argument(number), Some((group, _))) if is_stored[buffer] => {
                    stores.push(format!("p{number}[o{group}] = b{buffer}[j];"))
                }
                (Port::Argument(number), Some((group, true))) => {
                    loads.push(format!("b{buffer}[j] = conj(p{number}[o{group}]);"))
                }
                (Port::Argument(number), Some((group, false))) => {
                    loads.push(format!("b{buffer}[j] = p{number}[o{group}];"))
                }
                (Port::Argument(number), None) => {
                    loads.push(format!("b{buffer}[j] = {};", numbers[&number]))
                }
                (_, stream) => loads.extend(
                    stream.map(|(group, _)| format!("b{buffer}[j] = from_real<T>(f64(o{group}));")),
                ),
            }
        }

        let open = |out: &mut Printer| {
            emit!(out, "#pragma unroll");
            emit!(out, "for (int j = 0; j < {count}; j++) {{");
            emit!(
                out,
                "const i64 e = (blocks_before + blockIdx.x) * {} + threadIdx.x + j * {THREADS};",
                THREADS * count
            );
            places.iter().for_each(|line| out.push(line.clone()));
        };
        open(&mut out);
        loads.into_iter().chain(["}".into()]).for_each(|line| out.push(line));
        open(&mut out);
        emit!(out, "if (e >= total) return;");
        self.loops.nests().for_each(|nest| out.body(nest, self));
        stores.into_iter().chain(["}".into()]).for_each(|line| out.push(line));
        Source::generated(NAME, out.finish(&signature.header(NAME, THREADS, None)), THREADS, 0)
    }
}

impl Buffers for EntryKernels {
    fn load(&self, address: &Address, _: usize) -> String {
        format!("part(b{}[j], {})", address.buffer, address.offset)
    }

    fn store(&self, address: &Address, value: &str) -> String {
        format!("{} = {value};", self.load(address, 0))
    }
}
