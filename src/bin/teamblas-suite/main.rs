//! The RAJA Performance Suite on teamblas. It is a program of its own, so it sees only the public API.

mod common;
mod kernel;
mod kernels;
mod ranks;
mod runner;
#[cfg(test)]
mod testing;

use std::mem::ManuallyDrop;
use std::process::ExitCode;

fn main() -> ExitCode {
    // Ending MPI waits for the other ranks, so a panic must skip it. `mpirun` then ends the job.
    let mpi = ManuallyDrop::new(ranks::start());
    let status = match runner::Options::from_command_line() {
        Ok(options) => runner::run(&options),
        Err(error) => {
            let _ = ranks::is_first().then(|| error.print());
            error.exit_code() as u8
        }
    };
    drop(ManuallyDrop::into_inner(mpi));
    ExitCode::from(status)
}
