//! Materials that are written as their textbooks have them, in f64: beside plain loops on one core, and beside the
//! memory's ceiling on a GPU.

#[path = "../compare/backend.rs"]
mod backend;
#[path = "../../examples/common/basis.rs"]
#[allow(dead_code)]
mod basis;
#[path = "../levels/ceiling.rs"]
mod ceiling;
mod euler;
#[path = "../../examples/euler/gas.rs"]
mod gas;
#[path = "../../examples/hyperelastic/material.rs"]
#[allow(dead_code)]
mod hyperelastic;
mod neo_hookean;
mod plain;
#[path = "../../examples/plasticity/material.rs"]
mod plasticity;
#[path = "../compare/race.rs"]
mod race;
mod return_map;
#[path = "../../examples/euler/scheme.rs"]
mod scheme;

use anyhow::Result;
use backend::Backend;
use clap::Parser;
use race::{Runner, race};
use teamblas::{Cpu, Executor};

/// Times materials and their derivatives on one CPU core or on a GPU.
#[derive(Parser)]
struct Options {
    #[arg(long, value_enum, default_value = "cpu")]
    backend: Backend,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<()> {
    match Options::parse().backend {
        Backend::Cpu => {
            rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
            run(&Cpu::new(), false)
        }
        #[cfg(feature = "cuda")]
        Backend::Cuda => run(&teamblas::Cuda::new(0)?, true),
    }
}

fn run(exec: &impl Executor, on_gpu: bool) -> Result<()> {
    let last = if on_gpu { "% of the ceiling" } else { "over plain loops" };
    println!(
        "\nMaterials on {exec}\n\n| case | ms | {last} | time over the chain derived by hand |\n| --- | ---: | ---: | ---: |"
    );
    neo_hookean::run(exec, on_gpu)?;
    return_map::run(exec, on_gpu)?;
    euler::run(exec, on_gpu)
}

/// Prints the row of a chain that must move so many bytes. A second chain is the one derived by hand.
fn report<'a>(
    case: &str,
    on_gpu: bool,
    bytes: usize,
    mut chains: Vec<Runner<'a>>,
    mut plain: impl FnMut() + 'a,
) -> Result<()> {
    chains.insert(
        0,
        ceiling::runner(on_gpu)?
            .unwrap_or(Box::new(move |repeats| (0..repeats).for_each(|_| plain()))),
    );
    let seconds = race(&mut chains, 9);
    let ratio =
        seconds[0] / seconds[1] * if on_gpu { 100.0 * bytes as f64 / ceiling::BYTES } else { 1.0 };
    let by_hand = seconds.get(2).map_or(String::new(), |own| format!("{:.2}", seconds[1] / own));
    println!("| {case} | {:.3} | {ratio:.2} | {by_hand} |", 1e3 * seconds[1]);
    Ok(())
}
