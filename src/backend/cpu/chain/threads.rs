//! Sharing the blocks of a run between threads, and giving each its workspace.

use std::ops::Range;

use super::kernel::{BlockKernel, Worker};
use super::transfer::Place;
use crate::argument::{Argument, Data};
use crate::backend::Status;
use crate::backend::cpu::Cpu;
use crate::backend::cpu::workspace::{self, Outcome};
use crate::backend::entry_loops::LOOPS;
use crate::error::Result;
use crate::scalar::ScalarKind;
use crate::view::Host;

/// What the threads of one run share.
struct Shared<T>(T);

// SAFETY: the threads only read the inputs, and write different items of each output or else add atomically.
unsafe impl<T> Sync for Shared<T> {}

/// How the loops of an entrywise chain move a port, once a thread has worked that out.
pub(super) type Stream = Option<[isize; LOOPS]>;

/// What a thread does with a range of tasks.
type Work<'a> = &'a dyn Fn(&mut Worker, Range<usize>, &mut [Stream]);

/// # Safety
/// As for [`BlockKernel::run`].
pub(super) unsafe fn run_block(kernel: &BlockKernel, worker: &Worker, first: usize, count: usize) {
    // SAFETY: the caller vouches for the block, and the type is the kernel's.
    unsafe {
        match kernel.layout.loops.scalar.real() {
            ScalarKind::F32 => kernel.run::<f32>(worker, first, count),
            _ => kernel.run::<f64>(worker, first, count),
        }
    }
}

/// Gives each thread a worker, and calls `work` on it with ranges of the tasks, each of so many cycles. The worker
/// has read what all items share, and its places are those of the arguments.
///
/// # Safety
/// The arguments must have been checked against the kernel's chain.
pub(super) unsafe fn share_out(
    cpu: &Cpu,
    kernel: &BlockKernel,
    arguments: &[Argument<Host>],
    items: usize,
    [tasks, cycles]: [usize; 2],
    work: Work,
) -> Result<Status> {
    let (outcome, serial, ports) = (Outcome::new(items), cpu.for_team(1), kernel.layout.ports());
    let shared = &Shared((arguments, work));
    cpu.in_ranges(tasks, cycles, &|ranges| {
        let Shared((arguments, work)) = shared;
        outcome.note(workspace::lend(
            kernel.workspace_bytes + ports * (size_of::<Place>() + size_of::<Stream>()),
            |space| {
                let workspace = space.as_mut_ptr();
                // SAFETY: the tables follow the kernel's workspace, which ends on a cache line, and are filled before they
                // are read. The arguments have been checked, and the type is the kernel's.
                unsafe {
                    let places = workspace.add(kernel.workspace_bytes).cast::<Place>();
                    let streams = places.add(ports).cast::<Stream>();
                    for (number, place) in arguments
                        .iter()
                        .map(place_of)
                        .chain([Place::Counting { first: 0, step: 1 }, Place::Log])
                        .enumerate()
                    {
                        places.add(number).write(place);
                        streams.add(number).write(None);
                    }
                    let mut worker = Worker {
                        cpu: &serial,
                        workspace,
                        places: std::slice::from_raw_parts_mut(places, ports),
                        log: &outcome.log,
                    };
                    match kernel.layout.loops.scalar.real() {
                        ScalarKind::F32 => kernel.read_shared::<f32>(&worker),
                        _ => kernel.read_shared::<f64>(&worker),
                    }
                    ranges.for_each(|range| {
                        work(&mut worker, range, std::slice::from_raw_parts_mut(streams, ports))
                    });
                    // The workspace is lent as bytes, and the padding of the tables is none.
                    places
                        .cast::<u8>()
                        .write_bytes(0, ports * (size_of::<Place>() + size_of::<Stream>()));
                }
            },
        ))
    });
    outcome.into_status()
}

fn place_of<'a>(argument: &'a Argument<Host>) -> Place<'a> {
    match &argument.data {
        Data::Indexed(vector, map) => Place::Indexed(vector, map.indices.as_slice()),
        Data::View(view) => Place::of_view(view),
        Data::Number(words) => {
            Place::Even { first: words.as_ptr().cast_mut().cast(), step: 0, conjugated: false }
        }
        _ => unreachable!("the arguments were checked"),
    }
}
