//! Whole mass and diffusion operators in f64, y = A x with gather and scatter, beside libCEED if `$LIBCEED` names it.

#[path = "../compare/backend.rs"]
mod backend;
#[path = "../../examples/common/basis.rs"]
mod basis;
mod ceed;
#[path = "../../examples/poisson/element.rs"]
#[allow(dead_code)]
mod element;
mod geometry;
#[path = "../../examples/poisson/gmsh.rs"]
mod gmsh;
#[path = "../../examples/poisson/mesh.rs"]
#[allow(dead_code)]
mod mesh;
#[path = "../../examples/matrix_free/operators.rs"]
mod operators;
mod problem;
#[path = "../compare/race.rs"]
#[allow(dead_code)]
mod race;
mod space;

use std::path::PathBuf;
use std::sync::Mutex;

use anyhow::{Result, ensure};
use backend::Backend;
use basis::Basis;
use ceed::{Ceed, CeedOperator};
use clap::{Parser, ValueEnum};
use geometry::VOIGT;
use mesh::Mesh;
use operators::{Operator, SYMMETRIC};
use problem::{Problem, Vector, Way, compile};
use race::{Runner, race, runner};
use rayon::prelude::*;
use space::Space;
use teamblas::{Array, Cpu, Executor, FusedKernel, Isa};

/// Times whole operators, and prints millions of unknowns a second.
#[derive(Parser)]
struct Options {
    #[arg(long, value_enum, default_value = "cpu")]
    backend: Backend,
    /// Use AVX2 on a processor that has AVX-512
    #[arg(long)]
    avx2: bool,
    /// On the CPU. Ours take one mesh together, and libCEED's each take a mesh of their own and never communicate
    #[arg(long, default_value = "1", value_parser = clap::value_parser!(u16).range(1..))]
    threads: u16,
    /// For each thread [default: 3e5 on the CPU, 1e7 on a GPU]
    #[arg(long)]
    unknowns: Option<f64>,
    #[arg(long, value_delimiter = ',', default_value = "1,2,3,4,5,6,7,8", value_parser = clap::value_parser!(u8).range(1..))]
    degrees: Vec<u8>,
    /// A Gmsh 4.1 mesh of hex8 cells for the `gmsh` table [default: a bundled plate with a hole]
    #[arg(long)]
    mesh: Option<PathBuf>,
    /// libCEED's backends, of which the fastest counts [default: /gpu/cuda/gen, or those of AVX and LIBXSMM]
    #[arg(long, value_delimiter = ',')]
    ceed: Vec<String>,
    #[arg(long, default_value = "7")]
    rounds: usize,
    #[arg(value_enum, default_values = ["cube", "gmsh"])]
    tables: Vec<Table>,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Table {
    Cube,
    Gmsh,
}

const OPERATORS: [Operator; 2] = [Operator::Mass, Operator::Diffusion];

fn main() -> Result<()> {
    let options = Options::parse();
    match options.backend {
        Backend::Cpu => {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(options.threads.into());
            pool.use_current_thread().build_global()?;
            let cpu = if options.avx2 { Cpu::new().with_isa(Isa::Avx2)? } else { Cpu::new() };
            let backends = ["avx/blocked", "xsmm/blocked", "xsmm/serial"]
                .map(|name| format!("/cpu/self/{name}"));
            Bench::new(&cpu, &options, [Way::Ordered, Way::Unmarked, Way::Recomputed], &backends)?
                .run(3e5)
        }
        #[cfg(feature = "cuda")]
        Backend::Cuda => {
            ensure!(options.threads == 1, "--threads is for the CPU");
            let (gpu, ways) =
                (teamblas::Cuda::new(0)?, [Way::Ordered, Way::Atomic, Way::Recomputed]);
            Bench::new(&gpu, &options, ways, &["/gpu/cuda/gen".into()])?.run(1e7)
        }
    }
}

struct Bench<'a, E: Executor> {
    exec: &'a E,
    options: &'a Options,
    ways: [Way; 3],
    ceed: Option<Ceed>,
    backends: Vec<String>,
}

impl<'a, E: Executor> Bench<'a, E> {
    fn new(exec: &'a E, options: &'a Options, ways: [Way; 3], backends: &[String]) -> Result<Self> {
        let backends = if options.ceed.is_empty() { backends } else { &options.ceed }.to_vec();
        Ok(Self { exec, options, ways, ceed: Ceed::load()?, backends })
    }

