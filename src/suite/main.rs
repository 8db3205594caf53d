//! The RAJA Performance Suite on teamblas. It is a program of its own, so it sees only the public API.

mod common;
mod kernel;
mod kernels;
mod runner;
#[cfg(test)]
mod testing;

use std::process::ExitCode;

fn main() -> ExitCode {
    match runner::run(&runner::Options::from_command_line()) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        }
    }
}
