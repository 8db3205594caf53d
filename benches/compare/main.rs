//! teamblas against its peers, in f64. Contestants take turns in one run, and the table gives ratios.

mod cpu;
#[cfg(feature = "cuda")]
mod cuda;
mod lists;
mod peers;
mod plot;
mod race;
mod report;

use std::path::PathBuf;

use anyhow::Result;
use clap::{Parser, ValueEnum};
use lists::List;

/// Compares teamblas with its peers on one CPU core or on a GPU.
#[derive(Parser)]
struct Options {
    #[arg(value_enum, default_values = ["gemm", "gemv", "fem"])]
    lists: Vec<List>,
    #[arg(long, value_enum, default_value = "cpu")]
    backend: Backend,
    /// Where the CPU's operands live
    #[arg(long, value_enum, value_delimiter = ',', default_values = ["l2", "memory"])]
    from: Vec<cpu::Level>,
    /// Keep only the problems whose names start with one of these
    #[arg(long, value_delimiter = ',')]
    only: Vec<String>,
    /// Draw the tables in this SVG file
    #[arg(long)]
    plot: Option<PathBuf>,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Backend {
    Cpu,
    #[cfg(feature = "cuda")]
    Cuda,
}

fn main() -> Result<()> {
    let options = Options::parse();
    let problems = |list: List| {
        let mut problems = list.problems(options.backend != Backend::Cpu);
        let wanted = |name: String| options.only.iter().any(|start| name.starts_with(start));
        problems.retain(|problem| options.only.is_empty() || wanted(problem.to_string()));
        problems
    };
    let mut tables = Vec::new();
    match options.backend {
        Backend::Cpu => {
            let bench = cpu::Bench::new()?;
            for &list in &options.lists {
                for &level in &options.from {
                    tables.push(bench.table(list, level, &problems(list))?);
                }
            }
            bench.one_call()?;
        }
        #[cfg(feature = "cuda")]
        Backend::Cuda => {
            let mut bench = cuda::Bench::new()?;
            for &list in &options.lists {
                tables.push(bench.table(list, &problems(list))?);
            }
        }
    }
    options.plot.map_or(Ok(()), |path| plot::draw(&path, &tables))
}
