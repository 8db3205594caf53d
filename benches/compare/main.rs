//! teamblas against its peers. Contestants take turns in one run, and the table gives ratios.

mod cpu;
#[cfg(feature = "cuda")]
mod cuda;
mod lists;
mod number;
mod peers;
mod race;
mod report;

use anyhow::{Result, bail};
use clap::{Parser, ValueEnum};
use lists::List;

/// Compares teamblas with its peers on one CPU core or on a GPU.
#[derive(Parser)]
struct Options {
    #[arg(value_enum, default_values = ["gemm", "gemv", "fem"])]
    lists: Vec<List>,
    #[arg(long, value_enum, default_value = "cpu")]
    backend: Backend,
    #[arg(long, value_enum, value_delimiter = ',', default_value = "f64")]
    types: Vec<Type>,
    /// Hold teamblas to AVX2, and leave out faer and nano-gemm. scripts/compare.sh holds the others.
    #[arg(long)]
    avx2: bool,
    /// Keep teamblas from handing large items to cuBLAS
    #[arg(long)]
    own_kernels: bool,
    /// The items of a batch on the GPU [default: 512 MiB of the largest operand]
    #[arg(long)]
    items: Option<usize>,
    /// Where the CPU's operands live
    #[arg(long, value_enum, value_delimiter = ',', default_values = ["l2", "memory"])]
    from: Vec<cpu::Level>,
    /// Keep only the problems whose names start with one of these
    #[arg(long, value_delimiter = ',')]
    only: Vec<String>,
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

#[derive(Clone, Copy, ValueEnum)]
enum Type {
    F32,
    F64,
    C32,
    C64,
}

fn main() -> Result<()> {
    let options = Options::parse();
    let problems = |list: List| {
        let mut problems = list.problems(options.backend != Backend::Cpu);
        let wanted = |name: String| options.only.iter().any(|start| name.starts_with(start));
        problems.retain(|problem| options.only.is_empty() || wanted(problem.to_string()));
        problems
    };
    match options.backend {
        Backend::Cpu => {
            let bench = cpu::Bench::new(options.avx2)?;
            for (&scalar, &list) in options
                .types
                .iter()
                .flat_map(|scalar| options.lists.iter().map(move |list| (scalar, list)))
            {
                for &level in &options.from {
                    match scalar {
                        Type::F32 => bench.table::<f32>(list, level, &problems(list))?,
                        Type::F64 => bench.table::<f64>(list, level, &problems(list))?,
                        _ => bail!("LIBXSMM has no complex types"),
                    }
                }
            }
            bench.one_call()?;
        }
        #[cfg(feature = "cuda")]
        Backend::Cuda => {
            fn all<T: number::Number>(
                options: &Options,
                problems: impl Fn(List) -> Vec<lists::Problem>,
            ) -> Result<()> {
                let bench = cuda::Bench::<T>::new(options.items, options.own_kernels)?;
                options.lists.iter().try_for_each(|&list| bench.table(list, &problems(list)))
            }
            for scalar in &options.types {
                match scalar {
                    Type::F32 => all::<f32>(&options, problems),
                    Type::F64 => all::<f64>(&options, problems),
                    Type::C32 => all::<teamblas::C32>(&options, problems),
                    Type::C64 => all::<teamblas::C64>(&options, problems),
                }?;
            }
        }
    }
    Ok(())
}
