//! Running a recipe. On the CPU each thread takes a few items at a time through all the steps, so that the copies stay in its
//! cache and the temporaries are small.

use parking_lot::Mutex;
use pyo3::prelude::*;
use smallvec::SmallVec;
use teamblas::bindings::{self, Operand};
use teamblas::{Array, C64, Cpu, Executor};

use super::moves::{self, Entries};
use super::{Buffer, Given, Recipe, Step, Window};
use crate::batch::{Batch, Stack};
use crate::errors::{OrRaise, refusal};
use crate::place::{Exec, Place};
use crate::report::Report;

/// What the items of one tile take, arguments and temporaries together. It leaves room in a second cache of 512 KiB.
const TILE_BYTES: usize = 128 << 10;

/// The library takes so many small items at once, one in each lane of a vector.
const LANES: usize = 8;

/// Where a buffer's items of one tile lie. Strides count elements.
struct Located {
    first: *mut u8,
    strides: [isize; 3],
    steps: [isize; 2],
}

impl Recipe {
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
        // SAFETY: the arguments meet the recipe's needs in this place's memory, and only `in_tiles` meets temporaries.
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
                    // SAFETY: the arguments meet the recipe's needs, each tile is taken once, and the temporaries are this
                    // thread's own.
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
        let given = arguments.iter().enumerate().map(|(k, stack)| {
            let (memory, mut item) = (&stack.memory, stack.item());
            let mut stride = || item.next().map_or(0, |axis| memory.in_elements(axis.stride));
            let step = |axis: usize| memory.in_elements(tile.steps[axis][k]);
            Located {
                first: memory.address(tile.offsets[k]),
                strides: [stride(), stride(), stride()],
                steps: [step(0), step(1)],
            }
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

        let entries = |window: &Window| {
            let ((first, [rows, cols, _], steps), need) =
                (self.place(window, &located), self.buffers[window.buffer].need);
            let (axes, parts) = (
                [(tile.counts[0], steps[0]), (tile.counts[1], steps[1]), rows, cols],
                1 + usize::from(need.is_complex),
            );
            Entries { first, axes, real_bytes: need.bytes / parts, parts }
        };
        let operand = |given: &Given| match given {
            &Given::Number(number) => Operand::Number(number),
            Given::Window(window) => {
                let (first, axes, steps) = self.place(window, &located);
                Operand::Items { first, axes, steps, conjugated: window.conjugated }
            }
        };
        for step in &self.steps {
            // SAFETY: each window has been checked against its buffer and its step, and the buffers are live.
            // By the needs, they are on the host unless all steps are routines.
            unsafe {
                match step {
                    Step::Copy(from, to) => moves::copy(entries(from), entries(to)),
                    Step::ClearLower(window) => moves::clear_lower(entries(window)),
                    Step::Routine(routine, operands) => {
                        let operands: SmallVec<[_; 6]> = operands.iter().map(operand).collect();
                        report.note(
                            exec,
                            which,
                            routine.get().0.run(exec, self.scalar, tile.counts, &operands)?,
                        );
                    }
                }
            }
        }
        Ok(())
    }

    /// The first entry of a window, its axes, and its steps from item to item.
    fn place(
        &self,
        window: &Window,
        located: &[Located],
    ) -> (*mut u8, [(usize, isize); 3], [isize; 2]) {
        let (Located { first, strides, steps }, bytes) =
            (&located[window.buffer], self.buffers[window.buffer].need.bytes);
        let along = |index: [usize; 3]| {
            (0..3)
                .map(|k| (index[k] as isize).wrapping_mul(strides[k]))
                .fold(0, isize::wrapping_add)
        };
        let axis = |axis| window.axes.get(axis).map_or((1, 0), |&(len, step)| (len, along(step)));
        (
            first.wrapping_offset(along(window.start).wrapping_mul(bytes as isize)),
            [axis(0), axis(1), axis(2)],
            *steps,
        )
    }
}
