//! Carries a wave of density through a periodic cube by Euler's equations, on ever finer meshes, and shows the order
//! of convergence.
//!
//! `gas.rs` has the physics, and `scheme.rs` the discontinuous Galerkin method. Each stage is one chain, which gathers
//! the states across a cell's faces. The time step comes from a minimum across all cells.

#[path = "../common/backend.rs"]
mod backend;
#[path = "../common/basis.rs"]
#[allow(dead_code)]
mod basis;
mod gas;
mod scheme;

use std::f64::consts::TAU;

use anyhow::Result;
use backend::Backend;
use clap::Parser;
use gas::{GAMMA, wave_speeds};
use scheme::{CELL, N, NODES, WEIGHTS, face_maps, grid, stage};
use teamblas::{Array, Chain, Cpu, Executor, Min, copy};

/// Solves Euler's equations for a smooth wave, and prints the error and the order of convergence.
#[derive(Parser)]
struct Options {
    /// The number of meshes. The first has 2 cells along a side, and each next one twice as many.
    #[arg(long, default_value_t = 4, value_parser = clap::value_parser!(u32).range(1..=6))]
    meshes: u32,
    #[arg(long, value_enum, default_value = "auto")]
    backend: Backend,
}

const VELOCITY: [f64; 3] = [1.0, 0.5, -0.25];
const END: f64 = 0.1;
/// The time step, over the time that the fastest waves take to cross a cell.
const COURANT: f64 = 0.1;

fn main() -> Result<()> {
    let Options { meshes, backend } = Options::parse();
    match backend.gpu()? {
        Some(gpu) => refine(&gpu, meshes),
        None => refine(&Cpu::new(), meshes),
    }
}

fn refine(exec: &impl Executor, meshes: u32) -> Result<()> {
    println!("backend: {exec}");
    let mut last = None;
    for side in (1..=meshes).map(|level| 1 << level) {
        let error = density_error(&solve(exec, side)?, side);
        let order = last
            .replace(error)
            .map_or(String::new(), |last| format!(", order {:.2}", (last / error).log2()));
        println!("{side:2}^3 cells: error {error:.3e}{order}");
    }
    Ok(())
}

/// The state at each node of each cell. The velocity and the pressure stay uniform, and the wave moves with the gas.
fn exact(side: usize, time: f64) -> Vec<f64> {
    let state = |cell: [usize; 3], node: [usize; 3]| {
        let moved = |axis: usize| {
            (cell[axis] as f64 + NODES[node[axis]]) / side as f64 - VELOCITY[axis] * time
        };
        let (density, [u, v, w]) =
            (1.0 + 0.2 * (TAU * (moved(0) + moved(1) + moved(2))).sin(), VELOCITY);
        let energy = 1.0 / (GAMMA - 1.0) + 0.5 * density * (u * u + v * v + w * w);
        [density, density * u, density * v, density * w, energy]
    };
    grid([side; 3]).flat_map(|cell| grid([N; 3]).flat_map(move |node| state(cell, node))).collect()
}

/// The states at the end, by Shu and Osher's method of three stages.
fn solve(exec: &impl Executor, side: usize) -> Result<Vec<f64>> {
    let crossing = Chain::<f64>::new();
    let times = crossing.input("u", CELL).map(3, |state| 1.0 / wave_speeds(state).sum(0));
    crossing.reduce("least", Min, times.reshape([N * N * N]).min_along(0));
    let (crossing, stage) = (crossing.compile(exec)?, stage().compile(exec)?);

    let (cells, faces) = (side.pow(3), face_maps(exec, side)?);
    let field = || Array::from_slice(exec, &exact(side, 0.0), [cells * N.pow(3), 5]);
    let (mut start, mut u, mut new) = (field()?, field()?, field()?);
    let (mut least, mut left) = (Array::<f64, _, _>::zeros(exec, [])?, END * side as f64);
    while left > 0.0 {
        crossing.run([u.view().reshape((cells, CELL))?.into(), least.view_mut().into()])?;
        let step = left.min(COURANT * least.to_vec()?[0]);
        copy(exec, u.view(), start.view_mut())?;
        for blend in [1.0, 1.0 / 4.0, 2.0 / 3.0] {
            stage.run([
                start.view().reshape((cells, CELL))?.into(),
                u.view().reshape((cells, CELL))?.into(),
                blend.into(),
                step.into(),
                faces[0].gather(u.view()),
                faces[1].gather(u.view()),
                faces[2].gather(u.view()),
                new.view_mut().reshape((cells, CELL))?.into(),
            ])?;
            std::mem::swap(&mut u, &mut new);
        }
        left -= step;
    }
    Ok(u.to_vec()?)
}

/// The integral over the cube of a function with these values at the nodes.
fn integral(values: impl Iterator<Item = f64>, side: usize) -> f64 {
    let weights =
        Vec::from_iter(grid([N; 3]).map(|[i, j, k]| WEIGHTS[i] * WEIGHTS[j] * WEIGHTS[k]));
    values.zip(weights.iter().cycle()).map(|(value, weight)| value * weight).sum::<f64>()
        / side.pow(3) as f64
}

/// In the L2 norm.
fn density_error(states: &[f64], side: usize) -> f64 {
    let errors = states.iter().zip(exact(side, END)).map(|(found, exact)| found - exact);
    integral(errors.step_by(5).map(|error| error * error), side).sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_error_falls_with_the_fourth_power_of_the_width() {
        let [coarse, fine] =
            [4, 8].map(|side| density_error(&solve(&Cpu::new(), side).unwrap(), side));
        assert!(fine < 2e-4 && (coarse / fine).log2() > 3.7, "{coarse} {fine}");
    }

    #[test]
    fn mass_momentum_and_energy_are_conserved() {
        let states = [exact(3, 0.0), solve(&Cpu::new(), 3).unwrap()];
        for entry in 0..5 {
            let [before, after] =
                states.each_ref().map(|all| integral(all[entry..].iter().copied().step_by(5), 3));
            assert!((before - after).abs() < 1e-13, "{entry}: {before} {after}");
        }
    }

    #[test]
    #[cfg(feature = "cuda")]
    #[ignore = "needs a GPU"]
    fn gpu_gives_the_bits_of_the_cpu() {
        assert!(
            solve(&teamblas::Cuda::new(0).unwrap(), 5).unwrap() == solve(&Cpu::new(), 5).unwrap()
        );
    }
}
