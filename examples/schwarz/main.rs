//! Solves the Poisson example's problem on MPI ranks, by BiCGStab with restricted additive Schwarz.
//!
//! Each rank has many small overlapping subdomains, which one batched LU factorises and solves.

#[allow(dead_code)]
#[path = "../poisson/assemble.rs"]
mod assemble;
#[path = "../common/backend.rs"]
mod backend;
#[path = "../poisson/element.rs"]
mod element;
#[path = "../poisson/gmsh.rs"]
mod gmsh;
mod krylov;
#[path = "../poisson/mesh.rs"]
mod mesh;
mod operators;
mod partition;
#[path = "../common/ranks.rs"]
mod ranks;
#[cfg(test)]
mod tests;

use std::mem::ManuallyDrop;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::Result;
use clap::{Parser, ValueEnum};
use mpi::traits::Communicator;
use teamblas::{Array, Executor, HaloExchange, Transport};

use self::backend::Backend;
use self::mesh::Mesh;
use self::operators::Operators;
use self::partition::Part;
use self::ranks::Ranks;

/// Solves -Δu = 1, with u = 0 on the boundary, on the ranks of mpirun.
#[derive(Parser)]
struct Options {
    /// A Gmsh 4.1 mesh of tet4 or hex8 cells [default: a bundled plate with a hole]
    mesh: Option<PathBuf>,
    /// A cube of this many hexahedra along each side, in place of a mesh file
    #[arg(long, conflicts_with = "mesh", value_parser = clap::value_parser!(u8).range(1..=128), value_name = "SIDE")]
    cube: Option<u8>,
    #[arg(long, value_enum, default_value = "two-sided")]
    exchange: Exchange,
    #[arg(long, value_enum, default_value = "auto")]
    backend: Backend,
    /// Leave out the preconditioner, to compare the iterations
    #[arg(long)]
    no_preconditioner: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Exchange {
    TwoSided,
    OneSided,
}

struct Solution {
    answers: [f64; 4],
    iterations: usize,
}

fn main() -> ExitCode {
    ranks::main(|ranks, options| {
        let Solution { answers, iterations } = run(ranks, options)?;
        ranks.say(format_args!("iterations: {iterations}"));
        let names = ["volume", "stiffness_trace", "integral_u", "max_u"];
        names
            .iter()
            .zip(answers)
            .for_each(|(name, value)| ranks.say(format_args!("{name}: {value:.15e}")));
        Ok(())
    })
}

fn run(ranks: &Ranks, options: &Options) -> Result<Solution> {
    let mesh = ranks.agree(match options.cube {
        Some(side) => Ok(cube(side.into())),
        None => Mesh::read(options.mesh.as_deref()),
    })?;
    ranks.say(format_args!(
        "mesh: {} nodes, {} {} cells",
        mesh.points.len(),
        mesh.cell_count(),
        mesh.element.name
    ));
    let part = Part::new(&mesh, ranks.world.rank(), ranks.world.size());

    match ranks.gpu(options.backend)? {
        Some(gpu) => solve(&gpu, ranks, &part, options),
        None => solve(&ranks.cpu()?, ranks, &part, options),
    }
}

fn solve(exec: &impl Executor, ranks: &Ranks, part: &Part, options: &Options) -> Result<Solution> {
    ranks.say(format_args!("backend: {exec}, on {} ranks", ranks.world.size()));
    let geometry = assemble::geometry(exec, &part.mesh).map_err(|error| part.in_whole_mesh(error));
    let system =
        ranks.agree(geometry.and_then(|geometry| assemble::system(exec, &part.mesh, &geometry)))?;
    let transport = match options.exchange {
        Exchange::TwoSided => Transport::TwoSided,
        Exchange::OneSided => Transport::OneSided,
    };
    // Dropping a window waits for the other ranks, so a rank that fails alone skips that to report its error.
    let mut halo =
        ManuallyDrop::new(HaloExchange::new(exec, &ranks.world, &part.pattern, transport)?);
    let mut operators =
        ranks.agree(Operators::new(exec, part, &system, &mut halo, !options.no_preconditioner))?;

    let start = Instant::now();
    let (loads, diagonal) = (system.load.to_vec()?, system.diagonal.to_vec()?);
    let load = Array::from_slice(exec, &loads[..part.unknowns], [part.unknowns])?;
    let (u, iterations) = krylov::bicgstab(exec, ranks, &mut operators, &load)?;
    let (u, seconds) = (u.to_vec()?, start.elapsed().as_secs_f64());

    let waited = operators.exchange_seconds + ranks.reduction_seconds.get();
    let [seconds, compute, unknowns, ghosts] =
        ranks.most([seconds, seconds - waited, part.unknowns as f64, part.ghosts as f64]);
    drop(operators);
    drop(ManuallyDrop::into_inner(halo));
    let [subdomains] = ranks.sum([part.subdomains.len() as f64]);
    ranks.say(format_args!(
        "subdomains: {subdomains}; most on a rank: {unknowns} unknowns, {ghosts} ghosts"
    ));
    ranks.say(format_args!(
        "time (solve): {seconds:.4} s, of which the busiest rank computed for {compute:.4} s"
    ));

    let over_owned = |values: &[f64]| part.owned.iter().map(|&node| values[node]).sum::<f64>();
    let integral = u.iter().zip(&loads).map(|(u, load)| u * load).sum();
    let [volume, trace, integral] =
        ranks.sum([over_owned(&loads), over_owned(&diagonal), integral]);
    let [most] = ranks.most([u.iter().copied().fold(0.0, f64::max)]);
    Ok(Solution { answers: [volume, trace, integral, most], iterations })
}

/// The unit cube.
fn cube(side: usize) -> Mesh {
    let (n, plane) = (side + 1, (side + 1) * (side + 1));
    let place = |node: usize| [node % n, node / n % n, node / plane];
    let corners =
        |node: usize| [0, plane].map(|z| [0, 1, n + 1, n].map(|xy| node + z + xy)).concat();
    Mesh {
        element: element::Element::hex8(),
        points: (0..n * plane).map(|node| place(node).map(|i| i as f64 / side as f64)).collect(),
        cell_nodes: (0..n * plane)
            .filter(|&node| !place(node).contains(&side))
            .flat_map(corners)
            .collect(),
    }
}
