//! Launching a function of CUDA C++ on a league of teams, through a wrapper that makes its views.

use super::driver::Card;
use super::signature::{Signature, list};
use super::source::Source;
use super::{Cuda, Device};
use crate::argument::{AnyView, Argument, Data};
use crate::backend::Executor;
use crate::error::{Result, ensure, error};
use crate::view::{Axis, Memory};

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
        let (source, signature, per_block) = wrap(self.0.gpu.card, launch, arguments)?;
        for (number, argument) in arguments.iter().enumerate() {
            argument.owners().try_for_each(|(owner, _)| {
                self.check_owner("launch", &number.to_string(), owner)
            })?;
        }
        let kernel = self.0.gpu.kernels.get(&source)?;
        // SAFETY: the signature is the wrapper's, and the function stays within its arguments and has no data races.
        unsafe {
            self.launch_words(
                &kernel,
                launch.league.div_ceil(per_block),
                signature.words,
                arguments.iter(),
            )
        }
    }
}

/// The kernel, its parameters, and the teams in a block.
pub(super) fn wrap<M: Memory>(
    card: Card,
    launch: TeamLaunch,
    arguments: &[Argument<M>],
) -> Result<(Source, Signature, usize)> {
    let mut signature = Signature::new();
    signature.integer(
        "league".into(),
        launch.league.try_into().map_err(|_| error!(Policy, "launch: the league is too large"))?,
    );
    let (mut values, mut scratch, mut largest) = (vec!["team".to_owned()], 0_usize, 1);
    for (number, argument) in arguments.iter().enumerate() {
        let (name, element) = (format!("a{number}"), argument.element.name);
        let within = |error: crate::Error| error.within(format_args!("launch: argument {number}"));
        values.push(match &argument.data {
            Data::Number(words) => signature.number(element, &name, *words),
            Data::Scratch(layout) => {
                let (axes, start) = (layout.axes(), scratch);
                scratch = layout.len().saturating_mul(argument.element.bytes).saturating_add(scratch).min(1 << 60).next_multiple_of(16);
                largest = largest.max(layout.len());
                let strides = list(axes.iter().map(|axis| axis.stride));
                format!("{}{{({element}*)(scratch + {start}), {{{strides}}}}}", view_type(element, &axes))
            }
            Data::View(view) => {
                let (value, len) = item_of(view, element, name, launch.league, &mut signature).map_err(within)?;
                largest = largest.max(len);
                value
            }
            Data::Span(view) if view.layout.iter().count() == 1 && !view.conjugated => {
                let (element, axis) = (qualified(view, element), view.layout.axes()[0]);
                let data = signature.pointer(&element, name.clone(), view.first);
                let len = signature.integer(format!("{name}_size"), axis.len as isize);
                let stride = if matches!(axis.stride, 1) || axis.len < 2 { "1".into() } else { signature.integer(name + "_stride", axis.stride) };
                format!("Span<{element}>{{{data}, {len}, {stride}}}")
            }
            _ => Err(within(error!(Argument, "expected a view, a number, scratch, or a span of one axis that is not conjugated; found {argument:?}")))?,
        });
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
    let per_block = if 32 % size == 0 {
        (BLOCK_SCRATCH / scratch.max(1)).clamp(1, BLOCK_THREADS / size)
    } else {
        1
    };

    let text = format!(
        "#include \"teamblas.cuh\"\nusing namespace teamblas;\n#line 1 \"source\"\n{}\n#line 1 \"launch\"\n{}\n  \
         const teamblas::Team<{size}, {per_block}> team(blocks_before);\n  if (team.index >= league) return;\n  \
         char* const scratch = shared_memory<char>() + threadIdx.x / {size} * {scratch};\n  (void)scratch;\n  {}({});\n}}\n",
        launch.source,
        signature.header("teamblas_launch", size * per_block, None),
        launch.function,
        values.join(",\n    "),
    );
    Ok((
        Source::generated("teamblas_launch", text, size * per_block, scratch * per_block),
        signature,
        per_block,
    ))
}

/// An expression for a team's item of `view`, and the number of its entries.
fn item_of<M: Memory>(
    view: &AnyView<M>,
    element: &str,
    name: String,
    league: usize,
    signature: &mut Signature,
) -> Result<(String, usize)> {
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

    let (element, axes) = (qualified(view, element), item.axes());
    let data = signature.pointer(&element, name.clone(), view.first);
    let step = signature.integer(format!("{name}_step"), batch.stride);
    // Strides that step over other items could depend on the batch count.
    let stride = |(i, axis): (usize, &Axis)| match batch.stride == 0
        || axis.stride.abs() < batch.stride.abs()
    {
        true => axis.stride.to_string(),
        false => signature.integer(format!("{name}_stride{i}"), axis.stride),
    };
    let strides = list(axes.iter().enumerate().map(stride));
    Ok((
        format!(
            "{}{{{data} + team.index * {step}, {{{strides}}}, {conjugated}}}",
            view_type(&element, &axes)
        ),
        len,
    ))
}

fn qualified<M: Memory>(view: &AnyView<M>, element: &str) -> String {
    format!("{}{element}", if view.writable { "" } else { "const " })
}

fn view_type(element: &str, axes: &[Axis]) -> String {
    format!(
        "teamblas::View<{element}{}>",
        axes.iter().map(|axis| format!(", {}", axis.len)).collect::<String>()
    )
}
