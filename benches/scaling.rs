//! How GEMM's time goes with the threads and with the batch, and what the first call of a shape costs.

#[allow(dead_code)]
#[path = "compare/race.rs"]
mod race;

use std::sync::Mutex;
use std::time::Instant;

use anyhow::Result;
use clap::{Parser, ValueEnum};
use race::{race, runner};
use rayon::ThreadPoolBuilder;
use rayon::prelude::*;
use teamblas::{Array, Cpu, Executor, gemm};

const SIDES: [usize; 5] = [3, 8, 16, 27, 64];

/// `count` products of this side.
fn products<E: Executor>(
    exec: &E,
    side: usize,
    count: usize,
) -> Result<impl FnMut() -> teamblas::Result<()> + use<E>> {
    let (exec, shape) = (exec.clone(), (count, [side, side]));
    let (a, b, mut c) =
        (Array::zeros(&exec, shape)?, Array::zeros(&exec, shape)?, Array::zeros(&exec, shape)?);
    Ok(move || gemm(&exec, 1.0, a.view(), b.view(), 0.0, c.view_mut()))
}

fn threads() -> Result<()> {
    /// The calls of one sample in cache, so that waking the threads does not count.
    const LONG: usize = 500;
    let (pool, cpu) = (ThreadPoolBuilder::new().build()?, Cpu::new());
    let threads = pool.current_num_threads();
    let singles = (0..threads)
        .map(|_| ThreadPoolBuilder::new().num_threads(1).build())
        .collect::<Result<Vec<_>, _>>()?;
    let within =
        |pool: &'_ rayon::ThreadPool,
         work: &mut (dyn FnMut() -> teamblas::Result<()> + Send),
         repeats| { pool.install(|| (0..repeats).try_for_each(|_| work())).unwrap() };

    let len = 1 << 26;
    let [a, b, mut c] = [(); 3].map(|()| vec![1.0; len]);
    let mut triad = || {
        let parts = c.par_chunks_mut(1 << 16).zip(a.par_chunks(1 << 16)).zip(b.par_chunks(1 << 16));
        parts.for_each(|((c, a), b)| {
            cpu.vectorise(
                #[inline(always)]
                || c.iter_mut().zip(a).zip(b).for_each(|((c, a), b)| *c = a + b),
            )
        });
        Ok(())
    };
    println!(
        "\n{threads} threads. In L2 the rates are over one thread's, and each thread has as much as that one.\n"
    );
    println!(
        "| n | In L2 | In L2, a batch for each thread | From memory, % of a triad |\n| ---: | ---: | ---: | ---: |"
    );
    for side in SIDES {
        let (each, many) = (((768 << 10) / (24 * side * side)).max(1), len / (side * side));
        let [mut alone, mut cached, mut large] =
            [each, each * threads, many].map(|count| products(&cpu, side, count).unwrap());
        // Threads that never wait for each other show what the hardware allows.
        let own: Vec<_> =
            singles.iter().map(|_| Mutex::new(products(&cpu, side, each).unwrap())).collect();
        let apart = |repeats| {
            std::thread::scope(|scope| {
                for (single, work) in singles.iter().zip(&own) {
                    scope.spawn(move || within(single, &mut *work.lock().unwrap(), repeats * LONG));
                }
            })
        };
        let cached = race(
            &mut [
                Box::new(|repeats| within(&singles[0], &mut alone, repeats * LONG)),
                Box::new(|repeats| within(&pool, &mut cached, repeats * LONG)),
                Box::new(apart),
            ],
            7,
        );
        let streamed = race(
            &mut [
                Box::new(|repeats| within(&pool, &mut large, repeats)),
                Box::new(|repeats| within(&pool, &mut triad, repeats)),
            ],
            7,
        );
        let [together, apart] = [1, 2].map(|i| threads as f64 * cached[0] / cached[i]);
        let (share, rate) =
            (100.0 * streamed[1] / streamed[0], 24.0 * len as f64 / streamed[1] / 1e9);
        println!("| {side} | {together:.1} | {apart:.1} | {share:.0} (of {rate:.0} GB/s) |");
    }
    Ok(())
}

/// Both batches are far past any cache.
fn ten_times_the_batch(exec: &impl Executor, bytes: usize) -> Result<()> {
    print!("\nTen times the batch on {exec}:");
    for side in SIDES {
        let count = bytes / (24 * side * side);
        let seconds = race(
            &mut [
                runner(exec, products(exec, side, count)?),
                runner(exec, products(exec, side, 10 * count)?),
            ],
            5,
        );
        print!(" {:.2} at n = {side};", seconds[1] / seconds[0]);
    }
    println!();
    Ok(())
}

/// Times the first product of each side on a batch that is long enough to get code of its own.
fn first_calls(exec: &impl Executor, source: &str) -> Result<()> {
    print!("\nThe first call of a shape, from {source}, and the second:");
    for side in SIDES {
        let mut work = products(exec, side, 2 + 20_000 / (side * side))?;
        let [first, second] = [(); 2].map(|()| {
            let start = Instant::now();
            work().and_then(|()| exec.synchronize()).map(|()| start.elapsed())
        });
        print!(" {:.1?} and {:.1?} at n = {side};", first?, second?);
    }
    println!();
    Ok(())
}

#[cfg(feature = "cuda")]
fn first_calls_on_cuda() -> Result<()> {
    let folder = tempfile::tempdir()?;
    ["NVRTC", "the disk cache"].into_iter().try_for_each(|source| {
        let options = teamblas::CudaOptions::default().cache_dir(Some(folder.path().into()));
        first_calls(&teamblas::Cuda::with_options(0, options)?, source)
    })
}

#[derive(Parser)]
struct Options {
    #[arg(value_enum, default_values = ["threads", "batch"])]
    parts: Vec<Part>,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, ValueEnum)]
enum Part {
    Threads,
    Batch,
    CpuFirstCall,
    #[cfg(feature = "cuda")]
    CudaBatch,
    #[cfg(feature = "cuda")]
    FirstCall,
}

fn main() -> Result<()> {
    Options::parse().parts.iter().try_for_each(|part| match part {
        Part::Threads => threads(),
        Part::Batch => ten_times_the_batch(&Cpu::new(), 500 << 20),
        Part::CpuFirstCall => first_calls(&Cpu::new(), "our own emitter"),
        #[cfg(feature = "cuda")]
        Part::CudaBatch => ten_times_the_batch(&teamblas::Cuda::new(0)?, 1 << 30),
        #[cfg(feature = "cuda")]
        Part::FirstCall => first_calls_on_cuda(),
    })
}
