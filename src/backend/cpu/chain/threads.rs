//! Sharing the blocks of a run between threads, and giving each its workspace.

use std::ops::Range;

use super::kernel::{BlockKernel, Worker};
use super::transfer::Place;
use crate::backend::cpu::Cpu;
use crate::backend::cpu::workspace::{self, Outcome};
use crate::backend::entry_loops::LOOPS;
use crate::error::Result;
use crate::ir::Float;

/// What the threads of one run share.
struct Shared<T>(T);

// SAFETY: the threads only read the inputs, and write different entries of each output or else add atomically.
unsafe impl<T> Sync for Shared<T> {}

/// How the loops of an entrywise chain move a port, once a thread has worked that out.
pub(super) type Stream = Option<[isize; LOOPS]>;

/// What a thread does with a range of tasks.
type Work<'a> = &'a dyn Fn(&mut Worker, Range<usize>, &mut [Stream]);

/// Gives each thread a worker, and calls `work` on it with ranges of the tasks, each of so many cycles. The worker
/// has the place of each argument, and has read what all items share.
///
/// # Safety
/// The places must be those of arguments that have been checked against the kernel's chain, whose real type is `R`.
pub(super) unsafe fn share_out<'a, R: Float>(
    cpu: &Cpu,
    kernel: &BlockKernel,
    place_of: &dyn Fn(usize) -> Place<'a>,
    outcome: &mut Outcome,
    [tasks, cycles]: [usize; 2],
    work: Work,
) -> Result<()> {
    let (serial, ports) = (cpu.for_team(1), kernel.layout.ports());
    let shared = &Shared((place_of, work));
    cpu.in_ranges(tasks, cycles, &|ranges| {
        let Shared((place_of, work)) = shared;
        outcome.note(workspace::lend(
            kernel.workspace_bytes + ports * (size_of::<Place>() + size_of::<Stream>()),
            |space| {
                let workspace = space.as_mut_ptr();
                // SAFETY: the tables follow the kernel's workspace, which ends on a cache line, and are filled before they
                // are read. The arguments have been checked, and the type is the kernel's.
                unsafe {
                    let places = workspace.add(kernel.workspace_bytes).cast::<Place>();
                    let streams = places.add(ports).cast::<Stream>();
                    for (number, place) in (0..ports - 2)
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
                    kernel.read_shared::<R>(&worker);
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
    outcome.end_pass()
}
