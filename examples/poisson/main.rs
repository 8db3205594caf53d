//! Solves -Δu = 1, with u = 0 on the boundary, on a Gmsh mesh of tetrahedra or hexahedra.
//!
//! Element matrices come from batched calls, and conjugate gradients applies them by a chain that gathers and scatters.

mod assemble;
#[path = "../common/backend.rs"]
mod backend;
#[path = "../common/conjugate_gradients.rs"]
mod conjugate_gradients;
mod element;
mod gmsh;
mod mesh;
mod solve;
#[cfg(test)]
mod tests;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::Result;
use backend::Backend;
use clap::Parser;
use mesh::Mesh;
use teamblas::{Cpu, Executor};

/// Solves -Δu = 1, with u = 0 on the boundary.
#[derive(Parser)]
struct Options {
    /// A Gmsh 4.1 mesh of tet4 or hex8 cells [default: a bundled plate with a hole]
    mesh: Option<PathBuf>,
    #[arg(long, value_enum, default_value = "auto")]
    backend: Backend,
}

fn main() -> ExitCode {
    match run(&Options::parse()) {
        Ok(answers) => {
            answers.iter().for_each(|(name, value)| println!("{name}: {value:.15e}"));
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

type Answers = [(&'static str, f64); 4];

fn run(options: &Options) -> Result<Answers> {
    let mesh = timed("read", || Mesh::read(options.mesh.as_deref()))?;
    println!(
        "mesh: {} nodes, {} {} cells",
        mesh.points.len(),
        mesh.cell_count(),
        mesh.element.name
    );

    match options.backend.gpu()? {
        Some(gpu) => poisson(&gpu, &mesh),
        None => poisson(&Cpu::new(), &mesh),
    }
}

fn poisson(exec: &impl Executor, mesh: &Mesh) -> Result<Answers> {
    println!("backend: {exec}");
    let geometry = timed("jacobians", || assemble::geometry(exec, mesh))?;
    println!("kernel (jacobians): {}", geometry.kernel);
    let system = timed("element matrices", || assemble::system(exec, mesh, &geometry))?;
    let u = timed("solve", || solve::solution(exec, mesh, &system))?;
    let (u, load) = (u.to_vec()?, system.load.to_vec()?);
    Ok([
        ("volume", load.iter().sum()),
        ("stiffness_trace", system.diagonal.to_vec()?.iter().sum()),
        ("integral_u", load.iter().zip(&u).map(|(load, u)| load * u).sum()),
        ("max_u", u.iter().copied().fold(0.0, f64::max)),
    ])
}

fn timed<T>(phase: &str, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let start = Instant::now();
    let result = work()?;
    println!("time ({phase}): {:.2?}", start.elapsed());
    Ok(result)
}
