//! A function of `teamblas.linalg` as a list of batch routines.
//!
//! The library's solvers work in place, where NumPy's leave their inputs alone. So a recipe copies its inputs to the results
//! or to temporaries first. On the CPU each thread takes a few items at a time through all the steps, so that the copies stay in its
//! cache and the temporaries are small.

use parking_lot::Mutex;
use pyo3::prelude::*;
use smallvec::SmallVec;
use teamblas::bindings::{self, Operand, ScalarKind};
use teamblas::{Array, C64, Cpu, Executor};

use crate::batch::{Batch, Stack};
use crate::call::Need;
use crate::errors::{OrRaise, refusal, require, scalar_named};
use crate::place::{Exec, Place};
use crate::report::Report;

/// What the items of one tile take, arguments and temporaries together. It leaves room in a second cache of 512 KiB.
const TILE_BYTES: usize = 128 << 10;

/// The library takes so many small items at once, one in each lane of a vector.
const LANES: usize = 8;

#[pyclass(frozen, module = "teamblas._native")]
pub struct Routine(bindings::Routine);

#[pymethods]
impl Routine {
    #[new]
    fn new(name: &str, options: Vec<String>) -> PyResult<Self> {
        bindings::Routine::new(name, &options).map(Self).or_raise()
    }

    #[getter]
    fn operands(&self) -> Vec<(&'static str, String, String)> {
        self.0.operands().collect()
    }

    #[getter]
    fn inputs(&self) -> Vec<&'static str> {
        self.0.inputs().to_vec()
    }

    fn fit(&self, mut shapes: Vec<Vec<usize>>) -> PyResult<Vec<Vec<usize>>> {
        require!(shapes.len() == self.0.operands().count(), "expected a shape for each operand");
        self.0.fit(&mut shapes).map(|()| shapes).or_raise()
    }
}

/// Part of the items of a buffer. An index into an item has three entries, of which those past its rank are 0.
#[derive(FromPyObject)]
struct Window {
    buffer: usize,
    start: [usize; 3],
    /// The extent of each axis, and what one step along it adds to the index.
    axes: Vec<(usize, [usize; 3])>,
    conjugated: bool,
}

#[derive(FromPyObject)]
enum Given {
    Number(f64),
    Window(Window),
}

/// An argument or a temporary.
struct Buffer {
    shape: Vec<usize>,
    need: Need,
}

impl Buffer {
    fn item_bytes(&self) -> usize {
        self.shape.iter().fold(self.need.bytes, |bytes, &len| bytes.saturating_mul(len))
    }

    /// Whether a window lies within it and, if it is to be written, reaches no entry twice.
    fn admits(&self, window: &Window, is_written: bool) -> bool {
        let Window { start, axes, .. } = window;
        let stays_within = |k: usize| {
            let reach = axes.iter().map(|(len, step)| (len - 1).saturating_mul(step[k]));
            reach.fold(start[k], usize::saturating_add) < self.shape.get(k).copied().unwrap_or(1)
        };
        let moving = || axes.iter().filter(|(len, _)| *len > 1).map(|(_, step)| step);
        let is_plain = moving().all(|step| *step != [0; 3])
            && (0..3).all(|k| moving().filter(|step| step[k] > 0).count() <= 1);
        let is_empty = axes.iter().any(|&(len, _)| len == 0);
        axes.len() <= 3 && (is_empty || (0..3).all(stays_within) && (is_plain || !is_written))
    }
}

/// Where a buffer's items of one tile lie. Strides count elements.
struct Located {
    first: *mut u8,
    strides: [isize; 3],
    steps: [isize; 2],
}

#[pyclass(frozen, module = "teamblas._native")]
pub struct Recipe {
    scalar: ScalarKind,
    /// Those that a call has no arguments for are temporaries.
    buffers: Vec<Buffer>,
    steps: Vec<(Py<Routine>, Vec<Given>)>,
}

