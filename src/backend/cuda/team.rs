//! Launching a function of CUDA C++ on a league of teams, through a wrapper that makes its views.

use super::driver::Card;
use super::signature::{Signature, list};
use super::source::Source;
use super::{Cuda, Device};
use crate::argument::{AnyView, Argument, Data};
use crate::backend::Executor;
use crate::error::{Result, ensure, error};
use crate::view::Memory;

/// The source that defines the library's own team functions.
pub(crate) const PASSES: &str = "#include \"passes.cuh\"";
/// The entries that a team of those takes. It mirrors `PER_TEAM` there.
pub(crate) const PASS_ENTRIES: usize = 2048;

const MAX_TEAM_SIZE: usize = 1024;
/// Teams within a warp share blocks of this many threads, and of no more scratch than this.
const BLOCK_THREADS: usize = 128;
const BLOCK_SCRATCH: usize = 32 << 10;
/// The shared memory that is left for reductions and scans.
const RESERVED_BYTES: usize = 4 << 10;

/// A function, and the teams that run it.
#[derive(Clone, Copy)]
pub(crate) struct TeamLaunch<'a> {
    pub(crate) source: &'a str,
    pub(crate) function: &'a str,
    pub(crate) league: usize,
    /// `None` to suit the largest item.
    pub(crate) team_size: Option<usize>,
}

impl Cuda {
    /// # Safety
    /// The function must stay within its arguments, and be free of data races.
    pub(crate) unsafe fn launch_teams(
        &self,
        launch: TeamLaunch,
        arguments: &[Argument<Device>],
    ) -> Result<()> {
        let (wrapper, words) = Wrapper::new(self.0.gpu.card, launch, arguments)?;
        let gpu = &self.0.gpu;
        for (number, argument) in arguments.iter().enumerate() {
            argument.owners().try_for_each(|(owner, _)| {
                self.check_owner("launch", &number.to_string(), owner)
            })?;
        }
        let kernel =
            gpu.team_kernels.get_or_make(&wrapper, || gpu.kernels.get(&wrapper.source()))?;
        let blocks = launch.league.div_ceil(wrapper.teams_per_block());
        // SAFETY: the words are the wrapper's, and the function stays within its arguments and has no data races.
        unsafe { self.launch_words(&kernel, blocks, words, arguments.iter()) }
    }
}

/// All that a kernel's source depends on. It is much quicker to make than that is.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Wrapper {
    source: String,
    function: String,
    team_size: usize,
    /// The bytes of a team's scratch.
    scratch: usize,
    /// The type of each argument's elements, and its form.
    arguments: Vec<(&'static str, Form)>,
}

/// A stride is `None` if it is a parameter, and not a constant.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Form {
    Number,
    Scratch { start: usize, axes: Vec<(usize, Option<isize>)> },
    Item { writable: bool, conjugated: bool, axes: Vec<(usize, Option<isize>)> },
    Span { writable: bool, stride: Option<isize> },
}

impl Wrapper {
    /// Also gives the words of the launch, in the order in which [`source`](Self::source) declares them.
    pub(super) fn new<M: Memory>(
        card: Card,
        launch: TeamLaunch,
        arguments: &[Argument<M>],
    ) -> Result<(Self, Vec<u64>)> {
        let league = i64::try_from(launch.league)
            .map_err(|_| error!(Policy, "launch: the league is too large"))?;
        let (mut words, mut forms, mut scratch, mut largest) =
            (vec![0, league as u64], Vec::new(), 0_usize, 1);
        for (number, argument) in arguments.iter().enumerate() {
            let within =
                |error: crate::Error| error.within(format_args!("launch: argument {number}"));
            let form = match &argument.data {
                Data::Number(own) => {
                    words.extend(own);
                    Form::Number
                }
                Data::Scratch(layout) => {
                    let (start, bytes) =
                        (scratch, layout.len().saturating_mul(argument.element.bytes));
                    scratch = bytes.saturating_add(scratch).min(1 << 60).next_multiple_of(16);
                    largest = largest.max(layout.len());
                    Form::Scratch {
                        start,
                        axes: layout.iter().map(|axis| (axis.len, Some(axis.stride))).collect(),
                    }
                }
                Data::View(view) => {
                    let (form, len) = item_of(view, launch.league, &mut words).map_err(within)?;
                    largest = largest.max(len);
                    form
                }
                Data::Span(view) if view.layout.iter().count() == 1 && !view.conjugated => {
                    let axis = view.layout.axes()[0];
                    let stride = (axis.stride == 1 || axis.len < 2).then_some(1);
                    words.extend([view.first.addr() as u64, axis.len as u64]);
                    words.extend(stride.is_none().then_some(axis.stride as u64));
                    Form::Span { writable: view.writable, stride }
                }
                _ => Err(within(error!(
                    Argument,
                    "expected a view, a number, scratch, or a span of one axis that is not conjugated; found {argument:?}"
                )))?,
            };
            forms.push((argument.element.name, form));
        }

        let limit = card.shared_memory - RESERVED_BYTES;
        ensure!(
            scratch <= limit,
            Scratch,
            "launch: a team asks for {scratch} bytes of scratch, and the limit is {limit}"
        );
        let size = launch.team_size.unwrap_or(if largest <= 16 {
            1
        } else {
            (largest / 4).next_power_of_two().min(256)
        });
        ensure!(
            (1..=MAX_TEAM_SIZE).contains(&size),
            Policy,
            "launch: expected a team size of 1 to {MAX_TEAM_SIZE}, found {size}"
        );
        let (source, function) = (launch.source.into(), launch.function.into());
        Ok((Self { source, function, team_size: size, scratch, arguments: forms }, words))
    }

