//! Fused chains on CUDA. A block copies a group of items into shared memory, takes them through
//! every step there, and writes the outputs.

pub(super) mod elementwise;
mod generate;
mod stages;

use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use self::generate::Binding;
use self::stages::Schedule;

use super::kernel::Cache;
use super::launch::Kernel;
use super::memory::Allocation;
use super::signature::{Signature, list};
use super::source::Source;
use super::team::{PASSES, TeamLaunch};
use super::{Codes, Cuda, Device, graph};
use crate::argument::{AnyView, Argument, Data};
use crate::backend::{Executor, Status};
use crate::error::Result;
use crate::ir::{Kind, Parameter, Program};
use crate::scalar::Scalar;
use crate::view::Memory;

const NAME: &str = "teamblas_chain";

pub struct Compiled {
    schedule: Schedule,
    /// A shorter way that some chains have, for nearly all layouts.
    elementwise: Option<elementwise::Compiled>,
    /// The kernel for arguments that are packed and not conjugated.
    usual: Source,
    kernels: Cache<Vec<Form>, Arc<Kernel>>,
    /// The values that wait to be scattered, and how many there is room for. It is kept between runs.
    waiting: Mutex<Option<(Allocation, usize)>>,
}

/// All that a kernel knows of how an argument is laid out.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Form {
    pub(super) strided: bool,
    pub(super) conjugated: bool,
}

impl Compiled {
    pub(super) fn new(cuda: &Cuda, program: &Program) -> Result<Self> {
        let forms = vec![Form::default(); program.parameters.len()];
        let schedule = Schedule::new(program, cuda.0.gpu.card)?;
        let (elementwise, usual) = program
            .elementwise()
            .map(|form| elementwise::Compiled::new(cuda, program, form))
            .transpose()?
            .unzip();
        let compiled = Self {
            usual: usual.unwrap_or_else(|| source(program, &schedule, &forms)),
            elementwise,
            schedule,
            kernels: Cache::new(),
            waiting: Mutex::default(),
        };
        if compiled.elementwise.is_none() {
            compiled.kernel(cuda, program, forms)?;
        }
        Ok(compiled)
    }

    fn kernel(&self, cuda: &Cuda, program: &Program, forms: Vec<Form>) -> Result<Arc<Kernel>> {
        self.kernels.get_or_make(&forms, || {
            cuda.0.gpu.kernels.get(&source(program, &self.schedule, &forms))
        })
    }

    /// # Safety
    /// The arguments must have been checked against `program`, for `count` items of type `T`.
    pub(super) unsafe fn run<T: Scalar>(
        &self,
        cuda: &Cuda,
        program: &Program,
        count: usize,
        arguments: &[Argument<Device>],
    ) -> Result<Status> {
        if let Some(short) = &self.elementwise
            // SAFETY: passed on from the caller.
            && unsafe { short.try_run(cuda, program, arguments) }?
        {
            return Ok(Status::FINE);
        }
        let pairs = || program.parameters.iter().zip(arguments);
        let forms: Vec<_> =
            pairs().map(|(parameter, argument)| form_of(parameter, argument, count)).collect();
        let kernel = self.kernel(cuda, program, forms.clone())?;

        let waits = |parameter: &Parameter| parameter.kind == Kind::Scattered { atomic: false };
        let entries = |parameter: &Parameter| count * parameter.shape.iter().product::<usize>();
        let len: usize =
            program.parameters.iter().filter(|parameter| waits(parameter)).map(entries).sum();
        // Held until both passes are queued, so that two threads' runs do not mix.
        let (mut kept, mut own) =
            (self.waiting.lock().unwrap_or_else(PoisonError::into_inner), None);
        // A graph is launched without that lock.
        let waiting = if graph::is_capturing(&cuda.0.stream)? { &mut own } else { &mut *kept };
        if waiting.as_ref().map_or(0, |&(_, room)| room) < len {
            *waiting = Some((cuda.zeros::<T>(len)?, len));
        }

        let codes = program.can_fail().then(|| Codes::new(cuda, count)).transpose()?;
        let (mut signature, mut passes, mut used) = (start(count, codes.as_ref()), Vec::new(), 0);
        for (number, ((parameter, argument), form)) in pairs().zip(forms).enumerate() {
            if let (true, Data::Indexed(vector, map), Some((buffer, _))) =
                (waits(parameter), &argument.data, &*waiting)
            {
                let values = buffer.span::<T>(used, entries(parameter), true)?;
                bind(number, parameter, form, Some(&values.data), &mut signature);
                let vector =
                    Argument { element: T::ELEMENT, data: Data::Span(AnyView { ..*vector }) };
                let starts = map.starts.span::<u32>(0, map.targets + 1, false)?;
                passes.push((
                    map.targets,
                    [
                        values,
                        starts,
                        map.sources.span::<u32>(0, entries(parameter), false)?,
                        vector,
                    ],
                ));
                used += entries(parameter);
            } else {
                bind(number, parameter, form, Some(&argument.data), &mut signature);
            }
        }
        // SAFETY: the signature is the kernel's, and both it and the passes stay within arguments
        // that have been checked.
        unsafe {
            let touched = arguments.iter().chain(passes.iter().map(|(_, arguments)| &arguments[0]));
            cuda.launch_words(
                &kernel,
                count.div_ceil(self.schedule.group),
                signature.words,
                touched,
            )?;
            passes.iter().try_for_each(|(league, arguments)| {
                cuda.launch_teams(
                    TeamLaunch {
                        source: PASSES,
                        function: "scatter_pass",
                        league: *league,
                        team_size: Some(1),
                    },
                    arguments,
                )
            })?;
        }
        Ok(Status::on_device(codes))
    }
}

