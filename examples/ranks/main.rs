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
#[cfg(test)]
mod tests;

use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::Parser;
use mpi::traits::Communicator;
use teamblas::{Array, Chain, Executor, dot};

use self::backend::Backend;
use self::basis::Basis;
use self::block::Block;
use self::laplacian::{Laplacian, Vector};
use self::ranks::Ranks;

/// The residual falls by this factor.
const TOLERANCE: f64 = 1e-10;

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
    /// Also time as many iterations with no messages, to show what communicating costs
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

    let limit = 100 + 100 * side * degree * degree;
    let start = Instant::now();
    let (integral, iterations) =
        conjugate_gradients(exec, &mut laplacian, &load, block.owned, Some(ranks), limit)?;
    let [seconds] = ranks.most([start.elapsed().as_secs_f64()]);
    ensure!(iterations < limit, "conjugate gradients did not converge");
    ranks.say(format_args!("iterations: {iterations}\ntime (solve): {seconds:.4} s"));

    if options.compare {
        let (_halo, start) = (laplacian.halo.take(), Instant::now());
        conjugate_gradients(exec, &mut laplacian, &load, block.owned, None, iterations)?;
        let [alone] = ranks.most([start.elapsed().as_secs_f64()]);
        ranks.say(format_args!("time (no messages): {alone:.4} s\nratio: {:.3}", seconds / alone));
    }
    Ok(integral)
}

/// Returns the product of the load and the solution, and the iterations. A rank that works alone takes all that `limit` allows.
fn conjugate_gradients<E: Executor>(
    exec: &E,
    laplacian: &mut Laplacian<E>,
    load: &Vector<E::Memory>,
    owned: usize,
    ranks: Option<&Ranks>,
    limit: usize,
) -> Result<(f64, usize)> {
    let mut sum = Array::zeros(exec, [])?;
    let mut product = |x: &Vector<_>, y: &Vector<_>| {
        dot(exec, x.view().slice(0, ..owned)?, y.view().slice(0, ..owned)?, sum.view_mut())?;
        let own = sum.to_vec()?[0];
        anyhow::Ok(ranks.map_or(own, |ranks| ranks.sum([own])[0]))
    };
    // One pass takes the step along the direction, and another turns that.
    let (advance, turn) = (Chain::<f64>::new(), Chain::<f64>::new());
    let step = advance.scalar("step");
    advance.add_to("u", step * advance.input("direction", []));
    advance.add_to("residual", -step * advance.input("image", []));
    turn.update("direction", [], |direction| {
        turn.scalar("ratio") * direction + turn.input("residual", [])
    });
    let (advance, turn) = (advance.compile(exec)?, turn.compile(exec)?);

    let vector = || Array::zeros(exec, [load.len()]);
    let (mut u, mut residual, mut direction, mut image) =
        (vector()?, vector()?, vector()?, vector()?);
    teamblas::copy(exec, load.view(), residual.view_mut())?;
    let (mut size, mut ratio, mut iterations) = (product(load, load)?, 0.0, 0);
    let goal = size * TOLERANCE * TOLERANCE;
    while iterations < limit && (ranks.is_none() || size > goal) {
        turn.run_named([
            ("ratio", ratio.into()),
            ("residual", residual.view().slice(0, ..owned)?.batched()?.into()),
            ("direction", direction.view_mut().slice(0, ..owned)?.batched()?.into()),
        ])?;
        laplacian.apply(&mut direction, &mut image)?;
        advance.run_named([
            ("step", (size / product(&direction, &image)?).into()),
            ("direction", direction.view().batched()?.into()),
            ("image", image.view().batched()?.into()),
            ("u", u.view_mut().batched()?.into()),
            ("residual", residual.view_mut().batched()?.into()),
        ])?;
        let next = product(&residual, &residual)?;
        (size, ratio, iterations) = (next, next / size, iterations + 1);
    }
    Ok((product(load, &u)?, iterations))
}