    fn run(&self, unknowns: f64) -> Result<()> {
        let Options { threads, degrees, tables, mesh, .. } = self.options;
        let (unknowns, ways) = (self.options.unknowns.unwrap_or(unknowns), self.ways);
        let mesh = match mesh {
            Some(path) => Mesh::read(Some(path))?,
            None => Mesh::parse(include_bytes!("../../examples/poisson/meshes/plate-hex8.msh"))?,
        };
        ensure!(
            mesh.element.nodes == 8,
            "expected a mesh of hex8 cells, found {}",
            mesh.element.name
        );
        if self.ceed.is_none() {
            println!("LIBCEED is not set, so libCEED is left out.");
        }
        let kernels: Vec<_> =
            degrees.par_iter().map(|&degree| self.kernels(degree.into())).collect::<Result<_>>()?;
        for &table in tables {
            let space = |degree: u8, unknowns: f64| match table {
                Table::Cube => Space::cube(degree.into(), unknowns),
                Table::Gmsh => Space::refined(&mesh, degree.into(), unknowns),
            };
            let spaces = |&degree: &u8| {
                (
                    space(degree, unknowns * f64::from(*threads)),
                    (*threads > 1).then(|| space(degree, unknowns)),
                )
            };
            println!(
                "\n{table:?} on {}, in millions of unknowns a second (over libCEED)\n",
                self.exec
            );
            println!(
                "| operator | degree | unknowns | map, ms | libCEED | {:?} | {:?} | {:?} |",
                ways[0], ways[1], ways[2]
            );
            println!("| --- |{}", " ---: |".repeat(7));
            let mut ratios = [const { Vec::new() }; 3];
            for ((whole, own), kernels) in
                Vec::from_par_iter(degrees.par_iter().map(spaces)).iter().zip(&kernels)
            {
                let whole = Problem::new(self.exec, whole)?;
                let own = own.as_ref().map(|own| Problem::new(self.exec, own)).transpose()?;
                for (operator, kernels) in OPERATORS.into_iter().zip(kernels) {
                    let found =
                        self.row(operator, kernels, &whole, own.as_ref().unwrap_or(&whole))?;
                    ratios.iter_mut().zip(found).for_each(|(all, ratio)| all.push(ratio));
                }
            }
            for (way, ratios) in ways.iter().zip(ratios).filter(|(_, ratios)| !ratios.is_empty()) {
                let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>()
                    / ratios.len() as f64)
                    .exp();
                let least = ratios.into_iter().fold(f64::INFINITY, f64::min);
                println!("\n{way:?} over libCEED: geometric mean {mean:.2}, least {least:.2}");
            }
        }
        Ok(())
    }

    /// For each operator, the kernel of each way that it has.
    fn kernels(&self, degree: usize) -> Result<Vec<Vec<FusedKernel<f64, E>>>> {
        let (exec, ways, basis) = (self.exec, self.ways, &Basis::new(degree));
        let of = |operator| {
            let own = ways
                .into_par_iter()
                .filter(|&way| way != Way::Recomputed || operator == Operator::Diffusion);
            own.map(|way| compile(exec, basis, operator, way)).collect()
        };
        OPERATORS.into_par_iter().map(of).collect()
    }

    /// Prints one row, and gives each way's speed over libCEED's. Each of its threads has the problem `own`.
    fn row(
        &self,
        operator: Operator,
        kernels: &[FusedKernel<f64, E>],
        whole: &Problem<E>,
        own: &Problem<E>,
    ) -> Result<Vec<f64>> {
        let len = whole.space.points.len();
        let factors = whole.factors(operator, whole.factor_layout(operator).1, SYMMETRIC)?;
        let mut outputs: Vec<Vector<E>> =
            kernels.iter().map(|_| Array::zeros(self.exec, [len])).collect::<Result<_, _>>()?;
        let backends =
            self.ceed.iter().flat_map(|ceed| self.backends.iter().map(move |name| (ceed, name)));
        let peers: Vec<_> = backends
            .map(|(ceed, name)| self.peer(ceed, name, operator, own))
            .collect::<Result<_>>()?;

        let mut runners = Vec::new();
        for ((kernel, way), output) in kernels.iter().zip(self.ways).zip(&mut outputs) {
            let stored = match way {
                Way::Recomputed => ("corners", whole.corners.gather(whole.points.view())),
                _ => ("factors", factors.view().reshape(whole.factor_layout(operator).0)?.into()),
            };
            let (x, y) =
                (whole.map.gather(whole.input.view()), whole.map.overwrite(output.view_mut()));
            let mut call = kernel.bind([("x", x), stored, ("y", y)])?;
            runners.push(runner(self.exec, move || call.run([])));
        }
        runners.extend(peers.iter().map(|threads| -> Runner {
            Box::new(move |repeats| match &threads[..] {
                [only] => only.lock().unwrap().apply(repeats).unwrap(),
                _ => {
                    _ = rayon::broadcast(|thread| {
                        threads[thread.index()].lock().unwrap().apply(repeats).unwrap()
                    })
                }
            })
        }));
        let seconds = race(&mut runners, self.options.rounds);
        drop(runners);

        let expected = outputs[0].to_vec()?;
        outputs[1..]
            .iter()
            .try_for_each(|output| agree("another way", &output.to_vec()?, &expected))?;
        if let Some(threads) = peers.first() {
            let expected = if std::ptr::eq(whole, own) {
                expected
            } else {
                self.apply(&kernels[0], operator, own)?
            };
            agree("libCEED", &threads[0].lock().unwrap().output()?, &expected)?;
        }

        let (ours, theirs) = seconds.split_at(kernels.len());
        let their_len = own.space.points.len() * usize::from(self.options.threads);
        let best = theirs.iter().map(|seconds| their_len as f64 / seconds / 1e6).reduce(f64::max);
        let rates = ours.iter().map(|seconds| len as f64 / seconds / 1e6);
        let cell = |rate: f64| {
            best.map_or(format!("{rate:.1}"), |best| format!("{rate:.1} ({:.2})", rate / best))
        };
        println!(
            "| {operator:?} | {} | {len} | {:.1} | {} | {} |",
            whole.space.side - 1,
            1e3 * whole.map_seconds,
            best.map_or(String::new(), |best| format!("{best:.1}")),
            Vec::from_iter(rates.clone().map(cell)).join(" | ")
        );
        Ok(rates.filter_map(|rate| Some(rate / best?)).collect())
    }

    fn apply(
        &self,
        kernel: &FusedKernel<f64, E>,
        operator: Operator,
        problem: &Problem<E>,
    ) -> Result<Vec<f64>> {
        let (shape, steps) = problem.factor_layout(operator);
        let (factors, map) = (problem.factors(operator, steps, SYMMETRIC)?, &problem.map);
        let mut output = Array::<f64, _, _>::zeros(self.exec, [problem.input.len()])?;
        kernel.run([
            map.gather(problem.input.view()),
            factors.view().reshape(shape)?.into(),
            map.overwrite(output.view_mut()),
        ])?;
        Ok(output.to_vec()?)
    }

    /// The operator in one of libCEED's backends, once for each thread.
    fn peer<'c>(
        &self,
        ceed: &'c Ceed,
        backend: &str,
        operator: Operator,
        problem: &Problem<E>,
    ) -> Result<Vec<Mutex<CeedOperator<'c>>>> {
        let make = |_| ceed.operator(backend, problem.space, &problem.basis, operator);
        let mut threads: Vec<_> = (0..self.options.threads).map(make).collect::<Result<_>>()?;
        let factors =
            problem.factors(operator, threads[0].factor_steps.map(|step| step as usize), VOIGT)?;
        for own in &mut threads {
            // SAFETY: both are whole and in the executor's memory, which is the backend's, and these are its steps.
            unsafe { own.fill([problem.input.view().as_ptr(), factors.view().as_ptr()]) }?;
            own.apply(1)?;
        }
        Ok(threads.into_iter().map(Mutex::new).collect())
    }
}

fn agree(who: &str, found: &[f64], expected: &[f64]) -> Result<()> {
    let largest = expected.iter().fold(0.0, |largest, x| x.abs().max(largest));
    ensure!(
        largest > 0.0 && approx::abs_diff_eq!(found, expected, epsilon = 1e-11 * largest),
        "{who} gives another result"
    );
    Ok(())
}