    fn teams_per_block(&self) -> usize {
        match 32 % self.team_size {
            0 => (BLOCK_SCRATCH / self.scratch.max(1)).clamp(1, BLOCK_THREADS / self.team_size),
            _ => 1,
        }
    }

    pub(super) fn source(&self) -> Source {
        let (size, scratch, per_block) = (self.team_size, self.scratch, self.teams_per_block());
        let (mut signature, mut values) = (Signature::new(), vec!["team".to_owned()]);
        signature.integer("league".into());
        for (number, (element, form)) in self.arguments.iter().enumerate() {
            values.push(form.declare(element, &format!("a{number}"), &mut signature));
        }
        let text = format!(
            "#include \"teamblas.cuh\"\nusing namespace teamblas;\n#line 1 \"source\"\n{}\n#line 1 \"launch\"\n{}\n  \
         const teamblas::Team<{size}, {per_block}> team(blocks_before);\n  if (team.index >= league) return;\n  \
         char* const scratch = shared_memory<char>() + threadIdx.x / {size} * {scratch};\n  (void)scratch;\n  {}({});\n}}\n",
            self.source,
            signature.header("teamblas_launch", size * per_block, None),
            self.function,
            values.join(",\n    "),
        );
        Source::generated("teamblas_launch", text, size * per_block, scratch * per_block)
    }
}

impl Form {
    /// Declares its parameters, and gives the expression that the function is passed.
    fn declare(&self, element: &str, name: &str, signature: &mut Signature) -> String {
        let qualified =
            |writable: bool| format!("{}{element}", if writable { "" } else { "const " });
        let view = |element: &str,
                    data: &str,
                    axes: &[(usize, Option<isize>)],
                    signature: &mut Signature| {
            let lens: String = axes.iter().map(|(len, _)| format!(", {len}")).collect();
            let strides = axes.iter().enumerate().map(|(i, (_, stride))| {
                stride.map_or_else(
                    || signature.integer(format!("{name}_stride{i}")),
                    |own| own.to_string(),
                )
            });
            format!("teamblas::View<{element}{lens}>{{{data}, {{{}}}", list(strides))
        };
        match *self {
            Self::Number => signature.number(element, name),
            Self::Scratch { start, ref axes } => {
                view(element, &format!("({element}*)(scratch + {start})"), axes, signature) + "}"
            }
            Self::Item { writable, conjugated, ref axes } => {
                let element = qualified(writable);
                let data = signature.add(&format!("{element}*"), name.into());
                let data =
                    format!("{data} + team.index * {}", signature.integer(format!("{name}_step")));
                format!("{}, {conjugated}}}", view(&element, &data, axes, signature))
            }
            Self::Span { writable, stride } => {
                let element = qualified(writable);
                let data = signature.add(&format!("{element}*"), name.into());
                let len = signature.integer(format!("{name}_size"));
                let stride = stride.map_or_else(
                    || signature.integer(format!("{name}_stride")),
                    |own| own.to_string(),
                );
                format!("Span<{element}>{{{data}, {len}, {stride}}}")
            }
        }
    }
}

/// The form of a team's item of `view`, and the number of its entries. It adds the view's words.
fn item_of<M: Memory>(
    view: &AnyView<M>,
    league: usize,
    words: &mut Vec<u64>,
) -> Result<(Form, usize)> {
    let AnyView { layout, conjugated, writable, .. } = view;
    let (batch, item) = (layout.batch[0], layout.without_first_batch_axis());
    let fits = if layout.batch_rank == 0 { !writable } else { batch.len == league };
    ensure!(
        fits,
        BatchCount,
        "expected {league} items, or an input with no batch axes; found {layout}"
    );
    let len = item.iter().map(|axis| axis.len.max(1)).product::<usize>();
    ensure!(
        i32::try_from(len).is_ok(),
        Overflow,
        "expected items of fewer than 2^31 entries, found {layout}"
    );

    words.extend([view.first.addr() as u64, batch.stride as u64]);
    let axes = item.iter().map(|axis| {
        // Strides that step over other items could depend on the batch count.
        let is_constant = batch.stride == 0 || axis.stride.abs() < batch.stride.abs();
        words.extend((!is_constant).then_some(axis.stride as u64));
        (axis.len, is_constant.then_some(axis.stride))
    });
    Ok((Form::Item { writable: *writable, conjugated: *conjugated, axes: axes.collect() }, len))
}
