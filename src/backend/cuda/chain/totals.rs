//! The passes that finish a chain's reductions: `kernels-cuda/totals.cu`.

use cudarc::driver::DeviceRepr;

use super::room::Room;
use crate::argument::AnyView;
use crate::backend::cuda::Device;
use crate::backend::cuda::memory;
use crate::backend::cuda::source::Source;
use crate::backend::totals::Total;
use crate::error::Result;
use crate::ir::Reduction;
use crate::scalar::ScalarKind;

const THREADS: usize = 128;
/// The rows that one thread reduces.
const FAN: usize = 64;
/// Those of `Located` in `kernels-cuda/reduce.cuh`.
const PARTIAL_BYTES: usize = 16;
/// The most axes of a result.
const AXES: usize = 6;

#[derive(Clone, Copy)]
#[repr(C)]
struct Arguments {
    /// If the second is 0, the pass writes the result.
    from_and_to: [u64; 2],
    rows: usize,
    len: usize,
    results: [u64; 2],
    extents: [usize; AXES],
    strides: [[isize; AXES]; 2],
    blocks_before: usize,
}

// SAFETY: it is plain words in C's layout.
unsafe impl DeviceRepr for Arguments {}

pub(super) fn source(scalar: ScalarKind, reduction: Reduction) -> Source {
    let source = Source::new("totals", scalar, THREADS, 0).with("FAN", FAN).with("AXES", AXES);
    source.with_type("REDUCER", &format!("teamblas::{reduction:?}"))
}

/// The room of one reduction: a row for each unit of a wave, one for each wave, and a spare part for the passes.
pub(super) struct Partials<'a> {
    total: Total<'a, Device>,
    room: Room<'a>,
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
        total: Total<'a, Device>,
        room: Room<'a>,
        waves_and_units: [usize; 2],
    ) -> Self {
        Self { total, room, starts: starts(waves_and_units) }
    }

    fn row(&self, row: usize) -> u64 {
        self.room.address + (row * self.total.len * PARTIAL_BYTES) as u64
    }

    /// # Safety
    /// The room must be in the buffer and have its [`room_bytes`](Self::room_bytes), and the arguments must have been checked.
    /// A kernel must have written the rows of so many units.
    pub(super) unsafe fn end_wave(&self, wave: usize, units: usize) -> Result<()> {
        let is_only = self.starts[2] - self.starts[1] == 1;
        let to = if is_only { 0 } else { self.row(self.starts[1] + wave) };
        // SAFETY: passed on from the caller.
        unsafe { self.reduce(0, units, to) }
    }

    /// # Safety
    /// As for [`end_wave`](Self::end_wave), which every wave must have had.
    pub(super) unsafe fn finish(&self) -> Result<()> {
        match self.starts[2] - self.starts[1] {
            1 => Ok(()),
            // SAFETY: passed on from the caller.
            waves => unsafe { self.reduce(self.starts[1], waves, 0) },
        }
    }

    /// Reduces so many rows from `first` on, which it spoils, to the row at `to` or else to the result.
    unsafe fn reduce(&self, first: usize, mut rows: usize, to: u64) -> Result<()> {
        let [mut from, mut spare] = [first, self.starts[2]].map(|row| self.row(row));
        // SAFETY: each pass leaves no more rows than the spare part has, nor than it found.
        unsafe {
            while rows > FAN {
                self.pass([from, spare], rows)?;
                (from, spare, rows) = (spare, from, rows.div_ceil(FAN));
            }
            self.pass([from, to], rows)
        }
    }

    unsafe fn pass(&self, from_and_to: [u64; 2], rows: usize) -> Result<()> {
        let Self { total: Total { reduction, len, values, places, .. }, room, .. } = *self;
        let axis = |view: &AnyView<Device>, at: usize| view.layout.item_axes().get(at).copied();
        let views = [values, places.unwrap_or(values)];
        let arguments = |blocks_before| Arguments {
            from_and_to,
            rows,
            len,
            results: views.map(|view| view.first.addr() as u64),
            extents: std::array::from_fn(|at| axis(values, at).map_or(1, |axis| axis.len)),
            strides: views
                .map(|view| std::array::from_fn(|at| axis(view, at).map_or(0, |axis| axis.stride))),
            blocks_before,
        };
        let kernel = room.cuda.0.gpu.kernels.get(&source(room.scalar, reduction))?;
        let owners = [Some(values), places].into_iter().flatten().map(|view| view.owner);
        let (writes, stream) = (Vec::from_iter(owners.chain(room.buffer)), &room.cuda.0.stream);
        let blocks = (rows.div_ceil(FAN).max(1) * len).div_ceil(THREADS);
        // SAFETY: the rows are within the room, and the views are writable and have the result's shape.
        memory::in_order(stream, &[], &writes, || unsafe {
            kernel.launch(stream, blocks, arguments)
        })
    }
}
