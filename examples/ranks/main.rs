//! Solves Poisson's equation in the unit cube on MPI ranks, by conjugate gradients with a matrix-free operator.
//!
//! Each rank makes and holds only its own block of the mesh. `laplacian.rs` is the part to read.

#[path = "../common/backend.rs"]
mod backend;
#[path = "../common/basis.rs"]
mod basis;
mod block;
mod laplacian;
#[allow(dead_code)]
#[path = "../matrix_free/operators.rs"]
mod operators;
#[allow(dead_code)]
#[path = "../common/ranks.rs"]
mod ranks;
mod solver;
#[cfg(test)]
mod tests;

use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::Parser;
use mpi::traits::Communicator;
use teamblas::Executor;

use self::backend::Backend;
use self::basis::Basis;
use self::block::Block;
use self::laplacian::Laplacian;
use self::ranks::Ranks;
use self::solver::{Solver, Sums};

/// The residual falls by this factor.
const TOLERANCE: f64 = 1e-10;
/// The ways that `--compare` times take so many turns, and each gets its median.
const TURNS: usize = 5;

/// Solves -Δu = 1 in the unit cube, with u = 0 on its boundary, on the ranks of mpirun.
#[derive(Parser)]
struct Options {
    /// The cells along each side of the cube
    #[arg(long, default_value_t = 8, value_parser = clap::value_parser!(u16).range(1..), value_name = "N")]
    cells: u16,
    /// The degree of the polynomials in a cell
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u8).range(1..=8), value_name = "P")]
    degree: u8,
    #[arg(long, value_enum, default_value = "auto")]
    backend: Backend,
    /// Also time as many iterations with no halos, and with no messages at all, to show what communicating costs
    #[arg(long)]
    compare: bool,
}

fn main() -> ExitCode {
    ranks::main(|ranks, options| {
        run(ranks, options).map(|integral| ranks.say(format_args!("integral_u: {integral:.13}")))
    })
}

/// Returns the integral of the solution.
fn run(ranks: &Ranks, options: &Options) -> Result<f64> {
    // The block, its map and its factors take about so many bytes for each point of a cell.
    let points = (f64::from(options.cells) * f64::from(options.degree + 2)).powi(3);
    let bytes = 100.0 * points / f64::from(ranks.world.size());
    let fits = Vec::<u8>::new().try_reserve_exact(bytes as usize);
    ranks.agree(fits.map_err(|_| {
        anyhow::anyhow!("a rank would need {:.0} GB; use fewer cells or more ranks", bytes / 1e9)
    }))?;
    match ranks.gpu(options.backend)? {
        Some(gpu) => solve(&gpu, ranks, options),
        None => solve(&ranks.cpu()?, ranks, options),
    }
}

fn solve<E: Executor>(exec: &E, ranks: &Ranks, options: &Options) -> Result<f64> {
    let (side, degree, world) = (options.cells.into(), options.degree.into(), &ranks.world);
    let block = Block::new(side, degree, world.rank() as usize, world.size() as usize);
    let (mut laplacian, load) =
        Laplacian::new(exec, world, &block, &Basis::new(degree), 1.0 / side as f64)?;
    let [unknowns] = ranks.sum([block.owned as f64]);
    ranks.say(format_args!("backend: {exec}, on {} ranks\nunknowns: {unknowns}", world.size()));

    let (solver, limit) =
        (Solver::new(exec, &load, block.owned)?, 100 + 100 * side * degree * degree);
    let timed = |laplacian: &mut Laplacian<E>, sum: &dyn Fn(Sums) -> Sums, tolerance, limit| {
        let start = Instant::now();
        let outcome = solver.solve(|u, v| laplacian.apply(u, v), sum, tolerance, limit)?;
        anyhow::Ok((outcome, ranks.most([start.elapsed().as_secs_f64()])[0]))
    };
    let ((integral, iterations), seconds) =
        timed(&mut laplacian, &|own| ranks.sum(own), Some(TOLERANCE), limit)?;
    ensure!(iterations < limit, "conjugate gradients did not converge");
    ranks.say(format_args!("iterations: {iterations}\ntime (solve): {seconds:.4} s"));

    if options.compare {
        let mut turns = [[0.0; 3]; TURNS];
        for [whole, in_step, alone] in &mut turns {
            (_, *whole) = timed(&mut laplacian, &|own| ranks.sum(own), None, iterations)?;
            let halo = laplacian.halo.take();
            (_, *in_step) = timed(&mut laplacian, &|own| ranks.sum(own), None, iterations)?;
            (_, *alone) = timed(&mut laplacian, &|own| own, None, iterations)?;
            laplacian.halo = halo;
        }
        let [whole, in_step, alone] = [0, 1, 2].map(|way| {
            let mut seconds = turns.map(|turn| turn[way]);
            seconds.sort_by(f64::total_cmp);
            seconds[TURNS / 2]
        });
        ranks.say(format_args!(
            "time (all messages): {whole:.4} s\ntime (sums alone): {in_step:.4} s\n\
             time (no messages): {alone:.4} s\nratio: {:.3}",
            whole / alone
        ));
    }
    Ok(integral)
}