#[pymethods]
impl Recipe {
    /// Each buffer is described by the shape of an item, the size of an element, and whether that is complex.
    #[new]
    fn new(
        scalar: &str,
        buffers: Vec<(Vec<usize>, usize, bool)>,
        steps: Vec<(Py<Routine>, Vec<Given>)>,
    ) -> PyResult<Self> {
        let scalar = scalar_named(scalar)?;
        let mut buffers = Vec::from_iter(buffers.into_iter().map(|(shape, bytes, is_complex)| {
            Buffer { shape, need: Need { bytes, is_complex, is_written: false, is_batched: true } }
        }));
        for (routine, operands) in &steps {
            let routine = &routine.get().0;
            require!(
                operands.len() == routine.operands().count(),
                "{routine:?}: expected all its operands"
            );
            for (number, operand) in operands.iter().enumerate() {
                let suits = match (operand, routine.access(number, scalar)) {
                    (Given::Number(_), None) => true,
                    (Given::Window(window), Some((bytes, is_written))) => {
                        buffers.get_mut(window.buffer).is_some_and(|buffer| {
                            buffer.need.is_written |= is_written;
                            buffer.shape.len() <= 3
                                && buffer.need.bytes == bytes
                                && buffer.admits(window, is_written)
                        })
                    }
                    _ => false,
                };
                require!(suits, "{routine:?}: operand {number} does not suit");
            }
        }
        Ok(Self { scalar, buffers, steps })
    }
}

impl Recipe {
    /// What it asks of arguments with items of these shapes. On a GPU the temporaries are arguments too.
    pub fn needs(&self, place: &Place, items: &[Vec<usize>]) -> PyResult<Vec<Need>> {
        let given = if place.device().is_some() { self.buffers.len() } else { items.len() };
        require!(
            self.buffers.iter().take(given).map(|own| &own.shape).eq(items),
            "expected other items than {items:?}"
        );
        Ok(self.buffers.iter().map(|own| own.need).collect())
    }

    /// # Safety
    /// The arguments must meet its [needs](Self::needs) in the memory of `place`, and `batch` be theirs.
    pub unsafe fn run(
        &self,
        place: &Place,
        batch: &Batch,
        arguments: &[Stack],
    ) -> PyResult<Report> {
        let (mut report, whole) = (Report::default(), batch.counts());
        let is_one_call =
            self.steps.len() == 1 && arguments.len() == self.buffers.len() && batch.sheets() == 1;
        // SAFETY: passed on from the caller, and only `in_tiles` meets temporaries.
        let outcome = unsafe {
            match &place.0 {
                _ if whole[0] == 0 => Ok(()),
                Exec::Cuda(gpu) => (0..batch.sheets()).try_for_each(|sheet| {
                    self.run_tile(gpu, (batch, whole, sheet), arguments, &[], &mut report)
                }),
                Exec::Cpu(cpu) if is_one_call => {
                    self.run_tile(cpu, (batch, whole, 0), arguments, &[], &mut report)
                }
                Exec::Cpu(cpu) => return self.in_tiles(cpu, batch, arguments),
            }
        };
        outcome.map(|()| report).or_raise()
    }

