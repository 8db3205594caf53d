//! The solvers against their peers, in f64 on column-major items. Contestants take turns in one run.

#[path = "../compare/backend.rs"]
mod backend;
mod cpu;
#[cfg(feature = "cuda")]
mod cuda;
mod mixed;
mod problem;
#[path = "../compare/race.rs"]
#[allow(dead_code)]
mod race;

use anyhow::Result;
use backend::Backend;
use clap::{Parser, ValueEnum};
use problem::Operation;

/// Times the solvers on one CPU core or on a GPU.
#[derive(Parser)]
struct Options {
    /// [default: all, and then batches of mixed sizes]
    #[arg(value_enum)]
    operations: Vec<Operation>,
    #[arg(long, value_enum, default_value = "cpu")]
    backend: Backend,
    #[arg(long, value_delimiter = ',', default_values = ["3", "4", "8", "16", "27", "32", "64"])]
    sizes: Vec<usize>,
    /// Time batches of mixed sizes, and only the operations that are named
    #[arg(long)]
    mixed: bool,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

/// Prints a row for each operation. A cell has our figure, and in brackets the best peer's time over ours.
fn table(
    title: &str,
    options: &Options,
    mut cell: impl FnMut(Operation, usize) -> Result<(f64, Option<f64>)>,
) -> Result<()> {
    let sizes: String =
        options.sizes.iter().map(|n| format!(" {:>16} |", format!("n = {n}"))).collect();
    println!(
        "\n{title}\n\n| {:15} |{sizes} mean |\n| --- |{} ---: |",
        "",
        " ---: |".repeat(options.sizes.len())
    );
    for &operation in &options.operations {
        let cells =
            options.sizes.iter().map(|&n| cell(operation, n)).collect::<Result<Vec<_>>>()?;
        let show = |&(figure, lead): &(f64, Option<f64>)| {
            format!(
                " {figure:8.1} {:>7} |",
                lead.map_or(String::new(), |lead| format!("({lead:.2})"))
            )
        };
        let logs: Vec<_> = cells.iter().filter_map(|cell| Some(cell.1?.ln())).collect();
        let mean = if logs.is_empty() {
            "-".into()
        } else {
            format!("{:.2}", (logs.iter().sum::<f64>() / logs.len() as f64).exp())
        };
        println!(
            "| {:15} |{} {mean} |",
            format!("{operation:?}"),
            cells.iter().map(show).collect::<String>()
        );
    }
    Ok(())
}

fn main() -> Result<()> {
    let mut options = Options::parse();
    if options.operations.is_empty() && !options.mixed {
        (options.operations, options.mixed) = (Operation::value_variants().to_vec(), true);
    }
    match options.backend {
        Backend::Cpu => {
            rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
            let (cpu, lapack) = (teamblas::Cpu::new(), cpu::Lapack::load()?);
            table(
                &format!("On {cpu} in L2: ns per item (against the best peer)"),
                &options,
                |operation, n| cpu::cell(&cpu, &lapack, operation, n),
            )?;
            if options.mixed { mixed::table(&cpu, 20_000) } else { Ok(()) }
        }
        #[cfg(feature = "cuda")]
        Backend::Cuda => {
            let gpu = teamblas::Cuda::new(0)?;
            if !options.operations.is_empty() {
                let peers = cuda::Peers::new()?;
                table(
                    &format!(
                        "On {gpu}: % of the memory ceiling (against cuBLAS, cuSOLVER or cuSPARSE)"
                    ),
                    &options,
                    |operation, n| peers.cell(&gpu, operation, n),
                )?;
            }
            if options.mixed { mixed::table(&gpu, 200_000) } else { Ok(()) }
        }
    }
}
