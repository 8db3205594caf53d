//! The three levels against each other, in f64: fused chains against separate batch calls and plain
//! loops, and a team closure against the batch call.

#[path = "../compare/backend.rs"]
mod backend;
#[path = "../../examples/common/basis.rs"]
#[allow(dead_code)]
mod basis;
mod ceiling;
mod compiling;
#[path = "../../examples/matrix_free/operators.rs"]
mod operators;
mod plain;
mod pointwise;
#[path = "../compare/race.rs"]
mod race;
#[path = "../../examples/matrix_free/separate.rs"]
mod separate;

use anyhow::Result;
use backend::Backend;
use basis::Basis;
use clap::{Parser, ValueEnum};
use operators::Operator;
use race::{check_agreement, race, random, runner};
use teamblas::{Array, Chain, Cpu, Executor, Isa, for_each_team, gemm};

/// Times the levels on one CPU core or on a GPU.
#[derive(Parser)]
struct Options {
    #[arg(long, value_enum, default_value = "cpu")]
    backend: Backend,
    /// Use AVX2 on a processor that has AVX-512
    #[arg(long)]
    avx2: bool,
    /// The tables to print
    #[arg(value_enum, default_values = ["operators", "pointwise", "compiling", "closures"])]
    tables: Vec<Table>,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

/// The last two are for the CPU alone.
#[derive(Clone, Copy, ValueEnum)]
enum Table {
    Operators,
    Pointwise,
    Compiling,
    Closures,
}

type Plain = fn(Operator, &Basis, &[f64], &[f64], &mut [f64]);

/// The nodes along an edge, and the plain loops for that many.
const ORDERS: [(usize, Plain); 5] = [
    (2, plain::apply::<2, 3>),
    (3, plain::apply::<3, 4>),
    (4, plain::apply::<4, 5>),
    (6, plain::apply::<6, 7>),
    (8, plain::apply::<8, 9>),
];

fn main() -> Result<()> {
    let Options { backend, avx2, tables, .. } = Options::parse();
    match backend {
        Backend::Cpu => {
            rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
            let cpu = &if avx2 { Cpu::new().with_isa(Isa::Avx2)? } else { Cpu::new() };
            tables.iter().try_for_each(|table| match table {
                Table::Operators => operators(cpu, 192 << 20, false),
                Table::Pointwise => pointwise::run(cpu, &[512 << 10, 192 << 20]),
                Table::Compiling => compiling::run(cpu),
                Table::Closures => closures(cpu),
            })
        }
        #[cfg(feature = "cuda")]
        Backend::Cuda => {
            let gpu = &teamblas::Cuda::new(0)?;
            tables.iter().try_for_each(|table| match table {
                Table::Operators => operators(gpu, 768 << 20, true),
                Table::Pointwise => pointwise::run(gpu, &[768 << 20]),
                Table::Compiling | Table::Closures => Ok(()),
            })
        }
    }
}

/// `v += operator(u)` on each cell's own values, of about `bytes` in all.
fn operators(exec: &impl Executor, bytes: usize, on_gpu: bool) -> Result<()> {
    let last = if on_gpu { "% of the ceiling" } else { "over plain loops" };
    println!(
        "\nFused operators on {exec}\n\n| operator | P | GB/s | over separate calls | {last} |\n| --- | ---: | ---: | ---: | ---: |"
    );
    let noise = random(bytes / 8, 0);
    for operator in [Operator::Mass, Operator::Diffusion] {
        for (p, plain) in ORDERS {
            let (basis, q, components) = (Basis::new(p - 1), p + 1, operator.components());
            let (nodes, points) = (p.pow(3), components * q.pow(3));
            let cells = noise.len() / (2 * nodes + points);
            let (host_u, host_factors) =
                (&noise[..cells * nodes], &noise[noise.len() - cells * points..]);
            let u = Array::from_slice(exec, host_u, (cells, [p; 3]))?;
            let factors = Array::from_slice(exec, host_factors, (cells, [components, q, q, q]))?;
            let (mut v, mut w) = (
                Array::<f64, _, _>::zeros(exec, (cells, [p; 3]))?,
                Array::zeros(exec, (cells, [p; 3]))?,
            );

            let chain = Chain::new();
            chain.add_to("v", operator.record(&chain, &basis, chain.input("u", [p; 3])));
            let (kernel, mut steps) =
                (chain.compile(exec)?, separate::Separate::new(exec, operator, &basis, cells)?);
            let fused = |v: &mut Array<f64, _, _>| {
                kernel.run([u.view().into(), factors.view().into(), v.view_mut().into()])
            };
            let mut separate =
                |v: &mut Array<f64, _, _>| steps.apply(u.view(), factors.view(), 1.0, v.view_mut());

            let mut expected = vec![0.0; u.len()];
            plain(operator, &basis, host_u, host_factors, &mut expected);
            fused(&mut v)?;
            separate(&mut w)?;
            check_agreement("the chain", &v.to_vec()?, &expected)?;
            check_agreement("the separate calls", &w.to_vec()?, &expected)?;

            let ceiling = ceiling::runner(on_gpu)?;
            let by_hand = runner(exec, || {
                plain(operator, &basis, host_u, host_factors, &mut expected);
                Ok(())
            });
            let third = ceiling.unwrap_or(by_hand);
            let seconds = race(
                &mut [runner(exec, || fused(&mut v)), runner(exec, || separate(&mut w)), third],
                7,
            );
            let rate = (8 * cells * (3 * nodes + points)) as f64 / seconds[0];
            let last = if on_gpu {
                100.0 * rate * seconds[2] / ceiling::BYTES
            } else {
                seconds[2] / seconds[0]
            };
            println!(
                "| {operator:?} | {p} | {:.1} | {:.2} | {last:.2} |",
                rate / 1e9,
                seconds[1] / seconds[0]
            );
        }
    }
    Ok(())
}

fn closures(cpu: &Cpu) -> Result<()> {
    println!(
        "\nTime of a team closure that calls one GEMM, over the batch call's\n\n| n | in L2 | from memory |\n| ---: | ---: | ---: |"
    );
    for n in [4, 8, 10, 16, 20, 27, 32, 64] {
        let ratio = |bytes: usize, rounds| -> Result<f64> {
            let count = bytes / (3 * 8 * n * n);
            let array =
                |seed| Array::from_slice(cpu, &random(count * n * n, seed), (count, [n, n]));
            let (a, b, c) = (array(0)?, array(1)?, std::cell::RefCell::new(array(2)?));
            let batch = || gemm(cpu, 1.0, a.view(), b.view(), 0.0, c.borrow_mut().view_mut());
            let teams = || {
                for_each_team(
                    cpu,
                    count,
                    (a.view(), b.view(), c.borrow_mut().view_mut()),
                    |team, (a, b, c)| team.gemm(1.0, a, b, 0.0, c),
                )
            };
            let seconds = race(&mut [runner(cpu, teams), runner(cpu, batch)], rounds);
            Ok(seconds[0] / seconds[1])
        };
        println!("| {n} | {:.2} | {:.2} |", ratio(288 << 10, 41)?, ratio(192 << 20, 9)?);
    }
    Ok(())
}