impl fmt::Display for Compiled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.usual.text())
    }
}

impl fmt::Debug for Compiled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.usual.fmt(f)
    }
}

/// The source for one choice of forms on one card, for tests that have no GPU.
#[cfg(test)]
pub(super) fn source_for(
    program: &Program,
    card: super::driver::Card,
    form: Form,
) -> Result<Source> {
    Ok(source(program, &Schedule::new(program, card)?, &vec![form; program.parameters.len()]))
}

fn source(program: &Program, schedule: &Schedule, forms: &[Form]) -> Source {
    let mut signature = start(0, None);
    let binding = |(number, (parameter, &form))| Binding {
        value: bind(number, parameter, form, None, &mut signature),
        conjugated: form.conjugated,
    };
    let bindings: Vec<_> = program.parameters.iter().zip(forms).enumerate().map(binding).collect();
    let text =
        generate::source(program, schedule, &signature.header(NAME, schedule.threads), &bindings);
    Source::generated(NAME, text, schedule.threads, schedule.shared_bytes)
}

fn start(count: usize, codes: Option<&Codes>) -> Signature {
    let mut signature = Signature::new();
    signature.integer("total".into(), count as isize);
    let [address, run] = codes.map_or([0; 2], Codes::words);
    signature.add("u32*", "codes".into(), address);
    signature.add("u64", "run".into(), run);
    signature
}

fn form_of(parameter: &Parameter, argument: &Argument<Device>, count: usize) -> Form {
    let len = parameter.shape.iter().product::<usize>() as isize;
    match &argument.data {
        Data::View(view) => {
            let is_packed = |step| step == len || parameter.kind == Kind::Shared || count == 1;
            Form {
                strided: !view.packed_item_step().is_some_and(is_packed),
                conjugated: view.conjugated,
            }
        }
        Data::Indexed(vector, _) => Form { strided: false, conjugated: vector.conjugated },
        _ => Form::default(),
    }
}

/// Adds the words of one argument, or zeros if there is none, and returns what the kernel makes of them.
fn bind(
    number: usize,
    parameter: &Parameter,
    form: Form,
    data: Option<&Data<Device>>,
    signature: &mut Signature,
) -> String {
    let (name, len) = (format!("a{number}"), parameter.shape.iter().product::<usize>());
    let (view, indices) = match data {
        Some(Data::Number(words)) => return signature.number("T", &name, *words),
        None if parameter.kind == Kind::Scalar => return signature.number("T", &name, [0; 2]),
        Some(Data::View(view) | Data::Span(view)) => (Some(view), std::ptr::null()),
        Some(Data::Indexed(vector, map)) => (Some(vector), Device::parts::<u32>(&map.indices).0),
        _ => (None, std::ptr::null()),
    };
    let first =
        signature.pointer("T", name.clone(), view.map_or(std::ptr::null(), |view| view.first));
    let mut integer = |part: String, value: &dyn Fn(&AnyView<Device>) -> isize| {
        signature.integer(format!("{name}_{part}"), view.map_or(0, value))
    };
    let mut stride = |axis: usize| {
        integer(format!("stride{axis}"), &|view| view.layout.item_axes()[axis].stride)
    };
    match parameter.kind {
        Kind::Gathered | Kind::Scattered { atomic: true } => {
            let stride = stride(0);
            format!(
                "Indexed<T, {len}>{{{first}, {stride}, {}}}",
                signature.pointer("const u32", format!("{name}_indices"), indices)
            )
        }
        Kind::Input | Kind::Shared | Kind::Output if form.strided => {
            let strides = list((0..parameter.shape.len()).map(stride));
            let inner_len = integer("inner_len".into(), &|view| view.layout.batch[1].len as isize);
            let steps = list([0, 1].map(|axis| {
                integer(format!("step{axis}"), &|view| view.layout.batch[axis].stride)
            }));
            let extents: String = parameter.shape.iter().map(|len| format!(", {len}")).collect();
            format!("Strided<T{extents}>{{{first}, {inner_len}, {steps}, {{{strides}}}}}")
        }
        _ => format!("Packed<T, {len}>{{{first}}}"),
    }
}