    /// # Safety
    /// As for [`run`](Self::run), and the batch must have items.
    unsafe fn in_tiles(&self, cpu: &Cpu, batch: &Batch, arguments: &[Stack]) -> PyResult<Report> {
        let bytes = self.buffers.iter().map(Buffer::item_bytes).fold(1, usize::saturating_add);
        let most =
            if bytes <= TILE_BYTES { (TILE_BYTES / bytes).next_multiple_of(LANES) } else { 1 };
        let extents = batch.cut(most);
        let items = extents[0] * extents[1];
        // Each temporary begins on a cache line.
        let lines = |own: &Buffer| own.item_bytes().saturating_mul(items).div_ceil(64);
        let temporaries = &self.buffers[arguments.len()..];
        let all_lines = temporaries.iter().map(lines).fold(0, usize::saturating_add);
        let len = all_lines
            .checked_mul(64 / size_of::<C64>())
            .ok_or_else(|| refusal("the items are too large"))?;

        let whole = Mutex::new(Ok(Report::default()));
        bindings::share_tasks(
            cpu,
            batch.tiles(extents),
            bytes.saturating_mul(items) / 4,
            &|cpu, share| {
                let mut own = Report::default();
                let outcome = Array::<C64, _>::zeros(cpu, [len]).and_then(|mut room| {
                    let mut next = room.as_mut_slice().as_mut_ptr().cast::<u8>();
                    let mut take = |own| {
                        let first = next;
                        next = next.wrapping_add(64 * lines(own));
                        first
                    };
                    let firsts: SmallVec<[_; 4]> = temporaries.iter().map(&mut take).collect();
                    // SAFETY: passed on from the caller. Each tile is taken once, and the temporaries are this thread's own.
                    share.flatten().try_for_each(|tile| unsafe {
                        self.run_tile(cpu, (batch, extents, tile), arguments, &firsts, &mut own)
                    })
                });
                match (&mut *whole.lock(), outcome) {
                    (Ok(whole), Ok(())) => whole.0.append(&mut own.0),
                    (whole, Err(error)) => *whole = Err(error),
                    (Err(_), _) => {}
                }
            },
        );
        whole.into_inner().or_raise()
    }

    /// # Safety
    /// As for [`run`](Self::run). Each temporary must have room for the tile's items, and nothing else be using those.
    unsafe fn run_tile(
        &self,
        exec: &impl Executor,
        which @ (batch, extents, number): (&Batch, [usize; 2], usize),
        arguments: &[Stack],
        temporaries: &[*mut u8],
        report: &mut Report,
    ) -> teamblas::Result<()> {
        let tile = batch.tile(extents, number);
        let given = arguments.iter().enumerate().map(|(k, Stack { memory, item, .. })| Located {
            first: memory.address(tile.offsets[k]),
            strides: [0, 1, 2]
                .map(|axis| item.get(axis).map_or(0, |axis| memory.in_elements(axis.stride))),
            steps: [0, 1].map(|axis| memory.in_elements(tile.steps[axis][k])),
        });
        let packed =
            temporaries.iter().zip(&self.buffers[arguments.len()..]).map(|(&first, buffer)| {
                let after =
                    |axes: usize| buffer.shape.iter().skip(axes).product::<usize>() as isize;
                Located {
                    first,
                    strides: [1, 2, 3].map(after),
                    steps: [tile.counts[1] as isize * after(0), after(0)],
                }
            });
        let located: SmallVec<[_; 8]> = given.chain(packed).collect();

        for (routine, operands) in &self.steps {
            let operands: SmallVec<[_; 6]> =
                operands.iter().map(|own| self.operand(own, &located)).collect();
            // SAFETY: each window has been checked against its buffer and its operand, and the caller vouches for the buffers.
            let status = unsafe { routine.get().0.run(exec, self.scalar, tile.counts, &operands) }?;
            report.note(exec, which, status);
        }
        Ok(())
    }

    fn operand(&self, given: &Given, located: &[Located]) -> Operand {
        let window = match given {
            &Given::Number(number) => return Operand::Number(number),
            Given::Window(window) => window,
        };
        let (Located { first, strides, steps }, bytes) =
            (&located[window.buffer], self.buffers[window.buffer].need.bytes);
        let along = |index: [usize; 3]| {
            (0..3)
                .map(|k| (index[k] as isize).wrapping_mul(strides[k]))
                .fold(0, isize::wrapping_add)
        };
        Operand::Items {
            first: first.wrapping_offset(along(window.start).wrapping_mul(bytes as isize)),
            axes: [0, 1, 2].map(|axis| {
                window.axes.get(axis).map_or((1, 0), |&(len, step)| (len, along(step)))
            }),
            steps: *steps,
            conjugated: window.conjugated,
        }
    }
}
