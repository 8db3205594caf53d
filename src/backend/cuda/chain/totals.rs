//! The passes that finish a chain's reductions: `kernels-cuda/totals.cu`.

use cudarc::driver::DeviceRepr;

use super::room::Room;
use crate::argument::AnyView;
use crate::backend::cuda::Device;
use crate::backend::cuda::memory;
use crate::backend::cuda::source::Source;
use crate::backend::totals::Total;
use crate::error::Result;
use crate::scalar::ScalarKind;

const THREADS: usize = 128;
/// The rows that one thread takes, and those that its warp reduces.
const EACH: usize = 8;
const FAN: usize = 32 * EACH;
/// Those of `Located` in `kernels-cuda/reduce.cuh`.
const PARTIAL_BYTES: usize = 16;
/// The most reductions of one launch, and axes of a result.
const TOTALS: usize = 8;
const AXES: usize = 6;

/// With a `len` of 0 it stands for no reduction.
#[derive(Clone, Copy, Default)]
#[repr(C)]
struct Words {
    reduction: u64,
    /// If the second is 0, the pass writes the result.
    from_and_to: [u64; 2],
    len: usize,
    results: [u64; 2],
    extents: [usize; AXES],
    strides: [[isize; AXES]; 2],
}

#[derive(Clone, Copy)]
#[repr(C)]
struct Arguments {
    totals: [Words; TOTALS],
    rows: usize,
    blocks_before: usize,
}

// SAFETY: it is plain words in C's layout.
unsafe impl DeviceRepr for Arguments {}

pub(super) fn source(scalar: ScalarKind) -> Source {
    let source = Source::new("totals", scalar, THREADS, 0).with("EACH", EACH);
    source.with("TOTALS", TOTALS).with("AXES", AXES)
}

/// The reductions of a run. The room of each has a row for each unit of a wave, one for each wave, and a spare part for
/// the passes.
pub(super) struct Partials<'a> {
    totals: Vec<(Total<'a, Device>, Room<'a>)>,
    /// Where each part starts, in rows, and where the last ends.
    starts: [usize; 4],
}

/// For a run of so many waves, of which none has more units.
fn starts([waves, units]: [usize; 2]) -> [usize; 4] {
    [0, units, units + waves, units + waves + units.max(waves).div_ceil(FAN)]
}

impl<'a> Partials<'a> {
    pub(super) fn room_bytes(total: &Total<Device>, waves_and_units: [usize; 2]) -> usize {
        starts(waves_and_units)[3] * total.len * PARTIAL_BYTES
    }

    pub(super) fn new(
        totals: impl Iterator<Item = (Total<'a, Device>, Room<'a>)>,
        waves_and_units: [usize; 2],
    ) -> Self {
        Self { totals: totals.collect(), starts: starts(waves_and_units) }
    }

    /// # Safety
    /// Each room must be in the buffer and have its [`room_bytes`](Self::room_bytes), and the arguments must have been checked.
    /// A kernel must have written the rows of so many units.
    pub(super) unsafe fn end_wave(&self, wave: usize, units: usize) -> Result<()> {
        let is_only = self.starts[2] - self.starts[1] == 1;
        // SAFETY: the rooms begin with the rows of those units, and have a row for each wave.
        unsafe { self.reduce(0, units, (!is_only).then_some(self.starts[1] + wave)) }
    }

    /// # Safety
    /// As for [`end_wave`](Self::end_wave), which every wave must have had.
    pub(super) unsafe fn finish(&self) -> Result<()> {
        match self.starts[2] - self.starts[1] {
            1 => Ok(()),
            // SAFETY: each wave has left its row in the second part of the rooms.
            waves => unsafe { self.reduce(self.starts[1], waves, None) },
        }
    }

    /// Reduces so many rows from `first` on, which it spoils, to the row `to` or else to the results.
    ///
    /// # Safety
    /// As for [`end_wave`](Self::end_wave), and those rows must have been written.
    unsafe fn reduce(&self, first: usize, rows: usize, to: Option<usize>) -> Result<()> {
        self.totals.chunks(TOTALS).try_for_each(|totals| {
            let (mut from, mut spare, mut rows) = (first, self.starts[2], rows);
            // SAFETY: each pass leaves no more rows than the spare part has, nor than it found.
            unsafe {
                while rows > FAN {
                    pass(totals, from, rows, Some(spare))?;
                    (from, spare, rows) = (spare, from, rows.div_ceil(FAN));
                }
                pass(totals, from, rows, to)
            }
        })
    }
}

/// # Safety
/// The rows must be within the rooms, and the arguments must have been checked.
unsafe fn pass(
    totals: &[(Total<Device>, Room)],
    from: usize,
    rows: usize,
    to: Option<usize>,
) -> Result<()> {
    let (mut words, room) = ([Words::default(); TOTALS], totals[0].1);
    let mut writes = Vec::from_iter(room.buffer);
    for (words, &(Total { reduction, len, values, places, .. }, room)) in
        words.iter_mut().zip(totals)
    {
        let row = |row: usize| room.address + (row * len * PARTIAL_BYTES) as u64;
        let axis = |view: &AnyView<Device>, at: usize| view.layout.item_axes().get(at).copied();
        let views = [values, places.unwrap_or(values)];
        writes.extend(views.map(|view| view.owner));
        *words = Words {
            reduction: reduction as u64,
            from_and_to: [row(from), to.map_or(0, row)],
            len,
            results: views.map(|view| view.first.addr() as u64),
            extents: std::array::from_fn(|at| axis(values, at).map_or(1, |axis| axis.len)),
            strides: views
                .map(|view| std::array::from_fn(|at| axis(view, at).map_or(0, |axis| axis.stride))),
        };
    }
    let (kernel, stream) =
        (room.cuda.0.gpu.kernels.get(&source(room.scalar))?, &room.cuda.0.stream);
    let warps = rows.div_ceil(FAN).max(1) * words.iter().map(|own| own.len).sum::<usize>();
    // SAFETY: the rows are within the rooms, and the views are writable and have the results' shapes.
    memory::in_order(stream, &[], &writes, || unsafe {
        kernel.launch(stream, warps.div_ceil(THREADS / 32), |blocks_before| Arguments {
            totals: words,
            rows,
            blocks_before,
        })
    })
}
